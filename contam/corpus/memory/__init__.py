"""Data that a Python caller holds, as records."""
