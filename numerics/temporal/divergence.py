"""How far apart the two chains are, and how many snapshots exact recovery needs."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Literal

import numpy as np

from .arrays import check_choice, check_count
from .model import Chain

LONGEST_HORIZON = 2**40


def renyi_divergence(inside: Chain, across: Chain, length: int) -> float:
    """The Rényi divergence of order 1/2 between the laws of one pair's `length` states."""
    # The chains' overlap leaks into a third state, so that a tiny divergence is a sum of positive
    # terms and not a difference from 1.
    start = np.sqrt([inside.initial, across.initial])
    moves = np.sqrt([inside.transitions, across.transitions])
    step = np.eye(3)
    step[:2, :2], step[:2, 2] = moves[0] * moves[1], ((moves[0] - moves[1]) ** 2).sum(axis=1) / 2
    state = np.append(start[0] * start[1], ((start[0] - start[1]) ** 2).sum() / 2)
    log_scale, step_log_scale = 0.0, 0.0
    leaked = (state @ np.linalg.matrix_power(step, check_count("length", length) - 1))[2]
    if leaked < 0.5:
        return -2 * math.log1p(-leaked)
    # A large divergence would underflow, so the powers are rescaled as they are squared.
    state, step = state[:2], step[:2, :2]
    for bit in reversed(bin(length - 1)[2:]):
        if bit == "1":
            state, log_scale = state @ step, log_scale + step_log_scale
        if (mass := state.sum()) == 0:
            return math.inf
        state, log_scale = state / mass, log_scale + math.log(mass)
        step = step @ step
        size = step.max() or 1.0
        step, step_log_scale = step / size, 2 * step_log_scale + math.log(size)
    return -2 * log_scale


def lifetime_hellinger(p11: float, q11: float) -> float:
    """The squared Hellinger distance between the geometric lifetimes of edges."""
    if not (0 <= p11 <= 1 and 0 <= q11 <= 1) or p11 == q11 == 1:
        raise ValueError("the persistences must be probabilities, and not both 1")
    stay, leave = math.sqrt(p11) + math.sqrt(q11), math.sqrt(1 - p11) + math.sqrt(1 - q11)
    if stay == 0:
        return 0.0
    # The textbook form 1 - sqrt((1-p)(1-q)) / (1 - sqrt(pq)), with its differences multiplied out.
    gap = p11 - q11
    return ((gap / stay) ** 2 + (gap / leave) ** 2) / (2 * _escape(p11, q11))


def information_rate(inside: Chain, across: Chain) -> float:
    """The divergence that each further snapshot adds, to leading order in the birth rates."""
    lifetimes = lifetime_hellinger(inside.persistence, across.persistence)
    births = (math.sqrt(inside.birth) - math.sqrt(across.birth)) ** 2
    return births + 2 * math.sqrt(inside.birth * across.birth) * lifetimes


def sparse_divergence(inside: Chain, across: Chain, length: int) -> float:
    """`renyi_divergence` to leading order in the densities and birth rates, at a fixed length."""
    steps = check_count("length", length) - 1
    lifetimes = lifetime_hellinger(inside.persistence, across.persistence)
    escape = _escape(inside.persistence, across.persistence)
    surplus = (
        math.sqrt(inside.density * across.density) - math.sqrt(inside.birth * across.birth) / escape
    )
    return (
        (math.sqrt(inside.density) - math.sqrt(across.density)) ** 2
        + steps * information_rate(inside, across)
        + 2 * lifetimes * surplus * (1 - (1 - escape) ** steps)
    )


def recovery_threshold(
    inside: Chain,
    across: Chain,
    n: int,
    k: int,
    *,
    rule: Literal["exact", "asymptotic", "k-squared"] = "exact",
) -> float:
    """The number of snapshots from which `k` equal blocks can be recovered exactly; inf if none.

    `exact` is the first length at which `n` times the divergence reaches `k log n`. `asymptotic`
    solves the same with `information_rate`. `k-squared` compares `sparse_divergence` with
    `k^2 log n`, as the plotting script of the method's authors does.
    """
    check_choice("rule", rule, "exact", "asymptotic", "k-squared")
    needed = check_count("k", k, 2, check_count("n", n, 2)) * math.log(n) / n
    if rule == "asymptotic":
        rate = information_rate(inside, across)
        return needed / rate if rate else math.inf
    divergence = renyi_divergence if rule == "exact" else sparse_divergence
    level = needed if rule == "exact" else k * needed
    length = bisect_left(
        range(LONGEST_HORIZON), level, lo=1, key=lambda t: divergence(inside, across, t)
    )
    return length if length < LONGEST_HORIZON else math.inf


def _escape(p11: float, q11: float) -> float:
    """1 - sqrt(p11 q11), without cancellation."""
    return ((1 - p11) + p11 * (1 - q11)) / (1 + math.sqrt(p11 * q11))
