"""The private copy of a document that a check runs on. A field is fetched when it is first read.

Whatever the engine remembers under a part of one copy is of no use with another copy. So a check
can learn about the document only from the ledger, and the log is complete.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from ...core.recall import Question, watcher
from .codes import (
    ATOMS,
    CHANGEABLE,
    Code,
    Unrecordable,
    builder,
    is_part,
    tag_of,
    taken_apart,
    to_json,
)
from .ledger import MARK, Constant, Ledger, Read


class View:
    def __init__(self, ledger: Ledger, document: Any) -> None:
        """`document` is the watcher of work on the document itself."""
        self.ledger, self._document = ledger, document
        self.log: list[Read | str] = []
        """A text is the digest of the answers before it."""
        self.is_broken = False
        self._copies: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._contents: dict[int, tuple[Any, ...]] = {}
        """What each list, or new part, held when it crossed over."""
        self._next: int | None = None
        """While a question is put: the number that the ledger will give to the next new part."""
        self._answers: dict[str, Any] = {}
        self.arguments = self._decode(ledger.arguments)

    def spoil(self) -> None:
        self._document.spoil()

    def ask(self, question: Question, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        self._next = len(self.ledger.met)
        read = [question.name, self.encode(args), self.encode(named)]
        self._next = None
        if (key := to_json(read)) in self._answers:
            return self._answers[key]
        if question.hint:
            self.seal()  # so that a replay which has gone astray starts no slow work
        answer = self._fetch(read)
        if question.hint or type(answer) not in CHANGEABLE:
            self._answers[key] = answer
        return answer

    def read(self, read: Read) -> Any:
        if (current := watcher.get()) is not self:
            if isinstance(current, View):
                current.is_broken = True
            raise Unrecordable("a part of an earlier copy was kept")
        return self._fetch(read)

    def seal(self) -> None:
        self.log.append(self.ledger.digest())

    def _fetch(self, read: Read) -> Any:
        token = watcher.set(self._document)
        try:
            code = self.ledger.answer(read)
        except (Exception, Unrecordable) as error:  # or the check might act on an unlogged error
            self.is_broken = True
            raise Unrecordable(f"{read[:2]}: {error!r}") from error
        finally:
            watcher.reset(token)
        self.log.append(read)
        return self._decode(code)

    def encode(self, value: Any) -> Code:
        kind: Any = type(value)
        if kind in ATOMS:
            return value
        if kind is str:
            if MARK not in value:
                return value
            parts = enumerate(value.split(MARK))
            return ["text", *(["counter", int(part)] if k % 2 else part for k, part in parts)]
        number = self._numbers.get(id(value))
        if number is not None and (number not in self._contents or self._is_as_was(number, value)):
            return ["counter" if kind is Hidden else "#", number]
        if kind is Hidden or issubclass(kind, _Copy):
            raise Unrecordable("a part of an earlier copy was kept")
        if is_part(kind):
            return self._made(value)
        return [tag_of(kind), *map(self.encode, taken_apart(value))]

    def _made(self, value: Any) -> Code:
        """A part that the check has made itself, such as an edited statement, with its lists."""
        number, kind, parts = self._next, value.__class__, taken_apart(value)
        if number is None:
            raise Unrecordable(f"a new {kind.__name__} is part of a result")
        self._next = number + 1
        self._copies[number], self._numbers[id(value)] = value, number
        self._contents[number] = tuple(parts)
        codes = (
            self._made(part)
            if type(part) is list and id(part) not in self._numbers
            else self.encode(part)
            for part in parts
        )
        return ["made", tag_of(kind), *codes]

    def _is_as_was(self, number: int, value: Any) -> bool:
        before, now = self._contents[number], taken_apart(value)
        return len(before) == len(now) and all(map(operator.is_, before, now))

    def _decode(self, code: Code) -> Any:
        if type(code) is not list:
            return code.value if type(code) is Constant else code
        tag = code[0]
        if tag not in ("#", "counter", "part", "new"):
            parts = list(map(self._decode, code[1:]))
            return "".join(map(str, parts)) if tag == "text" else builder(tag)(parts)
        number = code[1]
        if number not in self._copies:
            made: Any
            if tag == "counter":
                made = Hidden(self, number)
            elif tag == "part":
                kind: Any = type(self.ledger.met[number])
                made = object.__new__(_copy_class(kind))
                object.__setattr__(made, "_origin", (self, number))
            elif type(made := self._decode(code[2])) is list:
                self._contents[number] = tuple(made)
            self._copies[number], self._numbers[id(made)] = made, number
        return self._copies[number]


class _Copy:
    __slots__ = ()
    _origin: tuple[View, int]

    def __getattr__(self, name: str) -> Any:
        """Python calls it for a field that is not set yet."""
        if name.startswith("__"):
            raise AttributeError(name)
        view, number = self._origin
        value = view.read([number, name])
        object.__setattr__(self, name, value)
        return value


class _Unread:
    """Hides a default that the class holds, which the original may have replaced."""

    def __get__(self, instance: object, owner: type) -> Any:
        raise AttributeError


@cache
def _copy_class(kind: type) -> type:
    held = {name: value for base in kind.__mro__[:-1] for name, value in vars(base).items()}
    defaults = {
        name: _Unread()
        for name, value in held.items()
        if kind.__dictoffset__
        and not (name.startswith(("__", "_abc_")) or hasattr(value, "__get__"))
    }
    # Records compare their `__class__`, and `dataclasses.replace` calls it.
    own = {"__slots__": ("_origin",), "__class__": property(lambda _: kind)}
    return type(kind.__name__, (kind, _Copy), defaults | own)


def _operation(name: str, *, is_reversed: bool = False) -> Callable[..., Any]:
    def operate(*operands: Any) -> Any:
        if any(type(operand) not in (Hidden, int) for operand in operands):
            return NotImplemented
        view: View = operands[0].view
        return view.read([name, [*map(view.encode, operands[:: -1 if is_reversed else 1])]])

    return operate


class Hidden:
    """A line number or a position. What is found out about it is logged, and no more: that it is
    less than another, say. In a text it is a mark, which becomes the number again on the way out.
    """

    __slots__ = ("number", "view")

    def __init__(self, view: View, number: int) -> None:
        self.view, self.number = view, number

    __add__ = __radd__ = _operation("add")
    __sub__, __rsub__ = _operation("sub"), _operation("sub", is_reversed=True)
    __lt__, __gt__ = _operation("lt"), _operation("lt", is_reversed=True)
    __le__, __ge__ = _operation("le"), _operation("le", is_reversed=True)
    __neg__, __abs__, __bool__ = _operation("neg"), _operation("abs"), _operation("bool")
    __int__ = __index__ = _operation("int")
    _equals = _operation("eq")

    def __eq__(self, other: object) -> Any:
        if type(other) is Hidden and (other is self or other.view is not self.view):
            return other is self
        return self._equals(other)

    def __hash__(self) -> int:
        """It may be sought among plain numbers, so this reads its value. The records that are
        often hashed leave their counters out."""
        return hash(int(self))

    def __repr__(self) -> str:
        if watcher.get() is not self.view:
            raise Unrecordable("a counter of an earlier copy was kept")
        return f"{MARK}{self.number}{MARK}"
