"""Takes each part of a formula that cannot be read as an unknown quantity, and keeps the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core import FUNCTIONS, UsageError
from ..elaborate.documents.facts import Fact, scope_of
from ..elaborate.documents.steps import Step
from ..elaborate.formulas import Unreadable, read_term, tokenize
from ..syntax.documents import shapes
from ..syntax.formulas.spellings import OPERATOR_WORDS
from ..syntax.formulas.tokens import word_of
from . import opaque
from .factors import Factor, Factors

_MAX_LENGTH = 3_000
# Each use of these stands for another quantity.
_VAGUE = re.compile(r"\\Theta|\\Omega|[Oo]|\\mathcal\{O\}|\\tilde\{O\}|\\dots|\\pm|\\mp")
_NUMBER_WORDS = ("trace", "det", "logdet", "probability", "kl")


def with_unknowns(step: Step) -> Step | None:
    if len(step.text) > _MAX_LENGTH or step.antecedents or not step.right:
        return None
    try:
        left, right = (_Side(side, step.facts).text() for side in (step.left, step.right))
    except (Unreadable, RecursionError):
        return None
    defined = {fact.slot[1] for fact in step.facts if fact.slot[0] == "definition"}
    parts = " ".join(opaque.parts_in(f"{left} {right}"))
    lost = (
        "It uses a definition that cannot be read." if defined & shapes.mentioned(parts) else None
    )
    changed = replace(step, left=left, right=right, excuse=step.excuse or lost)
    return opaque.without_unread_conditions(changed) if parts else None


def premises_with_unknowns(step: Step) -> list[str]:
    """The equations before a step, with the same unknown quantities as it has."""
    found = []
    for text in step.premises:
        left, sign, right = text.partition(" = ")
        hidden = with_unknowns(replace(step, left=left, right=right)) if sign else None
        found.append(f"{hidden.left} = {hidden.right}" if hidden else text)
    return found


class _Side:
    def __init__(self, side: str, facts: Sequence[Fact]) -> None:
        self._side, self._facts = side, facts
        self._tokens = tokenize(side)
        self._factors = Factors(self._tokens)
        self._indices = opaque.indices(self._tokens)

    def text(self) -> str:
        parts, position = [], 0
        for first, last in self._unread(range(len(self._tokens))):
            tokens = self._tokens[first:last]
            parts += [self._side[position : tokens[0].start], opaque.unknown(tokens, self._indices)]
            position = tokens[-1].end
        return "".join([*parts, self._side[position:]])

    def _written(self, first: int, last: int) -> str:
        return self._side[self._tokens[first].start : self._tokens[last - 1].end]

    def _is_read(self, first: int, last: int) -> bool:
        try:
            read_term(self._written(first, last), scope_of(self._facts))
        except UsageError:
            return False
        return True

    def _unread(self, span: range) -> Iterator[tuple[int, int]]:
        for term in self._factors.terms(span):
            if self._is_read(term[0].start, term[-1].end):
                continue
            if any(self._is_vague(factor) for factor in term):
                raise Unreadable("this stands for no one quantity")
            if any(map(self._may_be_array, term)):
                # Arrays do not commute, so all that may be one stays together, in its order.
                first = next((k for k, f in enumerate(term) if not self._commutes(f)), 0)
                if term[first + 1 :] or not self._is_plain_bracket(term[first]):
                    yield term[first].start, term[-1].end
                    continue
            for factor in term:
                yield from self._unread_in(factor)

    def _unread_in(self, factor: Factor) -> Iterator[tuple[int, int]]:
        if factor.kind in ("sign", "number") or (self._is_function(factor) and not factor.parts):
            return
        if self._is_read(factor.start, factor.end):
            return
        try:
            inner = list(self._inner(factor)) if self._is_transparent(factor) else []
        except Unreadable:
            inner = []
        yield from inner or [(factor.start, factor.end)]

    def _inner(self, factor: Factor) -> Iterator[tuple[int, int]]:
        for part in factor.parts:
            yield from self._unread(part)

    def _is_function(self, factor: Factor) -> bool:
        return OPERATOR_WORDS.get(word_of(self._factors.text_at(factor.start))) in FUNCTIONS

    def _is_transparent(self, factor: Factor) -> bool:
        """Whether it is plain algebra in its parts, and binds no variable but a plain index."""
        head = self._factors.text_at(factor.start)
        if factor.kind == "operator":
            written = self._written(factor.start, factor.parts[0].start)
            return head in (r"\sum", r"\prod") and "=" in written and "^" in written
        is_evaluated = "_" in map(self._factors.text_at, self._after_parts(factor))
        is_bracket = factor.kind in ("group", "fraction") and not head.startswith(
            (r"\begin", r"\langle", r"\bar", r"\hat", r"\tilde")
        )
        return not is_evaluated and (is_bracket or self._is_function(factor))

    def _after_parts(self, factor: Factor) -> range:
        return range(factor.parts[-1].stop if factor.parts else factor.end, factor.end)

    def _is_vague(self, factor: Factor) -> bool:
        head = self._factors.text_at(factor.start)
        if factor.kind == "sign":
            return head not in (r"\cdot", r"\times", "/", r"\odot", r"\otimes", r"\circ")
        return head == r"\mathrm{d}" or bool(factor.parts and _VAGUE.fullmatch(head))

    def _commutes(self, factor: Factor) -> bool:
        if self._may_be_array(factor) or not self._is_read(factor.start, factor.end):
            return factor.kind in ("sign", "number")
        return factor.kind == "fraction" or not shapes.keys(self._written(factor.start, factor.end))

    def _is_plain_bracket(self, factor: Factor) -> bool:
        return factor.kind in ("group", "fraction") and len(self._after_parts(factor)) <= 1

    def _may_be_array(self, factor: Factor) -> bool:
        head = self._factors.text_at(factor.start)
        if factor.kind == "bars" or OPERATOR_WORDS.get(word_of(head)) in _NUMBER_WORDS:
            return False
        if self._is_function(factor) and word_of(head) in ("log", "ln", "exp"):
            return False
        if factor.kind == "name" and factor.parts and re.fullmatch(r"[pqP]|\\mathbb\{P\}", head):
            return False
        written = self._written(factor.start, factor.end)
        about = (f.text for f in self._facts if f.subjects & shapes.keys(written))
        return any(map(shapes.suggests_arrays, (written, *about)))
