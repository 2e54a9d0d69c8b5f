"""Builds examples/word_count.cpp as a user would, in a project outside the checkout."""

import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def call(*words, **more):
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **more)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build_job(folder, name, *settings):
    shutil.copytree(SOURCE / "tests/install/consumer", folder)
    shutil.copy(SOURCE / "examples/word_count.cpp", folder / name)
    call("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", f"-DJOB={name}", *settings)
    call("cmake", "--build", folder / "build", "--parallel", 2)
    return folder / "build/job"


def assert_counts_words(*command):
    assert call(*command, "-", input="ebb tide\nebb\n") == "ebb\t2\ntide\t1\n"
