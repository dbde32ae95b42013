"""Brownian motion, stochastic differential equations and Ito's formula.

Two differentials are equal if their drifts and their noises are. Two processes are equal if
their differentials and their first values are. Moments come from `moments.py`.
"""

from __future__ import annotations

import re

from ...core import Term, apply, num
from ...core.translation import Case, Translation, Untranslatable
from .._wording import (
    ORDERED,
    Wording,
    mentions,
    require,
    swapped,
)
from .members import Smooth
from .moments import Moments
from .processes import TIME, Differential, Processes

_METHOD = "Ito's formula"
_BEYOND = (
    "Of a stochastic process, only these are decided: Ito differentials, equations at one time, "
    "and the moments of linear equations with constant rates."
)
_SIGN = r"(?:\\mathrm\s*\{d\}|\\text\s*\{d\}|(?<![A-Za-z\\])d)\s*"


def respelt(text: str) -> str:
    r"""`W(t)` as `W_t`, and a bare `d` in front of a process as a differential."""
    text = re.sub(r"(?<![A-Za-z\\])([WBXYS])\(([stuT0])\)", r"\1_\2", text)
    return text if r"\int" in text else re.sub(_SIGN, r"\\mathrm{d}", text)


def translate(wording: Wording) -> list[Translation]:
    """The usual reader takes the d of a differential for a factor, so it must not get a process."""
    try:
        return [_translation(wording)]
    except Untranslatable:
        require(any(n.op == "sub" and n.args[1].op == "sym" for n in wording.goal.walk()))
        return [Translation(_METHOD, (), doubt=_BEYOND, is_sole=True)]


def _translation(wording: Wording) -> Translation:
    require(wording.goal.op in ORDERED)
    processes = Processes(wording)
    smooth = Smooth(wording)
    wording.expand_definitions(lambda c: c.args[0].op == "sub" or c.has("sub"))
    goal = wording.goal
    require(mentions(goal, processes.names))
    is_differential = any(n.op == "prefix" and n.value == r"\mathrm{d}" for n in goal.walk())
    if goal.has("expect", "variance", "covariance"):
        require(not smooth.names)
        moments = Moments(processes, wording)
        cases = [Case(moments.evaluated(goal), moments.conditions())]
    elif is_differential:
        require(goal.op == "eq")
        left, right = (processes.form(side) for side in goal.args)
        cases = _compared(left, right)
        used = set[str]().union(*(case.statement.free for case in cases))
        if used & set(processes.noises) and used & set(processes.equations):
            processes.doubt = "Its processes may be tied to each other."
    else:
        cases = _as_processes(processes, goal)
    facts = processes.facts(cases)
    kept = wording.without({*processes.names, *smooth.names})
    cases = [Case(c.statement, (*facts, *c.assumptions), c.at) for c in cases]
    is_free = not any(c.statement.has("apply") for c in cases) or "positive" not in smooth.needs
    return Translation(
        _METHOD,
        kept,
        tuple(cases),
        tuple(cases) * is_free,
        doubt=processes.doubt,
        provisos=(r"\text{times are not negative, and the integrals have finite variance}",),
        is_sole=True,
    )


def _compared(left: Differential, right: Differential) -> list[Case]:
    zero = num(0)
    return [
        Case(
            apply("eq", left.get(key, zero), right.get(key, zero)),
            at=(("coefficient of", f"d{key}"),),
        )
        for key in sorted({*left, *right} or {TIME.value})
    ]


def _as_processes(processes: Processes, goal: Term) -> list[Case]:
    require(goal.op == "eq")
    times = {n.args[1] for n in _outside_integrals(goal) if processes.is_value(n)} - {num(0)}
    times |= {n.args[3] for n in _outside_integrals(goal) if n.op == "integral"}
    require(len(times) == 1 and all(time.op == "sym" for time in times))
    time = times.pop()
    require(time == TIME or TIME.value not in goal.free)
    goal = processes.at(goal, time, TIME)
    left, right = goal.args
    for solved, formula in ((left, right), (right, left)):
        is_solved = processes.is_value(solved) and solved.args[0].value in processes.equations
        if is_solved and solved.args[1] == TIME and solved not in formula.walk():
            # A solution is unique, so it is enough that the formula meets the equation.
            value = {processes.state(solved): processes.state(formula)}
            wanted = {k: swapped(c, value) for k, c in processes.differential(solved).items()}
            cases = _compared(wanted, processes.differential(formula))
            break
    else:
        cases = _compared(processes.differential(left), processes.differential(right))
        involved = set(processes.equations) & goal.free
        if involved and len(goal.free & processes.names) > 1 and not goal.has("integral"):
            processes.doubt = "Its processes may be tied to each other."
    start = goal.with_args(tuple(processes.initially(side) for side in goal.args))
    return [*cases, Case(start, at=((TIME.value, "0"),))]


def _outside_integrals(tree: Term) -> list[Term]:
    parts = () if tree.op == "integral" else tree.args
    return [tree, *(node for part in parts for node in _outside_integrals(part))]
