r"""The customary notation of the special functions, as their entries give it.

A notation such as `P_{#1}^{(#2,#3)}(#4)` has a numbered place for each argument. It may end in
`with #2=k` for an argument that is left out. A leading `?` marks a letter that far more often
means something else.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from ...core import FUNCTIONS
from ...core.entries import Function
from ...core.records import record
from .cursor import group_end, outermost
from .token_types import NAME, WORD, Token, word_of
from .tokens import tokenize

Tokens = Sequence[Token]

BRACKETED = "()"
"""The head of `(a)_n`."""
_PLACES = [rf"\mathfrak{{{letter}}}" for letter in "ABCDEFGHIJKLMNOPQRST"]
_COUNTS = frozenset("dijklmnpqrsMN") | {r"\ell"}
_NO_ARGUMENTS = frozenset({"=", "<", ">", r"\le", r"\ge", r"\in", r"\sim", r"\dots", r"\|"})


@record
class Written:
    """A head with its scripts and its bracket, in a formula or in a notation."""

    head: str
    end: int
    bare_end: int
    """Where it ends without its bracket."""
    before: Tokens = ()
    below: Tokens = ()
    above: Tokens = ()
    primes: int = 0
    inside: Tokens = ()

    @property
    def key(self) -> str:
        """Its name as `Letters` has it."""
        return self.head + "_" * bool(self.below)


@record
class Notation:
    function: Function
    form: Written
    implied: dict[int, Tokens]
    is_faint: bool

    @property
    def is_companion(self) -> bool:
        """The K and k' that stand for functions of k, but only beside an elliptic function."""
        return len(self.implied) == self.function.arity


def _script(tokens: Tokens, position: int) -> tuple[Tokens, int]:
    end = group_end(tokens, position) or position
    is_braced = end > position + 1 and tokens[position].text == "{"
    return tokens[position + is_braced : end - is_braced], end


def _text(tokens: Tokens, position: int) -> str:
    return tokens[position].text if position < len(tokens) else ""


def written_at(tokens: Tokens, k: int) -> Written | None:
    text = tokens[k].text
    if text == "{" and (end := group_end(tokens, k)) and _text(tokens, end) == "(":
        inner = written_at(tokens[k + 1 : end - 1], 0) if end > k + 2 else None
        is_head = inner and inner.end == end - k - 2 and not inner.inside
        return _with_bracket(replace(inner, bare_end=end), tokens) if inner and is_head else None
    if text in ("(", r"\genfrac", r"\binom"):
        return _enclosed(tokens, k)
    before: Tokens = ()
    if text == "{}" and _text(tokens, k + 1) == "_":
        before, k = _script(tokens, k + 2)
    if k >= len(tokens) or tokens[k].kind != NAME:
        return None
    head, primes, scripts, k = tokens[k].text, 0, dict[str, Tokens](), k + 1
    while (sign := _text(tokens, k)) in ("_", "^", "'") and sign not in scripts:
        script, k = ((), k + 1) if sign == "'" else _script(tokens, k + 1)
        if all(token.text == r"\prime" for token in script):
            primes += len(script) or 1
        else:
            scripts[sign] = script
    found = Written(head, k, k, before, scripts.get("_", ()), scripts.get("^", ()), primes)
    return _with_bracket(found, tokens)


def _with_bracket(found: Written, tokens: Tokens) -> Written:
    k = found.bare_end
    if _text(tokens, k) == "(" and (end := group_end(tokens, k)):
        return replace(found, inside=_unstacked(tokens[k + 1 : end - 1]), end=end)
    is_operator = len(word_of(found.head)) > 1 and _text(tokens, k + 1) not in ("_", "^", "(", "'")
    if is_operator and k < len(tokens) and tokens[k].kind == NAME and not word_of(tokens[k].text):
        return replace(found, inside=tokens[k : k + 1], end=k + 1)
    return replace(found, end=k)


def _unstacked(inside: Tokens) -> Tokens:
    r"""`{a, b \atop c}; z` as `a, b; c; z`."""
    stack, end = _script(inside, 0) if _text(inside, 0) == "{" else ((), 0)
    if all(token.text != r"\atop" for token in stack):
        return inside
    return [*(t._replace(text=";") if t.text == r"\atop" else t for t in stack), *inside[end:]]


def _enclosed(tokens: Tokens, k: int) -> Written | None:
    """Brackets with a subscript, and the two-storey brackets of the binomial family."""
    head = tokens[k].text
    if head == "(":
        end = group_end(tokens, k) or k
        head, inside = BRACKETED, tokens[k + 1 : end - 1]
    else:
        if head == r"\genfrac":
            head += _text(tokens, k + 1 + (_text(tokens, k + 1) == "{"))
            ends = (j + 1 for j in range(k, len(tokens)) if _is_empty_group(tokens, j))
            k = next(ends, len(tokens))
        top, middle = _script(tokens, k + 1)
        bottom, end = _script(tokens, middle)
        inside = [*top, Token(",", 0, 0), *bottom]
    below, end = _script(tokens, end + 1) if _text(tokens, end) == "_" else ((), end)
    return (
        Written(head, end, end, below=below, inside=inside) if below or head != BRACKETED else None
    )


