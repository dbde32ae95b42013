"""The error against each input."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core import Plot, Series
from .bench import Bench, Trial
from .regions import summaries

_FLOOR, _CEILING = 0.1, 1e18
_MOST_PLOTS, _MOST_POINTS = 6, 300


def error_plots(bench: Bench, trials: list[Trial]) -> Iterator[Plot]:
    """An exact answer is drawn at the bottom, and NaN or an exception at the top."""
    trials = trials[:_MOST_POINTS]
    if not trials:
        return
    errors = np.clip([trial.judgement.ulps for trial in trials], _FLOOR, _CEILING)
    passes = np.array([trial.judgement.passes for trial in trials])
    named = summaries(bench, np.array([trial.point for trial in trials]).T)
    for name, x in list(named.items())[:_MOST_PLOTS]:
        groups = {"passes": passes, "fails": ~passes}
        sizes = np.abs(x[x != 0])
        is_wide = bool(len(sizes) and sizes.max() > 10 * np.median(sizes))
        label = name
        if is_wide and (x < 0).any():
            sides = {f"{name} > 0": x > 0, f"{name} < 0": x < 0}
            groups = {f"{g}, {s}": a & b for g, a in groups.items() for s, b in sides.items()}
            label, x = f"|{name}|", np.abs(x)
        if is_wide:  # zero has no place on a logarithmic axis, so it joins the smallest size
            x = np.maximum(x, sizes.min())
        series = tuple(
            Series(group, tuple(x[shown].tolist()), tuple(errors[shown].tolist()), "points")
            for group, shown in groups.items()
            if shown.any()
        )
        yield Plot(f"Error against {name}", label, "error in ulp", series, is_wide, True)
