"""Haar matrices, dense, matrix-free and conditioned, against what is derived of them."""

from functools import cache

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from lemmata.derivations.vamp import conditioning, gram
from lemmata.numerics import vamp
from numpy.testing import assert_allclose

from lemmata import for_all, statistical

seeds = st.integers(0, 2**32)
SIZE = 4
FOURTH = float(gram.kurtosis.subs(gram.d, SIZE)) / SIZE**2
HAAR_MOMENTS = [0, 0, 1 / SIZE, FOURTH, 1 / SIZE]
HAAR = (
    r"\mathbb{E}[(V_{11}, V_{44}, V_{11}^2, V_{11}^4, (V^2)_{11})] = "
    r"(0, 0, \tfrac14, \tfrac18, \tfrac14)"
)


def moments(V):
    first, last = np.eye(SIZE)[[0, -1]]
    column = V @ first
    return column[0], (V.T @ last)[-1], column[0] ** 2, column[0] ** 4, (V @ column)[0]


def redrawn(rng):
    """A fresh V given A = V B, for a Haar A: it is Haar again, and it forgets all but A."""
    V, B = vamp.haar(SIZE, seed=rng), np.ones((SIZE, 1))
    again = vamp.conditioned_haar(V @ B, B, seed=rng)
    return *moments(again), np.sum(V * again) / SIZE


laws = [
    statistical.mean(
        "vamp-always-gaussian/dense",
        lambda rng: moments(vamp.haar(SIZE, seed=rng)),
        HAAR_MOMENTS,
        samples=2000,
        effect=0.15,
        statement=HAAR,
    ),
    statistical.mean(
        "vamp-always-gaussian/matrix-free",
        lambda rng: moments(vamp.LazyHaar(SIZE, seed=rng)),
        HAAR_MOMENTS,
        samples=2000,
        effect=0.15,
        statement=HAAR,
    ),
    statistical.mean(
        "vamp-haar-conditioning",
        redrawn,
        [*HAAR_MOMENTS, 1 / SIZE],
        samples=1000,
        effect=0.25,
        statement=r"V \mid_{A = V B} \ \sim A (A^\top A)^{-1} B^\top + "
        r"U_{A^\perp} \tilde{V} U_{B^\perp}^\top",
        source="the notes on VAMP, (108)",
        note="A has full column rank. Moments of a 4 x 4 matrix redrawn by this formula.",
    ),
]


@for_all("vamp-isometry/code", st.integers(1, 70), seeds, examples=15)
def queries_reveal_one_orthogonal_matrix(size, seed):
    """The matrix-free V answers all queries, even nearly equal ones, as one orthogonal matrix."""
    rng = np.random.default_rng(seed)
    V = vamp.LazyHaar(size, seed=rng)
    x, nudge = rng.standard_normal((2, size))
    queries = [x, 3 * x, 0 * x, x + 1e-9 * nudge]
    answers = [V @ query for query in queries]
    back = V.T @ np.cos(answers[0])
    matrix = np.column_stack([V @ unit for unit in np.eye(size)])
    assert_allclose(matrix.T @ matrix, np.eye(size), atol=1e-12)
    assert_allclose(answers, queries @ matrix.T, atol=1e-11)
    assert_allclose(back, matrix.T @ np.cos(answers[0]), atol=1e-11)


def value(formula, **matrices):
    """A derived matrix formula at NumPy arrays."""
    return _compiled(formula, tuple(matrices))(*matrices.values())


@cache
def _compiled(formula, names):
    return sp.lambdify([getattr(conditioning, name) for name in names], formula, "numpy")


@for_all("vamp-haar-conditioning/code", st.integers(1, 4), st.integers(0, 4), seeds, examples=25)
def conditioned_matrix_meets_its_constraint(known, free, seed):
    """The conditioned matrix is orthogonal, maps B to A, and has the form (108)."""
    rng = np.random.default_rng(seed)
    size = known + free
    B = vamp.haar(size, seed=rng)[:, :known] @ (np.eye(known) + rng.random((known, known)) / 5)
    A = vamp.haar(size, seed=rng) @ B
    V = vamp.conditioned_haar(A, B, seed=rng)
    assert_allclose(V.T @ V, np.eye(size), atol=1e-10)
    assert_allclose(V @ B, A, atol=1e-10)
    U, T = vamp.complement(A), vamp.complement(B)
    assert_allclose(
        value(conditioning.conditioned, A=A, B=B, U=U, T=T, F=U.T @ V @ T), V, atol=1e-9
    )
    assert_allclose(value(conditioning.projection, A=A), np.eye(size) - U @ U.T, atol=1e-10)


STAGE = vamp.Stage(
    lambda x, w, gamma: np.cos(x) + w * x, lambda x, w, gamma: w - np.sin(x), np.cos, max
)


@for_all("vamp-split/code", st.integers(0, 2), seeds, examples=20)
def runs_split_as_derived(k, seed):
    """A run of (91) has A_k = V B_k, and its q_k splits into the parts (110) and (111)."""
    rng = np.random.default_rng(seed)
    V, (start, w) = vamp.haar(20, seed=rng), rng.standard_normal((2, 20))
    t = vamp.iterate(V, (STAGE, STAGE), (w, w), start=start, gamma=1, iterations=3)
    A, B = t.constraint(k)
    assert A.shape == (20, 2 * k + 1)
    assert_allclose(V @ B, A, atol=1e-10)
    U, T = vamp.complement(A), vamp.complement(B)
    given = {"A": A, "B": B, "U": U, "T": T, "F": U.T @ V @ T, "v": t.v[k]}
    derived = [value(part, **given) for part in (conditioning.determined, conditioning.random)]
    assert_allclose(vamp.split(A, B, t.v[k], t.q[k]), derived, atol=1e-8)
