"""Deep Graph Infomax (DGI) and Graph Group Discrimination (GGD)."""

from .adam import Adam
from .divergence import (
    error_rate,
    jensen_shannon,
    mutual_information,
    objective,
    optimal_discriminator,
)
from .encoder import encode, readout, xavier
from .graphs import global_embedding, mask_columns, normalize_adjacency, normalize_features
from .losses import cross_entropy, dgi_loss, ggd_loss
from .probe import linear_probe
from .training import Rates, Training, embed, initial_parameters, train

__all__ = [
    "Adam", "Rates", "Training", "cross_entropy", "dgi_loss", "embed", "encode", "error_rate",
    "ggd_loss", "global_embedding", "initial_parameters", "jensen_shannon", "linear_probe",
    "mask_columns", "mutual_information", "normalize_adjacency", "normalize_features", "objective",
    "optimal_discriminator", "readout", "train", "xavier",
]  # fmt: skip
