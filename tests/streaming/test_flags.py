"""Flags, properties, command words and the variables that commands see."""

import os
from pathlib import Path

import pytest
from jobs import write


def variables(part):
    return dict(line.split("=", 1) for line in part.decode().split("\t\n") if "=" in line)


@pytest.mark.parametrize(
    ("flags", "parts"),
    [
        ("-D mapreduce.job.reduces=2", 2),
        ("-Dmapred.reduce.tasks=3", 3),
        ("-jobconf mapred.reduce.tasks=2", 2),
        ("-D mapred.reduce.tasks=2 -D 'mapreduce.job.reduces= 3 '", 3),
        ("-numReduceTasks 2 -D mapreduce.job.reduces=3", 2),
        ("-numReduceTasks 2 -numReduceTasks 3 -mapper false", 2),
        ("--numReduceTasks 2", 2),
        ("""-numReduceTasks '"2"'""", 2),
        ("-D n=4 -D 'mapreduce.job.reduces=${n}'", 4),
    ],
)
def test_the_number_of_reducers(job, flags, parts):
    assert len(job.parts(f"-mapper cat {flags}", text="a\n")) == parts


def test_inputs_repeat_and_take_words_commas_and_globs(job):
    for name in ["a", "b", "c", "d,e", "sub/f", "sub/deep/g"]:
        write(name, name)
    flags = f"-input a b,c -input '{{a,b}},sub' d,e file://{Path('c').resolve()} -mapper cat"
    assert job(flags).split() == b"a a b b c c d,e sub/deep/g sub/f".split()


def test_sub_folders_may_be_skipped(job):
    write("in/a", "a")
    write("in/sub/b", "b")
    prefix = "-D mapreduce.input.fileinputformat.input.dir"
    flags = f"{prefix}.nonrecursive.ignore.subdirs=true -mapper cat"
    assert job(flags) == b"a\t\n"
    assert job(f"{prefix}.recursive=true {flags}") == b"a\t\nb\t\n"


def test_an_output_is_replaced_only_with_overwrite(gpumr):
    write("in", "a\n")
    words = ["streaming", "-input", "in", "-output", "new/out", "-mapper"]
    gpumr(*words, "cat", "-numReduceTasks", 2)
    assert gpumr.fails(*words, "cat").rstrip().endswith("add --overwrite to replace it")
    gpumr.fails(*words, "false", "--overwrite")
    assert len(os.listdir("new/out")) == 3
    gpumr(*words, "tr a b", "--overwrite")
    assert os.listdir("new") == ["out"]
    assert [path.read_bytes() for path in Path("new/out").glob("part*")] == [b"b\t\n"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("a  b", ["a", "b"]),
        ('f"g h"i', ["f", "g h", "i"]),
        ("""'say "hi"' "it's" """, ['say "hi"', "it's"]),
        ("a '' \"\" b", ["a", "b"]),
        ("a\tb", ["a\tb"]),
        ("'open to the end", ["open to the end"]),
        (r"$HOME * > x | a\ b;", ["$HOME", "*", ">", "x", "|", "a\\", "b;"]),
    ],
)
def test_command_words(job, typed, words):
    result = job("-reducer NONE -mapper", f"printf [%s] {typed}", text="")
    assert result.decode().rstrip("\t\n") == "".join(f"[{word}]" for word in words)


def test_outer_quotes_go_unless_there_are_others(job):
    assert job("-mapper", '"tr a b"', text="a") == b"b\t\n"
    assert job("-mapper", '"tr" a "b"') == b"b\t\n"


def test_variables_come_from_the_caller_then_properties_then_cmdenv(job):
    flags = """-D my.over-ride=property -D last=property -D 'ref=<${last}${env.KEPT}>${none}'
        -D 'task=${mapred.task.partition}' -D mapred.job.name=n -D user.class=economy
        -cmdenv last=cmdenv -cmdenv 'B=b c' -cmdenv 'C=1 D=2' -cmdenv A=1=2 -cmdenv E=
        -mapper env -reducer NONE"""
    caller = {"PATH": os.environ["PATH"], "KEPT": "kept", "my_over_ride": "caller"}
    expected = {"KEPT": "kept", "my_over_ride": "property", "last": "cmdenv", "task": "0"}
    expected |= {"ref": "<propertykept>${none}", "B": "b", "C": "1", "D": "2", "A": "1=2", "E": ""}
    expected |= {"mapreduce_job_name": "n", "mapred_job_name": "n", "user_class": "economy"}
    assert expected.items() <= variables(job(flags, text="", env=caller)).items()
    assert 'ignored "c"' in job.stderr


