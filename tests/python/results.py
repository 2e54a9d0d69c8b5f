"""Turns results into plain values to compare."""

BOOKS = ["The tide turns,  and the sea\n\n follows 'it' \n", 'the tide 潮水 \\ "ebbs" $HOME;\n']


def as_bytes(word):
    return word.encode() if isinstance(word, str) else bytes(word)


def pairs(result):
    """The rows of a table or a DataFrame, in their order."""
    rows = result.collect() if hasattr(result, "collect") else result.to_pylist()
    return [(as_bytes(row["word"]), row["count"]) for row in rows]


def counts(result):
    rows = pairs(result)
    assert len(dict(rows)) == len(rows)
    return dict(rows)


def parse_tsv(output):
    lines = (line.rpartition(b"\t") for line in output.split(b"\n")[:-1])
    return [(key, int(count)) for key, _, count in lines]


def command_words(options):
    for name, value in options.items():
        yield "--" + name.replace("_", "-")
        if value is not True:
            yield value
