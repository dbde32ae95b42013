"""Constructors for scalar terms that fold exact constants, without ever widening a domain."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from ..core import FALSE, ONE, TRUE, ZERO, Term

_MAX_FOLDED_BITS = 4096
COMPARE = {
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "gt": lambda a, b: a > b,
    "ge": lambda a, b: a >= b,
}


def _number(value: Fraction) -> Term:
    return Term("num", (), value)


def add(terms: Iterable[Term]) -> Term:
    total = None
    rest = []
    for term in terms:
        if term.op != "num":
            rest.append(term)
        else:
            total = term.value if total is None else total + term.value
    if total:
        rest.append(_number(total))
    if len(rest) > 1:
        return Term("add", tuple(rest))
    return rest[0] if rest else ZERO


def mul(terms: Iterable[Term]) -> Term:
    product = None
    rest = []
    for term in terms:
        if term.op != "num":
            rest.append(term)
        else:
            product = term.value if product is None else product * term.value
    if product is not None and product != 1:
        # Zero times something undefined stays undefined.
        if product == 0 and all(term.op == "sym" for term in rest):
            return ZERO
        rest.insert(0, _number(product))
    if len(rest) > 1:
        return Term("mul", tuple(rest))
    return rest[0] if rest else ONE


def neg(term: Term) -> Term:
    return _number(-term.value) if term.op == "num" else Term("neg", (term,))


def sub(left: Term, right: Term) -> Term:
    return add((left, neg(right)))


def div(top: Term, bottom: Term) -> Term:
    if top.op == bottom.op == "num" and bottom.value:
        return _number(top.value / bottom.value)
    return top if bottom == ONE else Term("div", (top, bottom))


def power(base: Term, exponent: Term) -> Term:
    if exponent == ONE:
        return base
    if base.op == exponent.op == "num" and base.value and exponent.value.denominator == 1:
        bits = base.value.numerator.bit_length() + base.value.denominator.bit_length()
        if bits * abs(exponent.value) <= _MAX_FOLDED_BITS:
            return _number(base.value**exponent.value.numerator)
    return Term("pow", (base, exponent))


def compare(op: str, left: Term, right: Term) -> Term:
    if left.op == right.op == "num":
        return TRUE if COMPARE[op](left.value, right.value) else FALSE
    if left.op == "sym" and left == right and op in ("eq", "ne"):
        return TRUE if op == "eq" else FALSE
    return Term(op, (left, right))


def every(conditions: Iterable[Term]) -> Term:
    return _connect("and", conditions, TRUE, FALSE)


def some(conditions: Iterable[Term]) -> Term:
    return _connect("or", conditions, FALSE, TRUE)


def _connect(op: str, conditions: Iterable[Term], neutral: Term, absorbing: Term) -> Term:
    parts = tuple(c for c in conditions if c != neutral)
    if absorbing in parts:
        return absorbing
    if len(parts) > 1:
        return Term(op, parts)
    return parts[0] if parts else neutral


def negate(condition: Term) -> Term:
    if condition.op in ("true", "false"):
        return FALSE if condition == TRUE else TRUE
    return Term("not", (condition,))


def conjuncts(condition: Term) -> list[Term]:
    if condition.op == "and":
        return [part for argument in condition.args for part in conjuncts(argument)]
    return [] if condition == TRUE else [condition]
