"""Laplace and Fourier transforms.

Both are c times the integral of f(x) exp(k w x). Their rules reduce each transform to that of a
bare function, which is arbitrary in a proof and has a closed form in a model.
"""

from __future__ import annotations

import re

from ...core import IMAGINARY, INFINITY, ONE, PI, Term, apply, num, sym
from ...core.records import record
from ...core.translation import Case, Translation
from .._wording import (
    APPLIED,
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
    total,
    whole,
)
from .members import Smooth

LAPLACE, FOURIER = r"\mathrm{Laplace}", r"\mathrm{Fourier}"
_POINT = sym("v")
_BRACKETS = {r"\{": r"\}", "[": "]", "(": ")"}
_START = re.compile(r"\\math(?:cal|scr)\s*\{?([LF])\}?\s*(?:\\left|\\[bB]igg?l?)?(\\\{|\[|\()")
_PARAMETERS = ((1, 1, 2), (2, -1, 1), (3, 2, -1))
"""The a, b and c of each model."""


def respelt(text: str) -> str:
    r"""`\mathcal{L}\{f\}(s)` as a function of f and s."""
    while found := _START.search(text):
        opening, depth = found[2], 0
        for mark in re.compile(f"{re.escape(opening)}|{re.escape(_BRACKETS[opening])}").finditer(
            text, found.start(2)
        ):
            if not (depth := depth + (1 if mark[0] == opening else -1)):
                break
        inside = re.sub(r"\\(?:right|[bB]igg?r?)\s*$", "", text[found.end() : mark.start()])
        rest = text[mark.end() :].lstrip()
        if depth:
            break
        name = LAPLACE if found[1] == "L" else FOURIER
        middle = f", {rest[1:]}" if rest.startswith("(") else f") {rest}"
        text = f"{text[: found.start()]} {name}({inside}{middle}"
    return text


def is_convolution(tree: Term) -> bool:
    signs = [sign for _, sign in tree.value or ()] if tree.op == "mul" else []
    return len(tree.args) == 2 and signs in (["*"], [r"\ast"], [r"\star"])


@record
class Kernel:
    scale: Term
    rate: Term
    is_one_sided: bool = False
    shown: str | None = None


_ONE_SIDED = Kernel(ONE, num(-1), True)
_DEFINITION = r"\hat{f}(\omega) := %s\int_{-\infty}^{\infty} f(x) e^{-%si \omega x} dx"
_CONVENTIONS = (
    Kernel(ONE, -IMAGINARY, shown=_DEFINITION % ("", "")),
    Kernel(ONE, -(2 * PI * IMAGINARY), shown=_DEFINITION % ("", r"2 \pi ")),
    Kernel(
        1 / apply("sqrt", 2 * PI), -IMAGINARY, shown=_DEFINITION % (r"\frac{1}{\sqrt{2 \pi}} ", "")
    ),
)


