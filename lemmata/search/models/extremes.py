"""Instances that the usual ones leave out: odd joint laws, rare values, and extreme functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from ...core import INFINITY, LAWS, ONE, Term, apply, num, sym
from ...core.context import Context
from ...kernel.couplings import Coupling
from ...kernel.instance import ROW, Instance, argument
from .instances import at_size
from .values import landmarks

Shape = Callable[[Term], Term]
_HALVES, _THIRDS = ((Fraction(1, k),) * k for k in (2, 3))
_RARE = (Fraction(1, 10**4), Fraction(1, 10**9))
_SCORES = ((0, 0), (1, 0), (0, 1), (0, 0, 0), (0, 0, 0, 0))
_OF_NAMED_LAWS = (
    Coupling(_HALVES, -1, "extreme"),
    Coupling(_HALVES, 1, "extreme"),
    Coupling(_HALVES, 1, "mirrored"),
    Coupling(_THIRDS, -1, "rotated"),
)


def _exp(t: Term) -> Term:
    return apply("exp", t)


def _spike(t: Term) -> Term:
    return 1 / (1 + t**2)


_WILD: tuple[Shape, ...] = (
    lambda t: _exp(_exp(t**2)),
    lambda t: apply("sin", t**3) / (1 + t**2),
    lambda t: apply("sin", t**3),
)
_TUNABLE: tuple[Shape, ...] = (_spike, lambda t: apply("sin", t), lambda t: apply("atan", t), _exp)
_PLAIN: tuple[Shape, ...] = (
    lambda t: t,
    lambda t: t**2,
    _exp,
    _spike,
    lambda t: apply("sin", t),
    lambda t: apply("atan", t),
    lambda t: apply("sqrt", 1 + t**2),
    lambda t: _exp(t) + t,
)


def with_extreme_laws(context: Context, instance: Instance, random: Random) -> Iterator[Instance]:
    """Rare large values, and the kinds of dependence that the usual couplings leave out."""
    laws = context.laws.items()
    is_arbitrary = any(law.value not in LAWS for _, law in laws)
    couplings = []
    if len(laws) > 1 or any(x.op != "sym" for x, _ in laws):
        for way in (-1, 1):
            couplings += [Coupling(_THIRDS, way, "rotated")] * is_arbitrary
            couplings += [Coupling(_HALVES, way, "tilted", scores) for scores in _SCORES]
        if any(law.value in LAWS for _, law in laws):
            couplings += _OF_NAMED_LAWS
    if is_arbitrary:
        for way in (1, 0) if couplings else (0,):
            couplings += [Coupling(w, way, free_weights=True) for w in (_HALVES, _THIRDS)]
        couplings += [Coupling((rare, 1 - rare), 1) for rare in _RARE]
    # Three entries need a size of three, and a count is most like a coin at a size of one.
    is_counted = any(law.free & context.sizes for _, law in laws)
    one = at_size(context, instance, 1, random) if couplings and is_counted else None
    for start in filter(None, (instance, one)):
        for coupling in couplings:
            count = 3 if coupling.style == "rotated" else len(coupling.scores)
            sized = (count > 2 and at_size(context, instance, count, random)) or start
            yield replace(sized, coupling=coupling, is_tunable=_has_rare_value(coupling))


def _has_rare_value(coupling: Coupling) -> bool:
    return coupling.free_weights or coupling.weights[0] in _RARE


def with_wild_functions(instance: Instance) -> Iterator[Instance]:
    """Functions that grow or oscillate ever faster, for a limit."""
    for shape in _WILD if instance.functions else ():
        yield _with_functions(instance, lambda name, t: shape(t))  # noqa: B023


def with_extreme_functions(context: Context, instance: Instance) -> Iterator[Instance]:
    """Spikes, fast waves and steep steps, as sharp and as high as the claim's numbers call for."""
    if not instance.functions:
        return
    general = any(c.op == "forall" and c.has("call") for c in context.conditions)
    statement = context.statement
    sharpness = 32 * max([1, *(int(max(m, 1 / m)) for m in landmarks([statement]) if m < 10**6)])
    if general:  # the condition has to be proved, so there can be no parameter
        heights: list[Fraction | int] = [1, -1, Fraction(1, sharpness), sharpness]
        scalings = [*((height, 1) for height in heights), (heights[2], sharpness), (1, sharpness)]
        for height, speed in scalings:
            for shape in _PLAIN:
                yield _with_functions(instance, _scaled(shape, height, speed))
    elif not statement.has("integral"):
        for shape in _TUNABLE:
            yield replace(_with_functions(instance, _tunable(shape)), is_tunable=True)
    elif INFINITY not in statement.walk():  # an estimate could step over a spike
        for centre in (0, 1, Fraction(1, 2), Fraction(1, 3)):
            for height in (sharpness, Fraction(-1, sharpness)):
                yield _with_functions(instance, _scaled(_spike, height, sharpness, centre))
        yield _with_functions(instance, _scaled(_TUNABLE[1], 1, 32))
        yield _with_functions(instance, lambda name, t: ONE)
        yield _with_functions(instance, lambda name, t: (t * (1 - t)) ** 2)
        yield replace(_with_functions(instance, _quartic), is_tunable=True)
        yield _with_functions(instance, lambda name, t: t * (1 - t))


def _scaled(
    shape: Shape, height: Fraction | int, speed: int, centre: Fraction | int = 0
) -> Callable[[str, Term], Term]:
    def body(name: str, t: Term) -> Term:
        inner = t - centre if centre else t
        value = shape(inner if speed == 1 else speed * inner)
        return value if height == 1 else num(height) * value

    return body


def _tunable(shape: Shape) -> Callable[[str, Term], Term]:
    def body(name: str, t: Term) -> Term:
        level, height, speed, centre = (sym(f"c_{{{name},{k}}}") for k in range(4))
        return level + height * shape(speed * (t - centre))

    return body


def _quartic(name: str, t: Term) -> Term:
    """Its integrals are exact, so that its coefficients can be tuned."""
    c = [sym(f"c_{{{name},{k}}}") for k in range(5)]
    return apply("add", c[0], c[1] * t, *(c[k] * t**k for k in (2, 3, 4)))


def _with_functions(instance: Instance, body: Callable[[str, Term], Term]) -> Instance:
    """A function of several arguments depends on a weighted sum of them."""
    functions = {}
    for name, old in instance.functions.items():
        others = [k for k in range(1, len(old.free)) if argument(k).value in old.free]
        t = apply("add", argument(0), *((k + 1) * argument(k) for k in others))
        is_of_arrays = old.has("index") or ROW.value in old.free
        functions[name] = old if is_of_arrays else body(name, t if others else argument(0))
    return replace(instance, functions=functions)
