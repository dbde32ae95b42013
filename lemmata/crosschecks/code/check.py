"""A cross-check as the runner sees it. NumPy is loaded only when one runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core import Claim, Expected, Header, Kind, Result, Settings, UsageError, apply, sym
from ...core.latex import to_latex
from ...elaborate.python import claims
from ...elaborate.python.inputs import STATEMENTS, caller_header, read_inputs
from ..authored import describe_error, seed_for, words
from .loading import load
from .naming import PLACEHOLDER, split_name

if TYPE_CHECKING:
    from .subject import Part, Subject

_POINTS_IN_A_PART = 250_000


@dataclass(frozen=True, slots=True)
class CrossCheck:
    claim: Claim
    """The right side of its statement is the formula."""
    name: str
    """The left side, in LaTeX."""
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

        from .formula import formula_of
        from .subject import CANNOT_COMPARE, Subject
        from .tolerance import Tolerance

        try:
            function = self.function if callable(self.function) else load(*self.function)
        except (Exception, SystemExit) as error:
            reason = f"the function could not be loaded: {describe_error(error)}"
            return Result(self.header, "error", reason=reason)
        tolerance = Tolerance(np.dtype(self.dtype), self.rtol, self.atol)
        try:
            formula = formula_of(self.claim, self.name, function)
            seed = seed_for(self.header, settings)
            return Subject(function, formula, tolerance, seed, settings.points or self.points)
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
        assumptions, body = list(self.claim.assumptions), self.claim.statement.args[-1]
        if isinstance(subject, Result):
            result = subject
        elif len(tested) < len(parts) and not any(part.failure for part in tested):
            result = next(part for part in parts if isinstance(part, Result))
        else:
            target = None if callable(self.function) else self.function
            result = conclude(self.header, subject, tested, self._wanted(subject, settings), target)
            assumptions = [*subject.formula.assumptions, *subject.formula.defaults]
            body = subject.formula.body
        statement = f"{self.name} = {to_latex(body)}"
        text = self.claim.text and f"{self.name} = {split_name(self.claim.text)[1]}"
        return replace(
            result,
            kind=self.kind,
            statement=text or statement,
            understood=text and statement,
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
    name, claim = _read(header, formula, assume)
    if name is None:
        own = getattr(function, "__name__", "")
        name = words(own if own.isidentifier() else "code")
    if isinstance(claim, Result):
        return replace(claim, kind="code")
    return CrossCheck(claim, name, function, points, rtol, atol, dtype)


def _read(header: Header, formula: Any, assume: Any) -> tuple[str | None, Claim | Result]:
    """The name that the formula comes with, if any, and the formula as a claim."""
    if isinstance(formula, str):
        name, text = split_name(formula)
        read = claims.claim(header.id, f"{PLACEHOLDER} = {text}", assume=assume)
        if isinstance(read, claims.Chain):
            read = Result(header, "open", reason="give one formula, not a chain of equations")
        if isinstance(read, Result):
            read = replace(read, statement=formula)
        return name, replace(read, header=header)
    try:
        given = read_inputs([formula], assume)
    except UsageError as error:
        return None, Result(header, "open", statement=words(str(formula)), reason=str(error))
    (term,) = given.terms
    statement = term if term.op in STATEMENTS else apply("eq", sym(PLACEHOLDER), term)
    claim = Claim(header, statement, given.assumptions, definitions=given.definitions)
    return to_latex(term.args[0]) if term.op == "eq" else None, claim


def directive_check(claim: Claim, target: str, folder: Path, name: str | None = None) -> CrossCheck:
    """The check for `code FILE.py:NAME` or `code MODULE:NAME`, with FILE relative to `folder`.

    `name` is the display's left side, if the claim was read with `PLACEHOLDER` in its place.
    """
    home, _, function = target.rpartition(":")
    home = str(folder / home) if home.endswith(".py") else home
    return CrossCheck(claim, name or to_latex(claim.statement.args[0]), (home, function))
