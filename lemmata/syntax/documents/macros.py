"""Expands the author's macros as TeX does, with every token's line kept."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from ...core import Place, UsageError
from . import packages
from .conditionals import Conditionals
from .definitions import DEFINERS, FALSE, TRUE, read_def
from .meanings import BUILT_IN, Macro, Meanings, Parameter, Undecided
from .spelling import Spelling
from .stream import Stream, Token, joined, names

MAX_DEPTH = 64
MAX_TOKENS_IN_FORMULA = 250_000
MAX_TOKENS_IN_DOCUMENT = 5_000_000
_MAX_INTERNALS = 12

_INTERNAL = re.compile(r"\\(?:futurelet|.*@.*)")
_EXPANDING = names(r"\edef \xdef \expandafter \csname \detokenize")
_SETTING = re.compile(r"\\(.+)(true|false)")


@dataclass(slots=True)
class Formula:
    tokens: list[Token] = field(default_factory=list)
    """Expanded, with the comments."""
    typed: dict[str, None] = field(default_factory=dict)
    """The macros that the author typed in it."""
    fault: str | None = None
    identity: list[Token] | None = None
    """The tokens that its id is made from, if they are not the same."""


class Macros:
    def __init__(self, *, has_groups: bool = True) -> None:
        """MathJax, unlike TeX, keeps a definition past the end of its group."""
        self.meanings = Meanings()
        self._has_groups = has_groups
        self._conditionals = Conditionals(self.meanings, self._unexpandable)
        self._commands: dict[str, Callable[[Stream], None]] = {}
        self._plain_commands: set[str] = set()
        self._is_plain = self._has_run = False
        """Whether only plain macros are being expanded, and whether another has been met."""
        self._made = 0
        self._spellings: dict[tuple[int, str], Spelling] = {}

    def use_package(self, name: str, place: Place) -> None:
        stream = Stream(packages.DEFINITIONS.get(name, ""), place)
        plain = packages.PLAIN.get(name, frozenset())
        while token := stream.next():
            if token.text in DEFINERS:
                stream.push(defined := stream.argument())
                self.obey(token, stream)
                if macro := self.meanings.macro(command := joined(defined)):
                    self.meanings.define(command, replace(macro, is_plain=command in plain))
        self._commands |= packages.COMMANDS.get(name, {})
        self._plain_commands |= plain

    def identified(self, stream: Stream, read: Callable[[Stream], Formula]) -> Formula:
        """What `read` gives, with the tokens that name it. Those leave all but plain macros as they
        are typed, so that an id does not depend on how much of TeX is understood."""
        again, self._has_run = stream.copy(), False
        formula = read(stream)
        if self._has_run:
            self._is_plain = True
            try:
                formula.identity = read(again).tokens
            finally:
                self._is_plain = False
        return formula

    def _may_run(self, is_plain: bool) -> bool:
        self._has_run |= not is_plain
        return is_plain or not self._is_plain

    def obey(self, token: Token, stream: Stream, in_formula: bool = False) -> bool:
        """Carry out a definition or a conditional, if the token starts one."""
        name, meanings = token.text, self.meanings
        if name in DEFINERS:
            DEFINERS[name](meanings, stream, name)
        elif name in _EXPANDING:
            self._expand_early(token, stream)
        elif name in self._commands and meanings.get(name) is None:
            if not self._may_run(name in self._plain_commands):
                return False
            self._commands[name](stream)
        elif (setting := _SETTING.fullmatch(name)) and isinstance(
            meanings.get(f"\\if{setting[1]}"), bool | Undecided
        ):
            meanings.define(f"\\if{setting[1]}", setting[2] == "true")
        else:
            return self._conditionals.obey(token, stream, in_formula)
        return True

    def expand(self, token: Token, stream: Stream, name: str | None = None) -> int:
        """Put a macro's body in its place in the stream. Returns the number of tokens made."""
        name = name or token.text
        macro = self.meanings.macro(name)
        if macro is None or token.depth == BUILT_IN or not self.can_run(macro):
            return 0
        if not self._may_run(macro.is_plain):
            return 0
        if token.depth >= MAX_DEPTH:
            raise UsageError(f"{stream.place(token)}: macro loop: {name} never stops expanding")
        if not all(map(stream.accept, macro.prefix)):
            return 0
        if macro.sized and not stream.accept("*"):
            stream.optional()
        arguments = _arguments(macro.parameters, stream)
        for unused in arguments.keys() - {part.text for part in macro.body}:
            for part in arguments[unused]:
                stream.pass_over(part)
        made: list[Token] = []
        line = token.line
        for text, _, depth in macro.body:
            if text in arguments:
                made += arguments[text]
                line = max(line, made[-1].line) if made else line
            else:
                text = " " if text.isspace() else text.removeprefix("#" * text.startswith("##"))
                made.append(Token(text, line, depth if depth == BUILT_IN else token.depth + 1))
        self._made += len(made) + 1
        if self._made > MAX_TOKENS_IN_DOCUMENT:
            raise _too_long(stream.place(token), name, MAX_TOKENS_IN_DOCUMENT, "document")
        stream.push(made)
        return len(made) + 1

    def can_run(self, macro: Macro, known: frozenset[str] = frozenset({"\\@"})) -> bool:
        """One that calls LaTeX's internals stays as it is, and so keeps its usual meaning."""
        texts = [token.text for token in macro.body]
        internal = {text for text in texts if _INTERNAL.fullmatch(text)} - known
        if not internal:
            return True
        own = {name for definer, name in pairwise(texts) if definer in DEFINERS}
        return len(known) < _MAX_INTERNALS and all(
            self._conditionals.knows(name)
            or ((inner := self.meanings.macro(name)) and self.can_run(inner, known | internal))
            for name in internal - own
        )

    def formula(self, stream: Stream, ends: Callable[[Token], bool]) -> Formula:
        """Up to where `ends` says, or to the end of the stream."""
        formula = Formula()
        made, groups = 0, 0
        while token := stream.next():
            name = token.text
            if name[0] == "\\":
                if isinstance(self.meanings.get(name), Undecided) and name[:3] != "\\if":
                    formula.fault = f"{name} depends on a conditional that cannot be decided here"
                if count := self.expand(token, stream, self._environment_end(token, stream)):
                    made += count
                    if made > MAX_TOKENS_IN_FORMULA:
                        raise _too_long(stream.place(token), name, MAX_TOKENS_IN_FORMULA, "formula")
                    formula.typed |= {name: None} if not token.depth else {}
                    continue
                if self.obey(token, stream, in_formula=True):
                    continue
            elif name == "{" and self._has_groups:
                groups += 1
                self.meanings.begin_group()
            elif name == "}" and groups:
                groups -= 1
                self.meanings.end_group()
            if ends(token):
                break
            formula.tokens.append(token)
        for _ in range(groups):
            self.meanings.end_group()
        return formula

    def whole(self, text: str, place: Place) -> Formula:
        return self.identified(Stream(text, place), lambda s: self.formula(s, lambda _: False))

    def expanded(self, text: str, place: Place) -> str:
        return laid_out(self.whole(text, place).tokens, place.line)

    def spelling(self, name: str) -> Spelling | None:
        """What a macro expands to at present, unless that depends on its arguments."""
        macro, key = self.meanings.macro(name), (self.meanings.version, name)
        if not macro or macro.prefix or any(p.closing and not p.opening for p in macro.parameters):
            return None
        if key not in self._spellings:
            count = sum(not parameter.opening for parameter in macro.parameters)
            use = name + "".join(f"{{#{k + 1}}}" for k in range(count))
            self._spellings[key] = Spelling(name, count, ())
            if not any(token.text in DEFINERS or "\\if" in token.text for token in macro.body):
                with suppress(UsageError):
                    tokens = self.whole(use, Place("", 0)).tokens
                    texts = tuple(token.text for token in tokens if not token.text.isspace())
                    self._spellings[key] = Spelling(name, count, texts)
        return self._spellings[key]

    def _unexpandable(self, stream: Stream) -> Token | None:
        while token := stream.next():
            if token.text in ("\\detokenize", "\\csname", "\\expandafter"):
                self._expand_early(token, stream)
            elif token.text[0] != "%" and not self.expand(token, stream):
                break
        return token

    def _expand_early(self, token: Token, stream: Stream) -> None:
        if token.text == "\\detokenize":
            stream.push([token._replace(text=character) for character in stream.word()])
        elif token.text == "\\csname":
            name = joined(self._all_expanded(stream.spawn(stream.until("\\endcsname"))))
            stream.push([token._replace(text=f"\\{name}", depth=token.depth + 1)])
        elif token.text == "\\expandafter":
            first, second = stream.visible(), stream.visible()
            if second and second.text in ("\\csname", "\\else", "\\fi"):
                self.obey(second, stream)
            elif second and not self.expand(second, stream):
                stream.push([second])
            stream.push([first] if first else [])
        else:
            name, macro = read_def(stream)
            body = tuple(self._all_expanded(stream.spawn(list(macro.body))))
            self.meanings.is_global |= token.text == "\\xdef"
            self.meanings.define(name, replace(macro, body=body))

    def _all_expanded(self, stream: Stream) -> list[Token]:
        tokens = []
        while token := self._unexpandable(stream):
            tokens += stream.argument() if token.text in ("\\noexpand", "\\unexpanded") else [token]
        return tokens

    def _environment_end(self, token: Token, stream: Stream) -> str | None:
        """Take the name after `\\begin` or `\\end` if the environment is the author's own."""
        if token.text not in ("\\begin", "\\end"):
            return None
        name = stream.argument()
        macro = self.meanings.macro(key := f"{token.text}{{{joined(name)}}}")
        if macro and self.can_run(macro):
            return key
        stream.push([token._replace(text="{"), *name, token._replace(text="}")])
        return None


