"""Expectations and integrals of scalar terms in one variable, exact where possible."""

from __future__ import annotations

from ..core import BINDERS, INFINITY, ONE, ZERO, Term, apply, num, rewrite, substitute, sym
from ..core.entries import Law
from . import build

MAX_DEGREE = 24
_MAX_PIECES = 200
Expansion = dict[tuple[int, Term], Term]
"""The coefficient of x^k e^{a x}, by (k, a)."""


def average(term: Term, name: str, law: Law, parameters: tuple[Term, ...]) -> Term:
    """From moments where that is possible, which keeps it exact; else a sum or an integral."""
    if name not in term.free:
        return term
    expansion = _Expander(name, exponentials=law.tilt is not None).of(term)
    if expansion is not None:
        parts = []
        for (k, rate), coefficient in expansion.items():
            weight, tilted = (
                law.tilt(rate, *parameters) if law.tilt and rate != ZERO else (ONE, parameters)
            )
            parts.append(build.mul((coefficient, weight, law.moment(k, *tilted) if k else ONE)))
        return build.add(parts)
    if law.part and (pieces := _two_polynomials(term, name)):
        threshold, *sides = pieces
        return build.add(
            build.mul((coefficient, law.part(k, threshold, above, *parameters)))
            for above, side in zip((False, True), sides, strict=True)
            for (k, _), coefficient in side.items()
            if coefficient != ZERO
        )
    if term.op == "mul":
        constant = [factor for factor in term.args if name not in factor.free]
        if constant:
            varying = build.mul(factor for factor in term.args if name in factor.free)
            return build.mul([*constant, average(varying, name, law, parameters)])
    if term.op == "add" and any(name not in part.free for part in term.args):
        varying = build.add(part for part in term.args if name in part.free)
        constant = [part for part in term.args if name not in part.free]
        return build.add([*constant, average(varying, name, law, parameters)])
    dummy = sym(f"{name}#{sum(node.op in ('sum', 'integral') for node in term.walk())}")
    return law.average(lambda x: substitute(term, {name: x}), dummy, *parameters)


def _two_polynomials(term: Term, name: str) -> tuple[Term, Expansion, Expansion] | None:
    """A threshold, and what the term is below and above it, as for max(x, 0) or 1[x > t]."""
    bends = (found for node in term.walk() if name in node.free and (found := _bend(node)))
    node, switch, *branches = next(bends, (term, ZERO))
    line = _Expander(name, exponentials=False).of(switch) or {}
    slope = line.get((1, ZERO), ZERO)
    if slope.op != "num" or slope == ZERO or any(k > 1 for k, _ in line) or term.has(*BINDERS):
        return None
    below, above = (
        _Expander(name, exponentials=False).of(rewrite(term, lambda n: new if n == node else n))  # noqa: B023
        for new in branches[:: 1 if slope.value > 0 else -1]
    )
    threshold = build.div(build.neg(line.get((0, ZERO), ZERO)), slope)
    return (threshold, below, above) if below and above else None


def _bend(node: Term) -> tuple[Term, Term, Term, Term] | None:
    """The node, a switch, and the node's values where that is negative and positive."""
    op, args = node.op, node.args
    if op in ("max", "min") and len(args) == 2:
        low, high = args if op == "min" else args[::-1]
        return node, build.sub(*args), low, high
    if op == "indicator" and args[0].op in ("lt", "le", "gt", "ge"):
        low, high = (ONE, ZERO) if args[0].op in ("lt", "le") else (ZERO, ONE)
        return node, build.sub(*args[0].args), low, high
    return None


def polynomial_integral(term: Term, name: str, low: Term, high: Term) -> Term | None:
    """The exact integral over a finite range, if the integrand is a polynomial."""
    expansion = _Expander(name, exponentials=False).of(term)
    if expansion is None or INFINITY in (*low.walk(), *high.walk()):
        return None
    parts = []
    for (k, _), coefficient in expansion.items():
        rise = build.sub(*(build.power(end, num(k + 1)) for end in (high, low)))
        parts.append(build.mul((coefficient, build.div(rise, num(k + 1)))))
    return build.add(parts)


class _Expander:
    def __init__(self, name: str, exponentials: bool) -> None:
        self.name, self.exponentials = name, exponentials
        self.done: dict[int, Expansion | None] = {}

    def of(self, term: Term) -> Expansion | None:
        if self.name not in term.free:
            return {(0, ZERO): term}
        if id(term) not in self.done:
            self.done[id(term)] = self._expand(term)
        return self.done[id(term)]

    def _expand(self, term: Term) -> Expansion | None:
        op, args = term.op, term.args
        if op == "sym":
            return {(1, ZERO): ONE}
        if op == "pow" and args[1].op == "num" and args[1].value in range(MAX_DEGREE):
            op, args = "mul", (args[0],) * int(args[1].value)
            if len(args) % 2 == 0 and _is_length(term.args[0]):
                args = term.args[0].args * (len(args) // 2)
        elif op == "div" and self.name not in args[1].free:
            op, args = "mul", (args[0], build.div(ONE, args[1]))
        elif op == "neg":
            op, args = "mul", (args[0], num(-1))
        if op not in ("add", "mul", "exp", "guard"):
            return None
        parts = [part for part in map(self.of, args) if part is not None]
        if len(parts) < len(args):
            return None
        if op == "exp":
            return self._exponential(parts[0])
        if op == "guard":
            needed = [coefficient for part in parts[1:] for coefficient in part.values()]
            parts = [parts[0], {(0, ZERO): apply("guard", ZERO, *needed)}]
        return _product(parts) if op == "mul" else _collected([p for e in parts for p in e.items()])

    def _exponential(self, exponent: Expansion) -> Expansion | None:
        if not self.exponentials or not exponent.keys() <= {(0, ZERO), (1, ZERO)}:
            return None
        return {(0, exponent.get((1, ZERO), ZERO)): apply("exp", exponent.get((0, ZERO), ZERO))}


def _collected(pieces: list[tuple[tuple[int, Term], Term]]) -> Expansion:
    groups: dict[tuple[int, Term], list[Term]] = {}
    for key, coefficient in pieces:
        groups.setdefault(key, []).append(coefficient)
    return {key: build.add(group) for key, group in groups.items()}


def _product(parts: list[Expansion]) -> Expansion | None:
    total: Expansion = {(0, ZERO): ONE}
    for part in parts:
        total = _collected(
            [
                ((i + j, build.add((a, b))), build.mul((c, d)))
                for (i, a), c in total.items()
                for (j, b), d in part.items()
            ]
        )
        if len(total) > _MAX_PIECES or max(k for k, _ in total) > MAX_DEGREE:
            return None
    return total


def _is_length(term: Term) -> bool:
    """The root of a sum of squares, whose square is that sum."""
    inside = term.args[0] if term.op == "sqrt" else ONE
    parts = inside.args if inside.op == "add" else (inside,)
    return all(part.op == "pow" and part.args[1] == num(2) for part in parts)
