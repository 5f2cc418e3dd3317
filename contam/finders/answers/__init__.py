"""Read the text around a copy: its choices, its answer, and where the next item begins."""
