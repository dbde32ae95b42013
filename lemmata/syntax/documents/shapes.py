"""What a formula looks like, judged from its text, so that unreadable ones have a shape too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from ...core.recall import stored
from ..names import LETTERS, greek_letter

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ROUND = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_SQUARE = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
LETTER = rf"(?:\\(?:{'|'.join(sorted(LETTERS))})(?![A-Za-z]) ?|[^\W\d_])"
_FONT = (
    r"\\(?:math(?!op)[a-z]+|bm|boldsymbol|pmb"
    r"|bar|overline|underline|hat|widehat|tilde|widetilde|vec|check)"
)
_WORD = r"\\(?:text[a-z]*|operatorname\*?|mathop|mbox)"
_LEAF = rf"{_FONT} ?|\\(?:bf|rm|cal) ?|{LETTER}|[_\d]"
_BRACED = rf"\{{(?:{_LEAF}|\{{(?:{_LEAF}|\{{(?:{_LEAF}|\{{(?:{_LEAF})*\}})*\}})*\}})*\}}"
_STEM = rf"(?:(?:{_FONT} ?)*(?:{LETTER}|{_BRACED})|(?:{_FONT}|{_WORD}){_GROUP})"
_SCRIPT = rf"(?:{_GROUP}|\\[a-z]+{_GROUP}|\\[A-Za-z]+ ?|[^\\{{}}])"
NAME = rf"{_STEM}(?:_{_SCRIPT}|\^(?!\{{?-?\d){_SCRIPT}|')*"
_LONE = rf"(?:[A-Z]{{2,}}|[A-Za-z]{{3,}}(?=[(_\[])|{NAME})(?:_{_SCRIPT})?(?:{_ROUND}|{_SQUARE})?"
_POWER = re.compile(r"(?:e|\\mathrm\{e\})\^(?!\{?[(*])")
_NUMBER = (
    r"[-+]?(?:[\d.]+(?:/\d+)?|\\[dt]?frac(?:\{\d+\}|\d){2}|\\infty"
    r"|\\(?:mathbf|bm|boldsymbol|vec)\{?[01]\}?)"
)
_SIMPLE = rf"(?:{_NUMBER}|-?{NAME}(?:[-+]\d+)?|\|{NAME}\|)"
_ORDER = r"(?:[<>≤≥≠]|\\(?:[lg]eq?(?:slant)?|neq?|succ(?:eq)?)(?![A-Za-z]) ?)"
_NAMES = rf"{NAME}(?:,(?:\\[lc]?dots,)?{NAME})*"
_BOUND = rf"(?:{_SIMPLE}(?:,{_SIMPLE})*{_ORDER})+{_SIMPLE}"
_BETWEEN = rf"0{_ORDER}{NAME}{_ORDER}(?:(?!{_ORDER})[^=])+"
"""A symbol between 0 and any bound, as the range of a step size is written."""
_DECLARATION = rf"({_NAMES})(\\in|∈|\\sim|\\to|\\rightarrow|:(?!=))(?![A-Za-z]) ?(.+)"
_RANGE = rf"{_NAMES}=[^=]*,.*"
_SIZING = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])|\\[,;:! ]|~")
_HEAD = (
    rf"(?P<name>[A-Z]{{2,}}|[A-Za-z]{{3,}}(?=\()|{NAME})"
    rf"(?:\((?P<parameters>{NAME}(?:[,;]{NAME})*)\))?"
)
_NAME_OR_COMMAND = rf"({NAME})|\\[A-Za-z]+"
_KEY = re.compile(
    r"\\(?:begin|end)\s*\{\w+\}"
    rf"|(?:(?:{_WORD}|\\mathrm)\s*\{{\s*(\w\w+)\s*\}}|(\\[A-Za-z]+|[^\W\d_]))"
    r"(?:[\s}]*_[\s{]*((?<=\{)\d+(?=\s*\})|(?<!\{)\d))?"
)
_ANY_RELATION = re.compile(
    rf"[=:∈∼≈≔]|{_ORDER}|\\(?:in|sim|approx|propto|equiv|coloneqq?|triangleq|doteq)(?![A-Za-z])"
)
_ARRAY = re.compile(
    r"\^\{?(?:\\top|\\intercal|\\math\w+\{T|T)|matrix\}|\\(?:bm|mathbf|boldsymbol|vec|nabla)\b"
    r"|\\mathbb\{[RC]\}\^|[Dd]iag|\\dagger"
)
_MAX_NAME_LENGTH = 300
_compiled = cache(re.compile)
"""The patterns with names in them are slow to compile, and a second audit needs few of them."""


@lru_cache(maxsize=4096)
def compact(text: str) -> str:
    """Without bracket sizes and spaces, but for a space that ends a command before a letter."""
    text = re.sub(r"(\\[A-Za-z]+)\s+(?=[A-Za-z])", "\\1\0", _SIZING.sub(" ", text))
    return "".join(text.split()).replace("\0", " ")


def _matches(pattern: str, text: str) -> re.Match[str] | None:
    short = compact(text)
    return _compiled(pattern).fullmatch(short) if len(short) <= _MAX_NAME_LENGTH else None


def is_number(text: str) -> bool:
    return re.fullmatch(_NUMBER, compact(text)) is not None


@stored
def is_lone(text: str) -> bool:
    """One symbol, or one name applied to arguments."""
    return _matches(_LONE, text) is not None and not _POWER.match(compact(text))


@stored
def is_bound(text: str) -> bool:
    """A comparison of single symbols and numbers: `0 < p < 1`, `a, b > 0`, `|x| < 1`."""
    return _matches(_BOUND, text) is not None and not _POWER.match(compact(text))


@stored
def declaration(text: str) -> tuple[list[str], str, str] | None:
    r"""The names, sign and right side of `x, y \in S`, `X \sim P`, `x \to 0` or `f : ...`."""
    match = _matches(_DECLARATION, text)
    return match and (_names(match[1]), match[2], match[3])


@stored
def is_range(text: str) -> bool:
    r"""`i = 1, \dots, n`."""
    return "," in text and _matches(_RANGE, outside_brackets(text)) is not None


@stored
def is_list_of_names(text: str) -> bool:
    return _compiled(_NAMES).fullmatch(compact(text)[:_MAX_NAME_LENGTH]) is not None


@stored
def is_condition(text: str) -> bool:
    is_between = _matches(_BETWEEN, text) is not None
    return is_bound(text) or is_between or is_range(text) or declaration(text) is not None


def is_comparison(text: str) -> bool:
    return re.search(_ORDER, outside_brackets(text)) is not None and "=" not in text


def has_only_differentials(text: str) -> bool:
    """Whether each d stands before a letter, as in `du = 2x dx`, so that it is no number."""
    plain = re.sub(r"\\[A-Za-z]+", "§", re.sub(r"\\mathrm\{d\} *", "d", text))
    return bool(re.search("d[r-z]", plain)) and not re.search(r"d(?! ?[A-Za-z§{}^(])", plain)


def has_caption(text: str) -> bool:
    r"""`H_0: \mu = 0` names a hypothesis or a model, and `f : A \to B` a function."""
    caption, colon, _ = text.partition(":")
    return bool(colon) and head(caption) is not None


def suggests_arrays(text: str) -> bool:
    return _ARRAY.search(text) is not None


def may_relate(text: str) -> bool:
    return _ANY_RELATION.search(text) is not None


def listed(text: str) -> list[str]:
    """The parts between the commas that stand outside all brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.|.", text, re.DOTALL):
        depth += (token[-1] in "([{") - (token[-1] in ")]}")
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def outside_brackets(text: str) -> str:
    """The text with one letter in place of each bracketed part."""
    kept, depth = [], 0
    for character in text:
        depth += character in "([{"
        kept.append(character if not depth else "x" * (depth == 1 and character in "([{"))
        depth -= depth > 0 and character in ")]}"
    return "".join(kept)


