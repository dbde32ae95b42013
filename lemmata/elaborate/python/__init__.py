"""Claims and derivations written in Python, and the way to and from SymPy."""