class Transforms:
    def __init__(self, wording: Wording) -> None:
        self._named: dict[str, tuple[str, Term]] = {}
        """The letters that stand for the transform of a function."""
        self._kernels: tuple[Kernel, ...] = _CONVENTIONS
        self._has_hats = False
        for said in wording.said("laplace|fourier", "transform denote hat"):
            kind = LAPLACE if "laplace" in said.value else FOURIER
            self._has_hats |= kind == FOURIER
            for subject, function in zip(said.args[0].args, said.args[1:], strict=False):
                head = function.args[0] if function.op in APPLIED else function
                name = name_of(subject.args[0] if subject.op in APPLIED else subject)
                self._named[name or ""] = kind, head
        for definition in wording.take(lambda c: c.op == "define" and c.args[1].has("integral")):
            self._learn(*definition.args)

    def _learn(self, head: Term, body: Term) -> None:
        require(head.op in APPLIED and self._kernels is _CONVENTIONS)
        integrals, scale = split(list(factors_of(body)), lambda factor: factor.op == "integral")
        require(len(integrals) == 1)
        integrand, variable, *ends = integrals[0].args
        waves, rest = split(list(factors_of(integrand)), exponent_of)
        require(len(waves) == len(rest) == 1 and rest[0] == called(rest[0].args[0], variable))
        slope, constant = affine(exponent_of(waves[0]) or ONE, variable)
        rate, offset = affine(slope, head.args[-1])
        require(constant == offset == num(0) and not (product([*scale, rate]).free - {"i", r"\pi"}))
        if ends == [num(0), INFINITY]:
            require(rate == num(-1) and not scale)
            kind = LAPLACE
        else:
            require(ends in ([-INFINITY, INFINITY], [Term("unknown")] * 2))
            require(rate.free & {"i"} or IMAGINARY in rate.walk())
            kind, self._has_hats = FOURIER, True
            self._kernels = (Kernel(product(scale), swapped(rate, {sym("i"): IMAGINARY})),)
        if head.args[0].value not in FUNCTIONS:
            self._named[name_of(head.args[0]) or ""] = kind, rest[0].args[0]

    def _parts(self, node: Term) -> tuple[str, Term, Term | None, int] | None:
        """The kind of a transform, its subject, where it is taken, and how often differentiated."""
        if node.op not in APPLIED:
            return None
        head, order = node.args[0], node.value[0] if node.op == "apply" else 0
        if head.value in FUNCTIONS:
            return head.value, node.args[1], node.args[2] if node.args[2:] else None, 0
        if (name := name_of(head) or "") in self._named:
            return *self._named[name], node.args[1], order
        if self._has_hats and head.op == "accent" and "hat" in head.value:
            return FOURIER, head.args[0], node.args[1], 0
        hatted = re.fullmatch(r"\\hat\{(.*)\}", name) if self._has_hats else None
        return (FOURIER, sym(hatted[1]), node.args[1], order) if hatted else None

    def are_used(self, goal: Term) -> bool:
        return any(map(self._parts, goal.walk()))

    def translations(self, goal: Term, kept: tuple[Term, ...], smooth: Smooth) -> list[Translation]:
        found = [parts for node in goal.walk() if (parts := self._parts(node))]
        require(len({parts[0] for parts in found}) == 1 and "positive" not in smooth.needs)
        require(not any(mentions(condition, {*self._named}) for condition in kept))
        kernels = (_ONE_SIDED,) if found[0][0] == LAPLACE else self._kernels
        names = [*smooth.names, *(f.value for _, f in self._named.values())]
        names += [n.args[0].value for p in found for n in p[1].walk() if n.op == "apply"]
        names += [
            p[1].value.rstrip("'")
            for p in found
            if p[1].op == "sym" and p[1].value not in ("t", "x")
        ]
        names = list(dict.fromkeys(names))
        require(not any(mentions(condition, {*names}) for condition in kept))
        return [self._translation(goal, kept, names, kernel, smooth) for kernel in kernels]

    def _translation(
        self, goal: Term, kept: tuple[Term, ...], names: list[str], kernel: Kernel, smooth: Smooth
    ) -> Translation:
        def rule(node: Term) -> Term | None:
            if not (parts := self._parts(node)):
                return None
            _, subject, at, order = parts
            at = at or sym("s" if kernel.is_one_sided else r"\omega")
            bound = {n.args[1].value for n in subject.walk() if n.op == "integral"}
            usual = [
                k for k in ("tx" if kernel.is_one_sided else "xt") if k in subject.free - bound
            ]
            rules = _Rules(kernel, names, sym(usual[0] if usual else r"\mathrm{time}"))
            value = rules.of(subject, _POINT if order else at)
            for _ in range(order):
                value = Term("diff", (value, _POINT))
            return apply("subs", value, _POINT, at) if order else value

        goal = mapped(goal, rule)
        is_algebraic = goal.op == "eq" and not goal.has(
            "bars", "abs", "conj", "re", "im", "integral", "sqrt", "log"
        )
        models = []
        for k in range(len(_PARAMETERS) if names else 1):
            pairs = {n: _pair(kernel, *_PARAMETERS[(k + j) % 3]) for j, n in enumerate(names)}
            defined = [(sym(n), pair[0]) for n, pair in pairs.items()]
            defined += [(_image(n), pair[1]) for n, pair in pairs.items()]
            definitions = tuple(Term("define", (called(f, _POINT), body)) for f, body in defined)
            models.append(
                Case(goal, definitions, tuple((f"{n}(v)", p[2]) for n, p in pairs.items()))
            )
        return Translation(
            "the rules of transforms",
            kept,
            general=(Case(goal),) * is_algebraic if names else tuple(models),
            models=tuple(models),
            provisos=(r"\text{the transforms converge, and the terms at infinity vanish}",),
            doubt="The functions tried have no compact support."
            if smooth.is_compact and kernel.is_one_sided
            else None,
            reading=kernel.shown,
        )


FUNCTIONS = (LAPLACE, FOURIER)


def _image(name: str) -> Term:
    return sym(rf"\check{{{name}}}")


