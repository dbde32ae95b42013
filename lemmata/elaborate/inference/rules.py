"""What each piece of notation shows about the shapes of its parts.

The rules read syntax trees and elaborated terms alike. An operation with a plain signature needs
no rule here (`core/signatures.py`), and one with neither shows nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...core import LAWS, ZERO, Term
from ...core.signatures import SIGNATURES
from .. import conventions
from .cells import Cell, Reason, Size, known
from .products import Product

if TYPE_CHECKING:
    from .visit import Visit

Rule = Callable[["Visit", Term, Reason], Cell]

# Notation that only suggests a shape is heeded after all that forces one, in this order.
NUMBERS, ARRAYS, FACTORS, PLAIN = range(4)
APPLIED = ("apply", "application")
_TRANSPOSES = (r"\top", "T", "-T", r"\mathrm{H}", "H", r"\dagger")
_TURNED = {"scalar": "scalar", "vector": "row", "row": "vector", "matrix": "matrix"}


def by_signature(v: Visit, node: Term, why: Reason) -> Cell:
    parts, signature = v.parts(node), SIGNATURES.get(node.op)
    if signature is None:
        return Cell()
    shared = Cell()
    for k, (part, cell) in enumerate(zip(node.args, parts, strict=True)):
        wanted = signature.arguments[min(k, len(signature.arguments) - 1)]
        if wanted == "same":
            v.solver.same(shared, cell, why)
        elif wanted != "any" and part != ZERO:
            v.suggest(NUMBERS, cell, wanted, why.because(f"it stands in {node.op}"))
    if signature.result in ("same", "any"):
        return shared if signature.result == "same" else Cell()
    return known(signature.result, why)


def square(v: Visit, cell: Cell, why: Reason) -> None:
    """If it is a matrix, it has as many rows as columns."""

    def join() -> None:
        if cell.kind == "matrix" and not v.solver.same_size(*cell.root().sizes):
            v.solver.conflict(cell, known("matrix", why), why.because("it must be square"))

    v.solver.watch((cell,), join)


def _of_square(v: Visit, node: Term, why: Reason) -> Cell:
    result = by_signature(v, node, why)
    square(v, v.cell(node.args[0]), why)
    return result


def _identity(v: Visit, node: Term, why: Reason) -> Cell:
    size = Size(node.args[0] if node.args else None)
    return (
        known("matrix", why, (size, size))
        if node.op == "identity"
        else known("vector", why, [size])
    )


def _alike(v: Visit, terms: tuple[Term, ...], why: Reason, *, must: bool = True) -> Cell:
    """A number beside them only suggests numbers: `1 - p` is also written for a vector."""
    shared, has_number = Cell(), False
    for term in terms:
        cell = v.cell(term)
        if term.op == "num" or (term.op == "neg" and term.args[0].op == "num"):
            has_number |= term != ZERO
        elif term.op not in ("big_o", "little_o"):
            shared.name = shared.name or (cell.name if not shared.kind else "")
            v.solver.same(shared, cell, why, must=must)
    if has_number:
        v.suggest(NUMBERS, shared, "scalar", why.because("it stands beside a number"))
    return shared


def _sum(v: Visit, node: Term, why: Reason) -> Cell:
    return _alike(v, node.args, why.because("they are added"))


def _equation(v: Visit, node: Term, why: Reason) -> Cell:
    _alike(v, node.args, why.because("they are equated"))
    if node.op in ("eq", "define") and len(node.args) == 2:
        v.tie(*node.args)
    return known("proposition", why)


def _order(v: Visit, node: Term, why: Reason) -> Cell:
    why = why.because("it is compared")
    shared = _alike(v, node.args, why, must=False)
    is_loewner = node.op in ("succ", "succeq")
    if is_loewner:
        square(v, shared, why)
    v.suggest(FACTORS, shared, "matrix" if is_loewner else "scalar", why)
    return known("proposition", why)


def _product(v: Visit, node: Term, why: Reason) -> Cell:
    turned = [f.op in ("transpose", "adjoint", "marked") for f in node.args]
    why = why.because("they are multiplied")
    product = Product(v.solver, Cell(), v.parts(node), turned, bool(node.value), why)
    v.solver.watch((product.result, *product.factors), product)
    v.later(FACTORS, product.guess)
    v.later(PLAIN, product.guess)
    return product.result


def _quotient(v: Visit, node: Term, why: Reason) -> Cell:
    above, below = v.parts(node)
    v.suggest(NUMBERS, below, "scalar", why.because("it is a divisor"))
    return above


def _power(v: Visit, node: Term, why: Reason) -> Cell:
    base, exponent = v.parts(node)
    square(v, base, why)
    if node.args[0].value == "e":
        v.suggest(PLAIN, exponent, "scalar", why.because("it is an exponent"))
        return exponent
    v.suggest(NUMBERS, exponent, "scalar", why.because("it is an exponent"))
    if node.args[1].op == "num" and v.leading_name(node.args[0]) not in conventions.CAPITAL:
        v.suggest(PLAIN, base, "scalar", why.because("it is raised to a power"))
    return base


def entrywise(v: Visit, node: Term, why: Reason) -> Cell:
    shared = _alike(v, node.args, why, must=False)
    v.suggest(PLAIN, shared, "scalar", why.because(f"it stands in {node.op}"))
    return shared


def _suggest_array(v: Visit, term: Term, cell: Cell, why: Reason) -> None:
    """Whether it is a vector or a matrix is left to the last factor's letter."""
    while term.op in ("add", "neg", "mul", "pow", "div", "group") and term.args:
        term = term.args[-1 if term.op == "mul" else 0]
    if term.op in ("marked", "transpose", "adjoint"):  # its own rule speaks of it
        return
    is_matrix = term.op not in APPLIED and v.leading_name(term) in conventions.CAPITAL
    is_matrix &= not v.is_random(term)
    v.suggest(FACTORS if is_matrix else ARRAYS, cell, "matrix" if is_matrix else "vector", why)


