"""What the free algebra makes of one relation: a proof, a slip, or neither."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from ..elaborate.documents.statements import Statement
from ..kernel.free.language import Budget, GiveUp
from .algebra.hazards import has_no_joint_law, is_misread, may_telescope_for_ever
from .algebra.lowering import Customs
from .algebra.models import Model, readings
from .algebra.premises import EQUALS, Fact, equations
from .algebra.search import Search, State
from .algebra.setting import Setting
from .bounds import Bound, bound
from .slips.repairs import Slip

_TO_COMPARE, _TO_SEARCH = 25_000, 10_000
"""Units of work. A step that spends them all takes about half a second."""
_DOUBTS_TRIED = 3
Attempt = tuple[Search, list[State]]


@dataclass(slots=True)
class Inspection:
    setting: Setting
    proof: tuple[Model, State] | None = None
    for_numbers: State | None = None
    """The step holds if arrays are numbers, letters are positive and nothing is random."""
    bound: Bound | None = None
    attempts: list[Attempt] = field(default_factory=list)
    """The readings in which an equation did not follow, with the states that were reached."""
    slips: list[Slip] = field(default_factory=list)
    """The likeliest first. `slips.search.examine` fills them in."""

    @property
    def premises(self) -> list[Statement]:
        """The statements that the outcome depends on."""
        state = self.proof[1] if self.proof else self.for_numbers
        facts = state.facts if state else self.slips[0].facts if self.slips else ()
        facts = self.bound.facts if self.bound else facts
        return list(dict.fromkeys(link for fact in facts for link in fact.links))


def inspect(setting: Setting, is_barred: Callable[[Statement], bool] | None) -> Inspection:
    """Without `is_barred`, which says what it may not rest on, it rests on nothing."""
    found = Inspection(setting)
    if setting.statement.sign not in EQUALS:
        found.bound = bound(setting, is_barred)
        return found
    facts = cache(lambda: equations(setting, is_barred) if is_barred else [])
    attempts: list[Attempt] = []
    lax = _closed(setting, readings(setting, is_lax=True), facts, attempts)
    others: list[Attempt] = []
    for doubt in () if lax else setting.doubts[:_DOUBTS_TRIED]:
        other = Setting(setting.statement, frozenset((doubt,)), setting.sides, setting.doubted)
        is_new = (other.left, other.right) != (setting.left, setting.right)
        if is_new and (lax := _closed(other, readings(other, is_lax=True)[:1], list, others)):
            setting = other
            break
    if not lax:
        found.attempts = attempts
        return found
    found.for_numbers, used = lax[1], dict.fromkeys(lax[1].facts)
    if not (any(map(_makes_a_factor, setting.flipped)) or is_misread(setting)):
        strict = readings(setting, is_lax=False)
        strict = [c for c in strict if not (c.bayes and has_no_joint_law(setting))]
        strict = [c for c in strict if not (c.shifts and may_telescope_for_ever(setting))]
        first = [replace(fact, is_cited=True) for fact in used]
        found.proof = _closed(
            setting, strict, lambda: first + [f for f in facts() if f not in used], []
        )
    if found.proof and _is_vacuous(setting, found.proof[0]):
        found.proof = found.for_numbers = None
    return found


def _is_vacuous(setting: Setting, model: Model) -> bool:
    """Two long sides that are both 0 show only that a derivative's dependence was not written."""
    sides = (setting.left, setting.right)
    if not all(side.has("diff", "gradient") for side in sides):
        return False
    model.algebra.budget.left = _TO_COMPARE
    with suppress(GiveUp):
        return not model.algebra.normal(model.left)
    return True


def _makes_a_factor(doubt: str) -> bool:
    """f(x + y) = f(x) + f(y) is not proved by reading f as a number."""
    return "function or a factor" in doubt


def _searches(setting: Setting, customs: list[Customs], budget: Budget) -> Iterator[Attempt]:
    for each in customs:
        with suppress(GiveUp):
            model = Model(setting, each, budget)
            search = Search(model, [])
            yield search, search.states(model.left, model.right, limit=0)


def _closed(
    setting: Setting,
    customs: list[Customs],
    facts: Callable[[], list[Fact]],
    attempts: list[Attempt],
) -> tuple[Model, State] | None:
    """Every reading is tried by itself before any is tried with premises."""
    budget, alone = Budget(_TO_COMPARE), []
    for search, (state,) in _searches(setting, customs, budget):
        if state.is_closed:
            return search.model, state
        alone.append((search, state))
    budget.left = _TO_SEARCH
    for rank, (search, _) in enumerate(sorted(alone, key=lambda pair: pair[1].cost)):
        search.facts = facts()
        budget.left = max(budget.left, _TO_SEARCH // 6)
        with suppress(GiveUp):
            states = search.states(search.model.left, search.model.right, 6 if rank else 24)
            if states[0].is_closed:
                return search.model, states[0]
            attempts.append((search, states))
    return None
