"""Thousands of points at once, in floating point: a sweep, then differential evolution.

It finds narrow failures, and the minima at which a strict inequality's sides touch. Whatever it
finds is judged again with balls.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...core import Header
from ...kernel.certify import Outcome
from ...kernel.numbers import Unsupported
from ...kernel.problem import Point
from ..probe import Probe
from . import touches
from .findings import Candidate, Finding
from .floats import Array
from .landscape import Landscape

_MAX_VARIABLES = 40
_SWEPT = 4096
_CRESTS = 512
_LATTICE = 40_000
_ISLANDS, _MEMBERS = 8, 24
_GENERATIONS = 50
_WORK = 30_000
"""Operations on arrays, for one problem."""
_NOISE = 1e-10
"""A relative failure below this may be rounding."""
_MAX_FALSE_ALARMS = 4
_LINEAR_BELOW = 1 / 64


def attack(header: Header, probe: Probe) -> Iterator[Finding]:
    if 0 < len(probe.problem.variables) <= _MAX_VARIABLES:
        with suppress(Unsupported):
            with np.errstate(all="ignore"):
                run = _Evolution(Landscape(probe), probe.random.getrandbits(32))
                point = run.failure()
                minima = [] if point else run.minima()
            if point:
                yield Candidate(probe, point)
            for column in minima:
                yield from touches.examine(header, run.land, column)


class _Evolution:
    def __init__(self, land: Landscape, seed: int) -> None:
        self.land, self.random = land, np.random.default_rng(seed)
        self.is_strict = land.problem.relation in ("lt", "gt", "ne")
        self._alarms = 0
        # Steps are relative above this size, so a range that opens at zero is searched deep down.
        self._unit = np.where((land.low > 0) & (land.low < 1e-6), 1e-9, _LINEAR_BELOW)
        self._champions = np.empty((len(land.names), 0))

    def failure(self) -> Point | None:
        land = self.land
        x = land.admitted(np.hstack([self._lattice(), self._scatter()]), steps=8)
        measures = np.array(land.measure(x))
        if point := self._verified(x, measures):
            return point
        if land.problem.relation == "eq":
            return None
        has_waves = len(x) == 1 and not land.probe.ops.isdisjoint(("sin", "cos"))
        if has_waves and (point := self._crests()):
            return point
        generations = min(_GENERATIONS, _WORK // land.cost) * (3 if self.is_strict else 1)
        return self._evolve(x, measures, generations)

    def _crests(self) -> Point | None:
        """Waves that seldom peak together: the best points of a long sweep each climb a crest."""
        land = self.land
        x = land.admitted(self.random.uniform(-20_000, 20_000, (1, 4 * _SWEPT)))
        broken, slack, _ = land.measure(x)
        x = x[:, np.lexsort((slack, broken))[:_CRESTS]]
        for step in 0.5 ** np.arange(1, 12):
            trial = land.admitted(np.hstack([x, x - step, x + step]))
            broken, slack, _ = land.measure(trial)
            best = np.where(broken == 0, slack, np.inf).reshape(3, -1).argmin(0)
            x = trial.reshape(3, -1)[best, np.arange(_CRESTS)][None]
        return self._verified(x, np.array(land.measure(x)))

    def _lattice(self) -> Array:
        """Every small choice of the integers, if nothing else is to be chosen."""
        land = self.land
        if not land.is_whole.all():
            return self._champions
        side = int(_LATTICE ** (1 / len(land.names)))
        firsts = np.clip(-side // 2, land.low, np.maximum(land.high - side + 1, land.low))
        grid = np.indices((side,) * len(firsts)).reshape(len(firsts), -1) + firsts
        return grid[:, np.argsort(abs(grid).sum(0), kind="stable")]

    def _scatter(self) -> Array:
        """Points at all scales, and points close to those that are known to be admissible."""
        land, random = self.land, self.random
        count = min(_SWEPT, 40 * _WORK // land.cost) // (4 if land.equations else 1) + 200
        shape = len(land.names), count
        spread = random.choice((0.3, 1, 1, 3), count)
        x = np.exp(random.normal(0, 1.5, count) + spread * random.normal(size=shape))
        x *= np.where(random.random(count) < 0.3, 1, random.choice((-1, 1), shape))
        inside = land.low + np.minimum(abs(x), (land.high - land.low) * random.random(shape))
        inside = np.where(land.low > -land.high, inside, land.low + land.high - inside)
        is_bounded = land.high - land.low < 1e6
        # `random.uniform` would raise for bounds that contradict each other.
        evenly = land.low + (land.high - land.low) * random.random(shape)
        inside = np.where(is_bounded, evenly, inside)
        x = np.where((x < land.low) | (x > land.high), inside, x)
        if len(x) == 1:  # a narrow failure at a moderate value needs an even sweep
            x = np.hstack([x, random.uniform(-1000, 1000, (1, 4 * count))])
        if not land.probe.valid:
            return x
        known = np.array([land.coordinates(point) for point, _ in land.probe.valid]).T
        known = known[:, random.integers(known.shape[1], size=count // 3)]
        noise = random.choice((0, 0.05, 0.5), count // 3) * random.normal(size=known.shape)
        return np.hstack([x, known * (1 + noise)])

    def _verified(self, x: Array, measures: Array) -> Point | None:
        """The first point that seems to fail and does. Each false alarm is struck off."""
        broken, slack, relative = measures
        fails = (relative < -_NOISE) | (self.is_strict & (slack == 0) & self.land.is_whole.all())
        suspects = np.flatnonzero((broken == 0) & fails)
        if not len(suspects):
            return None
        mildness = abs(np.log(abs(x[:, suspects]) + 0.1)).max(0)  # rounding is worst at extremes
        for k in suspects[np.argsort(mildness, kind="stable")][:2]:
            if self._alarms < _MAX_FALSE_ALARMS:
                self._alarms += 1
                for point in self.land.exact_points(x[:, k]):
                    if self.land.probe.settle(point, patient=False).outcome is Outcome.FAILS:
                        return point
        broken[suspects] = np.inf
        return None

    def _evolve(self, x: Array, measures: Array, generations: int) -> Point | None:
        """Islands evolve apart, so that one basin does not draw in all the points."""
        land, random, count = self.land, self.random, _ISLANDS * _MEMBERS
        island = np.arange(count) // _MEMBERS
        first = island * _MEMBERS
        kind, everyone = 1 + (island % 4 > 0), np.arange(count)  # absolute or relative slack
        order = np.lexsort((measures[2], measures[0]))
        admissible = order[: max(count, int((measures[0] == 0).sum()))]
        chosen = random.choice(admissible, count, replace=False)
        chosen[_MEMBERS : 2 * _MEMBERS] = order[:_MEMBERS]
        chosen[2 * _MEMBERS :: _MEMBERS] = order[: _ISLANDS - 2]
        x, measures = x[:, chosen], measures[:, chosen]
        for _ in range(generations):
            slack = measures[kind, everyone]
            leaders = np.lexsort((slack, measures[0], island))[first]
            u = np.arcsinh(x / self._unit)
            one, other = first + random.integers(_MEMBERS, size=(2, count))
            pull, push = random.random(count), random.uniform(0.4, 1, count)
            moved = u + pull * (u[:, leaders] - u) + push * (u[:, one] - u[:, other])
            moved = np.where(random.random(u.shape) < 0.9, moved, u)
            trial = land.admitted(np.sinh(moved) * self._unit)
            found = np.array(land.measure(trial))
            if point := self._verified(trial, found):
                return point
            is_level = (found[0] == measures[0]) & (found[kind, everyone] <= slack)
            is_better = (found[0] < measures[0]) | is_level
            x, measures = np.where(is_better, trial, x), np.where(is_better, found, measures)
        leaders = np.lexsort((measures[kind, everyone], measures[0], island))[::_MEMBERS]
        broken, slack, relative = measures[:, leaders]
        self._champions = x[:, leaders[(broken == 0) & (np.minimum(slack, relative) < 1e-9)]]
        return None

    def minima(self) -> list[Array]:
        """Where the slack of a strict inequality all but vanishes, short of the far ends."""
        columns = [c for c in self._champions.T if self.is_strict and abs(c).max() < 1e5]
        distinct = {tuple(np.round(column, 4)): column for column in columns}
        return sorted(distinct.values(), key=lambda column: (abs(column).sum(), -column.sum()))[:3]
