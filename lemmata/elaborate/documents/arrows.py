"""Which relations of a display stand before an arrow, and so are only supposed."""

from __future__ import annotations

from itertools import pairwise

from ...syntax.documents.chains import Chain
from ...syntax.documents.shapes import is_condition

_ARROWS_KEPT = 4


def antecedents_of(chains: list[Chain], position: int, last: Chain | None) -> tuple[str, ...]:
    """The relations before the arrow that governs this chain, back to a row or an arrow."""
    while position and not chains[position].arrow and not chains[position].starts_row:
        position -= 1
    if not chains[position].arrow:
        return ()
    before = chains[:position] or ([last] if last else [])
    start = len(before) - 1
    while start > 0 and not before[start].arrow and not before[start].starts_row:
        start -= 1
    supposed = before[max(start, 0) :]
    # The y > 0 of `x > 0, y > 0 \implies ...` was split off as a condition.
    listed = (c for chain in supposed for c in chain.conditions if is_condition(c.text))
    beside = dict.fromkeys(c.text for c in listed if c not in chains[position].conditions)
    return (*(text for chain in supposed for text in relations_of(chain)), *beside)


def earlier_lines(
    chains: list[Chain], position: int, last: Chain | None
) -> tuple[tuple[str, ...], ...]:
    """The antecedents of the arrows before this one, while each line follows from the last."""
    lines: list[tuple[str, ...]] = []
    while position and chains[position].arrow and len(lines) < _ARROWS_KEPT:
        position -= 1
        if antecedents := antecedents_of(chains, position, last):
            lines.insert(0, antecedents)
    return tuple(lines)


def relations_of(chain: Chain) -> list[str]:
    pairs = zip(chain.relations, pairwise(chain.sides), strict=True)
    signs = {":=": "=", "=:": "="}
    return [f"{a} {signs.get(r.sign, r.sign)} {b}" for r, (a, b) in pairs] or [chain.text]


def feeds_implication(chains: list[Chain], position: int) -> bool:
    """Whether an arrow follows in the same row, or opens the next."""
    for k in range(position + 1, len(chains)):
        if chains[k].arrow or chains[k].starts_row:
            return chains[k].arrow is not None
    return False
