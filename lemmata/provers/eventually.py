"""A bound on a sum that holds for every length in reach, and fails for all long enough ones."""

from __future__ import annotations

from dataclasses import replace

from ..core import INFINITY, Claim, Result, Settings, apply, sym
from ..core.context import Context
from ..elaborate.sequents import context_of


def refute(claim: Claim, context: Context, settings: Settings) -> Result | None:
    """From the leading term of the difference between the sides, as the length grows."""
    statement = claim.statement
    is_bound = statement.op in ("lt", "le", "gt", "ge") and INFINITY not in statement.walk()
    is_plain = not (statement.has("index", "call", "integral") or context.laws or context.shapes)
    if not (is_bound and is_plain and statement.has("sum", "prod") and len(context.sizes) == 1):
        return None
    from . import asymptotics

    (name,), (left, right) = context.sizes, statement.args
    # Any excess at all is beyond a remainder as small as this.
    negligible = apply("little_o", apply("exp", -(sym(name) ** 4)))
    limit = apply("tends", sym(name), INFINITY)
    far = replace(
        claim,
        statement=statement.with_args((left, right + negligible)),
        assumptions=(*claim.assumptions, limit),
    )
    result = asymptotics.decide(far, context_of(far), settings)
    if result.verdict != "refuted" or result.counterexample is None:
        return None
    excess = result.counterexample.lhs.replace("remainder", "the right side plus an amount")
    example = replace(result.counterexample, lhs=excess, rhs="as written")
    return replace(result, counterexample=example, reason=f"It fails for every large {name}.")
