"""Letters to which some fields give a meaning of their own, unless an assumption speaks of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...core import IMAGINARY, ONE, PI, ZERO, Term, apply
from ...syntax.formulas.tokens import upright, word_of
from .. import conventions
from .facts import Formula, labelled

if TYPE_CHECKING:
    from .resolve import Resolver

_UNITS = (upright("j"), r"\jmath", r"\imath")
LETTERS = frozenset({"j", r"\gamma", *_UNITS})
_ANGLES = frozenset({r"\omega", r"\Omega", r"\theta", r"\phi", r"\varphi", r"\pi"})
_EULER = Term("const", (), "euler")


def _texts(r: Resolver) -> list[Term]:
    """The raw claims, and the definitions and equations that they may use."""
    bodies = (d.body for definitions in r.facts.definitions.values() for d in definitions)
    return [formula.term for formula in (*r.facts.claims, *bodies, *_equations_with_j(r))]


def _equations_with_j(r: Resolver) -> list[Formula]:
    r"""`z = e^{j\omega}` speaks of z, and only uses j."""
    return [
        c
        for c in r.facts.conditions
        if c.text and c.term.op == "eq" and any(_products_with_j(c.term, ""))
        if c.term.args[0].value not in conventions.POSITION  # k = 2j + 1
    ]


def _is_unspoken(r: Resolver, name: str) -> bool:
    if name in r.facts.definitions:
        return False
    if name == "j" or name in _UNITS:
        using = _equations_with_j(r) if name == "j" else r.facts.conditions
        return not any(name in c.term.free and c not in using for c in r.facts.conditions)
    return name not in r.facts.mentioned


def constant(r: Resolver, raw: Term) -> Term | None:
    """The engineers' j, and Euler's constant."""
    name, usage = raw.value, r.facts.usage
    if not _is_unspoken(r, name) or name in usage.subscripts | usage.sizes | usage.moving:
        return None
    if name not in r.constants and name == r"\gamma":
        r.constants[name] = _EULER if _may_be_euler(r) else None
    elif name not in r.constants:
        r.constants[name] = IMAGINARY if name in _UNITS or _is_imaginary_j(r) else None
    value = r.constants[name]
    return value.at(r.span(raw)) if value else None


def _may_be_euler(r: Resolver) -> bool:
    term = r.facts.claims[0].term
    usual = term.has("digamma", "polygamma", "zeta") or (
        term.has("log", "gamma") and term.has("sum", "integral", "limit", "subs", "expect")
    )
    once = sum(node.op == "sym" and node.value == r"\gamma" for node in term.walk()) == 1
    doubt = r"\gamma may be Euler's constant (write \gamma_{\mathrm{E}}) or any number"
    return usual and once and r.reading.other_way(doubt, r"\gamma \in \mathbb{R}")


def _is_imaginary_j(r: Resolver) -> bool:
    texts = _texts(r)
    if "i" in r.facts.usage.variables or any(IMAGINARY in term.walk() for term in texts):
        return False
    uses = [found for term in texts for found in _products_with_j(term, "")]
    if not uses or any(place in ("sin", "cos", "power") for _, place in uses):
        return False
    for product, place in uses:
        angles = {name.partition("_")[0] for name in product.free} & _ANGLES
        if product.has("sin") or r"\omega" in angles or (angles and place == "exp"):
            return True
    doubt = "j may be the imaginary unit or any number"
    claim = r.facts.claims[0].term
    is_real = claim.has("floor", "ceil", "max", "min", "mod", "factorial", "binomial", "sqrt")
    return claim.op == "eq" and not is_real and r.reading.other_way(doubt, r"j := \sqrt{-1}")


def _products_with_j(term: Term, place: str) -> Iterator[tuple[Term, str]]:
    """Each product that has j as a factor, with the innermost function round it."""
    if "j" not in term.free:
        return
    if term.op == "mul" and any(factor.value == "j" and not factor.args for factor in term.args):
        yield term, place
    for position, child in enumerate(term.args):
        inner = term.op if term.op in ("sin", "cos", "exp") else place
        if term.op == "pow" and position:
            inner = "exp" if term.args[0].value == "e" else "power"
        yield from _products_with_j(child, inner)


def is_signed_part(r: Resolver, plain: str, name: str) -> bool:
    """`x^+` is the positive part of x, the next iterate, or the score of a positive example."""
    stated, term = r.facts.stated, r.frame.formula.term
    is_near = plain in stated or plain in r.frame.values or plain in r.facts.definitions
    both = len({other for other in stated if other[:-2] == name[:-2] and other[-2:-1] in "+-"}) > 1
    if plain in r.facts.random:
        return True
    parts = {k for d in r.facts.definitions.get(plain, ()) for k in d.body.term.free}
    if name in parts or (name in r.facts.mentioned and plain in conventions.TOTAL):
        return False  # n := n_+ + n_-
    if is_near and (both or term.has("max", "min", "bars", "indicator", "cases", "expect")):
        return True
    doubt = rf"{name} may be a part of {plain} (write \max) or a symbol of its own"
    return r.reading.other_way(doubt, rf"{name} \in \mathbb{{R}}") != is_near


def may_be_conjugate(r: Resolver, plain: str, name: str) -> bool:
    """Whether to read the conjugate of a symbol that nobody declared complex, as that symbol."""
    facts = r.facts
    is_complex = plain == "z" or r.frame.formula.term.has("re", "im", "arg")
    if not (is_complex and plain in facts.stated and _is_unspoken(r, plain)):
        return False
    doubt = f"{name} may be the conjugate of {plain} or a symbol of its own"
    return r.reading.other_way(doubt, rf"{plain} \in \mathbb{{C}}")


def binomial(r: Resolver, raw: Term) -> Term | None:
    """`C_n^k`, which some write the other way up."""
    (letter, below, *more), above = raw.args[0].args, raw.args[1]
    if letter.value != "C" or more or not (above.free and _is_unspoken(r, "C")):
        return None
    if not conventions.TOTAL.among(below.free):
        return None
    if not r.reading.other_way(r"C_n^k may be a power or a binomial coefficient: write \binom"):
        return None
    pair = (above, below) if "n" in above.free - below.free else (below, above)
    return r.made("binomial", tuple(map(r.value, pair)), raw)


def function(r: Resolver, raw: Term, arguments: tuple[Term, ...]) -> Term | None:
    name = labelled(raw.args[0])
    if any(raw.value) or name in r.facts.functions or not _is_unspoken(r, name):
        return None
    found = _named(r, word_of(name) or name, arguments) or _lettered(r, name, arguments)
    return found.at(r.span(raw)) if found else None


def _named(r: Resolver, word: str, arguments: tuple[Term, ...]) -> Term | None:
    match word, arguments:
        case "clip" | "clamp", [x, low, high]:
            return apply("min", apply("max", x, low), high)
        case "lg", [x]:
            decimal = r.reading.other_way(r"\lg may have base 2 or 10: write \log_2 or \log_{10}")
            return apply("log", x) / apply("log", 10 if decimal else 2)
        case "sinc", [x]:
            doubt = r"sinc may be \sin(x)/x or \sin(\pi x)/(\pi x)"
            advice = r"\operatorname{sinc}(t) := \frac{\sin t}{t}"
            angle = PI * x if r.reading.other_way(doubt, advice) else x
            at_zero = apply("eq", x, ZERO)
            return apply("cases", at_zero, ONE, Term("true"), apply("sin", angle) / angle)
        case r"\sigma_{max}", [a] if r.shapes.of(a):
            return apply("norm", a, value="2")
        case "adj", [a] if r.shapes.of(a):
            return apply("det", a) * a**-ONE
    return None


def _lettered(r: Resolver, name: str, arguments: tuple[Term, ...]) -> Term | None:
    term = r.frame.formula.term

    def may_be(meaning: str, *advice: str) -> bool:
        return r.reading.other_way(f"{name} may be {meaning}, or any function", *advice)

    match name, arguments:
        case r"\delta", [a, b]:
            are_labels = all(x.op == "index" or x.value in conventions.INDEX for x in arguments)
            if are_labels or may_be(r"Kronecker's delta (write \mathbb{1}[a = b])"):
                return apply("indicator", apply("eq", a, b))
        case r"\delta", [n] if conventions.INTEGER.covers(n.free):
            if may_be(r"the unit impulse (write \mathbb{1}[n = 0])"):
                return apply("indicator", apply("eq", n, ZERO))
        case "C", [n, k] if may_be(r"a binomial coefficient (write \binom)"):
            return apply("binomial", n, k)
        case "W", [x] if may_be("Lambert's function", r"W(t) := \operatorname{LambertW}(t)"):
            return apply("lambertw", x)
        case "Q", [x] if term.has("normal_cdf", "erf", "erfc", "le", "lt", "integral", "expect"):
            if may_be("the normal tail", r"Q(t) := 1 - \Phi(t)"):
                return apply("normal_cdf", -x)
    return None
