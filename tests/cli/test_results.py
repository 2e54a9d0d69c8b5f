"""The options that filter, order and partition counts: alone, together, and while spilling."""

import itertools
import json
import random
from pathlib import Path

import pytest
from support import SPILLING, by_count, count_words, hadoop_partition, read_parts, tsv, zipf_text

TEXT = zipf_text(random.Random(2), 1500) + "İs Kelvin {a} ~ \0 \0\0 Zed".encode()
COUNTS = count_words(TEXT)


def alphabet_partition(key):
    first = key.decode().lower()[0]
    return (first >= "a") + (first > "m") + (first > "z")


def expected_parts(counts, top=None, min_count=0, sort=None, partitioner="hash", reducers=None):
    reducers = reducers or (4 if partitioner == "alphabet" else 1)
    kept = sorted(by_count(pair for pair in counts.items() if pair[1] >= min_count)[:top])
    parts = [[] for _ in range(reducers)]
    for rank, (key, count) in enumerate(kept):
        if partitioner == "range" or reducers == 1:
            part = rank * reducers // len(kept)
        else:
            part = (
                hadoop_partition(key, reducers)
                if partitioner == "hash"
                else alphabet_partition(key)
            )
        parts[part].append((key, count))
    in_count_order = sort == "count" or (top and not sort)
    return [tsv(by_count(part) if in_count_order else part) for part in parts]


def check(program, *job, counts=COUNTS, **options):
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value]
    program(*job, "out", "--overwrite", *words)
    assert read_parts("out") == expected_parts(counts, **options), (job, words)


@pytest.fixture(autouse=True)
def text(gpumr):
    Path("in").write_bytes(TEXT)


@pytest.mark.parametrize("tuning", [[], SPILLING], ids=["in-memory", "spilling"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top": 25},
        {"min_count": 3},
        {"sort": "count"},
        {"reducers": 7},
        {"partitioner": "alphabet"},
        {"partitioner": "range", "reducers": 7},
        {"top": 100, "min_count": 2, "reducers": 3},
    ],
    ids=str,
)
def test_each_option(each_backend, options, tuning):
    check(each_backend, "wordcount", "in", *tuning, **options)


@pytest.mark.parametrize("tuning", [[], SPILLING], ids=["in-memory", "spilling"])
def test_every_combination(gpumr, tuning):
    partitionings = [("hash", 1), ("hash", 3), ("alphabet", 5), ("range", 3)]
    for top, min_count, sort, (partitioner, reducers) in itertools.product(
        [None, 200], [0, 2], [None, "key", "count"], partitionings
    ):
        options = {"top": top, "min_count": min_count, "sort": sort}
        check(
            gpumr, "wordcount", "in", *tuning, partitioner=partitioner, reducers=reducers, **options
        )


@pytest.mark.parametrize("seed", range(20))
def test_random_jobs_of_both_commands(gpumr, seed):
    rng = random.Random(seed)
    text = zipf_text(rng, rng.choice([0, 1, 5, 300, 3000]))
    counts = count_words(text)
    command = rng.choice(["wordcount", "merge"])
    Path("in").write_bytes(text if command == "wordcount" else tsv((w, 1) for w in text.split()))
    tuning = [f"--tune={name}_bytes={rng.choice([1, 90, 2000])}" for name in ("block", "range")]
    check(
        gpumr,
        *(command, "in", *tuning, rng.choice(["-q", "--tune=spill_bytes=1"])),
        f"--threads={rng.randint(1, 5)}",
        counts=counts,
        top=rng.choice([None, 1, len(counts), 2**63 - 1]),
        min_count=rng.choice([0, 1, 2, 10**6]),
        sort=rng.choice([None, "key", "count"]),
        partitioner=rng.choice(["hash", "range"]),
        reducers=rng.choice([1, 2, 9]),
    )


@pytest.mark.parametrize("partitioner", ["hash", "range"])
def test_parts_may_outnumber_keys_and_a_byte(gpumr, partitioner):
    job = ["wordcount", "in", "--reducers=1000", "--sort=count", f"--partitioner={partitioner}"]
    expected = expected_parts(COUNTS, reducers=1000, sort="count", partitioner=partitioner)
    assert gpumr(*job) == b"".join(expected)


def test_filters_see_only_final_counts(each_backend):
    """No run holds `thin` often, yet it is the commonest word."""
    runs = (b"thin " + b"thick%d " % run * 5 + b"%0400d\n" % run for run in range(20))
    Path("in").write_bytes(b"".join(runs))
    for option in ("--top=1", "--min-count=6"):
        tuning = ["--tune=block_bytes=500", "--tune=spill_bytes=1", "--tune=table_slots=2"]
        assert each_backend("wordcount", "in", option, *tuning) == b"thin\t20\n"


def test_the_spilling_settings_do_spill(gpumr):
    gpumr("wordcount", "in", *SPILLING, "--stats=stats")
    assert json.loads(Path("stats").read_text())["spilled_bytes"] > len(tsv(COUNTS)) / 2


@pytest.mark.parametrize("filters", [[], ["--min-count=2"]])
def test_a_letter_without_a_part_fails_the_job(each_backend, filters):
    job = ["wordcount", "-", "out", "--partitioner=alphabet", "--reducers=2", *filters]
    assert 'illegal partition 2 for the key "zoo"' in each_backend.fails(*job, stdin=b"a a zoo")
    assert not Path("out").exists()


def test_a_chart_aligns_wide_characters_and_scales_its_bars(gpumr):
    lines = "潮水\t16\ntide\t8\n\x1b[0m\t1\nnone\t0\n".encode()
    assert gpumr("merge", "-", "--top=9", "--chart", stdin=lines).decode().splitlines() == [
        "潮水     16 " + "█" * 67,
        "tide      8 " + "█" * 33 + "▌",
        "\\x1b[0m   1 " + "█" * 4 + "▏",
        "none      0 ",
    ]


def test_a_chart_shortens_long_keys(gpumr):
    chart = gpumr("wordcount", "-", "--top=1", "--chart", stdin=b"w" * 999).decode()
    assert chart == "w" * 35 + "…  1 " + "█" * 39 + "\n"
