"""What is known about signs, and what follows from it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from ...core import PI
from .algebra import MAX_FACTORED_TERMS, Atom, Form, Impossible, Ring, Singular
from .constants import closed_sign

Signs = frozenset[int]
"""The signs that a real quantity may have."""
ANY, NONZERO, NULL = Signs({-1, 0, 1}), Signs({-1, 1}), Signs({0})
POSITIVE, NONNEGATIVE = Signs({1}), Signs({0, 1})
NEGATIVE, NONPOSITIVE = Signs({-1}), Signs({-1, 0})
OF_RELATION = {
    "eq": NULL, "ne": NONZERO, "gt": POSITIVE, "ge": NONNEGATIVE, "lt": NEGATIVE, "le": NONPOSITIVE
}  # fmt: skip

QUICK_DEPTH = 2
MAX_SEARCHED_TERMS = 30


@cache
def times(left: Signs, right: Signs) -> Signs:
    return Signs(a * b for a in left for b in right)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    if any(a * b < 0 for a in left for b in right):
        return ANY
    return Signs(a or b for a in left for b in right)


@cache
def raised(signs: Signs, power: int) -> Signs:
    return Signs(s**power for s in signs)


def of_number(value: Fraction) -> Signs:
    return POSITIVE if value.numerator > 0 else NEGATIVE if value else NULL


def is_definite(signs: Signs) -> bool:
    return not signs >= NONZERO


class Facts(Ring):
    """Signs of polynomials, each true at every point of the present case."""

    def __init__(self, work: int, room: int) -> None:
        super().__init__(work, room)
        self.facts: dict[Form, Signs] = {}
        self.wishes: list[Form] = []
        """Polynomials whose signs would have let a rule apply: the case can be split on them."""
        self._inferred: dict[tuple[Form, int], Signs] = {}
        self.pi = self.leaf(PI)
        self.facts[self.pi] = POSITIVE

    def sign(self, form: Form, depth: int = QUICK_DEPTH) -> Signs:
        """For a form that is not real this only tells whether it can be zero."""
        if form.constant is not None:
            return of_number(form.constant)
        if not form.is_real:
            return ANY if 0 in self.sign(form.norm(), depth) else NONZERO
        known, unknown = self._peel(form, depth)
        signs = POSITIVE
        for factor, power in unknown:
            signs = times(signs, raised(self._of_factor(factor, depth), power))
        if len(unknown) > 1:
            signs &= self.facts.get(self._product(unknown), ANY)
        if not signs:
            raise Impossible
        return times(known, signs)

    def is_nonzero(self, form: Form) -> bool:
        return 0 not in self.sign(form)

    def wish(self, form: Form) -> None:
        for part in (form,) if form.is_real else form.parts()[::-1]:
            self.wishes += [factor for factor, _ in self._peel(part, QUICK_DEPTH)[1]]

    def learn(self, form: Form, signs: Signs) -> None:
        if signs == ANY or (form.atom and self.facts.get(form, ANY) <= signs):
            return
        if not form.is_real:
            if signs in (NULL, NONZERO):
                for part in form.parts() if signs == NULL else (form.norm(),):
                    self.learn(part, signs)
            return
        if 0 not in signs:
            for factor, _ in self.factors(form)[1]:
                self._record(factor, NONZERO)
            if signs == NONZERO and form:
                return
        known, unknown = self._peel(form, 1)
        if not signs & (possible := self.sign(form, 1)):
            raise Singular if possible == NULL else Impossible
        if signs == NULL:
            unknown = [(f, 1) for f, _ in unknown if 0 in self._of_factor(f, 1)]
        if unknown and known != NULL:
            signs = times(signs, known)
            (first, power), *others = unknown
            if power == 2 and not others:
                self._record(first, NULL if 1 not in signs else ANY)
            else:
                self._record(self._product(unknown), signs)
            if [power for _, power in unknown] == [1, 1] and signs <= NONPOSITIVE:
                self._separate(unknown[0][0], unknown[1][0], signs)

    def _separate(self, left: Form, right: Form, signs: Signs) -> None:
        """Of two factors with opposite signs, as in x^2 - 1 <= 0, the greater is positive."""
        step = (left / left.leading - right / right.leading).constant
        if step:
            lower, upper = (right, left) if step > 0 else (left, right)
            self._record(lower, signs | NEGATIVE)
            self._record(upper, times(signs, NEGATIVE) | POSITIVE)

    def _peel(self, form: Form, depth: int) -> tuple[Signs, list[tuple[Form, int]]]:
        """The joint sign of the factors whose sign is known, and the others to power 1 or 2."""
        constant, factors = self.factors(form)
        known, unknown = of_number(constant), []
        for factor, power in factors:
            if power < 0:
                self._record(factor, NONZERO)
            parity = 2 - power % 2
            signs = raised(self._of_factor(factor, depth), parity)
            if signs == NULL:
                self._record(factor, NULL)
            if len(signs) == 1:
                known = times(known, signs)
            else:
                unknown.append((factor, parity))
        return known, unknown

    def _product(self, powers: list[tuple[Form, int]]) -> Form:
        """Not reduced, so that the same factors come back out of it."""
        return Form(self, math.prod(factor.top**power for factor, power in powers))

    def _record(self, polynomial: Form, signs: Signs) -> None:
        old = self.facts.get(polynomial, ANY)
        if old <= signs:
            return
        signs &= (possible := self._of_factor(polynomial, 1))
        if not signs:
            raise Singular if possible == NULL else Impossible
        self.facts[polynomial] = signs
        # Inferences about other atoms still hold; the next pass draws them afresh.
        touched = set(polynomial.atoms)
        for key in [key for key in self._inferred if not touched.isdisjoint(key[0].atoms)]:
            del self._inferred[key]
        self.progress += 1
        if signs == NULL:
            self._equate(polynomial)
        elif is_definite(signs) and not polynomial.atom:
            for atom in polynomial.atoms if len(polynomial.top) <= 3 else ():
                alone = atom.form
                self._record(alone, self._of_factor(alone, 1))
        for other, its in list(self.facts.items()):
            powers = self.factors(other)[1] if not touched.isdisjoint(other.atoms) else ()
            if len(powers) > 1 and any(factor == polynomial for factor, _ in powers):
                self.learn(other, its)

    def _equate(self, zero: Form) -> None:
        """Turn `zero = 0` into a rule that lowers the powers of one atom."""
        if (reduced := self.make(zero.top, zero.bottom)) != zero:
            self.learn(reduced, NULL)
            return
        terms = [self._of_monomial(c, powers) for c, powers in zero.monomials]
        if len(terms) > 1 and is_definite(Signs().union(*terms)):
            for _, powers in zero.monomials:
                self.learn(self.power_product(powers), NULL)
            return
        for atom in sorted(zero.atoms, key=lambda a: self._reluctance(a, zero)):
            power = zero.degree(atom)
            old = self.rules.get(atom.position)
            high, low = zero.split(atom, power)
            inside = (a for other in zero.atoms for arg in other.args for a in arg.reachable())
            if (old and old[0] <= power) or atom in inside:
                continue
            if self.is_nonzero(high):
                self.rules[atom.position] = (power, -low / high)
                if old:
                    self.learn(self.power_product([(atom, old[0])]) - old[1], NULL)
                return

    def _reluctance(self, atom: Atom, zero: Form) -> tuple[int, ...]:
        simple = atom.op not in ("sum", "prod", "expect")
        return not atom.free, zero.degree(atom), simple, atom in self.whole, -atom.position

    def _of_factor(self, polynomial: Form, depth: int) -> Signs:
        signs = self.facts.get(polynomial, ANY)
        if len(signs) == 1:
            return signs
        inferred = self._inferred.get((polynomial, depth))
        if inferred is None:
            self.spend(2)
            for bound in self._bounds(polynomial, depth):
                signs &= bound
                if len(signs) <= 1:
                    break
            if not signs:
                raise Impossible
            self._inferred[polynomial, depth] = signs
            return signs
        return inferred

    def _bounds(self, polynomial: Form, depth: int) -> Iterator[Signs]:
        if len(polynomial.top) > MAX_FACTORED_TERMS:
            return
        yield self._by_monomials(polynomial)
        if not polynomial.free:
            sign = closed_sign(polynomial)
            yield ANY if sign is None else Signs({sign})
        if depth and len(polynomial.top) <= MAX_SEARCHED_TERMS:
            yield from self._by_facts(polynomial, depth - 1)
            for atom in polynomial.atoms:
                yield self._by_squares(polynomial, atom, depth - 1)

    def _of_monomial(self, coefficient: Fraction, powers: list[tuple[Atom, int]]) -> Signs:
        signs = of_number(coefficient)
        for atom, power in powers:
            signs = times(signs, raised(self.facts.get(atom.form, ANY), power))
        return signs

    def _by_monomials(self, polynomial: Form) -> Signs:
        signs = NULL
        for coefficient, powers in polynomial.monomials:
            signs = plus(signs, self._of_monomial(coefficient, powers))
            if signs == ANY and len(polynomial.top) > 1:
                break
        return signs

    def _by_facts(self, polynomial: Form, depth: int) -> Iterator[Signs]:
        """Write the polynomial as a multiple of a known one, plus a rest."""
        own = set(polynomial.atoms)
        for fact, signs in list(self.facts.items()):
            if own.isdisjoint(fact.atoms) or not is_definite(signs) or signs == NULL:
                continue
            shared = [atom for atom in fact.atoms if atom in own]
            self.spend(1)
            if 0 not in signs and fact.is_integer:
                fact, signs = fact - min(signs), signs | NULL
            for atom in () if fact.atom else shared:
                power = fact.degree(atom)
                lead, high = fact.split(atom, power)[0], polynomial.split(atom, power)[0]
                quotient, remainder = divmod(high.top, lead.top)
                if high and remainder.is_zero():
                    multiple = Form(self, quotient)
                    part = times(self.sign(multiple, min(depth, 1)), signs)
                    if is_definite(part):
                        yield plus(part, self.sign(polynomial - multiple * fact, depth))

    def _by_squares(self, polynomial: Form, atom: Atom, depth: int) -> Signs:
        if atom.op in ("radical", "abs") and self.rules[atom.position][0] == 2:
            # Of two summands, the one with the larger square decides.
            rest = polynomial.split(atom)[1]
            part = polynomial - rest
            if not rest:
                return ANY
            excess = self.sign(part * part - rest * rest, depth)
            signs = ANY
            for larger, when in ((part, NONNEGATIVE), (rest, NONPOSITIVE)):
                if excess <= when:
                    signs &= self.sign(larger, depth) | (excess & NULL)
            return signs
        if polynomial.degree(atom) != 2 or atom.position in self.rules:
            return ANY
        square, low = polynomial.split(atom, 2)
        linear, rest = low.split(atom)
        if not square.constant or not linear:
            return ANY
        completed = of_number(square.constant) | NULL
        return plus(completed, self.sign(rest - linear * linear / (square * 4), depth))
