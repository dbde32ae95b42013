"""Points at which a refuted claim fails or holds, and the repairs that they leave standing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from ..core import ZERO, Claim, Term
from ..core.context import Context
from ..kernel.certify import Outcome
from ..kernel.instance import NeedsInteger
from ..kernel.matrices import ShapeError, scalar
from ..kernel.numbers import NoValue, Unsupported
from ..kernel.problem import Problem
from ..search.hunt import Search
from ..search.models.recall import recalled_values
from ..search.models.values import Style
from ..search.probe import Probe
from .edits import Edit
from .screen import Sample

SCREEN_WORK = 40_000
_FIRST_FAILURES = 3
_WIDE_WORK = 5000
_MAX_RANKED = 2
_NARROWING = frozenset({"log", "sqrt", "div", "factorial", "asin", "acos", "atanh"})


class Evidence:
    def __init__(self, claim: Claim, context: Context, seed: int) -> None:
        self.statement = claim.statement
        self.failing: list[Sample] = []
        """Generic points first."""
        self.holding: list[Sample] = []
        probes = list(
            islice(Search(claim.header, context, seed).more_probes(), 3 + bool(context.laws))
        )
        if not all(probe.is_analytic for probe in probes):
            probes = [probe for probe in probes if not probe.is_analytic]
        # At size one, most wrong repairs look right.
        telling = [p for p in probes if min(p.problem.instance.integers.values(), default=2) > 1]
        self._probes = telling or probes
        self._gather(_FIRST_FAILURES, _WIDE_WORK)
        self.holds_in_part = bool(self.holding)
        self._probes = probes
        self._is_wide = False
        self._lowered: dict[tuple[Problem, Term], Term] = {}
        self._allowance = SCREEN_WORK * (8 if probes and probes[0].is_analytic else 1)

    def _gather(self, failures: int, budget: int) -> None:
        """Take points from each instance in turn."""
        start = sum(probe.work for probe in self._probes)
        for _ in range(80):
            for probe in self._probes:
                with suppress(Unsupported):
                    self._take(probe)
                spent = sum(probe.work for probe in self._probes) - start
                enough = len(self.failing) >= (min(failures, 2) if probe.is_analytic else failures)
                if enough or spent > budget * (1 if len(self.failing) > 1 else 8):
                    return
            if all(probe.repeats > 8 for probe in self._probes):
                return

    def _take(self, probe: Probe) -> None:
        point, _ = next(probe.stream)
        if point is None:
            return
        judgement = None if probe.problem.shape_error else probe.judge(point)
        if judgement is None or judgement.outcome is Outcome.FAILS:
            self.failing.append(Sample(probe, point))
        elif judgement.outcome is Outcome.HOLDS:
            self.holding.append(Sample(probe, point))
        if judgement and judgement.outcome in (Outcome.HOLDS, Outcome.FAILS):
            probe.valid.append((point, judgement))

    def _widen(self) -> None:
        if not self._is_wide:
            self._is_wide = True
            self._gather(60, _WIDE_WORK)

    @property
    def is_spent(self) -> bool:
        return sum(sample.work for sample in self.failing[:_FIRST_FAILURES]) > self._allowance

    def allows(self, relation: str) -> bool:
        self._widen()
        return all(
            sample.holds(relation, *map(sample.world.value, self.statement.args)) is not False
            for sample in (*self.failing, *self.holding)
        )

    def keeps_the_domain(self, edit: Edit) -> bool:
        """A logarithm or a root can make a claim true by leaving it undefined where it fails."""
        if edit.site is None or _narrowing(edit.new) <= _narrowing(edit.site.node):
            return True
        self._widen()
        site, samples = edit.site, (*self.failing, *self.holding)
        known = [s for s in samples if s.world.value(self.statement.args[site.path[0]]).is_finite()]
        lost = sum(not sample.side(site, edit.new).is_finite() for sample in known)
        return lost <= len(known) // 8  # single points, such as a zero divisor, may go

    def _sides(self, sample: Sample, edit: Edit) -> tuple[object, object]:
        assert edit.site
        own, other = sample.side(edit.site, edit.new), sample.other_side(edit.site, edit.new)
        return (own, other) if edit.site.path[0] == 0 else (other, own)

    def passing(self, candidates: Iterable[Edit]) -> Iterator[Edit]:
        """The edits that fail at no sample, and hold at one where the claim failed."""
        relation, samples = self.statement.op, (*self.failing, *self.holding)
        for edit in candidates if self.failing else ():
            if self.is_spent:
                return
            repaired = 0
            for k, sample in enumerate(samples):
                holds = sample.holds(relation, *self._sides(sample, edit))
                repaired += bool(holds) and k < len(self.failing)
                if holds is False or (k > 1 and not repaired):
                    break
            else:
                if repaired:
                    yield edit

    def tightest(self, candidates: Iterable[Edit]) -> Iterator[Edit]:
        """Many edits repair an inequality; the one that was meant leaves the least room."""
        self._widen()

        def room(edit: Edit) -> list[float]:
            gaps = []
            for sample in (*self.failing[:8], *self.holding[:8]):
                left, right = self._sides(sample, edit)
                share = float((abs(left - right) / (abs(left) + abs(right))).mid())  # type: ignore[operator,arg-type]
                gaps.append(share if share >= 0 else 1)
            return gaps

        # Sides of opposite signs, or a square beside a zero, make a true claim that says nothing.
        is_sign = ZERO in self.statement.args
        rooms = {edit: room(edit) for edit in self.passing(candidates)}
        telling = [
            edit
            for edit, gaps in rooms.items()
            if (edit.site and edit.site.node not in edit.new.args if is_sign else min(gaps) < 0.99)
        ]
        yield from sorted(telling, key=lambda edit: sum(rooms[edit]))[:_MAX_RANKED]

    def separating(self, conditions: Iterable[Term]) -> Iterator[Term]:
        """The conditions that exclude every failure, those that keep most points first."""
        self._widen()
        kept = {}
        for condition in conditions if self.holding else ():
            if all(self._meets(sample, condition) is False for sample in self.failing):
                kept[condition] = sum(
                    bool(self._meets(sample, condition)) for sample in self.holding
                )
        seen = len(self.failing)
        for condition in sorted((c for c in kept if kept[c] >= 2), key=lambda c: -kept[c]):
            if all(self._meets(sample, condition) is False for sample in self.failing[seen:]):
                yield condition

    def learn(self, at: Mapping[str, str]) -> None:
        """Add a failure that a full search found, so that no further repair overlooks it."""
        for probe in self._probes[:1]:
            problem = probe.problem
            point = probe.sampler.draw(Style.SPECIAL, recalled_values(problem, at))
            with suppress(Unsupported):
                if (
                    point
                    and not problem.shape_error
                    and probe.judge(point).outcome is Outcome.FAILS
                ):
                    self.failing.append(Sample(probe, point))

    def _meets(self, sample: Sample, condition: Term) -> bool | None:
        problem = sample.problem
        try:
            if (key := (problem, condition)) not in self._lowered:
                self._lowered[key] = problem.resolve(scalar(problem.grounder.lower(condition)))
            return bool(problem.value(self._lowered[key], sample.world.values))
        except (NoValue, Unsupported, ShapeError, NeedsInteger):
            return None


def _narrowing(term: Term) -> set[str]:
    return {node.op for node in term.walk() if node.op in _NARROWING and node.args[-1].free}
