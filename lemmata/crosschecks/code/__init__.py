"""Cross-checks of a Python function against a formula."""

from .check import crosscheck, directive_check
from .naming import PLACEHOLDER

__all__ = ["PLACEHOLDER", "crosscheck", "directive_check"]
