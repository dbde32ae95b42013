"""The data that travels through the engine: terms, claims and results."""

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
from .vocabulary import FUNCTIONS, LAWS, RELATIONS

__all__ = [
    "BINDERS", "FALSE", "FUNCTIONS", "IMAGINARY", "INFINITY", "LAWS", "ONE", "PI", "RELATIONS",
    "TRUE", "ZERO", "Check", "Claim", "Counterexample", "Diagram", "DomainGap", "E", "Expectation",
    "Expected", "Fix", "Group", "Header", "Highlight", "Kind", "Place", "Plot", "Premise",
    "Refutes", "Result", "Series", "Settings", "Span", "Term", "UsageError", "Verdict", "apply",
    "fresh", "num", "rewrite", "substitute", "sym",
]  # fmt: skip
