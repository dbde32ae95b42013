"""Integrals, and the differential that ends each."""

from __future__ import annotations

from ...core import INFINITY, ONE, ZERO, Term, apply, sym
from . import lists, sets
from .cursor import group_end, is_enclosed
from .dots import UNKNOWN
from .grammar import Grammar
from .nodes import ranged
from .spellings import DIFFERENTIALS, RELATION_SIGNS
from .tokens import NAME, Token, word_of

SIGNS = (r"\int", r"\iint", r"\iiint", r"\oint")


def at_differential(p: Grammar) -> bool:
    if p.next.text in DIFFERENTIALS and p.peek(1).text == "^" and p.wants("ranged"):
        after = (group_end(p.tokens, p.position + 2) or 0) - p.position
        return p.next.text != "d" and after > 0 and p.peek(after).kind == NAME
    if p.next.text not in DIFFERENTIALS or p.peek(1).kind != NAME or word_of(p.peek(1).text):
        return False
    return p.peek(2).text != "^" or _is_primed(p, p.position + 2)


def _is_primed(p: Grammar, position: int) -> bool:
    above = "".join(token.text for token in p.tokens[position : position + 4])
    return above.startswith((r"^\prime", r"^{\prime}"))


def _differential(p: Grammar) -> Term:
    p.take()
    variable = _variable(p)
    if p.next.text == "(" and p.next.start == p.end:
        raise p.error("integrals against a measure are not supported", variable.span)
    return variable


def _variable(p: Grammar) -> Term:
    if p.next.kind != NAME:
        raise p.unexpected()
    end = p.position + 1
    while p.peek(end - p.position).text in ("'", "_") or _is_primed(p, end):
        end = end + 1 if p.tokens[end].text == "'" else group_end(p.tokens, end + 1) or end + 1
    variable = p.part(p.position, end).whole()
    p.move_to(end)
    return variable


def numerator(p: Grammar, above: Grammar) -> Term:
    r"""The top of a fraction in an integrand, which may hold the differential: `\frac{dx}{x}`."""
    above.integrals = 1
    term = ONE if at_differential(above) else above.expression()
    if at_differential(above):
        if term.op == "add" and not is_enclosed(term):
            return above.part(0).whole()  # c + d x
        back = above.position
        variable = _differential(above)
        if above.next.text or (above.tokens[back].text == "d" and _has_own_differential(p)):
            return above.part(0).whole()
        p.differential = variable
    above.finish()
    return term


def _has_own_differential(p: Grammar) -> bool:
    r"""Whether enough differentials are still to come, as in `\int \frac{d x}{2} \, dx`."""
    count = 0
    for k in range(p.position, len(p.tokens) - 1):
        text = p.tokens[k].text
        if text == r"\int" or text in RELATION_SIGNS:
            break
        count += text in DIFFERENTIALS and p.tokens[k + 1].kind == NAME
    return count >= p.integrals


def integral(p: Grammar) -> Term:
    return p.either("ranged", lambda: _over_interval(p), lambda: _general(p))


def _over_interval(p: Grammar) -> Term:
    sign = p.take()
    if sign.text != r"\int":
        message = "write this as one integral in another"
        raise p.error(message if sign.text in SIGNS[1:3] else r"cannot read \oint here", sign[1:3])
    below, above = p.scripts()
    if below and above:
        bounds = [below.split("=")[-1].whole(), above.whole()]
    else:
        bounds = _domain(p, below, above, sign)
    _open_integrand(p)
    p.integrals += 1
    leading = _differential(p) if at_differential(p) else None
    p.integrals -= bool(leading)
    if leading:
        if p.wants("ranged") and not p.integrals and at_differential(p):
            raise p.error("this integral has more differentials than signs")
        p.bound, outer = (*p.bound, *leading.free), p.bound
        body, p.bound = p.product() if p.starts_factor() else ONE, outer
        return p.node("integral", (body, leading, *bounds), sign.start)
    body = p.expression()
    variable, p.differential = p.differential, None
    if variable is None:
        if not at_differential(p):
            raise p.error("this integral has no differential, such as dx", (sign.start, sign.end))
        variable = _differential(p)
    p.integrals -= 1
    if p.wants("ranged") and not p.integrals and at_differential(p):
        raise p.error("this integral has more differentials than signs")
    return p.node("integral", (body, variable, *bounds), sign.start)


def _open_integrand(p: Grammar) -> None:
    r"""The braces of `\int_0^1{f(x) dx}` print as nothing, and must not hide the differential."""
    end = group_end(p.tokens, p.position) if p.next.text == "{" else None
    if end and end - p.position > 3 and p.tokens[end - 3].text in DIFFERENTIALS:
        later = [token.text for token in p.tokens[end : end + 1]]
        if p.tokens[end - 2].kind == NAME and not set(later) & {"^", "_", *DIFFERENTIALS}:
            p.drop_brackets()


def _domain(p: Grammar, below: Grammar | None, above: Grammar | None, sign: Token) -> list[Term]:
    if not (below or above):
        return [UNKNOWN, UNKNOWN]
    if below:
        where = sets.membership(below, sym("x"))
        below.finish()
        if where.op == "and" and where.args[1] in (apply(op, sym("x"), 0) for op in ("gt", "ge")):
            if where.args[0].args[1] == Term("reals"):
                return [ZERO, INFINITY]
        elif where.op == "in" and where.args[1] == Term("reals"):
            return [-INFINITY, INFINITY]
        elif where.op == "in" and where.args[1].op == "interval":
            return list(where.args[1].args)
    raise p.error("cannot read the bounds of this integral", (sign.start, p.end))


def _general(p: Grammar) -> Term:
    """Over any domain, against any measure, and with any number of differentials."""
    sign = p.take()
    ends = [[lists.item(script)] if script else [] for script in p.scripts()]
    _open_integrand(p)
    state = p.state()
    p.integrals += 1
    variables = _differentials(p)
    if not variables:
        body = p.expression()
        found, p.differential = p.differential, None
        variables = [found] if found else _differentials(p)
    p.integrals -= 1
    if not variables:
        p.restore(state)
        body = p.product()
    elif p.tokens[state[0]].text in DIFFERENTIALS:
        body = p.product() if p.starts_factor() else ONE
    return ranged(sign.text[1:], body, variables, ends[0], ends[1]).at((sign.start, p.end))


def _differentials(p: Grammar) -> list[Term]:
    """All that stand here, but only one if an outer integral needs its own."""
    found: list[Term] = []
    while at_differential(p) and not (found and p.integrals > 1):
        p.take()
        p.scripts()  # the 3 of d^3 x
        start = p.next.start
        variable = _variable(p)
        is_measure = p.next.text == "(" and not p.next.gap
        found.append(lists.application(p, variable, start) if is_measure else variable)
    return found
