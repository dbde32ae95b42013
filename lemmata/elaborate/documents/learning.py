"""Turns comments, displays and inline mathematics into facts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from ...core import FUNCTIONS, Place, Term, UsageError
from ...core.recall import stored
from ...core.types import Declaration
from ...syntax.documents import shapes
from .. import translations
from ..formulas import Scope, read_term
from . import densities
from .conditions import Said, each_said, head_of, named, said, said_by
from .facts import (
    EVERY_STEP,
    NOTHING_ELSE,
    Fact,
    Knowledge,
    Origin,
    assumed_in,
    is_aside,
    is_understood,
    scope_under,
)
from .usage import Shown, inferred, rank

Strength = Literal["stated", "given", "named", "plain", "case"]
"""How an equation is introduced: by `:=`, by `given`, by a word such as "let", not at all, or by a
word such as "if"."""

_POINT = re.compile(r".*\^\{?(?:\*|\\star|\\ast).*")
_NAMING_OPERATIONS = ("sym", "index", "call", "mul", "num")


def assume(
    knowledge: Knowledge, text: str, place: Place, conditions: tuple[str, ...] = ()
) -> str | None:
    """Record what the author states outright. Returns why it cannot be read, if it cannot."""
    if text == NOTHING_ELSE:
        slot, subjects = (NOTHING_ELSE, ""), frozenset({EVERY_STEP})
        knowledge.learn(Fact("", place, "comment", slot, subjects, is_understood=False))
        return None
    names, text = densities.declared(text)
    for name in names:
        slot = ("densities", shapes.compact(name))
        knowledge.learn(Fact(name, place, "comment", slot, densities.keys(name)))
    if not text:
        return None
    if conditions:
        text = rf"{text} \text{{ for }} {', '.join(conditions)}"
    name, sign, body = text.partition(":=")
    head = shapes.head(name) if sign else None
    is_only = text.count(":=") == 1 and len(shapes.listed(text)) == 1
    if head and is_only:
        slot, subjects = _slot(head[0]), shapes.main_key(head[0])
    else:
        slot, subjects = ("condition", shapes.compact(text)), shapes.keys(text)
        if re.search(r"\\(?:to|(?:right|up|down)arrow)(?![A-Za-z])|→", text) and ":" not in text:
            subjects |= {EVERY_STEP}
        if text.lstrip().removeprefix("\\text{").startswith("standard ") or (
            translations.is_about_notation(text)
        ):
            subjects = frozenset({EVERY_STEP})
        for found in each_said(text):
            for declared in found.names if found and found.kind == "declaration" else ():
                knowledge.forget(("declaration", declared))
                knowledge.forget(("kind", declared))
    fault = _fault(knowledge, text)
    if fault and not shapes.keys(re.sub(r"\\text\s*\{[^{}]*\}", "", text)):
        subjects = frozenset({EVERY_STEP})  # it names no symbol, so it may be about any
    described = fault and f"the assumption at {place} cannot be read: {fault}"
    fact = Fact(text, place, "comment", slot, subjects, described)
    knowledge.learn(replace(fact, name=name, body=body) if slot[0] == "definition" else fact)
    return fault


def release(knowledge: Knowledge, text: str) -> None:
    r"""After "let $x \in \mathbb{R}$" or "for all $x < 0$", an earlier bound on x is over."""
    found = said(text)
    if not found or found.kind == "law":
        return
    knowledge.forget(("bound", ",".join(found.names)))
    is_introduced = found.kind != "bound"
    for name in found.names if is_introduced or not found.names[1:] else ():
        for fact in suppositions_about(knowledge, name):
            if is_introduced or fact.slot[0] == "definition":
                knowledge.forget(fact.slot)


def is_supposition(fact: Fact) -> bool:
    """A bound, a property or a number that the prose gives a name."""
    is_value = fact.slot[0] == "definition" and shapes.is_number(fact.body)
    return fact.origin == "prose" and (fact.slot[0] == "bound" or is_value)


def suppositions_about(knowledge: Knowledge, name: str) -> list[Fact]:
    """Those about this name alone."""
    return [
        fact
        for fact in filter(is_supposition, knowledge.concerning(_keys([name])))
        if name in (fact.slot[1].partition(":")[0], fact.name and head_of(fact.head))
    ]


def describe(knowledge: Knowledge, name: str, known: Declaration, is_stand_in: bool) -> None:
    """Record a type that is given in words. A comment outranks it, and a formula says more."""
    if not known.place or _is_stated(knowledge, Said("declaration", (name,))):
        return
    if shaped := knowledge.get(("declaration", name)):
        earlier = inferred([Shown(shaped.text, None, "prose")]).declaration_of(known.name)
        if earlier and len({rank(earlier.type), rank(known.type)} - {None}) > 1:
            knowledge.forget(shaped.slot)
    doubt = f"${known.name}$ may not be a number (see {known.place}); declare what it is."
    fact = Fact("", known.place, "prose", ("kind", name), _keys([name]), declaration=known)
    knowledge.learn(replace(fact, doubt=doubt) if is_stand_in else fact)


def declare_function(knowledge: Knowledge, name: str, place: Place) -> None:
    """The letter is the author's own function, and not the special one."""
    if not any(f.is_assumed or f.fault for f in knowledge.concerning(_keys([name]))):
        text = rf"{name} \text{{ is a function}}"
        knowledge.learn(Fact(text, place, "prose", ("declaration", name), _keys([name])))


