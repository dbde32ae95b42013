"""Gives densities a meaning: each is a joint table of positive weights over a few values.

What fails for such a table is false. What holds for all of them is only evidence.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core import Claim, Header, Result, apply
from ...syntax.documents import shapes
from ..formulas import Scope, Unreadable, read_claims
from .density_notation import (
    Notation,
    decoded,
)
from .facts import Fact
from .tables import Tables, all_variables, cross_multiplied

_DECLARATION = re.compile(
    r"(.+?)(?:\s+|\s*\\text\{\s*)(?:(?:is a|are)\s+)?(?:probability\s+)?densit(?:y|ies)\s*\}?\.?"
)
_DOUBT = "A table may be no counterexample, because "


def declared(text: str) -> tuple[list[str], str]:
    """The names in `p, q densities`, and the other conditions. A name may show its variables."""
    parts = shapes.listed(text)
    for last, part in enumerate(parts):
        if match := _DECLARATION.fullmatch(part):
            first = last
            while first and not shapes.may_relate(shapes.outside_brackets(parts[first - 1])):
                first -= 1
            names = ",".join((*parts[first:last], match[1])).replace("$", "").replace(" and ", ",")
            return shapes.listed(names), ", ".join(parts[:first] + parts[last + 1 :])
    return [], text


def keys(name: str) -> frozenset[str]:
    """Entropy and information do not name their density, so `H` and `I` bring it along."""
    return shapes.main_key(name) | {"H", "I"}


def spelled_out(text: str, facts: Sequence[Fact]) -> str:
    """The text as the formula reader can take it."""
    names = _names(facts)
    notation = Notation(text, names) if names else None
    return notation.respelled(notation.variables) if notation and notation.has_density else text


def _names(facts: Sequence[Fact]) -> list[str]:
    return [Notation(f.text, ()).first_name for f in facts if f.slot[0] == "densities"]


def read_claim(
    text: str, facts: Sequence[Fact], local: Sequence[str], nearby: Sequence[str], header: Header
) -> Claim | Result | None:
    """The claim over tables, or None if it has no density. `nearby` shows how each one is used."""
    names = _names(facts)
    usable = [f.text for f in facts if f.is_assumed]
    own, *others = notations = [Notation(t, names) for t in (text, *usable, *local)]
    if not any(notation.has_density for notation in notations):
        return None
    variables = set().union(*(notation.variables for notation in notations))

    def spelled(notation: Notation) -> str:
        return notation.respelled(variables) if notation.has_density else notation.text

    scope = Scope()
    vectors: set[str] = set()
    for notation in others:
        declaration = shapes.declaration(notation.text)
        if declaration and "^" in declaration[2] and (own_names := notation.names & variables):
            vectors |= own_names  # a table does not care what its variables range over
        else:
            scope = scope.assume(spelled(notation))
    hints = [f.text for f in facts if f.slot[0] == "densities"]
    usage = [[own], others, *([n] for n in _readable([*hints, *reversed(nearby)], names))]
    claim, *more = read_claims(own.respelled(variables | all_variables(usage)), scope, header)
    if isinstance(claim, Result) or more:
        reason = (isinstance(claim, Result) and claim.reason) or "it holds several relations"
        needed = claim.details.get("assume", ()) if isinstance(claim, Result) else ()
        message = decoded(reason.partition("\n")[0]).partition(": assume ")[0]
        raise Unreadable(message, assume=tuple(map(decoded, needed)))
    tables = Tables(usage, own, vectors)
    statements = [tables.resolved(s) for s in (claim.statement, *claim.readings)]
    assumptions = [tables.resolved(a) for a in claim.assumptions]
    if not tables.slots:
        return None
    if any(term.has("diff") for term in statements):
        raise Unreadable(
            "a table has no parameters, so derivatives beside densities are not checked"
        )
    tables.measure(statements[0])
    assumptions = [a for a in assumptions if not tables.factorise(a)]
    doubt = tables.doubt(statements[0])
    if any("\\perp" in notation.text for notation in others):
        doubt = "independence must be stated as a factorisation, such as p(x, y) = p(x) p(y)"
    statement, *readings = map(tables.lowered, map(cross_multiplied, statements))
    if any(name.endswith("'") for name in statement.free) and local:
        # Beside p(x'), a premise about p(x) speaks of one value.
        assumptions = [apply("premise", a) if a.has("density") else a for a in assumptions]
    shown = [n.text for n in others if ":=" in n.text or n.has_density]
    return replace(
        claim,
        statement=statement,
        readings=tuple(readings),
        assumptions=(*map(tables.lowered, assumptions), *tables.conditions(statement)),
        text=text,
        definitions=(*shown, *tables.descriptions()),
        ambiguity=f"{claim.ambiguity or ''} {_DOUBT}{doubt}.".strip() if doubt else claim.ambiguity,
        scope=None,
    )


def is_lowered(claim: Claim) -> bool:
    """Its tree is no plain reading of its text, so it has no scope to read edits in."""
    return claim.scope is None


def doubt_of(claim: Claim) -> str | None:
    """Why a table that breaks the claim may not be a counterexample to what the author means."""
    return "".join((claim.ambiguity or "").partition(_DOUBT)[1:]) or None


def _readable(texts: Sequence[str], names: list[str]) -> list[Notation]:
    notations = []
    for text in texts:
        try:
            notations.append(Notation(text, names))
        except Unreadable:
            continue
    return notations
