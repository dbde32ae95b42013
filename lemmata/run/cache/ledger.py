"""The document's side of a log: it answers reads, and keeps a digest of all that it has answered.

The same code answers a running check and replays a stored log. If the digests agree, the check
would be told the same things again, and so has the same result.

Nothing in an answer says where in the document it stands. Parts of the document are numbered as
they are met, and so are counters such as line numbers, whose values are never handed out.
"""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable, Hashable
from functools import cache
from hashlib import blake2b
from typing import Any

from ...core import Term
from ...core.recall import QUESTIONS, Question
from .codes import (
    ATOMS,
    CHANGEABLE,
    Code,
    Unrecordable,
    builder,
    class_of,
    engine_module,
    fields_of,
    fill,
    is_part,
    tag_of,
    taken_apart,
    to_json,
)

Read = list[Any]
"""[part, field], [question, arguments, named arguments], or [operator, operands]."""
MARK = "\ufdd0"
"""Stands on both sides of a counter's number within a text. Unicode keeps it for such uses."""
COUNTERS = frozenset({"line", "position", "order", "paragraph", "section"})
"""The integer fields that an edit further up shifts. One that is missing here costs only time."""
_ARITHMETIC: dict[str, Callable[..., int]] = {
    "add": operator.add, "sub": operator.sub, "neg": operator.neg, "abs": abs,
}  # fmt: skip
_TESTS: dict[str, Callable[..., object]] = {
    "lt": operator.lt, "le": operator.le, "eq": operator.eq, "bool": bool, "int": int,
}  # fmt: skip
_PLACE = re.compile(
    r"(?<![\w.-])([\w.-]+\.(?i:tex|ltx|sty|md|markdown|qmd|rmd|rst|ipynb)(?::cell \d+)?:)"
    r"([1-9][0-9]{0,8})(?!\d)"
)
_ESCAPED_MARK = json.dumps(MARK)[1:-1]


class Constant(list[Any]):
    """The code of an immutable value that holds no part and no counter: it is passed as it is."""

    __slots__ = ("value",)
    value: Any


Constants = dict[int, Constant]
"""By the identity of their values. The ledgers of one process share them."""
Answerer = Callable[[Question, tuple[Any, ...], dict[str, Any]], Any]


