"""Audit mathematical derivations and the code that implements them."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core import UsageError as UsageError
    from .crosschecks import statistics as statistical  # noqa: F401
    from .crosschecks.code import crosscheck as crosscheck
    from .crosschecks.properties import for_all as for_all
    from .crosschecks.properties import for_each as for_each
    from .elaborate.python.claims import claim as claim
    from .elaborate.python.claims import erratum as erratum
    from .elaborate.python.claims import external as external
    from .elaborate.python.derivation import derive as derive

# Each name is imported on first use, so that the command line starts without any mathematics.
_HOMES = {
    "claim": ".elaborate.python.claims",
    "erratum": ".elaborate.python.claims",
    "external": ".elaborate.python.claims",
    "derive": ".elaborate.python.derivation",
    "crosscheck": ".crosschecks.code",
    "for_all": ".crosschecks.properties",
    "for_each": ".crosschecks.properties",
    "statistical": ".crosschecks.statistics",
    "UsageError": ".core",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(_HOMES[name], __name__)
    return home if name == "statistical" else getattr(home, name)
