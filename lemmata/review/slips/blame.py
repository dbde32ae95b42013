"""Which row of a chain a slip is in, and the flag that says so."""

from __future__ import annotations

from dataclasses import replace

from ...core import Fix, Result
from ...elaborate.documents.steps import Step
from .. import findings
from ..algebra.setting import Setting
from ..inspection import Inspection
from .repairs import Slip
from .search import reinspected

Blame = tuple[Setting, list[Slip]]
"""The link that shows a slip, and the edits of it that undo the slip."""


def of_later_row(own: Inspection, below: Inspection | None) -> Blame | None:
    """What is wrong with the row that ends a link: by the link itself, or by the one below."""
    if own.slips and own.slips[0].side == 1:
        return own.setting, own.slips
    if below and below.slips and below.slips[0].side == 0:
        return below.setting, below.slips[:1]
    return None


def of_either_row(own: Inspection, above: Inspection | None) -> Blame | None:
    """The earlier row is not to blame if it follows from the one above it."""
    slips = [slip for slip in own.slips if slip.side or not (above and above.proof)]
    return (own.setting, slips) if slips else None


def flagged(step: Step, numeric: Result, setting: Setting, slips: list[Slip]) -> Result:
    """The numeric search adds its counterexample, if it could read the step."""
    first, is_own = slips[0], setting.statement is step.statement
    fixes: dict[str, Fix] = {}
    for slip in slips:
        is_spreading = slip.side != first.side and (first.twin is not None or first.is_confirmed)
        if not is_spreading:
            fix = findings.fix(step, setting, slip, slip.side if is_own else 1)
            if slip is first and is_own and slip.evidence == "follows":
                found = reinspected(setting, slip)
                verdict = findings.proved(step, found).verdict if found.proof else fix.verdict
                fix = replace(fix, verdict=verdict)
            fixes.setdefault(fix.statement, fix)
    result = findings.suspect(step, setting, first, tuple(fixes.values()))
    if numeric.verdict == "suspect":
        ours, theirs = (
            ["".join(f.statement.split()) for f in r.fixes[:1]] for r in (result, numeric)
        )
        return numeric if ours == theirs else replace(numeric, fixes=result.fixes)
    kept = {key: numeric.details[key] for key in ("fails at", "lint") if key in numeric.details}
    return replace(result, details=result.details | kept)
