"""Checks, exactly, that a claim is a sum of known inequalities and of squares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...core import Claim, apply, num, sym
from ...core.scenario import OutOfScope, Rule, Scenario, offset, rank_of, squared, subscripted
from ...core.tree import substitute
from ..evidence import Certificate
from .facts import Obligation
from .forms import scaled, total
from .ratios import ANY, NONNEGATIVE, ZERO, Parameters, Ratio, SignOracle
from .translation import Translation

Matrix = dict[tuple[int, int], Ratio]
Multipliers = Mapping[int, Ratio]
"""By the position of a fact."""
STRATEGIES = ("direct", "deep", "induction")
"""deep unfolds recursions by one more step."""


def first_values(scenario: Scenario) -> dict[str, int]:
    """The least value of each free index of the claim that no assumption bounds from below."""
    goal = scenario.goal
    places = [p for name, _, k in subscripted(goal) if name.endswith("_") and (p := offset(k))]
    bounded = {r.term.args[1].value for r in scenario.rules if _is_floor(r)}
    letters = (goal.free & scenario.integers) - bounded - (scenario.dimension or num(0)).free
    counts = {k for n in goal.walk() if n.op in ("sum", "div") for k in n.args[-1].free}
    firsts = {
        k: max((scenario.start - s for own, s in places if own == k), default=1)
        for k in sorted(letters)
    }
    used = counts | {letter for letter, _ in places}
    return {k: max(first, int(k in counts)) for k, first in firsts.items() if k in used}


def _is_floor(rule: Rule) -> bool:
    args = rule.term.args
    return (
        rule.term.op in ("le", "lt")
        and not rule.letters
        and args[1].op == "sym"
        and (offset(args[0]) or "?")[0] == ""
    )


def obligations(
    scenario: Scenario, strategy: str, oracle: SignOracle | None
) -> Iterator[Obligation]:
    """Together they imply the claim. Raises `OutOfScope`."""
    goal = scenario.goal
    floors = [Rule(apply("le", first, sym(k))) for k, first in first_values(scenario).items()]
    rules = [*floors, *scenario.rules]
    left, right = goal.args
    if goal.op == "lt" or rank_of(left, scenario.ranks) == 2:
        raise OutOfScope("only weak inequalities and equations are proved")
    if rank_of(left, scenario.ranks):
        relations = [apply("le", squared(left - right), 0)]
    else:
        relations = [
            apply("le", left, right),
            *([apply("le", right, left)] if goal.op == "eq" else []),
        ]
    lowest: dict[str, int] = {}
    for letter, shift in filter(None, (offset(index) for _, _, index in subscripted(goal))):
        lowest[letter] = min(lowest.get(letter, shift), shift - (strategy == "deep"))
    lowest.pop("", None)

    def algebra(must_be_defined: bool = False) -> Translation:
        found = Translation(scenario, Parameters(oracle), lowest)
        found.must_be_defined = must_be_defined
        return found

    if strategy != "induction":
        yield from (Obligation(algebra(), rules, relation) for relation in relations)
        return
    letters = (goal.free & scenario.integers) - (scenario.dimension or num(0)).free
    about = [
        r for r in rules if any((t.free - set(r.letters)) & letters for t in (r.term, *r.guards))
    ]
    is_fixed = all(t.constant.free.isdisjoint(letters - set(t.letters)) for t in scenario.traits)
    if len(letters) != 1 or not about or not all(map(_is_floor, about)) or not is_fixed:
        raise OutOfScope("there is no one index to run through")
    (letter,) = letters
    first = max((offset(r.term.args[0]) or ("", 0))[1] + (r.term.op == "lt") for r in about)
    rules = [Rule(apply("le", first, sym(letter))), *(r for r in rules if r not in about)]
    for relation in relations:
        yield Obligation(algebra(True), rules[1:], substitute(relation, {letter: num(first)}))
        yield Obligation(
            algebra(True), rules, substitute(relation, {letter: sym(letter) + 1}), relation
        )


def accepts(obligation: Obligation, multipliers: Multipliers) -> bool:
    parameters, facts = obligation.parameters, obligation.facts
    if not all(
        parameters.has(m, ANY if facts[k].is_equation else NONNEGATIVE)
        for k, m in multipliers.items()
    ):
        return False
    residue = total((obligation.goal, *(scaled(facts[k].form, -m) for k, m in multipliers.items())))
    matrices: dict[Hashable, Matrix] = defaultdict(dict)
    for monomial, coefficient in residue.items():
        name, row, column = obligation.algebra.place_of(monomial, obligation.known)
        share = coefficient if row == column else coefficient / Ratio.of(2)
        for place in {(row, column), (column, row)}:
            matrices[name][place] = matrices[name].get(place, ZERO) + share
    return all(_is_semidefinite(matrix, parameters) for matrix in matrices.values())


def _is_semidefinite(matrix: Matrix, parameters: Parameters) -> bool:
    """By completing squares, of which every coefficient must be defined for all parameters."""
    while matrix := {place: value for place, value in matrix.items() if value}:
        for k in sorted((i for i, j in matrix if i == j), key=lambda i: len(str(matrix[i, i]))):
            pivot = matrix[k, k]
            row = {j: value for (i, j), value in matrix.items() if i == k}
            if all(parameters.has(value / pivot, ANY) for value in row.values()):
                break
        else:
            return False
        if not parameters.has(pivot, NONNEGATIVE):
            return False
        for i, a in row.items():
            for j, b in row.items():
                matrix[i, j] = matrix.get((i, j), ZERO) - a * b / pivot
    return True


@dataclass
class GramCertificate(Certificate):
    scenario: Scenario
    strategy: str
    multipliers: Sequence[Multipliers]
    """For each of the strategy's obligations."""
    oracle: tuple[str, SignOracle]
    """Asked for the sign of a rational function of the parameters that does not show it."""
    method: str = "interpolation inequalities"
    consulted: tuple[str, ...] = field(default=(), init=False)

    def proves(self, sequent: Claim) -> bool:
        found = list(obligations(self.scenario, self.strategy, self.oracle[1]))
        is_about_it = sequent.posed == self.scenario.posed and len(found) == len(self.multipliers)
        holds = is_about_it and all(map(accepts, found, self.multipliers))
        self.consulted = self.oracle[:1] if any(o.parameters.has_consulted for o in found) else ()
        return holds
