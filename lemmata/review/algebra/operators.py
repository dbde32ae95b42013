"""The rules that lower sums, suprema, integrals and derivatives."""

from __future__ import annotations

from ...core import ONE, ZERO, Term, rewrite, substitute, sym
from ...elaborate import conventions
from ...kernel.free.binders import INDEX
from ...kernel.free.language import ABSENT, NABLA, Name, Traits
from .definitions import dual_norm, primitive
from .lowering import Bound, Lowering, difference, inverse, negated, product, rule
from .setting import APPLIED, head_of

_BINDS = {
    **{"sum": "sum", "prod": "prod", "int": "int", "integral": "int", "limit": "lim", "lim": "lim"},
    **dict.fromkeys(("bigmax", "bigmin", "max", "min", "sup", "inf"), "sup"),
    **dict.fromkeys(("argmax", "argmin"), "argmax"),
}
_LEAST = ("bigmin", "min", "inf", "argmin")


def linear(low: Lowering, kind: str, body: Term, *tags: Term) -> Term:
    return body if kind in low.customs.dropped else Term("linear", (body, *tags), kind)


def along(*parts: Term) -> Term:
    return Term("along", parts)


def _bind(low: Lowering, kind: str, body: Term, *rest: Term) -> Term:
    """A minimum is minus the maximum of the negative."""
    is_least, kind = kind in _LEAST, _BINDS[kind]
    term = Term("bind", (negated(body) if is_least else body, *rest), kind)
    return negated(term) if is_least and kind == "sup" else term


