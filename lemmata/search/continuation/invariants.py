"""Proves that constraints hold at every further step: on a cycle, or by induction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from flint import arb, fmpq

from ...core import ZERO, Claim, Header, Term, apply, num, substitute, sym
from ...core.context import Context
from ...kernel import build
from ...kernel.numbers import NoValue, Value
from ...kernel.problem import Problem
from ...kernel.proof import prove
from .system import TIME, System, Track

_LONGEST_CYCLE = 12
_LARGEST_STATE = 24
_EFFORT = 0.2
_ORDERS = ("le", "lt", "ge", "gt")


def never_fails(
    problem: Problem,
    system: System,
    steps: Mapping[Track, Term],
    constraints: list[Term],
    values: dict[str, Value],
) -> bool:
    """`steps` gives each present entry, and `values` the past ones, the time and the constants."""
    present = {track.ago(0): term for track, term in steps.items()}
    for _ in present:
        present = {name: substitute(term, present) for name, term in present.items()}
    if any(not term.free.isdisjoint(present) for term in present.values()):
        return False
    onward = {
        track.ago(ago): present[track.ago(0)] if ago == 1 else sym(track.ago(ago - 1))
        for track, ago in system.places.values()
        if ago
    }
    goals = [substitute(constraint, present) for constraint in constraints]
    if not goals or _is_cycle(problem, onward, goals, values):
        return True
    if len(onward) > _LARGEST_STATE or problem.context.is_complex:
        return False
    earlier = {t.ago(k): sym(t.ago(k + 1)) for t, k in system.places.values() if k < system.depth}
    before = [substitute(c, earlier | {TIME: sym(TIME) - 1}) for c in constraints]
    induction = _Induction(problem, onward | {TIME: sym(TIME) + 1}, values)
    whole = {t.ago(k) for t, k in system.places.values() if t.base in problem.context.integers}
    goals = [
        goal for goal in goals if goal.op != "is_integer" or not induction.is_whole(goal, whole)
    ]
    signs = [apply(op, sym(name), ZERO) for name in onward for op in _ORDERS]
    return induction.proves(goals, [*before, *signs]) or induction.proves(
        goals, [*before, *signs, *_boxes(system, values)]
    )


def _is_cycle(
    problem: Problem, onward: dict[str, Term], goals: list[Term], start: dict[str, Value]
) -> bool:
    if any(TIME in term.free for term in (*onward.values(), *goals)):
        return False
    values = start
    with suppress(NoValue):
        for _ in range(_LONGEST_CYCLE):
            is_short = all(type(x) is not fmpq or x.height_bits() < 4000 for x in values.values())
            if not is_short or not all(problem.value(goal, values) for goal in goals):
                break
            values = values | {name: problem.value(term, values) for name, term in onward.items()}
            if all(values[name] == start[name] for name in onward):
                return True
    return False


def _boxes(system: System, values: dict[str, Value]) -> Iterator[Term]:
    """Bounds that the latest entries meet, and that a contraction or a drift would keep."""
    for track in system.tracks:
        names = [track.ago(ago) for ago in range(1, system.depth + 1)]
        ends = [end for name in names for end in _enclosure(values[name])]
        low, high, size = min(ends), max(ends), max(map(abs, ends))
        for name in names:
            yield from (apply("ge", sym(name), num(end)) for end in {low, -size, low - size / 8})
            yield from (apply("le", sym(name), num(end)) for end in {high, size, high + size / 8})
        if names[1:]:
            yield from (apply(op, sym(names[0]), sym(names[1])) for op in ("le", "ge"))
    for base in sorted({track.base for track in system.tracks}):
        names = [track.ago(1) for track in system.tracks if track.base == base]
        square = sum(max(map(abs, _enclosure(values[name]))) ** 2 for name in names)
        if names[1:]:
            yield apply("le", build.add(sym(name) ** 2 for name in names), num(square))


def _enclosure(x: Value) -> tuple[Fraction, Fraction]:
    """Short fractions on both sides of it."""
    if type(x) is fmpq and x.height_bits() < 64:
        return (Fraction(int(x.p), int(x.q)),) * 2
    middle, radius = float(arb(x).mid()), float(arb(x).rad())
    if not abs(middle) + radius < 1e300:
        raise NoValue
    margin = 2 * radius + abs(middle) * 2**-30 + 1e-300
    return Fraction(middle - margin), Fraction(middle + margin)


class _Induction:
    def __init__(self, problem: Problem, onward: dict[str, Term], values: dict[str, Value]) -> None:
        self._problem, self._onward, self._values = problem, onward, values
        self._known = [apply("ge", sym(TIME), num(int(values[TIME].p)))]
        self._constants: dict[str, Term] = {}
        for name in sorted(values.keys() - onward.keys()):
            low, high = _enclosure(values[name])
            if low == high:
                self._constants[name] = num(low)
            else:
                self._known += (apply("ge", sym(name), num(low)), apply("le", sym(name), num(high)))

    def is_whole(self, goal: Term, whole: set[str]) -> bool:
        """Whether `is_integer` is asked of sums and products of integers."""

        def holds(term: Term) -> bool:
            if term.op == "pow":
                return holds(term.args[0]) and term.args[1].value in range(100)
            if term.op in ("num", "sym"):
                return term.value in (*whole, TIME) or (term.op == "num" and term.value % 1 == 0)
            is_closed = term.op in ("add", "mul", "neg", "abs", "min", "max", "mod")
            return term.op in ("floor", "ceil") or (is_closed and all(map(holds, term.args)))

        return holds(substitute(goal.args[0], self._constants))

    def proves(self, goals: list[Term], guesses: list[Term]) -> bool:
        """The guesses that hold now are thinned until each step keeps them all."""
        invariant = [guess for guess in dict.fromkeys(guesses) if self._holds_now(guess)]
        while all(self._follows(goal, invariant) for goal in goals):
            kept = [g for g in invariant if self._follows(substitute(g, self._onward), invariant)]
            if kept == invariant:
                return True
            invariant = kept
        return False

    def _holds_now(self, guess: Term) -> bool:
        try:
            return guess.op in _ORDERS and bool(self._problem.value(guess, self._values))
        except NoValue:
            return False

    def _follows(self, goal: Term, invariant: list[Term]) -> bool:
        if goal in invariant:
            return True
        statement, *facts = (substitute(t, self._constants) for t in (goal, *invariant))
        near = (fact for fact in (*self._known, *facts) if fact.free & (statement.free | {TIME}))
        claim = Claim(Header("invariant"), statement, _tightest(list(near)))
        return prove(claim, Context.literally(claim), _EFFORT) is not None


def _tightest(facts: list[Term]) -> tuple[Term, ...]:
    """Of the numbers that bound a symbol on one side, the prover needs only the nearest."""
    bounds = [f for f in facts if f.op in _ORDERS and [a.op for a in f.args] == ["sym", "num"]]
    bounds.sort(key=lambda f: (f.args[1].value * (1 if f.op[0] == "g" else -1), f.op[1] == "t"))
    nearest = {(f.args[0], f.op[0]): f for f in bounds}
    return (*nearest.values(), *(fact for fact in facts if fact not in bounds))
