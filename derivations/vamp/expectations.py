"""Rules by which SymPy computes with expectations. The audit checks each use of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.simplify.fu import TR8

from lemmata.notation import expect

Rule = Callable[[Any], Any]


def linearity(*random: Any) -> Rule:
    """Split expectations over sums, and take out what does not depend on these variables."""

    def spread(inside: Any) -> Any:
        parts = (t.as_independent(*random, as_Add=False) for t in sp.Add.make_args(inside.expand()))
        return sp.Add(*(factor * (1 if rest == 1 else expect(rest)) for factor, rest in parts))

    return lambda expression: expression.replace(expect, spread)


def stein(variable: Any, variance: Any) -> Rule:
    """E[X h] = Var(X) E[dh/dX], for a centred Gaussian X independent of all else in h."""

    def integrate_by_parts(inside: Any) -> Any:
        if inside.as_powers_dict()[variable] == 0:
            return expect(inside)
        slope = sp.diff(inside / variable, variable)
        return variance * (slope if slope.is_number else expect(slope))

    return lambda expression: expression.replace(expect, integrate_by_parts)


def wave_mean(expression: Any, variables: list[Any], covariance: Any) -> Any:
    """The mean of a quadratic in sines and cosines of centred, jointly Gaussian variables.

    By the characteristic function, a wave keeps its phase and is damped by exp(-variance / 2).
    """

    def damped(wave: Any) -> Any:
        frequency = sp.Matrix([sp.diff(wave.args[0], x) for x in variables])
        variance = (frequency.T * covariance * frequency)[0]
        return wave.subs(dict.fromkeys(variables, 0)) * sp.exp(-variance / 2)

    waves = sp.Add(*map(TR8, sp.Add.make_args(sp.expand_mul(sp.expand_multinomial(expression)))))
    return waves.xreplace({wave: damped(wave) for wave in waves.atoms(sp.sin, sp.cos)})
