"""Claims with limits."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial

from ...core import PI, RELATIONS, Claim, Counterexample, Term, apply, num, substitute, sym
from ...core.context import INDEXED_BINDERS, Context
from ...core.records import record
from ...kernel.display import show_value
from ...kernel.matrices import scalar
from ...kernel.numbers import Value
from .coefficients import Coefficient, NoExpansion, OutsideDomain, infinity_sign, satisfies
from .expand import PHASE, Expander
from .frames import Failure, Frame
from .paths import Approach, Path, Wording, paths_of, written_name
from .ties import bounded_parameters, untied
from .trends import Ratio


@record
class _Value:
    """A real number, or an infinity of this sign."""

    finite: Coefficient | None
    sign: int = 0

    def __str__(self) -> str:
        return show_value(self.finite.value) if self.finite else "∞" if self.sign > 0 else "-∞"


class _NoLimit(Exception):
    """Two ways of approach give different values. The message says which."""


class Limits:
    def __init__(self, claim: Claim, context: Context) -> None:
        limits = [node for node in claim.statement.walk() if node.op == "limit"]
        self.moving = frozenset(node.args[1].value for node in limits)
        self._bound_only = self.moving - claim.statement.free
        """The variables that the assumptions about their letter refer to."""
        context = untied(context, set(self._bound_only))
        self.statement, self.assumptions = context.statement, context.conditions
        in_laws = {name for law in context.laws.values() for name in law.free} & self.moving
        if self._bound_only & self.statement.free or in_laws - self._bound_only:
            raise NoExpansion("a symbol that moves with a limit also stands outside it")
        if any(
            t.args[0].free & (self.statement.free | self.moving)
            and t.args[0] not in map(sym, self.moving)
            for t in context.limits
        ):
            raise NoExpansion(
                "an assumption lets another quantity tend to a limit; write it with o(1)"
            )
        self.bounded = bounded_parameters(self.assumptions, self._bound_only)
        self._in_laws = {name: sym(f"{name}#") for name in sorted(in_laws)}
        self.context = copy(context)
        self.context.laws = {x: substitute(law, self._in_laws) for x, law in context.laws.items()}
        if not self.moving.isdisjoint(context.shapes):
            raise NoExpansion("the variable of a limit is a vector or a matrix")
        if self.statement.op not in RELATIONS | {"approx"}:
            raise NoExpansion("a limit is read only in a single equation or inequality")
        self.counters = {
            node.args[1].value
            for node in limits
            if infinity_sign(node.args[2]) and node.args[1].value in context.integers
        }
        """The variables that run along the integers."""

    def generality(self) -> tuple[dict[str, Value], list[Term]] | None:
        return None if self.statement.op == "approx" or self.bounded else ({}, [])

    def _sides(self, frame: Frame) -> Iterator[tuple[Term, Term]]:
        if frame.is_general:
            yield self.statement.args[0], self.statement.args[1]
        else:
            yield from zip(frame.problem.left.entries, frame.problem.right.entries, strict=True)

    def examine(self, frame: Frame) -> Iterator[Failure | None]:
        if frame.problem.shape_error:
            raise frame.problem.shape_error
        if self.statement.op == "ne" and len(frame.problem.left.entries) > 1:
            raise NoExpansion("two arrays of limits are said to differ")
        for sides in self._sides(frame):
            try:
                left, right = (self._side(frame, side) for side in sides)
            except OutsideDomain:
                return
            except _NoLimit as trouble:
                yield self._divergence(frame, sides, str(trouble))
                return
            if not self._related(frame, left, right):
                example = Counterexample({}, str(left), str(right))
                yield Failure(example, f"With each limit taken, the sides are {left} and {right}.")
                return
        yield None

    def _divergence(self, frame: Frame, sides: tuple[Term, Term], why: str) -> Failure:
        def shown(side: Term) -> str:
            try:
                return str(self._side(frame, side))
            except _NoLimit:
                return "no limit"

        left, right = map(shown, sides)
        if left == right:
            raise NoExpansion("neither side has a limit")
        return Failure(Counterexample({}, left, right), f"The limit does not exist: {why}.", True)

    def _related(self, frame: Frame, left: _Value, right: _Value) -> bool:
        relation, ledger = self.statement.op, frame.ledger()
        if left.finite is None or right.finite is None:
            return relation != "approx" and satisfies(relation, left.sign - right.sign)
        gap = left.finite - right.finite
        if frame.is_general:
            frame.conditions[apply(relation, left.finite.term, right.finite.term)] = None
            return True
        if frame.problem.tolerance:
            below, above = frame.problem.tolerance
            holds = ledger.sign(gap + below) >= 0 and ledger.sign(gap - above) < 0
        elif relation in ("eq", "ne"):
            holds = ledger.is_zero(gap) == (relation == "eq")
        else:
            holds = satisfies(relation, ledger.sign(gap))
        frame.conditions |= ledger.conditions
        return holds

    def _side(self, frame: Frame, term: Term) -> _Value:
        if sign := infinity_sign(term):
            return _Value(None, sign)
        if term.op == "limit":
            return self._limit(frame, term)
        if term.op == "neg":
            inner = self._side(frame, term.args[0])
            return _Value(inner.finite and -inner.finite, -inner.sign)
        return _Value(frame.constant(self._evaluated(frame, term, frozenset())))

    def _evaluated(self, frame: Frame, term: Term, bound: frozenset[str]) -> Term:
        """The term with the value of each limit in it that does not depend on a bound symbol."""
        if not term.has("limit"):
            return term
        if term.op == "limit" and term.free.isdisjoint(bound):
            value = self._limit(frame, term).finite
            if value is None:
                raise NoExpansion("an infinite limit stands inside a larger expression")
            return value.term
        if term.op in ("diff", "subs", "cases", "limit", "integral", *INDEXED_BINDERS):
            raise NoExpansion(f"a limit depends on the variable of the '{term.op}' round it")
        return term.with_args(tuple(self._evaluated(frame, part, bound) for part in term.args))

    def _paths(self, frame: Frame, limit: Term) -> list[Path]:
        """The ways in. An assumption such as x > 0 on the variable closes the other side."""
        name, point = limit.args[1].value, limit.args[2]
        written = written_name(name)
        approach = Approach(
            name, point, limit.value, written in self.counters, written in self.context.complexes
        )
        paths = list(paths_of([approach]))
        if written in self._in_laws:
            paths = [replace(p, values={**p.values, f"{written}#": p.values[name]}) for p in paths]
        own = [
            c
            for c in self.assumptions
            if written in c.free & self._bound_only and c.op in RELATIONS
        ]
        if not own:
            return paths
        conditions = [scalar(frame.lower(c, {written: sym(name)})) for c in own]

        def admitted(expand: Expander, path: Path) -> bool:
            return all(expand.admits(c, frame.is_general) for c in conditions)

        found = [path for path in paths if any(frame.follow(path, admitted))]
        # A range that the limit leaves altogether was not meant for it; a tie to a parameter was.
        return found or (paths if all(c.free == {written} for c in own) else [])

    def _limit(self, frame: Frame, limit: Term) -> _Value:
        body = self._evaluated(frame, limit.args[0], limit.args[1].free)
        task = partial(_value_on, body)
        found = [
            answer for path in self._paths(frame, limit) for answer in frame.follow(path, task)
        ]
        if not found:
            raise OutsideDomain
        (first, first_path), ledger = found[0], frame.ledger()
        for value, path in found[1:]:
            if first.finite and value.finite:
                same = ledger.is_zero(first.finite - value.finite)
            else:
                same = first.sign == value.sign
            if not same:
                one, other = (self._describe(p) for p in (first_path, path))
                raise _NoLimit(f"it is {first} for {one}, and {value} for {other}")
        frame.conditions |= ledger.conditions
        return first

    def _describe(self, path: Path) -> str:
        at = Wording(path, self.statement.free).at()
        return ", ".join(f"{k} {v}" if v[0] == "→" else f"{k} = {v}" for k, v in at.items())

    def ratios(self, frame: Frame) -> Iterator[Ratio]:
        """What must vanish if a lone limit has the stated value, for when no series can be had."""
        for sides in self._sides(frame) if self.statement.op == "eq" else ():
            limit, value = sides if sides[0].op == "limit" else sides[::-1]
            if limit.op != "limit" or value.has("limit"):
                return
            if sign := infinity_sign(value):
                gap = apply("atan", limit.args[0]) - sign * PI / 2
            else:
                gap = limit.args[0] - value
            for path in self._paths(frame, limit):
                yield Ratio(gap, path, True, self.statement.free, value)


def _value_on(body: Term, expand: Expander, path: Path) -> tuple[_Value, Path]:
    series = expand(body)
    if expand.algebra.grows(series):
        return _Value(None, expand.algebra.sign(series)), path
    _, constant, _ = expand.algebra.split(series)
    if any(name.startswith(PHASE) for name in constant.term.free):
        # It counts as the value only if it is the same at every phase.
        expand.ledger.conditions[apply("eq", constant.term, num(0))] = None
        return _Value(Coefficient.rational(0)), path
    return _Value(constant), path
