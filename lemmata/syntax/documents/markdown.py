"""The pieces of a Markdown document or of a notebook."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from ...core import Place, UsageError
from .directives import directive_in, unread_directives
from .files import MAX_NOTEBOOK_BYTES, find_input, read_text
from .formulas import pieces_of_formula, with_macros
from .macros import Macros
from .pieces import (
    DISPLAY_ENVIRONMENTS,
    BlockKind,
    Closing,
    Directive,
    Display,
    Figure,
    HeadedBlocks,
    Label,
    Loose,
    Opening,
    Piece,
    Section,
    Title,
    Unread,
    block_kind,
    plain_title,
    references_in,
)
from .prose import Prose

MAX_FENCE_DEPTH = 16
_ENVIRONMENTS = "|".join(re.escape(name) for name in sorted(DISPLAY_ENVIRONMENTS))
_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n).){1,2000}?"
_MARKS = re.compile(
    rf"""(?P<comment><!--)
    | (?P<display>\$\$ | \\{{1,2}}\[ | \\begin\{{(?:{_ENVIRONMENTS})\}})
    | \$`(?P<quoted>[^`\n]+)`\$ | \{{math\}}`(?P<role>[^`]{{1,2000}})`
    | (?<!`)(?P<ticks>`+)(?!`){_IN_PARAGRAPH}(?<!`)(?P=ticks)(?!`)
    | <[hH](?P<level>[1-6])\b[^<>]*>(?P<title>[^<\n$]{{0,200}})
    | <(?P<tag>pre|code|script|style)\b
    | \\{{1,2}}\((?P<round>{_IN_PARAGRAPH})\\{{1,2}}\)
    | \$(?P<dollar>(?:[^$\\`<\n]|<(?!!--)|\\.|\n(?![ \t]*\n)){{1,2000}}?)\$(?!\d|\$\s)
    | ^(?P<macro>\\(?:newcommand|renewcommand|def|DeclareMathOperator)\b[^\n]*)
    | ^(?P<bold>\*\*|__|\*(?=Proof))(?P<heading>(?P<word>[A-Z][a-z]+)\b[^*\n$]{{0,80}})(?P=bold)
    | ^[ ]*(?P<colons>:{{3,}})[ ]*(?P<division>[^\n]*)
    | \{{\{{<[ ]*include[ ]+(?P<included>[^\s>]+)[ ]*>\}}\}}
    | ^\((?P<target>[\w:.-]+)\)=[ ]*$
    | (?P<reference>(?:\{{[a-z:]*(?:eq|ref)\}}|:(?:eq|num)?ref:|:eq:)`[^`\n]+`
        | \\(?:eq)?ref\{{[^{{}}\n]*\}} | \\@ref\([^()\n]+\)
        | @[a-z]{{2,3}}[-:][\w:-]*\w | \]\(\#[\w:.-]+\))
    | \\[^\n]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# A display may hold a blank line, but prose, a heading or a comment shows it was left open.
_RUNAWAY = re.compile(
    r"<!--|\n[ \t]*\n(?:#+ |```|[^\n\\]*(?:[A-Za-z]{3} [A-Za-z]{2}|[^\W\x00-\u2fff]))"
)
_LABEL = re.compile(
    r"[ \t]*\(([\w:.-]+)\)[ \t]*$|\s*:eqlabel:`([^`]+)`|[ \t]*\{#([\w:.-]+)\}", re.M
)
_PROSE_FENCE = re.compile(
    r"\{(prf:\w+|admonition|note|tip|hint|important|warning|caution|attention|seealso|dropdown"
    r"|exercise|solution|proof|theorem|lemma|definition|margin|sidebar|topic|toggle|card"
    r"|tab-set|tab-item|grid|grid-item(?:-card)?|div|container|danger|error|epigraph|example)\}"
)
_CODE_FENCE = re.compile(
    r"\{(?:\.|code|source|literal|doctest|test|mermaid|(?:r|i?python|julia|bash|sh|sql|md)\b)"
)
"""Any other name in braces may be a directive of MyST that prints its content."""
_SIGN_OF_DISPLAY = re.compile(r"\$\$|\\\[|\\begin|\{math\}|math::")
_JEKYLL = re.compile(r"---\n(?:.+\n){0,40}?layout:")
_OPTION = re.compile(r"^[ \t]*:([\w-]+):(.*)$", re.MULTILINE)
_FRONT_OPTIONS = re.compile(r"\A\s*---\n.*?\n[ \t]*---[ \t]*$", re.MULTILINE | re.DOTALL)
_QUARTO_BLOCKS = {"prp": "proposition", "exm": "example", "exr": "exercise", "cnj": "conjecture"}
_ADVICE = "write `<!-- audit: ... -->` in the Markdown text, without indentation"


