"""Rules whose module is loaded only when a claim needs them."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from ..core.entries import Rule


def later(path: str) -> Rule:
    """The function `module.name` of this package."""
    module, _, name = path.rpartition(".")

    def rule(*arguments: Any) -> Any:
        return getattr(import_module(f"{__package__}.{module}"), name)(*arguments)

    return rule
