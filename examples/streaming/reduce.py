#!/usr/bin/env python3
"""Word count's reducer: adds up each word's counts, which arrive next to each other."""

import sys

current = None
total = 0
for line in sys.stdin:
    word, count = line.split("\t", 1)
    if word != current:
        if current is not None:
            print(f"{current}\t{total}")
        current, total = word, 0
    total += int(count)
if current is not None:
    print(f"{current}\t{total}")
