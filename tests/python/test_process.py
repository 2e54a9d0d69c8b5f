"""What a call does to the interpreter: the GIL, signals, threads and imports."""

import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from results import counts
from support import count_words

import gpumr


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


def test_other_threads_run_during_a_call(here):
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        result = pool.submit(gpumr.word_count, "pipe")
        with open("pipe", "w") as pipe:  # returns once the engine has opened it
            pipe.write("a a")
        assert counts(result.result()) == {b"a": 2}


def test_calls_run_side_by_side(text):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: gpumr.count_texts([text] * n), range(1, 9))
        for n, result in enumerate(results, 1):
            assert counts(result) == count_words(b" ".join([text] * n))


@pytest.mark.parametrize("source", ["silent pipe", "str", "null", "arrow"])
def test_ctrl_c_stops_a_call_and_its_threads(source, here):
    os.mkfifo("pipe")
    item = {"str": "a b", "arrow": pa.array(["a b"] * 1000)}.get(source)
    descriptors = os.listdir("/proc/self/fd")
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        if source == "silent pipe":
            gpumr.word_count("pipe")
        gpumr.count_texts(itertools.repeat(item))
    signal.signal(signal.SIGALRM, handler)
    assert os.listdir("/proc/self/fd") == descriptors
    assert counts(gpumr.count_texts("a")) == {b"a": 1}


def test_the_iterable_is_read_on_the_calling_thread():
    names = (threading.current_thread().name for _ in range(3))
    assert counts(gpumr.count_texts(names)) == {b"MainThread": 3}


def test_importing_loads_neither_the_driver_nor_spark():
    code = """
import sys, gpumr
table = gpumr.count_texts("a", backend="cpu")
print("libcuda" in open("/proc/self/maps").read(), "pyspark" in sys.modules)
"""
    result = run_python(code)
    assert (result.stdout, result.stderr, result.returncode) == ("False False\n", "", 0)


def test_the_interpreter_may_exit_while_a_daemon_thread_counts():
    code = """
import itertools, threading, time, gpumr
class Slow:
    def __del__(self, sleep=time.sleep): sleep(0.1)
slow = Slow()
for texts in itertools.repeat("a b"), (str(n % 9) for n in itertools.count()):
    threading.Thread(target=gpumr.count_texts, args=[texts], daemon=True).start()
time.sleep(0.1)
"""
    result = run_python(code)
    assert (result.stderr, result.returncode) == ("", 0)


def test_the_version_is_the_commands(cli):
    assert gpumr.__version__ in cli("--version").decode().split()
