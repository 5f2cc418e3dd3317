"""Atomic writes, locks, checksums and Parquet tables."""
