"""The search for a counterexample. Its budgets count work, so a run can be repeated exactly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from flint import acb

from ..core import FUNCTIONS, DomainGap, Header, Result, apply
from ..core.context import Context
from ..kernel.assumptions import Endless
from ..kernel.certify import Judgement, Outcome, refute
from ..kernel.display import show_point
from ..kernel.evaluate import PRECISION
from ..kernel.ground import TooLarge
from ..kernel.instance import Instance
from ..kernel.numbers import NoValue, Unsupported, ball
from ..kernel.problem import Inadmissible, Point
from .gaps import gap_at, is_region
from .models.instances import LEVELS, LONG_LEVELS, instances, pose
from .models.values import Style
from .numerical.estimates import Estimates
from .probe import Probe
from .refutation import confirm

POINT_WORK = 12_000
"""The work spent on the points of a claim, in operations on balls; an inequality gets more."""
GROUND_WORK = 12_000
"""The terms written out before only one instance of each further size is tried."""
TOTAL_WORK = 2_000_000
"""No further point is begun beyond this, however few there are. Nested integrals reach it."""
MIN_POINTS = 6
_LARGE_GROUND_WORK = 20_000
_AMPLE_SIZE = 4
_AMPLE_POINTS = (60, 8)
"""For an equation without branches: at its only instance, and at each of many."""
_GLANCE_INSTANCES = 3
_MAX_CONFIRMATIONS = 5
_PARTIAL = {"integral", "sum", "cases", "guard", "inverse"}
"""Beside real powers, these can be undefined on a whole region."""
_ONE_SIDED = (Outcome.LEFT_UNDEFINED, Outcome.RIGHT_UNDEFINED)


class Search:
    def __init__(
        self, header: Header, context: Context, seed: int, complex_throughout: bool = False
    ) -> None:
        self.header, self.context = header, context
        self.random = Random(seed)
        self.point_work, self.total_work = POINT_WORK, TOTAL_WORK
        self.probes: list[Probe] = []
        self.outcomes: Counter[Outcome] = Counter()
        self._gap: tuple[Probe, Point, Outcome] | None = None
        self.exceptional: list[dict[str, str]] = []
        """Points at which only one side is defined, and which are not part of a region."""
        self.obstacle: str | None = None
        """Why some instance could not be examined."""
        self.unconfirmed = 0
        """Points at which the claim seemed to fail, but that could not be certified."""
        self.lacks_coupling = False
        """For some kind of dependence, no joint law of the variables could be built."""
        self.has_free_dependence = False
        """The claim's value turns on a joint law that the assumptions leave open."""
        self.doubt: str | None = None
        """Why an adversary believes that the claim fails, although it has no counterexample."""
        self._options: dict[str, Any] = {"complex_throughout": complex_throughout}
        self._instances = instances(context, self.random)
        self._grounding = 0
        self._largest = 0
        self._too_large = False

    @property
    def points(self) -> int:
        return self.outcomes[Outcome.HOLDS]

    @property
    def gap(self) -> DomainGap | None:
        return gap_at(*self._gap) if self._gap else None

    def recall(self, at: Mapping[str, str]) -> Result | None:
        """Try an earlier counterexample."""
        from .models.recall import recalled_instance, recalled_values

        for instance in islice(instances(self.context, Random(0)), 1):
            probe = self._open(recalled_instance(instance, at))
            point = probe and probe.sampler.draw(Style.SPECIAL, recalled_values(probe.problem, at))
            if probe and point and not probe.problem.shape_error:
                judgement = probe.settle(point, patient=True)
                if judgement.outcome is Outcome.FAILS:
                    return confirm(self.header, probe, point, judgement)
        return None

    def glance(self) -> Result | None:
        """A few generic points at the smallest sizes, which is enough for most slips."""
        for probe in islice(self.more_probes(), 2):
            if probe.is_analytic and self.points:
                continue  # too slow for a glance
            if result := self._examine(probe, self.point_work // 8, 1 if probe.is_analytic else 3):
                return self._smaller(result)
        return None

    def fails_at_a_glance(self) -> bool:
        """Uncertified: whether it fails at one of the first few points, or there are none."""
        outcomes = {
            probe.judge(point).outcome if not probe.problem.shape_error else Outcome.FAILS
            for turn, probe in enumerate(islice(self.more_probes(), _GLANCE_INSTANCES))
            for point, _ in islice(probe.stream, int(turn == 0) if probe.is_analytic else 2)
            if point
        }
        return not outcomes or Outcome.FAILS in outcomes

    def survey(self) -> Result | None:
        """For a proved claim: enough points to show that it means something, and any gap."""
        for probe in self.probes:
            if probe.is_analytic and self.context.laws and self.points:
                continue
            partial_ops = (
                op in _PARTIAL or (op in FUNCTIONS and FUNCTIONS[op].is_partial) for op in probe.ops
            )
            if self.points and not any(partial_ops) and not probe.has_real_power:
                continue
            if result := self._examine(
                probe, self.point_work // 10, 2 if probe.is_analytic else 10
            ):
                return result
        return None if self.points else self.finish()

    def finish(self) -> Result | None:
        inequality = self.context.statement.op not in ("eq", "approx")
        many = len(self.probes) > 1
        for probe in self._all_probes():
            size = max(probe.problem.instance.integers.values(), default=0)
            budget = self.point_work // (6 if size <= 3 else 24) if many else self.point_work
            wanted = 2 + inequality if many else 2 * MIN_POINTS
            if many and size >= LONG_LEVELS[0]:
                if result := self._examine(probe, budget, 2):
                    return result
                continue
            most = _AMPLE_POINTS[many] if probe.is_meromorphic else 10**6
            if result := self._examine(probe, budget, most, wanted) or self._magnify(probe):
                return result
            if inequality:
                from . import slack

                for point, judgement in slack.minimise(
                    probe, budget // (1 if probe.is_analytic else 3)
                ):
                    if result := self._record(probe, point, judgement, generic=False):
                        return result
        for probe in self.probes[:_GLANCE_INSTANCES]:
            if self.points < 2 * MIN_POINTS and (
                result := self._examine(probe, 2 * self.point_work, 12)
            ):
                return result
        for probe in self.probes[:_GLANCE_INSTANCES]:
            # Special functions under an integral use up the budget on a handful of points.
            if probe.is_analytic and probe.is_slow and 0 < self.points < MIN_POINTS:
                missing = MIN_POINTS - self.points
                if result := self._examine(probe, self.total_work, missing, shares=3):
                    return result
        return self._attack()

    def _attack(self) -> Result | None:
        from .adversaries import plan  # few claims get this far
        from .adversaries.findings import Candidate, Doubt

        for probe in self._extreme_probes():
            if result := self._examine(probe, self.point_work // 12, 30):
                return result
        for finding in plan.findings(self.header, self.probes, self._open_quietly):
            if isinstance(finding, Doubt):
                self.doubt = self.doubt or finding.reason
            elif isinstance(finding, Candidate):
                probe, point = finding.probe, finding.point
                if result := self._record(probe, point, probe.settle(point, False), False):
                    return result
            else:
                return replace(finding, points=self.points + 1)
        return None

    def _extreme_probes(self) -> Iterator[Probe]:
        from .models.extremes import with_extreme_functions, with_extreme_laws

        working = [probe.problem.instance for probe in self.probes if probe.valid]
        if not working:
            return
        context, first = self.context, working[0]
        instances = list(with_extreme_laws(context, first, self.random))
        if context.statement.op != "eq" or any(c.has("call") for c in context.conditions):
            instances += with_extreme_functions(context, first)
        seen = {probe.question for probe in self.probes} if instances else set()
        for probe in filter(None, map(self._open_quietly, instances)):
            self.lacks_coupling |= probe.problem.grounder.randomness.could_not_couple
            is_tilted = probe.problem.grounder.randomness.is_tilted
            self.has_free_dependence |= is_tilted and probe.question not in seen
            # A tilt under an integral makes nested quadratures, which cost much and settle little.
            if probe.question not in seen and not (is_tilted and probe.is_analytic):
                seen.add(probe.question)
                self.probes.append(probe)
                yield probe

    def _open_quietly(self, instance: Instance) -> Probe | None:
        """For an instance beyond the usual ones, which is no obstacle if it cannot be posed."""
        options = {"arithmetic": Estimates(), "budget": _LARGE_GROUND_WORK, **self._options}
        with suppress(Inadmissible, NoValue, Unsupported):
            return Probe(pose(self.context, instance, self.random, **options), self.random)
        return None

    def changes_sign(self) -> bool:
        """Whether the left side was seen both above and below the right, and the points in
        between are too many to try: real ones, or those of several unbounded integers."""
        for probe in self.probes:
            pairs = [(j.left[0], j.right[0]) for _, j in probe.valid if len(j.left) == 1]
            signs = {bool(a > b) for a, b in pairs if acb not in (type(a), type(b))}
            has_reals = not probe.problem.integers.issuperset(probe.problem.variables)
            if len(signs) == 2 and (has_reals or len(probe.unbounded) > 1):
                return True
        return False

    def assumptions_can_be_met(self) -> bool:
        bare = copy(self.context)
        symbols = [node for node in bare.statement.walk() if node.op in ("sym", "index")]
        used = [s for s in symbols if s.free <= bare.statement.free and not bare.law_of(s)]
        bare.statement = apply("and", *(apply("eq", s, s) for s in used))
        search = Search(self.header, bare, 0)
        search.glance()
        return search.points > 0

    def _all_probes(self) -> Iterator[Probe]:
        yield from list(self.probes)
        yield from self.more_probes()

    def more_probes(self) -> Iterator[Probe]:
        while instance := next(self._instances, None):
            size = max(instance.integers.values(), default=0)
            spent = self._grounding + sum(probe.work for probe in self.probes) // 8
            if size > LEVELS[-1] and len(self.probes) >= len(LEVELS):
                affordable = spent < GROUND_WORK
            else:
                affordable = spent < GROUND_WORK or size > self._largest or len(self.probes) < 6
            if affordable and not (self._too_large and size >= self._largest):
                self._largest = max(self._largest, size)
                if probe := self._open(instance):
                    self.probes.append(probe)
                    yield probe

    def _open(self, instance: Instance) -> Probe | None:
        try:
            problem = pose(
                self.context, instance, self.random, arithmetic=Estimates(), **self._options
            )
            self._grounding += problem.grounder.work
            self.lacks_coupling |= problem.grounder.randomness.could_not_couple
            probe = Probe(problem, self.random)
            if self.context.shapes and self._largest >= _AMPLE_SIZE:
                # Products grow as the cube.
                self._too_large |= probe.size + problem.solving > POINT_WORK // 2
            return probe
        except (Inadmissible, NoValue):
            return None
        except Endless as error:
            self.obstacle = self.obstacle or str(error)
            self._instances = self._instances if self.probes else iter(())
        except TooLarge as error:
            self._too_large = True
            self.obstacle = self.obstacle or (None if self.probes else str(error))
        except Unsupported as error:
            self.obstacle = self.obstacle or str(error)
        return None

    def _examine(
        self, probe: Probe, budget: int, most: int, least: int = 1, shares: int = 1
    ) -> Result | None:
        """Draw until `most` more points hold, or the budget is spent and `least` do."""
        limit, before = probe.work + budget, len(probe.valid)
        allowed = probe.work + shares * self.total_work - sum(other.work for other in self.probes)
        for point, generic in probe.stream:
            if probe.work > allowed:
                break
            if point and probe.problem.shape_error:
                return refute(self.header, probe.problem, point, PRECISION)
            if point:
                try:
                    judgement = probe.settle(point, patient=generic)
                except Unsupported as error:
                    self.obstacle = self.obstacle or str(error)
                    return None
                if result := self._record(probe, point, judgement, generic):
                    return result
            short = len(probe.valid) < least and probe.work < limit + 3 * budget
            short |= (
                probe.is_analytic and len(probe.valid) < least and probe.work < 40 * self.point_work
            )
            if len(probe.valid) - before >= most or (probe.work > limit and not short):
                break
            if probe.repeats > (60 if probe.problem.variables else 0):
                break
        return None

    def _record(
        self, probe: Probe, point: Point, judgement: Judgement, generic: bool
    ) -> Result | None:
        outcome = judgement.outcome
        self.outcomes[outcome] += 1
        if outcome is Outcome.UNDEFINED and judgement.left and judgement.right and generic:
            self.obstacle = self.obstacle or "it orders numbers that are not real"
        if outcome is Outcome.UNRESOLVED:
            probe.unresolved.append(point)
        if outcome is Outcome.HOLDS:
            probe.valid.append((point, judgement))
        elif outcome is Outcome.FAILS and self.unconfirmed < _MAX_CONFIRMATIONS:
            result = confirm(self.header, probe, point, judgement)
            self.unconfirmed += result is None
            return result and replace(result, points=self.points + 1)
        elif outcome in _ONE_SIDED:
            probe.undefined.append(point)
            if self._gap is None and generic and is_region(probe, point, outcome):
                self._gap = probe, point, outcome
            if self._gap is None and len(self.exceptional) < 3:
                self.exceptional.append(show_point(probe.problem, point))
        return None

    def _magnify(self, probe: Probe) -> Result | None:
        """Look again at high precision: 1 - tanh x is not zero, however large x is."""
        if probe.is_analytic or self.probes.index(probe) >= _GLANCE_INSTANCES:
            return None
        inexact = [point for point, judgement in probe.valid if not judgement.is_exact]
        inexact.sort(key=lambda point: sum(abs(complex(ball(x))) for x in point.values.values()))
        # The smallest points saturate least, and a typical one is surely not a special case.
        for point in [*inexact[:1], *inexact[len(inexact) // 2 :][:1]]:
            closer = probe.judge(point, probe.highest_precision)
            if closer.outcome is Outcome.FAILS:
                return self._record(probe, point, closer, generic=False)
        return None

    def _smaller(self, result: Result) -> Result:
        """The search starts at size two; a counterexample of size one is simpler still."""
        if len(self.probes) == 1 and self.probes[0].problem.instance.integers:
            for probe in islice(self.more_probes(), 1):
                return self._examine(probe, self.point_work // 16, 2) or result
        return result
