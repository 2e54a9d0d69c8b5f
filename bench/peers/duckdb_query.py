"""duckdb_query.py QUERY INPUT OUTPUT STATS THREADS MEMORY_MIB writes the rows as gpumr would."""

import json
import sys
import tempfile
import time
from pathlib import Path

import duckdb


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def main(query: str, source: str, output: str, stats: str, threads: str, memory_mib: str) -> None:
    start = time.perf_counter()
    limit = {"memory_limit": f"{memory_mib}MiB"} if int(memory_mib) else {}
    with (
        tempfile.TemporaryDirectory() as spills,
        duckdb.connect(config={"threads": threads, "temp_directory": spills, **limit}) as database,
    ):
        database.execute(
            f"COPY ({query.replace('$input', literal(source))}) TO {literal(output)} "
            r"(FORMAT csv, DELIMITER E'\t', HEADER false, QUOTE '', ESCAPE '')"
        )
        Path(stats).write_text(json.dumps({"seconds": {"total": time.perf_counter() - start}}))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except duckdb.Error as error:
        sys.exit(str(error).partition("\n")[0])
