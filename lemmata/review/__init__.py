"""Judges a document's steps, the unmarked ones with caution."""
