"""A claim may hold with its letters read as standard functions. It is never refuted that way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..core import FUNCTIONS, Claim, Result
from ..core.outcome import HOLDS
from ..core.vocabulary import standard_declaration


def with_guesses(claim: Claim, decide: Callable[[Claim], Result]) -> Result:
    """The verdict on the claim as written, unless only a guess holds or a guess casts doubt."""
    written = decide(claim)
    # A claim that was edited after it was read has outlived its guesses.
    guesses = [g for g in claim.guesses if g.stated == (claim.statement, claim.assumptions)]
    likely = [guess.claim for guess in claim.guesses if not guess.is_faint]
    if written.verdict == "refuted" and likely and not guesses:
        return _in_doubt(written, likely[0], written, is_aside=False)
    if not claim.guessed and (written.verdict in HOLDS or not guesses):
        return written
    tried = [(claim, written)] if claim.guessed else []
    for guess in guesses:
        if any(result.verdict in HOLDS and not result.domain_gap for _, result in tried):
            break
        tried.append((guess.claim, decide(replace(guess.claim, header=claim.header))))
    if holding := [pair for pair in tried if pair[1].verdict in HOLDS]:
        reading, result = min(holding, key=lambda pair: pair[1].domain_gap is not None)
        return replace(
            result, inferred=(*result.inferred, *map(standard_declaration, reading.guessed))
        )
    is_faint = not claim.guessed and all(guess.is_faint for guess in guesses)
    if is_faint and written.verdict == "refuted" and all(r.verdict == "refuted" for _, r in tried):
        return written
    return _in_doubt(written, *tried[0], is_faint and written.verdict == "open")


def _in_doubt(written: Result, reading: Claim, result: Result, is_aside: bool) -> Result:
    titles = " and ".join(dict.fromkeys(FUNCTIONS[name].title for name in reading.guessed))
    line = rf"\text{{standard {', '.join(reading.guessed)}}}"
    if result.verdict == "refuted":
        reason = (
            f"It fails if it is about {titles}, but the letters may be the author's own. "
            f"Define them, or assume {line}"
        )
    else:
        reason = f"It may be about {titles}, and is then undecided. {result.reason}"
    if is_aside:
        return replace(
            written,
            reason=f"{written.reason} {reason}" if result.verdict == "refuted" else written.reason,
        )
    return Result(
        written.header,
        "open",
        statement=written.statement,
        understood=result.understood,
        assumptions=result.assumptions,
        inferred=(*result.inferred, *map(standard_declaration, reading.guessed)),
        reason=reason,
        details={"assume": [line]} if result.verdict == "refuted" else {},
    )
