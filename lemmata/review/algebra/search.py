"""The search for the equations of the paper that carry one side of a step to the other."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice, product

from ...core import ZERO, Term, num, substitute, sym
from ...elaborate import conventions
from ...kernel.free.algebra import Algebra
from ...kernel.free.binders import INDEX
from ...kernel.free.consequences import slope, solution
from ...kernel.free.language import GiveUp
from ...kernel.free.rewriting import Rewrite, instance, rewriter
from ...kernel.free.ring import Monomial, Polynomial, minus
from .models import Model
from .premises import Fact, is_name, letters_in
from .setting import head_of

_MAX_REWRITES = 24
_FACTS_TRIED = 8
_MAX_DEPTH = 7
_MAX_INSTANCES = 6
Values = tuple[tuple[str, Term], ...]
Move = tuple[Fact, tuple[Rewrite, ...]]


@dataclass(frozen=True, eq=False)
class State:
    """The two sides after some rewrites, without what they have in common."""

    left: Polynomial
    right: Polynomial
    lonely: frozenset[Term]
    """The names that only one side has."""
    rewrites: tuple[Rewrite, ...] = ()
    facts: tuple[Fact, ...] = ()
    is_closed: bool = False
    cost: tuple[int, ...] = field(default=())


class Search:
    def __init__(self, model: Model, facts: list[Fact]) -> None:
        self.model, self.algebra, self.facts = model, model.algebra, facts
        self._premises: dict[Fact, Term] = {}
        self._rewriters: dict[Rewrite, Callable[[Polynomial], Polynomial]] = {}
        self._instances: dict[tuple[Term, Values], tuple[Term, Polynomial]] = {}

    def premise(self, fact: Fact) -> Term:
        if fact not in self._premises:
            low = self.model.lowering
            if not low.customs.is_lax:
                low.setting.observe(fact.left, fact.right)
            bound = tuple(map(low.variable, fact.general))
            left, right = low(fact.left, bound), low(fact.right, bound)
            if fact.left.op == "gradient" and fact.is_derived:
                right = slope(right, left.args[-1], self.algebra.budget)
            premise = Term("eq", (left, right))
            if fact.start is not None:
                with suppress(GiveUp):
                    premise = solution(self.algebra, premise, fact.start)
            is_misread = any(map(self.model.is_idle, premise.walk()))
            self._premises[fact] = Term("eq", (ZERO, ZERO)) if is_misread else premise
        return self._premises[fact]

    def rewritten(self, p: Polynomial, rewrites: tuple[Rewrite, ...]) -> Polynomial:
        for rewrite in rewrites:
            if rewrite not in self._rewriters:
                self._rewriters[rewrite] = rewriter(self.algebra, rewrite)
            p = self._rewriters[rewrite](p)
        return p

    def state(
        self,
        left: Polynomial,
        right: Polynomial,
        rewrites: tuple[Rewrite, ...] = (),
        facts: tuple[Fact, ...] = (),
    ) -> State:
        shared = {m for m, c in left.items() if right.get(m) == c}
        left, right = ({m: c for m, c in p.items() if m not in shared} for p in (left, right))
        ours, theirs = (self.names(p) for p in (left, right))
        lonely = frozenset(
            name
            for one, two in ((ours, theirs), (theirs, ours))
            for key in one.keys() - two.keys()
            for name in one[key]
        )
        residue = minus(left, right)
        self.algebra.spend(10 + 3 * len(residue))
        is_closed = self.algebra.vanishes(residue)
        cost = (not is_closed, len(ours.keys() ^ theirs.keys()), len(residue), len(rewrites))
        return State(left, right, lonely, rewrites, facts, is_closed, cost)

    def names(self, p: Polynomial) -> dict[object, list[Term]]:
        found: dict[object, list[Term]] = {}
        for atom in sorted({a for m in p for a in (*(a for a, _ in m[0]), *m[1])}):
            for leaf in self.algebra.leaves(self.algebra.atoms[atom].term):
                if leaf.op == "name":
                    found.setdefault(name_key(leaf), []).append(leaf)
        return found

    def states(self, left: Term, right: Term, limit: int = _MAX_REWRITES) -> list[State]:
        """The states that were reached, the best first."""
        algebra = self.algebra
        start = self.state(algebra.normal(left), algebra.normal(right))
        found, order = [start], count()
        waiting = [(start.cost, next(order), start)]
        seen = {frozenset(minus(start.left, start.right).items())}
        try:
            while waiting and limit > 0 and not found[-1].is_closed:
                state = heapq.heappop(waiting)[2]
                for fact, rewrites in islice(self._moves(state), limit):
                    limit -= 1
                    try:
                        sides = [self.rewritten(p, rewrites) for p in (state.left, state.right)]
                    except GiveUp:
                        algebra.spend(0)
                        continue
                    key = frozenset(minus(*sides).items())
                    if key in seen:
                        continue
                    seen.add(key)
                    new = self.state(
                        sides[0], sides[1], state.rewrites + rewrites, (*state.facts, fact)
                    )
                    found.append(new)
                    if new.is_closed:
                        break
                    is_promising = (
                        new.cost[:3] <= state.cost[:3]
                        or len(new.facts) == 1
                        or new.cost < start.cost
                    )
                    if len(new.facts) < _MAX_DEPTH and is_promising:
                        heapq.heappush(waiting, (new.cost, next(order), new))
                    if new.cost[1] < state.cost[1] - 1:
                        heapq.heappush(waiting, (state.cost, next(order), state))
                        break
        except GiveUp:
            pass
        return sorted(found, key=lambda state: state.cost)

    def _moves(self, state: State) -> Iterator[Move]:
        """To put in what a name stands for comes before solving an equation for something else."""
        algebra = self.algebra
        both = Term("tuple", (algebra.term(state.left), algebra.term(state.right)))
        names = [leaf for leaf in algebra.leaves(both) if leaf.op == "name"]
        names += [
            n for n in both.walk() if n.op == "name" and n.value.form.startswith("information")
        ]
        others: list[Move] = []
        for fact in self._apt(state, {name.value.base for name in names}):
            premise = self.premise(fact)
            unfolded: list[Rewrite] = []
            solved: list[Rewrite] = []
            for values in islice(self.values(premise, names, state.lonely), _MAX_INSTANCES):
                try:
                    subject, olds = self._replaceable(premise, values, both, state.lonely)
                except GiveUp:
                    algebra.spend(0)
                    continue
                for old in olds:
                    (unfolded if old == subject else solved).append(Rewrite(premise, values, old))
            unfolded.sort(key=lambda rewrite: state.lonely.isdisjoint(algebra.leaves(rewrite.old)))
            head = head_of(fact.left)
            if unfolded[1:] and head and head not in letters_in(fact.right):
                yield fact, tuple(unfolded)
            yield from ((fact, (rewrite,)) for rewrite in unfolded[:2])
            others += [(fact, (rewrite,)) for rewrite in solved[:3]]
        yield from others

    def _apt(self, state: State, letters: set[str]) -> list[Fact]:
        """Those that bring in few new letters, the likeliest first."""
        lonely = {name.value.base for name in state.lonely}
        ranked = []
        for k, fact in enumerate(self.facts):
            own = fact.own_letters
            foreign = own - letters - self._notation
            subject = fact.left.args[0] if fact.left.op == "gradient" else fact.left
            is_needed = head_of(subject) in lonely and is_name(subject)
            is_apt = len(foreign) <= (4 if is_needed else 1 if fact.is_cited else 0)
            if (
                is_apt
                and (own & lonely or (own and not foreign) or subject.op == "information")
                and state.facts.count(fact) < 3
            ):
                ranked.append((len(foreign) - len(own & lonely) - fact.is_cited - is_needed, k))
        return [self.facts[k] for _, k in sorted(ranked)[:_FACTS_TRIED]]

    def _replaceable(
        self, premise: Term, values: Values, sides: Term, lonely: frozenset[Term]
    ) -> tuple[Term, list[Term]]:
        """The left side of an instance, and the parts of the step that it can be solved for."""
        algebra, present = self.algebra, self.algebra.parts(sides)
        if (premise, values) not in self._instances:
            left = algebra.normal(substitute(premise.args[0], dict(values)))
            self._instances[premise, values] = (
                algebra.term(left),
                instance(algebra, premise, values),
            )
        subject, zero = self._instances[premise, values]
        olds = list(dict.fromkeys(old for m in zero for old in self._olds(m, present)))
        if len(zero) == 1 and not self.model.customs.is_lax:
            # To make a name vanish from both sides would prove anything about it.
            olds = [old for old in olds if not all(_has(algebra, s, old) for s in sides.args)]
        atoms = {algebra.atoms[a].term for m in zero for a in (*(a for a, _ in m[0]), *m[1])}
        if subject in olds or (subject.op == "name" and len(atoms - present) > 1):
            is_alone = subject in olds and (subject in lonely or atoms - present)
            rest = [] if is_alone else [old for old in olds if lonely & set(algebra.leaves(old))]
            return subject, [old for old in olds if old == subject or old in rest[:1]]
        # To solve f(t) = t + 1 for t would only make more of it.
        inside = {part for atom in atoms for argument in atom.args for part in argument.walk()}
        olds = [old for old in olds if old not in inside and algebra.leaves(old)]
        return subject, ([old for old in olds if lonely & set(algebra.leaves(old))] or olds)[:2]

    @cached_property
    def _notation(self) -> frozenset[str]:
        r"""The letters of the step that are no names, as the p of a density or `\dot{w}`."""
        model = self.model
        sides = Term("tuple", (model.left, model.right))
        written = letters_in(model.setting.left) | letters_in(model.setting.right)
        return written - {node.value.base for node in sides.walk() if node.op == "name"}

    def _olds(self, monomial: Monomial, present: frozenset[Term]) -> Iterator[Term]:
        """The parts of a term that it can be solved for, if the step has them."""
        algebra = self.algebra
        powers, word = monomial
        atoms = [algebra.atoms[a].term for a in (*(a for a, _ in powers), *word)]
        needed = tuple([x for x in powers if x[1] > 0 and not algebra.atoms[x[0]].is_positive])
        if atoms and all(atom in present for atom in atoms):
            yield algebra.term({monomial: 1})
        elif needed or word:
            if all(algebra.atoms[a].term in present for a in (*(a for a, _ in needed), *word)):
                yield algebra.term({(needed, word): 1})
        else:
            kept = tuple([x for x in powers if algebra.atoms[x[0]].term in present])
            if kept and all(algebra.atoms[a].body is None for a, _ in kept):
                yield algebra.term({(kept, word): 1})

    def values(self, premise: Term, names: list[Term], lonely: frozenset[Term]) -> Iterator[Values]:
        """Values for the variables of a premise that make one of its names a name of the step."""
        variables = sorted(premise.free)
        if not variables:
            yield ()
            return
        named = (n for n in premise.walk() if n.op == "name" and n.free & premise.free)
        patterns = [n for n in named if n.value.base or n is premise.args[0]]
        partial: list[dict[str, Term]] = []
        subject = premise.args[0] if premise.args[0] in patterns else None
        for some in ([subject], patterns) if subject else (patterns,):
            for name, pattern in product(sorted(names, key=lambda n: n not in lonely), some):
                values: dict[str, Term] = {}
                if self._matches(pattern, name, values) and values not in partial:
                    partial.append(values)
            if partial and not (subject and subject.value.base in _bases(premise.args[1])):
                break  # a formula for a name is wanted where the step has that name
        seen = set()
        for values in partial:
            missing = [v for v in variables if v not in values]
            choices = [
                list(
                    dict.fromkeys([*(p[v] for p in partial if v in p), self.model.lowering(sym(v))])
                )[:2]
                for v in missing
            ]
            for rest in product(*choices):
                full = values | dict(zip(missing, rest, strict=True))
                found = tuple([(v, full[v]) for v in variables])
                if found not in seen:
                    seen.add(found)
                    yield found

    def _matches(self, pattern: Term, target: Term, values: dict[str, Term]) -> bool:
        if pattern.op == "variable":
            return values.setdefault(pattern.args[0].value, target) == target
        if not pattern.free:
            return self.algebra.normal(pattern) == self.algebra.normal(target)
        if pattern.op == "add" and len(open_parts := [a for a in pattern.args if a.free]) == 1:
            rest = Term("add", tuple([a for a in pattern.args if not a.free]))
            value = self.algebra.term(self.algebra.difference(target, rest))
            return self._matches(open_parts[0], value, values)
        if (pattern.op, pattern.value, len(pattern.args)) != (
            target.op,
            target.value,
            len(target.args),
        ):
            return False
        if pattern.op == "name" and pattern.value.form.startswith("_1"):
            index, label = pattern.args[0], target.args[0]
            if (
                index.value == INDEX
                and label.op == "name"
                and label.value.base in conventions.LABEL
            ):
                return False  # R_S is no instance of R_n
        return all(
            self._matches(a, b, values) for a, b in zip(pattern.args, target.args, strict=True)
        )


def _bases(term: Term) -> set[str]:
    return {node.value.base for node in term.walk() if node.op == "name"}


def _has(algebra: Algebra, side: Term, old: Term) -> bool:
    return set(algebra.leaves(old)) <= set(algebra.leaves(side))


def name_key(name: Term) -> object:
    """A function is one name whatever its arguments, and so is x_i whatever the bound index."""
    return name.value if "(" in name.value.form else _blanked(name)


def _blanked(term: Term) -> Term:
    if term.op == "variable":
        return num(0).with_args((num(0),))
    return term.with_args(tuple(map(_blanked, term.args))) if term.free else term
