"""The shapes of vectors and matrices: those declared, and those that other assumptions imply."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import LAWS, ONE, Term, apply, sym
from ...core.context import base_name
from ...core.quantifiers import strip_for_all
from ...core.vocabulary import PROPERTIES
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.errors import Unreadable
from .. import conventions

if TYPE_CHECKING:
    from .resolve import Resolver


def is_shape(term: Term) -> bool:
    return term.op == "in" and term.args[1].op in ("reals", "complexes")


def learn_shapes(r: Resolver) -> dict[int, list[Term]]:
    """Fill in `r.shapes`. Returns the declarations that each condition implies, by its position.

    What cannot be read is passed over here, and reported if the claim turns out to need it.
    """
    conditions = [replace(c, term=strip_for_all(c.term)[1]) for c in r.facts.conditions]
    for condition in conditions:
        if is_shape(condition.term) and condition.term.args[1].args:
            with suppress(Unreadable):
                element, where = r.formula(condition).args
                _record(r, element, where.args)
    implied: dict[int, list[Term]] = {}
    for position, condition in enumerate(conditions):
        term = condition.term
        entry = PROPERTIES.common.get(term.value) if term.op == "property" else None
        if (
            entry
            and entry.is_sized_by_parameter
            and (sizes := r.shapes.arrays.get(term.args[1].value))
        ):
            (subject,) = term.args[0].args
            if subject.op == "sym" and not r.shapes.of(subject):
                implied[position] = [_record(r, subject, sizes[:1])]
                r.facts.declared.add(subject.value)
                r.facts.unsized = [pair for pair in r.facts.unsized if pair[0] != subject]
    for wanted in ("sim", "succ", "succeq", "eq"):
        for position, condition in enumerate(conditions):
            if condition.term.op == wanted and condition.text:
                with suppress(Unreadable):
                    term = condition.term
                    found = (
                        _of_law(r, r.formula(condition)) if wanted == "sim" else _square(r, term)
                    )
                    implied[position] = [_record(r, *declared) for declared in found]
    return implied


def _record(r: Resolver, element: Term, sizes: tuple[Term, ...]) -> Term:
    if name := base_name(element):
        r.shapes.declare(name, tuple(map(without_spans, sizes)), element.op == "index")
        r.facts.reals.add(name)
    return apply("in", element, apply("reals", *sizes))


def _of_law(r: Resolver, law: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    """In `x \\sim N(m, S)`, the size of any one of the three is that of the others."""
    if law.args[1].value in LAWS and LAWS[law.args[1].value].entries:
        pair = (law.args[0], law.args[1].args[-1])
        size = next((shape[0] for shape in map(r.shapes.of, pair) if shape), sym("K"))
        return [(part, (size,)) for part in pair if base_name(part) and not r.shapes.of(part)]
    if law.args[1].value != "normal":
        return []
    parts = (law.args[0], *law.args[1].args)
    sizes = [shape[0] for shape in map(r.shapes.of, parts) if shape and shape[0] != UNKNOWN]
    as_vector = any(claim.term.has("marked", "norm", "inner") for claim in r.facts.claims)
    if not sizes and (as_vector or r.shapes.arrays) and _may_be_vector(r, law):
        sizes = _only_size(r)
    return [
        (part, (sizes[0],) * rank)
        for part, rank in zip(parts, (1, 1, 2), strict=True)
        if sizes
        and (name := base_name(part))
        and not r.shapes.of(part)
        and name not in r.facts.reals
    ]


def _may_be_vector(r: Resolver, law: Term) -> bool:
    r"""Only a vector has the variance I or `\Sigma`."""
    variance = law.args[1].args[1]
    return variance.has("identity") or (
        variance.op == "sym"
        and r"\Sigma" in variance.value
        and variance.value not in r.facts.declared
    )


def _square(r: Resolver, raw: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    """`S \\succ 0` and `S = S^\\top` make S square, of the only size that there is."""
    left, right = raw.args
    if raw.op == "eq":
        applies = right.op == "marked" and right.args[0] == left and right.value in ("T", r"\top")
    else:
        applies = right.op == "num"
    facts = r.facts
    if (
        not applies
        or left.op != "sym"
        or left.value in {*facts.reals, *facts.complexes, *facts.definitions}
    ):
        return []
    return [(left, (size, size)) for size in _only_size(r)]


def _only_size(r: Resolver) -> list[Term]:
    sizes = {n for shape in (*r.shapes.arrays.values(), *r.shapes.entries.values()) for n in shape}
    if not sizes and not conventions.LENGTH.among(r.facts.usage.variables | r.facts.usage.sizes):
        sizes = {sym("n")}
    return list(sizes - {ONE}) if len(sizes - {ONE}) == 1 else []


def without_sizes(law: Term) -> Term:
    """Once the variable has its shape, a variance that is the identity needs none."""
    return law.with_args(tuple(Term(a.op) if a.op == "identity" else a for a in law.args))
