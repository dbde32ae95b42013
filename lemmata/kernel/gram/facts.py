"""One inequality to prove, and all that the scenario says of the points in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import permutations, product

from ...core import Term, apply, sym
from ...core.records import record
from ...core.scenario import (
    POINT,
    STATIONARY,
    WHOLE,
    OutOfScope,
    Rule,
    Trait,
    at,
    gradient,
    offset,
    shifted,
    squared,
    subscripted,
)  # fmt: skip
from ...core.tree import substitute
from .forms import UNIT, Form, Known, alone, constant, key_of, minus, scaled, total
from .ratios import NONNEGATIVE, NONZERO, NULL, ONE, POSITIVE, Ratio
from .translation import Optimum, Translation

MAX_POINTS = 14
_SIGNS = {"le": NONNEGATIVE, "lt": POSITIVE, "eq": NULL, "ne": NONZERO}


@record
class Fact:
    form: Form
    """It is at least 0, or is 0."""
    is_equation: bool = False


@record
class Sample:
    point: Form
    slope: Form
    value: Form


class Obligation:
    """That `relation`, an inequality, holds; `given` may be used besides the scenario's rules."""

    def __init__(
        self, algebra: Translation, rules: list[Rule], relation: Term, given: Term | None = None
    ) -> None:
        self.algebra, self.parameters, self.scenario = algebra, algebra.parameters, algebra.scenario
        self._facts: dict[Hashable, Fact] = {}
        self._done: set[Term] = set()
        is_strict, algebra.must_be_defined = algebra.must_be_defined, False
        self._rules = [
            r for r in (*rules, *self.scenario.consequences) if r.term.op != "independent"
        ]
        for rule in self._rules:
            if (
                not rule.letters
                and rule.term.op in _SIGNS
                and not rule.term.has("index", "call", "expect", "norm")
            ):
                self._assume(rule.term)
        algebra.must_be_defined = True
        if given:
            self._assume(given)
        algebra.must_be_defined = is_strict
        self.goal = self._gap(relation)
        algebra.must_be_defined = False
        conditions = list(algebra.seen.conditions.values())
        self.known: Known = conditions[0] if conditions else ()
        if self.goal:
            self._gather(conditions)
        self.facts = list(self._facts.values())

    def _gap(self, relation: Term) -> Form:
        """A bound by a length is shown for the squares."""
        left, right = relation.args
        factors = right.args if right.op == "mul" else (right,)
        rest = constant(
            self.algebra.form(apply("mul", *(a for a in factors if a.op not in ("norm", "abs"))))
        )
        if (
            left.op in ("norm", "abs")
            and rest is not None
            and self.parameters.has(rest, NONNEGATIVE)
        ):
            left, right = left**2, right**2
        return self.algebra.form(right - left)

    def _add(self, form: Form, is_equation: bool = False) -> None:
        if constant(form) is None:
            self._facts.setdefault((key_of(form), is_equation), Fact(form, is_equation))

    def _assume(self, term: Term) -> None:
        algebra = self.algebra
        if term in self._done or term.has("proxy", "matmul"):
            return
        self._done.add(term)
        left, right = term.args[:2]
        if term.op == "member":
            algebra.seen.members[right.value, key_of(algebra.form(left))] = left
        elif term.op == "define":
            algebra.form(left)
        elif algebra.rank(left) == 1 and term.op == "eq":
            self._add(algebra.form(-squared(left - right)))
        elif not algebra.rank(left):
            gap = algebra.form(right - left)
            if (ratio := constant(gap)) is not None:
                self.parameters.assume(ratio, _SIGNS[term.op])
            elif term.op != "ne":
                self._add(gap, term.op == "eq")
                if left.op in ("norm", "abs"):
                    self._add(algebra.form(right**2 - left**2))

    def _gather(self, conditions: list[Known]) -> None:
        algebra, seen = self.algebra, self.algebra.seen
        for _ in range(2):  # an assumption may bring in further entries
            for rule in self._rules:
                if rule.term.op != "everywhere" and not (rule.term.op == "define" and rule.letters):
                    for instance in list(self._instances(rule)):
                        self._assume(instance)
        for rule in self._rules:
            for instance in list(self._instances(rule)) if rule.term.op == "everywhere" else ():
                relation, y, where = instance.args
                for point in self._points(relation, y, where):
                    self._assume(substitute(relation, {y.value: point}))
        for optimum in list(seen.optima):
            self._optimality(optimum)
        for body in dict.fromkeys(trait.body for trait in self.scenario.traits):
            self._interpolation([t for t in self.scenario.traits if t.body == body])
        self._elementary()
        for fact in list(self._facts.values()):
            for known in conditions:
                self._add(algebra.mean(fact.form, known), fact.is_equation)

    def _values(self, term: Term, letters: tuple[str, ...]) -> Iterator[dict[str, Term]]:
        """Those at which the term names only entries between the ones that were seen."""
        options = []
        for letter in letters:
            ranges: list[set[tuple[str, int]]] = []
            for name, position, index in subscripted(term):
                place = offset(index)
                seen = [
                    p
                    for k in self.algebra.seen.subscripts.get((name, position), ())
                    if (p := offset(k))
                ]
                if place and place[0] == letter and seen:
                    between = {
                        (a, k)
                        for a, low in seen
                        for b, high in seen
                        if a == b
                        for k in range(low, high + 1)
                    }
                    ranges.append({(a, k - place[1]) for a, k in between})
            options.append(
                [shifted(*p) for p in sorted(set.intersection(*ranges) if ranges else ())]
            )
        return (dict(zip(letters, chosen, strict=True)) for chosen in product(*options))

    def _instances(self, rule: Rule) -> Iterator[Term]:
        for values in self._values(rule.term, rule.letters):
            term = substitute(rule.term, values)
            is_guarded = all(self.algebra.holds(substitute(guard, values)) for guard in rule.guards)
            if is_guarded and (not values or self.algebra.is_in_range(term)):
                yield term

    def _points(self, body: Term, y: Term, where: Term) -> list[Term]:
        seen = self.algebra.seen
        if where.op == "region":
            return [point for (name, _), point in seen.members.items() if name == where.value]
        called = {n.value[0] for n in body.walk() if n.op == "call" and y.value in n.free}
        found = {key: point for (name, key), point in seen.points.items() if name in called}
        if len(found) > MAX_POINTS:
            raise OutOfScope("it has too many points")
        return list(found.values()) if where == WHOLE else []

    def _optimality(self, optimum: Optimum) -> None:
        algebra, (body, y, where) = self.algebra, optimum.term.args
        if optimum.term.value == STATIONARY:
            return
        there = algebra.form(substitute(body, {y.value: optimum.point}))
        least = optimum.value if optimum.term.op == "inf" else there
        # For an infimum this holds up to any ε > 0. A certificate uses it linearly, so ε drops out.
        self._add(minus(least, there))
        ceilings = [
            t.constant for t in self.scenario.traits if t.kind == "upper" and at(t.body, y) == body
        ]
        for point in self._points(body, y, where):
            gap = minus(algebra.form(substitute(body, {y.value: point})), least)
            self._add(gap)
            if optimum.is_regular:
                self._add(algebra.product(optimum.value, algebra.form(point - optimum.point)))
            for ceiling in (
                map(algebra.ratio, ceilings) if where == WHOLE and body.op == "call" else ()
            ):
                if self.parameters.has(ceiling, POSITIVE):  # a gradient step cannot go below it
                    slope = algebra.form(Term("call", (point, *body.args[1:]), (body.value[0], 1)))
                    self._add(minus(scaled(gap, ceiling + ceiling), algebra.product(slope, slope)))

    def _interpolation(self, traits: list[Trait]) -> None:
        algebra, body = self.algebra, traits[0].body
        y = sym("#any")
        algebra.ranks[y.value] = max(
            (algebra.ranks.get(n.value[0], 0) for n in body.walk() if n.op == "call"), default=0
        )
        if all(t.kind in ("differentiable", "hessian") for t in traits):
            return
        for values in list(self._values(body, traits[0].letters)):
            own = substitute(body, values)
            points = self._points(own, POINT, WHOLE)
            if own.op != "call" and not algebra.is_regular(at(own, y), y):
                continue
            slope = gradient(at(own, y), y, not algebra.ranks[y.value])
            pairs = [(p, substitute(slope, {y.value: p})) for p in points]
            for chosen in algebra.seen.subgradients.values() if own.op == "call" else ():
                if (chosen.value[0], chosen.args[1:]) == (own.value[0], own.args[1:]):
                    pairs.append((chosen.args[0], chosen))
            samples = [Sample(*map(algebra.form, (p, s, at(own, p)))) for p, s in pairs]
            bounds: dict[str, list[Ratio]] = defaultdict(list)
            for trait in traits:
                bounds[trait.kind].append(algebra.ratio(substitute(trait.constant, values)))
            for one, other in permutations(samples, 2):
                self._pair(one, other, bounds["lower"], bounds["upper"])
            has_slopes = bounds["lower"] or any(t.kind == "differentiable" for t in traits)
            for sample, limit in product(samples, bounds["lipschitz"]) if has_slopes else ():
                self._add(minus({(): limit * limit}, algebra.product(sample.slope, sample.slope)))

    def _pair(self, one: Sample, other: Sample, lows: list[Ratio], highs: list[Ratio]) -> None:
        """The inequalities of Taylor, Hendrickx and Glineur, multiplied out so that μ may be L."""
        times = self.algebra.product
        step, turn = minus(one.point, other.point), minus(one.slope, other.slope)
        rise = scaled(minus(minus(one.value, other.value), times(other.slope, step)), 2)
        length = times(step, step)
        for low in lows:
            self._add(minus(rise, scaled(length, low)))
        for high in highs:
            self._add(minus(scaled(length, high), rise))
        for low, high in product(lows, highs):
            bent = minus(turn, scaled(step, low))
            self._add(
                minus(scaled(minus(rise, scaled(length, low)), high - low), times(bent, bent))
            )

    def _elementary(self) -> None:
        algebra = self.algebra
        atoms: list[tuple[Form, str, Form]] = [
            ({(k,): ONE}, a.kind, a.inside or {}) for k, a in enumerate(algebra.atoms)
        ]
        for form, kind, _ in atoms:
            if kind in ("norm", "other norm", "exp", "indicator"):
                self._add(form)
        for (one, _, a), (other, _, b) in permutations([x for x in atoms if x[1] == "exp"], 2):
            self._add(minus(one, algebra.product(other, total((UNIT, minus(a, b))))))  # a tangent
        for k, atom in enumerate(list(algebra.atoms)):
            for part in atom.term.args if atom.kind in ("max", "min") else ():
                self._add(
                    scaled(minus(alone(k), algebra.form(part)), 1 if atom.kind == "max" else -1)
                )
            if (
                atom.kind == "mean"
                and len(atom.parts) == 1
                and algebra.atoms[atom.parts[0]].kind in ("sym", "call")
            ):
                own: Form = {atom.parts: ONE}
                spread = minus(own, algebra.mean(own, atom.known))
                self._add(algebra.mean(algebra.product(spread, spread), atom.known))
