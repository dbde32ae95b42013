"""What the entries of the special functions share: how Arb is called, and where the cuts lie."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq

from ...core.entries import Foreign, Function, Rule, always
from ...kernel.numbers import (
    Unknown,
    Value,
    as_integer,
    is_exact_integer,
    is_integer,
    is_nonnegative,
    is_zero,
    settle,
)
from ...kernel.operations import is_moderate, is_moderate_or_far

MAX_PARAMETER = 600
"""Beyond this degree or order, one value can take seconds."""
HALF = acb(0.5)
I = acb(0, 1)


def special(
    name: str,
    parameters: str,
    title: str,
    notation: str,
    value: Rule,
    mpmath: Foreign,
    *,
    real: Callable[..., bool] = always,
    domain: Callable[..., bool] = always,
    integers: str = "",
    has_asymptotics: bool = False,
    **rules: Any,
) -> Function:
    """An entry whose `value` takes complex balls, and Python integers for those that count.

    `notation` lists the customary forms with two spaces between them. `real` says where real
    arguments give a real value. Without `has_asymptotics`, Arb is slow at a large variable.
    """
    names = parameters.split()
    counts = [k for k, parameter in enumerate(names) if parameter in integers.split()]

    def is_in_domain(*arguments: Value) -> bool:
        return all(as_integer(arguments[k]) >= 0 for k in counts) and domain(*arguments)

    def enclosure(*arguments: Value) -> Value:
        others = [x for k, x in enumerate(arguments) if k != entry.variable or k in counts]
        variable = arguments[entry.variable]
        if not all(abs(x) < MAX_PARAMETER for x in others):
            raise Unknown
        if not (is_moderate_or_far(others, variable) if has_asymptotics else is_moderate(variable)):
            raise Unknown
        result = _accurate(value, arguments, counts)
        if type(result) is acb and acb not in map(type, arguments) and real(*arguments):
            if not result.imag.contains(0):
                raise Unknown
            return result.real
        return result

    rules.setdefault("cost", 60)
    rules["is_complex"] = real is never
    entry = Function(
        name, parameters, title, words=name, notation=tuple(filter(None, notation.split("  "))),
        integers=tuple(counts), exact=enclosure, domain=is_in_domain, real_domain=real,
        mpmath=mpmath, **rules,
    )  # fmt: skip
    return entry


def _accurate(value: Rule, arguments: tuple[Value, ...], counts: list[int]) -> Value:
    """Where terms cancel and the arguments are exact, more working precision helps."""
    wanted = ctx.prec
    is_exact = all(type(a) is fmpq or a.is_exact() for a in arguments)
    for factor in (1, 3) if is_exact else (1,):
        with ctx.workprec(factor * wanted + 16):
            balls = (as_integer(a) if k in counts else acb(a) for k, a in enumerate(arguments))
            result = value(*balls)
        if type(result) is fmpq or result.rel_one_accuracy_bits() > wanted // 2:
            break
    return result


def never(*_: Value) -> bool:
    return False


def pi() -> Value:
    return arb.pi()


def turn(half_turns: Value) -> Value:
    return acb(half_turns).exp_pi_i()


def last_is_positive(*arguments: Value) -> bool:
    return is_nonnegative(arguments[-1])


def is_off_negative_axis(*arguments: Value) -> bool:
    """On the cut itself a principal branch has two values, and books differ on which to take."""
    return is_off(arguments[-1], None, 0)


def last_is_nonzero(*arguments: Value) -> bool:
    return not is_zero(arguments[-1])


def is_clear_of(z: Value, low: int | None, high: int | None) -> bool:
    """Whether a complex ball certainly misses this closed part of the real axis."""
    z = acb(z)
    below, above = low is not None and z.real < low, high is not None and z.real > high
    return bool(z.imag != 0 or below or above)


def is_off(z: Value, low: int | None, high: int | None, but: int | None = None) -> bool:
    """For a domain that leaves out a cut, on which books differ. `but` is an end that stays in."""
    z = settle(z)
    if is_clear_of(z, low, high) or z == but:
        return True
    if type(z) is not acb and (low is None or z >= low) and (high is None or z <= high):
        return False
    raise Unknown


def is_terminating(a: Value) -> bool:
    """Whether (a)_k is certainly 0 from some k on."""
    a = settle(a)
    return is_exact_integer(a) and a <= 0


def is_pole(b: Value) -> bool:
    return not acb(b).real > 0 and is_integer(b) and as_integer(b) <= 0
