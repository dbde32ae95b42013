"""Exact arguments that cover every point and every size. `docs/proofs.md` lists them."""

from .goals import prove

__all__ = ["prove"]
