"""How far apart the two sides of a statement are.

Nearly any change to a false statement leaves it false, and many a change to a bound leaves it true.
So the difference of the sides is worked out by hand, and checked as a claim of its own.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy as sp

from lemmata import claim
from lemmata.core import Claim, apply


def with_gap(stated: Any, gap: Any, *points: Mapping[Any, Any]) -> list[Any]:
    """The statement, and the claim that its left side exceeds its right by `gap`.

    That holds under the statement's assumptions: everywhere, or at each of the points if given.
    """
    made = [stated]
    for number, point in enumerate(points or [{}], 1):
        id = f"{stated.header.id}/gap" + (f"-{number}" if len(points) > 1 else "")
        at = [sp.Eq(symbol, sp.S(value)) for symbol, value in point.items()]
        size = claim(id, sp.S(gap), 0, assume=at)
        assert isinstance(stated, Claim) and isinstance(size, Claim), f"{id} cannot be read"
        left, right = stated.statement.args
        note = f"The left side of {stated.header.id}, less its right side."
        made.append(
            Claim(
                replace(stated.header, id=id, expected="holds", note=note),
                apply("eq", left - right, size.statement.args[0]),
                tuple(dict.fromkeys(stated.assumptions + size.assumptions)),
            )
        )
    return made
