"""The variance update in code, against its derivation and against direct quadrature."""

import math
from itertools import product

import numpy as np
import sympy as sp
from lemmata.derivations.vamp import stein
from lemmata.numerics import vamp
from numpy.testing import assert_allclose

from lemmata import crosscheck, for_each
from lemmata.notation import expect

m = sp.Symbol("m", positive=True)
update = stein.variance.result.subs(expect(stein.f(stein.P, stein.W) ** 2), m)

formula = crosscheck(
    "vamp-variance/code",
    update,
    lambda C, m, alpha, tau: vamp.variance_update(C, m, alpha, tau),
    strict=True,
)


def error_of(denoiser):
    """f_p of VAMP: what the denoiser makes of the signal w plus the noise x, less the signal."""
    return vamp.Stage(
        lambda x, w, gamma: denoiser.denoise(x + w, gamma)[0] - w,
        lambda x, w, gamma: denoiser.denoise(x + w, gamma)[1],
    )


ATOMS = np.array([0.0, 1.5])
STAGES = {
    "tanh": vamp.Stage(
        lambda x, w, gamma: np.tanh(x + w) / gamma,
        lambda x, w, gamma: (1 - np.tanh(x + w) ** 2) / gamma,
    ),
    "soft threshold": vamp.Stage(
        lambda x, w, gamma: w + x - np.clip(x, -0.7, 0.7),
        lambda x, w, gamma: 1.0 * (np.abs(x) > 0.7),
        kinks=(-0.7, 0.7),
    ),
    "Gaussian": error_of(vamp.Gaussian(2.0)),
    "Bernoulli-Gaussian": error_of(vamp.BernoulliGaussian(0.2, 3.0)),
}


@for_each("vamp-variance/quadrature", list(product(STAGES, [(0.3, 4.0), (1.7, 1.5)])))
def update_is_the_variance_of_the_output(name, state):
    """The update in code equals E[g^2] by adaptive quadrature, without Stein's lemma."""
    from scipy.integrate import quad

    stage, (tau, gamma) = STAGES[name], state

    def mean(function):
        def weighted(x):
            return np.mean(function(x)) * math.exp(-x * x / (2 * tau))

        return quad(weighted, -14, 14, points=(-0.7, 0.7))[0] / math.sqrt(2 * math.pi * tau)

    alpha = mean(lambda x: stage.derivative(x, ATOMS, gamma))
    variance = mean(lambda x: ((stage.f(x, ATOMS, gamma) - alpha * x) / (1 - alpha)) ** 2)
    expected = alpha, variance, gamma / alpha - gamma
    assert_allclose(vamp.evolve_stage(stage, ATOMS, tau, gamma), expected, rtol=1e-7)
