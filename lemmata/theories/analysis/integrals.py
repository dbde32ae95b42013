"""Dirac's delta, convolutions, integrals over R^d, and means of arbitrary functions."""

from __future__ import annotations

import re
from functools import partial

from ...core import INFINITY, ONE, PI, Term, apply, num, sym
from ...core.translation import Case, Translation
from .._wording import (
    APPLIED,
    ORDERED,
    Wording,
    affine,
    called,
    exponent_of,
    factors_of,
    mapped,
    mentions,
    name_of,
    product,
    require,
    split,
    swapped,
    terms_of,
    total,
    value_of,
)
from . import transforms
from .members import Smooth

FUNCTIONS = (transforms.LAPLACE, transforms.FOURIER)
respelt = transforms.respelt

_LINE = (-INFINITY, INFINITY)
_TEST = r"\tilde{\varphi}"


def translate(wording: Wording) -> list[Translation]:
    require(wording.goal.op in ORDERED)
    # A letter with a numbered subscript, such as x_0, is a name of its own.
    original = wording.goal = mapped(wording.goal, _numbered)
    wording.conditions = [mapped(condition, _numbered) for condition in wording.conditions]
    deltas = {name_of(d) for d in wording.subjects("dirac|delta", "s function distribution")}
    is_convolution = bool(wording.said("convolution", "denotes"))
    found = transforms.Transforms(wording)
    smooth = Smooth(wording)
    goal = _over_spaces(wording, original)
    goal = (
        mapped(goal, partial(_convolved, smooth.names)) if is_convolution or smooth.names else goal
    )
    if deltas:
        goal = _sifted(goal, deltas)
    kept = wording.without({*deltas, *smooth.names})
    if found.are_used(goal):
        return found.translations(goal, kept, smooth)
    has_means = any(n.op == "expect" and n.has("law") for n in goal.walk())
    require(goal != original or (smooth.names and (has_means or goal.has("integral"))))
    declared = tuple(rf"{name} : \mathbb{{R}} \to \mathbb{{R}}" for name in smooth.names)
    general = (Case(_pathwise(goal) if has_means else goal, declared),)
    method = "the sifting property" if deltas else "explicit integrals"
    provisos = (r"\text{the integrals converge}",)
    if not goal.has("integral", "expect"):
        # Near finitely many points, any smooth function agrees with a test function.
        is_local = "positive" not in smooth.needs and (goal.op == "eq" or not smooth.names)
        return [Translation(method, kept, general, general * is_local)]
    members = smooth.members(*["decaying"] * goal.has("integral"))
    models = tuple(Case(goal, *choice) for choice in members.choices)
    is_whole_line = all(n.args[2:] == _LINE for n in goal.walk() if n.op == "integral")
    doubt = (
        "The functions tried have no compact support."
        if smooth.is_compact and not is_whole_line
        else None
    )
    return [Translation(method, kept, general, models, members.enough, doubt, provisos)]


def _numbered(node: Term) -> Term | None:
    is_numbered = node.op == "sub" and node.args[1].op == "num" and name_of(node)
    return sym(name_of(node) or "") if is_numbered else None


def _pathwise(goal: Term) -> Term:
    """Two means over normal laws are equal if they are so for each value of the noise."""
    noise = sym(r"\mathrm{noise}")

    def inside(side: Term) -> Term | None:
        if side.op == "diff" and (body := inside(side.args[0])):
            return side.with_args((body, side.args[1]))
        draw = side.args[-1] if side.op == "expect" and len(side.args) == 2 else side
        if draw.op != "sim" or draw.args[1].value != "normal" or side.args[0].has("expect", "diff"):
            return None
        mean, variance = draw.args[1].args
        return swapped(side.args[0], {draw.args[0]: mean + apply("sqrt", variance) * noise})

    left, right = map(inside, goal.args)
    return goal.with_args((left, right)) if left and right else goal


