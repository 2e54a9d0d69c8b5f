"""Pipes, standard error, failures and signals."""

import fcntl
import os
import pty
import resource
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from jobs import write

MANY = b"line\n" * 600_000


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture
def sleepers(job, tmp_path):
    """The script `sleeper` starts a grandchild that ignores SIGTERM. Gives the numbers of both."""
    write("sleeper", f"trap '' TERM; sleep 60 & echo $$ $! >>{tmp_path}/pids; wait")
    write("pids", "")
    return lambda: Path("pids").read_text().split()


@pytest.mark.parametrize("role", ["mapper", "combiner", "reducer"])
def test_a_failure_shows_the_command_its_input_its_status_and_its_last_words(job, role):
    command = 'sh -c "echo oops >&2; exit 7"'
    message = job.fails("" if role == "mapper" else "-mapper cat", f"-{role}", command)
    source = "partition 0" if role == "reducer" else "in"
    assert message == (
        f"gpumr: {source}: the {role} `{command}` failed with exit status 7; "
        "its standard error ended with:\n  oops\n"
    )


def test_only_the_end_of_standard_error_is_in_the_message_and_it_is_escaped(job):
    write("run", r"seq 100000 >&2; printf 'last\033[2J' >&2; exit 3")
    message = job.fails("-mapper run -D mapreduce.job.maps=2 --threads 1", text="a\nb\n")
    assert message.startswith("gpumr: in, bytes 0 to 2: the mapper")
    assert message.endswith("\n  100000\n  last\\x1b[2J\n")
    assert message.count("\n") == 21


def test_a_signal_is_a_failure(job):
    write("run", "kill -SEGV $$")
    assert "killed by signal 11" in job.fails("-mapper run")


def test_a_status_may_be_declared_harmless(job):
    assert "stream.non.zero.exit.is.failure=false" in job.fails("-mapper 'grep z'")
    write("run", "cat; exit 5")
    assert job("-D stream.non.zero.exit.is.failure=false -mapper run -reducer run") == b"a\t\n"


def test_a_status_is_seen_where_sigchld_was_ignored(job):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    assert "status 1" in job.fails("-mapper false", preexec_fn=ignore)


def test_commands_start_with_no_signal_blocked_or_ignored(job):
    def disturb():
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    result = job("-mapper 'grep -E ^Sig(Blk|Ign) /proc/self/status'", text="", preexec_fn=disturb)
    standard_signals = 2**31 - 1
    assert [int(mask, 16) & standard_signals for mask in result.split()[1::2]] == [0, 0]


def test_counters_add_up_and_other_lines_are_passed_on(job):
    write(
        "run",
        r"""printf 'reporter:counter:G,up,5\r\nreporter:counter:G,down,-2\nreporter:status:busy
reporter:counter:G,1\nreporter:counter:G,x,y\nlogged\nreporter:counter:G,up,+1' >&2; cat""",
    )
    assert job.stats("-mapper run -reducer run", text="a")["counters"] == {"G.up": 12, "G.down": -4}
    *logged, warning = job.stderr.splitlines()
    assert logged == ["logged"] * 2
    assert 'ignored "reporter:counter:G,1"' in warning
    assert "3 more" in warning


def test_the_reporter_prefix_may_change(job):
    write("run", "echo '#counter:G,n,1' >&2")
    stats = job.stats("-D stream.stderr.reporter.prefix=# -mapper run", text="")
    assert stats["counters"] == {"G.n": 1}


def test_a_terminal_gets_no_control_characters_from_a_command(job):
    write("run", r"printf 'a\033]0;title\007\tb\n' >&2")
    master, terminal = pty.openpty()
    command = job.program.command(*job.words("-mapper run --quiet", text=""))
    subprocess.run(command, stderr=terminal, check=True)
    assert os.read(master, 999) == b"a\\x1b]0;title\\x07\tb\r\n"
    os.close(master)
    os.close(terminal)


@pytest.mark.parametrize(
    ("script", "extra_lines"),
    [
        ("head -c 3000000 /dev/zero >&2; cat", 0),
        ("yes | head -n 1500000; cat", 1_500_000),
        ("cat >copy; exec 2>&-; cat copy", 0),
        ("tee /dev/stderr", 0),
    ],
)
def test_no_order_of_reading_and_writing_deadlocks(job, script, extra_lines):
    write("run", script)
    result = job("-mapper run -reducer run", text=MANY)
    extra = b"y\t\n" * extra_lines
    assert result == extra + b"line\t\n" * 600_000 + extra


