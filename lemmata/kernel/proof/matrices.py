"""From terms with vectors and matrices to words, with their assumptions and derivatives."""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING

from ...core import MATRIX_OPERATIONS, ONE, ZERO, Term, apply, sym
from ..operations import OPERATIONS
from .algebra import Form, GiveUp
from .derivatives import is_averaged, is_continuous
from .functions import divide, power, sqrt
from .signs import NONNEGATIVE, NULL, POSITIVE
from .words import MAX_LENGTH, Letter, Matrix, orient, transpose

if TYPE_CHECKING:
    from .case import Case

MAX_CLEARED = 4
_ARITHMETIC = frozenset({"add", "neg", "mul", "div", "pow"})


@functools.cache
def _to_scalar() -> frozenset[str]:
    named = (op for op, entry in MATRIX_OPERATIONS.common.items() if entry.shape is None)
    return frozenset({"inner", "norm", *named})


@functools.cache
def _to_array() -> frozenset[str]:
    named = (op for op, entry in MATRIX_OPERATIONS.common.items() if entry.shape)
    return frozenset({"transpose", "adjoint", "identity", "ones", "matrix", "variation", *named})


def is_plain_scalar(case: Case, term: Term) -> bool:
    """Whether a symbol, or an entry of one, is a number."""
    base = term.args[0] if term.args else term
    if base.op != "sym" or (term.args and base.value in case.context.entry_shapes):
        return False
    shape = case.context.shapes.get(base.value)
    return shape is None or len(shape) == len(term.args) - 1


def _contains(case: Case, term: Term, ops: frozenset[str], within: frozenset[str] | None) -> bool:
    if not (case.context.shapes or case.context.entry_shapes or case.context.functions):
        return term.op in ops if within else term.has(*ops)
    case.spend(1)
    if term.op in ("sym", "index"):
        return not is_plain_scalar(case, term)
    if _is_array_call(case, term):
        return True
    if term.op == "diff":
        ops, within = _to_array() | _to_scalar(), None
    parts = term.args if within is None or term.op in within else ()
    return term.op in ops or any(_contains(case, part, ops, within) for part in parts)


def _is_array_call(case: Case, term: Term) -> bool:
    return term.op == "call" and term.value[0] in case.context.functions


def occur_in(case: Case, term: Term) -> bool:
    return _contains(case, term, _to_array() | _to_scalar(), None)


def is_matrix_operation(case: Case, term: Term) -> bool:
    return term.op in _to_scalar() or _contains(case, term, _to_array(), _ARITHMETIC)


def value(case: Case, term: Term) -> Matrix:
    op, args = term.op, term.args
    if not is_matrix_operation(case, term):
        return Matrix.of_scalar(case, case.form(term))
    if case.is_complex:
        raise GiveUp
    case.methods["non-commutative normal form"] = None
    if op in ("sym", "index", "variation"):
        case.instantiate(term)
        return Matrix.of_letter(case, _letter(case, term))
    if op == "ones" and len(args) == 1:
        size = case.form(args[0])
        return Matrix.of_letter(case, Letter(f"ones {size.key}", False, term, (size, case.one)))
    if op == "identity":
        return Matrix(case, (case.form(args[0]),) * 2 if args else None, [((), case.one)])
    if op == "diff":
        return _derivative(case, *args)
    if op == "call":
        return _call(case, term)
    rule = MATRIX_OPERATIONS[op].normal_form if op in MATRIX_OPERATIONS else None
    if op in ("ones", "matrix") or (op in MATRIX_OPERATIONS and not rule):
        raise GiveUp
    first, *rest = (value(case, part) for part in args)
    if rule:
        result = rule(first, *rest)
        return result if isinstance(result, Matrix) else Matrix.of_scalar(case, result)
    if op in ("add", "mul"):
        return functools.reduce(operator.add if op == "add" else operator.mul, rest, first)
    if op in ("neg", "div"):
        return first.scaled(divide(case, case.one, rest[0].scalar) if rest else -case.one)
    if op in ("transpose", "adjoint"):
        return first.transposed()
    if op == "pow":
        return _power(first, rest[0].scalar)
    return Matrix.of_scalar(case, _measure(term, first, *rest))


def _letter(case: Case, term: Term) -> Letter:
    named = term.args[0] if term.op == "variation" else term
    base, *subscripts = named.args or (named,)
    shape = (case.context.entry_shapes if subscripts else case.context.shapes).get(base.value, ())
    if base.op != "sym" or len(shape) not in (1, 2):
        raise GiveUp
    rows, columns, *_ = [*map(case.form, shape), case.one]
    name = f"{base.value} {term.op} {[case.form(k).key for k in subscripts]}"
    return Letter(name, False, term, (rows, columns))


