"""Sums, products, maxima and limits, and how far the body of each reaches."""

from __future__ import annotations

from functools import lru_cache

from ...core import INFINITY, ONE, Term, apply, sym
from . import lists, relations
from .cursor import group_end, is_enclosed
from .dots import UNKNOWN
from .grammar import Grammar
from .nodes import MEMBER, free_symbols, ranged
from .ranges import Index, Range, general_range
from .tokens import DIGIT, Token, tokenize, word_of

_OPEN_ENDED = ("sum", "prod", "bigmax", "bigmin", "limit", "ranged")


def big_operator(p: Grammar, token: Token | None = None, op: str = "") -> Term:
    sign = token or p.take()
    name = word_of(sign.text) or sign.text[1:]
    return p.either(
        "ranged", lambda: _over_integers(p, sign, op or name), lambda: general(p, name, sign.start)
    )


def general(p: Grammar, name: str, start: int) -> Term:
    """After an operator's sign: its range, whatever that is, and its body."""
    below, above = p.scripts()
    variables, conditions = general_range(below) if below else ([], [])
    names = _letters(variables)
    outer, p.bound = p.bound, (*p.bound, *names)
    body, rest = (p.expression(), ()) if name.startswith("arg") else _body(p, name, names)
    p.bound = outer
    term = ranged(name, body, variables, conditions, [lists.item(above)] if above else [])
    term = term.at((start, body.span[1] if rest and body.span else p.end))
    p.last_operator = None if rest else term
    return p.node("mul", (term, *rest), start) if rest else term


def family(p: Grammar, member: Term, below: Grammar, above: Grammar | None, start: int) -> Term:
    r"""`\{x_i\}_{i=1}^n` and `(x_t)_{t \ge 0}`."""
    top = [lists.item(above)] if above else []
    return ranged("family", member, *general_range(below), top).at((start, p.end))


def _letters(variables: list[Term]) -> set[str]:
    bases = [v.args[0] if v.args else v for v in variables]
    return {base.value for base in bases if base.op == "sym"}


def _over_integers(p: Grammar, token: Token, op: str) -> Term:
    below, above = p.scripts()
    if op not in _OPEN_ENDED:
        raise p.error(f"cannot read {token.text} here", (token.start, token.end))
    if p.is_total and (below is None or word_of(token.text) in ("sup", "inf")):
        raise p.error("this operator is kept as it is written")
    if below is None and (above or not (below := _only_index(p))):
        raise p.error("name the index and its range below the sign", (token.start, token.end))
    conditions: list[Term] = []
    if above and below.next.kind == DIGIT and not below.holds(relations.CONDITION_SIGNS):
        indices = [Index(_unnamed_index(p, above), below.whole())]
    else:
        indices, conditions = Range(below).read()
    if above:
        high = above.whole()
        unbounded = [index for index in indices if index.high in (UNKNOWN, INFINITY)]
        if not unbounded:
            raise p.error("the range is given twice", above.span)
        for index in unbounded:
            index.high = high
    names = tuple(i.variable.value for i in indices if i.variable.op == "sym")
    outer, p.bound = p.bound, p.bound + names
    body, rest = _body(p, op, set(names))
    p.bound = outer
    if op.startswith("big") and not _is_discrete(indices, body, below):
        raise p.error("only a maximum over a range of integers is supported", below.span)
    end = body.span[1] if rest and body.span else p.end
    condition = [conditions[0] if len(conditions) == 1 else apply("and", *conditions)]
    for index in reversed(indices):
        parts = (body, index.variable, index.low, index.high, *condition[: len(conditions)])
        body, conditions = Term(op, parts, index.mark), []
    term = body.at((token.start, end))
    p.last_operator = None if rest else term
    return p.node("mul", (term, *rest), token.start) if rest else term


def _unnamed_index(p: Grammar, above: Grammar) -> Term:
    r"""The k of `\sum_0^n k q^k`."""
    back = p.position
    letters = (p.product().free & set("ijklmnr")) - {*above.texts, *p.bound}
    p.move_to(back)
    if len(letters) != 1:
        raise p.error("name the index below the sign", above.span)
    return sym(min(letters))


