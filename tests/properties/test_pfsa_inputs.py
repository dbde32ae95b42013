"""The limits that the automata's entry points state for their arguments."""

import numpy as np
from lemmata.numerics import pfsa

from lemmata import for_each

from .limits import check_limits

GRAPH, FAIR = [[0, 1], [0, 1]], [[0.5, 0.5]] * 2
STREAM = np.random.default_rng(0).integers(2, size=40)
STILL = np.zeros((2, 40), dtype=int)


def coin():
    return pfsa.Automaton(GRAPH, FAIR)


def copier():
    return pfsa.CrossAutomaton(GRAPH, np.eye(2))


LIMITS = {
    "stream": (pfsa.genesess, [[0, 0], [0.0, 1.0]], [[0], [[0, 1]], [0, -1], [0, 0.5], [0, 2048]]),
    "epsilon": (lambda e: pfsa.genesess(STREAM, epsilon=e), [0.01, 0.99], [0, 1]),
    "delay": (lambda d: pfsa.causal_coefficient(STREAM, STREAM, delay=d), [0, 39], [-1, 40]),
    "target": (lambda b: pfsa.causal_coefficient([0, 1], b), [[-5, 9999]], [[1, 1], [0, 1, 0]]),
    "streams": (pfsa.causality_network, [np.zeros((2, 60))], [[STREAM], [[0] * 60, [0] * 61]]),
    "max_delay": (lambda d: pfsa.causality_network(STILL, d), [1, 2], [0, 3]),
    "max_delay, one symbol short": (lambda d: pfsa.causality_network(STILL[:, 1:], d), [1], [2]),
    "false_alarm": (
        lambda p: pfsa.causality_network(STILL, 1, false_alarm=p),
        [0.001, 0.99],
        [0.0009, 1],
    ),
    "forecast": (lambda k: pfsa.forecast(pfsa.causality_network(STILL, 1), STILL, k), [0], [-1, 2]),
    "transitions": (
        lambda graph: pfsa.Automaton(graph, [[1, 0], [1, 0]]),
        [[[1, -1], [0, 1]]],
        [[0, 1], [[0, 2], [0, 1]], [[0, -2], [0, 1]], [[-1, 0], [0, 1]], [[0], [1]]],
    ),
    "emissions": (
        lambda rows: pfsa.Automaton(GRAPH, rows),
        [np.eye(2)],
        [[0.5, 0.5], FAIR[:1], [[1.5, -0.5], [0, 1]], [[0.5, 0.49], [0, 1]], [[0.5, 0.51], [0, 1]]],
    ),
    "a single cell": (lambda rows: pfsa.Automaton([[0]], rows), [[[1]]], [[[]]]),
    "stationary": (lambda g: pfsa.Automaton(g, FAIR).stationary, [GRAPH], [[[0, 0], [1, 1]]]),
    "word": (lambda symbol: coin().word_probability([symbol]), [0, 1], [-1, 2]),
    "length": (lambda n: coin().sample(n), [0], [-1]),
    "crossed graph": (lambda g: pfsa.CrossAutomaton(g, FAIR), [GRAPH], [[[0, -1], [0, 1]]]),
    "start": (lambda state: copier().predict([0, 1], start=state), [0, 1], [-1, 2]),
    "source": (lambda stream: copier().predict(stream), [[1, 0]], [[0, 2]]),
    "pair of states": (
        lambda pair: pfsa.synchronous(coin(), GRAPH, pair),
        [(0, 1), (1, 0)],
        [(-1, 0), (0, -1), (2, 0), (0, 2)],
    ),
    "graph": (lambda g: pfsa.projective(coin(), g), [[[0, 0]]], [[[0, 0, 0]], [[0, -1]]]),
    "outputs": (
        lambda rows: pfsa.model_coefficient(coin(), pfsa.CrossAutomaton(GRAPH, rows)),
        [FAIR],
        [[[1, 0], [1, 0]]],
    ),
}


@for_each("pfsa-inputs", list(LIMITS))
def limits(argument):
    """Each argument is accepted up to its stated limit, and refused just past it."""
    check_limits(*LIMITS[argument])
