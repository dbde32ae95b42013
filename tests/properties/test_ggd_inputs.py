"""The limits that GGD's entry points state for their arguments."""

import numpy as np
from lemmata.numerics import ggd

from lemmata import for_each

from .limits import check_limits


def train(name):
    usual = {"adjacency": np.ones((2, 2)), "features": np.eye(2, 3), "width": 2, "epochs": 1}
    return lambda value: ggd.train(**usual | {name: value})


LIMITS = {
    "adjacency": (
        train("adjacency"),
        [np.zeros((2, 2)), np.full((2, 2), 0.5)],
        [np.ones((2, 3)), np.full((2, 2), -0.5), np.ones(2), np.ones((3, 3))],
    ),
    "features": (train("features"), [np.ones((2, 1))], [np.ones((2, 0)), [[np.nan], [1]]]),
    "width": (train("width"), [1], [0, None]),
    "epochs": (train("epochs"), [0], [-1, 0.5]),
    "patience": (train("patience"), [1], [0]),
    "rates": (ggd.Rates, [0, 5], [-0.1, np.inf]),
    "labels": (lambda z: ggd.linear_probe(np.eye(2, 3), z, [0], steps=1), [[0, 1]], [[0, 1, 1]]),
    "train": (
        lambda nodes: ggd.linear_probe(np.eye(2), [0, 1], nodes, steps=1),
        [[1], [True, False]],
        [[], [False, False]],
    ),
    "law": (
        lambda p: ggd.jensen_shannon(p, [0.5, 0.5]),
        [[0, 1]],
        [1, [1.0], [0.5, 0.25, 0.25], [1.5, -0.5], [0.5, 0.51], [0.5, 0.49]],
    ),
    "summaries": (ggd.error_rate, [[1]], [[]]),
}


@for_each("ggd-inputs", list(LIMITS))
def limits(argument):
    """Each argument is accepted up to its stated limit, and refused just past it."""
    check_limits(*LIMITS[argument])
