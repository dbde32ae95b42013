"""The data that travels through the engine: terms, claims and results."""

from importlib import import_module
from typing import TYPE_CHECKING

from .claim import (
    Check,
    Claim,
    Expectation,
    Expected,
    Group,
    Header,
    Highlight,
    Refutes,
    Settings,
    UsageError,
)
from .result import (
    Counterexample,
    Diagram,
    DomainGap,
    Fix,
    Kind,
    Place,
    Plot,
    Premise,
    Result,
    Series,
    Verdict,
)
from .tree import (
    BINDERS,
    FALSE,
    IMAGINARY,
    INFINITY,
    ONE,
    PI,
    TRUE,
    ZERO,
    E,
    Span,
    Term,
    apply,
    fresh,
    num,
    rewrite,
    substitute,
    sym,
)

if TYPE_CHECKING:
    from .vocabulary import FUNCTIONS, LAWS, MATRIX_OPERATIONS, RELATIONS
else:

    def __getattr__(name):
        """The tables are loaded on first use, since a process that only runs workers needs none."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".vocabulary", __name__), name)


__all__ = [
    "BINDERS",
    "FALSE",
    "FUNCTIONS",
    "IMAGINARY",
    "INFINITY",
    "LAWS",
    "MATRIX_OPERATIONS",
    "ONE",
    "PI",
    "RELATIONS",
    "TRUE",
    "ZERO",
    "Check",
    "Claim",
    "Counterexample",
    "Diagram",
    "DomainGap",
    "E",
    "Expectation",
    "Expected",
    "Fix",
    "Group",
    "Header",
    "Highlight",
    "Kind",
    "Place",
    "Plot",
    "Premise",
    "Refutes",
    "Result",
    "Series",
    "Settings",
    "Span",
    "Term",
    "UsageError",
    "Verdict",
    "apply",
    "fresh",
    "num",
    "rewrite",
    "substitute",
    "sym",
]  # fmt: skip