class Ledger:
    def __init__(self, arguments: object, answerer: Answerer, constants: Constants) -> None:
        self.met: list[Any] = []
        """The parts, lists and records by number; a counter is its (scale, value)."""
        self._numbers: dict[Hashable, int] = {}
        self._answerer, self._constants = answerer, constants
        self._ties = 0
        """Counts what keeps a value from being a constant."""
        self._digest = blake2b(digest_size=16)
        self.arguments = self._encode(arguments)
        self._answers = [self.arguments]

    def answer(self, read: Read) -> Code:
        subject = read[0]
        if type(subject) is int:
            owner, name = self.met[subject], read[1]
            code = getattr(owner, name)
            if name in COUNTERS and type(code) is int:
                code = self._counter(_scale(owner, name), code)
            elif type(code) is not str:  # the author's own text is passed as it is
                code = self._encode(code)
        elif len(read) == 2:
            code = self._computed(subject, read[1])
        else:
            if subject not in QUESTIONS:
                engine_module(subject.partition(":")[0])
            args, named = self.decode(read[1]), self.decode(read[2])
            code = self._encode(self._answerer(QUESTIONS[subject], args, named))
        self._answers.append(code)
        return code

    def digest(self) -> str:
        """Of all the answers so far."""
        self._digest.update(_as_bytes(self._answers))
        self._answers = []
        return self._digest.hexdigest()

    def decode(self, code: Code) -> Any:
        """What a check has handed back, with the document's own parts and line numbers in it."""
        if type(code) is not list:
            return code
        tag = code[0]
        if tag == "#":
            return self.met[code[1]]
        if tag == "counter":
            return self.met[code[1]][1]
        if tag == "made":
            return self._made(code[1], code[2:])
        parts = [self.decode(part) if type(part) is list else part for part in code[1:]]
        return "".join(map(str, parts)) if tag == "text" else builder(tag)(parts)

    def _made(self, tag: str, codes: list[Code]) -> Any:
        """It is numbered before it is filled, since a statement is in its own chain."""
        kind = class_of(tag)
        made = [] if kind is list else object.__new__(kind)
        self._number(id(made), made)
        parts = list(map(self.decode, codes))
        if kind is list:
            made.extend(parts)
        else:
            fill(made, parts)
        return made

    def _computed(self, name: str, operands: list[Code]) -> Code:
        values = map(self.decode, operands)
        if name in _TESTS:
            return _TESTS[name](*values)
        scales = [self.met[code[1]][0] for code in operands if type(code) is list]
        return self._counter("gap" if scales[1:] else scales[0], _ARITHMETIC[name](*values))

    def _number(self, key: Hashable, value: Any) -> int:
        self._ties += 1
        number = self._numbers[key] = len(self.met)
        self.met.append(value)
        return number

    def _counter(self, scale: str, value: int) -> Code:
        self._ties += 1
        number = self._numbers.get(key := (scale, value))
        return ["counter", self._number(key, key) if number is None else number]

    def _encode(self, value: Any) -> Code:
        kind: Any = type(value)
        if kind in ATOMS:
            return value
        if kind is str:
            return self._text(value) if ":" in value else value
        if kind is tuple:
            return ["tuple", *map(self._encode, value)]
        if (number := self._numbers.get(id(value))) is not None:
            self._ties += 1
            return ["#", number]
        if constant := self._constants.get(id(value)):
            return constant
        if is_part(kind):
            return ["part", self._number(id(value), value), tag_of(kind)]
        if kind is list:  # `a.chain is b.chain` must hold in the copy too
            return ["new", self._number(id(value), value), ["list", *map(self._encode, value)]]
        return self._whole(value, kind)

    def _whole(self, value: Any, kind: Any) -> Code:
        parts, names, ties = taken_apart(value), fields_of(kind), self._ties
        if names and not issubclass(kind, tuple) and any(map(is_part, map(type, parts))):
            return ["part", self._number(id(value), value), tag_of(kind)]  # a step: field by field
        code = [tag_of(kind)]
        if names and not COUNTERS.isdisjoint(names):
            for name, part in zip(names, parts, strict=True):
                is_counter = name in COUNTERS and type(part) is int
                code.append(
                    self._counter(_scale(value, name), part) if is_counter else self._encode(part)
                )
        else:
            code += map(self._encode, parts)
        if kind in CHANGEABLE:
            self._ties += 1
        elif ties == self._ties:
            digest = blake2b(_as_bytes(code), digest_size=16).hexdigest()
            constant = self._constants[id(value)] = Constant((digest,))
            constant.value = value
            return constant
        elif kind is not Term:
            return ["new", self._number(id(value), value), code]
        return code

    def _text(self, text: str) -> Code:
        """A message may name a place, as in "the definition at main.tex:12"."""
        parts: list[Any] = _PLACE.split(text)
        for k in range(2, len(parts), 3):
            parts[k] = self._counter(f"line {parts[k - 1]}", int(parts[k]))
        return ["text", *parts] if parts[1:] else text


def _as_bytes(code: Code) -> bytes:
    if _ESCAPED_MARK in (text := to_json(code)):
        raise Unrecordable("the document holds the character that marks a counter")
    return text.encode()


def _scale(owner: Any, name: str) -> str:
    """Counters of one scale shift together, as the lines of one file do."""
    if name != "line":
        return name
    return _lines(getattr(owner, "file", ""), getattr(owner, "cell", None))


@cache
def _lines(file: str, cell: int | None) -> str:
    name = re.split(r"[^\w.-]", file)[-1]
    return f"line {name}:" if cell is None else f"line {name}:cell {cell}:"
