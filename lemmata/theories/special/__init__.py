"""Rarely used families, loaded on demand. The name of each entry starts with a capital."""
