"""A job that meets a fault ends with the whole result, or with its cause and nothing changed."""

import bz2
import errno
import gzip
import itertools
import lzma
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import count_words, hadoop_partition, read_parts, tsv, zipf_text

TEXT = zipf_text(random.Random(1), 150)
LONG_WORD = b"w" * 200_000
OLD = {"out": None, "out/_SUCCESS": b"", "out/part-r-00000": b"old\t1\n"}
READING = "open opendir readdir stat lstat fstat read pread poll close eventfd"
WRITING = "openat write pwrite fsync mkdir rename renameat2 flock"


def tree(root="."):
    """Each path below `root`, with its bytes if it is a file."""
    return {
        str(path.relative_to(root)): path.read_bytes() if path.is_file() else None
        for path in Path(root).rglob("*")
    }


def visible(files):
    return {name: data for name, data in files.items() if not re.search(r"(^|/)[._].*gpumr-", name)}


class Sweep:
    """Runs one job again and again, with a fault at each place that makes a call in turn."""

    def __init__(self, gpumr, shim, mode):
        self.gpumr = gpumr
        self.environment = {"LD_PRELOAD": str(shim), "FAULT_MARK": str(Path("mark").absolute())}
        if "nfs" in mode:
            self.environment["FAULT_NFS"] = "1"
        self.before = OLD if "overwrite" in mode else {}
        out = "out" if self.before else "new/out"
        source = "../in/a" if "short" in mode else "../in"
        self.words = ["wordcount", source, out, "--overwrite", "--reducers=2", "--threads=2"]
        self.words += ["--backend=cpu", "--tune=block_bytes=700", "--tune=spill_bytes=4000"]
        # The default comes from paths that libstdc++ 12 corrupts if it cannot allocate for them.
        self.words += ["--memory=1G"]

        inputs = {"a": TEXT, "b.gz": gzip.compress(TEXT), "d/c": gzip.compress(LONG_WORD)}
        inputs |= {"e.bz2": bz2.compress(b"e", 1), "f.xz": lzma.compress(b"f", preset=0)}
        inputs["g"] = "上".encode("utf-16")
        inputs["h"] = subprocess.check_output(["zstd"], input=b"h")
        Path("in/d").mkdir(parents=True)
        for name, data in inputs.items():
            Path("in", name).write_bytes(data)
        counts = count_words(b" ".join([TEXT, TEXT, LONG_WORD, "e f 上 h".encode()]))
        if "short" in mode:
            counts = count_words(TEXT)
        self.after = {out: None, f"{out}/_SUCCESS": b""} | ({} if self.before else {"new": None})
        for part in range(2):
            mine = {key: count for key, count in counts.items() if hadoop_partition(key, 2) == part}
            self.after[f"{out}/part-r-0000{part}"] = tsv(mine)

    def run(self, **fault):
        environment = self.environment | {f"FAULT_{name}": str(fault[name]) for name in fault}
        return self.gpumr.run(*self.words, cwd="work", env=environment, timeout=20)

    def results(self, calls, **fault):
        for at in itertools.count(1):
            shutil.rmtree("work", ignore_errors=True)
            Path("work").mkdir()
            for name, data in self.before.items():
                Path("work", name).mkdir() if data is None else Path("work", name).write_bytes(data)
            result = self.run(CALLS=f",{','.join(calls.split())},", AT=at, **fault)
            if not Path("mark").exists():
                assert at > 1
                assert (result.returncode, tree("work")) == (0, self.after), result.stderr
                return
            os.rmdir("mark")
            yield result.returncode, result.stderr.decode(), tree("work")

    def check(self, calls, cause, status=1, **fault):
        for at, (code, message, files) in enumerate(self.results(calls, **fault), 1):
            where = f"call {at}: {message}"
            if code == 0:
                assert (visible(files) if "could not remove" in message else files) == self.after
            else:
                assert (code, files) == (status, self.before), where
                assert re.fullmatch(f"gpumr: .*({cause}).*\n", message), where


@pytest.fixture
def sweep(request, gpumr, build, unsanitized):
    return Sweep(gpumr, build / "tests/libfault_shim.so", request.param)


@pytest.mark.parametrize(
    "sweep", ["overwrite", "short, new", "short, overwrite, nfs"], indirect=True
)
def test_each_file_call_may_fail(sweep):
    sweep.check(f"{READING} {WRITING}", "Input/output error", ERRNO=errno.EIO)


