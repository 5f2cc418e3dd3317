"""Tag sets, notations and kinds of annotated text."""
