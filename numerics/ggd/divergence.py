"""Telling two finite laws apart. A law is an array of probabilities along the last axis."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import rel_entr, xlog1py, xlogy

Array = NDArray[np.float64]


def _law(name: str, value: ArrayLike) -> Array:
    law = np.asarray(value, dtype=np.float64)
    if not (law.ndim and np.all(law >= 0) and np.all(np.abs(law.sum(axis=-1) - 1) < 1e-6)):
        raise ValueError(f"{name} must hold non-negative probabilities that sum to 1")
    return law


def _laws(p: ArrayLike, q: ArrayLike) -> tuple[Array, Array]:
    first, second = _law("p", p), _law("q", q)
    _require_same_outcomes(p=first, q=second)
    return first, second


def _require_same_outcomes(**arrays: ArrayLike) -> None:
    """NumPy would stretch one outcome over all the others. A plain number may stand for all."""
    counts = {name: np.shape(array)[-1] for name, array in arrays.items() if np.ndim(array)}
    if len(set(counts.values())) > 1:
        found = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise ValueError(f"the numbers of outcomes differ: {found}")


def optimal_discriminator(p: ArrayLike, q: ArrayLike) -> Array:
    """The probability that an outcome came from p and not q; 1/2 where neither gives it."""
    _require_same_outcomes(p=p, q=q)
    total = np.add(p, q, dtype=np.float64)
    return np.asarray(np.divide(p, total, out=np.full_like(total, 0.5), where=total > 0))


def objective(p: ArrayLike, q: ArrayLike, discriminator: ArrayLike) -> Array:
    """E_p log D + E_q log(1 - D)."""
    (first, second), d = _laws(p, q), np.asarray(discriminator, dtype=np.float64)
    _require_same_outcomes(p=first, discriminator=d)
    return np.asarray(np.sum(xlogy(first, d) + xlog1py(second, -d), axis=-1))


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> Array:
    """The divergence in nats."""
    first, second = _laws(p, q)
    total = first + second
    apart = (rel_entr(2 * first, total) + rel_entr(2 * second, total)) / 2
    # For nearly equal probabilities those two terms cancel, and this form keeps the digits.
    is_close = np.abs(first - second) < total / 2
    gap = np.divide(first - second, total, out=np.zeros_like(total), where=is_close)
    close = total * (gap * np.arctanh(gap) + np.log1p(-(gap**2)) / 2)
    return np.asarray(np.sum(np.where(is_close, close, apart), axis=-1) / 2)


def _joint_and_product(summaries: ArrayLike) -> tuple[Array, Array]:
    """p(H, s) and p(H) p(s), when equally likely graphs have these summaries."""
    _, cell = np.unique(np.asarray(summaries), axis=0, return_inverse=True)
    if cell.size == 0:
        raise ValueError("summaries must hold at least one graph's summary")
    joint = np.eye(cell.max() + 1)[cell.ravel()] / cell.size
    return joint.ravel(), np.outer(joint.sum(axis=1), joint.sum(axis=0)).ravel()


def error_rate(summaries: ArrayLike) -> float:
    """The least error in telling a graph with its own summary from one with a random summary."""
    return float(np.minimum(*_joint_and_product(summaries)).sum() / 2)


def mutual_information(summaries: ArrayLike) -> float:
    """MI(H; s) in nats, when equally likely graphs have these summaries."""
    return float(rel_entr(*_joint_and_product(summaries)).sum())
