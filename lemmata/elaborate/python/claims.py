"""Claims written in Python."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core import Claim, Expectation, Header, Result, Term, UsageError, apply
from ...syntax.signs import unread_signs
from .inputs import (
    STATEMENTS,
    as_conditions,
    caller_header,
    caller_syntax,
    highlight_of,
    read_inputs,
)

_ABSENT: Any = object()
_COLLAPSED = (
    "Python or SymPy had already evaluated the relation to {}, so nothing is left to check. "
    "Pass the two sides, as in claim(id, lhs, rhs), or build it with evaluate=False"
)


class Chain:
    """The steps of a LaTeX chain."""

    def __init__(self, steps: list[Claim | Result]) -> None:
        self._steps = tuple(steps)

    def items(self) -> tuple[Claim | Result, ...]:
        return self._steps


def claim(
    id: str,
    lhs: Any,
    rhs: Any = _ABSENT,
    *,
    assume: Any = (),
    source: str | None = None,
    note: str | None = None,
    expected: Expectation = "holds",
    title: str | None = None,
    corrects: str | Iterable[str] = (),
) -> Claim | Chain | Result:
    """`lhs` equals `rhs`; or, without `rhs`, the SymPy relation or LaTeX string `lhs` holds.

    A claim that is false on purpose is `expected` as a "control", or as missing a "hypothesis".
    Reports open with the claims that have a `title`, and name the errata that each `corrects`.
    """
    header = caller_header(id, expected, source, note, highlight_of(id, title, corrects))
    made = _state(header, lhs, rhs, assume)
    if isinstance(made, Claim) and made.text is None and _has_equal_sides(made.statement):
        return replace(made, trivial=rhs is _ABSENT or _typed_twice(lhs, rhs, caller_syntax()))
    return made


def erratum(
    id: str,
    lhs: Any,
    rhs: Any = _ABSENT,
    *,
    assume: Any = (),
    source: str | None = None,
    note: str | None = None,
) -> Claim | Chain | Result:
    """Like `claim`, for a false statement that a text really makes. It must stay refuted."""
    return _state(caller_header(id, "erratum", source, note), lhs, rhs, assume)


def external(id: str, reason: str, *, source: str | None = None, note: str | None = None) -> Result:
    """A statement that no computation can settle. It is listed as open, and fails nothing."""
    header = caller_header(id, None, source, note)
    if not isinstance(reason, str) or not reason.strip():
        raise UsageError(f"{id}: say why the statement cannot be checked")
    return Result(header, "open", reason=reason)


def identity(header: Header, lhs: Any, rhs: Any, assume: Any) -> Claim | Result:
    """The claim that two expressions are equal; open, with the reason, if one cannot be read."""
    try:
        read = read_inputs([lhs, rhs], assume)
        if any(side.op in STATEMENTS | {"true", "false"} for side in read.terms):
            raise UsageError("each side must be an expression, not a relation or a truth value")
    except UsageError as error:
        return Result(header, "open", reason=str(error))
    return Claim(header, apply("eq", *read.terms), read.assumptions, definitions=read.definitions)


def _state(header: Header, lhs: Any, rhs: Any, assume: Any) -> Claim | Chain | Result:
    try:
        if isinstance(lhs, str) and isinstance(rhs, str) and unread_signs(f"{lhs} = {rhs}"):
            return _from_latex(header, f"{lhs} = {rhs}", as_conditions(assume))
        if rhs is not _ABSENT:
            made = identity(header, lhs, rhs, assume)
            if isinstance(made, Result) and isinstance(lhs, str) and isinstance(rhs, str):
                return _posed(header, f"{lhs} = {rhs}", assume) or made
            return made
        if isinstance(lhs, str):
            return _from_latex(header, lhs, as_conditions(assume))
        read = read_inputs([lhs], assume)
        (statement,) = read.terms
        if statement.op in ("true", "false"):
            raise UsageError(_COLLAPSED.format(statement.op.capitalize()))
        if statement.op not in STATEMENTS:
            raise UsageError(f"{lhs} is not a relation: pass a second side, or Eq, <, <=, ...")
    except UsageError as error:
        return Result(header, "open", reason=str(error))
    return Claim(header, statement, read.assumptions, definitions=read.definitions)


def _posed(header: Header, text: str, assume: Any) -> Claim | None:
    """The claim, if it can be read as a scenario."""
    try:
        made = _from_latex(header, text, as_conditions(assume))
    except UsageError:
        return None
    return made if isinstance(made, Claim) and made.posed else None


def _from_latex(header: Header, text: str, assume: tuple[Any, ...]) -> Claim | Chain | Result:
    from ..asserted import asserted_claims

    known = read_inputs([], [c for c in assume if not isinstance(c, str)]).assumptions
    steps = asserted_claims(text, [c for c in assume if isinstance(c, str)], header, known)
    return steps[0] if len(steps) == 1 else Chain(steps)


def _has_equal_sides(statement: Term) -> bool:
    return statement.op in ("eq", "le", "ge") and statement.args[0] == statement.args[1]


def _typed_twice(lhs: Any, rhs: Any, call: ast.Call | None) -> bool:
    """Whether two equal sides are one thing, rather than a computed result and a printed form.

    The objects alone cannot tell: SymPy's cache may hand out the same one for both.
    """
    if call is None or len(call.args) != 3:
        return lhs is rhs
    first, second = call.args[1:]
    named = isinstance(first, ast.Name) and isinstance(second, ast.Name)
    return ast.dump(first) == ast.dump(second) or (named and lhs is rhs)
