"""The author's macros: their definitions, and their expansion with every token's line kept."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from ...core import Place, UsageError
from .pieces import DISPLAY_ENVIRONMENTS
from .stream import Stream, Token, joined, names, tokens_of

MAX_DEPTH = 64
MAX_TOKENS_IN_FORMULA = 50_000
MAX_TOKENS_IN_DOCUMENT = 5_000_000

# What the structure of a document is read from keeps its meaning, however a style file restyles it.
_FIXED = names(r"""
    \begin \end \[ \] \( \) \\ \label \tag \ref \eqref \text \left \right \frac \input \include
    \part \chapter \section \subsection \subsubsection \quad \qquad \nonumber \notag
""")
_PROGRAMMING = re.compile(r"\\(?:if(?!f$).*|If.*|expandafter|csname|futurelet|.*@.*)")
# A control word that `\let` gave a built-in meaning, which later redefinitions must not touch.
_BUILT_IN = -1
_PHYSICS = r"""
    \DeclarePairedDelimiter\abs{\lvert}{\rvert} \DeclarePairedDelimiter\norm{\lVert}{\rVert}
    \def\dd{\,\mathrm{d}} \def\Tr{\operatorname{tr}} \def\tr{\operatorname{tr}} \def\qty{}
    \def\pqty#1{(#1)} \def\bqty#1{[#1]} \def\vb{\mathbf} \def\grad{\nabla} \def\order#1{O(#1)}
