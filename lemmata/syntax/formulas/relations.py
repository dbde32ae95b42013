"""Relations and logic."""

from __future__ import annotations

import re
from collections.abc import Callable

from ...core import INFINITY, ZERO, Term, apply, num
from . import laws, sets
from .cursor import is_enclosed
from .grammar import Grammar
from .spellings import OTHER_INFIX, OTHER_RELATIONS, RELATION_SIGNS
from .tokens import NAME, Token, spelled

CONDITION_SIGNS = frozenset(RELATION_SIGNS) | {
    "even",
    "odd",
    r"\neg",
    r"\land",
    r"\lor",
    "or",
    "and",
}
CONDITIONS = frozenset({
    "eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not", "implies", "in", "true", "false",
    "succ", "succeq", "approx", "propto", "sim", "tends", "independent", "forall", "function",
})  # fmt: skip
_ROUNDED = (
    r"[-+−]?(?P<whole>\d*)(?:\.(?P<decimals>\d+))?"
    r"(?:(?:[eE]|(?:\\times|\\cdot|[×·])10\^)(?P<power>[-+]?\d{1,3}))?(?P<percent>\\%)?"
)


def _joined(
    p: Grammar, op: str, signs: tuple[str, ...], operand: Callable[[Grammar], Term]
) -> Term:
    start = p.next.start
    parts = [operand(p)]
    while p.accept(*signs):
        parts.append(operand(p))
    if len(parts) == 1:
        return parts[0]
    if op == "implies" and len(parts) > 2:
        raise p.error("put brackets round one of the implications", (start, p.end))
    return p.node(op, parts, start)


def implication(p: Grammar) -> Term:
    return _joined(p, "implies", (r"\implies",), _disjunction)


def _disjunction(p: Grammar) -> Term:
    return _joined(p, "or", (r"\lor", "or"), _conjunction)


def _conjunction(p: Grammar) -> Term:
    return _joined(p, "and", (r"\land", "and"), _chain)


def side(p: Grammar) -> Term:
    r"""Where no second relation could be joined, `a \land b` is a minimum and `\lor` a maximum."""
    start = p.next.start
    term = p.expression()
    sign = p.next.text
    if (
        sign not in (r"\land", r"\lor")
        or term.op in CONDITIONS
        or len(p.split(*RELATION_SIGNS)) > 2
    ):
        return term
    parts = [term]
    while p.accept(sign):
        parts.append(p.expression())
    if any(part.op in CONDITIONS or (part.op == "add" and not is_enclosed(part)) for part in parts):
        raise p.error("put brackets round this minimum or maximum", (start, p.end))
    return p.node("min" if sign == r"\land" else "max", parts, start)


def _varying(p: Grammar, left: Term) -> tuple[str, ...] | None:
    r"""In `p(x \mid y) \propto ...` the constant may depend on anything but x."""
    if left.op not in ("apply", "density", "sub") or not left.span:
        return None
    arguments = left.args[left.op != "density" :]
    if left.op == "density" or re.search(r"[|;]|\\mid|\\vert", p.text[slice(*left.span)]):
        arguments = arguments[:1]
    plain = all(argument.op == "sym" for argument in arguments)
    is_label = left.op == "sub" and not {a.value for a in arguments} <= set("ijk")
    return tuple(argument.value for argument in arguments) if plain and not is_label else None


def event(p: Grammar) -> Term:
    """All the tokens as a condition, in which a comma means "and"."""
    parts = [part.statement() for part in p.split(",")]
    return parts[0] if len(parts) == 1 else Term("and", tuple(parts), None, p.span)


def _chain(p: Grammar) -> Term:
    start = p.next.start
    if p.accept(r"\neg", "not"):
        p.deepen()
        negated = p.node("not", (_chain(p),), start)
        p.depth -= 1
        return negated
    left, links = side(p), []
    p.accept("is")
    if p.next.text in ("even", "odd"):
        return p.node("eq", (apply("mod", left, 2), num(p.take().text == "odd")), start)
    while at_relation(p):
        link, left = relate(p, left, p.take())
        links.append(link)
    return left if not links else links[0] if len(links) == 1 else p.node("and", links, start)


def at_relation(p: Grammar) -> bool:
    return p.next.text in RELATION_SIGNS or (p.next.text in OTHER_RELATIONS and p.wants("relation"))


def relate(p: Grammar, left: Term, sign: Token) -> tuple[Term, Term]:
    """Read what follows a relation sign. Returns the relation and its right side."""

    def as_written() -> tuple[Term, Term]:
        label = sign.text + (f"_{{{spelled(p.script().tokens)}}}" if p.next.text == "_" else "")
        right = side(p)
        return p.node("relation", (left, right), (left.span or (sign.start,))[0], label), right

    if sign.text not in RELATION_SIGNS:
        return as_written()
    return p.either("relation", lambda: _related(p, left, sign), as_written)


def _member(p: Grammar, element: Term) -> Term:
    def known_set() -> Term:
        member = sets.membership(p, element)
        if p.wants("space") and (p.starts_factor() or p.next.text in (r"\times", *OTHER_INFIX)):
            raise p.unexpected()
        return member

    return p.either("space", known_set, lambda: apply("in", element, p.expression()))


