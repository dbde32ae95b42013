"""Papers, notes and notebooks, as pieces. A document is data: nothing in it is run."""

from .folders import SUFFIXES, documents_in

__all__ = ["SUFFIXES", "documents_in"]
