"""What an assumption says in words, such as "symmetric" or "iid", and the laws beside them."""

from __future__ import annotations

from collections.abc import Callable

from ...core import ONE, ZERO, Term, apply, sym
from . import laws, lists
from .grammar import Grammar
from .tokens import WORD

_LINKS = frozenset({"is", "are", "be", "a", "an", "and", "-"})
_FILLERS = frozenset({
    "mutually", "jointly", "matrix", "matrices", "number",
    "numbers", "random", "variable", "variables", "smooth", "differentiable", "function",
    "functions", "vector", "vectors", "has", "have", "of", "the",
})  # fmt: skip
_PHRASES = {
    "positive semi definite": "psd", "positive semidefinite": "psd", "positive definite": "spd",
    "non negative": "nonnegative", "independent identically distributed": "iid",
    "full column rank": "fullcolumnrank", "full row rank": "fullrowrank",
    "constants": "constant", "skew symmetric": "skewsymmetric", "antisymmetric": "skewsymmetric",
}  # fmt: skip


def _transposed(a: Term) -> Term:
    return apply("marked", a, value=r"\top")


def _is_in(name: str) -> Callable[[Term], Term]:
    return lambda a: apply("in", a, Term(name))


def _curved(order: str, function: Term) -> Term:
    u = sym("u")
    bend = apply(order, apply("apply", function, u, value=(2,)), ZERO)
    return apply("and", apply("function", function, value=1), apply("forall", bend, u))


_MEANINGS: dict[str, Callable[[Term], Term]] = {
    "symmetric": lambda a: apply("eq", a, _transposed(a)),
    "hermitian": lambda a: apply("eq", a, apply("adjoint", a)),
    "orthogonal": lambda a: apply("eq", _transposed(a) * a, Term("identity")),
    "orthonormal": lambda a: apply("eq", _transposed(a) * a, Term("identity")),
    "unitary": lambda a: apply("eq", apply("adjoint", a) * a, Term("identity")),
    "invertible": lambda a: apply("ne", apply("det", a), ZERO),
    "nonsingular": lambda a: apply("ne", apply("det", a), ZERO),
    "idempotent": lambda a: apply("eq", a * a, a),
    "diagonal": lambda a: apply("eq", a, apply("diag", apply("diag", a))),
    "spd": lambda a: apply("succ", a, ZERO),
    "psd": lambda a: apply("succeq", a, ZERO),
    "positive": lambda a: apply("gt", a, ZERO),
    "negative": lambda a: apply("lt", a, ZERO),
    "nonnegative": lambda a: apply("ge", a, ZERO),
    "nonzero": lambda a: apply("ne", a, ZERO),
    "even": lambda a: apply("and", _is_in("integers")(a), apply("eq", apply("mod", a, 2), ZERO)),
    "odd": lambda a: apply("and", _is_in("integers")(a), apply("eq", apply("mod", a, 2), ONE)),
    "integer": _is_in("integers"),
    "integers": _is_in("integers"),
    "real": _is_in("reals"),
    "constant": lambda a: apply("in", a, Term("reals"), value="constant"),
    "skewsymmetric": lambda a: apply("eq", _transposed(a), -a),
    "fullcolumnrank": lambda a: apply("ne", apply("det", _transposed(a) * a), ZERO),
    "fullrowrank": lambda a: apply("ne", apply("det", a * _transposed(a)), ZERO),
    "unit": lambda a: apply("eq", _transposed(a) * a, ONE),
    "convex": lambda f: _curved("ge", f),
    "concave": lambda f: _curved("le", f),
    "complex": _is_in("complexes"),
}


def described(subjects: list[Term], rest: Grammar) -> list[Term]:
    """What the words and laws of `rest` say of the subjects."""
    words: list[str] = []
    parameters: list[Term] = []
    facts: list[Term] = []
    while rest.next.text:
        is_iid = bool(words) and _plain(words[-1]) == "iid"
        if rest.next.kind == WORD:
            words += lists.words(rest).value.split()
        elif rest.next.text in (r"\sim", r"\iid") or (is_iid and not facts):
            words += ["iid"] * (rest.next.text == r"\iid")
            rest.accept(r"\sim", r"\iid")
            words += ["iid"] * rest.accept("iid")
            law = _law(rest)
            facts += [apply("sim", subject, law) for subject in subjects]
        elif (
            rest.wants("property") and rest.next.text not in (",", ".", ")") and not _at_aside(rest)
        ):
            words.append("#")
            parameters.append(_up_to_words(rest).whole())
        elif not rest.accept("(", ")", *",." * rest.wants("property")):
            raise rest.unexpected()
    said = " ".join(word for word in words if word not in _LINKS)
    named = Term("tuple", tuple(subjects))
    node = Term("property", (named, *parameters), said, rest.span)
    if rest.wants("property") and said:
        return [*facts, node]
    for word in _meaningful(said):
        if word not in (*_MEANINGS, "iid", "independent"):
            raise rest.error(f'cannot read "{word}": state it as a formula', rest.span)
    facts += facts_of(node) or []
    if not facts:
        raise rest.error("this is not a condition", rest.span)
    return facts


def _at_aside(rest: Grammar) -> bool:
    return rest.next.text == "(" and rest.peek(1).kind == WORD


def _up_to_words(rest: Grammar) -> Grammar:
    first = rest.position
    ahead = (k for k, token in rest.outer if k > first and token.kind == WORD)
    end = next(ahead, len(rest.tokens))
    rest.move_to(end)
    while rest.tokens[end - 1].text in (",", "."):
        end -= 1
    return rest.part(first, end)


def _law(rest: Grammar) -> Term:
    if rest.wants("property") and rest.next.text:
        return laws.drawn_from(_up_to_words(rest))
    return laws.law(rest)


def _plain(word: str) -> str:
    return word.replace("-", "").replace(".", "")


def _meaningful(said: str) -> list[str]:
    text = " ".join(word for word in map(_plain, said.split()) if word not in _FILLERS)
    for phrase, word in _PHRASES.items():
        text = text.replace(phrase, word)
    return text.split()


def facts_of(node: Term) -> list[Term] | None:
    """What a `property` node means, as raw terms; None if a word of it has no meaning here."""
    subjects, words = node.args[0].args, _meaningful(node.value)
    facts = []
    for word in words:
        if word in ("iid", "independent"):
            facts.append(apply("independent", *subjects, value=word))
        elif word not in _MEANINGS:
            return None
        elif word != "real" or len(words) == 1:
            facts += [_MEANINGS[word](subject) for subject in subjects]
    return facts
