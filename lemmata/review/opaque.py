r"""Reads `p(x \mid y)`, `\mathbb{E}[X]` or `\operatorname{rank}(A)` as unknown numbers.

The algebra round them can then be checked, with nothing declared.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ..core import FUNCTIONS
from ..elaborate.documents.steps import Step
from ..elaborate.formulas import Scope, Token, Unreadable, tokenize
from ..syntax.formulas.cursor import group_end
from ..syntax.formulas.spellings import OPERATOR_WORDS, RELATION_SIGNS
from ..syntax.formulas.tokens import NAME, word_of

_OPERATORS = re.compile(r"\\math(?:bb|rm|bf)\{[EPVHI]\}|\\mathcal\{N\}|[EP]")
_SEPARATORS = frozenset({"|", r"\mid", r"\|", r"\parallel", *RELATION_SIGNS})
# Under these, what an unknown depends on would matter, and the text need not show it.
_CALCULUS = re.compile(r"\\(?:partial|nabla|int|lim|dot|mathrm\s*\{d\}|[dt]?frac\s*\{\s*d)")
_ARRAY_VALUED = frozenset({"diag", "Diag", "vec", "Cov", "cov", "adj"})
_HIDDEN = re.compile(r"\\mathfrak\{[Uu]\}_\{(?:\\mathrm\{part(\w+)\}|part(\w+))\}(?:\(0,[^()]*\))?")


@lru_cache(maxsize=256)
def hidden(text: str) -> str:
    """The same text gives the same symbol; inside a sum, a function of its indices."""
    try:
        tokens = tokenize(text)
    except Unreadable:
        return text
    summed = indices(tokens)
    parts, position, k = [], 0, 0
    while k < len(tokens):
        end = _application_end(tokens, k)
        if end:
            parts += [text[position : tokens[k].start], unknown(tokens[k:end], summed)]
            position = tokens[end - 1].end
        k = end or k + 1
    return "".join([*parts, text[position:]])


def unknown(tokens: Sequence[Token], summed: set[str]) -> str:
    used = sorted(summed.intersection(token.text for token in tokens))
    code = _spelling(tokens).encode().hex()
    name = rf"\mathfrak{{{'U' if used else 'u'}}}_{{\mathrm{{part{code}}}}}"
    return f" {name}(0, {', '.join(used)})" if used else f" {name} "


def parts_in(text: str) -> list[str]:
    """The unknown quantities of a text, as they were written."""
    return list(dict.fromkeys(revealed(match[0]).strip() for match in _HIDDEN.finditer(text)))


def revealed(text: str) -> str:
    return _HIDDEN.sub(lambda match: bytes.fromhex(match[1] or match[2]).decode(), text)


def _spelling(tokens: Sequence[Token]) -> str:
    return "".join(t.text + " " * bool(re.search(r"\\[A-Za-z]+$", t.text)) for t in tokens)


def indices(tokens: Sequence[Token]) -> set[str]:
    found: set[str] = set()
    for k, token in enumerate(tokens[:-2]):
        is_binder = token.text in (r"\sum", r"\prod") or word_of(token.text) in ("max", "min")
        if is_binder and tokens[k + 1].text == "_":
            found.update(t.text for t in tokens[k + 2 : group_end(tokens, k + 2)] if t.kind == NAME)
    return found


def _application_end(tokens: Sequence[Token], k: int) -> int | None:
    name, word = tokens[k].text, word_of(tokens[k].text)
    if tokens[k].kind != NAME or (k and tokens[k - 1].text in ("_", "^")):
        return None
    if OPERATOR_WORDS.get(word) in (*FUNCTIONS.common, "max", "min") or word in _ARRAY_VALUED:
        return None
    opening: int | None = k + 1
    while opening and opening + 1 < len(tokens) and tokens[opening].text in ("_", "^"):
        opening = group_end(tokens, opening + 1)
    if not opening or opening >= len(tokens) or tokens[opening].text not in ("(", "[", r"\{"):
        return None
    end = group_end(tokens, opening)
    if tokens[opening].text == r"\{" and re.search("[A-Z]", name):
        return end
    inside = [token.text for token in tokens[opening:end]]
    is_conditional = sum(text in _SEPARATORS for text in inside) % 2 == 1
    is_labelled = "," in inside and any(token.text == "^" for token in tokens[k:opening])
    return end if word[1:] or is_conditional or is_labelled or _OPERATORS.fullmatch(name) else None


def simplified(step: Step) -> Iterator[Step]:
    """The step with less and less that can go unread. What then holds, held before too."""
    if _CALCULUS.search(step.stating(step.text)):
        return
    plain = replace(
        without_unread_conditions(step),
        left=hidden(step.left),
        right=hidden(step.right),
        antecedents=tuple(map(hidden, step.antecedents)),
        premises=[hidden(text) for text in step.premises],
    )
    if (plain.text, plain.conditions, plain.antecedents) != (
        step.text,
        step.conditions,
        step.antecedents,
    ):
        yield plain
    guessed = [
        f for f in step.facts if f.origin != "comment" and f.slot[0] in ("definition", "law")
    ]
    if guessed:
        lost = "an earlier definition cannot be read beside it"
        yield replace(
            plain, facts=tuple(replace(f, fault=lost) if f in guessed else f for f in step.facts)
        )


def without_unread_conditions(step: Step) -> Step:
    conditions = tuple(c for c in step.conditions if _is_readable(c))
    excuse = step.excuse if conditions == step.conditions else "A condition beside it is not read."
    return replace(step, conditions=conditions, excuse=excuse)


def _is_readable(condition: str) -> bool:
    try:
        Scope().assume(condition)
    except Unreadable:
        return False
    return True
