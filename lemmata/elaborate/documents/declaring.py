"""Writes inferred types as the conditions that `assume` takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, count

from ...core.latex import to_latex
from ...syntax.formulas.subscripts import with_label
from ..inference import Environment
from ..inference.cells import Cell, Size
from ..inference.names import Key, Name

_ARRAYS = ("vector", "row", "matrix")


def is_array(name: Name) -> bool:
    return name.cell.kind in _ARRAYS


def conditions(environment: Environment, keys: Iterable[Key]) -> dict[Key, str]:
    """One for each of these names that is an array, or a function of or to arrays. Sizes that
    nothing ties together get different letters, so that no more is assumed than is known."""
    taken = {key[0] for key in environment.names}
    letters = (n for n in chain("nmdpqrs", (f"n_{{{k}}}" for k in count(1))) if n not in taken)
    spaces = _Spaces(letters)
    found = {}
    for key in keys:
        name = environment.names[key]
        head = with_label(key[0], ",".join("ijkl"[: name.indices])) if key[1] else key[0]
        if not name.arguments and is_array(name):
            found[key] = rf"{head} \in {spaces.of(name.cell, name.field == 'complex')}"
        elif is_array(name) or any(argument.kind in _ARRAYS for argument in name.arguments):
            domain = r" \times ".join(map(spaces.of, name.arguments))
            found[key] = rf"{head} : {domain} \to {spaces.of(name.cell)}"
    return found


class _Spaces:
    def __init__(self, letters: Iterator[str]) -> None:
        self._letters = letters
        self._sizes: dict[Size, str] = {}

    def of(self, cell: Cell, is_complex: bool = False) -> str:
        sizes = ["1"] * (cell.kind == "row") + [self._size(s.root()) for s in cell.root().sizes]
        power = "^{" + r" \times ".join(sizes) + "}" if cell.kind in _ARRAYS else ""
        return rf"\mathbb{{{'C' if is_complex else 'R'}}}{power}"

    def _size(self, size: Size) -> str:
        if size not in self._sizes:
            self._sizes[size] = to_latex(size.value) if size.value else next(self._letters)
        return self._sizes[size]
