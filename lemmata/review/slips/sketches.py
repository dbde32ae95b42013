"""A row in outline: a sum of products, with only what decides signs, numbers and powers.

Arrays are numbers, and sums, integrals and means are marks on the terms under them. Two rows that
differ in the order of operators, in their ranges or in their brackets have much the same sketch.
A sketch proves nothing. It shows which part of one row stands for which part of the next.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from ...core import Term
from ...elaborate import conventions
from ...syntax.formulas.survey import ITERATE
from ..algebra.setting import APPLIED, head_of

Kind = Literal[
    "name", "function", "exp", "log", "bracket", "size", "slope", "event", "mark", "vague"
]


class Factor(NamedTuple):
    kind: Kind
    name: str
    args: tuple[Sketch, ...] = ()


Product = tuple[tuple[Factor, float], ...]
"""Factors with their exponents, sorted."""
Sketch = tuple[tuple[Product, float], ...]
"""Products with their coefficients, sorted."""

ONE: Sketch = (((), 1.0),)
CALCULUS = ("int", "oint", "at")
"""Where one of these marks comes or goes, any sign, number or power may change."""
_MARKS = {"integral": "int", "limit": "lim", "bigmax": "max", "bigmin": "min", "subs": "at"}
_MARKS |= {"sum": "sum", "expect": "mean"}
_RANGED = {"sup": "max", "inf": "min", "limsup": "lim", "liminf": "lim"}
_RANGED |= {name: name for name in ("sum", "int", "oint", "max", "min", "lim", "at")}
_VAGUE = ("big_o", "little_o", "unread", "words", "phrase", "dots", "elided", "prefix")
_TRANSPOSES = ("T", r"\top", r"\intercal", r"\mathsf{T}", r"\mathrm{T}")
_EVENTS = {"eq": "=", "lt": "<", "gt": "<", "le": "<=", "ge": "<="}
_MULTIPLIED_OUT = (("bracket", 1), ("bracket", 2), ("size", 2))
MAX_TERMS = 16
_DIGITS, _LARGEST = 9, 1e12


def is_transpose(tree: Term) -> bool:
    return tree.op == "transpose" or (tree.op == "marked" and tree.value in _TRANSPOSES)


def _rounded(value: float) -> float:
    return float(f"{max(min(value, _LARGEST), -_LARGEST):.{_DIGITS}g}")


def _single(kind: Kind, name: str, *args: Sketch) -> Sketch:
    return ((((Factor(kind, name, args), 1.0),), 1.0),)


def _total(terms: Iterable[tuple[Product, float]]) -> Sketch:
    found: dict[Product, float] = {}
    for product, coefficient in terms:
        found[product] = found.get(product, 0.0) + coefficient
    return tuple(sorted((p, _rounded(c)) for p, c in found.items() if abs(c) > 1 / _LARGEST))


def scaled(sketch: Sketch, factor: float) -> Sketch:
    return _total((product, coefficient * factor) for product, coefficient in sketch)


def _joined(factors: Iterable[tuple[Factor, float]]) -> Product:
    """All exponentials of a product are one."""
    powers: dict[Factor, float] = {}
    above: list[tuple[Product, float]] = []
    for factor, exponent in factors:
        if factor.kind == "exp":
            above += scaled(factor.args[0], exponent)
        else:
            powers[factor] = powers.get(factor, 0.0) + exponent
    if total := _total(above):
        powers[Factor("exp", "", (total,))] = 1.0
    return tuple(sorted(item for item in powers.items() if item[1]))


def _term(sketch: Sketch) -> tuple[Product, float]:
    if not sketch:
        return (), 0.0
    return sketch[0] if len(sketch) == 1 else _single("bracket", "", sketch)[0]


def _times(*parts: Sketch) -> Sketch:
    """A product is multiplied out if only one of its factors is a sum."""
    sums = [part for part in parts if len(part) > 1]
    spread = sums[0] if len(sums) == 1 else ONE
    terms = [_term(part) for part in parts if part is not spread]
    factors = [factor for product, _ in terms for factor in product]
    number = math.prod(coefficient for _, coefficient in terms)
    return _total((_joined((*factors, *product)), number * c) for product, c in spread)


def _raised(base: Sketch, exponent: float) -> Sketch:
    product, number = _term(base)
    if exponent == 1 or not number:
        return base
    is_whole = number < 0 or any(factor.kind == "mark" for factor, _ in product)
    if abs(exponent * math.log(abs(number))) > math.log(_LARGEST) or (is_whole and exponent % 1):
        product, number = _single("bracket", "", base)[0]
    return ((_joined((f, e * exponent) for f, e in product), _rounded(number**exponent)),)


def _log(inside: Sketch) -> Sketch:
    product, number = _term(inside)
    terms = list(_single("vague", "log")) if number <= 0 else []
    if number > 0 and number != 1:
        terms += scaled(_single("log", "", ((((), 2.0),))), math.log2(number))
    marks = tuple(item for item in product if item[0].kind == "mark")
    if marks:  # the logarithm of a sum or a mean does not come apart
        return _single("log", "", inside)
    for factor, exponent in product:
        own = factor.args[0] if factor.kind in ("bracket", "exp") else ((((factor, 1.0),), 1.0),)
        terms += scaled(own if factor.kind == "exp" else _single("log", "", own), exponent)
    return _total(terms)


def _exp(above: Sketch) -> Sketch:
    return _single("exp", "", above) if above else ONE


def _marked(body: Sketch, name: str, *details: Term) -> Sketch:
    return _times(body, _single("mark", name, *map(sketch_of, details)))


def _size(inside: Sketch) -> Sketch:
    if len(inside) != 1:
        return _single("size", "", inside)
    return scaled(_single("size", "", ((inside[0][0], 1.0),)), abs(inside[0][1]))


def _name(tree: Term) -> Sketch:
    """The letter, with all its scripts and arguments in a row."""
    parts: list[Term] = []
    marks = ""
    while tree.args:
        parts[:0] = tree.args[1:] if tree.op != "marked" else ()
        is_derived = tree.op == "apply" and any(tree.value)
        marks += f" {tree.value}" if tree.op == "marked" or is_derived else ""
        tree = tree.args[0]
    return _single("name", str(tree.value).removesuffix(ITERATE) + marks, *map(sketch_of, parts))


@lru_cache(maxsize=1024)
def sketch_of(tree: Term) -> Sketch:
    op, args, letter = tree.op, tree.args, head_of(tree)
    if op == "prefix" and tree.value.startswith(r"\nabla"):
        return _composed(Term("gradient"), [sketch_of(args[0])])
    if op in _VAGUE or (op in APPLIED and letter in conventions.ORDER):
        return _single(
            "vague",
            tree.value if op == "prefix" else op,
            *(sketch_of(part) for part in args[op in APPLIED :]),
        )
    if op == "num":
        return scaled(ONE, float(max(min(tree.value, _LARGEST), -_LARGEST)))
    if op == "identity" or (op in ("sym", "sub") and letter in conventions.IDENTITY):
        return ONE
    if op in ("group", "trace", "hessian") or is_transpose(tree):
        return sketch_of(args[0])
    if op in _MARKS:
        return _marked(sketch_of(args[0]), _MARKS[op], *args[1:])
    if op == "ranged" and tree.value in _RANGED:
        details = (detail for part in args[1:] for detail in part.args)
        return _marked(sketch_of(args[0]), _RANGED[tree.value], *details)
    if op == "given":
        return _marked(sketch_of(args[0]), "mean", *args[1:])
    if letter and (op != "pow" or args[1].op == "tuple"):
        return _name(tree)
    return _composed(tree, [sketch_of(part) for part in args])


def _composed(tree: Term, parts: list[Sketch]) -> Sketch:
    op = tree.op
    if op == "add":
        return _total(term for part in parts for term in part)
    if op == "neg":
        return scaled(parts[0], -1)
    is_pair = op == "tuple" and len(parts) == 2 and tree.value == ("(", ")")  # as analysts write it
    if op in ("mul", "inner", "hadamard", "kron") or is_pair:
        return _times(*parts)
    if op == "div":
        return _times(parts[0], _raised(parts[1], -1))
    if op == "sqrt":
        return _raised(parts[0], 0.5)
    if op == "pow" and len(parts[1]) == 1 and not parts[1][0][0]:
        return _raised(parts[0], parts[1][0][1])
    if op == "pow":
        is_natural = tree.args[0].value == "e"
        return _exp(parts[1] if is_natural else _times(_log(parts[0]), parts[1]))
    if op in ("exp", "log") and len(parts) == 1:
        return (_exp if op == "exp" else _log)(parts[0])
    if op in ("norm", "named_norm", "bars", "abs"):
        return _size(parts[0])
    if op in _EVENTS and len(parts) == 2:
        small, large = parts[:: -1 if op in ("gt", "ge") else 1]
        return _single("event", _EVENTS[op], _total((*large, *scaled(small, -1))))
    if op in ("diff", "gradient"):
        along = f"d {head_of(tree.args[1]) if op == 'diff' else ''}"
        slopes = ((_single("slope", along, ((product, 1.0),)), c) for product, c in parts[0])
        return _total(term for slope, c in slopes for term in scaled(slope, c))
    if op == "optimum" or (op == "ranged" and tree.value.startswith("arg")):
        return _single("event", "optimum", parts[0])
    return _single("function", op if tree.value is None else f"{op} {tree.value}", *parts)


@lru_cache(maxsize=256)
def expanded(sketch: Sketch) -> Sketch:
    """With its outer brackets and squares multiplied out, as long as that gives few terms."""
    found: list[tuple[Product, float]] = []
    for product, coefficient in sketch:
        sums = [(f, e) for f, e in product if (f.kind, e) in _MULTIPLIED_OUT]
        terms: Sketch = ((tuple(item for item in product if item not in sums), coefficient),)
        for part in (f.args[0] for f, exponent in sums for _ in range(int(exponent))):
            terms = _total((_joined((*p, *q)), c * d) for p, c in terms for q, d in part)
            if len(terms) > MAX_TERMS:
                return sketch
        found += terms
    return _total(found)


@lru_cache(maxsize=4096)
def contents(product: Product) -> Counter[str]:
    """What is written in it, without its signs, numbers and marks."""
    found: Counter[str] = Counter()
    for factor, _ in product:
        if factor.kind not in ("mark", "bracket"):
            found[factor.name or factor.kind] += 1
        for part in factor.args if factor.kind != "mark" else ():
            for inner, _ in part:
                found.update(contents(inner))
    return found


def likeness(ours: Product, theirs: Product) -> float:
    """From 0 for nothing in common to 1 for the same contents."""
    a, b = contents(ours), contents(theirs)
    return 2 * (a & b).total() / (a.total() + b.total()) if a or b else 1.0
