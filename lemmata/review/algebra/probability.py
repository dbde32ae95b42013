"""The rules that lower expectations, densities and entropies."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from ...core import ONE, ZERO, Term, num, sym
from ...elaborate import conventions
from ...kernel.free.language import Name
from .definitions import as_sum, projection
from .lowering import Bound, Lowering, difference, inverse, negated, product, rule
from .operators import along, linear
from .setting import APPLIED, Setting, head_of

GAUSSIAN = (r"\mathcal{N}", r"\mathbb{N}", "N")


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


@lru_cache(maxsize=8)
def left_out(setting: Setting) -> dict[Term, tuple[Term, ...]]:
    r"""The prior `p(\theta)` of a step whose other densities are all given a design that nothing
    draws, with that design. The step must not have the same density with the condition too.
    Since a slip is written once, the prior must be written twice, or as a factor of a law."""
    both = Term("tuple", (setting.left, setting.right))
    random = drawn(setting)
    laws = {node: parts for node in both.walk() if (parts := density_parts(node))}
    products = (law for node in both.walk() if node.op == "expect" for law in node.args[1:])
    joint = {factor for law in products if law.op == "mul" for factor in law.args}
    found: dict[Term, tuple[Term, ...]] = {}
    for head in dict.fromkeys(node.args[0] for node in laws):
        family = {node: parts for node, parts in laws.items() if node.args[0] == head}
        fixed = dict.fromkeys(g for _, given in family.values() for g in given if g not in random)
        short = [node for node, (_, given) in family.items() if not set(fixed) <= set(given)]
        plain = [node for node, (_, given) in family.items() if random.isdisjoint(given)]
        if (
            len(short) != 1
            or short[0] not in plain
            or not all(g.op in ("sym", "sub") for g in fixed)
        ):
            continue
        variables, given = family[short[0]]
        is_alone = all(family[node][0] != variables for node in plain if node != short[0])
        if is_alone and (setting.nodes.count(short[0]) > 1 or short[0] in joint):
            found[short[0]] = tuple([g for g in fixed if g not in given])
    return found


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


def _offset(point: Term, mean: Term) -> Term:
    return point if mean == ZERO else difference(point, mean)


def _jointly(below: tuple[Term, ...]) -> tuple[Term, ...]:
    r"""`x, y \sim p` draws a pair, where `x, x' \sim p` draws twice."""
    if len(below) < 2 or any(p.op != "sim" or p.args[1] != below[0].args[1] for p in below):
        return below
    law, variables = below[0].args[1], [part.args[0] for part in below]
    letters = {conventions.undecorated(head_of(variable) or "") for variable in variables}
    is_density = law.op in ("sym", "sub") and head_of(law) in conventions.DENSITY
    if is_density and len(letters) == len(below):
        return (Term("apply", (law, *variables), (0,) * len(variables)),)
    return below


def _families(below: tuple[Term, ...], body: Term) -> tuple[Term, ...]:
    r"""Where the body sums over i from 1 to n, an average over `\sigma_i` or over
    `\sigma_1, \dots, \sigma_n` is one over the whole of `\sigma`."""
    sums = [node for node in body.walk() if node.op in ("sum", "prod")]
    if [part.op for part in below] == ["sub", "dots", "sub"]:
        first, last = below[0].args, below[2].args
        is_whole = any(node.args[2:] == first[1:] + last[1:] for node in sums)
        return first[:1] if is_whole and first[0] == last[0] else below
    running = {node.args[1] for node in sums} - set(map(sym, body.free))
    wholes = (p.args[0] if p.op == "sub" and set(p.args[1:]) <= running else p for p in below)
    return tuple(dict.fromkeys(wholes))


def _average(low: Lowering, body: Term, below: tuple[Term, ...], bound: Bound) -> Term:
    laws = [law for part in below if (law := _law(part))]
    if low.customs.bayes and below and len(laws) == len(below):
        tags = [along(low(variable, bound)) for _, variables in laws for variable in variables]
        return Term("linear", (product(*(low(law, bound) for law, _ in laws), body), *tags), "int")
    tags = []
    for part in below:
        if part.op == "given":
            tags += [Term("under", (low(known, bound),), "given") for known in part.args]
        elif law := _law(part):
            tags += [Term("along", (low(v, bound), low(law[0], bound)), "law") for v in law[1]]
        elif part.op == "sim":
            variable, law_of = low.each(part, bound)
            if (part.args[1].op, part.args[1].value) == ("law", "normal") and law_of.args[1:]:
                mean, variance = law_of.args
                law_of = Term("normal", (_offset(variable, mean), variance))
            tags.append(Term("along", (variable, law_of), "law"))
        else:
            is_law = head_of(part) in conventions.DENSITY
            tags.append(Term("under", (low(part, bound),), "law" if is_law else None))
    is_event = any(tag.value == "given" and tag.args[0].op != "name" for tag in tags)
    if is_event and "expect" in low.customs.dropped:
        return Term("linear", (body, *tags), "expect")
    return linear(low, "expect", body, *tags)


@rule("expect", "variance", "covariance")
def _moment(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    count = tree.value or len(tree.args)
    parts, below = list(tree.args[:count]), tree.args[count:]
    below = _families(_jointly(below), parts[0])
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
    if tree.op == "variance" and low.shape(parts[0]) != "scalar" and not _is_matrix(low, tree):
        return None
    second = second if low.customs.is_lax else Term("transpose", (second,))
    means = (_average(low, term, below, bound) for term in (first, second))
    return difference(_average(low, product(first, second), below, bound), product(*means))


def _is_matrix(low: Lowering, variance: Term) -> bool:
    """The variance of a vector is at times a number, but not under a trace or beside a matrix."""
    return low.shape(variance.args[0]) == "vector" and any(
        variance in node.args
        and (node.op == "trace" or (node.op == "mul" and variance in node.args[1:-1]))
        and (node.op == "trace" or low.shape(node.args[node.args.index(variance) + 1]) == "matrix")
        for node in low.setting.nodes
    )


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
    if written := as_sum(low.setting, tree):
        return low(written, bound)
    variables = {_variables_of(part) for part in tree.args}
    if not low.customs.bayes or tree.value == "js" or not _variables_of(tree.args[0]):
        return None
    if tree.args[-1].op in ("sym", "sub") or (variables - {_variables_of(tree.args[0]), ()}):
        return None
    laws = low.each(tree, bound)
    logs = [Term("log", (law,)) for law in laws]
    body = difference(*logs) if tree.value == "kl" else negated(logs[-1])
    tags = [along(low(variable, bound)) for variable in _variables_of(tree.args[0])]
    return Term("linear", (product(laws[0], body), *tags), "int")


def _variables_of(law: Term) -> tuple[Term, ...]:
    """What a density, a product of densities or a mixture of them is a density of."""
    if found := _law(law):
        return tuple(sorted(found[1], key=repr))
    parts = (
        law.args[:1] if law.op in ("sum", "div") else law.args if law.op in ("add", "mul") else ()
    )
    each = [_variables_of(part) for part in parts]
    each = list(filter(None, each)) if law.op == "mul" else each
    return each[0] if len(set(each)) == 1 and (law.op != "mul" or len(each) == 1) else ()


@rule("density")
def _gaussian(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    point, mean, variance = low.each(tree, bound)
    is_array = low.looks_like_array(tree) or any(low.shape(part) != "scalar" for part in tree.args)
    if is_array or not low.customs.gaussians:
        return Term("normal", (_offset(point, mean), variance))
    square = Term("pow", (difference(point, mean), num(2)))
    scale = Term("pow", (product(num(2), low(sym(r"\pi")), variance), num(Fraction(-1, 2))))
    return product(scale, Term("exp", (product(num(Fraction(-1, 2)), square, inverse(variance)),)))


def _entropy(low: Lowering, tree: Term, bound: Bound) -> Term | None:
    """H(X | Y) and I(X; Y | Z), by the entropies of sets of variables."""
    letter, marks = head_of(tree), tree.value if tree.op == "application" else ()
    is_mutual = letter in conventions.INFORMATION and ";" in marks
    is_of_variables = not tree.args[0].args and all(
        head_of(part) or part.op == "dots" for part in tree.args[1:]
    )
    is_of_variables &= not any(map(density_parts, tree.args[1:]))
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
    for k, mark in zip(
        range(1, len(tree.args)), (",", *(marks or "," * len(tree.args))), strict=False
    ):
        place, part = place if mark == "," else mark, tree.args[k]
        listed = Term("elided", tree.args[k - 1 : k + 2]) if part.op == "dots" else part
        groups[place].append(low(listed, bound))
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
    is_entropy = letter in conventions.ENTROPY and tree.op == "apply" and not tree.args[3:]
    if is_entropy and (
        value := _information(low, Term("information", tree.args[1:], "entropy"), bound)
    ):
        return value
    if nearest := projection(tree):
        return low(nearest, bound)
    if low.customs.bayes and (parts := density_parts(tree)):
        if "parameters" in low.customs.dropped:
            parts = parts[0], tuple([part for part in parts[1] if part in drawn(low.setting)])
        if low.customs.priors:
            parts = parts[0], (*parts[1], *left_out(low.setting).get(tree, ()))
        variables, given = ([low(part, bound) for part in some] for some in parts)
        if not any(v in (ZERO, ONE) or v.op in ("add", "mul") for v in variables):
            indices = low.named(tree.args[0], bound)
            if indices:
                family = Term("name", tuple(indices[2]), Name("", f"{indices[0]} {indices[1]}"))
                return _conditional(family, variables, given)
    return low.name(tree, bound)
