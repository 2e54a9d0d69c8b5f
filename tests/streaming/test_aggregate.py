"""-reducer aggregate."""

import math
import random
from collections import Counter

import pytest
from support import hadoop_partition

FLAGS = "-mapper cat -reducer aggregate"

# The type, its values and its result.
CASES = [
    ("LongValueSum", ["+1", "007", "-3", "007"], "12"),
    ("longvaluesum", ["1"] * 5000, "5000"),
    ("LongValueSum", [str(2**63 - 1), "1"], str(-(2**63))),
    ("LongValueMax", ["-9", "-10"], "-9"),
    ("LongValueMin", ["10", "+09"], "9"),
    ("UniqValueCount", ["", "a", "a", "a\tb", *["b"] * 2000], "4"),
    ("StringValueMax", ["\uff21", "😀", "z"], "\uff21"),
    ("StringValueMin", ["\uff21", "😀"], "😀"),
    ("StringValueMin", ["a", ""], ""),
    ("DoubleValueSum", ["1", " 2.0d "], "3.0"),
    ("DoubleValueSum", ["0.1"] * 10, "0.9999999999999999"),
    ("DoubleValueSum", ["1e-3"], "0.001"),
    ("DoubleValueSum", ["9999999"], "9999999.0"),
    ("DoubleValueSum", [".00099"], "9.9E-4"),
    ("DoubleValueSum", ["-12500000"], "-1.25E7"),
    ("DoubleValueSum", ["1e7"], "1.0E7"),
    ("DoubleValueSum", ["5e-324"], "4.9E-324"),
    ("DoubleValueSum", ["-0", "1e-999"], "0.0"),
    ("DoubleValueSum", ["0x1.8p1"], "3.0"),
    ("DoubleValueSum", ["1e999"], "Infinity"),
    ("DoubleValueSum", ["Infinity", "-Infinity"], "NaN"),
    ("ValueHistogram", ["a", "a\t2", "b"], "2\t1\t3\t3\t2.0\t1.0"),
]


def test_each_type(job):
    text = "".join(
        f"{kind}:{number:02}:x\t{value}\n"
        for number, (kind, values, _) in enumerate(CASES)
        for value in values
    )
    results = sorted(job(FLAGS, text=text).decode().splitlines())
    assert results == [f"{number:02}:x\t{case[2]}" for number, case in enumerate(CASES)]


def test_the_whole_key_sorts_and_partitions_and_no_combiner_runs(job_on_each_backend):
    keys = [f"{kind}:{name}" for kind in ("LongValueMax", "LongValueSum") for name in "abcdef"]
    text = "".join(f"{key}\t2\n" for key in keys * 2)
    flags = f"{FLAGS} -combiner false -numReduceTasks 2 -D mapred.textoutputformat.separator=="
    assert job_on_each_backend.parts(flags, text=text) == [
        "".join(
            f"{key[-1]}={4 if 'Sum' in key else 2}\n"
            for key in keys
            if hadoop_partition(key.encode(), 2) == part
        ).encode()
        for part in range(2)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_histogram_adds_up_items_that_start_alike(job, seed):
    rng = random.Random(seed)
    totals, text = Counter(), ""
    for _ in range(400):
        item, count = "".join(rng.choices("\1\t1a", k=rng.randint(0, 4))), rng.randint(1, 9)
        totals[item] += count
        bare = count == 1 and "\t" not in item
        text += f"ValueHistogram:h\t{item}" + ("\n" if bare else f"\t{count}\n")
    counts = sorted(totals.values())
    mean = sum(counts) / len(counts)
    deviation = math.sqrt(sum((count - mean) ** 2 for count in counts) / len(counts))
    _, *figures = job(f"{FLAGS} --tune range_bytes=200", text=text).split()
    expected = [len(counts), counts[0], counts[len(counts) // 2], counts[-1], mean, deviation]
    assert [float(figure) for figure in figures] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Sum:a\t1", "does not start with one of LongValueSum:"),
        ("LongValueSum\t1", "does not start with"),
        ("\t1", "does not start with"),
        ("LongValueSum:a\t 1", '" 1", which is not a 64-bit integer'),
        ("LongValueSum:a", "not a 64-bit integer"),
        ("LongValueMax:a\t+-1", "not a 64-bit integer"),
        (f"LongValueMin:a\t{2**63}", "not a 64-bit integer"),
        ("DoubleValueSum:a\tinf", "not a number"),
        ("DoubleValueSum:a\t1,5", "not a number"),
        ("DoubleValueSum:a\t0x10", "not a number"),
        ("ValueHistogram:a\tb\tc", "not a 64-bit integer"),
    ],
)
def test_a_bad_record_fails_the_job(job, line, cause):
    message = job.fails(FLAGS, text=line)
    assert f'the key "{line.split(chr(9))[0]}"' in message
    assert cause in message
