"""Opinions on the formula's value that are not enclosures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import mpmath
from flint import ctx

from ...core import Term
from ...kernel.evaluate import Program
from ...kernel.numbers import NoValue, Unsupported, Value, ball
from ...search.numerical.estimates import SecondEstimates
from ...search.replay import Mpmath, lift, lower
from .enclosure import inputs
from .judge import Judgement
from .layouts import Layout

_BITS = 2560
"""As many as Arb may have needed, since mpmath cannot tell when it has too few."""


def mpmath_disagrees(layout: Layout, point: Sequence[float], judgement: Judgement) -> bool:
    """Whether an independent value of the formula is nearer to the code's than to Arb's.

    A value that was only estimated must be positively confirmed.
    """
    output, values = layout.outputs[judgement.entry], inputs(layout.variables, point)
    try:
        second = complex(ball(_second_value(output, values, judgement.is_estimate)))
    except (
        NoValue,
        Unsupported,
        ArithmeticError,
        ValueError,
        TypeError,
        mpmath.libmp.NoConvergence,
    ):
        return judgement.is_estimate
    return abs(second - judgement.formula) > abs(judgement.answer - judgement.formula) / 4


def _second_value(output: Term, values: Mapping[str, Value], is_estimate: bool) -> Value:
    if is_estimate:
        return Program([output], arithmetic=SecondEstimates()).run(values)[0]
    with mpmath.workprec(_BITS), ctx.workprec(_BITS):
        lifted = {name: lift(value) for name, value in values.items()}
        return lower(Program([output], arithmetic=Mpmath()).run(lifted, _BITS)[0])
