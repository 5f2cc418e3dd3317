"""Files that are arrays of token ids: how each kind is laid out, and where its documents lie."""
