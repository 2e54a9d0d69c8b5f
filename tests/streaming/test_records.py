"""Lines, keys, values and separators, from the input to the part files."""

import gzip
import os
import random
from collections import Counter
from pathlib import Path

import pytest
from hadoop_model import part_files, split_lines, split_record
from jobs import lines, write
from support import SOURCE, count_words, hadoop_partition, read_parts, tsv, zipf_text

SHOW = "'od -An -v -c -w99'"
EXAMPLES = SOURCE / "examples/streaming"


def shown(part):
    return b"".join(part.split())


def hashed(records, parts, **more):
    return part_files(records, parts, lambda key: hadoop_partition(key, parts), **more)


def test_a_mapper_reads_lines_that_end_in_lf(job):
    text = b"\xef\xbb\xbfa\r\nb\rc\0\xff\n\r\r\nd"
    assert shown(job(f"-mapper {SHOW}", text=text)) == rb"a\nb\nc\0377\n\n\nd\n"


def test_output_is_cut_at_any_line_end_and_keeps_its_bom(job):
    write("printed", b"\xef\xbb\xbfa\tb\tc\r\nd\r\re\t\nf")
    result = job("-mapper 'cat printed' -reducer NONE", text="")
    assert result == b"\xef\xbb\xbfa\tb\tc\nd\t\n\t\ne\t\nf\t\n"


@pytest.mark.parametrize("ending", [b"\r\n", b"\r\r", b"\r\r\n", b"\rx"])
def test_a_line_end_may_straddle_two_reads(job, ending):
    first, second = b"k" * 40_000 + ending[:-1], ending[-1:] + b"z"
    write("first", first)
    write("second", second)
    result = job("""-mapper 'sh -c "cat first; sleep .05; cat second"' -reducer NONE""", text="")
    assert result == lines(line + b"\t" for line in split_lines(first + second))


def test_a_reducer_reads_sorted_lines_with_a_tab(job):
    result = job(f"-mapper cat -reducer {SHOW}", text=b"a!\nb\t2\na\0\nb\t10\na\n\n")
    assert shown(result) == rb"\t\na\t\na\0\t\na!\t\nb\t10\nb\t2\n"


@pytest.mark.parametrize(
    ("separator", "fields", "line", "expected"),
    [
        ("::", 2, "a:::b::c::d", "a:::b|c::d"),
        ("aa", 2, "aaaaa", "aa|a"),
        (r"\t", 1, r"a\tb", "a|b"),
        (",", 3, "a,b,c", "a,b,c|"),
        ("潮", 1, "a潮b潮", "a|b潮"),
        (" ", 1, "a b\tc", "a|b\tc"),
        ("", 1, "a\tb", "a|b"),
    ],
)
@pytest.mark.parametrize("reducers", [0, 1])
def test_map_output_fields(job, separator, fields, line, expected, reducers):
    flags = f"""-D 'stream.map.output.field.separator={separator}'
        -D stream.num.map.output.key.fields={fields} -numReduceTasks {reducers}
        -D 'mapreduce.output.textoutputformat.separator=|' -mapper cat"""
    assert job(flags, text=line) == f"{expected}\n".encode()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("-D stream.reduce.input.field.separator=,", b"k,a.b.c\t\n"),
        ("-D stream.reduce.input.field.separator=<>", b"k<>a.b.c\t\n"),
        ("-D stream.reduce.output.field.separator=.", b"k\ta\tb.c\n"),
        (
            "-D stream.reduce.output.field.separator=. -D stream.num.reduce.output.key.fields=2",
            b"k\ta.b\tc\n",
        ),
        ("-D mapred.textoutputformat.separator==>", b"k=>a.b.c\n"),
    ],
)
def test_each_reduce_separator_defaults_to_tab(job, settings, expected):
    assert job(f"{settings} -mapper cat -reducer cat", text="k\ta.b.c\n") == expected


@pytest.mark.parametrize("reducer", ["", "-reducer org.apache.hadoop.mapred.lib.IdentityReducer"])
def test_the_identity_reducer_uses_no_reduce_separator(job, reducer):
    flags = f"-D stream.reduce.input.field.separator=, -mapper cat {reducer}"
    assert job(flags, text="b\t1\na\n") == b"a\t\nb\t1\n"


@pytest.mark.parametrize(
    "flags", ["-numReduceTasks 0 -reducer false", "-reducer NONE -numReduceTasks 2"]
)
def test_map_only_parts_are_unsorted_and_the_largest_split_is_first(job, flags):
    for name, text in {"a": "z\n", "b": "y\nx\n", "c": ""}.items():
        write(f"in/{name}", text)
    assert job.parts(f"-mapper cat -combiner false {flags}") == [b"y\t\nx\t\n", b"z\t\n", b""]


@pytest.mark.parametrize("mapper", ["", "-mapper org.apache.hadoop.mapred.lib.IdentityMapper"])
def test_with_no_mapper_keys_are_offsets(job, mapper):
    text = b"\xef\xbb\xbfa\tb\r\nccc\ndd\ne"
    assert job(mapper, text=text) == b"0\ta\tb\n8\tccc\n12\tdd\n15\te\n"
    parts = job.parts(f"{mapper} -numReduceTasks 3 -reducer cat")
    assert parts == [b"0\ta\tb\n12\tdd\n15\te\n", b"", b"8\tccc\n"]


