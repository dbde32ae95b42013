"""The assumptions that would make an unread step readable, found by trying them."""

from __future__ import annotations

import re
from dataclasses import replace

from ...core import Claim, Place, Result
from ...syntax.documents import shapes
from . import densities
from .facts import Fact
from .steps import Step

_ROUNDS = 5
_NAME = r"(?<![A-Za-z\\{])([pqfPQ]|\\pi|\\rho)(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+?))*"
_CONDITIONAL = re.compile(rf"{_NAME}\([^()]*(?:\||\\mid)")
_LIKELY_DENSITY = re.compile(rf"(?=[pq]){_NAME}\(")
_PROBABILISTIC = re.compile(r"\\mid|\||\\int|\\sum|E\}?_|KL")


def advice(step: Step, result: Result) -> tuple[list[str], bool]:
    """The arguments of `assume` directives, and whether the step can be read with them."""
    stated: list[str] = []
    outcome: Claim | Result = result
    if names := _density_names(step):
        place = Place(step.header.file, step.header.line)
        facts = [Fact(n, place, "comment", ("densities", n), densities.keys(n)) for n in names]
        declared = replace(step, facts=(*step.facts, *facts))
        trial = declared.claim()
        if isinstance(trial, Claim) or trial.details.get("assume"):
            step, outcome = declared, trial
            stated.append(f"{', '.join(names)} {'densities' if names[1:] else 'density'}")
    conditions: list[str] = []
    for _ in range(_ROUNDS):
        needed = outcome.details.get("assume", []) if isinstance(outcome, Result) else []
        new = [c for c in needed if c not in conditions and not c.startswith(r"\mathrm{arg")]
        conditions += new
        if not new or any(condition.endswith(r"\dots") for condition in new):
            break  # a definition is the author's to complete
        outcome = replace(step, conditions=(*step.conditions, *conditions)).claim()
    is_complete = isinstance(outcome, Claim) or any(c.endswith(r"\dots") for c in conditions)
    return stated + [", ".join(conditions)] * bool(conditions), is_complete


def is_readable_alone(step: Step) -> bool:
    """Whether what stops it is not its own notation, but some fact that it depends on."""
    alone = replace(step, facts=())
    claim = alone.claim()
    return isinstance(claim, Claim) or advice(alone, claim)[1]


def _density_names(step: Step) -> list[str]:
    text = shapes.compact(" ".join((step.stating(step.text), *(f.text for f in step.facts))))
    own = shapes.compact(step.text)
    if any(fact.slot[0] == "densities" for fact in step.facts) or not _PROBABILISTIC.search(own):
        return []
    subscripts = re.findall(r"(?:E\}?_\{?|\\sim ?)([pq]|[PQ](?=_))", own)
    return sorted({*_CONDITIONAL.findall(own), *_LIKELY_DENSITY.findall(text), *subscripts})