def _only_index(p: Grammar) -> Grammar | None:
    r"""The i of `\sum x_i^2`, if the whole formula has no other index."""
    letters = _subscript_letters(p.text)
    return p.over(letters) if len(letters) == 1 and not p.bound else None


@lru_cache(maxsize=8)
def _subscript_letters(text: str) -> tuple[Token, ...]:
    tokens = tokenize(text)
    scripts = (
        tokens[k + 1 : group_end(tokens, k + 1)] for k, t in enumerate(tokens) if t.text == "_"
    )
    return tuple({t.text: t for s in scripts for t in s if t.text in tuple("ijklmnt")}.values())


def _is_discrete(indices: list[Index], body: Term, below: Grammar) -> bool:
    subscripts = {k for n in body.walk() if n.op == "sub" for a in n.args[1:] for k in a.free}
    listed = r"\dots" in below.texts or "=" in below.texts
    return (
        listed
        or all(i.mark == MEMBER for i in indices)
        or all(i.variable.value in subscripts | set("ijklmn") for i in indices)
    )


def _body(p: Grammar, op: str, names: set[str]) -> tuple[Term, tuple[Term, ...]]:
    """The body, and the factors after it that are not part of it."""
    start = p.next.start
    body = p.node("neg", (p.product(),), start) if p.accept("-") else p.product()
    if op.startswith(("sum", "lim")) or body.op not in ("mul", "div") or is_enclosed(body):
        return body, ()
    using = [k for k, factor in enumerate(body.args) if factor.free & names]
    rest = body.args[using[-1] + 1 :] if using else ()
    doubt = r"\prod_i a_i b may or may not take in b: add brackets"
    if not rest or not (rest[0].op in _OPEN_ENDED or p.reading.other_way(doubt)):
        return body, ()
    if body.op == "div":
        return body.args[0], (ONE / rest[0],)
    kept = body.args[: using[-1] + 1]
    span = (start, kept[-1].span[1]) if kept[-1].span else None
    return (kept[0] if len(kept) == 1 else Term("mul", kept, None, span)), rest


def reaching_operator(p: Grammar, term: Term) -> Term | None:
    """The operator that ends a term, if no bracket ends its body."""
    while term.op in ("neg", "mul") and not (term.op == "mul" and is_enclosed(term)):
        term = term.args[-1]
    return term if term is p.last_operator else None


def widen(p: Grammar, terms: list[Term], operator: Term) -> None:
    r"""`\sum_i a_i + b_i` may mean to sum b too."""
    variables, term = operator.args[1], terms[-1]
    names = _letters(list(variables.args)) if operator.op == "ranged" else {variables.value}
    used = names & free_symbols(term) - set(p.bound)
    if not used:
        return
    name = min(used)
    if p.reading.other_way(f"{name} is used after its sum or limit ends: add brackets"):
        return

    def widened(node: Term) -> Term:
        if node is operator:
            return Term(node.op, (node.args[0] + term, *node.args[1:]), node.value)
        return Term(node.op, (*node.args[:-1], widened(node.args[-1])), node.value)

    terms[-2:] = [widened(terms[-2])]
    last = terms[-1]
    while last.op in ("neg", "mul"):
        last = last.args[-1]
    p.last_operator = last


def limit(p: Grammar, start: int) -> Term:
    return p.either("ranged", lambda: _limit(p, start), lambda: general(p, "lim", start))


def _limit(p: Grammar, start: int) -> Term:
    if p.next.text != "_":
        raise p.error(r"say what tends where, as in \lim_{x \to 0}")
    approach = p.script().statement()
    if approach.op != "tends" or approach.args[0].op not in ("sym", "sub"):
        raise p.error(r"say what tends where, as in \lim_{x \to 0}", approach.span)
    outer, p.bound = p.bound, (*p.bound, *approach.args[0].free)
    body, _ = _body(p, "limit", set())
    p.bound = outer
    p.last_operator = p.node("limit", (body, *approach.args), start, approach.value)
    return p.last_operator
