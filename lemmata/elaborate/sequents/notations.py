"""Notation on whose meaning fields differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ...core import ONE, PI, ZERO, Claim, Term, apply, fresh, rewrite, sym
from ...core.context import Context, base_name
from ...core.types import Tensor, is_row, outcome_of
from .. import conventions

Rule = Callable[[Context, Term], Term]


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


_RIVALS: tuple[tuple[str, Rule, str], ...] = (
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
_RARER_RIVALS: tuple[tuple[str, Rule, str], ...] = (
    (
        "acot",
        _continuous_arccot,
        "It holds if arccot has its values in (0, π); write it with arctan.",
    ),
    (
        "norm",
        _entrywise_norm,
        "It holds if the norm of the matrix is that of its entries; write it out.",
    ),
)


def rivals(claim: Claim, context: Context) -> Iterator[tuple[Claim, str]]:
    """The claim under each other meaning that is as common as the first."""
    return _rewritten(claim, context, _RIVALS) if context.shapes or context.functions else iter(())


def rarer_rivals(claim: Claim, context: Context) -> Iterator[tuple[Claim, str]]:
    """The claim under each other meaning of a notation that the manual fixes."""
    return _rewritten(claim, context, _RARER_RIVALS)


def _rewritten(
    claim: Claim, context: Context, rules: tuple[tuple[str, Rule, str], ...]
) -> Iterator[tuple[Claim, str]]:
    written = Term("and", (claim.statement, *claim.assumptions))
    for ops, rule, advice in rules:
        if written.has(*ops.split()):
            other = rewrite(written, partial(rule, context))
            if other != written:
                yield replace(claim, statement=other.args[0], assumptions=other.args[1:]), advice


def standard_meaning(claim: Claim) -> str | None:
    """Why an undefined name in the claim may stand for one particular function or sequence."""
    statement = claim.statement
    if not statement.has("call", "index"):
        return None
    nodes = [node for assumption in claim.assumptions for node in assumption.walk()]
    spoken = {n.value[0] if n.op in ("call", "function") else base_name(n) for n in nodes}
    sequences = {base_name(node) for node in statement.walk() if node.op == "index"}
    for node in statement.walk():
        name = node.value[0] if node.op == "call" else base_name(node)
        if name in spoken or node.op not in ("call", "index"):
            continue
        if node.op == "index":
            is_famous = name in conventions.NAMED_SEQUENCE and len(node.args) == 2
            if is_famous and all(other in conventions.NAMED_SEQUENCE for other in sequences):
                return f"{name} may be a well-known sequence; define it, or assume that it is real."
        elif _may_be_standard(str(name), node, statement):
            return f"{name} may be a well-known function; define it, or declare it."
    return None


def _may_be_standard(name: str, call: Term, statement: Term) -> bool:
    is_of_integers = all(k in conventions.INTEGER or k in conventions.PRIME for k in call.free)
    is_bounded = name in conventions.CONSTANT and statement.op != "eq"
    return name in conventions.NAMED_FUNCTION or (
        name in conventions.ARITHMETIC_FUNCTION and (is_of_integers or is_bounded)
    )
