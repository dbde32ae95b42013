"""The verdict on a claim that a theory has translated into plain cases."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ..core import Claim, Counterexample, Result, UsageError
from ..core.outcome import HOLDS
from ..core.translation import Case, Translated
from ..kernel import conclude
from ..kernel.evidence import Oracle

_TRUSTED = "translation"
Decide = Callable[[Claim], Result]


def decide_translated(claim: Claim, decide: Decide, is_repair: bool = False) -> Result:
    """A repair is given up as soon as too many of its cases are open."""
    results = [_one_reading(claim, reading, decide, is_repair) for reading in claim.translations]
    result = min(results, key=lambda r: r.verdict == "proved")
    provisos = dict.fromkeys(p for t in claim.translations for p in t.translation.provisos)
    if len({r.verdict in HOLDS or r.verdict for r in results}) > 1:
        pairs = zip(claim.translations, results, strict=True)
        meant = [t.translation.reading for t, r in pairs if r.verdict in HOLDS]
        assume = [line for line in meant if line][:1]
        advice = [f"It holds if you assume {line}" for line in assume]
        reason = ["The verdict depends on how it is read.", claim.ambiguity or "", *advice]
        details = {"assume": assume} if assume else {}
        result = Result(
            claim.header, "open", reason=" ".join(filter(None, reason)), details=details
        )
    return replace(
        result,
        statement=claim.text or "",
        assumptions=(*claim.definitions, *provisos),
        inferred=tuple(provisos),
    )


def _one_reading(claim: Claim, reading: Translated, decide: Decide, is_repair: bool) -> Result:
    translation, header = reading.translation, claim.header

    @cache
    def verdict(case: Case) -> Result:
        try:
            plain = reading.read(case)
        except UsageError as error:
            return Result(header, "open", reason=f"It cannot be read: {error}".partition("\n")[0])
        if plain.proof:
            return conclude(header, Oracle(_TRUSTED, plain.proof))
        result = decide(plain.claim)
        if result.verdict == "refuted" and (doubt := translation.doubt or plain.doubt):
            return Result(header, "open", reason=doubt, details={"fails at": dict(case.at)})
        is_about_one_table = translation.densities and result.verdict == "proved"
        return replace(result, verdict="tested") if is_about_one_table else result

    general = translation.general
    if general and all(verdict(case).verdict == "proved" for case in general):
        lemmas = tuple(map(verdict, general))
        method = lemmas[0].method if translation.densities else translation.method
        return conclude(header, Oracle(_TRUSTED, method or "", lemmas=lemmas))
    held: list[Result] = []
    undecided: list[Result] = []
    spare = len(translation.models) - (translation.enough or len(translation.models))
    for case in translation.models:
        result = verdict(case)
        if result.verdict == "refuted" and (found := result.counterexample):
            example = Counterexample(dict(case.at) | found.at, found.lhs, found.rhs)
            evidence = Oracle(_TRUSTED, translation.method, example, consulted=result.trusts)
            return conclude(header, evidence, reason=result.reason)
        is_given_up = is_repair and result.verdict == "open" and len(undecided) >= spare
        if is_given_up or "fails at" in result.details or "seems to fail" in (result.reason or ""):
            return Result(header, "open", reason=result.reason)
        (held if result.verdict in HOLDS else undecided).append(result)
    if len(held) >= (translation.enough or len(translation.models) or 1):
        points = sum(result.points for result in held)
        gap = next((result.domain_gap for result in held if result.domain_gap), None)
        return Result(header, "tested", method=translation.method, points=points, domain_gap=gap)
    reason = next((result.reason for result in undecided if result.reason), None)
    return Result(
        header,
        "open",
        reason=reason or translation.doubt or "No proof was found, and too few models.",
    )
