"""The answers of the `stored` functions for one document, saved together as one entry."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ...core.recall import Question, shelf
from .codes import Code, Unrecordable, decoded, encoded, to_json
from .store import Store

_WORTH_SAVING = 0.02
"""The share of new answers from which the whole is written again."""
_MAX_SAVES = 50
"""Then it starts afresh, to be rid of the answers about text that is long gone."""
_MISSING = object()


class Shelf:
    def __init__(self, store: Store, document: str) -> None:
        self._store, self._name = store, repr(("shelf", document))
        self._answers: dict[str, dict[str, Code]] = defaultdict(dict)
        """By function and arguments."""
        self._saves = self._unsaved = 0
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            saves, keys, answers = json.loads(next(store.entries(self._name), ""))
            for name, (numbers, codes) in answers.items() if saves < _MAX_SAVES else ():
                self._answers[name] = dict(zip(map(keys.__getitem__, numbers), codes, strict=True))
                self._saves = saves

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = shelf.set(self._fetch)
        try:
            yield
        finally:
            shelf.reset(token)
        if self._unsaved and self._unsaved > _WORTH_SAVING * sum(map(len, self._answers.values())):
            self._save()

    def _save(self) -> None:
        """A sentence is written once, however many functions were asked about it."""
        numbers: dict[str, int] = {}
        answers = {
            name: ([numbers.setdefault(key, len(numbers)) for key in codes], [*codes.values()])
            for name, codes in self._answers.items()
        }
        self._store.add(self._name, to_json([self._saves + 1, list(numbers), answers]), variants=1)
        self._unsaved = 0

    def _fetch(self, question: Question, args: tuple[Any, ...]) -> Any:
        is_text = len(args) == 1 and type(args[0]) is str and args[0][:1] != "["
        key, known = args[0] if is_text else to_json(args), self._answers[question.name]
        if (code := known.get(key, _MISSING)) is not _MISSING:
            return decoded(code, []) if type(code) is list else code
        answer = question.compute(*args)
        with suppress(Unrecordable, RecursionError):
            known[key] = encoded(answer, {})
            self._unsaved += 1
        return answer
