"""The pieces of a reStructuredText document, as Sphinx would print it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import Any, Literal, NamedTuple

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from ...core import Place, UsageError
from .directives import directive_in, unread_directives
from .files import find_input, read_text
from .formulas import pieces_of_formula, with_macros
from .macros import Macros
from .pieces import (
    Closing,
    Directive,
    Display,
    Label,
    Loose,
    Opening,
    Piece,
    Section,
    Unread,
    block_kind,
    plain_title,
    references_in,
)
from .prose import Prose

MAX_DEPTH = 16
# Docutils would run a directive that it knows and drop one that it does not, such as those of
# Sphinx. With its second colon changed, each is a comment that holds its own text.
_DIRECTIVE = re.compile(r"(?m)^([ \t]*(?:[-*+] +)?\.\. +[\w:+.-]+?) ?::(?=\s|$)")
_DISARMED = re.compile(r"([\w:+.-]+):\N{DAGGER}(.*)", re.DOTALL)
_OPTION = re.compile(r"(?m)^[ \t]*:([\w-]+):(?!`)(.*)$")
_CODE = re.compile(
    r"code(?:-block|-cell)?|sourcecode|literalinclude|parsed-literal|raw|plot|doctest|test\w+"
    r"|ipython|jupyter-execute|highlight|toctree|image|tikz|graphviz|auto\w+"
)
ADVICE = "write `.. audit: ...` on a line of its own, with a blank line before it"


class Part(NamedTuple):
    kind: Literal[
        "title", "words", "inline", "literal", "display", "code", "comment", "reference",
        "label", "include", "opens", "closes", "break",
    ]  # fmt: skip
    text: str
    line: int
    """Counted from 0."""
    detail: str = ""
    """A title's level, a display's label, or the argument of the directive that opens."""
    joins_previous: bool = False


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # a blemish is no reason to stop
    settings.line_length_limit = 10**8
    return settings


def parts_of(text: str) -> list[Part]:
    """What the text prints, in order, and its comments."""
    return list(_Walk(text).parts(text, 0))


class _Walk:
    def __init__(self, text: str) -> None:
        self._source, self._position, self._line = text, 0, 0
        self._math_by_default = False

    def _find(self, text: str) -> int:
        """The line of the text's next occurrence. Docutils gives lines for whole blocks only."""
        first = text.strip().partition("\n")[0].rstrip()
        if (found := self._source.find(first, self._position)) >= 0:
            self._line += self._source.count("\n", self._position, found)
            self._position = found + len(first)
        return self._line

    def parts(self, text: str, depth: int) -> Iterator[Part]:
        if depth > MAX_DEPTH:
            raise UsageError(f"directives nest past the limit of {MAX_DEPTH}")
        document = utils.new_document("", _settings())
        try:
            Parser().parse(_DIRECTIVE.sub("\\1:\N{DAGGER}", text), document)
        except RecursionError:
            raise UsageError("the text is indented too deeply to be read") from None
        yield from self._node(document, depth, 0)

    def _node(self, node: nodes.Node, depth: int, level: int) -> Iterator[Part]:
        text = node.astext()
        if isinstance(node, nodes.comment):
            yield from self._comment(text, depth)
        elif isinstance(node, nodes.title):
            yield Part("title", text, self._find(node.rawsource), str(level))
        elif isinstance(node, nodes.literal_block | nodes.doctest_block):
            yield Part("code", text.replace(":\N{DAGGER}", "::"), self._find(text.split(":")[0]))
        elif isinstance(node, nodes.math):
            yield Part("inline", text, self._find(text))
        elif isinstance(node, nodes.title_reference) and self._math_by_default:
            yield Part("inline", node.rawsource.strip("`"), self._find(node.rawsource))
        elif isinstance(node, nodes.literal | nodes.title_reference):
            yield Part("literal", text, self._find(text))
        elif isinstance(node, nodes.problematic):  # a role of Sphinx
            yield Part("reference", node.rawsource, self._line)
        elif isinstance(node, nodes.target):
            yield from (Part("label", name, self._line) for name in node["names"])
        elif isinstance(node, nodes.Text):
            yield Part("words", text, self._line)
        elif isinstance(node, nodes.system_message):
            # What docutils could not parse, such as a crooked table, may still hold displays.
            for block in node.findall(nodes.literal_block):
                if "math" in block.astext():
                    yield Part("include", "", self._find(block.astext()))
        elif isinstance(node, nodes.Element):
            if isinstance(node, nodes.paragraph):
                self._skip_to(node.rawsource)
            for child in node.children:
                yield from self._node(child, depth, level + isinstance(node, nodes.section))
            if isinstance(node, nodes.paragraph | nodes.term):
                yield Part("break", "", self._line)

    def _skip_to(self, paragraph: str) -> None:
        first = paragraph.strip().partition("\n")[0][:40].partition("\N{DAGGER}")[0]
        if (found := self._source.find(first, self._position)) >= 0:
            self._line += self._source.count("\n", self._position, found)
            self._position = found

    def _comment(self, text: str, depth: int) -> Iterator[Part]:
        if not (directive := _DISARMED.fullmatch(text)):
            yield Part("comment", text, self._find(text.partition("\N{DAGGER}")[0]))
            return
        name, line = directive[1], self._find(f"{directive[1]}")
        argument, _, body = directive[2].partition("\n")
        head, gap, rest = f"\n{body}".partition("\n\n")
        options = {key: value.strip() for key, value in _OPTION.findall(head)}
        body = _OPTION.sub("", head) + gap + rest
        label = options.get("label") or options.get("name", "")
        if name == "math":
            is_whole = "nowrap" in options or "no-wrap" in options
            for k, text in enumerate([argument + body] if is_whole else _formulas(argument + body)):
                yield Part("display", text.strip(), self._find(text), "" if k else label, k > 0)
        elif name == "include" and options.keys().isdisjoint(("literal", "code")):
            yield Part("include", argument.strip(), line)
        elif name == "default-role":
            self._math_by_default = argument.strip() == "math"
        elif _CODE.fullmatch(name) or name == "include":
            yield Part("code", body, line, name)
        else:
            yield Part("opens", name, line, argument.strip())
            yield from [Part("label", label, line)] * bool(label)
            content = (
                dedent(body)
                if block_kind(name.rpartition(":")[2])
                else argument.strip() + dedent(body)
            )
            yield from self.parts(content.replace(":\N{DAGGER}", "::"), depth + 1)
            yield Part("closes", name, self._line)


