"""Symbols that are random although no law is given for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import Claim, Term, apply, fresh, substitute, sym
from ...core.context import base_name, covers
from ...core.latex import to_latex
from ...core.quantifiers import strip_for_all, subscript_letters
from ...core.sequent import is_typing
from ...kernel.numbers import Unsupported
from .. import conventions
from .closing import Closing

_MOMENTS = ("expect", "variance", "covariance")


def _outside(term: Term, ops: tuple[str, ...]) -> set[str]:
    """The symbols that stand somewhere outside all of these operations."""
    if not term.has(*ops):
        return set(term.free)
    parts = () if term.op in ops else term.args
    return set().union(*(_outside(part, ops) for part in parts)) & term.free


def _averaged(statement: Term) -> set[str]:
    moments = (node for node in statement.walk() if node.op in _MOMENTS)
    return {name for moment in moments for name in moment.free} & statement.free


def with_ties_solved(claim: Claim) -> Claim:
    """A symbol that an equation ties to a random one is random: its value is put in for it."""
    if not claim.statement.has(*_MOMENTS):
        return claim
    laws = [a for a in claim.assumptions if a.op == "sim"]
    random = {base_name(law.args[0]) for law in laws}
    fixed = {name for law in laws for name in law.args[1].free}
    for assumption in claim.assumptions:
        equation = strip_for_all(assumption.args[0] if assumption.op == "premise" else assumption)[
            1
        ]
        names = _outside(equation, _MOMENTS) if equation.op == "eq" else set()
        if names.isdisjoint(random):
            continue
        for entry in (n for n in equation.walk() if n.op == "index" and base_name(n) in random):
            if not any(covers(law.args[0], entry) for law in laws):
                raise Unsupported(f"{to_latex(entry)} is tied to a random variable, but has no law")
        tied = names - fixed - subscript_letters(equation) - random
        if len(tied) > 1 or len(names & random) > 1:
            ends = (b for n in equation.walk() if n.op in ("sum", "prod") for b in n.args[2:4])
            tied -= {name for end in ends for name in end.free}
            tied = {name for name in tied if name not in conventions.PARAMETER}
        links = (a.free for a in claim.assumptions if a.op == "eq" and a is not assumption)
        if tied.isdisjoint(_averaged(claim.statement).union(*links)):
            continue
        value = _solved(sym(min(tied)), *equation.args) if len(tied) == 1 else None
        if value is None or equation is not assumption:
            raise Unsupported(f"{min(tied)} is tied to a random variable; define it with :=")
        values = {min(tied): value}
        others = (a for a in claim.assumptions if a is not equation and not _types(a, min(tied)))
        assumptions = tuple(substitute(a, values) for a in others)
        statement = substitute(claim.statement, values)
        return with_ties_solved(replace(claim, statement=statement, assumptions=assumptions))
    return claim


def _types(assumption: Term, name: str) -> bool:
    is_member = assumption.op == "in" and assumption.args[0] == sym(name)
    return is_member and assumption.args[1].op in ("reals", "complexes")


def _solved(unknown: Term, left: Term, right: Term) -> Term | None:
    """Its value, if it occurs once, and only in sums and multiples."""
    left, right = (left, right) if unknown.free <= left.free else (right, left)
    if unknown.free <= right.free:
        return None
    if left == unknown:
        return right
    holding = [part for part in left.args if unknown.free <= part.free]
    rest = [part for part in left.args if not unknown.free <= part.free]
    if len(holding) != 1:
        return None
    if left.op in ("add", "neg"):
        return _solved(unknown, holding[0], right - apply("add", *rest) if rest else -right)
    if left.op in ("mul", "div") and all(part.op == "num" and part.value for part in rest):
        if left.op == "mul":
            return _solved(unknown, holding[0], right / apply("mul", *rest))
        return _solved(unknown, holding[0], right * rest[0]) if rest[0] is left.args[1] else None
    return None


def possible_noise(claim: Claim, closing: Closing) -> tuple[Term, ...]:
    """A law for each undeclared symbol that is written like a random one and only averaged."""
    statement = claim.statement
    return tuple(_noise(claim, closing)) if statement.has(*_MOMENTS) else ()


def _noise(claim: Claim, closing: Closing) -> Iterator[Term]:
    statement = claim.statement
    mentioned = {name for a in claim.assumptions for name in a.free}
    typed = (a for a in claim.assumptions if a.op == "sim" or is_typing(a))
    spoken = closing.sizes.union(closing.written.indices, *(a.free for a in typed))
    random = [base_name(variable) for variable in closing.written.laws]
    are_small = any(name not in conventions.CAPITAL for name in random)
    taken = {str(law.value) for law in closing.written.laws.values()}
    unseen = _outside(statement, ("indicator",)) - _outside(statement, _MOMENTS) - spoken
    parameters = {name for law in closing.written.laws.values() for name in law.free}
    estimates = {rf"\hat{{{name}}}" for name in parameters} & _averaged(statement) - spoken
    stems = {conventions.undecorated(name) for name in random if name}
    for name in sorted(unseen | estimates):
        is_like_the_others = (are_small and name in conventions.VARIABLE) or name in stems
        is_noise = name in conventions.NOISE and name not in mentioned
        if is_noise or is_like_the_others or name in conventions.OUTCOME:
            entries = (n for n in statement.walk() if n.op == "index" and base_name(n) == name)
            taken.add(law := fresh("Q", taken))
            yield apply("sim", next(entries, sym(name)), Term("law", (), law))