def _call(case: Case, term: Term) -> Matrix:
    """Equal arguments give equal values, and a Hessian is symmetric. Nothing else is known."""
    name = f"{term.value} {[value(case, argument).key for argument in term.args]}"
    shape = [case.form(size) for size in case.context.shape_of_call(term)]
    if len(shape) > 2:
        raise GiveUp
    if not shape:
        free = case.dependencies(term)
        result = Matrix.of_scalar(
            case, case.atom("value", value=name, build=lambda: term, free=free)
        )
    else:
        result = Matrix.of_letter(
            case, Letter(name, False, term, (shape[0], [*shape, case.one][1]))
        )
        own, *arguments = case.context.functions[term.value[0]]
        if not own and any(k == 2 and a for k, a in zip(term.value[1], arguments, strict=True)):
            orient(result - result.transposed())
    case.instantiate(term)
    return result


def _change_of_call(case: Case, call: Term, slopes: list[Term]) -> Term:
    """The chain rule."""
    name, orders = call.value
    own, parts = case.context.shape_of_call(call), []
    for position, (shape, slope) in enumerate(
        zip(case.context.functions[name][1:], slopes, strict=True)
    ):
        raised = tuple(order + (k == position) for k, order in enumerate(orders))
        partial = Term("call", call.args, (name, raised))
        later = zip(
            case.context.functions[name][position + 2 :], orders[position + 1 :], strict=True
        )
        if not shape or not own:
            parts.append(apply("inner", partial, slope) if shape else partial * slope)
        elif len(own) == len(shape) == 1:  # a later argument's dimension comes second
            is_turned = any(other and order for other, order in later)
            parts.append((apply("transpose", partial) if is_turned else partial) * slope)
        else:
            raise GiveUp
    return apply("add", *parts)


def _is_small(exponent: Form) -> bool:
    return not exponent.atoms and exponent.is_integer and abs(exponent.leading) <= MAX_LENGTH


def _power(base: Matrix, exponent: Form) -> Matrix:
    case, count = base.case, exponent.leading
    if base.is_scalar:
        return Matrix.of_scalar(case, power(case, base.scalar, exponent))
    if not _is_small(exponent):
        raise GiveUp
    unit = Matrix(case, base.shape and (base.size,) * 2, [((), case.one)])
    return functools.reduce(
        operator.mul, [base.inverse() if count < 0 else base] * abs(int(count)), unit
    )


def _measure(term: Term, matrix: Matrix, *others: Matrix) -> Form:
    case = matrix.case
    if term.op == "inner":
        if matrix.shape != others[0].shape:
            raise GiveUp
        return (matrix.transposed() * others[0]).trace()
    if not _is_euclidean(term, matrix):
        raise GiveUp
    return sqrt(case, (matrix.transposed() * matrix).trace())


def _is_euclidean(norm: Term, matrix: Matrix) -> bool:
    is_vector = matrix.case.one in (matrix.shape or ())
    return len(norm.args) == 1 and (norm.value == "F" or (is_vector and norm.value in ("2", None)))


def _derivative(case: Case, body: Term, variable: Term) -> Matrix:
    if variable.op != "sym" or is_averaged(case, apply("diff", body, variable)):
        raise GiveUp
    case.methods["differentiation"] = None
    whole = value(case, body)
    if is_plain_scalar(case, variable):
        return whole.scaled(case.zero) + value(case, _differential(case, body, variable, ONE))
    step = _letter(case, apply("variation", variable))
    change = value(case, _differential(case, body, variable, step.plain)).scalar
    parts = []
    for atom in (a for a in change.atoms if a.op == "trace"):
        word = atom.value if step in atom.value else transpose(case, atom.value)
        if step in word:
            weight, change = change.split(atom)
            place = word.index(step)
            parts.append((transpose(case, word[place + 1 :] + word[:place]), weight))
    if change:
        raise GiveUp
    return Matrix(case, step.shape, parts)