def _related(p: Grammar, left: Term, sign: Token) -> tuple[Term, Term]:
    op, start = RELATION_SIGNS[sign.text], left.span[0] if left.span else sign.start
    if op == "in" and p.next.text in ("O", "o", r"\mathcal{O}") and not p.reading.in_assumption:
        op = "eq"
    if op in ("in", "notin"):
        member = _member(p, left).at((start, p.end))
        return (member if op == "in" else p.node("not", (member,), start)), left
    if op == "tends" and p.next.text == "_":
        note, right = p.script().statement(), p.expression()
        if note.op != "tends" or note.args[0].op != "sym":
            raise p.error("cannot read the note on this arrow", note.span)
        return p.node(
            "eq", (apply("limit", left, *note.args, value=note.value), right), start
        ), right
    if op == "tends":
        point, approach = target(p, sign)
        return p.node(op, (left, point), start, approach), point
    varying = _varying(p, left) if op == "propto" else None
    if op == "propto" and p.next.text == "_":
        varying = tuple(token.text for token in p.script().tokens if token.kind == NAME)
    if op in ("sim", "iid") and p.is_total and not p.part(p.position).holds(RELATION_SIGNS):
        right = laws.drawn_from(p.part(p.position))
        p.move_to(len(p.tokens))
        return p.node(op, (left, right), start), right
    if op in ("eq", "ne") and not p.is_total and p.accept(r"\pm"):
        right = p.product()
        member = p.node("in", (left, apply("set", -right, right)), start)
        return (member if op == "eq" else apply("not", member)), right
    if op == "eq" and not p.is_total and (roots := _with_either_sign(p)):
        return p.node("in", (left, apply("set", *roots)), start), roots[0]
    first = p.next.start
    texts = p.texts[p.position :] if p.tokens[-1].text == r"\dots" else []
    if op in ("eq", "approx") and re.fullmatch(r"-?\d*\.\d+", "".join(texts[:-1])):
        right = p.part(p.position, -1).whole()  # 3.14159...
        decimals = "".join(texts[:-1]).partition(".")[2]
        p.move_to(len(p.tokens))
        return p.node("approx", (left, right), start, len(decimals)), right
    right = side(p)
    if op == "approx":
        places = _places(p, p.text[first : p.end], is_closed=left.free <= {"e", r"\pi"})
        return p.node(op, (left, right), start, places), right
    modulus = p.argument().whole() if op in ("eq", "ne") and p.accept(r"\pmod") else None
    if sign.text == r"\equiv" and right.op == "mod" and not modulus:
        right, modulus = right.args
    if modulus:
        difference = left if right == ZERO else left - right
        return p.node(op, (apply("mod", difference, modulus), ZERO), start), right
    if op in ("prec", "preceq"):
        return p.node(op.replace("prec", "succ"), (right, left), start), right
    return p.node(op, (left, right), start, varying), right


def _with_either_sign(p: Grammar) -> list[Term]:
    r"""The two values of `\frac{-b \pm \sqrt{d}}{2}`. `3.1 \pm 0.1` is an error bar instead."""
    rest = p.part(p.position)
    is_algebra = any(token.kind == NAME or token.text == r"\sqrt" for token in rest.tokens)
    if re.search(r"(?:[_^]\{?|=|\\\{)\\(?:pm|mp)", "".join(rest.texts)):  # a label, or a range
        return []
    if r"\pm" not in rest.texts or not is_algebra or rest.holds((*RELATION_SIGNS, ",")):
        return []
    values = [
        p.over([t._replace(text=signs.get(t.text, t.text)) for t in rest.tokens]).whole()
        for signs in ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})
    ]
    p.move_to(len(p.tokens))
    return values


def _places(p: Grammar, typed: str, *, is_closed: bool) -> int | None:
    """The decimal place of the last digit printed; None if this is no rounded number."""
    match = re.fullmatch(_ROUNDED, re.sub(r"\s|\\,|[{},]", "", typed))
    if not match or not (match["decimals"] or (is_closed and match["whole"])):
        return None
    places = len(match["decimals"] or "") - int(match["power"] or 0) + 2 * bool(match["percent"])
    zeros = 0 if match["decimals"] else len(match["whole"]) - len(match["whole"].rstrip("0") or "0")
    doubt = r"the last zeros of a rounded number may count or not: write it as 2.2 \times 10^4"
    return places - zeros if zeros and p.reading.other_way(doubt) else places


def target(p: Grammar, arrow: Token) -> tuple[Term, str | None]:
    """The point after an arrow, and the side from which it is approached."""
    approach = {r"\downarrow": "+", r"\uparrow": "-"}.get(arrow.text)
    ending = re.search(r"(?:\^|_)?([+-])$|[\^_]\{([+-])\}$", "".join(p.texts[p.position :]))
    if ending:
        point, approach = p.part(p.position, -len(ending[0])).whole(), ending[1] or ending[2]
        p.move_to(len(p.tokens))
    else:
        point = p.expression()
    return point, None if point in (INFINITY, -INFINITY) else approach
