"""Fills in what custom leaves unsaid of a scenario, and records it."""

from __future__ import annotations

from dataclasses import replace
from string import ascii_uppercase

from ...core import ZERO, Term, apply, sym
from ...core.claim import Posed
from ...core.latex import to_latex
from ...core.scenario import (
    POINT,
    STATIONARY,
    WHOLE,
    OutOfScope,
    Rule,
    Scenario,
    Trait,
    at,
    depends_on,
    entries,
    offset,
    subscripted,
)  # fmt: skip
from ...core.tree import base_name
from .. import conventions
from . import templates
from .chance import Chance, without_samples
from .phrases import Hypotheses
from .shapes import Shapes

_COUNTING = ("sum", "prod", "bigmax", "bigmin")
OPTIMAL = ("^{*}", "_{*}", "_{inf}", "_{min}", "^{inf}", "_{opt}")
"""The marks of a minimiser or of a least value."""


def letters_of(term: Term) -> tuple[str, ...]:
    """Those that run over all integers: `t`, and the `T` of a definition such as an average."""
    below = {name for _, _, index in subscripted(term) for name in index.free} & term.free
    head = term.args[0] if term.op == "eq" and term.args[0].op == "index" else None
    sizes = head.free & term.args[1].free if head else frozenset()
    return tuple(
        sorted(k for k in below if k in conventions.SUBSCRIPT or (k in sizes and k[-1] != "_"))
    )


