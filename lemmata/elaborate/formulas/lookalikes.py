"""Notation that parses as a product or a power of numbers, and is something else."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...core import ONE, Term, sym
from ...core.context import base_name
from ...syntax.formulas.cursor import group_end
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.reading import Letters
from ...syntax.formulas.survey import is_one_name
from ...syntax.formulas.tokens import Token, tokenize
from .. import conventions

_ONE_SIDED = re.compile(r"\\to[^{}=]*[-+]0\}|[fghFGu]\([^()]+[-+]0\)")
_RELATIVE_CHANGE = re.compile(r"\\frac\{(d|\\delta)(\\?[A-Za-z]+)\}\{?\2")


def operator_letters(text: str) -> list[str]:
    with suppress(Unreadable):
        return list(_operators([token.text for token in tokenize(text)]))
    return []


def _operators(texts: list[str]) -> Iterator[str]:
    r"""The E of `E\{x\}`, the D of `\frac{Dh}{Dt}`, and the sum in `\Sigma x_i`."""
    typed, texts = "".join(texts), [*texts, "", "", ""]
    yield from (match[1] for match in _RELATIVE_CHANGE.finditer(typed))
    for name in dict.fromkeys(texts):
        if name in conventions.CAPITAL:
            following = [texts[k + 1 : k + 4] for k, text in enumerate(texts) if text == name]
            is_braced = all(after[0] == r"\{" for after in following)
            is_sum = name == r"\Sigma" and all(
                after[1:] == ["_", "i"] or (after[0] == "(" and "_i" in typed)
                for after in following
            )
            if is_braced or is_sum or (name == "D" and "}{Dt}" in typed):
                yield name


def refuse_lookalikes(
    statement: Term, assumptions: Sequence[Term], tokens: Sequence[Token], text: str, known: Letters
) -> None:
    """Raises `Unreadable`, unless the name in question is declared."""
    is_limit = "0" in text and (statement.has("limit") or not statement.has("call"))
    if is_limit and _ONE_SIDED.search("".join(token.text for token in tokens)):
        raise Unreadable(r"write a limit from one side with \lim, and ^+ or ^-", text, (0, 1))
    declared = {base_name(a.args[0]) for a in assumptions if a.op == "in"} - {"f"}
    for name, message in (
        *_lookalikes(statement, tokens, known),
        *_iterates(statement, assumptions),
    ):
        first = next((token for token in tokens if token.text == name), None)
        if first and name in statement.free - declared:
            raise Unreadable(message, text, (first.start, first.end))


def _lookalikes(
    statement: Term, tokens: Sequence[Token], known: Letters
) -> Iterator[tuple[str, str]]:
    for name in _operators([token.text for token in tokens]):
        yield name, rf"{name} may be an operator here (for a factor, write {name} \cdot)"
    applied = [
        token.text
        for k, token in enumerate(tokens[:-1] if known.applied else ())
        if token.text in known.applied and tokens[k + 1].text == "("
        if is_one_name(tokens[k + 2 : (group_end(tokens, k + 1) or 1) - 1])
    ]
    for node in statement.walk():
        for name in applied if node.op == "mul" else ():
            if sym(name) in node.args[:-1] and name in conventions.ANY_OWN_FUNCTION:
                yield name, rf"{name} may be a function here (for a factor, write {name} \cdot)"
    for name in sorted(statement.free) if known.primes_transpose else ():
        if name in conventions.CAPITAL and f"{name}'" in statement.free:
            yield name, f"{name}' may be a transpose; give the shape of {name}"


def _iterates(statement: Term, assumptions: Sequence[Term]) -> Iterator[tuple[str, str]]:
    """`x^{t+1} = x^t - g` is an update, and says nothing of a bare x."""
    for equation in (a for a in assumptions if a.op == "eq" and a.args[0].op == "pow"):
        (base, above), right = equation.args[0].args, equation.args[1]
        is_next = above.op == "add" and above.args[1:] == (ONE,) and base.op == "sym"
        is_bare = any(base in node.args[node.op == "pow" :] for node in statement.walk())
        if (
            is_next
            and is_bare
            and right.op == "add"
            and Term("pow", (base, above.args[0])) in right.args
        ):
            yield base.value, "this superscript may count iterations; put it in brackets"
