"""The record that every format is drawn from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import get_args

from ..core import Result, Verdict
from ..core.outcome import counts_as_checked, is_finding, loses_accuracy

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
_STEP_NUMBER = re.compile(r"/\d+$")


@dataclass(frozen=True)
class Report:
    seed: int
    results: Sequence[Result]
    """In source order, with paths relative to the working folder."""
    is_first_release: bool = False
    """Whether it was read from a file that version 0.1 wrote."""

    @cached_property
    def summary(self) -> dict[Verdict, int]:
        counts = Counter(result.verdict for result in self.results)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    @cached_property
    def findings(self) -> list[Result]:
        return [result for result in self.results if is_finding(result)]

    @cached_property
    def warnings(self) -> list[Result]:
        """Results with a remark from the lint, or a loss of accuracy, that fail nothing."""
        remarked = (r for r in self.results if "lint" in r.details or loses_accuracy(r))
        return [result for result in remarked if not is_finding(result)]

    @cached_property
    def checked(self) -> int:
        return sum(map(counts_as_checked, self.results))

    @cached_property
    def chains(self) -> list[tuple[str, list[Result]]]:
        """The results in order, with the steps `ID/1`, `ID/2`, ... gathered under `ID`."""
        groups = groupby(self.results, lambda r: (r.header.file, _STEP_NUMBER.sub("", r.header.id)))
        return [(name, list(steps)) for (_, name), steps in groups]
