"""Sorts the nodes of scalar terms into groups that one NumPy operation can compute together.

A formula on a vector repeats the same few operations for every entry. Grouped, it costs as many
NumPy calls at length 1,000 as at length 10.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core import Term

FOLDED = frozenset({"add", "mul", "max", "min"})
_MOST_UNFOLDED = 4

Seat = tuple[int, int]
"""The number of a node's group, and the node's position in it."""


@dataclass(slots=True)
class Group:
    """Nodes with one operation, whose operands come from the same groups."""

    terms: list[Term] = field(default_factory=list)
    operands: list[tuple[int, Any]] = field(default_factory=list)
    """For each operand: its group, and each member's position there. The positions of the many
    like operands of a long sum form a matrix, with one row for each operand."""
    members: dict[Any, int] = field(default_factory=dict)


class Groups:
    """Group 0 holds the variables, by row. Every other group comes after those of its operands."""

    def __init__(
        self, terms: Sequence[Term], rows: Mapping[str, int], is_known: Callable[[str], bool]
    ) -> None:
        self._rows, self._is_known = rows, is_known
        self._numbers: dict[Any, int] = {}
        self._seats: dict[int, Seat] = {}
        self.all = [Group()]
        self.size = 0
        """The number of scalar operations."""
        self.seats = [self._seat(term) for term in terms]
        for key, number in self._numbers.items():
            group = self.all[number]
            if sources := key[-1]:
                columns = zip(*group.members, strict=True)
                group.operands = list(zip(sources, map(selector, columns), strict=True))

    def _seat(self, term: Term) -> Seat:
        if term.op == "sym":
            return 0, self._rows[term.value]
        seat = self._seats.get(id(term))
        if seat is None:
            key, member = self._describe(term)
            number = self._numbers.setdefault(key, len(self.all))
            if number == len(self.all):
                self.all.append(Group())
            group = self.all[number]
            position = group.members.setdefault(member, len(group.terms))
            if position == len(group.terms):
                group.terms.append(term)
                self.size += max(len(term.args) - 1, 1)
            seat = self._seats[id(term)] = number, position
        return seat

    def _describe(self, term: Term) -> tuple[tuple[Any, ...], Any]:
        """What the node shares with its group, and what tells it from the other members."""
        op = term.op
        if op == "num":
            return (op, is_binary(term), ()), term
        if not self._is_known(op):
            self.size += sum(1 for _ in term.walk())
            return (op, ()), term
        seats = [self._seat(argument) for argument in term.args]
        if op in FOLDED and len(seats) > _MOST_UNFOLDED:
            by_group: dict[int, list[int]] = {}
            for number, position in seats:
                by_group.setdefault(number, []).append(position)
            counts = tuple(map(len, by_group.values()))
            return (op, counts, tuple(by_group)), tuple(map(tuple, by_group.values()))
        value = term.value
        if op == "pow" and term.args[1].op == "num":
            value = term.args[1].value == 2, term.args[1].value.denominator % 2
        return (op, value, tuple([s[0] for s in seats])), tuple([s[1] for s in seats])


def is_binary(number: Term) -> bool:
    """Whether a double holds the number exactly."""
    top, bottom = number.value.as_integer_ratio()
    return bool(abs(top) < 2**53 and bottom.bit_count() == 1)


def selector(positions: Sequence[Any]) -> Any:
    """An index that picks these positions, without a copy where it can."""
    first = positions[0]
    if isinstance(first, tuple):
        return np.array(positions).T
    if len(set(positions)) == 1:
        return slice(first, first + 1)
    if list(positions) == list(range(first, first + len(positions))):
        return slice(first, first + len(positions))
    return np.array(positions)
