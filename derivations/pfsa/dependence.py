"""Definition 22, Lemma 16, Theorem 7 and Figure 6: the coefficient of causal dependence."""

from collections.abc import Callable
from functools import cache
from operator import mul
from typing import Any

import sympy as sp
from flint import arb, fmpq

from lemmata import claim, derive, erratum
from lemmata.core import Diagram

from ..gaps import with_gap
from . import couples as c
from . import machines as m
from .couples import A, B, Couple, coefficient, entropy, enumerated_coefficient
from .enumeration import TEXT, diagram, fails, holds

p, r, s = sp.symbols("p r s", positive=True)
fidelity, flip = sp.symbols("c f", positive=True)
mean, whole = sp.symbols("E H", real=True)
ROUNDING = fmpq(1, 10**12)
FIDELITY, FLIP = sp.Rational(4, 5), sp.Rational(1, 10)


def below_one(*symbols: Any) -> list[Any]:
    return [symbol < 1 for symbol in symbols]


def binary_entropy(x: Any) -> Any:
    return -x * sp.log(x, 2) - (1 - x) * sp.log(1 - x, 2)


entropy_sign = [
    with_gap(
        erratum(
            "pfsa-entropy-sign",
            sum(u * sp.log(u, 2) for u in (p, 1 - p)) >= 0,
            assume=below_one(p),
            source=TEXT + "Definition 22 and (124)",
            note="The entropy is printed without its minus sign, and (124) needs it non-negative.",
        ),
        -binary_entropy(p),
    ),
    with_gap(
        claim("pfsa-entropy-sign/corrected", entropy((p, 1 - p)) >= 0, assume=below_one(p)),
        binary_entropy(p),
    ),
]

parity, outputs = m.binary(m.PARITY, (p, c.HALF)), ((r, 1 - r), (s, 1 - s))
following = c.driven(parity, m.LAST_SYMBOL, outputs)
gamma = c.lemma_16(parity, m.LAST_SYMBOL, outputs, c.symbol_law(following, B))
coin, certain = m.binary(((0, 0),), (c.HALF,)), ((1, 0), (0, 1))

gamma_formula = [
    claim(
        "pfsa-gamma-formula",
        gamma,
        enumerated_coefficient(following, A, 1),
        assume=below_one(p, r, s),
        source=TEXT + "Lemma 16",
        note="The source's past must determine the cross model's state. Here the source is the "
        "parity automaton and the cross model remembers its last symbol. The right side enumerates "
        "Definition 22 on the joint chain.",
    ),
    with_gap(
        claim(
            "pfsa-gamma-formula/unconditional",
            c.lemma_16(coin, m.PARITY, certain, c.symbol_law(c.exclusive_or(), B)),
            coefficient(c.exclusive_or(), A),
            source=TEXT + "Lemma 16",
            note="A is a fair coin, and B the XOR of the last A and the last B. The parity graph "
            "is a cross model with certain outputs, but no word of A tells its state.",
            expected="hypothesis",
        ),
        1,
    ),
]


def cross_models() -> list[tuple[m.Machine, m.Graph, list[c.Law]]]:
    """Sources of the census, read by small cross models with three output symbols."""
    third, eighth = fmpq(1, 3), fmpq(1, 8)
    uniform, skewed, sure = (third,) * 3, (eighth, 7 * eighth, fmpq(0)), tuple(map(fmpq, (0, 0, 1)))
    choices = [[uniform, skewed, sure], [skewed, skewed, skewed], [skewed, sure, skewed]]
    graphs = (m.LAST_SYMBOL, m.NO_TWO_ONES, ((0, 1), (0, 2), (0, 2)))
    return [(G, X, laws[: len(X)]) for G in m.census() for X in graphs for laws in choices]


def enclosed_coefficient(source: m.Machine, cross: m.Graph, laws: list[c.Law]) -> Any:
    """Lemma 16 as a ball, with the target's law taken from the two models."""
    masses = m.projected(m.closed(source, cross)[0], cross)
    law = tuple(sum(map(mul, masses, column)) for column in zip(*laws, strict=True))
    return c.lemma_16(source, cross, laws, law, lambda u: -sum(x * arb(x).log() for x in u if x))


