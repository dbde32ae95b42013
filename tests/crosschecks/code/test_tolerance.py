"""Wrong code never passes, and rounding is never a fault."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import special
from scipy.signal import windows
from scipy.spatial import distance

VECTOR = r"x \in \mathbb{R}^n"
WINDOW = r"n, M \in \mathbb{N}, 2 \le M \le 40, n \le M - 1"
BLACKMAN = r"0.42 - 0.5 \cos(2\pi n/{0}) + 0.08 \cos(4\pi n/{0})"


def versine(x):
    return 1 - np.cos(x)


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({}, "tested"),
        ({"atol": 1e-30}, "tested"),
        ({"strict": True}, "refuted"),
        ({"rtol": 1e-9}, "refuted"),
        ({"expected": "refuted"}, "refuted"),
    ],
)
def test_lost_accuracy_is_a_warning_unless_more_is_asked(run, options, verdict):
    result = run(r"1 - \cos x", versine, **options)
    assert (result.verdict, result.details["fault"]) == (verdict, "lost accuracy")
    assert result.details["region"] in result.reason
    assert result.details["digits lost"] > 3


def test_the_configuration_makes_every_check_strict(project):
    check = r"crosscheck('c', r'1 - \cos x', lambda x: 1 - math.cos(x), points=300)"
    project.write("a.py", f"import math\nfrom lemmata import crosscheck\n{check}")
    assert project.lemmata("audit", "a.py") == 0
    project.write("pyproject.toml", "[tool.lemmata]\nstrict = true")
    assert project.lemmata("audit", "a.py") == 1


def test_the_search_goes_on_after_a_loss(run):
    def with_a_hole(x):
        return np.where((x > 700) & (x < 730), 5.0, versine(x))

    assert run(r"1 - \cos x", with_a_hole, points=20_000).details["fault"] == "breakdown"


@pytest.mark.parametrize(
    ("formula", "function", "assume", "fault"),
    [
        (r"\frac{1 - \cos x}{x^2}", lambda x: versine(x) / x**2, [], "breakdown"),
        ("n!", lambda n: special.factorial(n) * (n > 0), [r"n \in \mathbb{N}"], "wrong formula"),
        (r"\sqrt{x}", lambda x: np.sqrt(x) * (1 + 1e-5 * (30 < x < 90)), [], "breakdown"),
        ("|x|", lambda x: np.where(x < -4, -x * (1 + 1e-11), abs(x)), [], "wrong formula"),
        (r"\sin x", lambda x: float(np.sin(np.float32(x))), ["|x| < 9"], "wrong formula"),
        (r"\pi x", lambda x: np.float32(3.1416 * x), ["0.001 < x < 1000"], "wrong formula"),
    ],
)
def test_a_small_or_local_error_fails(run, formula, function, assume, fault):
    result = run(formula, function, assume, points=2000)
    assert (result.verdict, result.details["fault"]) == ("refuted", fault)


@pytest.mark.parametrize("options", [{"strict": True}, {"atol": 1e-9}, {"rtol": 1e-9}])
def test_rounding_at_a_root_is_no_fault(run, options):
    def blackman(n, M):
        return windows.blackman(M)[n]

    for result in (
        run(r"\sin(\pi x)", lambda x: np.sin(np.pi * x), **options),
        run(BLACKMAN.format("(M-1)"), blackman, WINDOW, **options),
    ):
        assert (result.verdict, result.details.get("fault")) == ("tested", None)


def test_a_wrong_formula_is_shown_where_the_error_is_plain(run):
    example = run(BLACKMAN.format("M"), lambda n, M: windows.blackman(M)[n], WINDOW).counterexample
    assert abs(float(example.lhs) - float(example.rhs)) > 0.01


def test_nan_fails_unless_the_formula_is_undefined_within_rounding(run):
    def near_ties(x, y):
        return np.where((abs(x) > 1e4) & (abs(x - y) < 1), np.nan, (x - y) / np.hypot(x - y, 1))

    result = run(r"\frac{x-y}{\sqrt{(x-y)^2+1}}", near_ties, dtype="float32", points=3000)
    assert (result.verdict, result.counterexample.rhs) == ("refuted", "nan")
    result = run(r"\sqrt{1 - x^2 - y^2}", lambda x, y: np.sqrt(1 - x * x - y * y))
    assert result.verdict == "tested"
    assert "undefined" in result.details["points left out"]


def relu_of_one(x):
    return x * 0 if np.any(x < 0) else x


def test_code_that_is_right_only_for_scalars_fails(run):
    result = run(r"\max(x, 0)", relu_of_one)
    assert result.verdict == "refuted"
    assert "elementwise=False" in result.reason
    call = result.details["reproduce"].rpartition("np.array(")[2]
    assert call.count(",") == 1
    assert run(r"\max(x, 0)", relu_of_one, elementwise=False).verdict == "tested"


def test_a_coarser_path_for_arrays_fails(run):
    def sine(x):
        return np.sin(x).astype(np.float32).astype(float) if np.ndim(x) else np.sin(x)

    assert run(r"\sin x", sine).details["fault"] == "wrong formula"


def test_large_integers_are_drawn_where_the_call_stays_cheap(run):
    def in_int64(a, b):
        return np.sqrt(np.prod(np.array([a, a, b, b])))

    naturals = r"a, b \in \mathbb{N}"
    assert run("a b", in_int64, naturals).details["fault"] == "breakdown"
    assert run("a^2 b^2", lambda a, b: a * a * b * b, naturals, points=2000).verdict == "tested"
    assert run("a b", lambda a, b: np.ones((a, b)).sum(), naturals).verdict == "tested"


def test_a_sum_that_sticks_in_half_precision_fails(run):
    def running(x):
        return np.cumsum(x, dtype=np.float16)[-1]

    def wide(x):
        return np.float16(x.sum(dtype=float))

    assume = [VECTOR, r"0 \le x_i \le 1"]
    assert run(r"\sum_i x_i", running, assume, 500, dtype="float16", rtol=0.05).verdict == "refuted"
    assert run(r"\sum_i x_i", wide, assume, 500, dtype="float16").verdict == "tested"


def test_half_precision_overflows(run):
    result = run("x^2/y", lambda x, y: x * x / y, dtype="float16", rtol=0.02)
    assert result.details["fault"] == "breakdown"


def test_a_huge_exponent_takes_little_memory():
    script = r"""
