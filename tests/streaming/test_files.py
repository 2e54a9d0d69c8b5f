"""Shipped files, the working folder, and how a program is found."""

import os
import shutil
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
    for number in range(2001):
        write(f"file{number}", f"{number}\n")
    assert job("""-mapper 'sh -c "cat file7; cat <file299"'""", text="") == b"299\t\n7\t\n"
    assert "over 2000 entries" in job.stderr


def test_commands_change_none_of_the_users_files(job):
    for name in ["d/shipped", "d/tree/leaf", "unshipped", "in"]:
        write(name, "mine\n")
    write("d/large", b"mine\n" * 500_000)
    write(
        "run",
        """for name in shipped tree/leaf unshipped large new; do echo theirs >$name; done
        rm -r run d; mkdir -p locked/in; chmod 0 locked""",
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
        ("#!/usr/bin/env python3\r\nprint(1)\r\n", "Windows line ends"),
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