def test_a_mapper_may_ask_for_offsets(job):
    flags = "-D stream.map.input.ignoreKey=false -D stream.map.input.field.separator=: -mapper cat"
    assert job(flags, text="ab\nc\n") == b"0:ab\t\n3:c\t\n"


def test_a_mapper_runs_on_an_empty_file(job):
    assert job("-mapper 'wc -l'", text="") == b"0\t\n"


def test_a_reducer_runs_on_an_empty_partition_where_only_its_status_counts(job):
    flags = "-mapper cat -numReduceTasks 2"
    assert job.parts(f"{flags} -reducer 'wc -l'", text="a\n") == [b"1\t\n", b""]
    assert "partition 1: the reducer" in job.fails(f"{flags} -reducer 'grep a'")


def test_an_empty_folder_has_no_map_task(job):
    os.mkdir("in")
    assert job("-mapper false -combiner false -reducer cat") == b""
    assert job.parts("-mapper false -reducer NONE") == []


def test_lazy_output_leaves_out_empty_parts(job):
    job.run("-mapper cat -numReduceTasks 5 -lazyOutput", text="a\n")
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-00003"]
    assert job.parts("-mapper true -reducer NONE -lazyOutput") == []


def test_a_combiner_gets_each_partition_of_each_task_and_stays_in_it(job_on_each_backend):
    write("in/1", "c\t1\na\t2\nb\t3\n")
    write("in/2", "a\t4\n")
    write("join.sh", 'echo "z$mapreduce_task_partition=$(paste -sd+)"')
    flags = """-D stream.reduce.input.field.separator=: -D stream.reduce.output.field.separator==
        -mapper cat -combiner join.sh -numReduceTasks 2"""
    assert job_on_each_backend.parts(flags) == [b"z0\ta:2+c:1\nz1\ta:4\n", b"z0\tb:3\n"]


def test_splits_end_where_hadoops_do(job):
    write("map.sh", "echo $map_input_start $mapreduce_map_input_length $mapreduce_job_maps $(cat)")
    flags = "-mapper map.sh -reducer NONE"
    text = "aaa\nbbb\nccc\ndd\n"
    # A line that starts just where a split ends belongs to that split.
    assert job.parts(f"-D fs.local.block.size=4 {flags}", text=text) == [
        b"0 4 4 aaa bbb\t\n",
        b"4 4 4 ccc\t\n",
        b"8 4 4 dd\t\n",
        b"12 3 4\t\n",
    ]
    assert len(job.parts(f"-D fs.local.block.size=14 {flags}")) == 1
    assert len(job.parts(f"-D mapred.map.tasks=3 {flags}")) == 3
    assert len(job.parts(f"-D mapred.map.tasks=3 -D mapred.min.split.size=8 {flags}")) == 2
    write("in.gz", gzip.compress(text.encode()))
    assert len(job.parts(f"-D fs.local.block.size=4 -input in.gz {flags}")) == 1


def test_a_small_file_has_one_mapper_so_its_header_is_skipped_once(job):
    text = b"header\n" + b"row\n" * 2_000_000
    assert job("-mapper 'tail -n +2' -reducer 'wc -l' --threads 8", text=text) == b"2000000\t\n"


def test_splits_have_32_mib_whatever_the_threads(job):
    with open("in", "wb") as file:
        file.write(b"a\n" * 4096)
        file.truncate(70 << 20)
    write("map.sh", "echo $map_input_start $map_input_length")
    result = job.parts("-mapper map.sh -reducer NONE --threads 5")
    assert result == [b"0 33554432\t\n", b"33554432 33554432\t\n", b"67108864 6291456\t\n"]


@pytest.mark.parametrize("seed", range(12))
def test_any_bytes_come_out_partitioned_and_sorted(job_on_each_backend, seed):
    rng = random.Random(seed)
    pieces = [bytes([byte]) for byte in b"\0\1\x08\t\t\x0b\x0c\x0e,,ab\x7f\x80\xff\n\n\n\r"]
    text = b"x" + b"".join(rng.choices([*pieces, b"\r\n", b"long" * 20], k=3000))
    separator, fields = rng.choice([b"\t", b",", b",,", b"\1"]), rng.randint(1, 2)
    joiner, parts = rng.choice([b"\t", b"\r", b"\2", b"=="]), rng.choice([1, 2, 7, 40])
    result = job_on_each_backend.parts(
        f"""-mapper cat -numReduceTasks {parts} -D stream.num.map.output.key.fields={fields}
        -D mapreduce.job.maps={rng.randint(1, 5)} --threads {rng.randint(1, 4)}
        --tune range_bytes=400 --tune block_bytes=200 {"--tune spill_bytes=64K" * (seed % 2)}
        {"-combiner cat" * (seed % 3 == 0 and separator == bytes([9]) and fields == 1)}""",
        f"-Dstream.map.output.field.separator={separator.decode()}",
        f"-Dmapreduce.output.textoutputformat.separator={joiner.decode()}",
        text=text,
    )
    records = [split_record(line, separator, fields) for line in split_lines(text)]
    assert result == hashed(records, parts, separator=joiner)


