import math
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import sympy as sp
from scipy import linalg, special

from lemmata import UsageError, claim, crosscheck
from lemmata.core import Settings
from lemmata.crosschecks.code import check as checks
from lemmata.crosschecks.code import directive_check

VECTOR = r"x \in \mathbb{R}^n"


def off_by(ulps):
    return lambda x: x + ulps * np.spacing(abs(x)) * (x != 0)


def test_closed_formulas_get_a_hundred_thousand_points(run):
    x, y = sp.symbols("x y", positive=True)
    on_arrays = run(sp.log(x) * y, lambda x, y: np.log(x) * y, points=None)
    assert (on_arrays.verdict, on_arrays.points) == ("tested", 100_000)
    assert "whole arrays" in on_arrays.method
    assert [plot.title for plot in on_arrays.figures] == ["Error against x", "Error against y"]
    on_numbers = run(sp.sqrt(x), lambda x: math.sqrt(x), points=None)
    assert (on_numbers.points, "one point" in on_numbers.method) == (100_000, True)


def test_the_tolerance_is_a_thousand_ulp_on_the_answer_and_on_each_input(run):
    assert run("x", off_by(1990), ["1 < x < 1.9"]).verdict == "tested"
    assert run("x", off_by(2010), ["1 < x < 1.9"]).verdict == "refuted"


def test_an_integer_input_does_not_move(run):
    assume = [r"x \in \mathbb{N}"]
    assert run("x", lambda x: off_by(990)(1.0 * x), assume).verdict == "tested"
    assert run("x", lambda x: off_by(1010)(1.0 * x), assume).verdict == "refuted"


def test_the_tolerance_follows_the_float_type(run):
    assert run("e^x", lambda x: np.exp(np.float32(x))).verdict == "tested"
    assert run("e^x - 1", np.expm1, dtype=np.float32).verdict == "tested"
    assert run("e^x - 1", lambda x: np.exp(x) - 1, dtype=np.float32).details["fault"]
    assert run("x", lambda x: np.float16(x)).verdict == "tested"
    assert run("x", lambda x: np.float16(1.05 * x)).verdict == "refuted"


def test_rtol_and_atol_override_the_default(run):
    assert run("x", lambda x: x * (1 + 1e-7), rtol=1e-6).verdict == "tested"
    assert run("x", off_by(100), rtol=1e-15).verdict == "refuted"
    assert run("e^x - 1", lambda x: np.exp(x) - 1, atol=1e-12).verdict == "tested"


def sigmoid_by_masks(x):
    out, right = np.empty_like(x), x > 0
    out[right] = 1 / (1 + np.exp(-x[right]))
    out[~right] = np.exp(x[~right]) / (1 + np.exp(x[~right]))
    return out


class Tensor:
    def __init__(self, values, tracks_gradient=True):
        self.values, self.tracks_gradient = values, tracks_gradient

    def detach(self):
        return Tensor(self.values, False)

    def __array__(self, dtype=None, copy=None):
        assert not self.tracks_gradient
        return np.asarray(self.values)


STEP = r"\begin{cases} 0 & %s \\ 1 & \text{otherwise} \end{cases}"


@pytest.mark.parametrize(
    ("formula", "function", "assume"),
    [
        (r"\frac{1}{1 + e^{-x}}", sigmoid_by_masks, []),
        ("x^2", lambda x: np.array([v * v for v in x]), []),
        ("2 x", lambda x: np.multiply(x, 2, out=x), []),
        (r"\sin x", lambda x: Tensor(np.sin(x)), []),
        ("n!", lambda n: math.factorial(n), [r"n \in \mathbb{N}"]),
        (r"2 (\mu_q - x_0)", lambda *, mu_q, x0, scale=2: scale * (mu_q - x0), []),
        ("a(x + 1)", lambda a, x: a * (x + 1), []),
        (r"p(x \mid \lambda) = \lambda x", lambda x, lam: lam * x, []),
        ("d_i = a_{i+1} - a_i", np.diff, [r"a \in \mathbb{R}^n"]),
        ("k x", lambda k, x: sum(x for _ in range(k)), [r"k \in \{1, 2, 3\}"]),
        ("y_i = a_i b_i", lambda a, b: a * b, []),
        ("w_k = k / n", lambda n: np.arange(n) / n, [r"n \in \mathbb{N}", r"0 \le k \le n - 1"]),
        ("x", lambda x: abs(x), ["0 < a", "a < x"]),
        ("2 a^2 - 1", lambda a, b: a * a - b * b, ["a^2 + b^2 = 1"]),
        (
            r"\|Q x\|",
            lambda Q, x: np.linalg.norm(x),
            [r"Q \in \mathbb{R}^{n \times n}", r"Q^\top Q = I", VECTOR, r"n \le 3"],
        ),
        # Rounding alone decides these comparisons, and leaves this domain.
        (STEP % r"x \le 0.1", lambda x: x > 0.1, []),
        (STEP % r"x^2 + y^2 \le 1", lambda x, y: x * x + y * y > 1, []),
        (r"\lfloor x / 0.1 \rfloor", lambda x: np.floor(x / 0.1), []),
        (r"\sqrt{1 - x^2 - y^2}", lambda x, y: np.sqrt(1 - x * x - y * y), []),
    ],
)
def test_right_code_passes(run, formula, function, assume):
    result = run(formula, function, assume)
    assert result.verdict == "tested", result.reason


