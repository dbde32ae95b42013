"""Finite sums and products: linear in their bodies, with canonical names for their indices."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import fmpq_poly

from ...core import INFINITY, LAWS, ONE, TRUE, ZERO, Term, apply, substitute, sym
from .algebra import Atom, Form, GiveUp, summands
from .domains import free_index, is_total
from .elementary import exp
from .functions import power
from .signs import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, is_definite

if TYPE_CHECKING:
    from .case import Case

MAX_WRITTEN_OUT = 200
MAX_PEELED = 4
MAX_INDICES = 4
_WAVES = frozenset({"exp", "cos", "sin", "parity"})


def normalise(case: Case, term: Term) -> Form:
    body, variable, first, last, *condition = term.args
    if INFINITY in apply("add", first, last).walk():
        return case.opaque(term)
    neutral = ZERO if term.op == "sum" else ONE
    if condition:
        body = apply("cases", condition[0], body, TRUE, neutral)
    low, high = case.form(first), case.form(last)
    if not (low.is_integer and high.is_integer):
        return case.opaque(term)

    def joined(start: Form, places: Sequence[Form]) -> Form:
        parts = [case.form(substitute(body, {variable.value: k.term})) for k in places]
        return sum(parts, start) if term.op == "sum" else math.prod(parts, start=start)

    span = high - low
    if span.constant is not None and span.constant < MAX_WRITTEN_OUT:
        return joined(case.form(neutral), [low + k for k in range(int(span.constant) + 1)])
    if case.sign(span) == NEGATIVE:
        return case.form(neutral)
    if not case.sign(span) <= NONNEGATIVE:
        case.wish(span + 1)
        return case.opaque(Term(term.op, (body, variable, low.term, high.term)))
    offset = int(high.offset)
    if 0 < offset + case.greatest(("end", high - offset), -offset) <= MAX_PEELED:
        return joined(case.form(Term(term.op, (body, variable, first, (high - 1).term))), [high])
    case.methods["linearity of sums"] = None
    (name,) = _names(case, [(low, high)], case.dependencies(term))
    inner = case.form(substitute(body, {variable.value: sym(name)}))
    if term.op == "prod":
        return _product(case, inner, (name,))
    closed = _by_binomial_theorem(case, inner, name)
    return _sum(case, inner, (name,)) if closed is None else closed


def _by_binomial_theorem(case: Case, body: Form, name: str) -> Form | None:
    """The sum of binomial(n, k) k^m c r^k, for k from 0 or 1 to n."""
    k, (low, n) = case.form(sym(name)), case.ranges[name]
    if low.constant not in (0, 1) or not k.atom or all(a.op != "rgamma" for a in body.atoms):
        return None
    rest = body / case.form(apply("binomial", n.term, k.term))
    degree = max(rest.degree(k.atom), 0)
    rest, remainder = rest.split(k.atom, degree)
    anywhere = free_index(case)
    at = [substitute(rest.term, {name: place}) for place in (ZERO, anywhere, anywhere + 1)]
    moving = (atom.op for atom in rest.atoms if name in atom.free)
    if remainder or not _WAVES.issuperset(moving) or not is_total(case, at[1]):
        return None
    first, this, following = map(case.form, at)
    if not case.is_nonzero(this) or anywhere.value in (ratio := following / this).free:
        return None
    total = power(case, 1 + ratio, n)
    if degree:
        if not case.is_nonzero(1 + ratio):
            return None
        total *= case.form(LAWS["binomial"].moment(degree, n.term, (ratio / (1 + ratio)).term))
    case.methods["the binomial theorem"] = None
    return first * (total if degree else total - low)


def _names(
    case: Case, ranges: Sequence[tuple[Form, Form]], taken: frozenset[str]
) -> tuple[str, ...]:
    """The first indices over these ranges, none empty, that are not taken."""
    names: list[str] = []
    for low, high in ranges:
        candidates = (f"#{low.key}..{high.key}#{k}" for k in itertools.count())
        name = next(n for n in candidates if n not in taken and n not in names)
        names.append(name)
        if name not in case.ranges:
            case.ranges[name] = (low, high)
            case.integers.add(name)
            case.learn(case.form(sym(name)) - low, NONNEGATIVE)
            case.learn(high - case.form(sym(name)), NONNEGATIVE)
    return tuple(names)


def count(case: Case, names: Sequence[str]) -> Form:
    return math.prod((case.ranges[n][1] - case.ranges[n][0] + 1 for n in names), start=case.one)


def separate(case: Case, body: Form, names: frozenset[str]) -> dict[Form, Form]:
    """The body as a combination of monomials in `names`, with coefficients free of them."""
    moving = case.one
    for factor, times in case.factors(body.denominator)[1]:
        moving *= factor**times if factor.free & names else case.one
    scale = moving / body.denominator
    groups: dict[Form, Form] = {}
    for coefficient, unit in summands(body.numerator / moving):
        for inner, powers in unit.monomials:
            fixed = case.power_product([(a, k) for a, k in powers if not a.free & names])
            key = case.power_product([(a, k) for a, k in powers if a.free & names])
            key /= unit.denominator
            groups[key] = groups.get(key, case.zero) + fixed * (coefficient * inner)
    return {key: weight * scale for key, weight in groups.items() if weight}


def _sum(case: Case, body: Form, names: tuple[str, ...]) -> Form:
    total = case.zero
    for unit, weight in separate(case, body, frozenset(names)).items():
        used = tuple(name for name in names if name in unit.free)
        weight *= count(case, [name for name in names if name not in used])
        total += weight * (_sum_of_monomial(case, unit, used) if used else unit)
    return total


def _sum_of_monomial(case: Case, unit: Form, names: tuple[str, ...]) -> Form:
    for atom in (a for a in unit.atoms if unit.degree(a) > 0 and a.free & set(names)):
        if atom.op == "eq" and (picked := _pick(case, unit, atom, names)) is not None:
            return picked
        if atom.op == "sum" and not any(e.free & set(names) for e in _ends(case, atom.value)):
            inner = _names(case, [case.ranges[n] for n in atom.value], unit.free)
            body = unit.split(atom)[0] * _renamed(case, atom.args[0], atom.value, inner)
            return _sum(case, body, names + inner)
    index = case.form(sym(names[0]))
    if len(names) == 1 and index.atom and unit == index ** max(unit.degree(index.atom), 0):
        return _sum_of_powers(case, unit.degree(index.atom), *case.ranges[names[0]])
    return _canonical(case, "sum", unit, names)


def _ends(case: Case, names: Sequence[str]) -> list[Form]:
    return [end for name in names for end in case.ranges[name]]


def _pick(case: Case, unit: Form, delta: Atom, names: tuple[str, ...]) -> Form | None:
    """Kronecker's delta picks one term, if that is within the range."""
    for name in names:
        index, (low, high) = case.form(sym(name)), case.ranges[name]
        for place in (index - delta.args[0], index + delta.args[0]):
            if name in place.free or not place.is_integer:
                continue
            if case.sign(place - low) | case.sign(high - place) <= NONNEGATIVE:
                value = case.form(substitute(unit.term, {name: place.term}))
                return _sum(case, value, tuple(n for n in names if n != name))
    return None


