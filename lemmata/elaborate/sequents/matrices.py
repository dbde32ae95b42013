"""Undeclared capitals among matrices, which a proof may not take to commute."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...core import Claim, Term, apply, substitute, sym
from ...core.context import Context, base_name
from ...core.types import Declaration, Family, Function, Scalar, Tensor, Type, is_row, outcome_of
from .. import conventions
from ..inference import Environment
from .closing import Closing


def _shaped(dimensions: tuple[Term, ...]) -> Type:
    return Tensor(dimensions) if dimensions else Scalar()


def environment_of(context: Context, unknown: frozenset[str] = frozenset()) -> Environment:
    """The types that a context gives. A symbol of which it says nothing is a number."""
    types: list[tuple[str, Type]] = []
    for name in Term("and", (context.statement, *context.conditions)).free - unknown:
        types.append((name, _shaped(context.shapes.get(name, ()))))
        types.append((name, Family(_shaped(context.entry_shapes.get(name, ())))))
    for name, (result, *arguments) in context.functions.items():
        types.append((name, Function(tuple(map(_shaped, arguments)), _shaped(result))))
    return Environment(Declaration(name, kind, "stated") for name, kind in types)


@dataclass(frozen=True, slots=True)
class AsMatrices:
    claim: Claim
    shapes: tuple[Term, ...]
    doubt: str
    is_only_reading: bool
    """Each stands between two arrays, where nobody writes a number."""


def as_matrices(claim: Claim, closing: Closing) -> AsMatrices | None:
    """The claim with matrices for its undeclared capitals, if there is any sign of matrices."""
    context, statement = closing.written, claim.statement
    has_arrays = bool(context.shapes or context.entry_shapes or context.functions)
    spoken = closing.declared | closing.integers | {base_name(x) for x in context.laws}
    orders = (c for c in context.conditions if c.op in ("lt", "le", "gt", "ge"))
    spoken |= {side.value for order in orders for side in order.args if side.op == "sym"}
    names = {k for k in statement.free if k in conventions.CAPITAL and k not in spoken}
    units = {name for name in names if name in conventions.IDENTITY}
    if not (has_arrays or claim.among_matrices or (units and names - units)):
        return None
    written = Term("and", (statement, *context.conditions))
    written = substitute(written, dict.fromkeys(units, Term("identity")))
    elements = _elements(written, names - units)
    environment = environment_of(context, frozenset(elements))
    environment.observe(written)
    known = len(environment.conflicts) if has_arrays else 0
    between = _between_arrays(written, environment)
    # What has to be a number stays one, and so does a letter that usually is.
    elements = {
        name: element
        for name, element in elements.items()
        if not isinstance(outcome_of(environment.type_of(element)), Scalar)
        and (name not in conventions.COEFFICIENT or name in between)
    }
    environment = environment_of(context, frozenset(elements))
    for name, element in elements.items():
        matrix = Tensor((None, None))
        environment.declare(Declaration(name, Family(matrix) if element.args else matrix, "use"))
    environment.observe(written)
    if not elements or len(environment.conflicts) > known:
        return None
    environment.name_sizes(written.free.union(*(a.free for a in claim.assumptions)))
    shapes = tuple(_shape(element, environment) for element in elements.values())
    identities = dict.fromkeys(units, Term("identity"))
    statement, *assumptions = (substitute(t, identities) for t in (statement, *claim.assumptions))
    inferred = (Declaration(name, Tensor((None, None)), "use") for name in elements)
    other = replace(
        claim,
        statement=statement,
        assumptions=(*assumptions, *shapes),
        declarations=(*claim.declarations, *inferred),
    )
    doubt = f"{', '.join(elements)} may be a number or a matrix; declare which."
    return AsMatrices(other, shapes, doubt, between >= elements.keys())


def _elements(term: Term, names: set[str]) -> dict[str, Term]:
    """Each name as it is written: alone, or as a member of a family with one subscript."""
    members = {base_name(node): node for node in term.walk() if node.op == "index"}
    elements = {name: members.get(name, sym(name)) for name in sorted(names)}
    return {name: element for name, element in elements.items() if len(element.args) < 3}


def _shape(element: Term, environment: Environment) -> Term:
    kind = outcome_of(environment.type_of(element))
    sizes = kind.dimensions if isinstance(kind, Tensor) else ()
    general = apply("index", element.args[0], sym("i")) if element.args else element.at(None)
    return apply("in", general, apply("reals", *filter(None, sizes)))


def _between_arrays(term: Term, environment: Environment) -> set[str | None]:
    found: set[str | None] = set()
    for product in (node for node in term.walk() if node.op == "mul"):
        kinds = [outcome_of(environment.type_of(factor)) for factor in product.args]
        for before, factor, after in zip(kinds, product.args[1:], kinds[2:], strict=False):
            if isinstance(before, Tensor) and isinstance(after, Tensor):
                is_inside = len(before.dimensions) == 2 and not is_row(after)
                found |= {base_name(factor)} if is_inside else set()
    return found
