"""Rational functions over atoms, reduced by the atoms' relations.

Every rule in this package keeps one invariant: wherever a term is defined, so is each atom of its
form, the form's denominator is not zero, and the two have the same value. All atoms but the
imaginary unit are real.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import compress, count
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...core import IMAGINARY, ONE, ZERO, Term, apply, num
from ...core.caching import cached_property

MAX_DEGREE = 200
MAX_BITS = 20_000
MAX_FACTORED_DEGREE = 40
MAX_FACTORED_TERMS = 120
TERMS_PER_STEP = 40
"""So many products of two monomials cost about as much as one small operation."""

Polynomial = Any
_UNITY = Fraction(1)


class GiveUp(Exception):
    """The term is outside the fragment, or the work is spent."""


class Crowded(Exception):
    """The ring has no room for another atom."""


class Impossible(Exception):
    """No point meets the assumptions of this case with every term defined."""


class Singular(Impossible):
    """The reason is a division by zero."""


@dataclass(eq=False)
class Atom:
    position: int
    form: Form
    """The atom itself, whatever rule there is for it."""
    op: str
    args: tuple[Form, ...]
    value: Any
    free: frozenset[str]
    build: Callable[..., Term]
    """Makes the atom's term from those of its arguments."""

    @cached_property
    def term(self) -> Term:
        return self.build(*(a.term for a in self.args))


