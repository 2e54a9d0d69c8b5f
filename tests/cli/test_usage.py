"""Arguments, help, and what is generated from the options."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import SOURCE, read_parts

OPTIONS = {
    "paths": "--output --overwrite --encoding",
    "results": "--reducers --partitioner --sort --top --min-count --chart",
    "resources": "--backend --device --threads --memory --gpu-memory --temp-dir --stats --quiet",
}
KEYS = """--tokenizer --fields --delimiter --dict --user-dict --quantifiers --no-hmm --ignore-case
    --stopwords --min-length --ngram --json-field --skip-invalid"""
SHARED_OPTIONS = " ".join(OPTIONS.values()).split()
KEY_OPTIONS = KEYS.split()


@pytest.fixture(autouse=True)
def inputs(gpumr):
    Path("a").write_bytes(b"x\n")
    Path("b").write_bytes(b"x y\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name a command"),
        ("count a", "unknown command count"),
        ("wordcount", "no input"),
        ("wordcount -o out", "no input"),
        ("wordcount a out --tops=1", "unknown option --tops"),
        ("wordcount a out -z", "unknown option -z"),
        ("wordcount a out --stopwords a --stopwords b", "--stopwords: it is given twice"),
        ("wordcount a out --fields 1 --fields 3", "--fields: it is given twice"),
        ("wordcount a out --top", "--top needs a value"),
        ("wordcount a out --stats --quiet", "--stats needs a value"),
        ("wordcount a -o --top=1", "--output needs a value"),
        ("wordcount a -o -i", "--output needs a value"),
        ("wordcount a b -overwrite", "write --overwrite"),
        ("wordcount a -output b", "write --output"),
        ("wordcount a --min 2", "write --min-length or --min-count"),
        ("wordcount a out --overwrite=no", "--overwrite takes no value"),
        ("wordcount a out --top 0", '--top: "0"'),
        ("wordcount a out --top 1e3", '--top: "1e3"'),
        ("wordcount a out --min-count -1", '--min-count: "-1"'),
        ("wordcount a out --reducers 100001", "from 1 to 100000"),
        ("wordcount a out --threads 0", '--threads: "0"'),
        ("wordcount a out --sort size", "not one of key, count"),
        ("wordcount a out --partitioner x", "not one of hash, alphabet, range"),
        ("wordcount a out --backend tpu", "not one of auto, gpu, cpu"),
        ("wordcount a out --memory lots", "not a size such as 512M"),
        ("wordcount a out --memory 512", "use 64M or more"),
        ("wordcount a --chart", "--chart needs --top"),
        ("wordcount a out --chart --top 1", "no output folder"),
        ("wordcount a *.txt", "-o"),
        ("wordcount - - out", "only once"),
        ("merge a out --ngram 2", "unknown option --ngram"),
        ("info a", "no arguments"),
        ("generate fish", "not one of man, bash, zsh"),
    ],
)
def test_bad_usage_names_its_cause_and_changes_nothing(gpumr, words, cause):
    message = gpumr.fails(*words.split(), status=2)
    assert cause in message
    assert "--help" in message
    assert sorted(os.listdir()) == ["a", "b"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("missing out", "missing: cannot open: No such file"),
        ("*.txt out", "*.txt: no file has this name or matches it"),
        ("hdfs://books out", "use gpumr.spark, or pipe"),
        ("a out --temp-dir missing", "missing: cannot use it as --temp-dir"),
        ("a out --stats missing/stats", "missing/stats: cannot create"),
        ("a out --stats .", ".: cannot write statistics there: Is a directory"),
        ("a -o /dev/null", "or - for standard output"),
        ("a b/out", "b: cannot create the output there: Not a directory"),
    ],
)
def test_a_bad_path_is_a_failure(gpumr, words, cause):
    assert cause in gpumr.fails("wordcount", *words.split())
    assert sorted(os.listdir()) == ["a", "b"]


@pytest.mark.parametrize("last", ["b", "folder"])
def test_a_glob_that_the_shell_expanded_points_to_o(gpumr, last):
    os.mkdir("folder")
    assert re.search(f"{last}: the output already exists.* -o", gpumr.fails("wordcount", "a", last))


@pytest.mark.parametrize(
    "words", ["a b out", "-o out a b", "a -q b --threads 2 out", "a -oout -- b", "[ab] out/"]
)
def test_options_go_anywhere(gpumr, words):
    assert gpumr("wordcount", *words.split()) == b""
    assert read_parts("out") == [b"x\t2\ny\t1\n"]


@pytest.mark.parametrize("words", ["b", "b -", "-o - b", "-", "- -"])
def test_the_result_may_go_to_standard_output(gpumr, words):
    assert gpumr("wordcount", *words.split(), stdin=b"y x") == b"x\t1\ny\t1\n"


@pytest.mark.parametrize("size", ["128M", "128m", "128MB", "128MiB", "0.125G", "134217728"])
def test_sizes_as_people_type_them(gpumr, size):
    message = gpumr.fails("wordcount", "-", "--memory", size, stdin=b"w" * 5_000_000)
    assert "budget of 128 MiB" in message


def test_the_version_is_the_project_s(gpumr):
    version = re.search(r"project\(gpumr\s+VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[
        1
    ]
    assert gpumr("--version").decode() == f"gpumr {version}\n"


def test_help_lists_the_commands(gpumr):
    commands = re.findall(r"^  (\w+)  ", gpumr("--help").decode(), re.MULTILINE)
    assert {"wordcount", "merge", "info", "generate"} <= set(commands)
    for command in commands:
        assert gpumr(command, "--help").decode().startswith(f"gpumr {command}: ")
        assert gpumr("help", command) == gpumr(command, "--help")


def test_an_unset_variable_is_no_input(gpumr):
    assert "an input's name is empty" in gpumr.fails("wordcount", "", "out", status=2)


@pytest.mark.parametrize(("command", "more"), [("wordcount", KEY_OPTIONS), ("merge", [])])
def test_help_lists_each_option_within_80_columns(gpumr, command, more):
    text = gpumr(command, "a", "out", "-h").decode()
    assert sorted(re.findall(r"^  (?:-., )?(--\S+)", text, re.MULTILINE)) == sorted(
        SHARED_OPTIONS + more
    )
    assert max(map(len, text.splitlines())) <= 80
    assert not Path("out").exists()


def test_info_follows_cpu_affinity_and_says_why_a_gpu_is_unusable(gpumr, gpu_problem):
    one_cpu = {min(os.sched_getaffinity(0))}
    text = gpumr("info", preexec_fn=lambda: os.sched_setaffinity(0, one_cpu)).decode()
    assert "CPU: 1 thread" in text
    assert re.search(r"GPU.*: unusable: \w" if gpu_problem else r"GPU 0: .*, usable", text)


def test_the_man_page_renders_with_each_option(gpumr):
    if not shutil.which("groff"):
        pytest.skip("groff is not installed")
    command = ["groff", "-man", "-Tascii", "-ww", "-P-cbou"]
    page = subprocess.run(command, input=gpumr("generate", "man"), capture_output=True, check=True)
    assert page.stderr == b""
    assert set(SHARED_OPTIONS + KEY_OPTIONS) <= set(page.stdout.decode().split())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("gpumr w", "wordcount"),
        ("gpumr wordcount a --min", "--min-length --min-count"),
        ("gpumr merge --min", "--min-count"),
        ("gpumr merge --partitioner ''", "hash alphabet range"),
        ("gpumr wordcount --tokenizer u", "unicode"),
        ("gpumr wordcount a", ""),
    ],
)
def test_bash_completes_commands_options_and_choices(gpumr, typed, offered):
    script = gpumr("generate", "bash").decode() + f"COMP_WORDS=({typed})\n"
    script += 'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpumr; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script], text=True) == offered + "\n"


def test_zsh_is_given_each_option(gpumr):
    """Its syntax is bash's too, so bash can show what it passes on."""
    script = '_arguments() { printf "%s\\n" "$@"; }; shift() { :; }; CURRENT=3\n'
    script += gpumr("generate", "zsh").decode().replace("$words[1]", "merge")
    specs = subprocess.check_output(["bash", "-c", f"f() {{ {script} }}; f"], text=True)
    assert sorted(re.findall(r"^\*(--[\w-]+)\[", specs, re.MULTILINE)) == sorted(SHARED_OPTIONS)
    assert ":(hash alphabet range)\n" in specs