def _sum_of_powers(case: Case, degree: int, low: Form, high: Form) -> Form:
    coefficients = enumerate(fmpq_poly.bernoulli_poly(degree + 1).coeffs())
    terms = (((high + 1) ** k - low**k) * Fraction(str(c)) for k, c in coefficients)
    return sum(terms, case.zero) / (degree + 1)


def _renamed(case: Case, body: Form, old: Sequence[str], new: Sequence[str]) -> Form:
    values = {a: sym(b) for a, b in zip(old, new, strict=True) if a != b}
    return case.form(substitute(body.term, values)) if values else body


def _canonical(case: Case, op: str, unit: Form, names: tuple[str, ...]) -> Form:
    """One atom for all the ways to name and order the indices."""
    if len(names) > MAX_INDICES:
        raise GiveUp
    old = sorted(names)
    new = _names(case, [case.ranges[n] for n in old], unit.free - set(names))
    bodies = (
        _renamed(case, unit, old, order)
        for order in itertools.permutations(new)
        if all(case.ranges[a] == case.ranges[b] for a, b in zip(old, order, strict=True))
    )
    body = min(bodies, key=lambda form: (len(form.key), form.key))
    ends = _ends(case, new)

    def build(term: Term) -> Term:
        for name, low, high in zip(new, ends[::2], ends[1::2], strict=True):
            term = apply(op, term, sym(name), low.term, high.term)
        return term

    free = (body.free - set(new)).union(*(end.free for end in ends))
    result = case.atom(op, body, value=new, build=build, free=free, integer=body.is_integer)
    signs = case.sign(body)
    if op == "sum" and is_definite(signs):
        case.learn(result, signs)
    if op == "prod":
        case.learn(result, signs if signs <= NONNEGATIVE else NONZERO | (signs & NULL))
    return result


def _product(case: Case, body: Form, names: tuple[str, ...]) -> Form:
    if not body.is_real:
        ends = (end.term for end in case.ranges[names[0]])
        return case.opaque(apply("prod", body.term, sym(names[0]), *ends))
    constant, factors = case.factors(body)
    fixed, result = case.lift(constant), case.one
    for factor, times in factors:
        if names[0] not in factor.free:
            fixed *= factor**times
        elif factor.atom and factor.atom.op == "exp":
            result *= exp(case, _sum(case, factor.atom.args[0], names) * times)
        elif case.sign(factor) == POSITIVE:
            logarithm = case.form(apply("log", factor.term))
            result *= exp(case, _sum(case, logarithm, names) * times)
        else:
            result *= _canonical(case, "prod", factor, names) ** times
    return result * power(case, fixed, count(case, names))


def merge(case: Case, gap: Form) -> tuple[Term, list[Term]] | None:
    """The body of one sum that equals `gap`, and the ranges of its indices, now free symbols."""
    sums = [a for a in gap.atoms if a.op == "sum" and gap.degree(a) > 0]
    if not sums:
        return None
    names = max((atom.value for atom in sums), key=len)
    if gap.free & set(names):
        return None
    body = case.zero
    for atom in (a for a in sums if set(a.value) <= set(names)):
        weight, gap = gap.split(atom)
        body += weight * atom.args[0] * count(case, atom.value)
    body = (body + gap) / count(case, names)
    indices = {name: free_index(case) for name in names}
    ranges = [
        apply(op, indices[name], end.term)
        for name in names
        for op, end in zip(("ge", "le"), case.ranges[name], strict=True)
    ]
    return substitute(body.term, indices), ranges
