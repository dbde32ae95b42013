"""Points that sampling cannot hit or balls cannot settle: ties, jumps, ends such as π, far out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product

from flint import fmpq

from ...core import IMAGINARY, ONE, PI, RELATIONS, ZERO, E, Header, Term, apply, num
from ...core.latex import to_latex
from ...kernel.certify import Outcome, refute_exactly
from ...kernel.exact import ExactPoint, form_of
from ...kernel.numbers import NoValue, Unsupported
from ...kernel.problem import Point
from ..continuation import continues
from ..probe import Probe
from .findings import Doubt, Finding

Forms = Mapping[str, Term]
JUMPS = ("floor", "ceil", "sign", "mod", "indicator", "cases", "arg", "atan2")
_PERIODIC = ("sin", "cos", "tan", "cot", "sec", "csc")
_ANGLES = (PI / 2, PI, PI / 4, -PI / 2, -PI, PI / 3, PI / 6, 3 * PI / 2, 2 * PI)
_ROOTS_OF_UNITY = (3, -3, 5, 6, -6, 7, 8, -8)
_FAR_EXPONENTS = (*map(num, (32, 64, 128, 300, 30_000)), num(2) ** num(250))
_MAX_EXAMINED = 8
_MAX_VARIABLES = 4
_MAX_POINTS = 200
_MAX_SIZE = 400
_MODERATE = 10**7


def attack(header: Header, probe: Probe) -> Iterator[Finding]:
    if probe.is_analytic or probe.size > _MAX_SIZE:
        return
    can_tie = _is_sharp(probe) or probe.problem.context.is_complex
    exact = (point for point in probe.unresolved if can_tie and _is_exact_and_moderate(point))
    simplest = sorted(exact, key=lambda point: len(repr(point.values)))[:_MAX_EXAMINED]
    for point in simplest:
        yield from examine(header, probe, {k: form_of(x) for k, x in point.values.items()})
    if probe.valid and probe.problem.relation in ("lt", "gt", "ne"):
        for forms in islice((f for f in _aligned(probe) if _may_fail(probe, f)), 2):
            yield from examine(header, probe, forms)
    if probe.valid and len(probe.problem.variables) <= _MAX_VARIABLES:
        unsettled = (f for f in islice(_landmarks(probe), _MAX_POINTS) if _may_fail(probe, f))
        for forms in islice(unsettled, 2 * _MAX_EXAMINED):
            yield from examine(header, probe, forms)
        for forms in _far_points(probe):
            far = _point(probe, forms)
            if far and probe.problem.admits(far) and _outcome(probe, far) is Outcome.FAILS:
                yield from examine(header, probe, forms)


def _is_sharp(probe: Probe) -> bool:
    """Whether the claim can fail at one point and hold all round it."""
    return probe.problem.relation in ("lt", "gt", "ne") or not probe.ops.isdisjoint(JUMPS)


def _is_exact_and_moderate(point: Point) -> bool:
    sizes = (abs(x) for x in point.values.values() if x != 0)
    return not point.roots and all(fmpq(1, _MODERATE) < size < _MODERATE for size in sizes)


def examine(header: Header, probe: Probe, forms: Forms) -> Iterator[Finding]:
    """A refutation at the point; or a doubt, if it fails there to all the digits computed."""
    with suppress(Unsupported):
        point = _point(probe, forms)
        if not point or not ExactPoint(probe.problem, forms, guess=True).fails():
            return
        if not continues(probe.problem, point):
            return
        if result := refute_exactly(header, probe.problem, forms):
            yield result
        elif not _saturates(probe, point):
            where = ", ".join(f"{name} = {to_latex(form)}" for name, form in forms.items())
            yield Doubt(
                f"It seems to fail{where and ' at '}{where}, by a tie between two numbers that "
                "could not be proved equal."
            )


def _saturates(probe: Probe, point: Point) -> bool:
    """Far out, tanh x agrees with 1 to every digit computed, and so it does nearby."""
    if all(x == 0 or fmpq(1, 16) < abs(x) < 4 for x in point.values.values()):
        return False
    for name, x in point.values.items():
        step = 1 if name in probe.problem.integers else x / 67
        moved = (Point({**point.values, name: x + way * step}) for way in (1, -1))
        if all(_outcome(probe, near) in (Outcome.HOLDS, Outcome.FAILS) for near in moved):
            return False
    return True


def _point(probe: Probe, forms: Forms) -> Point | None:
    with suppress(NoValue):
        return Point({name: probe.problem.value(form, {}) for name, form in forms.items()})
    return None


def _outcome(probe: Probe, point: Point) -> Outcome:
    with suppress(Unsupported):
        return probe.judge(point).outcome
    return Outcome.UNDEFINED


def _may_fail(probe: Probe, forms: Forms) -> bool:
    point = _point(probe, forms)
    if point is None or _outcome(probe, point) not in (Outcome.FAILS, Outcome.UNRESOLVED):
        return False
    for condition in probe.problem.conditions:
        with suppress(NoValue):  # a ball cannot tell on the boundary
            if not probe.problem.value(condition, point.values):
                return False
    return True


def _landmarks(probe: Probe) -> Iterator[Forms]:
    """Each variable in turn at the claim's special numbers, and then two at once."""
    problem = probe.problem
    special = {name: list(dict.fromkeys(_special(probe, name))) for name in problem.variables}
    starts = _starts(probe)
    for name, forms in special.items():
        yield from ({**start, name: form} for form in forms for start in starts)
    if len(special) == 2 and all(special.values()):
        pairs = product(*([*forms[:8], ZERO, ONE] for forms in special.values()))
        yield from (dict(zip(special, pair, strict=True)) for pair in pairs)


