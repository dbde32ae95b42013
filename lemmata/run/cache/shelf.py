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
_MISSING = object()
Answers = dict[str, dict[str, Code]]
"""By function and arguments."""


@contextmanager
def reading(store: Store, document: str) -> Iterator[None]:
    name = repr(("reading", document))
    own = _Shelf(next(store.entries(name), None))
    token = shelf.set(own.fetch)
    try:
        yield
    finally:
        shelf.reset(token)
    if own.new > _WORTH_SAVING * sum(map(len, own.used.values())):
        store.add(name, own.saved())


class _Shelf:
    def __init__(self, saved: str | None) -> None:
        self.used: Answers = defaultdict(dict)
        self.new = 0
        self._earlier: Answers = defaultdict(dict)
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            keys, answers = json.loads(saved or "")
            for name, (numbers, codes) in answers.items():
                self._earlier[name] = dict(zip(map(keys.__getitem__, numbers), codes, strict=True))

    def saved(self) -> str:
        """A sentence is written once, however many functions were asked about it."""
        numbers: dict[str, int] = {}
        answers = {
            name: ([numbers.setdefault(key, len(numbers)) for key in codes], [*codes.values()])
            for name, codes in self.used.items()
        }
        return to_json([list(numbers), answers])

    def fetch(self, question: Question, args: tuple[Any, ...]) -> Any:
        name = question.name
        is_text = len(args) == 1 and type(args[0]) is str and args[0][:1] != "["
        key = args[0] if is_text else to_json(args)
        code = self._earlier[name].get(key, _MISSING)
        if code is _MISSING:
            answer = question.compute(*args)
            with suppress(Unrecordable, RecursionError):
                self.used[name][key] = self._earlier[name][key] = encoded(answer, {})
                self.new += 1
            return answer
        self.used[name][key] = code
        return decoded(code, []) if type(code) is list else code
