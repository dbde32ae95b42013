"""LaTeX as tokens. What only affects the look is dropped, and each symbol gets one spelling."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from ..names import LETTERS
from . import braces
from . import spellings as known
from .characters import Lexeme, lexemes
from .dirac import dirac_bars
from .errors import Unreadable
from .limits import MAX_CHARACTERS, MAX_NESTING, TOO_DEEP
from .scanner import STEPS, Scanner
from .token_types import (
    DIGIT,
    NAME,
    SIGN,
    TABLES,
    THIN,
    WIDE,
    WORD,
    Token,
    spelled,
    upright,
    word_of,
)

__all__ = [
    "DIGIT", "NAME", "TABLES", "WIDE", "WORD", "Token", "spelled", "tokenize", "upright", "word_of",
]  # fmt: skip

_NEVER_PRODUCTS = frozenset({"sin", "cos", "tan", "log", "exp", "det", "lim", "max", "min"})
_SIDED_BARS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert"), "<": (r"\langle",) * 2,
               ">": (r"\rangle",) * 2}  # fmt: skip
_BIG_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_ROUND_FRACTION = re.compile(r"\s*(\{\(\}\s*\{\)\}|\(\))\s*\{0[0. ]*pt\}\s*\{\d?\}")


def tokenize(text: str) -> list[Token]:
    return list(_tokens(text))


@lru_cache(maxsize=64)
def _tokens(text: str) -> list[Token]:
    """One step is read for its types, as a claim, and for its conditions, in quick succession."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"the formula is longer than {MAX_CHARACTERS:,} characters")
    pieces, depth = lexemes(text), 0
    for piece, start, end in pieces if len(pieces) > MAX_NESTING else ():
        depth = max(depth + STEPS.get(piece, 0), 0)
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP, text, (start, end))
    tokens = _Tokenizer(text, pieces, 0).run()
    texts = [token.text for token in tokens]
    if r"\rangle" in texts or r"\langle" in texts:
        for k, bar in dirac_bars(texts, [token.step for token in tokens]).items():
            tokens[k] = tokens[k]._replace(text=bar, step=STEPS[bar])
    return tokens