def _transpose(v: Visit, node: Term, why: Reason) -> Cell:
    base, result = v.cell(node.args[0]), Cell()
    if node.op == "marked" and node.value not in (*_TRANSPOSES, "'"):
        return base
    why = why.because("it is transposed")

    def turn() -> None:
        for source, target in ((base, result), (result, base)):
            if kind := _TURNED.get(source.kind or ""):
                turned = known(kind, why, source.root().sizes[::-1])
                v.solver.same(target, turned, why, must=False)

    v.solver.watch((base, result), turn)
    may_be_power = node.value in ("T", "H", "-T") and (
        node.args[0].op == "num" or (v.has_value(node.value[-1]) and _is_coefficient(v, node))
    )
    if node.value != "'" and not may_be_power:
        _suggest_array(v, node.args[0], base, why)
    return result


def _is_coefficient(v: Visit, node: Term) -> bool:
    return all(name in conventions.COEFFICIENT for name in node.args[0].free)


def _norm(v: Visit, node: Term, why: Reason) -> Cell:
    body, why = v.parts(node)[0], why.because("its norm is taken")
    if node.value == "F":
        v.suggest(ARRAYS, body, "matrix", why)
    else:
        _suggest_array(v, node.args[0], body, why)
    return known("scalar", why)


def _inner(v: Visit, node: Term, why: Reason) -> Cell:
    why = why.because("it stands in an inner product")
    _suggest_array(v, node.args[0], _alike(v, node.args[:2], why), why)
    return known("scalar", why)


def _diagonal(v: Visit, node: Term, why: Reason) -> Cell:
    parts, result = v.parts(node), Cell()

    def swap() -> None:
        if kind := parts[0].kind:
            size = parts[0].root().sizes[:1]
            other = (
                known("vector", why, size) if kind == "matrix" else known("matrix", why, size * 2)
            )
            v.solver.same(result, other, why, must=False)

    v.solver.watch(parts[:1], swap)
    return result


