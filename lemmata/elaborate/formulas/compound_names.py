r"""Names that look like expressions: the `S^2` of a sample, a mean `\langle k \rangle`."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import Term, rewrite
from ...core.latex import to_latex
from ...core.meanings import Texts


def with_compound_names(formulas: Texts, assumed: Texts) -> tuple[Texts, Texts]:
    """Such an expression is one symbol if an assumption gives its value or its sign."""
    names: dict[Term, str] = {}
    everything = [term for term, _ in (*formulas, *assumed)]
    for term, text in assumed:
        name = _name(term, everything) if text and term.op in ("eq", "gt", "ge") else None
        if name := name or (term.op in ("in", "eq") and _of_policy(term, everything)) or None:
            names[term.args[0]] = name
    if not names:
        return formulas, assumed

    def named(term: Term) -> Term:
        return rewrite(term, lambda n: Term("sym", (), names[n], n.span) if n in names else n)

    def stated(term: Term, text: str) -> Term:
        if term.op != "eq" or term.args[0] not in names or not term.span:
            return named(term)
        if term.args[0] in term.args[1].walk():  # an equation for it, and no definition
            return named(term)
        return Term(
            "define", named(term).args, " ".join(text[slice(*term.span)].split()), term.span
        )

    return [(named(t), text) for t, text in formulas], [(stated(t, s), s) for t, s in assumed]


def _of_policy(condition: Term, everything: Sequence[Term]) -> str | None:
    r"""`P^\pi` is one array if it is declared so, or is defined beside one that is."""

    def has_policy(head: Term) -> bool:
        is_plain = head.op == "pow" and all(part.op == "sym" for part in head.args)
        return is_plain and head.args[1].value.rstrip("'") == r"\pi"

    spaces = (t.args for t in everything if t.op == "in" and t.args[1].op == "reals")
    head = condition.args[0]
    if not has_policy(head) or not any(has_policy(x) and space.args for x, space in spaces):
        return None
    return f"{{{head.args[0].value}}}^{{{head.args[1].value}}}"


def _name(condition: Term, everything: Sequence[Term]) -> str | None:
    head, body = condition.args
    if head.op not in ("expect", "pow") or len(head.free) != 1 or head.has("sub", "bars", "marked"):
        return None
    laws = [term.args[0] for term in everything if term.op == "sim"]
    if head.op == "expect":  # only angle brackets leave the number of arguments unset
        is_name = head.value is None and not laws
        return rf"\langle {to_latex(head.args[0])} \rangle" if is_name else None
    root = head.args[0]
    if condition.op != "eq" or root.op != "sym" or head.args[1].value != 2 or not laws:
        return None
    nodes = [node for term in everything for node in term.walk()]
    only_squared = nodes.count(root) == nodes.count(head)
    return f"{{{root.value}}}^{{2}}" if only_squared and body.has("sum") else None