def _is_empty_group(tokens: Tokens, k: int) -> bool:
    return tokens[k].text == "{" and _text(tokens, k + 1) == "}"


@cache
def _notations() -> dict[str, list[Notation]]:
    def tokens_of(text: str) -> list[Token]:
        return tokenize(re.sub(r"#(\d+)", lambda place: _PLACES[int(place[1]) - 1], text))

    found: dict[str, list[Notation]] = {}
    for function in FUNCTIONS.values():
        for notation in function.notation:
            text, _, rest = notation.removeprefix("?").partition(" with ")
            implied = {
                int(k) - 1: tokenize(value) for k, value in re.findall(r"#(\d+)=([^,]+)", rest)
            }
            form = written_at(tokens_of(text), 0)
            assert form, notation
            entry = Notation(function, form, dict(implied), notation.startswith("?"))
            found.setdefault(form.head, []).append(entry)
    # Where a notation fits in two ways, the one that spells out more of it comes first.
    for notations in found.values():
        notations.sort(key=lambda n: (not n.form.inside, n.is_faint, -n.form.primes))
    return found


@record
class Match:
    notation: Notation
    arguments: list[Tokens]
    end: int
    primes: int
    """Those that differentiate it."""
    power: Tokens


def matches(written: Written) -> Iterator[Match]:
    for notation in _notations().get(written.head, ()):
        form, found = notation.form, dict(notation.implied)
        primes, power = written.primes - form.primes, () if form.above else written.above
        is_power = all(token.text.isdigit() for token in power) or not (
            form.inside or _is_marked(power)
        )
        if primes < 0 or (primes and not form.inside) or not is_power:
            continue
        if written.inside and not form.inside and not _may_be_factor(written.inside):
            continue
        pairs = [(form.before, written.before), (form.below, written.below)]
        pairs += [(form.above, written.above)] * bool(form.above)
        pairs += [(form.inside, written.inside)] * bool(form.inside)
        if _is_marked(written.above) and _text(form.above, 0) in _PLACES:
            continue
        if all(_fits(*pair, found) for pair in pairs):
            arguments = [found[k] for k in range(notation.function.arity)]
            counts = [arguments[k] for k in notation.function.integers]
            if form.head == BRACKETED and _text(form.below, 0) in _PLACES:
                counts.append(written.below)
            if all(map(_may_count, counts)):
                end = written.end if form.inside else written.bare_end
                yield Match(notation, arguments, end, primes, power)


def _may_be_factor(inside: Tokens) -> bool:
    texts = {token.text for _, token in outermost(inside)}
    return texts.isdisjoint(",;") and not texts.isdisjoint("+-")


def _is_marked(above: Tokens) -> bool:
    return _text(above, 0) == "*" or (_text(above, 0) == "(" and group_end(above, 0) == len(above))


def _may_count(tokens: Tokens) -> bool:
    texts = {token.text for token in tokens}
    is_whole = r"\lfloor" in texts or texts.isdisjoint({r"\frac", "/", ".", r"\infty", ","})
    return is_whole and all(token.text in _COUNTS for token in tokens if token.kind == NAME)


def pieces(tokens: Tokens, separators: str) -> tuple[list[Tokens], list[str]]:
    """The parts between these separators, and the separators."""
    cuts = [k for k, token in outermost(tokens) if token.text in set(separators)]
    ends = zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
    return [tokens[first + 1 : last] for first, last in ends], [tokens[k].text for k in cuts]


def _fits(form: Tokens, tokens: Tokens, found: dict[int, Tokens]) -> bool:
    """Whether the tokens have this form. What stands in each place goes into `found`."""
    if _text(form, 0) == "(":
        return _is_marked(tokens) and _fits(form[1:-1], tokens[1:-1], found)
    separators = ",;" + "|" * any(token.text == "|" for token in form)
    (wanted, signs), (given, own_signs) = pieces(form, separators), pieces(tokens, separators)
    if signs != own_signs:
        return False
    for place, part in zip(wanted, given, strict=True):
        if _text(place, 0) in _PLACES and _is_expression(part):
            found[_PLACES.index(place[0].text)] = part
        elif [t.text for t in place] != [t.text for t in part or place[: _text(place, 0) == "-"]]:
            return False
    return True


def _is_expression(tokens: Tokens) -> bool:
    outer = [token for _, token in outermost(tokens)]
    is_label = len(tokens) == 1 and (tokens[0].text in "+-*" or len(word_of(tokens[0].text)) > 1)
    has_bar = sum(token.text == "|" for token in outer) % 2
    is_plain = all(token.text not in _NO_ARGUMENTS and token.kind != WORD for token in outer)
    return bool(tokens) and is_plain and not is_label and not has_bar
