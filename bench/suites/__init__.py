"""Each module here is a suite: its docstring says what it measures, and `run(bench)` does so."""
