"""Matrices and distributions at which a bound is sharpest, and that sampling would never hit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from flint import fmpq, fmpq_mat

from ...core import MATRIX_OPERATIONS, ONE, Term, sym
from ...kernel.matrices import Matrix
from ...kernel.numbers import Value
from ...kernel.problem import Problem

Builder = Callable[[Random, dict[str, Value]], dict[str, Value]]


def notable_matrices(problem: Problem) -> Iterator[Builder]:
    """For a claim about spectra or ranks: at times the identity, all ones, or a low rank."""
    context = problem.context
    entries = (*problem.left.entries, *problem.right.entries, *problem.conditions)
    ops = Term("add", entries).ops if context.shapes else frozenset()
    if any(MATRIX_OPERATIONS[op].cost for op in ops if op in MATRIX_OPERATIONS):
        used = {problem.base(name) for name in problem.variables}
        names = [name for name in sorted(used) if len(context.shapes.get(name, ())) == 2]
        wholes = [problem.grounder.lower(sym(name)) for name in names]
        share = 0.7 if ops & {"gram_rank", "gram_inverse"} else 0.3
        yield partial(_notable, [w for w in wholes if isinstance(w, Matrix)], share)


def _notable(
    wholes: list[Matrix], share: float, random: Random, values: dict[str, Value]
) -> dict[str, Value]:
    found: dict[str, Value] = {}
    common = random.randrange(6)
    for whole in wholes if random.random() < share else ():
        kind = random.choice((common, common, random.randrange(7)))
        if kind < 6:
            cells = zip(whole.entries, _cells(kind, *whole.shape, random), strict=True)
            found |= {term.value: x for term, x in cells if term.value in values}
    return found


def _cells(kind: int, rows: int, columns: int, random: Random) -> list[Value]:
    def integers(height: int, width: int) -> fmpq_mat:
        return fmpq_mat(height, width, [random.randint(-2, 2) for _ in range(height * width)])

    if kind > 2:
        rank = random.randint(1, max(min(rows, columns) - 1, 1))
        return list((integers(rows, rank) * integers(rank, columns)).entries())
    diagonal = [random.randint(0, 2) if kind == 2 else 1 for _ in range(rows)]
    return [fmpq(diagonal[i] * (i == j or kind == 1)) for i in range(rows) for j in range(columns)]


def distributions(problem: Problem) -> Iterator[Builder]:
    """For sums of non-negative entries that are 1, as in the rows of a stochastic matrix."""
    signs = (c for c in problem.conditions if c.op in ("gt", "ge") and c.args[1].value == 0)
    is_strict = {c.args[0].value: c.op == "gt" for c in sorted(signs, key=lambda c: c.op)}
    sums = (c.args[0] for c in problem.conditions if c.op == "eq" and c.args[1] == ONE)
    groups = [[a.value for a in s.args] for s in sums if s.op == "add" and s.ops == {"add", "sym"}]
    groups = [group for group in groups if is_strict.keys() >= set(group)]
    if len(groups) > 1:
        yield partial(_distributions, groups, is_strict)
        if is_reversible := _reversible(problem, groups):
            yield is_reversible


def _weights(count: int, is_strict: bool, random: Random) -> list[Value]:
    """Often lopsided, and often on one outcome: bounds on chains are sharpest there."""
    choices = random.choice(((1, 2, 3, 5), (1, 2, 3, 5), (1, 1, 40), (0, 1, 2), (0, 0, 1)))
    weights = [fmpq(random.choice(choices)) or fmpq(is_strict, 100) for _ in range(count)]
    weights[random.randrange(count)] += not any(weights)
    return [weight / sum(weights) for weight in weights]


def _distributions(
    groups: list[list[str]], is_strict: dict[str, bool], random: Random, _: object
) -> dict[str, Value]:
    found: dict[str, Value] = {}
    crossing = [g for g in groups if any(g is not h and set(g) & set(h) for h in groups)]
    for group in groups:
        weights = _weights(len(group), any(map(is_strict.get, group)), random)
        found.update(zip(group, weights, strict=True))
    size = len(crossing) // 2
    if size and all(len(group) == size for group in crossing):  # a mixture of permutations
        found |= {name: fmpq(0) for group in crossing for name in group}
        for weight in _weights(size + 1, False, random):
            for row, k in zip(crossing, random.sample(range(size), size), strict=False):
                found[row[k]] += weight
    return found


def _reversible(problem: Problem, groups: list[list[str]]) -> Builder | None:
    """Where further equations tie a chain to a distribution, that is made its stationary law."""
    place = problem.grounder.entries
    rows = [g for g in groups if len({place[k][1][0] for k in g if len(place[k][1]) == 2}) == 1]
    ties = [c for c in problem.conditions if c.op == "eq" and c.has("mul")]
    tied = frozenset().union(*(c.free for c in ties))
    laws = [g for g in groups if len(place[g[0]][1]) == 1 and tied.issuperset(g)]
    rows = [row for row in rows if not tied.isdisjoint(row)]
    if len(laws) != 1 or {len(g) for g in (*rows, *laws)} != {len(rows)}:
        return None
    is_balanced = all(side.op == "mul" for tie in ties for side in tie.args)
    return partial(_flows, rows, laws[0], is_balanced)


def _flows(
    rows: list[list[str]], law: list[str], is_balanced: bool, random: Random, _: object
) -> dict[str, Value]:
    """As much leaves each state as enters it, since the flow is a sum of cycles."""
    size = len(law)
    flow = [[fmpq(0)] * size for _ in law]
    cycles = [random.sample(range(size), random.randint(1, size)) for _ in range(2 * size)]
    for cycle in (*cycles[: random.randint(1, 2 * size)], random.sample(range(size), size)):
        weight = random.choice((1, 2, 3, 20))
        for i, j in zip(cycle, cycle[1:] + cycle[:1], strict=True):
            flow[i][j] += weight
            flow[j][i] += weight * is_balanced
    totals = list(map(sum, flow))
    found = {name: total / sum(totals) for name, total in zip(law, totals, strict=True)}
    for row, flows, total in zip(rows, flow, totals, strict=True):
        found |= {name: x / total for name, x in zip(row, flows, strict=True)}
    return found
