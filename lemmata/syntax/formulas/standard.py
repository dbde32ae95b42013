r"""Spell out the standard functions: `P_n(x)` becomes `\operatorname{LegendreP}(n, x)`.

This works on tokens, which keep their places in the text, so the parser needs to know only names.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from itertools import product

from ...core import FUNCTIONS
from ...core.records import record
from .cursor import group_end
from .customary import BRACKETED, Match, Tokens, Written, matches, pieces, written_at
from .errors import Unreadable
from .spellings import OPERATOR_WORDS
from .token_types import NAME, SIGN, Token, upright, word_of
from .tokens import tokenize

_DECLARATION = re.compile(
    r"\s*(?:\\text\{\s*)?standard\s+([A-Za-z]\w+(?:\s*,\s*\w+)*)(?::[^{}]*)?\s*\}?\s*"
)
_WRONSKIANS = (r"\mathscr{W}", r"\mathcal{W}", "W")
_NO_HEADS = frozenset("abfimnortuvxz+-=^_}),")
"""No notation begins with one of these, so they alone load no special function."""
_EULER = r"\gamma_{\mathrm{E}}"
_POLES, _LIMITS = {r"\psi", r"\zeta", r"\Gamma"}, {r"\int", r"\sum", upright("lim")}
_MAX_SPELLINGS = 4

Choose = Callable[[list[Match]], Match | None]


@record
class Spelling:
    tokens: Tokens
    names: tuple[str, ...]
    """The functions that letters were taken for."""
    is_faint: bool
    """All of those letters far more often mean something else."""


def declared_by(text: str) -> frozenset[str]:
    r"""The names in an assumption such as `\text{standard LegendreP, EllipticK}`, if it is one."""
    found = _DECLARATION.fullmatch(text)
    names = frozenset(re.findall(r"\w+", found[1])) if found else frozenset()
    for name in sorted(names):
        if name not in FUNCTIONS or not FUNCTIONS[name].notation:
            from difflib import get_close_matches

            known = [op for op, function in FUNCTIONS.items() if function.notation]
            hint = "".join(f"; is it {near}?" for near in get_close_matches(name, known, 1))
            raise Unreadable(f"no standard function is called {name}{hint}")
    return names


def as_declared(tokens: Tokens, names: Container[str], taken: Container[str]) -> Spelling:
    """With the declared functions spelt out. `taken` has the letters that the author defines."""

    def choose(options: list[Match]) -> Match | None:
        return next((m for m in options if m.notation.function.name in names), None)

    return _Speller(choose if names else None, taken, None).spelling(tokens)


def guesses(tokens: Tokens, taken: Container[str], values: Container[str]) -> Iterator[Spelling]:
    """Each way to take the undefined letters for standard functions, the likeliest first.

    `values` has the letters that also stand without a bracket, and so are factors before one.
    """
    groups: dict[tuple[str, ...], list[Match]] = {}

    def note(options: list[Match]) -> Match:
        groups[_names(options)] = options
        return options[0]

    _Speller(note, taken, values, frozenset()).spelling(tokens)
    texts = {token.text for token in tokens}
    # K, k' and q are functions of k only where k is the argument of an elliptic function.
    parameters = frozenset(
        name
        for first, *_ in groups.values()
        if not first.notation.is_faint
        for name in first.notation.function.parameters.split()
        if first.notation.implied or not texts.isdisjoint((name, f"\\{name}"))
    ).union(*(FUNCTIONS[w].parameters.split() for w in map(word_of, texts) if w in FUNCTIONS))
    if groups:
        groups.clear()
        _Speller(note, taken, values, parameters).spelling(tokens)
    doubtful = [names for names in groups if names[1:]]
    # An author keeps to one convention, so the first of each goes with the first of the others.
    choices = [(k,) * len(doubtful) for k in range(max(map(len, groups), default=0))]
    choices += product(*map(range, map(len, doubtful))) if len(doubtful) == 2 else ()
    has_faint = len({options[0].notation.is_faint for options in groups.values()}) == 2
    seen: set[tuple[str, ...]] = {()}
    for choice, skips in product(choices[:_MAX_SPELLINGS], (False, True)[: 1 + has_faint]):
        ranks = dict(zip(doubtful, choice, strict=True))

        def choose(
            options: list[Match], ranks: dict[tuple[str, ...], int] = ranks, skips: bool = skips
        ) -> Match | None:
            match = options[min(ranks.get(_names(options), 0), len(options) - 1)]
            return None if skips and match.notation.is_faint else match

        spelling = _Speller(choose, taken, values, parameters).spelling(tokens)
        if spelling.names not in seen:
            seen.add(spelling.names)
            yield spelling


def _names(options: list[Match]) -> tuple[str, ...]:
    return tuple(match.notation.function.name for match in options)


def _sign(text: str, start: int, end: int) -> Token:
    return Token(text, start, end, SIGN, 0, {"(": 1, "{": 1, ")": -1, "}": -1}.get(text, 0))


@dataclass(slots=True)
class _Speller:
    choose: Choose | None
    taken: Container[str]
    values: Container[str] | None
    """None where the functions are declared, and so no letter can be a factor."""
    parameters: frozenset[str] | None = None
    """Those of the functions in the formula, which decide whether a companion is read."""
    chosen: tuple[Match, ...] = ()
    has_euler: bool = False
    """Whether the formula is of a kind in which γ is Euler's constant."""

    def spelling(self, tokens: Tokens) -> Spelling:
        texts = {token.text for token in tokens}
        if self.choose is None and texts.isdisjoint(_WRONSKIANS):
            return Spelling(list(tokens), (), True)
        has_logarithm = not texts.isdisjoint((upright("ln"), upright("log")))
        self.has_euler = bool(
            self.parameters or texts & _POLES or (has_logarithm and texts & _LIMITS)
        )
        spelt = self.spelt(tokens)
        names = dict.fromkeys(match.notation.function.name for match in self.chosen)
        return Spelling(spelt, tuple(names), all(m.notation.is_faint for m in self.chosen))

    def spelt(self, tokens: Tokens) -> list[Token]:
        result: list[Token] = []
        k = 0
        while k < len(tokens):
            is_head = tokens[k].text not in _NO_HEADS and not (
                k and tokens[k - 1].text in ("^", "_")
            )
            found = self._wronskian(tokens, k) or self._function(tokens, k) if is_head else None
            part, k = found or ([tokens[k]], k + 1)
            result += part
        return result

    def _function(self, tokens: Tokens, k: int) -> tuple[list[Token], int] | None:
        if self.choose is None:
            return None
        written = written_at(tokens, k)
        if (
            written
            and written.head == r"\gamma"
            and not written.inside
            and self.values is not None
            and not self.has_euler
        ):
            return None
        if written is None or written.key in self.taken or not self._is_candidate(written):
            return None
        factors = _factors(written)
        options = [[m for m in matches(part) if self._is_open(m)] for part in factors]
        chosen = [match for found in options if found and (match := self.choose(found))]
        if len(chosen) < len(factors):
            return None
        self.chosen += tuple(chosen)
        first, last = tokens[k], tokens[chosen[0].end - 1]
        spelt = [token for match in chosen for token in self._call(match, first, last)]
        if chosen[1:]:
            spelt = [_sign("(", first.start, first.start), *spelt, _sign(")", last.end, last.end)]
        return spelt, chosen[0].end

    def _is_candidate(self, written: Written) -> bool:
        """Most letters are ruled out before the special functions are loaded."""
        if op := OPERATOR_WORDS.get(word_of(written.head)):
            return op == "deviation" and bool(pieces(written.inside, ",|")[1])  # Jacobi's sd(u, k)
        if self.values is None or self.parameters:
            return True
        if not written.inside:
            return written.head == r"\gamma" or (bool(written.below) and written.head in "BCEH")
        is_plain = not (written.below or written.above or word_of(written.head)[1:])
        may_be_factor = is_plain and not pieces(written.inside, ",;")[1]
        return not (may_be_factor and written.key in self.values)

    def _is_open(self, match: Match) -> bool:
        notation = match.notation
        if notation.is_companion and self.parameters is not None:
            return self.parameters.issuperset(notation.function.parameters.split())
        return True

    def _call(self, match: Match, first: Token, last: Token) -> list[Token]:
        start, end, function = first.start, last.end, match.notation.function
        if not function.arity:  # the parser has a spelling of its own for the one constant
            call = [token._replace(start=start, end=first.end) for token in tokenize(_EULER)]
            power = [_sign("^", end, end), _sign("{", end, end), *match.power, _sign("}", end, end)]
            return call + power * bool(match.power)
        call = [Token(upright(function.words.split()[0]), start, first.end, NAME, first.gap)]
        call += [_sign("'", start, start)] * match.primes
        for k, argument in enumerate(match.arguments):
            if k in match.notation.implied:
                argument = [token._replace(start=end, end=end) for token in argument]
            else:
                argument = self.spelt(argument)
            call += [_sign("," if k else "(", start, start), *argument]
        if not match.power:
            return [*call, _sign(")", last.start, end)]
        closing = [_sign(text, end, end) for text in "))^{"]
        opening = _sign("(", start, start)._replace(gap=first.gap)
        return [opening, *call, *closing, *match.power, _sign("}", last.start, end)]

    def _wronskian(self, tokens: Tokens, k: int) -> tuple[list[Token], int] | None:
        r"""`\mathscr{W}\{f(z), g(z)\}` is f g' - g f', in the one of z, x and t that both hold."""
        if tokens[k].text not in _WRONSKIANS or tokens[k].text in self.taken:
            return None
        end = (
            group_end(tokens, k + 1)
            if tokens[k + 1 :][:1] and tokens[k + 1].text == r"\{"
            else None
        )
        sides = pieces(tokens[k + 2 : end - 1], ",")[0] if end else []
        shared = [v for v in "zxt" if all(v in [t.text for t in side] for side in sides)]
        if not end or len(sides) != 2 or not shared:
            return None
        start, last = tokens[k].start, tokens[end - 1]
        f, g = map(self.spelt, sides)
        variable = [Token(shared[0], start, start, NAME)]
        parts = {"f": f, "g": g, "v": variable}
        template = r"( ( f ) \cdot ( \partial _ v ( g ) ) - ( g ) \cdot ( \partial _ v ( f ) )"
        spelt = [
            t for text in template.split() for t in parts.get(text, [_sign(text, start, start)])
        ]
        return [*spelt, _sign(")", last.start, last.end)], end


def _factors(written: Written) -> list[Written]:
    """`(a, b; q)_n` is the product of `(a; q)_n` and `(b; q)_n`."""
    parts, signs = pieces(written.inside, ",;")
    if written.head != BRACKETED or signs[-1:] != [";"] or ";" in signs[:-1]:
        return [written]
    base = [Token(";", 0, 0), *parts[-1]]
    return [replace(written, inside=[*part, *base]) for part in parts[:-1]]
