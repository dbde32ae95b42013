"""Repairs of a claim that a scenario's models refute. They are edits of its syntax tree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from ..core import Claim, Fix, Settings, Term, num
from ..core.context import Context
from ..core.outcome import HOLDS
from ..core.scenario import Scenario
from ..core.sequent import Sequent
from ..elaborate.scenarios import scenario_of
from ..elaborate.scenarios.reading import Rereader
from ..provers.scenarios.verdict import decide
from ..search.scenarios.hunt import Hunt
from . import edits, writing
from .edits import Edit, Site
from .splice import changed_spans, quotations, spliced

_MAX_DECISIONS = 3
_MAX_EDITS = 400
_VALUES = frozenset({"gradient", "given", "tuple", "in", "indicator", "sim"})


def find_fixes(claim: Claim, settings: Settings) -> tuple[Fix, ...]:
    """The tightest small edit that holds."""
    scenario = scenario_of(claim.posed) if claim.posed else None
    if not isinstance(scenario, Scenario):
        return ()
    posed, reader, hunt = scenario.posed, Rereader(scenario), Hunt(scenario, settings.seed)
    hunt.gather()
    written = Claim(claim.header, reader.tree, text=posed.text)
    decisions = 0
    for stage in _stages(reader):
        with np.errstate(all="ignore"):
            slacks = [
                (hunt.slack(goal), k, edit, goal)
                for k, edit in enumerate(islice(stage, _MAX_EDITS))
                if (goal := reader.goal(edit.applied(reader.tree)))
            ]
        for _, _, edit, goal in sorted(
            (s for s in slacks if s[0] is not None), key=lambda s: s[:2]
        ):
            text = next((t for t in spliced(written, edit) if reader.means(t, goal)), None)
            if text is None or decisions >= _MAX_DECISIONS:
                continue
            decisions += 1
            edited = replace(posed, text=text)
            if isinstance(other := scenario_of(edited), Scenario):
                result = decide(replace(claim, posed=edited), other, settings)
                if result.verdict in HOLDS:
                    old, new = (
                        (a + len(posed.before), b + len(posed.before))
                        for a, b in changed_spans(written, edit, text)
                    )
                    said = edit.describe(quotations(written))
                    fix = Fix(said, edited.shown, result.verdict, span=old, new_span=new)
                    return (fix if edit.site else replace(fix, kind="relation"),)
    return ()


def _stages(reader: Rereader) -> Iterator[Iterator[Edit]]:
    """Groups of edits, the likeliest first."""
    tree = reader.tree
    sites = [s for s in edits.sites(tree, written=True) if _is_value(s)]
    numbers = [
        s for s in sites if s.node.op == "num" or not any(a.op == "sub" for a in s.ancestors)
    ]
    letters = reader.letters
    context = Context(Sequent(Term("true")))

    def small() -> Iterator[Edit]:
        yield from edits.relation_edits(tree)
        for site in numbers:
            yield from edits.sign_edits(site)
            is_in_fraction = site.parent.op == "div"
            constants = edits.constant_edits(site)
            yield from (edit for edit in constants if not (is_in_fraction and edit.new.has("div")))
            if site.node.op == "num" and site.role == "value":
                yield from (
                    Edit(site, num(k))
                    for k in (1, 2, 4)
                    if site.parent.op == "div" and k != site.node.value
                )
            if site.node.op == "div" and site.parent.op == "mul":
                yield Edit(site, writing.over(site.node, num(2)))
                yield Edit(site, writing.times(num(2), site.node))
            if site.node.op == "mul" and site.node.args[0].op == "num":
                rest = site.node.args[1:]
                yield Edit(site, Term("mul", rest) if rest[1:] else rest[0])
        for site in numbers:
            if site.node.op == "neg":
                inner = Site(site.node.args[0], (*site.path, 0), (*site.ancestors, site.node))
                yield from (
                    Edit(inner, writing.scaled(inner.node, k))
                    for k in (Fraction(2), Fraction(1, 2))
                )
            else:
                yield from edits.factor_edits(site)
        for site in sites:
            node = site.node
            if node.op in ("norm", "bars") or node in letters:
                yield from [Edit(site, node**2)] if site.parent.op != "pow" else ()
            if node in letters:
                yield from (Edit(site, other) for other in letters if other != node)
            if node.op == "bars":
                yield Edit(site, node.args[0])
            if node.op == "sub" and len(node.args) == 2 and node.args[1].op != "num":
                yield from (
                    Edit(site, reader.subscripted(node, writing.shifted(node.args[1], k)))
                    for k in (1, -1)
                )

    def larger() -> Iterator[Edit]:
        for site in numbers:
            yield from edits.order_edits(site, context)
            if site.role == "value" and site.parent.op in ("add", tree.op):
                yield from (
                    Edit(site, new)
                    for x in letters
                    for new in (writing.times(x, site.node), writing.over(site.node, x))
                )
                yield from (
                    Edit(site, writing.scaled(site.node, Fraction(k) ** s))
                    for k in (3, 4)
                    for s in (1, -1)
                )
        parts = list(
            dict.fromkeys(s.node for s in sites if s.node.op in ("apply", "sym", "sub", "expect"))
        )
        for site in sites:
            if site.node in parts and site.node not in letters:
                yield from (
                    Edit(site, other)
                    for other in parts
                    if other != site.node and other not in letters
                )
        if tree.op == "eq":
            yield from (
                Edit(None, Term(op, tree.args), "make it an inequality") for op in ("le", "ge")
            )

    yield small()
    yield larger()


def _is_value(site: Site) -> bool:
    """It is no name of a function and no part of a notation."""
    is_head = site.parent.op in ("apply", "application", "sub") and site.path[-1] == 0
    is_label = any(a.op == "sub" for a in site.ancestors) or site.parent.op in ("gradient", "tuple")
    is_label |= any(a.op == "given" and k for a, k in zip(site.ancestors, site.path, strict=True))
    return not (is_head or is_label or site.node.op in _VALUES - {"gradient"})
