"""The last gate before a verdict on an asserted claim: it must not rest on a guess.

A slip is nearly always a near miss of a true statement, and a misreading is far from any. So a
claim with undeclared symbols is refuted only if its form or a small repair shows that it was meant
for all their values. And it holds only if it does in the wary reading too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from ..core import Claim, Fix, Result, Settings
from ..core.extras import with_extra
from ..core.latex import to_latex
from ..core.outcome import DEPENDS, HOLDS
from ..core.vocabulary import standard_declaration
from ..elaborate.sequents import readings_of, undeclared
from ..elaborate.sequents.wary import Wary, wary_reading
from ..provers.decide import decide


def if_it_holds_warily(claim: Claim, result: Result, settings: Settings) -> Result:
    """The result of a claim that holds, or `open` if it does so only in the usual reading."""
    for guess in claim.guesses:  # it may hold only with a letter read as a standard function
        if all(standard_declaration(name) in result.inferred for name in guess.claim.guessed):
            claim = replace(guess.claim, header=claim.header)
    wary = wary_reading(claim) if _may_be_misread(claim) else None
    if not wary or _holds(wary, result.verdict, settings):
        return result
    reason = f"It holds for real numbers, but {'; '.join(wary.doubts)}."
    return _open(claim, result, reason, sorted(wary.names))


def if_it_is_a_slip(
    claim: Claim, refutation: Result, settings: Settings, repairs: Callable[[], tuple[Fix, ...]]
) -> Result:
    """The refutation with its repairs, or `open` if nothing shows that it is of what is meant."""
    repaired = partial(with_extra, refutation, lambda: replace(refutation, fixes=repairs()))
    if not _may_be_misread(claim) or claim.header.expected == "refuted":
        return repaired()
    wary = wary_reading(claim)
    if not (wary or claim.remark or undeclared.undeclared(claim)):
        return repaired()
    typed = replace(readings_of(claim)[0].claim, statement=claim.statement)
    names = undeclared.undeclared(replace(typed, assumptions=claim.assumptions))
    is_clear = not (wary or claim.remark)
    is_plain = is_clear and undeclared.is_plainly_an_identity(typed, names)
    has_ranges = undeclared.may_have_ranges(typed, names)
    if is_plain and not has_ranges:
        return repaired()
    unknown = sorted({*names, *(wary.names if wary else ())})
    doubts = [f"{', '.join(names)} may stand for particular values"] * bool(names)
    doubts += [*(wary.doubts if wary else ())]
    doubts += [f"${claim.remark}$ was not read"] * bool(claim.remark)
    withheld = _open(typed, refutation, f"It fails as read, but {'; '.join(doubts)}.", unknown)

    def judged() -> Result:
        fixes = repairs()
        if fixes and fixes[0].assume:  # an equation that holds in a whole range lacks a condition
            is_slip = claim.statement.op == "eq" and is_clear and undeclared.are_any_numbers(names)
            return replace(refutation if is_slip else withheld, fixes=fixes)
        is_slip = is_plain or any(_is_near_miss(claim, fix, names, settings) for fix in fixes)
        if is_slip and has_ranges and claim.statement.op != "eq":
            is_slip = decide(undeclared.within_ranges(typed, names), settings).verdict == "refuted"
        return replace(refutation, fixes=fixes) if is_slip else withheld

    return with_extra(withheld, judged)


def _may_be_misread(claim: Claim) -> bool:
    """SymPy's symbols say what they are, and a theory that translates a claim has its own rules."""
    is_own = claim.translations or (claim.posed and claim.posed.is_sole)
    return claim.scope is not None and not is_own


def _holds(wary: Wary, verdict: str, settings: Settings) -> bool:
    return decide(wary.claim, settings).verdict in (("proved",) if verdict == "proved" else HOLDS)


def _is_near_miss(claim: Claim, fix: Fix, names: list[str], settings: Settings) -> bool:
    from ..elaborate.formulas import read_claims

    repaired = read_claims(fix.statement, claim.scope, claim.header)[0]
    if not isinstance(repaired, Claim):
        return False
    if not undeclared.is_near_miss(claim.statement, repaired.statement, names):
        return False
    wary = wary_reading(repaired)
    return not wary or _holds(wary, fix.verdict, settings)


def _open(claim: Claim, result: Result, reason: str, names: Iterable[str]) -> Result:
    assume = [to_latex(term) for term in undeclared.declarations_for(claim, list(names))]
    advice = [f"If any values are meant, assume {', '.join(assume)}"] * bool(assume)
    return replace(
        result,
        verdict="open",
        method=None,
        trusts=(),
        domain_gap=None,
        reason=" ".join((DEPENDS, reason, *advice)),
        details={"assume": assume} if assume else {},
    )
