"""LaTeX as tokens. What only affects the look is dropped, and each symbol gets one spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ..names import LETTERS
from . import spellings as known
from .characters import Lexeme, lexemes
from .dirac import dirac_bars
from .errors import Unreadable
from .limits import MAX_CHARACTERS, MAX_NESTING, TOO_DEEP

NAME, DIGIT, WORD, SIGN = "name", "digit", "word", "sign"
THIN, WIDE = 1, 2
TABLES = (r"\begin{array}", r"\begin{matrix}", r"\begin{cases}")
"""What may hold the cases after a lone brace."""


class Token(NamedTuple):
    text: str
    r"""Canonical: `\leq` and `≤` are `\le`; `\sin` and `\operatorname{sin}` are `\mathrm{sin}`."""
    start: int
    end: int
    kind: str = SIGN
    gap: int = 0
    """The explicit space before it: THIN, WIDE or none."""
    step: int = 0
    """1 for an opening bracket, -1 for a closing one. Bars, which look alike, do not count."""


_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:(?:-|\\_)[A-Za-z0-9]+)*")
_TEXT_PIECE = re.compile(r"\$[^$]*\$|\\\(.*?\\\)|[^\W_](?:[\w.-]*\w)?\.?|\\[,; ]|[^\s~]")
_NESTED_FONT = re.compile(
    r"\s*(?:\\(?:operatorname\*?|text(?:up|rm|normal)?|mathrm))?\{((?:\\\w+\{)*[\w\\, ]+\}*)\}\s*"
)
_FUNCTION_WORDS = frozenset(known.OPERATOR_WORDS) | frozenset(known.STANDARD_DEFINITIONS)
_NEVER_PRODUCTS = frozenset({"sin", "cos", "tan", "log", "exp", "det", "lim", "max", "min"})
_SIDED_BARS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert"), "<": (r"\langle",) * 2,
               ">": (r"\rangle",) * 2}  # fmt: skip
_STEPS = dict.fromkeys([*known.CLOSING, r"\begin"], 1)
_STEPS |= dict.fromkeys([*known.CLOSING.values(), known.BRA_END, r"\end"], -1)
_BIG_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_TAKES_ARGUMENT = frozenset({"^", "_", r"\frac", r"\binom", r"\sqrt", r"\pmod", r"\substack"})


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"the formula is longer than {MAX_CHARACTERS:,} characters")
    pieces, depth = lexemes(text), 0
    for piece, start, end in pieces if len(pieces) > MAX_NESTING else ():
        depth = max(depth + _STEPS.get(piece, 0), 0)
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP, text, (start, end))
    tokens = _Tokenizer(text, pieces, 0).run()
    texts = [token.text for token in tokens]
    if r"\rangle" in texts or r"\langle" in texts:
        for k, bar in dirac_bars(texts, [token.step for token in tokens]).items():
            tokens[k] = tokens[k]._replace(text=bar, step=_STEPS[bar])
    return tokens


def spelled(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX, in one spelling whatever was typed."""
    pieces = [rf"\text{{ {t.text} }}" if t.kind == WORD else t.text for t in tokens]
    ends_command = (bool(re.search(r"\\[A-Za-z]+$", piece)) for piece in pieces)
    return "".join(p + " " * space for p, space in zip(pieces, ends_command, strict=True)).strip()


def upright(word: str) -> str:
    return rf"\mathrm{{{word}}}"


def word_of(name: str) -> str:
    r"""`foo` for `\mathrm{foo}`, and nothing for any other name."""
    return name[8:-1] if name.startswith(r"\mathrm{") and name.count("{") == 1 else ""


