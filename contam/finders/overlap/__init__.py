"""Seeds, alignment, verdicts and the published rules."""
