"""Terms as polynomials in inner products, values of functions and expectations.

The coefficients are rational functions of the parameters. A vector's form has one vector in each
monomial. Expectations are brought to a normal form by linearity, take-out and the tower rule.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import reduce

from ...core import Term, apply, sym
from ...core.records import record
from ...core.scenario import Scenario
from .ratios import ONE, ZERO, Parameters, Ratio

Monomial = tuple[int, ...]
Form = dict[Monomial, Ratio]
Known = tuple[Term, ...]
UNIT: Form = {(): ONE}


def alone(atom: int) -> Form:
    return {(atom,): ONE}


def total(forms: Iterable[Form]) -> Form:
    found: Form = {}
    for form in forms:
        for monomial, coefficient in form.items():
            found[monomial] = found[monomial] + coefficient if monomial in found else coefficient
    return {monomial: coefficient for monomial, coefficient in found.items() if coefficient}


def scaled(form: Form, factor: Ratio | Fraction | int) -> Form:
    ratio = factor if isinstance(factor, Ratio) else Ratio.of(factor)
    return (
        {monomial: coefficient * ratio for monomial, coefficient in form.items()} if ratio else {}
    )


def minus(one: Form, other: Form) -> Form:
    return total((one, scaled(other, -1)))


def constant(form: Form) -> Ratio | None:
    return form.get((), ZERO) if form.keys() <= {()} else None


def key_of(form: Form) -> Hashable:
    return frozenset((monomial, str(coefficient)) for monomial, coefficient in form.items())


@record
class Atom:
    kind: str
    """inner, mean, norm, noise, or the operation of its term."""
    term: Term
    is_vector: bool = False
    parts: Monomial = ()
    """The vectors of an inner product, or the monomial under an expectation."""
    known: Known = ()
    """What an expectation is given, or that given which a noise has mean 0."""
    inside: Form | None = None
    """The vector of a norm, or the exponent of an exponential."""


class Algebra:
    def __init__(self, scenario: Scenario, parameters: Parameters) -> None:
        self.scenario, self.parameters = scenario, parameters
        self.atoms: list[Atom] = []
        self.numbers: dict[Hashable, int] = {}

    def is_known(self, term: Term, known: Known) -> bool:
        raise NotImplementedError

    def is_coarser(self, one: Known, other: Known) -> bool:
        raise NotImplementedError

    def key_of_known(self, known: Known) -> Hashable:
        raise NotImplementedError

    def atom(self, key: Hashable, atom: Atom) -> Form:
        if key not in self.numbers:
            self.numbers[key] = len(self.atoms)
            self.atoms.append(atom)
        return {(self.numbers[key],): ONE}

    def product(self, *forms: Form) -> Form:
        """Of numbers and at most one vector; two vectors give their inner product."""
        return reduce(self._times, forms, UNIT)

    def _times(self, one: Form, other: Form) -> Form:
        return total(
            scaled(self._joined(m + n), a * b) for m, a in one.items() for n, b in other.items()
        )

    def _joined(self, factors: Monomial) -> Form:
        vectors = tuple(sorted(k for k in factors if self.atoms[k].is_vector))
        if len(vectors) == 2:
            term = apply("inner", *(self.atoms[k].term for k in vectors))
            ((inner,),) = self.atom(("inner", vectors), Atom("inner", term, parts=vectors))
            factors = (*(k for k in factors if k not in vectors), inner)
        for k in factors:
            if self.atoms[k].kind == "norm" and factors.count(k) > 1:
                rest, inside = list(factors), self.atoms[k].inside or {}
                rest.remove(k)
                rest.remove(k)
                return self._times(self._joined(tuple(rest)), self._times(inside, inside))
        return {tuple(sorted(factors)): ONE}

    def factors(self, monomial: Monomial) -> list[list[int]]:
        """Its atoms, with each inner product as its two vectors."""
        return [
            list(self.atoms[k].parts) if self.atoms[k].kind == "inner" else [k] for k in monomial
        ]

    def _rebuilt(self, groups: list[list[int]], place: tuple[int, int], new: Form) -> Form:
        """The monomial with one factor replaced."""
        forms = [
            self.product(*(new if (g, j) == place else alone(k) for j, k in enumerate(group)))
            for g, group in enumerate(groups)
        ]
        return self.product(*forms)

    def mean(self, form: Form, known: Known) -> Form:
        return total(scaled(self._mean(monomial, known), c) for monomial, c in form.items())

    def _mean(self, monomial: Monomial, known: Known) -> Form:
        groups = self.factors(monomial)
        places = {
            (g, j): self.atoms[k] for g, group in enumerate(groups) for j, k in enumerate(group)
        }
        random = {
            place: atom for place, atom in places.items() if not self.is_known(atom.term, known)
        }
        if not random:
            return {monomial: ONE}
        for place, atom in random.items():
            rest = (other.term for own, other in random.items() if own != place)
            is_finer = atom.kind in ("mean", "noise") and self.is_coarser(known, atom.known)
            if is_finer and all(self.is_known(term, atom.known) for term in rest):  # the tower rule
                inside = {atom.parts: ONE} if atom.kind == "mean" else {}
                return self.mean(self._rebuilt(groups, place, inside), known)
        if len(random) == 1:
            ((g, j),) = random
            return self._rebuilt(groups, (g, j), self._mean_atom((groups[g][j],), known))
        moving = {g for g, _ in random}
        fixed = tuple([k for g, k in enumerate(monomial) if g not in moving])
        return self.product(
            {fixed: ONE}, self._mean_atom(tuple([monomial[g] for g in sorted(moving)]), known)
        )

    def _mean_atom(self, monomial: Monomial, known: Known) -> Form:
        atoms = [self.atoms[k] for k in monomial]
        term = apply("expect", apply("mul", *(a.term for a in atoms)), *known)
        atom = Atom("mean", term, any(a.is_vector for a in atoms), monomial, known)
        return self.atom(("mean", monomial, self.key_of_known(known)), atom)

    def place_of(self, monomial: Monomial, known: Known) -> tuple[Hashable, int, int]:
        """The matrix, row and column of which a number is an entry. -1 is the row of the number 1.

        Each matrix is one of products of numbers or of vectors, or its mean given `known`, so it
        is positive semidefinite. A monomial that is no such entry gets a matrix with no diagonal.
        """
        atoms, given = self.atoms, self.key_of_known(known)

        def is_own_mean(k: int) -> bool:
            return atoms[k].kind == "mean" and self.key_of_known(atoms[k].known) == given

        is_mean = len(monomial) == 1 and is_own_mean(monomial[0])
        groups = self.factors(atoms[monomial[0]].parts if is_mean else monomial)
        pair = [k for group in groups for k in group]
        if len(pair) > 2:
            return monomial, 0, 1
        means = [
            k
            for k in pair
            if is_own_mean(k) and len(self.factors(atoms[k].parts)[0]) == len(atoms[k].parts) == 1
        ]
        is_averaged = is_mean or all(self.is_known(atoms[k].term, known) for k in pair)
        if is_averaged and not is_mean and len(means) == 1:
            pair = [atoms[k].parts[0] if k in means else k for k in pair]
        row, column = sorted([*pair, -1, -1][:2])
        return (is_averaged, any(atoms[k].is_vector for k in pair)), row, column


def generic(depth: int) -> Term:
    """Stands for a bound symbol, so that terms which differ only in its name have one form."""
    return sym(f"#generic{depth}")