class _Tokenizer(Scanner):
    def run(self) -> list[Token]:
        while self.position < len(self.pieces):
            piece, start, end = self.pieces[self.position]
            self.position += 1
            if piece[0] == "\\":
                self.command(piece, start, end)
            elif piece.isalpha() and piece.isascii():
                self.letters(piece, start, end)
            elif piece == "{" and self.peek() in known.FONT_SWITCHES:
                self.position -= 1
                (switch, _, first), *inside = self.argument()
                self.styled(switch, inside, start, first)
            elif piece == "}":
                self.close_brace(start, end)
            elif piece == "{" and self.at_prescript():
                self.position += 1
                self.emit(known.PRESCRIPT, start, self.end)
            elif piece == "~":
                self.gap = max(self.gap, THIN)
            else:
                self.emit(piece, start, end, DIGIT if "0" <= piece <= "9" else SIGN)
        return self.tokens

    @cached_property
    def typed(self) -> set[str]:
        return {piece for piece, _, _ in self.pieces}

    def has_range(self) -> bool:
        """Whether `_{i=` follows."""
        ahead = [piece for piece, _, _ in self.pieces[self.position : self.position + 4]]
        return ahead[:2] + ahead[3:] == ["_", "{", "="]

    def close_brace(self, start: int, end: int) -> None:
        tokens, first = self.tokens, braces.opening_brace(self.tokens)
        if first == len(tokens) - 2 and tokens[-1].kind == NAME:  # macros leave these round names
            name, opening = tokens.pop(), tokens.pop()
            tokens.append(Token(name.text, opening.start, end, NAME, opening.gap))
        elif first is not None and braces.is_idle(tokens, first, self.peek()):
            del tokens[first]
        else:
            self.emit("}", start, end)

    def at_prescript(self) -> bool:
        r"""After a `{`: whether `{}_2F_1` begins here, and no further script of what is before."""
        ahead = [piece for piece, _, _ in self.pieces[self.position : self.position + 16]]
        if ahead[:2] not in (["}", "_"], ["}", "^"]):
            return False
        last = self.tokens[-1] if self.tokens else None
        follows_operand = last and (last.kind != SIGN or last.step < 0 or last.text == "!")
        is_series = re.match(r"\}_(\w|\{[^{}]*\})\{?(F|\\phi|\\psi)\}?_", "".join(ahead))
        return bool(is_series) or not follows_operand

    def letters(self, run: str, start: int, end: int) -> None:
        if len(run) > 1:
            bracket = self.peek() in ("(", "[", r"\left")
            spaced = not (self.text[start - 1 : start].strip() or self.text[end : end + 1].strip())
            if run in known.PLAIN_KEYWORDS or (run in ("if", "or") and spaced):
                return self.emit(run, start, end, WORD)
            if run in LETTERS and (len(run) > 3 or run == "pi"):
                return self.emit("\\" + run, start, end, NAME)
            function = run in _NEVER_PRODUCTS or (bracket and run in known.FUNCTION_WORDS)
            spelled = len(run) > 4 and run[1:].islower() and list(run) != sorted(run)
            is_acronym = run in known.ACRONYMS or (run == "SS" and self.peek() == "_")
            if function or is_acronym or (spelled and set(run) & set("aeou")):
                return self.emit(upright(run), start, end, NAME)
        for k, letter in enumerate(run):
            self.emit(letter, start + k, end if len(run) == 1 else start + k + 1, NAME)

    def command(self, name: str, start: int, end: int) -> None:
        if name in _BIG_LETTERS and self.has_range():
            self.emit(_BIG_LETTERS[name], start, end)
        elif name[1:] in LETTERS:
            self.emit(name, start, end, NAME)
        elif name in known.SIZES:
            self.sized(name, start)
        elif (
            name[1:] in known.FUNCTION_WORDS
            and name not in known.FENCE_COMMANDS
            and name != r"\sqrt"
        ):
            self.emit(upright(name[1:]), start, end, NAME)
        elif name in known.THIN_SPACES or name in known.WIDE_SPACES:
            self.gap = max(self.gap, WIDE if name in known.WIDE_SPACES else THIN)
        elif name in known.FONTS or name in known.UPRIGHT_FONTS or name in known.TEXT_FONTS:
            self.position += self.peek() == "*"
            first = self.end + (self.peek() == "{")
            self.styled(name, self.argument(), start, first)
        elif name in known.ACCENTS:
            self.accented(known.ACCENTS[name], start, end)
        elif name in known.INVISIBLE_WITH_ARGUMENT:
            self.position += self.peek() == "*"
            self.argument()
            self.gap = max(self.gap, WIDE * (name == r"\hspace"))
        elif name == r"\boxed":
            self.pieces[self.position : self.position] = self.argument()
        elif name not in known.INVISIBLE:
            self.rare_command(name, start, end)

    def rare_command(self, name: str, start: int, end: int) -> None:
        if name in (r"\begin", r"\end"):
            self.environment(name, start)
        elif name in (r"\underbrace", r"\overbrace"):
            inside = self.inner(self.argument())
            if self.peek() == ("_" if name == r"\underbrace" else "^"):
                self.position += 1
                if self.argument()[:1] and self.pieces[self.position - 1][0] in known.TEXT_FONTS:
                    self.argument()
            if inside and inside[0].text in ("+", "-") and self.tokens:
                self.tokens += inside  # the sign is that of a term of the sum round it
            else:
                self.wrap(inside, start)
        elif name in (r"\overset", r"\stackrel", r"\underset"):
            self.annotated(name, start)
        elif name in known.FENCE_COMMANDS:
            self.position += self.peek() == "*"
            self.wrap(self.inner(self.argument()), start, *known.FENCE_COMMANDS[name])
        elif name == r"\not" and self.peek() in known.NEGATED:
            self.emit(known.NEGATED[self.argument()[0][0]], start, self.end)
        elif name == r"\perp" and self.tokens and self.tokens[-1].text == name:
            self.tokens[-1] = self.tokens[-1]._replace(end=end)
        elif name in (r"\lg", r"\sinc", r"\rank", r"\argmin", r"\argmax"):
            self.emit(upright(name[1:]), start, end, NAME)
        elif name in (r"\iint", r"\iiint"):
            self.repeated_integral(name.count("i"), start, end)
        elif name == r"\genfrac" and (round_ := _ROUND_FRACTION.match(self.text, end)):
            while self.peek() and self.end < round_.end():
                self.position += 1
            self.emit(r"\binom", start, self.end)
        elif name == r"\xrightarrow":
            self.arrow(start)
        elif name in (r"\dv", r"\pdv", r"\diffp"):
            self.derivative(r"\dd" if name == r"\dv" else r"\partial", start, end)
        elif name in (r"\dd", r"\dif"):
            self.emit(upright("d"), start, end, NAME)
        elif name == "\\\\" and (
            skip := re.match(r"\[[-\d. ]+(pt|em|ex|mm|cm)\]", self.text[end : end + 20])
        ):
            while self.peek() and self.end < end + skip.end():
                self.position += 1
            self.emit(name, start, self.end)
        elif name[1:-1] in LETTERS and name[-1] in self.typed:
            # A lost space, as in `\piz`, where z is a symbol of this formula.
            self.emit(name[:-1], start, end - 1, NAME)
            self.emit(name[-1], end - 1, end, NAME)
        else:
            self.emit(name, start, end)

    def repeated_integral(self, count: int, start: int, end: int) -> None:
        r"""`\iint_{[0,1]^2}` as two integrals over `[0,1]`."""
        self.position += self.peek() == r"\limits"
        below = []
        if self.peek() == "_":
            back, self.position = self.position, self.position + 1
            below = self.argument()
            power = [piece for piece, _, _ in below[-4:] if piece not in "{}"][-2:]
            if power != ["^", str(count)]:
                self.position = back
                return self.emit(rf"\{'i' * count}nt", start, end)
            del below[max(k for k, piece in enumerate(below) if piece[0] == "^") :]
        for _ in range(count):
            self.emit(r"\int", start, end)
            if below:
                self.emit("_", end, end)
                self.wrap(self.inner(below), end)

    def arrow(self, start: int) -> None:
        r"""`\xrightarrow{n \to \infty}`, whose note may also stand below it."""
        rest = [piece for piece, _, _ in self.pieces[self.position :]]
        count = rest.index("]") + 1 if rest[:1] == ["["] and "]" in rest else 0
        below = self.pieces[self.position : self.position + count][1:-1]
        self.position += count
        self.noted_arrow(below + self.argument(), start)

    def noted_arrow(self, note: list[Lexeme], start: int) -> None:
        """The limit becomes the arrow's subscript."""
        self.emit(r"\to", start, start)
        self.emit("_", start, start)
        self.wrap(self.inner(note), start)

    def derivative(self, sign: str, start: int, end: int) -> None:
        r"""The physics package's `\dv{x}`, `\dv[2]{f}{x}` and `\pdv{f}{x}{y}`."""
        order: list[Lexeme] = []
        if [piece for piece, _, _ in self.pieces[self.position :][:3:2]] == ["[", "]"]:
            order = [("^", end, end), self.pieces[self.position + 1]]
            self.position += 3
        groups = [self.argument()]
        while self.peek() == "{" and len(groups) < 2 + (sign == r"\partial"):
            groups.append(self.argument())
        top, *variables = groups if groups[1:] else [[], *groups]
        d = (sign, end, end)
        count = [("^", end, end), ("2", end, end)] if variables[1:] else order
        self.emit(r"\frac", start, end)
        self.wrap(self.inner([d, *count, *top]), end)
        self.wrap(self.inner([piece for x in variables for piece in (d, *x, *order)]), end)

    def sized(self, size: str, start: int) -> None:
        """A bracket's token begins at its `\\left`, so that spans cover both."""
        braced = [piece for piece, _, _ in self.pieces[self.position : self.position + 3 : 2]]
        is_given = self.peek() not in ("{", "") or braced == ["{", "}"]
        bracket = next((piece for piece, _, _ in self.argument()), ".") if is_given else "."
        opens, closes = size.endswith(("left", "l")), size.endswith(("right", "r"))
        if bracket == "." and closes and self.ends_cases():
            self.emit(r"\}", start, self.end)
        elif bracket == ".":
            # `\right.` and a later `\left.` carry a bracket over a line break.
            if opens and not self.split_bracket:
                self.emit(r"\left.", start, self.end)
            self.split_bracket = closes
        else:
            sided = bracket in _SIDED_BARS and (opens or closes)
            self.emit(_SIDED_BARS[bracket][closes] if sided else bracket, start, self.end)

    def ends_cases(self) -> bool:
        texts = [token.text for token in self.tokens]
        opening = "".join(texts[-1:]).replace(r"\end", r"\begin")
        return opening in TABLES and (r"\{", opening) in pairwise(texts)

    def environment(self, command: str, start: int) -> None:
        name = "".join(piece for piece, _, _ in self.argument()).rstrip("*")
        after_brace = command == r"\begin" and self.tokens and self.tokens[-1].text == r"\{"
        if name == "aligned" and after_brace:
            name, self.in_cases = "cases", True
        elif name == "aligned" and self.in_cases:
            name, self.in_cases = "cases", False
        if command == r"\begin" and name in ("array", "subarray", "alignat", "alignedat"):
            self.argument()
        self.emit(f"{command}{{{name}}}", start, self.end, step=STEPS[command])

    def annotated(self, command: str, start: int) -> None:
        note, inside = self.argument(), self.inner(self.argument())
        said = "".join(
            p for p, _, _ in note if p.isalpha() or p in (r"\Delta", r"\triangle")
        ).lower()
        sign = inside[0].text if len(inside) == 1 else ""
        joined = "".join(word_of(token.text) or " " for token in inside)
        sign = upright(joined) if joined in ("argmin", "argmax") else sign
        if command == r"\underset" and (joined in known.OPERATOR_WORDS or joined[:4] == "argm"):
            self.emit(sign, start, start, NAME)
            self.emit("_", start, start)
            self.wrap(self.inner(note), start)
        elif sign == r"\to":
            self.noted_arrow(note, start)
        elif sign == r"\sim":
            self.emit(r"\iid" if said in ("iid", "ind", "indep") else r"\overset", start, self.end)
        elif sign == "=" and said in ("def", r"\delta", r"\triangle"):
            self.emit(":=", start, self.end)
        elif sign in known.RELATION_SIGNS or sign in (r"\implies", r"\iff"):
            # A bare `d` means equality in distribution, where `(d)` cites a reason.
            cites = said not in ("d", "p", "law") or any(p == "(" for p, _, _ in note)
            self.emit(sign if cites else r"\overset", start, self.end)
        else:
            self.emit(r"\underset", start, self.end)  # what it stands on is lost, so it is unread
