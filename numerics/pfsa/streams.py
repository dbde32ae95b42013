"""Symbol streams, and the walk that a stream takes through a labelled graph."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

UNDEFINED = -1
"""In a table of transitions: the symbol never occurs in this state."""
MAX_ALPHABET = 2048


def _integers(stream: ArrayLike, name: str, alphabet: int | None = None) -> NDArray[Any]:
    """A string is a stream of its characters. Words and characters are numbered in sorted order."""
    values = np.asarray(list(stream) if isinstance(stream, str | bytes) else stream)
    if values.dtype.kind in "US" or (
        values.dtype.kind == "O" and all(isinstance(v, str) for v in values.flat)
    ):
        symbols, values = np.unique(values, return_inverse=True)
        if alphabet not in (None, len(symbols)):
            raise ValueError(f"{name} has {len(symbols)} of {alphabet} symbols, so number them")
    if values.ndim != 1 or values.size < 2:
        raise ValueError(
            f"{name} must be a sequence of at least 2 symbols, not of shape {values.shape}"
        )
    whole = values.dtype.kind == "f" and np.all(np.isfinite(values) & (values == np.round(values)))
    if not whole and values.dtype.kind not in "biu":
        raise ValueError(f"{name} must hold integers or strings: quantise a real signal first")
    return values


def as_symbols(stream: ArrayLike, name: str, alphabet: int | None = None) -> Integers:
    """A stream of strings, or of symbols that are already numbered from 0."""
    values, limit = _integers(stream, name, alphabet), alphabet or MAX_ALPHABET
    if values.min() < 0 or values.max() >= limit:
        raise ValueError(f"the symbols of {name} must lie between 0 and {limit - 1}")
    return values.astype(np.intp)


def renumbered(stream: ArrayLike, name: str) -> Integers:
    """A stream of any integers or strings, with its symbols numbered from 0 in increasing order."""
    symbols, numbers = np.unique(_integers(stream, name), return_inverse=True)
    if len(symbols) > MAX_ALPHABET:
        raise ValueError(
            f"{name} has {len(symbols)} different symbols; the limit is {MAX_ALPHABET}"
        )
    return numbers


def aligned(source: Integers, target: Integers, delay: int) -> tuple[Integers, Integers]:
    """Shift the target so that it is predicted from symbols at least `delay` steps before it."""
    if len(source) != len(target):
        raise ValueError(f"the streams differ in length: {len(source)} and {len(target)}")
    if not 0 <= delay < len(source):
        raise ValueError(f"delay must be at least 0 and less than the streams' length, not {delay}")
    if delay == 0:
        return np.append(source, 0), np.insert(target, 0, target[0])
    return source[: len(source) - delay + 1], target[delay - 1 :]


def walk(transitions: Integers, stream: Integers, start: int = 0) -> Integers:
    """The state before each symbol is read. No transition may be undefined."""
    if len(transitions) == 1:
        return np.zeros_like(stream)
    table, state = transitions.tolist(), start
    after = [state := table[state][symbol] for symbol in stream[:-1].tolist()]
    return np.array([start, *after], dtype=np.intp)


def contexts(stream: Integers, alphabet: int, depth: int) -> Integers:
    """The `depth` symbols before each position, as one number whose last digit is the latest."""
    codes = np.zeros_like(stream)
    for back in range(1, depth + 1):
        codes[back:] += stream[:-back] * alphabet ** (back - 1)
    return codes


def table_of(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Integers:
    """How often each pair (row, column) occurs."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def entropy(laws: ArrayLike) -> Floats:
    """The entropy in bits of each law along the last axis."""
    p = np.asarray(laws, dtype=np.float64)
    return np.asarray(-np.sum(p * np.log2(np.where(p > 0, p, 1.0)), axis=-1) + 0.0)


def normalised(counts: ArrayLike) -> Floats:
    """Each row over its sum. A row of zeros stays as it is."""
    weights = np.asarray(counts, dtype=np.float64)
    totals = weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1.0))
