"""The symbols, sequences, functions and sets of a batch of models, each made when first needed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from ...core import Term, apply, num
from ...core.scenario import POINT, OutOfScope, Rule, Source, offset
from ...core.tree import base_name
from .batch import POSITIVE, SHARE, SIGNED, SLACK, Array, Batch
from .curves import Curve, Shape, draw_curve, draw_knots
from .outcomes import MAX_OUTCOMES, Coin, NewCoin, Space
from .plan import Bound, Plan

Values = Mapping[str, Any]
"""The integers that bound letters stand for."""
At = tuple[int, ...]
_DEEP = 6
"""After going this many steps back, a recurrence is run from its start, to spare the stack."""
AT_REST = 4
"""How many equal entries show that a recursion, which looks back less far, has stopped."""
_NEAR = 1 / 256
"""How close a draw comes to the end of an open interval, as a share of its length."""
_COMPARISONS = {"eq": int.__eq__, "ne": int.__ne__, "le": int.__le__, "lt": int.__lt__}


@dataclass
class Setting:
    """What all the models of a batch share."""

    dimension: int
    integers: dict[str, int]
    sides: int
    """Of a coin."""
    is_alike: bool
    """The members of a family resemble each other, and unrelated variables are independent."""
    coins: dict[Hashable, Coin] = field(default_factory=dict)
    reach: dict[tuple[str, int], tuple[int, int]] = field(default_factory=dict)
    """The lowest and the highest subscript that the claim uses, by name and position."""
    further: int = 0
    """For how many steps beyond those the assumptions are checked."""
    resting: frozenset[str] = frozenset()
    """The sequences that must have come to rest by then."""
    is_surveying: bool = True
    """The claim is being evaluated for the first time, to find `reach`."""
    has_all_coins: bool = False


class Unknowns(ABC):
    def __init__(self, plan: Plan, setting: Setting, batch: Batch) -> None:
        self.plan, self.scenario, self.setting, self.batch = plan, plan.scenario, setting, batch
        self.memo: dict[Hashable, Array] = {}
        self.entries: dict[tuple[str, At], Array] = {}
        self.drawn: list[tuple[str, At]] = []
        self.functions: dict[tuple[str, At], Curve] = {}
        self.regions: dict[str, tuple[Array, Array]] = {}
        self.fields: dict[str, Array] = {}
        self._pending: set[tuple[str, At]] = set()
        self.space = Space(batch, setting.coins)

    @abstractmethod
    def value(self, term: Term, values: Values) -> Array: ...

    @abstractmethod
    def instances(self, rule: Rule, given: Values) -> Iterator[Values]: ...

    def begin(self) -> None:
        """Gives the coins of Bernoulli variables their odds."""
        for key in self.space.coins:
            source = self.scenario.sources.get(key[0]) if isinstance(key, tuple) else None
            if source and source.law and source.law.op == "bernoulli":
                if source.law.args[0].has("index"):
                    raise OutOfScope("the odds of a variable depend on a subscript")
                p = self.value(source.law.args[0], {})
                self.batch.require(self.batch.number(0), p * (1 - p), is_strict=True)
                self.space.odds[key] = np.concatenate([1 - p, p], axis=1)
                self.space.weigh()

    def width(self, name: str) -> int:
        return self.setting.dimension if self.scenario.ranks.get(name) else 1

    def whole(self, term: Term, values: Values) -> int | None:
        """The value of a term that is one integer in all the models."""
        if term.op == "sym":
            found = values.get(term.value, self.setting.integers.get(term.value))
            return found if isinstance(found, int) else None
        if term.op == "num":
            return int(term.value) if term.value.denominator == 1 else None
        parts = [k for part in term.args if (k := self.whole(part, values)) is not None]
        if len(parts) < len(term.args) or term.op not in ("add", "neg", "mul", *_COMPARISONS):
            return None
        if term.op in _COMPARISONS:
            return int(_COMPARISONS[term.op](*parts))
        return sum(parts) if term.op == "add" else -parts[0] if term.op == "neg" else prod(parts)

    def allows(self, rule: Rule, values: Values) -> bool:
        answers = [self.whole(guard, values) for guard in rule.guards]
        if None in answers:
            raise OutOfScope("the range of an index is not one of integers")
        return all(answers)

    def _matched(self, head: Term, rule: Rule, at: At) -> dict[str, int] | None:
        values: dict[str, int] = {}
        for index, k in zip(head.args[1:], at, strict=False):
            letter, shift = offset(index) or ("", 0)
            if letter in rule.letters and letter not in values:
                values[letter] = k - shift
            elif self.whole(index, values) != k:
                return None
        return values if len(head.args[1:]) == len(at) else None

    def _reached(self, name: str, at: At) -> None:
        for position, k in enumerate(at) if self.setting.is_surveying else ():
            low, high = self.setting.reach.get((name, position), (k, k))
            self.setting.reach[name, position] = min(low, k), max(high, k)

    def entry(self, name: str, at: At) -> Array:
        if name in self.setting.integers:
            return self.batch.number(self.setting.integers[name])
        if (name, at) not in self.entries:
            if (name, at) in self._pending or len(self._pending) > 100:
                raise OutOfScope("its definitions go round in a circle")
            self._reached(name, at)
            self._pending.add((name, at))
            try:
                self.entries[name, at] = self._made(name, at)
            finally:
                self._pending.remove((name, at))
        return self.entries[name, at]

    def _made(self, name: str, at: At) -> Array:
        for rule, first in self.plan.definitions.get(name, ()):
            values = self._matched(rule.term.args[0], rule, at)
            is_early = rule.letters and first is not None and at[0] < first
            if values is not None and not is_early and self.allows(rule, values):
                if first is not None and at and (name, (at[0] + _DEEP, *at[1:])) in self._pending:
                    for earlier in range(first, at[0]):
                        self.entry(name, (earlier, *at[1:]))
                return self.value(rule.term.args[1], values)
        self.drawn.append((name, at))
        if (model := self._model_of(name, at)) != (name, at):
            return self._copied(model, name, at)
        if (rest := self._at_rest(name, at)) is not None:
            return rest
        found = self._drawn(name, at)
        if total := self.plan.totals.get(name):
            low, high = (self.whole(end, {}) or 0 for end in total.args[0].args[2:4])
            whole = reduce(np.add, (self._drawn(name, (k,)) for k in range(low, high + 1)))
            found = found * self.value(total.args[1], {}) / whole
        if name in self.plan.regions:
            low, high = self.region(self.plan.regions[name].value)
            found = np.minimum(np.maximum(found, low), high)
        return self._centred(name, at, found) if name in self.plan.means else found

    def _at_rest(self, name: str, at: At) -> Array | None:
        """After the steps that the claim is about, a sequence drops to its floor if it may."""
        last = max((high for _, high in self.setting.reach.values()), default=0)
        mean = self.plan.means.get(name)
        if self.setting.further < 2 or not at or at[0] <= last or (mean and not mean.side):
            return None
        floors = (b for b in self.plan.bounds.get(name, ()) if b.side > 0 and not b.other.free)
        return next((self.value(b.other, {}) for b in floors if b.rule.term.op == "le"), None)

    def require_rest(self, names: frozenset[str]) -> None:
        """That these sequences have stopped, so that what holds of them now holds for ever."""
        for name in sorted(names):
            places = sorted(at for own, at in self.entries if own == name)
            if len(places) < AT_REST or len(places[0]) != 1:
                raise OutOfScope("it is not known how a sequence goes on")
            for at in places[-AT_REST:-1]:
                self.batch.require_equal(self.entries[name, at], self.entries[name, places[-1]])

    def _model_of(self, name: str, at: At) -> tuple[str, At]:
        """The one variable that is drawn, among those that share its law."""
        sources = self.scenario.sources
        source = sources.get(name)
        if not source or not source.is_alike or (source.law and source.law.op != "like"):
            return name, at
        twins = [n for n, other in sources.items() if source.law and other.law == source.law]
        return (twins[0] if twins else name), (1,) * len(at)

    def _copied(self, model: tuple[str, At], name: str, at: At) -> Array:
        """The same function as its model is, of a coin of its own."""
        values, space, source = self.entry(*model), self.space, self.scenario.sources[name]
        if model not in space.coins or not (source.is_fresh or self._group(name)[0]):
            raise OutOfScope("variables with one law that may be dependent are not modelled")
        level = None if source.lag is None else at[source.clock] + source.lag
        own = self._coin((name, at), replace(space.coins[model], level=level))
        self.batch.require_equal(values, space.fixed_on(values, space.same_on([model])))
        first = (space.digits[own][:, None] == space.digits[model]).argmax(axis=1)
        return values[:, first]

    def _centred(self, name: str, at: At, raw: Array) -> Array:
        mean, source = self.plan.means[name], self.scenario.sources[name]
        values = self._matched(mean.head, mean.rule, at)
        if values is None or not self._applies(mean, values, at):
            return raw
        known = mean.known
        if source.lag is not None:
            known = (*known, apply("past", at[source.clock] + source.lag - 1))
        cells = self.partition(known, values)
        slack = mean.side * self.batch.draw((name, at, "slack"), SLACK) if mean.side else 0
        return raw + self.space.mean(self.value(mean.other, values) - raw, cells) + slack

    def _applies(self, bound: Bound, values: Values, at: At) -> bool:
        is_first = base_name(bound.head) in bound.other.free and at and at[0] <= self.scenario.start
        is_chosen = all(
            k in values for guard in bound.rule.guards for k in guard.free & set(bound.rule.letters)
        )
        return not is_first and (not is_chosen or self.allows(bound.rule, values))

    def _limits(self, name: str, at: At) -> dict[int, tuple[Array, bool]]:
        """By side: the tightest bound, and whether any is strict."""
        found: dict[int, tuple[Array, bool]] = {}
        for bound in self.plan.bounds.get(name, ()):
            given = self._matched(bound.head, bound.rule, at)
            is_wide = len(given or ()) < len(bound.rule.letters)
            if (
                given is None
                or (is_wide and self.setting.is_surveying)
                or not self._applies(bound, given, at)
            ):
                continue
            for values in self.instances(bound.rule, given):
                limit = self.value(bound.other, values)
                if name not in self.scenario.lags:
                    limit = (np.min if bound.side < 0 else np.max)(limit, axis=1, keepdims=True)
                if bound.is_square:
                    limit = np.sqrt(np.maximum(limit, self.batch.number(0)))
                limit = self.batch.rounded(limit, bound.side)
                earlier, is_strict = found.get(bound.side, (limit, False))
                tighter = np.minimum if bound.side < 0 else np.maximum
                found[bound.side] = tighter(earlier, limit), is_strict or bound.rule.term.op == "lt"
        return found

    def _drawn(self, name: str, at: At) -> Array:
        batch, rank = self.batch, self.scenario.ranks.get(name, 0)
        shape = (self.width(name), self.width(name) if rank == 2 else 1)
        source = self.scenario.sources.get(name)
        if source and source.law and source.law.op != "like":
            return self._by_law(name, at, source, source.law)
        limits = self._limits(name, at)
        if 0 in limits:
            return limits[0][0]
        if source:
            gene = self._random_gene(name, at, source, shape)
        else:
            is_steady = self.setting.is_alike and not rank and name not in self.plan.totals
            gene = batch.gene((name, () if is_steady else at), (1, *shape))
        (low, is_above), (high, is_below) = (limits.get(side, (None, False)) for side in (1, -1))
        if low is not None and high is not None:
            share = batch.scaled(
                gene, tuple(np.clip(SHARE, _NEAR * is_above, 1 - _NEAR * is_below))
            )
            return np.where(share >= 1, high, np.where(share <= 0, low, low + share * (high - low)))
        if low is None and high is None:
            return batch.scaled(gene, SIGNED)
        end = high if low is None else low
        is_sign = all(not b.other.free for b in self.plan.bounds[name])
        scale = POSITIVE if is_above or is_below else (0, 0, *POSITIVE[2:]) if is_sign else SLACK
        slack = batch.scaled(gene, scale)
        return np.where(slack <= 0, end, end - slack if low is None else end + slack)

    # Chance

    def _coin(self, key: Hashable, coin: Coin, *, may_rest: bool = False) -> Hashable:
        """`may_rest`: if the space is full, the coin can be left out."""
        coins = self.setting.coins
        if key not in coins:
            is_full = self.space.size * coin.sides > MAX_OUTCOMES or self.setting.has_all_coins
            if is_full and may_rest:
                return None
            if is_full:
                raise OutOfScope("it needs too many outcomes")
            coins[key] = coin
            raise NewCoin
        return key

    def _by_law(self, name: str, at: At, source: Source, law: Term) -> Array:
        if law.op == "event":
            return self.batch.lifted(self._random_gene(name, at, source, (1, 1)) > 0.5)
        low, high = (self.whole(end, {}) for end in law.args) if law.op == "uniform" else (0, 1)
        if low is None or high is None or low > high or self.scenario.ranks.get(name):
            raise OutOfScope("a law is not one on a few integers")
        level = None if source.lag is None else at[source.clock] + source.lag
        digits = self.space.digits[self._coin((name, at), Coin(high - low + 1, level))]
        return self.batch.lifted(
            (2 * digits - 1 if law.op == "rademacher" else digits + low)[None, :, None, None]
        )

    def _random_gene(self, name: str, at: At, source: Source, shape: tuple[int, int]) -> Array:
        setting, space = self.setting, self.space
        level = None if source.lag is None else at[source.clock] + source.lag
        sides = setting.sides if level is None else min(setting.sides, 3)
        is_alike = source.is_alike or (setting.is_alike and bool(at) and not source.known)
        group, given = self._group(name)
        if source.is_fresh or (is_alike and (group or not source.is_alike or level is not None)):
            law = (source.law.value if source.law else name) if is_alike else (name, at)
            is_needed = source.is_alike or (is_alike and not setting.has_all_coins)
            own = self._coin((name, at), Coin(sides, level, law), may_rest=not is_needed)
            gene = self.batch.gene(("values", law), (sides, *shape))
            return self._coarse(name, gene[:, space.digits[own] if own else [0]])
        if source.is_alike and at:
            raise OutOfScope(
                "variables with one law that may depend on each other are not modelled"
            )
        if level is not None:
            self._coin(("time", level), Coin(sides, level, ("time", level)), may_rest=True)
            coins = space.until(level)
        else:
            keys = [
                self._coin(("group", n), Coin(sides, None, ("group", n))) for n in (group, *given)
            ]
            coins = keys if group else list(space.coins)
        gene = self._coarse(name, self.batch.gene((name, at), (space.size, *shape)))
        gene = space.fixed_on(gene, space.same_on(coins))
        return space.fixed_on(gene, self.partition(source.known, {})) if source.known else gene

    def _coarse(self, name: str, gene: Array) -> Array:
        """A variable that takes few values leaves something to chance when it is known."""
        is_tied = self.batch.gene((name, "tied")) < (0.7 if name in self._conditions() else 0.2)
        return np.where(is_tied, np.where(gene < 0.5, 5, 12) / 16, gene)

    def _conditions(self) -> set[str]:
        terms = (self.scenario.goal, *(rule.term for rule in self.scenario.rules))
        return {
            k
            for t in terms
            for n in t.walk()
            if n.op == "expect"
            for c in n.args[1:]
            for k in c.free
        }

    def _group(self, name: str) -> tuple[str, list[str]]:
        """Whose coin it uses, if it is independent of something; and what it is so given."""
        rules = [r.term.args for r in self.scenario.rules if r.term.op == "independent"]
        named = [[str(base_name(part) or part.value) for part in args] for args in rules]
        groups: dict[str, str] = {}
        for own in dict.fromkeys(n for names in named for n in names):
            apart = {groups.get(n) for names in named if own in names for n in names}
            shared = [] if self.setting.is_alike else [g for g in groups.values() if g not in apart]
            groups[own] = (*shared, own)[0]
        given = [groups[n] for names in named if name in names[:2] for n in names[2:]]
        return groups.get(name, ""), given

    def partition(self, known: tuple[Term, ...], values: Values) -> Array:
        """Which pairs of outcomes cannot be told apart; None if nothing is known."""
        cells = None
        for part in known:
            if part.op == "past":
                level = self.whole(part.args[0], values) or 0
                if all(source.lag is None for source in self.scenario.sources.values()):
                    self._coin(("time", level), Coin(2, level, ("time", level)), may_rest=True)
                own = self.space.same_on(self.space.until(level))
            else:
                own = (
                    self._field(part.value)
                    if part.op == "field"
                    else self.space.same_value(self.value(part, values))
                )
            cells = own if cells is None else cells & own
        return cells

    def _field(self, name: str) -> Array:
        if name not in self.fields:
            labels = np.floor(self._random_gene(name, (), Source(), (1, 1)) * 2.5)
            self.fields[name] = labels[:, :, None, 0, 0] == labels[:, None, :, 0, 0]
            for inner, outer in self.scenario.coarser:
                if outer == name:
                    self.fields[name] = self.fields[name] & self._field(inner)
        return self.fields[name]

    # Functions and sets

    def knots(self, width: int) -> Array:
        if ("knots", width) not in self.memo:
            self.memo["knots", width] = draw_knots(self.batch, width)
        return self.memo["knots", width]

    def function(self, name: str, at: At) -> Curve:
        if (name, at) not in self.functions:
            self._reached(name, at)
            family = name, () if self.setting.is_alike else at
            knots = self.knots(self.width(name))
            self.functions[name, at] = draw_curve(
                self.batch, (name, at), family, knots, self._shape(name, at)
            )
        return self.functions[name, at]

    def _shape(self, name: str, at: At) -> Shape:
        def names_it(term: Term) -> bool:
            return any(node.op == "call" and node.value[0] == name for node in term.walk())

        traits = [trait for trait in self.scenario.traits if names_it(trait.body)]
        constants: dict[str, list[Array]] = {"lower": [], "upper": [], "hessian": []}
        hints = [self.batch.number(0)]
        for trait in traits:
            is_own = trait.body.op == "call" and trait.body.args[0] == POINT
            values = (
                self._matched(trait.body, Rule(trait.body, trait.letters), at) if is_own else {}
            )
            if trait.kind in constants and values is not None and (is_own or not trait.letters):
                (
                    constants[trait.kind] if is_own else hints if trait.kind == "lower" else []
                ).append(self.value(trait.constant, values))
                if not is_own and trait.kind == "upper" and self.setting.is_alike:
                    constants["upper"].append(self.value(trait.constant, values))
        general = [
            r.term for r in self.scenario.rules if r.term.op == "everywhere" and names_it(r.term)
        ]
        for relation in (term.args[0] for term in general):  # the constant of the PL inequality
            factors = (
                a for n in relation.walk() if n.op == "mul" and n.has("call") for a in n.args
            )
            plain = [a for a in factors if a.op == "sym" and not self.scenario.ranks.get(a.value)]
            hints += [
                self.value(a, {})
                for a in plain[:1]
                if (a.value, ()) not in self._pending and relation.args[1].has("norm")
            ]
        low, high, third = (
            reduce(fold, constants[kind]) if constants[kind] else None
            for kind, fold in (
                ("lower", np.maximum),
                ("upper", np.minimum),
                ("hessian", np.minimum),
            )
        )
        kinds = {trait.kind for trait in traits}
        flatness = 1.0 if "lipschitz" in kinds else 0.4 if general else 0
        return Shape(
            low, high, third, reduce(np.maximum, hints), "differentiable" in kinds, flatness
        )

    def region(self, name: str) -> tuple[Array, Array]:
        """A box."""
        if name not in self.regions:
            shape = (1, self.width(name), 1)
            low = self.batch.draw((name, "corner"), SIGNED, shape) - self.value(num(1), {})
            self.regions[name] = low, low + self.batch.draw((name, "edge"), POSITIVE, shape)
        return self.regions[name]
