"""Assumptions in formulas, as rules, traits and sources of chance."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from ...core import INFINITY, ONE, ZERO, Term, apply, sym
from ...core.scenario import WHOLE, OutOfScope, Rule, Source, Trait, offset
from ...core.tree import base_name, substitute
from ...syntax.formulas.printer import print_tree
from .. import conventions
from . import templates
from .terms import Reader, bare, head_name, mean, refusal


def subjects_in(node: Term) -> list[Term]:
    """What a formula before words is about."""
    if node.op in ("tuple", "set"):
        parts = [part for part in node.args if part.op != "dots"]
        if len(parts) == len(node.args):
            return parts
        if {part.op for part in parts} != {"sub"} or len(set(map(head_name, parts))) > 1:
            raise refusal(node)
        pairs = zip(parts[0].args, parts[-1].args, strict=False)
        return [Term("sub", tuple([a if a == b else sym("i") for a, b in pairs]), ("i", True))]
    if (
        node.op in ("in", "relation", "sim", "define", "eq", "gt", "group")
        or node.value == "family"
    ):
        found = subjects_in(node.args[0])
        return found + subjects_in(node.args[1]) if _is_inclusion(node) else found
    return [node]


def _is_inclusion(node: Term) -> bool:
    return node.op == "relation" and "subset" in node.value and node.args[1].op in ("sym", "sub")


class Formulas(ABC):
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.rules: list[Rule] = []
        self.traits: list[Trait] = []
        self.sources: dict[str, Source] = {}
        self.ranks: dict[str, int] = {}
        self.sizes: set[Term] = set()
        self.integers: set[str] = set()
        self.constants: set[str] = set()
        self.coarser: list[tuple[str, str]] = []
        self.positive: list[Term] = []
        """Constants of classes, which are positive unless the author bounds them."""
        self.bounded: set[str] = set()
        self.has_domain = False
        """A function is described on a set, and not on the whole space."""
        self.laws: set[str] = set()
        self.lags: dict[str, int] = {}

    def add(self, term: Term) -> None:
        self.rules.append(Rule(term))

    def draw(self, subject: Term, **known: Any) -> str:
        name = base_name(subject)
        if name is None:
            raise OutOfScope("only a symbol can be declared random")
        self.sources[name] = replace(self.sources.get(name, Source()), **known)
        return name

    # Formulas

    def formula(self, node: Term) -> None:
        op, args, read = node.op, node.args, self.reader.term
        if op == "and":
            for part in args:
                self.formula(part)
        elif op == "forall":
            self._for_all(node)
        elif op == "in":
            self._member(*args)
        elif op == "relation":
            self._relation(node)
        elif op == "sim":
            self.law(read(args[0]), args[1])
        elif op == "independent":
            *first, last = args
            given = list(self.reader.known(last.args[1:])) if last.op == "given" else []
            self.independent([*first, last.args[0] if given else last], given)
        elif op == "property" and node.value == "iid":
            self.say("iid", list(node.args[0].args), [])
        elif op in ("succeq", "succ"):
            self._curvature(*args)
        elif op in ("define", "eq") and self._is_formula(args[0]):
            pass
        elif op == "eq" and args[0].op == "sub" and head_name(args[0]) in self.reader.names.fields:
            list(self.reader.known(args[1:]))
        elif op in ("lt", "gt") and any(side in (INFINITY, -INFINITY) for side in args):
            infimum = read(args[0])
            if infimum.has("inf"):
                self.add(apply("le", infimum, infimum))
        elif op == "define":
            self.add(apply("eq", *map(read, args)))
        elif op in ("eq", "ne", "le", "lt", "ge", "gt"):
            self.add(read(node))
        else:
            raise refusal(node)

    def _is_formula(self, left: Term) -> bool:
        head = left.args[0] if left.op in ("apply", "application") else left
        known = (
            self.reader.names.formulas.get(head_name(head)) if head.op in ("sym", "sub") else None
        )
        return bool(known) and known is not None and known[0].args[0] is head

    def _for_all(self, node: Term) -> None:
        variables, conditions = [], []
        while node.op == "forall":
            variables.append(node.args[1])
            node = node.args[0]
        if node.op == "implies":
            premise, node = node.args
            conditions = list(premise.args if premise.op == "and" else (premise,))
        if node.op in ("succeq", "succ") or self._is_formula(node.args[0]):
            return self.formula(node)
        if node.op == "and":
            for part in node.args:
                self._for_all(_quantified(part, variables, conditions))
            return None
        points: dict[str, Term] = {}
        for variable in variables:
            own = [c for c in conditions if variable in c.args]
            if variable.value in conventions.SUBSCRIPT and any(
                n.op == "sub" and variable.value in n.free for n in node.walk()
            ):
                for condition in own:
                    self.formula(condition)
            elif variable.value in node.free:
                where = self.reader.domain(own)[1] if own else WHOLE
                points[variable.value] = where
                if own and own[0].args[1].op == "reals" and own[0].args[1].args:
                    self.declare(variable.value, own[0].args[1].args)
        if points:
            self.everywhere(self.reader.term(node), points)
        else:
            self.formula(node)
        return None

    def everywhere(self, relation: Term, points: dict[str, Term]) -> None:
        if relation.has("sample"):  # it is taken at the point at which the method samples
            return self.add(relation)
        if list(points.values()) == [WHOLE] and (
            found_proxy := templates.proxy_of(relation, *points)
        ):
            return self.sub_gaussian(*found_proxy)
        if len(points) == 2:
            (x, y), where = map(sym, points), next(iter(points.values()))
            if found := templates.traits_of(relation, x, y):
                self.has_domain |= where != WHOLE
                return self.describe(found)
            if where.op == "region" and relation.op == "le":
                for span in (apply("norm", a - b, value="2") for a, b in ((x, y), (y, x))):
                    for power, side in enumerate((span, span**2), 1):
                        if relation.args[0] == side:
                            size = apply("diameter", where)
                            return self.add(apply("le", size**power, relation.args[1]))
        if len(points) != 1 or relation.op not in ("le", "eq"):
            raise OutOfScope("an assumption about all points is of no known kind")
        ((name, where),) = points.items()
        y = self.reader.point()
        if self.ranks.get(name):
            self.ranks[y.value] = 1
        return self.add(apply("everywhere", substitute(relation, {name: y}), y, where))

    def sub_gaussian(self, x: Term, known: tuple[Term, ...], proxy: Term) -> None:
        self.add(apply("eq", mean(x, list(known)), 0))
        self.add(apply("le", apply("proxy", x), proxy))

    def describe(self, traits: list[Trait]) -> None:
        self.traits += traits
        self.positive += [n for t in traits for n in constants_in(t.constant)]

    def declare(self, name: str, sizes: tuple[Term, ...]) -> None:
        self.ranks[name] = len(sizes)
        self.sizes |= {size for size in sizes if size.op != "unknown"}

    def _member(self, element: Term, where: Term) -> None:
        reader = self.reader
        if where.op == "sub" and where.args[0].value == r"\mathcal{F}" and len(where.args) == 3:
            self.say("strongly convex", [element], [where.args[1]])
            return self.say("smooth", [element], [where.args[2]])
        if element.op == "pow" and where.op == "reals" and element.args[0].op == "sym":
            element = Term("sub", element.args, ("", False))
        if where.op == "reals" and element.op == "apply":
            return None
        x = reader.term(element)
        name = base_name(x)
        if where.op == "pow" and where.args[0].op == "space":
            size = where.args[1]
            where = Term("reals", size.args if size.op == "mul" else (size,))
        if where.op == "reals" and name:
            self.declare(name, where.args)
        elif where.op in ("naturals", "integers", "range") and x.op == "sym":
            self.integers.add(x.value)
            ends = where.args if where.op == "range" else (ZERO, INFINITY)
            if where.op != "integers":
                self._between(x, ends, "[]")
        elif where.op == "interval":
            self._between(x, where.args, where.value)
        elif where.op in ("optimum", "ranged"):
            self.add(apply("eq", x, reader.term(where)))
        elif where.op == "prefix" and where.value == r"\partial":
            self.add(apply("eq", x, self.subgradient(where.args[0], name or repr(x))))
        elif where.op == "sym" and where.value in reader.names.fields:
            self.draw(reader.event(element), known=(Term("field", (), where.value),))
        elif where.op == "set" and set(where.args) == {ZERO, ONE} and name:
            self.draw(x, law=Term("event"))
        else:
            self.add(apply("member", x, reader.region(where)))
        return None

    def subgradient(self, node: Term, label: str) -> Term:
        call = self.reader.term(node)
        if call.op != "call":
            raise refusal(node)
        return Term("subgradient", call.args, (call.value[0], label))

    def _between(self, x: Term, ends: tuple[Term, ...], brackets: str) -> None:
        low, high = map(self.reader.term, ends)
        if low != -INFINITY:
            self.add(apply("le" if brackets[0] == "[" else "lt", low, x))
        if high != INFINITY:
            self.add(apply("le" if brackets[1] == "]" else "lt", x, high))

    def _relation(self, node: Term) -> None:
        left, right = node.args
        fields = self.reader.names.fields
        if node.value == ":" and right.op == "tends":
            domain, values = right.args
            values = values.args[0] if values.op == "infix" else values
            if values.op not in ("space", "reals", "interval") or (
                values.op == "reals" and values.args
            ):
                raise OutOfScope("a function must have real values here")
            if values.op == "interval":
                raise OutOfScope("state the range of a function as an inequality for all points")
            if domain.op in ("pow", "space"):
                self.declare(head_name(left), domain.args[1:])
            else:
                self.reader.region(domain)
                self.has_domain = True
        elif "subset" in node.value and right.op in ("pow", "space"):
            self.declare(self.reader.region(left).value, right.args[1:])
        elif "subset" in node.value and {left.op, right.op} == {"sym"} and left.value in fields:
            self.coarser.append((left.value, right.value))
        elif not (left.op == "sub" and head_name(left) in fields and "subset" in node.value):
            raise refusal(node)

    def _curvature(self, above: Term, below: Term) -> None:
        r"""`\nabla^2 f(x) \succeq \mu I`, which is meant for all x."""
        is_lower = above.op == "gradient"
        hessian, bound = (above, below) if is_lower else (below, above)
        found, size = self.reader.term(hessian), self.reader.term(bound)
        if found.op != "slope" or found.value != 2 or found.args[1].op != "sym":
            raise refusal(hessian)
        size = _without_identity(size)
        if size.has("identity") or found.args[1].value in size.free:
            raise refusal(bound)
        kind = Trait("lower" if is_lower else "upper", found.args[0], size)
        self.describe([kind, Trait("differentiable", found.args[0])])

    def law(self, x: Term, law: Term | None) -> None:
        head = law and (law.args[0] if law.op in ("apply", "mul") else law)
        word = bare(str(head.value)) if head else ""
        if law is None or word == "rademacher":
            self.draw(x, **({"law": Term("rademacher")} if law else {}))
        elif law.op == "law" and law.value == "bernoulli":
            self.draw(x, law=apply("bernoulli", self.reader.term(law.args[0])))
        elif law.op == "range" or word in ("unif", "uniform", "u") or word in conventions.INTEGER:
            self.uniform(x, law.args[-1] if law.op in ("apply", "mul") else law)
        elif law.op == "sym" or (law.op == "law" and not law.args):
            earlier = self.sources.get(str(base_name(x)), Source()).law
            if law.value in self.reader.names.functions or (earlier and earlier.value != law.value):
                raise OutOfScope("a law with a name of its own is not modelled")
            self.laws.add(law.value)
            twins = [n for n, s in self.sources.items() if s.law == Term("like", (), law.value)]
            if twins and twins != [base_name(x)] and bare(twins[0]) != bare(str(base_name(x))):
                raise OutOfScope("two variables share an unknown law")
            self.draw(x, law=Term("like", (), law.value), is_alike=True)
        else:
            raise OutOfScope(f"the law ${print_tree(law)}$ is not finite")

    def uniform(self, x: Term, where: Term) -> None:
        if where.op == "set" and {print_tree(a).lstrip("+") for a in where.args} == {"1", "-1"}:
            self.draw(x, law=Term("rademacher"), is_fresh=True)
            return
        if where.op not in ("range", "sym") or where.value in self.reader.names.sets:
            raise refusal(where)
        ends = [self.reader.term(a) for a in (where.args or (ONE, where))]
        self.integers |= {name for end in ends for name in end.free}
        self.draw(x, law=apply("uniform", *ends), is_fresh=True)

    def independent(self, nodes: list[Term], given: list[Term]) -> None:
        parts = [part for node in nodes for part in self.reader.known((node,))]
        first = parts[0]
        for part in parts:
            if base_name(part) and (part is first or part.op == "sym"):
                self.draw(part)
        is_family = len({base_name(part) for part in parts}) == 1
        if is_family and given and (given[0].op != "past" or first.op != "index"):
            raise OutOfScope("a family that is independent given a variable is not modelled")
        if is_family and given:
            self.draw(first, is_fresh=True)
        if first.op == "index" and not given and (is_family or parts[1].op in ("past", "index")):
            self.draw(first, is_fresh=True)
        if first.op == "index" and len(parts) == 2 and parts[1].op == "past":
            self._lag(first, parts[1], 1)
        elif not is_family:
            pairs = ((a, b) for k, a in enumerate(parts) for b in parts[k + 1 :])
            self.rules += [Rule(apply("independent", a, b, *given)) for a, b in pairs]

    def _lag(self, x: Term, past: Term, later: int = 0) -> None:
        own, level = offset(x.args[-1]), offset(past.args[0])
        if x.op != "index" or not own or not level or own[0] != level[0]:
            raise OutOfScope("it is not clear at what time a variable is known")
        self.lags[self.draw(x)] = level[1] - own[1] + later

    @abstractmethod
    def say(self, phrase: str, subjects: list[Term], formulas: list[Term]) -> None:
        """Assumes what a phrase of `sentences.py` says of the subjects."""


def _quantified(node: Term, variables: list[Term], conditions: list[Term]) -> Term:
    node = apply("implies", apply("and", *conditions), node) if conditions else node
    for variable in variables:
        node = apply("forall", node, variable)
    return node


def constants_in(term: Term) -> list[Term]:
    if term.op in ("sym", "index"):
        return [term]
    return [found for part in term.args for found in constants_in(part)]


def _without_identity(term: Term) -> Term:
    if term.op == "neg":
        return -_without_identity(term.args[0])
    if term.op == "mul" and term.args[-1].op == "identity":
        return term.args[0] if len(term.args) == 2 else apply("mul", *term.args[:-1])
    if term.op != "identity" and term != ZERO:
        raise OutOfScope("a Hessian can be compared only with a multiple of the identity")
    return ONE if term.op == "identity" else term
