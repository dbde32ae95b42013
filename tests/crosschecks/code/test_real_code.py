"""Formulas as documentation prints them, and functions as libraries write them."""

import sys
from collections import namedtuple
from types import ModuleType

import numpy as np
import pytest
from scipy import special

VECTOR, VECTORS = r"x \in \mathbb{R}^n", r"u, v \in \mathbb{R}^n"
TENSORS = r"g \in \mathbb{R}^{B \times O \times T}, W \in \mathbb{R}^{O \times C}"
LABELS = [r"X \in \mathbb{R}^{N \times C}", r"y \in \{1, \dots, C\}^N"]
ENTROPY = r"\begin{cases} -x \log x & x > 0 \\ 0 & x = 0 \\ -\infty & \text{otherwise} \end{cases}"


class Leaky:
    def __init__(self, alpha, slope):
        self.alpha, self._slope = alpha, slope

    def forward(self, input):
        return np.maximum(input, self._slope * input)

    def __call__(self, *args, **kwargs):
        return self.forward(*args, **kwargs)


# formula, assumptions, a right function, a wrong one
ROWS = {
    "chain": ("f(x) = 2x = x + x", [], lambda x: 2 * x, lambda x: x * x),
    "named chain": (r"y = f(x) = \max(0, x)", [], lambda x: max(x, 0), abs),
    "proviso": (r"f(x) = \sqrt{x^2}, \quad x > 0", [], lambda x: x, lambda x: -x),
    "branches": (r"f &= x, \quad x \ge 0 \\ &= -x, \quad x < 0", [], abs, lambda x: x),
    "where": (r"y = z^2 \quad \text{where} \quad z = x + 1", [], lambda x: (x + 1) ** 2, np.square),
    "bare sum": (r"\sum (u - v)^2", [VECTORS], lambda u, v: (u - v) @ (u - v), lambda u, v: u @ v),
    "infinity": (ENTROPY, [], special.entr, lambda x: -special.xlogy(x, abs(x))),
    "wrong infinity": (ENTROPY, [], special.entr, lambda x: special.entr(x) if x >= 0 else np.inf),
    "moments": (
        r"y = \frac{x - \mathrm{E}[x]}{\sqrt{\mathrm{Var}[x] + \epsilon}} * \gamma",
        [VECTOR, r"\epsilon > 0", r"\gamma \in \mathbb{R}^n"],
        lambda x, eps, gamma: (x - x.mean()) / np.sqrt(x.var() + eps) * gamma,
        lambda x, eps, gamma: (x - x.mean()) / (x.std() + eps) * gamma,
    ),
    "batches": (r"\|x\|_1", [VECTOR], lambda x: abs(x).sum(1), lambda x: x.sum(1)),
    "bar": (r"x - \bar{x}", [VECTOR], lambda x: x - x.mean(), lambda x: x - np.median(x)),
    "labels": (
        r"l_n = -X_{n,y_n}",
        LABELS,
        lambda X, y: -X[np.arange(len(y)), y],
        lambda X, y: -X[0, y],
    ),
    "tensor": (
        r"d_{b,c,t} = \sum_{o=1}^O W_{o,c} g_{b,o,t}",
        [TENSORS],
        lambda g, W: np.einsum("bot,oc->bct", g, W),
        lambda g, W: np.einsum("bot,oc->btc", g, W),
    ),
    "whole tensor": (r"\tanh(g)", [TENSORS], lambda g: np.tanh(g), lambda g: np.tanh(g.T)),
    "object": (r"\max(x, \alpha x)", [], Leaky(0.1, 0.1), Leaky(0.1, 0.2)),
    "ufunc": (r"x - y^{1}", [], np.subtract, np.add),
    "arguments": ("f(a, b) = a - b", [], lambda p, q: p - q, lambda p, q: q - p),
    "degree": (
        "P_n(x) = x^n",
        [r"n \in \mathbb{N}", "|x| < 1"],
        lambda k, x: x**k,
        lambda k, x: x * k,
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_right_function_passes_and_the_wrong_one_fails(run, name):
    formula, assume, right, wrong = ROWS[name]
    result = run(formula, right, assume, points=100)
    assert result.verdict == "tested", result.reason
    assert run(formula, wrong, assume, points=100).verdict == "refuted"


def test_every_side_of_a_chain_is_compared(run):
    assert run("f(x) = 3x = x + x", lambda x: 2 * x).verdict == "refuted"
    assert run(r"f(x) = 3 \unknown x = x + x", lambda x: 2 * x).verdict == "open"
    assert "g" in run("f(x) = g(x) = x + x", lambda x: 2 * x).details["sides not compared"]


def test_a_letter_may_be_a_standard_function_but_nothing_is_refuted_so(run):
    formula, assume = "P_n(2x - 1)", [r"n \in \mathbb{N}", r"n \le 9", "0 < x < 1"]
    result = run(formula, special.eval_sh_legendre, assume, 50)
    assert (result.verdict, "Legendre" in result.inferred[-1]) == ("tested", True)
    assert run(formula, special.eval_legendre, assume, 50).verdict == "open"
    firm = [*assume, r"\text{standard LegendreP}"]
    assert run(formula, special.eval_legendre, firm, 50).verdict == "refuted"


ADAM = r"""
    m_t \leftarrow \beta_1 m_{t-1} + (1 - \beta_1) g_t \\
    v_t \leftarrow \beta_2 v_{t-1} + (1 - \beta_2) g_t^2 \\
    \widehat{m}_t \leftarrow m_t / (1 - \beta_1^t) \\
    \widehat{v}_t \leftarrow v_t / (1 - \beta_2^t) \\
    \theta_t \leftarrow \theta_{t-1} - \gamma \widehat{m}_t / (\sqrt{\widehat{v}_t} + \epsilon)
"""
RANGES = r"v \ge 0, \gamma, \epsilon > 0, 0 \le \beta_1 < 1, 0 \le \beta_2 < 1, t \in \mathbb{N}^+"


def adam(pack, stale=False):
    def step(theta, m, v, g, gamma, beta_1, beta_2, eps, t):
        new_m, new_v = beta_1 * m + (1 - beta_1) * g, beta_2 * v + (1 - beta_2) * g * g
        theta = theta - gamma * new_m / (1 - beta_1**t) / (np.sqrt(new_v / (1 - beta_2**t)) + eps)
        return pack(theta=theta, m=m if stale else new_m, v=new_v)

    return step


@pytest.mark.parametrize(
    ("pack", "returns", "assume"),
    [
        (dict, [], []),
        (namedtuple("State", "theta m v"), [], []),
        (lambda **state: tuple(state.values()), ["theta", "m", "v"], []),
        (dict, [], [r"\theta, m, v, g \in \mathbb{R}^n"]),
    ],
)
def test_a_step_with_state(run, pack, returns, assume):
    result = run(ADAM, adam(pack), [RANGES, *assume], 100, returns=returns)
    assert result.verdict == "tested", result.reason
    result = run(ADAM, adam(pack, stale=True), [RANGES, *assume], 100, returns=returns)
    assert result.counterexample.at["output"] == "m"


def test_which_lines_are_returned(run):
    assert run(ADAM, adam(lambda theta, m, v: theta), RANGES, 100).verdict == "tested"
    assert "returns=" in run(ADAM, adam(lambda theta, m, v: (theta, m, v)), RANGES).reason
    polar = [r"x = r \cos\phi", r"y = r \sin\phi"]
    assert run(polar, lambda r, phi: (r * np.cos(phi), r * np.sin(phi))).verdict == "tested"
    assert run(polar, lambda r, phi: (r * np.sin(phi), r * np.cos(phi))).verdict == "refuted"


def test_a_step_in_place_sees_the_new_value(run):
    def momentum(x, b, g, mu, in_order=True):
        old = b.copy()
        b[:] = mu * b + g
        x -= b if in_order else old

    lines, assume = r"b \gets \mu b + g; x \gets x - b", r"x, b, g \in \mathbb{R}^n"
    assert run(lines, momentum, assume, 100).verdict == "tested"
    late = run(lines, lambda x, b, g, mu: momentum(x, b, g, mu, False), assume, 100)
    assert late.counterexample.at["output"] == "x"


def test_a_gru_cell(run):
    lines = r"""\begin{array}{ll}
        r = \sigma(W_r x + U_r h) \\
        z = \sigma(W_z x + U_z h) \\
        n = \tanh(W_n x + r \odot (U_n h)) \\
        h' = (1 - z) \odot n + z \odot h
    \end{array}"""
    assume = [
        r"\sigma(a) := \frac{1}{1 + e^{-a}}",
        r"x \in \mathbb{R}^D, h \in \mathbb{R}^H",
        r"W_r, W_z, W_n \in \mathbb{R}^{H \times D}, U_r, U_z, U_n \in \mathbb{R}^{H \times H}",
    ]

    def cell(resets_first):
        def step(x, h, W_r, W_z, W_n, U_r, U_z, U_n):
            r, z = special.expit(W_r @ x + U_r @ h), special.expit(W_z @ x + U_z @ h)
            n = np.tanh(W_n @ x + (U_n @ (r * h) if resets_first else r * (U_n @ h)))
            return (1 - z) * n + z * h

        return step

    result = run(lines, cell(False), assume, 60)
    assert result.verdict == "tested", result.reason
    assert run(lines, cell(True), assume, 60).verdict == "refuted"


class Tensor:
    """As much of PyTorch's as a cross-check uses. Its functions refuse NumPy's arrays."""

    def __init__(self, values, dtype=None):
        self.values, self.dtype = np.asarray(values), dtype or f"torch.{values.dtype}"

    def to(self, dtype):
        exponent = np.frexp(self.values)[1] - 8
        return Tensor(np.ldexp(np.rint(np.ldexp(self.values, -exponent)), exponent), dtype)

    def float(self):
        return Tensor(self.values)

    def scaled(self, factor):
        product = Tensor(np.asarray(self.values * factor))
        return product.to(self.dtype) if "bfloat" in self.dtype else product

    def __array__(self, dtype=None, copy=None):
        if "bfloat" in self.dtype:
            raise TypeError("unsupported ScalarType")
        return self.values


@pytest.mark.parametrize("dtype", ["float64", "torch.bfloat16"])
def test_a_function_of_tensors_gets_tensors(run, monkeypatch, dtype):
    torch = ModuleType("torch")
    torch.from_numpy, torch.bfloat16 = Tensor, "torch.bfloat16"
    monkeypatch.setitem(sys.modules, "torch", torch)
    result = run("3 x", lambda x: x.scaled(3), dtype=dtype)
    assert (result.verdict, result.details["arrays"]) == ("tested", "torch")
    assert dtype.removeprefix("torch.") in result.details["tolerance"]
    result = run("3 x", lambda x: x.scaled(4), dtype=dtype)
    assert "torch.tensor(" in result.details["reproduce"]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize(("library", "module"), [("torch", "nn.functional"), ("jax", "nn")])
def test_the_real_frameworks(run, library, module, dtype):
    pytest.importorskip(library, reason=f"{library} is not a dependency")
    functions = pytest.importorskip(f"{library}.{module}")
    result = run(r"\frac{x}{1 + e^{-x}}", functions.silu, dtype=dtype)
    assert (result.verdict, result.details["arrays"]) == ("tested", library)
    assert run(r"\frac{x}{1 + e^{x}}", functions.silu, dtype=dtype).verdict == "refuted"
