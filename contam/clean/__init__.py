"""Exports of a corpus or a benchmark without the leaks."""
