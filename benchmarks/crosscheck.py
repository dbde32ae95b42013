"""Points a second of a cross-check, beside Hypothesis with an mpmath oracle, in CPU time."""

import math
import time

import mpmath
import numpy as np
import sympy as sp
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lemmata import crosscheck
from lemmata.core import Settings

EXAMPLES, POINTS, ROUNDS = 1500, 100_000, 3


def log_density(m, x, mu, sigma):
    return -(((x - mu) / sigma) ** 2) / 2 - m.log(sigma * m.sqrt(2 * m.pi))


def call_price(m, s, k, r, v):
    d = (m.log(s / k) + r) / m.sqrt(v)
    return s / (1 + m.exp(-d)) + k * m.exp(-r) * m.sqrt(1 + d * d) + m.log(1 + v) * (s + k) / 2


def softplus(m, x):
    return m.log(1 + m.exp(x)) if m in (sp, mpmath) else m.log1p(m.exp(x))


CASES = {
    "normal log-density": (log_density, {"x": (-99, 99), "mu": (-99, 99), "sigma": (0.01, 99)}),
    "a price, 4 inputs": (call_price, {"s": (1, 99), "k": (1, 99), "r": (0, 1), "v": (0.1, 4)}),
    "softplus": (softplus, {"x": (-30, 30)}),
}


def bound_to(module, formula, names):
    """The formula as a user would write it with this module, with its own parameter names."""
    listed = ", ".join(names)
    return eval(f"lambda {listed}: formula(module, {listed})", locals())


def speed(work):
    """The best of a few rounds, so that imports are not counted on either side."""
    rates = []
    for _ in range(ROUNDS):
        start = time.process_time()
        rates.append(work() / (time.process_time() - start))
    return max(rates)


def with_hypothesis(formula, ranges):
    calls = 0

    @settings(
        max_examples=EXAMPLES, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.tuples(*(st.floats(*ends) for ends in ranges.values())))
    def agrees(point):
        nonlocal calls
        calls += 1
        with mpmath.workdps(30):
            oracle = formula(mpmath, *map(mpmath.mpf, point))
        assert math.isclose(formula(np, *point), oracle, rel_tol=1e-9, abs_tol=1e-9)

    agrees()
    return calls


def with_lemmata(formula, ranges, module):
    symbols = {name: sp.Symbol(name) for name in ranges}
    assume = [symbols[name] >= sp.Rational(str(low)) for name, (low, _) in ranges.items()]
    assume += [symbols[name] <= high for name, (_, high) in ranges.items()]
    function = bound_to(module, formula, ranges)
    check = crosscheck("speed", formula(sp, **symbols), function, assume=assume, points=POINTS)
    (result,) = check.run(Settings())
    assert result.verdict == "tested", result.reason
    assert ("whole arrays" in result.method) == (module is np)
    return result.points


def main():
    print(
        "| formula | Hypothesis, points/s | arrays (target 1,000x) | point by point (target 50x) |"
    )
    print("|---|---|---|---|")
    for name, case in CASES.items():
        base = speed(lambda case=case: with_hypothesis(*case))
        rates = [speed(lambda case=case, m=m: with_lemmata(*case, m)) for m in (np, math)]
        cells = " | ".join(f"{rate:,.0f} ({rate / base:,.0f}x)" for rate in rates)
        print(f"| {name} | {base:,.0f} | {cells} |")


if __name__ == "__main__":
    main()