class Form:
    """A quotient of coprime polynomials, with a monic denominator."""

    def __init__(self, ring: Ring, top: Polynomial, bottom: Polynomial = None) -> None:
        self.ring, self.top, self.bottom = ring, top, ring.unit if bottom is None else bottom

    @cached_property
    def key(self) -> str:
        return str(self.top) if self.bottom.is_one() else f"({self.top})/({self.bottom})"

    @cached_property
    def constant(self) -> Fraction | None:
        if self.top.is_constant() and self.bottom.is_one():
            return self.leading
        return None

    @cached_property
    def atoms(self) -> list[Atom]:
        if not self:
            return []
        degrees = self._degrees
        if not self.bottom.is_one():
            degrees = tuple(map(operator.or_, degrees, self.bottom.degrees()))
        return list(compress(self.ring.atoms, degrees))

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(atom.free for atom in self.atoms))

    @cached_property
    def term(self) -> Term:
        if not self.bottom.is_one():
            return self.numerator.term / self.denominator.term
        parts = [
            apply("mul", num(c), ONE, *(a.term if k == 1 else a.term**k for a, k in powers))
            for c, powers in self.monomials
        ]
        return apply("add", ZERO, *parts) if parts else ZERO

    @cached_property
    def monomials(self) -> list[tuple[Fraction, list[tuple[Atom, int]]]]:
        """The numerator, as coefficients and powers of atoms."""
        self.ring.spend(len(self.top))
        return [
            (_fraction(c), [(a, int(row[a.position])) for a in self.atoms if row[a.position]])
            for row, c in self.top.terms()
        ]

    @cached_property
    def leading(self) -> Fraction:
        return _fraction(self.top.leading_coefficient()) if self else Fraction(0)

    @property
    def offset(self) -> Fraction:
        """The constant term of a polynomial; 0 for any other form."""
        constants = (c for c, powers in self.monomials if not powers)
        return next(constants, Fraction(0)) if self.bottom.is_one() else Fraction(0)

    @property
    def numerator(self) -> Form:
        return self if self.bottom.is_one() else Form(self.ring, self.top)

    @property
    def denominator(self) -> Form:
        return Form(self.ring, self.bottom)

    @cached_property
    def atom(self) -> Atom | None:
        """The atom that this form is, if it is one."""
        alone = len(self.top) == 1 == self.top.total_degree() and self.bottom.is_one()
        return self.atoms[0] if alone and self.leading == 1 else None

    @cached_property
    def is_real(self) -> bool:
        return bool(self.top.derivative(0).is_zero())

    @property
    def is_integer(self) -> bool:
        whole = self.bottom.is_one() and all(c.q == 1 for c in self.top.coeffs())
        return whole and all(atom in self.ring.whole for atom in self.atoms)

    def reachable(self) -> list[Atom]:
        """Its atoms, and those of their arguments."""
        found = list(self.atoms)
        for atom in found:
            found += dict.fromkeys(a for arg in atom.args for a in arg.atoms if a not in found)
        return found

    @cached_property
    def _degrees(self) -> tuple[int, ...]:
        return tuple(self.top.degrees())

    def degree(self, atom: Atom) -> int:
        return int(self._degrees[atom.position])

    def split(self, atom: Atom, power: int = 1) -> tuple[Form, Form]:
        """`high` and `low` with self = high * atom**power + low."""
        high, low = divmod(self.top, atom.form.top**power)
        if self.bottom.is_one():
            return Form(self.ring, high), Form(self.ring, low)
        return self.ring.make(high, self.bottom), self.ring.make(low, self.bottom)

    def parts(self) -> tuple[Form, Form]:
        """The real and imaginary parts. The unit is never in a denominator."""
        if self.is_real:
            return self, self.ring.zero
        imaginary, real = self.split(self.ring.atoms[0])
        return real, imaginary

    def conjugate(self) -> Form:
        real, imaginary = self.parts()
        return real - self.ring.i * imaginary

    def norm(self) -> Form:
        real, imaginary = self.parts()
        return real * real + imaginary * imaginary

    def inverse(self) -> Form:
        """Only for a form that is nowhere zero."""
        if self.constant:
            return self.ring.lift(1 / self.constant)
        if not self.is_real:
            return self.conjugate() / self.norm()
        scale, content = self.ring.unit, self.top.term_content().degrees()
        for atom in self.atoms:
            if atom.op == "radical" and content[atom.position] > 0:
                scale *= atom.form.top ** (-content[atom.position] % atom.value)
        return self.ring.make(self.bottom * scale, self.top * scale, scale)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash(self.key)

    def __neg__(self) -> Form:
        return Form(self.ring, -self.top, self.bottom)

    def __add__(self, operand: Operand) -> Form:
        other = operand if isinstance(operand, Form) else self.ring.lift(operand)
        if self.top.is_zero() or other.top.is_zero():
            return other if self.top.is_zero() else self
        if self.bottom.is_one() and other.bottom.is_one():
            self.ring.spend(len(self.top) // TERMS_PER_STEP)
            return Form(self.ring, self.top + other.top)
        if self.bottom == other.bottom:
            return self.ring.make(self.top + other.top, self.bottom)
        shared, times = self.bottom.gcd(other.bottom), self.ring.times
        mine, theirs = self.bottom / shared, other.bottom / shared
        top = times(self.top, theirs) + times(other.top, mine)
        return self.ring.make(top, times(self.bottom, theirs), shared)

    def __mul__(self, operand: Operand) -> Form:
        ring = self.ring
        other = operand if isinstance(operand, Form) else ring.lift(operand)
        for scale, scaled in ((self, other), (other, self)):
            if scale.top.is_constant() and scale.bottom.is_one():
                if scale.top.is_one() or scaled.top.is_zero():
                    return scaled
                if scale.top.is_zero():
                    return scale
                return Form(ring, ring.times(scaled.top, scale.top), scaled.bottom)
        return ring.make(ring.times(self.top, other.top), ring.times(self.bottom, other.bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Operand) -> Form:
        return self + -other

    def __rsub__(self, other: Operand) -> Form:
        return -self + other

    def __truediv__(self, other: Operand) -> Form:
        return self * self.ring.lift(other).inverse()

    def __pow__(self, power: int) -> Form:
        if power < 0:
            return (self**-power).inverse()
        if power < 2:
            return self if power else self.ring.one
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half


Operand = Form | int | Fraction


class Ring:
    """The atoms of one claim, their relations, and the work that is left."""

    def __init__(self, work: int, room: int) -> None:
        self.work = work
        self.room = room
        """The most atoms. Every operation takes time in proportion."""
        self._polynomials = _polynomials(room)
        self.unit = self._polynomials.constant(1)
        self.atoms: list[Atom] = []
        self.rules: dict[int, tuple[int, Form]] = {}
        """By an atom's position: a power of it, and what that power equals."""
        self.whole: set[Atom] = set()
        """The atoms that are integers."""
        self.grains: dict[Hashable, Fraction] = {}
        self.extremes: dict[Hashable, int] = {}
        self.progress = 0
        """Counts what was learned: another pass over the same terms may then get further."""
        self._constants: dict[tuple[int, int], Form] = {}
        self._by_key: dict[Hashable, Atom] = {}
        self._factored: dict[str, tuple[Fraction, list[tuple[Form, int]]]] = {}
        self.zero, self.one = self.lift(0), self.lift(1)
        self.i = self.leaf(IMAGINARY)
        self.rules[0] = (2, -self.one)

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise GiveUp

    @contextmanager
    def branch(self) -> Iterator[None]:
        """Forget on leaving all that was made or assumed inside. No form may leave the block."""
        saved = {k: v for k, v in vars(self).items() if isinstance(v, list | dict | set)}
        vars(self).update({k: v.copy() for k, v in saved.items()})
        try:
            yield
        finally:
            vars(self).update(saved)

    def lift(self, value: Operand) -> Form:
        if isinstance(value, Form):
            return value
        key = value.as_integer_ratio()
        if key not in self._constants:
            self._constants[key] = Form(self, self._polynomials.constant(fmpq(*key)))
        return self._constants[key]

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if left.is_one() or right.is_one():
            return right if left.is_one() else left
        bits = max(map(fmpq.height_bits, left.coeffs() + right.coeffs()), default=0)
        if bits > MAX_BITS:
            raise GiveUp
        self.spend(len(left) * len(right) * (1 + bits // 256) // TERMS_PER_STEP)
        return left * right

    def make(self, top: Polynomial, bottom: Polynomial, common: Polynomial = None) -> Form:
        """`common` is a multiple of every factor that the two share, if a small one is known."""
        unreduced = top
        top, bottom = self._reduce(top, bottom)
        if bottom.is_zero():
            raise Singular
        if top.total_degree() > MAX_DEGREE:
            raise GiveUp
        if bottom.is_one():
            return Form(self, top)
        if bottom.total_degree() > MAX_DEGREE:
            raise GiveUp
        self.spend(1 + len(top) * len(bottom) // TERMS_PER_STEP)
        if common is None or top is not unreduced or top.is_zero():
            common = bottom
        shared = (common if common.is_one() else top.gcd(common)) * bottom.leading_coefficient()
        if shared.is_one():
            return Form(self, top, bottom)
        return Form(self, top / shared, bottom / shared)

    def _reduce(self, top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
        while True:
            self.spend(1 + len(top) // TERMS_PER_STEP)
            if len(self.rules) == 1 and not (top.derivative(0) or bottom.derivative(0)):
                return top, bottom  # the only rule is for i, which does not occur
            above, below = top.degrees(), None if bottom.is_one() else bottom.degrees()
            for position, (power, value) in self.rules.items():
                if above[position] >= power or (below and below[position] >= power):
                    lead = self._polynomials.gen(position) ** power
                    top, bottom = (
                        self._replace(top, lead, value),
                        self._replace(bottom, lead, value),
                    )
                    break
            else:
                return top, bottom

    def _replace(self, whole: Polynomial, lead: Polynomial, value: Form) -> Polynomial:
        """The polynomial with one factor `lead` replaced, times the denominator of its value."""
        if whole.is_one():
            return value.bottom
        high, low = divmod(whole, lead)
        low = self.times(low, value.bottom)
        return low if high.is_zero() else self.times(high, value.top) + low

    def atom(
        self,
        op: str,
        *args: Form,
        value: Hashable = None,
        build: Callable[..., Term] | None = None,
        free: frozenset[str] | None = None,
        integer: bool = False,
        relation: tuple[int, Form] | None = None,
    ) -> Form:
        """The real quantity that `op`, `args` and `value` name; `relation` is a rule for it."""
        key = (op, args, value)
        if key not in self._by_key:
            if len(self.atoms) == self.room:
                raise Crowded
            free = frozenset().union(*(a.free for a in args)) if free is None else free
            build = build or (lambda *terms: Term(op, terms, value))
            alone = Form(self, self._polynomials.gen(len(self.atoms)))
            self._by_key[key] = Atom(len(self.atoms), alone, op, args, value, free, build)
            if integer:
                self.whole.add(self._by_key[key])
            if relation:
                self.rules[len(self.atoms)] = relation
            self.atoms.append(self._by_key[key])
        atom = self._by_key[key]
        is_replaced = atom.position in self.rules and self.rules[atom.position][0] == 1
        return self.power_product([(atom, 1)]) if is_replaced else atom.form

    def leaf(self, term: Term) -> Form:
        return self.atom("leaf", value=term, build=lambda: term, free=term.free)

    def power_product(self, powers: list[tuple[Atom, int]], over: Polynomial = None) -> Form:
        factors = (atom.form.top**power for atom, power in powers)
        return self.make(math.prod(factors, start=self.unit), over or self.unit)

    def grain(self, key: Hashable, multiple: Fraction) -> Fraction:
        """The largest number of which all multiples seen under `key` are whole multiples."""
        old = self.grains.get(key, multiple)
        self.grains[key] = Fraction(
            math.gcd(old.numerator, multiple.numerator),
            math.lcm(old.denominator, multiple.denominator),
        )
        self.progress += self.grains[key] != abs(old)
        return self.grains[key]

    def greatest(self, key: Hashable, offset: int) -> int:
        """The greatest offset seen under `key`."""
        old = self.extremes.get(key, offset)
        self.extremes[key] = max(old, offset)
        self.progress += offset > old
        return self.extremes[key]

    def factors(self, form: Form) -> tuple[Fraction, list[tuple[Form, int]]]:
        """A constant, and powers of primitive polynomials, irreducible unless they are large."""
        found = self._factored.get(form.key)
        if found is None:
            if form.atom:
                found = _UNITY, [(form.atom.form, 1)]
            elif form.bottom.is_one():
                found = self._factor(form.top)
            else:
                above, tops = self.factors(form.numerator)
                below, bottoms = self.factors(form.denominator)
                found = above / below, tops + [(f, -k) for f, k in bottoms]
            self._factored[form.key] = found
        return found

    def _factor(self, whole: Polynomial) -> tuple[Fraction, list[tuple[Form, int]]]:
        if whole.is_zero():
            return Fraction(0), []
        monomial, powers = Form(self, whole.term_content()), []
        if not monomial.top.is_one():
            powers = [(atom.form, monomial.degree(atom)) for atom in monomial.atoms]
            whole /= monomial.top
        is_small = (
            1 < whole.total_degree() <= MAX_FACTORED_DEGREE and len(whole) <= MAX_FACTORED_TERMS
        )
        if is_small and not _is_plainly_irreducible(whole):
            self.spend(self.room // 2 + len(whole))
            constant, factors = _irreducible_factors(whole)
        else:
            coefficients = whole.coeffs()
            constant = reduce(fmpq.gcd, coefficients, fmpq(0))
            constant = -constant if coefficients[0].p < 0 else constant
            factors = [] if whole.is_constant() else [(whole / constant, 1)]
        for factor, power in factors:
            form = Form(self, factor)
            # One form for each factor, so that its atoms and monomials are worked out once.
            _, known = self._factored.setdefault(form.key, (_UNITY, [(form, 1)]))
            powers.append((known[0][0] if known[0][0] == form else form, int(power)))
        return _fraction(constant), powers


@cache
def _polynomials(atoms: int) -> Any:
    return fmpq_mpoly_ctx.get(("g", atoms), "lex")


def _irreducible_factors(whole: Polynomial) -> tuple[Any, list[tuple[Polynomial, int]]]:
    """FLINT's time grows faster than the number of atoms, used or not, so it sees the used ones."""
    ring = whole.context()
    used = list(compress(count(), whole.degrees()))
    small = _polynomials(len(used))
    constant, factors = whole.project_to_context(small, dict(zip(used, count()))).factor()
    return constant, [(f.project_to_context(ring, dict(enumerate(used))), k) for f, k in factors]


def _is_plainly_irreducible(whole: Polynomial) -> bool:
    """Some atom occurs in one term only, and linearly; and no atom divides every term."""
    linear = (k for k, degree in enumerate(whole.degrees()) if degree == 1)
    return any(len(whole.derivative(k)) == 1 for k in linear)


def summands(form: Form) -> Iterator[tuple[Fraction, Form]]:
    """A form as a sum of multiples of monomials, those of the remainder over the denominator."""
    ring = form.ring
    whole, rest = divmod(form.top, form.bottom)
    for top, bottom in ((whole, ring.unit), (rest, form.bottom)):
        for coefficient, powers in Form(ring, top).monomials:
            yield coefficient, ring.power_product(powers, bottom)


def _fraction(value: Any) -> Fraction:
    return _ratio(int(value.p), int(value.q))


_ratio = lru_cache(maxsize=256)(Fraction)