def _matrix(v: Visit, node: Term, why: Reason) -> Cell:
    blocks, result = v.parts(node), Cell()

    def join() -> None:
        kinds = {block.kind for block in blocks}
        is_tall = node.value[0] > 1 or kinds & {"vector", "matrix"}
        is_wide = node.value[1] > 1 or kinds & {"row", "matrix"}
        if (is_tall and is_wide) or None not in kinds:
            kind = ("scalar", "row", "vector", "matrix")[2 * bool(is_tall) + bool(is_wide)]
            v.solver.make(result, kind, why, must=False)

    v.solver.watch(blocks, join)
    return result


def _cases(v: Visit, node: Term, why: Reason) -> Cell:
    v.parts(node)
    return _alike(v, node.args[1::2], why.because("they are cases of one thing"))


def slope(v: Visit, value: Cell, variable: Cell, why: Reason) -> Cell:
    """The derivative of a number has the shape of the variable; that of a vector is a Jacobian."""
    result = Cell()

    def derive() -> None:
        if variable.kind == "scalar":
            v.solver.same(result, value, why, must=False)
        elif value.kind == "scalar":
            v.solver.same(result, variable, why, must=False)
        elif value.kind == variable.kind == "vector":
            sizes = (*value.root().sizes, *variable.root().sizes)
            v.solver.same(result, known("matrix", why, sizes), why, must=False)

    v.solver.watch((value, variable), derive)
    return result


def _derivative(v: Visit, node: Term, why: Reason) -> Cell:
    body, variable = v.parts(node)
    if v.leading_name(node.args[1]) in conventions.COEFFICIENT:
        v.suggest(PLAIN, variable, "scalar", why.because("it is a derivative's variable"))
    v.suggest(PLAIN, body, "scalar", why.because("it is differentiated"))
    return slope(v, body, variable, why.because("it is a derivative"))


def _gradient(v: Visit, node: Term, why: Reason) -> Cell:
    body, why = node.args[0], why.because("it is a gradient")
    value = v.cell(body)
    argument = body.args[1] if body.op in APPLIED and body.args[1:] else None
    variable = v.cell(argument) if argument else Cell()
    v.suggest(NUMBERS, value, "scalar", why.because("its gradient is taken"))
    _suggest_array(v, argument or ZERO, variable, why.because("a gradient is taken in it"))
    for _ in range(node.value if isinstance(node.value, int) else 1):
        value = slope(v, value, variable, why)
    return value


def _moment(v: Visit, node: Term, why: Reason) -> Cell:
    body = v.parts(node)[0]
    v.mark_random(node.args[0], why.because("its expectation is taken"))
    if node.op == "expect":
        return body
    result = Cell()

    def spread() -> None:
        if body.kind in ("scalar", "vector"):
            kind = "scalar" if body.kind == "scalar" else "matrix"
            v.solver.make(result, kind, why, must=False)

    v.solver.watch((body,), spread)
    return result


def _law(v: Visit, node: Term, why: Reason) -> Cell:
    variable, law = v.cell(node.args[0]), node.args[1]
    if law.op != "law":
        v.cell(law)
        return known("proposition", why)
    why, parameters = why.because("it has a law"), v.parts(law)
    v.mark_random(node.args[0], why)
    if law.value in LAWS and LAWS[law.value].entries and parameters:
        v.solver.same(variable, parameters[-1], why)
    elif law.value == "normal" and len(parameters) == 2:
        mean, spread = parameters
        if law.args[0].op != "num":
            v.solver.same(variable, mean, why)

        def match() -> None:
            if variable.kind == "vector" and law.args[1].op in ("sym", "sub"):
                v.solver.same(spread, known("matrix", why, variable.root().sizes * 2), why)
            elif spread.kind == "matrix":
                v.solver.same(variable, known("vector", why, spread.root().sizes[:1]), why)

        v.solver.watch((variable, spread), match)
        if any(name in conventions.IDENTITY for name in law.args[1].free):
            v.suggest(ARRAYS, variable, "vector", why)
    elif parameters:
        v.suggest(PLAIN, variable, "scalar", why)
    return known("proposition", why)


