"""Jointly normal vectors, whose moments, densities and divergences all have closed forms."""

from __future__ import annotations

from typing import Any

from ..core import TRUE, Term
from ..core.meanings import Dialect, Notation, Property
from ._later import later


def _is_beyond_the_usual_rules(read: Term) -> bool:
    """Over a vector, the usual rules would need a quadrature in many dimensions."""
    means = (node for node in read.walk() if node.op == "expect") if read.has("law") else ()
    if any(mean.has("exp") and mean.has("transpose", "inner", "norm") for mean in means):
        return True
    # Nor can they follow a step such as x_{k+1} = F x_k + w_k from a normal x_k.
    normal = [t.args[0] for t in read.args if t.op == "sim" and t.args[1].value == "normal"]
    members = {x.args[0] for x in normal if x.op == "index"}
    steps = (t.args[0] for t in read.args[1:] if t.op == "eq" and t.args[0].op == "index")
    return any(step.args[0] in members for step in steps)


def _grows_slowly(reader: Any, function: Term) -> Term | None:
    """It is there so that means under a normal law exist, and no identity of them needs more."""
    claims = [claim.term for claim in reader.facts.claims]
    return TRUE if all(claim.op == "eq" and claim.has("expect") for claim in claims) else None


ENTRIES = [
    Property("derivatives of polynomial growth", _grows_slowly, "function"),
    Property("polynomial growth", _grows_slowly, "function"),
    Dialect(
        "gaussian",
        cue=r"\\mathcal\s*\{?N|\bN\s*(\\left)?\(|Normal|densit",
        overrides=r"^(?=.*(\\mid|\||=|matrix|densit))",
        improves=_is_beyond_the_usual_rules,
        takes=later("gaussian.translation.takes"),
        translate=later("gaussian.translation.translate"),
    ),
    Notation("gaussian", "gaussian", later("gaussian.queries.answer")),
    Notation("gaussian_model", "gaussian_model", lambda reader, node: TRUE),
]
