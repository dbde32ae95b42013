"""Concrete sizes, functions and joint laws to try, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count
from random import Random
from typing import Any

from flint import fmpq

from ...core import FALSE, INFINITY, LAWS, ONE, Term, apply, num, rewrite, substitute, sym
from ...core.context import Context, base_name
from ...core.quantifiers import strip_for_all
from ...kernel.couplings import Coupling
from ...kernel.ground import Grounder
from ...kernel.instance import Instance, NeedsInteger, argument
from ...kernel.numbers import Value
from ...kernel.problem import Inadmissible, Point, Problem
from .array_functions import of_arrays
from .points import Sampler
from .values import PIECEWISE, Interval, Style, landmarks

LEVELS = (2, 1, 3, 0, 4, 5, 6, 7, 8)
"""The largest size of an instance. Two comes first: most slips vanish at one.

Level 0 has the empty and negative ranges, where the assumptions allow them.
"""
LARGER_LEVELS = (9, 10, 11, 12, 13, 16, 24, 41)
LONG_LEVELS = (100, 1000)
"""For sums over no sequence, which stay loops and may creep past a bound or a jump."""
_POLYNOMIALS = (0, 3, 4, 8, 5, 7)
"""Their places among the functions that are tried."""
_LARGEST_TENSOR = 4
_COUPLINGS = (
    ((1, 2), 0), ((1, 2), 1), ((1, 1), -1), ((2, 3, 5), 0), ((2, 3, 5), 1),
    ((1, 99), 0), ((1, 2, 1), -1), ((1, 1, 1, 1), 1), ((1, 19, 80), 1), ((1, 1), 0),
)  # fmt: skip


def instances(context: Context, random: Random) -> Iterator[Instance]:
    """Instances that meet the conditions on sizes. There is only one if nothing is open."""
    arities = {
        node.value[0]: len(node.args)
        for term in (context.statement, *context.conditions, *context.laws.values())
        for node in term.walk()
        if node.op == "call"
    }
    sizes = list(_sizes(context, random))
    endless = _endless_sequences(context)
    on_functions = [c for c in context.conditions if c.has("call")]
    kinds = 16 if on_functions else 10 if arities or _has_open_law(context) else 3 if endless else 0
    rounds = max(len(sizes), kinds) if sizes else 0
    constrained = {n.value[0] for c in on_functions for n in c.walk() if n.op == "call"}
    # A condition for all arguments has to be proved, so its constants are chosen beforehand.
    general = [c for c in on_functions if c.op == "forall" and not c.has("index")]
    constants = sorted({name for c in general for name in c.free} - context.shapes.keys())
    is_adjustable = len(general) < len(on_functions)
    # The mean of any other function of a normal vector is a quadrature in many dimensions.
    normal = {base_name(x) for x, law in context.laws.items() if law.value == "normal"}
    is_of_vector = not normal.isdisjoint(context.shapes) and len(arities) == 1
    needs_moments = is_of_vector and context.statement.op == "eq" and not on_functions
    for turn in range(rounds * (3 if constrained else 1)):
        chosen = {name: 1 + (turn // rounds + k * turn) % 3 for k, name in enumerate(constants)}
        kind = _POLYNOMIALS[turn % len(_POLYNOMIALS)] if needs_moments else turn
        functions = {
            name: _function(name, arity, kind, k, random, is_adjustable and name in constrained)
            for k, (name, arity) in enumerate(sorted(arities.items()))
        }
        for k, name in enumerate(sorted(context.functions.keys() & arities.keys())):
            functions[name] = of_arrays(functions[name], context.functions[name], turn, k)
        weights, dependence = _COUPLINGS[turn % len(_COUPLINGS)]
        coupling = Coupling(tuple(Fraction(w, sum(weights)) for w in weights), dependence)
        steady = dict.fromkeys(endless, (2, 1, 4)[turn % 3])
        yield Instance(chosen | sizes[turn % len(sizes)], functions, coupling, steady_from=steady)


def _has_open_law(context: Context) -> bool:
    """Whether the assumptions leave a choice of joint law."""
    laws = context.laws.items()
    return len(laws) > 1 or any(x.op != "sym" or law.value not in LAWS for x, law in laws)


def _endless_sequences(context: Context) -> list[str]:
    """The sequences of plain numbers that an infinite sum runs over."""
    names = {
        entry.args[0].value
        for node in context.statement.walk()
        if node.op == "sum" and node.args[3] == INFINITY
        for entry in node.args[0].walk()
        if entry.op == "index" and len(entry.args) == 2 and node.args[1].free <= entry.free
    }
    others = {None, *context.shapes, *context.entry_shapes, *map(base_name, context.laws)}
    return sorted(names - others)


def pose(context: Context, instance: Instance, random: Random, **options: Any) -> Problem:
    """The problem at an instance, with any entries that serve as subscripts fixed too."""
    while True:
        try:
            return Problem(context, instance, **options)
        except NeedsInteger as missing:
            allowed = _allowed_subscripts(context, instance, missing.symbol)
            if not allowed or missing.symbol in instance.subscripts:
                raise Inadmissible from None
            subscripts = dict(instance.subscripts)
            subscripts[missing.symbol] = partial(_pick, allowed, random.random())
            instance = replace(instance, subscripts=subscripts)


def _pick(allowed: list[int], seed: float, name: str) -> int:
    return Random(f"{seed}{name}").choice(allowed)


def _allowed_subscripts(context: Context, instance: Instance, symbol: str) -> list[int]:
    """The values that no condition on a single entry of the symbol rules out."""
    conditions = [strip_for_all(c)[1] for c in context.conditions if symbol in c.free]
    simple = [c for c in conditions if not c.has("sum", "prod", "implies", "call")]
    grounder = Grounder(context, instance)

    def allows(value: int) -> bool:
        def fill(node: Term) -> Term:
            return num(value) if node.op == "index" and base_name(node) == symbol else node

        filled = (substitute(rewrite(c, fill), {symbol: num(value)}) for c in simple)
        return all(grounder.lower(c) != FALSE for c in filled if c.free <= instance.integers.keys())

    top = max([2, *instance.integers.values()])
    return [value for value in range(0 if simple else 1, top + 1) if allows(value)]


def _sequences(context: Context) -> set[str]:
    return {
        node.args[0].value
        for term in (context.statement, *context.conditions)
        for node in term.walk()
        if node.op == "index"
    }


def size_names(context: Context) -> set[str]:
    """The symbols that an instance fixes."""
    return (context.sizes | context.indices) - _sequences(context)


def _size_sampler(context: Context, random: Random) -> Sampler | None:
    names = size_names(context)
    own = copy(context)
    own.laws, own.shapes = {}, {}
    own.conditions = [
        c for c in context.conditions if c.free and c.free <= names and not c.has("call")
    ]
    mention = apply("eq", apply("add", *map(sym, sorted(names))), ONE)
    own.statement = mention
    try:
        return Sampler(Problem(own, Instance()), random)
    except (Inadmissible, NeedsInteger):
        return None


def _integers(sampler: Sampler, point: Point) -> dict[str, int]:
    problem = sampler.problem
    solved = {name: problem.value(term, point.values) for name, term in problem.solved.items()}
    return {name: int(value) for name, value in (point.values | solved).items()}


def _sizes(context: Context, random: Random) -> Iterator[dict[str, int]]:
    plain, names = _sequences(context), size_names(context)
    if not names:
        yield {}
        return
    sampler = _size_sampler(context, random)
    if sampler is None:
        return
    top = 200 if plain or context.shapes else 5000
    marks = [int(m) for m in landmarks([context.statement]) if m.q == 1 and 8 <= m <= top]
    levels = (*LEVELS, *(mark + 1 for mark in marks[:2]), *LARGER_LEVELS)
    is_smooth_equation = context.statement.op == "eq" and not context.statement.has(*PIECEWISE)
    if not (plain or context.shapes or context.laws or is_smooth_equation):
        levels += LONG_LEVELS if context.statement.free <= names else LONG_LEVELS[:1]
    has_tensor = any(len(shape) > 2 for shape in context.shapes.values())
    levels = tuple(k for k in LEVELS if k <= _LARGEST_TENSOR) if has_tensor else levels
    seen = set()
    for level in levels:
        wanted = 1 if level > LEVELS[-1] else min(3 ** (len(names) - 1), 8 if level < 5 else 2)
        found = 0
        for attempt in range(12 * wanted):
            longest = random.choice(sorted(context.sizes & names or names))
            pick = partial(_size, random, level, longest, context.sizes, attempt)
            point = sampler.draw(Style.ORDINARY, integer=pick)
            if point is not None:
                values = _integers(sampler, point)
                is_too_large = has_tensor and max(values.values()) > _LARGEST_TENSOR
                if (key := tuple(values.values())) not in seen and not is_too_large:
                    seen.add(key)
                    found += 1
                    yield values
            if found >= wanted + (level == 0) or (len(names) == 1 and attempt > 4 and point):
                break


def at_size(context: Context, instance: Instance, size: int, random: Random) -> Instance | None:
    """The instance with every size, or else every index, as near to this one as it may be."""
    sampler = _size_sampler(context, random) if size_names(context) else None

    def pick(name: str, where: Interval) -> Value:
        low, high = where.integers()
        wanted = size if name in context.sizes or not context.sizes else 1
        return fmpq(max(wanted if high is None else min(wanted, high), 0 if low is None else low))

    point = sampler and sampler.draw(Style.ORDINARY, integer=pick)
    if not sampler or not point:
        return None
    return replace(instance, integers={**instance.integers, **_integers(sampler, point)})


def _size(
    random: Random, level: int, longest: str, sizes: set[str], turn: int, name: str, where: Interval
) -> Value:
    """The level-th positive value for one size, and a lower one for the others."""
    low, high = where.integers()
    first = 1 if low is None else max(low, 1)
    start = -2 if low is None else low
    if name == longest:
        value = first + level - 1 if level else max(start, -turn)
    else:
        level = level or 3
        stop = first + level - 1 if name in sizes else first + level + 1 if high is None else high
        value = random.randint(start, max(start, stop))
        if turn == 0 and level == LEVELS[0] and name in sizes:
            value = first + level
    if high is not None and value > high:
        value = high - random.randrange(level + 1 if low is None else max(high - low, 0) + 1)
    return fmpq(value)


def _function(
    name: str, arity: int, turn: int, which: int, random: Random, adjustable: bool
) -> Term:
    """A smooth function. An adjustable one gets free coefficients, to meet the assumptions."""
    arguments = [argument(k) for k in range(arity)]
    t = arguments[0]
    if arity > 1:
        t = apply("add", t, *(k * x for k, x in enumerate(arguments[1:], 2)), t * arguments[-1])
    a, b, c = (num(Fraction(random.choice((-3, -2, -1, 1, 2, 3)), 2)) for _ in range(3))
    shapes = [
        t**3 + t**2 + t + 1,
        apply("exp", t / 2),
        apply("sin", t + 1),
        t**2,
        a * t**4 + b * t + c,
        t,
        apply("cos", a * t) + b * t**2,
        -(t**2),
        t**3,
        a * t**5 + b * t**3 + c * apply("exp", t / 3),
        # For conditions on the slope or the curvature.
        t**2 + apply("exp", t),
        apply("atan", t),
        2 * t**2 + apply("sin", t),
        apply("log", 1 + apply("exp", t)),
        apply("exp", -t),
        t**2 + t**4,
    ]
    body = shapes[(turn + 3 * which + turn // len(shapes) * which) % len(shapes)]
    if adjustable and turn % 3 == 0:
        powers = zip(count(), (ONE, t, t**2))
        body = apply("add", body, *(sym(f"c_{{{name},{k}}}") * p for k, p in powers))
    return body
