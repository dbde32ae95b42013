"""A cross-check as the runner sees it. NumPy is loaded only when one runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core import Claim, Expectation, Header, Kind, Result, Settings, UsageError
from ...core.latex import to_latex
from ...core.records import record
from ...core.vocabulary import standard_declaration
from ...elaborate.python.inputs import caller_header
from ..authored import describe_error, name_of, seed_for, words
from ..reach import fingerprint
from .lines import lines_of
from .loading import load
from .options import Options, float_type_name
from .reading import Equation, read_formula

if TYPE_CHECKING:
    from .formula import Formula
    from .subject import Part, Subject

_POINTS_IN_A_PART = 250_000


@record
class CrossCheck:
    header: Header
    equations: Sequence[Equation]
    function: Callable[..., Any] | tuple[str, str]
    """The function, or the file or module and the name to load it by."""
    options: Options = field(default_factory=Options)
    text: str | None = None
    """The formula as it was written, if that was LaTeX."""
    kind: Kind = "code"

    def run(self, settings: Settings) -> list[Result]:
        subject = self.subject(settings)
        parts: list[Part | Result] = []
        for index in range(self.parts(settings)):
            parts.append(part := self._test(subject, settings, index))
            if isinstance(part, Result) or part.failure or part.exhausted:
                break
        return [self._conclude(subject, settings, parts)]

    # The parts depend on the settings alone, so any number of workers gives the same result.
    def parts(self, settings: Settings) -> int:
        return math.ceil((self._options(settings).points or 1) / _POINTS_IN_A_PART)

    def run_part(self, settings: Settings, index: int) -> Part | Result:
        return self._test(self.subject(settings), settings, index)

    def merge(self, settings: Settings, parts: Sequence[Part | Result]) -> list[Result]:
        return [self._conclude(self.subject(settings), settings, parts)]

    def _options(self, settings: Settings) -> Options:
        points, strict = settings.points or self.options.points, settings.strict
        return replace(self.options, points=points, strict=strict or self.options.strict)

    def _is_strict(self, settings: Settings) -> bool:
        is_control = self.header.expected == "refuted"
        return self._options(settings).strict or self.options.rtol is not None or is_control

    def subject(self, settings: Settings) -> Subject | Result:
        from .formula import formulas_of
        from .subject import CANNOT_COMPARE, subject_of

        try:
            function = self.function if callable(self.function) else load(*self.function)
        except (Exception, SystemExit) as error:
            reason = f"the function could not be loaded: {describe_error(error)}"
            return Result(self.header, "error", reason=reason)
        try:
            formulas = formulas_of(self.equations, function, self.options.only_ordinary)
            seed = seed_for(self.header, settings)
            return subject_of(function, formulas, self._options(settings), seed)
        except CANNOT_COMPARE as error:
            return Result(self.header, "open", reason=str(error))

    def _test(self, subject: Subject | Result, settings: Settings, index: int) -> Part | Result:
        from .conclusion import replay
        from .subject import CANNOT_COMPARE

        if isinstance(subject, Result):
            return subject
        earlier = settings.replay.get(self.header.id) if index == 0 else None
        try:
            left = subject.wanted_points - index * _POINTS_IN_A_PART
            again = replay(subject, earlier, self._is_strict(settings)) if earlier else None
            return again or subject.test(index, min(left, _POINTS_IN_A_PART))
        except CANNOT_COMPARE as error:
            return Result(self.header, "open", reason=str(error))

    def _conclude(
        self, subject: Subject | Result, settings: Settings, parts: Sequence[Part | Result]
    ) -> Result:
        from .conclusion import Conclusion

        tested = [part for part in parts if not isinstance(part, Result)]
        formula = None
        if isinstance(subject, Result):
            result = subject
        elif len(tested) < len(parts) and not any(part.failure for part in tested):
            result = next(part for part in parts if isinstance(part, Result))
        else:
            target = None if callable(self.function) else self.function
            conclusion = Conclusion(self.header, subject, self._is_strict(settings), target)
            result, formula = conclusion.of(tested, subject.wanted_points), subject.formula
            if result.verdict == "refuted" and formula.guessed and not self.options.only_ordinary:
                reason = (
                    "the code does not follow the formula if its letters are standard functions, "
                    f"but they may be the author's own. Define them, or assume "
                    rf"\text{{standard {', '.join(formula.guessed)}}}"
                )
                result = Result(self.header, "open", reason=reason, points=result.points)
            if result.verdict == "refuted":
                result.details["fingerprint"] = fingerprint(subject.function)
            result.details["function"] = target[1] if target else name_of(subject.function)
        details = result.details | {"settings": self._options(settings).changed()}
        return self._described(replace(result, kind=self.kind, details=details), formula)

    def _described(self, result: Result, formula: Formula | None) -> Result:
        claims = [claim for equation in self.equations for claim in equation.claims]
        lines = [(e.name, e.claims[-1].statement.args[-1]) for e in self.equations]
        stated, inferred = list(claims[-1].assumptions), []
        if formula:
            lines = [(output.name, output.body) for output in formula.outputs]
            stated, inferred = formula.assumptions, list(map(to_latex, formula.defaults))
            inferred += [f"{name} = {float(x.value)!r}" for name, x in formula.constants.items()]
            inferred += map(standard_declaration, formula.guessed)
        statement = r", \quad ".join(f"{name} = {to_latex(body)}" for name, body in lines)
        definitions = dict.fromkeys(text for claim in claims for text in claim.definitions)
        return replace(
            result,
            statement=self.text or statement,
            understood=self.text and statement,
            assumptions=(*map(to_latex, stated), *inferred, *definitions),
            inferred=tuple(inferred),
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
    strict: bool = False,
    returns: str | Sequence[str] = (),
    arrays: str | None = None,
    elementwise: bool = True,
    expected: Expectation = "holds",
    source: str | None = None,
    note: str | None = None,
) -> CrossCheck | Result:
    """`function` computes `formula`, which is in SymPy or LaTeX, wherever `assume` holds.

    Parameters are matched to symbols by name. In an equation such as `y_i = ...`, free indices
    on the left make the answer an array. A formula may have several lines, and `returns` names
    those that the function returns. `dtype` is the float type of the inputs, and `arrays` their
    library, if trying does not find it. With `strict`, lost accuracy fails too. A function of
    numbers that answers arrays with arrays must be right on those, unless `elementwise` is false.
    """
    header = caller_header(id, expected, source, note)
    if not callable(function):
        raise UsageError(f"{id}: the third argument is the function to check, not {function!r}")
    names = (returns,) if isinstance(returns, str) else tuple(returns)
    try:
        floats = float_type_name(dtype)
        options = Options(points, rtol, atol, floats, strict, names, arrays, elementwise)
    except UsageError as error:
        raise UsageError(f"{id}: {error}") from None
    return check_of(header, formula, function, assume, options)


def check_of(
    header: Header, formula: Any, function: Callable[..., Any], assume: Any, options: Options
) -> CrossCheck | Result:
    """The check, or the open result of a formula that cannot be read."""
    own = getattr(function, "__name__", "")
    name = words(own if own.isidentifier() else "code")
    texts = formula if isinstance(formula, list | tuple) else [formula]
    text = r", \quad ".join(texts) if all(isinstance(t, str) for t in texts) else None
    try:
        equations = read_formula(header, formula, assume, name)
    except UsageError as error:
        return Result(header, "open", "code", text or words(str(formula)), reason=str(error))
    if text and equations[0].name is name:
        text = f"{name} = {text}"
    return CrossCheck(header, equations, function, options, text)


def directive_check(claim: Claim, target: str, folder: Path, name: str | None = None) -> CrossCheck:
    """The check for `code FILE.py:NAME` or `code MODULE:NAME`, with FILE relative to `folder`.

    `name` is the display's left side, if the claim was read with `PLACEHOLDER` in its place.
    """
    home, _, function = target.rpartition(":")
    home = str(folder / home) if home.endswith(".py") else home
    name = name or to_latex(claim.statement.args[0])
    text = claim.text and f"{name} = {lines_of(claim.text)[0].sides[-1]}"
    return CrossCheck(claim.header, [Equation(name, (claim,))], (home, function), text=text)
