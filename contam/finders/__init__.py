"""Batches of documents to rows."""
