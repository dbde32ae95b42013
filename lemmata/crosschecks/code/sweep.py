"""Runs one bench through its share of the points, and keeps the score."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.records import record
from ...kernel.numbers import Unsupported
from .bench import Bench, Trial
from .calling import Answers
from .drawing import INTEGER_WINDOW
from .judge import UNDEFINED
from .screen import Screened
from .sifting import doubtful
from .tolerance import Array

_POINTS_ONE_BY_ONE = 256
_FRUITLESS_ROUNDS = 4
_ORDINARY_POINTS, _ORDINARY_WORK = 64, 3000
_LARGE_INTEGERS = (2e4, 4e5, 8e6)
_LARGE_POINTS = 40
_ORDINARY_SIZES = 0.1, 10
_BESIDE_BRANCHES = 6000


@record
class Failure:
    trial: Trial
    company: tuple[Array, Array] | None = None
    """The other points of the call, if it is right for this point alone."""
    is_plain: bool = False
    """Ordinary points show that the code has another formula."""


@dataclass(slots=True)
class Tally:
    passed: int = 0
    failure: Failure | None = None
    loss: Trial | None = None
    """The first point at which accuracy is lost. The search for a worse fault goes on."""
    left_out: Counter[str] = field(default_factory=Counter)
    exhausted: bool = False
    """No further valid point could be found."""


def plain_failure(bench: Bench, rng: np.random.Generator) -> Failure | None:
    """The clearest fault at ordinary points."""
    count = int(np.clip(_ORDINARY_WORK // bench.cost, 8, _ORDINARY_POINTS))
    points, screened, _ = bench.judge.in_domain(bench.sample(rng, count, ordinary=True))
    answers = bench.caller.one_by_one(points)
    left = doubtful(bench.judge, points, answers.values, screened, False).tolist()
    trials = (
        bench.judged(points[:, k], answers.values[:, k], answers.troubles.get(k), False)
        for k in left
    )
    misses = [trial for trial in trials if trial and trial.symptom]
    plain = [trial for trial in misses if trial.is_fault]
    if not plain:
        plain = [t for t in misses if bench.is_beyond_rounding(t, bench.tolerance.type.ulps)]
        is_everywhere = len(plain) > points.shape[1] / 2
        if not is_everywhere and sum(map(bench.is_steady, plain)) < max(len(plain) / 2, 2):
            return _beside_a_branch(bench, rng)
    # A wrong number says more than NaN or an exception does.
    clearest = max(plain, key=lambda t: (t.symptom == "a wrong value", min(t.judgement.gap, 1)))
    is_rare = clearest.symptom in ("NaN", "infinity") and len(plain) < points.shape[1] / 4
    return Failure(clearest, is_plain=not is_rare)


def _beside_a_branch(bench: Bench, rng: np.random.Generator) -> Failure | None:
    """A threshold that is slightly off shows only in a thin strip, by a tiny but smooth error."""
    if not bench.judge.has_branches or bench.caller.convention.may_decline:
        return None
    points = bench.sample(rng, min(_BESIDE_BRANCHES, 40 * _BESIDE_BRANCHES // bench.cost))
    (small, large), sizes = _ORDINARY_SIZES, np.abs(points)
    is_ordinary = ((sizes == 0) | ((small <= sizes) & (sizes <= large))).all(0)
    points, screened, _ = bench.judge.in_domain(points[:, is_ordinary])
    answers = bench.caller.one_by_one(points)
    for k in doubtful(bench.judge, points, answers.values, screened, False)[:8].tolist():
        trial = bench.judged(points[:, k], answers.values[:, k], answers.troubles.get(k), False)
        if (
            trial
            and trial.is_loss
            and bench.is_beyond_rounding(trial, bench.tolerance.type.ulps)
            and bench.is_steady(trial, root=0.55)
        ):
            return Failure(trial, is_plain=True)
    return None


class Sweep:
    def __init__(self, bench: Bench, rng: np.random.Generator, on_arrays: bool) -> None:
        """Without `on_arrays`, the function is called on one point at a time."""
        self._bench, self._judge, self._rng = bench, bench.judge, rng
        self._on_arrays = on_arrays
        self._tally, self._seen = Tally(), set[bytes]()
        self._has_compared_arrays = False

    @property
    def _is_over(self) -> bool:
        return self._tally.failure is not None or self._judge.gave_up

    def _note(self, loss: Trial) -> None:
        """From here on small errors pass, so ordinary points must first show that there is none."""
        self._tally.failure, self._tally.loss = plain_failure(self._bench, self._rng), loss

    def run(self, quota: int, ordinary: bool = False, loss: Trial | None = None) -> Tally:
        """Judge `quota` distinct points, or stop at the first failure.

        With a `loss` that is known from other sizes, no further one is sought.
        """
        bench, tally = self._bench, self._tally
        if loss:
            self._note(loss)
        self._judge.left_out.clear()
        if not ordinary and quota > _LARGE_POINTS * len(_LARGE_INTEGERS):
            self._test_large_integers()
        takes_arrays: bool | None = None
        drawn, useful, fruitless = 1, 1, 0.0
        while tally.passed < quota and not self._is_over and not tally.exhausted:
            missing = quota - tally.passed
            wanted = missing if takes_arrays is not None else min(missing, _POINTS_ONE_BY_ONE)
            count = min(int(1.05 * wanted * drawn / useful) + 16, bench.chunk)
            points = self._unseen(bench.sampler.draw(self._rng, count, ordinary=ordinary))
            points, screened, dropped = self._judge.in_domain(points, wanted)
            self._judge.left_out[UNDEFINED] += dropped
            before = tally.passed
            if takes_arrays is None and points.shape[1]:
                self._test_first(points)
                takes_arrays = self._on_arrays and bench.takes_arrays(points)
                if takes_arrays and not self._is_over:
                    passed = tally.passed  # the same points, now in one call
                    self._test_chunk(points, screened, True)
                    tally.passed = passed
            else:
                self._test_chunk(points, screened, bool(takes_arrays) and self._on_arrays)
            gained = tally.passed - before
            drawn, useful = drawn + count, useful + (gained if gained < wanted else count)
            if gained <= count / (50 if ordinary else 500) and gained < wanted:
                # A round of a few points that all decide nothing shows little.
                fruitless += 1 if points.shape[1] < wanted else min(wanted / 16, 1)
            tally.exhausted = fruitless >= _FRUITLESS_ROUNDS or self._judge.gave_up
        tally.left_out = +self._judge.left_out
        return tally

    def _unseen(self, points: Array) -> Array:
        if not self._bench.is_discrete:
            return points
        fresh = []
        for k, point in enumerate(np.ascontiguousarray(points.T)):
            if (key := point.tobytes()) not in self._seen:
                self._seen.add(key)
                fresh.append(k)
        return points[:, fresh]

    def _test_large_integers(self) -> None:
        """Where fixed-width integers wrap, unless the call gets dearer as its integers grow."""
        bench, domains = self._bench, self._bench.sampler.domains
        rows = [r for r in bench.layout.integer_rows if domains[r].high - domains[r].low == np.inf]
        rows = [row for row in rows if not domains[row].choices]
        if not rows or bench.layout.has_loops:
            return
        small, larger = bench.ordinary(4), self._with_integers(2 * INTEGER_WINDOW, 4)
        bench.caller.one_by_one(small)  # a first call may import or compile
        if bench.caller.work(larger) > 2 * bench.caller.work(small):
            return
        # A special function may loop up to its order, in compiled code that no count can see.
        for top in _LARGE_INTEGERS[: 1 if self._judge.screen.uses_scipy else None]:
            try:
                points = self._unseen(self._with_integers(top, _LARGE_POINTS))
                self._test_chunk(*self._judge.in_domain(points)[:2], False)
            except Unsupported:  # the formula, for its part, has grown too long
                return
            if self._is_over:
                return

    def _with_integers(self, top: float, count: int) -> Array:
        """The formula goes first, so that no call works out a number that would overflow."""
        points = self._bench.sample(self._rng, count, integers=top)
        return points[:, [self._judge.values(point) is not None for point in points.T]]

    def _test_first(self, points: Array) -> None:
        """Some points bypass the screen, which may share a library's mistakes with the code."""
        work = 5000 if self._judge.screen.uses_scipy else 500
        bypass = max(work // self._bench.cost, not self._bench.layout.is_long)
        answers = self._bench.caller.one_by_one(points[:, :bypass])
        self._count(points, answers, range(min(bypass, points.shape[1])), False)
        if not self._is_over:
            self._test_chunk(*self._judge.in_domain(points[:, bypass:])[:2], False)

    def _test_chunk(self, points: Array, screened: Screened, together: bool) -> None:
        if not points.shape[1]:
            return
        caller, tally = self._bench.caller, self._tally
        values = caller.all_at_once(points) if together else None
        answers = caller.one_by_one(points) if values is None else Answers(values)
        left = np.arange(points.shape[1])
        while len(left) and not self._is_over:
            is_all = len(left) == points.shape[1]
            some = screened if is_all else Screened(*(part[:, left] for part in screened))
            given = (
                (points, answers.values) if is_all else (points[:, left], answers.values[:, left])
            )
            kept = doubtful(self._judge, *given, some, tally.loss is not None)
            tally.passed += len(left) - len(kept)
            left = np.array(
                self._count(points, answers, left[kept].tolist(), values is not None, True)
            )

    def _count(
        self,
        points: Array,
        answers: Answers,
        columns: Sequence[int],
        together: bool,
        can_pause: bool = False,
    ) -> Sequence[int]:
        """Judge these columns. At the first loss, it may hand back the rest to be sifted anew."""
        bench, tally = self._bench, self._tally
        for done, k in enumerate(columns, 1):
            lenient = tally.loss is not None
            trial = bench.judged(
                points[:, k], answers.values[:, k], answers.troubles.get(k), lenient
            )
            company = None
            if together and trial and trial.symptom:
                trial, company = self._confirmed(trial, points, k)
            if trial and trial.is_fault:
                tally.failure = Failure(trial, company)
            elif trial and trial.is_loss and not lenient:
                self._note(trial)
            tally.passed += trial is not None and tally.failure is None
            if self._is_over:
                break
            if can_pause and not lenient and tally.loss:
                return columns[done:]
        return []

    def _confirmed(
        self, among_many: Trial, points: Array, k: int
    ) -> tuple[Trial | None, tuple[Array, Array] | None]:
        """A failure in a call on arrays, tried alone; if it passes so, with its company."""
        bench = self._bench
        alone = next(bench.trials(points[:, k : k + 1], lenient=self._tally.loss is not None))
        if not (alone and bench.takes_numbers) or alone.is_fault:
            return alone, None
        if among_many.is_loss:
            if alone.symptom or self._has_compared_arrays:
                return alone, None
            # A small error on arrays alone is a fault if it shows at ordinary points.
            self._has_compared_arrays, company = True, (points[:, k - 1 :][:, :1], points[:, :0])
            plain = plain_failure(bench.using(company=company), self._rng)
            return (replace(plain.trial, is_loss=False), company) if plain else (alone, None)

        def fails(before: Array, after: Array) -> bool:
            trial = bench.using(company=(before, after)).trial(among_many.point)
            return bool(trial and trial.is_fault)

        # An array of integers wraps where Python's own do not, which is no slip of the code.
        if bench.layout.integer_rows and fails(points[:, :0], points[:, :0]):
            self._on_arrays = False
            return alone, None
        return among_many, _fewest(fails, points[:, :k], points[:, k + 1 :])


def _fewest(
    fails: Callable[[Array, Array], bool], before: Array, after: Array
) -> tuple[Array, Array]:
    """Halve the points before and after for as long as the failure stays."""

    def shorter(points: Array) -> list[Array]:
        count = points.shape[1]
        halves = [points[:, : count // 2], points[:, count // 2 :]] * (count > 1)
        return [points[:, :0], *halves] * (count > 0)

    while True:
        options = [(b, after) for b in shorter(before)] + [(before, a) for a in shorter(after)]
        if not (found := next((option for option in options if fails(*option)), None)):
            return before, after
        before, after = found
