"""What `wordcount` counts: tokenizers, fields, JSON, n-grams and word lists, on every backend."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support import SOURCE, by_count, hadoop_partition, read_parts, tsv

RECORDED = SOURCE / "../shared/chinese"
SEGMENTERS = ["unicode", "ik", "jieba"]


def lines_for(counts):
    return tsv({key.encode(): count for key, count in counts.items()})


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.fixture
def count(each_backend):
    """The output for a text and some options."""
    return lambda text, options: each_backend("wordcount", write("in", text), *options.split())


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("किताब, किताब।", "--tokenizer unicode", {"किताब": 2}),
        ("It's 3.5 km.", "--tokenizer unicode", {"It's": 1, "3.5": 1, "km": 1}),
        ("ΟΔΟΣ οδος Straße STRASSE", "-i", {"οδοσ": 2, "strasse": 2}),
        ("İ, Ⱥ ⱥ", "--tokenizer unicode -i", {"i\u0307": 1, "ⱥ": 2}),
        ("a\nb  c\n", "--ngram 2", {"b c": 1}),
        (
            r'{"m":{"text":"no"},"text":"a\nb \ud83d \u0061"}',
            "--json-field text",
            {"a": 2, "b": 1, "\ufffd": 1},
        ),
        ('{"m":{"text":"a b"}}\r\n\r\n', "--json-field m.text --tokenizer line", {"a b": 1}),
        ("a  b\n\n", "--tokenizer space", {"": 2, "a": 1, "b": 1}),
        ("a b\r\n\ra b", "--tokenizer line", {"": 1, "a b": 2}),
        (" 1 2\t3 4 5 6 7 8\nshort\n", "--fields 1,5-7", {"1 5 6 7": 1}),
        ("a\t\tb c\n", r"--fields 2-3 --delimiter \t", {" b c": 1}),
        ("1,a  b\n", "--fields 2 --delimiter , --tokenizer whitespace", {"a": 1, "b": 1}),
        ("a 潮水 ebb éé", "--min-length 3", {"ebb": 1}),
        ("两国人民，2001年C++", "--tokenizer ik", {"两国人民": 1, "2001年": 1, "c++": 1}),
        ("网易杭研大厦", "--tokenizer jieba", {"网易": 1, "杭研": 1, "大厦": 1}),
        ("网易杭研", "--tokenizer jieba --no-hmm", {"网易": 1, "杭": 1, "研": 1}),
        ("，。\n", "--tokenizer ik --ngram 2", {}),
    ],
)
def test_examples(count, text, options, expected):
    assert count(text, options) == lines_for(expected)


def test_the_classic_job_has_four_parts(each_backend):
    write("in", "2024 GPU Spark 两国人民，中美关系。")
    each_backend("wordcount", "in", "out", "--tokenizer", "ik", "--partitioner", "alphabet")
    parts = [{"2024": 1}, {"gpu": 1}, {"spark": 1}, {"两国人民": 1, "中美关系": 1}]
    assert read_parts("out") == [lines_for(part) for part in parts]


def test_ngrams_span_blocks_but_no_files(each_backend):
    rng = random.Random(1)
    files = [[f"w{rng.randrange(9)}" for _ in range(900)] for _ in range(2)]
    names = [write(f"in{at}", " ".join(words)) for at, words in enumerate(files)]
    expected = Counter(key for words in files for key in ngrams(words, 5))
    tuning = ["--tune", "block_bytes=256", "--tune", "device_block_bytes=1024"]
    for tokenizer in ["whitespace", *SEGMENTERS]:
        options = ["--tokenizer", tokenizer, "--ngram", 5, *tuning]
        assert each_backend("wordcount", *names, "-o", "-", *options) == lines_for(expected)


def ngrams(tokens, n):
    return [" ".join(tokens[at : at + n]) for at in range(len(tokens) - n + 1)]


# No two of these share a character, so any segmenter that knows them finds them.
HAN_WORDS = [chr(0x6C00 + at) + chr(0x6D00 + at) for at in range(150)]
STEMS = ["Tide", "tide", "Straße", "net", "Zone", "7"]
LATIN_WORDS = [stem + end for stem in STEMS for end in "abcdefgh"]


def job_named(name):
    """A text, its options, and its keys worked out from the words that it was made of."""
    rng = random.Random(name)
    words = HAN_WORDS if name in ("ik", "jieba") else LATIN_WORDS
    lines = [rng.choices(words, k=rng.randrange(1, 9)) for _ in range(400)]

    def keys(of_line):
        return Counter(key for line in lines for key in of_line(line))

    def joined(glue):
        return "".join(glue.join(line) + "\n" for line in lines)

    match name:
        case "ik" | "jieba":
            options = f"--tokenizer {name} --dict {write('words', chr(10).join(words))} --ngram 2"
            return joined(""), options, keys(lambda line: ngrams(line, 2))
        case "unicode":
            options = f"--tokenizer unicode -i --stopwords {write('stop', 'NETA')} --ngram 2"
            kept = keys(lambda line: ngrams([w.casefold() for w in line if w != "neta"], 2))
            return joined(", "), options, kept
        case "json":
            text = "".join(json.dumps({"n": [1], "t": " ".join(line)}) + "\n" for line in lines)
            return text, "--json-field t --ngram 3", keys(lambda line: ngrams(line, 3))
        case "json words":
            text = "".join(json.dumps({"t": "\t".join(line)}) + "\n" for line in lines)
            return text, "--json-field t -i", keys(lambda line: map(str.casefold, line))
        case "fields":
            picked = keys(lambda line: [f"{line[2]} {line[0]}"] if len(line) > 2 else [])
            return joined(";"), "--fields 3,1 --delimiter ;", picked
        case "space":
            pieces = keys(lambda line: ngrams("  ".join(line).split(" "), 3))
            return joined("  "), "--tokenizer space --ngram 3", pieces
    return joined(" "), "--tokenizer line", keys(lambda line: [" ".join(line)])


def alphabet_partition(key):
    return sum(key[:1].lower() >= first for first in (b"a", b"n", b"{"))


@pytest.mark.parametrize(
    "name", ["ik", "jieba", "unicode", "json", "json words", "fields", "space", "line"]
)
def test_keys_combine_with_top_spilling_and_every_partitioner(each_backend, name):
    text, options, keys = job_named(name)
    counts = {key.encode(): number for key, number in keys.items()}
    spilling = "--tune block_bytes=2048 --tune device_block_bytes=4096 --tune spill_bytes=1024"
    job = ["wordcount", write("in", text), *f"{options} {spilling} --stats stats".split()]

    def parts_by(partition, parts):
        return [tsv({k: n for k, n in counts.items() if partition(k) == at}) for at in range(parts)]

    assert each_backend(*job, "--top", 7) == tsv(by_count(counts.items())[:7])
    assert json.loads(Path("stats").read_text())["spilled_bytes"] > 0
    each_backend(*job, "hash", "--reducers", 3)
    assert read_parts("hash") == parts_by(lambda key: hadoop_partition(key, 3), 3)
    each_backend(*job, "alphabet", "--partitioner", "alphabet")
    assert read_parts("alphabet") == parts_by(alphabet_partition, 4)
    each_backend(*job, "range", "--partitioner", "range", "--reducers", 3)
    assert b"".join(read_parts("range")) == tsv(counts)


@pytest.fixture(scope="session")
def cut_by_jieba(build, tmp_path_factory):
    """A folder with a text, a user's list, and the tokens that jieba itself finds."""
    rng = random.Random(2)
    parts = ["中国", "人民", "研究", "生命", "起源", "尚未", "结婚", "3.5"]
    parts += "的了在杭研鑫丄哈一年A%-，。é"
    case = tmp_path_factory.mktemp("jieba")
    lines = ["".join(rng.choices(parts, k=rng.randrange(60))) for _ in range(200)]
    write(case / "text", "\n".join(lines))
    write(case / "user", "起源的\n人民 0\n")
    package = re.search("GPUMR_JIEBA_DIR:.*?=(.*)", (build / "CMakeCache.txt").read_text())[1]
    script = SOURCE / "tests/chinese/real_jieba.py"
    subprocess.run([sys.executable, "-B", "-W", "ignore", script, package, case], check=True)
    return case


