"""The rules that lower names, arithmetic, arrays and events."""

from __future__ import annotations

from fractions import Fraction

from ...core import ONE, Term, num, sym
from ...elaborate import conventions
from ...kernel.free.language import (
    ABSENT,
    GAMMA,
    IDENTITY,
    INFINITY,
    OPERATOR_NORMS,
    PI,
    Name,
    Traits,
)
from .lowering import POSITIVE, Bound, Lowering, difference, inverse, negated, product, rule
from .setting import APPLIED, head_of

_MAX_BLOCKS = 16
_HALF = num(Fraction(1, 2))
_COMPARISONS = {"gt": False, "ge": True, "lt": False, "le": True}


@rule("num")
def _number(low: Lowering, tree: Term, bound: Bound) -> Term:
    return tree


@rule("unknown")
def _unknown(low: Lowering, tree: Term, bound: Bound) -> Term:
    return ABSENT


@rule("const")
def _constant(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    return {"inf": INFINITY, "e": Term("exp", (ONE,))}.get(tree.value)


@rule("sym", "sub", "index", "scripted")
def _symbol(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    letter = head_of(tree) or ""
    if tree.op == "sub" and tree.args[0].op == "sqrt":  # typed as \sqrt{d}_i
        root = tree.args[0]
        return low(root.with_args((tree.with_args((*root.args, *tree.args[1:])),)), bound)
    if letter in conventions.IDENTITY and low.setting.is_identity(tree):
        return ONE if low.customs.is_lax else IDENTITY
    if tree.op == "sym" and letter.startswith(r"\dot{") and letter.endswith("}"):
        moving = low(sym(letter[len(r"\dot{") : -1]), bound)
        return Term("linear", (moving, Term("along", (low(sym("t"), bound),))), "diff")
    is_pi = tree.op == "sym" and letter == r"\pi" and letter not in dict(bound)
    if is_pi and low.shape(tree) == "scalar":
        return PI
    return low.name(tree, bound)


@rule("identity", "ones")
def _identity(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    if tree.op == "identity":
        return ONE if low.customs.is_lax else IDENTITY
    return None


@rule("add", "exp", "log", "max")
def _same(low: Lowering, tree: Term, bound: Bound) -> Term:
    return Term(tree.op, low.each(tree, bound))


@rule("group")
def _group(low: Lowering, tree: Term, bound: Bound) -> Term:
    return low(tree.args[0], bound)


@rule("neg")
def _negation(low: Lowering, tree: Term, bound: Bound) -> Term:
    return negated(low(tree.args[0], bound))


@rule("min")
def _minimum(low: Lowering, tree: Term, bound: Bound) -> Term:
    return negated(Term("max", tuple(map(negated, low.each(tree, bound)))))


@rule("mul")
def _product(low: Lowering, tree: Term, bound: Bound) -> Term:
    """A dot or a cross between two vectors is a product of its own, which does not associate."""
    for k, (head, listed) in enumerate(zip(tree.args, tree.args[1:], strict=False)):
        if listed.op == "tuple" and not tree.value and (call := low.setting.call_of(head, listed)):
            return low(tree.with_args((*tree.args[:k], call, *tree.args[k + 2 :])), bound)
    factors = low.each(tree, bound)
    for position, sign in tree.value or ():
        if low.customs.is_lax:
            shapes = ["vector" if low.looks_like_array(part) else "scalar" for part in tree.args]
        else:
            shapes = [low.shape(part) for part in tree.args]
        before, after = (
            [shape for shape in some if shape != "scalar"]
            for some in (shapes[:position], shapes[position:])
        )
        if not before or not after or "matrix" in (before[-1], after[-1]) or before[-1] == "row":
            continue
        halves = (product(*factors[:position]), product(*factors[position:]))
        if sign == r"\times" and (low.customs.is_lax or {before[-1], after[-1]} == {"vector"}):
            return _bilinear(low, "cross", halves)
        is_pair = len(before) == len(after) == 1 and sign == r"\cdot"
        is_pair &= all(
            _is_of_bold_vectors(a) for a, s in zip(tree.args, shapes, strict=True) if s != "scalar"
        )
        if not low.customs.is_lax and (is_pair or (before, after) == (["vector"], ["vector"])):
            return Term("inner", halves)
        if not low.customs.is_lax and after[0] == "row":
            continue
        if not low.customs.is_lax and before[-1] == "vector":
            return Term("multilinear", halves, sign)
    return product(*factors)


def _is_of_bold_vectors(tree: Term) -> bool:
    bold = conventions.BOLD.among(tree.free)
    return bool(bold) and not conventions.CAPITAL.among(bold)


@rule("factorial", "binomial", "gamma")
def _gamma(low: Lowering, tree: Term, bound: Bound) -> Term:
    def gamma(argument: Term) -> Term:
        return Term("name", (argument,), GAMMA)

    first, *rest = low.each(tree, bound)
    if tree.op != "binomial":
        return gamma(first if tree.op == "gamma" else first + 1)
    return product(
        gamma(first + 1),
        inverse(gamma(rest[0] + 1)),
        inverse(gamma(difference(first, rest[0]) + 1)),
    )


@rule("matrix")
def _entries(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    """A lone matrix is only carried along, and a column of two counts may be a binomial."""
    rows, columns = tree.value
    both = Term("tuple", (low.setting.left, low.setting.right))
    is_binomial = tree.value == (2, 1) and tree.free and conventions.INTEGER.covers(tree.free)
    if is_binomial or sum(node.op == "matrix" for node in both.walk()) < 2:
        return None
    if len(tree.args) > _MAX_BLOCKS or tree.has("dots", "glyph", "unread"):
        return None

    def block(position: int, entry: Term) -> Term:
        row, column = divmod(position, columns)
        before = [Term("slot", (), (row, rows))] * (rows > 1)
        after = [Term("transpose", (Term("slot", (), (column, columns)),))] * (columns > 1)
        return product(*before, entry, *after)

    return Term("add", tuple([block(k, entry) for k, entry in enumerate(low.each(tree, bound))]))


@rule("tuple")
def _pair(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    """Analysts write the inner product as (u, v)."""
    is_summed = any(
        node.op in ("add", "neg", "mul") and tree in node.args for node in low.setting.nodes
    )
    if tree.value != ("(", ")") or len(tree.args) != 2 or not (is_summed and tree.span):
        return None
    shapes = {low.shape(part) for part in tree.args}
    if not low.customs.is_lax and ("vector" not in shapes or shapes & {"matrix", "row"}):
        return None
    parts = low.each(tree, bound)
    return product(*parts) if low.customs.is_lax else Term("inner", parts)


def _bilinear(low: Lowering, kind: str, factors: tuple[Term, ...]) -> Term:
    if not low.customs.is_lax:
        return Term("multilinear", factors, kind)
    return Term("name", factors, Name("", kind)) if kind == "cross" else product(*factors)


@rule("hadamard", "kron", "infix")
def _other_product(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    kind = tree.op if tree.op != "infix" else None
    if tree.value == r"\circ" and low.looks_like_array(tree.args[0]):
        kind = "hadamard"
    return _bilinear(low, kind, low.each(tree, bound)) if kind else None


@rule("div")
def _quotient(low: Lowering, tree: Term, bound: Bound) -> Term:
    top, bottom = low.each(tree, bound)
    if low.shape(tree.args[1]) != "scalar":
        return Term("divide", (top, bottom))
    return product(top, inverse(bottom))


@rule("sqrt", "root")
def _root(low: Lowering, tree: Term, bound: Bound) -> Term:
    radicand, *degree = low.each(tree, bound)
    return Term("pow", (radicand, inverse(degree[0]) if degree else _HALF))


@rule("pow")
def _power(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    if low.is_iterate(tree):
        return low.name(tree, bound)
    base, exponent = low.each(tree, bound)
    if tree.args[0] == sym("e") and base.op == "name" and low.shape(tree.args[0]) == "scalar":
        return Term("exp", (exponent,))
    return Term("pow", (base, exponent))


@rule("marked")
def _marked(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    base = low(tree.args[0], bound)
    if tree.value in ("-T", r"-\top") and (
        low.customs.is_lax or low.shape(tree.args[0]) != "scalar"
    ):
        return inverse(base if low.customs.is_lax else Term("transpose", (base,)))
    if low.is_transpose(tree):
        return base if low.customs.is_lax and not base.has("slot") else Term("transpose", (base,))
    if tree.value.lstrip("-") in conventions.ITERATION and tree.args[1:]:
        return _power(low, tree, bound)
    return None if tree.args[0].op in APPLIED else low.name(tree, bound)


@rule("transpose", "trace", "inner")
def _of_arrays(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    parts = low.each(tree, bound)
    if low.customs.is_lax:
        return product(*parts)
    is_known = all(low.shape(part) != "scalar" for part in tree.args)
    return Term(tree.op, parts) if is_known and not low.setting.is_complex else None


@rule("det", "logdet")
def _determinant(low: Lowering, tree: Term, bound: Bound) -> Term:
    matrix, sign = low(tree.args[0], bound), 1
    while matrix.op == "transpose" or (matrix.op == "pow" and matrix.args[1] == negated(ONE)):
        matrix, sign = matrix.args[0], sign if matrix.op == "transpose" else -sign
    size = Term("name", (matrix,), Name("", "det", POSITIVE if low.customs.is_lax else Traits()))
    size = size if sign > 0 else inverse(size)
    return size if tree.op == "det" else Term("log", (size,))


@rule("norm", "named_norm", "bars", "abs")
def _size(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    inside, shape = low(tree.args[0], bound), low.shape(tree.args[0])
    is_bars = tree.op in ("bars", "abs")
    if low.setting.is_complex or (is_bars and low.setting.may_be_set_or_matrix(tree.args[0])):
        return None
    if low.customs.is_lax:
        size = Term("abs", (inside,))
        is_named = tree.args[1:] or tree.value not in (None, "2", "F")
        weight = Term("name", low.each(tree, bound)[1:], Name("", f"{tree.value}", POSITIVE))
        return product(size, weight) if is_named else size
    if is_bars and shape == "scalar":
        return Term("abs", (inside,))
    if shape == "scalar" or (is_bars and shape != "vector"):
        return None
    if any(order.has("div") or low.setting.is_below(order, 1) for order in tree.args[1:]):
        return None  # below the order 1 it is no norm
    is_plain = not tree.args[1:] and tree.value in (None, "2") and shape in ("vector", "row")
    kind = f"{tree.value} {tree.args[1:]}" if tree.args[1:] else str(tree.value)
    below = {conventions.plain_letters(str(part.value)) for part in tree.args[1:]}
    if shape == "matrix" and (kind == "2" or below == {("op",)}):
        kind = OPERATOR_NORMS[0]
    kind = OPERATOR_NORMS[1] if shape == "matrix" and kind == "None" else kind
    return Term("norm", (inside,), None if is_plain or tree.value == "F" else kind)


@rule("eq", *_COMPARISONS)
def _event(low: Lowering, tree: Term, bound: Bound) -> Term:
    a, b = low.each(tree, bound)[:: -1 if tree.op in ("lt", "le") else 1]
    op = "equal" if tree.op == "eq" else "positive"
    return Term(op, (difference(a, b),), _COMPARISONS.get(tree.op))


@rule("indicator")
def _indicator(low: Lowering, tree: Term, bound: Bound) -> Term:
    (event,) = low.each(tree, bound)
    if event.op == "positive" and event.value:
        return difference(
            ONE, Term("indicator", (Term("positive", (negated(event.args[0]),), False),))
        )
    return Term("indicator", (event,))
