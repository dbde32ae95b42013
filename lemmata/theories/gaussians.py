"""Jointly normal vectors, whose moments, densities and divergences all have closed forms."""

from __future__ import annotations

from ..core import TRUE, Term
from ..core.meanings import Dialect, Notation
from ._later import later


def _averages_a_density(read: Term) -> bool:
    """Over a vector, the usual rules would need a quadrature in many dimensions."""
    means = (node for node in read.walk() if node.op == "expect") if read.has("law") else ()
    return any(mean.has("exp") and mean.has("transpose", "inner", "norm") for mean in means)


ENTRIES = [
    Dialect(
        "gaussian",
        cue=r"\\mathcal\s*\{?N|\bN\s*(\\left)?\(|Normal|densit",
        overrides=r"^(?=.*(\\mid|\||=|matrix|densit))",
        improves=_averages_a_density,
        takes=later("gaussian.translation.takes"),
        translate=later("gaussian.translation.translate"),
    ),
    Notation("gaussian", "gaussian", later("gaussian.queries.answer")),
    Notation("gaussian_model", "gaussian_model", lambda reader, node: TRUE),
]