@stored
def head(text: str) -> tuple[str, list[str]] | None:
    """The name and parameters, if the text could be the left side of a definition."""
    match = _matches(_HEAD, text)
    if not match:
        return None
    parameters = _names(match["parameters"] or "")
    return (match["name"], parameters) if len(set(parameters)) == len(parameters) else None


def identity(name: str) -> str:
    """One spelling for a name, without its letter indices: `x_i` and `{x}_{j}` are the same."""
    return re.sub(r"_[a-z](?:,?[a-z])?(?![A-Za-z])", "_", re.sub(r"[{} ]", "", name))


def may_use(text: str, defined: str) -> bool:
    r"""False only if the text lacks a label of the name: `L` is no use of `L_{BCE}`."""
    name = (head(defined) or (defined,))[0]
    labels = re.findall(r"(?![i-n]+\b)[A-Za-z]{3,}|[A-Z]{2}", re.sub(r"\\[A-Za-z]+", " ", name))
    return all(label in text.replace(" ", "") for label in labels)


@stored
def mentioned(text: str) -> set[str]:
    return {identity(name) for name in _names(compact(text))}


def _names(text: str) -> list[str]:
    return [name for name in _compiled(_NAME_OR_COMMAND).findall(text) if name]


@lru_cache(maxsize=4096)
def keys(text: str) -> frozenset[str]:
    """Coarse names for the symbols in a text, the same in every font: `x`, `x_2`, `KL`."""
    return frozenset(key for found in _keys(text) for key in found)


def main_key(name: str) -> frozenset[str]:
    """The one key that every use of this name has."""
    return frozenset(next(iter(_keys(name)), ())[-1:])


def _keys(text: str) -> Iterator[tuple[str, ...]]:
    for word, name, number in _KEY.findall(text):
        if word or (name and (name[0] != "\\" or name[1:] in LETTERS)):
            stem = word or greek_letter(name[0]) or name
            stem = stem.replace("\\var", "\\")
            yield (stem, f"{stem}_{number}") if number else (stem,)