def _differential(case: Case, term: Term, variable: Term, step: Term) -> Term:
    """The derivative of `term` as `variable` moves in the direction `step`."""
    op, args = term.op, term.args
    if term == variable or variable.value not in term.free:
        return step if term == variable else ZERO * term
    case.spend(1)
    if op == "diff" and args[1].op == "sym" and is_plain_scalar(case, args[1]):
        return _differential(case, _differential(case, args[0], args[1], ONE), variable, step)
    if op == "pow" and args[0].op == "norm" and case.form(args[1]).constant == 2:
        op, args = "square", args[0].args
    slopes = [_differential(case, part, variable, step) for part in args]
    entry = MATRIX_OPERATIONS.get(op)
    if op in ("add", "neg", "transpose"):
        return Term(op, tuple(slopes))
    if _is_array_call(case, term):
        return _change_of_call(case, term, slopes)
    if op in ("mul", "inner") or (entry and entry.is_multilinear):
        varied = (Term(op, (*args[:k], slope, *args[k + 1 :])) for k, slope in enumerate(slopes))
        return apply("add", *varied)
    if op == "div":
        return (slopes[0] - term * apply("trace", slopes[1])) / args[1]
    if op == "square":
        return 2 * apply("inner", args[0], slopes[0])
    if entry and entry.differential and (change := entry.differential(case, term, *slopes)):
        return change
    if op == "pow" and args[1].free.isdisjoint(variable.free) and _is_small(case.form(args[1])):
        count = int(case.form(args[1]).leading)
        if count == -1:
            return -(term * slopes[0] * term)
        factors = [args[0] ** -1 if count < 0 else args[0]] * abs(count)
        return _differential(case, apply("mul", *factors), variable, step) if count else ZERO * term
    if op not in ("exp", "log") and not is_continuous(case, term):
        raise GiveUp
    if op == "norm":
        return apply("inner", args[0], slopes[0]) / term
    rule = OPERATIONS[op].partials if op in OPERATIONS and OPERATIONS[op].holomorphic else None
    partial = rule(*args)[0] if rule else None
    if partial is None or any(variable.value in part.free for part in args[1:]):
        raise GiveUp
    return partial * slopes[0]


def gap(case: Case, equation: Term) -> Form:
    """A form that is zero only where the two sides are the same matrix."""
    if not occur_in(case, equation):
        first, second = map(case.form, equation.args)
        if equation.op not in ("eq", "ne") and not (first.is_real and second.is_real):
            raise GiveUp  # only real numbers are ordered, even if their difference is real
        return first - second
    # The right side comes first: that it is defined may be what a derivative on the left needs.
    right, left = (value(case, side) for side in reversed(equation.args))
    zero = left - right
    if zero.is_scalar:
        return zero.scalar
    if equation.op != "eq":
        raise GiveUp
    for side in (0, -1) * MAX_CLEARED:
        # Multiplying by an invertible matrix changes nothing, and may remove its inverse.
        ends = [word[side].inverts for word, _ in zero.parts[::-1] if word]
        if factor := next(filter(None, ends), None):
            zero = factor * zero if side == 0 else zero * factor
    return sum((weight.norm() for _, weight in zero.parts), case.zero)


def assume(case: Case, condition: Term) -> None:
    left, right = (value(case, side) for side in condition.args)
    zero = left - right
    if condition.op != "eq":
        orient(zero - zero.transposed())
        case.learn(zero.determinant(), POSITIVE if condition.op == "succ" else NONNEGATIVE)
    elif zero.is_scalar:
        case.learn(zero.scalar, NULL)
    elif _is_update(condition, left, right):
        for member, parts in ((left, right), (left.transposed(), right.transposed())):
            case.rewrites[member.parts[0][0]] = parts.parts
    else:
        orient(zero)
        orient(zero.transposed())
        if [len(word) for word, _ in zero.parts] == [2, 0]:
            ((first, second), weight), (_, rest) = zero.parts
            if first.shape == second.shape and case.is_nonzero(rest):
                # A one-sided inverse of a square matrix is two-sided.
                orient(Matrix(case, zero.shape, [((second, first), weight), ((), rest)]))
                sizes = (Matrix.of_letter(case, a).determinant() for a in (first, second))
                product = functools.reduce(operator.mul, sizes, power(case, weight, zero.size))
                case.learn(product - power(case, -rest, zero.size), NULL)


def _is_update(equation: Term, left: Matrix, right: Matrix) -> bool:
    """Whether it gives one member of a sequence, which has no value yet, by other things."""
    if equation.args[0].op != "index" or len(left.parts) != 1 or not right.parts:
        return False
    word, weight = left.parts[0]
    is_member = len(word) == 1 and word[0].term == equation.args[0] and weight == left.case.one
    return is_member and all(a.name != word[0].name for other, _ in right.parts for a in other)


def entry_conditions(case: Case) -> list[Term]:
    """What the symmetry of a matrix says of its entries."""
    i, j = sym("@i"), sym("@j")
    found = []
    for name, shape in case.context.shapes.items():
        matrix = sym(name)
        sides = (matrix, apply("transpose", matrix))
        ways = [Term("eq", sides), Term("eq", sides[::-1])]
        if name not in case.context.complexes:  # a complex definite matrix is Hermitian instead
            ways.append(apply("succ", matrix, ZERO))
        if len(shape) == 2 and any(way in case.hypotheses for way in ways):
            same = apply("eq", apply("index", matrix, i, j), apply("index", matrix, j, i))
            found.append(apply("forall", apply("forall", same, i), j))
    return found