def _aligned(probe: Probe) -> Iterator[Forms]:
    """Bounds are sharp at equal numbers, parallel vectors, and symmetric or skew matrices."""
    entries, start = probe.problem.grounder.entries, _starts(probe)[0]
    places = {name: entries.get(name, (name, ())) for name in start}
    bases = sorted({base for base, _ in places.values()})
    for leader in bases[:_MAX_VARIABLES] if len(bases) > 1 and not probe.problem.integers else ():
        own = {place: start[name] for name, (base, place) in places.items() if base == leader}
        for factor in (1, -1, 4, -4):
            others = (name for name, (base, at) in places.items() if base != leader and at in own)
            yield {**start, **{name: num(factor) * own[places[name][1]] for name in others}}
    names = {place: name for name, place in places.items()}
    mirror = {x: names.get((base, at[::-1])) for x, (base, at) in places.items() if len(at) == 2}
    for way in (1, -1) if mirror else ():
        yield {**start, **{x: start[x] + way * start[y] for x, y in mirror.items() if y}}


def _starts(probe: Probe) -> list[Forms]:
    """Values for the other variables."""
    points = [point for point, _ in probe.valid[: 1 + (len(probe.problem.variables) > 1)]]
    return [{name: form_of(x) for name, x in point.values.items()} for point in points]


def _special(probe: Probe, name: str) -> Iterator[Term]:
    problem = probe.problem
    numbers = [n for n in problem.context.statement.walk() if n.op == "num" and n.value > 1][:3]
    is_sharp = _is_sharp(probe)
    if is_sharp and "log" in probe.ops:
        low = probe.sampler.bounds[name].fixed.low or 1
        for base in (n.value for n in numbers if n.value >= 2):
            powers = (base**k for k in range(1, 100) if fmpq(*(base**k).as_integer_ratio()) >= low)
            yield from (num(power + k) for power in islice(powers, 3) for k in (0, -1, 1))
    if name in problem.integers:
        return
    for end in irrational_ends(c for c in problem.conditions if name in c.free):
        yield from (end, -end)
        if name in problem.complexes:
            yield from (IMAGINARY * end, -(IMAGINARY * end))
    if name in problem.complexes and (is_sharp or "log" in probe.ops or probe.has_real_power):
        yield from (apply("exp", IMAGINARY * PI * 2 / k) for k in _ROOTS_OF_UNITY)
        yield from (IMAGINARY * angle for angle in _ANGLES if "exp" in probe.ops)
    if is_sharp:
        if not probe.ops.isdisjoint(_PERIODIC) or PI in problem.context.statement.walk():
            yield from _ANGLES
        yield from (E, 1 / E)
        roots = [apply(op, number) for number in numbers for op in ("sqrt", "log")]
        yield from (*roots, *(-root for root in roots))


def irrational_ends(conditions: Iterable[Term]) -> Iterator[Term]:
    """Such as the π of x ≤ π, which belongs to the range, and which no sample hits."""
    for condition in conditions:
        for side in condition.args if condition.op in RELATIONS - {"lt", "gt", "ne"} else ():
            if not side.free and side.op != "num":
                yield side


def _far_points(probe: Probe) -> Iterator[Forms]:
    """A logarithm passes any bound, and falls behind any power, but only very far out."""
    problem = probe.problem
    if problem.relation == "eq" or probe.is_slow:
        return
    if "log" not in probe.ops and not probe.has_real_power:
        return
    start = _starts(probe)[0]
    for name in problem.variables:
        is_whole = name in problem.integers
        for exponent in _FAR_EXPONENTS[: -1 if is_whole else None]:
            far = num(2) ** exponent
            # A power of 2 would lie on a jump of a rounded logarithm.
            for form in (3 * far, -3 * far) if is_whole else (far, -far, num(2) ** -exponent):
                yield {**start, name: form}