@pytest.mark.parametrize("mode", ["hmm", "no-hmm"])
def test_jieba_agrees_with_the_original(each_backend, cut_by_jieba, mode):
    options = ["--tokenizer", "jieba", "--user-dict", cut_by_jieba / "user"]
    options += ["--no-hmm"] * (mode == "no-hmm")
    expected = Counter((cut_by_jieba / mode).read_bytes().split())
    assert each_backend("wordcount", cut_by_jieba / "text", *options) == tsv(expected)


@pytest.mark.skipif(not RECORDED.exists(), reason="IKAnalyzer's lists and output are not here")
def test_ik_agrees_with_the_original(each_backend):
    lists = ["--dict", RECORDED / "main2012.dic", "--quantifiers", RECORDED / "quantifier.dic"]
    counted = each_backend("wordcount", RECORDED / "tricky.txt", "--tokenizer", "ik", *lists)
    assert counted == (RECORDED / "tricky.ik.tsv").read_bytes()


@pytest.mark.parametrize("tokenizer", SEGMENTERS)
def test_gbk_is_an_error_until_it_is_named(each_backend, tokenizer):
    job = ["wordcount", write("in", "ok\n的\n".encode("gbk")), "--tokenizer", tokenizer]
    message = each_backend.fails(*job, "out")
    assert message.startswith("gpumr: in: byte 3 is not UTF-8")
    assert "--encoding" in message
    assert not Path("out").exists()
    assert each_backend(*job, "--encoding", "gbk") == lines_for({"ok": 1, "的": 1})
    skipping = each_backend.run(*job, "--skip-invalid")
    assert skipping.stdout == b"ok\t1\n"
    assert b"skipped 1 line with invalid UTF-8" in skipping.stderr


