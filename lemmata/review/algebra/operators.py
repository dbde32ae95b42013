"""The rules that lower sums, integrals, derivatives, expectations and densities."""

from __future__ import annotations

from fractions import Fraction

from ...core import ONE, ZERO, Term, num, substitute, sym
from ...elaborate import conventions
from ...kernel.free.binders import INDEX
from ...kernel.free.language import ABSENT, Name, Traits
from .lowering import Bound, Lowering, difference, inverse, negated, product, rule
from .setting import APPLIED, Setting, head_of

_BINDS = {
    **{"sum": "sum", "prod": "prod", "int": "int", "integral": "int", "limit": "lim", "lim": "lim"},
    **dict.fromkeys(("bigmax", "bigmin", "max", "min", "sup", "inf"), "sup"),
    **dict.fromkeys(("argmax", "argmin"), "argmax"),
}
_LEAST = ("bigmin", "min", "inf", "argmin")
GAUSSIAN = (r"\mathcal{N}", r"\mathbb{N}", "N")


def _linear(low: Lowering, kind: str, body: Term, *tags: Term) -> Term:
    return body if kind in low.customs.dropped else Term("linear", (body, *tags), kind)


def _along(*parts: Term) -> Term:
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
    rest = rest if rest[1:] else [*rest, Term("unknown")]
    if tree.op in ("sum", "prod") and rest[0].op == "unknown" != rest[1].op:
        rest[0] = ONE
    is_unbounded = rest[0].op == rest[1].op == "unknown"
    if is_unbounded and tree.op != "integral" and (usual := low.setting.range_of(variable)):
        rest[:2], is_unbounded = usual, False
    ends = [low(end, bound) for end in rest[:2]]
    is_whole = is_unbounded or (tree.op == "integral" and ends[0].has("infinity"))
    is_marginal = tree.op == "sum" and low.customs.bayes and low.setting.is_outcome(variable)
    if tree.op == "integral" and (is_whole or variable.op != "sym"):
        details = () if is_unbounded or all(e.has("infinity") for e in ends) else ends
        return _linear(low, "int", low(body, bound), _along(low(variable, bound), *details))
    if is_marginal and not rest[2:] and (is_unbounded or tree.value == "member"):
        return _linear(low, "int", low(body, bound), _along(low(variable, bound)))
    if variable.op != "sym":
        return None
    is_counted = tree.op != "integral" and not is_unbounded and tree.value != "member"
    inside = (*bound, (variable.value, INDEX) if is_counted else low.variable(variable))
    inner = rest[2] if rest[2:] else body.args[4] if body.value == "maybe" else None
    condition = low(inner, inside) if inner else ABSENT
    if inner and inner.op == "ne" and variable in inner.args:
        condition = Term("except", (low(inner.args[inner.args[0] == variable], inside),))
    if tree.value in ("member", "+", "-"):
        condition = Term("name", (condition, *ends), Name("", tree.value))
        ends = [ABSENT, ABSENT]
    if tree.op == "integral" and low.customs.shifts and ends[0] != ZERO and not tree.has("const"):
        whole, start = (
            _bind(low, "int", low(body, inside), variable, ZERO, end, ABSENT) for end in ends[::-1]
        )
        return difference(whole, start)
    return _bind(low, tree.op, low(body, inside), variable, *ends, condition)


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
    if kind not in _BINDS:
        return None
    if _BINDS[kind] in low.customs.dropped:
        return low(body, bound)
    below = tuple([part for part in below if part not in variables])
    is_marginal = kind == "sum" and low.customs.bayes and not below
    is_marginal = is_marginal and bool(variables) and all(map(low.setting.is_outcome, variables))
    if kind == "int" or is_marginal or not variables or any(v.op != "sym" for v in variables):
        details = [low(part, bound) for part in (*below, *above)]
        is_everywhere = kind == "int" and [part.op for part in below] in (["space"], ["reals"])
        tags = [_along(low(v, bound), *([] if is_everywhere else details)) for v in variables]
        tags = tags or [Term("under", tuple(details))]
        if kind not in ("sum", "int"):
            where = Term("name", tuple(tags), Name("", "where"))
            return _bind(low, kind, low(body, bound), sym("?"), ABSENT, ABSENT, where)
        return _linear(low, "int" if is_marginal else kind, low(body, bound), *tags)
    inside = (*bound, *map(low.variable, variables))
    details = [low(part, inside) for part in (*below, *above)]
    condition = Term("name", tuple(details), Name("", f"where {len(above)}")) if details else ABSENT
    term = low(body, inside)
    for variable in reversed(variables):
        term = _bind(low, kind, term, variable, ABSENT, ABSENT, condition)
        condition = ABSENT
    return term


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
    return Term("linear", (body, _along(variable)), "diff")


