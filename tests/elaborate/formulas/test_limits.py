"""Input past a limit, or mangled, is refused with a reason: no traceback and no hang."""

import pytest

from lemmata.core import Claim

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


def test_spans_never_point_into_another_text(read):
    steps = read(r"\frac{f(x + \Delta x) - f(x)}{\Delta x} \to f'(x) \text{= as } \Delta x \to 0")
    steps += read(r"x_n \to 0 = 0 \quad \text{as } n \to \infty")
    claims = [step for step in steps if isinstance(step, Claim)]
    assert claims
    for claim in claims:
        assert all(node.span[1] <= len(claim.text) for node in claim.statement.walk() if node.span)


def test_a_formula_cut_short_is_read_or_refused(read):
    whole = (
        r"\sum_{\substack{j=1 \\ j \ne i}}^n \left| \frac{\partial f}{\partial x_j}(x) \right|^2 "
        r"\overset{(a)}{\le} \mathbb{E}_{z \sim N(0, 1)}[z \mid z > 0], \quad k = 1, \dots, n"
    )
    for cut in range(len(whole)):
        for result in read(whole[:cut]) + read(whole[cut:]):
            assert isinstance(result, Claim) or (result.verdict == "open" and result.reason)