def properties(knowledge: Knowledge, texts: list[str], adjective: str, place: Place) -> list[Fact]:
    """One fact for each subject, but only one for them all if they are called independent."""
    is_joint = adjective in (r"\text{independent}", r"\text{iid}")
    facts = []
    for group in [texts] if is_joint else [[text] for text in texts]:
        text = rf"{', '.join(group)} \text{{ is }} {adjective}"
        if (
            adjective.startswith(r"\text") and "-" in adjective
        ):  # alone in its braces, it would read as a formula
            text = text.replace(r" is } \text{", " is ")
        names = [named(subject) or subject for subject in group]
        kind = knowledge.get(("kind", names[0]))
        is_array = kind and kind.declaration and rank(kind.declaration.type)
        is_signed = adjective in (r"\text{positive}", r"\text{negative}")
        is_alone = is_joint and not names[1:] and not names[0].endswith("_")  # of what?
        has_meaning = not (is_alone or (is_array and is_signed)) and is_understood(text)
        slot = ("bound", f"{','.join(names)}:{adjective}")
        facts.append(Fact(text, place, "prose", slot, _keys(names), is_understood=has_meaning))
    return facts


def claim(knowledge: Knowledge, name: str, place: Place) -> None:
    """The text gives a formula for a name without defining it, so nothing may rest on that."""
    if (head := shapes.head(name)) and not knowledge.get(_slot(head[0])):
        fault = f"the formula at {place} is only claimed; if it may be used, mark it `given`"
        subjects = shapes.main_key(head[0])
        slot = _slot(head[0])
        knowledge.learn(Fact(f"{name} :=", place, "display", slot, subjects, fault, name=name))


def local_bound(text: str, place: Place) -> Fact | None:
    """A bound that holds for one display only."""
    found = said(text)
    if not found or found.kind not in ("bound", "member") or not is_understood(text):
        return None
    return Fact(text, place, "prose", ("bound", ",".join(found.names)), _keys(found.names))


def declare(knowledge: Knowledge, text: str, place: Place, origin: Origin, fixed: bool) -> bool:
    """Record a shape or a law; if it is `fixed`, also a bound. Other things may be one case."""
    found = said(text)
    if not found or not (fixed or found.kind in ("declaration", "law")):
        return False
    if _fault(knowledge, text) or is_aside(text) or _is_stated(knowledge, found):
        return False
    kind, subjects = found.kind.replace("member", "bound"), _keys(found.names)
    for name in found.names if kind != "bound" else ():
        knowledge.forget((kind, name))
        if kind == "declaration":
            knowledge.forget(("kind", name))
    for user in knowledge.definitions_using(subjects) if kind == "law" else ():
        if user.origin != "comment" and user.slot[1] in shapes.mentioned(text):
            knowledge.forget(user.slot)  # a mean that was defined from X is now its parameter
    knowledge.learn(Fact(text, place, origin, (kind, ",".join(found.names)), subjects))
    return True


def _keys(names: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(shapes.main_key, names))


def _is_stated(knowledge: Knowledge, new: Said) -> bool:
    """Whether a comment already says this kind of thing about one of the names."""
    kinds = ("bound", "member") if new.kind in ("bound", "member") else (new.kind,)
    return any(
        old and old.kind in kinds and set(old.names) & set(new.names)
        for fact in knowledge.concerning(_keys(new.names))
        if fact.origin == "comment"
        for old in map(said_by, fact.conditions)
    )


