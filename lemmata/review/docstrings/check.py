"""Cross-checks the formulas of one docstring.

Nobody has said that an unmarked formula is the function's own, so a mismatch refutes nothing. It
is `suspect` if the formula is given as the definition and one small edit reconciles the two.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ...core import Fix, Header, Kind, Place, Result, Settings, UsageError
from ...core.records import record
from ...crosschecks.code.check import CrossCheck, check_of
from ...crosschecks.code.naming import PLACEHOLDER
from ...crosschecks.code.options import Options
from ...crosschecks.reach import fingerprint
from ...elaborate.documents.displays import skipped
from ...explain.splice import quotations, spliced
from .bindings import Binding, bindings, why_not_a_formula, without_ranges
from .formulas import Printed, formulas_in
from .slips import reconciling_edits
from .targets import target_of

_POINTS, _POINTS_OF_AN_INTEGRAL = 200, 24
_MOST_SLIPS = 3
_NO_METHOD = "the class has no `forward`, `pdf`, `pmf` or `__call__` to compare it with"
_DEFINES = re.compile(
    r"defin|density|mass|given by|comput|calculat|applie|returns|\bis:?\s*$|^\s*$", re.IGNORECASE
)
_RELATES = re.compile(
    r"relat|approxim|invers|asymptot|equivalent|in terms of|using|solution|satisf", re.IGNORECASE
)


@record
class _Attempt:
    binding: Binding | None
    """None if nothing could be tried."""
    result: Result


@record
class DocstringCheck:
    header: Header
    value: Any
    docstring: str
    kind: Kind = "code"

    def run(self, settings: Settings) -> list[Result]:
        place = Place(self.header.file, self.header.line)
        try:
            formulas = formulas_in(self.docstring, self.header.id, place)
        except UsageError as error:
            return [Result(self.header, "error", self.kind, reason=str(error))]
        tried: list[tuple[Printed, list[_Attempt]]] = []
        for number, formula in enumerate(formulas, 1):
            # A formula in the running text counts only if it is the function's.
            if formula.is_display or formula.mark or not any(_agrees(a) for _, a in tried):
                header = self._header(formula, number if formula.is_display else 1)
                tried.append((formula, list(self._attempts(header, formula, settings))))
        may_flag = not any(_agrees(attempts) for _, attempts in tried)
        results = []
        for formula, attempts in tried:
            if formula.is_display or formula.mark or _agrees(attempts):
                results.append(self._result(formula, attempts, settings, may_flag))
                may_flag &= not any(a.result.verdict == "refuted" for a in attempts)
        if not results:
            reason = "no formula in its text was found to be the function's own"
            results = [Result(self.header, "open", self.kind, reason=reason)]
        return _with_distinct_ids(results)

    def _header(self, formula: Printed, number: int) -> Header:
        mark = formula.mark.name if formula.mark else "skip"
        name = self.header.id + f"/{number}" * (number > 1)
        line = self._line_of(formula)
        if mark == "erratum":
            return replace(self.header, id=name, line=line, expected="refuted", refutes="erratum")
        return replace(
            self.header, id=name, line=line, expected=None if mark == "skip" else "holds"
        )

    def _line_of(self, formula: Printed) -> int:
        """A docstring may be put together from templates, so the source is searched."""
        if self.header.line == 1 and not self.header.file.endswith(".py"):
            return 1
        wanted = self.docstring.splitlines()[formula.line].strip().replace("\\", "")
        lines = Path(self.header.file).read_text("utf-8", errors="replace").splitlines()
        nearby = islice(
            enumerate(lines, 1), self.header.line - 1, self.header.line + formula.line + 9
        )
        return next((k for k, line in nearby if wanted in line.replace("\\", "")), self.header.line)

    def _attempts(self, header: Header, formula: Printed, settings: Settings) -> Iterator[_Attempt]:
        """Up to the first binding that agrees at ordinary points."""
        target = target_of(self.value, formula.lead)
        reason = why_not_a_formula(formula) or (None if target else _NO_METHOD)
        if target is None or reason or (formula.mark and formula.mark.name == "skip"):
            yield _Attempt(None, Result(header, "open", self.kind, formula.text, reason=reason))
            return
        differs = False
        for binding in bindings(formula, target, self.docstring):
            if differs and binding.is_fallback:
                return
            result = _compared(header, binding, settings)
            if result.verdict == "open" and result.details.get("function") and not result.points:
                binding = without_ranges(binding, formula)
                result = _compared(header, binding, settings)
            yield _Attempt(binding, result)
            example = result.counterexample
            differs |= example is not None and "shape" not in example.rhs
            if result.verdict == "tested":
                return

    def _result(
        self, formula: Printed, attempts: list[_Attempt], settings: Settings, may_flag: bool
    ) -> Result:
        mismatches = [a for a in attempts if a.result.verdict == "refuted"]
        best = attempts[-1] if _agrees(attempts) else (mismatches or attempts)[0]
        result = best.result
        if formula.mark and formula.mark.name == "skip":
            return replace(skipped(result.header, formula.text, formula.mark), kind=self.kind)
        if best.binding is None:
            return result
        if formula.mark and result.verdict != "open":
            result = _compared(result.header, best.binding, settings, is_asserted=True)
        defines = _DEFINES.search(formula.lead) and not _RELATES.search(formula.lead)
        if result.verdict == "refuted" and (formula.mark or (may_flag and defines)):
            for attempt in mismatches:
                if fix := _slip(attempt, settings):
                    result = replace(result if formula.mark else attempt.result, fixes=(fix,))
                    break
        return self._described(result, best.binding, is_asserted=formula.mark is not None)

    def _described(self, result: Result, binding: Binding, is_asserted: bool) -> Result:
        details = {k: v for k, v in result.details.items() if k not in ("reproduce", "fingerprint")}
        if "function" in details:
            method = f".{binding.target.method}" * bool(binding.target.method)
            details["function"] = self.header.id + method
        if result.verdict != "refuted":
            return replace(result, details=details)
        if is_asserted:
            return replace(result, details=details | {"fingerprint": fingerprint(self.value)})
        assert result.counterexample
        example = result.counterexample
        details = {"function": details["function"]}
        if result.fixes:
            reason = "the function does not follow this formula, but does after one small edit"
            details["fingerprint"] = fingerprint(self.value)
            return replace(result, verdict="suspect", reason=reason, details=details)
        at = ", ".join(f"{name} = {value}" for name, value in example.at.items())
        reason = (
            f"the function does not follow this formula, which may be about something else: "
            f"at {at} the formula is {example.lhs} and the function gives {example.rhs}"
        )
        return Result(
            result.header,
            "open",
            self.kind,
            result.statement,
            result.assumptions,
            result.understood,
            reason=reason,
            inferred=result.inferred,
            details=details,
        )


def _agrees(attempts: list[_Attempt]) -> bool:
    return any(attempt.result.verdict == "tested" for attempt in attempts)


def _check(header: Header, binding: Binding, is_asserted: bool = False) -> CrossCheck | Result:
    has_loops = re.search(r"\\int|\^\{?\+?\\infty", binding.text)
    if not is_asserted and re.search(r"\\int[^=]*\\int", binding.text):
        reason = "several integrals are too slow to try unasked: assert it with a comment"
        return Result(header, "open", "code", reason=reason)
    points = _POINTS_OF_AN_INTEGRAL if has_loops else _POINTS
    options = Options(points, elementwise=False, only_ordinary=True)
    options = Options() if is_asserted else options
    header = header if is_asserted else replace(header, expected=None, refutes=None)
    assume = [*binding.stated, *binding.guessed]
    return check_of(header, binding.text, binding.target.function(), assume, options)


def _compared(
    header: Header, binding: Binding, settings: Settings, is_asserted: bool = False
) -> Result:
    check = _check(header, binding, is_asserted)
    settings = settings if is_asserted else Settings(settings.seed)
    (result,) = check.run(settings) if isinstance(check, CrossCheck) else [check]
    return replace(result, header=header, statement=binding.text, inferred=result.assumptions)


def _slip(attempt: _Attempt, settings: Settings) -> Fix | None:
    binding, header = attempt.binding, attempt.result.header
    assert binding
    check = _check(header, binding)
    if not isinstance(check, CrossCheck) or len(check.equations) > 1:
        return None
    subject = check.subject(Settings(settings.seed))
    if isinstance(subject, Result) or subject.formula.unordered:
        return None
    for claim in check.equations[0].claims:
        side = str(claim.text).removeprefix(f"{PLACEHOLDER} = ")
        for edit in islice(reconciling_edits(check, subject, claim), _MOST_SLIPS):
            for text in spliced(claim, edit):
                new = text.removeprefix(f"{PLACEHOLDER} = ")
                fixed = binding.text.replace(side, new)
                fixed = f"{check.equations[0].name} = {new}" if fixed == binding.text else fixed
                if _compared(header, replace(binding, text=fixed), settings).verdict == "tested":
                    return Fix(edit.describe(quotations(claim)), fixed, "tested")
    return None


def _with_distinct_ids(results: list[Result]) -> list[Result]:
    """A formula in the running text takes the object's own id, unless a display has it."""
    taken: set[str] = set()
    distinct = []
    for result in results:
        name = result.header.id + "/text" * (result.header.id in taken)
        taken.add(name)
        distinct.append(replace(result, header=replace(result.header, id=name)))
    return distinct
