"""Audit mathematical derivations and the code that implements them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .check import statistics as statistical  # noqa: F401
    from .check.code import crosscheck as crosscheck
    from .check.properties import for_all as for_all
    from .check.properties import for_each as for_each
    from .read.claims import claim as claim
    from .read.claims import erratum as erratum
    from .read.claims import external as external
    from .read.derivation import derive as derive
    from .terms import UsageError as UsageError

# Each name is imported on first use, so that the command line starts without any mathematics.
_HOMES = {
    "claim": ".read.claims",
    "erratum": ".read.claims",
    "external": ".read.claims",
    "derive": ".read.derivation",
    "crosscheck": ".check.code",
    "for_all": ".check.properties",
    "for_each": ".check.properties",
    "statistical": ".check.statistics",
    "UsageError": ".terms",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(_HOMES[name], __name__)
    return home if name == "statistical" else getattr(home, name)
