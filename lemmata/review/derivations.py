"""The verdict on an unmarked step, from the free algebra first and the numeric search second.

One slip gives one flag, on the row where it enters, and no flagged line is a premise.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from ..core import Result
from ..core.outcome import HOLDS
from ..core.recall import kept
from ..elaborate.documents.statements import Statement
from ..elaborate.documents.steps import Step
from ..syntax.documents import shapes
from . import findings, quiet
from .algebra.premises import EQUALS, is_name, letters_in
from .algebra.setting import Setting
from .inspection import Inspection, inspect
from .residues import residue
from .slips import blame
from .slips.blame import Blame
from .slips.repairs import Slip
from .slips.search import examine

_MAX_LENGTH = 4_000
_MAX_BARRED = 3
Judge = Callable[[Step], Result]


def is_inspected(statement: Statement) -> bool:
    """A relation between two formulas. A name before the first sign is only being defined."""
    if statement.antecedents or not (statement.left and statement.right and statement.step):
        return False
    if len(statement.text) > _MAX_LENGTH or statement.sign in (":=", "=:"):
        return False
    if statement.sign not in EQUALS:
        return len(statement.chain) > 1
    setting = _setting(statement)
    is_opening = statement.chain[0] is statement
    sides = (setting.left, setting.right)
    if is_opening and (
        is_name(setting.left) or (not statement.chain[1:] and is_name(setting.right))
    ):
        return False
    letters = letters_in(setting.left) | letters_in(setting.right)
    if (r"\mathrm{d}" in statement.text and _has_differentials(setting)) or (
        "d" in letters and shapes.has_only_differentials(statement.text)
    ):
        return False
    return bool(letters) and not any(s.op in ("unread", "phrase") for s in sides)


def is_computation(statement: Statement) -> bool:
    """Whether an inline relation works something out, and does not just name, bound or suppose."""
    if statement.sign not in ("=", r"\approx") or statement.role not in (
        "step",
        "mention",
        "example",
        "definition",
        "where",
    ):
        return False
    return (
        statement.chain[0] is not statement
        or (
            not any(map(shapes.is_lone, (statement.left, statement.right)))
            and bool(statement.chain[1:])
        )
        or not statement.symbols
    )


def _has_differentials(setting: Setting) -> bool:
    return any(node.value == r"\mathrm{d}" for node in setting.nodes)


@lru_cache(maxsize=64)
def _setting(statement: Statement) -> Setting:
    return Setting(statement)


@lru_cache(maxsize=16)
def _trusting(statement: Statement) -> Inspection:
    return examine(_setting(statement), lambda other: False)


@kept(lambda statement: (statement.block.hint, statement.text), size=4096)
def _is_flagged(statement: Statement) -> bool:
    """By its own inspection, which takes its premises on trust."""
    step = statement.step
    if step is None or step.header.expected == "refuted":
        return step is not None
    if not is_inspected(statement) or quiet.excuse(step):
        return False
    found = _trusting(statement)
    return bool(found.slips or (found.bound and found.bound.is_reversed))


@lru_cache(maxsize=16)
def inspection_of(statement: Statement, doubted: frozenset[Statement] = frozenset()) -> Inspection:
    found = examine(_setting(statement), doubted.__contains__) if doubted else _trusting(statement)
    flagged = frozenset(filter(_is_flagged, found.premises))
    if not flagged:
        return found
    if len(doubted) >= _MAX_BARRED:
        return examine(_setting(statement), None)
    without = inspection_of(statement, doubted | flagged)
    return replace(without, slips=[]) if found.for_numbers else without  # it carries a slip on


def _beside(statement: Statement, offset: int) -> Statement | None:
    position = statement.chain.index(statement) + offset
    other = statement.chain[position] if 0 <= position < len(statement.chain) else None
    return other if other and is_inspected(other) else None


def _slip_in_row(statement: Statement) -> Blame | None:
    own = inspection_of(statement)
    if own.proof or own.for_numbers or quiet.excuse(statement.step):
        return None
    below = _beside(statement, 1)
    return blame.of_later_row(own, inspection_of(below) if below else None)


def review(step: Step, numerically: Judge) -> Result:
    statement = step.statement
    if not is_inspected(statement):
        return quiet.spared(step, numerically(step))
    found = inspection_of(statement)
    if found.proof and (result := findings.proved(step, found)).verdict == "proved":
        return result
    if found.bound and (bounded := _bounded(step, found)):
        return bounded
    above = _beside(statement, -1)
    earlier = _slip_in_row(above) if above and not found.for_numbers else None
    if earlier and above:
        found = _after_correction(statement, *earlier)
        if found.proof:
            note = f"Compared with line {above.place.line} as corrected."
            corrected = replace(
                step, left=found.setting.sides[0], header=replace(step.header, note=note)
            )
            return findings.proved(corrected, found)
    result = quiet.spared(step, numerically(step))
    if result.verdict in HOLDS:
        return result
    if found.for_numbers and (result.verdict != "suspect" or found.for_numbers.facts or earlier):
        return _open(step, result, found, _FOR_NUMBERS)
    # A slip that is carried on, or taken back, has its flag already.
    slips = None if found.for_numbers or earlier else _blamed(statement, found)
    if slips and not quiet.excuse(step):
        return blame.flagged(step, result, *slips)
    if result.verdict == "suspect" and not earlier:
        return result
    return _open(step, result, found, None)


def proved_warily(
    step: Step, doubted: frozenset[tuple[str, str]], is_barred: Callable[[Statement], bool]
) -> Result | None:
    """Another proof, which takes less for granted: `Setting` says what may be doubted."""
    statement = step.statement
    found = inspect(Setting(statement, doubted=doubted), is_barred)
    if any(map(_is_flagged, found.premises)):
        return None
    is_bounded = found.bound and not found.bound.is_reversed
    if not (found.proof or is_bounded):
        return None
    result = findings.bounded(step, found.bound) if found.bound else findings.proved(step, found)
    return result if result.verdict == "proved" else None


def _bounded(step: Step, found: Inspection) -> Result | None:
    """A slip in the row above may turn an inequality round, and has its own flag."""
    assert found.bound
    if found.bound.is_reversed:
        above = _beside(step.statement, -1)
        is_lone = any(
            is_name(side) or not side.free for side in (found.setting.left, found.setting.right)
        )
        if is_lone or quiet.excuse(step) or (above and _slip_in_row(above)):
            return None
    result = findings.bounded(step, found.bound)
    return result if result.verdict != "open" else None


_FOR_NUMBERS = (
    "It holds if arrays are numbers, letters are positive and nothing is random, "
    "but it was not shown in general."
)


def _after_correction(statement: Statement, setting: Setting, slips: list[Slip]) -> Inspection:
    left = slips[0].corrected(setting)[0]
    return inspect(Setting(statement, sides=(left, statement.right)), _is_flagged_near(statement))


def _is_flagged_near(statement: Statement) -> Callable[[Statement], bool]:
    used = frozenset(inspection_of(statement).premises)
    return lambda other: other not in used and other.role == "step" and _is_flagged(other)


def _blamed(statement: Statement, found: Inspection) -> Blame | None:
    above = _beside(statement, -1)
    earlier = inspection_of(above) if above else None
    return _slip_in_row(statement) or blame.of_either_row(found, earlier)


def _open(step: Step, numeric: Result, found: Inspection, reason: str | None) -> Result:
    """A link of a chain is no premise, even if it has the looks of one."""
    statement = step.statement
    is_link = statement.chain[0] is not statement or (
        statement.sign in EQUALS and statement.chain[1:]
    )
    if numeric.verdict == "given" and not is_link and not reason:
        return numeric
    if numeric.verdict != "open" or reason:
        reason = reason or "It does not follow from algebra and the statements near it."
        details = {key: value for key, value in numeric.details.items() if key != "fails at"}
        numeric = replace(step.result("open", reason), details=details)
    return replace(numeric, residue=residue(found.setting))
