"""Expectations over the path that a policy takes, as in the definition of a value function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import INFINITY, ONE, ZERO, Term, apply
from ...core.records import record
from .tables import Refused, Table

if TYPE_CHECKING:
    from .formulas import Frame, Translator

_LONGEST = 3
"""The most steps that one term may look ahead."""


def clock(index: Term) -> tuple[frozenset[str], int] | None:
    """An index such as t + k + 1, as its letters and its number."""
    if index.op in ("sym", "num"):
        return index.free, int(index.value) if index.op == "num" else 0
    parts = [part for part in map(clock, index.args) if part]
    if len(parts) < len(index.args) or not (
        index.op == "add" or (index.op == "neg" and not index.free)
    ):
        return None
    return index.free, sum(n for _, n in parts) * (-1 if index.op == "neg" else 1)


@record
class Path:
    read: Translator
    frame: Frame
    policy: Table
    start: Term | Table
    action: Term | None = None
    """The first one, if it is given."""
    now: tuple[frozenset[str], int] = (frozenset(), 0)
    """The time at which it starts."""

    def _timed(self, term: Term) -> dict[Term, tuple[str, int]]:
        """Each state, action and reward in the term, with the steps that lead to it."""
        found = {}
        for node in term.walk():
            sort = self.read.story.timed(node)
            if sort and node not in self.frame:
                letters, offset = clock(node.args[1]) or (None, 0)
                steps = offset - self.now[1] - (sort == "R")
                if letters != self.now[0] or not 0 <= steps <= _LONGEST:
                    raise Refused("a time in this expectation is not a few steps after its start")
                found[node] = sort, steps
        return found

    def _ahead(self, body: Term, state: Term, action: Term | None) -> Term:
        """The mean of a term that looks a fixed number of steps ahead."""
        process, timed = self.read.process, self._timed(body)
        last = max((2 * steps + (sort != "s") for sort, steps in timed.values()), default=0)

        def extended(*path: Term) -> Term:
            if len(path) > last:
                values: dict[Term, Term | Table] = {}
                for node, (sort, k) in timed.items():
                    reward = sort in "rR" and process.rewards.at(*path[2 * k : 2 * k + 2])
                    values[node] = (
                        Table("", lambda r=reward: r) if reward else path[2 * k + (sort == "a")]
                    )
                return self.read.number(body, {**self.frame, **values})
            if len(path) == 1 and action:
                return extended(*path, action)
            sort, law, seen = ("a", self.policy, 1) if len(path) % 2 else ("s", process.steps, 2)
            return process.spaces.total(
                sort, lambda x: law.at(*path[-seen:], x) * extended(*path, x)
            )

        return extended(state)

    def _from_start(self, value: Callable[[Term], Term]) -> Term:
        start = self.start
        if isinstance(start, Term):
            return value(start)
        return self.read.spaces.total("s", lambda s: start.at(s) * value(s))

    def mean(self, body: Term) -> Term:
        endless = [a for a in body.args if _is_endless(a)]
        if body.op == "sum" and body.args[3] == INFINITY:
            return self._series(body)
        if not endless:
            return self._from_start(lambda s: self._ahead(body, s, self.action))
        others = (a for a in body.args if a not in endless)
        is_scaled = body.op == "mul" or (body.op == "div" and endless == [body.args[0]])
        if body.op in ("add", "neg") or (
            is_scaled and len(endless) == 1 and not any(map(self._timed, others))
        ):
            return Term(body.op, tuple(map(self.mean, body.args)))
        raise Refused("only the mean of a discounted sum has a closed form")

    def _series(self, series: Term) -> Term:
        """The sum of c^t g, where g looks a fixed number of steps ahead of the time t."""
        body, t, first = series.args[:3]
        factors = list(body.args) if body.op == "mul" else [body]
        power = next((f for f in factors if _exponent(f) and t.value in _exponent(f).free), None)  # type: ignore[union-attr]
        begin, shift = clock(first), power and clock(_exponent(power) or ZERO)
        if not (power and begin and shift) or series.args[4:]:
            raise Refused("only the mean of a discounted sum has a closed form")
        factors.remove(power)
        gain = apply("mul", *factors) if factors[1:] else factors[0] if factors else ONE
        rate = self.read.number(power.args[0], self.frame)
        timed = [node for node in gain.walk() if self.read.story.timed(node)]
        is_steady = t.value not in _without(gain, timed).free and timed
        if rate != self.read.process.discount or not is_steady or shift[0] != t.free or begin[0]:
            raise Refused("only the mean of a sum with the MDP's discount has a closed form")
        moving = replace(self, now=(self.now[0] | t.free, self.now[1] - begin[1]))
        scale = rate ** (begin[1] + shift[1]) if begin[1] + shift[1] else ONE
        found = moving._endless(gain, rate)
        return found if scale == ONE else scale * found

    def _endless(self, gain: Term, rate: Term) -> Term:
        read, process = self.read, self.read.process
        if gain.op == "indicator" and isinstance(self.start, Table) and not self.action:
            tests = gain.args[0].args if gain.args[0].op == "and" else gain.args
            timed = self._timed(gain)
            asked = {timed.get(test.args[0]): test.args[1] for test in tests if test.op == "eq"}
            if len(asked) == len(tests) == len(timed) and ("s", 0) in asked.keys() <= {
                ("s", 0),
                ("a", 0),
            }:
                at = [read.member(asked[key], self.frame) for key in sorted(asked, reverse=True)]  # type: ignore[type-var]
                visits = process.visits(self.policy, self.start, rate).at(at[0])
                return visits * self.policy.at(*at) if at[1:] else visits
        each = Table("s", lambda s: self._ahead(gain, s, None))
        values = process.discounted(f"V^{{{self.policy.name}}}", self.policy, each, rate)
        if not (action := self.action):
            return self._from_start(values.at)
        later = process.next_mean(values)
        return self._from_start(lambda s: self._ahead(gain, s, action) + rate * later.at(s, action))


def _is_endless(term: Term) -> bool:
    return any(node.op == "sum" and node.args[3] == INFINITY for node in term.walk())


def _exponent(factor: Term) -> Term | None:
    is_power = factor.op == "pow" or (factor.op == "marked" and factor.value == "t")
    return factor.args[1] if is_power else None


def _without(term: Term, nodes: list[Term]) -> Term:
    return ONE if term in nodes else term.with_args(tuple(_without(a, nodes) for a in term.args))
