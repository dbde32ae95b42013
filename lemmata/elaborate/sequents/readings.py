"""The readings of a claim that must agree on its verdict."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import Claim, Term, apply
from ...core.latex import to_latex
from ...core.records import record
from .. import conventions
from . import chance, notations
from .bounds import with_whole_bounds
from .closing import Closing
from .forms import plain_forms
from .refusals import refuse_doubtful_defaults


@record
class Reading:
    claim: Claim
    """As it is written in this reading."""
    closing: Closing
    doubt: str | None = None
    """What sets it apart from the other readings, and how to choose."""
    assume: tuple[str, ...] = ()
    """The assumptions, in LaTeX, that choose it."""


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
    if whole := reading.closing.along_the_integers(reading.claim, holds=True):
        yield _reading(whole, "Say whether the limit runs along the integers or the reals.")