def _convolved(names: list[str], node: Term) -> Term | None:
    pair = node.args[0] if node.op == "application" and len(node.args) == 2 else node
    if pair is node or not transforms.is_convolution(pair):
        return None
    require(all(part.value in names for part in pair.args))
    shift = sym(r"\mathrm{shift}")
    body = called(pair.args[0], shift) * called(pair.args[1], node.args[1] - shift)
    return apply("integral", body, shift, *_LINE)


def _over_spaces(wording: Wording, goal: Term) -> Term:
    """An integrand over R^d must be radial, or the exponential of a quadratic."""

    def rule(node: Term) -> Term | None:
        if node.op != "ranged" or node.value != "int":
            return None
        body, variables, below, above = node.args
        require(len(variables.args) == len(below.args) == 1 and not above.args)
        point, space = variables.args[0], below.args[0]
        require(space.op == "pow" and space.args[0].value == r"\mathbb{R}")
        others = [
            n.args[1] for n in goal.walk() if n.op == "integral" and n.args[1] not in node.walk()
        ]
        size, radius = space.args[1], others[0] if others else sym(r"\mathrm{radius}")
        require(radius.free.isdisjoint(size.free))
        square = Term("marked", (point, num(0)), r"\top")
        lengths = {apply("norm", point, value=kind): radius for kind in (None, "2")}
        lengths |= {apply("bars", point): radius, square * point: radius**2}
        radial = swapped(body, lengths)
        spaces.append((point, size))
        if (closed := _gaussian(wording, body, point, size)) or point in radial.walk():
            require(closed)
            return closed
        sphere = 2 * PI ** (size / 2) / apply("gamma", size / 2)
        return sphere * apply("integral", radial * radius ** (size - 1), radius, num(0), INFINITY)

    spaces: list[tuple[Term, Term]] = []
    goal = mapped(goal, rule)
    for point, size in spaces:
        require(point not in goal.walk())
        wording.take(lambda c, point=point: c.op == "in" and c.args[0] == point)  # type: ignore[misc]
        if size.op == "sym":
            wording.conditions += [apply("in", size, apply("integers")), apply("ge", size, ONE)]
    return goal


def _gaussian(wording: Wording, body: Term, point: Term, size: Term) -> Term | None:
    """Of exp(c x^T A x + b^T x), with A positive definite or left out, and c < 0."""
    moving, fixed = split(list(factors_of(body)), lambda factor: point in factor.walk())
    exponent = exponent_of(moving[0]) if len(moving) == 1 else None
    turned = Term("marked", (point, num(0)), r"\top")
    squares = [[apply("norm", point, value=kind) ** 2] for kind in (None, "2")] + [[turned, point]]
    quadratic, linear = [], []
    for term in terms_of(exponent) if exponent else ():
        own, scale = split(list(factors_of(term)), lambda f: f.op == "marked" or point in f.walk())
        parts = [f for f in factors_of(term) if f in own or _is_definite(wording, f)]
        scale = [f for f in scale if f not in parts]
        if any(_is_array(wording, factor) for factor in scale):
            return None
        if parts in squares or (len(parts) == 3 and parts[::2] == [turned, point]):
            quadratic.append((-2 * product(scale), parts[1] if len(parts) == 3 else None))
        elif (
            len(parts) == 2 and parts[1] == point and parts[0].op == "marked" and parts[0] != turned
        ):
            linear.append(product([*scale, parts[0].args[0]]))
        elif len(parts) == 1 and parts[0].op == "inner" and parts[0].args.count(point) == 1:
            linear.append(product([*scale, *(a for a in parts[0].args if a != point)]))
        else:
            return None
    if len(quadratic) != 1 or any(point in part.walk() for part in linear):
        return None
    precision, matrix = quadratic[0]
    if matrix and not _is_definite(wording, matrix):
        return None
    parts = [*fixed, apply("sqrt", 2 * PI / precision) ** size]
    parts += [1 / apply("sqrt", apply("det", matrix))] if matrix else []
    if linear:
        shift = total(linear)
        form = [Term("marked", (shift, num(0)), r"\top"), *([matrix**-1] if matrix else []), shift]
        parts.append(apply("exp", product(form) / (2 * precision)))
    return product(parts)


