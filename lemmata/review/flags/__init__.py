"""Slips that need no step to be checked: what cannot be right, and displays that disagree."""

from __future__ import annotations

from dataclasses import replace

from ...core import Fix, Result, Settings
from ...elaborate.documents.steps import Step
from .. import quiet
from . import (
    densities,
    factors,
    instances,
    rearranging,
    restating,
    rows,
    sequences,
    shapes,
    sides,
    variables,
)
from .flag import Flag, changed
from .uses import Reading

_FAMILIES = (
    variables, sides, sequences, shapes, densities, restating, instances, factors, rows,
    rearranging,
)  # fmt: skip
"""The first flag is reported, so those that name the slip most plainly come first."""
_RULES = [rule for family in _FAMILIES for rule in family.RULES]


def flagged(step: Step, result: Result, settings: Settings) -> Result:
    """The step's result, or `suspect` if it has no verdict and a rule finds a slip in it."""
    if result.verdict not in ("open", "given") or result.header.expected:
        return result
    # With advice to paste, it fails only for want of an assumption.
    failure = None if "paste" in result.details else result.details.get("fails at")
    reading = Reading(step.statement, settings, failure)
    flags = (flag for rule in _RULES for flag in rule(reading) if not _is_inherited(flag))
    flag = next(flags, None)
    if not flag or quiet.is_deliberate(step):
        return result
    suspect = _reported(step, result, flag)
    if not flag.is_warning:
        return suspect
    remarks = [*result.details.get("lint", ()), flag.reason]
    return replace(
        suspect, verdict="open", reason=None, details=suspect.details | {"lint": remarks}
    )


def _is_inherited(flag: Flag) -> bool:
    """A slip in the left side of a later link was found in the link before."""
    statement = flag.statement
    is_left = flag.part.span is not None and flag.part.span[0] < len(statement.left)
    return is_left and statement.chain[0] is not statement


def _in_words(old: str, new: str) -> str:
    return f"write {new} for {old}" if old and new else f"drop {old}" if old else f"add {new}"


def _reported(step: Step, result: Result, flag: Flag) -> Result:
    text, details = flag.statement.text, {"slip": flag.rule}
    if flag.other:
        details["disagrees with"] = str(flag.other.place)
    suspect = Result(result.header, "suspect", statement=text, reason=flag.reason, details=details)
    if not flag.changes:
        return suspect
    fixed = changed(text, flag.changes)
    start = min(span[0] for span, _ in flag.changes)
    end = max(span[1] for span, _ in flag.changes)
    edits = (_in_words(text[a:b].strip(), new.strip()) for (a, b), new in flag.changes)
    fix = Fix(
        ", and ".join(dict.fromkeys(edits)),
        fixed,
        "open",
        span=(start, end),
        new_span=(start, end + len(fixed) - len(text)),
        typed=step.as_typed(fixed),
    )
    return replace(suspect, fixes=(fix,))
