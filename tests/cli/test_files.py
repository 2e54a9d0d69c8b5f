"""Files as people have them."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from support import read_parts

CODECS = {"gzip": ".gz", "zstd": ".zst", "bzip2": ".bz2", "xz": ".xz"}


def through(command, data):
    return subprocess.check_output(command.split(), input=data)


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


@pytest.mark.parametrize("codec", CODECS)
def test_every_member_is_read(gpumr, codec):
    members = through(codec, b"a b\n") + through(codec, b"b c\n")
    assert gpumr("wordcount", "-", stdin=members) == b"a\t1\nb\t2\nc\t1\n"


def test_the_longest_zstd_window_needs_no_options(gpumr):
    assert gpumr("wordcount", "-", stdin=through("zstd --long=31", b"a b a\n")) == b"a\t2\nb\t1\n"


@pytest.mark.parametrize(("codec", "suffix"), CODECS.items())
def test_a_shard_cut_short_commits_nothing(gpumr, codec, suffix):
    shard = through(codec, b" ".join(b"%d" % number for number in range(9999)))
    write({f"in/1{suffix}": shard, f"in/2{suffix}": shard[:-3]})
    assert f"in/2{suffix}: the {codec} data is cut short" in gpumr.fails("wordcount", "in", "out")
    assert os.listdir() == ["in"]


@pytest.mark.parametrize(("encoding", "options"), [("utf-16", []), ("gbk", ["--encoding", "GBK"])])
def test_text_is_converted(each_backend, encoding, options):
    text = "上 上\r\n".encode(encoding)
    assert each_backend("wordcount", "-", *options, stdin=text) == "上\t2\n".encode()


def test_an_unknown_encoding_is_a_usage_error(gpumr):
    assert "KLINGON" in gpumr.fails("wordcount", "-", "--encoding", "KLINGON", status=2)


def test_a_running_total_passes_32_bits(gpumr):
    write({"all/part-r-00000": b"a\t4294967295\n", "day": b"a\t2\n"})
    gpumr("merge", "--overwrite", "all", "day", "all")
    assert read_parts("all") == [b"a\t4294967297\n"]


def test_a_word_that_never_ends_is_refused(gpumr):
    with subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE) as endless:
        pipe = endless.stdout.fileno()
        message = gpumr.fails("wordcount", f"/dev/fd/{pipe}", pass_fds=[pipe], timeout=10)
    assert "the word at byte 0 is longer than the limit of 16 MiB" in message


@pytest.mark.parametrize("tokenizer", ["whitespace", "line"])
def test_a_key_at_the_limit_is_counted_in_the_memory_that_the_error_names(gpumr, tokenizer):
    word = b"w" * 2**24
    write({"in": word + b"\r\n"})
    job = ["wordcount", "in", "--tokenizer", tokenizer, "--memory"]
    assert "use --memory 512M or more" in gpumr.fails(*job, "128M")
    assert gpumr(*job, "512M") == word + b"\t1\n"


def test_process_substitution(gpumr):
    script = '"$0" wordcount <(echo a b) <(echo b | gzip) - -o - <<< c'
    assert subprocess.check_output(["bash", "-c", script, gpumr.path]) == b"a\t1\nb\t2\nc\t1\n"


def test_names_may_hold_any_character(gpumr):
    names = [
        "in/a b",
        "in/[1]",
        "in/潮水:é",
        "in/{x,y}*",
        "in/line\nbreak",
        os.fsdecode(b"in/\xff"),
    ]
    write(dict.fromkeys(names, b"a"))
    assert gpumr("wordcount", "in", "in/*", *names, "-o", "-") == b"a\t18\n"


def test_an_output_inside_the_input_is_not_read(gpumr):
    write({"in/a": b"a"})
    for _ in range(2):
        gpumr("wordcount", "in", "in/out", "--overwrite")
        assert read_parts("in/out") == [b"a\t1\n"]


def test_many_files_threads_and_parts_need_few_descriptors(gpumr):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    packed = through("gzip", b"a " * 50_000)
    write({f"in/{number}": b"b" if number % 10 else packed for number in range(1000)})
    gpumr("wordcount", "in", "out", "--threads=64", "--reducers=1000", preexec_fn=limit)
    assert b"".join(read_parts("out")) == b"a\t5000000\nb\t900\n"


def test_an_empty_folder_gives_an_empty_part_and_says_so(gpumr):
    os.mkdir("in")
    assert b"no input file" in gpumr.run("wordcount", "in", "out", "--quiet").stderr
    assert read_parts("out") == [b""]


def test_a_forgotten_output_does_not_cost_an_input(gpumr):
    write({"a": b"a", "b": b"b"})
    assert "-o" in gpumr.fails("wordcount", "a", "b", "--overwrite")
    assert Path("b").read_bytes() == b"b"


@pytest.mark.parametrize("mode", [0o700, 0o2775])
def test_overwrite_keeps_who_may_read_the_output(gpumr, mode):
    gpumr("wordcount", "-", "out")
    os.chmod("out", mode)
    gpumr("wordcount", "-", "out", "--overwrite", stdin=b"a")
    assert (os.stat("out").st_mode & 0o7777, read_parts("out")) == (mode, [b"a\t1\n"])


def test_overwrite_leaves_a_write_protected_output(gpumr):
    gpumr("wordcount", "-", "out", stdin=b"a")
    os.chmod("out", 0o555)
    assert "write-protected" in gpumr.fails("wordcount", "-", "out", "--overwrite")
    assert (os.listdir(), read_parts("out")) == (["out"], [b"a\t1\n"])


def test_an_input_that_the_shell_emptied_is_named(gpumr):
    write({"all": b"a\t1\n", "day": b"a\t2\n"})
    script = '"$0" merge all day -o - 2>&1 > all'
    assert b"all is also standard output" in subprocess.check_output(
        ["sh", "-c", script, gpumr.path]
    )
