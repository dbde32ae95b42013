"""Finds the one small edit that undoes a slip, and weighs the evidence for it."""