@pytest.mark.parametrize(
    ("formula", "function", "assume", "reason"),
    [
        ("x", lambda x: x, ["x > 1", "x < 0"], "no points"),
        (r"\sqrt{-1 - x^2}", lambda x: np.sqrt(-1 - x * x), [], "no points"),
        ("x + y", lambda x: x, [], "no parameter for y"),
        ("x + y", lambda x, y, z: x, [], "no symbol for z"),
        (r"\sum_{t=1}^T \sum_{i=1}^n x_i", lambda x: x.sum(), [VECTOR], "no parameter for T"),
        (r"\sum_{i=0}^{n-1} x_i", lambda x: x.sum(), [VECTOR], "count from 1"),
        ("1/2x", lambda x: 1 / (2 * x), [], "brackets"),
    ],
)
def test_what_cannot_be_checked_is_open(run, formula, function, assume, reason):
    result = run(formula, function, assume)
    assert result.verdict == "open"
    assert reason in result.reason


def test_a_finite_domain_counts_each_point_once(run):
    assume = [r"n \in \mathbb{N}", r"n \le 20"]
    assert run("n^2", lambda n: n * n, assume, points=None).points == 21


def test_an_improper_integral_is_estimated_twice_before_it_refutes(run):
    formula = r"\frac{1}{\sqrt{2 \pi}} \int_{-\infty}^x e^{-t^2/2} dt"
    assert run(formula, special.ndtr, ["|x| < 6"], points=20).verdict == "tested"
    result = run(formula, lambda x: special.ndtr(x / 2), ["|x| < 6"], points=20)
    assert (result.verdict, result.trusts) == ("refuted", ("python", "mpmath"))


def test_the_region_is_named_and_the_counterexample_replays():
    check = crosscheck("c", r"\log(1 + e^x)", lambda x: np.log1p(np.exp(x)))
    (result,) = check.run(Settings())
    assert 700 <= float(result.details["region"].removeprefix("x >= ")) < 1000
    (again,) = check.run(Settings(points=1, replay={"c": {"x": "712.5"}}))
    assert again.counterexample.at == {"x": "712.5"}


def test_the_line_of_python_reproduces_the_failure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spread.py").write_text("def f(x):\n    return (x * x).mean() - x.mean() * x[0]\n")
    formula = r"v = \frac1n \sum_{i=1}^n x_i^2 - (\frac1n \sum_{i=1}^n x_i)^2"
    monkeypatch.setattr(sys, "path", [*sys.path])
    stated = claim("spread", formula, assume=[VECTOR])
    (result,) = directive_check(stated, "spread.py:f", tmp_path).run(Settings(points=400))
    printed = subprocess.check_output(
        [sys.executable, "-c", result.details["reproduce"]], text=True
    )
    assert printed.strip() == result.counterexample.rhs
    assert directive_check(stated, "spread.py:g", tmp_path).run(Settings())[0].verdict == "error"


@pytest.mark.parametrize("function", [np.exp, lambda x: np.exp(x) * (1 + (abs(x - 0.7) < 2e-4))])
def test_parts_merge_to_the_result_of_one_run(function, monkeypatch):
    monkeypatch.setattr(checks, "_POINTS_IN_A_PART", 1000)
    check, settings = crosscheck("c", "e^x", function, assume="0 < x < 1"), Settings(points=4500)
    parts = [check.run_part(settings, k) for k in reversed(range(check.parts(settings)))][::-1]
    assert len(parts) == 5
    assert check.merge(settings, pickle.loads(pickle.dumps(parts))) == check.run(settings)


def test_memory_does_not_grow_with_the_points(run):
    def peak(points):
        tracemalloc.start()
        assert run("x^2", np.square, points=points).points == points
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(600_000) < 1.5 * peak(60_000)


def test_a_wrong_call_names_its_cause():
    with pytest.raises(UsageError, match="function to check"):
        crosscheck("c", "x", 3)
    with pytest.raises(UsageError, match="rtol"):
        crosscheck("c", "x", abs, rtol=-1)


def test_a_float_type_that_numpy_lacks_is_no_fault_of_the_code(run):
    class Brain:
        dtype = "float8_e4m3"

        def __array__(self, dtype=None, copy=None):
            raise TypeError

    result = run("2 x", lambda x: Brain())
    assert result.verdict == "open"
    assert "float8" in result.reason


def test_a_typing_slip_is_no_negative_control(run):
    assert run("x^2", lambda x: np.sqaure(x), expected="refuted").verdict == "open"
    assert run("x^2", lambda x: x, expected="refuted").verdict == "refuted"


def test_a_matrix_function_that_only_arb_computes(run):
    square = [r"A \in \mathbb{R}^{2 \times 2}", "|A_{ij}| < 1"]
    assert run("e^A", lambda A: linalg.expm(A), square, points=30, atol=1e-13).verdict == "tested"
    assert run("e^A", lambda A: np.exp(A), square, points=30).verdict == "refuted"


def test_a_complex_definite_matrix_is_not_taken_for_a_real_one(run):
    hermitian = [r"A \in \mathbb{C}^{n \times n}", r"A \succ 0", r"x \in \mathbb{C}^n"]
    assert run("A x", lambda A, x: A.T @ x, hermitian).verdict != "tested"
