"""Why a model goes on meeting an assumption about every step, beyond those that are computed.

Either the assumption only says how the next entry is drawn; or the sequences that it is about have
come to rest; or it holds wherever they may go, because it holds at every point.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import Claim, Header, Term, apply, num, sym
from ...core.context import Context
from ...core.scenario import WHOLE, OutOfScope, Rule, Scenario, depends_on, entries, offset, squared
from ...core.tree import base_name, rewrite, substitute
from ...kernel.problem import is_provable
from ...kernel.proof import prove
from .plan import Bound, Plan
from .unknowns import AT_REST

_ANYWHERE = sym("#anywhere")
_AFFINE = frozenset({"add", "neg", "mul", "div", "num", "sym", "index"})
_PAIRS = ((0, 0), (2, 3), (-5, 7))
_SWITCHES = ("max", "min", "indicator", "abs", "sign")


class Tail:
    def __init__(self, plan: Plan) -> None:
        self._plan, scenario = plan, plan.scenario
        self._definitions = definitions = scenario.definitions
        bounds = [*(b for own in plan.bounds.values() for b in own), *plan.means.values()]
        steps = [b for b in bounds if base_name(b.head) in b.other.free]
        self.moved = {str(base_name(b.head)) for b in steps}
        """The sequences that a recursion moves."""
        self.moved |= {name for name in plan.definitions if name in depends_on(definitions, name)}
        checks = [rule for rule in plan.checks if rule.letters]
        free = (b for b in bounds if b.head.args and self._is_own(b, checks))
        # One bound on the next entry can always be met. A second may contradict it.
        drawing = {
            base_name(b.head): b.rule
            for b in (*free, *steps, *plan.means.values())
            if not b.is_square
        }
        stated = {rule.term for rule in scenario.rules}
        binding = [r for r in checks if all(r is not other for other in drawing.values())]
        self.rules = [
            rule
            for rule in binding
            if _ANYWHERE not in rule.term.walk()
            and not any(map(stated.issuperset, self.sufficient(rule)))
        ]
        """Those that a later step might break."""
        self.watched = frozenset(name for rule in self.rules for name in self._uses(rule.term))
        self.watched &= self.moved
        wide = (rule for rule in binding if _ANYWHERE in rule.term.walk())
        self.is_known = not any(map(self._drifts, (*self.rules, *wide))) and not (
            self.watched and any(map(_switches, definitions))
        )
        """False if an assumption changes with the index, so that even rest is no safeguard."""
        self.is_at_risk = bool(self.watched) or not self.is_known

    def resting(self) -> frozenset[str]:
        if not self.is_known:
            raise OutOfScope("an assumption changes with the index")
        return self.watched

    def _is_own(self, bound: Bound, checks: list[Rule]) -> bool:
        """Whether nothing else defines or restricts the sequence that it bounds."""
        name, others = base_name(bound.head), (r for r in checks if r is not bound.rule)
        return name not in self._plan.definitions and all(
            name not in self._uses(rule.term) for rule in others
        )

    def _uses(self, term: Term) -> set[str]:
        return {*term.free, *depends_on(self._definitions, *term.free)}

    def _drifts(self, rule: Rule) -> bool:
        """A bound such as `0 < eta_t <= 1/t` is harmless: it stays on the same side of 0."""
        names = {str(base_name(e)) for e in entries(rule.term) if e.args}
        timed = [
            r for r in self._definitions if _has_index(r) and base_name(r.term.args[0]) in names
        ]
        if not _has_index(rule) and not timed:
            return False
        bounds = [b for name in names for b in self._plan.bounds.get(name, ())]
        limits = [b.other for b in bounds if b.rule is rule] + [r.term.args[1] for r in timed]
        is_signed = all(
            b.other.op == "num" and not b.other.value for b in bounds if b.rule is not rule
        )
        is_alone = len(names) == 1 and names.isdisjoint(self.moved)
        is_sign = not timed or any(side.op == "num" and not side.value for side in rule.term.args)
        keeps_sign = limits and not any(limit.has("neg", "log") for limit in limits)
        return not (is_alone and is_signed and is_sign and keeps_sign)

    def sufficient(self, rule: Rule) -> Iterator[list[Term]]:
        """Sets of conditions, under each of which the rule holds wherever the iterates go.

        A bound is asked of every point, with noise replaced by its mean; or of every point in a
        box that no step leaves.
        """
        if rule.term.op == "member":
            yield from (c for c in [self._stays_inside(rule)] if c is not None)
            return
        term, iterate = self._anywhere(rule.term)
        if len(rule.letters) == 1 and term.free == {*rule.letters} and _holds_later(term):
            yield []
        if iterate is None or term.op not in ("le", "lt"):
            return
        name, scenario = str(base_name(iterate)), self._plan.scenario
        yield [apply("everywhere", term, _ANYWHERE, self._plan.regions.get(name, WHOLE))]
        (update, *others) = (own for own, _ in self._plan.definitions.get(name) or [(rule, 0)])
        step, moved = self._anywhere(update.term.args[1])
        if others or scenario.sources or not moved or base_name(moved) != name or update is rule:
            return
        first = apply("index", iterate.args[0], scenario.start)
        if scenario.ranks.get(name):  # a model acts on each coordinate alone
            shrinks, size = (
                apply("le", squared(step), squared(_ANYWHERE)),
                apply("norm", first, value="inf"),
            )
        else:
            shrinks, size = apply("le", step**2, _ANYWHERE**2), apply("abs", first)
        box = apply("ball", size, value="inf")
        yield [
            apply("everywhere", shrinks, _ANYWHERE, WHOLE),
            apply("everywhere", term, _ANYWHERE, box),
        ]

    def _anywhere(self, term: Term) -> tuple[Term, Term | None]:
        """The term with a point in place of its iterate, and that iterate if it has just one."""
        for _ in range(4):
            term = rewrite(term, self._unfolded)
        iterates = {entry for entry in entries(term) if base_name(entry) in self.moved}
        if len(iterates) != 1:
            return term, None
        (iterate,) = iterates
        return rewrite(
            term, lambda node: _ANYWHERE if node == iterate else _as_slope(node)
        ), iterate

    def _stays_inside(self, rule: Rule) -> list[Term] | None:
        """A step stays in a convex set if it projects on it, or averages two of its points."""
        name, region = str(base_name(rule.term.args[0])), rule.term.args[1]
        updates = [own for own, _ in self._plan.definitions.get(name, ()) if own.letters]
        if len(updates) != 1 or rule.term.args[0].op != "index":
            return None
        step = updates[0].term.args[1]
        if step.op == "argmin" and step.args[2] == region:
            return []
        points = {e for e in entries(step) if self._plan.regions.get(str(base_name(e))) == region}
        if len(points) != 2 or not step.ops <= _AFFINE or updates[0].letters != rule.letters:
            return None

        def at(*numbers: int) -> Term:
            values = dict(zip(sorted(points, key=repr), map(num, numbers), strict=True))
            return rewrite(step, lambda node: values.get(node, node))

        mixed = (apply("eq", at(*pair), at(1, 0) * pair[0] + at(0, 1) * pair[1]) for pair in _PAIRS)
        weights = [apply("le", 0, at(1, 0)), apply("le", 0, at(0, 1))]
        is_average = all(map(_is_identity, (*mixed, apply("eq", at(1, 1), 1))))
        return weights if is_average else None

    def _unfolded(self, node: Term) -> Term:
        name = str(base_name(node)) if node.op == "index" else ""
        formulas = [
            rule.term.args for rule, _ in self._plan.definitions.get(name, ()) if rule.letters
        ]
        if (mean := self._plan.means.get(name)) and not mean.side:
            formulas.append((mean.head, mean.other))
        if name in self.moved or len(formulas) != 1:
            return node
        head, body = formulas[0]
        if len(head.args) != 2 or (place := offset(head.args[1])) is None or place[1]:
            return node
        return substitute(body, {place[0]: node.args[1]})


def _is_identity(equation: Term) -> bool:
    plain = {e: sym(f"#{k}") for k, e in enumerate(dict.fromkeys(entries(equation))) if e.args}
    return is_provable(rewrite(equation, lambda node: plain.get(node, node)))


def _holds_later(relation: Term) -> bool:
    """For every value of its one index from the last that is computed on."""
    (letter,) = relation.free
    claim = Claim(Header("tail"), relation, (apply("ge", sym(letter), AT_REST),))
    return relation.ops <= _AFFINE | {"le", "lt", "pow", "sqrt"} and bool(
        prove(claim, Context.literally(claim))
    )


def _as_slope(node: Term) -> Term:
    """A subgradient lies between the slopes of the pieces that meet at its point."""
    return Term("call", node.args, (node.value[0], 1)) if node.op == "subgradient" else node


def _has_index(rule: Rule) -> bool:
    """Whether its index stands anywhere but in a subscript."""

    def is_in(term: Term) -> bool:
        parts = term.args[:1] if term.op in ("index", "call", "subgradient") else term.args
        is_bare = term.op == "sym" and term.value in rule.letters
        return is_bare or (term.op != "past" and any(map(is_in, parts)))

    return is_in(rule.term)


def _switches(definition: Rule) -> bool:
    """Whether it may set a sequence going again at some later index."""
    nodes = (node for node in definition.term.walk() if node.op in _SWITCHES)
    return any(_has_index(replace(definition, term=node)) for node in nodes)


def stronger_scenarios(scenario: Scenario) -> Iterator[Scenario]:
    """With conditions that keep the bounds on the iterates for ever. Their models serve it too."""
    tail = Tail(Plan(scenario))
    rank = max((scenario.ranks.get(name, 0) for name in tail.watched), default=0)
    options = [list(tail.sufficient(rule)) or [[]] for rule in tail.rules]
    letters = dict.fromkeys(k for rule in scenario.rules for k in rule.letters)
    for choice in dict.fromkeys(tuple(t for own in options for t in own[k]) for k in (0, -1)):
        rules = [Rule(term, tuple(k for k in letters if k in term.free)) for term in choice]
        if rules:
            ranks = {**scenario.ranks, _ANYWHERE.value: rank}
            yield replace(scenario, rules=(*scenario.rules, *dict.fromkeys(rules)), ranks=ranks)
