"""The normal form of a term, and the test for zero."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import permutations

from ...core import Term
from .binders import Range, is_sum, opened
from .gaussians import Gaussians
from .language import GAMMA, IDENTITY, Budget, Name, Steady, Traits
from .ring import (
    MAX_EXPONENT,
    ONE,
    Atom,
    Monomial,
    Polynomial,
    as_number,
    constant,
    is_scalar,
    minus,
    scaled,
    total,
)

_ANY_ARRAY = Traits("unknown")


class Algebra(Gaussians):
    def __init__(self, steady: frozenset[Steady], *, shifts: bool, budget: Budget) -> None:
        super().__init__(budget, shifts, steady)
        self._forms: dict[Term, Polynomial] = {}
        self._parts: dict[Term, frozenset[Term]] = {}
        self._domain: tuple[Term, ...] = ()
        self.normal(IDENTITY)  # the first atom

    def learn_domain(self, *terms: Term) -> None:
        """Notes what must be positive, or not 0, for these terms to be defined."""
        for node in Term("tuple", terms).walk():
            is_root = node.op == "pow" and node.args[1].op == "num"
            is_root = is_root and node.args[1].value.denominator % 2 == 0
            if (is_root or node.op == "log") and (p := self.normal(node.args[0])) and is_scalar(p):
                self._nonnegative_factors(p)
        self._domain += terms
        if self.radicands:
            self._forms.clear()
            self._sums.clear()

    def is_under_logarithm(self, term: Term) -> bool:
        """Whether a term whose domain has been learnt takes its logarithm."""
        nodes = Term("tuple", self._domain).walk()
        return any(node.op == "log" and node.args[0] == term for node in nodes)

    def is_nonzero(self, p: Polynomial) -> bool:
        """Whether each factor is positive, or divides a term whose domain has been learnt."""
        divisors = {a for t in self._domain for m in self.normal(t) for a, e in m[0] if e < 0}
        return bool(p) and all(
            e < 0 or a in divisors or self.atoms[a].is_positive for a, e in self.split(p)[1]
        )

    def normal(self, term: Term) -> Polynomial:
        form = self._forms.get(term)
        if form is None:
            self.spend(2)
            form = self._forms[term] = self._normal(term)
        return form

    def _normal(self, term: Term) -> Polynomial:
        op = term.op
        if op == "num":
            return constant(term.value)
        if op == "bind":
            return self.bound(term)
        if op == "variable" and term.args[0].op == "sym":
            return self.single(Atom(term, term.value.shape, is_positive=term.value.is_positive))
        if op == "linear":
            tags = self.ordered([self._with_normal_arguments(tag) for tag in term.args[1:]])
            return self.operated(term.value, tags, self.normal(term.args[0]))
        if op in ("positive", "equal"):
            return self.event(term)
        parts = [self.normal(part) for part in term.args]
        if op in ("add", "variable"):
            return total(parts)
        if op == "mul":
            return self.product(parts)
        if op == "pow" and is_scalar(parts[1]):
            return self.power(*parts) if is_scalar(parts[0]) else self.array_power(*parts)
        if op in ("exp", "log", "abs", "max") and all(map(is_scalar, parts)):
            if op == "max":
                return self.maximum(parts)
            return {"exp": self.exp, "log": self.log, "abs": self.absolute}[op](parts[0])
        if op in ("transpose", "trace"):
            return self.transpose(parts[0]) if op == "transpose" else self.trace(parts[0])
        if op == "inner":
            return self.inner(*parts)
        if op == "norm":
            return self.norm(parts[0], term.value)
        if op == "normal":
            return self.density(*parts)
        if term.value == GAMMA and (whole := as_number(parts[0]) or 0) in range(1, MAX_EXPONENT):
            return constant(math.factorial(int(whole) - 1))
        if op == "divide":
            bottom = Term("name", (self.argument(parts[1]),), Name("", "under a bar", _ANY_ARRAY))
            below = self.raised(parts[1], -1) if is_scalar(parts[1]) else self.normal(bottom)
            return self.times(parts[0], below)
        if op == "multilinear":
            return self.multilinear(term.value, parts)
        return self._leaf(self._with_normal_arguments(term))

    def _with_normal_arguments(self, term: Term) -> Term:
        return Term(term.op, tuple([self.argument(self.normal(a)) for a in term.args]), term.value)

    def _leaf(self, term: Term) -> Polynomial:
        if term.op == "name":
            traits = term.value.traits
            is_positive = traits.is_positive and not term.value.order
            return self.single(Atom(term, traits.shape, is_positive=is_positive))
        if term.op == "joint":
            term = term.with_args((term.args[0], *self.ordered(list(term.args[1:]))))
            return self.single(Atom(term, is_positive=True)) if term.args[1:] else ONE
        if term.op in ("pow", "exp", "log", "abs", "max"):  # of arrays, perhaps entry by entry
            term = Term("entrywise", term.args, term.op)
        is_array = term.op == "entrywise"
        shape = "matrix" if term.op in ("identity", "slot") else "unknown" if is_array else "scalar"
        return self.single(Atom(term, shape, is_nonnegative=term.op == "indicator"))  # type: ignore[arg-type]

    def parts(self, term: Term) -> frozenset[Term]:
        if term not in self._parts:
            self._parts[term] = frozenset((term,)).union(*map(self.parts, term.args))
        return self._parts[term]

    def difference(self, left: Term, right: Term) -> Polynomial:
        return minus(self.normal(left), self.normal(right))

    def vanishes(self, p: Polynomial) -> bool:
        while not is_scalar(p) and (shorter := self.cancelled(p)) is not p:
            p = shorter
        if len(p) < 2 or (self.may_vanish(p) and not self.cleared(p)[0]):
            return len(p) != 1
        atoms = {atom for powers, word in p for atom in (*(a for a, _ in powers), *word)}
        if len(p) == 2 and any(self.atoms[atom].term.op == "normal" for atom in atoms):
            for (one, c), (other, d) in permutations(p.items()):
                if any(scaled(form, c) == {other: -d} for form in self.merged(one)):
                    return True
        has_fraction = any(
            node.op == "pow" and node.args[0].op in ("add", "bind")
            for atom in atoms
            if self.atoms[atom].term.op in ("bind", "linear")
            for node in self.parts(self.atoms[atom].term)
        )
        if has_fraction and any(self._mean_of_sum(self.atoms[atom].term) for atom in atoms):
            for inside, outside, operator in self.gathered(p, means_first=True):
                is_mean = operator.value == "expect" and self.is_fixed(outside, operator)
                if is_mean and self.vanishes(total((inside, outside))):
                    return True
        return has_fraction and any(
            self.vanishes(inside) and self.vanishes(outside)
            for inside, outside, _ in self.gathered(p)
            if len(outside) != 1 and len(inside) != 1
        )

    def is_fixed(self, p: Polynomial, operator: Term) -> bool:
        """Whether it is constant under the operator."""
        if (operator.op, operator.value) == ("bind", "sum"):
            return True
        variables = [tag.args[0] for tag in operator.args[1:] if tag.op == "along"]
        atoms = [atom for powers, word in p for atom in (*(a for a, _ in powers), *word)]
        return all(self.is_steady(atom, operator.value) for atom in atoms) and not any(
            self.mentions(self.term(p), variable) for variable in variables
        )

    def _mean_of_sum(self, term: Term) -> Term | None:
        """The normal form takes a mean under a sum. This takes it out again."""
        if not is_sum(term):
            return None
        body = term.args[0]
        mean = body if (body.op, body.value) == ("linear", "expect") else self._mean_of_sum(body)
        if not mean or term.args[1].free & Term("tuple", mean.args[1:]).free:
            return None
        if not self.is_fixed(self.normal(Term("add", term.args[2:4])), mean):
            return None
        return mean.with_args((term.with_args((mean.args[0], *term.args[1:])), *mean.args[1:]))

    def gathered(
        self, p: Polynomial, taken: frozenset[str] = frozenset(), *, means_first: bool = False
    ) -> Iterator[tuple[Polynomial, Polynomial, Term]]:
        """`p` as one sum, integral or expectation of the first polynomial, plus the second.
        The term is one that has this operator. A sum of means counts as one or the other."""
        taken |= self.term(p).free
        found: dict[object, dict[Monomial, Polynomial]] = {}
        operators: dict[object, Term] = {}
        for monomial, c in p.items():
            powers, word = monomial
            for atom in (*(a for a, e in powers if e == 1), *word):
                term = self.atoms[atom].term
                term = (self._mean_of_sum(term) or term) if means_first else term
                others = [a for a in (*(a for a, _ in powers), *word) if a != atom]
                key: Range | tuple[object, ...]
                if term.op == "bind" and term.value in ("sum", "int"):
                    self.spend(20)
                    over, body = opened(term, taken)
                    key = (term.value, over)
                elif term.op == "linear" and term.value != "diff":
                    key, body = (term.value, term.args[1:]), term.args[0]
                    variables = [tag.args[0] for tag in term.args[1:] if tag.op == "along"]
                    if any(self.mentions(self.atoms[a].term, v) for a in others for v in variables):
                        continue
                else:
                    continue
                is_free = term.value == "sum" and term.op == "bind"
                if word.count(atom) > 1 or not (
                    is_free or all(self.is_steady(a, term.value) for a in others)
                ):
                    continue
                factors = [self.of(a, e) for a, e in powers if a != atom]
                factors += [self.normal(body)] if atom not in word else []
                factors += [self.normal(body) if a == atom else self.of(a) for a in word]
                operators[key] = term
                found.setdefault(key, {})[monomial] = self.product([constant(c), *factors])
        for shared, bodies in found.items():
            rest = {m: c for m, c in p.items() if m not in bodies}
            yield total(bodies.values()), rest, operators[shared]
