"""Archives of files, one kind in each file. Like a compression, an archive wraps any format."""
