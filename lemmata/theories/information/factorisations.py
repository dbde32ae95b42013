"""Independences, as they are stated, and the products of densities that express them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...core import Term, apply, num, sym
from .._wording import product, require
from . import independence
from .densities import density, groups, names_of, symbols
from .independence import Independence


@dataclass
class Factorisations:
    joint: Term
    is_density: Callable[[Term], bool]
    is_sole: bool
    """Whether `joint` is the only law that the word "independent" can speak of."""
    is_exact: bool = True
    """Whether each product so far says no more than its independences do."""

    def independences(self, condition: Term) -> tuple[Term, list[Independence]] | None:
        subjects, given = list(condition.args), frozenset[str]()
        if condition.op == "property":
            if not re.fullmatch(
                r"(mutually |conditionally )?independent( (given|of) #)?", condition.value
            ):
                return None
            subjects = list(condition.args[0].args)
            if condition.value.endswith("of #"):
                subjects = [condition.args[0], condition.args[1]]
            else:
                given = names_of(condition.args[1:])
        elif condition.op == "independent":
            if subjects[-1].op == "given":
                given, subjects[-1] = names_of(subjects[-1].args[1:]), subjects[-1].args[0]
        else:
            return self._factorisation(condition)
        require(subjects[1:] and not any(subject.op == "dots" for subject in subjects))
        require(self.is_sole)
        pairs = ((names_of([s]), names_of(subjects[:k])) for k, s in enumerate(subjects) if k)
        return self.joint, [(*pair, given) for pair in pairs]

    def _factorisation(self, condition: Term) -> tuple[Term, list[Independence]] | None:
        if condition.op != "eq" or not self.is_density(condition.args[0]):
            return None
        joint, factors = condition.args[0], _flat(condition.args[1])
        if not all(self.is_density(f) and f.args[0] == joint.args[0] for f in factors):
            return None
        sides = [(names_of(groups(f)[""]), names_of(groups(f)["|"])) for f in (joint, *factors)]
        found = independence.of_factors(sides[0][1], sides[1:])
        is_whole = frozenset().union(*(drawn for drawn, _ in sides[1:])) == sides[0][0]
        return (joint.args[0], found) if found is not None and is_whole else None

    def products(self, head: Term, found: list[Independence], stated: list[Term]) -> Iterator[Term]:
        """Factorisations that imply the independences. A proof needs one that says no more."""
        variables = list(
            dict.fromkeys(n for i in found for names in i[::-1] for n in sorted(names))
        )
        if not variables:
            return iter(stated[:1] or [])
        if len(stated) == 1 and self._factorisation(stated[0]) == (head, found):
            return iter([Term("eq", (stated[0].args[0], product(_flat(stated[0].args[1]))))])
        graphs = independence.densest_graphs(variables, found)
        exact = list(self._ordered(found))
        self.is_exact &= bool(exact)
        return (
            apply(
                "eq",
                density(head, [sym(name) for name in graph]),
                product(density(head, [sym(name)], symbols(graph[name])) for name in graph),
            )
            for graph in exact[:1] or graphs
        )

    def _ordered(self, found: list[Independence]) -> Iterator[independence.Graph]:
        """The graph that says just what the independences do, if each adds new variables."""
        graph: independence.Graph = {}
        for first, second, given in found:
            new, old = (second, first) if first & set(graph) else (first, second)
            if new & set(graph) or not set(graph) <= old | given:
                return
            for name in (*sorted(given | old), *sorted(new)):
                earlier = frozenset(graph)
                graph.setdefault(name, earlier - old if name in new else earlier)
        yield graph


def _flat(tree: Term) -> list[Term]:
    if tree.op == "mul":
        return [factor for part in tree.args for factor in _flat(part)]
    return [] if tree == num(1) else [tree]