class _Block(NamedTuple):
    """A stretch of text whose meaning comes from Markdown's block structure."""

    start: int
    end: int
    kind: str
    content: str = ""
    title: str = ""


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").use(front_matter_plugin).use(admon_plugin)
    return parser.disable(["inline", "reference", "text_join"])


def markdown_pieces(path: Path) -> list[Piece]:
    text = read_text(path)
    return _Reader(path, is_kramdown=bool(_JEKYLL.match(text))).file(text, Place(str(path), 1))


def notebook_pieces(path: Path) -> list[Piece]:
    """Cells count from 1, code cells included."""
    try:
        cells = json.loads(read_text(path, MAX_NOTEBOOK_BYTES))["cells"]
        texts = [(cell["cell_type"], "".join(cell.get("source", ""))) for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"it lacks the field {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{path} is not a Jupyter notebook (format 4): {cause}") from error
    reader, pieces = _Reader(path), []
    for number, (kind, source) in enumerate(texts, 1):
        text, place = re.sub(r"\r\n?", "\n", source), Place(str(path), 1, number)
        if kind == "markdown":
            pieces += reader.file(text, place)
        else:
            advice = f"only Markdown cells are read, and this is a {kind} cell"
            pieces += unread_directives(text, place, set(), lambda _: False, advice)
    return pieces