class Closing:
    def __init__(self, goal: Term, known: Hypotheses) -> None:
        self.known, self.reader = known, known.reader
        self.inferred: list[str] = []
        self.doubt: str | None = None
        self.narrowness: str | None = None
        self.is_special_case = False
        for variable, law in list(self.reader.drawn):
            if law or base_name(variable) not in known.sources:
                known.law(variable, law)
        self.goal = without_samples(goal, known)
        known.rules = [
            replace(r, letters=r.letters or letters_of(r.term)) if r.term.has("expect") else r
            for r in known.rules
        ]

    @property
    def terms(self) -> list[Term]:
        described = (t for trait in self.known.traits for t in (trait.body, trait.constant))
        return [self.goal, *(rule.term for rule in self.known.rules), *described]

    @property
    def nodes(self) -> list[Term]:
        return [node for term in self.terms for node in term.walk()]

    def scenario(self, posed: Posed) -> Scenario:
        known = self.known
        ops = {node.op for node in self.nodes}
        is_conditional = any(node.op == "expect" and node.args[1:] for node in self.nodes)
        if is_conditional and not known.ranks and ops.isdisjoint(("slope", "inner", "call")):
            self.goal = _with_moment_norms(self.goal)
        self._quantify()
        self._take_for_convex()
        self._name_stationary_points()
        self._name_optima()
        self._draw_indices()
        shapes = self._type()
        integers = self._integers()
        rules = self._defining([replace(r, letters=self._running(r.letters)) for r in known.rules])
        chance = Chance(self.goal, rules, known, integers)
        self.goal, rules = chance.goal, chance.rules
        rules += self._signs(rules, shapes, chance)
        start = self._start(rules)
        rules += self._guards_of_goal(rules)
        self._check(shapes, chance)
        traits = [replace(t, letters=letters_of(t.body)) for t in dict.fromkeys(known.traits)]
        ranks = {name: rank for name, rank in shapes.ranks.items() if rank and name != POINT.value}
        return Scenario(
            posed, self.goal, tuple(rules), tuple(traits), ranks,
            frozenset(integers - chance.lags.keys() - chance.defined), chance.sources, chance.lags,
            start, next(iter(known.sizes), None), tuple(known.coarser),
            (*self.inferred, *chance.inferred), self.doubt, self.narrowness,
            self.is_special_case, self._is_particular(rules, traits, chance),
            self.reader.has_operator,
        )  # fmt: skip

    def _is_particular(self, rules: list[Rule], traits: list[Trait], chance: Chance) -> bool:
        terms = [self.goal, *(rule.term for rule in rules)]
        has_functions = any(term.has("call") for term in terms)
        return (
            self.reader.has_operator
            or any(trait.kind != "differentiable" for trait in traits)
            or any(term.has("inf", "everywhere") for term in terms)
            or any(moment.args[1:] for moment in chance.moments)
            or any(lag is not None for lag in chance.lags.values())
            or (has_functions and any(term.has("define", "argmin") for term in terms))
            or (any(term.has("norm", "inner") for term in terms) and bool(chance.moments))
        )

    def _running(self, letters: tuple[str, ...]) -> tuple[str, ...]:
        return tuple([k for k in letters if k not in self.known.sources])

    def _quantify(self) -> None:
        """An assumption about f at points that occur nowhere else is about all points."""
        known, rules = self.known, self.known.rules
        known.rules = []
        for k, rule in enumerate(rules):
            arguments = [
                n.args[n.op == "slope"] for n in rule.term.walk() if n.op in ("call", "slope")
            ]
            points = sorted(
                {a.value for a in arguments if a.op == "sym" and a.value in conventions.VARIABLE}
            )
            used = {a.op == "sym" and a.value for r in rules[:k] + rules[k + 1 :]
                    if r.term.op == "eq" for a in r.term.args}  # fmt: skip
            if len(points) == 2 and (found := templates.traits_of(rule.term, *map(sym, points))):
                known.describe(found)
                name, both = _function_in(found[0].body), ", ".join(points)
                self.inferred.append(
                    rf"\text{{what is said of }} {name} \text{{ holds for all }} {both}"
                )
            elif (
                len(points) == 1
                and rule.term.op == "le"
                and not self._reaches(points[0], rules)
                and points[0] not in used
            ):
                known.everywhere(rule.term, {points[0]: WHOLE})
            else:
                known.rules.append(rule)

    def _reaches(self, name: str, rules: list[Rule]) -> bool:
        equations = [r.term for r in rules if r.term.op == "eq" and base_name(r.term.args[0])]
        return name in self.goal.free or any(name in term.free for term in equations)

    def _take_for_convex(self) -> None:
        """A function with subgradients is convex, unless its class is stated."""
        described = {t.body.value for t in self.known.traits if t.kind == "lower"}
        for node in self.nodes:
            if node.op == "subgradient" and (own := (node.value[0], 0)) not in described:
                described.add(own)
                body = Term("call", (POINT, *node.args[1:]), own)
                self.known.traits.append(Trait("lower", body, ZERO))
                self.inferred.append(rf"{own[0].rstrip('_')} \text{{ is convex}}")

    def _name_stationary_points(self) -> None:
        """An equation for the gradient at a point defines that point."""
        for k, rule in enumerate(self.known.rules):
            left, right = rule.term.args[:2]
            is_slope = (rule.term.op, left.op, left.value) == ("eq", "slope", 1)
            if not is_slope or not base_name(left.args[1]) or base_name(right):
                continue
            if right.has("expect") or left.args[1] in entries(right):
                continue
            y = self.reader.point()
            body = at(left.args[0], y)
            body = body if right == ZERO else body - apply("inner", right, y)
            point = apply("argmin", body, y, WHOLE, value=STATIONARY)
            self.known.rules[k] = replace(rule, term=apply("eq", left.args[1], point))

    def _name_optima(self) -> None:
        """Undefined, f^* is the least value of f, and x^* is a point at which f takes it."""
        known, names = self.known, self.reader.names
        relations = [r.term.args[0] if r.term.op == "everywhere" else r.term for r in known.rules]
        bounded = {side for t in relations if t.op in ("eq", "le", "lt") for side in t.args}
        stars = {n for n in self.nodes if n.op == "sym" and n.value.endswith(OPTIMAL)} - bounded
        called = {n.value[0] for n in self.nodes if n.op == "call"}
        defined = [n for n, (head, _) in names.formulas.items() if len(head.args) <= 2]
        defined = [n for n in defined if n in conventions.OBJECTIVE]
        objectives = defined or sorted(called)
        for star in sorted(stars, key=lambda s: s.value) if called else ():
            plain = conventions.undecorated(star.value)
            is_value = plain in called or plain in names.formulas
            f = plain if is_value else objectives[0]
            is_unclear = f.endswith("_") or (not is_value and len(objectives) > 1)
            if is_unclear or len(names.sets) > 1 or not (is_value or plain in conventions.ITERATE):
                self.doubt = f"Nothing says what ${star.value}$ is. Define it by arg min or min."
                continue
            where = [sym(name) for name in names.sets]
            least = self.reader.optimum("inf" if is_value else "argmin", sym(f), where)
            known.add(apply("eq", star, least))
            sign = r"= \inf" if is_value else r"\in \arg\min"
            below = "".join(f"_{{{name}}}" for name in names.sets)
            self.inferred.append(f"{star.value} {sign}{below} {f}")

    def _draw_indices(self) -> None:
        """A subscript of f under an expectation is drawn uniformly from the range of f's sum."""
        sums = [n for n in self.nodes if n.op == "sum" and n.has("call")]
        for name, _, index in (s for term in self.terms for s in subscripted(term)):
            source = self.known.sources.get(str(base_name(index)))
            if (source or index.op == "index") and not (
                source and source.law and source.law.op == "uniform"
            ):
                own = [
                    s for s in sums if any(n.op == "call" and n.value[0] == name for n in s.walk())
                ]
                if not own:
                    raise OutOfScope("a subscript is random, and its law is not stated")
                self.known.draw(index, law=apply("uniform", *own[0].args[2:]), is_fresh=True)
                self.inferred.append(rf"{str(base_name(index)).rstrip('_')} \text{{ is uniform}}")

    def _type(self) -> Shapes:
        known = self.known
        shapes = Shapes(known.ranks)
        sources = [k for s in known.sources.values() for k in s.known]
        for node in self.nodes:
            if (
                node.op == "eq"
                and node.args[0].op == "expect"
                and node.args[0].args[0].op == "outer"
            ):
                shapes.infer(self.terms)
                if shapes.is_vector(node.args[0].args[0].args[0]) and node.args[1].op == "sym":
                    shapes.ranks[node.args[1].value] = 2
        shapes.infer([*self.terms, *sources])
        self.goal = shapes.typed(self.goal)
        known.rules = [replace(rule, term=shapes.typed(rule.term)) for rule in known.rules]
        for k, trait in enumerate(known.traits):
            calls = [n.value[0] for n in trait.body.walk() if n.op == "call"]
            rank = max((shapes.ranks.get(name, 0) for name in calls), default=1)
            known.traits[k] = replace(
                trait, body=shapes.typed(trait.body, rank), constant=shapes.typed(trait.constant)
            )
        # To write a gradient is to say that there is one, unless the function is only convex.
        for node in self.nodes:
            if node.op == "call" and node.value[1]:
                letters = [sym(k) for k in "ij"[: len(node.args) - 1]]
                known.traits.append(
                    Trait("differentiable", Term("call", (POINT, *letters), (node.value[0], 0)))
                )
        known.ranks = shapes.ranks
        return shapes

    def _integers(self) -> set[str]:
        counts = [index for term in self.terms for _, _, index in subscripted(term)]
        counts += [part for n in self.nodes if n.op in _COUNTING for part in n.args[1:]]
        counts += [n.args[0] for n in self.nodes if n.op == "past"]
        return self.known.integers | {
            name for count in (*counts, *self.known.sizes) for name in count.free
        }

    def _defining(self, rules: list[Rule]) -> list[Rule]:
        """An equation defines a symbol that stands alone on one side, unless that goes round."""
        found: list[Rule] = []
        for rule in rules:
            sides = [rule.term.args, rule.term.args[::-1]] if rule.term.op == "eq" else []
            definitions = [r for r in found if r.term.op == "define"]
            for head, body in sides:
                if self._defines(head, body, rule, definitions):
                    rule = replace(rule, term=apply("define", head, body))
                    break
            found.append(rule)
        return found

    def _defines(self, head: Term, body: Term, rule: Rule, definitions: list[Rule]) -> bool:
        name = base_name(head)
        places = [offset(index) for index in head.args[1:]]
        source = self.known.sources.get(str(name))
        if not name or not all(places) or (source and source.law):
            return False
        own = {place[0] for place in places if place} - {""}
        if own != set(rule.letters) or (
            body.op == "expect" and head is rule.term.args[1] and self._is_target(head, body)
        ):
            return False
        earlier = [r.term.args[0] for r in definitions if base_name(r.term.args[0]) == name]
        if any(h == head or (own and h.free - {name}) for h in earlier):
            return False
        if head.op == "sym":
            return name not in body.free | depends_on(definitions, *body.free)
        later = [offset(e.args[1]) for e in entries(body) if base_name(e) == name]
        return all(p and places[0] and (p[0] != places[0][0] or p[1] < places[0][1]) for p in later)

    def _is_target(self, head: Term, mean: Term) -> bool:
        """In `E[M_{t+1} | F_t] = M_t` and `E X_i = m`, the variable is what is described."""
        is_family = any(e.op == "index" for e in entries(mean)) and head.op == "sym"
        return is_family or (base_name(mean.args[0]) is not None and head.op == "index")

    def _signs(self, rules: list[Rule], shapes: Shapes, chance: Chance) -> list[Rule]:
        """Step sizes and the constants of classes are positive, unless the author bounds them."""
        customary = [e for t in self.terms for e in entries(t) if _is_positive_letter(e)]
        steps = [e for step in self.reader.steps for e in entries(step)]
        orders = [r.term.args for r in rules if r.term.op in ("le", "lt")]
        bounded = {base_name(high) for low, high in orders if not low.free or low.op == "sym"}
        found: dict[str, Rule] = {}
        for entry in (*self.known.positive, *steps, *customary):
            name = str(base_name(entry))
            if (
                name in bounded | chance.defined | chance.lags.keys() | chance.integers
                or shapes.rank(entry)
            ):
                continue
            general = (
                entry.with_args((entry.args[0], *map(sym, "tij"[: len(entry.args) - 1])))
                if entry.args
                else entry
            )
            found.setdefault(
                name,
                Rule(
                    apply("lt", 0, general),
                    tuple("tij"[: len(entry.args) - 1]) if entry.args else (),
                ),
            )
        self.inferred += [f"{name.rstrip('_')} > 0" for name in found]
        return list(found.values())

    def _start(self, rules: list[Rule]) -> int:
        """The lowest index that the formulas name, or else 0, or 1 if they divide by an index."""
        families = {n.value[0] for n in self.nodes if n.op in ("call", "subgradient")}
        places = [
            offset(i) for t in self.terms for name, _, i in subscripted(t) if name not in families
        ]
        named = [k for letter, k in filter(None, places) if not letter]
        for node in self.nodes:
            low = offset(node.args[2]) if node.op in _COUNTING else None
            below = (
                [offset(i) for name, _, i in subscripted(node.args[0]) if name not in families]
                if low
                else []
            )
            if low and not low[0]:
                named += [low[1] + p[1] for p in below if p and p[0] == node.args[1].value]
        if named:
            return min(max(min(named), 0), 1)
        letters = {k for rule in rules for k in rule.letters}
        divisors = [n.args[1] for n in self.nodes if n.op == "div"]
        divisors = [d for d in divisors if not d.has("add", "index")]
        return int(any(d.free & letters for d in divisors))

    def _guards_of_goal(self, rules: list[Rule]) -> list[Rule]:
        guards = dict.fromkeys(
            g for rule in rules for g in rule.guards if g.free & set(rule.letters) <= self.goal.free
        )
        self.inferred += [to_latex(guard) for guard in guards]
        return [Rule(guard) for guard in guards]

    def _check(self, shapes: Shapes, chance: Chance) -> None:
        known, reader = self.known, self.reader
        if len(known.sizes) > 1 or any(size.op not in ("sym", "num") for size in known.sizes):
            raise OutOfScope("its vectors are not all of one size")
        bare_norms = [
            n for n in _unaveraged(self.goal) if n.op == "norm" and n.free & chance.lags.keys()
        ]
        if not known.sizes and any(
            k.rstrip("_") in conventions.CAPITAL for n in bare_norms for k in n.free
        ):
            raise OutOfScope("the norm of a random variable may be a moment; state its size")
        if len(reader.filtrations) > 1:
            raise OutOfScope("it has two filtrations")
        used = {name for term in self.terms for name in term.free}
        if any(
            shapes.ranks.get(n) and n + "_" in used and not shapes.ranks.get(n + "_") for n in used
        ):
            raise OutOfScope("the entries of vectors are not read here")
        for name in used - chance.lags.keys() - known.sources.keys():
            if (
                shapes.ranks.get(name) == 1
                and name.rstrip("_") in conventions.CAPITAL
                and "*" not in name
            ) and not known.sizes:
                raise OutOfScope(f"{name.rstrip('_')} may be a matrix")
        described = {
            n.value[0]
            for t in known.traits
            if t.kind != "differentiable"
            for n in t.body.walk()
            if n.op == "call"
        }
        if known.bounded & described:
            raise OutOfScope("a function of a class cannot also be bounded here")
        histories = {str(base_name(entry)) for entry in reader.histories}
        if histories and not chance.sources.keys() <= {
            n for h in histories for n in chance.roots(sym(h))
        }:
            self.doubt = self.narrowness = (
                "Not all its random variables are among those that make the past."
            )
        for rule in known.rules:
            calls = [n for n in rule.term.walk() if n.op == "call" and not n.value[1]]
            is_about_f = rule.term.op == "eq" and rule.term.args[0] in calls
            if is_about_f and rule.term.args[0].args[0].value in conventions.VARIABLE:
                self.doubt = "An equation for a function may be meant for all points: write :=."
        if any(f"{name[:-1]}_{{{k}}}" in used for name in used for k in ascii_uppercase):
            self.doubt = "It is not clear whether a capital subscript is an index or a label."
        if not known.laws.isdisjoint(name.rstrip("_") for name in used):
            raise OutOfScope("a law with a name of its own is not modelled")
        for term in (rule.term for rule in chance.rules):
            names = {conventions.undecorated(name.rstrip("_")) for name in term.free}
            is_idle = (names & reader.variables) - self.goal.free and not term.has("call", "argmin")
            if is_idle and term.op in ("le", "lt") and len(term.free) < 3 and not term.has("norm"):
                raise OutOfScope("an assumption may be a constraint of an optimum")
            is_tie = term.op == "eq" and not term.has("expect") and term.free & chance.lags.keys()
            if is_tie and not term.free <= chance.lags.keys() | chance.integers:
                raise OutOfScope("an equation may make a symbol random")
        # On part of the space, a smooth function need not meet the interpolation inequalities.
        self.is_special_case = known.has_domain and any(t.kind == "upper" for t in known.traits)
        is_by_entry = any(
            n.value in ("1", "inf")
            if n.op in ("norm", "ball")
            else n.op == "sign" and shapes.rank(n)
            for n in self.nodes
        )
        if is_by_entry and (described or reader.names.sets):
            self.narrowness = "Its models act on each coordinate alone, which favours such a norm."
        if reader.has_dual_norm:
            self.is_special_case = True
            self.narrowness = "It was tried for the Euclidean norm alone, which is its own dual."


def _with_moment_norms(term: Term) -> Term:
    """With no vector in sight, the norm of a random variable is one of its moments."""
    if term.op == "expect":
        return term
    is_random = any(name.rstrip("_") in conventions.RANDOM_LETTER for name in term.free)
    if term.op != "norm" or not is_random:
        return term.with_args(tuple(map(_with_moment_norms, term.args)))
    if term.value == "inf":
        raise OutOfScope("the greatest value of a random variable is not read")
    if term.value == "1":
        return apply("expect", apply("abs", term.args[0]))
    return apply("sqrt", apply("expect", term.args[0] ** 2))


def _unaveraged(term: Term) -> list[Term]:
    return [] if term.op == "expect" else [term, *(n for a in term.args for n in _unaveraged(a))]


def _is_positive_letter(entry: Term) -> bool:
    return str(base_name(entry)).rstrip("_") in conventions.POSITIVE


def _function_in(body: Term) -> str:
    return next((n.value[0].rstrip("_") for n in body.walk() if n.op == "call"), "f")
