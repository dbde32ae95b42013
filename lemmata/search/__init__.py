"""Instances, points, and the hunt for counterexamples."""
