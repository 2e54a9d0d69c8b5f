"""`gpumr merge`."""

import gzip
import random
from collections import Counter
from pathlib import Path

import pytest
from support import SPILLING, count_words, read_parts, tsv, zipf_text

LIMIT = 2**63 - 1


@pytest.mark.parametrize("tuning", [[], SPILLING], ids=["in-memory", "spilling"])
def test_a_running_total_equals_one_count_of_all(each_backend, gpumr, tuning):
    total = Counter()
    Path("all").mkdir()
    for day in range(3):
        text = zipf_text(random.Random(day), 400)
        total += count_words(text)
        gpumr("wordcount", "-", f"day{day}", "--reducers=3", "--sort=count", stdin=text)
        each_backend("merge", "--overwrite", "all", f"day{day}", "all", *tuning)
        assert read_parts("all") == [tsv(total)]


def test_keys_keep_all_before_the_last_tab(each_backend):
    keys = [b"", b" ", b"a\t1", b"a b", b"a", b"\t", b"\0", b"\xff"]
    lines = tsv((key, 7) for key in keys)
    assert each_backend("merge", "-", stdin=lines * 2) == tsv(dict.fromkeys(keys, 14))


@pytest.mark.parametrize(
    "saved",
    [
        b"a\t1\r\nb\t2\r\na\t3\r\n",
        b"a\t1\rb\t2\ra\t3",
        b"\xef\xbb\xbfa\t1\nb\t2\na\t3\n",
        b"a\t0001\nb\t2\na\t" + b"0" * 30 + b"3",
        "a\t1\r\nb\t2\r\na\t3\r\n".encode("utf-16"),
        gzip.compress(b"a\t1\nb\t2\na\t3\n", mtime=0),
    ],
    ids=["crlf", "cr", "bom", "zeros", "utf-16", "gzip"],
)
def test_counts_as_people_save_them(gpumr, saved):
    Path("in").write_bytes(saved)
    assert gpumr("merge", "in", "in", "-") == b"a\t8\nb\t4\n"


@pytest.mark.parametrize("tuning", [[], ["--tune=block_bytes=5"]], ids=["whole", "split"])
@pytest.mark.parametrize("key", [b"\xef\xbb\xbfThe", b"\xff\xfeT", b"PK\3\4"])
def test_a_part_s_first_key_may_look_like_a_mark(gpumr, key, tuning):
    """As when files that have byte-order marks were joined by cat."""
    gpumr("wordcount", "-", "out", stdin=b" " + key)
    assert gpumr("merge", "out", *tuning) == key + b"\t1\n"


def test_blank_lines_are_counted_and_skipped(gpumr):
    result = gpumr.run("merge", "-", stdin=b"\na\t1\r\n\t\r\n  \na\t0\n")
    assert (result.stdout, result.stderr) == (b"a\t1\n", b"gpumr: blank lines skipped: 3\n")


@pytest.mark.parametrize(
    "line",
    ["b", "5", "b 5", "b\t", "b\t-1", "b\t+1", "b\t1.5", "b\t1,000", "b\t1e3", "b\t0x1", "5\tb"],
)
def test_a_line_without_a_count_is_named(gpumr, line):
    Path("in").write_text(f"a\t1\n{line}\nc\t1\n")
    message = gpumr.fails("merge", "in", "out")
    assert message.startswith(f'gpumr: in: the line "{line[0]}')
    assert "at byte 4 does not end in a tab and a decimal count" in message
    assert not Path("out").exists()


def test_a_bad_line_cannot_drive_the_terminal(gpumr):
    assert "\x1b" not in gpumr.fails("merge", "-", stdin=b"\x1b[2J\n")


def test_counts_reach_the_limit(each_backend):
    lines = tsv([(b"a", LIMIT - 1), (b"b", LIMIT), (b"a", 1), (b"c", 2**32), (b"d", 0)])
    expected = tsv([(b"a", LIMIT), (b"b", LIMIT), (b"c", 2**32), (b"d", 0)])
    assert each_backend("merge", "-", stdin=lines) == expected
    assert each_backend("merge", "-", "--sort=count", *SPILLING, stdin=lines) == expected


@pytest.mark.parametrize("count", [LIMIT + 1, 2**64, 2**64 + 1, 10**40])
def test_a_count_past_the_limit_is_refused(gpumr, count):
    assert f"has a count past the limit of {LIMIT}" in gpumr.fails(
        "merge", "-", stdin=b"a\t%d" % count
    )


@pytest.mark.parametrize("options", [[], ["--top=1"], ["--min-count=9", "--reducers=2"], SPILLING])
@pytest.mark.parametrize("counts", [[LIMIT, 1], [LIMIT, LIMIT, 3], [2**62] * 400], ids=len)
def test_a_sum_past_the_limit_is_refused_even_if_it_would_wrap(each_backend, counts, options):
    lines = tsv(pair for count in counts for pair in [(b"big", count), (b"small", 5)])
    message = each_backend.fails("merge", "-", "out", *options, stdin=lines)
    assert f'the counts of "big" add up to more than the limit of {LIMIT}' in message
    assert not Path("out").exists()


def test_a_failed_merge_keeps_the_running_total(gpumr):
    gpumr("merge", "-", "all", stdin=b"a\t1\n")
    gpumr.fails("merge", "--overwrite", "all", "-", "all", stdin=b"a\t1\nb\n")
    assert read_parts("all") == [b"a\t1\n"]


def test_a_key_past_the_limit_is_refused(gpumr):
    line = b"k" * (2**24 + 1) + b"\t1\n"
    assert "longer than the limit of 16 MiB" in gpumr.fails("merge", "-", stdin=line)


def test_a_total_that_was_updated_is_not_reported_as_a_failure(gpumr):
    result = gpumr.run("merge", "-", "all", "--stats=/dev/full", stdin=b"a\t1\n")
    assert (result.returncode, read_parts("all")) == (0, [b"a\t1\n"])
    assert b"its report is not: /dev/full: cannot write" in result.stderr
