"""Well-tested SciPy and NumPy functions pass against their formulas with no tolerance set."""

import mpmath
import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial import distance

from lemmata import crosscheck
from lemmata.core import Settings

VECTOR, VECTORS = r"x \in \mathbb{R}^n", r"u, v \in \mathbb{R}^n"
SQUARE = r"a \in \mathbb{R}^{n \times n}"

FUNCTIONS = {
    "expit": (special.expit, r"\frac{1}{1 + e^{-x}}", []),
    "log_expit": (special.log_expit, r"-\log(1 + e^{-x})", []),
    "logit": (special.logit, r"\log \frac{p}{1 - p}", ["0 < p < 1"]),
    "exprel": (special.exprel, r"\frac{e^x - 1}{x}", ["x < 700"]),
    "gammaln": (special.gammaln, r"\log \Gamma(x)", ["x > 0"]),
    "digamma": (special.digamma, r"\psi(x)", ["x > 0"]),
    "erf": (special.erf, r"\frac{2}{\sqrt{\pi}} \int_0^x e^{-t^2} dt", ["|x| < 10"]),
    "ndtr": (special.ndtr, r"\frac{1}{2} \operatorname{erfc}(-x / \sqrt{2})", []),
    "j1": (special.j1, r"J_1(x)", ["|x| < 500"]),
    "xlog1py": (special.xlog1py, r"x \log(1 + y)", []),
    "rel_entr": (special.rel_entr, r"x \log \frac{x}{y}", ["x, y > 0"]),
    "boxcox": (
        special.boxcox,
        r"\frac{x^\lambda - 1}{\lambda}",
        ["x > 0", r"|\lambda| < 5"],
    ),
    "logsumexp": (special.logsumexp, r"\log \sum_{i=1}^n e^{a_i}", []),
    "softmax": (special.softmax, r"s_i = \frac{e^{x_i}}{\sum_{j=1}^n e^{x_j}}", [VECTOR]),
    "norm.pdf": (stats.norm.pdf, r"\frac{e^{-x^2/2}}{\sqrt{2 \pi}}", []),
    "expon.cdf": (stats.expon.cdf, "1 - e^{-x}", ["x > 0"]),
    "pareto.sf": (stats.pareto.sf, "x^{-b}", ["x > 1", "b > 0"]),
    "burr.cdf": (stats.burr.cdf, "(1 + x^{-q})^{-p}", ["x > 1", "1 < p < 9", "1 < q < 9"]),
    "arctan2": (np.arctan2, r"\arctan(y / x)", ["x > 0"]),
    "gammainc": (
        special.gammainc,
        r"P(s, z) = \frac{\gamma(s, z)}{\Gamma(s)}",
        ["1 < s < 9", "1 < z < 9"],
    ),
    "euclidean": (distance.euclidean, r"\|u - v\|", [VECTORS]),
    "logaddexp": (np.logaddexp, r"\log(e^x + e^y)", []),
    "hypot": (np.hypot, r"\sqrt{x^2 + y^2}", []),
    "arcsinh": (np.arcsinh, r"\log(x + \sqrt{x^2 + 1})", []),
    "std": (np.std, r"\sqrt{\frac1n \sum_{i=1}^n (a_i - \frac1n \sum_{j=1}^n a_j)^2}", []),
    "polyval": (np.polyval, r"\sum_{k=0}^n p_k x^{n-k}", []),
    "det": (np.linalg.det, r"\det a", [SQUARE]),
    "inv": (np.linalg.inv, r"a^{-1}", [SQUARE]),
    "solve": (np.linalg.solve, r"a^{-1} b", [SQUARE, r"b \in \mathbb{R}^n"]),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_library_function_passes(name):
    function, formula, assume = FUNCTIONS[name]
    (result,) = crosscheck(name, formula, function, assume=assume, strict=True).run(
        Settings(points=100)
    )
    assert result.verdict == "tested", result.reason


def test_the_poisson_mass_of_scipy_is_refuted_only_where_mpmath_confirms_it():
    """SciPy exponentiates a difference of large logarithms, which costs it about 1e-12."""
    check = crosscheck(
        "poisson",
        r"\frac{\mu^k e^{-\mu}}{k!}",
        lambda k, mu: stats.poisson.pmf(k, mu),
        assume=["k = 1000", r"999.5 \le \mu \le 1000.5"],
        strict=True,
    )
    (result,) = check.run(Settings(points=100))
    mu = float(result.counterexample.at[r"\mu"]) if result.counterexample else 1000.0
    with mpmath.workdps(40):
        exact = mpmath.mpf(mu) ** 1000 * mpmath.exp(-mu) / mpmath.factorial(1000)
    is_off = abs(stats.poisson.pmf(1000, mu) - exact) > 1000 * np.spacing(float(exact))
    assert result.verdict == ("refuted" if is_off else "tested")
