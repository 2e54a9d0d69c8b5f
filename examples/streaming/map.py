#!/usr/bin/env python3
"""Word count's mapper: prints each word, a tab and 1."""

import sys

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