def test_task_variables(job):
    write("in/large", "aaaa\n")
    path = write("in/a b%", "a\n").resolve()
    seen = variables(job.parts("-mapper env -reducer NONE")[1])
    number = seen["mapreduce_job_id"].removeprefix("job_")
    expected = {"mapreduce_job_maps": "2", "mapreduce_job_reduces": "0"}
    expected["mapreduce_task_id"] = f"task_{number}_m_000001"
    for new, old, value in [
        ("mapreduce_task_partition", "mapred_task_partition", "1"),
        ("mapreduce_task_ismap", "mapred_task_is_map", "true"),
        ("mapreduce_task_attempt_id", "mapred_task_id", f"attempt_{number}_m_000001_0"),
        ("mapreduce_map_input_file", "map_input_file", f"file:{path}"),
        ("mapreduce_map_input_start", "map_input_start", "0"),
        ("mapreduce_map_input_length", "map_input_length", "2"),
    ]:
        expected |= {new: value, old: value}
    assert expected.items() <= seen.items()

    seen = variables(job.parts("-mapper cat -reducer env -numReduceTasks 5")[3])
    assert (seen["mapred_task_is_map"], seen["mapreduce_task_partition"]) == ("false", "3")
    assert seen["mapreduce_task_id"].endswith("_r_000003")
    assert "map_input_file" not in seen


def test_tuning_is_accepted(job):
    flags = """-D mapreduce.map.memory.mb=4096 -D mapreduce.task.io.sort.mb=1 -verbose
        -D mapreduce.map.output.compress=true -D mapred.output.compress=FALSE -jt local
        -D mapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.SnappyCodec
        -inputformat org.apache.hadoop.mapred.TextInputFormat -io text -libjars x.jar
        -partitioner org.apache.hadoop.mapred.lib.HashPartitioner -mapper cat"""
    assert job(flags, text="a") == b"a\t\n"
    assert job.stderr == ""


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("-mapper com.example.Tokenize", "com.example.Tokenize"),
        ("-reducer org.apache.hadoop.mapred.lib.LongSumReducer", "LongSumReducer"),
        ("-partitioner org.apache.hadoop.mapred.lib.TotalOrderPartitioner", "TotalOrder"),
        ("-inputformat org.apache.hadoop.mapred.lib.NLineInputFormat", "NLineInputFormat"),
        ("-outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat", "SequenceFile"),
        ("-inputreader StreamXmlRecordReader", "-inputreader"),
        ("-io typedbytes", "typedbytes"),
        ("-archives env.zip#env", "-archives"),
        ("-conf job.xml", "-conf"),
        ("-fs hdfs://cluster", "-fs"),
        ("-D mapred.output.compress=true", "mapred.output.compress"),
        ("-D textinputformat.record.delimiter=;", "textinputformat.record.delimiter"),
        ("-D stream.map.output=rawbytes", "stream.map.output"),
        ("-D mapreduce.map.env.A=b", "mapreduce.map.env.A"),
        ("-D mapreduce.job.output.group.comparator.class=a.B", "group.comparator.class"),
        ("-D mapreduce.job.output.key.comparator.class=a.B", "a.B"),
        ("-D stream.num.reduce.output.key.fields=two", "reduce.output.key.fields"),
        ("-D stream.non.zero.exit.is.failure=no", "neither true nor false"),
        ("-D 'a=${b}' -D 'b=${c}' -D 'c=${a}'", "loop"),
        ("-D name", "NAME=VALUE"),
        ("-numReduceTasks -1", "-numReduceTasks"),
        ("-mapper ' '", "-mapper"),
        ("-mapper python3 map.py", "put quotes around"),
        ("-mapper -reducer cat", "-mapper needs a value"),
        ("-maper cat", "unknown option -maper"),
    ],
)
def test_refused_by_name(job, flags, named):
    assert named in job.fails(flags, status=2)


def test_paths_are_required(gpumr):
    assert "-input" in gpumr.fails("streaming", "-output", "out", status=2)
    assert "-output" in gpumr.fails("streaming", "-input", "in", status=2)
    assert "none: cannot open" in gpumr.fails("streaming", "-input", "none", "-output", "out")
    assert b"-numReduceTasks N" in gpumr("streaming", "-info")
