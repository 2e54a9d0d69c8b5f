"""python_count.py FORM INPUT STATS KEYWORDS prints what the package counts, as gpumr would.

FORM is how the text reaches it. Only the call is timed. KEYWORDS is JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

import gpumr


def arrow_lines(path: str) -> Any:
    text = pa.array([Path(path).read_bytes().removesuffix(b"\n")], pa.large_binary())
    return pc.split_pattern(text, b"\n").flatten().cast(pa.large_string())


FORMS: dict[str, Callable[[str], Callable[..., Any]]] = {
    "path": lambda path: partial(gpumr.word_count, path),
    "arrow": lambda path: partial(gpumr.count_texts, arrow_lines(path)),
    "list": lambda path: partial(gpumr.count_texts, arrow_lines(path).to_pylist()),
}


def main(form: str, source: str, stats: str, keywords: str) -> None:
    call = FORMS[form](source)
    start = time.perf_counter()
    table = call(**json.loads(keywords))
    Path(stats).write_text(json.dumps({"seconds": {"total": time.perf_counter() - start}}))
    for batch in table.to_batches():
        pieces = batch["word"], "\t", batch["count"].cast(pa.string()), "\n"
        lines = pc.binary_join_element_wise(*pieces, "")
        sys.stdout.buffer.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


if __name__ == "__main__":
    main(*sys.argv[1:])
