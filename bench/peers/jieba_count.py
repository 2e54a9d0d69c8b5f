"""jieba_count.py INPUT STATS prints the counts of jieba's tokens that hold a letter or a digit."""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import jieba


def main(source: str, stats: str) -> None:
    jieba.initialize()
    start = time.perf_counter()
    counts: Counter[str] = Counter()
    with open(source, encoding="utf-8") as lines:
        for line in lines:
            counts.update(jieba.cut(line))
    kept = sorted(token for token in counts if any(map(str.isalnum, token)))
    sys.stdout.writelines(f"{token}\t{counts[token]}\n" for token in kept)
    Path(stats).write_text(json.dumps({"seconds": {"total": time.perf_counter() - start}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