@rule("gradient")
def _gradient(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    body = low(tree.args[0], bound)
    if body.op == "name" and body.value.order is not None and tree.value in (1, 2):
        shape = "scalar" if low.customs.is_lax else low.shape(tree)
        shape = shape if low.customs.is_lax or shape != "scalar" else "unknown"
        traits = Traits(shape, is_symmetric=tree.value == 2 and shape == "matrix")
        derived = body.value._replace(order=body.value.order + tree.value, traits=traits)
        if not low.customs.is_lax or len(body.args) == 1:
            return Term("name", body.args, derived)
    if low.customs.is_lax:
        along = _along(Term("name", (), Name(r"\nabla")))
        for _ in range(tree.value):
            body = Term("linear", (body, along), "diff")
        return body
    if tree.value == 1:
        return Term("linear", (body,), "diff")
    is_hessian = tree.value == 2 and low.shape(tree) == "matrix"
    return low.arbitrary(tree, bound, Traits("matrix", is_symmetric=True) if is_hessian else None)


def density_parts(tree: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]] | None:
    """The variables of a density, and what it is given."""
    if tree.op not in APPLIED or head_of(tree) not in conventions.DENSITY:
        return None
    if tree.op == "apply":
        return None if any(tree.value) else (tree.args[1:], ())
    count = next((k for k, mark in enumerate(tree.value) if mark != ","), len(tree.value)) + 1
    return tree.args[1 : count + 1], tree.args[count + 1 :]


def drawn(setting: Setting) -> set[Term]:
    """What some density of the chain is a density of."""
    return {v for node in setting.nodes if (parts := density_parts(node)) for v in parts[0]}


def _conditional(family: Term, variables: list[Term], given: list[Term]) -> Term:
    both, alone = (Term("joint", (family, *parts)) for parts in (variables + given, given))
    return product(both, inverse(alone))


def _law(tree: Term) -> tuple[Term, list[Term]] | None:
    """A density, or a product of them, that an expectation is taken under; and its variables."""
    if tree.op == "sim" and (parts := density_parts(law := tree.args[1])):
        drawn = tree.args[0].args if tree.args[0].op == "tuple" else tree.args[:1]
        if [part.op for part in parts[0]] == ["glyph"] and not drawn[1:]:
            law = law.with_args((law.args[0], *drawn, *law.args[2:]))
        return _law(law) if (density_parts(law) or ((),))[0] == drawn else None
    if tree.op == "sim" and tree.args[1].op in ("sym", "sub") and tree.args[0].op != "tuple":
        return _law(Term("apply", (tree.args[1], tree.args[0]), (0,)))
    factors = [density_parts(part) for part in (tree.args if tree.op == "mul" else (tree,))]
    variables = [variable for parts in factors if parts for variable in parts[0]]
    is_plain = all(factors) and all(v.op in ("sym", "sub") for v in variables)
    return (tree, variables) if is_plain and len(set(variables)) == len(variables) else None


def _average(low: Lowering, body: Term, below: tuple[Term, ...], bound: Bound) -> Term:
    laws = [law for part in below if (law := _law(part))]
    if low.customs.bayes and below and len(laws) == len(below):
        tags = [_along(low(variable, bound)) for _, variables in laws for variable in variables]
        return Term("linear", (product(*(low(law, bound) for law, _ in laws), body), *tags), "int")
    tags = []
    for part in below:
        if part.op == "given":
            tags += [Term("under", (low(known, bound),), "given") for known in part.args]
        elif law := _law(part):
            tags += [Term("along", (low(v, bound), low(law[0], bound)), "law") for v in law[1]]
        elif part.op == "sim":
            tags.append(Term("along", low.each(part, bound), "law"))
        else:
            is_law = head_of(part) in conventions.DENSITY
            tags.append(Term("under", (low(part, bound),), "law" if is_law else None))
    is_event = any(tag.value == "given" and tag.args[0].op != "name" for tag in tags)
    if is_event and "expect" in low.customs.dropped:
        return Term("linear", (body, *tags), "expect")
    return _linear(low, "expect", body, *tags)


