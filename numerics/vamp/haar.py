"""Haar orthogonal matrices: dense, matrix-free, and conditioned on a linear constraint."""

from __future__ import annotations

import copy
from typing import Protocol

import numpy as np

from .arrays import Array, Seed, real_array, require_count

# A query whose new part is this small, relative to itself, lies in the span of the earlier ones.
_ROUNDING = 1e-13


class Operator(Protocol):
    """What the algorithms ask of V: `V @ x` and `V.T @ x`."""

    @property
    def T(self) -> Operator: ...

    def __matmul__(self, vector: Array, /) -> Array: ...


def haar(size: int, *, seed: Seed = 0) -> Array:
    """A dense matrix, uniform on the orthogonal group."""
    require_count("size", size)
    q, r = np.linalg.qr(np.random.default_rng(seed).standard_normal((size, size)))
    # LAPACK's choice of signs depends on the matrix, which would bias the law.
    return np.asarray(q * np.sign(np.diag(r)))


class _Basis:
    """Orthonormal vectors, kept as the rows of a buffer that grows."""

    def __init__(self, size: int) -> None:
        self.buffer = np.empty((min(size, 32), size))
        self.rows = self.buffer[:0]

    def append(self, vector: Array) -> None:
        count = len(self.rows)
        if count == len(self.buffer):
            self.buffer = np.empty((min(2 * count, len(vector)), len(vector)))
            self.buffer[:count] = self.rows
        self.buffer[count] = vector
        self.rows = self.buffer[: count + 1]

    def resolve(self, vector: Array) -> tuple[Array, Array]:
        """The vector's coordinates, and its part outside the span."""
        coordinates = self.rows @ vector
        rest = vector - coordinates @ self.rows
        if 2 * (rest @ rest) < vector @ vector:  # cancellation: project once more
            correction = self.rows @ rest
            coordinates += correction
            rest -= correction @ self.rows
        return coordinates, rest


class LazyHaar:
    """An exactly Haar matrix that is drawn only as far as `V @ x` and `V.T @ x` reveal it.

    Each query stores two vectors, and may depend on earlier answers. The matrix depends on the
    order of the queries as well as on the seed. The idea is Y. M. Lu's "Householder Dice".
    """

    def __init__(self, size: int, *, seed: Seed = 0) -> None:
        require_count("size", size)
        self.size = size
        self._random = np.random.default_rng(seed)
        self._inputs, self._outputs = _Basis(size), _Basis(size)

    @property
    def T(self) -> LazyHaar:
        view = copy.copy(self)
        view._inputs, view._outputs = self._outputs, self._inputs
        return view

    def __matmul__(self, vector: Array, /) -> Array:
        if np.shape(vector) != (self.size,):
            raise ValueError(f"expected {self.size} entries, not the shape {np.shape(vector)}")
        coordinates, rest = self._inputs.resolve(vector)
        known = coordinates @ self._outputs.rows
        length = np.linalg.norm(rest)
        if len(coordinates) == self.size or length <= _ROUNDING * np.linalg.norm(vector):
            return known
        _, image = self._outputs.resolve(self._random.standard_normal(self.size))
        image /= np.linalg.norm(image)
        self._inputs.append(rest / length)
        self._outputs.append(image)
        return known + length * image


def complement(A: Array) -> Array:
    """An orthonormal basis of the vectors orthogonal to the columns of A."""
    A = real_array("A", A, 2)
    if np.linalg.matrix_rank(A) < A.shape[1]:
        raise ValueError(f"the {A.shape[1]} columns must be linearly independent")
    return np.asarray(np.linalg.qr(A, mode="complete").Q[:, A.shape[1] :])


def conditioned_haar(A: Array, B: Array, *, seed: Seed = 0) -> Array:
    """A Haar matrix V given that A = V B: Lemma 4, equation (108)."""
    if A.shape != B.shape or not np.allclose(A.T @ A, B.T @ B, atol=1e-9 * np.sum(A * A)):
        raise ValueError("no orthogonal matrix maps B to A: their shapes or Gram matrices differ")
    left, right = complement(A), complement(B)
    known = np.linalg.pinv(A).T @ B.T
    free = left.shape[1]
    return np.asarray(known + left @ haar(free, seed=seed) @ right.T if free else known)


def split(A: Array, B: Array, v: Array, q: Array) -> tuple[Array, Array]:
    """The part of q = V^T v that A = V B determines, and the rest: equations (109) to (111)."""
    determined = B @ np.linalg.lstsq(A, v)[0]
    return determined, q - determined
