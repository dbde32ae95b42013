"""Formulas that a docstring prints as Python, such as ``expit(x) = 1/(1+exp(-x))``."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from ...core import FUNCTIONS, PI, Term, apply, num, substitute, sym
from ...core.latex import to_latex
from ...syntax.names import symbol_name

_OPERATORS: dict[type, Callable[[Any, Any], Term]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_COMPARISONS = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.NotEq: "ne",
    ast.Eq: "eq",
}
_COMPOSED = {
    "log1p": "log(1 + x)",
    "expm1": "exp(x) - 1",
    "log2": "log(x) / log(2)",
    "log10": "log(x) / log(10)",
    "i0": "iv(0, x)",
    "i1": "iv(1, x)",
    "k0": "kv(0, x)",
    "k1": "kv(1, x)",
}
_SECTION = re.compile(r"\n[ \t]*\w[\w ]*(?:\n[ \t]*-{3,}|:)[ \t]*\n")
_EXAMPLES = re.compile(r"\n[ \t]*(?:Examples?:*\n|>>>)")


class Plain(NamedTuple):
    latex: str
    conditions: tuple[str, ...]
    line: int


def plain_formulas(docstring: str, name: str) -> list[Plain]:
    """`name(x) = ...` anywhere before the examples, and code in the opening description."""
    text = _EXAMPLES.split(docstring)[0]
    own = re.escape(name.rpartition(".")[2])
    opening = _SECTION.split(text)[0]
    found = [
        *re.finditer(rf"\b{own}\([\w, ]*\) *=+ *([^`\n]+)", text),
        *re.finditer(r"``(?:\w+ *= *)?([^`=]+)``", opening),
        *re.finditer(r"(?m)^ +(?:\w+ *= *)?(\S.*[*/].*)$", opening),
    ]
    formulas = {}
    for match in found:
        value, _, condition = re.sub(r"\s+", " ", match[1]).rstrip(".,; ").partition(" if ")
        try:
            term = _term(value)
            conditions = tuple(to_latex(_term(part)) for part in condition.split(" and ") if part)
        except (SyntaxError, ValueError, KeyError, TypeError, RecursionError):
            continue
        if term.args and term.free and term.op not in _COMPARISONS.values():
            line = text.count("\n", 0, match.start(1))
            formulas[term] = Plain(to_latex(term), conditions, line)
    return list(formulas.values())


def _term(text: str) -> Term:
    return _converted(ast.parse(text.strip().replace("^", "**"), mode="eval").body)


def _converted(node: ast.expr) -> Term:
    """Raises `KeyError` or `ValueError` for anything but arithmetic and known functions."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return num(Fraction(repr(value)))
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="np" | "math"), attr=name):
            return PI if name == "pi" else sym(symbol_name(name))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_converted(operand)
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_converted(left), _converted(right))
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            return apply(_COMPARISONS[type(op)], _converted(left), _converted(right))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args, keywords=[]):
            return _called(name, list(map(_converted, args)))
    raise ValueError


def _called(name: str, args: list[Term]) -> Term:
    if name in _COMPOSED and len(args) == 1:
        return substitute(_term(_COMPOSED[name]), {"x": args[0]})
    if name in ("max", "min") and len(args) > 1:
        return apply(name, *args)
    for op, entry in FUNCTIONS.common.items():
        if name in (op, entry.array, *entry.words) and len(args) == entry.arity:
            return apply(op, *args)
    raise KeyError(name)
