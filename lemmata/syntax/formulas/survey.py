"""What a glance at the tokens shows about each name, before any of them is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core.caching import shared
from .cursor import group_end, outermost
from .reading import Letters
from .spellings import DIFFERENTIALS, SET_NAME
from .tokens import NAME, WORD, Token, word_of

ITERATE = "^{()}"
"""Ends the name of a sequence whose index is written above, as in `x^{(t)}`."""

ARRAY_NAME = re.compile(r"(?:\\\w+\{)*(?:[A-Z]|\\(?:mathbf|boldsymbol)\{\\?[A-Za-z]+\})\}*")
_BELOW = r"(?:_\w|_\{\w+\})?"
_GRAM = re.compile(
    rf"(\\mathbf\{{\w\}}{_BELOW})(?:'\1|\1')|\({ARRAY_NAME.pattern}'{ARRAY_NAME.pattern}(?:/n)?\)\^\{{-1"
)
_DIFFERENTIALS = (*DIFFERENTIALS, r"\partial", r"\nabla")


def letters_of(tokens: Sequence[Token]) -> Letters:
    """Which names stand without a bracket after them, and which are differentiated by a prime."""
    values, primed, laws, applied, indexed_above = set(), set(), set(), set(), set()
    skip_to = 0
    for k, token in enumerate(tokens):
        if token.kind != NAME or k < skip_to:
            continue
        end, key, primes, mark = k + 1, token.text, "", False
        while end < len(tokens) and (text := tokens[end].text) in ("_", "^", "'"):
            after = end + 1 if text == "'" else group_end(tokens, end + 1) or len(tokens)
            if text == "_" and end == k + 1 and not word_of(token.text):
                skip_to = after
            key += "_" * (text == "_")
            primes += "'" * (text == "'")
            if text == "^":
                mark = not may_follow_function(tokens[end + 1 : after])
                iterate = not mark and "(" in [t.text for t in tokens[end + 1 : end + 3]]
                primes += ITERATE * iterate
                if iterate and after - end == 6:
                    indexed_above.add(token.text)
            end = after
        following = tokens[end] if end < len(tokens) else None
        if following and _holds_arguments(tokens, end, token.text):
            applied.add(key + "^" * mark)
        if following and following.text in ("(", "[") and not mark:
            if "'" in primes or (k and tokens[k - 1].text == r"\nabla"):
                primed.add((key, key + primes))
            elif key.startswith((r"\dot{", r"\ddot{")):
                primed.add((key.partition("{")[2].replace("}", "", 1), key))
        elif k and _is_differentiated(tokens, k):
            continue
        elif k and tokens[k - 1].text in (r"\sim", r"\iid") and _ends_law(following):
            laws.add(key)
        elif not (key == r"\Delta" and following and following.kind == NAME):
            values.add(key + primes)
    functions = {key for key, name in primed if key not in values and name not in values}
    texts = [token.text for token in tokens]
    sums = [k for k, text in enumerate(texts) if text == r"\sum"]
    letters = Letters(
        values=frozenset(values),
        primed=frozenset(functions | laws),
        outcomes=frozenset(name for k in sums for name in _outcomes(tokens, k)),
        iterates=frozenset(_iterates(texts) if r"\in" in texts else ()),
        applied=frozenset(applied),
        indexed_above=frozenset(indexed_above),
        primes_transpose="'" in texts and bool(_GRAM.search("".join(texts))),
    )
    return shared(letters)


def _holds_arguments(tokens: Sequence[Token], first: int, name: str) -> bool:
    """Whether a bracket opens here that no factor would have: round one other name, or a list."""
    if tokens[first].text != "(":
        return name == "E" and tokens[first].text == "["
    inside = tokens[first + 1 : (group_end(tokens, first) or 1) - 1]
    texts = [token.text for _, token in outermost(inside)]
    is_list = "," in texts or ";" in texts or texts.count("|") == 1
    return is_list or (is_one_name(inside) and inside[0].text != name)


def is_one_name(tokens: Sequence[Token]) -> bool:
    """Whether the tokens are one name with its indices, which nobody brackets as a factor."""
    end = int(bool(tokens) and tokens[0].kind == NAME) or None
    while end and end < len(tokens) and (sign := tokens[end].text) in ("_", "^", "'"):
        ahead = {token.text for token in tokens[end : end + 3]}
        if sign == "^" and ahead.isdisjoint(("(", "*", r"\prime")):
            return False  # a power
        end = group_end(tokens, end + (sign != "'"))
    return end == len(tokens)


def _iterates(texts: list[str]) -> Iterator[str]:
    for end in (k for k, text in enumerate(texts) if text == r"\in"):
        if texts[end + 1 : end + 3] not in ([r"\mathbb{R}", "^"], [r"\mathbb{C}", "^"]):
            continue
        start = max((k + 1 for k in range(max(end - 40, 0), end) if texts[k] == r"\in"), default=0)
        for item in " ".join(texts[max(start, end - 40) : end]).split(" , "):
            if match := re.fullmatch(r"(\S+) \^ (\{ )?[ijklt]( [-+] 1)?( \})?", item):
                yield match[1]


def _ends_law(following: Token | None) -> bool:
    return following is None or following.text in ("}", ",", ".") or following.kind == WORD


def _outcomes(tokens: Sequence[Token], k: int) -> list[str]:
    r"""The letters of `\sum_x`, `\sum_{x, y}` and `\sum_{x \in \mathcal{X}}`."""
    if [t.text for t in tokens[k + 1 : k + 2]] != ["_"]:
        return []
    end = group_end(tokens, k + 2) or k
    below = [t for t in tokens[k + 2 : end] if t.text not in ("{", "}", ",", "'")]
    if len(below) > 2 and below[-2].text == r"\in" and SET_NAME.fullmatch(below[-1].text):
        del below[-2:]
    bounded = [t.text for t in tokens[end : end + 1]] == ["^"]
    return [] if bounded or any(t.kind != NAME for t in below) else [t.text for t in below]


def _is_differentiated(tokens: Sequence[Token], k: int) -> bool:
    """Whether this is the f of `\\frac{df}{dx}` or `\\nabla f`, which may well be a function."""
    before = [token.text for token in tokens[max(k - 5, 0) : k]]
    if before[-2:-1] == ["^"]:
        del before[-2:]
    return (
        bool(before)
        and before[-1] in _DIFFERENTIALS
        and (before[-1] != "d" or before[-3:-1] == [r"\frac", "{"])
    )


def may_follow_function(above: Sequence[Token]) -> bool:
    typed = "".join(token.text for token in above)
    return bool(re.fullmatch(r"\{?(\d+|-1|\(.*\)|\*|(\\prime)+|\\mathrm\{\w\w+\})\}?", typed))
