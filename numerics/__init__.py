"""The algorithms of the casebook, in NumPy and SciPy."""