@rule("expect", "variance", "covariance")
def _moment(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    count = tree.value or len(tree.args)
    parts, below = list(tree.args[:count]), tree.args[count:]
    if parts[-1].op == "given":
        below += (Term("given", parts[-1].args[1:]),)
        parts[-1] = parts[-1].args[0]
    terms = [low(part, bound) for part in parts]
    if tree.op == "expect":
        if parts[0].op == "indicator" and low.customs.bayes and not tree.args[count:]:
            return _probability(low, Term("probability", tree.args[:1]), bound)
        return None if terms[1:] else _average(low, terms[0], below, bound)
    if "expect" in low.customs.dropped or terms[2:]:
        return None
    first, second = terms[0], terms[-1]
    if tree.op == "variance" and low.shape(parts[0]) != "scalar":
        return None
    second = second if low.customs.is_lax else Term("transpose", (second,))
    means = (_average(low, term, below, bound) for term in (first, second))
    return difference(_average(low, product(first, second), below, bound), product(*means))


@rule("probability")
def _probability(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    first = tree.args[0]
    if first.op == "sym" and first.value.startswith(r"\bar{"):
        event = sym(first.value[len(r"\bar{") : -1])
        return difference(ONE, low(tree.with_args((event, *tree.args[1:])), bound))
    if not low.customs.bayes:
        return None

    def events(*parts: Term) -> list[Term]:
        found = []
        for part in parts:
            is_list = part.op in ("indicator", "and", "tuple") or part.value == r"\cap"
            found += events(*part.args) if is_list else [low(part, bound)]
        return found

    event, *given = tree.args[0].args if tree.args[0].op == "given" else tree.args[:1]
    family = Term("name", low.each(tree, bound)[1:], Name("", "probability"))
    return _conditional(family, events(event), events(*given))


@rule("information")
def _information(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    law = _law(tree.args[0]) if low.customs.bayes and tree.value != "js" else None
    if not law or tree.args[-1].op in ("sym", "sub"):
        return None
    logs = [Term("log", (low(part, bound),)) for part in tree.args]
    body = difference(*logs) if tree.value == "kl" else negated(logs[-1])
    return _average(low, body, tree.args[:1], bound)


@rule("density")
def _gaussian(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    if low.looks_like_array(tree) or not low.customs.gaussians:
        return None
    if any(low.shape(part) != "scalar" for part in tree.args):
        return None
    point, mean, variance = low.each(tree, bound)
    square = Term("pow", (difference(point, mean), num(2)))
    scale = Term("pow", (product(num(2), low(sym(r"\pi")), variance), num(Fraction(-1, 2))))
    return product(scale, Term("exp", (product(num(Fraction(-1, 2)), square, inverse(variance)),)))


def _entropy(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    """H(X | Y) and I(X; Y | Z), by the entropies of sets of variables."""
    letter, marks = head_of(tree), tree.value if tree.op == "application" else ()
    is_mutual = letter in conventions.INFORMATION and ";" in marks
    is_of_variables = (
        all(part.op in ("sym", "sub") for part in tree.args[1:]) and not tree.args[0].args
    )
    has_bar = any(
        n.op == "application" and "|" in n.value and head_of(n) == letter for n in low.setting.nodes
    )
    has_mutual = any(
        n.op == "application" and ";" in n.value and head_of(n) in conventions.INFORMATION
        for n in low.setting.nodes
    )
    if not is_of_variables or not (
        is_mutual or (letter in conventions.ENTROPY and (has_bar or has_mutual))
    ):
        return None
    if marks.count(";") != is_mutual or marks.count("|") > 1 or r"\|" in marks:
        return None
    groups: dict[str, list[Term]] = {"": [], ";": [], "|": []}
    place = ""
    for mark, part in zip((",", *(marks or "," * len(tree.args))), tree.args[1:], strict=False):
        place = place if mark == "," else mark
        groups[place].append(low(part, bound))
    family = Term("name", (), Name("", "entropy"))

    def given_rest(*variables: Term) -> Term:
        return Term("log", (_conditional(family, list(variables), groups["|"]),))

    if not is_mutual:
        return given_rest(*groups[""])
    apart = Term("add", (given_rest(*groups[""]), given_rest(*groups[";"])))
    return difference(apart, given_rest(*groups[""], *groups[";"]))


@rule(*APPLIED)
def _applied(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    letter = head_of(tree)
    if letter in GAUSSIAN and len(tree.args) == 4 and not tree.args[0].args:
        return low(Term("density", tree.args[1:]), bound)
    if (entropy := _entropy(low, tree, bound)) is not None:
        return entropy
    if low.customs.bayes and letter in conventions.ENTROPY and len(tree.args) == 2:
        return _information(low, Term("information", tree.args[1:], "entropy"), bound)
    if low.customs.bayes and (parts := density_parts(tree)):
        if "parameters" in low.customs.dropped:
            parts = parts[0], tuple([part for part in parts[1] if part in drawn(low.setting)])
        variables, given = ([low(part, bound) for part in some] for some in parts)
        if not any(v in (ZERO, ONE) or v.op in ("add", "mul") for v in variables):
            indices = low.named(tree.args[0], bound)
            if indices:
                family = Term("name", tuple(indices[2]), Name("", f"{indices[0]} {indices[1]}"))
                return _conditional(family, variables, given)
    return low.name(tree, bound)