def define(
    knowledge: Knowledge, name: str, body: str, place: Place, origin: Origin, strength: Strength
) -> Fact | None:
    """Record `name = body` if it is a definition, and not a recurrence or a constraint."""
    head = shapes.head(name)
    if not head or shapes.compact(body).lstrip("+-") == "\\infty":
        return None
    slot = _slot(head[0])
    earlier = knowledge.get(slot)
    earlier = None if earlier and not earlier.body else earlier  # it was only claimed
    facts = [fact for fact in knowledge.about(name, body) if fact.slot != slot]
    is_marked = strength in ("stated", "given")
    body_keys = shapes.keys(" ".join((body, *(fact.text for fact in knowledge.about(body)))))
    if strength != "stated" and _is_one_value(head[1], body_keys):
        return None
    is_other_name = (other := shapes.head(body)) and not other[1] and other[0] not in head[1]
    if strength != "stated" and head[1] and is_other_name and not re.search(r"[\^_]", body):
        return None  # `g(x) = y` names a value
    is_one_entry = strength != "stated" and not indices(head[0]) <= body_keys
    if is_one_entry and strength == "given":
        return None
    left = _term(name, (f for f in knowledge.about(name) if f.slot != slot)) or _term(name)
    # Expanding the body is slow, and matters only for a constant or a name that may be in it.
    texts = (body, *(fact.text for fact in facts))
    may_recur = any(shapes.main_key(head[0]) <= shapes.keys(text) for text in texts)
    is_constant = isinstance(left, Term) and left.op == "const"
    right = _term(body, facts) if may_recur or is_constant else ""
    if isinstance(left, str) and not re.fullmatch(r"[A-Za-z]+", head[0]):
        return None
    if isinstance(left, Term) and left.op == "mul" and not head[1]:
        return None
    means_something = isinstance(left, Term) and not _is_name(left)
    if means_something and not is_marked and not _may_be_reused(head, left, right):
        return None
    if _mentions(head[0], body, left, right):
        return None
    laws = (fact.text for fact in knowledge.about(body) if fact.slot[0] == "law")
    if not is_marked and any(slot[1] in shapes.mentioned(law) for law in laws):
        return None  # it solves for a parameter of the law
    if earlier and earlier.origin == "comment" and strength in ("plain", "case"):
        return None
    is_value = shapes.is_number(body) or shapes.is_lone(body)
    is_known = knowledge.was_mentioned(shapes.identity(head[0])) or (
        shapes.is_number(body) and any(fact.subjects & shapes.main_key(head[0]) for fact in facts)
    )
    doubtful = strength == "plain" and bool(earlier or is_known or (means_something and head[1]))
    if doubtful and is_value and not head[1] and not earlier:
        return None
    doubtful |= strength == "case" or is_one_entry
    text = f"{name} := {body}"
    fault = _fault(knowledge, text)
    is_tabled = densities.has_density(text, knowledge.about(text))
    if not (fault or is_marked or is_tabled) and is_aside(text):
        fault = "to use it, mark it `given`"
    rival = (earlier.rival if earlier.doubt else earlier) if earlier and doubtful else None
    doubt = f"If the equation at {place} is a definition, mark it `given`." if doubtful else None
    fact = Fact(text, place, origin, slot, shapes.main_key(head[0]), None, doubt, rival)
    fact = replace(fact, name=name, body=body, is_stated=strength == "stated")
    if earlier and not doubtful and shapes.compact(earlier.text) != shapes.compact(text):
        _question_users(knowledge, fact)
    if fault:
        fact = replace(fact, fault=f"the definition at {place} cannot be read: {fault}")
    knowledge.learn(fact)
    return fact


def _is_one_value(parameters: list[str], body_keys: frozenset[str]) -> bool:
    """`f(a) = 0`, `u(x, L) = x` and `f(x^*) = x^*` give values, and define no function."""
    if len(parameters) == 1 and re.fullmatch(r".*_\{?0\}?", parameters[0]):
        return True
    return any(_POINT.fullmatch(p) or not shapes.main_key(p) <= body_keys for p in parameters)


def indices(name: str) -> set[str]:
    """The n of `x_n`. If the right side lacks it, one entry may be meant and not all."""
    match = re.search(r"_\{?([i-nt])(?:,?([i-nt]))?(?![A-Za-z])", name)
    return set(filter(None, match.groups())) if match else set()


def _question_users(knowledge: Knowledge, new: Fact) -> None:
    """A definition that used the name's old meaning may keep it, or take the new one."""
    for user in knowledge.definitions_using(new.subjects):
        if (
            user.origin != "comment"
            and not user.any_fault
            and new.slot[1] in shapes.mentioned(user.text)
        ):
            doubt = f"{new.place} redefines a name in the definition at {user.place}; repeat that"
            knowledge.question(user, doubt, replace(user, fault=doubt, rival=None))


def has_standard_meaning(name: str) -> bool:
    term = _term(name)
    return isinstance(term, Term) and term.op in FUNCTIONS


def _slot(name: str) -> tuple[str, str]:
    return "definition", shapes.identity(name)


def _fault(knowledge: Knowledge, text: str) -> str | None:
    return _fault_among(text, densities.declarations(knowledge.about(text)))


@stored
def _fault_among(text: str, declared: tuple[str, ...]) -> str | None:
    try:
        densities.assumed(Scope(), text, declared)
    except UsageError as error:
        return None if translations.can_assume(text) else str(error)
    return None


def _term(text: str, facts: Iterable[Fact] = ()) -> Term | str:
    return _term_under(text, assumed_in(facts))


@stored
def _term_under(text: str, assumptions: tuple[str, ...]) -> Term | str:
    try:
        return read_term(text, scope_under(assumptions))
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
