"""A cross-check as the runner sees it. NumPy is loaded only when one runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...read.inputs import STATEMENTS, caller_header, read_inputs
from ...read.names import symbol_name
from ...terms import Claim, Expected, Header, Kind, Result, Settings, UsageError, apply, sym
from ...terms.latex import to_latex
from ..authored import describe_error, seed_for, words
from .loading import load

if TYPE_CHECKING:
    from .subject import Part, Subject

_POINTS_IN_A_PART = 250_000
_ANONYMOUS = sym(symbol_name("code"))


@dataclass(frozen=True, slots=True)
class CrossCheck:
    claim: Claim
    """Its statement is `name = formula`."""
    function: Callable[..., Any] | tuple[str, str]
    """The function, or the file or module and the name to load it by."""
    points: int | None = None
    rtol: float | None = None
    atol: float | None = None
    dtype: Any = "float64"
    kind: Kind = "code"

    @property
    def header(self) -> Header:
        return self.claim.header

    def run(self, settings: Settings) -> list[Result]:
        subject = self._subject(settings)
        parts: list[Part | Result] = []
        for index in range(self.parts(settings)):
            parts.append(part := self._test(subject, settings, index))
            if isinstance(part, Result) or part.failure or part.exhausted:
                break
        return [self._conclude(subject, settings, parts)]

    # The parts depend on the settings alone, so any number of workers gives the same result.
    def parts(self, settings: Settings) -> int:
        return math.ceil((settings.points or self.points or 1) / _POINTS_IN_A_PART)

    def run_part(self, settings: Settings, index: int) -> Part | Result:
        return self._test(self._subject(settings), settings, index)

    def merge(self, settings: Settings, parts: Sequence[Part | Result]) -> list[Result]:
        return [self._conclude(self._subject(settings), settings, parts)]

    def _subject(self, settings: Settings) -> Subject | Result:
        import numpy as np

        from .formula import Formula
        from .subject import CANNOT_COMPARE, Subject
        from .tolerance import Tolerance

        try:
            function = self.function if callable(self.function) else load(*self.function)
        except (Exception, SystemExit) as error:
            reason = f"the function could not be loaded: {describe_error(error)}"
            return Result(self.header, "error", reason=reason)
        tolerance = Tolerance(np.dtype(self.dtype), self.rtol, self.atol)
        try:
            formula = Formula(self.claim, function)
            return Subject(function, formula, tolerance, seed_for(self.header, settings))
        except CANNOT_COMPARE as error:
            return Result(self.header, "open", reason=str(error))

    def _wanted(self, subject: Subject, settings: Settings) -> int:
        return settings.points or self.points or subject.default_points

    def _test(self, subject: Subject | Result, settings: Settings, index: int) -> Part | Result:
        from .conclusion import replay
        from .subject import CANNOT_COMPARE

        if isinstance(subject, Result):
            return subject
        left = self._wanted(subject, settings) - index * _POINTS_IN_A_PART
        earlier = settings.replay.get(self.header.id) if index == 0 else None
        try:
            again = replay(subject, earlier) if earlier else None
            return again or subject.test(index, min(left, _POINTS_IN_A_PART))
        except CANNOT_COMPARE as error:
            return Result(self.header, "open", reason=str(error))

    def _conclude(
        self, subject: Subject | Result, settings: Settings, parts: Sequence[Part | Result]
    ) -> Result:
        from .conclusion import conclude

        tested = [part for part in parts if not isinstance(part, Result)]
        assumptions = list(self.claim.assumptions)
        if isinstance(subject, Result):
            result = subject
        elif len(tested) < len(parts) and not any(part.failure for part in tested):
            result = next(part for part in parts if isinstance(part, Result))
        else:
            target = None if callable(self.function) else self.function
            result = conclude(self.header, subject, tested, self._wanted(subject, settings), target)
            assumptions = [*subject.formula.assumptions, *subject.formula.defaults]
        statement = to_latex(self.claim.statement)
        return replace(
            result,
            kind=self.kind,
            statement=self.claim.text or statement,
            understood=statement if self.claim.text else None,
            assumptions=(*map(to_latex, assumptions), *self.claim.definitions),
        )


def crosscheck(
    id: str,
    formula: Any,
    function: Callable[..., Any],
    *,
    assume: Any = (),
    points: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    dtype: Any = "float64",
    expected: Expected = "holds",
    source: str | None = None,
    note: str | None = None,
) -> CrossCheck | Result:
    """`function` computes `formula`, which is in SymPy or LaTeX, wherever `assume` holds.

    Parameters are matched to symbols by name. In an equation such as `y_i = ...`, free indices
    on the left make the answer an array. `dtype` is the float type of the inputs.
    """
    header = caller_header(id, expected, source, note)
    if not callable(function):
        raise UsageError(f"{id}: the third argument is the function to check, not {function!r}")
    if points is not None and (not isinstance(points, int) or points < 1):
        raise UsageError(f"{id}: points must be a positive integer")
    if not all(given is None or 0 <= given < math.inf for given in (rtol, atol)):
        raise UsageError(f"{id}: rtol and atol must be finite and not negative")
    dtype = str(getattr(dtype, "__name__", dtype))
    if dtype not in ("float", "float64", "float32", "float16"):
        raise UsageError(f"{id}: dtype must be float64, float32 or float16, not {dtype}")
    try:
        read = read_inputs([formula], assume)
    except UsageError as error:
        statement = words(str(formula))
        return Result(header, "open", "code", statement, reason=str(error))
    (term,) = read.terms
    if term.op not in STATEMENTS:
        name = getattr(function, "__name__", "")
        term = apply("eq", sym(words(name)) if name.isidentifier() else _ANONYMOUS, term)
    claim = Claim(header, term, read.assumptions, definitions=read.definitions)
    return CrossCheck(claim, function, points, rtol, atol, dtype)


def directive_check(claim: Claim, target: str, folder: Path) -> CrossCheck:
    """The check for `code FILE.py:NAME` or `code MODULE:NAME`, with FILE relative to `folder`."""
    home, _, name = target.rpartition(":")
    return CrossCheck(claim, (str(folder / home) if home.endswith(".py") else home, name))
