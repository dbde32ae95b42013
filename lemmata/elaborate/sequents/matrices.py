"""Undeclared symbols among vectors and matrices, which a proof may not take for numbers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...core import Claim, Term, apply, substitute, sym
from ...core.context import Context, base_name
from ...core.records import record
from ...core.sequent import is_typing
from ...core.types import Declaration, Family, Function, Scalar, Tensor, Type, is_row, outcome_of
from .. import conventions
from ..formulas.shapes import Shapes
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


def shapes_in(context: Context) -> Callable[[Term], tuple[Term, Term] | None]:
    """The rows and columns of a term; None for a number."""
    shapes = Shapes()
    shapes.arrays, shapes.entries = context.shapes, context.entry_shapes
    shapes.functions = context.functions
    return shapes.of


def _unspoken(claim: Claim, closing: Closing) -> set[str]:
    """The symbols of the statement that have no type, no law and no bound."""
    context = closing.written
    spoken = closing.declared | closing.integers | {base_name(x) for x in context.laws}
    orders = (c for c in context.conditions if c.op in ("lt", "le", "gt", "ge"))
    spoken |= {base_name(side) for order in orders for side in order.args}
    return {name for name in claim.statement.free if name not in spoken}


def with_arrays_by_use(claim: Claim, closing: Closing) -> Claim | None:
    """What is added to a vector or a matrix is one too, unless its letter is that of a shift."""
    names = {k for k in _unspoken(claim, closing) if k not in conventions.IDENTITY}
    written = Term("and", (claim.statement, *closing.written.conditions))
    summands = (p for n in written.walk() if n.op in ("add", "neg") for p in n.args)
    names -= {name for part in summands if (name := base_name(part)) in conventions.SHIFT}
    if not names:
        return None
    elements = _elements(written, names)
    environment = environment_of(closing.written, frozenset(elements))
    environment.observe(written)
    if environment.conflicts:
        return None
    environment.take_the_rest_for_numbers()
    environment.name_sizes(written.free.union(*(a.free for a in claim.assumptions)))
    kinds = {name: outcome_of(environment.type_of(element)) for name, element in elements.items()}
    arrays = [name for name, kind in kinds.items() if isinstance(kind, Tensor)]
    if not arrays or any(is_row(kinds[name]) for name in arrays):
        return None
    shapes = [_shape(elements[name], environment) for name in arrays]
    inferred = filter(None, (environment.declaration_of(elements[name]) for name in arrays))
    return replace(
        claim,
        assumptions=(*claim.assumptions, *shapes),
        declarations=(*claim.declarations, *inferred),
    )


@record
class AsMatrices:
    claim: Claim
    shapes: tuple[Term, ...]
    doubt: str


def as_matrices(claim: Claim, closing: Closing) -> AsMatrices | None:
    """The claim with matrices for its undeclared capitals, if there is any sign of matrices."""
    context, statement = closing.written, claim.statement
    has_arrays = bool(context.shapes or context.entry_shapes or context.functions)
    names = {name for name in _unspoken(claim, closing) if name in conventions.CAPITAL}
    units = {name for name in names if name in conventions.IDENTITY}
    has_bold = any(name in conventions.BOLD for name in statement.free)
    if not (has_arrays or has_bold or claim.among_matrices or (units and names - units)):
        return None
    written = Term("and", (statement, *context.conditions))
    written = substitute(written, dict.fromkeys(units, Term("identity")))
    elements = _elements(written, names - units)
    environment = environment_of(context, frozenset(elements))
    environment.observe(written)
    known = len(environment.conflicts) if has_arrays else 0
    elements = {
        name: element
        for name, element in elements.items()
        if not isinstance(outcome_of(environment.type_of(element)), Scalar)
    }
    environment = environment_of(context, frozenset(elements))
    for name, element in elements.items():
        matrix = Tensor((None, None))
        environment.declare(Declaration(name, Family(matrix) if element.args else matrix, "use"))
    environment.observe(written)
    if not elements:
        return None
    if len(environment.conflicts) > known:  # the sizes that were made up may have to be equal
        made_up = made_up_sizes(claim)
        equal = with_size(claim, made_up, sym(min(made_up))) if len(made_up) > 1 else None
        return as_matrices(equal, Closing(equal)) if equal else None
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
    return AsMatrices(other, shapes, doubt)


def made_up_sizes(claim: Claim) -> set[str]:
    """The letters that stand for sizes of which the author said nothing."""
    guessed = {declaration.name for declaration in claim.declarations}
    shapes = [a for a in claim.assumptions if is_typing(a) and base_name(a.args[0]) in guessed]
    others = Term("and", (claim.statement, *(a for a in claim.assumptions if a not in shapes)))
    return {name for shape in shapes for name in shape.args[1].free} - others.free


def with_size(claim: Claim, names: set[str], size: Term) -> Claim:
    values = dict.fromkeys(names, size)
    return replace(claim, assumptions=tuple(substitute(a, values) for a in claim.assumptions))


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


def fits(context: Context) -> bool:
    """Whether the shapes agree, whatever the sizes are."""
    environment = environment_of(context)
    environment.observe(Term("and", (context.statement, *context.conditions)))
    return not environment.conflicts
