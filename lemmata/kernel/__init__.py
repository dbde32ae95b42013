"""What decides: exact and ball arithmetic, exact arguments, and the one door to a verdict."""

from .verdicts import conclude

__all__ = ["conclude"]
