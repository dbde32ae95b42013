"""A group of rules as scalar conditions on one step in time."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from ...core import ONE, TRUE, ZERO, Term, apply, num, substitute, sym
from ...core.context import base_name
from ...core.tree import rewrite
from ...kernel import build
from ...kernel.elimination import degree
from ...kernel.ground import Grounder
from ...kernel.matrices import scalar
from ...kernel.numbers import Unsupported
from ...kernel.problem import Problem
from .rules import Rule

TIME = "k#"
_NOW = 10**6
"""The subscript that stands for the present, far from any that a claim names."""
_DOMAINS = {"sqrt": "ge", "root": "ge", "log": "gt"}
_WITHIN_ONE = ("asin", "acos", "atanh")


class Track(NamedTuple):
    """One scalar sequence. None marks the subscripts that move."""

    base: str
    subscripts: tuple[int | None, ...]

    def at(self, time: int) -> str:
        return f"{self.base}{[time if k is None else k for k in self.subscripts]}"

    def ago(self, steps: int) -> str:
        return self.at(_NOW - steps)


class Condition(NamedTuple):
    guard: Term
    term: Term


class System:
    """Raises `Unsupported`, `NeedsInteger` or `NoValue` if the rules are not of this form."""

    def __init__(self, problem: Problem, rules: list[Rule]) -> None:
        bases = {base for rule in rules for base in rule.bases}
        context = copy(problem.context)
        context.shapes = {name: s for name, s in context.shapes.items() if name not in bases}
        if any(base_name(variable) in bases for variable in context.laws):
            raise Unsupported("a random sequence")
        self._grounder = Grounder(context, replace(problem.instance, steady_from={}))
        self._is_alike = all(rule.is_alike for rule in rules)
        self.conditions = conditions = [
            condition for rule in rules for condition in self._lowered(rule)
        ]
        self.places: dict[str, tuple[Track, int]] = {}
        """The track behind each moving symbol, and how many steps ago it stands."""
        for name, (base, subscripts) in self._grounder.entries.items():
            if times := [k for k in subscripts if k > _NOW // 2]:
                moving = tuple(None if k > _NOW // 2 else k for k in subscripts)
                self.places[name] = Track(base, moving), _NOW - times[0]
        self.tracks = list(dict.fromkeys(track for track, _ in self.places.values()))
        self.depth = max((steps for _, steps in self.places.values()), default=0) + 1
        self.places = {t.ago(k): (t, k) for t in self.tracks for k in range(self.depth + 1)}
        self.limits = {str(base_name(t.args[0])): t.args[1] for t in context.limits}
        self.recurrences: dict[Track, Condition] = {}
        """The equations that give a present entry, solved for it."""
        self.constraints = [c for c in conditions if not self._solve(c)]
        self.constraints += (d for c in conditions for d in self._domain(c))
        self.constraints += (
            Condition(TRUE, apply("is_integer", sym(track.ago(0))))
            for track in self.tracks
            if track.base in context.integers
        )

    def _lowered(self, rule: Rule) -> Iterator[Condition]:
        lags = {entry: rule.lag(entry) for entry in rule.entries}
        if None in lags.values() or (len(rule.letters) > 1 and not self._is_alike):
            raise Unsupported("a rule that is not about neighbouring entries")
        latest = max((lag or 0 for lag in lags.values()), default=0)
        present = dict.fromkeys(rule.letters, num(_NOW - latest))

        def pinned(node: Term) -> Term:
            return substitute(node, present) if node.op == "index" else node

        # Sequences that are alike at every index are tried as constant, so one letter serves.
        scope = dict.fromkeys(rule.letters, build.add((sym(TIME), num(-latest))))
        guard = TRUE if len(rule.letters) > 1 else scalar(self._grounder.lower(rule.guard, scope))
        body = scalar(self._grounder.lower(rewrite(rule.body, pinned), scope))
        yield from (Condition(guard, part) for part in build.conjuncts(body))

    def _solve(self, condition: Condition) -> bool:
        if condition.term.op != "eq":
            return False
        sides = condition.term.args
        residual = build.sub(*sides)
        present = [track for track in self.tracks if track.ago(0) in residual.free]
        for track in sorted(present, key=lambda track: sym(track.ago(0)) not in sides):
            name = track.ago(0)
            if track in self.recurrences or degree(residual, {name}) != 1:
                continue
            start, end = (substitute(residual, {name: value}) for value in (ZERO, ONE))
            alone = (other for own, other in (sides, sides[::-1]) if own == sym(name))
            value = next((v for v in alone if name not in v.free), start / (start - end))
            if not self._depends(value, track):
                self.recurrences[track] = Condition(condition.guard, value)
                return True
        return False

    def _depends(self, term: Term, track: Track) -> bool:
        others = (c.term for own, c in self.recurrences.items() if own.ago(0) in term.free)
        return track.ago(0) in term.free or any(self._depends(other, track) for other in others)

    def _domain(self, condition: Condition) -> Iterator[Condition]:
        """That its roots and logarithms exist."""
        for node in condition.term.walk():
            inside = node.args[0] if node.args else ZERO
            if inside.free.isdisjoint(self.places):
                continue
            exponent = node.args[1] if node.op == "pow" else ONE
            is_root = exponent.op != "num" or exponent.value.denominator > 1
            if node.op in _DOMAINS or (is_root and TIME not in exponent.free):
                yield Condition(condition.guard, apply(_DOMAINS.get(node.op, "ge"), inside, ZERO))
            elif node.op in _WITHIN_ONE:
                yield Condition(condition.guard, apply("le", apply("abs", inside), ONE))

    def bounds(self, track: Track, side: tuple[str, str]) -> list[Term]:
        """What the constraints put on one side of the present entry: `("le", "lt")` for above."""
        own, found = sym(track.ago(0)), []
        for term in (c.term for c in self.constraints if c.term.op in ("le", "lt", "ge", "gt")):
            for position in (0, 1):
                is_side = (term.op in side) == (position == 0)
                other = term.args[1 - position]
                if is_side and term.args[position] == own and not self._depends(other, track):
                    found.append(other)
        return found
