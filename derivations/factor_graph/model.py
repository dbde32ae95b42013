"""The model on a small graph, labelling by labelling.

The paper's prose fixes (1) to (7) and (12). The forms of the factors (8) to (11) are our guesses.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import sympy as sp

PAPER = "Huang et al. (formulas reconstructed from the prose), "
GUESSED = "The form of the factor is our reconstruction, not the authors'."
Labelling = Sequence[int]
OnPairs = Mapping[tuple[int, int], Any]
theta = alpha, beta, gamma, lam = sp.symbols("alpha beta gamma lambda", real=True)


@dataclass(frozen=True)
class Network:
    """Each constraint has a cost, and the distance of its nodes as a share of the largest."""

    nodes: int
    edges: OnPairs
    must_link: OnPairs = field(default_factory=dict)
    cannot_link: OnPairs = field(default_factory=dict)

    def weight(self, i: int, j: int) -> Any:
        return self.edges.get((i, j), self.edges.get((j, i), sp.S.Zero))

    def degree(self, i: int) -> Any:
        return sum(self.weight(i, j) for j in range(self.nodes))

    @property
    def m(self) -> Any:
        return sp.Add(*self.edges.values())

    def surplus(self, i: int, j: int) -> Any:
        return self.weight(i, j) - self.degree(i) * self.degree(j) / (2 * self.m)

    def edge_score(self, y: Labelling) -> Any:
        """(8), on edges only."""
        return sp.Add(*(self.surplus(i, j) for i, j in self.edges if y[i] == y[j]))

    def node_factor(self, i: int, label: int, guess: Labelling) -> Any:
        """(11)."""
        members = [j for j in range(self.nodes) if guess[j] == label]
        return sp.Add(*(self.weight(i, j) for j in members)) / max(1, len(members))

    def statistics(self, y: Labelling, guess: Labelling) -> tuple[Any, ...]:
        """S_R, S_M, S_C and S_f."""
        must = (-w * (1 - far) for (i, j), (w, far) in self.must_link.items() if y[i] != y[j])
        cannot = (-w * far for (i, j), (w, far) in self.cannot_link.items() if y[i] == y[j])
        own = (self.node_factor(i, label, guess) for i, label in enumerate(y))
        return self.edge_score(y), sp.Add(*must), sp.Add(*cannot), sp.Add(*own)

    def law(self, labels: int, guess: Labelling | None) -> dict[Labelling, Any]:
        """(6) without its normaliser. With no guess, the node factor reads the labelling itself."""
        return {
            y: sp.exp(
                sum(t * s for t, s in zip(theta, self.statistics(y, guess or y), strict=True))
            )
            for y in product(range(labels), repeat=self.nodes)
        }


def chance(law: Mapping[Labelling, Any], event: Callable[[Labelling], bool]) -> Any:
    return sp.Add(*(mass for y, mass in law.items() if event(y))) / sp.Add(*law.values())


def log_likelihood(law: Mapping[Labelling, Any], known: Mapping[int, int]) -> Any:
    """(12)."""
    return sp.log(chance(law, lambda y: all(y[i] == label for i, label in known.items())))
