"""Where an expansion runs: at one parameter point, or for all points with one as a guide."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import field
from functools import partial
from itertools import islice
from random import Random
from typing import TypeVar

from flint import fmpq

from ...core import ONE, PI, ZERO, Counterexample, Term, substitute
from ...core.context import Context
from ...core.records import record
from ...kernel.exact import ExactPoint, form_of
from ...kernel.matrices import Lowered, scalar
from ...kernel.numbers import Value
from ...kernel.problem import Inadmissible, Point, Problem
from ...search.adversaries.closed_forms import irrational_ends
from ...search.models.extremes import with_wild_functions
from ...search.models.instances import instances, pose
from ...search.models.points import Sampler
from ...search.models.values import Style
from .coefficients import PRECISION, UNIT, Coefficient, Ledger, NoExpansion, OutsideDomain
from .expand import PHASE, Expander, Motion, NeedsResidues
from .paths import Path, W
from .phases import Phase, phases
from .remainders import UNITY
from .series import GROWING, Algebra, Series, TooFewTerms

T = TypeVar("T")
_LENGTHS = (4, 7, 12, 20)
_ANGLES = (PI / 2, PI, 2 * PI, 3 * PI / 2)
_PERIODIC = ("sin", "cos", "tan", "cot", "sec", "csc")
_MAX_MODULUS = 24
_MAX_INSTANCES = 6
_LARGEST_SIZE = 4
_STYLES = (Style.ORDINARY, Style.SPECIAL, Style.POSITIVE, Style.SPECIAL, Style.SMALL, Style.TIED)


@record
class Sample:
    problem: Problem
    point: Point
    forms: Mapping[str, Term] = field(default_factory=dict)
    """The closed forms of the values that are not rational."""

    @property
    def parameters(self) -> dict[str, Value]:
        """The point, without the values drawn for moving variables that stand in a law."""
        return {name: value for name, value in self.point.values.items() if "#" not in name}

    @property
    def intricacy(self) -> int:
        """Low for values that are easy to check by hand."""
        return sum(map(_intricacy, self.point.values.values()))


def _intricacy(value: Value) -> int:
    if type(value) is not fmpq:
        return 40
    return int(2 * (value.p.bit_length() + value.q.bit_length()) + (value < 0) + 5 * (value == 0))


def draw_samples(context: Context, random: Random, count: int) -> list[Sample]:
    """About `count` points that meet the assumptions, the simplest of each instance first."""
    chosen = list(islice(instances(context, random), 8 * _MAX_INSTANCES))
    small = [i for i in chosen if max(i.integers.values(), default=0) <= _LARGEST_SIZE]
    problems: list[Problem] = []
    for instance in small or chosen[:2]:
        if len(problems) < min(_MAX_INSTANCES, count):
            try:
                problems.append(pose(context, instance, random))
            except Inadmissible:
                continue
    if any("#" in name for problem in problems for name in problem.instance.integers):
        raise NoExpansion("a size or subscript tends to a limit")
    samples: list[Sample] = []
    for problem in problems:
        sampler = Sampler(problem, random)
        found: dict[str, Sample] = {}
        wanted = max(1, count // len(problems)) if problem.variables else 1
        for turn in range(3 * wanted):
            point = sampler.draw(_STYLES[turn % len(_STYLES)]) if len(found) < wanted else None
            if point is not None and problem.admits(point):
                found[str(point.values)] = Sample(problem, point)
        samples += sorted(found.values(), key=lambda sample: sample.intricacy)
    return samples


def rare_samples(sample: Sample, random: Random) -> Iterator[Sample]:
    """Those that chance does not draw: an end such as e, a multiple of π/2, a wild function."""
    problem = sample.problem
    periodic = (n for n in problem.context.statement.walk() if n.op in _PERIODIC)
    angles = {name for node in periodic for name in node.free} - problem.integers
    is_exact = all(type(x) is fmpq for x in sample.point.values.values())
    for name in sorted(sample.parameters.keys() - problem.integers)[:3] if is_exact else ():
        ends = list(irrational_ends(c for c in problem.conditions if name in c.free))
        for form in (*ends, *(_ANGLES if name in angles else ())):
            point = Point({**sample.point.values, name: problem.value(form, {}, PRECISION)})
            forms = {k: form_of(x) for k, x in sample.point.values.items()} | {name: form}
            if ExactPoint(problem, forms).is_admitted():
                yield Sample(problem, point, {name: form})
    for instance in with_wild_functions(problem.instance):
        with suppress(Inadmissible):
            wild = pose(problem.context, instance, random)
            if (drawn := Sampler(wild, random).draw(Style.ORDINARY)) and wild.admits(drawn):
                yield Sample(wild, drawn)


@record
class Failure:
    """The claim fails at a sample. The counterexample leaves out the sample's own values."""

    example: Counterexample
    reason: str
    is_divergence: bool = False
    """A limit does not exist, so that its side is undefined rather than wrong."""


