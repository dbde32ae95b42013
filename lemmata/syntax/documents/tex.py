"""The pieces of a LaTeX document, with the files that it inputs."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

from ...core import Place, UsageError
from .files import MAX_BYTES, read_text
from .macros import Macros, laid_out
from .pieces import (
    DISPLAY_ENVIRONMENTS,
    Closing,
    Display,
    Inline,
    Label,
    Opening,
    Piece,
    Section,
    Title,
    Unread,
    block_kind,
    directive_in,
    plain_title,
    references_in,
)
from .prose import Prose
from .stream import Stream, Token, joined, tokens_of

MAX_INPUT_DEPTH = 32
_SECTIONS = ("\\part", "\\chapter", "\\section", "\\subsection", "\\subsubsection")
_INPUTS = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport")
_STYLES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls"}
_OPENINGS = {"$": "$", "\\(": "\\)", "\\[": "\\]"}
_IGNORED = re.compile(
    r"(?:[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents|tikzpicture|tikzcd|pycode)\*?"
)
_REFERENCE = re.compile(r"\\(?:eq|auto|[cC]|v|name)?ref")
_THEOREM_MAKERS = ("\\newtheorem", "\\spnewtheorem", "\\newmdtheoremenv", "\\newtcbtheorem")
_VERBATIM_ARGUMENT = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{[^}\n]*\}|([^\s{]).*?\1)")
_BARE_FILE_NAME = re.compile(r'[ \t]+(?:"[^"\n]*"|[^\s{}\\%]+)')
_STRUCTURE = {"\\[", "\\]", "\\begin", "\\end", "$", "\\ref", "\\eqref", *_INPUTS}


class TexReader:
    """Reads as TeX does, token by token, since a macro may open a display or input a file."""

    def __init__(self, root: Path, *warnings: Unread) -> None:
        self.pieces: list[Piece] = []
        self.spans: dict[Path, range] = {}
        """Each file that was read, with the positions of its pieces."""
        self._root = root
        self._macros = Macros()
        self._prose = Prose()
        self._headings: dict[str, str] = {}
        """The word that each environment of `\\newtheorem` prints."""
        self._reading: list[Path] = []
        self._size = 0
        self._read(root, Place(str(root), 1))
        self.pieces += warnings
        self.spans[root.resolve()] = range(len(self.pieces))

    def _read(self, path: Path, origin: Place) -> None:
        real = path.resolve()
        if real in self._reading:
            names = " -> ".join(p.name for p in (*self._reading[self._reading.index(real) :], real))
            raise UsageError(f"{origin}: \\input loop: {names}")
        text = read_text(path)
        self._size += len(text) + 1000  # so that empty files count too
        if self._size > MAX_BYTES or len(self._reading) > MAX_INPUT_DEPTH:
            limits = f"{MAX_BYTES // 1_000_000} MB in all and {MAX_INPUT_DEPTH} levels"
            raise UsageError(f"{origin}: the input files exceed the limit of {limits}")
        stream, is_style = Stream(text, Place(str(path), 1)), path.suffix in (".sty", ".cls")
        stream.at_is_letter(is_style)
        first = len(self.pieces)
        self._reading.append(real)
        self._scan(stream, is_style)
        self._reading.pop()
        if is_style or real in self.spans:
            del self.pieces[first:]  # its macros count again, its displays once
        self.spans.setdefault(real, range(first, len(self.pieces)))

    def _scan(self, stream: Stream, is_style: bool = False) -> None:
        while True:
            if text := stream.prose():
                self._prose.add(text)
            token = stream.next()
            if token is None:
                return
            name = token.text
            if name[0] == "%":
                self._comment(token, stream)
            elif name[0] not in "\\$":
                self._prose.add(name)
            elif name in _STYLES:
                self._styles(token, stream)
            elif name in _THEOREM_MAKERS:
                self._new_theorem(stream)
            elif name in _INPUTS:
                self._input(token, stream)
            elif name == "\\endinput" and not is_style:
                stream.close()
            elif not self._macros.obey(token, stream) and not is_style:
                self._command(token, stream)

    def _command(self, token: Token, stream: Stream) -> None:
        name = token.text
        if name in _SECTIONS and stream.peek() in ("{", "[", "*"):
            stream.accept("*")
            stream.optional()
            self.pieces.append(Section(_SECTIONS.index(name), *self._title(stream.argument())))
            self._prose.end_sentence()
        elif name in ("\\title", "\\icmltitle") and stream.peek() in ("{", "["):
            stream.optional()
            self.pieces.append(Title(self._title(stream.argument())[0]))
        elif name == "\\label":
            self.pieces.append(Label(stream.word()))
        elif _REFERENCE.fullmatch(name) and stream.peek() in ("{", "*"):
            stream.accept("*")
            self._prose.cite([label.strip() for label in stream.word().split(",")])
        elif name == "$" and _takes(stream, "$"):
            self._mathematics(token, stream, "$$")
        elif name in _OPENINGS:
            self._mathematics(token, stream, _OPENINGS[name])
        elif name in ("\\begin", "\\end"):
            self._environment(token, stream)
        elif name in ("\\verb", "\\lstinline", "\\url", "\\href"):
            stream.match(_VERBATIM_ARGUMENT)
        elif name in ("\\makeatletter", "\\makeatother"):
            stream.at_is_letter(name == "\\makeatletter")
        elif self._shapes_document(name):
            self._macros.expand(token, stream)
        else:
            self._prose.add(" ")

    def _title(self, tokens: list[Token]) -> tuple[str, tuple[str, ...]]:
        """Its words, and the labels that it cites."""
        text = self._macros.expanded(joined(tokens), Place(str(self._root), 1))
        return plain_title(text), tuple(references_in(text))

    def _new_theorem(self, stream: Stream) -> None:
        stream.accept("*")
        stream.optional()
        name = stream.word()
        stream.optional()
        self._headings[name] = plain_title(stream.word())

    def _shapes_document(self, name: str, depth: int = 3) -> bool:
        """Macros in prose are left alone unless they hold mathematics, an environment or a file."""
        macro = self._macros.table.get(name)
        return macro is not None and any(
            text in _STRUCTURE or (depth > 0 and self._shapes_document(text, depth - 1))
            for text in {token.text for token in macro.body}
        )

    def _comment(self, token: Token, stream: Stream) -> None:
        if directive := directive_in(token.text.lstrip("%"), stream.place(token)):
            if directive.name == "assume":
                argument = self._macros.expanded(directive.argument, directive.place)
                directive = replace(directive, argument=argument.strip())
            self.pieces.append(directive)

    def _environment(self, token: Token, stream: Stream) -> None:
        name, begins = stream.word(), token.text == "\\begin"
        heading = self._headings.get(name) or name.rstrip("*").capitalize()
        if kind := block_kind(heading) or block_kind(name):
            if begins:
                note, cites = self._title(stream.optional() or [])
                heading = stream.word().capitalize() if name == "restatable" else heading
                title = note if kind == "proof" and "roof" in note else f"{heading} ({note})"
                is_titled = note and kind != "algorithm"  # there the option places a float
                self.pieces.append(Opening(kind, title if is_titled else heading, cites))
            else:
                self.pieces.append(Closing(kind))
            self._prose.end_sentence()
        elif begins and name in DISPLAY_ENVIRONMENTS:
            if name.rstrip("*").endswith(("alignat", "IEEEeqnarray", "empheq")):
                stream.optional()
                stream.argument()
            self._mathematics(token, stream, name)
        elif begins and name == "math":
            self._mathematics(token, stream, name)
        elif begins and _IGNORED.fullmatch(name):
            skipped = stream.match(re.compile(rf"(?s).*?(?:\\end\s*\{{{re.escape(name)}\}}|\Z)"))
            if skipped and not skipped.endswith(f"{name}}}"):
                self.pieces.append(Unread(f"this {name} is never closed", stream.place(token)))
        elif name == "document" and not begins:
            stream.close()
        elif self._shapes_document(f"\\begin{{{name}}}"):
            self._macros.expand(token, stream, f"{token.text}{{{name}}}")

    def _mathematics(self, opening: Token, stream: Stream, closing: str) -> None:
        tokens, closed = self._formula(stream, closing)
        for token in tokens:
            if token.text[0] == "%":
                self._comment(token, stream)
        text, place = laid_out(tokens, opening.line), stream.place(opening)
        if closing in ("$", "\\)", "math"):
            if closed:
                self.pieces.append(Inline(text, place, self._prose.inline(text)))
            elif "\\begin" in text or "\\[" in text:
                self.pieces.append(Unread("this inline formula is never closed", place))
            return
        fault = None if closed else "this display is never closed"
        self.pieces.append(Display(text, place, self._prose.display(), fault=fault))

    def _formula(self, stream: Stream, closing: str) -> tuple[list[Token], bool]:
        """Up to the closing mark or, if that is missing, to the end of the paragraph."""
        depth = 0
        closed = False

        def ends(token: Token) -> bool:
            nonlocal depth, closed
            text = token.text
            depth += (text == "{") - (text == "}")
            if text == "\\end":
                name = stream.word()
                closed = name == closing
                if not closed:
                    stream.push([t._replace(line=token.line) for t in tokens_of(f"{{{name}}}")])
            elif text == "$":
                closed = depth <= 0 and (
                    closing == "$" or (closing == "$$" and _takes(stream, "$"))
                )
            elif text in _SECTIONS or (text.isspace() and _is_break(text, closing)):
                stream.push([token])
                return True
            else:
                closed = text == closing and text[0] == "\\"
            return closed

        tokens, _ = self._macros.formula(stream, ends)
        return tokens, closed

    def _styles(self, token: Token, stream: Stream) -> None:
        stream.optional()
        for name in stream.word().replace(" ", "").split(","):
            if name == "physics":
                self._macros.use_physics(stream.place(token))
            path = self._find(name + _STYLES[token.text], stream.place(token))
            if path and path.resolve() not in (*self.spans, *self._reading):
                try:
                    self._read(path, stream.place(token))
                except UsageError as error:  # a publisher's old style file must not stop the audit
                    self.pieces.append(
                        Unread(f"its macros are unknown: {error}", stream.place(token))
                    )

    def _input(self, token: Token, stream: Stream) -> None:
        name = (stream.match(_BARE_FILE_NAME) or self._file_name(stream)).strip().strip('"')
        if token.text.endswith("import"):
            name = os.path.join(name, self._file_name(stream))
        place = stream.place(token)
        if path := self._find(f"{name}.tex", place) or self._find(name, place):
            self._read(path, place)
        elif name != "glyphtounicode" and not name.endswith((".bbl", ".pdf_tex", ".pgf", ".tikz")):
            self.pieces.append(Unread(f"cannot find {name}, which {token.text} names", place))

    def _file_name(self, stream: Stream) -> str:
        return self._macros.expanded(joined(stream.argument()), Place(str(self._root), 1)).strip()

    def _find(self, name: str, origin: Place) -> Path | None:
        for folder in (self._root.parent, Path(origin.file).parent, Path()):
            path = Path(os.path.normpath(folder / name))
            if os.path.isfile(path):
                homes = (Path.cwd(), self._root.parent)
                if any(path.resolve().is_relative_to(home.resolve()) for home in homes):
                    return path
                raise UsageError(
                    f"{origin}: {name} is outside both the working folder and the document's; "
                    "run the audit from a folder that contains it"
                )
        return None


def _takes(stream: Stream, text: str) -> bool:
    """Take the very next token if it is `text`."""
    token = stream.next()
    if token and token.text != text:
        stream.push([token])
    return token is not None and token.text == text


def _is_break(space: str, closing: str) -> bool:
    return closing not in DISPLAY_ENVIRONMENTS and space.count("\n") > 1
