"""Which adversaries a claim calls for, the cheapest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random

from ...core import LAWS, Header
from ...core.context import Context
from ...kernel.couplings import Coupling
from ...kernel.instance import Instance
from ..models.instances import at_size, size_names
from ..probe import Probe
from . import closed_forms, digits, edges, growth, jumps, sweeps
from .findings import Finding

Opener = Callable[[Instance], Probe | None]
_FIRST_INSTANCES = 3
_MAX_TUNED = 8
_MAX_OUTCOMES = 64
_FURTHEST_ENTRY = 64


def findings(header: Header, probes: list[Probe], pose: Opener) -> Iterator[Finding]:
    for probe in probes[:_FIRST_INSTANCES]:
        yield from closed_forms.attack(header, probe)
    working = [probe for probe in probes if probe.valid]
    if not working:
        # Evolution may find its way into assumptions that no draw met.
        yield from _evolved(
            header, [p for p in probes[:1] if p.sampler.unsure and not p.is_analytic]
        )
        return
    first = working[0]
    yield from jumps.attack(header, first)
    yield from sweeps.integers(first)
    yield from sweeps.corners(first)
    yield from sweeps.ties(first)
    yield from sweeps.beside_integers(first)
    yield from sweeps.at_the_sizes(first)
    yield from sweeps.beyond_the_range(first)
    is_equation = first.problem.context.statement.op in ("eq", "approx")
    targets = [p for p in working if not p.is_analytic and (not is_equation or p.is_piecewise)]
    if is_equation and first.problem.complexes:  # its branch cuts are alike at every size
        yield from _evolved(header, targets[:1])
    elif targets:
        usual, later = targets[: _FIRST_INSTANCES + 1], targets[_FIRST_INSTANCES + 1 :]
        tunable = [probe for probe in later if probe.problem.instance.is_tunable]
        # Where no variables come with the size, the longest sum is as easy as the first.
        alike = [p for p in later if p.problem.variables == first.problem.variables]
        longest = sorted(alike, key=lambda probe: probe.size)[-1:]
        yield from _evolved(header, [*usual, *tunable[:_MAX_TUNED], *longest])
    if not is_equation:
        yield from sweeps.rescaled(first)
        yield from sweeps.magnitudes(first)
        yield from edges.attack(first)
        context, instance = first.problem.context, first.problem.instance
        resized = partial(_rung, pose, partial(at_size, context, instance, random=first.random))
        if len(context.statement.free & context.integers) == 1:
            from . import long_runs  # NumPy takes long to import

            yield from long_runs.attack(first, resized)
        for ladder in _ladders(context, instance, first.random):
            yield from growth.attack(partial(_rung, pose, ladder))
        if context.sizes:
            yield from growth.leap(resized, first)
    elif first.is_analytic and not first.problem.variables:
        yield from digits.attack(first)


def _evolved(header: Header, probes: list[Probe]) -> Iterator[Finding]:
    for probe in dict.fromkeys(probes):
        from . import evolution  # NumPy takes long to import

        yield from evolution.attack(header, probe)


def _rung(pose: Opener, ladder: Callable[[int], Instance | None], size: int) -> Probe | None:
    instance = ladder(size)
    return pose(instance) if instance else None


def _ladders(
    context: Context, instance: Instance, random: Random
) -> Iterator[Callable[[int], Instance | None]]:
    """All that can grow: the sizes, an index, a law's values, and the length of a series."""
    names = size_names(context)
    if names & context.sizes:
        yield lambda size: at_size(context, instance, size, random)
    elif names:
        yield lambda k: at_size(context, instance, k, random) if k <= _FURTHEST_ENTRY else None
    elif context.shapes:  # the patterns are worth trying at a fixed size too
        yield lambda _: instance
    if any(law.value not in LAWS for law in context.laws.values()):
        for way in (0, 1) if len(context.laws) > 1 else (0,):
            yield partial(_with_outcomes, instance, way)
    if instance.steady_from:
        yield lambda k: replace(instance, steady_from=dict.fromkeys(instance.steady_from, k + 1))


def _with_outcomes(instance: Instance, dependence: int, count: int) -> Instance | None:
    coupling = Coupling((Fraction(1, count),) * count, dependence, "rotated")
    return replace(instance, coupling=coupling) if count <= _MAX_OUTCOMES else None