@pytest.mark.parametrize("sweep", ["new, nfs"], indirect=True)
def test_the_disk_may_fill_at_each_step(sweep):
    calls = "openat write pwrite fsync mkdir rename"
    sweep.check(calls, "No space left on device; free some space", ERRNO=errno.ENOSPC)


@pytest.mark.parametrize("sweep", ["overwrite"], indirect=True)
def test_each_allocation_may_fail(sweep):
    sweep.check("malloc mmap mremap pthread_create", "memory|thread", ERRNO=errno.ENOMEM)


@pytest.mark.parametrize("sweep", ["short, new"], indirect=True)
def test_interrupted_calls_are_repeated(sweep):
    for code, message, files in sweep.results("open pread pwrite openat", ERRNO=errno.EINTR):
        assert (code, files) == (0, sweep.after), message


@pytest.mark.parametrize(
    ("sweep", "number"),
    [("new", signal.SIGINT), ("short, overwrite", signal.SIGTERM)],
    indirect=["sweep"],
)
def test_a_signal_may_come_at_each_step(sweep, number):
    calls = "opendir read pread openat pwrite fsync mkdir renameat2"
    sweep.check(calls, "interrupted", status=128 + number, SIGNAL=int(number))


@pytest.mark.parametrize("sweep", ["short, overwrite"], indirect=True)
def test_after_sigkill_the_output_is_old_or_new_and_a_rerun_clears_up(sweep):
    for code, _, files in sweep.results("openat fsync mkdir renameat2 opendir", SIGNAL=9):
        assert code == -signal.SIGKILL
        assert visible(files) in (sweep.before, sweep.after)
        assert sweep.run().returncode == 0
        assert tree("work") == sweep.after


def start(gpumr, *words, **more):
    """A job that reads a pipe, once it has begun its output folder."""
    staged = len(list(Path().glob(".gpumr-*")))
    command = gpumr.command("wordcount", *words)
    job = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, **more)
    while len(list(Path().glob(".gpumr-*"))) == staged:
        assert job.poll() is None
        time.sleep(0.005)
    return job


@pytest.mark.parametrize("source", ["-", "fifo"])
def test_a_signal_ends_the_wait_for_input(gpumr, source):
    os.mkfifo("fifo")
    with start(gpumr, source, "out") as job:
        job.send_signal(signal.SIGINT)
        assert job.wait(10) == 130
    assert os.listdir() == ["fifo"]


def test_of_two_jobs_for_one_output_the_first_to_finish_wins(gpumr):
    with start(gpumr, "-", "out") as slow, start(gpumr, "-", "out") as fast:
        fast.communicate(b"fast")
        message = slow.communicate(b"slow")[1]
    assert (fast.returncode, slow.returncode) == (0, 1)
    assert b"out: something else created it while this job ran" in message
    assert os.listdir() == ["out"]
    assert read_parts("out") == [b"fast\t1\n"]


@pytest.mark.parametrize("ending", ["closed", "signal"])
def test_a_reader_that_stops_does_not_hold_the_job(gpumr, ending):
    Path("in").write_bytes(b" ".join(b"%020d" % number for number in range(100_000)))
    command = gpumr.command("wordcount", "in")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        assert job.stdout.readline() == b"%020d\t1\n" % 0
        job.stdout.close() if ending == "closed" else job.terminate()
        expected = (141, b"") if ending == "closed" else (143, b"gpumr: interrupted\n")
        assert (job.wait(10), job.stderr.read()) == expected


@pytest.mark.parametrize("words", ["-", "/dev/null --stopwords /dev/stdin"])
def test_a_closed_pipe_ends_a_job_that_is_still_reading(gpumr, words):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(gpumr.command("wordcount", *words.split()), **pipes) as job:
        job.stdout.close()
        assert (job.wait(10), job.stderr.read()) == (141, b"")


def test_a_full_standard_output_is_an_error(gpumr):
    with open("/dev/full", "wb") as full:
        command = gpumr.command("wordcount", "-")
        job = subprocess.run(command, input=b"a", stdout=full, stderr=subprocess.PIPE, check=False)
    assert job.returncode == 1
    assert b"standard output: cannot write: No space left" in job.stderr


def test_a_limit_on_file_size_is_an_error(gpumr):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    message = gpumr.fails("wordcount", "-", "a/out", stdin=TEXT, preexec_fn=limit)
    assert "a/out/part-r-00000: cannot write: File too large" in message
    assert tree() == {}
