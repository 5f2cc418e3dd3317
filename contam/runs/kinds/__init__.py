"""The kinds of result, one file each. A run and its report find them here."""
