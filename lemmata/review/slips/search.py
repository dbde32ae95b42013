"""The slips of a step that the algebra could not prove, the likeliest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from ...elaborate.documents.statements import Statement
from ...kernel.free.language import GiveUp
from ..algebra.setting import Setting
from ..inspection import Attempt, Inspection, inspect
from .edits import size
from .evidence import shown
from .repairs import Slip, Trial
from .rows import Rows

_TO_REPAIR = 14_000
"""Units of work."""
_MAX_SLIPS = 3
_KINDS = ("sign", "number", "power", "index", "symbol", "factor")


def examine(setting: Setting, is_barred: Callable[[Statement], bool] | None) -> Inspection:
    """An inspection, with the slips of an equation that does not follow."""
    found = inspect(setting, is_barred)
    if found.attempts:
        rows = Rows(setting)
        is_proved = cache(lambda slip: reinspected(setting, slip).proof is not None)
        for slips in _rounds(rows, found.attempts):
            ranked = sorted(slips, key=_rank)
            found.slips = list(islice(shown(rows, ranked, is_proved), _MAX_SLIPS))
            if found.slips:
                break
    return found


def reinspected(setting: Setting, slip: Slip) -> Inspection:
    """The text that the edit gives, read afresh, with no premises but those of the repair."""
    sides = list(setting.sides)
    sides[slip.side] = slip.corrected(setting)[0]
    used = {link for fact in slip.facts for link in fact.links}
    fresh = Setting(setting.statement, sides=(sides[0], sides[1]))
    return inspect(fresh, (lambda other: other not in used) if used else None)


def _rounds(rows: Rows, attempts: list[Attempt]) -> Iterator[list[Slip]]:
    """First the edits after which the step follows, then those that restore a carried part."""
    budget = attempts[0][0].algebra.budget
    budget.left = _TO_REPAIR
    # Beyond the first two, only readings in which both sides have the same names are tried.
    attempts = [a for k, a in enumerate(attempts) if k < 2 or not a[1][0].lonely]
    starts = [next(state for state in states if not state.rewrites) for _, states in attempts]
    for (search, states), start in zip(attempts, starts, strict=True):
        budget.left = max(budget.left, _TO_REPAIR // 4)
        for state in dict.fromkeys((start, *states[:2])):
            found: list[Slip] = []
            with suppress(GiveUp):
                found += Trial(search, state, rows).repairs()
            yield found
    restoring = rows.restoring() if rows.setting.statement.chain[1:] else []
    budget.left, found = _TO_REPAIR // 2, []
    with suppress(GiveUp):
        found += Trial(attempts[0][0], starts[0], rows).restorations(restoring) if restoring else ()
    yield found


def _rank(slip: Slip) -> tuple[object, ...]:
    """The later row is blamed, unless a third row says no."""
    return (
        not slip.is_confirmed,
        -slip.side,
        bool(slip.facts),
        not slip.edit.is_plain,
        -size(slip.twin) if slip.twin else 0,
        _KINDS.index(slip.edit.kind),
        len(slip.edit.path),
    )