from scipy.spatial import distance
from lemmata import crosscheck
from lemmata.core import Settings
check = crosscheck("c", r"(\sum_i |u_i - v_i|^p)^{1/p}", distance.minkowski, assume=r"p \ge 1")
verdict = check.run(Settings(points=400))[0].verdict
# Unlike ru_maxrss, this peak is not inherited from the process that runs the tests.
print(verdict, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) < 500_000)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "refuted True\n"


def test_cancellation_between_large_inputs_is_only_lost_accuracy(run):
    formula = r"1 - \frac{u \cdot v}{\|u\| \|v\|}"
    assert run(formula, distance.cosine, r"u, v \in \mathbb{R}^n").verdict == "tested"
    result = run(r"\mathrm{Var}[x]", lambda x: np.mean(x * x) - np.mean(x) ** 2, VECTOR)
    assert (result.verdict, result.details["fault"]) == ("tested", "lost accuracy")


@pytest.mark.parametrize(("factor", "fault"), [(1, None), (1.001, "wrong formula")])
def test_a_threshold_that_is_slightly_off_is_a_wrong_formula(run, factor, fault):
    def huber(r, delta):
        return np.where(abs(r) <= factor * delta, r * r / 2, delta * (abs(r) - delta / 2))

    formula = r"\begin{cases} r^2/2 & |r| \le \delta \\ \delta (|r| - \delta/2) & \text{else}"
    assert run(formula + r"\end{cases}", huber, r"\delta > 0").details.get("fault") == fault


def test_numbers_where_the_formula_has_none_are_a_mismatch(run):
    vector = r"x \in \mathbb{R}^n"
    assert run(r"\log(-1 - x^2)", lambda x: np.log1p(x * x)).verdict == "refuted"
    assert run(r"\sum_{i=1}^n x_{i+1}", lambda x: x.sum(), vector).verdict == "refuted"
    assert run(r"\sum_{i=1}^{n^2} x_i", lambda x: x.sum(), vector).verdict == "refuted"
    assert run(r"\sqrt{x}", lambda x: np.sqrt(abs(x))).domain_gap
    assert not run(r"\sqrt{x}", lambda x: np.sqrt(np.maximum(x, 0))).domain_gap
    assert not run(r"\sqrt{x}", lambda x: np.sqrt(x)).domain_gap
