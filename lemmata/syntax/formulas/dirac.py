r"""Finds the bars that are the brackets of a ket `|a\rangle` or of a bra `\langle a|`."""

from __future__ import annotations

from collections.abc import Sequence

from .spellings import BRA_END, KET_START

_BARS = ("|", r"\lvert", r"\rvert")


def dirac_bars(texts: Sequence[str], steps: Sequence[int]) -> dict[int, str]:
    """The new spelling of each bar that partners an angle bracket, by its position."""
    found: dict[int, str] = {}
    levels: list[tuple[str, list[int]]] = [("", [])]
    """Each open bracket, with the bars directly inside it."""

    def close_bras() -> None:
        while levels[-1][0] == r"\langle" and levels[-1][1]:
            first, *others = levels.pop()[1]
            found[first] = BRA_END
            levels[-1][1].extend(others)

    for k, (text, step) in enumerate(zip(texts, steps, strict=True)):
        if text in _BARS:
            levels[-1][1].append(k)
        elif step > 0:
            levels.append((text, []))
        elif text == r"\rangle" and levels[-1][0] != r"\langle":
            found |= dict.fromkeys(levels[-1][1][-1:], KET_START)
            del levels[-1][1][-1:]
        elif step < 0 or text in ("=", "\\\\"):
            if text != r"\rangle":
                close_bras()
            if step and levels[1:]:
                levels.pop()
    close_bras()
    return found
