"""Turns comments, displays and inline mathematics into facts."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Literal

from ...terms import FUNCTIONS, Term, UsageError
from ..latex import Scope, read_term
from . import densities, shapes
from .facts import EVERY_STEP, Fact, Knowledge, Origin, scope_of
from .pieces import Place

Strength = Literal["stated", "named", "plain"]
"""How an equation is introduced: by `:=` or `given`, by a word such as "let", or not at all."""

_SHAPE = re.compile(r"\{*(?:\\math(?:bb|bbm|ds|bf|rm)\{?[RCZNS]\}?|[ℝℂℤℕ])")
_NAMING_OPERATIONS = ("sym", "index", "call", "mul", "num")


def assume(
    knowledge: Knowledge, text: str, place: Place, conditions: tuple[str, ...] = ()
) -> str | None:
    """Record what the author states outright. Returns why it cannot be read, if it cannot."""
    if names := densities.declared(text):
        for name in names:
            slot = ("densities", shapes.compact(name))
            knowledge.learn(Fact(name, place, "comment", slot, densities.keys(name)))
        return None
    if conditions:
        text = rf"{text} \text{{ for }} {', '.join(conditions)}"
    name, sign, _ = text.partition(":=")
    head = shapes.head(name) if sign else None
    is_only = text.count(":=") == 1 and len(shapes.listed(text)) == 1
    if head and is_only:
        slot, subjects = _slot(head[0]), shapes.main_key(head[0])
    else:
        slot, subjects = ("condition", shapes.compact(text)), shapes.keys(text)
        if re.search(r"\\(?:to|(?:right|up|down)arrow)(?![A-Za-z])|→", text) and ":" not in text:
            subjects |= {EVERY_STEP}
        for declared in (shapes.declaration(text) or ([],))[0]:
            knowledge.forget(("declaration", shapes.identity(declared)))
    fault = _fault(knowledge, text)
    described = fault and f"the assumption at {place} cannot be read: {fault}"
    knowledge.learn(Fact(text, place, "comment", slot, subjects, described))
    return fault


def declare(knowledge: Knowledge, text: str, place: Place, origin: Origin, fixed: bool) -> bool:
    """Record a shape or a law; if it is `fixed`, also a bound. Other things may be one case."""
    found = shapes.declaration(text)
    if found and (
        found[1] in ("\\sim", ":") or (found[1] in ("\\in", "∈") and _SHAPE.match(found[2]))
    ):
        kind, names = "declaration" if found[1] != "\\sim" else "law", found[0]
    elif fixed and found and found[1] in ("\\in", "∈"):
        kind, names = "bound", found[0]
    elif fixed and shapes.is_bound(text):
        kind, names = "bound", sorted(shapes.mentioned(text))
    else:
        return False
    if _fault(knowledge, text):
        return False
    subjects = frozenset().union(*map(shapes.main_key, names))
    stated = [fact for fact in knowledge.about(text) if fact.origin == "comment"]
    if any(_declares(fact.text, names, kind) for fact in stated):
        return False
    for name in names if kind != "bound" else ():
        knowledge.forget((kind, shapes.identity(name)))
    slot = (kind, ",".join(map(shapes.identity, names)))
    knowledge.learn(Fact(text, place, origin, slot, subjects))
    return True


def define(
    knowledge: Knowledge, name: str, body: str, place: Place, origin: Origin, strength: Strength
) -> Fact | None:
    """Record `name = body` if it is a definition, and not a recurrence or a constraint."""
    head = shapes.head(name)
    if not head or shapes.compact(body).lstrip("+-") == "\\infty":
        return None
    slot = _slot(head[0])
    earlier = knowledge.get(slot)
    facts = [fact for fact in knowledge.about(name, body) if fact.slot != slot]
    left = _term(name, scope_of(f for f in knowledge.about(name) if f.slot != slot))
    left = left or _term(name, Scope())
    # Expanding the body is slow, and matters only for a constant or a name that may be in it.
    texts = (body, *(fact.text for fact in facts))
    may_recur = any(shapes.main_key(head[0]) <= shapes.keys(text) for text in texts)
    is_constant = isinstance(left, Term) and left.op == "const"
    right = _term(body, scope_of(facts)) if may_recur or is_constant else ""
    if isinstance(left, str) and not re.fullmatch(r"[A-Za-z]+", head[0]):
        return None
    if isinstance(left, Term) and left.op == "mul" and not head[1]:
        return None
    means_something = isinstance(left, Term) and not _is_name(left)
    if means_something and strength != "stated" and not _may_be_reused(head, left, right):
        return None
    if _mentions(head[0], body, left, right):
        return None
    laws = (fact.text for fact in knowledge.about(body) if fact.slot[0] == "law")
    if strength != "stated" and any(slot[1] in shapes.mentioned(law) for law in laws):
        return None  # it solves for a parameter of the law
    if earlier and earlier.origin == "comment" and strength == "plain":
        return None
    is_value = shapes.is_number(body) or shapes.is_lone(body)
    is_known = knowledge.was_mentioned(shapes.identity(head[0])) or (
        shapes.is_number(body) and any(fact.subjects & shapes.main_key(head[0]) for fact in facts)
    )
    doubtful = strength == "plain" and bool(earlier or is_known or (means_something and head[1]))
    if doubtful and is_value and not head[1] and not earlier:
        return None
    text = f"{name} := {body}"
    fault = _fault(knowledge, text)
    rival = (earlier.rival if earlier.doubtful else earlier) if earlier and doubtful else None
    fact = Fact(text, place, origin, slot, shapes.main_key(head[0]), None, doubtful, rival)
    if fault:
        fact = replace(fact, fault=f"the definition at {place} cannot be read: {fault}")
    knowledge.learn(fact)
    return fact


def has_standard_meaning(name: str) -> bool:
    term = _term(name, Scope())
    return isinstance(term, Term) and term.op in FUNCTIONS


def _slot(name: str) -> tuple[str, str]:
    return "definition", shapes.identity(name)


def _fault(knowledge: Knowledge, text: str) -> str | None:
    try:
        Scope().assume(densities.spelled_out(text, knowledge.about(text)))
    except UsageError as error:
        return str(error)
    return None


def _term(text: str, scope: Scope) -> Term | str:
    try:
        return read_term(text, scope)
    except UsageError:
        return ""


def _is_name(term: Term) -> bool:
    return all(
        node.op in _NAMING_OPERATIONS and not (node.op == "call" and any(node.value[1]))
        for node in term.walk()
    )


def _may_be_reused(head: tuple[str, list[str]], left: Term | str, right: Term | str) -> bool:
    r"""Authors give `e`, `\pi` and `\psi(x)` meanings of their own, but not `\mathrm{Var}(X)`."""
    if isinstance(left, str) or not re.fullmatch(shapes.LETTER, head[0]):
        return False
    if left.op == "const":
        return isinstance(right, Term) and bool(right.free)
    return left.op in FUNCTIONS


def _mentions(name: str, body: str, left: Term | str, right: Term | str) -> bool:
    if shapes.identity(name) in shapes.mentioned(body):
        return True
    if isinstance(left, str) or isinstance(right, str):
        return False
    base = left.args[0] if left.op in ("index", "mul") else left
    called = {node.value[0] for node in right.walk() if node.op == "call"}
    return (base.value[0] if base.op == "call" else base.value) in right.free | called


def _declares(text: str, names: list[str], kind: str) -> bool:
    """Whether a comment already says this kind of thing about one of the names."""
    short = shapes.compact(text)
    sign = {"declaration": r"\\in|:(?!=)", "law": r"\\sim", "bound": r"[<>]|\\[lg]e|\\in[(\[]"}[
        kind
    ]
    return any(
        re.search(rf"{re.escape(name)}(?:,[^,]{{1,20}})*(?:{sign})", short) for name in names
    )
