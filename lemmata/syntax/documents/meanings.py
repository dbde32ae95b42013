"""What each of the author's commands means at the point being read. A group's end restores it."""

from __future__ import annotations

from dataclasses import replace

from ...core.records import record
from .stream import Token, names

BUILT_IN = -1
"""The depth of a command that `\\let` copied from TeX, which later redefinitions do not touch."""

# What the structure of a document is read from keeps its meaning, however a style file restyles it.
_FIXED = names(r"""
    \begin \end \[ \] \( \) \\ \label \tag \ref \eqref \text \left \right \input \include
    \part \chapter \section \subsection \subsubsection \quad \qquad \nonumber \notag \title
""")


@record
class Parameter:
    """With neither delimiter, it is a group or a single token."""

    opening: str = ""
    closing: str = ""
    default: tuple[Token, ...] | None = None
    """What stands in its place if the opening is not there."""
    is_flag: bool = False
    """It is only its opening, such as a star."""


@record
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    """Tokens that follow the name in every use, as the `(` of `\\def\\f(#1)`."""
    sized: bool = False
    """It may have a star or a size, as a paired delimiter does."""
    is_from_style: bool = False
    is_plain: bool = True
    """It only substitutes text. The id of a display expands no other macro."""

    def equals(self, other: Macro) -> bool:
        """Wherever the two were defined."""
        first, second = ([t.text.strip() for t in macro.body] for macro in (self, other))
        return first == second and len(self.parameters) == len(other.parameters)


class Undecided:
    """The meaning of a command that the branches of an undecided conditional disagree on."""


Meaning = Macro | bool | Undecided
"""A switch made by `\\newif` is true or false."""


class Meanings:
    """An environment's two ends are under `\\begin{name}` and `\\end{name}`."""

    def __init__(self) -> None:
        self._table: dict[str, Meaning] = {"\\iftrue": True, "\\iffalse": False}
        self._table |= dict.fromkeys(("\\empty", "\\@empty"), Macro(()))
        self._saved: list[dict[str, Meaning | None]] = []
        self.version = 0
        """It changes whenever a meaning does."""
        self.doubts = 0
        """How many of the branches being read may not be taken."""
        self.is_global = False
        """Whether `\\global` stands before the definition being read."""
        self.is_in_style = False

    def get(self, name: str) -> Meaning | None:
        return self._table.get(name)

    def macro(self, name: str) -> Macro | None:
        meaning = self._table.get(name)
        return meaning if isinstance(meaning, Macro) else None

    def define(self, name: str, meaning: Meaning | None) -> None:
        is_global, self.is_global = self.is_global, False
        if name in _FIXED or not name.startswith("\\") or (name == "\\frac" and _restyles(meaning)):
            return
        earlier = self._table.get(name)
        if self.is_in_style and isinstance(meaning, Macro):
            meaning = replace(meaning, is_from_style=True)
        if self.doubts and earlier is not None and not _agree(earlier, meaning):
            meaning = Undecided()
        if is_global:
            for saved in self._saved:
                saved.pop(name, None)
        elif self._saved:
            self._saved[-1].setdefault(name, earlier)
        self._set(name, meaning)

    def begin_group(self) -> None:
        self._saved.append({})

    def end_group(self) -> None:
        for name, meaning in (self._saved.pop() if self._saved else {}).items():
            self._set(name, meaning)

    def _set(self, name: str, meaning: Meaning | None) -> None:
        self.version += 1
        if meaning is None:
            self._table.pop(name, None)
        else:
            self._table[name] = meaning


def _restyles(fraction: Meaning | None) -> bool:
    """Whether it prints only its two arguments, in their order."""
    body = fraction.body if isinstance(fraction, Macro) else ()
    printed = [t.text for t in body if t.text.strip("{} ") and t.text[0] != "\\"]
    return printed in ([], ["#1", "#2"])


def _agree(first: Meaning, second: Meaning | None) -> bool:
    if isinstance(first, Macro) and isinstance(second, Macro):
        return first.equals(second)
    return first is second
