"""Normal densities: their products, their totals and their first two moments."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ...core import Term
from .integrals import Integrals
from .operators import Tags
from .ring import (
    ONE,
    Atom,
    Monomial,
    Polynomial,
    Word,
    constant,
    is_scalar,
    minus,
    primitive,
    scaled,
    total,
)


class Gaussians(Integrals):
    def density(self, offset: Polynomial, variance: Polynomial) -> Polynomial:
        """It is even in the distance from its mean."""
        offset = self.reduced(offset)
        offset = offset if primitive(offset)[0] > 0 else scaled(offset, -1)
        term = Term("normal", (self.term(offset), self.argument(variance)))
        return self.single(Atom(term, is_positive=True))

    def merged(self, monomial: Monomial) -> Iterator[Polynomial]:
        """Equal forms of the monomial, by N(u; A) N(v; B) = N(v - u; S) N(w; A S^-1 B), where
        S = A + B and w = B S^-1 u + A S^-1 v. Only those in which v - u is shorter are given."""
        normals = [a for a, e in monomial[0] if e == 1 and self.atoms[a].term.op == "normal"]
        for pair in combinations(normals[:3], 2):
            (u, first), (v, second) = (map(self.normal, self.atoms[a].term.args) for a in pair)
            v = min((v, scaled(v, -1)), key=lambda p: len(minus(p, u)))
            if len(minus(v, u)) == len(u) + len(v) or is_scalar(first) != is_scalar(second):
                continue
            self.spend(40)
            both = total((first, second))
            power = self.power if is_scalar(both) else self.array_power
            inverse = power(both, constant(-1))
            offset = total((self.product((second, inverse, u)), self.product((first, inverse, v))))
            rest = tuple([item for item in monomial[0] if item[0] not in pair]), monomial[1]
            posterior = self.density(offset, self.product((first, inverse, second)))
            yield self.product(({rest: 1}, self.density(minus(v, u), both), posterior))

    def over_everything(self, tags: Tags, monomial: Monomial) -> Polynomial | None:
        normals = [a for a, e in monomial[0] if self.atoms[a].term.op == "normal"]
        if not normals:
            return super().over_everything(tags, monomial)
        if len(tags) != 1 or tags[0].op != "along" or tags[0].args[1:]:
            return None
        variable = tags[0].args[0]
        if normals[1:]:
            laws = [self._law(variable, self.atoms[a].term) for a in normals]
            if monomial != (tuple([(a, 1) for a in normals[:2]]), ()) or not (laws[0] and laws[1]):
                return None
            if is_scalar(laws[0][1]) != is_scalar(laws[1][1]):
                return None
            return self.density(minus(laws[0][0], laws[1][0]), total((laws[0][1], laws[1][1])))
        rest = tuple([item for item in monomial[0] if item != (normals[0], 1)]), monomial[1]
        return self.moment(variable, self.atoms[normals[0]].term, rest, "int")

    def _law(self, variable: Term, density: Term) -> tuple[Polynomial, Polynomial] | None:
        """The mean and the variance, if it is a normal density of this variable."""
        if density.op != "normal":
            return None
        x, (offset, variance) = self.normal(variable), map(self.normal, density.args)
        if len(x) != 1 or offset.get(min(x)) not in (1, -1):
            return None
        mean = minus(x, scaled(offset, offset[min(x)]))
        is_tied = self.mentions(Term("tuple", (self.term(mean), density.args[1])), variable)
        return None if is_tied else (mean, variance)

    def moment(self, variable: Term, law: Term, monomial: Monomial, kind: str) -> Polynomial | None:
        """The mean of a monomial of degree 2 at most, if the variable has this density."""
        if not (found := self._law(variable, law)):
            return None
        x, (mean, variance) = self.normal(variable), found
        if kind == "int" and not any(monomial):
            return ONE
        if is_scalar(x):
            moments = [ONE, mean, total((variance, self.times(mean, mean)))]
            return next(
                (m for k, m in enumerate(moments) if self.raised(x, k) == {monomial: 1}), None
            )
        if self.shape_of(x) != "vector" or is_scalar(variance):
            return None
        second = total((variance, self.times(mean, self.transpose(mean))))
        return self._vector_moment(variable, mean, second, monomial, kind)

    def _vector_moment(
        self, variable: Term, mean: Polynomial, second: Polynomial, monomial: Monomial, kind: str
    ) -> Polynomial | None:
        x = self.normal(variable)
        (column,), (row,) = min(x)[1], min(self.transpose(x))[1]

        def is_fixed(word: Word) -> bool:
            terms = (self.atoms[letter].term for letter in word)
            is_free = not any(self.mentions(term, variable) for term in terms)
            return is_free and all(self.is_steady(letter, kind) for letter in word)

        powers, word = monomial
        if not powers:
            known = {(column,): mean, (row,): self.transpose(mean), (column, row): second}
            return known.get(word)
        terms = [self.atoms[a].term for a, e in powers for _ in range(int(e))]
        if word or any(e not in (1, 2) for _, e in powers) or terms[2:]:
            return None
        factors = []  # the a of each factor a^T x
        for term in terms:
            letters = min(self._word_of(term))[1] if term.op == "trace" else ()
            if not letters:
                return None
            is_quadratic = (letters[0], letters[-1]) == (row, column)
            if is_quadratic and not terms[1:] and is_fixed(letters[1:-1]):
                return self.trace(self.times(self.letters(letters[1:-1]), second))
            if letters[0] == row and is_fixed(letters[1:]):
                factors.append(self.letters(letters[1:]))
            elif letters[-1] == column and is_fixed(letters[:-1]):
                factors.append(self.transpose(self.letters(letters[:-1])))
            else:
                return None
        other = self.times(second, factors[1]) if factors[1:] else mean
        return self.trace(self.times(self.transpose(factors[0]), other))
