"""Affine and quadratic forms in random vectors, with terms for their coefficients."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import Any

from ...core import ONE, PI, ZERO, Term, apply, rewrite
from ...core.records import record


class NoClosedForm(Exception):
    """The message says why."""


def bare(term: Term) -> Term:
    """For a term that leaves the text that its spans point into."""
    return rewrite(term, lambda node: node.at(None) if node.span else node)


def factors_of(term: Term) -> list[Term]:
    return [f for part in term.args for f in factors_of(part)] if term.op == "mul" else [term]


class Arrays:
    """Arithmetic on terms that may be numbers, vectors or matrices. It drops zeros and ones."""

    def __init__(self, shapes: Any) -> None:
        self.shape: Callable[[Term], tuple[Term, Term] | None] = shapes.of

    def size(self, vector: Term) -> Term | None:
        shape = self.shape(vector)
        return shape[0] if shape else None

    def unit(self, size: Term | None) -> Term:
        return apply("identity", size) if size else ONE

    def _round(self, term: Term) -> tuple[list[Term], Term] | None:
        """The numbers and the identity, if the term is a multiple of one that nobody typed."""
        factors = factors_of(term)
        arrays = [f for f in factors if self.shape(f)]
        is_round = arrays and all(f.op == "identity" for f in arrays) and not term.span
        return ([f for f in factors if f not in arrays], arrays[0]) if is_round else None

    def plus(self, *parts: Term) -> Term:
        kept = [part for part in parts if part != ZERO] or [ZERO]
        if kept[1:] and len(rounds := list(filter(None, map(self._round, kept)))) == len(kept):
            return apply("add", *(self.times(*numbers) for numbers, _ in rounds)) * rounds[0][1]
        return apply("add", *kept) if kept[1:] else kept[0]

    def minus(self, left: Term, right: Term) -> Term:
        if self._round(right):
            return self.plus(left, self.times(-ONE, right))
        return self.plus(left, ZERO if right == ZERO else -right)

    def times(self, *parts: Term) -> Term:
        if ZERO in parts:
            return ZERO
        spelt = (factors_of(part) if self._round(part) else [part] for part in parts)
        kept = [factor for factors in spelt for factor in factors if factor != ONE]
        units = [factor for factor in kept if factor.op == "identity"]
        kept = [factor for factor in kept if factor.op != "identity"]
        for root in [f for f in kept if f.op == "sqrt" and not (self.shape(f) or f.span)]:
            if kept.count(root) > 1:  # the variance of a scaled variable stays rational
                kept.remove(root)
                kept[kept.index(root)] = root.args[0]
        kept += [] if any(map(self.shape, kept)) else units[:1]
        return apply("mul", *kept) if kept[1:] else kept[0] if kept else ONE

    def flipped(self, term: Term) -> Term:
        if term.op == "transpose":
            return term.args[0]
        is_own = not self.shape(term) or term.op == "identity" or self._round(term)
        return term if is_own else apply("transpose", term)

    def inverse(self, term: Term) -> Term:
        if found := self._round(term):
            return self.times(1 / self.times(*found[0]) if found[0] else ONE, found[1])
        return term.args[0] if term.op == "pow" and term.args[1] == -ONE else term**-ONE

    def of_matrix(self, op: str, term: Term) -> Term:
        """A trace or a determinant."""
        return apply(op, term) if self.shape(term) else term

    def covariance(self, written: Term, size: Term | None) -> Term:
        """With the size that its identities leave out. A number stands for a multiple of one."""
        if size is None or size.has("unknown"):
            return written
        unit, (scale, *rest) = self.unit(size), factors_of(written)
        if scale.op == "pow" and [f.op for f in rest] == ["identity"]:  # a vector of variances
            is_vector = (self.shape(scale) or (ZERO, ZERO))[1] == ONE
            written = apply("diag", scale.args[0]) ** scale.args[1] if is_vector else written
        sized = rewrite(written, lambda n: unit.at(n.span) if n == Term("identity") else n)
        return sized if self.shape(sized) or sized == ZERO else sized * unit

    def density(self, x: Term, mean: Term, covariance: Term) -> Term:
        gap = self.minus(x, mean)
        size = self.size(gap)
        covariance = self.covariance(covariance, size)
        distance = apply("mul", self.flipped(gap), self.inverse(covariance), gap)
        volume = (2 * PI) ** size if size else 2 * PI
        scale = apply("sqrt", volume * self.of_matrix("det", covariance))
        return apply("exp", -(distance / 2)) / scale


@record
class Affine:
    """A number or a column: the constant, plus each coefficient times its noise."""

    constant: Term
    parts: dict[Hashable, Term]


Product = tuple[Term, Affine, Term, Affine]
"""(weight, a, M, b) for the number weight a^T M b."""


class Forms(Arrays):
    """`leaf` gives the form of a random variable, and None for any other term."""

    def __init__(self, shapes: Any, leaf: Callable[[Term], Affine | None]) -> None:
        super().__init__(shapes)
        self.leaf = leaf

    def is_random(self, term: Term) -> bool:
        return any(node.op in ("sym", "index") and self.leaf(node) for node in term.walk())

    def scaled(self, factor: Term, form: Affine) -> Affine:
        parts = {key: self.times(factor, part) for key, part in form.parts.items()}
        return Affine(self.times(factor, form.constant), parts)

    def summed(self, *forms: Affine) -> Affine:
        keys = dict.fromkeys(key for form in forms for key in form.parts)
        parts = {key: self.plus(*(form.parts.get(key, ZERO) for form in forms)) for key in keys}
        return Affine(self.plus(*(form.constant for form in forms)), parts)

    def affine(self, term: Term) -> Affine:
        op, args = term.op, term.args
        if not self.is_random(term):
            return Affine(term, {})
        if op in ("sym", "index") and (found := self.leaf(term)):
            return found
        if (shape := self.shape(term)) and shape[1] != ONE:
            raise NoClosedForm("a random row or matrix has no closed form here")
        if op == "add" and len({self.shape(a) is None for a in args if a != ZERO}) == 1:
            return self.summed(*map(self.affine, args))
        if op == "neg":
            return self.scaled(-ONE, self.affine(args[0]))
        if op == "div" and not self.is_random(args[1]):
            return self.scaled(1 / args[1], self.affine(args[0]))
        if op == "inner":
            return self.affine(self.flipped(args[0]) * args[1])
        if op == "index" and len(args) == 2 and (size := self.size(args[0])):
            return self.scaled(apply("row", self.unit(size), args[1]), self.affine(args[0]))
        if op == "mul":
            return self._product(factors_of(term))
        raise NoClosedForm("this is not linear in the normal variables")

    def _sorted(self, factors: list[Term]) -> tuple[list[Term], list[Term]]:
        """The numbers, and the arrays in their order."""
        return [f for f in factors if not self.shape(f)], [f for f in factors if self.shape(f)]

    def _is_chain(self, arrays: list[Term]) -> bool:
        """Whether they multiply as they stand, with no number such as `a^T b` among them."""
        shapes = [shape for shape in map(self.shape, arrays) if shape]
        return all((a[1] == ONE) == (b[0] == ONE) for a, b in pairwise(shapes))

    def _product(self, factors: list[Term]) -> Affine:
        numbers, arrays = self._sorted(factors)
        random = [f for f in factors if self.is_random(f)]
        if len(random) == 1 and self._is_chain(arrays):
            if random[0] in numbers:
                numbers.remove(random[0])
                return self.scaled(self.times(*numbers, *arrays), self.affine(random[0]))
            if random[0] == arrays[0] and not self.shape(apply("mul", *arrays)):
                arrays = [self.column(f) for f in reversed(arrays)]
            if self.is_random(arrays[-1]):
                return self.scaled(self.times(*numbers, *arrays[:-1]), self.affine(arrays[-1]))
        raise NoClosedForm("this is not linear in the normal variables")

    def column(self, row: Term) -> Term:
        """The transpose, taken inside sums and products."""
        if row.op in ("add", "neg", "mul") and self.shape(row) and self.is_random(row):
            parts = row.args[::-1] if row.op == "mul" else row.args
            return Term(row.op, tuple(map(self.column, parts)))
        return self.flipped(row)

    def pair(self, term: Term) -> tuple[Term, list[Term], list[Term], list[Term]] | None:
        """A product of two random factors: its number, and what is before, between and after."""
        op, args = term.op, term.args
        if op == "pow" and args[1].value == 2 and args[0].op == "norm":
            is_length = args[0].value in ("2", None) and len(args[0].args) == 1
            term = apply("inner", *args[0].args * 2) if is_length else term
        elif op == "pow" and args[1].value == 2:
            term = args[0].args[0] * args[0].args[0] if args[0].op == "sqrt" else args[0] * args[0]
            term = args[0].args[0] if args[0].op == "sqrt" else term
        if term.op == "inner":
            term = self.flipped(term.args[0]) * term.args[1]
        if term.op != "mul":
            return None
        factors = list(term.args)
        if sum(map(self.is_random, factors)) != 2:
            factors = factors_of(term)
        if sum(map(self.is_random, factors)) != 2:
            return None
        weight = [f for f in factors if not (self.shape(f) or self.is_random(f))]
        rest = [f for f in factors if f not in weight]
        i, j = (k for k, f in enumerate(rest) if self.is_random(f))
        return self.times(*weight), rest[:i], rest[i : j + 1], rest[j + 1 :]

    def expanded(self, term: Term, weight: Term = ONE) -> Iterator[Product]:
        """A quadratic number as a sum of products."""
        op, args = term.op, term.args
        one = Affine(ONE, {})
        random = [a for a in args if self.is_random(a)]
        if op in ("add", "neg") and random:
            for part in args:
                yield from self.expanded(part, -weight if op == "neg" else weight)
        elif op == "div" and random == [args[0]]:
            yield from self.expanded(args[0], weight / args[1])
        elif op == "mul" and len(random) == 1 and not self.shape(random[0]):
            others = (a for a in args if a is not random[0])
            yield from self.expanded(random[0], self.times(weight, self.times(*others)))
        elif found := self.pair(term):
            number, before, (a, *between, b), after = found
            if before or after:
                raise NoClosedForm("write this quadratic form as a^T M b")
            middle = self.times(*between)
            yield self.times(weight, number), self.affine(self.column(a)), middle, self.affine(b)
        else:
            yield weight, one, ONE, self.affine(term)
