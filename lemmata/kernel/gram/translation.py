"""The form of each term of a scenario."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from math import isqrt

from ...core import Term, apply, num
from ...core.scenario import (
    STATIONARY,
    WHOLE,
    OutOfScope,
    Rule,
    Scenario,
    gradient,
    offset,
    rank_of,
    shifted,
)  # fmt: skip
from ...core.tree import base_name, substitute, sym
from .forms import UNIT, Algebra, Atom, Form, Known, constant, generic, key_of, minus, scaled, total
from .ratios import NONNEGATIVE, NONZERO, NULL, ONE, POSITIVE, Parameters, Ratio

_MAX_TERMS = 40
_MAX_POWER = 40


@dataclass
class Optimum:
    term: Term
    point: Term
    """The minimiser; for an infimum, a point that comes as close to it as one likes."""
    value: Form
    """The infimum, or the gradient at the minimiser."""
    is_regular: bool = False
    """`value` is the gradient, of which the minimiser's set gives the sign."""
    is_solved: bool = False
    """The gradient was made to vanish."""


@dataclass
class Seen:
    """What the terms translated so far are about."""

    points: dict[tuple[str, Hashable], Term] = field(default_factory=dict)
    members: dict[tuple[str, Hashable], Term] = field(default_factory=dict)
    subgradients: dict[Hashable, Term] = field(default_factory=dict)
    subscripts: dict[tuple[str, int], list[Term]] = field(default_factory=dict)
    conditions: dict[Hashable, Known] = field(default_factory=dict)
    optima: list[Optimum] = field(default_factory=list)


