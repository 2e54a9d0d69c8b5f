"""./run, on a project that builds at once and with stand-ins for the package manager."""

import os
import shutil
import subprocess

import pytest
from user_project import SOURCE

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
add_custom_target(gpumr_cli
  COMMAND sh -n ${PROJECT_SOURCE_DIR}/host/gpumr
  COMMAND cat
  COMMAND echo built >> builds
  COMMAND install ${PROJECT_SOURCE_DIR}/host/gpumr gpumr)
"""


def write_script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "a checkout"
    (root / "cmake").mkdir(parents=True)
    for name in ("run", "CMakePresets.json"):
        shutil.copy(SOURCE / name, root)
    (root / "CMakeLists.txt").write_text(PROJECT)
    (root / "cmake/debian-packages.txt").write_text("build present removed absent\ntest other\n")
    write_script(root / "host/gpumr", 'cat "$@"')
    tools = tmp_path / "tools"
    write_script(tools / "dpkg-query", "echo installed:present:; echo config-files:removed:")
    write_script(tools / "apt-get", f'cat; echo "$@" | tee -a "{tmp_path}/apt.log"')
    write_script(tools / "sudo", 'exec "$@"')
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    return root


def shell(command):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", f'run() {{ "a checkout/run" "$@"; }}; {command}'],
        input="piped\n",
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_first_run_installs_builds_and_leaves_the_job_its_streams(root):
    result = shell("echo named > 'a file'; run 'a file' -")
    assert (result.returncode, result.stdout) == (0, "named\npiped\n")
    assert "run: installing removed absent\n" in result.stderr
    assert (root.parent / "apt.log").read_text().endswith("recommends removed absent\n")


def test_two_runs_in_a_pipe_build_once_and_later_runs_are_silent(root):
    assert shell("run - | run -").stdout == "piped\n"
    later = shell("run -")
    assert (later.stdout, later.stderr) == ("piped\n", "")
    assert (root / "build/builds").read_text() == "built\n"


def test_a_changed_source_is_built_and_a_broken_one_never_runs_the_old_program(root):
    shell("run -")
    write_script(root / "host/gpumr", "echo changed; exit 7")
    result = shell("run -")
    assert (result.returncode, result.stdout) == (7, "changed\n")
    write_script(root / "host/gpumr", "if")
    for _ in range(2):
        result = shell("run -")
        assert (result.returncode, result.stdout) == (1, "")
