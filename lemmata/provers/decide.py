"""The verdict on one claim: a glance for a counterexample, then proofs, then the full search."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ..core import Claim, Result, Settings
from ..core.context import Context
from ..core.latex import to_latex
from ..core.outcome import DEPENDS, HOLDS, UNENDING
from ..elaborate.sequents import Closing, Reading, closed, objections, readings_of, reservations
from ..kernel.certify import Outcome
from ..kernel.numbers import Unsupported
from ..kernel.proof import prove
from ..search.hunt import MIN_POINTS, Search
from ..search.reach import out_of_reach
from . import divergence, eventually
from .guesses import with_guesses


def decide(claim: Claim, settings: Settings, has_points: bool = False) -> Result:
    """`has_points`: the caller has seen the claim hold somewhere, and wants no domain gap."""
    if claim.translations:
        from .translated import decide_translated

        return decide_translated(claim, partial(decide, settings=settings))
    usual = partial(with_guesses, claim, lambda own: _in_every_part(own, settings, has_points))
    if claim.posed is None:
        return usual()
    from .scenarios import with_scenario

    return with_scenario(claim, settings, usual, has_points)


def _in_every_part(claim: Claim, settings: Settings, has_points: bool) -> Result:
    """Balls never show that two numbers are equal, so joined equations are tested one by one."""
    whole = _in_every_reading(claim, settings, has_points)
    forms = (claim.statement, *claim.readings)
    if whole.verdict != "open" or any(form.op != "and" or not form.has("eq") for form in forms):
        return whole
    parts = []
    for first, *others in zip(*(form.args for form in forms), strict=False):
        part = replace(claim, statement=first, readings=tuple(others))
        parts.append(_in_every_reading(part, settings, has_points))
        if parts[-1].verdict not in HOLDS:
            return whole
    gap = next((part.domain_gap for part in parts if part.domain_gap), None)
    points = min(part.points for part in parts)
    return replace(
        whole,
        verdict="tested",
        method="search",
        reason=None,
        points=points,
        domain_gap=gap,
        details={},
    )


def _in_every_reading(claim: Claim, settings: Settings, has_points: bool) -> Result:
    def verdict(closing: Closing) -> Result:
        sequent = closing.sequent
        own, context = closed(claim, sequent), Context(sequent)
        result = _decide(own, context, settings, has_points)
        if result.verdict != "tested" or has_points or not settings.effort:
            return result
        from .fitted import unless_near_the_edge

        return unless_near_the_edge(own, context, result, partial(_decide, settings=settings))

    try:
        readings = readings_of(claim)
        results = [verdict(reading.closing) for reading in readings]
        for reading in reservations(readings[0]) if results[0].verdict in HOLDS else ():
            readings.append(reading)
            results.append(verdict(reading.closing))
    except Unsupported as error:
        reason = f"It cannot be evaluated: {error}."
        return _described(claim, Closing(claim), Result(claim.header, "open", reason=reason))
    result = min(results, key=lambda r: r.verdict == "proved")
    if len({r.verdict in HOLDS or r.verdict for r in results}) > 1:
        doubt = next((reading.doubt for reading in readings if reading.doubt), None)
        cause = next((r.reason for r in results if r.verdict == "open" and r.reason), None)
        assume = [line for reading in readings for line in reading.assume]
        result = _in_doubt(claim, assume, doubt, cause)
    elif result.verdict == "refuted" and not has_points:
        upheld = [_upheld(*pair, verdict) for pair in zip(readings, results, strict=True)]
        result = min(upheld, key=lambda r: r.verdict == "refuted")
    typed = max(readings, key=lambda reading: len(reading.claim.declarations))
    first = typed if result.verdict in HOLDS else readings[0]
    is_as_written = first.claim.statement is claim.statement or bool(first.claim.declarations)
    return _described(claim, first.closing if is_as_written else Closing(claim), result)


def _upheld(reading: Reading, refutation: Result, verdict: Callable[[Closing], Result]) -> Result:
    """The refutation, if it stands under every customary reading."""
    for objection in objections(reading, refutation):
        other = verdict(objection.closing) if objection.closing else None
        if other and other.verdict == "refuted":
            refutation = other if objection.is_narrower else refutation
        elif not (
            objection.may_be_empty and other and other.verdict == "open" and not other.points
        ):
            return _in_doubt(reading.claim, objection.assume, objection.doubt)
    return refutation


def _in_doubt(claim: Claim, assume: Sequence[str], *reasons: str | None) -> Result:
    advice = f"If that is meant, assume {', '.join(assume)}" if assume else None
    reason = " ".join(filter(None, (DEPENDS, *reasons, advice)))
    details = {"assume": list(assume)} if assume else {}
    return Result(claim.header, "open", reason=reason, details=details)


def _described(claim: Claim, closing: Closing, result: Result) -> Result:
    understood = to_latex(claim.statement)
    written = (closing.generalised.get(a, a) for a in claim.assumptions)
    inferred = [to_latex(term) for term in closing.inferred()]
    shown = (*claim.definitions, *map(to_latex, written), *inferred, *result.assumptions)
    return replace(
        result,
        statement=claim.text or understood,
        understood=understood if claim.text else None,
        assumptions=tuple(dict.fromkeys(shown)),
        inferred=(*inferred, *result.assumptions),
        trivial=claim.trivial,
    )


def _decide(claim: Claim, context: Context, settings: Settings, has_points: bool = False) -> Result:
    if claim.statement.has("big_o", "little_o", "limit"):
        from . import asymptotics

        return asymptotics.decide(claim, context, settings)
    attempt = cache(partial(_prove, claim, context, _proof_effort(claim, settings, has_points)))
    if has_points and (proof := attempt()):
        return proof
    search = Search(claim.header, context, settings.seed)
    if has_points and claim.statement.op == "eq":
        search.point_work //= 4
    if not settings.effort:
        search.point_work, search.total_work = search.point_work // 2, search.total_work // 20
    earlier = settings.replay.get(claim.header.id)
    result = (earlier and search.recall(earlier)) or _settle(claim, search, attempt, settings)
    if result.verdict == "open" and not search.points and claim.statement.has("sum", "integral"):
        result = divergence.decide(claim, settings.seed) or result
    if result.verdict in ("tested", "open") and search.points:
        result = eventually.refute(claim, context, settings) or result
    if context.is_complex and not context.has_complex_symbol and _leaves_the_reals(claim, result):
        # Beside i, a root or logarithm of a negative number is likely meant as a principal value.
        again = Search(claim.header, context, settings.seed, complex_throughout=True)
        wider = _settle(claim, again, attempt, settings)
        if wider.verdict in HOLDS or result.verdict == "open":
            return wider
    return result


def _prove(claim: Claim, context: Context, effort: float) -> Result | None:
    proof = prove(claim, context, effort)
    if proof or not any(len(shape) > 1 for shape in context.shapes.values()):
        return proof
    from . import lemmas

    return lemmas.prove(claim, context)


def _proof_effort(claim: Claim, settings: Settings, is_repair: bool) -> float:
    """Nearly all proofs about plain scalars are short; those with sums and laws need not be."""
    if settings.effort > 1:
        return 4
    is_repair |= not settings.effort and claim.statement.has("transpose", "inner", "trace")
    is_plain = not claim.statement.has("index", "sum", "prod", "expect", "transpose", "indicator")
    return 0.04 if is_repair and is_plain else 0.2 if is_repair or is_plain else 1


def _leaves_the_reals(claim: Claim, result: Result) -> bool:
    if result.verdict == "refuted":  # a real cube root is not the principal one
        powers = (node for node in claim.statement.walk() if node.op == "pow")
        return claim.statement.has("root") or any(p.args[1].has("div") for p in powers)
    return result.verdict == "open" or result.domain_gap is not None


def _settle(
    claim: Claim, search: Search, attempt: Callable[[], Result | None], settings: Settings
) -> Result:
    if refutation := search.glance():
        return refutation
    proof = attempt()
    if refutation := search.survey() if proof else search.finish():
        return refutation
    if reason := _doubt(search, proof is not None):
        if search.points and not search.unconfirmed:
            proof = _prove_with_tools(claim, search.context, settings)
        if not (proof and search.points and not search.unconfirmed):
            return Result(claim.header, "open", reason=reason, points=search.points)
    proof = proof or _prove_with_tools(claim, search.context, settings)
    result = proof or Result(claim.header, "tested", method="search")
    details = {**({} if proof else _extent(search)), **result.details}
    gap = search.gap
    if search.exceptional and not gap:
        details["only one side is defined at"] = search.exceptional
    return replace(result, points=search.points, domain_gap=gap, details=details)


def _prove_with_tools(claim: Claim, context: Context, settings: Settings) -> Result | None:
    from . import z3_prover

    proof = z3_prover.prove(claim, context, settings)
    if proof or settings.effort < 2:
        return proof
    from . import sympy_prover

    return sympy_prover.prove(claim, context, settings)


def _doubt(search: Search, is_proved: bool) -> str | None:
    """Why a claim with no counterexample must not pass."""
    outcomes, tried = search.outcomes, search.outcomes.total()
    if search.unconfirmed and any(c.op == "forall" for c in search.context.conditions):
        return UNENDING
    if search.unconfirmed:
        return "It seems to fail, but a second method could not confirm any counterexample."
    if is_proved and (search.points or outcomes[Outcome.UNRESOLVED] or _is_satisfiable(search)):
        return None
    if search.doubt:
        return search.doubt
    if search.context.statement.op == "ne" and search.changes_sign():
        return "Its sides cross, so they may be equal in between, but no such point was found."
    if search.obstacle:
        return f"It cannot be evaluated: {search.obstacle}."
    if not tried:
        return "No point was found that meets the assumptions. Do they contradict each other?"
    if reason := out_of_reach(search):
        return reason
    sizes = _extent(search).get("sizes", {})
    stuck = [name for name in search.context.dimensions if sizes.get(name) == [1]]
    if stuck and outcomes[Outcome.UNRESOLVED]:
        return f"The sides could be computed accurately only for {min(stuck)} = 1."
    posed = [probe.problem.instance.integers for probe in search.probes]
    if alone := [name for name in stuck if any(size.get(name, 1) > 1 for size in posed)]:
        return f"Points that meet the assumptions were found only for {min(alone)} = 1."
    is_discrete = all(
        name in probe.problem.integers or probe.sampler.bounds[name].choices
        for probe in search.probes
        for name in probe.problem.variables
    )
    if search.points >= MIN_POINTS or (is_discrete and 2 * search.points >= tried):
        return None
    if search.points == tried:
        return f"Only {tried} points could be found and evaluated within the budget."
    if 2 * outcomes[Outcome.UNRESOLVED] > tried - search.points:
        return (
            f"The sides could be computed accurately at only {search.points} of {tried} points: "
            "a number is too large, or an integral or a series too hard."
        )
    return (
        f"Both sides are defined at only {search.points} of the {tried} points found that meet "
        "the assumptions. State the range in which the claim is meant."
    )


def _is_satisfiable(search: Search) -> bool:
    """For a proved claim that cannot be evaluated: whether its assumptions can be met at all."""
    return search.obstacle is not None and search.assumptions_can_be_met()


def _extent(search: Search) -> dict[str, Any]:
    sizes: dict[str, set[int]] = {}
    for probe in search.probes:
        for name, value in probe.problem.instance.integers.items():
            if probe.valid and name not in search.context.indices:
                sizes.setdefault(name, set()).add(value)
    return {"sizes": {name: sorted(values) for name, values in sizes.items()}} if sizes else {}