class _Reader:
    def __init__(self, root: Path, is_kramdown: bool = False) -> None:
        self._root = root
        self._is_kramdown = is_kramdown
        """There `$$` within a line of prose is inline."""
        self._macros = Macros(has_groups=False)
        self._prose = Prose()
        self._headed = HeadedBlocks()
        self._divisions: list[BlockKind | None] = []
        """The open fences of colons."""
        self._titles_of_boxes: set[Place] = set()
        """A heading that opens a fence of colons is its title, and starts no section."""
        self._set_aside: set[Place] = set()
        """The lines of code that is shown, and of ordinary comments."""
        self._included = {root.resolve()}

    def file(self, text: str, origin: Place, depth: int = 0) -> list[Piece]:
        """The pieces of a file or a cell, with an account of the directives that were not read."""
        pieces = list(self.pieces(text, origin, depth))
        read = {piece.place for piece in pieces if isinstance(piece, Directive)}

        def is_set_aside(line: int) -> bool:
            return replace(origin, line=line) in self._set_aside

        return [*pieces, *unread_directives(text, origin, read, is_set_aside, _ADVICE)]

    def _put_aside(self, text: str, place: Place) -> None:
        self._set_aside.update(map(place.below, range(text.count("\n") + 1)))

    def _include(self, name: str, place: Place, depth: int) -> list[Piece]:
        path = find_input(name.strip("\"'"), self._root, place)
        if path is None or depth >= MAX_FENCE_DEPTH:
            return [Unread(f"cannot read {name}, which is included here", place)]
        if path.resolve() in self._included:
            return []
        if "md" not in path.suffix.lower():
            start = Place(str(path), 1)
            return [*unread_directives(read_text(path), start, set(), lambda _: False, _ADVICE)]
        self._included.add(path.resolve())
        return self.file(read_text(path), Place(str(path), 1), depth + 1)

    def pieces(self, text: str, origin: Place, depth: int = 0) -> Iterator[Piece]:
        """Whichever starts first wins, so a line of `=` inside `$$` makes no heading."""
        starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
        typed, (text, blocks) = text, _structure(text, starts)

        def words(start: int, end: int) -> Iterator[Loose]:
            if self._prose.add(text[start:end]):
                yield Loose(origin.below(bisect_right(starts, text.index("=", start)) - 1))

        position = 0
        mark = _MARKS.search(text)
        for block in [*blocks, _Block(len(text), len(text), "end")]:
            while mark and mark.start() < block.start:
                yield from words(position, mark.start())
                place = origin.below(bisect_right(starts, mark.start()) - 1)
                pieces, position = self._marked(mark, place, typed, depth)
                yield from pieces
                mark = _MARKS.search(text, position)
            if block.start >= position:
                yield from words(position, block.start)
                place = origin.below(bisect_right(starts, block.start) - 1)
                yield from self._block(block, place, depth)
                position = block.end
                if mark and mark.start() < position:
                    mark = _MARKS.search(text, position)

    def _block(self, block: _Block, place: Place, depth: int) -> Iterator[Piece]:
        kind, content = block.kind, block.content
        if kind == "heading" and place in self._titles_of_boxes:
            pass
        elif kind == "heading":
            yield from self._headed.next("")
            yield Section(int(content), plain_title(block.title), tuple(references_in(block.title)))
            yield from map(Label, re.findall(r"\{#([\w:.-]+)", block.title))
        elif kind == "front matter":
            yield from (
                Title(text.strip("\"' ")) for text in re.findall(r"(?m)^title:(.+)", content)
            )
        elif kind in ("math", "{math}"):
            yield from self._fenced_display(content, place.below(1), kind)
            return
        elif kind == "{include}":
            yield from self._include(block.title, place, depth)
        elif kind == "{r" and (child := re.search(r"child *= *(\S+?md.)", block.title)):
            yield from self._include(child[1], place, depth)
        elif _PROSE_FENCE.fullmatch(kind):
            if depth >= MAX_FENCE_DEPTH:
                raise UsageError(f"{place}: fences nest past the limit of {MAX_FENCE_DEPTH}")
            inside = list(self.pieces(content, place.below(1), depth + 1))
            name = kind.strip("{}").removeprefix("prf:")
            if inner := block_kind(name):
                note = plain_title(block.title)
                title = name.capitalize() + f" ({note})" * bool(note)
                labels = [Label(v.strip()) for k, v in _OPTION.findall(content) if k == "label"]
                opening = Opening(inner, title, tuple(references_in(block.title)))
                inside = [opening, *labels, *inside, Closing(inner)]
            yield from inside
        else:
            yield Figure(place)
            if kind != "unmarked" and (kind[0] != "{" or _CODE_FENCE.match(kind)):
                self._put_aside(content, place)
            elif _SIGN_OF_DISPLAY.search(content):
                yield Loose(place)
        self._prose.end_sentence()

    def _division(self, mark: re.Match[str], place: Place, depth: int) -> tuple[list[Piece], int]:
        """A fence of colons, of MyST or of Pandoc. Without a name it closes the last one."""
        info, text = mark["division"].strip(), mark.string
        if not info:
            kind = self._divisions.pop() if self._divisions else None
            return [Closing(kind)] if kind else [], mark.end()
        if info.startswith("{math}") and (end := text.find(mark["colons"], mark.end())) >= 0:
            content = text[mark.end() + 1 : end]
            return self._fenced_display(content, place.below(1), "{math}"), end + len(
                mark["colons"]
            )
        if info.startswith("{include}"):
            self._divisions.append(None)
            return self._include(info.removeprefix("{include}").strip(), place, depth), mark.end()
        name = re.sub(r"^\W*(?:prf:)?([a-z]*).*", r"\1", info)
        name = _QUARTO_BLOCKS.get(name, name)
        self._divisions.append(kind := block_kind(name))
        self._titles_of_boxes |= {place.below(1), place.below(2)}
        self._prose.end_sentence()
        option = re.match(r"\n[ ]*:label:[ ]*(\S+)", text[mark.end() : mark.end() + 200])
        labels = [*re.findall(r"#([\w:.-]+)", info), *(option.groups() if option else ())]
        opening = kind and Opening(kind, name.capitalize(), tuple(references_in(info)))
        return [opening, *map(Label, labels)] if opening else [], mark.end()

    def _marked(
        self, mark: re.Match[str], place: Place, typed: str, depth: int
    ) -> tuple[list[Piece], int]:
        """The pieces that start at a mark, and where they end. `typed` has the marks of quotes."""
        text = mark.string
        if mark["display"]:
            return self._delimited(mark, place, typed)
        if mark["level"]:
            heading = _Block(0, 0, "heading", mark["level"], mark["title"])
            return list(self._block(heading, place, depth)), mark.end()
        if mark["colons"]:
            return self._division(mark, place, depth)
        if mark["included"]:
            return self._include(mark["included"], place, depth), mark.end()
        if mark["ticks"] and "audit" in mark[0] and "\n" not in mark[0]:
            self._put_aside(mark[0], place)
        if mark["heading"] and block_kind(mark["word"]):
            self._prose.end_sentence()
            return [*self._headed.next(plain_title(mark["heading"]))], mark.end()
        if mark["heading"]:
            return [], mark.start("heading")
        if mark["target"]:
            return [Label(mark["target"])], mark.end()
        if mark["reference"]:
            self._prose.cite(references_in(mark["reference"]))
            return [], mark.end()
        if mark["comment"] or mark["tag"]:
            closing = "-->" if mark["comment"] else f"</{mark['tag']}>"
            end = text.find(closing, mark.end())
            inside = text[mark.end() : max(end, mark.end()) if end >= 0 else mark.end() + 80]
            directives = list(self._directives(inside, place)) if mark["comment"] else []
            if end >= 0 and not directives and (mark["tag"] or "$$" in inside):
                self._put_aside(inside, place)
            if end < 0 and directives:
                raise UsageError(f"{place}: this comment is never closed with -->")
            return directives, mark.end() if end < 0 else end + len(closing)
        formula = mark["dollar"] or mark["quoted"] or mark["role"] or mark["round"] or mark["macro"]
        if mark["dollar"] and re.match(r"\d[\d,.]*\w? +[A-Za-z]{2}", formula):  # a price
            return [], mark.start() + 1
        if not formula:
            return [], mark.end()
        return self._formula(formula, place, None), mark.end()

    def _directives(self, comment: str, place: Place) -> Iterator[Piece]:
        # A line that starts another directive ends the one before it.
        for part in re.split(r"(?=\n\s*audit\s*:)", comment):
            skipped = part[: len(part) - len(part.lstrip())].count("\n")
            if directive := directive_in(part.strip("-"), place.below(skipped)):
                if "<!--" in part:
                    raise UsageError(f"{directive.place}: this comment is never closed with -->")
                yield with_macros(directive, self._macros)
            elif part.strip():
                return  # an ordinary comment, which may hide old text with its directives
            place = place.below(part.count("\n"))

    def _delimited(self, mark: re.Match[str], place: Place, typed: str) -> tuple[list[Piece], int]:
        text, opening = mark.string, mark["display"]
        closing = opening.replace("[", "]").replace("begin", "end")
        end = text.find(closing, mark.end(), mark.end() + 200_000)
        inside = text[mark.end() : end] if end >= 0 else ""
        closed = end >= 0 and not _RUNAWAY.search(inside)
        if opening.endswith("[") and not (closed and re.search(r"[=<>^_\\]", inside)):
            return [], mark.end()  # escaped brackets, as in \[1\]
        if not closed:
            fault = f"this {opening} is never closed"
            return [Display("", place, self._prose.display(), fault=fault)], mark.end()
        end += len(closing)
        line = (
            text[text.rfind("\n", 0, mark.start()) + 1 : mark.start()]
            + text[end : end + 9].partition("\n")[0]
        )
        if (
            self._is_kramdown
            and opening == "$$"
            and "\n" not in inside
            and re.search("[A-Za-z|]", line)
        ):
            return self._formula(inside, place, None), end
        label = _LABEL.match(text, end)
        # A line of the display may open with the sign >, which is then no mark of a quote.
        start = text.rfind("\n", 0, mark.start()) + 1
        quotes = re.split(r"[^ \t>]", typed[start : mark.start()], maxsplit=1)[0].count(">")
        formula = re.sub(rf"\n(?:[ \t]*>){{0,{quotes}}}", "\n", typed[mark.start() : end])
        formula = formula if "begin" in opening else formula[len(opening) : -len(closing)]
        name = label and label[label.lastindex or 0]
        return self._formula(formula, place, opening, name), label.end() if label else end

    def _fenced_display(self, content: str, place: Place, kind: str) -> list[Piece]:
        options = match[0] if (match := _FRONT_OPTIONS.match(content)) else ""
        label = re.search(r"(?m)^[ \t]*:label:(.*)", content) or re.search("label:(.*)", options)
        content = _OPTION.sub("", "\n" * options.count("\n") + content[len(options) :])
        return self._formula(content, place, kind, label and label[1].strip())

    def _formula(
        self, text: str, place: Place, environment: str | None, label: str | None = None
    ) -> list[Piece]:
        formula = self._macros.whole(_unescaped(text), place)
        if "\\require" in text:
            for package in re.findall(r"\\require\{(\w+)\}", text):
                self._macros.use_package(package, place)
        return pieces_of_formula(
            formula, place, self._prose, self._macros, environment, label or None
        )


