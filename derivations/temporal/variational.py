"""Variational EM: the bound for one node and three snapshots, its maximiser, and the M-step."""

from __future__ import annotations

from itertools import combinations, pairwise, product

import sympy as sp

from lemmata import claim, derive, erratum, external

from ..gaps import with_gap
from .model import K, at, i, k, n, notes

BLOCKS = (0, 1)
Law = list[sp.Expr]
VEM, M_STEP = notes("variational EM"), notes("the M-step")


def law(first: sp.Expr) -> Law:
    return [first, 1 - first]


def normalised(weights: Law) -> Law:
    return [weight / sum(weights) for weight in weights]


a, stay1, stay2, tau, u1, u2, v1, v2 = sp.symbols("alpha pi11 pi22 tau u1 u2 v1 v2", positive=True)
initial, transitions = law(a), [law(stay1), law(stay2)[::-1]]
evidence = [sp.symbols(f"e{t}1 e{t}2", positive=True) for t in (1, 2, 3)]
"""The likelihood of each snapshot in each block, with the other nodes' beliefs held fixed."""
start, moves = law(tau), [[law(u1), law(u2)], [law(v1), law(v2)]]
MODEL, BELIEFS = [s < 1 for s in (a, stay1, stay2)], [s < 1 for s in (tau, u1, u2, v1, v2)]

marginals = [start]
for move in moves:
    marginals.append([sum(marginals[-1][b] * move[b][c] for b in BLOCKS) for c in BLOCKS])


def path_probability(path: tuple[int, ...], first: Law, steps: list[list[Law]]) -> sp.Expr:
    factors = (step[b][c] for step, (b, c) in zip(steps, pairwise(path), strict=True))
    return first[path[0]] * sp.prod(factors)


def local(belief: Law, prior: Law, seen: Law) -> sp.Expr:
    return sum(belief[b] * (sp.log(prior[b] * seen[b]) - sp.log(belief[b])) for b in BLOCKS)


PATHS = list(product(BLOCKS, repeat=3))
J: sp.Expr = local(start, initial, evidence[0]) + sum(
    marginals[t][b] * local(moves[t][b], transitions[b], evidence[t + 1])
    for t, b in product(range(2), BLOCKS)
)


def log_weight(path: tuple[int, ...]) -> sp.Expr:
    seen = sp.prod(evidence[t][b] for t, b in enumerate(path))
    joint = path_probability(path, initial, [transitions] * 2) * seen
    return sp.log(joint) - sp.log(path_probability(path, start, moves))


definitions = [
    claim(
        f"temporal-marginal-recursion/{t}",
        sum(path_probability(path, start, moves) for path in PATHS if path[t] == 0),
        marginals[t][0],
        assume=BELIEFS,
        source=VEM,
    )
    for t in (1, 2)
] + [
    claim(
        "temporal-marginal-recursion/bound",
        sum(path_probability(path, start, moves) * log_weight(path) for path in PATHS),
        J,
        assume=[*MODEL, *BELIEFS],
        note="The bound by its definition, and in marginals.",
    )
]


def update(look_ahead: bool) -> dict[sp.Symbol, sp.Expr]:
    """The published product form or, looking ahead, the same with the backward factor."""
    future = [sp.S.One] * 2
    beliefs: dict[sp.Symbol, sp.Expr] = {}
    for seen, unknowns in ((evidence[2], (v1, v2)), (evidence[1], (u1, u2))):
        rows = [[row[c] * seen[c] * future[c] for c in BLOCKS] for row in transitions]
        beliefs |= {s: normalised(row)[0] for s, row in zip(unknowns, rows, strict=True)}
        future = [sum(row) for row in rows] if look_ahead else future
    return beliefs | {tau: normalised([initial[c] * evidence[0][c] * future[c] for c in BLOCKS])[0]}