def test_malformed_json_is_named_by_file_and_offset_or_counted(each_backend):
    good = '{"text":"a"}\n' * 300
    job = ["wordcount", write("a", good), write("b", good + '{"text":\n{}\n'), "-o", "-"]
    job += ["--json-field", "text", "--tune", "block_bytes=1000"]
    assert each_backend.fails(*job).startswith(f"gpumr: b: the line at byte {len(good)} is not")
    skipping = each_backend.run(*job, "--skip-invalid")
    assert skipping.stdout == b"a\t600\n"
    assert b"skipped 1 line with malformed JSON" in skipping.stderr
    assert b'skipped 1 record whose "text" is missing or null' in skipping.stderr


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (json.dumps([{"text": "a"}]), "jq -c"),
        (json.dumps([{"text": "a"}], indent=2), "jq -c"),
        (json.dumps({"text": "a"}, indent=2), "jq -c"),
        ('{"text":["a"]}', "neither a string nor null"),
        ('{"text":"a"}\n[INFO] done', "byte 13 is not one valid JSON object"),
        ("{'text': 'a'}", "not one valid JSON object"),
    ],
)
def test_an_error_in_json_names_its_cause(each_backend, text, advice):
    assert advice in each_backend.fails("wordcount", write("in", text), "--json-field", "text")


def test_json_lines_may_be_written_by_python_and_joined_by_cat(count):
    record = json.dumps({"score": float("nan"), "text": "é"}) + "\r\n"
    files = [text.encode("utf-8-sig") for text in (record, "", record, "\n", record)]
    assert count(b"".join(files), "--json-field text") == lines_for({"é": 3})


def test_a_field_that_no_record_has_fails_the_job(each_backend):
    write("in", '{"log.level":"info"}')
    message = each_backend.fails("wordcount", "in", "out", "--json-field", "log.level")
    assert 'no record has a string field "log.level"' in message
    assert not Path("out").exists()
    assert r"'\.'" in message
    assert each_backend("wordcount", "in", "--json-field", r"log\.level") == b"info\t1\n"