def _unescaped(formula: str) -> str:
    """Where Markdown is rendered before the mathematics, authors escape what it would eat."""
    if "\\\\{" in formula and "\\\\}" in formula:
        formula = re.sub(r"(?<!\\)\\(\\[{}])", r"\1", formula)
    return re.sub(r"(?<!\\)\\(_(?=[{\\])|\*)", r"\1", formula)


def _structure(text: str, starts: list[int]) -> tuple[str, list[_Block]]:
    """The headings, code and fences; and the text with the marks of block quotes blanked."""
    blocks: list[_Block] = []
    lines = text.split("\n")
    tokens = _parser().parse(text)
    for k, token in enumerate(tokens):
        if not token.map:
            continue
        first, last = token.map[0], min(token.map[1], len(lines))
        if token.type == "blockquote_open":
            lines[first:last] = [re.sub(r"^([ \t]*)>", r"\1 ", line) for line in lines[first:last]]
        elif token.type == "heading_open":
            start = starts[last - 1]
            blocks.append(_Block(start, start, "heading", token.tag[1], tokens[k + 1].content))
        elif token.type == "front_matter":
            blocks.append(_Block(starts[first], starts[last], "front matter", token.content))
        elif token.type in ("fence", "code_block"):
            plain = "code" if token.type == "fence" else "unmarked"
            kind, _, title = (token.info.strip() or plain).partition(" ")
            # Indentation, or a fence that is never closed, may make code of text by accident.
            is_closed = last > first + 1 and token.markup in lines[last - 1]
            kind = kind if is_closed or kind == "math" or kind[0] == "{" else "unmarked"
            blocks.append(_Block(starts[first], starts[last], kind, token.content, title))
    return "\n".join(lines), sorted(blocks)
