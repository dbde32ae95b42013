"""How the engine's functions meet the cache (`run/cache`). Without one they are called as usual.

A check runs on a private copy of the document, and every field that it reads is logged. Its result
is reused while all of them are unchanged, so no code has to be marked in order to be right.
The marks here save time: they keep a search of the whole document from depending on all of it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Question(NamedTuple):
    name: str
    compute: Callable[..., Any]
    hint: Callable[..., object] | None
    """Only a question whose answer is kept has one."""


class Watcher(Protocol):
    def ask(self, question: Question, args: tuple[Any, ...], named: dict[str, Any]) -> Any: ...

    def spoil(self) -> None: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
shelf: ContextVar[Callable[[Question, tuple[Any, ...]], Any] | None] = ContextVar(
    "shelf", default=None
)
"""Answers the `stored` functions while a document is read."""
QUESTIONS: dict[str, Question] = {}


def asked(compute: Callable[P, T]) -> Callable[P, T]:
    """The caller depends on the answer, not on what was read to find it.

    Every audit asks again, so it must be quick. It takes and returns parts of the document and
    plain data.
    """
    return _watched(compute, compute, None)


def kept(hint: Callable[..., object], size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """As `asked`, for slow work: the answer has an entry of its own, and must not be changed.

    `hint` names the entry, from the arguments. It should tell calls apart and survive edits
    elsewhere; a poor one costs only time. Without a cache, `size` answers are remembered.
    """
    return lambda compute: _watched(compute, lru_cache(size)(compute), hint)


def stored(compute: Callable[P, T]) -> Callable[P, T]:
    """For a function of texts and tuples of texts alone: the answers that it gives while a document
    is read are saved for the next reading. It returns plain data."""
    question = Question(f"{compute.__module__}:{compute.__qualname__}", compute, None)

    @wraps(compute)
    def call(*args: P.args, **named: P.kwargs) -> T:
        fetch = None if named else shelf.get()
        answer: T = fetch(question, args) if fetch else compute(*args, **named)
        return answer

    return call


def _watched(
    compute: Callable[P, T], alone: Callable[..., T], hint: Callable[..., object] | None
) -> Callable[P, T]:
    name = f"{compute.__module__}:{compute.__qualname__}"
    question = QUESTIONS[name] = Question(name, compute, hint)

    @wraps(compute)
    def call(*args: P.args, **named: P.kwargs) -> T:
        current = watcher.get()
        answer: T = current.ask(question, args, named) if current else alone(*args, **named)
        return answer

    return call


def unrepeatable() -> None:
    """The work in hand has met a clock or a crash, so its result must not be kept."""
    if current := watcher.get():
        current.spoil()
