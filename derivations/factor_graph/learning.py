"""The gradient of the likelihood, and whether following it comes to rest."""

from typing import Any

import sympy as sp

from lemmata import claim, derive

from ..gaps import with_gap
from .model import PAPER, Network, alpha, lam, log_likelihood

n, m, y = sp.symbols("n m y", integer=True, positive=True)
S, rest = sp.IndexedBase("S", real=True), sp.IndexedBase("r", real=True)
t, T = sp.symbols("t T", real=True)
mass = sp.exp(t * S[y] + rest[y])


def mean(labellings: Any) -> Any:
    return sp.Sum(S[y] * mass, (y, 1, labellings)) / sp.Sum(mass, (y, 1, labellings))


likelihood = sp.log(sp.Sum(mass, (y, 1, m))) - sp.log(sp.Sum(mass, (y, 1, n)))
gradient = (
    derive(
        "fg-gradient",
        sp.Derivative(likelihood, t),
        assume=[m <= n],
        source=PAPER + "(12) and (15)",
        note="t is one weight and S its statistic; r holds the other factors, with f frozen. The "
        "first m of the n labellings agree with the known labels.",
    )
    .step(lambda slope: slope.expr.diff(t), "differentiate")
    .conclude(mean(m) - mean(n), "clamped minus free")
)

PATH = Network(3, {(0, 1): sp.S.One, (1, 2): sp.S.One})
ALGORITHM = PAPER + "Algorithm 1"
ends_agree = log_likelihood(PATH.law(2, (0, 0, 0)), {0: 0, 2: 0})
on_path = derive(
    "fg-converges/path",
    ends_agree.subs({lam: 0, alpha: t / PATH.surplus(0, 1)}),
    note="A path of three nodes with the coupling t, whose ends have the same known label.",
).conclude(sp.log((sp.exp(2 * t) + 1) / (2 * (sp.exp(t) + 1) ** 2)))
ell = on_path.result
best_at_cap = sp.Le(ell, ell.subs(t, T), evaluate=False)
convergence = [
    with_gap(
        claim(
            "fg-converges",
            best_at_cap,
            assume=[t >= 0, t <= T],
            source=ALGORITHM,
            note="With the weight capped at T, the likelihood of the path has a maximiser: the "
            "cap.",
        ),
        0,
        {t: 0, T: 0},
    ),
    with_gap(
        claim(
            "fg-converges/unconditional",
            best_at_cap,
            assume=[t >= 0, T >= 0],
            source=ALGORITHM,
            note="Without a cap, a weight T is not the best. By the next two results, none is.",
            expected="hypothesis",
        ),
        sp.log(2 * sp.cosh(1) / (1 + sp.cosh(1))),
        {t: 1, T: 0},
    ),
    claim("fg-converges/supremum", sp.Limit(ell, t, sp.oo), -sp.log(2)),
    with_gap(
        claim("fg-converges/not-attained", sp.Lt(ell, -sp.log(2), evaluate=False)),
        -sp.log(1 + 1 / sp.cosh(t)),
    ),
    with_gap(
        claim(
            "fg-converges/concave",
            sp.Le(sp.Derivative(ell, t, 2), 0, evaluate=False),
            note="Nor is the likelihood concave. The paper does not claim that it is.",
            expected="control",
        ),
        sp.S.Half,
        {t: 0},
    ),
]
