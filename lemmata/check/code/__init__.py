"""Cross-checks of a Python function against a formula."""

from .check import crosscheck, directive_check

__all__ = ["crosscheck", "directive_check"]
