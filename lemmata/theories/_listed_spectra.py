r"""Eigenvalues that are listed, as in "\lambda_1 \ge \dots \ge \lambda_n are those of A"."""

from __future__ import annotations

import re

from ..core import TRUE, Term, rewrite, sym
from ..core.meanings import Texts
from .gaussian.forms import bare

_LISTED = re.compile(r"(the )?(eigenvalues|singular values) of #( in \w+ order)?")
_ORDERS = ("lt", "le", "gt", "ge")


def _letter(term: Term) -> Term | None:
    member = term.args[0] if term.op == "apply" else term
    return member.args[0] if member.op == "sub" else None


def _is_chain(term: Term) -> bool:
    is_order = term.op == "and" and all(part.op in _ORDERS for part in term.args)
    first = term.args[0].args[0] if is_order and term.has("elided") else TRUE
    return first.op == "apply" and _letter(first) in (sym(r"\lambda"), sym(r"\sigma"))


def takes(term: Term) -> bool:
    if term.op == "property":
        return bool(_LISTED.fullmatch(term.value)) and all(map(_letter, term.args[0].args))
    return _is_chain(term)


def translate(formulas: Texts, assumed: Texts) -> tuple[Texts, Texts] | None:
    """The order is dropped, but for its text, from which the notation learns how to count."""
    lists = {
        _letter(term.args[0].args[0]): (r"\sigma" if "singular" in term.value else r"\lambda", term)
        for term, _ in assumed
        if term.op == "property" and takes(term)
    }
    if not any(takes(term) for term, _ in assumed):
        return None

    def spelt(node: Term) -> Term:
        if node.op != "sub" or node.args[0] not in lists:
            return node
        head, said = lists[node.args[0]]
        own = node.with_args((sym(head), *node.args[1:]))
        return Term("apply", (own, bare(said.args[1])), (0,), node.span)

    kept: Texts = []
    for term, text in assumed:
        parts = list(term.args) if _is_chain(term) else [term]
        if any(said == term for _, said in lists.values()):
            parts = [TRUE]
        elif _is_chain(term) or any(text == own for said, own in assumed if takes(said)):
            parts = [TRUE, *(part for part in parts if not _orders_members(part))]
        kept += [(rewrite(part, spelt), text) for part in parts]
    return [(rewrite(term, spelt), text) for term, text in formulas], kept


def _orders_members(term: Term) -> bool:
    while term.op in ("forall", "implies"):
        term = term.args[term.op == "implies"]
    return term.op in _ORDERS and all(_letter(a) or a.has("elided") for a in term.args)
