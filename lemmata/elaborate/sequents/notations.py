"""Notation on whose meaning fields differ."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ...core import ONE, PI, ZERO, Claim, Term, apply, fresh, rewrite, sym
from ...core.context import Context
from ...core.types import Tensor, is_row, outcome_of

Rule = Callable[[Context, Term], Term]
_SINGLE_BAR = r"(?<!\\)\||\\lvert"
_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")


def _dimensions(context: Context, term: Term) -> tuple[Term | None, ...]:
    """A row has one, as a vector has."""
    if not (context.shapes or context.entry_shapes or context.functions):
        return ()
    from .matrices import environment_of

    kind = outcome_of(environment_of(context).type_of(term))
    return kind.dimensions[is_row(kind) :] if isinstance(kind, Tensor) else ()


def _transposed_jacobian(context: Context, node: Term) -> Term:
    if node.op == "call" and (shapes := context.functions.get(node.value[0])):
        is_jacobian = len(shapes[0]) == 1 and len(context.shape_of_call(node)) == 2
        return apply("transpose", node) if is_jacobian else node
    is_jacobian = bool(
        node.op == "diff"
        and len(context.shapes.get(node.args[1].value, ())) == 1
        and node.args[0].op != "diff"
        and not (node.args[0].op == "call" and any(node.args[0].value[1]))
        and _dimensions(context, node.args[0])
    )
    return apply("transpose", node) if is_jacobian else node


def _definite(context: Context, node: Term) -> Term:
    if node.op in ("gt", "ge") and node.args[1] == ZERO and not node.args[0].has("index"):
        sizes = _dimensions(context, node.args[0])
        if len(sizes) == 2 and (sizes[0] == sizes[1] or None in sizes):
            return Term("succ" if node.op == "gt" else "succeq", node.args)
    return node


def _conjugate_on_the_right(context: Context, node: Term) -> Term:
    return node.with_args(node.args[::-1]) if node.op == "inner" and context.is_complex else node


def _continuous_arccot(context: Context, node: Term) -> Term:
    is_real = node.op == "acot" and not context.is_complex
    return PI / 2 - apply("atan", *node.args) if is_real else node


def _entrywise_norm(context: Context, node: Term) -> Term:
    if node.op != "norm" or node.value not in ("1", "inf"):
        return node
    sizes = [size for size in _dimensions(context, node.args[0]) if size]
    if len(sizes) != 2:
        return node
    taken = node.free.union(*(size.free for size in sizes))
    row, column = sym(fresh("i", taken)), sym(fresh("j", taken))
    op, entry = "sum" if node.value == "1" else "bigmax", apply("index", node.args[0], row, column)
    return apply(op, apply(op, apply("abs", entry), column, ONE, sizes[1]), row, ONE, sizes[0])


def _sum_of_entries(context: Context, node: Term) -> Term:
    is_length = (
        node.op == "norm" and node.value == "2" and len(_dimensions(context, node.args[0])) == 1
    )
    return Term("norm", node.args, "1") if is_length else node


def _frobenius_norm(context: Context, node: Term) -> Term:
    return Term("norm", node.args, "F") if node.op == "det" else node


def _outer_product(context: Context, node: Term) -> Term:
    if node.op == "kron" and all(len(_dimensions(context, part)) == 1 for part in node.args):
        return node.args[0] * apply("transpose", node.args[1])
    return node


def _product(op: str, context: Context, node: Term) -> Term:
    """Of two matrices with a sign between them, which leaves a gap between their spans."""
    if node.op != "mul" or len(node.args) != 2:
        return node
    first, second = (factor.span or (0, 0) for factor in node.args)
    are_matrices = all(len(_dimensions(context, factor)) == 2 for factor in node.args)
    return Term(op, node.args) if second[0] > first[1] + 1 and are_matrices else node


def _in_base(base: int, context: Context, node: Term) -> Term:
    return node / apply("log", base) if node.op == "log" else node


def _in_degrees(context: Context, node: Term) -> Term:
    return node.with_args((node.args[0] * PI / 180,)) if node.op in _CIRCULAR else node


_RIVALS: tuple[tuple[str, Rule, str], ...] = (
    ("acot", _continuous_arccot, "arccot has two conventions; write it with arctan."),
    (
        "diff call",
        _transposed_jacobian,
        "A Jacobian has two layouts; write the claim for its entries.",
    ),
    ("gt ge", _definite, "For a square matrix write A \\succ 0, or A_{ij} > 0."),
    (
        "inner",
        _conjugate_on_the_right,
        "A complex inner product conjugates either side; write x^H y.",
    ),
)
_RARER_RIVALS: tuple[tuple[str, str, Rule, str], ...] = (
    ("norm", "", _entrywise_norm, "the norm of the matrix is that of its entries"),
    ("norm", _SINGLE_BAR, _sum_of_entries, "the bars give the sum of the entries"),
    ("det", _SINGLE_BAR, _frobenius_norm, "the bars give a norm"),
    ("kron", "", _outer_product, r"\otimes is the outer product"),
    ("mul", r"\*|\\ast|\\bullet", partial(_product, "hadamard"), "the product is entry by entry"),
    ("mul", r"\\cdot|\\bullet", partial(_product, "inner"), "the dot is an inner product"),
)
"""The operation, a pattern that the text must have, the other meaning, and that in words."""


def rivals(claim: Claim, context: Context) -> Iterator[tuple[Claim, str]]:
    """The claim under each other meaning that is as common as the first."""
    return _rewritten(claim, context, _RIVALS)


def rarer_rivals(claim: Claim, context: Context) -> Iterator[tuple[Claim, str]]:
    """The claim under each other meaning of a notation that the manual fixes."""
    for op, typed, rule, meaning in _RARER_RIVALS if context.shapes or context.entry_shapes else ():
        if re.search(typed, claim.text or ""):
            doubt = f"It may hold if {meaning}; write it out."
            yield from _rewritten(claim, context, ((op, rule, doubt),))
    statement = claim.statement
    if claim.text and statement.has("log") and not statement.has("exp", "diff", "integral"):
        for base in () if r"\ln" in claim.text else _bases_shown(statement):
            doubt = rf"It may hold for logarithms to base {base}; write \log_{{{base}}}."
            yield from _rewritten(claim, context, (("log", partial(_in_base, base), doubt),))
    angles = (node.args[0] for node in statement.walk() if node.op in _CIRCULAR)
    parts = (part for angle in angles for part in (angle.args if angle.op == "add" else (angle,)))
    if claim.text and any(part.op == "num" and part.value >= 15 for part in parts):
        doubt = r"It may hold for angles in degrees; write ^\circ."
        yield from _rewritten(claim, context, ((" ".join(_CIRCULAR), _in_degrees, doubt),))


def _bases_shown(statement: Term) -> list[int]:
    """2 or 10, if a power of it stands in a logarithm, or it is raised to one. An entropy that is
    compared with a number may be in bits."""
    numbers: set[int] = set()
    for node in statement.walk():
        if node.op == "log" or (node.op == "pow" and node.args[1].has("log")):
            inside = (n.value for n in node.args[0].walk() if n.op == "num")
            numbers.update(k for number in inside for k in number.as_integer_ratio())
    if statement.has("index") and any(side.op == "num" and side.value for side in statement.args):
        numbers.add(2)
    return [b for b in (2, 10) if any(k > 1 and b ** round(math.log(k, b)) == k for k in numbers)]


def _rewritten(
    claim: Claim, context: Context, rules: tuple[tuple[str, Rule, str], ...]
) -> Iterator[tuple[Claim, str]]:
    written = Term("and", (claim.statement, *claim.assumptions))
    for ops, rule, advice in rules:
        if written.has(*ops.split()):
            other = rewrite(written, partial(rule, context))
            if other != written:
                yield replace(claim, statement=other.args[0], assumptions=other.args[1:]), advice
