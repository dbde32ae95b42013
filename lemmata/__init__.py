"""Audit mathematical derivations and the code that implements them."""
