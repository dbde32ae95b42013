"""Cross-checks of the derivations against the numerics."""
