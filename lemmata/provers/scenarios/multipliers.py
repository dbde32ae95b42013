"""Finds the multipliers of a certificate. Clarabel only suggests them; the kernel checks them.

With symbolic parameters, it shows at a few of their values which facts are needed. The multipliers
are then the rational functions that make enough entries of the residue vanish.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import combinations, islice
from random import Random
from typing import Any

import numpy as np
from flint import fmpq

from ...kernel.gram.certificate import Multipliers, accepts
from ...kernel.gram.facts import Obligation
from ...kernel.gram.ratios import MAX_PARAMETERS, ONE, ZERO, Parameters, Ratio

Array = Any
Place = tuple[Hashable, int, int]
Equation = dict[int, Ratio]
"""The sum of its coefficients times the multipliers is its coefficient at -1."""
_POINTS = 10
_MAX_CHOICES = 1500
_FORMULAS: dict[str, Any] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "max": max,
    "min": min,
    "pow": math.pow,
}


def find_multipliers(obligation: Obligation) -> Multipliers | None:
    if obligation.goal.keys() <= {()} and accepts(obligation, {}):
        return {}
    points = parameter_values(obligation.parameters)
    if not points:
        return None
    program = _Program(obligation)
    for found in islice(program.candidates(points), 6):
        if accepts(obligation, found):
            return found
    return None


def parameter_values(parameters: Parameters) -> list[list[fmpq]]:
    """Values of the parameters that meet the assumptions: the first in general position."""
    random, found = Random(0), []
    point: list[float] = [1.0] * MAX_PARAMETERS

    def exact(values: list[float]) -> list[fmpq]:
        return [fmpq(*float(v).as_integer_ratio()) for v in values]

    def misses(values: list[float]) -> float:
        try:
            for k, (op, arguments) in parameters.formulas.items():
                values[k] = _FORMULAS[op](*(a.at(exact(values)) for a in arguments))
            at = exact(values)
            signs = ((fact.at(at), own) for fact, own in parameters.facts)
            return sum(
                1 + min(abs(v), 1) / 2
                for v, own in signs
                if (abs(v) > 1e-9) * int(math.copysign(1, v)) not in own
            )
        except (ArithmeticError, ValueError):
            return math.inf

    missed = misses(point)
    for step in range(600 if parameters.positions else 1):
        moved = list(point)
        for k in random.sample(range(len(parameters.positions)), len(parameters.positions))[
            : 99 if step < 4 else 2
        ]:
            moved[k] = round(2 ** random.uniform(-3, 2.5) * 512) / 512
        own = misses(moved)
        if own <= missed:
            point, missed = moved, own
            if not own and (step > 12 or not parameters.positions):
                found.append(exact(point))
        if len(found) == 3 * _POINTS:
            break
    return found[::-3]


def solve_cone_program(
    costs: Array, zero: Array, signed: Array, blocks: list[tuple[int, Array]]
) -> Array:
    """Each row stands for its last entry less the others times the unknowns.

    Those of `zero` vanish, those of `signed` are at least 0, and each block is the upper triangle
    of a semidefinite matrix of the given size.
    """
    import clarabel
    from scipy.sparse import csc_matrix

    cones = [clarabel.ZeroConeT(len(zero)), clarabel.NonnegativeConeT(len(signed))]
    cones += [clarabel.PSDTriangleConeT(size) for size, _ in blocks]
    rows, settings = (
        np.vstack([zero, signed, *(block for _, block in blocks)]),
        clarabel.DefaultSettings(),
    )
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    squares, matrix = csc_matrix((len(costs), len(costs))), csc_matrix(rows[:, :-1])
    return np.array(
        clarabel.DefaultSolver(squares, costs, matrix, rows[:, -1], cones, settings).solve().x
    )


class _Program:
    def __init__(self, obligation: Obligation) -> None:
        self.obligation = obligation
        self.rows: dict[Place, Equation] = defaultdict(dict)
        forms = {-1: obligation.goal, **{k: fact.form for k, fact in enumerate(obligation.facts)}}
        places: dict[Hashable, Place] = {}
        for k, form in forms.items():
            for monomial, coefficient in form.items():
                if monomial not in places:
                    places[monomial] = obligation.algebra.place_of(monomial, obligation.known)
                row = self.rows[places[monomial]]
                row[k] = row.get(k, ZERO) + coefficient
        self.count = len(obligation.facts)
        self.places = list(self.rows)
        self.is_signed = np.array([not fact.is_equation for fact in obligation.facts], dtype=bool)
        self.blocks: dict[Hashable, list[int]] = defaultdict(list)
        for name, i, j in self.places:
            self.blocks[name] += [i] * (i == j)
        self.is_entry = np.array(
            [i in self.blocks[n] and j in self.blocks[n] for n, i, j in self.places], dtype=bool
        )
        self.is_fixed = all(
            c.number is not None for row in self.rows.values() for c in row.values()
        )

    def numbers(self, point: list[fmpq], facts: list[int]) -> Array:
        """A row for each place, a column for each of these facts, and the goal's last."""
        columns = [*facts, -1]
        return np.array(
            [[row[k].at(point) if k in row else 0.0 for k in columns] for row in self.rows.values()]
        )

    def matrices(self, residue: Array) -> Iterator[tuple[Hashable, Array]]:
        for name, order in self.blocks.items():
            matrix = np.zeros((len(order), len(order)))
            for value, (own, i, j), is_entry in zip(
                residue, self.places, self.is_entry, strict=True
            ):
                if own == name and is_entry:
                    a, b = order.index(i), order.index(j)
                    matrix[a, b] = matrix[b, a] = value if i == j else value / 2
            if order:
                yield name, matrix

    def solve(self, table: Array, price: float) -> Array | None:
        """Multipliers that leave a semidefinite residue; with a price on them, few."""
        size = np.abs(table).max(axis=0) + 1e-300
        table, count = table / size, self.count
        # The unknowns are the multipliers, and how far the residue may fall short.
        rows = np.hstack([table[:, :-1], np.zeros((len(table), 1)), table[:, -1:]])
        lower = -np.eye(count + 1, count + 2)[[*self.is_signed, True]]
        zero, blocks = rows[~self.is_entry], []
        position = {place: k for k, place in enumerate(self.places)}
        for name, order in self.blocks.items():
            block = []
            for b, j in enumerate(order):
                for i in order[: b + 1]:
                    k = position.get((name, min(i, j), max(i, j)))
                    own = (
                        np.zeros(count + 2)
                        if k is None
                        else rows[k] / (1 if i == j else math.sqrt(2))
                    )
                    own[count] = -(i == j)
                    block.append(own)
            if order:
                blocks.append((len(order), np.array(block)))
        # Slightly unequal prices break ties between facts that would do equally well.
        prices = price * self.is_signed * (1 + np.arange(count) / (9 * count + 1))
        found = solve_cone_program(np.array([*prices, 1.0]), zero, lower, blocks)
        misfit = np.abs(zero[:, :-1] @ found - zero[:, -1]).max(initial=0)
        if not (found[-1] < (1e-4 if price else 1e-7) and misfit < 1e-6):
            return None
        return found[:-1] * size[-1] / size[:-1], found[:-1]

    def candidates(self, points: list[list[fmpq]]) -> Iterator[Multipliers]:
        everything = list(range(self.count))
        yield from self._by_vanishing([], points)
        needed: set[int] = set()
        for point in points[:4] if self.count else ():
            table = self.numbers(point, everything)
            if (solved := self.solve(table, 1e-5)) is None:
                return
            own = {
                k for k in everything if abs(solved[1][k]) > 1e-3 * min(np.abs(solved[1]).max(), 1)
            }
            if not own <= needed:
                yield from self._by_vanishing(sorted(own), points)
                needed |= own
                yield from self._by_vanishing(sorted(needed), points) if needed != own else ()
            if self.is_fixed:
                yield from self._by_rounding(table)
                return

    def _by_vanishing(self, facts: list[int], points: list[list[fmpq]]) -> Iterator[Multipliers]:
        count = len(facts)
        tables = [
            np.vstack([self.numbers(point, facts), np.eye(count, count + 1)]) for point in points
        ]
        equations = [*self.rows.values(), *({k: ONE} for k in facts)]
        first = tables[0] / (np.abs(tables[0]).max(axis=1, keepdims=True) + 1e-300)
        hollow = {
            (n, i)
            for (n, i, j), row in zip(self.places, first, strict=False)
            if i == j and not row.any()
        }
        forced = [
            k
            for k, (n, i, j) in enumerate(self.places)
            if not self.is_entry[k] or {(n, i), (n, j)} & hollow
        ]
        basis: list[int] = []
        for k in forced:
            if (
                np.linalg.matrix_rank(first[[*basis, k], :-1], 1e-9) > len(basis)
                if count
                else False
            ):
                basis.append(k)
        directions: dict[Hashable, int] = {}
        for k in range(len(equations)):
            if k not in forced and first[k, :-1].any():
                lead = first[k][np.flatnonzero(first[k])[0]]
                directions.setdefault(tuple(np.round(first[k] / lead, 9)), k)
        for extra in islice(combinations(directions.values(), count - len(basis)), _MAX_CHOICES):
            chosen = [*basis, *extra]
            if not all(self._works(table, chosen, facts) for table in tables):
                continue
            if (found := _solved([equations[k] for k in chosen], facts, {})) is not None:
                yield found

    def _works(self, table: Array, chosen: list[int], facts: list[int]) -> bool:
        try:
            values = np.linalg.solve(table[chosen, :-1], table[chosen, -1])
        except np.linalg.LinAlgError:
            return False
        noise = 1e-9 * np.abs(table).max()
        if np.any(values[self.is_signed[facts]] < -1e-9) or np.any(np.abs(values) > 1e9):
            return False
        residue = (table[:, -1] - table[:, :-1] @ values)[: len(self.places)]
        if np.any(np.abs(residue[~self.is_entry]) > noise):
            return False
        return all(np.linalg.eigvalsh(matrix)[0] > -noise for _, matrix in self.matrices(residue))

    def _by_rounding(self, table: Array) -> Iterator[Multipliers]:
        """A tight rate leaves a singular residue, so its kernel is made rational first."""
        if (solved := self.solve(table, 0)) is None:
            return
        values, scaled = solved
        for cut, denominator in ((1e-6, 300), (1e-4, 60), (1e-8, 5000)):
            facts = [k for k in range(self.count) if abs(scaled[k]) > cut]
            equations = [
                row
                for row, is_entry in zip(self.rows.values(), self.is_entry, strict=True)
                if not is_entry
            ]
            for name, matrix in self.matrices(table[:, -1] - table[:, :-1] @ values):
                sizes, vectors = np.linalg.eigh(matrix)
                for vector in _echelon(vectors[:, sizes < cut * np.abs(table[:, -1]).max()].T):
                    exact = [Fraction(x).limit_denominator(denominator) for x in vector]
                    equations += [self._times(name, i, exact) for i in self.blocks[name]]
            guesses = {k: Ratio.of(Fraction(values[k]).limit_denominator(10**7)) for k in facts}
            if (
                found := _solved(equations, sorted(facts, key=lambda k: -abs(scaled[k])), guesses)
            ) is not None:
                yield found

    def _times(self, name: Hashable, i: int, vector: list[Fraction]) -> Equation:
        """That row i of the residue is orthogonal to the vector."""
        found: Equation = defaultdict(lambda: ZERO)
        for j, weight in zip(self.blocks[name], vector, strict=True):
            for k, c in self.rows.get((name, min(i, j), max(i, j)), {}).items() if weight else ():
                found[k] += c * Ratio.of(weight if i == j else weight / 2)
        return found


