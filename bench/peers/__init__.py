"""The programs that gpumr is measured against."""

import sys
from pathlib import Path

from bench.harness.bench import Case
from bench.harness.process import Command, shell
from bench.harness.results import Timing

_HERE = Path(__file__).parent

# Of the queries tried, these are DuckDB's fastest. They need valid UTF-8 with no control bytes
# other than tab and line feed.
_PLAIN_CSV = "quote='', escape='', header=false, auto_detect=false, strict_mode=false"
_LINES = rf"read_csv($input, columns={{'l': 'VARCHAR'}}, delim=E'\x01', {_PLAIN_CSV})"
_PIECES = "string_split(replace(l, chr(9), ' '), ' ')"

WORDS = f"""SELECT w, count(*) FROM (SELECT unnest({_PIECES}) w FROM {_LINES})
            WHERE w <> '' GROUP BY w ORDER BY w"""

STATIONS = f"""
    SELECT name, min(t), (floor(sum(t) * 10 / count(*) + 0.5) / 10)::DECIMAL(4, 1), max(t)
    FROM read_csv($input, columns={{'name': 'VARCHAR', 't': 'DECIMAL(4, 1)'}}, delim=';',
                  {_PLAIN_CSV})
    GROUP BY name ORDER BY name"""


def ngrams(length: int) -> str:
    words = [f"w{at}" for at in range(1, length + 1)]
    columns = ", ".join(f"unnest(t[{at}:]) w{at}" for at in range(2, length + 1))
    return f"""
        SELECT {" || ' ' || ".join(words)}, count(*)
        FROM (SELECT unnest(t) w1, {columns}
              FROM (SELECT list_filter({_PIECES}, lambda x: x <> '') t FROM {_LINES}))
        WHERE {words[-1]} IS NOT NULL GROUP BY {", ".join(words)} ORDER BY {", ".join(words)}"""


def duckdb(case: Case, query: str, memory_mib: int = 0) -> Timing:
    """Its time leaves out starting Python and loading the module."""
    bench = case.bench
    files = [case.corpus, bench.output, bench.stats]
    limits = [bench.machine.threads, memory_mib]
    command = [sys.executable, _HERE / "duckdb_query.py", query, *files, *limits]
    name = f"DuckDB, {memory_mib} MiB" if memory_mib else "DuckDB"
    return case.time(name, command, own_clock=True, may_fail=memory_mib > 0)


def jieba(case: Case) -> Timing:
    """Its time leaves out starting Python and loading the dictionary."""
    command = [sys.executable, _HERE / "jieba_count.py", case.corpus, case.bench.stats]
    return case.time("Python jieba", command, own_clock=True)


def sort_uniq(case: Case, first: str = "", last: str = "", name: str = "sort | uniq -c") -> Timing:
    """`first` turns the file "$1" into one key a line, and `last` follows `uniq -c`."""
    sort = f"sort --parallel={case.bench.machine.threads} --buffer-size=25%"
    script = " | ".join([first, sort] if first else [f'{sort} "$1"']) + f" | uniq -c {last}"
    count_last = r"""awk '{ n = $1; sub(/^ *[0-9]+ /, ""); print $0 "\t" n }'"""
    return case.time(name, shell(script, case.corpus), rewrite=count_last)


def with_package(case: Case, module: str, *arguments: object) -> Command:
    """Runs a module of this folder where it can import the build's Python package."""
    paths = f"PYTHONPATH={case.bench.build / 'python'}:{_HERE.parents[1]}"
    return ["env", paths, sys.executable, "-m", f"bench.peers.{module}", *arguments]
