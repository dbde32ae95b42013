"""Formulas in docstrings are tied to their functions with no glue, and flagged with caution."""

import pytest

from lemmata.core import Settings, UsageError
from lemmata.review.docstrings import docstring_items

LIBRARY = r'''
import math

import numpy as np

calls = []


def mark(formula, comment="", lead="It is defined as", after=""):
    def decorate(function):
        function.__doc__ = f"{lead}\n\n{comment}\n\n.. math:: {formula}\n\n{after}"
        return function

    return decorate


def softplus(x, beta):
    r"""The softplus.

    .. math::

        f(x) = \frac{1}{\beta} \log(1 + e^{z})

    for :math:`\beta > 0`, where :math:`z = \beta x`.
    """
    return math.log1p(math.exp(beta * x)) / beta


def sigmoid(x):
    """Computes ``1 / (1 + exp(-x))``."""
    return 1 / (1 + math.exp(-x))


class Scale:
    r"""Applies

    .. math:: \text{Scale}(x) = \text{gain} * x
    """

    def __init__(self, gain=2.0):
        self.gain = gain

    def forward(self, input):
        return self.gain * input


@mark(r"f(x) = e^{-x^2}")
def slip(x):
    return math.exp(-x * x / 2)


@mark(r"f(x) = e^{-x^2}", lead="It is related to")
def relative(x):
    return math.exp(-x * x / 2)


@mark(r"f(x) = \|x\|_\infty")
def norm(x):
    return np.abs(x).sum()


@mark(r"f(x) = \sin x")
def other(x):
    return math.atan(x) + x


@mark(r"f(x) = \sin x", ".. audit: claim")
def asserted(x):
    return math.atan(x) + x


@mark(r"f(x) = \log(1 + e^x)", ".. audit: claim")
def overflows(x):
    return math.log1p(math.exp(x))


@mark(r"f(x) = \log(1 + e^x)", ".. audit: claim\n.. audit: assume x < 100")
def bounded(x):
    return math.log1p(math.exp(x))


@mark(r"f(x) = x + 1", ".. audit: skip writes a file")
def skipped(x):
    calls.append(x)


@mark(r"f(x) = x + y + z", ".. audit: claim")
def unbound(x):
    return x


@mark(r"f(x) = x", ".. audit: calim")
def mistyped(x):
    return x


@mark(r"f(x) = x", "A paragraph\n.. audit: claim")
def misplaced(x):
    return x
'''
VERDICTS = {
    "softplus": "tested",
    "sigmoid": "tested",
    "Scale": "tested",
    "slip": "suspect",
    "relative": "open",
    "norm": "open",
    "other": "open",
    "asserted": "refuted",
    "overflows": "refuted",
    "bounded": "tested",
    "skipped": "open",
    "unbound": "open",
    "mistyped": "error",
    "misplaced": "error",
}


def test_a_module(project):
    project.write("library.py", LIBRARY)
    assert project.lemmata("audit", "--docstrings", "library", "--jobs", "1") == 1
    assert project.verdicts() == {f"library.{name}": v for name, v in VERDICTS.items()}
    results = {id.removeprefix("library."): result for id, result in project.results().items()}
    findings = {name for name, result in results.items() if result["finding"]}
    assert findings == {"slip", "asserted", "overflows", "unbound", "mistyped", "misplaced"}
    assert {result["kind"] for result in results.values()} == {"code"}
    assert results["slip"]["fixes"][0]["verdict"] == "tested"
    source = (project.folder / "library.py").read_text().splitlines()
    assert r"\log(1 + e^{z})" in source[results["softplus"]["line"] - 1]


def test_the_configuration_and_pytest(project):
    project.write("library.py", LIBRARY)
    project.write(
        "pyproject.toml", "[tool.lemmata]\ndocstrings = ['library.slip', 'library.Scale']"
    )
    assert project.lemmata("audit", "--jobs", "1") == 1
    assert project.verdicts() == {"library.slip": "suspect", "library.Scale": "tested"}
    assert project.pytest() == 1
    assert "1 failed, 1 passed" in project.out


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("scipy.stats.chi2", "tested"),
        ("scipy.stats.betabinom", "tested"),
        ("scipy.stats.laplace_asymmetric", "tested"),
        ("scipy.special.kl_div", "tested"),
        ("scipy.special.eval_legendre", "tested"),
        ("scipy.spatial.distance.correlation", "tested"),
        ("scipy.signal.windows.kaiser", "tested"),
        ("scipy.special.betaincinv", "open"),
    ],
)
def test_scipy(name, verdict):
    (check,) = docstring_items(name)
    assert check.run(Settings())[0].verdict == verdict


def test_a_window_whose_length_is_off_by_one(monkeypatch):
    from scipy.signal import windows

    formula = r"w(n) = 0.42 - 0.5 \cos(2\pi n/M) + 0.08 \cos(4\pi n/M)"
    docstring = f"M : int\n\nIt is defined as\n\n.. math:: {formula}"
    monkeypatch.setattr(windows.blackman, "__doc__", docstring)
    (result,) = docstring_items("scipy.signal.windows.blackman")[0].run(Settings())
    assert (result.verdict, result.fixes[0].edit) == ("suspect", "write $M - 1$ for each $M$")


@pytest.mark.parametrize(
    ("name", "cause"), [("shlex", "no docstring"), ("no.such", "cannot import")]
)
def test_nothing_to_check_is_an_error(name, cause):
    with pytest.raises(UsageError, match=cause):
        docstring_items(name)
