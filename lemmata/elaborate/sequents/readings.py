"""A proof must hold under the most general reading, and a refutation under every customary one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...core import ONE, Claim, Result, Term, apply, sym
from ...core.context import base_name
from ...core.latex import to_latex
from .. import conventions
from . import chance, integers, notations
from .bounds import with_whole_bounds
from .closing import Closing
from .customary_names import particular_meanings
from .forms import plain_forms
from .refusals import refuse_doubtful_defaults


@dataclass(frozen=True, slots=True)
class Reading:
    claim: Claim
    """As it is written in this reading."""
    closing: Closing
    doubt: str | None = None
    """What sets it apart from the other readings, and how to choose."""
    assume: tuple[str, ...] = ()
    """The assumptions, in LaTeX, that choose it."""


@dataclass(frozen=True, slots=True)
class Objection:
    """A customary reading under which a refuted claim might hold."""

    doubt: str
    assume: tuple[str, ...] = ()
    closing: Closing | None = None
    """None if that reading cannot be checked."""
    is_narrower: bool = False
    """It only assumes more, so its counterexample is one under both readings."""
    may_be_empty: bool = False
    """If no point meets what it assumes, it is not what the author meant."""


def _reading(claim: Claim, doubt: str | None, *assume: Term) -> Reading:
    return Reading(claim, Closing(claim), doubt, tuple(map(to_latex, assume)))


def readings_of(claim: Claim) -> list[Reading]:
    """Those that must agree on a verdict. Raises `Unsupported`, with what to declare."""
    found = []
    for statement in (claim.statement, *claim.readings):
        form = claim if statement is claim.statement else replace(claim, statement=statement)
        while form.statement.op == "implies":
            premise, conclusion = form.statement.args
            assumptions = (*form.assumptions, apply("premise", premise))
            form = replace(form, statement=conclusion, assumptions=assumptions)
        reading = _reading(chance.with_ties_solved(form), claim.ambiguity)
        refuse_doubtful_defaults(reading.claim, reading.closing)
        forms, doubt = plain_forms(reading.claim, reading.closing)
        if forms:
            found += [_reading(plain, claim.ambiguity or doubt) for plain in forms]
        else:
            found += _with_other_types(reading)
    return found


def _with_other_types(reading: Reading) -> Iterator[Reading]:
    claim, closing = reading.claim, reading.closing
    has_arrays = closing.written.shapes or closing.written.entry_shapes
    if has_arrays and claim.statement.free - closing.declared - closing.integers:
        from .matrices import with_arrays_by_use

        if typed := with_arrays_by_use(claim, closing):
            reading = _reading(typed, reading.doubt)
            claim, closing = reading.claim, reading.closing
    found = [reading]
    if any(name in conventions.CAPITAL for name in claim.statement.free - closing.declared):
        from .matrices import as_matrices

        if matrices := as_matrices(claim, closing):
            found.append(_reading(matrices.claim, matrices.doubt, *matrices.shapes))
    found += [_reading(*rival) for rival in notations.rivals(claim, closing.written)]
    if found[1:]:
        from .matrices import fits

        # Nobody means a reading whose shapes cannot agree, if there is one whose shapes can.
        found = [other for other in found if fits(other.closing.written)] or found
    yield from found
    if noise := chance.possible_noise(claim, closing):
        names = ", ".join(to_latex(law.args[0]) for law in noise)
        doubt = f"{names} may be random; give a law, or assume a constant."
        yield _reading(replace(claim, assumptions=(*claim.assumptions, *noise)), doubt, *noise)


def reservations(reading: Reading) -> Iterator[Reading]:
    """Further readings, which matter only if the claim holds in this one."""
    if rounded := with_whole_bounds(reading.claim, reading.closing):
        yield _reading(rounded, "A bound may be a fraction; assume that it is whole, or round it.")


def objections(reading: Reading, refutation: Result) -> Iterator[Objection]:
    """What stands in the way of refuting the claim at this point."""
    claim, closing = reading.claim, reading.closing
    counterexample = refutation.counterexample.at if refutation.counterexample else {}
    guessed = [d.name for d in claim.declarations if d.origin != "stated"]
    if guessed and refutation.method == "shapes":
        yield Objection(f"The shapes that use shows do not agree; declare {', '.join(guessed)}.")
    yield from map(Objection, particular_meanings(claim, closing))
    yield from _with_named_sizes(claim, closing) if guessed else ()
    for other, doubt in notations.rarer_rivals(claim, closing.written):
        yield Objection(doubt, (), Closing(other))
    whole = _customary_integers(closing)
    names = [str(base_name(element)) for element in whole]
    members = [apply("in", element, Term("integers")) for element in whole]
    members += [apply("ge", element, ONE) for element in whole]
    chosen = [node for node in claim.statement.walk() if node.op == "binomial"] if whole else []
    orders = [Term("ge", node.args) for node in chosen if set(node.args) <= set(whole)]
    is_met = not orders and all(counterexample.get(k, "").lstrip("0").isdigit() for k in names)
    if general := tuple(map(to_latex, closing.doubted)):
        doubt = "An assumption may be about one value or about all."
        yield Objection(doubt, general, Closing(claim, strongest=True), is_narrower=True)
    if whole and (general or not is_met):
        narrowed = replace(claim, assumptions=(*claim.assumptions, *members, *orders))
        doubt = f"It holds for positive integers {', '.join(names)}, but not for all real ones."
        assume = (*(rf"{to_latex(k)} \in \mathbb{{N}}^+" for k in whole), *map(to_latex, orders))
        is_bounded = any(not c.free.isdisjoint(names) for c in closing.written.conditions)
        strongest = Closing(narrowed, strongest=True)
        yield Objection(doubt, (*assume, *general), strongest, True, is_bounded)


def _with_named_sizes(claim: Claim, closing: Closing) -> Iterator[Objection]:
    """A letter of the claim may be the size that nobody gave."""
    from .matrices import made_up_sizes, with_size

    made_up = made_up_sizes(claim)
    numbers = claim.statement.free - closing.written.dimensions - closing.written.shapes.keys()
    for name in sorted(numbers) if made_up else ():
        if name in conventions.LENGTH:
            other = with_size(claim, made_up, sym(name))
            assume = tuple(to_latex(a) for a in other.assumptions if a not in claim.assumptions)
            yield Objection(f"{name} may be the size.", assume, Closing(other))


def _customary_integers(closing: Closing) -> list[Term]:
    """The undeclared symbols and sequences that a reader would take for positive integers."""
    statement = closing.statement
    counted = dict(integers.counted(statement))
    likely = {name for name in statement.free if name in conventions.WHOLE or name in counted}
    if not likely or closing.written.complexes:  # there orders and exponents are seldom integers
        return []
    by_use = (closing.integers & counted.keys()) - closing.declared - closing.sizes
    likely &= closing.may_be_integers() | by_use - closing.written.indices
    entries = {base_name(node): node for node in statement.walk() if node.op == "index"}
    return [_any_entry(entries[name]) if name in entries else sym(name) for name in sorted(likely)]


def _any_entry(entry: Term) -> Term:
    letters = (sym("u" + "'" * k) for k in range(len(entry.args) - 1))
    return apply("index", entry.args[0], *letters)