"""


@dataclass(frozen=True, slots=True)
class Macro:
    body: list[Token]
    parameters: tuple[list[Token] | str, ...] = ()
    """For each: "" if it is plain, the token that ends it, or its default if it is optional."""
    prefix: tuple[str, ...] = ()
    """Tokens that follow the name in every use, as the `(` of `\\def\\f(#1)`."""
    sized: bool = False
    """It may have a star or a size, as a paired delimiter does."""


class Macros:
    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        """An environment's two ends are under `\\begin{name}` and `\\end{name}`."""
        self._switches = {"\\iftrue": True, "\\iffalse": False}
        self._branches: list[bool] = []
        """For each open conditional, whether its `\\else` branch is dead."""
        self._made = 0
        self._definers: dict[str, Callable[[Stream, str], None]] = {
            **dict.fromkeys(("\\def", "\\gdef", "\\edef", "\\xdef"), self._def),
            **dict.fromkeys(("\\newcommand", "\\renewcommand", "\\providecommand"), self._command),
            **dict.fromkeys(("\\DeclareRobustCommand", "\\newrobustcmd"), self._command),
            **dict.fromkeys(("\\NewDocumentCommand", "\\DeclareDocumentCommand"), self._xparse),
            **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), self._environment),
            "\\DeclareMathOperator": self._operator,
            "\\DeclarePairedDelimiter": self._delimiter,
            "\\DeclarePairedDelimiterX": self._delimiter,
            "\\let": self._let,
            "\\newif": self._switch,
        }

    def use_physics(self, place: Place) -> None:
        """The notation of the `physics` package."""
        self.expanded(_PHYSICS, place)
        self._definers |= dict.fromkeys(("\\dv", "\\pdv"), _derivative)

    def obey(self, token: Token, stream: Stream) -> bool:
        """Carry out a definition or a conditional, if the token starts one."""
        name = token.text
        if name in self._definers:
            self._definers[name](stream, name)
        elif self._is_conditional(name):
            known = self._switches.get(name)
            if known is not False or self._skip_branch(stream) == "\\else":
                self._branches.append(bool(known))
        elif name == "\\fi" or name == "\\else":
            if name == "\\else" and self._branches[-1:] != [True]:
                return True
            if name == "\\else":
                self._skip_branch(stream)
            del self._branches[-1:]
        elif (switch := re.sub(r"\\(.+)(true|false)$", r"\\if\1", name)) in self._switches:
            self._switches[switch] = name.endswith("true")
        else:
            return False
        return True

    def expand(self, token: Token, stream: Stream, name: str | None = None) -> int:
        """Put a macro's body in its place in the stream. Returns the number of tokens made."""
        name = name or token.text
        macro = self.table.get(name)
        if macro is None or token.depth == _BUILT_IN:
            return 0
        if token.depth >= MAX_DEPTH:
            raise UsageError(f"{stream.place(token)}: macro loop: {name} never stops expanding")
        if not all(map(stream.accept, macro.prefix)):
            return 0
        if macro.sized and not stream.accept("*"):
            stream.optional()
        arguments = {f"#{k}": _argument(p, stream) for k, p in enumerate(macro.parameters, 1)}
        made: list[Token] = []
        line = token.line
        for text, _, depth in macro.body:
            if text in arguments:
                made += arguments[text]
                line = max(line, made[-1].line) if made else line
            else:
                text = " " if text.isspace() else text.removeprefix("#" * text.startswith("##"))
                made.append(Token(text, line, depth if depth == _BUILT_IN else token.depth + 1))
        self._made += len(made) + 1
        if self._made > MAX_TOKENS_IN_DOCUMENT:
            raise _too_long(stream.place(token), name, MAX_TOKENS_IN_DOCUMENT, "document")
        stream.push(made)
        return len(made) + 1

    def formula(self, stream: Stream, ends: Callable[[Token], bool]) -> tuple[list[Token], bool]:
        """Expanded tokens, comments too, up to where `ends` says; and whether it ever did."""
        tokens: list[Token] = []
        made = 0
        while token := stream.next():
            if token.text[0] == "\\":
                if count := self.expand(token, stream, self._environment_end(token, stream)):
                    made += count
                    if made > MAX_TOKENS_IN_FORMULA:
                        place = stream.place(token)
                        raise _too_long(place, token.text, MAX_TOKENS_IN_FORMULA, "formula")
                    continue
                if self.obey(token, stream):
                    continue
            if ends(token):
                return tokens, True
            tokens.append(token)
        return tokens, False

    def expanded(self, text: str, place: Place) -> str:
        if "%" not in text and not any(
            name in self.table or name in self._definers or name == "\\iffalse"
            for name in re.findall(r"\\[A-Za-z]+|\\.", text)
        ):
            return text
        return laid_out(self.formula(Stream(text, place), lambda _: False)[0], place.line)

    def _environment_end(self, token: Token, stream: Stream) -> str | None:
        """Take the name after `\\begin` or `\\end` if the environment is the author's own."""
        if token.text not in ("\\begin", "\\end"):
            return None
        name = stream.argument()
        if (key := f"{token.text}{{{joined(name)}}}") in self.table:
            return key
        stream.push([token._replace(text="{"), *name, token._replace(text="}")])
        return None

    def _is_conditional(self, name: str) -> bool:
        ordinary = name in self.table or name in ("\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool")
        return name.startswith("\\if") and not ordinary

    def _skip_branch(self, stream: Stream) -> str:
        depth = 0
        while token := stream.next():
            if not depth and token.text in ("\\else", "\\fi"):
                return token.text
            depth += self._is_conditional(token.text) - (token.text == "\\fi")
        return ""

    def _record(self, name: str, macro: Macro) -> None:
        if name in _FIXED or not name.startswith("\\"):
            return
        if any(_PROGRAMMING.fullmatch(token.text) for token in macro.body):
            self.table.pop(name, None)  # it stays as it is, and the reader names it as unknown
        else:
            self.table[name] = macro

    def _def(self, stream: Stream, _: str) -> None:
        name = stream.visible()
        prefix: list[str] = []
        parameters: list[str] = []
        for token in stream.until("{"):
            if token.text[0] == "#":
                parameters.append("")
            elif not token.text.isspace() and parameters:
                parameters[-1] = token.text
            elif not token.text.isspace():
                prefix.append(token.text)
        body = stream.until("}")
        if name:
            self._record(name.text, Macro(body, tuple(parameters), tuple(prefix)))

    def _command(self, stream: Stream, definer: str) -> None:
        stream.accept("*")
        name, parameters, body = stream.word(), _parameters(stream), stream.argument()
        if definer != "\\providecommand" or name not in self.table:
            self._record(name, Macro(body, parameters))

    def _xparse(self, stream: Stream, _: str) -> None:
        name, signature, body = stream.word(), stream.word(), stream.argument()
        if re.fullmatch(r"(?:\s*(?:m|O\{[^{}]*\}))*", signature):
            kinds = re.findall(r"m|O\{[^{}]*\}", signature)
            parameters = tuple("" if kind == "m" else tokens_of(kind[2:-1]) for kind in kinds)
            self._record(name, Macro(body, parameters))

    def _environment(self, stream: Stream, _: str) -> None:
        stream.accept("*")
        name, parameters = stream.word(), _parameters(stream)
        opening, closing = stream.argument(), stream.argument()
        if name not in DISPLAY_ENVIRONMENTS and not name.endswith(("matrix", "cases")):
            self._record(f"\\begin{{{name}}}", Macro(opening, parameters))
            self._record(f"\\end{{{name}}}", Macro(closing))

    def _operator(self, stream: Stream, _: str) -> None:
        star = "*" * stream.accept("*")
        name = stream.word()
        self._record(name, Macro(tokens_of(f"\\operatorname{star}{{{stream.word()}}}")))

    def _delimiter(self, stream: Stream, definer: str) -> None:
        name, extended = stream.word(), definer.endswith("X")
        parameters = _parameters(stream) if extended else ("",)
        left, right = stream.word() or ".", stream.word() or "."
        inside = stream.word().replace("\\delimsize", "\\middle") if extended else "#1"
        body = tokens_of(f"\\left{left} {inside} \\right{right}")
        self._record(name, Macro(body, parameters, sized=True))

    def _let(self, stream: Stream, _: str) -> None:
        name = stream.visible()
        stream.accept("=")
        meaning = stream.visible()
        if not name or not meaning:
            return
        if meaning.text in self._switches:
            self._switches[name.text] = self._switches[meaning.text]
        elif meaning.text in ("\\relax", "\\undefined"):
            self.table.pop(name.text, None)
        else:
            built_in = Macro([meaning._replace(depth=_BUILT_IN)])
            self._record(name.text, self.table.get(meaning.text, built_in))

    def _switch(self, stream: Stream, _: str) -> None:
        self._switches[stream.word()] = False


