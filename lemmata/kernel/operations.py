"""One entry for each named function: its domain, its exact and ball rules, its derivative.

The contract of `evaluate`: the result contains the function's value at every point of the
arguments, or `NoValue` is raised.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb, fmpq, fmpz

from ..core import ONE, PI, Term, apply
from .numbers import (
    Undefined,
    Unknown,
    Value,
    as_integer,
    ball,
    exact_root,
    floor,
    integer_power,
    is_exact_integer,
    is_integer,
    is_nonnegative,
    is_zero,
    real,
    settle,
    sign,
)

MAX_EXACT_FACTORS = 2000
MAX_SPECIAL_ARGUMENT = 10_000
"""Beyond this, one Bessel, zeta or incomplete gamma value can take minutes."""


def _always(*_: Value) -> bool:
    return True


def _never(*_: Value) -> None:
    return None


@dataclass(frozen=True, slots=True)
class Operation:
    ball: Callable[..., Value]
    """On real balls inside `real_domain`, and on complex balls with the principal branch."""
    partials: Callable[..., tuple[Term | None, ...]] | None
    """The derivative in each argument, where `holomorphic`; None where there is no rule."""
    domain: Callable[..., bool] = _always
    real_domain: Callable[..., bool] = _always
    """Where real arguments give a real value. Elsewhere it is undefined over the reals."""
    exact: Callable[..., Value | None] = _never
    """Tried first; None if it does not apply."""
    holomorphic: Callable[..., bool] | None = _always
    """Whether complex balls are certainly clear of the branch cuts. None: it never is."""

    @property
    def is_partial(self) -> bool:
        return self.real_domain is not _always

    @property
    def has_branch_cut(self) -> bool:
        return self.holomorphic not in (_always, None)


def evaluate(name: str, arguments: Sequence[Value], over_complexes: bool) -> Value:
    operation = OPERATIONS[name]
    arguments = list(map(settle, arguments))
    if operation.domain is not _always and not operation.domain(*arguments):
        raise Undefined
    is_real = acb not in map(type, arguments)
    if is_real and operation.real_domain is not _always:
        try:
            is_real = operation.real_domain(*arguments)
        except Unknown:
            if not over_complexes:
                raise
            is_real = False
        if not is_real and not over_complexes:
            raise Undefined
    exact = operation.exact(*arguments)
    if exact is not None:
        return settle(exact)
    return settle(operation.ball(*map(ball if is_real else acb, arguments)))


def _nonzero(x: Value) -> bool:
    return not is_zero(x)


def _not_a_pole(x: Value) -> bool:
    """The gamma function has its poles at 0, -1, -2, ..."""
    return bool(ball(x).real > 0) or not is_integer(x) or sign(x) > 0


def _off_axis(z: Value) -> bool:
    return bool(z.imag != 0)


def _off_negative_axis(*arguments: Value) -> bool:
    z = arguments[-1]
    return bool(z.real > 0) or _off_axis(z)


def _off_outer_real_axis(z: Value) -> bool:
    return bool(abs(z.real) < 1) or _off_axis(z)


def _off_outer_imaginary_axis(z: Value) -> bool:
    return bool(abs(z.imag) < 1 or z.real != 0)


def _moderate(*arguments: Value) -> bool:
    if not all(abs(a) < MAX_SPECIAL_ARGUMENT for a in arguments):
        raise Unknown
    return True


def _power_domain(base: Value, exponent: Value) -> bool:
    return (
        is_exact_integer(exponent)
        or _nonzero(base)
        or is_zero(exponent)
        or sign(ball(exponent).real) > 0
    )


def _exact_power(base: Value, exponent: Value) -> Value | None:
    if is_exact_integer(exponent):
        return integer_power(base, int(exponent.p))
    if type(base) is not fmpq:
        return None
    if base in (0, 1):
        return base
    if base > 0 and type(exponent) is fmpq:
        root = exact_root(base, int(exponent.q))
        return None if root is None else integer_power(root, int(exponent.p))
    return None


def _odd_root(x: Value, n: Value) -> Value | None:
    if type(x) is acb or not is_exact_integer(n) or n.p % 2 == 0:
        return None
    return sign(x) * evaluate("pow", [abs(x), 1 / n], False)


def _root(x: Value, n: Value) -> Value | None:
    odd = _odd_root(x, n)
    return evaluate("pow", [x, 1 / n], True) if odd is None else odd


def _rising(x: Value, n: Value) -> Value | None:
    if not is_exact_integer(n) or not 0 <= n <= MAX_EXACT_FACTORS:
        return None
    product = fmpq(1)
    for k in range(int(n.p)):
        product = product * (x + k)
    return product


def _exact_binomial(n: Value, k: Value) -> Value | None:
    if not is_exact_integer(k):
        return None
    if is_exact_integer(n) and n >= 0:
        k = min(k, n - k)
    if k < 0:
        return fmpq(0)
    if is_exact_integer(n) and 0 <= n < 2**32 and k <= MAX_EXACT_FACTORS:
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)))
    falling = _rising(n - k + 1, k)
    return None if falling is None else falling / fmpz.fac_ui(int(k.p))


def _exact_gamma(x: Value) -> Value | None:
    if is_exact_integer(x) and x <= MAX_EXACT_FACTORS:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return None


def _exact_beta(a: Value, b: Value) -> Value | None:
    if not is_exact_integer(a) or not is_exact_integer(b) or a + b > MAX_EXACT_FACTORS:
        return None
    return (a + b) / (a * b * _exact_binomial(a + b, a))


def _bessel_is_real(order: Value, x: Value) -> bool:
    return is_exact_integer(order) or is_nonnegative(x)


def _bessel_domain(order: Value, x: Value) -> bool:
    return _moderate(order, x) and (
        is_exact_integer(order) or _nonzero(x) or sign(ball(order).real) > 0
    )


def _argument(z: Value) -> Value:
    return acb(z).arg()


def _sign(x: Value) -> Value:
    return x / abs(x) if type(x) is acb else fmpq(sign(x))


def _absolute(x: Value) -> Value:
    return abs(x).nonnegative_part() if type(x) is not fmpq else abs(x)


def _sqrt(x: Term) -> Term:
    return apply("sqrt", x)


def _gaussian(x: Term) -> Term:
    return 2 * apply("exp", x) / _sqrt(PI)


def _digamma(x: Term) -> Term:
    return apply("digamma", x)


def _gamma_density(s: Term, x: Term) -> Term:
    return x ** (s - 1) * apply("exp", -x)


def _bessel_slope(name: str, below: int, above: int) -> Callable[..., tuple[Term | None, ...]]:
    return lambda n, x: (None, (below * apply(name, n - 1, x) + above * apply(name, n + 1, x)) / 2)


def _piecewise(exact: Callable[..., Value], domain: Callable[..., bool] = _always) -> Operation:
    """A function that is not holomorphic; `calculus.py` knows those that have a derivative."""
    return Operation(_never, None, domain, exact=exact, holomorphic=None)


OPERATIONS: dict[str, Operation] = {
    "pow": Operation(
        lambda a, b: a**b,
        lambda a, b: (b * a ** (b - 1), a**b * apply("log", a)),
        _power_domain,
        lambda a, b: is_exact_integer(b) or is_nonnegative(a) or is_integer(b),
        _exact_power,
        lambda a, b: is_exact_integer(settle(b)) or _off_negative_axis(a),
    ),
    "exp": Operation(lambda x: x.exp(), lambda x: (apply("exp", x),)),
    "log": Operation(
        lambda x: x.log(), lambda x: (1 / x,), _nonzero, is_nonnegative, _never, _off_negative_axis
    ),
    "sqrt": Operation(
        lambda x: x.sqrt(),
        lambda x: (1 / (2 * _sqrt(x)),),
        real_domain=is_nonnegative,
        exact=lambda x: exact_root(x, 2) if type(x) is fmpq and x >= 0 else None,
        holomorphic=_off_negative_axis,
    ),
    "root": Operation(
        _never,
        lambda x, n: (apply("root", x, n) / (n * x), None),
        lambda x, n: _nonzero(n),
        lambda x, n: is_nonnegative(x) or (is_integer(n) and as_integer(n) % 2 == 1),
        _root,
        lambda x, n: _off_negative_axis(x),
    ),
    "abs": _piecewise(_absolute),
    "sign": _piecewise(_sign),
    "floor": _piecewise(floor),
    "ceil": _piecewise(lambda x: -floor(-x)),
    "mod": _piecewise(lambda a, m: a - m * floor(real(a) / real(m)), lambda a, m: _nonzero(m)),
    "gcd": _piecewise(lambda a, b: fmpq(fmpz(as_integer(a)).gcd(as_integer(b)))),
    "re": _piecewise(lambda z: z.real if type(z) is acb else z),
    "im": _piecewise(lambda z: z.imag if type(z) is acb else fmpq(0)),
    "conj": _piecewise(lambda z: z.conjugate() if type(z) is acb else z),
    "arg": _piecewise(_argument, _nonzero),
    "atan2": Operation(
        _never,
        lambda y, x: (x / (x**2 + y**2), -y / (x**2 + y**2)),
        lambda y, x: _nonzero(acb(real(x), real(y))),
        exact=lambda y, x: _argument(acb(x, y)),
        holomorphic=None,
    ),
    "sin": Operation(lambda x: x.sin(), lambda x: (apply("cos", x),)),
    "cos": Operation(lambda x: x.cos(), lambda x: (-apply("sin", x),)),
    "tan": Operation(lambda x: x.tan(), lambda x: (1 + apply("tan", x) ** 2,)),
    "cot": Operation(lambda x: x.cot(), lambda x: (-1 - apply("cot", x) ** 2,), _nonzero),
    "sec": Operation(lambda x: x.sec(), lambda x: (apply("sec", x) * apply("tan", x),)),
    "csc": Operation(lambda x: x.csc(), lambda x: (-apply("csc", x) * apply("cot", x),), _nonzero),
    "asin": Operation(
        lambda x: x.asin(),
        lambda x: (1 / _sqrt(1 - x**2),),
        real_domain=lambda x: is_nonnegative(1 - abs(x)),
        holomorphic=_off_outer_real_axis,
    ),
    "acos": Operation(
        lambda x: x.acos(),
        lambda x: (-1 / _sqrt(1 - x**2),),
        real_domain=lambda x: is_nonnegative(1 - abs(x)),
        holomorphic=_off_outer_real_axis,
    ),
    "atan": Operation(
        lambda x: x.atan(), lambda x: (1 / (1 + x**2),), holomorphic=_off_outer_imaginary_axis
    ),
    "acot": Operation(
        lambda x: (1 / x).atan(),
        lambda x: (-1 / (1 + x**2),),
        _nonzero,
        holomorphic=lambda z: _off_outer_imaginary_axis(1 / z),
    ),
    "sinh": Operation(lambda x: x.sinh(), lambda x: (apply("cosh", x),)),
    "cosh": Operation(lambda x: x.cosh(), lambda x: (apply("sinh", x),)),
    "tanh": Operation(lambda x: x.tanh(), lambda x: (apply("sech", x) ** 2,)),
    "coth": Operation(lambda x: x.coth(), lambda x: (-(apply("csch", x) ** 2),), _nonzero),
    "sech": Operation(lambda x: x.sech(), lambda x: (-apply("sech", x) * apply("tanh", x),)),
    "csch": Operation(
        lambda x: x.csch(), lambda x: (-apply("csch", x) * apply("coth", x),), _nonzero
    ),
    "asinh": Operation(
        lambda x: x.asinh(), lambda x: (1 / _sqrt(1 + x**2),), holomorphic=_off_outer_imaginary_axis
    ),
    "acosh": Operation(
        lambda x: x.acosh(),
        lambda x: (1 / (_sqrt(x - 1) * _sqrt(x + 1)),),
        real_domain=lambda x: is_nonnegative(x - 1),
        holomorphic=lambda z: _off_negative_axis(z - 1),
    ),
    "atanh": Operation(
        lambda x: x.atanh(),
        lambda x: (1 / (1 - x**2),),
        lambda x: _nonzero(x - 1) and _nonzero(x + 1),
        lambda x: is_nonnegative(1 - abs(x)),
        holomorphic=_off_outer_real_axis,
    ),
    "acoth": Operation(
        lambda x: (1 / x).atanh(),
        lambda x: (1 / (1 - x**2),),
        lambda x: _nonzero(x) and _nonzero(x - 1) and _nonzero(x + 1),
        lambda x: is_nonnegative(abs(x) - 1),
        holomorphic=lambda z: _off_outer_real_axis(1 / z),
    ),
    "gamma": Operation(
        lambda x: x.gamma(),
        lambda x: (apply("gamma", x) * _digamma(x),),
        _not_a_pole,
        exact=_exact_gamma,
    ),
    "factorial": Operation(
        lambda x: (x + 1).gamma(),
        lambda x: (apply("factorial", x) * _digamma(x + 1),),
        lambda x: _not_a_pole(x + 1),
        exact=lambda x: _exact_gamma(x + 1),
    ),
    "binomial": Operation(
        lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
        lambda n, k: (
            apply("binomial", n, k) * (_digamma(n + 1) - _digamma(n - k + 1)),
            apply("binomial", n, k) * (_digamma(n - k + 1) - _digamma(k + 1)),
        ),
        # Books disagree where both are negative integers.
        lambda n, k: (is_exact_integer(k) and k >= 0) or _not_a_pole(n + 1),
        exact=_exact_binomial,
    ),
    "rising": Operation(
        lambda x, n: (x + n).gamma() * x.rgamma(),
        lambda x, n: (
            apply("rising", x, n) * (_digamma(x + n) - _digamma(x)),
            apply("rising", x, n) * _digamma(x + n),
        ),
        lambda x, n: (is_exact_integer(n) and n >= 0) or _not_a_pole(x + n),
        exact=_rising,
    ),
    "beta": Operation(
        lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
        lambda a, b: tuple(apply("beta", a, b) * (_digamma(x) - _digamma(a + b)) for x in (a, b)),
        lambda a, b: _not_a_pole(a) and _not_a_pole(b),
        exact=_exact_beta,
    ),
    "digamma": Operation(
        lambda x: x.digamma(), lambda x: (apply("polygamma", ONE, x),), _not_a_pole
    ),
    "polygamma": Operation(
        lambda n, x: acb(x).polygamma(acb(n)).real if type(x) is arb else x.polygamma(n),
        lambda n, x: (None, apply("polygamma", n + 1, x)),
        lambda n, x: _moderate(n, x) and as_integer(n) >= 0 and _not_a_pole(x),
    ),
    "gamma_lower": Operation(
        lambda s, x: x.gamma_lower(s),
        lambda s, x: (None, _gamma_density(s, x)),
        lambda s, x: _moderate(s, x) and _not_a_pole(s),
        _bessel_is_real,
        holomorphic=_off_negative_axis,
    ),
    "gamma_upper": Operation(
        lambda s, x: x.gamma_upper(s),
        lambda s, x: (None, -_gamma_density(s, x)),
        _moderate,
        lambda s, x: is_nonnegative(x) or (is_exact_integer(s) and s > 0),
        holomorphic=_off_negative_axis,
    ),
    "zeta": Operation(lambda s: s.zeta(), None, lambda s: _moderate(s) and _nonzero(s - 1)),
    "erf": Operation(lambda x: x.erf(), lambda x: (_gaussian(-(x**2)),)),
    "erfc": Operation(lambda x: x.erfc(), lambda x: (-_gaussian(-(x**2)),)),
    "erfi": Operation(lambda x: x.erfi(), lambda x: (_gaussian(x**2),)),
    "normal_cdf": Operation(
        lambda x: (-x / arb(2).sqrt()).erfc() / 2,
        lambda x: (apply("exp", x**2 * Fraction(-1, 2)) / _sqrt(2 * PI),),
    ),
    "lambertw": Operation(
        lambda x: x.lambertw(),
        lambda x: (1 / (x + apply("exp", apply("lambertw", x))),),
        real_domain=lambda x: is_nonnegative(x + arb(-1).exp()),
        holomorphic=lambda z: _off_negative_axis(z + arb(-1).exp()),
    ),
    "besselj": Operation(
        lambda n, x: x.bessel_j(n),
        _bessel_slope("besselj", 1, -1),
        _bessel_domain,
        _bessel_is_real,
        holomorphic=lambda n, z: is_exact_integer(settle(n)) or _off_negative_axis(z),
    ),
    "besseli": Operation(
        lambda n, x: x.bessel_i(n),
        _bessel_slope("besseli", 1, 1),
        _bessel_domain,
        _bessel_is_real,
        holomorphic=lambda n, z: is_exact_integer(settle(n)) or _off_negative_axis(z),
    ),
    "bessely": Operation(
        lambda n, x: x.bessel_y(n),
        _bessel_slope("bessely", 1, -1),
        lambda n, x: _moderate(n, x) and _nonzero(x),
        lambda n, x: is_nonnegative(x),
        holomorphic=_off_negative_axis,
    ),
    "besselk": Operation(
        lambda n, x: x.bessel_k(n),
        _bessel_slope("besselk", -1, -1),
        lambda n, x: _moderate(n, x) and _nonzero(x),
        lambda n, x: is_nonnegative(x),
        holomorphic=_off_negative_axis,
    ),
}
