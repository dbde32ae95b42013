"""Elliptic integrals in Legendre's and Carlson's forms, and Jacobi's elliptic functions."""

from __future__ import annotations

from functools import partial
from itertools import permutations
from typing import Any

from flint import acb

from ...core.entries import Function, Rule
from ...kernel.numbers import (
    Value,
    as_integer,
    floor,
    is_nonnegative,
    is_zero,
)
from ...kernel.operations import off_negative_axis
from ._entries import (
    I,
    is_clear_of,
    is_off,
    pi,
    special,
)


def _both(
    name: str,
    parameters: str,
    title: str,
    notation: str,
    value: Rule,
    mpmath: Rule,
    sympy: str | None = None,
    **rules: Any,
) -> list[Function]:
    """The rules take the parameter m last. The first entry takes the modulus k, with m = k²."""

    def squared(rule: Rule) -> Rule:
        return lambda *arguments: rule(*arguments[:-1], arguments[-1] * arguments[-1])

    plain = "  ".join(form for form in notation.split("  ") if "=k" not in form)
    of_modulus: dict[str, Any] = {key: squared(rule) for key, rule in rules.items()}
    main = "".join(name for name in parameters.split() if name in ("z", "x", "phi"))
    barred = "|".join(plain.rsplit(",", 1))
    return [
        special(
            name,
            f"{parameters} k",
            f"{title}, of the modulus k",
            notation,
            squared(value),
            squared(mpmath),
            **of_modulus,
            main=main,
        ),
        special(
            f"{name}m",
            f"{parameters} m",
            f"{title}, of the parameter m = k²",
            plain if barred == plain else f"{plain}  {barred}",
            value,
            mpmath,
            sympy=sympy,
            main=main,
            **rules,
        ),
    ]


def _complete(end: int | None = None) -> dict[str, Any]:
    return {
        "domain": lambda *arguments: all(is_off(x, 1, None, but=end) for x in arguments),
        "holomorphic": lambda *arguments: all(is_clear_of(x, 1, None) for x in arguments),
    }


def _is_short_of_singularity(test: Rule, phi: Value, *parameters: Value) -> bool:
    """Whether 1 - m sin²θ keeps off the negative axis on the way to φ, for each parameter."""
    phi = acb(phi)
    if abs(phi.real) < pi() / 2:
        return all(test(m * phi.sin() * phi.sin(), 1, None) for m in parameters)
    is_regular = all(test(m, 1, None) for m in parameters)
    return is_regular and all(test(m * phi.sin() * phi.sin(), 1, None) for m in parameters)


def _is_near_real_path(phi: Value, *parameters: Value) -> bool:
    """Off the real axis, the strips of Legendre's integrals are parted by cuts."""
    reach = (2 * acb(phi).imag.abs_upper()).exp()
    is_inside = abs(phi.real) < pi() / 2 or all(abs(m) * reach < 1 for m in parameters)
    return bool(is_inside) and _is_short_of_singularity(is_clear_of, phi, *parameters)


_INCOMPLETE: dict[str, Any] = {
    "domain": partial(_is_short_of_singularity, is_off),
    "holomorphic": _is_near_real_path,
}
_COMPLEMENTARY: dict[str, Any] = {
    "domain": lambda m: is_off(m, None, 0),
    "holomorphic": off_negative_axis,
}


def _carlson(letter: str, parameters: str, nonzero: int) -> Function:
    """The last `nonzero` arguments may not vanish, and at most one of the others may."""
    method = f"elliptic_r{letter.lower()}"

    def domain(*arguments: Value) -> bool:
        zeros = [k for k, x in enumerate(arguments) if is_zero(x)]
        is_finite = letter == "G" or (
            len(zeros) < 2 and all(k < len(arguments) - nonzero for k in zeros)
        )
        return is_finite and all(is_off(x, None, 0, but=0) for x in arguments)

    def is_holomorphic(*arguments: Value) -> bool:
        return all(x.is_zero() or off_negative_axis(x) for x in arguments)

    places = ",".join(f"#{k + 1}" for k in range(len(parameters.split())))
    return special(
        f"CarlsonR{letter}",
        parameters,
        f"Carlson's integral R{letter}",
        f"R_{letter}({places})",
        getattr(acb, method),
        f"ellipr{letter.lower()}",
        domain=domain,
        holomorphic=is_holomorphic,
    )


def _jacobi(word: str, z: Value, m: Value) -> Value:
    """A quotient of two of Neville's theta functions."""
    if m == 0 or m == 1:
        neville = (
            (z.sin(), z.cos(), acb(1), acb(1)) if m == 0 else (z.sinh(), acb(1), acb(1), z.cosh())
        )
    else:
        quarter = m.elliptic_k()
        tau = I * (1 - m).elliptic_k() / quarter
        _, second, third, fourth = acb(0).modular_theta(tau)
        at_zero = (second * fourth / third, second, third, fourth)
        thetas = (z / (2 * quarter)).modular_theta(tau)
        neville = tuple(theta / scale for theta, scale in zip(thetas, at_zero, strict=True))
    top, bottom = (neville["scdn".index(letter)] for letter in word)
    return top / bottom


def _jacobi_entries(word: str) -> list[Function]:
    return _both(
        f"Jacobi{word.upper()}",
        "z",
        f"Jacobi's elliptic function {word}",
        rf"\operatorname{{{word}}}(#1,#2)  "
        + rf"\operatorname{{{word}}}(#1) with #2=k" * (word != "sd"),
        partial(_jacobi, word),
        lambda mp, z, m: mp.ellipfun(word, z, m=m),
    )


