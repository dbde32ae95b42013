"""LaTeX to MathML, for display only. Any text converts, and none of it can become markup."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

from . import glyphs

_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[a-zA-Z*]*\}|\\[a-zA-Z]+|\\.|\d+(?:\.\d+)?|:=|\s+|.", re.S
)
_PLAIN_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]+")
_TEXT = re.compile(r"\\(text(rm|normal|bf|it|tt|sf|sc|up)?|mbox|hbox)")
_TEXT_ESCAPE = re.compile(
    r"\\(?:textbackslash(?:\{\})?|textascii(?:tilde|circum)(?:\{\})?|\W|_)|[{}]"
)
_SIZES = {"big": "1.2", "Big": "1.8", "bigg": "2.4", "Bigg": "3"}
_SIZED = {f"\\{name}{side}": em for name, em in _SIZES.items() for side in ("", "l", "r", "m")}
_FUNCTIONS = """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log ln lg exp det
    dim ker deg gcd arg Pr tr"""
_WITH_LIMITS = "lim limsup liminf max min sup inf argmax argmin"
_SILENT = """displaystyle textstyle scriptstyle limits nolimits nonumber notag mathop mathrel
    mathbin mathord hline allowbreak boxed ensuremath"""
_DELIMITERS = {
    "pmatrix": "()",
    "bmatrix": "[]",
    "Bmatrix": "{}",
    "vmatrix": "||",
    "Vmatrix": "‖‖",
    "cases": "{",
    "dcases": "{",
}
_ENDS_CELL = frozenset({"}", "&", "\\\\", "\\right", "\\end", ""})
_SIGNS = frozenset(f"<mo>{sign}</mo>" for sign in "−+±∓")
_FIXED = '<mo stretchy="false">'
_OPENING = frozenset(f"{_FIXED}{bracket}</mo>" for bracket in "([{⟨⌊⌈")
_NAME = '<mi class="f">'
_THIN = '<mspace width=".17em"></mspace>'
_PRIME = "<mi>′</mi>"
_MAX_DEPTH = 60

_LEAVES = {
    **{name: f"<mi>{glyph}</mi>" for name, glyph in glyphs.LETTERS.items()},
    **{name: f'<mi mathvariant="normal">{escape(g)}</mi>' for name, g in glyphs.UPRIGHT.items()},
    **{name: f"<mo>{escape(glyph)}</mo>" for name, glyph in glyphs.OPERATORS.items()},
    **{name: f"<mo>{g}</mo>" for name, g in (glyphs.BIG_OPERATORS | glyphs.INTEGRALS).items()},
    **{
        name: f'<mi mathvariant="normal">{g}</mi>' if g in "|‖/" else f"{_FIXED}{g}</mo>"
        for name, g in glyphs.FENCES.items()
    },
    **{name: f'<mspace width="{em}em"></mspace>' for name, em in glyphs.SPACES.items()},
    **{f"\\{name}": f"{_NAME}{name}</mi>" for name in _FUNCTIONS.split()},
    **{f"\\{name}": f'<mo movablelimits="true">{name}</mo>' for name in _WITH_LIMITS.split()},
    **{f"\\{name}": "" for name in _SILENT.split()},
    "-": "<mo>−</mo>",
    "*": "<mo>∗</mo>",
    ":=": "<mo>≔</mo>",
    "'": _PRIME,
}
_STACKED = frozenset(
    [
        *glyphs.BIG_OPERATORS,
        *(f"\\{n}" for n in _WITH_LIMITS.split()),
        "\\underbrace",
        "\\overbrace",
    ]
)


class _TooDeep(Exception):
    pass


@lru_cache(maxsize=4096)
def typeset(latex: str, display: bool = False) -> str:
    """A `math` element. A long formula can wrap, since each top-level relation starts a new one."""
    try:
        nodes = _Converter(latex).everything()
    except _TooDeep:
        return f"<code>{escape(latex)}</code>"
    opening = '<math displaystyle="true">' if display else "<math>"
    parts: list[list[str]] = [[]]
    for node in nodes:
        if display and len(nodes) > 12 and node in ("<mo>=</mo>", "<mo>+</mo>") and parts[-1]:
            parts.append(["<mrow></mrow>"])
        parts[-1].append(node)
    return "<wbr>".join(f"{opening}{''.join(part)}</math>" for part in parts)


def _row(nodes: list[str]) -> str:
    return nodes[0] if len(nodes) == 1 else f"<mrow>{''.join(nodes)}</mrow>"


def _stretchy(glyph: str) -> str:
    return f'<mo stretchy="true" lspace="0" rspace="0">{escape(glyph)}</mo>' if glyph else ""


def _unescaped(match: re.Match[str]) -> str:
    names = {"\\textb": "\\", "\\textasciit": "~", "\\textasciic": "^", "\\,": " ", "\\;": " "}
    return next((c for name, c in names.items() if match[0].startswith(name)), match[0][1:])


class _Converter:
    def __init__(self, latex: str) -> None:
        self._tokens: list[str] = _TOKEN.findall(latex)[::-1]
        self._font = ""
        self._depth = 0

    def everything(self) -> list[str]:
        nodes = self._sequence()
        while self._tokens:  # a closing token that nothing opened
            stray = self._tokens.pop()
            nodes += ["<mtext>}</mtext>"] * (stray == "}") + self._sequence()
        return nodes

    def _peek(self) -> str:
        tokens = self._tokens
        while tokens and tokens[-1].isspace():
            tokens.pop()
        return tokens[-1] if tokens else ""

    def _take(self) -> str:
        return self._tokens.pop() if self._peek() else ""

    def _accept(self, token: str) -> bool:
        return self._peek() == token and bool(self._tokens.pop())

    def _sequence(self, until: str = "") -> list[str]:
        nodes: list[str] = []
        font = self._font
        while (token := self._peek()) not in _ENDS_CELL and token != until:
            if token.startswith("\\end{"):
                break
            if self._accept("\\over"):
                nodes = [f"<mfrac>{_row(nodes)}{_row(self._argument_to_end())}</mfrac>"]
                continue
            base = "<mrow></mrow>" if token in "^_" else self._atom()
            node = self._scripts(base, token in _STACKED)
            if node in _SIGNS and nodes and (nodes[-1].startswith("<mo>") or nodes[-1] in _OPENING):
                node = node.replace("<mo>", '<mo form="prefix">')
            if base.startswith(_NAME):
                after_operand = bool(nodes) and not nodes[-1].startswith("<mo")
                nodes += [_THIN] * after_operand + [node] + [_THIN] * (self._peek() not in "([")
            elif node:
                nodes.append(node)
        self._font = font
        return nodes

    def _argument_to_end(self) -> list[str]:
        self._descend()
        nodes = self._sequence()
        self._depth -= 1
        return nodes

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise _TooDeep

    def _scripts(self, base: str, stacked: bool) -> str:
        below: list[str] = []
        above: list[str] = []
        while (token := self._peek()) in ("_", "^", "'", "\\limits", "\\nolimits"):
            self._tokens.pop()
            if token == "'":
                base = f"<mrow>{base}{_PRIME}</mrow>"
            elif token in "_^":
                (below if token == "_" else above).append(self._argument())
        if not below and not above:
            return base
        tags = ("munder", "mover", "munderover") if stacked else ("msub", "msup", "msubsup")
        tag = tags[2 if below and above else 1 if above else 0]
        return f"<{tag}>{base or _row([])}{''.join(_row(s) for s in (below, above) if s)}</{tag}>"

    def _argument(self) -> str:
        token = self._peek()
        if token in _ENDS_CELL:
            return "<mrow></mrow>"
        if token[0].isdigit() and len(token) > 1:  # \frac12
            self._tokens[-1:] = [token[1:], token[0]]
        return self._atom() or "<mrow></mrow>"

    def _raw_argument(self) -> str:
        if not self._accept("{"):
            return self._take()
        depth, text = 1, []
        while self._tokens:
            token = self._tokens.pop()
            depth += (token == "{") - (token == "}")
            if not depth:
                break
            text.append(token)
        return "".join(text)

    def _atom(self) -> str:
        token = self._tokens.pop()
        if self._font and (letter := glyphs.LETTERS.get(token) or glyphs.UPRIGHT.get(token)):
            return self._letters(letter)
        if (leaf := _LEAVES.get(token)) is not None:
            return leaf
        if token[0].isdigit() and not self._font:
            return f"<mn>{token}</mn>"
        if token[0].isalnum():
            return self._letters(token) if self._font else f"<mi>{token}</mi>"
        if token != "{" and token[0] != "\\":
            return f"<mo>{escape(token)}</mo>"
        self._descend()
        node = self._group() if token == "{" else self._command(token)
        self._depth -= 1
        return node

    def _letters(self, text: str) -> str:
        shown = "".join(glyphs.styled(character, self._font) for character in text)
        return f'<mi mathvariant="normal">{escape(shown)}</mi>'

    def _group(self) -> str:
        rows = self._rows()
        self._accept("}")
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else _table(rows, "stack")

    def _rows(self) -> list[list[str]]:
        rows = [[_row(self._sequence())]]
        while self._peek() in ("&", "\\\\"):
            if self._take() != "&":
                rows.append([])
            rows[-1].append(_row(self._sequence()))
        return rows[:-1] if len(rows) > 1 and rows[-1] == [_row([])] else rows

    def _delimiter(self) -> str:
        token = self._take()
        return glyphs.FENCES.get(token) or {"<": "⟨", ">": "⟩", "\\mid": "|"}.get(token, "")

    def _command(self, name: str) -> str:
        if name in ("\\frac", "\\dfrac", "\\tfrac", "\\cfrac"):
            return f"<mfrac>{self._argument()}{self._argument()}</mfrac>"
        if name == "\\left":
            nodes = [_stretchy(self._delimiter()), *self._sequence()]
            closing = self._delimiter() if self._accept("\\right") else ""
            return f"<mrow>{''.join(nodes)}{_stretchy(closing)}</mrow>"
        if name in glyphs.FONTS or name == "\\operatorname":
            return self._in_font(name)
        if _TEXT.fullmatch(name):
            return self._text()
        if name in glyphs.ACCENTS:
            wide = "true" if name.startswith(("\\over", "\\wide")) else "false"
            mark = f'<mo stretchy="{wide}">{glyphs.ACCENTS[name]}</mo>'
            return f'<mover accent="true">{self._argument()}{mark}</mover>'
        if name in glyphs.UNDER_ACCENTS:
            return f"<munder>{self._argument()}{_stretchy(glyphs.UNDER_ACCENTS[name])}</munder>"
        if name == "\\sqrt":
            if not self._accept("["):
                return f"<msqrt>{self._argument()}</msqrt>"
            degree = _row(self._sequence(until="]"))
            self._accept("]")
            return f"<mroot>{self._argument()}{degree}</mroot>"
        if name in ("\\binom", "\\dbinom", "\\tbinom"):
            pair = f'<mfrac linethickness="0">{self._argument()}{self._argument()}</mfrac>'
            return f"<mrow>{_stretchy('(')}{pair}{_stretchy(')')}</mrow>"
        if name in ("\\overset", "\\stackrel", "\\underset"):
            tag, mark = "munder" if name == "\\underset" else "mover", self._argument()
            return f"<{tag}>{self._argument()}{mark}</{tag}>"
        if name in _SIZED:
            size = f'minsize="{_SIZED[name]}em" maxsize="{_SIZED[name]}em"'
            return _stretchy(self._delimiter()).replace("<mo", f'<mo symmetric="true" {size}', 1)
        if name == "\\middle":
            return _stretchy(self._delimiter())
        if name == "\\substack":
            return self._argument()
        if name == "\\not":
            return self._argument().replace("</mo>", "\u0338</mo>", 1)
        if name.startswith("\\begin") and name.endswith("}"):
            return self._environment(name.partition("{")[2].rstrip("*}"))
        return f'<mtext class="unknown">{escape(name)}</mtext>'

    def _in_font(self, name: str) -> str:
        if name in ("\\rm", "\\bf", "\\cal"):
            self._font = glyphs.FONTS[name]
            return ""
        if name in ("\\operatorname", "\\mathrm"):
            self._accept("*")
            raw = self._raw_argument()
            if _PLAIN_WORD.fullmatch(raw):
                return f"{_NAME}{raw}</mi>"
            self._tokens += ["}", *_TOKEN.findall(raw)[::-1], "{"]
        outer, self._font = self._font, glyphs.FONTS.get(name, "ROMAN")
        node = self._argument()
        self._font = outer
        return node

    def _text(self) -> str:
        nodes = []
        for position, part in enumerate(re.split(r"(?<!\\)\$", self._raw_argument())):
            if position % 2:
                self._tokens += ["}", *_TOKEN.findall(part)[::-1], "{"]
                nodes.append(self._atom())
            elif part:
                words = escape(_TEXT_ESCAPE.sub(_unescaped, part))
                nodes.append(f"<mtext>{re.sub('^ | $', '&nbsp;', words)}</mtext>")
        return _row(nodes)

    def _environment(self, name: str) -> str:
        if name in ("array", "alignedat", "subarray"):
            self._raw_argument()
        table = _table(self._rows(), "cases" if name.endswith("cases") else "grid")
        if self._peek().startswith("\\end"):
            self._tokens.pop()
        delimiters = _DELIMITERS.get(name, "")
        return f"<mrow>{_stretchy(delimiters[:1])}{table}{_stretchy(delimiters[1:])}</mrow>"


def _table(rows: list[list[str]], kind: str) -> str:
    body = "".join(f"<mtr><mtd>{'</mtd><mtd>'.join(row)}</mtd></mtr>" for row in rows)
    return f'<mtable class="{kind}">{body}</mtable>'
