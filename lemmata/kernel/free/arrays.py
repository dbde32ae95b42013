"""Words of arrays: transposes, inverses, traces, inner products and norms."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import product

from ...core import Term
from .language import IDENTITY, Shape
from .ring import (
    MAX_EXPONENT,
    ONE,
    Atom,
    Monomial,
    Polynomial,
    Word,
    as_number,
    constant,
    is_scalar,
    minus,
    primitive,
    scaled,
    total,
)
from .scalars import Scalars

_TRANSPOSED: dict[Shape, Shape] = {"vector": "row", "row": "vector"}


def _leading(p: Polynomial) -> Monomial:
    """The longest word, and of those the latest; the identity is the first atom of all."""
    return max(p, key=lambda m: (len(m[1]), m[1], m[0]))


class Arrays(Scalars):
    def through_sums(
        self,
        word: Word,
        rule: Callable[[Polynomial], Polynomial],
        taken: frozenset[str] = frozenset(),
    ) -> Polynomial | None:
        """A linear rule applied under the sums among the letters, if there are any."""
        raise NotImplementedError

    def each_word(self, p: Polynomial, rule: Callable[[Word], Polynomial]) -> Polynomial:
        return total(
            self.times({(powers, ()): c}, rule(word) if word else ONE)
            for (powers, word), c in p.items()
        )

    def letters(self, word: Word) -> Polynomial:
        return self.product({((), (letter,)): 1} for letter in word)

    def shape_of(self, p: Polynomial) -> Shape:
        shapes: set[Shape] = set()
        for _, word in p:
            first, last = (self.atoms[word[k]].shape if word else "scalar" for k in (0, -1))
            inner = {self.atoms[letter].shape for letter in word[1:-1]}
            if len(word) < 2:
                shapes.add(first)
            elif last == "vector" and first != "vector" and "vector" not in inner:
                shapes.add("vector")
            elif first == "row" and last != "row" and "row" not in inner:
                shapes.add("row")
            else:
                shapes.add("matrix" if {first, last} <= {"matrix"} else "unknown")
        return shapes.pop() if len(shapes) == 1 else "unknown" if shapes else "scalar"

    def opaque(self, term: Term, like: Polynomial) -> Polynomial:
        return self.single(Atom(term, self.shape_of(like)))

    def _as_power(self, letter: int) -> tuple[Term, Polynomial]:
        term = self.atoms[letter].term
        return (term.args[0], self.normal(term.args[1])) if term.op == "pow" else (term, ONE)

    def joined(self, left: Word, right: Word) -> Polynomial:
        last, first = self.atoms[left[-1]], self.atoms[right[0]]
        if "identity" in (last.term.op, first.term.op):
            return {((), left if first.term.op == "identity" else right): 1}
        if first.term.op == "slot" and last.term.op == "transpose":
            other = last.term.args[0]
            if other.op == "slot" and other.value[1] == first.term.value[1]:
                rest = self.times(self.letters(left[:-1]), self.letters(right[1:]))
                return rest if other == first.term else {}
        if "pow" in (last.term.op, first.term.op):
            (base, a), (second, b) = self._as_power(left[-1]), self._as_power(right[0])
            if base == second and last.shape not in _TRANSPOSED:
                middle = self.array_power(self.normal(base), total((a, b)))
                return self.product((self.letters(left[:-1]), middle, self.letters(right[1:])))
        word = left + right
        if (
            (self._edge(last, -1), self._edge(first, 0))
            == ("row", "vector")
            != (last.shape, first.shape)
        ):
            summed = self.through_sums((left[-1], right[0]), lambda p: p)
            if summed is not None:
                return self.product((self.letters(left[:-1]), summed, self.letters(right[1:])))
        start = None
        for k, letter in enumerate(word):
            shape = self.atoms[letter].shape
            if shape == "vector" and start is not None:
                number = self._cycle(word[start : k + 1], [0])
                return self.product((number, self.letters(word[:start] + word[k + 1 :])))
            start = k if shape == "row" else start
        return {((), word): 1}

    def _edge(self, atom: Atom, end: int) -> Shape:
        """The shape of the first or last letter under a sum."""
        if (atom.term.op, atom.term.value) != ("bind", "sum"):
            return atom.shape
        word = min(self.normal(atom.term.args[0]), default=((), ()))[1]
        return self._edge(self.atoms[word[end]], end) if word else "scalar"

    def array_power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        number = as_number(exponent)
        if number == 0:
            return self.normal(IDENTITY)
        if number is not None and number % 1 == 0 and 0 < number <= MAX_EXPONENT:
            return self.raised(base, int(number))
        factor = ONE
        if len(base) == 1:
            (((powers, word), c),) = base.items()
            is_whole = self.is_integer(exponent)
            if is_whole or self.is_plainly_nonnegative({(powers, ()): c}):
                factor, base = self.power({(powers, ()): c}, exponent), {((), word): 1}
                if self.atoms[word[0]].term.op == "identity":
                    return self.times(factor, base)
                inner, times = self._as_power(word[0])
                if not word[1:] and times != ONE and is_whole:
                    power = self.array_power(self.normal(inner), self.times(times, exponent))
                    return self.times(factor, power)
        elif number == -1:
            lead = _leading(base)
            if all(self.atoms[atom].is_positive for atom, _ in lead[0]):
                factor = self.raised({(lead[0], ()): base[lead]}, -1)
            else:
                factor = constant(1 / Fraction(base[lead]))
            base = self.times(factor, base)
        term = Term("pow", (self.term(base), self.argument(exponent)))
        shape = self.shape_of(base)
        return self.times(factor, self.single(Atom(term, "unknown" if shape == "row" else shape)))

    def cancelled(self, p: Polynomial) -> Polynomial:
        """Where the inverse of a sum meets the sum's leading word, (A + B)^{-1} A becomes
        I - (A + B)^{-1} B."""
        for (powers, word), c in p.items():
            for k, letter in enumerate(word):
                term = self.atoms[letter].term
                if term.op != "pow" or term.args[0].op not in ("add", "mul"):
                    continue
                exponent, base = as_number(self.normal(term.args[1])), self.normal(term.args[0])
                lead = _leading(base)
                count = len(lead[1])
                if not exponent or exponent > -1 or exponent % 1 or not count or lead[0]:
                    continue
                shorter = self.array_power(base, constant(exponent + 1))
                rest = minus(base, {lead: base[lead]})
                if word[k + 1 : k + 1 + count] == lead[1]:
                    before, after = word[:k], word[k + 1 + count :]
                    middle = minus(shorter, self.times(self.of(letter), rest))
                elif k >= count and word[k - count : k] == lead[1]:
                    before, after = word[: k - count], word[k + 1 :]
                    middle = minus(shorter, self.times(rest, self.of(letter)))
                else:
                    continue
                self.spend(20 + 5 * len(p))
                number: Polynomial = {(powers, before): c / Fraction(base[lead])}
                new = self.product((number, middle, self.letters(after)))
                return total((minus(p, {(powers, word): c}), new))
        return p

    def reduced(self, p: Polynomial) -> Polynomial:
        while not is_scalar(p) and (shorter := self.cancelled(p)) is not p:
            p = shorter
        return super().reduced(p)

    def transpose(self, p: Polynomial) -> Polynomial:
        return self.each_word(p, lambda word: self.product(map(self._transposed, word[::-1])))

    def _transposed(self, letter: int) -> Polynomial:
        atom = self.atoms[letter]
        term = atom.term
        if term.op == "transpose":
            return self.normal(term.args[0])
        if term.op == "identity" or (term.op == "name" and term.value.traits.is_symmetric):
            return self.of(letter)
        is_linear = term.op in ("bind", "linear") and term.value in ("sum", "int", "expect")
        if is_linear or (term.op == "pow" and atom.shape != "vector"):
            return self.normal(term.with_args((Term("transpose", term.args[:1]), *term.args[1:])))
        return self.single(
            Atom(Term("transpose", (term,)), _TRANSPOSED.get(atom.shape, atom.shape))
        )

    def is_along_scalars(self, operator: Term) -> bool:
        tags = operator.args[1:]
        return all(tag.op == "along" and is_scalar(self.normal(tag.args[0])) for tag in tags)

    def trace(self, p: Polynomial) -> Polynomial:
        return self.each_word(p, self._trace)

    def _trace(self, word: Word) -> Polynomial:
        for k in range(1, len(word)):
            turned = self.times({((), word[k:]): 1}, {((), word[:k]): 1})
            if all(len(other) < len(word) for _, other in turned):
                return self.trace(turned)
        term = self.atoms[word[0]].term
        if not word[1:] and term.op == "linear" and term.value != "diff":
            return self.normal(term.with_args((Term("trace", term.args[:1]), *term.args[1:])))
        return self._cycle(word, list(range(len(word))))

    def _cycle(self, word: Word, turns: list[int]) -> Polynomial:
        """The trace of a word that no turn shortens, as the least of its turns and mirrors."""
        if (summed := self.through_sums(word, self.trace)) is not None:
            return summed
        whole: Polynomial = {((), word): 1}
        if word[2:] and (shorter := self.cancelled(whole)) is not whole:
            return self.trace(shorter)
        words = [word]
        mirror = [self._transposed(letter) for letter in word[::-1]]
        if all(list(p.values()) == [1] and not min(p)[0] and not min(p)[1][1:] for p in mirror):
            words.append(tuple([min(p)[1][0] for p in mirror]))
        turned = [[other[k:] + other[:k] for k in turns] for other in words]
        half = len(word) // 2
        is_square = len(word) % 2 == 0 and any(
            words[1:] and self.transpose({((), w[half:]): 1}) == {((), w[:half]): 1}
            for w in turned[0]
        )
        least = min(other for some in turned for other in some)
        term = Term("trace", (self.term({((), least): 1}),))
        return self.single(Atom(term, is_nonnegative=is_square))

    def inner(self, p: Polynomial, q: Polynomial) -> Polynomial:
        if len({not word for _, word in (*p, *q)}) > 1:  # a number beside arrays fills all entries
            return self.single(Atom(Term("inner", (self.term(p), self.term(q)))))
        return self.trace(self.times(self.transpose(p), q))

    def norm(self, p: Polynomial, kind: str | None) -> Polynomial:
        if is_scalar(p):
            return self.absolute(p)
        if kind is None:
            return self.power(self.inner(p, p), constant(Fraction(1, 2)))
        common = self.common(p)
        c, rest = primitive(self.times(self.monomial(tuple([(a, -e) for a, e in common])), p))
        size = self.single(Atom(Term("norm", (self.term(rest),), kind), is_nonnegative=True))
        return self.times(self.absolute(scaled(self.monomial(common), c)), size)

    def multilinear(self, kind: str, factors: list[Polynomial]) -> Polynomial:
        parts = []
        for choice in product(*(factor.items() for factor in factors)):
            self.spend(len(factors))
            number = self.product({(powers, ()): c} for (powers, _), c in choice)
            words = [monomial[1] for monomial, _ in choice if monomial[1]]
            parts.append(self.times(number, self._of_words(kind, words)))
        return total(parts)

    def _of_words(self, kind: str, words: list[Word]) -> Polynomial:
        if len(words) < 2:
            return {((), words[0]): 1} if words else ONE
        for k, word in enumerate(words):
            others: list[Polynomial] = [{((), other): 1} for other in words]

            def with_this(
                p: Polynomial, k: int = k, others: list[Polynomial] = others
            ) -> Polynomial:
                return self.multilinear(kind, [*others[:k], p, *others[k + 1 :]])

            taken = self.term(total(others)).free
            if (summed := self.through_sums(word, with_this, taken)) is not None:
                return summed
        factors: list[Monomial] = []
        for word in words:
            term = self.atoms[word[0]].term
            is_nested = not word[1:] and (term.op, term.value) == ("multilinear", kind)
            if is_nested and kind in ("hadamard", "kron"):
                flat = [self.normal(part) for part in term.args]
                if all(list(p.values()) == [1] for p in flat):
                    factors += map(min, flat)
                    continue
            factors.append(((), word))
        if kind == "hadamard":
            factors.sort()
        term = Term("multilinear", tuple([self.term({m: 1}) for m in factors]), kind)
        shapes = {self.shape_of({m: 1}) for m in factors}
        is_kept = kind in ("hadamard", "cross") and len(shapes) == 1
        return self.single(Atom(term, shapes.pop() if is_kept else "unknown"))
