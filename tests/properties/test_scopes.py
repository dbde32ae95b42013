"""Each claim is stated for its model's whole range of parameters, and for no impossible ones.

A claim under a mistyped assumption stays true, of less than its source says.
"""

from fractions import Fraction
from importlib import import_module

from lemmata import for_each
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import rational
from lemmata.terms import Claim, rewrite
from lemmata.terms.latex import to_latex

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


def holds(condition, point):
    return Program([condition]).run({name: rational(value) for name, value in point.items()})[0]


def covers_the_range(name):
    """Each assumed bound holds at both ends of the model's range and fails past a probability of
    1; no assumed set names a value twice."""
    shares, least = MODULES[name]
    ends = [least | dict.fromkeys(shares.split(), value) for value in (TINY, 1 - TINY, 1 + TINY)]
    module = import_module(f"lemmata.derivations.{name}")
    bounds = {}
    for claim in claims_in(list(vars(module).values())):
        if claim.header.file != module.__file__ or claim.header.id in EXAMPLES:
            continue
        for condition in claim.assumptions:
            plain = rewrite(condition, lambda node: node.args[0] if node.op == "index" else node)
            if plain.op in ("lt", "le", "gt", "ge") and plain.free <= ends[0].keys():
                bounds[plain] = f"{claim.header.id} assumes {to_latex(condition)}"
            if plain.op == "in" and plain.args[1].op == "set":
                assert len(set(plain.args[1].args)) == len(plain.args[1].args), claim.header.id
    assert bounds
    for bound, text in bounds.items():
        assert holds(bound, ends[0]) and holds(bound, ends[1]), text
        if bound.op in ("lt", "le") and not bound.free.isdisjoint(shares.split()):
            assert not holds(bound, ends[2]), text


scopes = [
    for_each(f"{prefix}-scope", [name for name in MODULES if name.startswith(source)])(
        covers_the_range
    )
    for source, prefix in PREFIXES.items()
]
