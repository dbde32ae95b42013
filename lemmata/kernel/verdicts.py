"""The one door to `proved` and `refuted`."""

from __future__ import annotations

from typing import Any

from ..core import Claim, Header, Result
from .evidence import Certificate, Evidence, NormalForm, Oracle, Series, Witness


def conclude(sequent: Claim | Header, evidence: Evidence, **fields: Any) -> Result:
    """The verdict that the evidence supports, with all that it trusts beyond the kernel.

    A check that states no formula, such as a property of code, passes its header. `fields` are
    further fields of the result. Evidence that does not stand up gives `open`.
    """
    header = sequent if isinstance(sequent, Header) else sequent.header
    lemmas = evidence.lemmas if isinstance(evidence, Oracle | Certificate) else ()
    if any(lemma.verdict != "proved" for lemma in lemmas):
        return Result(header, "open", reason="Its argument rests on a claim that is not proved.")
    if isinstance(evidence, Certificate) and not (
        isinstance(sequent, Claim) and evidence.proves(sequent)
    ):
        return Result(header, "open", reason=f"The argument by {evidence.method} does not hold.")
    trusts = [*_trusts(evidence), *(name for lemma in lemmas for name in lemma.trusts)]
    needs = [*fields.pop("assumptions", ()), *(a for lemma in lemmas for a in lemma.assumptions)]
    needs += evidence.provisos if isinstance(evidence, NormalForm) else ()
    example = evidence.example if isinstance(evidence, Witness | Series | Oracle) else None
    return Result(
        header,
        "proved" if example is None else "refuted",
        method=evidence.method,
        trusts=tuple(dict.fromkeys(trusts)),
        assumptions=tuple(dict.fromkeys(needs)),
        counterexample=example,
        **fields,
    )


def _trusts(evidence: Evidence) -> tuple[str, ...]:
    match evidence:
        case Witness():
            return () if evidence.is_enclosed else ("mpmath",)
        case NormalForm():
            return evidence.consulted
        case Series():
            return ("series", *evidence.consulted)
        case Oracle():
            return (evidence.name, *evidence.consulted)
    return evidence.consulted
