from itertools import islice, product
from random import Random

import pytest
from flint import acb, fmpq

from lemmata.kernel.couplings import Coupling
from lemmata.kernel.instance import Instance, NeedsInteger, argument
from lemmata.kernel.problem import Inadmissible, Point, Problem
from lemmata.search.numerical.estimates import Estimates

INTEGERS = [fmpq(k) for k in range(-3, 6)]
REALS = [*INTEGERS[1:-2], *(fmpq(k, 2) for k in (-5, -1, 1, 3, 7)), fmpq(3, 5), fmpq(-4, 5)]
COMPLEXES = [*REALS[:6], *(acb(a, b) for a in (-1.5, 0, 0.5, 2) for b in (-2, -0.5, 1))]
SIZES = [(2, 3), (3, 2), (1, 1), (0, 2), (4, 4), (-1, 0), (3, 1), (1, 3)]


def instances(context, dependence):
    """The claim at a few sizes. Sizes take turns at the two numbers of a pair."""
    calls = [
        n for t in (context.statement, *context.conditions) for n in t.walk() if n.op == "call"
    ]
    t, u = argument(0), argument(1)
    bodies = (t**3 + 2 * t + 1, t**3 * u + t * u**2)
    functions = {call.value[0]: bodies[len(call.args) - 1] for call in calls}
    for pair in SIZES:
        integers = {}
        while True:
            instance = Instance(integers, functions, Coupling(dependence=dependence))
            try:
                yield Problem(
                    context, instance, complex_throughout=context.is_complex, arithmetic=Estimates()
                )
            except NeedsInteger as need:
                size = pair[len(integers) % 2]
                integers[need.name] = max(size, 1) if need.symbol in context.dimensions else size
                continue
            except Inadmissible:
                pass
            break
        if not integers:
            return


def candidates(problem, random):
    def pool(name):
        special = COMPLEXES if name in problem.complexes else REALS
        return INTEGERS if name in problem.integers else special

    pools = list(map(pool, problem.variables))
    if len(pools) <= 2:
        grid = list(product(*pools))
        return random.sample(grid, len(grid))
    positive = [[x for x in pool if type(x) is acb or x > 0] for pool in pools]
    return (tuple(map(random.choice, random.choice([pools, positive]))) for _ in range(150))


@pytest.fixture
def points():
    """Pairs of a problem and the points, with many ties and zeros, that the kernel admits."""

    def points(context, most=60, dependence=0):
        random = Random(0)
        for problem in instances(context, dependence):
            rows = candidates(problem, random)
            drawn = (Point(dict(zip(problem.variables, row, strict=True))) for row in rows)
            count = most if len(problem.variables) <= 2 and not problem.instance.integers else 6
            yield problem, list(islice(filter(problem.admits, drawn), min(count, most)))

    return points
