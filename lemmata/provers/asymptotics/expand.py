"""The asymptotic series of a scalar term whose symbols move along a path."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from math import factorial

from ...core import PI, RELATIONS, Term, apply, num, substitute, sym
from ...core.entries import Function
from ...kernel.calculus import derivative
from ...kernel.operations import OPERATIONS
from . import formulas, sums
from .coefficients import (
    NIL,
    UNIT,
    Coefficient,
    Ledger,
    NoExpansion,
    OutsideDomain,
    function,
    infinity_sign,
    looks_zero,
    satisfies,
)
from .remainders import REMAINDERS
from .series import CONSTANT, GROWING, VANISHING, Algebra, Series, level

X, Y = sym("#x"), sym("#y")
"""Placeholders for the arguments of a function, in the formulas of its entry."""
PHASE = "#phase"
_STEP = Series.of(UNIT, level(0, -1))
_MAX_SHIFTS = 40
_MAX_PERIOD = 12


class NeedsResidues(NoExpansion):
    """The term is periodic along the integers, so each residue class needs a series of its own."""

    def __init__(self, modulus: int) -> None:
        super().__init__("it is periodic with a long period")
        self.modulus = modulus


@dataclass
class Motion:
    """What all the expansions along one path share."""

    constant: Callable[[Term], Coefficient]
    """Evaluates a term that does not move."""
    along_integers: bool
    phase: Coefficient | None
    """An angle that grows, modulo 2 pi, along the subsequence taken. None stands for any."""
    drift: Series = field(default_factory=Series)
    """What vanishes of the angle's distance from that phase."""
    angles: list[Series] = field(default_factory=list)


