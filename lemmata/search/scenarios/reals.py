"""Numbers for NumPy's arrays of objects: rational while they can be, and balls after that."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from operator import add, mul, sub, truediv
from typing import Any

from flint import arb, fmpq

_MAX_BITS = 20_000
"""A nonlinear recurrence doubles the digits of a rational at each step."""


class Undecided(ArithmeticError):
    """Two balls overlap, or a value is undefined."""


def _operation(op: Callable[[Any, Any], Any], *, is_reflected: bool = False) -> Any:
    def method(self: Real, other: Real | int) -> Any:
        if not isinstance(other, Real | int):
            return NotImplemented
        a, b = self.value, other.value if isinstance(other, Real) else fmpq(int(other))
        if op is mul and other is self and self.square is not None:
            return Real(self.square)
        if op is mul and any(isinstance(x, fmpq) and not x for x in (a, b)):
            return Real(fmpq(0))
        if op is sub and other is self:
            return Real(fmpq(0))
        a, b = (b, a) if is_reflected else (a, b)
        return Real(op(a, b) if type(a) is type(b) else op(arb(a), arb(b)))

    return method


class Real:
    __slots__ = ("square", "value")

    def __init__(self, value: Any, square: Any = None) -> None:
        if isinstance(value, fmpq) and value.height_bits() > _MAX_BITS:
            value = arb(value)
        if isinstance(value, arb) and not value.is_finite():
            raise Undecided
        self.value = value
        self.square = square
        """Known exactly for the root of a rational."""

    @classmethod
    def of(cls, number: float | Fraction) -> Real:
        return cls(fmpq(*number.as_integer_ratio()))

    __add__ = __radd__ = _operation(add)
    __mul__ = __rmul__ = _operation(mul)
    __sub__, __rsub__ = _operation(sub), _operation(sub, is_reflected=True)
    __truediv__, __rtruediv__ = _operation(truediv), _operation(truediv, is_reflected=True)

    def __neg__(self) -> Real:
        return Real(-self.value)

    def __abs__(self) -> Real:
        return Real(abs(self.value), self.square)

    def __pow__(self, power: int) -> Real:
        if self.square is not None and power % 2 == 0:
            return Real(self.square ** (power // 2))
        return Real(self.value**power if power != 2 else self.value * self.value)

    def _compare(self, other: Real | int) -> int:
        if isinstance(other, Real) and self.square is not None and other.square is not None:
            gap = self.square - other.square
        else:
            gap = (self - other).value
        if not (gap > 0 or gap < 0 or gap == 0):
            raise Undecided
        return int(gap > 0) - int(gap < 0)

    def __lt__(self, other: Real | int) -> bool:
        return self._compare(other) < 0

    def __le__(self, other: Real | int) -> bool:
        return self._compare(other) <= 0

    def __gt__(self, other: Real | int) -> bool:
        return self._compare(other) > 0

    def __ge__(self, other: Real | int) -> bool:
        return self._compare(other) >= 0

    def sqrt(self) -> Real:
        x = self.value
        if not isinstance(x, fmpq):
            return Real(x.sqrt())
        if x >= 0 and x.p.is_square() and x.q.is_square():
            return Real(fmpq(x.p.isqrt(), x.q.isqrt()), x)
        return Real(arb(x).sqrt(), x)

    def exp(self) -> Real:
        return Real(fmpq(1) if self.value == 0 else arb(self.value).exp())

    def log(self) -> Real:
        return Real(fmpq(0) if self.value == 1 else arb(self.value).log())

    def rounded(self, direction: int) -> Real:
        """A rational just beyond it, so that a bound by it can be checked."""
        if isinstance(self.value, fmpq) or self.square is not None:
            return self
        return Real.of(float(self) + direction * abs(float(self)) * 2**-30)

    def __float__(self) -> float:
        return float(arb(self.value))

    def __str__(self) -> str:
        is_short = isinstance(self.value, fmpq) and self.value.height_bits() < 17
        return str(self.value) if is_short else f"{float(self):.8g}"
