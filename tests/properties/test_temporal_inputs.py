"""The limits that the temporal entry points state for their arguments."""

import numpy as np
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, DynamicSBM, MarkovSBM, Oracle

from lemmata import for_each

from .limits import check_limits

TRIANGLE, PAIR = 1 - np.eye(3), np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
NETWORK = [TRIANGLE, PAIR, TRIANGLE]
FAIR, RARE = Chain(0.5, 0.5, 0.5), Chain(0.1, 0.1, 0.25)
MODEL, EVEN = MarkovSBM(FAIR, RARE), [0.5, 0.5]


def step():
    return temporal.step_scores(TRIANGLE, PAIR, MODEL)


LIMITS = {
    "cluster: k": (lambda k: temporal.cluster(NETWORK, k), [1, 2, 3], [0, 4, 2.0]),
    "cluster: active nodes": (lambda k: temporal.cluster([PAIR], k), [2], [3]),
    "spectral: k": (lambda k: temporal.spectral([PAIR] * 2, k), [1, 2], [0, 3]),
    "spectral: weights": (
        lambda w: temporal.spectral(NETWORK, 1, *w),
        [(0, 0.5), (0.5, 0)],
        [(-0.5, 1), (1, -0.5), (np.inf, 1), (1, np.inf)],
    ),
    "signed: k": (lambda k: temporal.signed_spectral(NETWORK, k, MODEL), [1, 2, 3], [0, 4]),
    "online: k": (lambda k: temporal.online(NETWORK, k), [1, 3], [0, 4]),
    "online: length": (lambda t: temporal.online(NETWORK[:t], 2), [2], [1]),
    "online: start": (
        lambda start: temporal.online(NETWORK, 2, start=start),
        [[0, 0, 1], [1, 1, 1]],
        [[0, 1], [0, 1, 2], [-1, 0, 1], [0.0, 1.0, 1.0]],
    ),
    "variational: k": (lambda k: temporal.variational_em(NETWORK, k, rounds=1), [1, 3], [0, 4]),
    "snapshots": (
        temporal.as_snapshots,
        [[np.ones((1, 1))], [TRIANGLE / 2, 0 * TRIANGLE]],
        [[], TRIANGLE, [np.ones((2, 3))], [np.ones((0, 0))], [-TRIANGLE / 2], [PAIR, np.eye(2)]],
    ),
    "contacts": (
        temporal.from_contacts,
        [[[-1, 0, 1]], [[0.5, 1.0, 0.0]]],
        [[0, 1, 2], [[0, 1]], [[0, -1, 1]], [[0, 0.5, 1]], [[0, 1, 0.5]], [[0, 1, 2**32]]],
    ),
    "contacts: n": (lambda n: temporal.from_contacts([[0, 4, 1]], n), [5], [4]),
    "contacts: window": (lambda w: temporal.from_contacts([[0, 0, 1]], window=w), [0.5], [0, -1]),
    "chain": (lambda p: Chain(0.5, p, 0.5), [0, 1], [-0.1, 1.1]),
    "stationary chain": (
        lambda pair: Chain.stationary(*pair),
        [(0, 0), (0.5, 0), (0.75, 0.75)],
        [(1, 1), (0.75, 0.5)],
    ),
    "weights": (
        lambda theta: MarkovSBM(FAIR, RARE, theta),
        [[0.5, 4], [1, 2, 0.1]],
        [[1], [0, 1], [[1, 1]], [1.5, 0.1, 1.5], [np.inf, 1]],
    ),
    "stationary start": (
        lambda pair: MarkovSBM(Chain(0.5, *pair), RARE, start="stationary"),
        [(0, 0.5), (1, 1)],
        [(0, 1)],
    ),
    "likelihood": (
        lambda p: temporal.objective(NETWORK, [0, 0, 1], MarkovSBM(Chain(0.5, 0.5, p), RARE)),
        [0.01, 0.99],
        [0, 1],
    ),
    "smoothing": (lambda s: temporal.estimate(NETWORK, [0, 0, 1], smoothing=s), [0.5], [-0.5]),
    "persistences": (
        lambda pair: temporal.lifetime_hellinger(*pair),
        [(0, 1), (1, 0), (0.5, 0.5)],
        [(1, 1), (-0.1, 0), (0, -0.1), (1.1, 0), (0, 1.1)],
    ),
    "sample: labels": (
        lambda labels: temporal.sample(MODEL, labels, 2),
        [[0], [[0, 1], [1, 1]]],
        [0, [], [[0, 1]] * 3, [-1, 0]],
    ),
    "sample: length": (lambda t: temporal.sample(MODEL, [0, 1], t), [1], [0]),
    "reward": (
        lambda pair: temporal.match_reward(*pair),
        [(2, 0.01), (2, 0.99)],
        [(1, 0.5), (2, 0), (2, 1)],
    ),
    "oracle: k": (lambda k: Oracle.uniform([0, 0], k, 0.1), [2], [1]),
    "oracle: confusion": (
        lambda table: Oracle.confused([0, 1], table),
        [np.eye(2)],
        [[[1, 0], [1, 0]], [[1.5, -0.5], EVEN], [[0.5, 0.6], EVEN]],
    ),
    "relax: degrees": (
        lambda d: temporal.relax(step(), [0, 1, 1], 0.1, degrees=d),
        [[0.5, 1, 2]],
        [[0, 1, 1], [1, 1]],
    ),
    "relax: labels": (lambda z: temporal.relax(step(), z, 0.1), [[0, 0, 1]], [[0, 1, 2]]),
    "connectivity": (
        lambda p: DynamicSBM(EVEN, np.eye(2), p),
        [[[0.01, 0.5], [0.5, 0.99]]],
        [[[0, 0.5], EVEN], [[1, 0.5], EVEN], [[0.5, 0.1], EVEN], [[0.5]]],
    ),
}


@for_each("temporal-inputs", list(LIMITS))
def limits(argument):
    """Each argument is accepted up to its stated limit, and refused just past it."""
    check_limits(*LIMITS[argument])