SAVED_AS = {
    "plain": lambda words: "\n".join(words).encode(),
    "notepad": lambda words: "\r\n".join([*words, ""]).encode("utf-8-sig"),
    "utf-16": lambda words: "\r\n".join(words).encode("utf-16"),
    "old mac": lambda words: "\r".join(words).encode(),
    "untidy": lambda words: "".join(f"\n \t\n {word}\t \n" for word in words).encode(),
    "ideographic spaces": lambda words: "".join(f"{word}\u3000\n" for word in words).encode(),
    "no-break spaces": lambda words: "".join(f"{word}\u00a0\n" for word in words).encode(),
    "joined by cat": lambda words: b"".join(f"{word}\r\n".encode("utf-8-sig") for word in words),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_lists_may_be_saved_in_any_usual_way(gpumr, save):
    def counted(text, *options):
        return gpumr("wordcount", write("in", text), *options)

    write("list", save(["鑫龘", "丄丅"]))
    both = lines_for({"鑫龘": 1, "丄丅": 1})
    for option in "--dict", "--user-dict":
        assert counted("鑫龘丄丅", "--tokenizer", "ik", option, "list") == both
        assert counted("鑫龘丄丅", "--tokenizer", "jieba", "--no-hmm", option, "list") == both
    units = counted("3鑫龘 4丄丅", "--tokenizer", "ik", "--quantifiers", "list")
    assert units == lines_for({"3鑫龘": 1, "4丄丅": 1})
    assert counted("鑫龘 x 丄丅", "--stopwords", "list") == b"x\t1\n"


def test_an_unseen_character_can_be_a_stop_word(gpumr):
    write("list", "\u3000\n\u00a0a\n")
    assert gpumr("wordcount", write("in", "\u3000 \u00a0a b"), "--stopwords", "list") == b"b\t1\n"


@pytest.mark.parametrize("option", ["--dict", "--user-dict", "--quantifiers", "--stopwords"])
def test_a_list_that_is_missing_or_in_gbk_is_named(gpumr, option):
    job = ["wordcount", write("in", "的"), "--tokenizer", "ik", option, "list"]
    assert gpumr.fails(*job).startswith("gpumr: list: ")
    write("list", "的\n".encode("gbk"))
    assert re.match("gpumr: list: .*save the list as UTF-8", gpumr.fails(*job))


# Time that grew with the square of any of these would be hours, far past the runs' timeout.
def test_awkward_text_is_counted_in_time(count, backend):
    size = 1_000_000 if backend != "emulated-gpu" else 20_000
    write("words", "哈哈 9\n")
    for tokenizer in "ik", "jieba":
        laughter = count("哈哈" * size, f"--tokenizer {tokenizer} --dict words")
        assert laughter == lines_for({"哈哈": size})
    word = "a" + "\u0301" * (size // 2)
    assert count(f"{word}.{word[1:]} b", "--tokenizer unicode") == lines_for({word: 1, "b": 1})
    nested = '{"a":' + '[{"t":' * (size // 9) + "0" + "}]" * (size // 9) + ',"t":"x"}'
    assert count(nested, "--json-field t") == b"x\t1\n"
    assert count("a" + " " * size + "b", "--tokenizer unicode --ngram 2") == b"a b\t1\n"
    assert count("a," * size + "b", f"--fields {size + 1},1 --delimiter ,") == b"b a\t1\n"


def test_a_key_over_the_limit_is_placed_in_the_file(each_backend):
    write("in", '{"t":"a"}\n{"t":"' + "x" * (2**24 + 1) + '"}')
    message = each_backend.fails("wordcount", "in", "--json-field", "t")
    assert message.startswith("gpumr: in: a key near byte 10 is longer than the limit of 16 MiB")


def test_a_chart_shows_control_characters_escaped(each_backend):
    keys = [b"\x1b[2Ja\tb", b"\x00\x7f\xff", "\u009b\u202e潮".encode()]
    write("in", b"".join((key + b"\n") * times for key, times in zip(keys, (4, 2, 1), strict=True)))
    chart = each_backend("wordcount", "in", "--tokenizer", "line", "--top", 3, "--chart").decode()
    rows = [row.split() for row in chart.splitlines()]
    labels = [[r"\x1b[2Ja\tb", "4"], [r"\x00\x7f\xff", "2"], [r"\u009b\u202e潮", "1"]]
    assert [row[:2] for row in rows] == labels
    assert len(rows[0][2]) > len(rows[1][2]) > len(rows[2][2])
