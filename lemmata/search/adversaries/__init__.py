"""Attacks on a claim that random points did not refute. Each aims where chance does not reach."""