def _amplitude(x: Value, m: Value) -> Value:
    halves = as_integer(floor(x.real / (2 * m.elliptic_k().real) + 0.5))
    return halves * pi() + (-1) ** (halves % 2) * _jacobi("sn", x, m).real.asin()


def _mpmath_amplitude(mp: Any, x: Any, m: Any) -> Any:
    angle = mp.atan2(*(mp.re(mp.ellipfun(word, x, m=m)) for word in ("sn", "cn")))
    return angle + 2 * mp.pi * mp.nint((mp.pi * x / (2 * mp.ellipk(m)) - angle) / (2 * mp.pi))


ENTRIES = [
    *_both(
        "EllipticK",
        "",
        "the complete elliptic integral K",
        "K(#1)  K with #1=k",
        acb.elliptic_k,
        lambda mp, m: mp.ellipk(m),
        "elliptic_k",
        **_complete(),
    ),
    *_both(
        "EllipticE",
        "",
        "the complete elliptic integral E",
        "E(#1)  E with #1=k",
        acb.elliptic_e,
        lambda mp, m: mp.ellipe(m),
        "elliptic_e",
        **_complete(1),
    ),
    *_both(
        "EllipticD",
        "",
        "the complete elliptic integral D",
        "?D(#1)",
        lambda m: acb.elliptic_rd(acb(0), 1 - m, acb(1)) / 3,
        lambda mp, m: (mp.ellipk(m) - mp.ellipe(m)) / m if m else mp.pi / 4,
        **_complete(),
    ),
    *_both(
        "EllipticPi",
        "n",
        "the complete elliptic integral Π",
        r"\Pi(#1,#2)",
        acb.elliptic_pi,
        lambda mp, n, m: mp.ellippi(n, m),
        **_complete(),
    ),
    *_both(
        "ComplementaryK",
        "",
        "K at the complementary modulus",
        "K'(#1)  K' with #1=k",
        lambda m: (1 - m).elliptic_k(),
        lambda mp, m: mp.ellipk(1 - m),
        **_COMPLEMENTARY,
    ),
    *_both(
        "ComplementaryE",
        "",
        "E at the complementary modulus",
        "E'(#1)  E' with #1=k",
        lambda m: (1 - m).elliptic_e(),
        lambda mp, m: mp.ellipe(1 - m),
        **_COMPLEMENTARY,
    ),
    *_both(
        "IncompleteF",
        "phi",
        "the incomplete elliptic integral F",
        "?F(#1,#2)",
        acb.elliptic_f,
        lambda mp, phi, m: mp.ellipf(phi, m),
        "elliptic_f",
        **_INCOMPLETE,
    ),
    *_both(
        "IncompleteE",
        "phi",
        "the incomplete elliptic integral E",
        "E(#1,#2)",
        acb.elliptic_e_inc,
        lambda mp, phi, m: mp.ellipe(phi, m),
        **_INCOMPLETE,
    ),
    *_both(
        "IncompleteD",
        "phi",
        "the incomplete elliptic integral D",
        "?D(#1,#2)",
        lambda phi, m: (acb.elliptic_f(phi, m) - acb.elliptic_e_inc(phi, m)) / m,
        lambda mp, phi, m: (mp.ellipf(phi, m) - mp.ellipe(phi, m)) / m,
        **_INCOMPLETE,
    ),
    *_both(
        "IncompletePi",
        "phi n",
        "the incomplete elliptic integral Π",
        r"\Pi(#1,#2,#3)",
        lambda phi, n, m: acb.elliptic_pi_inc(n, phi, m),
        lambda mp, phi, n, m: mp.ellippi(n, phi, m),
        **_INCOMPLETE,
    ),
    special(
        "ComplementaryModulus",
        "k",
        "the complementary modulus √(1 - k²)",
        "k' with #1=k",
        lambda k: (1 - k * k).sqrt(),
        lambda mp, k: mp.sqrt(1 - k * k),
        domain=lambda k: is_off(k * k, 1, None, but=1),
        holomorphic=lambda k: is_clear_of(k * k, 1, None),
        cost=0,
    ),
    special(
        "EllipticNome",
        "k",
        "the nome of the modulus k",
        "q with #1=k",
        lambda k: (-pi() * (1 - k * k).elliptic_k() / (k * k).elliptic_k()).exp(),
        lambda mp, k: mp.qfrom(m=k * k),
        domain=lambda k: is_off(k * k, 1, None),
        holomorphic=lambda k: is_clear_of(k * k, 1, None),
    ),
    _carlson("F", "x y z", 0),
    _carlson("G", "x y z", 0),
    _carlson("D", "x y z", 1),
    _carlson("J", "x y z p", 1),
    _carlson("C", "x y", 1),
    *(entry for pair in permutations("scdn", 2) for entry in _jacobi_entries("".join(pair))),
    *_both(
        "JacobiAmplitude",
        "x",
        "Jacobi's amplitude on the real line",
        r"\mathrm{am}(#1,#2)",
        _amplitude,
        _mpmath_amplitude,
        domain=lambda x, m: type(x) is not acb and not is_nonnegative(m - 1),
        holomorphic=lambda x, m: False,
    ),
]
