"""Counterexample search, provers, cross-checks of code and statistical tests."""
