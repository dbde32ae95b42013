"""How each unknown is drawn so that it is likely to meet the assumptions.

Nothing here has to be right: every assumption is checked on the finished model.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...core import ZERO, Term, apply, num, sym
from ...core.records import record
from ...core.scenario import (
    WHOLE,
    Rule,
    Scenario,
    at,
    entries,
    gradient,
    offset,
    rank_of,
    squared,
)
from ...core.tree import base_name


@record
class Bound:
    head: Term
    side: int
    """1 if the unknown is at least `other`, -1 if at most, and 0 if equal to it."""
    other: Term
    rule: Rule
    is_square: bool = False
    """It bounds the unknown's square."""
    known: tuple[Term, ...] = ()
    """For a bound on a mean: what is given."""


class Plan:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.definitions: dict[str, list[tuple[Rule, int | None]]] = defaultdict(list)
        self.bounds: dict[str, list[Bound]] = defaultdict(list)
        self.means: dict[str, Bound] = {}
        self.totals: dict[str, Term] = {}
        self.regions: dict[str, Term] = {}
        self.checks = [c for r in (*scenario.rules, *self._slopes()) for c in self._checkable(r)]
        self._needs: dict[str, set[str]] = defaultdict(set)
        for rule in sorted(scenario.definitions, key=lambda rule: len(rule.letters)):
            head, body = rule.term.args
            name = str(base_name(head))
            self.definitions[name].append((rule, scenario.first_entry(rule)))
            self._needs[name] |= _names(body)
            if body.op == "argmin" and body.args[2].op == "region":
                self.regions[name] = body.args[2]  # a method that projects starts in its set
        self.constants = {name for trait in scenario.traits for name in trait.constant.free}
        for trait in scenario.traits:
            for name in _names(trait.body) if trait.kind != "lipschitz" else ():
                self._needs[name] |= trait.constant.free
        for mean, value in (r.term.args for r in self.checks if r.term.op == "eq"):
            if mean.op == "expect" and not base_name(value):
                self._needs[str(base_name(mean.args[0]))] |= _names(value)
        rules = [*self.checks, *scenario.consequences]
        for rule in sorted(rules, key=lambda r: (r.term.has("call", "expect"), r.term.op != "eq")):
            self._assign(rule)

    @property
    def is_recursive(self) -> bool:
        """Whether an assumption ties an entry of a sequence to an earlier one."""
        return any(
            len({offset(e.args[1]) for e in entries(rule.term) if e.args} - {None}) > 1
            for rule in self.scenario.rules
            if len(rule.letters) == 1
        )

    def _slopes(self) -> Iterator[Rule]:
        for trait in self.scenario.traits:
            if trait.kind == "lipschitz":
                calls = [n.value[0] for n in trait.body.walk() if n.op == "call"]
                rank = max(self.scenario.ranks.get(name, 0) for name in calls)
                y = sym("#slope")
                slope = gradient(at(trait.body, y), y, not rank)
                size = apply("norm", slope, value="2") if rank else apply("abs", slope)
                bound = apply("le", size, trait.constant)
                yield Rule(apply("everywhere", bound, y, WHOLE), trait.letters)

    def _checkable(self, rule: Rule) -> Iterator[Rule]:
        """A rule for all points becomes one about an infimum."""
        if rule.term.op != "everywhere":
            yield from () if rule.term.op == "define" else (rule,)
            return
        relation, y, where = rule.term.args
        left, right = relation.args
        if relation.op == "eq":
            gap = left - right
            left = squared(gap) if rank_of(left, self.scenario.ranks) else gap**2
            right = ZERO
        elif (left.op == "abs" or left.value == "2") and y.value not in right.free:
            yield replace(rule, term=apply("le", 0, right))
            left, right = left**2, right**2
        parts = list(_summands(right - left))
        fixed = [part for part in parts if y.value not in part.free] or [ZERO]
        least = apply("inf", apply("add", *(p for p in parts if y.value in p.free)), y, where)
        order = "lt" if relation.op == "lt" else "le"
        yield replace(
            rule, term=apply(order, -least, apply("add", *fixed) if fixed[1:] else fixed[0])
        )

    def _assign(self, rule: Rule) -> None:
        term = rule.term
        if term.op == "member" and base_name(term.args[0]):
            self.regions[str(base_name(term.args[0]))] = term.args[1]
        if term.op not in ("eq", "le", "lt"):
            return
        left, right = term.args
        if left.op == "abs" and term.op != "eq" and not right.free:
            for inside in (left.args[0], -left.args[0]):
                self._assign(replace(rule, term=term.with_args((inside, right))))
        elif term.op == "eq" and left.op == "sum" and left.args[0].op == "index" and not right.free:
            self.totals[str(base_name(left.args[0]))] = term
        elif not self._as_mean(rule):
            options = [b for b in self._isolated(rule) if self._is_free(b)]
            if best := min(options, key=self._cost, default=None):
                self.bounds[str(base_name(best.head))].append(best)
                self._needs[str(base_name(best.head))] |= _names(best.other)

    def _as_mean(self, rule: Rule) -> bool:
        sides = rule.term.args
        for k in (0, 1):
            mean, other = sides[k], sides[1 - k]
            if mean.op != "expect" or (rule.term.op != "eq" and base_name(mean.args[0]) is None):
                continue
            for head in _summands(mean.args[0]):
                name = str(base_name(head))
                source = self.scenario.sources.get(name)
                is_named = base_name(other) not in (None, name) and name in self.bounds
                later = [e for e in entries(other) if base_name(e) == name and not _before(e, head)]
                if not source or name in self.means or is_named or later:
                    continue
                if source.law and source.law.op != "like":
                    continue
                side = 0 if rule.term.op == "eq" else 2 * k - 1
                rest = [-part for part in _summands(mean.args[0]) if part is not head]
                self.means[name] = Bound(
                    head, side, apply("add", other, *rest), rule, known=mean.args[1:]
                )
                self._needs[name] |= _names(other)
                return True
        return False

    def _isolated(self, rule: Rule) -> Iterator[Bound]:
        def solved(term: Term, other: Term, side: int) -> Iterator[Bound]:
            op, args = term.op, term.args
            if op in ("sym", "index"):
                yield Bound(term, side, other, rule)
            elif op == "pow" and args[1] == num(2) and base_name(args[0]):
                yield Bound(args[0], side, other, rule, is_square=True)
            elif op == "neg":
                yield from solved(args[0], -other, -side)
            elif op == "div":
                yield from solved(args[0], other * args[1], side)
                yield from solved(args[1], args[0] / other, -side)
            elif op in ("add", "mul"):
                for k, part in enumerate(args):
                    rest = Term(op, (*args[:k], *args[k + 1 :]))
                    if op == "add" or not rank_of(term, self.scenario.ranks):
                        yield from solved(part, other - rest if op == "add" else other / rest, side)

        left, right = rule.term.args
        side = int(rule.term.op != "eq")
        yield from solved(left, right, -side)
        yield from solved(right, left, side)

    def _is_free(self, bound: Bound) -> bool:
        name, scenario = str(base_name(bound.head)), self.scenario
        is_defined = any(
            r.letters or not bound.head.args for r, _ in self.definitions.get(name, ())
        )
        if (
            name in scenario.integers
            or name.startswith("#")
            or (is_defined and not bound.rule.term.ops <= _PLAIN)
        ):
            return False
        if any(b.side == 0 for b in self.bounds.get(name, ())) or (
            is_defined and not bound.head.args
        ):
            return False
        if any(base_name(e) == name and not _before(e, bound.head) for e in entries(bound.other)):
            return False
        reached: set[str] = set()
        waiting = sorted(_names(bound.other) - {name})
        for other in waiting:
            waiting += sorted(self._needs[other] - reached - {name})
            reached |= self._needs[other]
        return name not in reached or bool(bound.head.args and self._is_latest(bound))

    def _is_latest(self, bound: Bound) -> bool:
        return all(_before(e, bound.head) for e in entries(bound.other) if e.args)

    def _cost(self, bound: Bound) -> tuple[object, ...]:
        name, sides = str(base_name(bound.head)), bound.rule.term.args
        is_alone = bound.head in sides or (bound.is_square and bound.head**2 in sides)
        place = offset(bound.head.args[1]) if bound.head.args else None
        is_step = bool(place) and name in bound.other.free
        is_random = name in self.scenario.lags
        return (
            not is_step,
            is_random,
            not is_alone,
            name in self.constants,
            not bound.is_square,
            bound.side,
        )


_PLAIN = frozenset({"le", "lt", "sym", "index", "num", "neg"})
"""A bound as plain as `a_t > 0` also holds for the entry from which a recursion starts."""


def _before(entry: Term, head: Term) -> bool:
    own, other = (offset(e.args[1]) if e.args else None for e in (entry, head))
    return bool(own and other and own[0] == other[0] and own[1] < other[1])


def _names(term: Term) -> set[str]:
    return {*term.free, *(n.value[0] for n in term.walk() if n.op in ("call", "subgradient"))}


def _summands(term: Term) -> Iterator[Term]:
    if term.op == "add":
        yield from (part for a in term.args for part in _summands(a))
    elif term.op == "neg":
        yield from (p.args[0] if p.op == "neg" else -p for p in _summands(term.args[0]))
    else:
        yield term
