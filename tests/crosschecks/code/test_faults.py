"""Pairs of a faulty and a right function, of the kinds that turn up in real libraries."""

import math

import numpy as np
import pytest
from scipy import special

from lemmata import crosscheck
from lemmata.core import Settings

WRONG, BROKEN, LOST = "wrong formula", "breakdown", "lost accuracy"
VECTOR, VECTORS = r"x \in \mathbb{R}^n", r"x, y \in \mathbb{R}^n"
SIMPLEX = [r"p \in \mathbb{R}^n", r"\sum_{i=1}^n p_i = 1"]
COVARIANCE = [r"\Sigma \in \mathbb{R}^{n \times n}", r"\Sigma \succ 0"]


def small_root(a, b, c):
    return 2 * c / (-b - np.sqrt(b * b - 4 * a * c))


def softmax(x):
    e = np.exp(x - x.max())
    return e / e.sum()


def softplus_with_a_gap(x):
    return x + np.log1p(np.exp(-x)) if x > 18 else np.log1p(np.exp(x)) if x < 18 else 0.0


def centre_in_place(x):
    x -= x.mean()
    return x


def angle(x, y):
    u, v = x / np.linalg.norm(x), y / np.linalg.norm(y)
    return 2 * np.arctan2(np.linalg.norm(u - v), np.linalg.norm(u + v))


