"""Real matrices as combinations of words in letters that do not commute."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ...core import ONE, ZERO, Term, apply
from .algebra import Form, GiveUp
from .domains import free_index
from .functions import power
from .signs import NONNEGATIVE, NONZERO

if TYPE_CHECKING:
    from .case import Case

MAX_LENGTH = 16


@dataclass(frozen=True, order=True)
class Letter:
    name: str
    transposed: bool
    plain: Term = field(compare=False)
    shape: tuple[Form, Form] = field(compare=False)
    inverts: Matrix | None = field(default=None, compare=False)

    @property
    def term(self) -> Term:
        return apply("transpose", self.plain) if self.transposed else self.plain


Word = tuple[Letter, ...]
Shape = tuple[Form, Form] | None
"""None for a multiple of an identity whose size follows from its neighbours."""


class Matrix:
    """A scalar is 1 x 1, and has only the empty word."""

    def __init__(self, case: Case, shape: Shape, parts: Iterable[tuple[Word, Form]]) -> None:
        self.case, self.shape = case, shape
        totals: dict[Word, Form] = {}
        pending = list(parts)
        while pending:
            word, weight = pending.pop()
            case.spend(1 + len(word))
            if len(word) > MAX_LENGTH:
                raise GiveUp
            simpler = _rewrite(case, word) or _take_out_scalar(case, word)
            if simpler:
                pending += [(w, weight * c) for w, c in simpler]
            else:
                totals[word] = totals.get(word, case.zero) + weight
        ordered = sorted(totals, key=lambda word: (len(word), word), reverse=True)
        self.parts = [(word, totals[word]) for word in ordered if totals[word]]
        """The greatest word first."""

    @classmethod
    def of_scalar(cls, case: Case, value: Form) -> Matrix:
        return cls(case, (case.one, case.one), [((), value)])

    @classmethod
    def of_letter(cls, case: Case, letter: Letter) -> Matrix:
        return cls(case, letter.shape, [((letter,), case.one)])

    @property
    def is_scalar(self) -> bool:
        return self.shape == (self.case.one, self.case.one)

    @property
    def scalar(self) -> Form:
        if not self.is_scalar:
            raise GiveUp
        return sum((weight for _, weight in self.parts), self.case.zero)

    @property
    def size(self) -> Form:
        if self.shape is None or self.shape[0] != self.shape[1]:
            raise GiveUp
        return self.shape[0]

    @cached_property
    def key(self) -> str:
        words = [([(a.name, a.transposed) for a in w], c.key) for w, c in self.parts]
        return f"{words}{[size.key for size in self.shape or ()]}"

    @property
    def term(self) -> Term:
        unit = apply("identity", self.size.term)
        return apply("add", *(apply("mul", c.term, unit, *_terms(w)) for w, c in self.parts), ZERO)

    def scaled(self, weight: Form) -> Matrix:
        return Matrix(self.case, self.shape, [(w, c * weight) for w, c in self.parts])

    def __add__(self, other: Matrix) -> Matrix:
        for a, b in ((self, other), (other, self)):
            if a.is_scalar and not a.parts:
                return b
        sized = self if self.shape else other
        if self.shape != other.shape and (None not in (self.shape, other.shape) or not sized.size):
            raise GiveUp
        return Matrix(self.case, sized.shape, self.parts + other.parts)

    def __sub__(self, other: Matrix) -> Matrix:
        return self + other.scaled(-self.case.one)

    def __mul__(self, other: Matrix) -> Matrix:
        if self.is_scalar or other.is_scalar:
            shape = other.shape if self.is_scalar else self.shape
        elif self.shape is None or other.shape is None:
            shape = self.shape or other.shape
        elif self.shape[1] == other.shape[0]:
            shape = (self.shape[0], other.shape[1])
        else:
            raise GiveUp
        parts = [(u + v, a * b) for u, a in self.parts for v, b in other.parts]
        return Matrix(self.case, shape, parts)

    def transposed(self) -> Matrix:
        parts = [(transpose(self.case, word), weight) for word, weight in self.parts]
        return Matrix(self.case, self.shape and (self.shape[1], self.shape[0]), parts)

    def trace(self) -> Form:
        traces = ((_trace(self.case, w) if w else self.size) * c for w, c in self.parts)
        return sum(traces, self.size * 0)

    def inverse(self) -> Matrix:
        """Only for a matrix that is invertible everywhere."""
        case = self.case
        if len(self.parts) == 1 and all(map(_is_square, self.parts[0][0])):
            word, weight = self.parts[0]
            case.learn(weight, NONZERO)
            result = Matrix(case, self.shape, [((), weight.inverse())])
            for letter in word:
                inverse = letter.inverts or _inverse(Matrix.of_letter(case, letter))
                result = inverse * result
            return result
        return _inverse(self)

    def determinant(self) -> Form:
        case, size = self.case, self.size
        if self.is_scalar or not self.parts:
            return self.parts[0][1] if self.parts else case.zero
        if len(self.parts) > 1 or not all(map(_is_square, self.parts[0][0])):
            return _determinant(self)
        word, weight = self.parts[0]
        result = power(case, weight, size)
        for letter in word:
            inverted = letter.inverts and letter.inverts.determinant().inverse()
            result *= inverted or _determinant(Matrix.of_letter(case, letter))
        return result


def _terms(word: Word) -> list[Term]:
    return [letter.term for letter in word]


def _is_square(letter: Letter) -> bool:
    return letter.shape[0] == letter.shape[1]


def orient(zero: Matrix) -> None:
    """Turn `zero = 0` into a rule that rewrites its greatest word."""
    if zero.parts and zero.parts[0][0] and zero.case.is_nonzero(zero.parts[0][1]):
        (word, weight), *rest = zero.parts
        zero.case.rewrites[word] = [(w, -c / weight) for w, c in rest] or [((), zero.case.zero)]


def _rewrite(case: Case, word: Word) -> list[tuple[Word, Form]] | None:
    for left, right in case.rewrites.items():
        for start in range(len(word) - len(left) + 1):
            if word[start : start + len(left)] == left:
                return [(word[:start] + w + word[start + len(left) :], c) for w, c in right]
    return None


def _take_out_scalar(case: Case, word: Word) -> list[tuple[Word, Form]] | None:
    start = next((k for k, a in enumerate(word) if a.shape[0] == case.one), len(word))
    for end in range(start, len(word)):
        if word[end].shape[1] == case.one:
            return [(word[:start] + word[end + 1 :], _trace(case, word[start : end + 1]))]
    return None


def transpose(case: Case, word: Word) -> Word:
    return tuple(
        _inverse_letter(a.inverts.transposed())
        if a.inverts
        else Letter(a.name, not a.transposed, a.plain, (a.shape[1], a.shape[0]))
        for a in reversed(word)
    )


def _inverse_letter(matrix: Matrix) -> Letter:
    case, shape = matrix.case, (matrix.size, matrix.size)
    letter = Letter(f"~{matrix.key}", False, matrix.term**-1, shape, matrix)
    if letter not in case.inverses:
        case.inverses.append(letter)
        case.learn(matrix.determinant(), NONZERO)
        for side in (1, -1):
            parts = [(((*w, letter) if side > 0 else (letter, *w)), c) for w, c in matrix.parts]
            orient(Matrix(case, shape, [*parts, ((), -case.one)]))
    return letter


def _inverse(matrix: Matrix) -> Matrix:
    if not matrix.parts:
        raise GiveUp
    return Matrix.of_letter(matrix.case, _inverse_letter(matrix))


def _invariant(case: Case, op: str, key: object, argument: Term) -> Form:
    free = case.dependencies(argument)
    return case.atom(op, value=key, build=lambda: apply(op, argument), free=free)


def _determinant(matrix: Matrix) -> Form:
    flipped = matrix if any(a.inverts for w, _ in matrix.parts for a in w) else matrix.transposed()
    return _invariant(matrix.case, "det", min(matrix.key, flipped.key), matrix.term)


def _trace(case: Case, word: Word) -> Form:
    """One atom for a word, its transpose and their rotations, unless a rule shortens one."""
    mirror = _unflipped(case, transpose(case, word))
    turns = [w[k:] + w[:k] for w in (word, mirror) for k in range(len(w))]
    for turn in turns:
        simpler = _rewrite(case, turn)
        if simpler and all(len(w) < len(word) for w, _ in simpler):
            return Matrix(case, (turn[0].shape[0],) * 2, simpler).trace()
    best = min(turns)
    if {a.plain.op for a in best} <= ({"ones", "sym"} if case.by_entries else {"ones"}):
        return case.form(_trace_by_entries(case, best))
    result = _invariant(case, "trace", best, apply("mul", *_terms(best)))
    half = len(word) // 2
    if any(w[:half] == _unflipped(case, transpose(case, w[half:])) for w in turns):
        case.learn(result, NONNEGATIVE)
    return result


def _unflipped(case: Case, word: Word) -> Word:
    """The same word, without transposes on symmetric letters."""
    upright = [Letter(a.name, False, a.plain, a.shape, a.inverts) for a in word]
    pairs = zip(word, upright, strict=True)
    return tuple(b if case.rewrites.get((a,)) == [((b,), case.one)] else a for a, b in pairs)


def _trace_by_entries(case: Case, word: Word) -> Term:
    indices = [free_index(case) for _ in word]
    entries = []
    for letter, row, column in zip(word, indices, indices[1:] + indices[:1], strict=True):
        place = (column, row) if letter.transposed else (row, column)
        if letter.plain.op == "sym":
            rank = len(case.context.shapes[letter.plain.value])
            entries.append(apply("index", letter.plain, *place[:rank]))
    term = apply("mul", ONE, *entries)
    for letter, index in zip(word, indices, strict=True):
        term = apply("sum", term, index, 1, letter.shape[0].term)
    return term
