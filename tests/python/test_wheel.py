"""Builds a wheel from git+file://, and uses it in a clean environment outside the checkout.

The engine's objects are copied from GPUMR_BUILD where they exist, since compiling them takes
minutes. Name an empty folder there to compile everything.
"""

import os
import re
import shlex
import sys
import zipfile

import pytest
from user_project import call, reusing_objects, snapshot


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("wheel")


@pytest.fixture(scope="module")
def clean():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def reusing(build, folder):
    """CMake's arguments for a build that names its objects as `build` does."""
    if not (build / "CMakeCache.txt").exists():
        return []
    cache = (build / "CMakeCache.txt").read_text()
    same = re.findall(r"^(?:GPUMR_CUDA|CMAKE_CUDA_(?:COMPILER|ARCHITECTURES)):.*", cache, re.M)
    unity = (build / "host/CMakeFiles/gpumr.dir/Unity").exists()
    return [
        *same,
        f"GPUMR_UNITY={unity}",
        reusing_objects(folder, "host/*|cuda/*"),
        "CMAKE_CXX_FLAGS_RELEASE=-DNDEBUG",
    ]


@pytest.fixture(scope="module")
def wheel(folder, clean, cli):
    build = cli.path.parent
    arguments = shlex.join(f"-D{setting}" for setting in reusing(build, folder))
    environment = clean | {"CMAKE_ARGS": arguments}
    pip_wheel = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir"]
    call(*pip_wheel, f"git+{snapshot(folder)}", cwd=folder, env=environment)
    (built,) = folder.glob("gpumr-*.whl")
    return built


def test_the_wheel_holds_types_and_licences_but_no_sources(wheel):
    names = {name.rpartition("/")[2] for name in zipfile.ZipFile(wheel).namelist()}
    assert names >= {
        "py.typed",
        "_engine.pyi",
        "LICENSE",
        "THIRD_PARTY_NOTICES.md",
        "jieba-license.txt",
    }
    assert not [name for name in names if name.endswith((".a", ".h", ".hpp", ".cpp", ".pyc"))]


def test_the_installed_package_and_command_count_chinese(wheel, folder, clean, cli):
    python, command = folder / "venv/bin/python", folder / "venv/bin/gpumr"
    there = {"cwd": folder, "env": clean}
    call(sys.executable, "-m", "venv", "--without-pip", "venv", **there)
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", wheel, **there)

    code = "import gpumr; print(*gpumr.count_texts('我来到北京', tokenizer='jieba')['word'])"
    assert call(python, "-c", code, **there) == "北京 我 来到\n"
    counted = call(command, "wordcount", "-", "--tokenizer", "jieba", input="我来到北京", **there)
    assert counted == "北京\t1\n我\t1\n来到\t1\n"
    if cli.path.exists():  # the same version, with the same backends
        ours, theirs = (re.sub("Memory.*", "", call(each, "info")) for each in (command, cli.path))
        assert ours == theirs
        assert wheel.name.split("-")[1] in cli("--version").decode().split()
