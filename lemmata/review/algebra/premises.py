"""The search for the equations of the paper that carry one side of a step to the other."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, islice, product

from ...core import Term, num, sym
from ...elaborate import conventions
from ...elaborate.documents import cues
from ...elaborate.documents.cases import clash, restrictions, singled_out
from ...elaborate.documents.statements import Statement
from ...kernel.free.algebra import Algebra
from ...kernel.free.language import GiveUp, Steady
from ...kernel.free.rewriting import Rewrite, instance, rewriter
from ...kernel.free.ring import Monomial, Polynomial, minus
from ...syntax.formulas.nodes import free_symbols
from .models import Model, is_vague
from .setting import APPLIED, Setting, head_of

_MAX_REWRITES = 16
_FACTS_TRIED = 5
_MAX_DEPTH = 5
_MAX_INSTANCES = 6
_MAX_NODES = 250
_SAID_AFTER = 10
_VALUE_REACH = 12
_LOOKED_BACK = 150
EQUALS = ("=", ":=", "=:", r"\equiv", r"\triangleq", r"\coloneqq")
Values = tuple[tuple[str, Term], ...]


@dataclass(frozen=True, eq=False)
class Fact:
    """An equation between two sides of a chain, with the links that lead from one to the other."""

    left: Term
    right: Term
    links: tuple[Statement, ...]
    is_cited: bool = False
    is_derived: bool = False
    """The right side is still to be differentiated."""

    @cached_property
    def own_letters(self) -> frozenset[str]:
        both = letters_in(Term("tuple", (self.left, self.right)))
        return both - {letter.value for letter in self.general} - {r"\pi", "e", "I"}

    @cached_property
    def general(self) -> list[Term]:
        """The letters that it holds for all values of: indices, and the arguments of a formula."""
        found = []
        for node in Term("tuple", (self.left, self.right)).walk():
            if node.op in ("sub", "pow", "marked", *APPLIED) and head_of(node):
                for part in node.args[1:]:
                    for letter in part.args if part.op == "add" else (part,):
                        name = letter.value if letter.op == "sym" else None
                        is_index = name in conventions.ITERATION and not str(name).isupper()
                        is_label = (
                            node.op == "pow" and len(node.args[0].args) == 0 and part == letter
                        )
                        found += (
                            [letter] if is_index and not (is_label and name in ("n", "m")) else []
                        )
        for side, other in ((self.left, self.right), (self.right, self.left)):
            called = side.args[0] if side.op in ("gradient", "diff") else side
            if called.op in APPLIED and is_name(called):
                head = called.args[0]
                parts = (*called.args[1:], *(head.args[1:] if head.op == "sub" else ()))
                found += [
                    part
                    for part in parts
                    if part.op == "sym" and part.value in other.free
                    if "*" not in part.value and "star" not in part.value
                ]
                break
        first = self.links[0]
        if cues.pins(first.before) and first.sign != ":=" and first.role != "update":
            return []
        particular = singled_out(first.spot) | restrictions(first.spot, first.conditions).keys()
        return [letter for letter in dict.fromkeys(found) if letter.value not in particular]


def letters_in(tree: Term) -> frozenset[str]:
    return free_symbols(tree)


def equations(setting: Setting, is_barred: Callable[[Statement], bool]) -> list[Fact]:
    """Of its own chain a step may use only the link that names the chain."""
    statement = setting.statement
    cited = statement.cited()
    found: dict[tuple[str, str], Fact] = {}
    later = [s for s in statement.display if s.position > statement.position and s.chain[0] is s]
    for other in dict.fromkeys((*setting.scope, *later, *_definitions(setting))):
        if (
            other is statement
            or other.sign not in EQUALS
            or other.antecedents
            or not other.left
            or not other.right
        ):
            continue
        if other not in cited and _is_out_of_reach(setting, other):
            continue
        position = other.chain.index(other)
        runs = [[other]]
        if other.chain is statement.chain:
            is_named = position == 0 and is_name(setting.tree(other.left))
            runs = runs if is_named and other.position < statement.position else []
        else:
            start, end = position, position + 1
            while start and other.chain[start - 1].sign in EQUALS:
                start -= 1
            while other.chain[end:] and other.chain[end].sign in EQUALS:
                end += 1
            runs.append(other.chain[start:end])
        for run in runs:
            texts = (run[0].left, run[-1].right)
            if texts not in found and all(texts) and not any(map(is_barred, run)):
                both = Term("tuple", tuple(map(setting.tree, texts)))
                nodes = list(islice(both.walk(), _MAX_NODES))
                if len(nodes) < _MAX_NODES and not any(map(is_vague, nodes)):
                    found[texts] = Fact(*both.args, tuple(run), other in cited)  # type: ignore[call-arg, arg-type]
    facts = list(found.values())
    both = Term("tuple", (setting.left, setting.right))
    sloped = {head_of(node.args[0]) for node in both.walk() if node.op == "gradient"}
    for fact in facts[:] if sloped else ():
        is_formula = fact.left.op == "apply" and fact.left.value == (0,)
        if is_formula and head_of(fact.left) in sloped and fact.left.args[1] in fact.general:
            facts.append(replace(fact, left=Term("gradient", (fact.left,), 1), is_derived=True))
    return facts


def _is_out_of_reach(setting: Setting, other: Statement) -> bool:
    """A value such as x = 0 holds near where it is said, and a passing remark in its section."""
    statement = setting.statement
    ours, theirs = (restrictions(s.spot, s.conditions) for s in (statement, other))
    if clash(ours, theirs) or statement.is_past(other) or _is_superseded(setting, other):
        return True
    if other.role == "hypothesis" and other.block.kind != "theorem":  # it stands before an arrow
        return other.display is not statement.display
    if other.role == "step" and (other.left, other.right) == (statement.left, statement.right):
        return True  # to say it twice proves nothing
    if other.role in ("assumption", "hypothesis"):
        return False
    is_far = abs(statement.position - other.position) > _VALUE_REACH
    if is_far and len(other.right) < 4 and setting.tree(other.right).op == "num":
        return setting.tree(other.left).op == "sym"
    value = setting.tree(other.right)
    is_passing = other.role == "mention" or (value.op in ("matrix", "table") and not value.free)
    return is_passing and other.block.within("section") is not statement.block.within("section")


def _is_superseded(setting: Setting, other: Statement) -> bool:
    """It has been denied since, or a name in it has been introduced or defined afresh."""
    statement, left = setting.statement, setting.tree(other.left)
    between = range(other.position + 1, statement.position + 1)
    heads = {head_of(part) for part in (left.args if left.op == "add" else (left,))}
    if any(k in between for head in heads for k in statement.outline.renewals.get(head or "", ())):
        return True
    denials = (later for later in setting.scope if later.sign in (r"\ne", r"\neq", "<", ">"))
    if any(
        s.position in between and {s.left, s.right} == {other.left, other.right} for s in denials
    ):
        return True
    return left.op == "sym" and any(
        later.position in between[:-1]
        and later.left == other.left
        and (later.role == "definition" or cues.renews(later.before))
        and other.role == "definition"
        for later in setting.scope
    )


def _definitions(setting: Setting) -> Iterator[Statement]:
    """For each letter that only one side has, the nearest that the section says it is. A paper
    may say so in an earlier proof, or in the sentence after the step."""
    statement = setting.statement
    wanted = set(letters_in(setting.left) ^ letters_in(setting.right))
    near = [s for s in setting.neighbours if s.position < statement.position + _SAID_AFTER]
    for other in sorted(near, key=lambda s: abs(s.position - statement.position))[:_LOOKED_BACK]:
        is_meant = other.role in ("definition", "where", "update") or (
            other.role == "mention" and other.position < statement.position + 4
        )
        is_meant &= other.sign in EQUALS and other.chain is not statement.chain
        if is_meant and wanted and len(other.left) < 60:
            tree = setting.tree(other.left)
            if is_name(tree) and head_of(tree) in wanted:
                wanted -= {head_of(tree) or ""}
                yield other


def is_name(tree: Term) -> bool:
    """A symbol with its scripts or arguments; x^2 is none."""
    if tree.op == "pow" and tree.args[1].op in ("num", "neg"):
        return False
    return head_of(tree) is not None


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
        self._instances: dict[tuple[Term, Values], Polynomial] = {}

    def premise(self, fact: Fact) -> Term:
        if fact not in self._premises:
            low = self.model.lowering
            if not low.customs.is_lax:
                low.setting.observe(fact.left, fact.right)
            bound = tuple(map(low.variable, fact.general))
            left, right = low(fact.left, bound), low(fact.right, bound)
            if fact.left.op == "gradient" and fact.is_derived:
                right = self._slope(right, left.args[-1])
            self._premises[fact] = Term("eq", (left, right))
        return self._premises[fact]

    def _slope(self, formula: Term, variable: Term) -> Term:
        """The derivative of a formula in which nothing but the variable moves."""
        steady = frozenset(Steady("diff", n.value.base) for n in formula.walk() if n.op == "name")
        algebra = Algebra(steady, shifts=False, budget=self.algebra.budget)
        return algebra.term(
            algebra.normal(Term("linear", (formula, Term("along", (variable,))), "diff"))
        )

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
                        new.cost < state.cost or len(new.facts) == 1 or new.cost < start.cost
                    )
                    if len(new.facts) < _MAX_DEPTH and is_promising:
                        heapq.heappush(waiting, (new.cost, next(order), new))
                    if new.cost[1] < state.cost[1] - 1:
                        heapq.heappush(waiting, (state.cost, next(order), state))
                        break
        except GiveUp:
            pass
        return sorted(found, key=lambda state: state.cost)

    def _moves(self, state: State) -> Iterator[tuple[Fact, tuple[Rewrite, ...]]]:
        algebra = self.algebra
        both = Term("tuple", (algebra.term(state.left), algebra.term(state.right)))
        present = algebra.parts(both)
        names = [leaf for leaf in algebra.leaves(both) if leaf.op == "name"]
        letters = {name.value.base for name in names}
        lonely = {name.value.base for name in state.lonely}
        ranked = []
        for k, fact in enumerate(self.facts):
            own = fact.own_letters
            foreign = own - letters
            subject = fact.left.args[0] if fact.left.op == "gradient" else fact.left
            is_needed = head_of(subject) in lonely and is_name(subject)
            is_apt = len(foreign) <= (4 if is_needed else 1 if fact.is_cited else 0)
            if is_apt and (own & lonely or (own and not foreign)) and state.facts.count(fact) < 3:
                ranked.append((len(foreign) - len(own & lonely) - fact.is_cited, k))
        for _, k in sorted(ranked)[:_FACTS_TRIED]:
            fact = self.facts[k]
            premise = self.premise(fact)
            moves: dict[int, list[Rewrite]] = {}
            for values in islice(self.values(premise, names, state.lonely), _MAX_INSTANCES):
                if (premise, values) not in self._instances:
                    try:
                        self._instances[premise, values] = instance(algebra, premise, values)
                    except GiveUp:
                        algebra.spend(0)
                        continue
                zero = self._instances[premise, values]
                olds = [old for m in zero for old in self._olds(m, present)]
                if len(zero) == 1 and not self.model.customs.is_lax:
                    # To make a name vanish from both sides would prove anything about it.
                    olds = [
                        old
                        for old in olds
                        if not all(_has(algebra, side, old) for side in both.args)
                    ]
                is_new = [bool(state.lonely & set(algebra.leaves(old))) for old in olds]
                olds = [old for old, new in zip(olds, is_new, strict=True) if new] or olds
                for position, old in enumerate(olds[:2]):
                    moves.setdefault(position, []).append(Rewrite(premise, values, old))
            for rewrites in moves.values():
                head = head_of(fact.left)
                if rewrites[1:] and head and head not in letters_in(fact.right):
                    yield fact, tuple(rewrites)
                yield from ((fact, (rewrite,)) for rewrite in rewrites[:3])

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
        patterns = [
            n for n in premise.walk() if n.op == "name" and n.value.base and n.free & premise.free
        ]
        partial: list[dict[str, Term]] = []
        for name in sorted(names, key=lambda name: name not in lonely):
            for pattern in patterns:
                values: dict[str, Term] = {}
                if self._matches(pattern, name, values) and values not in partial:
                    partial.append(values)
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
        return all(
            self._matches(a, b, values) for a, b in zip(pattern.args, target.args, strict=True)
        )


def _has(algebra: Algebra, side: Term, old: Term) -> bool:
    return set(algebra.leaves(old)) <= set(algebra.leaves(side))


def name_key(name: Term) -> object:
    """A function is one name whatever its arguments, and so is x_i whatever the bound index."""
    return name.value if "(" in name.value.form else _blanked(name)


def _blanked(term: Term) -> Term:
    if term.op == "variable":
        return num(0).with_args((num(0),))
    return term.with_args(tuple(map(_blanked, term.args))) if term.free else term
