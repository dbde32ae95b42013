"""Community detection in temporal networks. Start with `cluster(snapshots, k)`."""

from .arrays import accuracy
from .counts import Counts, transition_counts
from .divergence import (
    information_rate,
    lifetime_hellinger,
    recovery_threshold,
    renyi_divergence,
    sparse_divergence,
)
from .general import cluster
from .laplacian import signed_spectral, spectral
from .likelihood import estimate, log_likelihood, objective
from .model import Chain, MarkovSBM
from .oracle import Oracle, map_labels, map_objective, match_reward, step_scores
from .rates import empirical_rates, rate_components
from .relaxation import Relaxation, relax
from .sampling import sample, sample_labels
from .snapshots import Snapshots, as_snapshots, from_contacts
from .streaming import OnlineResult, online
from .variational import Beliefs, DynamicSBM, VariationalFit, VariationalProblem, variational_em
from .weights import edge_weights, expected_degrees, modularity, resolution, weighted_graph

__all__ = [
    "Beliefs", "Chain", "Counts", "DynamicSBM", "MarkovSBM", "OnlineResult", "Oracle",
    "Relaxation", "Snapshots", "VariationalFit", "VariationalProblem", "accuracy", "as_snapshots",
    "cluster", "edge_weights", "empirical_rates", "estimate", "expected_degrees", "from_contacts",
    "information_rate", "lifetime_hellinger", "log_likelihood", "map_labels", "map_objective",
    "match_reward", "modularity", "objective", "online", "rate_components", "recovery_threshold",
    "relax", "renyi_divergence", "resolution", "sample", "sample_labels", "signed_spectral",
    "sparse_divergence", "spectral", "step_scores", "transition_counts", "variational_em",
    "weighted_graph",
]  # fmt: skip
