"""Counts on a Spark cluster: the engine counts in each task, and Spark adds up the results."""

from gpumr.spark._count import count_texts, word_count

__all__ = ["count_texts", "word_count"]