class _Tokenizer:
    def __init__(self, text: str, pieces: list[Lexeme], depth: int) -> None:
        self.text = text
        self.pieces = pieces
        self.depth = depth
        self.position = 0
        self.tokens: list[Token] = []
        self.gap = 0
        self.split_bracket = False
        self.in_cases = False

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
            elif piece == "}" and self.closes_lone_name():
                name, opening = self.tokens.pop(), self.tokens.pop()
                self.tokens.append(Token(name.text, opening.start, end, NAME, opening.gap))
            elif piece == "}" and (brace := self.idle_brace()) is not None:
                del self.tokens[brace]
            elif piece == "{" and self.at_prescript():
                self.position += 1
                self.emit(known.PRESCRIPT, start, self.end)
            elif piece == "~":
                self.gap = max(self.gap, THIN)
            else:
                self.emit(piece, start, end, DIGIT if "0" <= piece <= "9" else SIGN)
        return self.tokens

    def emit(self, text: str, start: int, end: int, kind: str = SIGN, step: int = 0) -> None:
        self.tokens.append(Token(text, start, end, kind, self.gap, _STEPS.get(text, step)))
        self.gap = 0

    @cached_property
    def spelled(self) -> set[str]:
        return {piece for piece, _, _ in self.pieces}

    def peek(self) -> str:
        return self.pieces[self.position][0] if self.position < len(self.pieces) else ""

    @property
    def end(self) -> int:
        return self.pieces[self.position - 1][2]

    def has_range(self) -> bool:
        """Whether `_{i=` follows."""
        ahead = [piece for piece, _, _ in self.pieces[self.position : self.position + 4]]
        return ahead[:2] + ahead[3:] == ["_", "{", "="]

    def closes_lone_name(self) -> bool:
        """Macros leave braces round names. Those of an argument stay."""
        if len(self.tokens) < 2 or self.tokens[-1].kind != NAME or self.tokens[-2].text != "{":
            return False
        return not self.is_argument(len(self.tokens) - 2)

    def is_argument(self, brace: int) -> bool:
        """Whether the brace at this position opens a script, or the argument of a command."""
        before = self.tokens[brace - 1].text if brace else ""
        is_unknown = before[1:].isalpha() and self.tokens[brace - 1].kind == SIGN
        if before in _TAKES_ARGUMENT or (is_unknown and before not in known.SIGNS):
            return True
        depth, k = 0, brace - 1
        while k > 0 and (depth := depth + self.tokens[k].step) < 0:
            k -= 1
        command = self.tokens[k - 1].text if k > 0 else ""
        return command in (r"\frac", r"\binom") or (command, before) == (r"\sqrt", "]")

    def idle_brace(self) -> int | None:
        r"""The brace that closes here, if it only parts a function from its argument.

        Those of `{\sin^2}x`, `{J_n}(x)` and `f{(x)}` do.
        """
        depth, outer = 0, []
        for k in range(len(self.tokens) - 1, max(len(self.tokens) - 80, -1), -1):
            depth += self.tokens[k].step
            if depth > 0:
                break
            outer += [self.tokens[k].text] * (depth == 0)
        if depth <= 0 or not outer or self.tokens[k].text != "{" or self.is_argument(k):
            return None
        if outer == ["("]:
            name = self.tokens[k - 1]
            return (
                k if k and name.kind == NAME and word_of(name.text) not in _FUNCTION_WORDS else None
            )
        name = self.tokens[k + 1]
        is_scripted = name.kind == NAME and len(outer) in (3, 5) and set(outer[1::2]) <= {"_", "^"}
        is_function = word_of(name.text) in _FUNCTION_WORDS or self.peek() in ("(", r"\left")
        return k if is_scripted and is_function and self.peek() not in ("^", "_") else None

    def at_prescript(self) -> bool:
        r"""After a `{`: whether `{}_2F_1` begins here, and no further script of what is before."""
        ahead = [piece for piece, _, _ in self.pieces[self.position : self.position + 16]]
        if ahead[:2] not in (["}", "_"], ["}", "^"]):
            return False
        last = self.tokens[-1] if self.tokens else None
        follows_operand = last and (last.kind != SIGN or last.step < 0 or last.text == "!")
        is_series = re.match(r"\}_(\w|\{[^{}]*\})\{?(F|\\phi|\\psi)\}?_", "".join(ahead))
        return bool(is_series) or not follows_operand

    def argument(self) -> list[Lexeme]:
        """The inside of the next group, or the next symbol."""
        first = self.position
        if first == len(self.pieces):
            raise Unreadable("an argument is missing", self.text, self.pieces[-1][1:])
        piece, start, end = self.pieces[first]
        if piece.isalpha() and len(piece) > 1:
            self.pieces[first : first + 1] = [
                (piece[0], start, start + 1),
                (piece[1:], start + 1, end),
            ]
        self.position += 1
        if piece in known.FONTS or piece in known.ACCENTS:
            while self.peek() in known.FONTS or self.peek() in known.ACCENTS:
                self.position += 1
            self.argument()
        if piece != "{":
            return self.pieces[first : self.position]
        depth = 1
        for k in range(self.position, len(self.pieces)):
            depth += (self.pieces[k][0] == "{") - (self.pieces[k][0] == "}")
            if not depth:
                self.position = k + 1
                return self.pieces[first + 1 : k]
        raise Unreadable("this brace is never closed", self.text, (start, end))

    def inner(self, pieces: list[Lexeme]) -> list[Token]:
        if self.depth >= MAX_NESTING:
            raise Unreadable(TOO_DEEP, self.text, self.pieces[0][1:])
        return _Tokenizer(self.text, pieces, self.depth + 1).run()

    def wrap(self, tokens: list[Token], start: int, opening: str = "{", closing: str = "}") -> None:
        """The two brackets cover all that was typed round the tokens."""
        self.emit(opening, start, tokens[0].start if tokens else start)
        self.tokens += tokens
        self.emit(closing, tokens[-1].end if tokens else self.end, self.end)

    def letters(self, run: str, start: int, end: int) -> None:
        if len(run) > 1:
            bracket = self.peek() in ("(", "[", r"\left")
            spaced = not (self.text[start - 1 : start].strip() or self.text[end : end + 1].strip())
            if run in known.PLAIN_KEYWORDS or (run in ("if", "or") and spaced):
                return self.emit(run, start, end, WORD)
            if run in LETTERS and (len(run) > 3 or run == "pi"):
                return self.emit("\\" + run, start, end, NAME)
            function = run in _NEVER_PRODUCTS or (bracket and run in _FUNCTION_WORDS)
            spelled = len(run) > 4 and run[1:].islower() and list(run) != sorted(run)
            if function or (spelled and set(run) & set("aeou")):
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
        elif name[1:] in _FUNCTION_WORDS and name not in known.FENCE_COMMANDS and name != r"\sqrt":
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
        elif name[1:-1] in LETTERS and name[-1] in self.spelled:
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
        self.emit(f"{command}{{{name}}}", start, self.end, step=_STEPS[command])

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

    def styled(self, font: str, inside: list[Lexeme], start: int, first: int) -> None:
        last = self.end - (self.pieces[self.position - 1][0] == "}")
        content = self.text[first if self.end > last else self.pieces[self.position - 1][1] : last]
        while nested := _NESTED_FONT.fullmatch(content):
            content, first = nested[1], first + nested.start(1)
        word = re.sub(r"^(\s|\\[,; ])+|(\s|\\[,; ])+$", "", content)
        word = re.sub(r"^arg(?:\s|\\[,; ])+(?=m(?:in|ax)$)", "arg", word)
        is_text, is_word = font in known.TEXT_FONTS, bool(_WORD.fullmatch(word))
        plain = is_text or font in known.UPRIGHT_FONTS
        if plain and (
            word.lower().replace(".", "") in known.KEYWORDS or (is_text and word != content)
        ):
            self.prose(content, first)
        elif plain and re.fullmatch("d[a-z]", word) and not is_text:
            self.emit(upright("d"), start, first + 1, NAME)
            self.emit(word[1], first + 1, self.end, NAME)
        elif is_word and (plain or word in _FUNCTION_WORDS or (font == r"\mathit" and word[1:])):
            initial = self.tokens[-1] if self.tokens and word in ("ar", "ov", "r") else None
            if initial and initial.text in (r"\mathbb{V}", r"\mathbb{C}", r"\mathbb{P}"):
                word, start = self.tokens.pop().text[-2] + word, initial.start
            self.emit(upright(word), start, self.end, NAME)
        elif is_text and self.tokens and self.tokens[-1].text in ("^", "_"):
            self.emit("{", start, first)
            self.prose(content, first)
            self.emit("}", last, self.end)
        elif is_text:
            self.prose(content, first)
        else:
            self.in_font(known.FONTS.get(font, r"\mathit"), self.inner(inside), start)

    def prose(self, content: str, offset: int) -> None:
        for match in _TEXT_PIECE.finditer(content):
            piece, start, end = match[0], offset + match.start(), offset + match.end()
            if len(piece) > 1 and piece.startswith(("$", r"\(")):
                margin = 1 + (piece[0] != "$")
                shift = start + margin
                found = lexemes(piece[margin:-margin])
                self.tokens += self.inner([(p, a + shift, b + shift) for p, a, b in found])
            elif piece[0].isalnum():
                self.emit(re.sub(r"[.-]", "", piece.lower()), start, end, WORD)
            elif piece not in known.THIN_SPACES and piece not in "{}":
                self.emit(piece, start, end, SIGN if piece in ",.;:()" else WORD)

    def in_font(self, font: str, tokens: list[Token], start: int) -> None:
        styled, scripts = [], 0
        for k, token in enumerate(tokens):
            scripted = scripts > 0 or (k > 0 and tokens[k - 1].text in ("^", "_"))
            scripts += scripted * ((token.text == "{") - (token.text == "}"))
            symbol = token.kind == NAME or (len(tokens) == 1 and token.text in ("0", "1"))
            if font == r"\mathbf" and len(word_of(token.text)) == 1:
                token = token._replace(text=word_of(token.text))
            if symbol and not scripted and font != r"\mathit" and not word_of(token.text):
                token = token._replace(text=_in_font(font, token.text), kind=NAME)
            styled.append(token)
        if len(styled) == 1:
            self.emit(styled[0].text, start, self.end, styled[0].kind)
        else:
            self.wrap(styled, start)

    def accented(self, accent: str, start: int, end: int) -> None:
        inside = self.inner(self.argument())
        texts = [token.text for token in inside]
        one_subscript = texts[1:2] == ["_"] and (
            len(texts) == 3 or (texts[2:3] == ["{"] and texts.count("}") == 1 and texts[-1] == "}")
        )
        if inside and inside[0].kind == NAME and (len(inside) == 1 or one_subscript):
            name = f"{accent}{{{texts[0]}}}"
            if one_subscript:
                self.wrap([inside[0]._replace(text=name), *inside[1:]], start)
            else:
                self.emit(name, start, self.end, NAME)
        else:
            self.emit(accent, start, end)
            self.wrap(inside, end)


def _in_font(font: str, name: str) -> str:
    """The font goes on the letter, inside any accent: both orders look the same."""
    accent, brace, rest = name.partition("{")
    if accent in known.ACCENTS and brace:
        return f"{accent}{{{_in_font(font, rest[:-1])}}}"
    if font == r"\mathbf" and accent in (font, r"\boldsymbol"):
        return name
    return rf"\boldsymbol{{{name}}}" if font == r"\mathbf" and name[1:] else f"{font}{{{name}}}"