class Translation(Algebra):
    def __init__(self, scenario: Scenario, parameters: Parameters, lowest: dict[str, int]) -> None:
        """A recursion is not unfolded at `t + lowest[t]` or before."""
        super().__init__(scenario, parameters)
        self.lowest, self.ranks, self.seen = lowest, dict(scenario.ranks), Seen()
        self.must_be_defined = False
        """Whether a divisor has to be shown not to vanish, and may not be assumed not to."""
        self._values: dict[Hashable, Form] = {}
        self._sums: dict[Hashable, int] = {}
        self._stand_ins: dict[str, tuple[Form, Term]] = {}
        self._depth = 0
        self._definitions = [(rule, scenario.first_entry(rule)) for rule in scenario.definitions]
        self._definitions.sort(key=lambda pair: len(pair[0].letters))

    def rank(self, term: Term) -> int:
        return rank_of(term, self.ranks)

    def ratio(self, term: Term) -> Ratio:
        found = constant(self.form(term))
        if found is None:
            raise OutOfScope("a constant depends on the unknowns")
        return found

    def holds(self, condition: Term) -> bool:
        """Of a comparison of integers."""
        signs = {"le": NONNEGATIVE, "lt": POSITIVE, "eq": NULL, "ne": NONZERO}[condition.op]
        gap = constant(self.form(condition.args[1] - condition.args[0]))
        if gap is None or self.parameters.plainly_has(gap, signs):
            return gap is not None
        bounds = (gap - fact for fact, own in self.parameters.facts if own <= NONNEGATIVE)
        return condition.op == "le" and any(
            (b.number or 0) >= 0 and b.number is not None for b in bounds
        )

    def form(self, term: Term) -> Form:
        op, args = term.op, term.args
        if self.rank(term) == 2:
            raise OutOfScope("matrices have no form here")
        if op == "num":
            return scaled(UNIT, term.value)
        if op in ("add", "neg", "null"):
            return scaled(total(map(self.form, args)), -1 if op == "neg" else 1)
        if op in ("mul", "inner"):
            return self.product(*map(self.form, args))
        if op == "div":
            return self.product(self.form(args[0]), self._inverse(args[1]))
        if op in ("sym", "index"):
            return self._entry(term)
        if op == "expect":
            if not self._depth:
                self.seen.conditions.setdefault(self.key_of_known(args[1:]), args[1:])
            return self.mean(self.form(args[0]), args[1:])
        if op in ("inf", "argmin"):
            return self._optimum(term)
        if op == "sum":
            return self._sum(term)
        if op == "pow":
            return self._power(term)
        if op in ("prod", "bigmax", "bigmin"):
            if parts := self._written_out(term):
                return self.form(
                    Term("mul" if op == "prod" else op.removeprefix("big"), tuple(parts))
                )
            return self._opaque(term, (op, term))
        return self._applied(term)

    def _opaque(self, term: Term, key: Hashable) -> Form:
        if key in self._values:
            return self._values[key]
        kind = "other norm" if term.op == "norm" else term.op  # its square is no inner product
        return self.atom(key, Atom(kind, term, self.rank(term) == 1))

    def _applied(self, term: Term) -> Form:
        op, parts = term.op, [self.form(part) for part in term.args]
        if op == "abs" or (op == "norm" and term.value == "2"):
            inside = min(
                parts[0],
                scaled(parts[0], -1),
                key=lambda f: sorted((m, str(c)) for m, c in f.items()),
            )
            return (
                self.atom(("norm", key_of(inside)), Atom("norm", term, inside=inside))
                if inside
                else {}
            )
        key = op, term.value, tuple(map(key_of, parts))
        if op in ("call", "subgradient") and not self._depth:
            self.seen.points.setdefault((term.value[0], key_of(parts[0])), term.args[0])
            self._note(term.value[0], term)
            if op == "subgradient":
                self.seen.subgradients[key] = term
        ratios = [r for part in parts if (r := constant(part)) is not None]
        if op in ("sqrt", "exp", "log", "max", "min") and len(ratios) == len(parts):
            return self._parameter(op, ratios)
        if op == "exp":
            return self.atom(key, Atom("exp", term, inside=parts[0]))
        return self._opaque(term, key)

    def _parameter(self, op: str, ratios: list[Ratio]) -> Form:
        parameters, key = self.parameters, (op, *map(str, ratios))
        if op == "exp" and not ratios[0]:
            return UNIT
        numbers = [r.number for r in ratios if r.number is not None]
        if op in ("max", "min") and len(numbers) == len(ratios):
            return scaled(UNIT, max(numbers) if op == "max" else min(numbers))
        if op == "sqrt" and numbers and numbers[0] >= 0:
            root = Fraction(isqrt(numbers[0].numerator), isqrt(numbers[0].denominator))
            if root**2 == numbers[0]:
                return scaled(UNIT, root)
        is_new, found = key not in parameters.positions, parameters.named(key)
        parameters.formulas[parameters.positions[key]] = op, tuple(ratios)
        if is_new and op == "sqrt" and parameters.has(ratios[0], NONNEGATIVE):
            parameters.assume(
                found, POSITIVE if parameters.plainly_has(ratios[0], POSITIVE) else NONNEGATIVE
            )
            parameters.assume(found * found - ratios[0], NULL)
        elif is_new and op == "exp":
            parameters.assume(found, POSITIVE)
            parameters.assume(found - ONE - ratios[0], NONNEGATIVE)
        elif is_new and op in ("max", "min"):
            for ratio in ratios:
                parameters.assume(found - ratio if op == "max" else ratio - found, NONNEGATIVE)
        return {(): found}

    def _inverse(self, term: Term) -> Form:
        form = self.form(term)
        ratio = constant(form)
        if self.must_be_defined and (ratio is None or not self.parameters.has(ratio, NONZERO)):
            raise OutOfScope("a divisor may vanish")
        if ratio is None:
            return self._opaque(1 / term, ("inverse", key_of(form)))
        if not self.parameters.plainly_has(ratio, NONZERO):
            self.parameters.assume(ratio, NONZERO)
        return {(): ONE / ratio}

    def _power(self, term: Term) -> Form:
        base, exponent = term.args
        form, power = self.form(base), constant(self.form(exponent))
        whole = power.number if power is not None else None
        if whole is not None and whole.denominator == 1 and abs(whole) <= _MAX_POWER:
            return (
                self.product(*[form if whole > 0 else self._inverse(base)] * abs(int(whole)))
                if whole
                else UNIT
            )
        ratio, place = constant(form), offset(exponent)
        if ratio is None or not place or place[0] not in self.scenario.integers or place[1] < 0:
            return self._opaque(term, ("pow", key_of(form), key_of(self.form(exponent))))
        if not self.holds(apply("le", 0, sym(place[0]))):
            raise OutOfScope("an exponent may be negative")
        found = self._parameter("pow", [ratio, self.ratio(sym(place[0]))])
        if self.parameters.has(ratio, NONNEGATIVE):
            self.parameters.assume(found[()], NONNEGATIVE)
        return self.product(found, *[form] * place[1])

    def _bound(self, body: Term, variable: Term) -> Form:
        """The body's form, whatever the name of its bound symbol."""
        self._depth += 1
        stand_in = generic(2 * self._depth + self.rank(variable))
        self.ranks[stand_in.value] = self.rank(variable)
        try:
            return self.form(substitute(body, {variable.value: stand_in}))
        finally:
            self._depth -= 1

    def _written_out(self, term: Term) -> list[Term] | None:
        """The terms of a sum or the like, if their number is small and fixed."""
        body, letter, low, high = term.args
        count, first = (self.ratio(high) - self.ratio(low)).number, offset(low)
        if count is None or count.denominator != 1 or not -1 <= count < _MAX_TERMS or not first:
            return None
        at = (shifted(first[0], first[1] + k) for k in range(int(count) + 1))
        return [substitute(body, {letter.value: k}) for k in at]

    def _sum(self, term: Term) -> Form:
        body, letter, low, high = term.args
        if (parts := self._written_out(term)) is not None:
            return total(map(self.form, parts))
        inside, end = self._bound(body, letter), offset(high)
        key = "sum", key_of(inside), str(self.ratio(low)), end[0] if end else str(self.ratio(high))
        if (
            end
            and self._sums.setdefault(key, end[1]) < end[1]
            and self.holds(apply("le", low, high))
        ):
            shorter = term.with_args((body, letter, low, shifted(end[0], end[1] - 1)))
            return total((self._sum(shorter), self.form(substitute(body, {letter.value: high}))))
        return self._opaque(term, (*key, end))

    # Names

    def _note(self, name: str, term: Term) -> None:
        for position, index in enumerate(term.args[1:]):
            self.seen.subscripts.setdefault((name, position), []).append(index)

    def matched(self, pattern: Term, rule: Rule, entry: Term) -> dict[str, Term] | None:
        """The letters for which a rule about `pattern` is about this entry."""
        values: dict[str, Term] = {}
        if base_name(pattern) != base_name(entry) or len(pattern.args) != len(entry.args):
            return None
        for own, index in zip(pattern.args[1:], entry.args[1:], strict=True):
            place, actual = offset(own), offset(index)
            if not (place and actual):
                return None
            if place[0] in rule.letters and place[0] not in values:
                values[place[0]] = shifted(actual[0], actual[1] - place[1])
            elif place != actual or place[0] in rule.letters:
                return None
        is_allowed = all(self.holds(substitute(guard, values)) for guard in rule.guards)
        return values if is_allowed and len(values) == len(rule.letters) else None

    def _entry(self, term: Term) -> Form:
        name = str(base_name(term))
        if name in self._stand_ins:
            return self._stand_ins[name][0]
        key = name, tuple([key_of(self.form(index)) for index in term.args[1:]])
        if not self._depth:
            self._note(name, term)
        if self._depth or key not in self._values:
            found = self._unfolded(term, key)
            if self._depth:
                return found
            self._values[key] = found
        return self._values[key]

    def definition_of(self, term: Term) -> Term | None:
        for rule, first in self._definitions:
            values = self.matched(rule.term.args[0], rule, term)
            if values is None:
                continue
            if rule.letters and first is not None:
                letter, shift = offset(term.args[1]) or ("", 0)
                is_looping = (
                    str(base_name(term)) in rule.term.args[1].free or first > self.scenario.start
                )
                if is_looping and shift <= self.lowest.get(
                    letter, shift if letter else -_MAX_TERMS
                ):
                    continue
                if not self.holds(apply("le", first, term.args[1])):
                    continue
            return substitute(rule.term.args[1], values)
        return None

    def _unfolded(self, term: Term, key: Hashable) -> Form:
        name = str(base_name(term))
        if (body := self.definition_of(term)) is not None:
            return self.form(body)
        for rule in self.scenario.rules if name in self.scenario.sources else ():
            for mean, value in (
                (rule.term.args, rule.term.args[::-1]) if rule.term.op == "eq" else ()
            ):
                values = self.matched(mean.args[0], rule, term) if mean.op == "expect" else None
                if (
                    values is not None
                    and name not in value.free
                    and self.is_in_range(substitute(rule.term, values))
                ):
                    mean, value = substitute(mean, values), substitute(value, values)
                    source, known = self.scenario.sources[name], mean.args[1:]
                    if source.is_fresh and source.lag is not None and not known:
                        known = (apply("past", term.args[1 + source.clock] + (source.lag - 1)),)
                    if self.is_known(value, known):
                        noise = Atom("noise", term - value, self.rank(term) == 1, known=known)
                        return total((self.form(value), self.atom(key, noise)))
        if self.rank(term) or not self.is_known(term, ()) or name.startswith("#"):
            if name.startswith("#generic") and not self.rank(term):
                return {(): self.parameters.named(key)}
            return self.atom(key, Atom("sym", term, self.rank(term) == 1))
        return {(): self.parameters.named(key)}

    def is_in_range(self, term: Term) -> bool:
        """Whether all the entries that it names exist."""
        below = (index for n in term.walk() if n.op == "index" for index in n.args[1:2])
        start = num(self.scenario.start)
        return all(
            not index.free <= term.free or self.holds(apply("le", start, index)) for index in below
        )

    # Optima

    def _optimum(self, term: Term) -> Form:
        body, y, where = term.args
        key = term.op, term.value == STATIONARY, key_of(self._bound(body, y)), where
        if key in self._values:
            return self._values[key]
        if self._depth or where.op not in ("whole", "region"):
            return self._opaque(term, key)
        point = sym(f"#point{len(self._stand_ins)}")
        self.ranks[point.value] = self.rank(y)
        source = Term("argmin", term.args)
        own = self.atom((key, "point"), Atom("argmin", source, self.rank(y) == 1))
        self._stand_ins[point.value] = own, source
        there = substitute(body, {y.value: point})
        is_quadratic = not body.has("call", "inf", "argmin", "sum") and where == WHOLE
        slope = self.slope(there, point) if term.op == "argmin" or is_quadratic else None
        is_solved = bool(slope and where == WHOLE and self._solve(slope, point, is_quadratic))
        if is_solved:
            self.seen.points = (
                {k: p for k, p in self.seen.points.items() if k[1] != key_of(own)}
                if is_quadratic
                else self.seen.points
            )
            self._values[key] = self.form(point if term.op == "argmin" else there)
        elif term.op == "inf":
            self._values[key] = self._opaque(term, key)
        else:
            self._values[key] = own
        if where.op == "region":
            self.seen.members[where.value, key_of(own)] = point
        is_normal = slope is not None and term.op == "argmin" and where != WHOLE
        self.seen.optima.append(
            Optimum(
                term, point, (slope or {}) if is_normal else self._values[key], is_normal, is_solved
            )
        )
        self.form(there)
        return self._values[key]

    def slope(self, body: Term, point: Term) -> Form | None:
        """A gradient at the symbol `point`, if each function in it has one or is convex."""
        try:
            found = gradient(body, point, not self.rank(point))
        except OutOfScope:
            return None
        return self.form(found) if self.is_regular(body, point) else None

    def is_regular(self, body: Term, point: Term) -> bool:
        """Whether its subgradients are the sums of those of its parts."""
        traits = self.scenario.traits
        smooth = {
            t.body.value[0] for t in traits if t.kind == "differentiable" and t.body.op == "call"
        }
        convex = {t.body.value[0] for t in traits if t.kind == "lower" and t.body.op == "call"}
        calls = [n for n in body.walk() if n.op == "call" and point.value in n.free]
        rough = {n.value[0] for n in calls} - smooth
        if not rough <= convex or any(n.op == "inf" and point.value in n.free for n in body.walk()):
            return False
        for monomial, coefficient in self.form(body).items() if rough else ():
            terms = [self.atoms[k].term for k in monomial]
            if any(
                n.op == "call" and n.value[0] in rough
                for t in terms
                for n in t.walk()
                if n in calls
            ) and (
                len(terms) > 1
                or terms[0].op != "call"
                or not self.parameters.has(coefficient, POSITIVE)
            ):
                return False
        return True

    def _solve(self, slope: Form, point: Term, is_quadratic: bool) -> bool:
        """Makes the gradient vanish, by solving for the point or for one function's gradient."""
        keys = {k: key for key, k in self.numbers.items()}
        (own,) = self._stand_ins[point.value][0]
        for monomial, coefficient in reversed(slope.items()):
            atom = self.atoms[monomial[0]] if len(monomial) == 1 else None
            is_new = atom and atom.kind in ("call", "sum") and point.value in atom.term.free
            rest = minus(slope, {monomial: coefficient})
            others = [k for m in rest for group in self.factors(m) for k in group]
            is_nested = is_quadratic and any(point.value in self.atoms[k].term.free for k in others)
            is_linear = not is_nested and set(others).isdisjoint(monomial)
            if (
                (monomial == own if is_quadratic else is_new)
                and is_linear
                and self.parameters.has(coefficient, NONZERO)
            ):
                solved = scaled(rest, -ONE / coefficient)
                if is_quadratic:
                    self._stand_ins[point.value] = solved, self._stand_ins[point.value][1]
                else:
                    self._values[keys[monomial[0]]] = solved
                return True
        return False

    # What is known

    def key_of_known(self, known: Known) -> Hashable:
        return frozenset(self._key_of_term(part) for part in known)

    def _key_of_term(self, term: Term) -> Hashable:
        if term.op in ("index", "past"):
            return term.op, tuple([offset(part) or part for part in term.args])
        return term

    def is_coarser(self, one: Known, other: Known) -> bool:
        return all(self.is_known(part, other) for part in one)

    def is_known(self, term: Term, known: Known) -> bool:
        """Whether the term is a function of what is known."""
        op, args, scenario = term.op, term.args, self.scenario
        if self._key_of_term(term) in map(self._key_of_term, known):
            return True
        if op == "past":
            return any(k.op == "past" and self._is_before(args[0], k.args[0]) for k in known)
        if op == "field":
            return any(
                self.is_known(Term("field", (), b), known)
                for a, b in scenario.coarser
                if a == term.value != b and (b, a) not in scenario.coarser
            )
        if op == "expect":
            return self.is_coarser(args[1:], known)
        if op in ("sum", "prod", "bigmax", "bigmin"):
            entries = (
                n for n in args[0].walk() if n.op in ("index", "past") and args[1].value in n.free
            )
            past = tuple([k for k in known if k.op == "past"])
            is_ordered = all(offset(index) for n in entries for index in n.args[n.op == "index" :])
            return is_ordered and self.is_known(substitute(args[0], {args[1].value: args[3]}), past)
        if op not in ("sym", "index"):
            return all(self.is_known(part, known) for part in args)
        name = str(base_name(term))
        if name in self._stand_ins:
            return self.is_known(self._stand_ins[name][1], known)
        if not all(self.is_known(index, known) for index in args[1:]):
            return False
        if name not in scenario.lags:
            return True
        source, lag = scenario.sources.get(name), scenario.lags[name]
        if lag is not None and self.is_known(
            apply("past", args[1 + (source.clock if source else 0)] + lag), known
        ):
            return True
        if source:
            return bool(source.known) and not args and self.is_coarser(source.known, known)
        if (body := self.definition_of(term)) is not None:
            return self.is_known(body, known)
        place = offset(args[1]) if args else None
        firsts = [
            first
            for r, first in self._definitions
            if r.letters and base_name(r.term.args[0]) == name
        ]
        return bool(
            place
            and not place[0]
            and firsts
            and all(k is not None and place[1] < k for k in firsts)
        )

    def _is_before(self, one: Term, other: Term) -> bool:
        first, second = offset(one), offset(other)
        return bool(first and second and first[0] == second[0] and first[1] <= second[1])
