"""From the answers at sampled parameter values to one verdict."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, TypeVar

from flint import ctx

from ...core import INFINITY, LAWS, ZERO, Claim, DomainGap, Result, Settings, Term, apply, sym
from ...core.context import Context
from ...core.latex import to_latex
from ...kernel import conclude
from ...kernel.display import show_point
from ...kernel.evidence import Series
from ...kernel.matrices import ShapeError
from ...kernel.numbers import NoValue, Undefined, Unsupported
from ...kernel.problem import Point
from .coefficients import PRECISION, Doubt, NoExpansion, OutsideDomain
from .frames import Failure, Frame, Sample, draw_samples, rare_samples
from .limits import Limits
from .orders import Orders
from .proofs import confirm_zeros, holds_everywhere
from .remainders import REMAINDERS
from .trends import judge_by_trend

T = TypeVar("T")
_SAMPLES = 24
_WORK = 20_000
"""Products of coefficients, after which no further sample is begun."""
_BEFORE_PROOF = 4
_MAX_REGIONS = 4
_SCREENING_SAMPLES = 4
_TREND_SAMPLES = 5
_MAX_TRENDS = 8
_MAX_WITHOUT_SERIES = 8
_SERIES = "asymptotic series"
_TREND = "values along the approach"


def decide(claim: Claim, context: Context, settings: Settings) -> Result:
    try:
        with ctx.workprec(PRECISION):
            inquiry = _Inquiry(claim, context, settings, _SAMPLES)
            result = inquiry.decide()
            if result.verdict == "tested" and isinstance(inquiry.question, Orders):
                _let_bounded_move(claim, inquiry.question, settings)
            return result
    except (NoExpansion, Unsupported, ShapeError) as trouble:
        return Result(claim.header, "open", reason=_sentence(str(trouble)))


def _let_bounded_move(claim: Claim, question: Orders, settings: Settings) -> None:
    """Under k ≤ n, the author may mean k fixed, or any k that n allows."""
    point = INFINITY if any(a.infinite for a in question.approaches) else ZERO
    for name in sorted(question.bounded & claim.statement.free):
        limit = apply("tends", sym(name), point)
        moving = replace(claim, assumptions=(*claim.assumptions, limit))
        try:
            inquiry = _Inquiry(moving, Context.literally(moving), settings, _SCREENING_SAMPLES)
            fails = inquiry.decide().verdict == "refuted"
        except (NoExpansion, Unsupported, ShapeError):
            continue
        if fails:
            raise NoExpansion(
                f"it seems to hold for a fixed {name}, but fails if {name} moves as far as the "
                f"assumptions allow. Drop the bound on {name}, or say what it tends to"
            )


def plausible(claim: Claim, context: Context, settings: Settings) -> bool:
    """A quick screen for candidate fixes: whether the claim holds at a few parameter values."""
    try:
        with ctx.workprec(PRECISION):
            return _Inquiry(claim, context, settings, _SCREENING_SAMPLES).screen()
    except (NoExpansion, Unsupported, ShapeError):
        return False


def _sentence(text: str) -> str:
    return f"Not decided: {text}."


@dataclass(slots=True)
class _Tally:
    held: list[Sample] = field(default_factory=list)
    work: int = 0
    paths: int = 0
    trends: int = 0
    without_series: list[Sample] = field(default_factory=list)
    divergent: list[Result] = field(default_factory=list)
    obstacle: str | None = None
    doubt: str | None = None


class _Inquiry:
    def __init__(self, claim: Claim, context: Context, settings: Settings, count: int) -> None:
        self.header = claim.header
        self.question = (Orders if claim.statement.has(*REMAINDERS) else Limits)(claim, context)
        self.random = Random(settings.seed)
        self.samples = draw_samples(self.question.context, self.random, count)
        self.tally = _Tally()
        if not self.samples:
            raise NoExpansion("no values of the parameters were found that meet the assumptions")

    def screen(self) -> bool:
        for sample in self.samples:
            failure = self._by_series(Frame(sample), sample)
            if failure and not failure.is_divergence:
                return False
        for sample in self.tally.without_series[:1] if not self.tally.held else ():
            self._by_trend(sample, ask_sympy=False)
        return bool(self.tally.held) and not self.tally.doubt

    def decide(self) -> Result:
        tally = self.tally
        if refutation := self._search(self.samples[:_BEFORE_PROOF]):
            return refutation
        doubts: list[list[Term]] = []
        is_clear = not (tally.doubt or tally.divergent)
        is_proved = is_clear and holds_everywhere(self.question, self.samples, doubts)
        # A proof does not show that any path meets the assumptions; a sample that held does.
        if not (is_proved and tally.held):
            rare = rare_samples(self.samples[0], self.random)
            further = [*self._within(doubts), *rare, *self.samples[_BEFORE_PROOF:]]
            if refutation := self._search(further) or self._on_unusual_paths():
                return refutation
        if is_proved and tally.held:
            return conclude(
                self.header, Series(f"{_SERIES} with exact coefficients"), **self._extent()
            )
        undecided = len(tally.without_series)
        for sample in _spread(tally.without_series, _TREND_SAMPLES):
            if not tally.doubt and (failure := self._by_trend(sample, ask_sympy=True)):
                return self._refutation(
                    sample, failure, "SymPy's limit, confirmed by ball arithmetic", ("sympy",)
                )
        return self._without_counterexample(undecided)

    def _within(self, regions: list[list[Term]]) -> Iterator[Sample]:
        """Points at which a leading coefficient vanishes or changes sign. Chance finds few."""
        context = self.question.context
        for region in regions[:_MAX_REGIONS]:
            if all(condition.free <= context.statement.free for condition in region):
                narrowed = copy(context)
                narrowed.conditions = [*context.conditions, *region]
                with suppress(Unsupported):
                    yield from draw_samples(narrowed, self.random, _BEFORE_PROOF)

    def _search(self, samples: list[Sample]) -> Result | None:
        tally = self.tally
        for sample in samples:
            if len(tally.without_series) >= _MAX_WITHOUT_SERIES and not tally.held:
                break
            if tally.work > _WORK and len(tally.held) >= _BEFORE_PROOF:
                break
            if refutation := self._examine(Frame(sample), sample):
                return refutation
        return None

    def _on_unusual_paths(self) -> Result | None:
        if not isinstance(self.question, Orders) or not self.question.has_many_paths:
            return None
        if self.tally.without_series and not self.tally.held:
            self.tally.doubt = "it has no series, so not every path to the limit can be followed"
        # The least simple values are the least likely to make a term vanish.
        for sample in sorted(self.tally.held, key=lambda sample: -sample.intricacy)[:1]:
            return self._examine(Frame(sample, unusual_paths=True), sample)
        return None

    def _examine(self, frame: Frame, sample: Sample) -> Result | None:
        tally = self.tally
        failure = self._by_series(frame, sample)
        tally.work += frame.work
        if failure is None:
            return None
        trusts = confirm_zeros(frame.conditions)
        if trusts is None:
            tally.doubt = "it seems to fail, but a constant could not be shown to be zero"
        elif failure.is_divergence:
            tally.divergent.append(self._refutation(sample, failure, _SERIES, trusts))
        else:
            return self._refutation(sample, failure, _SERIES, trusts)
        return None

    def _by_series(self, frame: Frame, sample: Sample) -> Failure | None:
        paths = 0
        try:
            for failure in self.question.examine(frame):
                if failure:
                    return failure
                paths += 1
        except Undefined:
            return None
        except Doubt as doubt:
            self.tally.doubt = str(doubt)
            return None
        except (NoExpansion, NoValue, Unsupported) as trouble:
            self.tally.obstacle = (
                self.tally.obstacle or str(trouble) or "a constant cannot be evaluated"
            )
            self.tally.without_series.append(sample)
            return None
        self.tally.paths += paths
        if paths and not frame.unusual_paths:
            self.tally.held.append(sample)
        return None

    def _by_trend(self, sample: Sample, *, ask_sympy: bool) -> Failure | None:
        frame, trends = Frame(sample), 0
        try:
            for ratio in _spread(list(self.question.ratios(frame)), _MAX_TRENDS):
                try:
                    if failure := judge_by_trend(frame, ratio, ask_sympy=ask_sympy):
                        return failure
                    trends += 1
                except OutsideDomain:
                    continue
        except Doubt as doubt:
            self.tally.doubt = str(doubt)
        except (NoExpansion, NoValue, Unsupported):
            return None
        if trends:
            self.tally.held.append(sample)
            self.tally.trends += trends
        return None

    def _refutation(
        self, sample: Sample, failure: Failure, method: str, trusts: tuple[str, ...]
    ) -> Result:
        statement = sample.problem.context.statement
        # An assumption about the n of a limit gives it a value that the limit never sees.
        tending = {node.args[1].value for node in statement.walk() if node.op == "limit"}
        at = show_point(sample.problem, Point(sample.parameters), tending - statement.free)
        at |= {name: to_latex(form) for name, form in sample.forms.items()} | failure.example.at
        example = replace(failure.example, at=at)
        return conclude(
            self.header,
            Series(method, example, trusts),
            reason=failure.reason,
            points=len(self.tally.held) + 1,
        )

    def _without_counterexample(self, undecided: int) -> Result:
        tally = self.tally
        if tally.divergent and not tally.held and not undecided:
            return tally.divergent[0]
        if tally.doubt:
            raise NoExpansion(tally.doubt)
        if not tally.held or (not tally.trends and undecided > len(tally.held)):
            raise NoExpansion(
                tally.obstacle
                or "it is undefined, or breaks an assumption, on every approach tried"
            )
        if self._is_about_a_tail():
            raise NoExpansion("it turns on the tail of an arbitrary law, and those tried have none")
        names = self.question.bounded
        if all(any(s.parameters.get(name) == 0 for name in names) for s in tally.held):
            raise NoExpansion(f"say what limit {', '.join(sorted(names))} tends to")
        gap = None
        if tally.divergent and (example := tally.divergent[0].counterexample):
            gap = DomainGap(example.at, "lhs" if example.lhs == "no limit" else "rhs", None)
        method = _TREND if tally.trends else f"{_SERIES} at sampled parameter values"
        return Result(self.header, "tested", method=method, domain_gap=gap, **self._extent())

    def _is_about_a_tail(self) -> bool:
        context, statement = self.question.context, self.question.statement
        is_arbitrary = any(law.value not in LAWS for law in context.laws.values())
        is_far = any(INFINITY in term.walk() for term in (statement, *context.limits))
        return is_arbitrary and is_far and statement.has("indicator", "max", "min")

    def _extent(self) -> dict[str, Any]:
        details: dict[str, object] = {"approaches": self.tally.paths + self.tally.trends}
        sizes = sorted(
            {k for sample in self.tally.held for k in sample.problem.instance.integers.values()}
        )
        if sizes:
            details["sizes"] = sizes
        if isinstance(self.question, Limits) and self.question.counters:
            details["along the integers"] = sorted(self.question.counters)
        return {"points": len(self.tally.held), "details": details}


def _spread(items: list[T], count: int) -> list[T]:
    """At most `count` of them, evenly spaced from the first."""
    return items[:: max(1, -(-len(items) // count))]
