"""The one place where the two decisive verdicts are written down."""

from __future__ import annotations

from typing import Any

from ..core import Counterexample, Header, Result


def proved(header: Header, method: str, trusts: tuple[str, ...] = (), **fields: Any) -> Result:
    """`method` names the exact argument; `trusts` names whatever it leans on beyond the kernel."""
    return Result(header, "proved", method=method, trusts=trusts, **fields)


def refuted(
    header: Header,
    counterexample: Counterexample,
    method: str,
    trusts: tuple[str, ...] = (),
    **fields: Any,
) -> Result:
    """There is no refutation without a counterexample to show."""
    return Result(
        header, "refuted", method=method, trusts=trusts, counterexample=counterexample, **fields
    )
