"""Assumptions, in formulas, in words or as declarations, as single syntax trees."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from ...core import ZERO, Term, apply, sym
from ...core.meanings import Dialect
from ...core.vocabulary import PROPERTIES
from ...syntax.formulas import memory
from ...syntax.formulas.conditions import read_conditions
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.parser import Parser
from ...syntax.formulas.properties import facts_of
from ...syntax.formulas.reading import Reading
from ...syntax.formulas.tokens import Token
from .. import conventions
from .dialects import EVERYTHING, cued_by
from .theories import general_kinds

_NOUNS = {
    "random": "random", "vector": "vector", "vectors": "vector", "matrix": "matrix",
    "matrices": "matrix", "function": "function", "functions": "function",
}  # fmt: skip
SHARED = "Q_{"
"""Begins the name of the law of variables that are said to be identically distributed."""
LOOSE = "loose"
"""Marks a shape, law or function that words imply. One that is spelt out takes its place."""


def conditions_in(text: str, tokens: Sequence[Token], reading: Reading) -> list[Term]:
    """Raises `Unreadable`. Notation that only a theory knows is tried last."""

    def parsed(kinds: frozenset[str]) -> list[Term]:
        own = replace(reading, general=kinds | {"property"})
        try:
            return memory.parsed(read_conditions, text, tokens, own)
        finally:
            reading.consulted |= own.consulted

    def usual() -> list[Term]:
        texts = {token.text for token in tokens}
        try:
            terms = parsed(frozenset())
        except Unreadable as error:
            try:
                terms = parsed(general_kinds() | ({"space"} if "in" in texts else set()))
            except Unreadable:
                raise error from None
        return [part for term in terms for part in _single(term, text)]

    def taken(dialects: list[Dialect]) -> list[Term]:
        with suppress(Unreadable):
            return _taken(parsed(EVERYTHING), dialects, text) if dialects else []
        with suppress(Unreadable):  # a chain with dots in it
            whole = Parser(text, tokens, replace(reading, general=EVERYTHING)).statement()
            return [whole] if whole.has("elided") and any(d.takes(whole) for d in dialects) else []
        return []

    cued = cued_by([text])
    try:
        return taken([d for d in cued if d.overrides and re.search(d.overrides, text)]) or usual()
    except Unreadable:
        if found := taken(cued):
            return found
        raise


def _taken(terms: list[Term], dialects: list[Dialect], text: str) -> list[Term]:
    """The conditions, if a dialect has a use for some, which stay as they are written."""
    taken = [term for term in terms if any(dialect.takes(term) for dialect in dialects)]
    if not taken or any(term.has("unread") for term in terms):
        return []
    return [part for term in terms for part in ([term] if term in taken else _single(term, text))]


def _single(term: Term, text: str) -> Iterator[Term]:
    if term.op == "and":
        yield from (part for conjunct in term.args for part in _single(conjunct, text))
    elif term.op == "property" and (term.value not in PROPERTIES.common or term.span):
        yield from (part for fact in _in_words(term, text) for part in _single(fact, text))
    elif term.op == "in" and term.args[0].op == "apply" and term.args[1].op == "reals":
        head, *arguments = term.args[0].args  # w(t) \in R^d
        domains = (UNKNOWN for _ in arguments)
        is_plain = term.args[1].args and not any(term.args[0].value)
        yield (
            apply("function", head, term.args[1], *domains, value=len(arguments))
            if is_plain
            else term
        )
    elif term.op == "forall" and any(inner.op == "property" for inner in term.walk()):
        raise Unreadable("a property in words cannot be quantified", text, term.span)
    else:
        yield term


def _in_words(node: Term, text: str) -> Iterator[Term]:
    subjects, parameters = node.args[0].args, list(node.args[1:])
    said = node.value.replace("-", " ").strip(" ,")
    if within := re.search(r"\b(?:with values |taking values )?in #$", said):
        space = _numbers(parameters.pop(), text)
        yield from (apply("in", subject, space) for subject in subjects)
        said = said[: within.start()]
    for phrase in sorted(PROPERTIES.common, key=len, reverse=True):
        if found := re.search(rf"(?<!\S){re.escape(phrase)}(?!\S)", said):
            first = said.count("#", 0, found.start())
            own = [parameters.pop(first) for _ in range(phrase.count("#"))]
            for subject in subjects:
                yield from _being(PROPERTIES[phrase].subject, subject)
                yield Term("property", (Term("tuple", (subject,)), *own), phrase)
            said = f"{said[: found.start()]} {said[found.end() :]}"
    is_listed = bool(subjects[1:]) and not conventions.CAPITAL.among(s.value for s in subjects)
    if is_listed and (right := re.search(r"\bortho(?:gonal|normal)\b", said)):
        yield from (apply("eq", apply("inner", *pair), ZERO) for pair in combinations(subjects, 2))
        said = said.replace(right[0], "unit" * (right[0] == "orthonormal"))
    parity = re.search(r"\b(?:even|odd)\b", said)
    if parity and ("function" in said or conventions.MAP.covers(s.value for s in subjects)):
        yield from (fact for subject in subjects for fact in _with_parity(subject, parity[0]))
        said = said.replace(parity[0], "")
    facts = facts_of(Term("property", node.args[:1], said))
    if facts is None:
        word = next(w for w in said.split() if facts_of(Term("property", node.args[:1], w)) is None)
        raise Unreadable(f'cannot read "{word}": state it as a formula', text, node.span)
    nouns = [_NOUNS[word] for word in said.split() if word in _NOUNS]
    nouns += ["function"] * (said in ("smooth", "differentiable"))  # as every function tried is
    if not (facts or nouns or said != node.value):
        raise Unreadable("this is not a condition", text, node.span)
    yield from (fact for noun in nouns for subject in subjects for fact in _being(noun, subject))
    if {"hermitian", "unitary"} & set(said.lower().split()):
        space = apply("complexes", UNKNOWN, UNKNOWN)
        yield from (apply("in", subject, space, value=LOOSE) for subject in subjects)
    for fact in facts:
        if fact.op == "independent":
            alike = subjects[0] if fact.value == "iid" else None
            yield from (_drawn(subject, alike) for subject in subjects)
        yield fact


def _with_parity(function: Term, parity: str) -> Iterator[Term]:
    u = sym("u")
    mirrored, value = (apply("apply", function, x, value=(0,)) for x in (-u, u))
    yield apply("function", function, value=1)
    yield apply("forall", apply("eq", mirrored, value if parity == "even" else -value), u)


def _numbers(space: Term, text: str) -> Term:
    r"""`\mathbb{R}^{m \times n}` after "in"."""
    base, sizes = (space.args[0], space.args[1:]) if space.op == "pow" else (space, ())
    op = {r"\mathbb{R}": "reals", r"\mathbb{C}": "complexes"}.get(base.value)
    if not op:
        raise Unreadable("cannot read this set", text, space.span)
    return Term(op, sizes[0].args if sizes and sizes[0].op == "mul" and sizes[0].value else sizes)


def _being(noun: str, subject: Term) -> Iterator[Term]:
    if noun == "random":
        yield _drawn(subject)
    elif noun == "function":
        yield apply("function", subject, value=1)
    elif noun != "any":
        sizes = (UNKNOWN,) * (1 + (noun == "matrix"))
        yield apply("in", subject, apply("reals", *sizes), value=LOOSE)


def _drawn(variable: Term, alike: Term | None = None) -> Term:
    """Any law. Each member of a family has its own, unless they are said to be alike."""
    named = alike or variable
    head, *indices = named.args if named.op in ("sub", "index") else (named,)
    below = [str(k.value) for k in indices if not (alike and k.op == "sym")]
    name = (SHARED if alike else "P_{") + ",".join([str(head.value), *below]) + "}"
    return apply("sim", variable, Term("law", (), name), value=LOOSE)
