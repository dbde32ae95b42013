"""Semi-supervised community detection on a factor graph (FG-SSCD)."""

from .annealing import spin_glass
from .detection import Detection, detect, detect_in_detail
from .distances import nearest_label, resistances
from .graphs import add_noise, as_graph
from .learning import Fit, gradient, learn, null_model_variant
from .model import Model, build_model
from .potts import Pairs, clamp, propagate
from .priors import clean_priors
from .scores import f_measure, modularity, pair_scores
from .top_k import propagate_sparse

__all__ = [
    "Detection", "Fit", "Model", "Pairs", "add_noise", "as_graph", "build_model", "clamp",
    "clean_priors", "detect", "detect_in_detail", "f_measure", "gradient", "learn", "modularity",
    "nearest_label", "null_model_variant", "pair_scores", "propagate", "propagate_sparse",
    "resistances", "spin_glass",
]  # fmt: skip
