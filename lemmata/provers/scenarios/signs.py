"""Signs of rational functions of the parameters, decided by z3."""

from __future__ import annotations

from typing import Any

from ...kernel.gram.ratios import ANY, MAX_PARAMETERS, Polynomial, Ratio, Signs
from ..z3_prover import RESOURCE_LIMIT, has_no_solution

_TESTS = {-1: "<", 0: "=", 1: ">"}


class SignSolver:
    def __init__(self) -> None:
        self.resources = RESOURCE_LIMIT
        self.answers: dict[str, bool] = {}
        self.context: Any = None

    def __call__(self, facts: list[tuple[Ratio, Signs]], ratio: Ratio, signs: Signs) -> bool:
        used, near = _variables(ratio), []
        for _ in range(4):
            near = [(fact, own) for fact, own in facts if _variables(fact) & used]
            used = used.union(*(_variables(fact) for fact, _ in near))
        lines = [f"(declare-const p{k} Real)" for k in sorted(used)]
        lines += [f"(assert {_among(fact, own)})" for fact, own in near]
        text = "\n".join([*dict.fromkeys(lines), f"(assert (not {_among(ratio, signs)}))"])
        if text not in self.answers:
            self.answers[text] = self.resources > 0 and self._is_impossible(text)
        return self.answers[text]

    def _is_impossible(self, text: str) -> bool:
        import z3

        # A context for each claim keeps the answer independent of the claims that came before.
        own = self.context = self.context or z3.Context()
        solver = z3.Tactic("qfnra-nlsat", own).solver()
        solver.from_string(text)
        is_impossible, work = has_no_solution(solver, RESOURCE_LIMIT // 4)
        self.resources -= work
        return is_impossible


def _variables(ratio: Ratio) -> set[int]:
    degrees = ratio.top.degrees(), ratio.bottom.degrees()
    return {k for k in range(MAX_PARAMETERS) if degrees[0][k] > 0 or degrees[1][k] > 0}


def _among(ratio: Ratio, signs: Signs) -> str:
    top, bottom = _text(ratio.top), _text(ratio.bottom)
    tests = " ".join(f"({_TESTS[sign]} (* {top} {bottom}) 0)" for sign in sorted(signs))
    return f"(and (not (= {bottom} 0)) {'true' if signs == ANY else f'(or false {tests})'})"


def _text(polynomial: Polynomial) -> str:
    terms = []
    for powers, c in polynomial.terms():
        factors = "".join(f" p{k}" * int(power) for k, power in enumerate(powers))
        terms.append(f"(* {'(- 1)' if c < 0 else 1} (/ {abs(c.p)} {c.q}){factors})")
    return f"(+ 0 {' '.join(terms)})" if terms else "0"