def _echelon(rows: Array) -> Array:
    rows = rows.copy()
    for k in range(len(rows)):
        pivot = np.abs(rows[k]).argmax()
        lead = rows[k] / rows[k, pivot]
        rows -= np.outer(rows[:, pivot], lead)
        rows[k] = lead
    return rows


def _solved(
    equations: list[Equation], facts: list[int], guesses: Multipliers
) -> Multipliers | None:
    """By elimination. Multipliers that the equations leave free take their guesses."""
    pivots: dict[int, Equation] = {}

    def without(row: Equation, k: int, pivot: Equation) -> Equation:
        factor = row[k]
        return {
            j: c for j in {*row, *pivot} if (c := row.get(j, ZERO) - factor * pivot.get(j, ZERO))
        }

    for equation in equations:
        row = {k: c for k, c in equation.items() if c and (k == -1 or k in facts)}
        for k, pivot in pivots.items():
            row = without(row, k, pivot) if k in row else row
        lead = next((k for k in facts if k in row), None)
        if lead is None and row:
            return None
        if lead is not None:
            row = {k: c / row[lead] for k, c in row.items()}
            pivots = {k: without(p, lead, row) if lead in p else p for k, p in pivots.items()} | {
                lead: row
            }
    found = {k: guesses.get(k, ZERO) for k in facts if k not in pivots}
    for k, row in pivots.items():
        found[k] = row.get(-1, ZERO) - sum(
            (c * found[j] for j, c in row.items() if j not in (k, -1)), ZERO
        )
    return found
