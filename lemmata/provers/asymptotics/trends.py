"""For a claim without a series: values along the path, and SymPy's limit.

A trend can let a claim pass as tested. It refutes nothing, but it must agree with SymPy's limit
before that limit is believed.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from ...core import Counterexample, Term, UsageError, substitute
from ...core.records import record
from ...kernel.evaluate import Program
from ...kernel.numbers import NoValue, Undefined, Unsupported, ball
from ...search.adversaries.edges import divisor_of
from ...search.numerical.estimates import Estimates
from .coefficients import Doubt, NoExpansion, OutsideDomain, infinity_sign
from .frames import Failure, Frame
from .paths import Path, W, Wording

_BITS = 512
_FAR = tuple(2**k for k in range(8, 41, 4))
_NEAR = tuple(2**k for k in range(3, 9))
_VERY_NEAR = tuple(2**k for k in range(1, 7))
_NEGLIGIBLE = 1e-14
_OSCILLATING = ("sin", "cos", "tan", "floor", "ceil", "mod")
_COSTLY = ("sum", "prod", "integral", "bigmax", "bigmin")


@record
class Ratio:
    """A ground term that must stay bounded along a path, or vanish."""

    term: Term
    path: Path
    must_vanish: bool
    taken: frozenset[str]
    stated: Term | None = None
    """The stated value, if the term is a limit's distance from it."""


def judge_by_trend(frame: Frame, ratio: Ratio, *, ask_sympy: bool) -> Failure | None:
    """None if the claim seems to hold on the path."""
    term = frame.at_point(substitute(ratio.term, ratio.path.values))
    _refuse_recurring_poles(frame, term, ratio.path.along_integers)
    values = _values(frame, term, ratio.path.along_integers)
    sizes = [float(abs(value).mid()) if value != 0 else 0.0 for value in values]
    if (_vanishes if ratio.must_vanish else _is_bounded)(sizes):
        return None
    limit = _sympy_limit(term, ratio.path) if ask_sympy else None
    if limit is None or not _approaches(values, limit):
        trend = ", ".join(f"{size:.3g}" for size in sizes[-4:])
        what = (
            "the remainder over its stated order"
            if ratio.stated is None
            else "the distance from the stated limit"
        )
        raise Doubt(
            f"{what} runs {trend}, but no exact limit was found, and a trend refutes nothing"
        )
    if limit.is_zero or (limit.is_finite and not ratio.must_vanish):
        return None
    at, shown = Wording(ratio.path, ratio.taken).at(), str(limit).replace("oo", "∞")
    if ratio.stated is None:
        example = Counterexample(
            at, f"remainder / order → {shown}", "0" if ratio.must_vanish else "bounded"
        )
        return Failure(example, f"The remainder over its stated order tends to {shown}.")
    if infinity_sign(ratio.stated):
        return Failure(
            Counterexample(at, "another limit", "an infinite one"),
            "The limit is not the stated infinity.",
        )
    example = Counterexample(at, f"limit - stated value = {shown}", "0")
    return Failure(example, f"The limit differs from the stated value by {shown}.")


def _refuse_recurring_poles(frame: Frame, term: Term, along_integers: bool) -> None:
    """A few values say nothing of tan(n) / n, which is small except where cos n nearly is."""
    step = 1 if along_integers else fmpq(10, 27)
    for divisor in filter(None, map(divisor_of, term.walk())):
        if divisor.has(*_OSCILLATING) and divisor.free - frame.values.keys() == {W.value}:
            with suppress(NoValue):
                points = ({**frame.values, W.value: fmpq(2**12) + k * step} for k in range(400))
                sizes = [float(abs(ball(frame.problem.value(divisor, at)))) for at in points]
                if min(sizes) < max(sizes) / 50:
                    raise Doubt("it oscillates, and comes close to a pole again and again")


