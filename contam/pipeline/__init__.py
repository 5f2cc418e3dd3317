"""A source, then finders in one pass, then perhaps a second stage, then the run."""