PUBLISHED, EXACT = update(look_ahead=False), update(look_ahead=True)
# Two nodes that are always joined; the other is held in block 1.
EXAMPLE = at(
    {a: "1/2", stay1: "3/4", stay2: "3/4"}
    | {seen[b]: value for seen in evidence for b, value in enumerate(("3/4", "1/4"))}
)
fixed_point = [
    with_gap(
        erratum(
            "temporal-vem-fixed-point",
            J.diff(u1).xreplace(PUBLISHED),
            0,
            assume=EXAMPLE,
            source=VEM,
            note="At a maximiser this derivative of J vanishes. The notes call the product form "
            "unproved; before the last snapshot it is false.",
        ),
        3 * sp.log(sp.Rational(5, 3)) / 4,
    ),
    claim(
        "temporal-vem-fixed-point/corrected",
        J.diff(u1).xreplace(EXACT),
        0,
        assume=MODEL,
        note="With the backward factor: the likelihood of the later snapshots.",
    ),
    claim(
        "temporal-vem-fixed-point/example",
        sp.And(sp.Eq(PUBLISHED[u1], sp.Rational(9, 10)), sp.Eq(EXACT[u1], sp.Rational(15, 16))),
        assume=EXAMPLE,
    ),
    claim(
        "temporal-vem-not-monotone",
        sp.Lt(J.xreplace(PUBLISHED), J.xreplace(EXACT), evaluate=False),
        assume=EXAMPLE,
        source=VEM,
        note="From the maximiser, the published update lowers J.",
    ),
    claim(
        "temporal-vem-initial-approximate",
        sp.And(sp.Eq(PUBLISHED[tau], sp.Rational(3, 4)), sp.Eq(EXACT[tau], sp.Rational(6, 7))),
        assume=EXAMPLE,
        source=notes("the M-step, (iii)"),
        note="The published start, and the maximiser's.",
    ),
    claim("temporal-vem-initial-approximate/optimum", J.diff(tau).xreplace(EXACT), 0, assume=MODEL),
    external(
        "temporal-vem-citation",
        "It concerns what a paper that was not available says.",
        source=VEM,
    ),
]

m = [sp.symbols(f"m{node}1 m{node}2", positive=True) for node in (1, 2, 3)]


def log_phi(pair: tuple[int, int], blocks: tuple[int, int]) -> sp.Expr:
    """The log-probability of a pair's state, which is symmetric in the two blocks."""
    name = "".join(str(index + 1) for index in (*pair, *sorted(blocks)))
    return sp.Symbol(f"L{name}", real=True)


emission = sum(
    m[x][b] * m[y][c] * log_phi((x, y), (b, c))
    for x, y in combinations(range(3), 2)
    for b, c in product(BLOCKS, BLOCKS)
)
last_step: Law = [local(moves[1][b], transitions[b], evidence[2]) for b in BLOCKS]
gaps = [
    claim(
        "temporal-vem-derivative-gaps/1",
        sp.Derivative(emission, m[0][0]),
        sum(m[y][c] * log_phi((0, y), (0, c)) for y in (1, 2) for c in BLOCKS),
        source=VEM,
        note="The derivative sums over the other nodes and their blocks.",
    ),
    claim(
        "temporal-vem-derivative-gaps/2",
        sp.Derivative(-tau * sp.log(tau), tau),
        -sp.log(tau) - 1,
        source=VEM,
    ),
    claim(
        "temporal-vem-derivative-gaps/3",
        sp.Derivative(J, u1),
        tau
        * (local(moves[0][0], transitions[0], evidence[1]).diff(u1) + last_step[0] - last_step[1]),
        assume=[*MODEL, *BELIEFS],
        source=VEM,
        note="The last two terms come through the later marginals.",
    ),
]

weight, share = sp.IndexedBase("w", positive=True), sp.IndexedBase("q", positive=True)
w, q, multiplier = sp.symbols("w_l q_l mu", positive=True)
total = sp.Sum(weight[i], (i, 1, K))
ON_SIMPLEX = sp.Eq(sp.Sum(share[k], (k, 1, K)), 1)


def over_blocks(term: sp.Expr) -> sp.Expr:
    return sp.Sum(term.xreplace({w: weight[k], q: share[k]}), (k, 1, K))


def lagrange(id: str, term: sp.Expr, source: str, note: str) -> list[object]:
    """The sum of `term` over the blocks is largest, among laws q, where q is proportional to w."""
    stationary = derive(f"{id}/stationary", q, source=source).solve(
        (term - multiplier * q).diff(q), q, "the Lagrangian is stationary"
    )
    best = w / total
    return [
        stationary,
        claim(
            f"{id}/1",
            stationary.result / over_blocks(stationary.result),
            best,
            source=source,
            note="The constraint fixes the multiplier. " + note,
        ),
        claim(
            f"{id}/2",
            over_blocks(term) <= over_blocks(term.subs(q, best)),
            assume=ON_SIMPLEX,
            source=source,
            note="The stationary point is the maximum.",
        ),
    ]


