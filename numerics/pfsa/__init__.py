"""Probabilistic automata, and causal dependence between symbol streams."""

from .automata import Automaton, CrossAutomaton, closed_components
from .composition import (
    Component,
    model_coefficient,
    projected_distribution,
    projective,
    synchronous,
    synchronous_components,
)
from .inference import causal_coefficient, cross_genesess, genesess
from .network import Link, Network, causality_network, forecast
from .streams import entropy

__all__ = [
    "Automaton", "Component", "CrossAutomaton", "Link", "Network", "causal_coefficient",
    "causality_network", "closed_components", "cross_genesess", "entropy", "forecast", "genesess",
    "model_coefficient", "projected_distribution", "projective", "synchronous",
    "synchronous_components",
]  # fmt: skip
