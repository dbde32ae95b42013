"""The customary readings that a refutation must survive."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...core import ONE, ZERO, Claim, Result, Term, apply, sym
from ...core.context import base_name
from ...core.latex import to_latex
from ...core.records import record
from .. import conventions
from . import integers, notations
from .closing import Closing
from .customary_names import particular_meanings
from .readings import Reading


@record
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


def objections(reading: Reading, refutation: Result) -> Iterator[Objection]:
    """What stands in the way of refuting the claim at this point."""
    claim, closing = reading.claim, reading.closing
    counterexample = refutation.counterexample.at if refutation.counterexample else {}
    guessed = [d.name for d in claim.declarations if d.origin != "stated"]
    if guessed and refutation.method == "shapes":
        yield Objection(f"The shapes that use shows do not agree; declare {', '.join(guessed)}.")
    yield from map(Objection, _other_statements(claim, closing))
    yield from map(Objection, particular_meanings(claim, closing))
    if guessed:
        yield from _with_named_sizes(claim, closing)
        yield from _with_customary_shapes(claim, closing)
    yield from _with_true_norms(claim)
    yield from _as_congruence(claim)
    yield from _along_the_integers(claim, closing)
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


def _other_statements(claim: Claim, closing: Closing) -> Iterator[str]:
    """What a formula may say besides that it holds at every point."""
    statement, written = claim.statement, closing.written
    is_unconditional = claim.text and statement.op == "ne" and not written.conditions
    if is_unconditional and statement.args[0].free & statement.args[1].free:
        yield "The sides are equal at some points, but it may only deny an identity."
    columns = [n for n in statement.walk() if n.op == "matrix" and n.value == (2, 1)]
    if columns and not written.shapes and conventions.TOTAL.covers(statement.free):
        yield r"A column of two may be a binomial coefficient or the like; write \binom."
    products = (n for n in statement.walk() if n.op == "mul" and written.shapes)
    for first, second in (pair for product in products for pair in pairwise(product.args)):
        if all(len(written.shapes.get(str(part.value), ())) == 1 for part in (first, second)):
            yield "Two vectors in a row may be a segment, a dyad or a dot product; write it out."
    for variable in written.laws if len(statement.free) == 1 else ():
        if apply("eq", variable, apply("transpose", variable)) in claim.assumptions:
            yield f"The law of {to_latex(variable)} may be symmetric; state that as a formula."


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


def _with_customary_shapes(claim: Claim, closing: Closing) -> Iterator[Objection]:
    """What only use shows to be a matrix may be a covariance, or a vector with a capital."""
    from .matrices import fits

    shapes = closing.written.shapes
    names = [d.name for d in claim.declarations if d.origin != "prose" and d.name in shapes]
    matrices = [name for name in names if len(shapes[name]) == 2]
    square = conventions.COVARIANCE.among(k for k in matrices if shapes[k][0] == shapes[k][1])
    if definite := [apply("succ", sym(name), ZERO) for name in sorted(square)]:
        other = Closing(replace(claim, assumptions=(*claim.assumptions, *definite)))
        yield Objection("It holds for a definite matrix.", tuple(map(to_latex, definite)), other)
    if matrices and conventions.OUTCOME.covers(matrices):
        vectors = {_shaped(k, shapes[k]): _shaped(k, shapes[k][:1]) for k in matrices}
        assumptions = tuple(vectors.get(a, a) for a in claim.assumptions)
        other = Closing(replace(claim, assumptions=assumptions))
        if fits(other.written):
            yield Objection("It holds for vectors.", tuple(map(to_latex, vectors.values())), other)


def _shaped(name: str, sizes: tuple[Term, ...]) -> Term:
    return apply("in", sym(name), apply("reals", *sizes))


def _along_the_integers(claim: Claim, closing: Closing) -> Iterator[Objection]:
    """A limit at infinity may be that of a sequence, whatever the letter of its variable."""
    if other := closing.along_the_integers(claim, holds=False):
        assume = tuple(map(to_latex, other.assumptions[len(claim.assumptions) :]))
        doubt = "It fails along the reals, but may hold along the integers."
        yield Objection(doubt, assume, Closing(other))


def _as_congruence(claim: Claim) -> Iterator[Objection]:
    r"""`a = b \mod n` may say that both sides leave one remainder."""
    statement = claim.statement
    if statement.op == "eq" and statement.args[1].op == "mod" and r"\mod" in (claim.text or ""):
        left, right = statement.args
        congruence = apply("eq", apply("mod", left, right.args[1]), right)
        other = Closing(replace(claim, statement=congruence))
        yield Objection(r"It holds as a congruence; write \equiv and \pmod.", (), other)


def _with_true_norms(claim: Claim) -> Iterator[Objection]:
    """The p of a norm is at least 1, if nothing is said of it."""
    exponents = {p for node in claim.statement.walk() if node.op == "norm" for p in node.args[1:]}
    spoken = {name for assumption in claim.assumptions for name in assumption.free}
    free = sorted(p.value for p in exponents if p.op == "sym" and p.value not in spoken)
    if free[1:]:
        yield Objection(f"The exponents {', '.join(free)} may be conjugate; say how they are tied.")
    elif free:
        bound = apply("ge", sym(free[0]), ONE)
        other = Closing(replace(claim, assumptions=(*claim.assumptions, bound)))
        yield Objection("It holds for true norms.", (to_latex(bound),), other, is_narrower=True)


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
