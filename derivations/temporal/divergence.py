"""Proposition 6.1: the Rényi divergence between the two chains, in the sparse limit."""

from __future__ import annotations

import sympy as sp

from lemmata import claim, derive, external
from lemmata.notation import big_o, tends

from ..gaps import with_gap
from .model import BITS, P11, PERSISTENCES, Q11, Chain, T, at, k, notes

u, v, rho = sp.symbols("u v rho", positive=True)
p01, q01 = sp.symbols("p01 q01", nonnegative=True)
ITEM_1 = notes("Proposition 6.1, item 1")
INSIDE, ACROSS = Chain(u * rho, p01 * rho, P11), Chain(v * rho, q01 * rho, Q11)


def lifetime(persistence: sp.Expr) -> sp.Expr:
    """The chance that an edge persists exactly k times."""
    return (1 - persistence) * persistence**k


g = sp.sqrt(P11 * Q11)
lifetime_overlap = sp.sqrt(1 - P11) * sp.sqrt(1 - Q11) * g**k
H2 = 1 - sp.sqrt((1 - P11) * (1 - Q11)) / (1 - g)
hellinger = (
    derive(
        "temporal-hellinger-geometric",
        sp.Sum((sp.sqrt(lifetime(P11)) - sp.sqrt(lifetime(Q11))) ** 2, (k, 0, sp.oo)) / 2,
        assume=PERSISTENCES,
        source=ITEM_1,
    )
    .step(1 - sp.Sum(lifetime_overlap, (k, 0, sp.oo)), "expand the square; each law sums to 1")
    .conclude(H2)
)

information = (sp.sqrt(p01) - sp.sqrt(q01)) ** 2 + 2 * sp.sqrt(p01 * q01) * H2
settled = sp.sqrt(p01 * q01) / (1 - g)
I_T = (
    (sp.sqrt(u) - sp.sqrt(v)) ** 2
    + (T - 1) * information
    + 2 * H2 * (sp.sqrt(u * v) - settled) * (1 - g ** (T - 1))
)

# The overlap of the two path laws, split by the last state; its total gives the divergence.
first_overlap = [sp.sqrt(INSIDE.first(a) * ACROSS.first(a)) for a in BITS]


def advance(overlap: list[sp.Expr]) -> list[sp.Expr]:
    return [
        sum(overlap[a] * sp.sqrt(INSIDE.step(a, b) * ACROSS.step(a, b)) for a in BITS) for b in BITS
    ]


def renyi(overlap: list[sp.Expr]) -> sp.Expr:
    return -2 * sp.log(sum(overlap))


def slope(expression: sp.Expr) -> sp.Expr:
    return expression.diff(rho).subs(rho, 0)


# To first order in rho, after T snapshots; the claims below prove this by induction on T.
on_edge = settled + (sp.sqrt(u * v) - settled) * g ** (T - 1)
overlap_at_T = [1 - rho * (I_T / 2 + on_edge), rho * on_edge]
BIRTHS = [p01 > 0, q01 > 0, *PERSISTENCES]
induction = [
    claim(
        f"temporal-renyi-leading-term/{name}-{state}",
        slope(derived[state]),
        slope(overlap_at_T[state]).subs(T, length),
        assume=BIRTHS,
    )
    for name, derived, length in (
        ("base", first_overlap, 1),
        ("step", advance(overlap_at_T), T + 1),
    )
    for state in BITS
]

leading_term = [
    claim(
        "temporal-renyi-leading-term",
        sp.Limit(slope(renyi(overlap_at_T)) / T, T, sp.oo),
        information,
        assume=BIRTHS,
        source=notes("Proposition 6.1, items 1 and 2"),
        note="The condition: T grows too.",
    ),
    claim(
        "temporal-renyi-leading-term/corrected",
        renyi(advance(first_overlap)),
        rho * I_T.subs(T, 2) + big_o(rho**2),
        assume=[tends(rho, 0, "+"), *BIRTHS],
        note="At T = 2, straight from the definition. The induction covers every T.",
    ),
    with_gap(
        claim(
            "temporal-renyi-leading-term/unconditional",
            I_T,
            T * information,
            assume=BIRTHS,
            source=notes("Proposition 6.1, items 1 and 2"),
            note="The list of conditions, called complete, allows a fixed T.",
            expected="hypothesis",
        ),
        (sp.sqrt(u) - sp.sqrt(v)) ** 2 - information,
        {T: 1},
    ),
]

DIFFERENT = sp.Or(sp.Ne(p01, q01), sp.Ne(P11, Q11))
NOT_BOTH_ONE = [P11 <= 1, Q11 <= 1, sp.Or(sp.Ne(P11, 1), sp.Ne(Q11, 1))]
conditions = [
    claim(
        "temporal-identifiability",
        sp.Gt(information, 0, evaluate=False),
        assume=[*BIRTHS, DIFFERENT],
        source=ITEM_1,
        note="The condition: both birth rates are positive.",
    ),
    with_gap(
        claim(
            "temporal-identifiability/unconditional",
            sp.Gt(information, 0, evaluate=False),
            assume=[*at({p01: 0, q01: 0}), *PERSISTENCES, DIFFERENT],
            source=ITEM_1,
            note="Both birth rates must be positive, which the notes leave unsaid.",
            expected="hypothesis",
        ),
        0,
    ),
    with_gap(
        claim(
            "temporal-nondegenerate",
            g < 1,
            assume=NOT_BOTH_ONE,
            source=ITEM_1,
            note="What the condition does rule out: a zero denominator in the Hellinger term.",
        ),
        -sp.S.Half,
        {P11: 1, Q11: "1/4"},
        {P11: "1/4", Q11: 1},
    ),
    with_gap(
        claim(
            "temporal-nondegenerate/unconditional",
            P11 < 1,
            assume=NOT_BOTH_ONE,
            source=ITEM_1,
            note="Edges that never vanish are still allowed in one of the chains.",
            expected="control",
        ),
        0,
        {P11: 1, Q11: "1/2"},
        {P11: 1, Q11: "1/100"},
    ),
    external(
        "temporal-recovery-thresholds",
        "A cited theorem about infinitely large graphs, which the notes do not prove.",
        source=notes("Proposition 6.1, (i) to (iii)"),
    ),
    external(
        "temporal-tstar-factor-k",
        "The figure was not available. The rule of the authors' plotting script is compared with "
        "(iii) in temporal-tstar-factor-k/script.",
        source=notes("Proposition 6.1, item 3"),
    ),
]
