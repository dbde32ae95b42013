"""Reads a formula and its assumptions, in LaTeX or SymPy, into one claim for each side."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...core import Claim, Header, Result, Term, UsageError, apply, rewrite, sym
from ...core.latex import to_latex
from ...core.records import record
from ...elaborate.python import claims
from ...elaborate.python.inputs import STATEMENTS, as_conditions, read_inputs
from .lines import FRESH, lines_of
from .naming import PLACEHOLDER

REDUCTIONS = ("sum", "mean", "var", "std")
"""Functions of all the entries of an array. The variance divides by their number."""

_EVERY_ENTRY = r"\mathfrak{Y}"
_FONT = r"\\(?:mathrm|operatorname|text[a-z]*|mathbb|mathbf)"
_MOMENT = re.compile(
    rf"{_FONT}\s*\{{(E|[Mm]ean|[Vv]ar|[Ss]td)\}}\s*(?:\[([^][]+)\]|\(((?:[^()]|\([^()]*\))+)\))"
)
_BARE_SUM = re.compile(r"\\sum(?!\s*(?:_|\\limits))")


@record
class Equation:
    """One line of a formula. The right side of each claim is one side of its chain."""

    name: str
    claims: tuple[Claim, ...]
    unread: tuple[str, ...] = ()
    """The other sides of the chain."""


def read_formula(header: Header, formula: Any, assume: Any, name: str) -> list[Equation]:
    """`name` is for a formula that comes without one. Raises `UsageError`."""
    if isinstance(formula, str) or (
        isinstance(formula, list | tuple) and formula and all(isinstance(f, str) for f in formula)
    ):
        return list(_from_latex(header, formula, as_conditions(assume), name))
    listed = list(formula) if isinstance(formula, list | tuple) else [formula]
    given, equations = read_inputs(listed, assume), []
    for term in given.terms:
        statement = term if term.op in STATEMENTS else apply("eq", sym(PLACEHOLDER), term)
        claim = Claim(header, statement, given.assumptions, definitions=given.definitions)
        equations.append(Equation(to_latex(term.args[0]) if term.op == "eq" else name, (claim,)))
    if not equations:
        raise UsageError("the formula is empty")
    return equations


def _from_latex(
    header: Header, formula: str | Sequence[str], assume: Sequence[Any], name: str
) -> Iterator[Equation]:
    lines, known = lines_of(formula), list(assume)
    if not lines:
        raise UsageError("the formula is empty")
    for line in lines:
        read = {side: _read_side(header, side, known) for side in line.sides}
        good = {side: claim for side, claim in read.items() if isinstance(claim, Claim)}
        if not good:
            raise UsageError(read[line.sides[-1]])
        unread = tuple(side for side in read if side not in good)
        yield Equation(line.name or name, tuple(good.values()), unread)
        if line.defines and line is not lines[-1]:
            text = str(list(good.values())[-1].text).removeprefix(f"{PLACEHOLDER} = ")
            known.append(f"{line.defines} := {text}")


def _read_side(header: Header, side: str, assume: Sequence[Any]) -> Claim | str:
    """The claim, or the reason why there is none. Array code's notation is a second try."""
    reasons = []
    moments = _MOMENT.sub(_as_reduction, side)
    sums = _BARE_SUM.sub(lambda _: _marker("sum"), moments)
    starless = [re.sub(r"(?<![\^{])\*", r" \\odot ", text) for text in (moments, sums)]
    for text in dict.fromkeys([side, moments, sums, *starless]):
        read = claims.claim("side", f"{PLACEHOLDER} = {text}", assume=assume)
        if isinstance(read, Claim):
            return replace(
                read,
                header=header,
                statement=rewrite(read.statement, _unmarked),
                readings=tuple(rewrite(reading, _unmarked) for reading in read.readings),
                definitions=tuple(d for d in read.definitions if not d.startswith(FRESH)),
            )
        reasons.append(read.reason if isinstance(read, Result) else None)
    return reasons[0] or "a formula is an expression, or equations name = expression"


def _marker(name: str) -> str:
    """The reader has no functions of whole arrays, so each passes through it as a marked sum."""
    return rf"\sum_{{{_EVERY_ENTRY}=0}}^{REDUCTIONS.index(name) + 1} "


def _as_reduction(found: re.Match[str]) -> str:
    name = "mean" if found[1] == "E" else found[1].lower()
    return rf"\left({_marker(name)} ({found[2] or found[3]})\right)"


def _unmarked(node: Term) -> Term:
    if node.op != "sum" or node.args[1] != sym(_EVERY_ENTRY):
        return node
    name = REDUCTIONS[int(node.args[3].value) - 1]
    return Term("call", node.args[:1], (rf"\mathrm{{{name}}}", (0,)))


def reduction(node: Term) -> str | None:
    """Which of `REDUCTIONS` a call is, if any."""
    name = node.value[0].removeprefix(r"\mathrm{").removesuffix("}")
    return name if name in REDUCTIONS else None
