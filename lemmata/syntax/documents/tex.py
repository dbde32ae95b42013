"""The pieces of a LaTeX document, with the files that it inputs."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from glob import escape, glob
from pathlib import Path

from ...core import Place, UsageError
from ..signs import SIGN
from .definitions import DEFINERS, hidden
from .directives import ASSERTING, directive_in, unread_directives
from .files import MAX_BYTES, find_input, read_text
from .formulas import SECTIONS, delimited, pieces_of_formula, with_macros
from .macros import Macros
from .pieces import (
    DISPLAY_ENVIRONMENTS,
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
from .stream import Stream, Token, joined, names, tokens_of

MAX_INPUT_DEPTH = 32
_MAX_DEPTH_IN_PROSE = 12
_INPUTS = names(r"\input \include \subfile \subfileinclude \@input \@@input \includestandalone")
_IMPORTS = names(r"\import \subimport \inputfrom \subinputfrom \includefrom \subincludefrom")
_FILE_TESTS = ("\\InputIfFileExists", "\\IfFileExists")
_MAY_INPUT = re.compile(
    r"(?i)\\(?!.*(?:lst|verbatim|only|graphics|minted|pdf|svg)).*(?:input|include|import|metadata).*"
)
_STYLES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls"}
_OPENINGS = {"$": "$", "\\(": "\\)", "\\[": "\\]"}
_OPENINGS |= {f"\\{name}": f"\\end{name}" for name in ("equation", "align", "gather", "eqnarray")}
_INLINE = ("$", "\\)", "math")
_QUOTED = re.compile(r"(?:[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode)\*?")
_GROUPS = names("subequations dgroup dgroup* dseries dseries* darray darray*")
_PICTURES = ("tikzpicture", "tikzcd")
_REFERENCE = re.compile(r"\\(?:eq|auto|[cC]|v|name)?ref")
_THEOREM_MAKERS = ("\\newtheorem", "\\spnewtheorem", "\\newmdtheoremenv", "\\newtcbtheorem")
_VERBATIM_ARGUMENT = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{[^}\n]*\}|([^\s{]).*?\1)")
_STRUCTURE = {"\\[", "\\]", "\\begin", "\\end", "$", "\\ref", "\\eqref", *_INPUTS, *_IMPORTS}
_ASIDES = names(r"\footnote \caption \thanks \todo \marginpar \sidenote \sout \deleted")
_END_OF_ASIDE = "\\end of aside"
_ADVICE = "write `% audit: ...` on a line of its own in the text of the document"


class TexReader:
    """Reads as TeX does, token by token, since a macro may open a display or input a file."""

    def __init__(self, root: Path, *warnings: Unread) -> None:
        self.pieces: list[Piece] = []
        self.spans: dict[Path, range] = {}
        """Each file that was read, with the positions of its pieces."""
        self._root = root
        self._macros = Macros()
        self._meanings = self._macros.meanings
        self._prose = Prose()
        self._headed = HeadedBlocks()
        self._headings: dict[str, str] = {}
        """The word that each environment of `\\newtheorem` prints."""
        self._braces: list[bool] = []
        """For each open brace, whether it began a group and not an argument."""
        self._is_preamble = False
        self._groups: list[int] = []
        """For each open `subequations`, how many pieces came before it."""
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
        start = Place(str(path), 1)
        stream, is_style = Stream(text, start), path.suffix in (".sty", ".cls")
        stream.at_is_letter(is_style)
        meanings = self._meanings
        first, outer = len(self.pieces), (meanings.doubts, meanings.is_in_style)
        meanings.is_in_style = is_style
        self._reading.append(real)
        try:
            self._scan(stream, is_style)
        finally:
            self._reading.pop()
            meanings.doubts, meanings.is_in_style = outer
        if is_style:
            del self.pieces[first:]
        elif stream.runs_out:
            reason = "a conditional is never closed with \\fi, so the rest of the file is not read"
            self.pieces.append(Unread(reason, start))
        read = {piece.place for piece in self.pieces[first:] if isinstance(piece, Directive)}
        is_set_aside = (set() if stream.runs_out else stream.set_aside).__contains__
        self.pieces += unread_directives(text, start, read, is_set_aside, _ADVICE)
        # An assertion must hold under the assumptions of each place where it is input.
        is_gate = real in self.spans and any(
            isinstance(piece, Directive) and piece.name in ASSERTING for piece in self.pieces
        )
        if (
            real in self.spans
            and not is_gate
            and self._texts(self.spans[real]) == self._texts(range(first, 10**9))
        ):
            del self.pieces[first:]  # its macros count again, its displays once
        self.spans.setdefault(real, range(first, len(self.pieces)))

    def _texts(self, span: range) -> list[str]:
        return [p.text for p in self.pieces[span.start : span.stop] if isinstance(p, Display)]

    def _scan(self, stream: Stream, is_style: bool) -> None:
        takes_arguments = False
        while True:
            if text := stream.prose():
                self._words(text, stream)
            token = stream.next()
            if token is None:
                return
            name = token.text
            takes_arguments &= not text.strip() or text.strip()[-1] in "]*"
            if name[0] == "%":
                self._comment(token, stream)
            elif name in ("{", "}"):
                takes_arguments = self._brace(name, takes_arguments and self._is_preamble)
            elif name[0] not in "\\$":
                self._words(name, stream)
            else:
                takes_arguments = not self._setup(token, stream, is_style) and (
                    is_style or not self._command(token, stream)
                )

    def _words(self, text: str, stream: Stream) -> None:
        if self._prose.add(text):
            line = stream.line - text.partition("=")[2].count("\n")
            self.pieces.append(Loose(stream.place(Token(text, line))))

    def _brace(self, brace: str, is_argument: bool) -> bool:
        """Returns whether an argument may follow. In the preamble, what a command that is not
        known here does with its arguments is undecided, but it is seldom a group."""
        if brace == "{":
            self._braces.append(not is_argument)
            self._meanings.doubts += is_argument
            if not is_argument:
                self._meanings.begin_group()
        elif self._braces and self._braces.pop():
            self._meanings.end_group()
        elif self._meanings.doubts and self._is_preamble:
            self._meanings.doubts -= 1
            return True
        return False

    def _setup(self, token: Token, stream: Stream, is_style: bool) -> bool:
        """Obey a command that counts in a style file too. Returns whether it is one."""
        name = token.text
        if name in _STYLES:
            self._is_preamble |= name == "\\documentclass"
            self._styles(token, stream)
        elif name in _THEOREM_MAKERS:
            stream.accept("*")
            stream.optional()
            environment, _ = stream.word(), stream.optional()
            self._headings[environment] = plain_title(stream.word())
        elif name in _INPUTS or name in _IMPORTS or name in _FILE_TESTS:
            self._input(token, stream)
        elif name == "\\endinput":
            if not is_style and not self._meanings.doubts:
                stream.close(after_line=True)
        elif name in ("\\AtBeginDocument", "\\AtEndPreamble"):
            stream.push(stream.argument())
        elif name in ("\\begingroup", "\\bgroup", "\\endgroup", "\\egroup"):
            self._meanings.begin_group() if name[1] == "b" else self._meanings.end_group()
        elif name in ("\\makeatletter", "\\makeatother"):
            stream.at_is_letter(is_style or name == "\\makeatletter")
        else:
            return self._macros.obey(token, stream)
        return True

    def _command(self, token: Token, stream: Stream) -> bool:
        """Returns whether the command is known."""
        name = token.text
        if name in SECTIONS and stream.peek() in ("{", "[", "*"):
            stream.accept("*")
            stream.optional()
            self.pieces += self._headed.next("")
            self.pieces.append(Section(SECTIONS[name], *self._title(stream.argument())))
            self._prose.end_sentence()
        elif name in ("\\title", "\\icmltitle") and stream.peek() in ("{", "["):
            stream.optional()
            self.pieces.append(Title(self._title(stream.argument())[0]))
        elif name == "\\label":
            self.pieces.append(Label(stream.word()))
        elif _REFERENCE.fullmatch(name) and stream.peek() in ("{", "*"):
            stream.accept("*")
            self._prose.cite([label.strip() for label in stream.word().split(",")])
        elif name in ("\\begin", "\\end"):
            self._environment(token, stream)
        elif name in ("\\verb", "\\lstinline", "\\url", "\\href"):
            if "audit" in stream.match(_VERBATIM_ARGUMENT):
                stream.set_aside.add(token.line)
        elif name in _ASIDES and stream.peek() in ("{", "["):
            stream.optional()
            self._prose.asides += 1
            stream.push([*stream.argument(), token._replace(text=_END_OF_ASIDE)])
        elif name == _END_OF_ASIDE:
            self._prose.asides -= 1
        elif name == "\\paragraph" and stream.peek() == "{":
            title = self._title(stream.argument())[0]
            self.pieces += self._headed.next(title)
            self._prose.heading(title)
        elif self._expands(token, stream, name):
            pass
        elif name == "$" and stream.takes("$"):
            self._mathematics(token, stream, "$$")
        elif name in _OPENINGS:
            self._mathematics(token, stream, _OPENINGS[name])
        elif name == "\\ensuremath":
            dollar = token._replace(text="$")
            stream.push([dollar, token._replace(text=" "), *stream.argument(), dollar])
        elif _MAY_INPUT.fullmatch(name):
            self._possible_input(token, stream)
        else:
            self.pieces += [Loose(stream.place(token))] if SIGN.fullmatch(name) else []
            self._prose.add({"\\item": ". \n- ", "\\par": "\n\n"}.get(name, " "))
            return False
        return True

    def _title(self, tokens: list[Token]) -> tuple[str, tuple[str, ...]]:
        """Its words, and the labels that it cites."""
        text = self._macros.expanded(joined(tokens), Place(str(self._root), 1))
        return plain_title(text), tuple(references_in(text))

    def _expands(self, token: Token, stream: Stream, name: str) -> bool:
        """A style file's macros mostly typeset, so only those that shape the document count."""
        macro = self._meanings.macro(name)
        if macro is None or token.depth >= _MAX_DEPTH_IN_PROSE:
            return False
        is_wanted = not macro.is_from_style or not macro.body or self._shapes(name)
        return is_wanted and self._macros.expand(token, stream, name) > 0

    def _shapes(self, name: str, depth: int = 3) -> bool:
        macro = self._meanings.macro(name)
        return macro is not None and any(
            text in _STRUCTURE
            or text in DEFINERS
            or text.endswith(("true", "false"))
            or (depth > 0 and self._shapes(text, depth - 1))
            for text in {token.text for token in macro.body}
        )

    def _comment(self, token: Token, stream: Stream) -> None:
        if directive := directive_in(token.text.lstrip("%"), stream.place(token)):
            self.pieces.append(with_macros(directive, self._macros))
        elif re.match(r"%+\s+%", token.text):
            stream.pass_over(token)

    def _environment(self, token: Token, stream: Stream) -> None:
        name, begins = stream.word(), token.text == "\\begin"
        is_hidden = self._meanings.get(hidden(name))
        if name == "document":
            self._is_preamble = False
            if not begins and not self._meanings.doubts:
                stream.close()
        elif begins and (name in DISPLAY_ENVIRONMENTS or name == "math"):
            if name.rstrip("*").endswith(("alignat", "IEEEeqnarray", "empheq")):
                stream.optional()
                stream.argument()
            self._mathematics(token, stream, name)
        elif begins and (
            is_hidden is True
            or (is_hidden is None and _QUOTED.fullmatch(name))
            or name in _PICTURES
        ):
            self._skip(token, stream, name)
        elif begins:
            self._meanings.begin_group()
            self._groups += [len(self.pieces)] * (name in _GROUPS)
            self._begin(token, stream, name)
        else:
            self._end(token, stream, name)

    def _skip(self, token: Token, stream: Stream, name: str) -> None:
        place, text = stream.place(token), stream.skip_environment(name, name not in _PICTURES)
        self.pieces.append(
            Unread(f"this {name} is never closed", place) if text is None else Figure(place)
        )
        for file in re.findall(r"\\input\{([^{}]*)\}", text or "") if name in _PICTURES else ():
            self._account_for(self._find(f"{file}.tex", place) or self._find(file, place))

    def _account_for(self, unread: Path | None) -> None:
        if unread and unread.resolve() not in (*self.spans, *self._reading):
            text, start = read_text(unread), Place(str(unread), 1)
            self.pieces += unread_directives(text, start, set(), lambda _: False, _ADVICE)

    def _begin(self, token: Token, stream: Stream, name: str) -> None:
        heading = self._headings.get(name) or name.rstrip("*").capitalize()
        if kind := block_kind(heading) or block_kind(name):
            option = stream.optional()
            note, cites = self._title(option or [])
            heading = stream.word().capitalize() if name == "restatable" else heading
            title = note if kind == "proof" and "roof" in note else f"{heading} ({note})"
            is_titled = note and kind != "algorithm"  # there the option places a float
            self.pieces.append(Opening(kind, title if is_titled else heading, cites))
            self._prose.end_sentence()
            if option and self._meanings.macro(f"\\begin{{{name}}}"):
                stream.push([token._replace(text="["), *option, token._replace(text="]")])
        self._expands(token, stream, f"\\begin{{{name}}}")

    def _end(self, token: Token, stream: Stream, name: str) -> None:
        stream.push([token._replace(text="\\endgroup")])
        if name in _GROUPS and self._groups:
            displays = range(self._groups.pop(), len(self.pieces))
            found = [(k, p) for k in displays if isinstance(p := self.pieces[k], Display)]
            for k, display in found[1:]:
                self.pieces[k] = replace(display, joins_previous=True)
        if kind := block_kind(self._headings.get(name, name)) or block_kind(name):
            self.pieces.append(Closing(kind))
            self._prose.end_sentence()
        self._expands(token, stream, f"\\end{{{name}}}")

    def _mathematics(self, opening: Token, stream: Stream, closing: str) -> None:
        self._meanings.begin_group()
        formula, is_closed = delimited(self._macros, stream, closing)
        self._meanings.end_group()
        place, is_inline = stream.place(opening), closing in _INLINE
        if is_closed or not is_inline:
            formula.fault = formula.fault if is_closed else "this display is never closed"
            environment = None if is_inline else closing
            self.pieces += pieces_of_formula(formula, place, self._prose, self._macros, environment)
        elif {"\\begin", "\\["} & {token.text for token in formula.tokens}:
            self.pieces.append(Unread("this inline formula is never closed", place))

    def _styles(self, token: Token, stream: Stream) -> None:
        stream.optional()
        place = stream.place(token)
        for name in stream.word().replace(" ", "").split(","):
            self._macros.use_package(name, place)
            path = self._find(name + _STYLES[token.text], place)
            if path and path.resolve() not in (*self.spans, *self._reading):
                try:
                    self._read(path, place)
                except UsageError as error:  # a publisher's old style file must not stop the audit
                    self.pieces.append(Unread(f"its macros are unknown: {error}", place))

    def _input(self, token: Token, stream: Stream) -> None:
        stream.accept("*")
        stream.optional()
        name, place = self._file_name(stream), stream.place(token)
        if token.text in _IMPORTS:
            name = os.path.join(name, self._file_name(stream))
        path = self._find(f"{name}.tex", place) or self._find(name, place)
        if token.text in _FILE_TESTS:
            found, missing = stream.argument(), stream.argument()
            reads = tokens_of(f"\\input{{{name}}}", token.line) * (token.text != "\\IfFileExists")
            undecided, end = (token._replace(text=text) for text in ("\\ifundecided", "\\fi"))
            # A file that is not here may be installed with TeX.
            stream.push([*found, *reads] if path else [undecided, *missing, end])
        elif path:
            self._read(path, place)
        elif name != "glyphtounicode" and not name.endswith((".bbl", ".pdf_tex", ".pgf", ".tikz")):
            self.pieces.append(Unread(f"cannot find {name}, which {token.text} names", place))
            # A name such as `lecture\n`, in a loop, may mean any of several files.
            pattern = re.sub(r"\\[A-Za-z]+ *|#\d", "*", escape(name.removesuffix(".tex")))
            files = glob(f"{pattern}.tex", root_dir=self._root.parent) if "*" in pattern else []
            for file in sorted(files):
                self._account_for(self._find(file, place))

    def _possible_input(self, token: Token, stream: Stream) -> None:
        """A package's own way to bring a file in, which may take only a part of it."""
        place, option = stream.place(token), stream.optional() or []
        argument = stream.argument() if stream.peek() == "{" else []
        for name in (joined(option), joined(argument)):
            if name and (path := self._find(f"{name.removesuffix('.tex')}.tex", place)):
                self._read(path, place)
                return
        stream.push([token._replace(text="{"), *argument, token._replace(text="}")])

    def _file_name(self, stream: Stream) -> str:
        if stream.peek() == "{":
            tokens = stream.argument()
        elif stream.accept('"'):
            tokens = stream.until('"')
        else:
            tokens = list(filter(None, [stream.visible()]))
            while (token := stream.next()) and token.text.strip() and token.text[0] not in "\\%{}":
                tokens.append(token)
            stream.push([token] if token else [])
        return self._macros.expanded(joined(tokens), Place(str(self._root), 1)).strip().strip('"')

    def _find(self, name: str, origin: Place) -> Path | None:
        return find_input(name, self._root, origin)
