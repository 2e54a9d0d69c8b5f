"""Writes real jieba's tokens, for originals_test.cpp.

usage: real_jieba.py JIEBA_FOLDER CASE_FOLDER

The case holds `text`, `user` and perhaps `dict`. It gains `hmm` and `no-hmm`.
"""

import logging
import sys
import unicodedata
from importlib import import_module
from pathlib import Path


def main() -> None:
    package, case = map(Path, sys.argv[1:])
    sys.path.append(str(package.parent))
    jieba = import_module("jieba")
    jieba.setLogLevel(logging.ERROR)
    jieba.dt.tmp_dir = str(case)
    if (case / "dict").exists():
        jieba.set_dictionary(str(case / "dict"))
    jieba.load_userdict(str(case / "user"))
    lines = (case / "text").read_text(encoding="utf-8").split("\n")
    for name, hmm in ("hmm", True), ("no-hmm", False):
        tokens = (
            "".join(
                token + " "
                for token in jieba.cut(line, HMM=hmm)
                if any(unicodedata.category(c)[0] in "LN" for c in token)
            )
            for line in lines
        )
        (case / name).write_text("\n".join(tokens), encoding="utf-8")


if __name__ == "__main__":
    main()
