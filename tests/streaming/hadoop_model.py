"""What Hadoop does with records, written plainly and apart from the engine."""

import re
from fractions import Fraction
from functools import cmp_to_key


def split_lines(text):
    found = re.split(rb"\r\n|\r|\n", text)
    return found if found[-1] else found[:-1]


def split_record(line, separator=b"\t", key_fields=1):
    fields = line.split(separator)
    return separator.join(fields[:key_fields]), separator.join(fields[key_fields:])


def java_hash(numbers, code=0):
    for number in numbers:
        code = (31 * code + number) % 2**32
    return code


def signed(data):
    return [byte - 256 * (byte > 127) for byte in data]


def parse_ranges(options):
    """(F, C, G, D, flags) for each -k; G and D are 0 where they are left out."""
    bare = "".join(word[1:] for word in options.split() if word in ("-n", "-r", "-nr"))
    pattern = r"-k ?(\d+)(?:\.(\d+))?([nr]*)(?:,(\d+)(?:\.(\d+))?([nr]*))?"
    ranges = [
        (int(f), int(c or 1), int(g or 0), int(d or 0), first + second or bare)
        for f, c, first, g, d, second in re.findall(pattern, options)
    ]
    return ranges or [(1, 1, 0, 0, bare)]


def select(key, key_range, separator):
    """Where a range lies in the key, or None if it is absent."""
    first_field, first_byte, last_field, last_byte, _ = key_range
    ends = [at for at, byte in enumerate(key) if byte == separator[0]] + [len(key)]
    starts = [0] + [end + 1 for end in ends[:-1]]
    if first_field > len(starts) or starts[first_field - 1] + first_byte > len(key):
        return None
    if not 0 < last_field <= len(starts):
        end = len(key)
    else:
        end = starts[last_field - 1] + last_byte if last_byte else ends[last_field - 1]
    return slice(starts[first_field - 1] + first_byte - 1, end)


def key_field_partition(key, options, separator, parts):
    if options:
        fields = (key[select(key, each, separator) or slice(0)] for each in parse_ranges(options))
        code = java_hash(signed(b"".join(fields)))
    else:
        units = key.decode().encode("utf-16-be")
        code = java_hash(
            256 * high + low for high, low in zip(units[::2], units[1::2], strict=True)
        )
    return code % 2**31 % parts


def key_field_order(options, separator):
    """A sort key for records. Ties go by the whole key, and then by the value."""
    ranges = parse_ranges(options)

    def rank(key, key_range):
        place = select(key, key_range, separator)
        if place is None:
            return (0,)
        if "n" in key_range[4]:
            return (1, Fraction(key[place].decode()))
        # Hadoop orders ranges that end before they start by their negative lengths.
        return (1, key[place], min(place.stop - place.start, 0))

    def compare(a, b):
        for key_range in ranges:
            x, y = rank(a[0], key_range), rank(b[0], key_range)
            if x != y:
                return -1 if (x < y) != ("r" in key_range[4]) else 1
        return (a > b) - (a < b)

    return cmp_to_key(compare)


def part_files(records, parts, partition, order=None, separator=b"\t"):
    files = [[] for _ in range(parts)]
    for key, value in sorted(records, key=order):
        files[partition(key)].append(key + separator + value + b"\n")
    return [b"".join(file) for file in files]
