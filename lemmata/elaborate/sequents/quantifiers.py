"""Which letters of an assumption mean "for all": `p_i > 0` speaks of every entry."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from ...core import BINDERS, Term, sym
from ...core.context import Context, base_name
from ...core.quantifiers import bound_names, scoped_nodes, subscript_letters
from .. import conventions


class About(Enum):
    ONE = "one value"
    ALL = "every value"
    EITHER = "one value or all: authors write both so"


def _sure(is_general: bool) -> About:
    return About.ALL if is_general else About.ONE


def _nodes(term: Term, op: str) -> set[Term]:
    return {node for node in term.walk() if node.op == op}


@dataclass(frozen=True)
class Quantifiers:
    context: Context
    sizes: set[str]
    declared: set[str]
    conditions: list[Term]
    premises: set[Term]
    """The conditions that stand left of an implication."""

    @property
    def statement(self) -> Term:
        return self.context.statement

    def letters(self, condition: Term) -> tuple[list[str], list[str]]:
        """Those for all of whose values it is meant, and those for which that is in doubt."""
        indices, calls = subscript_letters(condition), _nodes(condition, "call")
        arguments = {name for call in calls for name in call.free} & condition.free
        found = {k: self._index(k, condition) for k in indices}
        found |= {x: self._point(x, condition, calls) for x in arguments - indices - self.sizes}
        if condition in self.premises:
            may_be_general = self._needs_more_than_one_value(condition)
            found = {k: About.EITHER for k in found if found[k] != About.ONE and may_be_general(k)}
        sure, doubted = ([k for k in sorted(found) if found[k] == a] for a in list(About)[1:])
        return sure, doubted

    def _index(self, name: str, condition: Term) -> About:
        if any(sym(name) in self.context.shapes.get(base, ()) for base in condition.free):
            return About.ONE  # where n is x's length, x_n is its last entry
        entries = _nodes(condition, "index")
        using = [entry for entry in entries if name in entry.free]
        is_recurrence = len({entry.args[0] for entry in using}) < len(using)
        is_formula = _is_formula(name, condition)
        is_last = name in conventions.CAPITAL and name not in self.declared
        counts = (count.free for count, _ in self.context.counts)
        if name in self.sizes and name in self.statement.free.union(*counts):
            # `a_n = 2n` and `a_n = 2 a_{n-1}` are rules, but otherwise a_n may be the last term.
            is_rule = not is_last and (is_recurrence or (is_formula and len(using) == 1))
            tends = any(limit.args[0] == sym(name) for limit in self.context.limits)
            return About.ALL if is_rule or tends else About.EITHER
        if name not in self.statement.free:
            return About.EITHER if is_last else About.ALL
        # `y_c = 1`, `x_i > x_j` and `x_k = \max_i x_i` are about the entries that the claim names.
        is_equation = condition.op == "eq"
        is_one_value = is_equation and {side.op for side in condition.args} == {"index", "num"}
        rivals = {entry.args[0] for entry in entries if name not in entry.free}
        is_compared = any(entry.args[0] in rivals for entry in using) and not is_formula
        is_compared &= not (is_equation and condition.has("sum", "prod"))
        is_compared &= len(subscript_letters(condition)) < 3  # as in the triangle inequality
        return _sure(not is_compared and not (is_one_value and len(using[0].args) == 2))

    def _point(self, name: str, condition: Term, calls: set[Term]) -> About:
        """`f'(a) = 0` is about the point a, where `f''(x) > 0` and `f(-x) = f(x)` are about f."""
        is_free = name in self.statement.free
        alone = {argument.value for call in calls for argument in call.args if argument.op == "sym"}
        is_bound = any(n.op in BINDERS and n.args[1].value == name for n in self.statement.walk())
        # The letter of a declared symbol says nothing.
        is_dummy = is_bound if name in self.declared else name in conventions.VARIABLE
        if _pins(name, condition):
            is_open = not is_free and name in self.declared and not is_bound
            return About.EITHER if is_open else _sure(is_dummy and not is_free)
        others = [c for c in self.conditions if c is not condition]
        is_pinned = any(_pins(name, other) for other in others)
        if is_pinned and (is_free or not is_dummy):
            return About.EITHER if is_dummy else About.ONE
        if len(calls) > 1 and alone.isdisjoint(self.statement.free) and name in conventions.PLAIN:
            return _sure(name in alone or not is_free)  # in f(x + T) = f(x), T is fixed
        is_subject = not is_free or alone & self.statement.free == {name}
        if is_dummy:
            return _sure(is_subject or (name in alone and alone.isdisjoint(self.statement.free)))
        if name in self.declared:
            return About.EITHER if is_subject or len(calls) > 1 else About.ONE
        is_named = name in conventions.POINT and (is_free or any(name in c.free for c in others))
        is_plain = name in conventions.PLAIN or name in conventions.COEFFICIENT
        return About.EITHER if is_subject and is_plain and not is_named else About.ONE

    def _needs_more_than_one_value(self, premise: Term) -> Callable[[str], bool]:
        """A premise is about its own index or point, unless the conclusion is about all of them."""
        heads = {_head(node) for node in premise.walk()} - {None}
        uses = [(n, bound_names(b)) for n, b in scoped_nodes(self.statement) if _head(n) in heads]
        is_whole = any(node.free & bound for node, bound in uses) or any(
            name in self.context.shapes and _stands_whole(name, self.statement) for name in heads
        )
        orders = [sum(n.value[1]) for n in premise.walk() if n.op == "call"]
        is_integrated = any(n.op == "call" and sum(n.value[1]) < max(orders) for n, _ in uses)
        own = [node for node in premise.walk() if _head(node)]

        def test(name: str) -> bool:
            using = {node for node in own if name in node.free}
            is_law = len(set(map(_head, using))) < len(using)  # as a_{n+1} > a_n is
            is_loose = is_whole and name not in self.statement.free
            return is_loose or is_integrated or is_law

        return test


def _head(node: Term) -> str | None:
    """The sequence that it is an entry of, or the function that it is a value of."""
    return node.value[0] if node.op == "call" else base_name(node) if node.op == "index" else None


def _stands_whole(name: str | None, term: Term) -> bool:
    return any(sym(name or "") in node.args[node.op == "index" :] for node in term.walk())


def _pins(name: str, condition: Term) -> bool:
    """Whether it gives a function's value at this point, as `f'(a) = 0` does."""
    calls = _nodes(condition, "call") if condition.op == "eq" else set()
    is_argument = len(calls) == 1 and name in calls.pop().free
    return is_argument and not all(name in side.free for side in condition.args)


def _is_formula(name: str, condition: Term) -> bool:
    """Whether it gives an entry in terms of its indices and other sequences: `d_ij = x_i - x_j`."""
    if condition.op != "eq" or not all(name in side.free for side in condition.args):
        return False
    return any(
        entry.op == "index" and entry.args[0].free.isdisjoint(other.free)
        for entry, other in (condition.args, condition.args[::-1])
    )
