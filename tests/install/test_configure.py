"""Configuring on a machine that has no usable nvcc."""

import os
import subprocess
from pathlib import Path

import pytest
from user_project import SOURCE


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Runs CMake with a PATH that has every program but nvcc."""
    programs = tmp_path / "bin"
    programs.mkdir()
    found = {
        path.name: path
        for folder in reversed(os.get_exec_path())
        for path in Path(folder).absolute().glob("*")
    }
    for name in found.keys() - {"nvcc"}:
        (programs / name).symlink_to(found[name])
    monkeypatch.setenv("PATH", str(programs))
    for name in ("CUDACXX", "CUDA_PATH"):
        monkeypatch.delenv(name, raising=False)

    def run(*settings):
        command = ["cmake", "--preset", "release", "-B", tmp_path / "build", *settings]
        return subprocess.run(command, cwd=SOURCE, capture_output=True, text=True, check=False)

    return run


def test_without_nvcc_the_build_is_for_the_cpu_unless_a_gpu_is_demanded(configure):
    result = configure()
    assert result.returncode == 0, result.stderr
    assert "gpumr: building for the CPU only: no working nvcc" in result.stdout

    result = configure("-DGPUMR_CUDA=ON")
    assert result.returncode != 0
    assert "no working nvcc" in result.stderr


def test_an_old_nvcc_is_passed_over(configure, tmp_path):
    nvcc = tmp_path / "bin/nvcc"
    nvcc.write_text("#!/bin/sh\necho Cuda compilation tools, release 11.8, V11.8.89\n")
    nvcc.chmod(0o755)
    result = configure(f"-DCMAKE_CUDA_COMPILER={nvcc}")
    assert result.returncode == 0, result.stderr
    assert f"building for the CPU only: {nvcc} is not nvcc" in result.stdout
