"""Polynomials in commuting atoms, with rational exponents, times words of arrays."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from ...core import ZERO, Term, num
from .language import Budget, GiveUp, Shape, Undefined

Number = int | Fraction
Powers = tuple[tuple[int, Number], ...]
Word = tuple[int, ...]
Monomial = tuple[Powers, Word]
Polynomial = dict[Monomial, Number]
"""Never changed once it is returned. Atoms are positions in `Ring.atoms`."""

UNIT: Monomial = ((), ())
ONE: Polynomial = {UNIT: 1}
MAX_EXPONENT = 64
_MAX_FACTORED_TERMS = 60
_MAX_FACTORED_BITS = 64


@dataclass(slots=True)
class Atom:
    term: Term
    shape: Shape = "scalar"
    is_nonnegative: bool = False
    is_positive: bool = False
    body: Polynomial | None = None
    """What it equals, if it stands for a prime or for a sum under a root or a fraction bar."""
    size_of: int | None = None
    """The atom whose absolute value it is."""
    value: complex | None = None


def constant(value: Number) -> Polynomial:
    return {UNIT: _plain(value)} if value else {}


def as_number(p: Polynomial) -> Number | None:
    return p.get(UNIT) if len(p) == 1 else None if p else 0


def scaled(p: Polynomial, factor: Number) -> Polynomial:
    return p if factor == 1 else {m: _plain(c * factor) for m, c in p.items() if factor}


def total(parts: Iterable[Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for part in parts:
        for monomial, c in part.items():
            if c := result.get(monomial, 0) + c:
                result[monomial] = c
            else:
                del result[monomial]
    return result


def minus(p: Polynomial, q: Polynomial) -> Polynomial:
    return total((p, scaled(q, -1)))


def is_scalar(p: Polynomial) -> bool:
    return not any(word for _, word in p)


def _plain(value: Number) -> Number:
    return value.numerator if value.denominator == 1 else value


def _merged(first: Powers, second: Iterable[tuple[int, Number]]) -> Powers:
    powers = dict(first)
    for atom, exponent in second:
        powers[atom] = _plain(powers.get(atom, 0) + exponent)
    return tuple(sorted([item for item in powers.items() if item[1]]))


class Ring:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.atoms: list[Atom] = []
        self._positions: dict[Term, int] = {}
        self._terms: dict[tuple[Monomial, Number], Term] = {}
        self._splits: dict[frozenset[tuple[Monomial, Number]], tuple[Number, Powers]] = {}

    def spend(self, work: int) -> None:
        self.budget.left -= work
        if self.budget.left < 0:
            raise GiveUp

    def intern(self, atom: Atom) -> int:
        position = self._positions.setdefault(atom.term, len(self.atoms))
        if position == len(self.atoms):
            atom.is_nonnegative |= atom.is_positive
            self.atoms.append(atom)
        return position

    def single(self, atom: Atom) -> Polynomial:
        position = self.intern(atom)
        return {(((position, 1),), ()) if atom.shape == "scalar" else ((), (position,)): 1}

    def joined(self, left: Word, right: Word) -> Polynomial:
        """The product of two words, neither of them empty."""
        raise NotImplementedError

    def times(self, p: Polynomial, q: Polynomial) -> Polynomial:
        if p is ONE or q is ONE:
            return q if p is ONE else p
        self.spend(len(p) * len(q))
        if len(p) == 1 and UNIT in p:
            return scaled(q, p[UNIT])
        parts = []
        for (powers, word), c in p.items():
            for (others, second), d in q.items():
                if word and second:
                    part = self.times(self.monomial(powers, others), self.joined(word, second))
                else:
                    part = self.monomial(powers, others, word or second)
                parts.append(scaled(part, c * d))
        return parts[0] if len(parts) == 1 else total(parts)

    def product(self, factors: Iterable[Polynomial]) -> Polynomial:
        result = ONE
        for factor in factors:
            result = self.times(result, factor)
        return result

    def monomial(self, powers: Powers, others: Powers = (), word: Word = ()) -> Polynomial:
        """The product, with whole powers of sums multiplied out and |x|^2 written as x^2."""
        powers = _merged(powers, others) if powers and others else powers or others
        for position, exponent in powers:
            atom = self.atoms[position]
            if atom.size_of is not None and not 0 < exponent < 2:
                whole = exponent // 2 * 2
                moved = ((position, -whole), (atom.size_of, whole))
                return self.monomial(_merged(powers, moved), (), word)
            if atom.body is not None and (exponent >= 1 or (exponent < 0 and len(atom.body) == 1)):
                whole = math.floor(exponent)
                rest = self.monomial(powers, ((position, -whole),), word)
                return self.times(self.raised(atom.body, whole), rest)
        return {(powers, word): 1}

    def raised(self, p: Polynomial, exponent: int) -> Polynomial:
        """A whole power; a negative one of a scalar only."""
        if abs(exponent) > MAX_EXPONENT and (len(p) > 1 or abs(exponent) > MAX_EXPONENT**2):
            raise GiveUp
        if exponent >= 0 and (len(p) != 1 or not is_scalar(p)):
            return self.product([p] * exponent)
        c, powers = self.split(p)
        self.spend(abs(exponent) * (c.numerator.bit_length() + c.denominator.bit_length()) // 64)
        raised = tuple([(atom, _plain(e * exponent)) for atom, e in powers if exponent])
        return scaled(self.monomial(raised), Fraction(c) ** exponent)

    def cleared(self, p: Polynomial) -> tuple[Polynomial, Powers]:
        """A numerator with no sum under a fraction bar, and what it is to be multiplied by."""
        removed: Powers = ()
        while True:
            lowest: dict[int, int] = {}
            for powers, _ in p:
                for atom, exponent in powers:
                    if exponent < 0 and self.atoms[atom].body is not None:
                        lowest[atom] = min(lowest.get(atom, 0), math.floor(exponent))
            if not lowest:
                return p, removed
            self.spend(len(p))
            factor = tuple(sorted((atom, -exponent) for atom, exponent in lowest.items()))
            p = total(scaled(self.monomial(m[0], factor, m[1]), c) for m, c in p.items())
            removed = _merged(removed, lowest.items())

    def may_vanish(self, p: Polynomial) -> bool:
        """A quick test at one point, which spares most of the work of clearing fractions."""
        try:
            values = self._values(p)
            return abs(sum(values)) <= 1e-7 * sum(map(abs, values))
        except ArithmeticError:
            return True

    def _values(self, p: Polynomial) -> list[complex]:
        return [
            float(c)
            * (1 + hash(word) % 997 / 997 if word else 1)
            * math.prod([self._value(atom) ** float(e) for atom, e in powers])
            for (powers, word), c in p.items()
        ]

    def _value(self, position: int) -> complex:
        atom = self.atoms[position]
        if atom.value is None and atom.size_of is not None:
            atom.value = self._value(atom.size_of)
        elif atom.value is None:
            some = 0.6 + (position * position * 0.6180339887 + position * 0.4142135623) % 1
            atom.value = some if atom.body is None else sum(self._values(atom.body))
        return atom.value

    def split(self, p: Polynomial) -> tuple[Number, Powers]:
        """A scalar as a number times powers of atoms, with one atom for each irreducible sum."""
        if len(p) == 1:
            (((powers, _), c),) = p.items()
            return c, powers
        key = frozenset(p.items())
        if key not in self._splits:
            top, powers = self.cleared(p)
            if not top:
                raise Undefined
            common = self.common(top)
            inverse = tuple([(atom, -exponent) for atom, exponent in common])
            top = {(_merged(m[0], inverse), ()): c for m, c in top.items()}
            number: Number = 1
            powers = _merged(powers, common)
            for factor, exponent in self._factors(top):
                content = _content(factor)
                number *= Fraction(content) ** exponent
                if len(factor) > 1:
                    group = self.group(scaled(factor, 1 / Fraction(content)))
                    powers = _merged(powers, [(group, exponent)])
            self._splits[key] = _plain(number), powers
        return self._splits[key]

    def common(self, p: Polynomial) -> Powers:
        """The lowest power of each atom among the terms."""
        rows = [dict(powers) for powers, _ in p]
        atoms = sorted({atom for row in rows for atom in row})
        return tuple([(a, e) for a in atoms if (e := min(row.get(a, 0) for row in rows))])

    def _factors(self, p: Polynomial) -> list[tuple[Polynomial, int]]:
        """`p` has no negative exponent, and no atom in all of its terms."""
        occurrences = [item for powers, _ in p for item in powers]
        atoms = sorted({atom for atom, _ in occurrences})
        is_linear = all(sum(e for _, e in powers) <= 1 >= len(powers) for powers, _ in p)
        is_large = len(p) > _MAX_FACTORED_TERMS or any(e > 12 for _, e in occurrences)
        unit = {a: math.lcm(*(e.denominator for b, e in occurrences if a == b)) for a in atoms}
        if is_linear or is_large or max(unit.values()) > 6:
            return [(p, 1)]
        self.spend(10 * len(p))
        rows = {
            tuple([int(dict(m[0]).get(a, 0) * unit[a]) for a in atoms]): fmpq(*c.as_integer_ratio())
            for m, c in p.items()
        }
        content, factors = fmpq_mpoly_ctx.get(("x", len(atoms))).from_dict(rows).factor()
        found = [(constant(Fraction(int(content.p), int(content.q))), 1)]
        for factor, exponent in factors:
            part: Polynomial = {}
            for row, c in factor.terms():
                pairs = zip(atoms, row, strict=True)
                powers = tuple([(a, _plain(Fraction(int(e), unit[a]))) for a, e in pairs if e])
                part[powers, ()] = _plain(Fraction(int(c.p), int(c.q)))
            found.append((part, int(exponent)))
        return found

    def group(self, p: Polynomial) -> int:
        is_nonnegative = self.is_plainly_nonnegative(p)
        is_positive = is_nonnegative and any(
            all(self.atoms[atom].is_positive for atom, _ in powers) for powers, _ in p
        )
        return self.intern(Atom(self.term(p), "scalar", is_nonnegative, is_positive, p))

    def primes(self, value: Number) -> Powers:
        """A positive number as powers of atoms."""
        found = []
        for whole, sign in ((value.numerator, 1), (value.denominator, -1)):
            is_large = whole.bit_length() > _MAX_FACTORED_BITS
            for prime, exponent in [(whole, 1)] if is_large else fmpz(whole).factor():
                found.append((self.group(constant(int(prime))), sign * int(exponent)))
        return tuple(sorted(found))

    def is_plainly_nonnegative(self, p: Polynomial) -> bool:
        return all(
            c > 0
            and not word
            and all(self.atoms[a].is_nonnegative or e % 2 == 0 for a, e in powers)
            for (powers, word), c in p.items()
        )

    def reduced(self, p: Polynomial) -> Polynomial:
        """One form for all ways of writing a rational function."""
        if len(p) > 1 and is_scalar(p):
            top, removed = self.cleared(p)
            if removed and top:
                c, powers = self.split(p)
                return scaled(self.monomial(powers), c)
            return top
        return p

    def divided_out(self, p: Polynomial) -> Polynomial:
        """Polynomial division by each sum under a fraction bar: x / (1 + x) is 1 - 1 / (1 + x)."""
        for (powers, word), c in p.items():
            own = dict(powers)
            for atom, exponent in powers:
                body = self.atoms[atom].body
                if body is None or exponent > -1:
                    continue
                lead = max(body, key=lambda m: (sum(e for _, e in m[0]), m[0][::-1]))
                if lead[0] and all(own.get(a, 0) >= e > 0 for a, e in lead[0]):
                    self.spend(10 * len(p))
                    rest = _merged(powers, [(a, -e) for a, e in lead[0]])
                    one = self.monomial(rest, ((atom, 1),), word)
                    zero = minus(self.times({(rest, word): 1}, body), one)
                    return self.divided_out(minus(p, scaled(zero, Fraction(c) / body[lead])))
        return p

    def term(self, p: Polynomial) -> Term:
        self.spend(len(p) // 2)
        parts = [self._term_of(item) for item in sorted(p.items())]
        return Term("add", tuple(parts)) if parts[1:] else parts[0] if parts else ZERO

    def _term_of(self, item: tuple[Monomial, Number]) -> Term:
        term = self._terms.get(item)
        if term is None:
            (powers, word), c = item
            factors = [] if c == 1 and (powers or word) else [num(c)]
            for atom, exponent in powers:
                base = self.atoms[atom].term
                factors.append(base if exponent == 1 else Term("pow", (base, num(exponent))))
            factors += [self.atoms[letter].term for letter in word]
            term = self._terms[item] = Term("mul", tuple(factors)) if factors[1:] else factors[0]
        return term


def _content(p: Polynomial) -> Number:
    """What leaves whole coefficients with no common divisor, the first of them positive."""
    top = math.gcd(*(c.numerator for c in p.values()))
    bottom = math.lcm(*(c.denominator for c in p.values()))
    return _plain(Fraction(top if p[min(p)] > 0 else -top, bottom))


def primitive(p: Polynomial) -> tuple[Number, Polynomial]:
    """A number and what it multiplies; `p` and its multiples leave the same polynomial."""
    content = _content(p) if p else 1
    return content, scaled(p, 1 / Fraction(content))
