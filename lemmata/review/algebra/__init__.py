"""Reads a step, and the facts of the paper, as terms of the free algebra."""