class Expander:
    def __init__(self, algebra: Algebra, motion: Motion, moving: Mapping[str, Series]) -> None:
        self.algebra = algebra
        self.ledger = algebra.ledger
        self.motion = motion
        self.moving = moving
        self._done: dict[Term, Series] = {}

    def __call__(self, term: Term) -> Series:
        if term not in self._done:
            self._done[term] = self._expand(term)
        return self._done[term]

    def with_moving(self, moving: Mapping[str, Series]) -> Expander:
        return Expander(self.algebra, self.motion, moving)

    def on_its_own(self, algebra: Algebra, body: Term, name: str, value: Series) -> Series:
        """The series of a summand or integrand in its own variable, which is on no path."""
        motion = Motion(self.motion.constant, False, NIL)
        # Splitting the path into residue classes would do nothing for this variable.
        with suppress(NeedsResidues):
            series = Expander(algebra, motion, {name: value})(body)
            if not motion.angles:
                return series
        raise NoExpansion("a summand or integrand that oscillates")

    def formula(self, term: Term, *arguments: Series) -> Series:
        return self.with_moving(dict(zip((X.value, Y.value), arguments, strict=False)))(term)

    def admits(self, assumption: Term, is_proof: bool) -> bool:
        """A proof that also covers a path it need not is still a proof: only "no" needs grounds."""
        unrecorded = Algebra(self.algebra.length, Ledger(self.ledger.is_complex))
        if is_proof and Expander(unrecorded, self.motion, self.moving).holds(assumption):
            return True
        return self.holds(assumption)

    def _tends(self, quantity: Term, point: Term, side: str | None) -> bool:
        algebra = self.algebra
        if sign := infinity_sign(point):
            return algebra.grows(self(quantity)) and algebra.sign(self(quantity)) == sign
        large, constant, small = algebra.split(self(quantity - point))
        arrives = not large.terms and self.ledger.is_zero(constant)
        return arrives and (not side or algebra.sign(small) == (1 if side == "+" else -1))

    def holds(self, condition: Term) -> bool:
        """Whether a condition holds from some point of the path on."""
        op, args = condition.op, condition.args
        if op in RELATIONS:
            return satisfies(op, self.algebra.sign(self(args[0] - args[1])))
        if op in ("and", "or"):
            return self._connective(op == "or", args)
        if op == "tends":
            return self._tends(args[0], args[1], condition.value)
        if op == "not":
            return not self.holds(args[0])
        if op in ("true", "false"):
            return op == "true"
        raise NoExpansion(f"a condition of the kind '{op}' on a moving variable")

    def _connective(self, decisive: bool, parts: Sequence[Term]) -> bool:
        """One true alternative makes `or` true, even where the others are undefined."""
        is_defined = True
        for part in parts:
            try:
                if self.holds(part) == decisive:
                    return decisive
            except OutsideDomain:
                is_defined = False
        if not is_defined:
            raise OutsideDomain
        return not decisive

    def _expand(self, term: Term) -> Series:
        op, args, algebra = term.op, term.args, self.algebra
        if term.free.isdisjoint(self.moving) and not term.has(*REMAINDERS):
            return Series.of(self.motion.constant(term))
        if op == "sym":
            return self.moving[term.value]
        if op in OPERATIONS and (identity := OPERATIONS[op].in_terms_of):
            return self.formula(identity(*(X, Y)[: len(args)]), *map(self, args))
        match op:
            case "add":
                return algebra.add(*map(self, args))
            case "neg":
                return -self(args[0])
            case "mul":
                return reduce(algebra.mul, map(self, args))
            case "div":
                return algebra.mul(self(args[0]), algebra.power(self(args[1]), -UNIT))
            case "pow":
                return self._power(*args)
            case "guard":
                return self._guarded(*args)
            case "entry" if args[0].op == "matrix_exp":
                return self(formulas.exponential_entry(term, algebra.length, self._vanishes))
            case "det" | "entry":
                return self(formulas.by_cofactors(term))
            case "exp":
                return algebra.exp(self(args[0]))
            case "log":
                return algebra.log(self(args[0]))
            case "sin" | "cos":
                return self._sine(op, self(args[0]))
            case "big_o" | "little_o":
                size = self(without_abs(args[0])).size
                return Series(
                    (), size and (size if op == "big_o" else algebra.times(size, VANISHING))
                )
            case "call":
                return self._call(term.value[0], term.value[1], [self(a) for a in args], [])
            case "diff" if args[1].op == "sym":
                return self(derivative(args[0], args[1].value))
            case "subs" if not args[0].has("diff"):
                return self(substitute(args[0], {args[1].value: args[2]}))
        if self.ledger.is_complex:
            raise NoExpansion(f"'{op}' of a complex quantity")
        return self._expand_real(term)

    def _expand_real(self, term: Term) -> Series:
        op, args, algebra = term.op, term.args, self.algebra
        match op:
            case "abs" | "sign":
                sign = Series.of(Coefficient.rational(algebra.sign(self(args[0]))))
                return sign if op == "sign" else algebra.mul(sign, self(args[0]))
            case "root":
                return self._root(self(args[0]), self(args[1]))
            case "floor":
                return self._floor(self(args[0]))
            case "max" | "min":
                beats = "ge" if op == "max" else "le"
                return self(reduce(lambda a, b: a if self.holds(apply(beats, a, b)) else b, args))
            case "indicator":
                return Series.of(UNIT if self.holds(args[0]) else NIL)
            case "cases":
                for condition, value in zip(args[::2], args[1::2], strict=True):
                    if self.holds(condition):
                        return self(value)
                raise OutsideDomain
            case "integral":
                return sums.expand_integral(self, *args)
            case "sum" if len(args) == 4:
                return sums.expand_sum(self, *args)
            case "prod" if len(args) == 4:
                return algebra.exp(sums.expand_sum(self, apply("log", args[0]), *args[1:]))
        if op not in OPERATIONS:
            raise NoExpansion(f"no series is known for '{op}' here")
        return self._special(OPERATIONS[op], [self(a) for a in args])

    def _vanishes(self, term: Term) -> bool:
        large, constant, _ = self.algebra.split(self(term))
        return not large.terms and self.ledger.is_zero(constant)

    def _guarded(self, value: Term, *guards: Term) -> Series:
        for guard in guards:
            if guard.op in RELATIONS:
                if not self.holds(guard):
                    raise OutsideDomain
            elif guard.op != "holomorphic":
                self(guard)
        return self(value)

    def _power(self, below: Term, above: Term) -> Series:
        algebra, base, exponent = self.algebra, self(below), self(above)
        fixed = as_constant(exponent)
        if fixed is not None:
            # A written exponent such as 2/3 takes the real root of a negative base.
            written = None if above.free or self.ledger.is_complex else fixed.fraction
            if written is not None and written.denominator > 1 and written.denominator % 2:
                root = self._root(base, Series.of(Coefficient.rational(written.denominator)))
                return algebra.power(root, Coefficient.rational(written.numerator))
            return algebra.power(base, fixed)
        sign = 1 if self.ledger.is_complex else algebra.sign(base)
        if sign == 0:
            return algebra.power(base, Coefficient.rational(algebra.sign(exponent)))
        size = algebra.exp(algebra.mul(exponent, algebra.log(base if sign > 0 else -base)))
        if sign > 0:
            return size
        large, constant, small = algebra.split(exponent)
        if (
            not self.motion.along_integers
            and large == GROWING
            and constant.fraction in range(-9, 10)
        ):
            raise NeedsResidues(1)  # the power is defined at the integers only
        half = algebra.mul(large, Series.of(UNIT / 2))
        if small.size is not None or not self._is_integer(half):
            raise NoExpansion("a negative base with an exponent that is not a plain integer")
        return algebra.mul(size, Series.of(function("pow", -UNIT, constant)))

    def _root(self, radicand: Series, degree: Series) -> Series:
        fixed = as_constant(degree)
        if fixed is None or fixed.fraction is None:
            raise NoExpansion("a root of varying degree")
        if fixed.fraction % 2 == 1 and self.algebra.sign(radicand) < 0:
            return -self.algebra.power(-radicand, UNIT / fixed)
        return self.algebra.power(radicand, UNIT / fixed)

    def _is_integer(self, large: Series) -> bool:
        """Whether this is a polynomial with integer coefficients, on a path of integers."""
        for scale, c in large.terms:
            if not self.motion.along_integers or scale != level(0, int(scale.powers[0])):
                return False
            multiples = (c * modulus for modulus in range(1, _MAX_PERIOD + 1))
            whole = [looks_zero(m - m.nearest_integer()) for m in multiples]
            if not whole[0] and any(whole):
                raise NeedsResidues(whole.index(True) + 1)
            if not (whole[0] and self.ledger.is_zero(c - c.nearest_integer())):
                return False
        return True

    def _floor(self, series: Series) -> Series:
        algebra = self.algebra
        if series.error is None or algebra.compare(series.error, CONSTANT) < 0:
            large, constant, small = algebra.split(series)
            if self._is_integer(large):
                nearest = constant.nearest_integer()
                self.ledger.sign(constant - nearest + 1)
                self.ledger.sign(constant - nearest - 1)
                below = algebra.sign(algebra.add(Series.of(constant - nearest), small)) < 0
                return algebra.add(large, Series.of(Coefficient.rational(nearest - below)))
        return algebra.add(series, Series((), CONSTANT))

    def _sine(self, op: str, series: Series) -> Series:
        algebra = self.algebra
        if series.error is not None and algebra.compare(series.error, CONSTANT) >= 0:
            if self.ledger.is_complex:
                raise NoExpansion("a complex angle that grows")
            return Series((), CONSTANT)
        large, angle, small = algebra.split(series)
        turns = algebra.mul(large, Series.of(UNIT / self.motion.constant(2 * PI)))
        if not self._is_integer(turns):
            phase, multiple = self._phase(large)
            angle = angle + phase * multiple
            drift = algebra.mul(self.motion.drift, Series.of(Coefficient.rational(multiple)))
            small = algebra.add(small, drift)
        sin, cos = function("sin", angle), function("cos", angle)
        cycle = [sin, cos, -sin, -cos] if op == "sin" else [cos, -sin, -cos, sin]
        return algebra.compose(algebra.taylor(cycle), small)

    def _phase(self, large: Series) -> tuple[Coefficient, Fraction]:
        """An angle that grows, as a phase and its multiple. Only the first phase has multiples."""
        if self.ledger.is_complex:
            raise NoExpansion("a complex angle that grows")
        angles = self.motion.angles
        multiple = angles and (large.terms[0][1] / angles[0].terms[0][1]).fraction
        if multiple:
            rest = self.algebra.mul(angles[0], Series.of(Coefficient.rational(-multiple)))
            if self.algebra.add(large, rest).size is None:
                return self._phase_number(0), multiple
        if large not in angles:
            angles.append(large)
        return self._phase_number(angles.index(large)), Fraction(1)

    def _phase_number(self, position: int) -> Coefficient:
        return self.motion.phase or UNIT.as_symbol(f"{PHASE}{position}")

    def _call(
        self, name: str, orders: tuple[int, ...], moving: list[Series], fixed: list[Coefficient]
    ) -> Series:
        """Taylor's formula for an arbitrary smooth function, one argument at a time."""
        algebra, position = self.algebra, len(fixed)
        if not moving:
            at = tuple(c.term for c in fixed)
            return Series.of(self.motion.constant(Term("call", at, (name, orders))))
        large, centre, small = algebra.split(moving[0])
        if large.terms:
            raise NoExpansion("an arbitrary function at infinity")
        parts, power = [], Series.of(UNIT)
        for k in range(algebra.length):
            raised = (*orders[:position], orders[position] + k, *orders[position + 1 :])
            value = self._call(name, raised, moving[1:], [*fixed, centre])
            parts.append(algebra.mul(algebra.mul(power, Series.of(UNIT / factorial(k))), value))
            power = algebra.mul(power, small)
            if power.size is None:
                break
        return algebra.add(*parts, Series((), power.size))

    def _special(self, entry: Function, arguments: Sequence[Series]) -> Series:
        """A function that is expanded in its last argument."""
        algebra, op, regular = self.algebra, entry.name, entry.regular_on
        parameters = [as_constant(a) for a in arguments[:-1]]
        if None in parameters or len(arguments) > 2:
            raise NoExpansion(f"no series is known for '{op}' here")
        fixed = [p for p in parameters if p is not None]
        if algebra.grows(arguments[-1]):
            return self.formula(self._at_infinity(entry, fixed, arguments[-1]), *arguments)
        _, centre, small = algebra.split(arguments[-1])
        if regular is None or regular.high is not None or entry.partials is None:
            raise NoExpansion(f"no series is known for '{op}'")
        least = 0 if regular.is_closed else 1
        if regular.low is not None and self.ledger.sign(centre - regular.low) < least:
            return self.formula(self._near_singularity(entry, fixed, centre, small), *arguments)
        taylor = [function(op, *fixed, centre)]
        if algebra.length > 1 and small.size is not None:
            slope = entry.partials(*(c.term for c in fixed), X)[-1]
            assert slope is not None
            taylor += [c / (k + 1) for k, c in enumerate(self.taylor(slope, X.value, centre, 1))]
        return algebra.compose(taylor, small)

    def _at_infinity(self, entry: Function, fixed: list[Coefficient], argument: Series) -> Term:
        orders = [X if c.fraction is None else num(c.fraction) for c in fixed]
        places, formula = (*orders, Y if fixed else X), None
        if self.algebra.sign(argument) < 0:
            formula = entry.reflection(*places) if entry.reflection else None
        elif entry.at_infinity:
            formula = entry.at_infinity(self.algebra.length, *places)
        if formula is None:
            raise NoExpansion(f"no series is known for '{entry.name}' at infinity")
        return formula

    def _near_singularity(
        self, entry: Function, fixed: list[Coefficient], centre: Coefficient, small: Series
    ) -> Term:
        if entry.recurrence and centre.nearest_integer() > -_MAX_SHIFTS:
            # Exactly at a pole the original term may still be defined: a binomial is 0 there.
            if small.size is not None or not self.ledger.is_zero(centre):
                return entry.recurrence(X)
        elif entry.at_zero and self.ledger.is_zero(centre) and self.ledger.sign(fixed[0] + 1) > 0:
            return entry.at_zero(self.algebra.length, X, Y)
        raise NoExpansion(f"no series is known for '{entry.name}' at this point")

    def taylor(self, body: Term, name: str, centre: Coefficient, side: int) -> list[Coefficient]:
        """The coefficients of `body` in powers of a step from `centre` to one side."""
        shorter = self.algebra.shortened()
        start = shorter.add(Series.of(centre), _STEP if side > 0 else -_STEP)
        series = self.on_its_own(shorter, body, name, start)
        known = dict(series.terms)
        steps = [level(0, -k) for k in range(shorter.length)]
        others = [s for s, c in series.terms if s not in steps and not self.ledger.is_zero(c)]
        rest = shorter.largest([series.error, *others])
        count = sum(
            rest is None or shorter.compare(rest, level(0, -k - 1)) <= 0 for k in range(len(steps))
        )
        return [known.get(scale, NIL) for scale in steps[:count]]


def as_constant(series: Series) -> Coefficient | None:
    if series.error is not None or any(scale != CONSTANT for scale, _ in series.terms):
        return None
    return series.terms[0][1] if series.terms else NIL


def without_abs(scale: Term) -> Term:
    """A term of the same magnitude, whose expansion does not ask for a sign."""
    if scale.op == "abs":
        return without_abs(scale.args[0])
    if scale.op in ("mul", "div"):
        return scale.with_args(tuple(map(without_abs, scale.args)))
    if scale.op == "pow" and scale.args[1].op == "num" and scale.args[1].value.denominator == 1:
        return without_abs(scale.args[0]) ** scale.args[1]
    return scale
