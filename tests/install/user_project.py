"""Builds examples/word_count.cpp as a user would, in a project outside the checkout."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUMR_BUILD", SOURCE / "build")).resolve()

# Gets a compiler's command line.
REUSE_OBJECTS = """#!/bin/sh
for word; do
  [ "$before" = -o ] && object=$word
  before=$word
done
built={build}/${{object#_deps/gpumr-build/}}
case $object in
  {pattern}) [ -f "$built" ] && exec cp "$built" "$object" ;;
esac
exec "$@"
"""


def call(*words, **more):
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **more)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def snapshot(folder):
    """The URL of a git repository that holds the working tree, which is what is being tested."""
    repository = folder / "gpumr.git"
    call("git", "init", "--bare", "--initial-branch=main", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={SOURCE}"]
    call(*git, "add", "--", ".", ":!tests", ":!bench", cwd=SOURCE)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    call(*git, *author, "commit", "--no-gpg-sign", "--message=Snapshot")
    return repository.as_uri()


def reusing_objects(folder, pattern):
    """A CMake setting that copies the objects that match from BUILD, in place of compiling them."""
    launcher, hook = folder / "reuse", folder / "hook.cmake"
    launcher.write_text(REUSE_OBJECTS.format(build=shlex.quote(str(BUILD)), pattern=pattern))
    launcher.chmod(0o755)
    hook.write_text(
        f"set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE [[{shlex.quote(str(launcher))}]])"
    )
    return f"CMAKE_PROJECT_INCLUDE={hook}"


def build_job(folder, name, *settings):
    shutil.copytree(SOURCE / "tests/install/consumer", folder)
    shutil.copy(SOURCE / "examples/word_count.cpp", folder / name)
    call("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", f"-DJOB={name}", *settings)
    call("cmake", "--build", folder / "build", "--parallel", 2)
    return folder / "build/job"


def assert_counts_words(*command):
    assert call(*command, "-", input="ebb tide\nebb\n") == "ebb\t2\ntide\t1\n"
