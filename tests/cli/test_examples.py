"""Each job in examples/ against the same job in plain Python."""

import json
import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import pytest
from support import Program, count_words, read_parts, tsv, zipf_text


@pytest.fixture
def example(backend, build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suffix = {"cpu": "", "emulated-gpu": "_emulated", "gpu": "_gpu"}[backend]

    def find(name):
        path = build / "examples" / (name + suffix)
        if suffix and not path.exists():
            pytest.skip(f"{path.name} is not built")
        return Program(path, ["--backend", backend.removeprefix("emulated-")])

    return find


def test_word_count_splits_the_alphabet(example):
    text = zipf_text(random.Random(1), 3000).replace("潮".encode(), b"m")
    Path("in.txt").write_bytes(text)
    example("word_count")("in.txt", "out", "--reducers", 2)
    counts = count_words(text)
    late = {word for word in counts if word[:1].lower() > b"m"}
    assert read_parts("out") == [
        tsv({word: counts[word] for word in counts.keys() - late}),
        tsv({word: counts[word] for word in late}),
    ]


def test_stations(example):
    rng = random.Random(2)
    names = ["Abéché", "Ur", "Petropavlovsk-Kamchatsky", "X", "Flores,  Petén", "N'Djamena-2"]
    rows = [(rng.choice(names), rng.randint(-999, 999) // rng.choice((1, 20))) for _ in range(2000)]
    Path("in.txt").write_text("".join(f"{name};{tenths / 10:.1f}\n" for name, tenths in rows))
    expected = ""
    for name in sorted(names, key=str.encode):
        all_tenths = [tenths for station, tenths in rows if station == name]
        mean = math.floor(Fraction(sum(all_tenths), len(all_tenths)) + Fraction(1, 2))
        figures = (min(all_tenths), mean, max(all_tenths))
        expected += "\t".join([name, *(f"{tenths / 10:.1f}" for tenths in figures)]) + "\n"
    assert example("stations")("in.txt").decode() == expected


@pytest.mark.parametrize("line", ["Ur", "Ur;12", "Ur;123.4", "Ur 1.5", "-12.3", "Ur;1.x"])
def test_stations_rejects_other_lines(example, line):
    result = example("stations").run("-", stdin=f"Ur;1.0\n{line}\n".encode())
    assert result.returncode == 1
    assert b"rejected the record at byte 7" in result.stderr


def test_inverted_index(example):
    rng = random.Random(3)
    Path("books").mkdir()
    postings = defaultdict(Counter)
    stopped = 0
    for name in ("books/b.txt", "books/a.txt", "books/empty.txt"):
        words = rng.choices(["the", "of", "tide", "潮", "w" * 40, *map(str, range(50))], k=300)
        words = [] if "empty" in name else words
        Path(name).write_text(" ".join(words))
        stopped += sum(word in ("the", "of") for word in words)
        for word in words:
            if word not in ("the", "of"):
                postings[word][name] += 1
    expected = "".join(
        word + "\t" + " ".join(f"{name}:{times}" for name, times in sorted(files.items())) + "\n"
        for word, files in sorted(postings.items())
    )
    assert example("inverted_index")("books", "--stats", "stats.json").decode() == expected
    assert json.loads(Path("stats.json").read_text())["counters"] == {"stop words": stopped}


def test_join(example):
    rng = random.Random(4)
    customers = {number: f"Name {number}" for number in rng.sample(range(-50, 300), 100)}
    orders = [
        (
            rng.randrange(-50, 300),
            f"2026-{rng.randint(1, 12):02}-01",
            rng.choice(("tea", "jam, red")),
        )
        for _ in range(600)
    ]
    Path("customers.csv").write_text("".join(f"{key},{name}\n" for key, name in customers.items()))
    Path("orders.csv").write_text("".join(",".join(map(str, order)) + "\n" for order in orders))
    expected = "".join(
        f"{key}\t{customers[key]}\t{date}\t{item}\n"
        for key, date, item in sorted(orders)
        if key in customers
    )
    assert example("join")("orders.csv", "customers.csv", "-").decode() == expected


def test_a_job_has_the_commands_options(build):
    usage = Program(build / "examples/join")("--help").decode()
    for option in ("--overwrite", "--reducers", "--memory", "--backend", "--stats", "--encoding"):
        assert option in usage


def test_library_call(build, tmp_path):
    (tmp_path / "in.txt").write_text("Tide ebb 42 torrent\nEstuary")
    program = Program(build / "examples/library_call")
    assert program(tmp_path / "in.txt") == b"e: 7\nt: 7\nof 4 words\n"
    assert b"No such file" in program.run(tmp_path / "missing.txt").stderr
