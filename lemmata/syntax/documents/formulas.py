"""Where a formula ends, and the piece that it makes, with the directives that stand inside it."""

from __future__ import annotations

from dataclasses import replace

from ...core import Place
from .directives import directive_in
from .macros import Formula, Macros, laid_out
from .pieces import DISPLAY_ENVIRONMENTS, Directive, Display, Inline, Piece
from .prose import Prose
from .stream import Stream, Token, tokens_of

_LEVELS = ("part addpart", "chapter addchap", "section addsec", "subsection", "subsubsection")
SECTIONS = {f"\\{name}": level for level, names in enumerate(_LEVELS) for name in names.split()}


def delimited(macros: Macros, stream: Stream, closing: str) -> tuple[Formula, bool]:
    """The formula, and whether it is closed."""
    are_closed = []

    def read(source: Stream) -> Formula:
        formula, is_closed = _up_to(macros, source, closing)
        are_closed.append(is_closed)
        return formula

    formula = macros.identified(stream, read) if closing != "$" else read(stream)
    return formula, are_closed[0]


def _up_to(macros: Macros, stream: Stream, closing: str) -> tuple[Formula, bool]:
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
            closed = depth <= 0 and (closing == "$" or (closing == "$$" and stream.takes("$")))
        elif text in SECTIONS or (text.isspace() and _is_break(text, closing)):
            stream.push([token])
            return True
        else:
            closed = text == closing and text[0] == "\\"
        return closed

    return macros.formula(stream, ends), closed


def _is_break(space: str, closing: str) -> bool:
    return closing not in DISPLAY_ENVIRONMENTS and space.count("\n") > 1


def pieces_of_formula(
    formula: Formula,
    place: Place,
    prose: Prose,
    macros: Macros,
    environment: str | None,
    label: str | None = None,
) -> list[Piece]:
    """The directives in it, and then the formula. That is inline if it has no environment."""
    text, fault = laid_out(formula.tokens, place.line), formula.fault
    if "\ufffd" in text:
        fault = "this formula holds a byte that is not UTF-8; save the file as UTF-8"
    spellings = tuple(filter(None, map(macros.spelling, formula.typed)))
    directives = _directives_within(formula, place, macros)
    identity = formula.identity and laid_out(formula.identity, place.line)
    if environment is None:
        text = "" if fault else text.strip()
        return [*directives, Inline(text, place, prose.inline(text), spellings)]
    return [
        *directives,
        Display(
            text, place, prose.display(), spellings, environment, label, fault, identity or None
        ),
    ]


def with_macros(directive: Directive, macros: Macros) -> Directive:
    if directive.name != "assume":
        return directive
    return replace(directive, argument=macros.expanded(directive.argument, directive.place).strip())


def _directives_within(formula: Formula, place: Place, macros: Macros) -> list[Directive]:
    """`skip` and `assume` are about the row that they stand beside or, on a line of their own,
    the row below. On the display's first line they are about all of it."""
    found = []
    row, beside = 0, (-1, 0)  # the line and the row of the last token that is printed
    for text, line, _ in formula.tokens:
        if text[0] == "%":
            if directive := directive_in(text.lstrip("%"), place.below(line - place.line)):
                own: int | None = beside[1] if beside[0] == line else row
                if directive.name not in ("skip", "assume") or (line == place.line > beside[0]):
                    own = None
                found.append(replace(with_macros(directive, macros), row=own))
        elif text.strip():
            beside = (line, row)
            row += text in ("\\\\", "\\cr", "\\newline", "\\intertext", "\\shortintertext")
    return found
