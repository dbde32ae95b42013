"""Exponentials, logarithms and powers on their principal branches, and steps."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from flint import fmpz, fmpz_poly

from ...core import Term, apply
from .algebra import Form, GiveUp, summands
from .signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Facts,
    Signs,
    raised,
    times,
)

HALF = Fraction(1, 2)
MAX_EXPANDED_POWER = 64
MAX_CONSTANT_POWER = 1000
MAX_FACTORED_BITS = 64
MAX_CYCLOTOMIC = 30
_ARCTANGENTS = {Fraction(1, 3): 6, Fraction(1): 4, Fraction(3): 3}
"""By t^2: how many times arctan t goes into pi."""


def indicator(ring: Facts, form: Form, wanted: Signs) -> Form:
    """1 where the sign of a real form is among `wanted`, and else 0."""
    if form.leading < 0:
        form, wanted = -form, times(wanted, NEGATIVE)
    possible = ring.sign(form)
    if possible <= wanted or not possible & wanted:
        return ring.lift(int(possible <= wanted))
    ring.wish(form)
    form /= form.leading
    steps = {s: _step(ring, form, op) for s, op in ((0, "eq"), (1, "gt")) if s in possible}
    steps.pop(1 if possible == NONNEGATIVE else -1, None)
    (last,) = possible - set(steps)
    steps[last] = ring.one - sum(steps.values())
    return sum((steps[s] for s in sorted(possible & wanted)), ring.zero)


def _step(ring: Facts, form: Form, op: str) -> Form:
    step = ring.atom(op, form, build=lambda t: apply("indicator", apply(op, t, 0)), integer=True)
    if step.atom:
        ring.rules.setdefault(step.atom.position, (2, step))
        ring.learn(step, NONNEGATIVE)
        ring.learn(1 - step, NONNEGATIVE)
    return step


def integer_power(ring: Facts, base: Form, power: int) -> Form:
    """A power too large to expand becomes an atom for each factor."""
    if abs(power) <= (MAX_EXPANDED_POWER if base.atoms else MAX_CONSTANT_POWER):
        return base**power
    if not base:
        return base if power > 0 else base.inverse()
    if not base.is_real:
        raise GiveUp
    constant, factors = ring.factors(base)
    result = ring.lift(-1 if constant < 0 and power % 2 else 1)
    for factor, count in [*_primes(ring, constant), *factors]:
        size = abs(count * power)
        large = ring.atom("large", factor, value=size, build=_raise_to(size))
        ring.learn(large, raised(ring.sign(factor), 2 - size % 2))
        result *= large if count * power > 0 else large.inverse()
    return result


def _raise_to(exponent: int | Fraction) -> Callable[[Term], Term]:
    return lambda base: base**exponent


def _primes(ring: Facts, constant: Fraction) -> list[tuple[Form, int]]:
    powers = []
    for whole, side in ((abs(constant.numerator), 1), (constant.denominator, -1)):
        if whole.bit_length() <= MAX_FACTORED_BITS:
            powers += [(ring.lift(int(p)), side * int(k)) for p, k in fmpz(whole).factor()]
        else:
            powers.append((ring.lift(whole), side))
    return powers


def _moduli(ring: Facts, form: Form) -> list[tuple[Form, Fraction]]:
    """Real factors f and powers k such that |form|, not 0, is the product of the |f|^k."""
    if not form.is_real:
        return [(factor, power / 2) for factor, power in _moduli(ring, form.norm())]
    constant, factors = ring.factors(form)
    powers = dict(factors)
    for atom in form.atoms:
        pair = (atom.form - 1, atom.form + 1) if atom.op == "cos" else ()
        if pair and powers.get(pair[0], 0) * powers.get(pair[1], 0) > 0:
            count, sine = min((powers[f] for f in pair), key=abs), _turn(ring, atom.args[0])[1]
            powers.update({f: powers[f] - count for f in pair})
            powers[sine] = powers.get(sine, 0) + 2 * count
    found = [(prime, Fraction(power)) for prime, power in _primes(ring, constant)]
    for factor, power in powers.items():
        inner = factor.atom
        if inner and inner.op in ("radical", "abs"):
            share = Fraction(power, inner.value or 1)
            found += [(f, k * share) for f, k in _moduli(ring, inner.args[0])]
        elif power:
            found.append((factor, Fraction(power)))
    totals: dict[Form, Fraction] = {}
    for factor, share in found:
        totals[factor] = totals.get(factor, 0) + share
    return [(factor, share) for factor, share in totals.items() if share]


def modulus(ring: Facts, form: Form, power: Fraction = Fraction(1)) -> Form:
    """|form| ** power, for a power that is positive or a form that is nowhere zero."""
    if not form or (not form.is_real and not form.norm()):
        return ring.zero if power > 0 else ring.zero.inverse()
    result = ring.one
    for factor, count in _moduli(ring, form):
        whole, part = divmod(count * power, 1)
        if factor.atom and factor.atom.op == "exp":
            result *= exp(ring, factor.atom.args[0] * (count * power))
            continue
        size = _absolute(ring, factor) if part or whole % 2 else factor
        result *= integer_power(ring, size, whole)
        if part:
            order = ring.grain(("radical", factor), Fraction(1, part.denominator)).denominator
            result *= _root(ring, size, order) ** int(part * order)
    return result


def _absolute(ring: Facts, factor: Form) -> Form:
    signs = ring.sign(factor)
    if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
        return factor if signs <= NONNEGATIVE else -factor
    ring.wish(factor)
    size = ring.atom("abs", factor, relation=(2, factor * factor))
    ring.learn(size, POSITIVE | (signs & NULL))
    return size


def _root(ring: Facts, base: Form, order: int) -> Form:
    build = _raise_to(Fraction(1, order))
    root = ring.atom("radical", base, value=order, build=build, relation=(order, base))
    ring.learn(root, POSITIVE if ring.is_nonzero(base) else NONNEGATIVE)
    return root


def log_modulus(ring: Facts, form: Form) -> Form:
    """Only for a form that is nowhere zero."""
    result = ring.zero
    for factor, count in _moduli(ring, form):
        atom = factor.atom
        if atom and atom.op == "exp":
            result += atom.args[0] * count
        elif atom and atom.op == "large":
            result += log_modulus(ring, atom.args[0]) * (atom.value * count)
        else:
            result += ring.atom("log", factor, build=_log_of_modulus) * count
    return result


def _log_of_modulus(term: Term) -> Term:
    return apply("log", apply("abs", term))


def log(ring: Facts, form: Form) -> Form:
    ring.learn(form, NONZERO)
    return log_modulus(ring, form) + ring.i * argument(ring, form)


def argument(ring: Facts, form: Form) -> Form:
    x, y = form.parts()
    if not y:
        return ring.pi * indicator(ring, x, NEGATIVE)
    if ring.sign(x) == POSITIVE:
        return arctan(ring, y / x)
    side = ring.sign(y)
    if side in (POSITIVE, NEGATIVE):
        return ring.pi * HALF * min(side) - arctan(ring, x / y)
    ring.wish(form)
    constant, factors = ring.factors(y)
    positive = (f**k for f, k in factors if ring.sign(f) == POSITIVE)
    scale = math.prod(positive, start=ring.lift(abs(constant)))
    return ring.atom("atan2", y / scale, x / scale)


def arctan(ring: Facts, slope: Form) -> Form:
    """For a real slope."""
    side = ring.sign(slope)
    if side == NULL:
        return ring.zero
    if side == NEGATIVE or (side != POSITIVE and slope.leading < 0):
        return -arctan(ring, -slope)
    if side == POSITIVE:
        square = (slope * slope).constant
        if square in _ARCTANGENTS:
            return ring.pi / _ARCTANGENTS[square]
        if slope.inverse().key < slope.key:
            return ring.pi * HALF - ring.atom("atan", slope.inverse())
    return ring.atom("atan", slope)


def exp(ring: Facts, form: Form) -> Form:
    real, imaginary = form.parts()
    sizes = (_growth(ring, c, unit) for c, unit in summands(real))
    turns = (_rotation(ring, c, unit) for c, unit in summands(imaginary))
    return math.prod([*sizes, *turns], start=ring.one)


def _growth(ring: Facts, multiple: Fraction, unit: Form) -> Form:
    multiple, unit = multiple * unit.leading, unit / (unit.leading or 1)
    if not multiple:
        return ring.one
    if unit.atom and unit.atom.op == "log":
        return modulus(ring, unit.atom.args[0], multiple)
    grain = ring.grain(("exp", unit), multiple)
    base = ring.atom("exp", unit * grain)
    ring.learn(base, POSITIVE)
    if (side := ring.sign(unit * grain, 0)) != ANY:
        ring.learn(base - 1, side)
    return integer_power(ring, base, int(multiple / grain))


def _rotation(ring: Facts, multiple: Fraction, unit: Form) -> Form:
    """exp(i * multiple * unit)."""
    if multiple < 0:
        return _rotation(ring, -multiple, unit).conjugate()
    atom, count = unit.atom, unit / ring.pi
    if unit == ring.pi:
        return _root_of_unity(ring, multiple % 2)
    if count.is_integer and multiple.denominator == 1:
        return parity(ring, count) ** int(multiple % 2)
    if atom and atom.op in ("atan", "atan2") and multiple.denominator <= 2:
        point = (atom.args[1] if atom.op == "atan2" else 1) + ring.i * atom.args[0]
        if ring.is_nonzero(point) and (atom.op == "atan" or multiple.denominator == 1):
            turn = point / modulus(ring, point)
            if multiple.denominator == 2:
                turn = (1 + turn) / modulus(ring, 1 + turn)
            return integer_power(ring, turn, multiple.numerator)
    grain = ring.grain(("turn", unit), multiple)
    cosine, sine = _turn(ring, unit * grain)
    return integer_power(ring, cosine + ring.i * sine, int(multiple / grain))


def parity(ring: Facts, count: Form) -> Form:
    """(-1) ** count, for a count that is an integer."""
    result = ring.atom("parity", count, build=lambda t: (-1) ** t, relation=(2, ring.one))
    ring.learn(result, NONZERO)
    return result


def _turn(ring: Facts, angle: Form) -> tuple[Form, Form]:
    cosine = ring.atom("cos", angle)
    return cosine, ring.atom("sin", angle, relation=(2, 1 - cosine * cosine))


def _root_of_unity(ring: Facts, multiple: Fraction) -> Form:
    """exp(i * pi * multiple), for a multiple in [0, 2)."""
    quarters, rest = divmod(multiple, HALF)
    if not rest:
        return ring.i**quarters
    if (rest * 12).denominator == 1:
        eighths, twelfths = next(
            (a, b) for a in (0, 1) for b in range(12) if (3 * a + 2 * b) % 24 == multiple * 12
        )
        turn = (1 + ring.i) * modulus(ring, ring.lift(HALF), HALF) if eighths else ring.one
        return turn * ((modulus(ring, ring.lift(3), HALF) + ring.i) / 2) ** twelfths
    order = ring.grain("unity", Fraction(1, multiple.denominator)).denominator
    cosine, sine = _turn(ring, ring.pi / order)
    if order <= MAX_CYCLOTOMIC and cosine.atom:
        minimal = fmpz_poly.cos_minpoly(2 * order).coeffs()
        ring.learn(
            sum(((cosine * 2) ** k * int(c) for k, c in enumerate(minimal)), ring.zero), NULL
        )
    return integer_power(ring, cosine + ring.i * sine, int(multiple * order))


def power(ring: Facts, base: Form, exponent: Form) -> Form | None:
    """The principal power, or None while it is not known whether the base is zero."""
    constant = exponent.constant
    if constant is not None:
        if constant < 0:
            ring.learn(base, NONZERO)
        if constant.denominator == 1:
            return integer_power(ring, base, int(constant))
        if ring.sign(base) <= NONNEGATIVE:
            return modulus(ring, base, constant)
        return modulus(ring, base, constant) * exp(ring, ring.i * argument(ring, base) * constant)
    if ring.is_nonzero(base):
        return exp(ring, exponent * log(ring, base))
    if not base and exponent.is_real:
        ring.learn(exponent, NONNEGATIVE)
        return indicator(ring, exponent, NULL)
    ring.wish(base)
    return None