@rule("sum", "prod", "bigmax", "bigmin", "integral", "limit")
def _binder(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    body, variable, *rest = tree.args
    if _BINDS[tree.op] in low.customs.dropped or tree.value == "maybe":
        return low(body, bound) if tree.value != "maybe" else low(_without_doubt(tree), bound)
    if tree.op == "bigmax" and (dual := dual_norm(low.setting, body, (variable,), tree.args[4:])):
        return low(dual, bound)
    rest = rest if rest[1:] else [*rest, Term("unknown")]
    if tree.op in ("sum", "prod") and rest[0].op == "unknown" != rest[1].op:
        rest[0] = ONE
    is_unbounded = rest[0].op == rest[1].op == "unknown"
    if is_unbounded and tree.op != "integral" and (usual := low.setting.range_of(variable)):
        rest[:2], is_unbounded = usual, False
    ends = [low(end, bound) for end in rest[:2]]
    if (
        tree.op == "integral"
        and not low.customs.boundaries
        and (value := primitive(low.setting, tree))
    ):
        return low(value, bound)
    is_whole = is_unbounded or (tree.op == "integral" and ends[0].has("infinity"))
    is_marginal = tree.op == "sum" and low.customs.bayes and low.setting.is_outcome(variable)
    if tree.op == "integral" and (is_whole or variable.op != "sym"):
        details = () if is_unbounded or all(e.has("infinity") for e in ends) else ends
        return linear(low, "int", low(body, bound), along(low(variable, bound), *details))
    if low.customs.bayes and is_unbounded and not rest[2:] and (summed := _over_values(tree)):
        return linear(low, "int", low(summed[0], bound), along(low(summed[1], bound)))
    if is_marginal and not rest[2:] and (is_unbounded or tree.value == "member"):
        return linear(low, "int", low(body, bound), along(low(variable, bound)))
    if variable.op != "sym":
        return None
    is_counted = tree.op != "integral" and not is_unbounded and tree.value != "member"
    inside = (*bound, (variable.value, INDEX) if is_counted else low.variable(variable))
    if tree.op == "integral" and all(_is_at_least_zero(end) for end in rest[:2]):
        inside = (*bound, (variable.value, Traits(is_positive=True)))
    inner = rest[2] if rest[2:] else body.args[4] if body.value == "maybe" else None
    condition = low(inner, inside) if inner else ABSENT
    if inner and inner.op == "ne" and variable in inner.args:
        condition = Term("except", (low(inner.args[inner.args[0] == variable], inside),))
    if tree.value in ("member", "+", "-"):
        condition = Term("name", (condition, *ends), Name("", tree.value))
        ends = [ABSENT, ABSENT]
    if tree.op == "integral" and low.customs.scales and (scale := _scale(low, ends)):
        rescaled = {variable.value: product(scale, Term("variable", (variable,), INDEX))}
        ends = [end if end.has("infinity") else product(end, inverse(scale)) for end in ends]
        inside = (*bound, (variable.value, INDEX))
        scaled = product(scale, substitute(low(body, inside), rescaled))
        return _bind(low, "int", scaled, variable, *ends, ABSENT)
    if tree.op == "integral" and low.customs.shifts and ends[0] != ZERO and not tree.has("const"):
        whole, start = (
            _bind(low, "int", low(body, inside), variable, ZERO, end, ABSENT) for end in ends[::-1]
        )
        return difference(whole, start)
    return _bind(low, tree.op, low(body, inside), variable, *ends, condition)


def _is_at_least_zero(end: Term) -> bool:
    return end.op == "num" and end.value >= 0


def _over_values(tree: Term) -> tuple[Term, Term] | None:
    r"""`\sum_c p(y = c)` is a sum over y. The body without its c, and the y."""
    body, value = tree.args[:2]
    events = {n for n in body.walk() if n.op == "eq" and n.args[1] == value}
    if tree.op != "sum" or len(events) != 1 or (event := min(events, key=hash)).args[0].op != "sym":
        return None
    if event.args[0].value in rewrite(body, lambda n: ZERO if n == event else n).free:
        return None
    plain = rewrite(body, lambda n: event.args[0] if n == event else n)
    return None if value.free & plain.free else (plain, event.args[0])


def _scale(low: Lowering, ends: list[Term]) -> Term | None:
    """The positive factors of the one limit that is neither 0 nor infinite."""
    finite = [end for end in ends if end != ZERO and not end.has("infinity")]
    factors, stack = [], finite if len(finite) == 1 else []
    while stack:
        part = stack.pop()
        base = part.args[0] if part.op == "pow" else part
        if part.op == "mul":
            stack += part.args
        elif (base.op == "num" and base.value > 0) or (
            base.op == "name" and base.value.traits.is_positive
        ):
            factors.append(part)
    return product(*factors) if factors else None


def _without_doubt(tree: Term) -> Term:
    r"""The i of `\sum_{j \ne i}` is taken to be fixed; the sum over j has the condition."""
    return tree.args[0]


@rule("ranged", "optimum")
def _ranged(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    variables: tuple[Term, ...]
    above: tuple[Term, ...]
    if tree.op == "optimum":
        body, below, kind = tree.args[0], tree.args[1:], f"arg{tree.value}"
        first = below[0].args[0] if below and below[0].op == "in" else below[0] if below else None
        variables, above = (first,) if first else (), ()
    else:
        body, kind = tree.args[0], tree.value
        variables, below, above = (part.args for part in tree.args[1:])
    if kind == "at" and body.op == "expect" and body.args[0].op == "diff":
        marked = tree.with_args((body.args[0], *tree.args[1:]))  # the bar is the derivative's
        is_apart = all(body.args[0].args[1] not in _bare(law) for law in body.args[1:])
        return low(body.with_args((marked, *body.args[1:])), bound) if is_apart else None
    if kind not in _BINDS:
        return None
    if kind in ("sup", "max") and (dual := dual_norm(low.setting, body, variables, below)):
        return low(dual, bound)
    if _BINDS[kind] in low.customs.dropped:
        return low(body, bound)
    below = tuple([part for part in below if part not in variables])
    is_marginal = kind == "sum" and low.customs.bayes and not below
    is_marginal = is_marginal and bool(variables) and all(map(low.setting.is_outcome, variables))
    if kind == "int" or is_marginal or not variables or any(v.op != "sym" for v in variables):
        details = [low(part, bound) for part in (*below, *above)]
        is_everywhere = kind == "int" and len(below) == 1 and all(map(_is_space, below))
        tags = [along(low(v, bound), *([] if is_everywhere else details)) for v in variables]
        tags = tags or [Term("under", tuple(details))]
        if kind not in ("sum", "int"):
            where = Term("name", tuple(tags), Name("", "where"))
            return _bind(low, kind, low(body, bound), sym("?"), ABSENT, ABSENT, where)
        return linear(low, "int" if is_marginal else kind, low(body, bound), *tags)
    inside = (*bound, *map(low.variable, variables))
    details = [low(part, inside) for part in (*below, *above)]
    condition = Term("name", tuple(details), Name("", f"where {len(above)}")) if details else ABSENT
    term = low(body, inside)
    for variable in reversed(variables):
        term = _bind(low, kind, term, variable, ABSENT, ABSENT, condition)
        condition = ABSENT
    return term


def _bare(law: Term) -> tuple[Term, ...]:
    return law.args[1:] if law.op in APPLIED else tuple(law.walk())


def _is_space(domain: Term) -> bool:
    base = domain.args[0] if domain.op == "pow" else domain
    return base.op == "reals" or (base.op == "space" and base.value == r"\mathbb{R}")


@rule("subs")
def _evaluated(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    body, variable, point = tree.args
    is_plain = variable.op == "sym" and variable.value in body.free and not point.has("const")
    if not is_plain or body.has("diff", "gradient", "expect", "integral", "ranged", "unread"):
        return None
    return low(substitute(body, {variable.value: point}), bound)


@rule("diff", "hessian")
def _derivative(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    if tree.op == "hessian":
        return low(tree.args[0], bound)
    body, variable = low.each(tree, bound)
    letter = head_of(tree.args[1]) or ""
    others = {conventions.undecorated(name) for name in tree.args[0].free}
    if letter not in tree.args[0].free and conventions.undecorated(letter) in others:
        return None  # in the derivative of f(\hat{x}) in x, the hat marks the point
    is_entry = tree.args[1].op == "num" or tree.args[1].value in conventions.INTEGER
    if variable.op not in ("name", "variable") or is_entry:
        return None
    return Term("linear", (body, along(variable)), "diff")


@rule("gradient")
def _gradient(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    body = low(tree.args[0], bound)
    if body.op == "name" and body.value.order is not None and tree.value in (1, 2):
        shape = "scalar" if low.customs.is_lax else low.shape(tree)
        shape = shape if low.customs.is_lax or shape != "scalar" else "unknown"
        is_hessian = tree.value == 2 and shape == "matrix"
        traits = body.value.traits._replace(shape=shape, is_symmetric=is_hessian)
        derived = body.value._replace(order=body.value.order + tree.value, traits=traits)
        if not low.customs.is_lax or len(body.args) == 1:
            return Term("name", body.args, derived)
    if low.customs.is_lax:
        for _ in range(tree.value):
            body = Term("linear", (body, NABLA), "diff")
        return body
    if tree.value == 1:
        return Term("linear", (body,), "diff")
    is_hessian = tree.value == 2 and low.shape(tree) == "matrix"
    return low.arbitrary(tree, bound, Traits("matrix", is_symmetric=True) if is_hessian else None)