def laid_out(tokens: list[Token], first_line: int) -> str:
    """The text of tokens without comments, each on its own line of the source."""
    lines, line = [], first_line
    for number, group in groupby((t for t in tokens if t.text[0] != "%"), lambda t: t.line):
        lines.append(("\n" * (number - line) or " ") + joined(group))
        line = max(line, number)
    return "".join(lines)


def _arguments(parameters: tuple[Parameter, ...], stream: Stream) -> dict[str, list[Token]]:
    found = {}
    for k, parameter in enumerate(parameters):
        found[f"#{k + 1}"] = _argument(parameter, stream)
        scripts = {parameters[k - 1].opening, parameter.opening}
        if k and scripts == {"^", "_"} and stream.peek() == parameters[k - 1].opening:
            found[f"#{k}"] = _argument(parameters[k - 1], stream)  # they may come in either order
    return found


def _argument(parameter: Parameter, stream: Stream) -> list[Token]:
    is_there = not parameter.opening or stream.accept(parameter.opening)
    if parameter.is_flag:
        return [Token(TRUE if is_there else FALSE, 0)]
    if not is_there:
        return [token._replace(line=0) for token in parameter.default or ()]
    if parameter.opening == "(":
        return stream.until(parameter.closing, parameter.opening)
    return stream.until(parameter.closing) if parameter.closing else stream.argument()


def _too_long(place: Place, name: str, limit: int, unit: str) -> UsageError:
    return UsageError(
        f"{place}: the macro {name} loops, or expands past the limit of {limit:,} tokens a {unit}"
    )
