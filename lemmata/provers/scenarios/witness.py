"""A function of the class that breaks a claim, given by its values and gradients at named points.

If these meet the class's interpolation inequalities, some function of the class goes through them
(Taylor, Hendrickx and Glineur). This finds the failures that need several dimensions, or a constant
that is only a little too sharp. Clarabel suggests the vectors, and they are checked in rationals.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from ...core import Counterexample, Term, apply
from ...core.scenario import STATIONARY, WHOLE, OutOfScope, Scenario, entries
from ...core.tree import substitute
from ...kernel.gram.certificate import obligations
from ...kernel.gram.facts import Obligation
from ...kernel.gram.forms import Form, scaled
from ...kernel.gram.ratios import Ratio
from .multipliers import parameter_values, solve_cone_program

_DIGITS = 10**7
_SIZE = 100
"""Bounds the vectors and values, so that the program has a solution."""
_NODES = frozenset({
    "num", "sym", "index", "add", "neg", "mul", "div", "pow", "inner", "norm", "null", "whole",
    "call", "subgradient", "argmin", "sum", "min", "bigmin", "le", "lt", "define",
})  # fmt: skip


def find_witness(scenario: Scenario) -> Counterexample | None:
    if not _has_interpolation(scenario):
        return None
    try:
        (obligation,) = obligations(scenario, "direct", None)
        if obligation.parameters.formulas:
            return None
        for point in parameter_values(obligation.parameters)[:2]:
            attempt = _Attempt(obligation, point)
            if attempt.is_complete() and attempt.solve() and attempt.breaks_the_claim():
                return attempt.counterexample()
    except OutOfScope:
        pass
    return None


def _has_interpolation(scenario: Scenario) -> bool:
    """Whether the Gram matrix holds all that is assumed, with no bound on the dimension."""
    terms = [scenario.goal, *(rule.term for rule in scenario.rules)]
    calls = [n for term in terms for n in term.walk() if n.op in ("call", "subgradient")]
    size = scenario.dimension
    free = {k for rule in scenario.rules for k in rule.term.free - set(rule.letters)}
    for name in {call.value[0] for call in calls}:
        kinds = [t.kind for t in scenario.traits if t.body.value == (name, 0)]
        is_rough = "lipschitz" in kinds or any(c.op != "call" and c.value[0] == name for c in calls)
        allowed = {"lower", "lipschitz"} if is_rough else {"lower", "upper", "differentiable"}
        if "lower" not in kinds or not set(kinds) <= allowed or not scenario.ranks.get(name):
            return False
    return (
        bool(calls)
        and scenario.goal.op == "le"
        and not (scenario.lags or scenario.doubt or scenario.goal.has("argmin"))
        and not (size and size.op == "num")
        and scenario.integers.isdisjoint(free | scenario.goal.free)
        and all(term.ops <= _NODES for term in terms)
        and all(n.value == "2" for term in terms for n in term.walk() if n.op == "norm")
        and all(len(call.args) == 1 and call.value[1] != 2 for call in calls)
        and all(trait.body.op == "call" for trait in scenario.traits)
        and all(rule.term.op == "define" or not rule.letters for rule in scenario.rules)
        and not any(rule.guards for rule in scenario.rules)
    )


class _Attempt:
    def __init__(self, obligation: Obligation, point: list[fmpq]) -> None:
        self.obligation, self.algebra, self.point = obligation, obligation.algebra, point
        self.scenario, self.atoms = obligation.scenario, obligation.algebra.atoms
        self.values: dict[int, Any] = {}
        """Of each atom that is a vector, or a value of a function."""
        self.forms = [fact.form for fact in obligation.facts if self._is_linear(fact.form)]

    def _is_linear(self, form: Form) -> bool:
        return all(len(m) <= 1 and all(self.atoms[k].kind != "norm" for k in m) for m in form)

    def number(self, ratio: Ratio) -> Fraction:
        value = ratio.top(*self.point) / ratio.bottom(*self.point)
        return Fraction(int(value.p), int(value.q))

    def is_complete(self) -> bool:
        """Whether every minimiser is pinned by a vanishing gradient of a convex objective."""
        traits, algebra = self.scenario.traits, self.algebra
        bounds = [(t.kind, t.body.value[0], self.number(algebra.ratio(t.constant))) for t in traits]
        lows = {name: max(c for k, n, c in bounds if (k, n) == ("lower", name))
                for kind, name, _ in bounds if kind == "lower"}  # fmt: skip
        for kind, name, c in bounds:
            if (kind == "upper" and c <= lows[name]) or (
                kind == "lipschitz" and (lows[name] or c <= 0)
            ):
                return False
        for optimum in algebra.seen.optima:
            body, y, where = optimum.term.args
            if not optimum.is_solved or where != WHOLE:
                return False
            there = algebra.form(substitute(body, {y.value: optimum.point}))
            ((own,),) = (m for m in optimum.value) if len(optimum.value) == 1 else ((-1,),)
            for monomial, factor in there.items() if optimum.term.value != STATIONARY else ():
                atom = self.atoms[monomial[0]] if monomial else None
                is_call = atom and atom.kind == "call" and optimum.point.value in atom.term.free
                if (
                    atom
                    and is_call
                    and (atom.term.args[0] != optimum.point or lows[atom.term.value[0]] < 0)
                ):
                    return False
                if atom and (is_call or atom.parts == (own, own)) and self.number(factor) < 0:
                    return False
            if own < 0 or self.atoms[own].kind != "argmin":
                return False
        is_flat = all(len(m) <= 1 for fact in self.obligation.facts for m in fact.form)
        return is_flat and self._is_linear(self.obligation.goal)

    def solve(self) -> bool:
        """Makes the claim fail and every fact hold by as wide a margin as can be."""
        vectors = [k for k, atom in enumerate(self.atoms) if atom.is_vector]
        numbers = [k for k, a in enumerate(self.atoms) if not a.is_vector and a.kind != "inner"]
        pairs = [(a, b) for j, b in enumerate(vectors) for a in vectors[: j + 1]]
        columns = {key: k for k, key in enumerate([*pairs, *numbers, "margin", "one"])}
        rows = []
        for form in (*self.forms, scaled(self.obligation.goal, -1)):
            row = np.zeros(len(columns))
            for monomial, c in form.items():
                key = (self.atoms[monomial[0]].parts or monomial[0]) if monomial else "one"
                row[columns[key]] += self.number(c)
            row /= np.abs(row).max() or 1
            row[-2] = -1
            rows.append(row)
        unit = np.eye(len(columns))
        limits = [_SIZE * unit[-1] + sign * unit[columns[k]] for k in numbers for sign in (1, -1)]
        limits.append(_SIZE * unit[-1] - sum(unit[columns[k, k]] for k in vectors))
        gram = np.array([unit[columns[a, b]] * (1 if a == b else math.sqrt(2)) for a, b in pairs])
        flip = np.array([*[-1] * (len(columns) - 1), 1])
        signed = np.array([*rows, *limits]) * flip
        found = solve_cone_program(
            -unit[-2, :-1], signed[:0], signed, [(len(vectors), gram * flip)]
        )
        if not found[-1] > 1e-6:
            return False
        matrix = np.array(
            [[found[columns[min(a, b), max(a, b)]] for a in vectors] for b in vectors]
        )
        sizes, axes = np.linalg.eigh(matrix)
        factor = axes[:, sizes > 1e-9] * np.sqrt(sizes[sizes > 1e-9])
        self.values = {k: _rounded(found[columns[k]]) for k in numbers}
        self.values |= {
            k: np.array([*map(_rounded, row)]) for k, row in zip(vectors, factor, strict=True)
        }
        return True

    def value(self, form: Form) -> Any:
        return sum(self.number(c) * math.prod(map(self._of_atom, m)) for m, c in form.items())

    def _of_atom(self, k: int) -> Any:
        atom = self.atoms[k]
        if atom.kind == "inner":
            return self.values[atom.parts[0]] @ self.values[atom.parts[1]]
        if atom.kind == "min":
            return min(self.value(self.algebra.form(part)) for part in atom.term.args)
        if atom.kind not in ("sym", "call", "subgradient", "argmin") or k not in self.values:
            raise OutOfScope("a term has no value at the points")
        return self.values[k]

    def breaks_the_claim(self) -> bool:
        for rule in self.scenario.rules:
            left, right = rule.term.args
            if rule.term.op == "define":
                continue
            if left.op == "norm":
                if self.value(self.algebra.form(right)) < 0:
                    return False
                left, right = left**2, right**2
            gap = self.value(self.algebra.form(right - left))
            if gap < 0 or (rule.term.op == "lt" and not gap):
                return False
        # Strict inequalities leave room for a differentiable function where one is assumed.
        plain = [f for f in self.forms if all(self.atoms[k].kind != "min" for m in f for k in m)]
        return all(self.value(form) > 0 for form in plain) and self.value(self.obligation.goal) < 0

    def counterexample(self) -> Counterexample:
        shown = {}
        terms = (self.scenario.goal, *(r.term for r in self.scenario.rules if not r.letters))
        traits = (trait.constant for trait in self.scenario.traits)
        named = (
            e
            for term in (*traits, *terms)
            for e in entries(term)
            if not e.free & self.scenario.integers
        )
        for entry in dict.fromkeys(e for e in named if not str(e.value).startswith("#")):
            label = f"{entry.args[0].value}{{{entry.args[1]}}}" if entry.args else entry.value
            shown[label] = self._text(entry)
        tables: dict[str, list[str]] = {}
        for (name, _), point in list(self.algebra.seen.points.items()):
            value, slope = (self._text(apply("call", point, value=(name, k))) for k in (0, 1))
            tables.setdefault(name, []).append(
                f"{value} with gradient {slope} at {self._text(point)}"
            )
        shown |= {
            name: f"the function of its class that is {'; '.join(rows)}"
            for name, rows in tables.items()
        }
        left, right = self.scenario.goal.args
        if left.op == "norm":
            return Counterexample(
                shown, *(f"sqrt({self._text(side**2)})" for side in (left, right))
            )
        return Counterexample(shown, self._text(left), self._text(right))

    def _text(self, term: Term) -> str:
        found = self.value(self.algebra.form(term))
        parts = ", ".join(f"{float(x):.8g}" for x in np.ravel(found))
        return f"[{parts}]" if isinstance(found, np.ndarray) else parts


def _rounded(number: float) -> Fraction:
    return Fraction(round(number * _DIGITS), _DIGITS)