def _values(frame: Frame, term: Term, along_integers: bool) -> list[Any]:
    """The largest of the values at each w and a few steps beyond, as w grows geometrically."""
    try:
        program = Program([term], frame.problem.field, Estimates())
    except Unsupported as error:
        raise NoExpansion(str(error)) from None

    def at(w: Any) -> Any:
        value = ball(program.run({**frame.values, W.value: fmpq(w)}, bits)[0])
        if not (abs(value) < _NEGLIGIBLE or value.rel_accuracy_bits() > 20):
            raise NoValue
        return value

    def climb(ladder: tuple[int, ...]) -> list[Any]:
        values: list[Any] = []
        for w in ladder:
            stride = step * (1 + w // 74 * 2 * (neighbours > 2))  # a slow wave needs long steps
            nearby = (at(w + k * stride) for k in range(neighbours))
            values.append(max(nearby, key=lambda value: abs(value).mid()))
            # The terms of a long sum that has converged are dear, and tell nothing new.
            if is_costly and len(values) >= 4 and abs(values[-1] - values[-2]) < _NEGLIGIBLE:
                break
        return values

    is_costly, undefined = term.has(*_COSTLY), True
    step = 1 if along_integers or is_costly else fmpq(4, 3)
    oscillates = any(node.op in _OSCILLATING and W.value in node.free for node in term.walk())
    neighbours = 24 if oscillates and not is_costly else 2
    bits = _BITS // 4 if is_costly else _BITS
    for ladder in (_NEAR, _VERY_NEAR) if is_costly else (_FAR, _NEAR):
        try:
            return climb(ladder)
        except (NoValue, Unsupported) as trouble:
            undefined &= isinstance(trouble, Undefined)
    raise OutsideDomain if undefined else NoExpansion("it cannot be evaluated along the way")


def _vanishes(sizes: list[float]) -> bool:
    """Whether the values fall, and extrapolate (by Aitken's rule) to about zero."""
    a, b, c = sizes[-3:]
    if c <= _NEGLIGIBLE * max(1.0, min(sizes[0], 1e6)):
        return True
    return a > b > c and (
        c < b / 8 or (a - 2 * b + c > 0 and abs(c - (b - c) ** 2 / (a - 2 * b + c)) < c / 5)
    )


def _is_bounded(sizes: list[float]) -> bool:
    """Whether the values have stopped rising, or rise by geometrically shrinking steps."""
    steps = [b - a for a, b in pairwise(sizes[-4:])]
    settled = steps[-1] <= 1e-9 * sizes[-1] and max(sizes[-2:]) <= max(sizes[:-2]) * (1 + 1e-9)
    return sizes[-1] < float("inf") and (
        settled or all(0 <= b < 0.75 * a for a, b in pairwise(steps))
    )


def _sympy_limit(term: Term, path: Path) -> Any:
    import sympy

    from ...elaborate.python.sympy_export import to_sympy

    w = sympy.Symbol("w", positive=True, **({"integer": True} if path.along_integers else {}))
    try:
        expression = to_sympy(_unguarded(term))
        # Starting a little way along lets SymPy see that 1/w is within a radius of convergence.
        expression = expression.subs(
            {s: w + 2 for s in expression.free_symbols if s.name == W.value}
        )
        limit = sympy.limit(_with_riemann_sums(expression, w).doit(), w, sympy.oo)
    except (
        UsageError,
        NotImplementedError,
        ValueError,
        TypeError,
        RecursionError,
        sympy.PoleError,
    ):
        return None
    usable = (
        limit.is_number and limit.is_extended_real and not limit.has(sympy.AccumBounds, sympy.Limit)
    )
    return limit if usable else None


def _with_riemann_sums(expression: Any, w: Any) -> Any:
    """A lone sum of about w terms g(k/w)/w, less a constant, tends to the integral of g."""
    import sympy

    constant, moving = expression.as_independent(w, as_Add=True)
    factor, total = moving.as_independent(sympy.Sum, as_Add=False)
    if not isinstance(total, sympy.Sum) or len(total.limits) > 1 or not total.function.has(w):
        return expression
    (k, *ends), s = total.limits[0], sympy.Symbol("s", positive=True)
    low, high = (sympy.limit(end / w, w, sympy.oo) for end in ends)
    density = sympy.limit(w * factor * total.function.subs(k, s * w), w, sympy.oo)
    if density.is_zero or density.has(sympy.oo, -sympy.oo, sympy.Limit) or not high.is_finite:
        return expression
    return constant + sympy.Integral(density, (s, low, high))


def _unguarded(term: Term) -> Term:
    return (
        _unguarded(term.args[0])
        if term.op == "guard"
        else term.with_args(tuple(map(_unguarded, term.args)))
    )


def _approaches(values: list[Any], limit: Any) -> bool:
    last = values[-4:]
    if limit.is_infinite:
        sign = 1 if limit > 0 else -1
        is_real = all(type(value) is arb for value in last)
        return is_real and all(0 < sign * a < sign * b for a, b in pairwise(last))
    target = arb(str(limit.evalf(40)))
    gaps = [abs(value - target) for value in last]
    closing = gaps[-1] < _NEGLIGIBLE or all(b < a for a, b in pairwise(gaps))
    # Towards zero the fall may be as slow as 1/log w, but it must be seen.
    return bool(closing and gaps[-1] < (0.85 * gaps[0] if limit.is_zero else abs(target) / 4))
