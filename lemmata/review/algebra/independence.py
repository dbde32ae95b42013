"""Means of products and variances of sums, where the text says that the terms are independent."""

from __future__ import annotations

import re

from ...core import Term, rewrite
from ...core.recall import asked
from ...elaborate import conventions
from ...elaborate.documents.passages import text_of
from ...elaborate.documents.statements import Statement
from ...syntax.documents import shapes
from .setting import Setting, head_of

_SAID = re.compile(r"(?i)\b(?:independen(?:t|ce|tly)\b(?! of\b)|i\.? ?i\.? ?d\b)")
_LIMITED = re.compile(
    r"(?i)\b(?:not|no|non|nor|neither|without|unless|if|were|pairwise|linear(?:ly)?|dependent"
    r"|conditional(?:ly)?|given|(?:un)?correlated|nearly|almost|asymptotically)\b|n't"
)
_REACH = 25
_ANY = "*"


@asked
def _called_independent(statement: Statement) -> frozenset[str]:
    """The letters of the sentences that say so. "By independence" at the step speaks of any."""
    text = text_of(statement.outline)
    own = text.of(statement.spot)
    found = {_ANY} if _SAID.search(reason := statement.reason or "") else set()
    found = set() if _LIMITED.search(reason) else found
    near = text.passages[max(own.number - _REACH, 0) : own.number + 2] if own else []
    for passage in near:
        words = passage.sentence.text
        if passage.block.section != statement.block.section or not passage.reaches(statement.block):
            continue
        is_about = _SAID.search(words) or re.search(r"\b(?:dependent|correlated)\b", words)
        if is_about and _LIMITED.search(words):
            found = set()
        elif is_about:
            is_reason = own and passage.number >= own.number and not passage.keys
            found |= {_ANY} if is_reason else passage.keys
    return frozenset(found)


def independent_families(setting: Setting) -> list[str]:
    """The letters whose independence the step can use."""
    writer = Independent(setting)
    for side in (setting.left, setting.right):
        writer.written_out(side)
    return sorted(writer.families)


class Independent:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self.families: set[str] = set()

    def written_out(self, tree: Term) -> Term:
        return rewrite(tree, self._factorised)

    def _factorised(self, tree: Term) -> Term:
        if tree.op not in ("expect", "variance") or tree.value != 1:
            return tree
        body = tree.args[0]
        is_exponential = body.op == "exp" or (body.op == "pow" and body.args[0].value == "e")
        if tree.op == "variance":
            over = _as_sum(body)
        elif is_exponential and (exponent := _as_sum(body.args[-1])):
            over = Term(
                "prod", (Term("exp", exponent.args[:1]), *exponent.args[1:]), exponent.value
            )
        else:
            over = body if body.op == "prod" else None
        if over is None or not self._are_independent(over):
            return tree
        return over.with_args((tree.with_args((over.args[0], *tree.args[1:])), *over.args[1:]))

    def _are_independent(self, over: Term) -> bool:
        """All that may be random in a term is its own member of one family."""
        body, index = over.args[:2]
        members = [
            n for n in body.walk() if n.op == "sub" and n.args[1:] == (index,) and head_of(n)
        ]
        said = _called_independent(self._setting.statement)
        letters = {str(head_of(member)) for member in members}
        chancy = conventions.OUTCOME.among(body.free) | (self._setting.random & body.free)
        named = {letter for letter in letters if shapes.main_key(f"{letter}_i") <= said}
        families = (chancy or named) if _ANY not in said else (chancy or letters)
        rest = rewrite(body, lambda node: Term("dots") if node in members else node).free
        if len(families) != 1 or not families <= (letters if _ANY in said else named):
            return False
        if (
            rest & (families | index.free)
            or Term("tuple", over.args[2:]).free & self._setting.random
        ):
            return False
        self.families |= families
        return True


def _as_sum(tree: Term) -> Term | None:
    """With the factors that stand beside it taken under it."""
    if tree.op == "sum":
        return tree
    parts = tree.args if tree.op in ("mul", "neg") else tree.args[: tree.op == "div"]
    for k, part in enumerate(parts):
        if (over := _as_sum(part)) and over.args[1].value not in tree.free:
            body = tree.with_args((*tree.args[:k], over.args[0], *tree.args[k + 1 :]))
            return over.with_args((body, *over.args[1:]))
    return None
