"""Each claim is stated for its model's whole range of parameters, and for no impossible ones.

A claim under a mistyped assumption stays true, of less than its source says.
"""

from fractions import Fraction
from importlib import import_module

from lemmata import for_each
from lemmata.core import ZERO, Claim, rewrite
from lemmata.core.latex import to_latex
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import rational

TINY = Fraction(1, 1000)
RATES = r"P_{01} P_{11} Q_{01} Q_{11} \mu_{1} \nu_{1} x"
# For each module: the symbols that range over (0, 1) at least, and the least value of some others.
MODULES = {
    "temporal.divergence": (RATES, {"p_{01}": TINY, "q_{01}": TINY}),
    "temporal.likelihood": (RATES + " f g", {"T": 2}),
    "temporal.modularity": (RATES, {"T": 2, "K": 2}),
    "temporal.oracle": (RATES + r" \rho \omega", {"K": 2}),
    "temporal.rates": (RATES + r" \pi_{1} p \epsilon", {"T": 2, "n": 2, "t": 1}),
    "temporal.sparse_limit": (RATES + " p", {}),
    "temporal.variational": (
        r"\alpha \pi_{11} \pi_{22} \tau u_{1} u_{2} v_{1} v_{2} p m_{11} m_{21} m_{31}",
        {},
    ),
    "vamp.conditioning": ("", {}),
    "vamp.denoisers": (r"\rho", {}),
    "vamp.gram": ("", {"N": 2}),
    "ggd.jensen_shannon": ("x", {"a": TINY, "b": TINY}),
    "ggd.optimality": ("D", {"a": TINY, "b": TINY}),
    "ggd.reduction": ("t u", {}),
    "ggd.summary": ("a", {"x": TINY}),
    "factor_graph.inference": (r"\phi", {}),
    "factor_graph.learning": ("", {"t": 0, "T": 0}),
    "pfsa.composition": ("p q", {}),
    "pfsa.dependence": ("p r s c f", {"H": TINY}),
}
# Where the range is not a box of probabilities: points just inside it, and just outside.
EDGES = {
    "factor_graph.inference": (
        [{"q": 0.49, "r": 0.5, "a": 0.5, "w": 0.49}, {"y": 1, "n": 2}],
        [{"q": 0.51, "r": 0.5}, {"a": 0.5, "w": 0.51}],
    ),
    "factor_graph.learning": ([{"t": 1, "T": 2, "m": 1, "n": 2}], []),
    "ggd.summary": (
        [{"m": 1, "a": k, "w": k, "z": k} for k in (-1, 0, 1)] + [{"u": 1.41, "w": 1.41}],
        [{"a": -1.01}, {"u": 1.42}, {"w": 1.42}, {"m": 1, "z": -1.01}],
    ),
    "vamp.conditioning": ([{"s": 1, "N": 2}], []),
    "vamp.gram": ([{"m": 2, r"\tau": 2.01, "b": 2}], [{"m": 2, r"\tau": 0.12, "b": 0.5}]),
}
PREFIXES = {name: name for name in ("temporal", "vamp", "ggd", "pfsa")} | {"factor_graph": "fg"}
EXAMPLES = {
    "temporal-oracle-printed-lambda",
    "temporal-oracle-binary-relaxation/unconditional",
    "temporal-weights-may-be-negative",
}
"""These speak of a part of the range on purpose."""


def claims_in(value):
    if isinstance(value, list):
        return [claim for member in value for claim in claims_in(member)]
    if type(value).__name__ == "Derivation":
        return claims_in(value.items())
    return [value] if isinstance(value, Claim) and "/gap" not in value.header.id else []


def bounds_of(claim):
    """The inequalities that it assumes, with each entry of a sequence named by the sequence."""
    bounds = (c for c in claim.assumptions if c.op in ("lt", "le", "gt", "ge"))
    return [rewrite(c, lambda node: node.args[0] if node.op == "index" else node) for c in bounds]


def outcomes(bounds, point):
    """Whether each bound holds, of those that the point decides."""
    values = {name: rational(Fraction(value)) for name, value in point.items()}
    return Program([bound for bound in bounds if bound.free <= point.keys()]).run(values)


def covers_the_range(name):
    """Each assumed bound holds at both ends of the model's range, and fails past a probability of
    1 or past another edge of the model."""
    shares, least = MODULES[name]
    lowest, highest, beyond = (dict.fromkeys(shares.split(), p) for p in (TINY, 1 - TINY, 1 + TINY))
    inside, outside = EDGES.get(name, ([], []))
    inside = [*inside, least | lowest, {key: value + 9 for key, value in least.items()} | highest]
    module = import_module(f"lemmata.derivations.{name}")
    claims = [c for c in claims_in(list(vars(module).values())) if c.header.id not in EXAMPLES]
    assert any(map(bounds_of, claims))
    for claim in (claim for claim in claims if claim.header.file == module.__file__):
        bounds = bounds_of(claim)
        for point in inside:
            assert all(outcomes(bounds, point)), f"{claim.header.id} leaves out {point}"
        for bound in (bound for bound in bounds if bound.op in ("lt", "le")):
            assert not any(outcomes([bound], beyond)), f"{claim.header.id}: {to_latex(bound)}"
        for point in outside:
            found = outcomes([bound for bound in bounds if bound.args[1] != ZERO], point)
            assert not (found and all(found)), f"{claim.header.id} takes in {point}"


scopes = [
    for_each(f"{prefix}-scope", [name for name in MODULES if name.startswith(source)])(
        covers_the_range
    )
    for source, prefix in PREFIXES.items()
]
