"""Which work goes through the cache: claims, and the steps of documents. Neither runs user code."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from ...core import Claim, Result
from ..collect import Loaded, load
from ..jobs import Options
from ..source import Source
from .context import context_of
from .keeper import Keeper
from .shelf import Shelf
from .store import Store

_STEPS_TO_A_COPY = 12
"""A longer chain is cut, since the log of each step includes those of the steps before it."""


class Cache:
    def __init__(self, folder: str, options: Options) -> None:
        self._store = Store(Path(folder), context_of(options))
        self.keeper = Keeper(self._store)
        self._options, self._settings = options, options.settings
        self._documents: dict[Source, tuple[Shelf, dict[int, range]]] = {}

    def load(self, source: Source) -> Loaded:
        """A document."""
        # An archive is unpacked in a new folder each time.
        shelf = Shelf(self._store, os.path.join(self._options.folder, source.name))
        with shelf.in_use():
            loaded = load(source, self._options)
        self._documents[source] = shelf, _chains(loaded.items)
        return loaded

    def audited(self, claim: Claim) -> Result:
        def work(claim: Claim) -> Result:
            from ...explain import audit_claim

            return audit_claim(claim, self._settings)

        result: Result = self.keeper.run(("claim", claim.header.file, claim.header.id), work, claim)
        return result

    def results(self, loaded: Loaded, index: int) -> Sequence[Result]:
        """Of one of a document's checks."""
        check: Any = loaded.items[index]
        shelf, chains = self._documents[loaded.source]
        if (chain := chains.get(index)) is None:
            return list(check.run(self._settings))
        own, header = index - chain.start, check.header
        with shelf.in_use():
            results: list[Result] = self.keeper.run(
                ("step", header.document, header.file, header.id, own),
                lambda *checks: list(checks[own].run(self._settings)),
                *loaded.items[chain.start : chain.stop],
            )
        return results


def _chains(items: Sequence[Any]) -> dict[int, range]:
    found: dict[int, range] = {}
    for chain, group in groupby(range(len(items)), lambda k: _chain_of(items[k])):
        members = list(group) if chain is not None else []
        for start in members[::_STEPS_TO_A_COPY]:
            part = range(start, min(start + _STEPS_TO_A_COPY, members[-1] + 1))
            found |= dict.fromkeys(part, part)
    return found


def _chain_of(item: Any) -> int | None:
    """None for all but the review's own checks: that of a `code` directive runs the user's code."""
    if not type(item).__module__.startswith("lemmata.review."):
        return None
    return id(item.step.statement.chain if hasattr(item, "step") else item)
