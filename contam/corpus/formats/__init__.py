"""The formats of a corpus, one file each."""
