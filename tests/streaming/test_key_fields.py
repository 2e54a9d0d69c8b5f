"""KeyFieldBasedComparator and KeyFieldBasedPartitioner."""

import random

import pytest
from hadoop_model import java_hash, key_field_order, key_field_partition, part_files, signed
from jobs import COMPARATOR, PARTITIONER, lines

DOTS = "-D map.output.key.field.separator=."


def sort_keys(job, options, keys, flags=DOTS):
    setting = f"-Dmapreduce.partition.keycomparator.options={options}"
    result = job(f"{COMPARATOR} {flags} -mapper cat", setting, text="\n".join(keys) + "\n")
    return result.decode().replace("\t\n", "\n").splitlines()


def random_position(rng, least_byte):
    return f"{rng.randint(1, 4)}" + rng.choice(["", "", f".{rng.randint(least_byte, 5)}"])


def random_text_options(rng):
    ranges = [
        f"-k{rng.choice(['', ' '])}{random_position(rng, 1)}"
        + rng.choice(["", f",{random_position(rng, 0)}"])
        + rng.choice(["", "r"])
        for _ in range(rng.randint(0, 3))
    ]
    return " ".join(ranges + ["-r"] * rng.randint(0, 1))


def random_text_keys(rng):
    return ["".join(rng.choices("::\0\1\x0bab~é😀", k=rng.randint(0, 9))) for _ in range(150)]


def random_number_options(rng):
    fields = rng.sample([1, 2, 3, 4], rng.randint(1, 3))
    ranges = [f"-k{field},{field}{rng.choice(['', 'n', 'nr', 'rn', 'r'])}" for field in fields]
    return " ".join([*ranges, rng.choice(["", "-n", "-nr", "-r -n"])])


def random_number_keys(rng):
    def digits():
        return "".join(rng.choices("0019", k=rng.choice([1, 1, 1, 2, 3, 25, 254, 256, 300])))

    def number():
        return rng.choice(["", "-"]) + digits() + rng.choice(["", f".{digits()}"])

    return [":".join(number() for _ in range(rng.randint(1, 3))) for _ in range(100)]


@pytest.mark.parametrize("seed", range(40))
def test_matches_the_model(job, seed):
    rng = random.Random(seed)
    if seed % 2:
        order, keys = random_number_options(rng), random_number_keys(rng)
    else:
        order, keys = random_text_options(rng), random_text_keys(rng)
    spread, parts = random_text_options(rng), rng.randint(1, 4)
    records = [(key.encode(), rng.choice([b"", b"1", b"\t\0"])) for key in keys * 2]
    result = job.parts(
        f"{COMPARATOR} {PARTITIONER} -mapper cat -numReduceTasks {parts}",
        "-Dmapreduce.map.output.key.field.separator=:",
        f"-Dmapreduce.partition.keycomparator.options={order}",
        f"-Dmapreduce.partition.keypartitioner.options={spread}",
        text=lines(key + b"\t" + value for key, value in records),
    )
    assert result == part_files(
        records,
        parts,
        lambda key: key_field_partition(key, spread, b":", parts),
        key_field_order(order, b":"),
    )


@pytest.mark.parametrize(
    ("options", "ordered"),
    [
        ("-k2,2", ["z", "y..b", "x.a", "w.b"]),
        ("-k2,2r", ["w.b", "x.a", "y..b", "z"]),
        ("-k1.2,1.4", ["zz.a9", "az.b0"]),
        ("-k2,9", ["z.a.a", "a.a.b"]),
        ("-r -k1,1n -k2,2", ["9.b", "9.a", "10.c"]),
        ("-r", ["b", "a!", "a"]),
        ("-n", ["-10", "-9.5", "-0.01", "0", "0.001", "9", "1" + "0" * 30]),
        ("-n", ["+7", "1e9", "2"]),
        ("-nr", ["2", "pear", "apple", " 5"]),
    ],
)
def test_order(job, options, ordered):
    assert sort_keys(job, options, ordered[::-1]) == ordered


@pytest.mark.parametrize("first", ["-k1,1n", "-k1n"])
def test_equal_numbers_tie_and_keep_their_keys(job, first):
    ordered = ["-0 b", "0.00 c", "-0.0 d", "7.0 a", "007 b", "7 c"]
    flags = "-D 'map.output.key.field.separator= '"
    assert sort_keys(job, f"{first} -k2", sorted(ordered), flags) == ordered


def test_fields_are_divided_by_tabs_whatever_the_stream_separator(job):
    flags = "-D stream.map.output.field.separator=, -D stream.num.map.output.key.fields=9"
    assert sort_keys(job, "-k2", ["a,a\tz", "z,z\ta"], flags) == ["z,z\ta", "a,a\tz"]


def test_old_names(job):
    flags = f"""{DOTS} {PARTITIONER} -mapper cat -D mapred.reduce.tasks=2
        -D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator
        -D mapred.text.key.comparator.options=-k2nr"""
    expected = [b"b.10\t\nb.9\t\n", b"a.1\t\n"]
    for spread in ["mapred.text.key.partitioner.options=-k1,1", "num.key.fields.for.partition=1"]:
        assert job.parts(f"{flags} -D {spread}", text="a.1\nb.9\nb.10\n") == expected


def partition_of(job, key, flags):
    parts = job.parts(f"{PARTITIONER} {flags} -mapper cat -numReduceTasks 23", text=key)
    return parts.index(key + b"\t\n")


@pytest.mark.parametrize(
    ("key", "as_java_reads_it"),
    [
        (b"\xe2\x82a", "?a"),
        (b"\xc0\x80", "??"),
        (b"\xe0\x80\x80", "???"),
        (b"\xf4\x90\x80\x80", "????"),
        (b"\xed\xa0\x80\xf0\x9f\x98", "??"),
    ],
)
def test_the_partitioner_hashes_invalid_utf8_as_java_decodes_it(job, key, as_java_reads_it):
    decoded = as_java_reads_it.replace("?", "\ufffd").encode()
    for options in ["", "-k1"]:
        flags = f"-D mapreduce.partition.keypartitioner.options={options}"
        assert partition_of(job, key, flags) == key_field_partition(decoded, options, b"\t", 23)


@pytest.mark.parametrize(("options", "hashed"), [("-k1,1", b"ab"), ("-k1,2", b"ab::cd:")])
def test_a_long_separator_shifts_later_fields_as_in_hadoop(job, options, hashed):
    flags = f"-D map.output.key.field.separator=:: -D mapred.text.key.partitioner.options={options}"
    assert partition_of(job, b"ab::cd::ef", flags) == java_hash(signed(hashed)) % 2**31 % 23


def test_a_word_that_hadoop_ignores_is_reported(job):
    assert sort_keys(job, "-rn", ["9", "10"]) == ["10", "9"]
    assert 'ignored "-rn"' in job.stderr


@pytest.mark.parametrize("options", ["-kx", "-k1,", "-k1.0", "-k1,2b", "-k", "-k1 " * 33])
def test_a_malformed_range_is_refused(job, options):
    setting = f"-Dmapred.text.key.comparator.options={options}"
    message = job.fails(f"{COMPARATOR} -mapper cat", setting, status=2)
    assert message.startswith("gpumr: mapred.text.key.comparator.options: ")
