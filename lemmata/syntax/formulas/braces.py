"""Braces print as nothing, so those that are no argument must not act as brackets."""

from __future__ import annotations

from collections.abc import Sequence

from ..names import LETTERS
from .spellings import FUNCTION_WORDS, RELATION_SIGNS, SIGNS
from .token_types import DIGIT, NAME, SIGN, Token, word_of

_TAKES_ARGUMENT = frozenset({"^", "_", r"\frac", r"\binom", r"\sqrt", r"\pmod", r"\substack"})
_TIGHT = frozenset({r"\cdot", r"\times", "*", "/"})
_POSTFIX = frozenset({"^", "!", "'"})
_FACTORS = frozenset({"(", r"\left", r"\frac", r"\sqrt"})
_LONGEST = 80
"""Tokens looked back over. A longer group is kept."""


def _start_of_group(tokens: Sequence[Token], last: int, depth: int) -> int | None:
    for k in range(last, max(last - _LONGEST, -1), -1):
        depth += tokens[k].step
        if depth >= 0:
            return k
    return None


def opening_brace(tokens: Sequence[Token]) -> int | None:
    """The position of the brace that is still open, unless it opens an argument or a script."""
    first = _start_of_group(tokens, len(tokens) - 1, -1)
    if first is None or tokens[first].text != "{":
        return None
    if not first:
        return first
    before = tokens[first - 1]
    is_unknown = before.kind == SIGN and before.text[1:].isalpha() and before.text not in SIGNS
    if before.text in _TAKES_ARGUMENT or is_unknown:
        return None
    earlier = _start_of_group(tokens, first - 1, 0)
    if earlier is None:  # after a long group, which may be a numerator
        return None
    command = tokens[earlier - 1].text if earlier else ""
    is_second = command in (r"\frac", r"\binom") or (command, before.text) == (r"\sqrt", "]")
    return None if is_second else first


def is_idle(tokens: Sequence[Token], first: int, following: str) -> bool:
    """Whether the braces from `first` to the end would change the meaning of what is printed."""
    depth, outer = 0, []
    for token in tokens[first + 1 :]:
        outer += [token] * (depth == 0)
        depth += token.step
    texts = [token.text for token in outer]
    if not outer or r"\over" in texts or r"\choose" in texts:
        return False
    before = tokens[first - 1] if first else Token("", 0, 0)
    is_argument = word_of(before.text) in FUNCTION_WORDS or before.text.startswith(r"\mathbb")
    if len(texts) == 1 and texts[0] in RELATION_SIGNS:
        return True
    if texts == ["("]:  # f{(x)}
        return before.kind == NAME and not is_argument
    if texts[0] in (r"\|", r"\lVert") and texts[-1] in (r"\|", r"\rVert"):  # {\|u\|}_2
        return following == "_" and not is_argument
    if outer[0].kind == NAME and len(texts) in (3, 5) and set(texts[1::2]) <= {"_", "^"}:
        is_function = word_of(texts[0]) in FUNCTION_WORDS or following in ("(", r"\left")
        return is_function and following not in ("^", "_")  # {\sin^2}x and {J_n}(x)
    if is_argument or {"|", r"\|", r"\lvert", r"\lVert", r"\int"} & set(texts):
        return False
    signs = [k for k, text in enumerate(texts) if text in "+-" and texts[k - 1] not in "^_"]
    if following in _POSTFIX:  # {a+b}^2, {-x}^2 and {ab}^2
        is_product = len(outer) > 1 and all(t.kind in (NAME, DIGIT) for t in outer[-2:])
        return bool(signs) or (is_product and outer[-1].kind == NAME and texts[0] != r"\frac")
    if first > 1 and (tokens[first - 2].text in "^_" or before.text == "}"):
        return False  # it may be the body of a sum or an integral
    is_factor = following.isalnum() or following[1:] in LETTERS or following in _FACTORS | _TIGHT
    follows_factor = before.kind in (NAME, DIGIT) or before.text in {")", "-", *_TIGHT}
    return any(signs) and (is_factor or follows_factor)  # 2{a+b}
