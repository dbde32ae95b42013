"""The degree-corrected Markov stochastic block model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, check_choice


@dataclass(frozen=True)
class Chain:
    """The two-state Markov chain that one pair of nodes follows."""

    density: float
    """The probability of an edge in the first snapshot."""
    birth: float
    """The probability that an absent edge appears."""
    persistence: float
    """The probability that an edge stays."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be a probability; got {value!r}")

    @classmethod
    def stationary(cls, density: float, persistence: float) -> Chain:
        """The chain whose edge probability is `density` in every snapshot."""
        deaths = density * (1 - persistence)
        if density == 1 or deaths > 1 - density:
            raise ValueError(f"no birth rate keeps density {density} at persistence {persistence}")
        return cls(density, deaths / (1 - density), persistence)

    @property
    def initial(self) -> Floats:
        return np.array([1 - self.density, self.density], dtype=float)

    @property
    def transitions(self) -> Floats:
        rows = [[1 - self.birth, self.birth], [1 - self.persistence, self.persistence]]
        return np.array(rows, dtype=float)


def stationary_density(birth: Floats, persistence: float | Floats) -> Floats:
    """The long-run probability of an edge."""
    return birth / (birth + (1 - persistence))


class MarkovSBM:
    """Pairs in one block follow `inside`, and other pairs `across`, all independently.

    `theta` gives each node a weight. The product of a pair's weights multiplies its birth rate,
    not its persistence. With `start="scaled"` it multiplies the first density too; with
    `start="stationary"` each pair starts from its own stationary law, and `density` is not used.
    """

    def __init__(
        self,
        inside: Chain,
        across: Chain,
        theta: ArrayLike | None = None,
        *,
        start: Literal["scaled", "stationary"] = "scaled",
    ) -> None:
        check_choice("start", start, "scaled", "stationary")
        self.inside, self.across, self.start = inside, across, start
        self.theta = None if theta is None else np.array(theta, dtype=float)
        self.largest_product = 1.0
        if self.theta is not None:
            valid = np.isfinite(self.theta) & (self.theta > 0)
            if self.theta.ndim != 1 or self.theta.size < 2 or not valid.all():
                raise ValueError("theta must hold one positive, finite weight for each node")
            self.largest_product = float(np.sort(self.theta)[-2:].prod())
        for chain in (inside, across):
            if start == "stationary" and chain.birth == 0 and chain.persistence == 1:
                raise ValueError("a chain that never moves has no single stationary law")
            if (largest := max(self._extremes(chain))) > 1:
                raise ValueError(f"theta raises the probability of an edge to {largest:.6g}")

    def __repr__(self) -> str:
        return f"MarkovSBM({self.inside}, {self.across}, {self.theta!r}, start={self.start!r})"

    def weights(self, n: int) -> Floats:
        if self.theta is None:
            return np.ones(n)
        if len(self.theta) != n:
            raise ValueError(f"theta has {len(self.theta)} weights, but there are {n} nodes")
        return self.theta

    def first_density(self, chain: Chain, product: Floats) -> Floats:
        """The probability of an edge in the first snapshot, for pairs with these weights."""
        if self.start == "scaled":
            return product * chain.density
        return stationary_density(product * chain.birth, chain.persistence)

    def require_interior(self) -> None:
        for chain in (self.inside, self.across):
            if not all(0 < p < 1 for p in (*self._extremes(chain), chain.persistence)):
                raise ValueError(
                    f"{chain} gives some pair a probability of 0 or 1, so a log-likelihood ratio "
                    "is infinite; move it slightly inside (0, 1)"
                )

    def require_homogeneous(self, what: str) -> None:
        if self.theta is not None and (self.theta != 1).any():
            raise ValueError(f"{what} needs a model without node weights")

    def _extremes(self, chain: Chain) -> tuple[float, float]:
        first = self.first_density(chain, np.array(self.largest_product))
        return float(first), self.largest_product * chain.birth