@pytest.mark.parametrize("flags", ["-mapper 'head -1'", "-mapper cat -reducer 'head -1'"])
def test_a_command_may_stop_reading(job, flags):
    assert job(flags, text=MANY) == b"line\t\n"
    assert "`head -1` ended without reading all of its input" in job.stderr


def test_a_reducer_that_stops_reading_leaves_the_next_its_own_records(job):
    flags = "-mapper cat -reducer 'head -1' -numReduceTasks 2 --threads 1"
    assert job.parts(flags, text=b"a\nb\nc\nd\n" * 500_000) == [b"a\t\n", b"b\t\n"]


def test_a_command_that_closes_its_output_is_still_fed_and_awaited(job):
    write("run", "exec >&-; wc -l >&2; exit 4")
    assert job.fails("-mapper run", text=MANY).endswith("  600000\n")


def test_output_from_a_background_process_counts(job):
    write("run", "(sleep .1; echo late) &")
    assert job("-mapper run", text="") == b"late\t\n"


def test_what_a_command_leaves_running_ends_with_it(job, sleepers, tmp_path):
    write("run", f"sleep 60 >&- 2>&- & echo $! >>{tmp_path}/pids")
    job.run("-mapper run", text="")
    (pid,) = sleepers()
    wait_until(lambda: not is_running(pid))


def test_a_command_that_asks_the_terminal_fails_rather_than_waits(job):
    master, terminal = pty.openpty()

    def take_terminal():
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)

    options = {"start_new_session": True, "preexec_fn": take_terminal, "timeout": 30}
    assert "/dev/tty" in job.fails("-mapper 'cat /dev/tty'", **options)
    os.close(master)
    os.close(terminal)


def test_fewer_tasks_run_at_once_where_descriptors_are_few(job):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    write("run", "sleep .05; cat")
    flags = "-mapper run -reducer run -D mapreduce.job.maps=16 -numReduceTasks 16 --threads 16"
    keys = [b"%02d" % number for number in range(64)]
    parts = job.parts(flags, text=b"\n".join(keys), preexec_fn=limit)
    assert sorted(b"".join(parts).split()) == keys


def test_the_next_job_removes_the_folders_of_a_killed_one_only(job, sleepers):
    command = job.program.command(*job.words("-mapper sleeper", text=""))
    with subprocess.Popen(command) as process:
        wait_until(lambda: len(sleepers()) == 2)
        scratch = set(Path().glob(".gpumr*"))
        job.program(*job.words("-mapper cat"))
        assert len(scratch) == 2
        assert set(Path().glob(".gpumr*")) == scratch
        process.kill()
    os.killpg(int(sleepers()[0]), signal.SIGKILL)
    job.run("-mapper cat")


def test_tasks_run_at_once(job, tmp_path):
    write(
        "meet",
        f"""touch {tmp_path}/met/$mapred_task_is_map$mapred_task_partition
        until [ -e {tmp_path}/met/$mapred_task_is_map$((1 - mapred_task_partition)) ]
        do sleep .01; done; cat""",
    )
    os.mkdir("met")
    flags = "-mapper meet -reducer meet -D mapreduce.job.maps=2 -numReduceTasks 2 --threads 2"
    assert job.parts(flags, text="a\nb\n", timeout=30) == [b"a\t\n", b"b\t\n"]


def test_a_failure_ends_the_other_tasks_and_all_that_they_started(job, sleepers, tmp_path):
    write(
        "run",
        f"""[ $mapred_task_partition = 0 ] && exec sh sleeper
        until [ -s {tmp_path}/pids ]; do sleep .01; done
        sleep 60 & echo $! >>{tmp_path}/pids; exit 9""",
    )
    flags = "-mapper run -D mapreduce.job.maps=2 --threads 2"
    assert "status 9" in job.fails(flags, text=MANY, timeout=30)
    assert len(sleepers()) == 3
    wait_until(lambda: not any(map(is_running, sleepers())))


@pytest.mark.parametrize(
    ("number", "flags"),
    [
        (signal.SIGINT, "-mapper sleeper -D mapreduce.job.maps=2"),
        (signal.SIGTERM, "-mapper cat -reducer sleeper -numReduceTasks 2"),
    ],
)
def test_an_interrupt_ends_every_command_and_leaves_nothing(job, sleepers, number, flags):
    command = job.program.command(*job.words(f"{flags} --threads 2", text=MANY))
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(sleepers()) == 4)
        process.send_signal(number)
        assert process.communicate(timeout=30)[1] == b"gpumr: interrupted\n"
    assert process.returncode == 128 + number
    wait_until(lambda: not any(map(is_running, sleepers())))
    assert sorted(os.listdir()) == ["in", "pids", "sleeper"]