@pytest.mark.parametrize("simd", ["baseline", "avx2", "avx512"])
def test_keys_of_every_length_hash_alike_on_every_cpu(job, simd, monkeypatch):
    monkeypatch.setenv("GPUMR_SIMD", simd)
    rng = random.Random(3)
    keys = [bytes(rng.choices(b"\0az\x7f\x80\xff", k=size)) for size in range(140)]
    result = job.parts("-mapper cat -numReduceTasks 7", text=lines(key + b"\tv" for key in keys))
    assert result == hashed([(key, b"v") for key in keys], 7)


@pytest.mark.parametrize("simd", ["baseline", "avx2", "avx512"])
def test_one_odd_line_among_finished_ones_is_found_at_any_place(job, simd, monkeypatch):
    monkeypatch.setenv("GPUMR_SIMD", simd)
    rng = random.Random(4)
    printed = [
        b"k" * place + b"\t\n" + odd + b"k\tv\n" * rng.randint(0, 20)
        for place in [0, 60, 61, 62, 63, 64, 125]
        for odd in [b"\n", b"k" * 64 + b"\n", b"k" * 70 + b"\t\n", b"k\tv\r\n"]
    ]
    for number, text in enumerate(printed):
        write(f"printed/{number}", text)
        write(f"in/{number}", "")
    write("run", "exec cat printed/$mapred_task_partition")
    stats = job.stats("-mapper run -reducer NONE")
    expected = [[b"\t".join(split_record(line)) for line in split_lines(text)] for text in printed]
    assert read_parts("out") == [lines(part) for part in expected]
    assert stats["reduce_output_records"] == sum(map(len, expected))


def test_hundreds_of_partitions_share_the_ranges(job):
    records = [(b"%d" % number, b"") for number in range(2000)]
    flags = "-mapper cat -numReduceTasks 300 --threads 3 --tune range_bytes=300"
    assert job.parts(flags, text=lines(key for key, _ in records)) == hashed(records, 300)


def test_repeated_records_all_reach_the_reducer(job):
    counts = {b"a": 300_000, b"b": 2, b"c" * 50_000: 7, b"d": 1, b"e" * 100: 3000}
    text = b"".join((key + b"\n") * count for key, count in counts.items())
    stats = job.stats("-mapper cat -reducer cat", text=text)
    assert read_parts("out") == [text.replace(b"\n", b"\t\n")]
    assert stats["map_output_records"] == stats["reduce_output_records"] == sum(counts.values())
    assert job.stats("-mapper cat")["reduce_output_records"] == sum(counts.values())


@pytest.mark.parametrize("combiner", ["", "-combiner reduce.py"])
def test_the_example_counts_words(job, combiner):
    text = zipf_text(random.Random(1), 20_000)
    flags = f"-mapper map.py -reducer reduce.py {combiner} -D mapreduce.job.maps=2"
    assert job(flags, "-file", *EXAMPLES.glob("*.py"), text=text) == tsv(count_words(text))


@pytest.mark.parametrize("combiner", ["", "-combiner cat"])
def test_the_shuffle_spills_under_a_memory_limit(job, combiner):
    rng = random.Random(2)
    keys = [rng.randbytes(500).hex().encode() for _ in range(60_000)]
    flags = f"-mapper cat {combiner} -reducer 'cut -b1-8' --memory 64M"
    stats = job.stats(flags, text=lines(keys))
    assert stats["spilled_bytes"] > 0
    assert read_parts("out") == [lines(sorted(key[:8] + b"\t" for key in keys))]


def test_a_long_line_passes_whole(job):
    text = b"a\t1\nk\t" + b"v" * 20_000_000 + b"\nz\t2\n"
    assert job("-mapper cat -reducer cat", text=text) == text


def test_limits_name_their_cause(job):
    assert "limit of 16 MiB" in job.fails("-mapper 'head -c 17M /dev/zero'")
    message = job.fails("-mapper 'cat /dev/zero' --memory 64M")
    assert "in: the mapper `cat /dev/zero` printed a line" in message
    assert "--memory" in message
    message = job.fails("-mapper cat --memory 64M", text=b"k\t" + b"v" * 3_000_000)
    assert message.startswith('gpumr: in: the record "k')
    flags = "-mapper cat -D mapred.map.tasks=2000000"
    assert "limit of 1000000 map tasks" in job.fails(flags, text=None, status=2)


def test_pipes_serve_as_input_and_output(gpumr):
    words = ["streaming", "-input", "-", "-output", "-", "-mapper", "cat", "-reducer", "uniq"]
    keys = [b"%d" % (number % 50) for number in range(200)]
    result = gpumr(*words, "-numReduceTasks", 4, "--temp-dir", ".", stdin=lines(keys))
    assert result == b"".join(hashed([(key, b"") for key in Counter(keys)], 4))
    assert not list(Path().iterdir())
