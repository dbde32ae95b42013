"""The Markov block model in SymPy: symbols, the two chains, and sums over pairs of nodes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from lemmata.notation import one_of

mu1, P01, P11, nu1, Q01, Q11 = sp.symbols("mu1 P01 P11 nu1 Q01 Q11", positive=True)
x = sp.Symbol("x", positive=True)
"""The product of a pair's two weights."""
n, K, T = sp.symbols("n K T", integer=True, positive=True)
i, j, k, t = sp.symbols("i j k t", integer=True)
before, after = sp.symbols("A_old A_new", integer=True)
z = sp.IndexedBase("z", integer=True)

BITS = (0, 1)
BINARY_STEP = [one_of(before, *BITS), one_of(after, *BITS)]
PERSISTENCES = [P11 < 1, Q11 < 1]
TRANSITIONS = [x * P01 < 1, x * Q01 < 1, *PERSISTENCES]
DENSITIES = [x * mu1 < 1, x * nu1 < 1]
LABELS = one_of(z[i], 1, 2, 3)

OfPair = Callable[[sp.Expr, sp.Expr], sp.Expr]


def notes(place: str) -> str:
    return f"the notes on temporal networks, {place}"


def at(values: dict[sp.Symbol, object]) -> list[sp.Expr]:
    """Assumptions that fix an example, so that the kernel and not SymPy evaluates it."""
    return [sp.Eq(symbol, sp.Rational(value)) for symbol, value in values.items()]


def choose(bit: sp.Expr, if_one: sp.Expr, if_zero: sp.Expr) -> sp.Expr:
    """Not a `Piecewise`: SymPy multiplies those out inside a sum, which takes seconds."""
    return bit * if_one + (1 - bit) * if_zero


def bernoulli(state: sp.Expr, p: sp.Expr) -> sp.Expr:
    return choose(state, p, 1 - p)


@dataclass(frozen=True)
class Chain:
    density: sp.Expr
    birth: sp.Expr
    persistence: sp.Expr

    def scaled(self, product: sp.Expr) -> Chain:
        return Chain(product * self.density, product * self.birth, self.persistence)

    def first(self, state: sp.Expr) -> sp.Expr:
        return bernoulli(state, self.density)

    def step(self, old: sp.Expr, new: sp.Expr) -> sp.Expr:
        return bernoulli(new, choose(old, self.persistence, self.birth))

    def advance(self, density: sp.Expr) -> sp.Expr:
        """The probability of an edge, one step after it was `density`."""
        return sum(bernoulli(old, density) * self.step(old, 1) for old in BITS)


INSIDE, ACROSS = Chain(mu1, P01, P11), Chain(nu1, Q01, Q11)
P, Q = INSIDE.scaled(x), ACROSS.scaled(x)


def same_block(a: sp.Expr, b: sp.Expr, labels: sp.IndexedBase = z) -> sp.Expr:
    return sp.KroneckerDelta(labels[a], labels[b])


def over_all(term: OfPair) -> sp.Expr:
    return sp.Sum(term(i, j), (j, 1, n), (i, 1, n))


def over_ordered_pairs(term: OfPair) -> sp.Expr:
    return over_all(lambda a, b: (1 - sp.KroneckerDelta(a, b)) * term(a, b))


def over_pairs(term: OfPair) -> sp.Expr:
    """The sum of a symmetric term over i < j, as temporal-ordered-pairs-half/symmetry shows."""
    return over_ordered_pairs(term) / 2