class Frame:
    """At one sample, with ground terms. `conditions` collects what the expansions assumed."""

    is_general = False

    def __init__(self, sample: Sample, *, unusual_paths: bool = False) -> None:
        self.unusual_paths = unusual_paths
        self.problem, self.values = sample.problem, sample.parameters
        self.conditions: dict[Term, None] = {}
        self._constants: dict[Term, Coefficient] = {}
        self._numbers = {
            name: Coefficient(v).term for name, v in self.values.items() if type(v) is fmpq
        } | dict(sample.forms)
        self._shortest = 0
        self._ledgers: list[Ledger] = []

    def lower(self, term: Term, scope: Mapping[str, Term]) -> Lowered:
        lowered = self.problem.grounder.lower(term, {UNITY.value: UNITY, W.value: W, **scope})
        return (
            self.problem.resolve(lowered)
            if isinstance(lowered, Term)
            else lowered.map(self.problem.resolve)
        )

    def at_point(self, term: Term) -> Term:
        return substitute(term, {UNITY.value: ONE, **self._numbers})

    def constant(self, term: Term) -> Coefficient:
        if term.op == "num":
            return Coefficient.rational(term.value)
        if term not in self._constants:
            self._constants[term] = self._constant(term)
        return self._constants[term]

    def _constant(self, term: Term) -> Coefficient:
        value = self._value(term)
        return Coefficient(value, None if type(value) is fmpq else self.at_point(term))

    def _value(self, ground: Term) -> Value:
        if not ground.free <= self.values.keys():
            raise NoExpansion("a function of an oscillating quantity")
        return self.problem.value(ground, self.values, PRECISION)

    def ledger(self) -> Ledger:
        self._ledgers.append(Ledger(self.problem.context.is_complex))
        return self._ledgers[-1]

    @property
    def work(self) -> int:
        return sum(ledger.work for ledger in self._ledgers)

    def follow(self, path: Path, task: Callable[[Expander, Path], T]) -> Iterator[T]:
        """The task's answer on the path, or on each of its parts if it oscillates.

        There is none where a term is outside its domain.
        """
        try:
            answers, ledger, motion = self._attempt(path, task, None)
        except NeedsResidues as split:
            if path.modulus * split.modulus > _MAX_MODULUS:
                raise
            for part in path.residues(split.modulus):
                yield from self.follow(part, task)
            return
        names = {name for condition in ledger.conditions for name in condition.free}
        if self.is_general or not any(name.startswith(PHASE) for name in names):
            self.conditions |= ledger.conditions
            yield from answers
            return
        # One angle that grows continuously takes each value again and again; two need not.
        if path.along_integers or len(motion.angles) > 1:
            raise NoExpansion("it oscillates in a way that no single sequence of points pins down")
        signed = {c.args[0]: None for c in ledger.conditions if c.op != "eq"}
        nonzero = [partial(self._at_phase, term) for term in signed if f"{PHASE}0" in term.free]
        for phase in phases(self.constant, nonzero):
            part = path.noting({"the angle that grows": str(phase)})
            answers, ledger, _ = self._attempt(part, task, phase)
            self.conditions |= ledger.conditions
            yield from answers

    def _at_phase(self, term: Term, angle: Value) -> Value:
        return self.problem.value(term, {**self.values, f"{PHASE}0": angle}, PRECISION)

    def _attempt(
        self, path: Path, task: Callable[[Expander, Path], T], phase: Phase | None
    ) -> tuple[list[T], Ledger, Motion]:
        while True:
            ledger, motion = self.ledger(), Motion(self.constant, path.along_integers, None)
            if phase:
                motion.phase, motion.drift = phase.angle, phase.drift
            known = {W.value: GROWING, UNITY.value: Series.of(UNIT)}
            root = Expander(Algebra(_LENGTHS[self._shortest], ledger), motion, known)
            try:
                moving = {name: root(value) for name, value in path.values.items()}
                return [task(root.with_moving(known | moving), path)], ledger, motion
            except OutsideDomain:
                return [], ledger, motion
            except TooFewTerms:
                if self._shortest == len(_LENGTHS) - 1:
                    raise
                self._shortest += 1


class GeneralFrame(Frame):
    """For all parameter values: terms stay as written, and the sample only steers."""

    is_general = True

    def __init__(self, guide: Sample, extra: Mapping[str, Value], zeros: frozenset[str]) -> None:
        super().__init__(guide)
        self.values = {**self.values, **extra}
        self._zeros = dict.fromkeys(zeros, ZERO)

    def lower(self, term: Term, scope: Mapping[str, Term]) -> Lowered:
        return substitute(term, scope)

    def _constant(self, term: Term) -> Coefficient:
        term = substitute(term, self._zeros)
        return Coefficient(self._value(scalar(super().lower(term, {}))), term)
