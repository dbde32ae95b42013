"""The claims of a LaTeX string that is asserted by itself, outside any document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core import Claim, Header, Result, Term
from ..syntax.signs import Sign, signs_in, unread_signs
from .formulas import Scope, read_claims
from .translations import translated_chain


def asserted_claims(
    text: str, assume: Sequence[str], header: Header, known: Sequence[Term] = ()
) -> list[Claim | Result]:
    r"""Its steps, and then each relation that they leave out, such as that of an `\underbrace`."""
    claims = _read(text, assume, header, known)
    signs = unread_signs(text) if header.expected == "holds" else []
    for given in (c for c in claims if isinstance(c, Result) and c.verdict == "given"):
        found = (sign for sign in signs_in(given.statement) if not sign.is_argument)
        signs += (sign._replace(text="=") for sign in found if _defines_no_name(sign))
    if not signs:
        return claims
    from .documents.accounting import is_plain_sign

    first = claims[0]
    if isinstance(first, Claim) and not first.translations and not first.posed:
        known = first.assumptions  # with the conditions that the text itself gives
    for number, sign in enumerate((s for s in signs if not is_plain_sign(s)), 1):
        own = replace(header, id=f"{header.id}/side" + f"~{number}" * (number > 1))
        claims += _read(sign.relation, assume, own, known)
    return claims


def _defines_no_name(sign: Sign) -> bool:
    from ..syntax.documents.shapes import is_lone

    return sign.text in (":=", "=:") and not (is_lone(sign.left) or is_lone(sign.right))


def _read(
    text: str, assume: Sequence[str], header: Header, known: Sequence[Term]
) -> list[Claim | Result]:
    if not known and (claims := translated_chain(text, assume, header)):
        return [*claims]
    scope = Scope().knowing(tuple(known)) if known else Scope()
    for assumption in assume:
        scope = scope.assume(assumption)
    return read_claims(text, scope, header)
