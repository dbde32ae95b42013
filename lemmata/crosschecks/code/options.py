"""What the author of a cross-check may set."""

from __future__ import annotations

import math
import re
from dataclasses import asdict
from typing import Any

from ...core import UsageError
from ...core.records import record

_FLOAT_TYPE = re.compile(r"\b(?:float(?:64|32|16)?|bfloat16)\b")
_FRAMEWORKS = (None, "numpy", "torch", "jax")


@record
class Options:
    """Raises `UsageError`."""

    points: int | None = None
    rtol: float | None = None
    atol: float | None = None
    dtype: str = "float64"
    strict: bool = False
    returns: tuple[str, ...] = ()
    arrays: str | None = None
    elementwise: bool = True
    only_ordinary: bool = False
    """For a formula that nobody has asserted, and whose range may be stated elsewhere."""

    def __post_init__(self) -> None:
        if self.points is not None and (not isinstance(self.points, int) or self.points < 1):
            raise UsageError("points must be a positive integer")
        if not all(given is None or 0 <= given < math.inf for given in (self.rtol, self.atol)):
            raise UsageError("rtol and atol must be finite and not negative")
        if self.arrays not in _FRAMEWORKS:
            raise UsageError(f"arrays must be 'numpy', 'torch' or 'jax', not {self.arrays!r}")
        if not all(isinstance(name, str) for name in self.returns):
            raise UsageError("returns must be the names of lines of the formula")

    def changed(self) -> dict[str, Any]:
        """The settings that bear on how much the check can see, and that are not the default."""
        given, default = asdict(self), asdict(Options())
        names = ("points", "rtol", "atol", "dtype", "strict", "elementwise")
        return {name: given[name] for name in names if given[name] != default[name]}


def float_type_name(dtype: Any) -> str:
    """Of a name, or of a type of NumPy, PyTorch or JAX."""
    found = _FLOAT_TYPE.search(str(dtype))
    if not found:
        raise UsageError(f"dtype must be float64, float32, float16 or bfloat16, not {dtype}")
    return "float64" if found[0] == "float" else found[0]
