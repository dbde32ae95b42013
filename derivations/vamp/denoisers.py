"""VAMP's two estimators, from their definitions, and whether Theorem 4 covers them."""

from typing import Any

import sympy as sp

from lemmata import claim, derive
from lemmata.notation import big_o, tends

from ..gaps import with_gap

r, x, q, xi, s, p, zeta, u = sp.symbols("r x q xi s p zeta u", real=True)
gamma, omega, v, t, h, rho = sp.symbols("gamma omega v t h rho", positive=True)
CONDITION_2, CONDITION_3 = (
    "the notes on VAMP, Theorem 4, condition 2",
    "the notes on VAMP, Theorem 4, condition 3",
)


def density(variance: Any) -> Any:
    return sp.exp(-(r**2) / (2 * variance)) / sp.sqrt(variance)


# r = x + N(0, 1 / gamma), where x is N(0, v) with probability rho and otherwise 0.
evidence = rho * density(v + 1 / gamma) + (1 - rho) * density(1 / gamma)
shrink = gamma * v / (1 + gamma * v)
prior_odds = sp.log(rho / (1 - rho)) - sp.log(1 + gamma * v) / 2
active = 1 / (1 + sp.exp(-prior_odds - gamma * shrink * r**2 / 2))

posterior_mean = derive(
    "vamp-denoiser", r + sp.log(evidence).diff(r) / gamma, assume=[rho < 1]
).step(active * shrink * r, "Tweedie's formula for the posterior mean")
slope = posterior_mean.result.diff(r)

soft = sp.Piecewise((r - t, r > t), (r + t, r < -t), (0, True))
jump = soft.diff(r).subs(r, t + u) - soft.diff(r).subs(r, t - u)
lipschitz_denoisers = [
    claim(
        "vamp-lipschitz-soft/jump",
        jump,
        1,
        assume=[u > 0, u < t],
        note="Of the derivative, across the threshold t.",
    ),
    claim(
        "vamp-lipschitz-soft",
        sp.Abs(slope) <= (3 + sp.Abs(prior_odds)) / 2,
        assume=[rho < 1],
        source=CONDITION_2,
        note="The Bernoulli-Gaussian denoiser is covered: this bound does not depend on r.",
    ),
    claim(
        "vamp-lipschitz-soft/derivative",
        sp.Abs(slope.diff(r)) <= sp.sqrt(gamma) * (3 + sp.Abs(prior_odds)) ** 2 / 2,
        assume=[rho < 1],
        source=CONDITION_2,
        note="Its derivative is Lipschitz too.",
    ),
    claim(
        "vamp-lipschitz-soft/unconditional",
        jump,
        big_o(u),
        assume=[tends(u, 0, "+")],
        source=CONDITION_2,
        note="The soft threshold's derivative jumps, so no Lipschitz constant serves.",
        expected="hypothesis",
    ),
]

# Along one singular vector: the error x of the estimate balances the noise xi, whose precision is
# omega, against the error q of the incoming message.
penalty = omega * (xi - s * x) ** 2 + gamma * (x - q) ** 2
linear_stage = (
    derive("vamp-lmmse", penalty)
    .solve(lambda e: e.diff(x), x, "minimise")
    .conclude((omega * s * xi + gamma * q) / (omega * s**2 + gamma))
)
f_q = linear_stage.result

change = f_q.subs({xi: 0, s: 0}) - f_q.subs({xi: 0, s: 1})
lipschitz_linear_stage = [
    claim("vamp-lipschitz-lmmse/change", change, omega * q / (omega + gamma)),
    claim(
        "vamp-lipschitz-lmmse",
        change,
        big_o(1),
        assume=[tends(q, sp.oo)],
        source=CONDITION_3,
        note="The notes do not apply the condition to VAMP's own f_q. The two points are 1 apart, "
        "so a Lipschitz f_q would keep this bounded.",
        expected="control",
    ),
    with_gap(
        claim(
            "vamp-lipschitz-lmmse/corrected",
            sp.Abs(f_q - f_q.subs({q: p, xi: zeta}))
            <= sp.Abs(q - p) + sp.sqrt(omega / gamma) * sp.Abs(xi - zeta) / 2,
            source=CONDITION_3,
            note="It is Lipschitz in q and xi, uniformly in s.",
        ),
        0,
        {omega: 1, gamma: 4, s: 2, xi: 3, zeta: 1, q: 1, p: 1},
        {s: 0, xi: 1, zeta: 1, q: 3, p: 1},
    ),
]