def in_range(source: m.Machine, cross: m.Graph, laws: list[c.Law]) -> bool:
    """The coefficient lies between 0 and 1."""
    value = enclosed_coefficient(source, cross, laws)
    return bool(-ROUNDING < value < 1 + ROUNDING)


def zero_if_one_state(source: m.Machine, cross: m.Graph, laws: list[c.Law]) -> bool:
    """The coefficient is 0 exactly when all states of the cross model have the same output."""
    return bool(abs(enclosed_coefficient(source, cross, laws)) < ROUNDING) == (len(set(laws)) == 1)


gamma_range = [
    holds("pfsa-gamma-range", "Theorem 7(1)", in_range, cross_models),
    holds("pfsa-zero-one-state", "(128) to (130)", zero_if_one_state, cross_models),
    with_gap(
        claim(
            "pfsa-gamma-range/concavity",
            sp.Derivative(entropy((p, 1 - p)), p, 2) < 0,
            assume=below_one(p),
            note="Jensen's inequality and its case of equality need a strictly concave entropy.",
        ),
        -1 / (p * (1 - p) * sp.log(2)),
    ),
]

share = 1 - mean / whole
NON_NEGATIVITY, JENSEN = [whole > 0, mean >= 0], [whole > 0, mean <= whole]
SWAPPED = "E is the mean entropy of the cross-derivatives, and H the entropy of one symbol."
bounds_swapped = [
    with_gap(
        erratum(
            "pfsa-bounds-swapped/1",
            share >= 0,
            assume=NON_NEGATIVITY,
            source=TEXT + "(124)",
            note=f"Non-negativity gives the upper bound, not the lower. {SWAPPED}",
        ),
        -1,
        {mean: 1, whole: "1/2"},
    ),
    with_gap(
        erratum(
            "pfsa-bounds-swapped/2",
            share <= 1,
            assume=JENSEN,
            source=TEXT + "(127)",
            note=f"Jensen gives the lower bound, not the upper. {SWAPPED}",
        ),
        2,
        {mean: -1, whole: "1/2"},
    ),
    with_gap(
        claim("pfsa-bounds-swapped/corrected/1", share <= 1, assume=NON_NEGATIVITY), 0, {mean: 0}
    ),
    with_gap(claim("pfsa-bounds-swapped/corrected/2", share >= 0, assume=JENSEN), 0, {mean: whole}),
]

apart = c.independent(m.binary(m.NO_TWO_ONES, (p, 1)), m.binary(m.NO_TWO_ONES, (r, 1)))
indep_zero = claim(
    "pfsa-indep-zero",
    c.cross_derivatives(apart, A, 1)[1,][1][0],
    c.symbol_law(apart, B)[0],
    assume=below_one(p, r),
    source=TEXT + "Theorem 7(2), (132) and (133)",
    note="For two independent Markov chains, the cross-derivative after A has shown "
    "the symbol 1 is the law of B's symbol.",
)

figure_6 = [
    derive(
        "pfsa-figure-6/forward",
        coefficient(c.figure_6(fidelity), B),
        assume=below_one(fidelity),
        source=TEXT + "Figure 6",
    ).conclude(1 - binary_entropy(fidelity), "A copies B's last symbol with probability c"),
    claim(
        "pfsa-figure-6/1",
        sp.Lt(
            sp.Abs(coefficient(c.figure_6(FIDELITY), B) - sp.Rational("0.2781"), evaluate=False),
            sp.Rational("0.00005"),
            evaluate=False,
        ),
        source=TEXT + "Figure 6",
    ),
    claim(
        "pfsa-figure-6/2",
        coefficient(c.figure_6(fidelity), A),
        0,
        assume=below_one(fidelity),
        source=TEXT + "Figure 6",
    ),
]

