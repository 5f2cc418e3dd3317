"""Tell the language of each line, and count the text in each."""
