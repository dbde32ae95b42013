"""The shapes that nobody declared in full, from the one inference pass."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import ONE, Term, apply, rewrite, substitute, sym
from ...core.context import base_name
from ...core.types import (
    Declaration,
    Family,
    Function,
    Origin,
    Random,
    Scalar,
    Tensor,
    Type,
    Undetermined,
    is_row,
    outcome_of,
)
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.errors import Unreadable
from .. import conventions
from ..inference import Environment
from .facts import base_of, labelled
from .subscripts import Usage

if TYPE_CHECKING:
    from .resolve import Resolver


def infer_shapes(r: Resolver) -> list[Term]:
    """Fill in `r.shapes` and the signatures, and return the declarations that say so."""
    facts = r.facts
    environment = Environment(_known(r))
    trees = [rewrite(tree, lambda node: _plain(r, node)) for tree in _trees(r)]
    for tree in trees:
        environment.observe(tree)
    _take_capitals_for_matrices(environment, trees)
    for conflict in environment.conflicts:
        raise Unreadable(f"the shapes cannot agree: {conflict}")
    _refuse_late_factors(environment, trees)
    environment.apply_conventions()
    environment.take_the_rest_for_numbers()
    usage = facts.usage
    _size_by_sums(environment, usage)
    environment.name_sizes({*usage.variables, *usage.sizes, *usage.subscripts, *usage.counters})
    found = []
    for declaration in environment.declarations():
        name, kind = declaration.name, declaration.type
        if name in facts.definitions or name in conventions.IDENTITY or name.startswith("#"):
            continue
        is_family = isinstance(kind, Family)
        kind = outcome_of(kind.member if isinstance(kind, Family) else kind)
        if isinstance(kind, Function):
            kinds = [outcome_of(part) for part in (kind.result, *kind.arguments)]
            if isinstance(kinds[0], Scalar | Tensor) and any(map(_sizes, kinds)):
                facts.signatures[name] = tuple(apply("reals", *_sizes(part)) for part in kinds)
                facts.inferred[name] = declaration
        elif len(_sizes(kind)) == 2 and name in conventions.OF_A_MATRIX:
            continue
        elif not _sizes(kind):
            if name in conventions.BOLD and declaration.origin != "stated":
                raise Unreadable(f"use does not show the shape of {name}")
            facts.numbers.add(name)
        elif name not in (r.shapes.entries if is_family else r.shapes.arrays):
            r.shapes.declare(name, _sizes(kind), is_family)
            is_complex = name in facts.complexes
            facts.reals |= set() if is_complex else {name}
            facts.declared.add(name + "_" * is_family)
            is_said = any(base_of(element) == name for element, _ in facts.unsized)
            origin: Origin = (
                "prose" if is_said else "default" if declaration.origin == "default" else "use"
            )
            facts.inferred[name] = replace(declaration, origin=origin)
            element = apply("index", sym(name), sym("i")) if is_family else sym(name)
            space = apply("complexes" if is_complex else "reals", *_sizes(kind))
            found.append(apply("in", element, space))
    return found


def _take_capitals_for_matrices(environment: Environment, trees: list[Term]) -> None:
    """One that may be a constant is left open here, and `sequents/matrices.py` tries both."""
    factors = [
        factor
        for node in Term("and", tuple(trees)).walk()
        if node.op == "mul" and any(isinstance(environment.type_of(f), Tensor) for f in node.args)
        for factor in node.args
    ]
    for factor in (f.args[0] if f.op == "pow" else f for f in factors):
        name = base_of(factor) or ""
        may_be_number = name in conventions.PARAMETER or name in conventions.COEFFICIENT
        is_open = name in conventions.CAPITAL and environment.type_of(factor) == Undetermined()
        if is_open and not may_be_number and name not in conventions.IDENTITY:
            matrix = Tensor((None, None))
            kind = Family(matrix) if factor.args else matrix
            environment.declare(Declaration(name, kind, "default", None, conventions.CAPITAL.says))


def _size_by_sums(environment: Environment, usage: Usage) -> None:
    """A sum over the entries of a vector or matrix gives its size."""
    for declaration in list(environment.declarations()):
        name, kind = declaration.name, outcome_of(declaration.type)
        member = environment.type_of(apply("index", sym(name), ONE))
        if isinstance(kind, Tensor) and not isinstance(outcome_of(member), Tensor):
            ranges = (usage.extents.get((name, k)) for k in range(len(kind.dimensions)))
            ends = tuple(extent[1] if extent and extent[0] == ONE else None for extent in ranges)
            if any(ends):
                environment.declare(replace(declaration, type=Tensor(ends, kind.field)))


def _refuse_late_factors(environment: Environment, trees: list[Term]) -> None:
    """Numbers are written first, so what follows an array may not be taken for one."""
    for product in (node for tree in trees for node in tree.walk() if node.op == "mul"):
        kinds = [outcome_of(environment.type_of(factor)) for factor in product.args]
        first = next((k for k, kind in enumerate(kinds) if isinstance(kind, Tensor)), len(kinds))
        for factor, kind in zip(product.args[first:], kinds[first:], strict=True):
            name = base_of(factor)
            if name and kind == Undetermined() and name not in conventions.BOLD:
                is_square = name in conventions.CAPITAL and kinds[first] != Tensor((None,))
                if not is_square:
                    raise Unreadable(f"use does not show the shape of {name}")


def _sizes(kind: Type) -> tuple[Term, ...]:
    if is_row(kind):
        raise Unreadable("a symbol stands for a row here; declare it, or transpose a vector")
    return tuple(filter(None, kind.dimensions)) if isinstance(kind, Tensor) else ()


def _of(sizes: tuple[Term, ...]) -> Type:
    return Tensor(tuple(None if size == UNKNOWN else size for size in sizes)) if sizes else Scalar()


def _known(r: Resolver) -> Iterator[Declaration]:
    facts, types = r.facts, list[tuple[str, Type]]()
    for name, sizes in r.shapes.arrays.items():
        types.append((name, _of(sizes)))
        if name not in r.shapes.entries:
            types.append((name, Family(Scalar(), len(sizes))))
    types += [(name, Family(_of(sizes))) for name, sizes in r.shapes.entries.items()]
    for element, space in facts.unsized:
        name = labelled(element) if _is_label(r, element) else base_of(element) or ""
        is_member = element.args and not _is_label(r, element)
        types.append((name, Family(_of(space.args)) if is_member else _of(space.args)))
    types += [(name, Random(Undetermined())) for name in sorted(facts.random)]
    for name, arity in facts.functions.items():
        spaces = facts.signatures.get(name)
        if spaces or name not in facts.untyped:
            result, *arguments = (
                Undetermined() if space == UNKNOWN else _of(space.args)
                for space in spaces or (Term("reals"),) * (1 + arity)
            )
            types.append((name, Function(tuple(arguments), result)))
            if (family := name.partition("_")[0]) in facts.families:
                types.append((family, Family(types[-1][1])))
    for name, kind in types:
        yield Declaration(name, kind, "stated")


def _trees(r: Resolver) -> Iterator[Term]:
    """A definition's parameters are its own."""
    facts = r.facts
    for formula in (*facts.conditions, *facts.claims):
        is_typed = formula.term.op in ("function", "property")
        yield from () if is_typed else (formula.term,)
    for definition in (d for definitions in facts.definitions.values() for d in definitions):
        own = {k: sym(f"#{definition.name} {k}") for k in definition.parameters}
        head = definition.head
        head = apply("apply", head, *own.values(), value=(0,) * len(own)) if own else head
        yield apply("define", head, substitute(definition.body.term, own))


def _is_label(r: Resolver, node: Term) -> bool:
    """Whether its subscript is part of its name."""
    if node.op != "sub" or not (base := base_name(node.args[0])):
        return False
    naming = r.facts.naming
    is_own = base in naming.declared and node.value[0] == "0"
    return is_own or naming.indices(base, node, frozenset(r.facts.usage.counters)) is None


def _plain(r: Resolver, node: Term) -> Term:
    """Labels as names, and a mark that may be an exponent as one that shows nothing."""
    usage = r.facts.usage
    if _is_label(r, node):
        return Term("sym", (), labelled(node), node.span)
    if node.op == "marked" and node.value in ("T", "-T", "H"):
        is_symbol = node.value[-1] in usage.variables | usage.sizes | usage.subscripts
        if is_symbol or node.value == "H":
            return Term("marked", node.args[:1], "'", node.span)
    return node
