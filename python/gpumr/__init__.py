"""Counts words, n-grams and log keys on the GPU or the CPU. `gpumr.spark` does so on a cluster."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from gpumr._count import count_texts, word_count
from gpumr._engine import version as __version__
from gpumr._errors import Error, Notice, UsageError
from gpumr._options import Options

__all__ = ["Error", "Notice", "Options", "UsageError", "__version__", "count_texts", "word_count"]

if TYPE_CHECKING:
    from gpumr import spark as spark
else:

    def __getattr__(name: str) -> ModuleType:
        if name == "spark":  # PySpark is optional, and slow to import
            return importlib.import_module("gpumr.spark")
        raise AttributeError(f"module 'gpumr' has no attribute {name!r}")
