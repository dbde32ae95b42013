"""A product whose factors have stated sizes that do not fit, and that one change makes fit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ...core import Term
from ...core.recall import asked
from ...core.types import Declaration, Tensor
from ...elaborate.documents.statements import Statement
from ...elaborate.documents.steps import Step
from ...elaborate.documents.usage import inferred, value_of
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


@asked
def _is_reused(statement: Statement, known: Declaration) -> bool:
    """Whether the section, or the theorem that is being proved, also gives the name other sizes."""
    block = statement.block
    regions = (block.region, statement.outline.usage.sections[block.section])
    entries = (entry for region in regions if region for entry in region.evidence)
    stated = (e for e in entries if e.origin != "use")
    others = (inferred([entry]).declaration_of(known.name) for entry in stated)
    kinds = {value_of(other.type) for other in (known, *others) if other}
    return sum(isinstance(kind, Tensor) and None not in kind.dimensions for kind in kinds) > 1


def _changes(
    product: Term, text: str, arrays: list[Term], matrices: list[Term]
) -> Iterator[tuple[Change, ...]]:
    """A transpose more or less, or two neighbours exchanged."""
    mark = next((m for m in (r"^\top", "^T", "'") if m in text.replace("{", "")), r"^\top")
    for factor in arrays:
        inner = factor.args[0] if factor.op == "marked" and factor.value in _TRANSPOSES else None
        if factor.span and inner:
            yield ((factor.span, text[slice(*inner.span)] if inner.span else print_tree(inner)),)
    for first, second in pairwise(product.args):
        if first.span and second.span and first in matrices and second in matrices:
            yield (first.span, text[slice(*second.span)]), (second.span, text[slice(*first.span)])
    for factor in arrays:
        if factor.span and factor.op != "marked":
            own = text[slice(*factor.span)]
            yield ((factor.span, f"({own}){mark}" if "^" in own else own + mark),)


def _misfits(step: Step, text: str) -> int:
    """A sum that does not fit is not counted: a vector may be added to each row."""
    conflicts = step.shaping(step.facts, text).environment().conflicts
    return sum(conflict.node is not None and conflict.node.op != "add" for conflict in conflicts)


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
        if len(stated) < max(len(arrays), 2) or any(
            _is_reused(reading.statement, k) for k in stated
        ):
            continue
        named = {str(size) for known in stated for size in _sizes(known)}
        if len({size.lower() for size in named}) < len(named):  # k and K may be meant as one
            continue
        matrices = [f for f, known in zip(arrays, stated, strict=True) if _sizes(known)[1:]]
        sizes = (_described(known) for known in dict.fromkeys(stated))
        reason = f"The product {print_tree(node)} does not fit: {'; '.join(sizes)}."
        before = _misfits(step, text)
        fitting = (
            changes
            for changes in _changes(node, text, arrays, matrices)
            if _misfits(step, changed(text, changes)) < before
        )
        if changes := next(fitting, ()):
            yield reading.flag(node, "shapes", reason, changes)


def _sizes(known: Declaration) -> list[Term]:
    kind = value_of(known.type)
    return [size for size in kind.dimensions if size] if isinstance(kind, Tensor) else []


def _described(known: Declaration) -> str:
    sizes = " by ".join(map(print_tree, _sizes(known)))
    return f"{known.name} has size {sizes}" + f" ({known.place})" * bool(known.place)


RULES = (misfit,)
