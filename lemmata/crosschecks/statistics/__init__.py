"""Claims about simulations, each with a false-alarm probability of at most 1e-9.

This package is `lemmata.statistical`.
"""

from .claims import distribution, limit, mean

__all__ = ["distribution", "limit", "mean"]
