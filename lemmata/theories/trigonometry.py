"""The circular and hyperbolic functions, and their inverses."""

from __future__ import annotations

from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING, Any

from ..core import ONE, PI, apply
from ..core.entries import (
    REAL_LINE,
    Function,
    Interval,
    always,
)
from ..kernel.numbers import (
    is_nonnegative,
)
from ..kernel.operations import (
    is_nonzero,
    off_negative_axis,
    off_outer_imaginary_axis,
    off_outer_real_axis,
)
from ..kernel.proof import elementary
from ..kernel.proof.algebra import Form
from ..kernel.proof.elementary import HALF, arctan, exp, modulus
from ..kernel.proof.functions import bounded, divide, log, sqrt
from ..kernel.proof.signs import POSITIVE

if TYPE_CHECKING:
    from ..kernel.proof.case import Case


def cosh(case: Case, x: Form) -> Form:
    return (exp(case, x) + exp(case, -x)) * HALF


def sinh(case: Case, x: Form) -> Form:
    return (exp(case, x) - exp(case, -x)) * HALF


def cos(case: Case, x: Form) -> Form:
    if not x.is_real:
        return cosh(case, case.i * x)
    return bounded(case, exp(case, case.i * x).parts()[0], case.one)


def sin(case: Case, x: Form) -> Form:
    if not x.is_real:
        return -case.i * sinh(case, case.i * x)
    return _below_identity(case, x, bounded(case, exp(case, case.i * x).parts()[1], case.one))


def _below_identity(case: Case, x: Form, value: Form) -> Form:
    return bounded(case, value, modulus(case, x)) if case.compares else value


def _asin(case: Case, x: Form) -> Form:
    return -case.i * elementary.log(case, case.i * x + sqrt(case, 1 - x * x))


def _atanh(case: Case, x: Form) -> Form:
    return (log(case, 1 + x) - log(case, 1 - x)) / 2


def _atan(case: Case, x: Form) -> Form:
    if not x.is_real:
        return -case.i * _atanh(case, case.i * x)
    result = bounded(case, arctan(case, x), case.pi / 2, POSITIVE)
    case.learn(result, case.sign(x, 0))
    return _below_identity(case, x, result)


def _plain(name: str, words: str, **rules: Any) -> Function:
    """Arb, SymPy and mpmath all know it by our name."""
    rules.setdefault("ball", methodcaller(name))
    return Function(name, words=words, sympy=name, mpmath=name, **rules)


def _quotient(name: str, words: str, top: str | None, bottom: str, **rules: Any) -> Function:
    forms = {"sin": sin, "cos": cos, "sinh": sinh, "cosh": cosh}
    rules.setdefault("in_terms_of", lambda x: (apply(top, x) if top else ONE) / apply(bottom, x))
    return _plain(
        name,
        words,
        domain=is_nonzero if bottom in ("sin", "sinh") else always,
        normal_form=lambda c, x: divide(c, forms[top](c, x) if top else c.one, forms[bottom](c, x)),
        **rules,
    )


def _contracts(np: Any, argument: Any, error: Any, value: Any) -> Any:
    return error


_exp, _log, _sqrt = (partial(apply, name) for name in ("exp", "log", "sqrt"))

