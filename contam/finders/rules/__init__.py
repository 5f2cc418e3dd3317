"""The published contamination rules, beside contam's own."""
