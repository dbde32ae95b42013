"""The limits that VAMP's entry points state for their arguments."""

import numpy as np
from lemmata.numerics import vamp

from lemmata import for_each

from .limits import check_limits

PRIOR = vamp.BernoulliGaussian(0.5)


def solve(name):
    usual = {"A": np.eye(2), "y": [1, 2], "prior": PRIOR, "noise_variance": 1, "max_iterations": 2}
    return lambda value: vamp.solve(**usual | {name: value})


def predict(name):
    usual = {"singular_values": [1.0, 2.0], "size": 3, "noise_variance": 1, "iterations": 1}
    return lambda value: vamp.predict_mse(signal=PRIOR, **usual | {name: value})


LIMITS = {
    "A": (solve("A"), [np.ones((2, 1))], [np.ones(2), np.ones((2, 0)), np.eye(3), 1j * np.eye(2)]),
    "y": (solve("y"), [[0, 0]], [[1], [1, np.inf], [[1, 2]]]),
    "noise_variance": (solve("noise_variance"), [0, 0.5], [-0.5, np.inf]),
    "damping": (solve("damping"), [0, 0.99], [-0.1, 1]),
    "tolerance": (solve("tolerance"), [0.5], [0]),
    "max_iterations": (solve("max_iterations"), [1], [0, 1.5]),
    "rho": (vamp.BernoulliGaussian, [0.01, 1], [0, 1.01]),
    "size": (predict("size"), [2], [1]),
    "query": (lambda x: vamp.LazyHaar(2) @ x, [np.ones(2)], [np.ones(3)]),
    "complement": (vamp.complement, [np.eye(3, 2), np.eye(2)], [np.ones((3, 2)), np.eye(2, 3)]),
    "constraint": (
        lambda B: vamp.conditioned_haar(np.eye(3, 1), B),
        [-np.eye(3, 1)],
        [np.eye(2, 1), 1.001 * np.eye(3, 1)],
    ),
}


@for_each("vamp-inputs", list(LIMITS))
def limits(argument):
    """Each argument is accepted up to its stated limit, and refused just past it."""
    check_limits(*LIMITS[argument])