def laid_out(tokens: list[Token], first_line: int) -> str:
    """The text of tokens without comments, each on its own line of the source."""
    lines, line = [], first_line
    for number, group in groupby((t for t in tokens if t.text[0] != "%"), lambda t: t.line):
        lines.append(("\n" * (number - line) or " ") + joined(group))
        line = max(line, number)
    return "".join(lines)


def _derivative(stream: Stream, name: str) -> None:
    r"""`\dv[2]{f}{x}`, the operator `\dv{x}`, and the mixed `\pdv{f}{x}{y}`."""
    stream.accept("*")
    order, first = joined(stream.optional() or []), stream.argument()
    parts = [joined(first)]
    while stream.peek() == "{" and len(parts) < (3 if name == "\\pdv" else 2):
        parts.append(stream.word())
    body, *variables = parts if parts[1:] else ["", *parts]
    sign = "\\partial " if name == "\\pdv" else "\\mathrm{d}"
    power = f"^{{{order}}}" if order else ""
    above = f"{sign}{'^2' if variables[1:] else power} {body}"
    below = " ".join(f"{sign}{variable}" for variable in variables) + power
    stream.push(tokens_of(f"\\frac{{{above}}}{{{below}}}", first[0].line if first else 0))


def _parameters(stream: Stream) -> tuple[list[Token] | str, ...]:
    count = joined(stream.optional() or [])
    default = stream.optional()
    plain = ("",) * (int(count) if re.fullmatch("[0-9]", count) else 0)
    return plain if default is None else (default, *plain[1:])


def _argument(parameter: list[Token] | str, stream: Stream) -> list[Token]:
    if isinstance(parameter, str):
        return stream.until(parameter) if parameter else stream.argument()
    given = stream.optional()
    return [token._replace(line=0) for token in parameter] if given is None else given


def _too_long(place: Place, name: str, limit: int, unit: str) -> UsageError:
    return UsageError(
        f"{place}: the macro {name} loops, or expands past the limit of {limit:,} tokens a {unit}"
    )
