"""The posterior, the Potts messages, and what the largest marginals give."""

from typing import Any

import sympy as sp

from lemmata import claim, derive, erratum

from ..gaps import with_gap
from .model import GUESSED, PAPER, Network, alpha, beta, chance, gamma, lam

n, y, z = sp.symbols("n y z", integer=True, positive=True)
u, s = sp.IndexedBase("u", real=True), sp.IndexedBase("s", real=True)
Z, Z_2 = sp.IndexedBase("Z", positive=True), sp.Symbol("Z_2", positive=True)
Z_1 = sp.Symbol("Z_1", positive=True)


def normalised(mass: Any) -> Any:
    return mass.subs(z, y) / sp.Sum(mass, (z, 1, n))


def bayes(normaliser: Any) -> Any:
    """Labelling z has the pair factors u_z and the node factors s_z."""
    return normalised(sp.exp(u[z]) / Z_1 * sp.exp(lam * s[z]) / normaliser)


log_linear = normalised(sp.exp(u[z] + lam * s[z]))
BAYES: dict[str, Any] = {"assume": [y <= n], "source": PAPER + "(3) to (7)"}
posterior = [
    claim("fg-posterior/total", sp.Sum(log_linear, (y, 1, n)), 1),
    claim("fg-posterior", bayes(Z_2), log_linear, note="Z_2 must not depend on Y.", **BAYES),
    claim(
        "fg-posterior/unconditional",
        bayes(Z[z]),
        log_linear,
        note="The normaliser of P(V | Y) depends on Y in general. (6) can serve as a definition.",
        **BAYES,
        expected="hypothesis",
    ),
]

a, w = sp.symbols("a w", positive=True)
EDGE = Network(2, {(0, 1): a})


def joint_and_product(guess: tuple[int, int] | None) -> tuple[Any, Any]:
    """Under the node factors alone: both nodes take label 0, jointly and as if independent."""
    law = {labels: mass.subs(alpha, 0) for labels, mass in EDGE.law(2, guess).items()}
    first, second = chance(law, lambda y: y[0] == 0), chance(law, lambda y: y[1] == 0)
    return chance(law, lambda y: y == (0, 0)), first * second


node_factor = [
    claim(
        "fg-node-factor",
        *joint_and_product((0, 1)),
        source=PAPER + "section 3.2, (11)",
        note="Single-variable factors leave the ends of an edge independent. They do so while the "
        f"labelling that f reads is frozen. {GUESSED}",
    ),
    with_gap(
        claim(
            "fg-node-factor/unconditional",
            *joint_and_product(None),
            source=PAPER + "section 3.2, (11)",
            note=f"If f reads the labelling that it scores, it couples neighbours. {GUESSED}",
            expected="hypothesis",
        ),
        sp.tanh(lam * a / 2) / 4,
    ),
]

J = sp.Symbol("J", real=True)
q, r = sp.symbols("q r", positive=True)
SENDER, RECEIVER = (q, r, 1 - q - r), (a, w, 1 - a - w)
OURS = "our O(K) form of the messages"


def sent(label: int) -> Any:
    return sum(sp.exp(J * int(label == c)) * mass for c, mass in enumerate(SENDER))


message = derive("fg-messages/sum", sent(0), source=OURS).conclude(1 + (sp.exp(J) - 1) * q)
overlap = sum(mine * theirs for mine, theirs in zip(SENDER, RECEIVER, strict=True))
pair_law: dict[Any, Any] = {
    (c, d): SENDER[c] * RECEIVER[d] * sp.exp(J * int(c == d)) for c in range(3) for d in range(3)
}
agreement = derive(
    "fg-messages/agreement",
    chance(pair_law, lambda y: y[0] == y[1]),
    assume=[q + r < 1, a + w < 1],
    source=OURS,
).conclude(sp.exp(J) * overlap / (1 + (sp.exp(J) - 1) * overlap))

TWENTIETHS = {(0, 0): 7, (0, 1): 1, (1, 0): 6, (1, 1): 6}
LAW: dict[Any, Any] = {labels: sp.Rational(count, 20) for labels, count in TWENTIETHS.items()}


is_a_law = claim("fg-map/law", sp.Add(*LAW.values(), evaluate=False), 1)


def likeliest(node: int) -> int:
    return max((0, 1), key=lambda label: chance(LAW, lambda y: y[node] == label))


marginals_give_the_mode = with_gap(
    erratum(
        "fg-map",
        LAW[likeliest(0), likeliest(1)],
        max(LAW.values()),
        source=PAPER + "section 3.4, (16)",
        note="The largest marginals need not give the best labelling. "
        "With P(00, 01, 10, 11) = (0.35, 0.05, 0.3, 0.3), they choose 10, "
        "and the mode is 00. Max-product finds the mode.",
    ),
    -sp.Rational(1, 20),
)

far = sp.Symbol("phi", positive=True)
CONSTRAINED = Network(3, {(0, 1): a}, {(0, 1): (w, far)}, {(0, 2): (w, far)})
clamped = {y: mass.subs(lam, 0) for y, mass in CONSTRAINED.law(2, (0, 0, 1)).items() if y[0] == 0}
both_broken = chance(clamped, lambda y: y[1] != y[0] == y[2])
soft = [
    claim(
        "fg-hard-soft",
        sp.Gt(both_broken, 0, evaluate=False),
        assume=[far < 1],
        source=PAPER + "section 3.4",
        note="With node 0 clamped, a must-link and a cannot-link on it can both fail at any finite "
        "weights. That labels always hold is checked on the code.",
    ),
    derive("fg-hard-soft/odds", both_broken, assume=[far < 1]).conclude(
        1 / (1 + sp.exp(alpha * a / 2 + beta * w * (1 - far))) / (1 + sp.exp(gamma * w * far))
    ),
]
