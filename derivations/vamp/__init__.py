"""The notes on Theorem 4 of "Vector Approximate Message Passing", re-derived."""
