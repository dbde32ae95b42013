"""A product whose factors have stated sizes that do not fit, and that one change makes fit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ...core import Term
from ...core.types import Conflict, Declaration, Tensor
from ...elaborate.documents.steps import Step
from ...elaborate.documents.usage import value_of
from ...elaborate.inference import Environment
from ...syntax.formulas.printer import print_tree
from ..algebra.setting import APPLIED
from .flag import Change, Flag, changed
from .uses import Reading

_TRANSPOSES = (r"\top", "T", "'")


def _stated(environment: Environment, factor: Term) -> Declaration | None:
    """The declaration that gives all the sizes of a factor, under a transpose or an inverse."""
    while factor.op == "marked" or (factor.op == "pow" and not factor.args[1].free):
        factor = factor.args[0]
    known = environment.declaration_of(factor) if factor.op in ("sym", "sub", *APPLIED) else None
    kind = known and value_of(known.type)
    is_sized = isinstance(kind, Tensor) and None not in kind.dimensions
    return known if known and is_sized and known.origin in ("stated", "prose") else None


def _changes(product: Term, text: str, arrays: list[Term]) -> Iterator[tuple[Change, ...]]:
    """A transpose more or less, or two neighbours exchanged."""
    mark = next((m for m in (r"^\top", "^T", "'") if m in text.replace("{", "")), r"^\top")
    for factor in arrays:
        inner = factor.args[0] if factor.op == "marked" and factor.value in _TRANSPOSES else None
        if factor.span and inner:
            yield ((factor.span, text[slice(*inner.span)] if inner.span else print_tree(inner)),)
    for first, second in pairwise(product.args):
        if first.span and second.span and first in arrays and second in arrays:
            yield (first.span, text[slice(*second.span)]), (second.span, text[slice(*first.span)])
    for factor in arrays:
        if factor.span and factor.op != "marked":
            own = text[slice(*factor.span)]
            yield ((factor.span, f"({own}){mark}" if "^" in own else own + mark),)


def _conflicts(step: Step, text: str) -> list[Conflict]:
    return step.shaping(step.facts, text).environment().conflicts


def misfit(reading: Reading) -> Iterator[Flag]:
    step, text = reading.statement.step, reading.statement.text
    shaped = [f for f in step.facts if f.declaration or r"\in" in f.text] if step else []
    if len(shaped) < 2 or not reading.tree.has("mul") or any(fact.doubt for fact in shaped):
        return
    environment = step.types()
    nodes = {id(node) for node in reading.tree.walk()}
    for conflict in environment.conflicts:
        node = conflict.node
        if node is None or id(node) not in nodes or node.op != "mul" or node.value:
            continue
        arrays = [f for f in node.args if isinstance(value_of(environment.type_of(f)), Tensor)]
        stated = [known for factor in arrays if (known := _stated(environment, factor))]
        if len(stated) < max(len(arrays), 2):
            continue
        sizes = (_size(known) for known in dict.fromkeys(stated))
        reason = f"The product {print_tree(node)} does not fit: {'; '.join(sizes)}."
        before = len(environment.conflicts)
        fitting = (
            changes
            for changes in _changes(node, text, arrays)
            if len(_conflicts(step, changed(text, changes))) < before
        )
        yield reading.flag(node, "shapes", reason, next(fitting, ()))


def _size(known: Declaration) -> str:
    kind = value_of(known.type)
    dimensions = kind.dimensions if isinstance(kind, Tensor) else ()
    sizes = " by ".join(print_tree(size) for size in dimensions if size)
    return f"{known.name} has size {sizes}" + f" ({known.place})" * bool(known.place)


RULES = (misfit,)
