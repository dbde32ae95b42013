"""Notation whose meaning depends on whether it stands on a scalar, a vector or a matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core import MATRIX_OPERATIONS, ONE, ZERO, Term, apply, fresh, num, sym
from ...core.context import base_name
from ...core.latex import to_latex
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.dots import UNKNOWN
from .. import conventions
from . import matrix_entries
from .symbols import is_complex

if TYPE_CHECKING:
    from .resolve import Resolver


def _undeclared(r: Resolver, term: Term) -> list[Term]:
    """The symbols in a term that have neither a shape nor any other assumption on their values."""
    facts, found = r.facts, []
    known = facts.reals | facts.complexes | facts.usage.sizes | facts.usage.counters
    stack = [term]
    while stack:
        node = stack.pop()
        name = base_name(node)
        if node.op == "call" and r.shapes.of(node):
            continue
        if name is None:
            stack += reversed(node.args[:1] if node.op in ("pow", "div") else node.args)
        elif name in term.free and name not in known and not r.shapes.of(node):
            found.append(node)
    return list(dict.fromkeys(found))


def _looks_like_array(symbol: Term) -> bool:
    return base_name(symbol) in conventions.BOLD or base_name(symbol) in conventions.CAPITAL


def require_declared(r: Resolver, raw: Term, term: Term, what: str, square: bool = False) -> None:
    """Read as scalars, such symbols would let a slip through."""
    missing = _undeclared(r, term)
    if term.has("identity", "ones", "matrix") or any(map(r.shapes.of, term.walk())):
        signed = r.facts.declared | r.facts.numbers
        missing = [
            s for s in missing if _looks_like_array(s) and s.op == "sym" and s.value not in signed
        ]
    if missing:
        likely = [s for s in missing if _looks_like_array(s)] if square else missing
        advice = [
            to_latex(s)
            + (
                r" \in \mathbb{R}^{n \times n}"
                if square or base_name(s) in conventions.CAPITAL
                else r" \in \mathbb{R}^n"
            )
            for s in likely or missing
        ]
        raise r.error(f"{what} needs the shape of what it acts on", raw, *advice)


def multiplied(r: Resolver, raw: Term) -> Term:
    factors = r.values(raw)
    bold = {s for f in factors if base_name(f) in conventions.BOLD for s in _undeclared(r, f)}
    if len(bold) > 1:
        require_declared(r, raw, apply("mul", *(f for f in factors if f in bold)), "this product")
    for position, sign in (raw.value or ()) if r.shapes.arrays or r.shapes.entries else ():
        left, right = (_joined(part) for part in (factors[:position], factors[position:]))
        names = (base_name(left), base_name(right))
        is_guessed = conventions.BOLD.covers(names) and names[0] in r.facts.inferred
        if is_guessed and not r.shapes.is_vector(left):
            raise r.error("these may be vectors or matrices", raw)
        for one, other in ((left, right), (right, left)):
            is_open = other.op == "sym" and other.value not in r.facts.mentioned
            if is_open and r.shapes.is_vector(one) and _is_like(other.value, base_name(one)):
                require_declared(r, raw, other, "this product")
        if r.shapes.is_vector(left) and r.shapes.is_vector(right):
            if sign == r"\times" and r.shapes.of(left) == r.shapes.of(right) == (num(3), ONE):
                if len(raw.value) > 1:
                    raise r.error("put brackets round this cross product", raw)
                return matrix_entries.cross_product(left, right).at(r.span(raw))
            if sign != r"\cdot":
                raise r.error(r"between vectors, write \cdot or \odot", raw)
            return r.made("inner", (left, right), raw)
    return r.made("mul", factors, raw)


def extremum(r: Resolver, raw: Term) -> Term:
    r"""Between vectors, `a \wedge b` is no minimum."""
    args = r.values(raw)
    typed = r.frame.formula.text[slice(*raw.span)] if raw.span else raw.op
    if raw.op not in typed and any(map(r.shapes.of, args)):
        raise r.error(rf"this may be an exterior product; for entries write \{raw.op}", raw)
    return r.made(raw.op, args, raw, raw.value)


def _is_like(name: str, vector: str | None) -> bool:
    """The b of `a \\cdot b` is a vector if a is, but the c of `c \\cdot x` need not be."""
    letters = [k for k in (name, vector) if k and k in conventions.PLAIN]
    return len(letters) == 2 and abs(ord(letters[0]) - ord(letters[1])) == 1


def _joined(factors: tuple[Term, ...]) -> Term:
    first, last = factors[0].span, factors[-1].span
    span = (first[0], last[1]) if first and last else None
    return factors[0] if len(factors) == 1 else Term("mul", factors, None, span)


def marked(r: Resolver, raw: Term) -> Term:
    mark = raw.value
    if r.shapes.arrays and (entry := matrix_entries.transposed(r, raw)):
        return entry
    if mark in ("T", "-T", "t", "H"):
        return _letter_mark(r, raw)
    base = r.value(raw.args[0])
    shaped = r.shapes.of(base) is not None
    if mark in (r"\top", r"\mathrm{H}") or (mark == "'" and shaped):
        if base.op in ("num", "const"):
            raise r.error(r"write the vector of ones as \mathbf{1}", raw)
        require_declared(r, raw, base, "a transpose")
        return r.made("adjoint" if mark == r"\mathrm{H}" else "transpose", (base,), raw)
    if mark in ("+", "-") and base.op in ("num", "const"):
        raise r.error("a side can only be given where a limit is taken", raw)
    if mark in ("+", "-") and not shaped:
        return r.made("max", (base if mark == "+" else -base, ZERO), raw)
    if mark in ("*", r"\bar", r"\dagger") and is_complex(r, base):
        return r.made("adjoint" if shaped and mark != r"\bar" else "conj", (base,), raw)
    if mark == "'":
        if base.op == "num":
            raise r.error("write minutes, feet and the like as a fraction", raw)
        variables = sorted(base.free & r.facts.usage.moving or base.free)
        if len(variables) == 1:
            return r.made("diff", (base, sym(variables[0])), raw)
        require_declared(
            r,
            raw,
            base,
            r"a prime is a transpose here (for a derivative, write \frac{d}{dx}), which",
        )
        return r.made("transpose", (base,), raw)
    if shaped:
        raise r.error("this mark on a real matrix is not supported", raw)
    advice = [rf"{to_latex(s)} \in \mathbb{{C}}" for s in _undeclared(r, base)]
    raise r.error("a conjugate needs complex symbols", raw, *advice)


def _letter_mark(r: Resolver, raw: Term) -> Term:
    """T, t and H are exponents on scalars, and may also be marks on matrices."""
    base, letter = r.value(raw.args[0]), raw.value[-1]
    facts, shape = r.facts, r.shapes.of(base)
    usage = facts.usage
    elsewhere = (
        letter in r.frame.values
        or letter in facts.definitions
        or any(
            letter in names
            for names in (usage.variables, usage.sizes, usage.subscripts, usage.counters)
        )
    )
    has_arrays = any(map(r.shapes.of, base.walk()))
    if base.op == "num" and base.value in (1, 11) and letter == "T" and r.shapes.arrays:
        raise r.error(r"write the vector of ones as \mathbf{1}", raw)
    if shape is None and (elsewhere or not has_arrays):
        are_capitals = len(base.free) > 1 and conventions.CAPITAL.covers(base.free)
        may_turn = letter == "T" or (are_capitals and base.op == "mul")
        if may_turn and not elsewhere and not base.free <= facts.declared - facts.random:
            require_declared(r, raw, base, "a transpose")
        is_power = True
    elif elsewhere and shape and shape[0] == shape[1]:
        doubt = r"the T of A^T may be a power: write A^\top for the transpose"
        is_power = letter == "t" or r.reading.other_way(doubt)
    else:
        is_power = False
    if is_power:
        return r.plain(Term("pow", raw.args, None, raw.span))
    require_declared(r, raw, base, "a transpose")
    operand = base**-ONE if raw.value == "-T" else base
    return r.made("adjoint" if letter == "H" else "transpose", (operand,), raw)


def bars(r: Resolver, raw: Term) -> Term:
    (body,) = r.values(raw)
    shape = r.shapes.of(body)
    if shape is None:
        names = [base_name(symbol) for symbol in _undeclared(r, body)]
        if conventions.BOLD.among(names) or conventions.DETERMINED.among(names):
            require_declared(r, raw, body, "this pair of bars")
        return r.made("abs", (body,), raw)
    if ONE in shape and r.reading.as_fallback("bars round a vector may act entry by entry"):
        return r.made("abs", (body,), raw)
    return r.made("norm", (body,), raw, "2") if ONE in shape else r.made("det", (body,), raw)


def norm(r: Resolver, raw: Term) -> Term:
    body, *kind = r.values(raw)
    require_declared(r, raw, body, "a norm")
    shape = r.shapes.of(body)
    if kind and r.shapes.of(kind[0]):
        return r.made("sqrt", (apply("mul", apply("transpose", body), kind[0], body),), raw)
    if kind:
        if _looks_like_array(kind[0]):
            require_declared(r, raw, kind[0], "this norm", square=True)
        return r.made("norm", (body, *kind), raw)
    doubt = r"the norm of a matrix may be spectral or Frobenius: write \|A\|_2 or \|A\|_F"
    frobenius = not raw.value and shape and ONE not in shape and r.reading.other_way(doubt)
    return r.made("norm", (body,), raw, raw.value or ("F" if frobenius else "2"))


def of_matrix(r: Resolver, raw: Term) -> Term:
    args = r.values(raw)
    if raw.op == "diag" and len(args) > 1:
        args = (Term("matrix", args, (len(args), 1)),)
    else:
        entry = MATRIX_OPERATIONS["det" if raw.op == "logdet" else raw.op]
        require_declared(r, raw, args[0], entry.title or entry.name, square=entry.needs_square)
    shape = r.shapes.of(args[0])
    is_of_matrix = raw.op == "diag" and shape and ONE not in shape and raw.span
    if is_of_matrix and r.reading.as_fallback("diag of a matrix may be a vector or a matrix"):
        return r.made("diag", (apply("diag", *args),), raw)
    if raw.op == "logdet":
        return r.made("log", (apply("det", *args),), raw)
    return r.made(raw.op, args, raw)


def inner(r: Resolver, raw: Term) -> Term:
    args = r.values(raw)
    require_declared(r, raw, apply("add", *args), "this product")
    for side in args:
        require_declared(r, raw, side, "this product")
    if any(base_name(side) in conventions.STATE for side in args) and all(
        base_name(side) in r.facts.inferred and not is_complex(r, side) for side in args
    ):
        raise r.error("say whether these vectors are real or complex", raw)
    if raw.value == "weighted" and not r.shapes.of(args[1].args[0]):
        raise r.error("the subscript of an inner product must be F or a declared matrix", raw)
    return r.made(raw.op, args, raw)


def ordered(r: Resolver, raw: Term) -> Term:
    left, right = r.values(raw)
    require_declared(r, raw, left - right, "this order", square=True)
    if r.shapes.is_vector(left - right):
        return r.made("gt" if raw.op == "succ" else "ge", (left, right), raw)
    return r.made(raw.op, (left, right), raw)


def commutator(r: Resolver, raw: Term) -> Term:
    a, b = r.values(raw)
    if not all((shape := r.shapes.of(side)) and shape[0] == shape[1] for side in (a, b)):
        raise r.error("a pair in square brackets is read only as a commutator of matrices", raw)
    return r.made("add", (a * b, -without_spans(b * a)), raw)


def of_vector(r: Resolver, raw: Term) -> Term:
    """softmax, logsumexp, and the largest or smallest entry."""
    (vector,) = r.values(raw)
    require_declared(r, raw, vector, "this function")
    shape = r.shapes.of(vector)
    if not shape or shape[1] != ONE or shape[0] == UNKNOWN:
        raise r.error("this function needs a vector, or several arguments", raw)
    k = sym(fresh("k", vector.free | shape[0].free))
    entry = apply("index", vector, k)
    if raw.op == "extreme":
        return r.made("big" + raw.value, (entry, k, ONE, shape[0]), raw)
    total = apply("sum", apply("exp", entry), k, ONE, shape[0])
    if raw.op == "logsumexp":
        return r.made("log", (total,), raw)
    return r.made("div", (apply("exp", vector), total), raw)


def square_order(r: Resolver, order: Term) -> Term | None:
    """`A > B` as `A - B > 0`, which is checked both entry by entry and as definiteness."""
    larger, smaller = order.args[::-1] if order.op in ("lt", "le") else order.args
    shapes = [r.shapes.of(side) for side in (larger, smaller) if side != ZERO]
    if not all(shape and shape[0] == shape[1] for shape in shapes):
        return None
    gap = larger if smaller == ZERO else -smaller if larger == ZERO else larger - smaller
    return Term("gt" if order.op in ("lt", "gt") else "ge", (gap, ZERO), None, order.span)


def comparison(r: Resolver, raw: Term) -> Term:
    order = r.plain(raw)
    is_claimed = r.shapes.arrays and any(raw is claim.term for claim in r.facts.claims)
    return (is_claimed and square_order(r, order)) or order


def matrix(r: Resolver, raw: Term) -> Term:
    """An identity or zero block takes its size from its row and column, so they must give one."""
    blocks, columns = r.values(raw), raw.value[1]
    if any(map(r.shapes.of, blocks)):
        sized = [
            k for k, block in enumerate(blocks) if block != ZERO and not _is_sizeless(r, block)
        ]
        in_rows, in_columns = {k // columns for k in sized}, {k % columns for k in sized}
        for k, block in enumerate(blocks):
            if (
                _is_sizeless(r, block)
                and k // columns not in in_rows
                and k % columns not in in_columns
            ):
                raise r.error("give the size of this block, as in I_n", raw.args[k])
    return r.made("matrix", blocks, raw, raw.value)


def _is_sizeless(r: Resolver, block: Term) -> bool:
    return block.has("identity", "ones") and UNKNOWN in (r.shapes.of(block) or ())
