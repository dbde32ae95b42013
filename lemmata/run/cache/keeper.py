"""Runs a check, or finds that an earlier run read nothing that has changed since."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...core.recall import Question, watcher
from .codes import Unrecordable, to_json
from .ledger import Constants, Ledger
from .store import Store
from .views import View

_NOTHING = object()
_CONSTANTS_KEPT = 50_000


@dataclass(slots=True)
class _Subject:
    """The arguments of some work, with how far the last piece of work on them got.

    The steps of one chain share a copy, as each looks into its neighbours. So the log of one goes
    on from that of the one before, and a replay can too.
    """

    arguments: tuple[Any, ...]
    view: View | None = None
    replayed: tuple[Ledger, str] | None = None


class Keeper:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._constants: Constants = {}
        self._answers: dict[Hashable, tuple[Any, bool]] = {}
        self._chain = _Subject(())
        self._spoilt = 0
        self.computed: list[str] = []
        """The name of each entry that was not found."""
        self.unrecordable: list[str] = []
        """Why work was done without the cache."""

    def run(self, name: object, work: Callable[..., Any], *arguments: Any) -> Any:
        """`work(*arguments)`. `name` is for its entry, and must tell one `work` from another."""
        if list(map(id, arguments)) != list(map(id, self._chain.arguments)):
            self._chain = _Subject(arguments)
            if len(self._constants) > _CONSTANTS_KEPT:
                self._constants.clear()
        token = watcher.set(self)
        try:
            return self._recall(repr(name), work, self._chain)
        finally:
            watcher.reset(token)

    def ask(self, question: Question, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if question.hint is None:
            return question.compute(*args, **named)
        key = (question.name, args, *named.items())
        if key not in self._answers:
            name, before = repr((question.name, question.hint(*args, **named))), self._spoilt
            subject = _Subject((args, named))
            answer = self._recall(name, lambda a, n: question.compute(*a, **n), subject)
            self._answers[key] = answer, self._spoilt > before
        answer, is_spoilt = self._answers[key]
        self._spoilt += is_spoilt
        return answer

    def spoil(self) -> None:
        self._spoilt += 1

    def _recall(self, name: str, work: Callable[..., Any], subject: _Subject) -> Any:
        for entry in self._store.entries(name):
            with suppress(Exception, Unrecordable):  # a log that no longer fits may ask anything
                if (answer := self._replayed(entry, subject)) is not _NOTHING:
                    return answer
        self.computed.append(name)
        try:
            return self._recorded(name, work, subject)
        except (Exception, Unrecordable) as error:  # if the fault is the check's, it comes again
            self.unrecordable.append(f"{name}: {error!r}")
        return work(*subject.arguments)

    def _ledger(self, subject: _Subject) -> Ledger:
        return Ledger(subject.arguments, self.ask, self._constants)

    def _replayed(self, entry: str, subject: _Subject) -> Any:
        log, _, answer = entry.partition("\n")
        last, subject.replayed = subject.replayed, None
        ledger, done = last if last and log.startswith(last[1]) else (self._ledger(subject), "")
        for read in json.loads(f"[{log[len(done) :].removeprefix(',')}]"):
            if type(read) is not str:
                ledger.answer(read)
            elif read != ledger.digest():
                return _NOTHING
        subject.replayed = ledger, log
        return ledger.decode(json.loads(answer))

    def _recorded(self, name: str, work: Callable[..., Any], subject: _Subject) -> Any:
        view, subject.view = subject.view or View(self._ledger(subject), self), None
        before, token = self._spoilt, watcher.set(view)
        try:
            code = view.encode(work(*view.arguments))
        finally:
            watcher.reset(token)
        if view.is_broken:
            raise Unrecordable("a read failed")
        view.seal()
        answer = view.ledger.decode(code)
        if self._spoilt == before:
            self._store.add(name, f"{to_json(view.log)[1:-1]}\n{to_json(code)}")
            subject.view = view
        return answer
