"""The discriminator's objective in code, against SciPy's Jensen-Shannon and the derivation."""

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from lemmata.derivations.ggd import jensen_shannon as derived
from lemmata.numerics import ggd
from numpy.testing import assert_allclose

from lemmata import crosscheck, for_all

counts = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=8)
laws = counts.map(np.array).filter(lambda c: c.sum(axis=0).all()).map(lambda c: (c / c.sum(0)).T)


@for_all("ggd-js-identity/scipy", laws, examples=60)
def optimum_is_scipys_divergence(pair):
    """At the optimal discriminator, the objective is twice SciPy's JS divergence less 2 log 2."""
    from scipy.spatial.distance import jensenshannon

    p, q = pair
    divergence = 0 if np.allclose(p, q) else jensenshannon(p, q) ** 2
    best = ggd.objective(p, q, ggd.optimal_discriminator(p, q))
    assert_allclose(best, 2 * divergence - 2 * np.log(2), atol=1e-9)
    assert_allclose(ggd.jensen_shannon(p, q), divergence, atol=1e-9)


from_the_optimum = crosscheck(
    "ggd-js-identity/code",
    derived.identity.result / 2 + sp.log(2),
    ggd.jensen_shannon,
    assume=derived.LAWS,
    points=100_000,
    strict=True,
)
divergence = crosscheck(
    "ggd-js-definition/code",
    derived.divergence,
    ggd.jensen_shannon,
    assume=derived.LAWS,
    strict=True,
)

discriminator = crosscheck(
    "ggd-scalar-optimum/code",
    derived.stationary.result,
    lambda a, b: ggd.optimal_discriminator(a, b),
    assume=[derived.a > 0, derived.b > 0],
    strict=True,
)
