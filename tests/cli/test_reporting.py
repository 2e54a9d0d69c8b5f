"""--stats, and the progress bar and summary on a terminal."""

import gzip
import json
import os
import pty
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest
from support import SPILLING

CLEAR_LINE = b"\r\x1b[K"


def test_stats_count_the_job(each_backend, backend):
    packed = gzip.compress(b"a b c\n")
    Path("packed").write_bytes(packed)
    Path("stats").write_text(json.dumps({"backend": "an older, longer report" * 999}))
    each_backend(
        "wordcount", "packed", "-", "out", "--min-count=2", "--stats=stats", stdin=b"a a b"
    )
    stats = json.loads(Path("stats").read_text())
    counts = ["input_files", "input_bytes", "map_output_records", "reduce_output_records"]
    assert [stats[name] for name in counts] == [2, len(packed) + 5, 6, 2]
    assert stats["backend"] == backend.removeprefix("emulated-")
    assert stats["backend_reason"] == f"--backend {stats['backend']}"
    assert (stats["spilled_bytes"], stats["counters"]) == (0, {})
    assert stats["peak_memory_bytes"] > 2**20
    total = stats["seconds"].pop("total")
    assert {"map", "shuffle", "write"} <= stats["seconds"].keys()
    assert sum(stats["seconds"].values()) == pytest.approx(total, abs=0.1)


def test_stats_say_why_a_small_job_stayed_on_the_cpu(gpumr):
    Path("in").write_bytes(b"a\t1\n\n")
    stats = json.loads(gpumr("merge", "in", "out", "--stats=-"))
    assert (stats["backend"], stats["notices"]) == ("cpu", ["blank lines skipped: 1"])
    assert "too short" in stats["backend_reason"]


def test_a_failed_job_leaves_stats_as_they_were(gpumr):
    gpumr("wordcount", "-", "--stats=old")
    old = Path("old").read_text()
    os.symlink("nowhere", "link")
    for name in ("old", "new", "link"):
        assert "no count" in gpumr.fails("merge", "-", "--stats", name, stdin=b"no count")
    assert (sorted(os.listdir()), Path("old").read_text()) == (["link", "old"], old)


@pytest.mark.parametrize("words", ["--stats a b", "a b out --stats a", "b --stopwords a --stats a"])
def test_stats_never_replace_a_file_of_the_user_s(gpumr, words):
    for name in "ab":
        Path(name).write_text('{"text": "mine"}')
    assert "a: --stats replaces only earlier" in gpumr.fails("wordcount", *words.split())
    assert (sorted(os.listdir()), Path("a").read_text()) == (["a", "b"], '{"text": "mine"}')


@pytest.mark.parametrize("stats", ["out", "out/stats", "./out/_SUCCESS"])
def test_stats_stay_out_of_the_output(gpumr, stats):
    job = ["wordcount", "-", "out/", "--overwrite"]
    for _ in range(2):
        assert "is in the output folder" in gpumr.fails(*job, "--stats", stats, status=2)
        gpumr(*job, "--stats=out.json")


@pytest.mark.parametrize("source", [".", "*"])
def test_stats_among_the_inputs_are_not_counted(gpumr, source):
    Path("no-stats").write_text("a")
    for _ in range(2):
        assert gpumr("wordcount", source, "--stats=stats") == b"a\t1\n"
        assert json.loads(Path("stats").read_text())["input_files"] == 1


@pytest.mark.parametrize("stats", ["-", "/dev/stdout", "/dev/fd/1", "both"])
def test_stats_follow_the_result_in_a_shared_file(gpumr, stats):
    with open("both", "wb") as both:
        command = gpumr.command("wordcount", "-", "--stats", stats)
        subprocess.run(command, input=b"a", stdout=both, check=True)
    assert Path("both").read_text().startswith('a\t1\n{\n  "backend"')


def test_only_a_terminal_gets_a_summary(gpumr):
    assert gpumr.run("wordcount", "-", "out", stdin=b"a").stderr == b""


class Terminal:
    """A job that reads a pipe, and writes to a pseudo-terminal."""

    def __init__(self, gpumr, *words):
        self.screen, device = pty.openpty()
        command = gpumr.command(*words)
        self.job = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=device, stderr=device)
        os.close(device)
        self.shown = b""

    def read(self):
        assert select.select([self.screen], [], [], 60)[0]
        try:
            self.shown += os.read(self.screen, 4096)
        except OSError:  # the job has ended
            return False
        return True

    def await_bar(self):
        while CLEAR_LINE + b"map" not in self.shown:
            assert self.read()

    def finish(self, stdin):
        """The lines that are left on the screen."""
        self.job.communicate(stdin)
        while self.read():
            pass
        os.close(self.screen)
        return [line.split(CLEAR_LINE)[-1].decode() for line in self.shown.split(b"\r\n")]


def test_the_bar_gives_way_to_the_result_and_a_summary(gpumr):
    terminal = Terminal(gpumr, "wordcount", "-", *SPILLING)
    terminal.await_bar()
    *result, summary, rest = terminal.finish(b"a b a")
    assert (result, rest) == (["a\t2", "b\t1"], "")
    assert summary.startswith("gpumr: 5 bytes in, 3 records mapped, 2 written, in ")
    assert "on the CPU; spilled " in summary


def test_files_get_a_percentage_and_an_interrupt_clears_it(gpumr):
    Path("in").write_bytes(subprocess.check_output(["zstd"], input=b" " * 2**24) * 20_000)
    terminal = Terminal(gpumr, "wordcount", "in", "out", "--backend=cpu")
    terminal.await_bar()
    terminal.job.send_signal(signal.SIGINT)
    assert terminal.finish(b"") == ["gpumr: interrupted", ""]
    assert re.search(rb"map +\[#*-+\] +\d+% ", terminal.shown)
    assert (terminal.job.returncode, os.listdir()) == (130, ["in"])


def test_the_bar_gives_way_to_an_error(gpumr):
    terminal = Terminal(gpumr, "merge", "-")
    terminal.await_bar()
    message, rest = terminal.finish(b"a")
    assert (message.startswith("gpumr: standard input: the line"), rest) == (True, "")


def test_quiet_hides_all_but_what_was_skipped(gpumr):
    terminal = Terminal(gpumr, "merge", "-", "out", "--quiet")
    assert not select.select([terminal.screen], [], [], 0.3)[0]
    assert terminal.finish(b"\n") == ["gpumr: blank lines skipped: 1", ""]
