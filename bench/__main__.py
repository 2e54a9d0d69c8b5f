"""Runs gpumr beside its peers, checks that their outputs agree, and reports on each target.

A figure is the fastest of a program's runs, for the whole process, with the input in the page
cache. The status is 1 if a program failed or outputs differ; a missed target is only reported.
"""

import argparse
import importlib
import os
import pkgutil
import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from bench import suites
from bench.corpora import GB, Corpora
from bench.harness import machine, report
from bench.harness.bench import SOURCE, Bench
from bench.harness.results import Results


def find_suites() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    names.sort(key=lambda name: name != "words")  # the headline comes first
    return {name: importlib.import_module(f"bench.suites.{name}") for name in names}


def parse_arguments(known: dict[str, ModuleType]) -> argparse.Namespace:
    summaries = [
        f"  {name:<10} {str(suite.__doc__).splitlines()[0]}" for name, suite in known.items()
    ]
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description=__doc__,
        epilog="\n".join(["suites:", *summaries]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="the suites to run (default: all)")
    add("--scale", type=float, default=1, help="multiply the sizes of the inputs by this")
    add(
        "--repeats", type=int, metavar="N", help="runs a program (default: more, the shorter it is)"
    )
    add("--quick", action="store_true", help="the same as --scale 0.05 --repeats 1")
    add("--report", action="store_true", help="run nothing, and print the saved results")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the headline figures")
    for name, default, purpose in [
        ("build", "build", "the build to measure"),
        ("corpora", "BUILD/bench/corpora", "where the inputs are kept"),
        ("results", "BUILD/bench/results", "where each suite is saved, as JSON"),
        ("outputs", "/dev/shm if it has room", "where the programs write"),
    ]:
        add(
            f"--{name}", type=os.path.abspath, metavar="DIR", help=f"{purpose} (default: {default})"
        )
    given = parser.parse_args()
    if unknown := [name for name in given.suites if name not in known]:
        parser.error(f"no suite {unknown[0]!r}; there are {', '.join(known)}")
    if not given.scale > 0 or (given.repeats is not None and given.repeats < 1):
        parser.error("--scale and --repeats must be positive")
    if given.quick:
        given.scale, given.repeats = 0.05, 1
    given.build = Path(given.build or SOURCE / "build")
    given.corpora = Path(given.corpora or given.build / "bench/corpora")
    given.results = Path(given.results or given.build / "bench/results")
    return given


def run_suite(name: str, suite: ModuleType, given: argparse.Namespace) -> Results:
    given.corpora.mkdir(parents=True, exist_ok=True)
    roomy = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 4 * GB * given.scale
    outputs = given.outputs or ("/dev/shm" if roomy else given.corpora)
    here = machine.inspect(given.build / "gpumr")
    settings = {"DuckDB": version("duckdb"), "Output": str(outputs), "Scale": f"{given.scale:g}"}
    results = Results(name, here.description | settings)
    corpora = Corpora(given.corpora, given.build / "bench/generate", given.scale)
    with (
        TemporaryDirectory(prefix="gpumr-bench-", dir=outputs) as scratch,
        TemporaryDirectory(prefix=".spills-", dir=given.corpora) as temp_dir,
    ):
        folders = Path(scratch), Path(temp_dir)
        suite.run(Bench(given.build, here, corpora, given.repeats, *folders, results))
    results.save(given.results)
    return results


def main() -> int:
    known = find_suites()
    given = parse_arguments(known)
    all_results = []
    for name in given.suites or known:
        if not given.report:
            all_results.append(run_suite(name, known[name], given))
        elif (saved := given.results / f"{name}.json").exists():
            all_results.append(Results.load(saved))
        else:
            print(f"bench: {saved} does not exist", file=sys.stderr)
            continue
        print(report.markdown(all_results[-1]), flush=True)
    if given.chart:
        from bench.harness import chart  # Matplotlib is slow to load

        chart.draw(all_results, given.chart)
    return int(not all_results or any(results.failed for results in all_results))


if __name__ == "__main__":
    sys.exit(main())
