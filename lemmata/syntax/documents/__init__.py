"""Papers, notes and notebooks, as pieces. A document is data: nothing in it is run."""

from .folders import SUFFIXES

__all__ = ["SUFFIXES"]