# name: (formula, assumptions, right, faulty, the kind of fault)
PAIRS = {
    "logsumexp": (
        r"\log \sum_{i=1}^n e^{x_i}",
        [VECTOR, r"1 \le x_i \le 1000"],
        lambda x: x.max() + np.log(np.exp(x - x.max()).sum()),
        lambda x: np.log(np.exp(x).sum()),
        BROKEN,
    ),
    "softplus": (
        r"\log(1 + e^x)",
        [],
        lambda x: np.logaddexp(0, x),
        lambda x: np.log1p(np.exp(x)),
        BROKEN,
    ),
    "branch-gap": (r"\log(1 + e^x)", [], lambda x: np.logaddexp(0, x), softplus_with_a_gap, BROKEN),
    "entropy": (
        r"-\sum_{i=1}^n \begin{cases} p_i \log p_i & p_i > 0 \\ 0 & \text{otherwise} \end{cases}",
        [*SIMPLEX, r"p_i \ge 0"],
        lambda p: special.entr(p).sum(),
        lambda p: -(p * np.log(p)).sum(),
        BROKEN,
    ),
    "sinc": (
        r"\begin{cases} 1 & x = 0 \\ \frac{\sin x}{x} & \text{otherwise} \end{cases}",
        [],
        lambda x: np.sinc(x / np.pi),
        lambda x: np.sin(x) / x,
        BROKEN,
    ),
    "huber": (
        r"\begin{cases} r^2/2 & |r| \le \delta \\ "
        r"\delta (|r| - \delta/2) & |r| > \delta \end{cases}",
        [r"\delta > 0"],
        lambda r, delta: np.where(abs(r) <= delta, r * r / 2, delta * (abs(r) - delta / 2)),
        lambda r, delta: np.where(r <= delta, r * r / 2, delta * (abs(r) - delta / 2)),
        WRONG,
    ),
    "cosine-similarity": (
        r"\frac{x^\top y}{\|x\| \|y\|}",
        [VECTORS],
        lambda x, y: x @ y / (np.linalg.norm(x) * np.linalg.norm(y)),
        lambda x, y: x @ y / max(np.linalg.norm(x) * np.linalg.norm(y), 1e-8),
        BROKEN,
    ),
    "angle": (
        r"\arccos \frac{x^\top y}{\|x\| \|y\|}",
        [VECTORS, r"n \ge 2", r"1 \le x_i \le 9", r"1 \le y_i \le 9"],
        angle,
        lambda x, y: np.arccos(x @ y / (np.linalg.norm(x) * np.linalg.norm(y))),
        BROKEN,
    ),
    "normal-logpdf": (
        r"\log\left(\frac{1}{\sigma \sqrt{2\pi}} e^{-\frac{(x-\mu)^2}{2\sigma^2}}\right)",
        [r"\sigma > 0"],
        lambda x, mu, sigma: -(((x - mu) / sigma) ** 2) / 2 - np.log(sigma * np.sqrt(2 * np.pi)),
        lambda x, mu, sigma: np.log(
            np.exp(-(((x - mu) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))
        ),
        BROKEN,
    ),
    "kl": (
        r"\sum_{i=1}^n p_i \log \frac{p_i}{q_i}",
        [*SIMPLEX, r"q \in \mathbb{R}^n", r"\sum_{i=1}^n q_i = 1", "p_i > 0", "q_i > 0"],
        lambda p, q: np.sum(p * np.log(p / q)),
        lambda p, q: np.sum(q * np.log(q / p)),
        WRONG,
    ),
    "binomial": (
        r"\binom{n}{k}",
        [r"n, k \in \mathbb{N}", r"k \le n", r"n \le 100"],
        lambda n, k: math.comb(n, k),
        lambda n, k: np.prod(np.arange(n - k + 1, n + 1)) // np.prod(np.arange(1, k + 1)),
        BROKEN,
    ),
    "quadratic-root": (
        r"\frac{-b + \sqrt{b^2 - 4ac}}{2a}",
        ["a > 0", "b > 0", r"b^2 \ge 4 a c"],
        small_root,
        lambda a, b, c: (-b + np.sqrt(b * b - 4 * a * c)) / (2 * a),
        BROKEN,
    ),
    "off-by-one": (
        r"\sum_{k=0}^n x^k",
        ["0 < x < 2"],
        lambda x, n: sum(x**k for k in range(n + 1)),
        lambda x, n: sum(x**k for k in range(n)),
        WRONG,
    ),
    "ceiling": (
        r"\lceil n / k \rceil",
        [r"n, k \in \mathbb{N}", r"k \ge 1"],
        lambda n, k: -(-n // k),
        lambda n, k: n // k + 1,
        WRONG,
    ),
    "ddof": (
        r"\frac{1}{n-1} \sum_{i=1}^n \left(x_i - \frac{1}{n} \sum_{j=1}^n x_j\right)^2",
        [VECTOR, r"n \ge 2"],
        lambda x: np.var(x, ddof=1),
        lambda x: np.var(x),
        WRONG,
    ),
    "softmax": (
        r"s_i = \frac{e^{x_i}}{\sum_{j=1}^n e^{x_j}}",
        [VECTOR],
        softmax,
        lambda x: np.exp(x) / np.exp(x).sum(),
        BROKEN,
    ),
    "transpose": (
        r"A x",
        [r"A \in \mathbb{R}^{m \times n}", VECTOR],
        lambda A, x: A @ x,
        lambda A, x: x @ A,
        WRONG,
    ),
    "mahalanobis": (
        r"x^\top \Sigma^{-1} x",
        [*COVARIANCE, VECTOR],
        lambda x, Sigma: x @ np.linalg.solve(Sigma, x),
        lambda x, Sigma: x @ (x / np.diag(Sigma)),
        WRONG,
    ),
    "log-determinant": (
        r"\log \det \Sigma",
        COVARIANCE,
        lambda Sigma: 2 * np.log(np.diag(np.linalg.cholesky(Sigma))).sum(),
        lambda Sigma: np.log(np.diag(np.linalg.cholesky(Sigma))).sum(),
        WRONG,
    ),
    "step": (
        r"\begin{cases} 1 & x \ge t \\ 0 & x < t \end{cases}",
        [],
        lambda x, t: x >= t,
        lambda x, t: x > t,
        BROKEN,
    ),
    "hypotenuse": (
        r"\sqrt{x^2 + y^2}",
        [r"0 \le x \le 10^{200}", r"0 \le y \le 10^{200}"],
        lambda x, y: np.hypot(x, y),
        lambda x, y: np.sqrt(x * x + y * y),
        BROKEN,
    ),
    "versine": (r"1 - \cos x", [], lambda x: 2 * np.sin(x / 2) ** 2, lambda x: 1 - np.cos(x), LOST),
    "short-constant": (
        r"\pi r^2",
        [],
        lambda r: np.pi * r**2,
        lambda r: 3.1415926536 * r**2,
        WRONG,
    ),
    "log-likelihood": (
        r"\log \prod_{i=1}^n p_i",
        [r"p \in \mathbb{R}^n", r"0 < p_i \le 1"],
        lambda p: np.log(p).sum(),
        lambda p: np.log(p.prod()),
        BROKEN,
    ),
    "running-sum": (
        r"s_i = \sum_{j=1}^i x_j",
        [VECTOR],
        lambda x: np.cumsum(x),
        lambda x: np.cumsum(x) - x,
        WRONG,
    ),
    "differences": (
        r"d_i = x_{i+1} - x_i",
        [VECTOR],
        lambda x: np.diff(x),
        lambda x: np.roll(x, -1) - x,
        WRONG,
    ),
    "in-place": (
        r"c_i = x_i - \frac{1}{n} \sum_{j=1}^n x_j",
        [VECTOR],
        centre_in_place,
        lambda x: x - np.median(x),
        WRONG,
    ),
    "cross-entropy": (
        r"-\log p_y",
        [*SIMPLEX, "p_i > 0"],
        lambda p, y: -np.log(p[y]),
        lambda p, y: -np.log2(p[y]),
        WRONG,
    ),
    "gradient": (
        r"\nabla_x \|A x\|^2",
        [r"A \in \mathbb{R}^{m \times n}", VECTOR],
        lambda A, x: 2 * A.T @ (A @ x),
        lambda A, x: A.T @ (A @ x),
        WRONG,
    ),
    "complex": (
        r"|z|^2 + z",
        [r"z \in \mathbb{C}"],
        lambda z: z * np.conj(z) + z,
        lambda z: z * z + z,
        WRONG,
    ),
}


NEED_MANY_POINTS = ("log-likelihood", "cosine-similarity", "quadratic-root", "branch-gap")


def judge(name, which, strict=False, **settings):
    formula, assume = PAIRS[name][:2]
    (result,) = crosscheck(name, formula, PAIRS[name][which], assume=assume, strict=strict).run(
        Settings(**settings)
    )
    return result


@pytest.mark.parametrize("name", PAIRS)
def test_the_right_function_passes(name):
    result = judge(name, 2, points=200, strict=True)
    assert result.verdict == "tested", result.reason


@pytest.mark.parametrize("name", PAIRS)
def test_the_faulty_function_is_reported(name):
    result = judge(name, 3, points=None if name in NEED_MANY_POINTS else 400)
    assert result.verdict == ("tested" if PAIRS[name][4] == LOST else "refuted"), result.reason
    assert result.details["fault"] == PAIRS[name][4]
