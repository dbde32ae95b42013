"""Step-by-step derivations. SymPy may compute a step; the kernel still checks it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core import Claim, Header, Result, UsageError, apply, substitute
from ...core.latex import to_latex
from .claims import identity
from .inputs import (
    STATEMENTS,
    as_conditions,
    caller_header,
    caller_syntax,
    highlight_of,
    read_inputs,
)


def derive(
    id: str,
    start: Any,
    *,
    assume: Any = (),
    source: str | None = None,
    note: str | None = None,
    name: str | None = None,
    title: str | None = None,
    corrects: str | Iterable[str] = (),
) -> Derivation:
    """Begin a derivation at the expression `start`, whose `name` is in LaTeX.

    `title` and `corrects` are those of `claim`.
    """
    header = caller_header(id, "holds", source, note, highlight_of(id, title, corrects))
    if not isinstance(name, str | None):
        raise UsageError(f"{id}: name is a string of LaTeX, not {name!r}")
    return Derivation(header, start, as_conditions(assume), name)


class Derivation:
    """Each method adds one claim, at its own line, and returns the derivation."""

    def __init__(
        self, header: Header, start: Any, assume: tuple[Any, ...], name: str | None
    ) -> None:
        self._header = header
        self._assume = assume
        self._current = start
        self._name = name
        self._form: str | None = None
        """What has been derived so far, as an equation in LaTeX."""
        self._subject = name
        """The left side of that equation."""
        self._steps: list[Claim | Result] = []

    @property
    def result(self) -> Any:
        """The current expression."""
        return self._current

    def step(self, to: Any, why: str | None = None) -> Derivation:
        """The current expression equals `to`, or what the function `to` makes of it."""
        header = caller_header(self._header.id, "holds", self._header.source, why)
        following = self._computed(to)
        made = identity(header, self._current, following, self._assume)
        self._add(made, trivial_if_equal=True)
        self._current = following
        return self

    def solve(self, equation: Any, unknown: Any, why: str | None = None) -> Derivation:
        """SymPy solves for `unknown`; the claim is that its solution satisfies the equation.

        `equation` is an `Eq`, an expression that is to be zero, or a function that makes either
        from the current expression. The solution becomes the current expression.
        """
        header = caller_header(self._header.id, "holds", self._header.source, why)
        lhs, rhs = self._sides(self._computed(equation), unknown)
        solution = self._only_solution(lhs - rhs, unknown)
        try:
            read = read_inputs([lhs, rhs, unknown, solution], self._assume)
        except UsageError as error:
            self._steps.append(Result(header, "open", reason=str(error)))
        else:
            # Substituting in our own tree keeps SymPy from cancelling what is to be checked.
            left, right, symbol, value = read.terms
            statement = substitute(apply("eq", left, right), {symbol.value: value})
            # What is assumed of the unknown is now assumed of the solution.
            assumed = tuple(
                substitute(a, {symbol.value: value}) if a.op in STATEMENTS - {"in"} else a
                for a in read.assumptions
            )
            self._steps.append(Claim(header, statement, assumed, definitions=read.definitions))
            self._name = self._subject = to_latex(symbol)
            self._form = f"{self._name} = {to_latex(value)}"
        self._current = solution
        return self

    def conclude(self, printed: Any, why: str | None = None) -> Derivation:
        """The current expression equals the form that the source prints."""
        header = caller_header(self._header.id, "holds", self._header.source, why)
        made = identity(header, self._current, printed, self._assume)
        itself = printed is self._current and (not self._steps or _is_own_result(caller_syntax()))
        self._add(made, trivial_if_equal=itself)
        return self

    def items(self) -> list[Claim | Result]:
        if not self._steps:
            reason = "the derivation has no steps: add step, solve or conclude"
            return [Result(self._header, "open", reason=reason)]
        several = len(self._steps) > 1
        highlight = self._header.highlight and replace(self._header.highlight, form=self._form)
        numbered: list[Claim | Result] = []
        for number, step in enumerate(self._steps, 1):
            id = f"{step.header.id}/{number}" if several else step.header.id
            note = step.header.note or self._header.note
            header = replace(step.header, id=id, note=note, highlight=highlight)
            numbered.append(replace(step, header=header))
        return numbered

    def _add(self, made: Claim | Result, *, trivial_if_equal: bool) -> None:
        if isinstance(made, Claim) and trivial_if_equal:
            made = replace(made, trivial=made.statement.args[0] == made.statement.args[1])
        if isinstance(made, Claim):
            left, right = made.statement.args
            self._subject = self._subject or to_latex(left)
            self._form = f"{self._subject} = {to_latex(right)}"
        self._steps.append(replace(made, header=replace(made.header, name=self._name)))

    def _computed(self, given: Any) -> Any:
        # A SymPy symbol is callable too, but it is an expression.
        if not callable(given) or getattr(given, "is_Symbol", False) is True:
            return given
        if isinstance(self._current, str):
            raise UsageError(f"{self._header.id}: a function can only follow a SymPy expression")
        return given(self._current)

    def _sides(self, equation: Any, unknown: Any) -> tuple[Any, Any]:
        import sympy

        id = self._header.id
        if not isinstance(unknown, sympy.Symbol):
            raise UsageError(f"{id}: solve for a SymPy symbol, not {unknown!r}")
        if not isinstance(equation, sympy.Eq | sympy.Expr) or not equation.has(unknown):
            raise UsageError(f"{id}: {equation} is not a SymPy equation in {unknown}")
        return tuple(equation.args) if isinstance(equation, sympy.Eq) else (equation, sympy.S.Zero)

    def _only_solution(self, zero: Any, unknown: Any) -> Any:
        import sympy

        try:
            solutions = sympy.solve(zero, unknown) or sympy.solve(zero.expand().doit(), unknown)
        except NotImplementedError:
            solutions = []
        for condition in self._assume:
            if isinstance(condition, sympy.Rel | sympy.And | sympy.Or):
                solutions = [s for s in solutions if _may_hold(condition, unknown, s)]
        if len(solutions) != 1:
            found = (
                f"{solutions}: narrow it down with an assumption" if solutions else "no solution"
            )
            raise UsageError(f"{self._header.id}: solving for {unknown}, SymPy found {found}")
        return solutions[0]


def _may_hold(condition: Any, unknown: Any, value: Any) -> bool:
    import sympy

    try:
        return condition.subs(unknown, value) is not sympy.false
    except TypeError:  # SymPy refuses to order a number that is not real
        return False


def _is_own_result(call: ast.Call | None) -> bool:
    match call:
        case ast.Call(ast.Attribute(receiver), [ast.Attribute(owner, "result"), *_]):
            return ast.dump(owner) in {ast.dump(node) for node in ast.walk(receiver)}
    return False
