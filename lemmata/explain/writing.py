"""Arithmetic on terms that gives what an author would write: `2x` doubled is `4x`."""

from __future__ import annotations

from fractions import Fraction

from ..core import ONE, Term, num


def written_op(term: Term) -> str:
    """The operation as the author sees it: the use of a definition is one closed piece."""
    for part in term.args:
        if part.span:
            return term.op
    return "sym" if term.span and term.args else term.op


def negated(term: Term) -> Term:
    if written_op(term) == "neg":
        return term.args[0]
    if written_op(term) == "num" and term.value < 0:
        return num(-term.value)
    if written_op(term) in ("mul", "div") and written_op(term.args[0]) == "neg":
        return Term(written_op(term), (term.args[0].args[0], *term.args[1:]))
    return Term("neg", (term,))


def literal(term: Term) -> Fraction | None:
    """The value of a number written with signs and one fraction bar at most."""
    if term.op == "num":
        return term.value  # type: ignore[no-any-return]
    if term.op not in ("neg", "div") or term.free or written_op(term) == "sym":
        return None
    parts = [p for p in map(literal, term.args) if p is not None]
    if term.op == "neg" and parts:
        return -parts[0]
    return parts[0] / parts[1] if len(parts) == 2 and parts[1] else None


def number(value: Fraction) -> Term:
    if value < 0:
        return -number(-value)
    return num(value) if value.denominator == 1 else num(value.numerator) / value.denominator


def shifted(term: Term, amount: Fraction | int) -> Term:
    """`term + amount`, merged with a constant that is there already."""
    if (value := literal(term)) is not None:
        return number(value + amount)
    parts = list(term.args) if written_op(term) == "add" else [term]
    place = next((k for k, part in enumerate(parts) if literal(part) is not None), len(parts))
    total = Fraction(amount) + sum(literal(part) or 0 for part in parts[place : place + 1])
    parts[place : place + 1] = [number(total)] if total else []
    return parts[0] if len(parts) == 1 else Term("add", tuple(parts))


def times(factor: Term, term: Term) -> Term:
    if written_op(term) == "neg":
        return -times(factor, term.args[0])
    if term == ONE:
        return factor
    if written_op(term) == "div":
        return times(factor, term.args[0]) / term.args[1]
    parts = [*(factor.args if written_op(factor) == "mul" else [factor])]
    parts += term.args if written_op(term) == "mul" else [term]
    return Term("mul", tuple(sorted(parts, key=lambda part: part.op != "num")))


def over(term: Term, divisor: Term) -> Term:
    return (
        term.args[0] / times(divisor, term.args[1]) if written_op(term) == "div" else term / divisor
    )


def scaled(term: Term, factor: Fraction) -> Term:
    if (value := literal(term)) is not None:
        return number(value * factor)
    if factor < 0:
        return negated(scaled(term, -factor))
    if written_op(term) == "mul" and (own := literal(term.args[0])) and own * factor % 1 == 0:
        rest = term.args[1] if len(term.args) == 2 else Term("mul", term.args[1:])
        return scaled(rest, own * factor)
    if factor.numerator != 1:
        term = times(num(factor.numerator), term)
    return term if factor.denominator == 1 else over(term, num(factor.denominator))


def plus(term: Term, extra: Term) -> Term:
    return Term("add", (*(term.args if written_op(term) == "add" else (term,)), extra))