def _formulas(text: str) -> list[str]:
    """A blank line parts two equations, unless it stands inside an environment or a group."""
    formulas = [""]
    for part in re.split(r"\n[ \t]*\n", text):
        last = re.sub(r"\\[{}]", "", formulas[-1])
        is_open = last.count(r"\begin") > last.count(r"\end") or last.count("{") > last.count("}")
        formulas[-1:] = [f"{formulas[-1]}\n\n{part}"] if is_open else [formulas[-1], part]
    return [formula for formula in formulas if formula.strip()]


def rst_pieces(path: Path) -> list[Piece]:
    return _Reader(path).file(path)


class _Reader:
    def __init__(self, root: Path) -> None:
        self._root, self._included = root, {root.resolve()}
        self._macros, self._prose = Macros(has_groups=False), Prose()
        self._set_aside: set[Place] = set()

    def file(self, path: Path) -> list[Piece]:
        """With an account of the directives that were not read."""
        text, origin = read_text(path), Place(str(path), 1)
        try:
            parts = parts_of(text)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        pieces = [piece for part in parts for piece in self._pieces(part, origin.below(part.line))]
        read = {piece.place for piece in pieces if isinstance(piece, Directive)}

        def is_set_aside(line: int) -> bool:
            return Place(str(path), line) in self._set_aside

        return [*pieces, *unread_directives(text, origin, read, is_set_aside, ADVICE)]

    def _pieces(self, part: Part, place: Place) -> Iterator[Piece]:
        kind, text = part.kind, part.text
        if kind in ("inline", "display"):
            formula, environment = self._macros.whole(text, place), "{math}" * (kind == "display")
            for piece in pieces_of_formula(
                formula, place, self._prose, self._macros, environment or None, part.detail or None
            ):
                if isinstance(piece, Display):
                    piece = replace(piece, joins_previous=part.joins_previous)
                yield piece
        elif kind == "words":
            yield from [Loose(place)] * self._prose.add(text.replace("$", " "))
        elif kind == "break":
            self._prose.add("\n\n")
        elif kind == "reference":
            self._prose.cite(references_in(text))
        elif kind == "title":
            self._prose.end_sentence()
            yield Section(int(part.detail), plain_title(text), tuple(references_in(text)))
        elif kind == "label":
            yield Label(text)
        elif kind == "include":
            yield from self._include(text, place)
        elif kind in ("opens", "closes"):
            yield from self._block(part)
        elif kind == "comment" and (directives := directives_in(text, place)):
            yield from (with_macros(directive, self._macros) for directive in directives)
        elif part.detail != "raw":
            self._set_aside.update(map(place.below, range(text.count("\n") + 1)))

    def _block(self, part: Part) -> Iterator[Piece]:
        name = part.text.rpartition(":")[2]
        self._prose.end_sentence()
        if (kind := block_kind(name)) and part.kind == "closes":
            yield Closing(kind)
        elif kind:
            note = plain_title(part.detail)
            title = name.capitalize() + f" ({note})" * bool(note)
            yield Opening(kind, title, tuple(references_in(part.detail)))

    def _include(self, name: str, place: Place) -> list[Piece]:
        if not name:
            return [Unread("this is not valid reStructuredText, and may hold a display", place)]
        if name.startswith("<"):  # one of docutils' own tables of characters
            return []
        if (path := find_input(name, self._root, place)) is None:
            return [Unread(f"cannot read {name}, which is included here", place)]
        if path.resolve() in self._included:
            return []
        self._included.add(path.resolve())
        return self.file(path)


def directives_in(comment: str, place: Place) -> list[Directive]:
    """Those of a comment, in which each starts a line."""
    found = []
    for part in re.split(r"\n(?=\s*audit\s*:)", comment):
        if not (directive := directive_in(part, place)):
            break  # an ordinary comment, which may hide old text with its directives
        found.append(directive)
        place = place.below(part.count("\n") + 1)
    return found
