"""A step about undeclared matrices, as one about numbers. What fails at size 1 by 1 is false."""

from __future__ import annotations

import re
from dataclasses import replace

from ..elaborate.documents.facts import Fact
from ..elaborate.documents.steps import Step
from ..syntax.documents import shapes

_TRANSPOSE = r"(?:\\top|\\intercal|T|\\(?:math[a-z]+|text[a-z]*|rm) ?(?:\{T\}|T))"
_TRANSPOSED = re.compile(rf"\^ ?(?:{_TRANSPOSE}(?![a-z])|\{{ ?{_TRANSPOSE} ?\}})")
_INVERSE_TRANSPOSED = re.compile(rf"\^\{{ ?- ?{_TRANSPOSE} ?\}}")
_SCRIPT = r"(?:_(?:\{[^{}]*\}|\w))?"
_IDENTITY = re.compile(
    rf"(?<![A-Za-z\\{{_])(?:\\(?:bm|mathbf|boldsymbol)\{{ ?I\}}|I){_SCRIPT}(?![(\[])"
)
_BOLD = re.compile(r"\\(?:bm|mathbf|boldsymbol|vec)(?![A-Za-z])")
_TRACE = re.compile(r"\\(?:mathrm|operatorname|text)\{[Tt]r(?:ace)?\} *|\\[Tt]r\b")
_NORM = re.compile(r"(\\\||\\[lr]?Vert\b)(?:_(?:\{ ?[2F]\}|[2F]))?")
# With these the size matters, and the text may name it.
_SIZED = re.compile(
    r"det|diag|rank|vec\}|matrix|array|otimes|\\pi\b|(?<!\\)\||vert|\{[01]\}|1_|\bJ_|\\int|\\dot"
)


def with_scalars(step: Step) -> Step | None:
    definitions = [fact for fact in step.facts if fact.slot[0] == "definition"]
    texts = (step.text, *(fact.text for fact in definitions))
    is_sized = any(map(_SIZED.search, texts))
    is_traced_identity = any(map(_TRACE.search, texts)) and any(map(_IDENTITY.search, texts))
    if step.antecedents or is_sized or is_traced_identity:
        return None
    if not any(map(shapes.suggests_arrays, texts)):
        return None
    return replace(
        step,
        left=_scalar(step.left),
        right=_scalar(step.right),
        facts=tuple(_as_scalar(fact) for fact in definitions),
        conditions=(),
        premises=[_scalar(text) for text in step.premises],
        excuse=step.excuse or ("It has conditions." if step.conditions else None),
    )


def _as_scalar(fact: Fact) -> Fact:
    return replace(fact, text=_scalar(fact.text), rival=fact.rival and _as_scalar(fact.rival))


def _scalar(text: str) -> str:
    text = _TRANSPOSED.sub(" ", _INVERSE_TRANSPOSED.sub("^{-1}", text))
    text = _BOLD.sub(r"\\mathfrak", _IDENTITY.sub("(1)", _TRACE.sub(" ", text)))
    return _NORM.sub(lambda match: match[1].replace("\\|", "|").replace("Vert", "vert"), text)
