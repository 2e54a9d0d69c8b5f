"""`cmake --install`, and the archive from `cpack` unpacked somewhere else."""

import re
from pathlib import Path

import pytest
from user_project import BUILD, assert_counts_words, build_job, call


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    packed = tmp_path_factory.mktemp("packed")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", packed)
    (archive,) = packed.glob("gpumr-*.tar.gz")
    folder = tmp_path_factory.mktemp("with space")
    call("tar", "xf", archive, "--strip-components=1", "-C", folder)
    return folder


def loaded_from_outside(program, folder):
    found = re.findall(r"(lib[^.]+)\S* => (.*) \(", call("ldd", program))
    return {name for name, path in found if not Path(path).resolve().is_relative_to(folder)}


def test_the_program_needs_only_the_c_library(unpacked):
    assert_counts_words(unpacked / "bin/gpumr", "wordcount")
    glibc = {"libc", "libm", "libdl", "librt", "libpthread"}
    assert {"libc"} <= loaded_from_outside(unpacked / "bin/gpumr", unpacked) <= glibc


def test_no_library_is_loaded_from_the_working_folder(tmp_path):
    (tmp_path / "libzstd.so.1").write_text("not a library")
    assert_counts_words("env", "-C", tmp_path, BUILD / "gpumr", "wordcount")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("man/man1/gpumr.1", ".TH"),
        ("bash-completion/completions/gpumr", "--reducers"),
        ("zsh/site-functions/_gpumr", "#compdef gpumr"),
        ("doc/gpumr/LICENSE", "Apache License"),
        ("doc/gpumr/THIRD_PARTY_NOTICES.md", "Unicode, Inc."),
        ("doc/gpumr/jieba-license.txt", "Sun Junyi"),
        ("doc/gpumr/docs/tokenizers.md", "--ngram"),
        ("doc/gpumr/examples/word_count.cpp", "run_main"),
    ],
)
def test_documents_are_included(unpacked, name, text):
    assert text in (unpacked / "share" / name).read_text()


def test_every_library_that_ships_has_a_notice(unpacked):
    notices = (unpacked / "share/doc/gpumr/THIRD_PARTY_NOTICES.md").read_text()
    shipped = {path.name.partition(".")[0] for path in unpacked.glob("lib*/**/*.so*")}
    assert "libzstd" in shipped
    assert [name for name in shipped if name not in notices] == []


def test_a_cxx_project_needs_no_other_package(unpacked, tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CUDAToolkit", "fmt", "BZip2")]
    job = build_job(tmp_path / "user", "job.cpp", f"-DCMAKE_PREFIX_PATH={unpacked}", *hidden)
    assert_counts_words(job)
    outside = loaded_from_outside(job, unpacked)
    assert "libstdc++" in outside
    assert not outside & {"libfmt", "libisal", "libzstd"}


def test_a_cuda_project_gets_the_gpu_backend(tmp_path):
    prefix = tmp_path / "prefix"
    call("cmake", "--install", BUILD, "--prefix", prefix)
    if not list(prefix.glob("lib*/**/libgpumr_cuda.a")):
        pytest.skip("this build has no GPU backend")
    cache = (BUILD / "CMakeCache.txt").read_text()
    same = re.findall(r"^CMAKE_CUDA_(?:COMPILER|ARCHITECTURES):.*", cache, re.MULTILINE)
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", *(f"-D{line}" for line in same)]
    job = build_job(tmp_path / "user", "job.cu", *settings)
    assert_counts_words(job)
    assert ".nv_fatbin" in call("readelf", "--section-headers", "--wide", job)
    if ", usable" in call(BUILD / "gpumr", "info"):
        assert_counts_words(job, "--backend", "gpu")
