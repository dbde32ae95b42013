"""One small edit under which a formula agrees with its function."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...core import Claim, Term, substitute
from ...core.context import Context
from ...core.latex import to_latex
from ...crosschecks.code.check import CrossCheck
from ...crosschecks.code.formula import formula_of
from ...crosschecks.code.judge import Judge
from ...crosschecks.code.layouts import layout_at
from ...crosschecks.code.subject import CANNOT_COMPARE, Subject
from ...explain import edits, writing
from ...explain.edits import Edit
from ...kernel.numbers import NoValue

_POINTS = 4
_MOST_EDITS, _MOST_EDITS_IN_AN_INTEGRAL = 600, 60
_AGREEMENT = 1e-6


def reconciling_edits(check: CrossCheck, subject: Subject, claim: Claim) -> Iterator[Edit]:
    """Those that agree with the function at a few points where the claim does not."""
    probe = subject.probe
    failing = [t.point for t in probe.trials(probe.ordinary(4 * _POINTS)) if t and t.is_fault]
    if not failing:
        return
    points = np.array(failing[:_POINTS]).T
    answers = probe.caller.one_by_one(points).values

    def agrees(statement: Term) -> bool:
        edited = replace(claim, statement=statement, readings=())
        try:
            formula = formula_of([replace(check.equations[0], claims=(edited,))], subject.function)
            layout = layout_at(formula, probe.layout.sizes)
            if (layout.variables, len(layout.outputs)) != (probe.layout.variables, len(answers)):
                return False
            judge = Judge(layout, subject.tolerance, probe.ordinary)
            return all(
                values and np.allclose(list(map(complex, values)), answer, _AGREEMENT, 1e-14)
                for values, answer in zip(map(judge.values, points.T), answers.T, strict=True)
            )
        except (*CANNOT_COMPARE, NoValue):
            return False

    most = _MOST_EDITS_IN_AN_INTEGRAL if probe.layout.has_loops else _MOST_EDITS
    for edit in islice(_small_edits(claim, subject.formula.context), most):
        if agrees(edit.applied(claim.statement)):
            yield edit


def _small_edits(claim: Claim, context: Context) -> Iterator[Edit]:
    """Not one of the whole formula, such as its negative: a docstring often prints a relative."""
    whole, *sites = (s for s in edits.sites(claim.statement, written=True) if s.path[0] == 1)
    for kind in (edits.sign_edits, edits.constant_edits, edits.factor_edits, edits.power_edits):
        yield from (edit for site in sites for edit in kind(site))
    for letter in dict.fromkeys(s.node for s in sites if s.node.op == "sym"):
        if letter.value in whole.node.free and sum(s.node == letter for s in sites) > 1:
            for new in (writing.shifted(letter, -1), writing.shifted(letter, 1)):
                wording = f"write ${to_latex(new)}$ for each ${to_latex(letter)}$"
                wording = wording.replace("{", "{{").replace("}", "}}")
                yield Edit(whole, substitute(whole.node, {letter.value: new}), wording)
    yield from (edit for site in sites for edit in edits.order_edits(site, context))
    yield from (edit for site in sites for edit in edits.structure_edits(site, context))