def _pair(kernel: Kernel, a: int, b: int, c: int) -> tuple[Term, Term, str]:
    """A function, its transform, and the function as a counterexample shows it."""
    v = _POINT
    if kernel.is_one_sided:
        image = num(b) / (v + a) + num(c) / (v + a) ** 2
        return (b + c * v) * apply("exp", -(a * v)), image, f"({b} + {c} v) e^{{-{a} v}}"
    z = kernel.rate * v
    image = kernel.scale * apply("sqrt", PI / a) * apply("exp", z * b + z**2 / (4 * a))
    return apply("exp", -(a * (v - b) ** 2)), image, f"e^{{-{a} (v - {b})^2}}".replace("- -", "+ ")


@record
class _Rules:
    kernel: Kernel
    names: list[str]
    variable: Term

    def _moves(self, tree: Term) -> bool:
        return self.variable.value in tree.free or mentions(tree, {*self.names})

    def of(self, tree: Term, at: Term) -> Term:
        kernel, x = self.kernel, self.variable
        if tree.op == "application" and tree.args[1:] == (x,) and is_convolution(tree.args[0]):
            tree = tree.args[0]
        if is_convolution(tree) and all(part.value in self.names for part in tree.args):
            return self.of(tree.args[0], at) * self.of(tree.args[1], at) / kernel.scale
        if tree.op == "add":
            return total(self.of(part, at) for part in tree.args)
        if not mentions(tree, {*self.names}):
            wave = apply("exp", kernel.rate * at * x)
            low = num(0) if kernel.is_one_sided else -INFINITY
            return kernel.scale * apply("integral", tree * wave, x, low, INFINITY)
        moving, fixed = split(list(factors_of(tree)), self._moves)
        if fixed:
            return product([*fixed, self.of(product(moving), at)])
        for k, factor in enumerate(moving if moving[1:] else ()):
            rest = product(moving[:k] + moving[k + 1 :])
            if (exponent := exponent_of(factor)) and not mentions(factor, {*self.names}):
                slope, constant = affine(exponent, x)
                require(kernel.is_one_sided or "i" in slope.free or IMAGINARY in slope.walk())
                real = product(f for f in factors_of(slope) if f not in (sym("i"), IMAGINARY))
                turn = product(f for f in factors_of(kernel.rate) if f != IMAGINARY)
                require(kernel.is_one_sided or "i" not in real.free)
                return apply("exp", constant) * self.of(rest, at + real / turn)
            if factor == x or (factor.op == "pow" and factor.args[0] == x):
                count = whole(factor.args[1]) if factor.args else 1
                require(0 < count < 5)
                point = sym(r"\mathrm{at}")
                value = self.of(rest, point)
                for _ in range(count):
                    value = Term("diff", (value, point)) / kernel.rate
                return apply("subs", value, point, at)
        require(len(moving) == 1)
        return self._of_a_function(moving[0], at)

    def _of_a_function(self, tree: Term, at: Term) -> Term:
        kernel, x = self.kernel, self.variable
        if tree.op == "integral":
            require(
                kernel.is_one_sided
                and tree.args[2:] == (num(0), x)
                and x not in tree.args[0].walk()
            )
            return _Rules(kernel, self.names, tree.args[1]).of(tree.args[0], at) / at
        if tree.op == "diff" and tree.args[1] == x and tree.args[0].op == "apply":
            inner = tree.args[0]
            require(inner.args[1:] == (x,))
            tree = called(inner.args[0], x, order=inner.value[0] + 1)
        if tree.op == "sym":
            tree = called(tree.value.rstrip("'"), x, order=tree.value.count("'"))
        require(tree.op == "apply" and tree.args[0].value in self.names and len(tree.args) == 2)
        slope, shift = affine(tree.args[1], x)
        if (slope, shift) != (ONE, num(0)):
            require(not kernel.is_one_sided or shift == num(0))
            stretched = self.of(tree.with_args((tree.args[0], x)), at / slope)
            # The root leaves a one-sided transform undefined where time would run backwards.
            size = apply("sqrt", slope) ** 2 if kernel.is_one_sided else apply("sqrt", slope**2)
            return apply("exp", -(kernel.rate * at * shift / slope)) * stretched / size
        value = called(_image(tree.args[0].value), at)
        for order in range(tree.value[0]):
            value = -(kernel.rate * at * value)
            value = (
                value - called(tree.args[0], num(0), order=order) if kernel.is_one_sided else value
            )
        return value