ENTRIES = [
    _plain(
        "sin",
        "sin",
        is_total=True,
        partials=lambda x: (apply("cos", x),),
        normal_form=sin,
        array="sin",
        spread=_contracts,
    ),
    _plain(
        "cos",
        "cos",
        is_total=True,
        partials=lambda x: (-apply("sin", x),),
        normal_form=cos,
        array="cos",
        spread=_contracts,
    ),
    _quotient(
        "tan", "tan tg", "sin", "cos", partials=lambda x: (1 + apply("tan", x) ** 2,), array="tan"
    ),
    _quotient("cot", "cot ctg", "cos", "sin", partials=lambda x: (-1 - apply("cot", x) ** 2,)),
    _quotient("sec", "sec", None, "cos", partials=lambda x: (apply("sec", x) * apply("tan", x),)),
    _quotient(
        "csc", "csc cosec", None, "sin", partials=lambda x: (-apply("csc", x) * apply("cot", x),)
    ),
    _plain(
        "asin",
        "arcsin asin",
        interval=Interval(-1, 1, is_closed=True),
        holomorphic=off_outer_real_axis,
        partials=lambda x: (1 / _sqrt(1 - x**2),),
        normal_form=_asin,
        in_terms_of=lambda x: apply("atan", x / _sqrt(1 - x**2)),
        array="arcsin",
    ),
    _plain(
        "acos",
        "arccos acos",
        interval=Interval(-1, 1, is_closed=True),
        holomorphic=off_outer_real_axis,
        partials=lambda x: (-1 / _sqrt(1 - x**2),),
        normal_form=lambda c, x: c.pi / 2 - _asin(c, x),
        in_terms_of=lambda x: PI / 2 - apply("asin", x),
        array="arccos",
    ),
    _plain(
        "atan",
        "arctan atan arctg",
        interval=REAL_LINE,
        holomorphic=off_outer_imaginary_axis,
        partials=lambda x: (1 / (1 + x**2),),
        normal_form=_atan,
        regular_on=REAL_LINE,
        at_infinity=lambda length, x: PI / 2 - apply("atan", 1 / x),
        reflection=lambda x: -apply("atan", -x),
        array="arctan",
        spread=_contracts,
    ),
    _plain(
        "acot",
        "arccot acot",
        ball=lambda x: (1 / x).atan(),
        domain=is_nonzero,
        holomorphic=lambda z: off_outer_imaginary_axis(1 / z),
        partials=lambda x: (-1 / (1 + x**2),),
        normal_form=lambda c, x: _atan(c, divide(c, c.one, x)),
        in_terms_of=lambda x: apply("atan", 1 / x),
    ),
    _plain(
        "sinh",
        "sinh",
        is_total=True,
        partials=lambda x: (apply("cosh", x),),
        normal_form=sinh,
        in_terms_of=lambda x: (_exp(x) - _exp(-x)) / 2,
        array="sinh",
    ),
    _plain(
        "cosh",
        "cosh",
        is_total=True,
        partials=lambda x: (apply("sinh", x),),
        normal_form=cosh,
        in_terms_of=lambda x: (_exp(x) + _exp(-x)) / 2,
        array="cosh",
    ),
    _quotient(
        "tanh",
        "tanh",
        "sinh",
        "cosh",
        interval=REAL_LINE,
        partials=lambda x: (apply("sech", x) ** 2,),
        in_terms_of=lambda x: 1 - 2 / (_exp(2 * x) + 1),
        array="tanh",
        spread=_contracts,
    ),
    _quotient(
        "coth",
        "coth",
        "cosh",
        "sinh",
        partials=lambda x: (-(apply("csch", x) ** 2),),
        in_terms_of=lambda x: 1 + 2 / (_exp(2 * x) - 1),
    ),
    _quotient(
        "sech",
        "sech",
        None,
        "cosh",
        interval=REAL_LINE,
        partials=lambda x: (-apply("sech", x) * apply("tanh", x),),
    ),
    _quotient(
        "csch",
        "csch cosech",
        None,
        "sinh",
        partials=lambda x: (-apply("csch", x) * apply("coth", x),),
    ),
    _plain(
        "asinh",
        "arsinh arcsinh asinh",
        interval=REAL_LINE,
        holomorphic=off_outer_imaginary_axis,
        partials=lambda x: (1 / _sqrt(1 + x**2),),
        normal_form=lambda c, x: log(c, x + sqrt(c, x * x + 1)),
        in_terms_of=lambda x: _log(x + _sqrt(x**2 + 1)),
        array="arcsinh",
        spread=_contracts,
    ),
    _plain(
        "acosh",
        "arcosh arccosh acosh",
        interval=Interval(1, is_closed=True),
        holomorphic=lambda z: off_negative_axis(z - 1),
        partials=lambda x: (1 / (_sqrt(x - 1) * _sqrt(x + 1)),),
        normal_form=lambda c, x: log(c, x + sqrt(c, x + 1) * sqrt(c, x - 1)),
        in_terms_of=lambda x: _log(x + _sqrt(x**2 - 1)),
        array="arccosh",
    ),
    _plain(
        "atanh",
        "artanh arctanh atanh",
        interval=Interval(-1, 1),
        holomorphic=off_outer_real_axis,
        partials=lambda x: (1 / (1 - x**2),),
        normal_form=_atanh,
        in_terms_of=lambda x: _log((1 + x) / (1 - x)) / 2,
        array="arctanh",
    ),
    _plain(
        "acoth",
        "arcoth arccoth acoth",
        ball=lambda x: (1 / x).atanh(),
        domain=lambda x: is_nonzero(x) and is_nonzero(x - 1) and is_nonzero(x + 1),
        real_domain=lambda x: is_nonnegative(abs(x) - 1),
        holomorphic=lambda z: off_outer_real_axis(1 / z),
        partials=lambda x: (1 / (1 - x**2),),
        normal_form=lambda c, x: _atanh(c, divide(c, c.one, x)),
        in_terms_of=lambda x: _log((x + 1) / (x - 1)) / 2,
    ),
]
