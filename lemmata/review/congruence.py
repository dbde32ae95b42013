r"""A step often changes one place of a formula. If the two versions of that place are equal, the
step holds, whatever stands round it: `\int_\Omega a \, dx = \int_\Omega b \, dx` if `a = b`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..elaborate.documents.steps import Step
from ..elaborate.formulas import Unreadable, tokenize
from ..syntax.documents import shapes
from ..syntax.formulas.tokens import word_of
from .factors import INTEGRALS, Factor, Factors

# Round these, formulas that differ in a sign or a factor can still give the same value.
_FORGIVING = re.compile(
    r"arg|Var|var|Cov|cov|[Oo]\(|O\}|(?:Theta|Omega)\(|cos|\\\||Vert|vert|sign|sgn|nabla|partial|\{d\}\{"
)
_TAKES_ARRAYS = re.compile(
    r"\b[Tt]r\b|det|\\\||Vert|\\(?:mathrm|operatorname|text)\{(?![Vv]ar|[Cc]ov|arg)[A-Za-z]{3}"
)
_ARRAY_NAME = re.compile(r"[A-Z]|\\b[mo]|\\mathbf|\\vec")
_BOUND_CONSTANT = re.compile(r"(?:_\{?|,|\bd\}?) *([ei])(?![A-Za-z^])")
_SIGNAL = re.compile(r"(?<![A-Za-z])[a-z]\[")
_MAX_LENGTH = 3_000


@dataclass(frozen=True, slots=True)
class Place:
    step: Step
    """The equation of the two versions."""
    before: str
    after: str

    def restored(self, statement: str) -> str:
        """An edit of that equation, as one of the whole step."""
        return " = ".join(
            f"{self.before}{side.strip()}{self.after}" for side in statement.split(" = ", 1)
        )


def changed_places(step: Step) -> Iterator[Place]:
    """The innermost first."""
    if step.sign != "=" or step.antecedents or len(step.text) > _MAX_LENGTH:
        return
    try:
        left, right = (Factors(tokenize(side)) for side in (step.left, step.right))
        spans = list(_descent(left, range(len(left.tokens)), right, range(len(right.tokens))))
    except Unreadable:
        return
    for a, b, is_forgiving in reversed(spans):
        (start, end), (first, last) = (
            (side.tokens[span[0]].start, side.tokens[span[-1]].end)
            for side, span in ((left, a), (right, b))
        )
        before, after = step.right[:first], step.right[last:]
        inner = replace(step, left=step.left[start:end], right=step.right[first:last])
        if not _is_of_numbers(step, inner):
            continue
        # A letter of the surroundings may be bound there, and then what was known of it is void.
        around = shapes.keys(before + after)
        facts = tuple(f for f in step.facts if f.subjects.isdisjoint(around))
        is_blind = is_forgiving or _FORGIVING.search(before) or facts != step.facts
        is_blind = is_blind or bool(_SIGNAL.search(inner.text))
        reason = "What stands round the change may make up for it."
        excuse = step.excuse or (reason if is_blind or step.conditions else None)
        letters = sorted(set(_BOUND_CONSTANT.findall(before + after)))
        bound = tuple(rf"{k} \in \mathbb{{{'Z' if k == 'i' else 'R'}}}" for k in letters)
        inner = replace(inner, facts=facts, conditions=bound, previous=None, excuse=excuse)
        yield Place(inner, before, after)


def _is_of_numbers(step: Step, inner: Step) -> bool:
    """Round `AB = BA`, a trace or a transpose shows that the letters are no numbers."""
    texts = (step.text, *(fact.text for fact in step.facts))
    if any(map(shapes.suggests_arrays, texts)) or _TAKES_ARRAYS.search(step.text):
        return not _ARRAY_NAME.search(inner.text)
    return True


def _descent(
    left: Factors, a: range, right: Factors, b: range
) -> Iterator[tuple[range, range, bool]]:
    """Ever smaller pairs of parts outside which the two sides agree."""
    ours, theirs = (
        [factor for term in side.terms(span) for factor in term]
        for side, span in ((left, a), (right, b))
    )
    for mine, other in zip(ours, theirs, strict=False):
        for x, y in zip(mine.parts, other.parts, strict=False):
            if (
                x
                and y
                and _agree_outside(left, x, right, y)
                and _spelling(left, x) != _spelling(right, y)
            ):
                is_forgiving = _is_even(left, mine) or _is_arbitrary(left, mine)
                if _is_operand(left, mine, x):
                    yield x, y, is_forgiving
                for inner_a, inner_b, inner_forgiving in _descent(left, x, right, y):
                    yield inner_a, inner_b, is_forgiving or inner_forgiving
                return


def _is_operand(side: Factors, factor: Factor, part: range) -> bool:
    r"""It is no list, and its operator surely reaches its end, as that of `\nabla f g` may not."""
    signs = {side.text_at(f.start) for t in side.terms(part) for f in t if f.kind == "sign"}
    head = side.text_at(factor.start)
    return signs <= {r"\cdot", r"\times", "/"} and (
        factor.kind != "operator" or head in (*INTEGRALS, r"\sum") or bool(word_of(head)[1:])
    )


def _is_even(side: Factors, factor: Factor) -> bool:
    return factor.kind == "bars" or side.text_at(factor.parts[-1].stop + 1) == "^"


def _is_arbitrary(side: Factors, factor: Factor) -> bool:
    """A function that is only a letter may be even or periodic, or stationary on average."""
    head = side.text_at(factor.start)
    return factor.kind == "name" and not word_of(head)[1:] and "E" not in head


def _spelling(side: Factors, span: range) -> list[str]:
    return [token.text for token in side.tokens[span.start : span.stop]]


def _agree_outside(left: Factors, a: range, right: Factors, b: range) -> bool:
    def outside(side: Factors, span: range) -> tuple[list[str], list[str]]:
        return _spelling(side, range(span.start)), _spelling(
            side, range(span.stop, len(side.tokens))
        )

    return outside(left, a) == outside(right, b)
