"""Input past a limit, or mangled, is refused with a reason: no traceback and no hang."""

import pytest

from lemmata.read.latex import Unreadable
from lemmata.terms import Claim, Result

DOUBLING = "".join(
    rf" ;; \mathrm{{f{k + 1}}}(x) := \mathrm{{f{k}}}(\mathrm{{f{k}}}(x))" for k in range(40)
)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("(" * 20_000 + "x" + ")" * 20_000 + " = x", "nested"),
        ("x^{" * 10_000 + "x" + "}" * 10_000 + " = x", "nested"),
        (r"\hat " * 5_000 + "x = x", "nested"),
        (r"\sqrt " * 5_000 + "x = x", "nested"),
        (r"\sin " * 5_000 + "x = x", "nested"),
        ("|" * 5_000 + "x = x", "nested"),
        ("x" + "/x" * 5_000 + " = x", "nested"),
        (r"\log x/(" * 28 + "x" + ")" * 28 + " = x", "nested"),
        (r"x > 0 \implies " * 1_000 + "x > 0", "relations"),
        ("9" * 5_000 + " = x", "digits"),
        ("x + " * 20_000 + "x = x", "longer"),
        (r"\mathrm{f40}(x) = x ;; \mathrm{f0}(x) := x x" + DOUBLING, "once expanded"),
        ("g(" * 40 + "x" + ")" * 40 + " = x ;; g(t) := t t", "once expanded"),
        ("a = 1 ;; a := b ;; b := a", "in terms of itself"),
        ("a(x) b(x) c(x) u(x) v(x) w(x) = 1", "function or a factor"),
    ],
    ids=range(15),
)
def test_refusals(read, written, reason):
    (result,) = read(written)
    assert result.verdict == "open"
    assert reason in result.reason
    assert len(result.reason) < 1_000


@pytest.mark.parametrize(
    "written",
    ["(" * 50 + "x" + ")" * 50 + " = x", "x + " * 3_000 + "x = x", "9^{9^{9^9}} = 1"],
    ids=range(3),
)
def test_large_but_within_the_limits(read, written):
    assert isinstance(read(written)[0], Claim)


MANGLED = []


@pytest.mark.parametrize("written", MANGLED)
def test_mangled_input(read, written):
    try:
        results = read(written)
    except Unreadable:
        return  # an assumption was refused
    assert all(isinstance(result, Claim | Result) for result in results)
