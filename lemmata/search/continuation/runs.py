"""Ways to go on from the entries of a point, each followed for some steps and then proved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, product

from flint import fmpq

from ...core import INFINITY, ONE, ZERO, Term, apply, sym
from ...kernel.instance import NeedsInteger
from ...kernel.numbers import NoValue, Undefined, Unsupported, Value, ball
from ...kernel.problem import Point, Problem
from .invariants import never_fails
from .rules import Rule
from .system import TIME, Condition, System, Track

_CHECKPOINTS = (3, 24)
"""After how many steps beyond the point's last entry a proof is tried."""
_LONGEST_RANGE = 300
"""A rule for a range up to this is followed to its end; a longer one is taken to have none."""
_MOST_WAYS = 60
_MOST_PROOFS = 4
_MOST_BITS = 2000

Way = Mapping[Track, Term]
"""The present entry of each track, where no recurrence gives it."""


class _Fails(Exception):
    """This way of going on breaks a rule."""


def goes_on(problem: Problem, point: Point, rules: list[Rule]) -> bool:
    try:
        system = System(problem, rules)
        solved = {name: problem.value(term, point.values) for name, term in problem.solved.items()}
    except (NeedsInteger, NoValue, Unsupported):
        return False
    if any(track.base in system.limits for track in system.recurrences):
        return False
    unproved: list[Way] = []
    for way in islice(_ways(system), _MOST_WAYS):
        if (
            later := {t: step for t, step in way.items() if t not in system.recurrences}
        ) in unproved:
            continue
        try:
            run = _Run(problem, system, point.values | solved, way)
            for steps in _CHECKPOINTS:
                run.advance(steps)
                if run.never_fails():
                    return True
            unproved.append(later)
            if len(unproved) == _MOST_PROOFS:
                break
        except (_Fails, NoValue, Unsupported):
            continue
    return False


def _ways(system: System) -> Iterator[Way]:
    """First every sequence goes on in the same manner, and then each in its own."""
    options = {track: _options(system, track) for track in system.tracks}
    bases, count = sorted({track.base for track in system.tracks}), len(_options(system, None))
    alike = ((k,) * len(bases) for k in range(count))
    seen = []
    for choice in (*alike, *islice(product(range(count), repeat=len(bases)), 400)):
        way = {track: own[choice[bases.index(track.base)]] for track, own in options.items()}
        if way not in seen:
            seen.append(way)
            yield way


def _options(system: System, track: Track | None) -> list[Term]:
    last = sym(track.ago(1)) if track else ONE
    highs, lows = (system.bounds(track, s) if track else [] for s in (("le", "lt"), ("ge", "gt")))
    high = apply("min", *highs) if highs[1:] else highs[0] if highs else last
    low = apply("max", *lows) if lows[1:] else lows[0] if lows else last
    options = [last, ZERO, high, low, (low + high) / 2, last / 4, high / 4]
    options += [low + 1, high - 1, 4 * last]
    limit = system.limits.get(track.base) if track else None
    if limit is None:
        return options
    if INFINITY in limit.walk():
        return [last + (1 if limit == INFINITY else -1)] * len(options)
    return [limit + (last - limit) / 4, limit, *[(last + limit) / 2] * (len(options) - 2)]


class _Run:
    def __init__(self, problem: Problem, system: System, known: dict[str, Value], way: Way) -> None:
        self._problem, self._system, self._way = problem, system, way
        self._given, self._values = frozenset(known), dict(known)
        entries = problem.grounder.entries
        self._known = {
            (track, time): name
            for name in known
            for track in system.tracks
            if entries.get(name, ("",))[0] == track.base
            for time in entries[name][1]
            if track.at(time) == name
        }
        times = [time for _, time in self._known]
        self._start = self._time = min([1, *times])
        conditions = (*system.constraints, *system.recurrences.values())
        self._ends = {guard: self._end(guard) for guard in {c.guard for c in conditions}}
        self._last = max([1, *times, *(end for end in self._ends.values() if end is not None)])
        self._pending: set[str] = set()

    def _end(self, guard: Term) -> int | None:
        """The last index of a range; None if it has none in reach."""
        if self._at(guard, 10**9) or self._at(guard, 10**9 + 1) or self._at(guard, _LONGEST_RANGE):
            return None
        return next((k for k in range(_LONGEST_RANGE, 0, -1) if self._at(guard, k)), None)

    def advance(self, steps: int) -> None:
        while self._time <= self._last + steps:
            for track, (guard, value) in self._system.recurrences.items():
                # The point may have an entry that its own conditions did not tie to the earlier.
                self._require(Condition(guard, apply("eq", sym(track.ago(0)), value)), True)
            for constraint in self._system.constraints:
                self._require(constraint, False)
            self._time += 1

    def _require(self, condition: Condition, is_recurrence: bool) -> None:
        time, places = self._time, self._system.places
        named = [places[name] for name in condition.term.free if name in places]
        names = [track.at(time - steps) for track, steps in named]
        if any(time - steps < self._start for _, steps in named):
            return
        try:
            if not self._at(condition.guard, time) or self._at(condition.term, time):
                return
        except Undefined:
            if time < 1:
                return
        except NoValue:  # balls confirm no equation
            present = [track.at(time) for track, steps in named if not steps]
            is_made = is_recurrence and self._given.isdisjoint(present)
            if is_made or self._given.issuperset(names):
                return
        raise _Fails

    def _at(self, term: Term, time: int) -> Value:
        return self._problem.value(term, {name: self._symbol(name, time) for name in term.free})

    def _symbol(self, name: str, time: int) -> Value:
        if name in self._system.places:
            track, steps = self._system.places[name]
            return self._entry(track, time - steps)
        # A constant that the point leaves open may be any number.
        return fmpq(time) if name == TIME else self._values.setdefault(name, fmpq(1))

    def _entry(self, track: Track, time: int) -> Value:
        name = track.at(time)
        if name in self._values:
            return self._values[name]
        if time < self._start:  # the way goes on from the first entry that is known
            first = min((k for own, k in self._known if own == track), default=None)
            return fmpq(1) if first is None else self._values[self._known[track, first]]
        if name in self._pending:
            raise _Fails
        self._pending.add(name)
        value = self._at(self._formula(track, time), time)
        is_long = type(value) is fmpq and value.height_bits() > _MOST_BITS
        self._values[name] = ball(value) if is_long else value
        return self._values[name]

    def _formula(self, track: Track, time: int) -> Term:
        places, rule = self._system.places, self._system.recurrences.get(track)
        if rule and self._at(rule.guard, time):
            lags = (places[name][1] for name in rule.term.free if name in places)
            if time - max(lags, default=0) >= self._start:
                return rule.term
        return self._way[track]

    def never_fails(self) -> bool:
        """From the next index on. A rule whose range has no end is taken to hold at all of them."""
        system = self._system
        live = {t: c.term for t, c in system.recurrences.items() if self._ends[c.guard] is None}
        constraints = [c.term for c in system.constraints if self._ends[c.guard] is None]
        steps = {**self._way, **live}
        past = (name for name, (_, ago) in system.places.items() if ago)
        names = {TIME, *past}.union(*(term.free for term in (*steps.values(), *constraints)))
        present = {track.ago(0) for track in system.tracks}
        values = {name: self._symbol(name, self._time) for name in sorted(names - present)}
        return never_fails(self._problem, system, steps, constraints, values)
