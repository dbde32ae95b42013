"""The formulas in a module's docstrings, each against the callable that it documents.

`objects` finds the docstrings, and `formulas` what each prints. `targets` and `bindings` tie a
formula to a call, `check` compares the two, and `slips` looks for the edit that reconciles them.
"""

from .objects import docstring_items

__all__ = ["docstring_items"]
