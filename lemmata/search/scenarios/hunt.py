"""Breeds models towards a failure of the claim, and confirms one exactly."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

import numpy as np
from flint import ctx

from ...core import Counterexample, Term
from ...core.scenario import OutOfScope, Scenario, subscripted
from .batch import GRID, Array, Batch, Genes
from .curves import describe
from .outcomes import NewCoin
from .plan import Plan
from .reals import Undecided
from .tails import Tail
from .unknowns import Setting
from .world import World

MIN_MODELS = 200
FURTHER = 8
"""Steps beyond the claim's last index in which a counterexample's sequences may come to rest."""
_FAILS = 1e-6
_CLEARLY_FAILS = 1e-3
_SETTINGS = (
    (1, 1, 4, False), (2, 2, 3, False), (1, 3, 2, True), (2, 1, 6, True), (1, 2, 2, False),
    (3, 2, 2, True), (1, 5, 2, False), (1, 12, 2, True), (1, 40, 2, True),
)  # fmt: skip
"""The dimension, the largest free integer, the sides of a coin, and `Setting.is_alike`."""


@dataclass
class Brood:
    """A batch of models in one setting, evaluated."""

    world: World
    excess: Array
    """By how much the claim fails in each, relatively; NaN if that model does not count."""
    is_telling: Array


def excess_of(world: World, goal: Term) -> tuple[Array, Array]:
    left, right = (world.value(side, {}) for side in goal.args)
    size = np.abs(left) + np.abs(right)
    gap = np.abs(left - right) if goal.op == "eq" else left - right
    shape = (world.batch.size, *gap.shape[1:])
    excess, size = (
        np.broadcast_to(a, shape).reshape(shape[0], -1).max(axis=1)
        for a in (gap / (size + 1e-2), size)
    )
    if goal.op == "lt":
        excess = np.where(excess == 0, 2 * _FAILS, excess)
    return excess, size > 1e-9


class Hunt:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.plan = scenario, Plan(scenario)
        self.rng, self.random = np.random.default_rng(seed), Random(seed)
        self.broods: list[Brood] = []
        self.models = 0
        self.dimensions: set[int] = set()
        self.obstacle: str | None = None
        self.is_unconfirmed = False
        self.has_fleeting_failure = False
        """A model fails, but is not known to meet the assumptions at every later step."""
        self._tail: Tail | None = None
        self._waiting = self._settings()

    def glance(self) -> Counterexample | None:
        return self._search(2, 0)

    def finish(self) -> Counterexample | None:
        return self._search(len(_SETTINGS), 0) or self._search(len(_SETTINGS), 6)

    def gather(self) -> None:
        """Keeps models of every setting, for `slack`."""
        with np.errstate(all="ignore"):
            self.broods = list(islice(self._waiting, 4))
            self.broods += [self._bred(self._bred(self._bred(brood))) for brood in self.broods[:2]]

    def slack(self, goal: Term) -> float | None:
        """How loosely another claim holds in the models kept; None if it fails in one."""
        margins = []
        for brood in self.broods:
            counts, before = ~np.isnan(brood.excess), brood.world.batch.shortfall.copy()
            try:
                excess, is_telling = excess_of(brood.world, goal)
            except OutOfScope:
                return None
            counts &= brood.world.batch.shortfall == before
            if np.any(excess[counts] > _FAILS) or np.isnan(excess[counts]).any():
                return None
            margins.append(excess[counts & is_telling])
        found = np.concatenate(margins) if margins else np.zeros(0)
        return round(-float(found.mean()), 6) if len(found) else None

    def doubt(self) -> str | None:
        """Why passing the models is no test."""
        if self.is_unconfirmed:
            return "It seems to fail, but no counterexample could be confirmed exactly."
        if self.has_fleeting_failure:
            return "It fails in models that are not known to meet the assumptions at every step."
        if self.models < MIN_MODELS and self.obstacle:
            return f"It cannot be evaluated: {self.obstacle}."
        if self.models < MIN_MODELS:
            return f"Only {self.models} models that meet the assumptions were found."
        if self.scenario.ranks and self.dimensions == {1} and not self._fixed_dimension():
            return "Its assumptions could be met only in one dimension."
        scenario = self.scenario
        is_plain = not (scenario.sources or scenario.traits or scenario.ranks)
        if is_plain and self.plan.is_recursive and scenario.goal.free & scenario.integers:
            return "It holds for the first steps of the recurrence, but may fail later."
        return scenario.narrowness

    def _search(self, count: int, generations: int) -> Counterexample | None:
        with np.errstate(all="ignore"):
            for k in range(count):
                if k == len(self.broods):
                    if (brood := next(self._waiting, None)) is None:
                        break
                    self.broods.append(brood)
                elif not generations:
                    continue
                for _ in range(generations):
                    if not np.any(self.broods[k].excess > _CLEARLY_FAILS):
                        self.broods[k] = self._bred(self.broods[k])
                if np.any(self.broods[k].excess > _FAILS) and (found := self._confirmed(k)):
                    return found
        return None

    def _fixed_dimension(self) -> int | None:
        size = self.scenario.dimension
        return int(size.value) if size and size.op == "num" else None

    def _settings(self) -> Iterator[Brood]:
        seen = []
        for dimension, largest, sides, is_alike in _SETTINGS:
            size = self._fixed_dimension() or (dimension if self.scenario.ranks else 1)
            setting = Setting(size, {}, sides if self.scenario.sources else 0, is_alike)
            try:
                self._choose_integers(setting, largest)
                is_long = max(setting.integers.values(), default=0) > 5
                if (
                    setting in seen
                    or (largest > 5 and not is_long)
                    or (is_long and self._is_costly(largest))
                ):
                    continue
                seen.append(replace(setting, coins={}, reach={}))
                self._survey(setting)
                setting.has_all_coins = True
                outcomes = int(np.prod([coin.sides for coin in setting.coins.values()]))
                yield self._evaluated(setting, {}, 320 if outcomes <= 9 and not is_long else 96)
            except OutOfScope as error:
                self.obstacle = str(error)

    def _is_costly(self, largest: int) -> bool:
        return largest > 12 and bool(self.scenario.sources or self.scenario.traits)

    def _choose_integers(self, setting: Setting, largest: int) -> None:
        """Sizes up to `largest`, and free subscripts no larger than those."""
        scenario = self.scenario
        terms = [scenario.goal, *(r.term for r in scenario.rules if not r.letters)]
        free = {k for t in terms for k in t.free}
        free |= {
            k for r in scenario.rules for t in (r.term, *r.guards) for k in t.free - set(r.letters)
        }
        free |= {k for t in scenario.traits for k in t.body.free - set(t.letters)}
        free |= {k for s in scenario.sources.values() if s.law for k in s.law.free}
        names = sorted(free & scenario.integers)
        below = {k for t in terms for _, _, index in subscripted(t) for k in index.free}
        below |= {k for t in terms for n in t.walk() if n.op == "past" for k in n.free}
        ends = {
            k
            for t in (*terms, *(r.term for r in scenario.rules))
            for n in t.walk()
            if n.op in ("sum", "prod")
            for k in n.args[3].free
        }
        members = {k for s in scenario.sources.values() if s.law for k in s.law.free}
        world = World(self.plan, setting, Batch({}, 1, None))
        for attempt in range(200):
            top = largest + attempt // 10
            chosen = {
                k: top
                if not attempt and (k in ends or len(below & set(names)) < 2)
                else self.random.randint(1, top)
                for k in names
            }
            chosen |= {k: min(top + 1, 3) for k in members & set(names) if not attempt}
            if scenario.sources and ends & set(names) and not attempt:  # outcomes are scarce
                chosen |= dict.fromkeys((below - ends) & set(names), 1)
            if scenario.dimension and scenario.dimension.op == "sym":
                chosen[scenario.dimension.value] = setting.dimension
            setting.integers = chosen
            is_ordered = attempt > 50 or all(
                chosen[k] <= chosen[n] for k in below - ends & set(names) for n in ends & set(names)
            )
            if is_ordered and all(world.whole(term, {}) != 0 for term in terms[1:]):
                return
        raise OutOfScope("no small integers meet the assumptions")

    def _survey(self, setting: Setting) -> None:
        """Finds the indices that the claim reaches, and then the coins that the models need."""
        while True:
            try:
                world = World(self.plan, setting, Batch({}, 1, None))
                world.begin()
                excess_of(world, self.scenario.goal)
                if not setting.is_surveying:
                    return world.check()
                setting.is_surveying = False
                # A bound on the last gradient matters, although no iterate in the claim uses it.
                is_bounded = any(r.letters and r.term.has("norm", "call") for r in self.plan.checks)
                setting.further = int(self.plan.is_recursive and is_bounded)
                if not self.scenario.sources:
                    return None
            except NewCoin:
                continue

    def _evaluated(self, setting: Setting, genes: Genes, size: int) -> Brood:
        world = World(
            self.plan, setting, Batch(genes, size, None if setting.further > 1 else self.rng)
        )
        world.begin()
        excess, is_telling = excess_of(world, self.scenario.goal)
        world.check()
        world.batch.shortfall += ~np.isfinite(excess)
        excess = np.where(world.batch.shortfall == 0, excess, np.nan)
        count = int((is_telling & ~np.isnan(excess)).sum())
        if not count and self.scenario.goal.op == "eq":  # an equation may say that something is 0
            count = int((~np.isnan(excess)).sum())
        self.models += count
        self.dimensions |= {setting.dimension} if count > 5 else set()
        return Brood(world, excess, is_telling)

    def _bred(self, brood: Brood) -> Brood:
        """The models nearest to failing, and variations on them."""
        batch, rng = brood.world.batch, self.rng
        # A tie is most often a degenerate model, from which no small change leads to a failure.
        is_tie = (np.abs(brood.excess) < 1e-9) | ~brood.is_telling
        fitness = np.where(
            np.isnan(brood.excess), -2 - batch.shortfall, np.where(is_tie, -0.5, brood.excess)
        )
        best = np.argsort(-fitness, kind="stable")[: batch.size // 8]
        parents = np.concatenate(
            [best, best[(rng.random(batch.size - len(best)) ** 2 * len(best)).astype(int)]]
        )
        rate, reach = (
            rng.choice([0.05, 0.15, 0.4], batch.size),
            rng.choice([0.01, 0.05, 0.3], batch.size),
        )
        rate[: len(best)] = 0
        genes = {}
        for key, gene in batch.genes.items():
            shape = (-1, *[1] * (gene.ndim - 1))
            moved = gene[parents] + rng.standard_normal(gene.shape) * reach.reshape(shape)
            moved = np.round(np.clip(moved, 0, 1) * GRID) / GRID
            genes[key] = np.where(
                rng.random(gene.shape) < rate.reshape(shape), moved, gene[parents]
            )
        return self._evaluated(brood.world.setting, genes, batch.size)

    def _confirmed(self, k: int) -> Counterexample | None:
        brood = self.broods[k]
        setting, batch = brood.world.setting, brood.world.batch
        tail = self._tail = self._tail or Tail(self.plan)
        if self.plan.is_recursive or not tail.is_known:
            try:
                further = replace(setting, further=FURTHER, resting=tail.resting())
                brood = self._evaluated(further, batch.genes, batch.size)
                for _ in range(6):
                    brood = brood if np.any(brood.excess > _FAILS) else self._bred(brood)
            except OutOfScope:  # identically distributed entries go on as they began
                if tail.is_at_risk:
                    self.has_fleeting_failure = True
                    return None
        setting, batch = brood.world.setting, brood.world.batch
        plain = self._evaluated(
            setting, {key: np.round(g * 16) / 16 for key, g in batch.genes.items()}, batch.size
        )
        for own in (plain, brood):
            failing = np.flatnonzero(own.excess > _FAILS)
            styles = [g for key, g in own.world.batch.genes.items() if "style" in str(key)]
            bends = sum((g[failing] >= 0.15).sum(axis=(1, 2, 3)) for g in styles)
            for row in failing[
                np.argsort(bends - np.minimum(own.excess[failing], 0.3), kind="stable")
            ][:4]:
                genes = {key: gene[row : row + 1] for key, gene in own.world.batch.genes.items()}
                if found := self._exactly(setting, genes):
                    return found
        if np.any(brood.excess > _CLEARLY_FAILS):
            self.is_unconfirmed = True
        else:  # later assumptions may exclude the failures, or only the demand to come to rest
            self.has_fleeting_failure |= bool(np.any(self.broods[k].excess > _CLEARLY_FAILS))
        return None

    def _exactly(self, setting: Setting, genes: Genes) -> Counterexample | None:
        goal = self.scenario.goal
        try:
            with ctx.workprec(192):
                world = World(self.plan, setting, Batch(genes, 1, None, is_exact=True))
                world.begin()
                left, right = np.broadcast_arrays(*(world.value(side, {}) for side in goal.args))
                shown, numbers = _shown(world, left[0], right[0])
                world.check()
                for outcome in range(left.shape[1]):
                    if _fails(goal.op, left[0, outcome], right[0, outcome]):
                        shown |= {"at outcome": str(numbers[outcome])} if left.shape[1] > 1 else {}
                        return Counterexample(
                            shown, _text(left[0, outcome]), _text(right[0, outcome])
                        )
        except ArithmeticError:
            pass
        return None


def _fails(relation: str, left: Array, right: Array) -> bool:
    for a, b in zip(left.flat, right.flat, strict=True):
        try:
            if a >= b if relation == "lt" else a > b or (relation == "eq" and a < b):
                return True
        except Undecided:
            continue
    return False


def _text(values: Array) -> str:
    if values.size == 1:
        return str(values.flat[0])
    rows = values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values
    return f"[{', '.join(_text(np.array(row)) for row in rows)}]"


def _label(name: str, at: tuple[int, ...]) -> str:
    return f"{name}{{{','.join(map(str, at))}}}" if at else name


def _shown(world: World, *sides: Array) -> tuple[dict[str, str], list[int]]:
    """With the number of each outcome: those that nothing tells apart are shown as one."""
    cells = {name: field[0].argmax(axis=-1) + 1 for name, field in world.fields.items()}
    columns = [*cells.values(), *(values[0] for values in world.entries.values()), *sides]
    groups: dict[tuple[str, ...], list[int]] = {}
    for outcome in range(world.space.size):
        key = tuple(_text(np.array(column[outcome])) for column in columns if len(column) > 1)
        groups.setdefault(key, []).append(outcome)
    firsts = [group[0] for group in groups.values()]
    shown = {name: str(k) for name, k in world.setting.integers.items()}
    for (name, at), curve in world.functions.items():
        shown[f"{_label(name, at)}(u)"] = describe(curve, world.knots(world.width(name)))
    for name, (low, high) in world.regions.items():
        shown[name] = f"the box from {_text(low[0, 0])} to {_text(high[0, 0])}"
    if firsts[1:]:
        chances = [world.space.weights[0, group, 0].sum(axis=0) for group in groups.values()]
        shown["probabilities"] = _text(np.array(chances))
    for name, numbered in cells.items():
        shown[name] = f"cells {numbered[firsts].tolist()}"
    for name, at in sorted(world.entries):
        values = world.entries[name, at][0]
        if (name, at) in world.drawn or not at:
            texts = [_text(values[outcome % len(values)]) for outcome in firsts]
            is_sure = len(set(texts)) == 1
            shown[_label(name, at)] = texts[0] if is_sure else f"[{', '.join(texts)}] by outcome"
    numbers = {outcome: k for k, group in enumerate(groups.values(), 1) for outcome in group}
    return shown, [numbers[outcome] for outcome in range(world.space.size)]
