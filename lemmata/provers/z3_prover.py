"""Inequalities between algebraic and piecewise terms, decided by z3.

The kernel normalises the claim and splits it into cases. z3 then sees only polynomials with exact
rational coefficients: the known signs, the atoms' relations, and the negated goal.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..core import RELATIONS, Claim, Result, Settings, Term
from ..core.context import Context
from ..core.recall import unrepeatable
from ..kernel import conclude
from ..kernel.proof.algebra import Form
from ..kernel.proof.case import Case
from ..kernel.proof.goals import argue
from ..kernel.proof.signs import ANY, NONZERO, NULL, Signs

RESOURCE_LIMIT = 750_000
"""In z3's own units of work, for one claim at effort 1."""
_MOST_CONFLICTS = 42
"""For one question. z3 does not count its arithmetic on algebraic numbers, which grow with each."""
_ASTRAY_SECONDS = 2.0
"""Of CPU time. Within those limits a proof takes under 0.1 s, but a failure can take minutes."""
MAX_ATOMS = 10
MAX_DEGREE = 12
MAX_TERMS = 120
_ALGEBRAIC = RELATIONS.union(
    ("num", "sym", "const", "index", "add", "neg", "mul", "div", "sqrt", "root"),
    ("re", "im", "conj"),
    ("abs", "sign", "max", "min", "cases", "indicator", "true", "and", "or", "not", "implies"),
)


def prove(claim: Claim, context: Context, settings: Settings) -> Result | None:
    if claim.statement.op == "eq" or not all(map(_is_algebraic, claim.statement.walk())):
        return None
    found = argue(claim, context, _Solver(20 ** max(settings.effort - 1, 0)))
    return conclude(claim, found) if found else None


def with_real_arithmetic(claim: Claim, context: Context) -> Result | None:
    """For a claim whose every part the kernel's normal form takes for a number."""
    found = argue(claim, context, _Solver(1))
    return conclude(claim, found) if found else None


def _is_algebraic(node: Term) -> bool:
    return not node.args[1].free if node.op == "pow" else node.op in _ALGEBRAIC


class _Solver:
    name, method = "z3", "real arithmetic"

    def __init__(self, scale: int) -> None:
        self.resources = RESOURCE_LIMIT * scale
        self.scale = scale

    def has_sign(self, case: Case, gap: Form, wanted: Signs) -> bool:
        if self.resources <= 0 or not gap.is_real or not _is_small(gap.numerator):
            return False
        constraints = _relevant(case, gap)
        if constraints is None:
            return False
        import z3

        # A context of its own keeps the answer independent of the claims that came before.
        own = z3.Context()
        solver = z3.Tactic("qfnra-nlsat", own).solver()

        def polynomial(form: Form) -> Any:
            terms = (
                math.prod(
                    (z3.Real(f"a{a.position}", own) for a, k in powers for _ in range(k)),
                    start=z3.RealVal(str(coefficient), own),
                )
                for coefficient, powers in form.monomials
            )
            return sum(terms, z3.RealVal(0, own))

        def among(value: Any, signs: Signs) -> Any:
            tests = {-1: value < 0, 0: value == 0, 1: value > 0}
            return z3.Or([tests[sign] for sign in sorted(signs)])

        solver.add(*(among(polynomial(form), signs) for form, signs in constraints))
        solver.add(among(polynomial(gap.numerator) * polynomial(gap.denominator), ANY - wanted))
        is_impossible, work = has_no_solution(solver, self.resources, self.scale)
        self.resources -= work
        return is_impossible


def has_no_solution(solver: Any, resources: int, scale: int = 1) -> tuple[bool, int]:
    """Whether z3 shows it within its limits, and the work that this took."""
    import z3

    def count() -> int:
        return int(dict(iter(solver.statistics())).get("rlimit count", 0))

    before = count()
    solver.set("rlimit", resources)
    solver.set("max_conflicts", _MOST_CONFLICTS * scale)
    with interrupted_at(time.process_time() + _ASTRAY_SECONDS * scale, solver.ctx.interrupt):
        answer = solver.check()
    # Giving up costs the same whichever limit ends it, so that later questions see no clock.
    return bool(answer == z3.unsat), resources if answer == z3.unknown else count() - before


@contextmanager
def interrupted_at(deadline: float, interrupt: Callable[[], None]) -> Iterator[None]:
    """z3's own timeout reads the wall clock, which a busy machine would run down."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            if time.process_time() > deadline:
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if time.process_time() > deadline:
            unrepeatable()


def _is_small(polynomial: Form) -> bool:
    return len(polynomial.top) <= MAX_TERMS and polynomial.top.total_degree() <= MAX_DEGREE


def _relevant(case: Case, gap: Form) -> list[tuple[Form, Signs]] | None:
    """What is known of the atoms that the goal is linked to, nearest first."""
    known = list(case.facts.items())
    for position, (power, value) in case.rules.items():
        relation = case.atoms[position].form.top ** power * value.bottom - value.top
        known.append((Form(case, relation), NULL))
    known = [(form, signs) for form, signs in known if form.is_real and _is_small(form)]
    atoms, taken = set(gap.atoms), [(gap.denominator, NONZERO)]
    if len(atoms) > MAX_ATOMS or not _is_small(gap.denominator):
        return None
    while near := [
        (form, signs)
        for form, signs in known
        if atoms & set(form.atoms) and len(atoms | set(form.atoms)) <= MAX_ATOMS
    ]:
        nearest = min(near, key=lambda fact: len(set(fact[0].atoms) - atoms))
        known.remove(nearest)
        taken.append(nearest)
        atoms |= set(nearest[0].atoms)
    return taken
