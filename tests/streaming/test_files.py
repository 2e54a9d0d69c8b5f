"""Shipped files, the working folder, and how a program is found."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from jobs import write

SCRIPT = "#!/bin/sh\necho ran\n"


def snapshot():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "out")
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths}


def test_shipped_files_have_their_base_names_or_aliases(job):
    for name in ["d/w", "d/x", "d/y", "d/z.txt", "d/tree/deep/leaf", "x"]:
        write(name, name + "\n")
    os.symlink("..", "d/tree/deep/loop")
    flags = "-file d/w d/x -files 'd/y#alias,d/*.txt,d/tree/' -reducer NONE"
    result = job(f"{flags} -mapper 'cat w x alias z.txt tree/deep/leaf'", text="")
    assert result.split() == b"d/w d/x d/y d/z.txt d/tree/deep/leaf".split()


@pytest.mark.parametrize(
    ("path", "content", "flags"),
    [
        ("d/run", SCRIPT, "-file d/run -mapper run"),
        ("d/run", SCRIPT, "-file d/run -mapper ./run"),
        ("d/run", SCRIPT, "-file d/run -mapper d/run"),
        ("d/run", SCRIPT, "-mapper d/run"),
        ("run", SCRIPT, "-mapper run"),
        ("run", SCRIPT, "-mapper 'sh run'"),
        ("cat", SCRIPT, "-mapper cat"),
        ("run", "echo ran", "-mapper run"),
        ("run", "#! /usr/bin/env  sh \necho ran", "-mapper run"),
        ("my run", SCRIPT, """-file 'my run' -mapper "'my run'" """),
        ("my.Run", SCRIPT, "-mapper my.Run"),
    ],
)
def test_a_script_needs_no_execute_bit_and_gets_none(job, path, content, flags):
    write(path, content)
    write("in", "")
    before = snapshot()
    assert job(flags) == b"ran\t\n"
    assert snapshot() == before


def test_a_shipped_binary_runs_in_every_worker(job):
    write("d/tool", Path(shutil.which("cat")).read_bytes())
    flags = "-file d/tool -mapper tool -D mapreduce.job.maps=8 --threads 8"
    assert job(flags, text="a\n" * 8) == b"a\t\n" * 8


def test_a_script_above_the_launch_folder_resolves(job, monkeypatch):
    write("run", SCRIPT)
    monkeypatch.chdir(write("below/in", "").parent)
    assert job("-mapper ../run") == job("-mapper 'sh ../run'") == b"ran\t\n"


def test_unshipped_files_are_visible(job):
    write("side", "side\n")
    write("data/deep", "deep\n")
    write("run", "cat side data/deep")
    assert job("-mapper run", text="") == b"deep\t\nside\t\n"


def test_a_crowded_launch_folder_shows_what_the_commands_name(job):
    for number in range(1001):
        write(f"file{number}", f"{number}\n")
    assert job("""-mapper 'sh -c "cat file7; cat <file299"'""", text="") == b"299\t\n7\t\n"
    assert "this folder is too full" in job.stderr


def test_what_scripts_mention_is_there_at_any_depth_and_size(job):
    for number in range(150):
        write(f"pkg/other{number}.py", "")
        write(f"other{number}", "")
    write("pkg/__init__.py", "from .a import size")
    write("pkg/a.py", "import os; size = os.path.getsize(os.path.join('data', 'a model.bin'))")
    write("data/a model.bin", bytes(3_000_000))
    os.symlink(".", "data/data")
    write("a list", "7")
    write("map.py", "import os, pkg; print(pkg.size, open(os.environ['my_list']).read())")
    flags = "-D 'my.list=a list' -mapper"
    assert job(flags, f"{sys.executable} map.py", text="") == b"3000000 7\t\n"


def test_a_mention_in_a_note_is_not_followed(job):
    write("run", "ls notes/; cat list")
    write("list", "old")
    write("old/x", b"a\n" * 1_000_000)
    write("notes/x", "")
    assert job("-mapper run", text="") == b"old\t\nx\t\n"
    assert job.stderr == ""


def test_small_files_are_there_without_a_mention(job):
    write("words/en.txt", "en\n")
    write("fr.txt", "fr\n")
    assert job("""-mapper 'sh -c "cat *.txt words/*"'""", text="") == b"en\t\nfr\t\n"
    assert job.stderr == ""


def test_what_was_not_copied_is_not_missed_quietly(job):
    write("words/small", "a\n")
    write("words/large", b"b\n" * 1_000_000)
    message = job.fails("""-mapper 'sh -c "cat words/*"'""")
    assert message.endswith(
        "words/large is not in the working folder; if the command needs it, add -file words\n"
    )
    job.run("-mapper 'find words -type f'")
    assert "words is too full to copy" in job.stderr
    assert job("-file words -mapper 'find words/ -type f'").count(b"\n") == 2
    job.run("-input ./words/large -mapper 'grep -c words/small\\|b'")
    assert job.stderr == ""


def test_an_unshipped_binary_runs_from_where_it_is(job):
    tool = write("venv/bin/tool", Path(shutil.which("readlink")).read_bytes())
    tool.chmod(0o755)
    result = job("-mapper 'venv/bin/tool /proc/self/exe'", text="")
    assert result == os.fsencode(tool.resolve()) + b"\t\n"


def test_commands_change_none_of_the_users_files(job):
    for name in ["d/shipped", "d/tree/leaf", "unshipped", "in", "logs/old", "other/deep/x"]:
        write(name, "mine\n")
    for name in ["d/large", "model", "unmentioned"]:
        write(name, b"mine\n" * 500_000)
    os.symlink(Path("other/deep/x").resolve(), "link")
    write(
        "run",
        """for name in shipped tree/leaf unshipped large new model link logs/old * */* */*/*
        do echo theirs >>$name; done 2>&-; chmod -R 700 */ *; rm -rf */*
        rm -r run d; mkdir -p locked/in; chmod 0 locked; exit\n""",
    )
    before = snapshot()
    job.run("-file d/shipped d/tree d/large -mapper run")
    assert snapshot() == before


def test_tasks_that_run_together_have_their_own_folders(job):
    write("scratch", "left by a run by hand")
    write("run", "cat >scratch; sleep .1; cat scratch")
    write("in/a", "a")
    write("in/b", "b")
    assert job("-mapper run --threads 2") == b"a\t\nb\t\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("#!/usr/bin/env bash\r\ncat\r\n", "Windows line ends"),
        ("\ufeff#!/bin/sh\n", "byte-order mark"),
        ("#!/usr/bin/python2.4\n", '"/usr/bin/python2.4" in its #! line'),
        ("import sys\n", "put python3 before it"),
    ],
)
def test_a_script_that_cannot_start_is_explained_before_any_work(job, content, cause):
    write("reduce.py", content)
    message = job.fails("-mapper false -reducer reduce.py")
    assert message.startswith("gpumr: -reducer: reduce.py ")
    assert cause in message


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_script_saved_on_windows_runs(job, mark):
    write("map.py", f"{mark}#!{sys.executable}\r\nprint('ran')\r\n")
    assert job("-mapper map.py", text="") == b"ran\t\n"


@pytest.mark.parametrize("command", ["map.sh", "sh map.sh"])
def test_a_shell_script_saved_on_windows_is_refused(job, command):
    write("map.sh", "grep -v a\r\n")
    assert "-mapper: map.sh has Windows line ends" in job.fails("-mapper", command)


def test_a_command_written_for_a_shell_is_explained(job):
    assert 'write sh -c "..."' in job.fails("-mapper 'cat | sort'")
    assert "-cmdenv" in job.fails("-mapper 'LC_ALL=C sort'")


def test_what_is_missing_is_named(job):
    assert '-mapper: no program "nowhere"' in job.fails("-mapper 'nowhere -x'")
    assert "gone.py: cannot ship" in job.fails("-file gone.py -mapper cat")
    assert "only local files" in job.fails("-files hdfs://cluster/a -mapper cat")


def test_a_name_is_shipped_once_and_inside_the_folder(job):
    write("a/x", "")
    write("b/x", "")
    assert "both be shipped as x" in job.fails("-files a/x,b/x -mapper cat", status=2)
    assert "plain name" in job.fails("-files a/x#../x -mapper cat", status=2)
    job.run("-file a/x -file ./a/x -mapper cat")