def _is_definite(wording: Wording, factor: Term) -> bool:
    matrix = factor.args[0] if factor.op == "pow" and factor.args[1] == -ONE else factor
    return any(
        c == apply("succ", matrix, 0)
        or (
            c.op == "property"
            and matrix in c.args[0].args
            and re.search("positive.definite", c.value)
        )
        for c in wording.conditions
    )


def _is_array(wording: Wording, factor: Term) -> bool:
    arrays = (c.args[0] for c in wording.conditions if c.op == "in" and c.args[1].args)
    return mentions(factor, {name_of(array) for array in arrays})


def _sifted(goal: Term, deltas: set[str | None]) -> Term:
    """An equation between distributions is integrated against a test function first."""

    def order(node: Term) -> int | None:
        name = name_of(node.args[0]) if node.op in APPLIED and len(node.args) == 2 else None
        if not name or name.rstrip("'") not in deltas:
            return None
        return name.count("'") + (node.value[0] if node.op == "apply" else 0)

    def rule(node: Term) -> Term | None:
        if node.op != "integral" or not mentions(node, deltas):
            return None
        variable, low, high = node.args[1:4]
        parts = []
        for term in _expanded(mapped(node.args[0], rule)):
            own, rest = split(term, lambda factor: order(factor) is not None)
            require(len(own) == 1 and not mentions(product(rest), deltas))
            for root, slope in _roots(own[0].args[1], variable):
                count = order(own[0]) or 0
                require(not count or variable not in slope.walk())
                value = product(rest)
                for _ in range(count):
                    value = -Term("diff", (value, variable)) / slope
                value = apply("subs", value / apply("abs", slope), variable, root)
                parts.append(product([value, *_inside(root, low, high)]))
        return total(parts)

    outside = mapped(goal, lambda node: num(0) if node.op == "integral" else None)
    if loose := [node for node in outside.walk() if order(node) is not None]:
        letters = frozenset.intersection(*(node.args[1].free for node in loose))
        usual = sorted(letters & {"x", "t"} if len(letters) > 1 else letters)
        require(goal.op == "eq" and len(usual) == 1)
        test = called(_TEST, sym(usual[0]))
        paired = (
            s if s == num(0) else apply("integral", s * test, test.args[1], *_LINE)
            for s in goal.args
        )
        goal = goal.with_args(tuple(paired))
    goal = mapped(goal, rule)
    require(not mentions(goal, deltas))
    return goal


def _expanded(tree: Term) -> list[list[Term]]:
    """Its terms, each as factors."""
    terms: list[list[Term]] = [[]]
    for factor in factors_of(tree):
        options = (
            [t for part in factor.args for t in _expanded(part)]
            if factor.op == "add"
            else [[factor]]
        )
        terms = [[*term, *option] for term in terms for option in options]
    require(len(terms) <= 64)
    return terms


def _roots(argument: Term, variable: Term) -> list[tuple[Term, Term]]:
    """Each zero with the slope there, for a x + b and for x^2 - c^2."""
    first, last = terms_of(argument)[0], terms_of(argument)[-1]
    if argument == first + last and first == variable**2 and last.op == "neg":
        square = last.args[0]
        require(variable not in square.walk())
        root = (
            square.args[0]
            if square.op == "pow" and square.args[1] == num(2)
            else apply("sqrt", square)
        )
        return [(root, 2 * variable), (-root, 2 * variable)]
    slope, constant = affine(argument, variable)
    require(slope != num(0))
    return [(-constant / slope, slope)]


def _inside(root: Term, low: Term, high: Term) -> list[Term]:
    """A factor that is 1 inside the range and 0 outside it, and has no value at an end."""
    require(low != INFINITY and high != -INFINITY)
    gaps = [root - low] * (low not in (_LINE[0], Term("unknown")))
    gaps += [high - root] * (high not in (_LINE[1], Term("unknown")))
    require(len(gaps) < 2 or (value_of(high - low) or 0) > 0)
    return [(1 + gap / apply("abs", gap)) / 2 for gap in gaps]
