"""The causality network of many streams."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from math import ceil, floor

import numpy as np
from numpy.typing import ArrayLike

from .automata import CrossAutomaton, Seed
from .inference import EPSILON, coefficient_of, cross_model
from .selection import best_fit, code_length
from .streams import (
    Floats,
    Integers,
    aligned,
    contexts,
    entropy,
    normalised,
    renumbered,
    table_of,
    walk,
)

_SCREENED_CONTEXTS = 16
_SAMPLES_PER_CELL = 50
_SHIFTS_ABOVE_THRESHOLD = 2
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Link:
    source: int
    target: int
    delay: int
    """1 if the source's latest symbol bears on the target's next; 0 for the same instant."""
    coefficient: float
    model: CrossAutomaton
    """Its symbols number the values of each stream from 0, in increasing order."""


@dataclass(frozen=True)
class Network:
    links: tuple[Link, ...]
    """At most one for each ordered pair, at the delay whose model has the best BIC."""
    indirect: tuple[Link, ...]
    """These pass the threshold, but add nothing to the target's own past and its `links`."""
    simultaneous: tuple[Link, ...]
    """Dependence at the same instant, which has no direction."""
    thresholds: Floats
    """By source and target: what the coefficient of a short context had to exceed."""


def causality_network(
    streams: Iterable[ArrayLike],
    max_delay: int = 3,
    *,
    false_alarm: float = 0.05,
    epsilon: float = EPSILON,
    seed: Seed = 0,
) -> Network:
    """The pairs of streams in which one's past predicts the other.

    If the streams are independent, the chance of any link at all is about `false_alarm` or less.
    """
    data = _as_streams(streams)
    length = len(data[0])
    if not 1 <= max_delay <= length // 20:
        raise ValueError(f"max_delay must be at least 1, and at most 1/20 of the {length} symbols")
    if not 1e-3 <= false_alarm < 1:
        raise ValueError(f"false_alarm must be at least 0.001 and below 1, not {false_alarm}")
    pairs = [
        (i, j) for i, j in permutations(range(len(data)), 2) if data[i].any() and data[j].any()
    ]
    passed, thresholds = _screen(data, pairs, max_delay, false_alarm, np.random.default_rng(seed))
    links: list[Link] = []
    simultaneous = []
    for (i, j), delays in zip(pairs, passed, strict=True):
        if delays[1:].any():
            links += _best_link(data, i, j, range(1, max_delay + 1), epsilon)
        if delays[0] and i < j:
            found = _best_link(data, i, j, range(2), epsilon)
            simultaneous += [link for link in found if link.delay == 0]
    table = np.full((len(data), len(data)), np.nan)
    for pair, threshold in zip(pairs, thresholds, strict=True):
        table[pair] = threshold
    needed = {link for j in range(len(data)) for link in _needed(data, j, links, epsilon)}
    direct = tuple(link for link in links if link in needed)
    indirect = tuple(link for link in links if link not in needed)
    return Network(direct, indirect, tuple(simultaneous), table)


def _as_streams(streams: Iterable[ArrayLike]) -> list[Integers]:
    data = [renumbered(stream, f"stream {k}") for k, stream in enumerate(streams)]
    if len(data) < 2 or len({len(stream) for stream in data}) > 1:
        raise ValueError("give at least two streams, all of the same length")
    return data