def _member(v: Visit, node: Term, why: Reason) -> Cell:
    element, where = node.args
    cell, why = v.cell(element), why.because("its set is given")
    container = v.cell(where)
    if where.op == "space" and where.value in (r"\mathbb{R}", r"\mathbb{C}"):
        where = Term("reals" if "R" in where.value else "complexes", where.args)
    if where.op in ("reals", "complexes") and where.args:
        kind = ("vector", "matrix", "tensor")[min(len(where.args), 3) - 1]
        v.solver.same(cell, known(kind, why, map(Size, where.args), cell.name), why)
    elif where.op in ("reals", "complexes", "integers", "naturals", "range", "interval"):
        v.solver.make(cell, "scalar", why, must=node.value is None and element.op == "sym")
    elif where.op in ("sym", "sub"):
        v.solver.make(container, "set", why, must=False)
        if container.kind == "set":
            root = container.root()
            root.element = root.element or cell
            v.solver.same(root.element, cell, why, must=False)
    if where.op in ("integers", "naturals", "range", "complexes"):
        v.set_field(element, "complex" if where.op == "complexes" else "integer")
    return known("proposition", why)


def _optimum(v: Visit, node: Term, why: Reason) -> Cell:
    objective, below = v.parts(node)[:2]
    v.suggest(NUMBERS, objective, "scalar", why.because("it is optimised"))
    return v.cell(node.args[1].args[0]) if node.args[1].op == "in" else below


def _ranged(v: Visit, node: Term, why: Reason) -> Cell:
    body, variables = v.parts(node)[0], node.args[1].args
    if node.value not in ("argmin", "argmax"):
        return body
    v.suggest(NUMBERS, body, "scalar", why.because("it is optimised"))
    return v.cell(variables[0]) if len(variables) == 1 else Cell()


def _signed(v: Visit, node: Term, why: Reason) -> Cell:
    """A sign with no node of its own."""
    if node.value in (r"\gets", r"\leftarrow"):
        return _equation(v, Term("eq", node.args), why)
    if node.value in (r"\lesssim", r"\gtrsim", r"\asymp"):
        return _order(v, node, why)
    if node.value in (r"\pm", r"\mp", r"\Delta", r"\delta", "d", r"\cup", r"\cap"):
        return _alike(v, node.args, why, must=False)
    v.parts(node)
    return known("proposition", why) if node.op == "relation" else Cell()


def _first(v: Visit, node: Term, why: Reason) -> Cell:
    return v.parts(node)[0]


def _number(v: Visit, node: Term, why: Reason) -> Cell:
    return known("scalar", why) if node.value else Cell()


RULES: dict[str, Rule] = {
    "trace": _of_square, "det": _of_square, "logdet": _of_square,
    "identity": _identity, "ones": _identity,
    "num": _number, "add": _sum, "mul": _product, "div": _quotient, "pow": _power,
    "eq": _equation, "ne": _equation, "approx": _equation, "define": _equation,
    "lt": _order, "le": _order, "gt": _order, "ge": _order, "succ": _order, "succeq": _order,
    "max": entrywise, "min": entrywise, "cases": _cases,
    "marked": _transpose, "transpose": _transpose, "adjoint": _transpose,
    "norm": _norm, "inner": _inner, "diag": _diagonal, "matrix": _matrix,
    "diff": _derivative, "gradient": _gradient, "hessian": _first,
    "expect": _moment, "variance": _moment, "covariance": _moment, "deviation": _moment,
    "sim": _law, "in": _member, "optimum": _optimum, "ranged": _ranged, "given": _first,
    "named_norm": _norm, "relation": _signed, "infix": _signed, "prefix": _signed,
}  # fmt: skip
