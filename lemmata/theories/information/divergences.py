"""The names of divergences, and their values between probability vectors."""

from __future__ import annotations

import re

from ...core import ONE, Term, apply, num, sym
from ...core.translation import Case, Translation
from .._wording import (
    APPLIED,
    Wording,
    called,
    head_of,
    mapped,
    name_of,
    require,
    swapped,
)
from ..analysis import members
from .sequences import stem_of

_HELLINGER = "H^{2}"
_KINDS = {
    r"(\\math\w+\{)?([dD]_\{)?(\\\w+\{)?TV\}*": "tv",
    r"\\chi|[dD]_\{\\chi\^\{?2\}?\}": "chi",
    r"D_\{\\alpha\}": "renyi",
    r"D_\{f\}": "f",
}


def _kind(node: Term) -> tuple[str, tuple[Term, ...]] | None:
    """Which divergence the node is, and between what."""
    if node.op in ("norm", "named_norm") and node.args[0].op == "add":
        first, *rest = node.args[0].args
        below = "".join(sorted(node.args[1].free)) if node.args[1:] else node.value
        kind = "l1" if below == "1" else "tv" if "TV" in (below or "") else None
        is_difference = len(rest) == 1 and rest[0].op == "neg"
        return (kind, (first, rest[0].args[0])) if kind and is_difference else None
    if node.op == "pow" and node.args[1] == num(2) and node.args[0].value == (0, 0):
        inner = node.args[0]  # chi^2(p, q) is parsed as a square
        return ("chi", inner.args[1:]) if inner.args[0].value == r"\chi" else None
    if node.op not in APPLIED or len(node.args) != 3:
        return None
    head = node.args[0]
    name = name_of(head.args[0] if head.op == "pow" and head.args[1] == num(2) else head) or ""
    kind = next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, name)), None)
    return (kind, node.args[1:]) if kind else None


def _is_total_variation(definition: Term) -> bool:
    r"""Whether it reads `\sup_A |P(A) - Q(A)|`, with or without the bars."""
    head, body = definition.args
    if body.op != "ranged" or body.value not in ("sup", "max") or len(head.args) != 3:
        return False
    inner = body.args[0].args[0] if body.args[0].op == "bars" else body.args[0]
    events, below = body.args[1].args, body.args[2].args
    is_every_event = len(below) == 1 and below[0].op in ("sym", "relation")
    gaps = [called(head.args[1], event) - called(head.args[2], event) for event in events]
    return is_every_event and inner in gaps


def _squared_name(node: Term) -> Term | None:
    """`H^2(P, Q)` is Hellinger's distance, and no squared cross-entropy."""
    inner = node.args[0] if node.op == "pow" and node.args[1] == num(2) else node
    head = inner.args[0] if inner.op in APPLIED and len(inner.args) == 3 else None
    if head == sym("H") ** 2 or (head == sym("H") and inner is not node):
        return Term("application", (sym(_HELLINGER), *inner.args[1:]), (r"\|",))
    return None


def _as_definition(condition: Term) -> Term:
    r"""The parser takes `D(p \| q) := ...` for an equation."""
    head = condition.args[0] if condition.op == "eq" else condition
    if head.op == "application" and head.value == (r"\|",) and all(map(name_of, head.args)):
        return Term("define", condition.args)
    return condition


def rename(wording: Wording, stems: set[str]) -> None:
    """Each standard divergence becomes an `information` node, and each defined one is expanded."""
    wording.goal = mapped(wording.goal, _squared_name)
    wording.conditions = [_as_definition(mapped(c, _squared_name)) for c in wording.conditions]
    defined = wording.take(lambda c: c.op == "define" and _is_total_variation(c))
    variations = {definition.args[0].args[0] for definition in defined}

    def is_of_laws(definition: Term) -> bool:
        laws = definition.args[0].args[1:] if definition.args[0].op in APPLIED else ()
        return len(laws) == 2 and all(stem_of(law) in stems for law in laws)

    wording.expand_definitions(is_of_laws)
    require(_HELLINGER not in wording.goal.free)  # authors differ on its factor 1/2

    def rule(node: Term) -> Term | None:
        found = ("tv", node.args[1:]) if head_of(node) in variations and node.args else _kind(node)
        if not found or not all(stem_of(head_of(law)) in stems or law.args for law in found[1]):
            return None
        kind, laws = found
        extra = {"renyi": (sym(r"\alpha"),), "f": (called("f", sym("#")),)}.get(kind, ())
        return Term("information", (*laws, *extra), kind, node.span)

    wording.goal = mapped(wording.goal, rule)
    wording.conditions = [mapped(condition, rule) for condition in wording.conditions]


def tabulated(tree: Term, functions: set[str | None]) -> Term:
    """An arbitrary function of a density's variables is an arbitrary table of values."""

    def rule(node: Term) -> Term | None:
        if node.op == "forall":
            return mapped(node.args[0], rule)
        if node.op == "apply" and name_of(node.args[0]) in functions:
            names = [name_of(argument) or "" for argument in node.args[1:]]
            require(all(names) and not any(node.value))
            return apply("lookup", *map(sym, names), value=name_of(node.args[0]))
        return None

    return mapped(tree, rule)


def between(kind: str, p: Term, q: Term, extra: Term, over: Term) -> Term:
    """A divergence, from the two probabilities of an outcome. `over` sums its first argument."""

    def summed(body: Term) -> Term:
        return _within(over, body)

    if kind in ("tv", "l1"):
        return summed(apply("abs", p - q)) / (2 if kind == "tv" else 1)
    if kind == "chi":
        return summed((p - q) ** 2 / q)
    if kind == "renyi":
        return apply("log", summed(p**extra * q ** (1 - extra))) / (extra - 1)
    return summed(q * swapped(extra, {sym("#"): p / q}))


def _within(over: Term, body: Term) -> Term:
    inner = over.args[0]
    return over.with_args((_within(inner, body) if inner.args else body, *over.args[1:]))


def is_simplex(condition: Term) -> bool:
    body = condition.args[0] if condition.op == "eq" else condition
    return body.op == "sum" and body.args[0].op == "index" and condition.args[1] == ONE


def of_vectors(wording: Wording) -> Translation:
    """Between vectors of the simplex. A convex f is tried as each of a few functions."""
    size = next(c for c in wording.conditions if is_simplex(c)).args[0].args[3]
    original, convex = wording.goal, members.take_convex(wording)
    wording.conditions = [_as_definition(c) for c in wording.conditions]
    wording.expand_definitions(lambda c: c.args[0].op == "application")
    index = sym("i'")

    def rule(node: Term) -> Term | None:
        if node.op == "sub" and node.args[0].op != "sym":
            return Term("index", node.args)
        if not (found := _kind(node)) or found[0] == "l1":
            return None
        p, q = (apply("index", law, index) for law in found[1])
        extra = called("f", sym("#")) if found[0] == "f" else sym(r"\alpha")
        return between(found[0], p, q, extra, apply("sum", sym("#"), index, ONE, size))

    goal = mapped(wording.goal, rule)
    require(goal != original)
    models = tuple(Case(goal, more, at) for more, at in convex.choices)
    general = () if convex.names else models
    return Translation(
        "sums over the simplex", tuple(wording.conditions), general, models, convex.enough
    )