def _screen(
    data: list[Integers],
    pairs: list[tuple[int, int]],
    max_delay: int,
    false_alarm: float,
    generator: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Which pairs pass at which delays, and each pair's threshold.

    A circular shift keeps each stream's own memory and breaks the tie between them. The threshold
    is set by the largest score over all pairs at each shift, which corrects for the number of
    pairs; the delays share `false_alarm` equally.
    """
    length, delays = len(data[0]), max_delay + 1
    count = ceil(_SHIFTS_ABOVE_THRESHOLD * delays / false_alarm) - 1
    shifts = [*range(delays), *generator.integers(length // 10, length - length // 10, size=count)]
    if not pairs:
        return np.zeros((0, delays)), np.zeros(0)
    # The cube root makes a chi-squared statistic nearly normal, so that pairs can be compared.
    roots = np.cbrt([shifted_coefficients(data[i], data[j], shifts) for i, j in pairs])
    centres = np.median(roots, axis=1, keepdims=True)
    spreads = _MAD_TO_DEVIATION * np.median(np.abs(roots - centres), axis=1, keepdims=True)
    # Where most shifts give the same value, as for periodic streams, the deviation takes over.
    spreads = np.maximum(spreads, roots[:, delays:].std(axis=1, keepdims=True) / 2) + 1e-9
    scores = (roots - centres) / spreads
    cut = np.sort(scores[:, delays:].max(axis=0))[-_SHIFTS_ABOVE_THRESHOLD]
    return scores[:, :delays] > cut, ((centres + cut * spreads) ** 3).ravel()


def shifted_coefficients(source: Integers, target: Integers, shifts: list[int]) -> Floats:
    """The plug-in coefficient of the source's last few symbols, at each circular delay."""
    length, alphabet, outputs = len(source), int(source.max()) + 1, int(target.max()) + 1
    most = min(_SCREENED_CONTEXTS, length / (_SAMPLES_PER_CELL * outputs))
    depth = max(1, floor(np.log(most) / np.log(alphabet) + 1e-9))
    shape = alphabet**depth, outputs
    cells = contexts(np.append(source, 0), alphabet, depth)[1:] * outputs
    twice = np.concatenate([target, target])
    marginal = entropy(normalised(np.bincount(target)))

    def coefficient(shift: int) -> float:
        counts = np.bincount(cells + twice[shift : shift + length], minlength=shape[0] * outputs)
        rows = counts.reshape(shape)
        return float(1 - rows.sum(axis=1) @ entropy(normalised(rows)) / (length * marginal))

    return np.maximum([coefficient(shift) for shift in shifts], 0.0)


def _best_link(data: list[Integers], i: int, j: int, delays: range, epsilon: float) -> list[Link]:
    """A link at a longer delay is also seen at the shorter ones, but needs more states there."""
    # Every delay predicts the same symbols of the target, so that the code lengths compare.
    last = delays[-1]
    fits = {}
    for delay in delays:
        source, target = aligned(data[i], data[j], delay)
        fits[delay] = best_fit(source[last - delay :], target[last - delay :], epsilon)
    delay = min(reversed(delays), key=lambda d: fits[d].bits)
    coefficient = coefficient_of(fits[delay])
    return [Link(i, j, delay, coefficient, cross_model(fits[delay]))] if coefficient else []


def _states(link: Link, source: Integers) -> Integers:
    """The state of the link's model as each symbol of the target is due."""
    states = walk(link.model.transitions, source)
    return np.pad(states, (link.delay - 1, 0))[: len(source)]


def _needed(data: list[Integers], j: int, links: list[Link], epsilon: float) -> list[Link]:
    """The links into stream j that improve the BIC of its own model: best first, then pruned.

    The coefficient alone also sees chains, common causes, and the echo of a source's memory.
    """
    target = data[j]
    states = {link: _states(link, data[link.source]) for link in links if link.target == j}
    if not states:
        return []
    own = best_fit(target, target, epsilon)
    memory = walk(own.graph, target, own.start)

    def bits(chosen: list[Link], joint: Integers = memory) -> float:
        for link in chosen:
            joint = np.unique(joint * len(link.model) + states[link], return_inverse=True)[1]
        return code_length(table_of(joint, target, (int(joint.max()) + 1, int(target.max()) + 1)))

    chosen: list[Link] = []
    while True:
        options = [[k for k in chosen if k is not link] for link in chosen]
        options += [chosen, *([*chosen, link] for link in states if link not in chosen)]
        best = min(options, key=bits)
        if best is chosen:
            return chosen
        chosen = best


def forecast(network: Network, streams: Iterable[ArrayLike], target: int) -> Floats:
    """Row t is the law of the target's symbol t, from the other streams' symbols before t.

    The outputs of the incoming models are combined by linear regression on these streams.
    """
    data = _as_streams(streams)
    if len(data) != len(network.thresholds) or not 0 <= target < len(data):
        raise ValueError("give the network's own streams, and the number of one of them")
    observed = np.eye(int(data[target].max()) + 1)[data[target]]
    incoming = [link for link in network.links + network.indirect if link.target == target]
    outputs = [link.model.outputs[_states(link, data[link.source])] for link in incoming]
    design = np.hstack([np.ones((len(observed), 1)), *outputs])
    weights = np.linalg.lstsq(design, observed)[0]
    return normalised(np.maximum(design @ weights, 0.0))
