"""Statements about automata, decided case by case in exact arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from lemmata import for_each
from lemmata.core import Check, Diagram, Header, Refutes, Result, Settings

from .machines import Graph, Machine, all_pairs, restriction

TEXT = "the translation of Causality Networks, "
Test = Callable[..., bool]
Cases = Callable[[], Iterable[Any]]
Drawing = Callable[..., Iterable[Diagram]]


def holds(id: str, where: str, test: Test, cases: Cases, *assume: str) -> Check:
    """The statement in the docstring of `test` is true of every case."""
    return _Exact(for_each(id, cases, assume=assume, source=f"{TEXT}{where}")(test), test)


def fails(
    id: str,
    where: str,
    test: Test,
    cases: Cases,
    draw: Drawing,
    *assume: str,
    expected: Refutes = "erratum",
    note: str | None = None,
) -> Check:
    """A false statement. The first case in which it fails is drawn."""

    def figures() -> Iterable[Diagram]:
        arguments = (case if isinstance(case, tuple) else (case,) for case in cases())
        return next((draw(*case) for case in arguments if not test(*case)), ())

    check = for_each(
        id,
        cases,
        assume=assume,
        expected=expected,
        figures=figures,
        note=note,
        source=f"{TEXT}{where}",
    )
    return _Exact(check(test), test)


@dataclass(frozen=True)
class _Exact:
    """A `for_each` over exact objects tests a formula, not code. It stands where its test does."""

    check: Check
    test: Test

    @property
    def header(self) -> Header:
        code = self.test.__code__
        return replace(self.check.header, file=code.co_filename, line=code.co_firstlineno)

    def run(self, settings: Settings) -> list[Result]:
        method = "exact arithmetic on every listed case"
        results = self.check.run(settings)
        return [replace(r, header=self.header, kind="formula", method=method) for r in results]


def diagram(title: str, machine: Machine, names: Iterable[object] | None = None) -> Diagram:
    nodes = tuple(map(str, names or range(len(machine))))
    edges = ((nodes[q], nodes[to], f"{symbol} | {p}") for q, symbol, to, p in machine.edges)
    return Diagram(title, nodes, tuple(edges))


def draw_product(G: Machine, H: Graph | Machine | None = None) -> list[Diagram]:
    """G, H and their whole product; without H, the product of G with itself."""
    graph = G.graph if H is None else H.graph if isinstance(H, Machine) else H
    pairs = all_pairs(G, graph)
    edges = ((str(r), str(to), str(s)) for r, row in enumerate(graph) for s, to in enumerate(row))
    second = Diagram("H", tuple(map(str, range(len(graph)))), tuple(edges))
    whole = diagram("the product", restriction(G, graph, pairs), (f"{q},{r}" for q, r in pairs))
    return [diagram("G", G), *([] if H is None else [second]), whole]
