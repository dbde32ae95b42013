"""Whether one result is worse than its earlier self in the baseline, or the same old finding."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from ..core import Result
from ..core.outcome import HOLDS, counts_as_checked, is_finding, is_unloaded, loses_accuracy

Follows = Callable[[str, tuple[str, ...]], bool]
"""Whether a condition follows from some others, all in LaTeX."""

FIRST_RELEASE = "written by 0.1"
"""A detail of the entries that recorded less, and whose engine read and decided differently."""
_RECORDED = (
    "settings",
    "fingerprint",
    "property",
    "listed",
    "failing cases",
    "fault",
    "smallest effect",
    FIRST_RELEASE,
)
_TYPESETTING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])|\\[,;:! ]|\s")
_BRACED_SCRIPT = re.compile(r"(?<=[_^])\{(\w|\\[a-zA-Z]+)\}")
_FORMER_FAULTS = {
    "lost accuracy": ("lost accuracy", "breakdown"),
    "wrong formula": ("wrong formula", "breakdown", "lost accuracy"),
}
_ENOUGH_POINTS = 1000
"""Above this, a count that the check chose for itself may fall, as with a slower library."""
_LEAST_LIKENESS = 0.5


def recorded(result: Result) -> Result:
    """The result, cut to what `judge` reads."""
    details = {name: result.details[name] for name in _RECORDED if name in result.details}
    if settings := _settings(result):
        details["settings"] = settings
    holds = result.verdict in HOLDS
    return Result(
        result.header,
        result.verdict,
        result.kind,
        result.statement,
        result.assumptions,
        reason=None if holds or (result.statement and result.kind == "formula") else result.reason,
        points=result.points if holds and result.kind != "formula" else 0,
        counterexample=result.counterexample,
        domain_gap=result.domain_gap,
        trivial=result.trivial,
        details=details,
    )


def judge(new: Result, old: Result, follows: Follows, is_subdivided: bool = False) -> Result:
    """`new`, marked as known or as a regression. A step that `is_subdivided` now takes several."""
    if is_finding(new):
        return _marked(new, known=True) if _is_same_finding(new, old) else new
    if _is_withdrawn(new, old):
        remark = f"it was {old.verdict} in a baseline of version 0.1, but is not decided now"
        return replace(new, details=new.details | {"lint": [*new.details.get("lint", ()), remark]})
    regression = next(_regressions(new, old, follows, is_subdivided), None)
    return _marked(new, regression=regression) if regression else new


def bare(latex: str) -> str:
    """Without what only sets the type."""
    return _BRACED_SCRIPT.sub(r"\1", _TYPESETTING.sub("", latex))


def _marked(result: Result, **details: object) -> Result:
    return replace(result, details={**details, **result.details})


def _is_same_statement(new: Result, old: Result) -> bool:
    return (new.kind, bare(new.statement)) == (old.kind, bare(old.statement))


def _is_same_finding(new: Result, old: Result) -> bool:
    """A claim or a function that was edited and still fails has a new slip, for all we know."""
    better = new.verdict in HOLDS and old.verdict != "proved"
    # A counterexample is still shown where it is in doubt whether the author meant an identity.
    fails = {r.verdict for r in (new, old)} <= {"refuted", "open"} and all(
        r.counterexample for r in (new, old)
    )
    return (
        is_finding(old)
        and new.verdict != "error"
        and not is_unloaded(new)
        and (new.verdict == old.verdict or better or fails)
        and _is_same_statement(new, old)
        and _definitions(new) == _definitions(old)
        and (better or _fails_alike(new, old))
    )


def _definitions(result: Result) -> set[str]:
    return {bare(assumption) for assumption in result.assumptions if ":=" in assumption}


def _fails_alike(new: Result, old: Result) -> bool:
    """What tells two failures apart where the statement cannot: code changes behind its formula."""
    is_first_release = FIRST_RELEASE in old.details
    marks = ("fingerprint", "failing cases")
    if any(old.details.get(mark) not in (None, new.details.get(mark)) for mark in marks):
        return False
    if not new.statement:
        return new.reason == old.reason or is_first_release
    now, before = new.counterexample, old.counterexample
    if new.kind != "code" or not now or not before:
        return True
    faults = _FORMER_FAULTS.get(_fault(old), ()) if is_first_release else ()
    if _fault(new) not in (_fault(old), *faults) or _exception(now.rhs) != _exception(before.rhs):
        return False
    # Digits that are lost differ between machines; the value of a wrong formula does not.
    is_comparable = now.at == before.at and _fault(new) == "wrong formula"
    return not is_comparable or _is_same_answer(now.rhs, before.rhs)


def _fault(result: Result) -> str:
    return str(result.details.get("fault") or (result.reason or "").partition(":")[0])


def _exception(answer: str) -> str | None:
    error = re.match(r"\w+(Error|Exception)\b", answer)
    return error[0] if error else None


def _is_same_answer(now: str, before: str) -> bool:
    try:
        return now == before or math.isclose(float(now), float(before), rel_tol=1e-3, abs_tol=1e-9)
    except ValueError:  # an exception, whose kind has been compared
        return True


def _is_withdrawn(new: Result, old: Result) -> bool:
    """Whether an unmarked step lost its verdict to a more careful engine, and not to an edit."""
    return (
        FIRST_RELEASE in old.details
        and old.header.expected is None
        and counts_as_checked(old)
        and not counts_as_checked(new)
        and _is_same_statement(new, old)
        and "skipped" not in new.details
        and (is_finding(old) or (new.verdict == "open" and "fails at" not in new.details))
    )


def _regressions(new: Result, old: Result, follows: Follows, is_subdivided: bool) -> Iterator[str]:
    is_same = _is_same_statement(new, old)
    if not counts_as_checked(new):
        if counts_as_checked(old):
            yield f"it was {old.verdict} in the baseline, and is no longer checked"
        elif is_finding(old):
            yield "it was a finding in the baseline, and is no longer checked"
        return
    if old.details.get("property") not in (None, new.details.get("property")):
        yield "its body or its strategies are not those of the baseline"
    if is_finding(old):  # it was repaired, perhaps with the assumption that it lacked
        yield from _looser_settings(new, old)
        if old.statement and FIRST_RELEASE not in old.details and not _is_alike(new, old):
            yield f"it was a finding in the baseline, and is now another claim than {old.statement}"
        return
    if not counts_as_checked(old):
        return
    is_engines_doing = is_same and FIRST_RELEASE in old.details  # it may test what it once proved
    if old.verdict in HOLDS and new.verdict not in (
        HOLDS if is_engines_doing else ("proved", old.verdict)
    ):
        yield f"it was {old.verdict} in the baseline"
    if not (is_same or is_subdivided or FIRST_RELEASE in old.details):
        yield f"its statement is not that of the baseline: {old.statement}"
    if new.verdict not in HOLDS:
        return
    if loses_accuracy(new) and not loses_accuracy(old):
        yield "it loses accuracy, which it did not in the baseline"
    yield from _looser_settings(new, old)
    yield from _less_evidence(new, old)
    if added := _added_assumptions(new, old, follows):
        yield f"it assumes more than in the baseline: {', '.join(added)}"


def _is_alike(new: Result, old: Result) -> bool:
    matcher = SequenceMatcher(None, bare(new.statement), bare(old.statement), autojunk=False)
    return matcher.ratio() >= _LEAST_LIKENESS


def _settings(result: Result) -> dict[str, Any]:
    """What the author has set. The first release gave only a sentence about the tolerance."""
    tolerances = re.findall(r"([ra]tol) (\d[\d.e+-]*)", str(result.details.get("tolerance", "")))
    return dict(result.details.get("settings") or {name: float(x) for name, x in tolerances})


def _looser_settings(new: Result, old: Result) -> Iterator[str]:
    now, before = _settings(new), _settings(old)
    looser = {"rtol": 0.0, "atol": 0.0}  # with the value that holds if none is set
    if FIRST_RELEASE not in old.details:
        looser |= {"tolerance": 0.0, "effect": math.inf}
        for name in ("dtype", "elementwise"):
            if now.get(name) != before.get(name):
                yield f"its {name} is not that of the baseline: {now.get(name, 'the default')}"
        for name in ("points", "samples"):
            least = before.get(name, old.points if old.verdict in HOLDS else _ENOUGH_POINTS)
            if now.get(name, least) < least:
                yield f"it asks for fewer {name} than in the baseline: {now[name]:,}, not {least:,}"
    for name, unset in looser.items():
        if name in now and float(f"{now[name]:g}") > float(f"{before.get(name, unset):g}"):
            yield f"its {name} is looser than in the baseline: {now[name]:g}"


def _less_evidence(new: Result, old: Result) -> Iterator[str]:
    if FIRST_RELEASE in old.details:
        return
    now, before = (float(r.details.get("smallest effect", 0)) for r in (new, old))
    if now > 2 * before > 0:
        yield f"it catches no error under {now:g}; in the baseline it caught one of {before:g}"
    is_listed = new.method == "every listed case"
    least = old.points if is_listed else min(old.points / 2, _ENOUGH_POINTS)
    is_swapped = old.details.get("listed") not in (None, new.details.get("listed"))
    if is_swapped and new.points == old.points:
        yield "its cases are not those of the baseline"
    if new.kind == "code" and new.points < least:
        yield f"it is tested at {new.points:,} points, and was at {old.points:,} in the baseline"


def _added_assumptions(new: Result, old: Result, follows: Follows) -> Sequence[str]:
    """Those that do not follow from the earlier ones. `x > 0` follows from `x > 1`."""
    before = set(map(bare, old.assumptions))
    if FIRST_RELEASE in old.details:
        if new.header.expected is None:
            return ()  # the engine picks the premises of an unmarked step
        before |= set(map(bare, new.inferred))
        if any(r"\propto" in assumption for assumption in old.assumptions):
            # It listed the tables that stood for densities, and not their declarations.
            before |= {bare(a) for a in new.assumptions if a.endswith("is a density}")}
    if new.kind == "statistical":  # the test's own conditions change with its method
        before |= {bare(a) for a in new.inferred}
    conditions = tuple(a for a in old.assumptions if not a.startswith(r"\text{"))
    return [a for a in new.assumptions if bare(a) not in before and not follows(a, conditions)]
