"""Claims with limits, O and o. `docs/asymptotics.md` says what each verdict rests on."""

from .verdict import decide, plausible

__all__ = ["decide", "plausible"]
