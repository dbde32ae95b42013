r"""Marks that do nothing, or little, in the usual reading. Authors write none without a reason.

The brackets of `[2.7]` and `[x^2] f(x)`, the subscript of `|12|_2` and the star of `x[n] * h[n]`
all parse as arithmetic, and all mean something else.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from ...core import RELATIONS, ZERO, Claim, Term
from ...core.context import base_name
from .. import conventions

_CUE = re.compile(
    r"[\[*×∧]|\\(?:\{|times|ast|wedge|binom|left|aleph|beth|mathfrak)|\((\\frac|\d)|\w\d|mod|0\)"
    "|Bmatrix"
)
_OPENING = re.compile(r"(?:\\(?:left|[bB]igg?l?|[!,])\s*)*(\(|\[|\\\{)")
_OTHER_PRODUCT = re.compile(r"\\times|\\ast|\\wedge|[×*∧]")
_NUMERAL = {"norm", "num", "neg", "div", "mul", "add", "pow"}
_ARITHMETIC = (*RELATIONS, "add", "neg", "mul", "div", "abs", "mod")


def doubtful_parts(claim: Claim, untyped: AbstractSet[str]) -> Iterator[tuple[Term, str]]:
    """Each part of the statement that has such a mark, with what else it may be."""
    text = claim.text or ""
    for parent in (
        claim.statement.walk() if _CUE.search(text) or claim.statement.has("norm") else ()
    ):
        for node in parent.args:
            if node.span and _has_idle_brackets(node, parent, text[slice(*node.span)], claim):
                yield node, "more than a number in brackets"
            elif node.op in ("mul", "min") and _is_other_product(node, text, untyped):
                yield node, "another kind of product"
            elif node.op == "matrix" and node.value[1] == 3 and "{Bmatrix}" in text:
                yield node, "a 6j or 9j symbol"
            elif node.op == "norm" and not node.free and node.ops <= _NUMERAL:
                yield node, "another absolute value"
            elif parent.op == "call" and node.op == "add" and node.args[-1] in (ZERO, -ZERO):
                yield node, "a limit from one side"
            elif node.op == "mod" and any(map(_is_reciprocal, node.args[0].walk())):
                yield node, "about a modular inverse"
            elif node.op == "mul" and _ends_in_digits(node, text):
                yield node, "one name or one numeral"
            elif node.op in ("add", "mul", "pow") and conventions.CARDINAL.among(
                node.free & untyped
            ):
                yield node, "about infinite cardinals"


def _has_idle_brackets(node: Term, parent: Term, typed: str, claim: Claim) -> bool:
    opening = _OPENING.match(typed)
    starts = (part.span[0] for part in node.args if part.span)
    if not opening or (node.span and node.span[0] in starts):  # it belongs to the first part
        return False
    if node.op == "num" and parent.op in ("mul", "pow") and node is not parent.args[0]:
        return (
            parent.args[0].op in ("const", "log") or parent.op == "pow"
        )  # \pi(10) and 3^{(2)}, not 2(3)
    if parent.op not in _ARITHMETIC or claim.definitions:
        return False
    if opening[1] != "(":
        parts = node.args if node.op in ("neg", "pow", "mul") else (node,)
        return all(not part.args for part in parts) or not (node.free or node.has("add", "matrix"))
    if node.op != "div" or node.args[1].args:
        return node.op == "binomial"
    below = {part.args[1] if part.op == "div" else None for part in parent.args}
    is_odd = node.args[1].op != "num" or node.args[1].value % 2 == 1  # as in Legendre's symbol
    return is_odd and (parent.op == "eq" or (parent.op == "mul" and len(below) == 1))


def _is_other_product(node: Term, text: str, untyped: AbstractSet[str]) -> bool:
    """Between two names, or two values of functions."""
    names = [part.args[0] if part.op == "neg" else part for part in node.args]
    if len(names) != 2 or not all(k.op == "call" or base_name(k) in untyped for k in names):
        return False
    first, second = (part.span or (0, 0) for part in node.args)
    sign = _OTHER_PRODUCT.search(text[first[1] : second[0]])
    is_typed_times = (
        sign and sign[0] == "*" and conventions.ANY_NUMBER.covers(k.value for k in names)
    )
    return bool(sign and not is_typed_times)


def _is_reciprocal(node: Term) -> bool:
    return (node.op == "pow" and node.args[1].op == "neg") or (node.op == "div" and not node.free)


def _ends_in_digits(product: Term, text: str) -> bool:
    """As `x2` and `0x10` do. A coefficient stands first."""
    last, number = product.args[-2:]
    if not (last.op == "sym" and number.op == "num" and last.span and number.span):
        return False
    return text[last.span[1] : number.span[1]].isdigit()