echo_coefficient = derive(
    "pfsa-granger/echo",
    coefficient(c.echo(flip), B),
    assume=below_one(flip),
    source=TEXT + "Definition 22",
).conclude(
    1 - binary_entropy(2 * flip * (1 - flip)),
    "B only repeats A, which flips with probability f, and yet B's past predicts A",
)


@cache
def examples() -> dict[Couple, set[int]]:
    """Each with the streams whose past the other's rule reads."""
    markov = m.binary(m.LAST_SYMBOL, (sp.Rational(1, 4), sp.Rational(2, 3)))
    return {
        c.same_coin(): set(),
        c.figure_6(FIDELITY): {B},
        c.echo(FLIP): {A},
        c.exclusive_or(): {A},
        c.independent(markov, coin): set(),
    }


def directions() -> list[tuple[Couple, str]]:
    return [(pair, source) for pair in examples() for source in "AB"]


@cache
def is_zero(pair: Couple, source: int) -> bool:
    return bool(sp.expand_log(coefficient(pair, source)).expand() == 0)


def past_of(stream: int) -> Callable[..., Any]:
    return lambda words: words[stream][:-1]


def next_of(stream: int) -> Callable[..., Any]:
    return lambda words: words[stream][-1]


def zero_means_independent(pair: Couple) -> bool:
    """If both coefficients are 0, the two streams are independent."""
    streams = (lambda words: words[A]), (lambda words: words[B])
    return not (is_zero(pair, A) and is_zero(pair, B)) or c.is_independent(
        pair.three_steps, *streams
    )


def zero_means_unpredictable(pair: Couple, source: str) -> bool:
    """A coefficient is 0 just if the target's next symbol is independent of the source's past."""
    k = "AB".index(source)
    return is_zero(pair, k) == c.is_independent(pair.three_steps, next_of(1 - k), past_of(k))


def granger_causes(pair: Couple, source: int) -> bool:
    target = 1 - source
    return not c.is_independent(pair.three_steps, next_of(target), past_of(source), past_of(target))


def tests_granger(pair: Couple, source: str) -> bool:
    """A coefficient is positive exactly when the source's past adds to the target's own."""
    return is_zero(pair, "AB".index(source)) != granger_causes(pair, "AB".index(source))


def conditioning_finds_drivers(pair: Couple, source: str) -> bool:
    """Given its own past, a target depends on the source's past just if its rule reads that."""
    return granger_causes(pair, "AB".index(source)) == ("AB".index(source) in examples()[pair])


def lagged() -> list[Couple]:
    """Those whose two symbols are independent at each instant, given the hidden state."""
    return [pair for pair in examples() if all(w * z == x * y for w, x, y, z in pair.machine.rows)]


def draw(pair: Couple, *_: str) -> list[Diagram]:
    drawn = diagram(f"{pair} (labels: A's symbol, B's symbol | probability)", pair.machine)
    labels = [f"{c.SYMBOLS[k][A]}{c.SYMBOLS[k][B]} | {p}" for _, k, _, p in pair.machine.edges]
    edges = tuple((*edge[:2], label) for edge, label in zip(drawn.edges, labels, strict=True))
    return [Diagram(drawn.title, drawn.nodes, edges)]


LAGGED = r"\text{the two symbols of one instant are independent, given the hidden state}"
# The translation never mentions Granger causality. The comparison is ours.
GRANGER = "Definition 22, which we compare with Granger causality"
on_examples = [
    fails(
        "pfsa-zero-indep",
        "Theorem 7(2)",
        zero_means_independent,
        examples,
        draw,
        note="Both coefficients can be 0 for dependent streams, such as one coin seen twice.",
    ),
    fails(
        "pfsa-zero-indep/lagged",
        "Theorem 7(2)",
        zero_means_independent,
        lagged,
        draw,
        LAGGED,
        note="That happens also when the dependence is only between different instants.",
    ),
    holds("pfsa-zero-indep/corrected", "Theorem 7(2)", zero_means_unpredictable, directions),
    fails("pfsa-granger", GRANGER, tests_granger, directions, draw, expected="control"),
    holds("pfsa-granger/corrected", GRANGER, conditioning_finds_drivers, directions),
]