surrogate = lagrange(
    "temporal-vem-local-surrogate",
    q * (sp.log(w) - sp.log(q)),
    VEM,
    "w is the prior transition times the evidence.",
)
transition_step = lagrange(
    "temporal-mstep-pi",
    w * sp.log(q),
    M_STEP,
    "w is a row of soft transition counts. The condition: the initial law is a free parameter.",
)

HARD_PATHS = [(0, 0), (0, 0), (0, 1), (0, 1), (1, 0), (1, 1)]
stationary_law = normalised([transitions[1][0], transitions[0][1]])
tied: sp.Expr = sum(
    sp.log(path_probability(path, stationary_law, [transitions])) for path in HARD_PATHS
)
COUNTED = at(
    {
        stay: sp.Rational(HARD_PATHS.count((b, b)), sum(path[0] == b for path in HARD_PATHS))
        for b, stay in enumerate((stay1, stay2))
    }
)
tied_start = with_gap(
    claim(
        "temporal-mstep-pi/unconditional",
        tied.diff(stay1),
        0,
        assume=COUNTED,
        source=M_STEP,
        note="If the initial law is the stationary one, the normalised counts are not a maximiser.",
        expected="hypothesis",
    ),
    2,
)

edges, gaps_seen, p = sp.symbols("E G p", positive=True)
A = sp.IndexedBase("A", real=True)
soft_counts = {
    edges: sp.Sum(weight[i] * A[i], (i, 1, n)),
    gaps_seen: sp.Sum(weight[i] * (1 - A[i]), (i, 1, n)),
}
edge_terms = edges * sp.log(p) + gaps_seen * sp.log(1 - p)
connectivity = derive("temporal-mstep-p/stationary", p, source=M_STEP).solve(
    edge_terms.diff(p), p, "E and G are the soft numbers of edges and of gaps"
)
connectivity_step = [
    claim(
        "temporal-mstep-p/1",
        connectivity.result.xreplace(soft_counts),
        soft_counts[edges] / sp.Sum(weight[i], (i, 1, n)),
        source=M_STEP,
        note="i runs over the times and the ordered pairs.",
    ),
    with_gap(
        claim(
            "temporal-mstep-p/2",
            edge_terms <= edge_terms.subs(p, connectivity.result),
            assume=p < 1,
            source=M_STEP,
        ),
        4 * sp.log(2) - 3 * sp.log(3),
        {edges: 1, gaps_seen: 3, p: "1/2"},
    ),
]

# Three nodes with beliefs m, and the estimate of p_11 under each reading of the indices.
joined = {pair: sp.Symbol(f"A{pair[0] + 1}{pair[1] + 1}") for pair in combinations(range(3), 2)}
pair_terms: sp.Expr = sum(
    m[x][0] * m[y][0] * edge_terms.subs({edges: state, gaps_seen: 1 - state})
    for (x, y), state in joined.items()
)


def score_at_frequency(*, second: int, loops: bool) -> sp.Expr:
    """The derivative of J at the soft frequency; `second` picks the second marginal's node."""
    pairs = [pair for pair in product(range(3), repeat=2) if loops or pair[0] != pair[1]]
    weights = {pair: m[pair[0]][0] * m[pair[second]][0] for pair in pairs}
    seen = sum(value * joined.get((min(pair), max(pair)), 0) for pair, value in weights.items())
    return pair_terms.diff(p).subs(p, seen / sum(weights.values()))


ONE_EDGE = [*at(dict(zip(joined.values(), (1, 0, 0), strict=True))), *(row[0] <= 1 for row in m)]
indices = [
    make(
        f"temporal-mstep-p-index{suffix}",
        score_at_frequency(second=second, loops=loops),
        0,
        assume=ONE_EDGE,
        source=notes("the M-step, remark on (ii)"),
        note=note,
    )
    for make, suffix, second, loops, note in (
        (claim, "", 1, False, None),
        (erratum, "/repeated-node", 0, False, "The book has node i twice, as the notes report."),
        (erratum, "/with-loops", 1, True, "The book includes i = j, as the notes report."),
    )
]
