"""Sums, products, maxima, limits and integrals."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from ...core import INFINITY, ONE, ZERO, Term, apply, num, sym
from . import relations
from .brackets import split_at_bar
from .cursor import group_end, is_enclosed
from .dots import DOTS, UNKNOWN
from .spellings import DIFFERENTIALS, RELATION_SIGNS
from .tokens import DIGIT, NAME, Token, tokenize, word_of

if TYPE_CHECKING:
    from .parser import Parser

MAYBE = "maybe"
r"""Marks the binder of the j in `\sum_{i \ne j}`, which is dropped if j is fixed elsewhere."""
MEMBER = "member"
"""Marks the binder of a sum over a set of which nothing is known."""
SET_NAME = re.compile(r"\\mathcal\{[A-Z]\}|[ABD-MOPS-Y]|\\Omega")
_OPEN_ENDED = ("sum", "prod", "bigmax", "bigmin", "limit")
_RISING = ("<", r"\le")


@dataclass(slots=True)
class _Index:
    variable: Term
    low: Term = UNKNOWN
    high: Term = UNKNOWN
    mark: str | None = None


def big_operator(p: Parser, token: Token | None = None, op: str = "") -> Term:
    token = token or p.take()
    op = op or token.text[1:]
    below, above = p.scripts()
    if below is None and (above or not (below := _only_index(p))):
        raise p.error("name the index and its range below the sign", (token.start, token.end))
    conditions: list[Term] = []
    if above and below.next.kind == DIGIT and not below.holds(relations.CONDITION_SIGNS):
        indices = [_Index(_unnamed_index(p, above), below.whole())]
    else:
        indices, conditions = _Range(below).read()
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


def _unnamed_index(p: Parser, above: Parser) -> Term:
    r"""The k of `\sum_0^n k q^k`."""
    back = p.position
    letters = (p.product().free & set("ijklmnr")) - {*above.texts, *p.bound}
    p.move_to(back)
    if len(letters) != 1:
        raise p.error("name the index below the sign", above.span)
    return sym(min(letters))


def _only_index(p: Parser) -> Parser | None:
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


def _is_discrete(indices: list[_Index], body: Term, below: Parser) -> bool:
    subscripts = {k for n in body.walk() if n.op == "sub" for a in n.args[1:] for k in a.free}
    listed = r"\dots" in below.texts or "=" in below.texts
    return (
        listed
        or all(i.mark == MEMBER for i in indices)
        or all(i.variable.value in subscripts | set("ijklmn") for i in indices)
    )


def _body(p: Parser, op: str, names: set[str]) -> tuple[Term, tuple[Term, ...]]:
    """The body, and the factors after it that are not part of it."""
    start = p.next.start
    body = p.node("neg", (p.product(),), start) if p.accept("-") else p.product()
    if op in ("sum", "limit") or body.op not in ("mul", "div") or is_enclosed(body):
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


class _Range:
    """What stands below a sum: indices with their bounds, and side conditions."""

    def __init__(self, below: Parser) -> None:
        if below.next.text == r"\substack" or below.next.text.startswith(r"\begin"):
            below.accept(r"\substack")
            below = below.group()
        self.below = below
        self.indices: list[_Index] = []
        self.conditions: list[Term] = []
        self.waiting: list[_Index] = []

    def read(self) -> tuple[list[_Index], list[Term]]:
        parts = self.below.split(",", "\\\\", ":", ";", r"\atop")
        if len(parts) > 1 and parts[0].holds(_RISING) and parts[-1].holds(_RISING):
            parts = self.shared_bounds(parts)
        while parts:
            part = parts.pop(0)
            later = [other.texts for other in parts]
            if part.holds("=") and [r"\dots"] in later[:3]:
                count = later.index([r"\dots"]) + 2
                name, first = part.split("=")[0], part.split("=")[-1]
                values = [
                    DOTS if v.texts == [r"\dots"] else v.whole() for v in [first, *parts[:count]]
                ]
                self.bind(name.whole(), *relations.enumerated(self.below, values).args)
                del parts[:count]
            elif part.holds(relations.CONDITION_SIGNS):
                self.relation(part)
            elif len(sides := split_at_bar(part)) == 2:
                divisor, number = (side.whole() for side in sides)
                self.bind(divisor, ONE, number)
                self.conditions.append(apply("eq", apply("mod", number, divisor), ZERO))
            else:
                term = part.whole()
                for variable in term.args if term.op == "mul" else (term,):
                    self.waiting.append(self.add(variable))
        if not self.indices:
            raise self.below.error("cannot tell which letter is the index", self.below.span)
        return self.indices, self.conditions

    def shared_bounds(self, parts: list[Parser]) -> list[Parser]:
        r"""Take `1 \le i, j \le n`, and return the parts that are left."""
        first, last = parts[0].split(*_RISING), parts[-1].split(*_RISING)
        names = [first[-1], *parts[1:-1], last[0]]
        if len(first) != 2 or len(last) != 2 or any(len(name.tokens) != 1 for name in names):
            return parts
        low = _shifted(first[0].whole(), int(parts[0].holds("<")))
        high = _shifted(last[1].whole(), -parts[-1].holds("<"))
        for name in names:
            self.bind(name.whole(), low, high)
        return []

    def add(self, variable: Term, mark: str | None = None) -> _Index:
        if variable.op not in ("sym", "sub") or len(self.indices) > 8:
            raise self.below.error("an index must be a letter", variable.span or self.below.span)
        self.indices.append(_Index(variable, mark=mark))
        return self.indices[-1]

    def bind(self, variable: Term, low: Term, high: Term) -> None:
        """Bounds also apply to the letters listed just before, as in `i, j = 1`."""
        for index in [*self.waiting, self.add(variable)]:
            index.low, index.high = low, high
        self.waiting = []

    def is_new(self, term: Term) -> bool:
        return term.op in ("sym", "sub") and all(term != index.variable for index in self.indices)

    def relation(self, part: Parser) -> None:
        signs = [text for text in part.texts if text in RELATION_SIGNS]
        if (
            part.texts[1:2] == [r"\in"]
            and len(part.tokens) == 3
            and SET_NAME.fullmatch(part.texts[2])
        ):
            # The members of any finite set can be numbered, and its name then stands for its size.
            self.bind(part.part(0, 1).whole(), ONE, part.part(2).whole())
            for index in self.indices:
                index.mark = MEMBER if index.high == self.indices[-1].high else index.mark
            return
        condition = part.statement()
        signs = [r"\in"] if condition.op == "in" else signs  # also for s = \pm 1
        links = condition.args if condition.op == "and" else (condition,)
        first = links[0].args[0] if links[0].args else ZERO
        starts = self.is_new(first) and (first.op == "sym" or not self.indices)
        if signs == ["="] and starts and not (self.waiting and self.mentions(condition)):
            self.bind(first, condition.args[1], UNKNOWN)
        elif signs == [r"\in"] and starts:
            self.bind(first, *self.bounds_of(condition))
        elif len(signs) > 1 and set(signs) <= set(_RISING) and len(links) == len(signs):
            self.chain(links)
        elif (
            len(signs) == 1 and signs[0] in (r"\ge", ">") and starts and not condition.args[1].free
        ):
            self.bind(first, _shifted(condition.args[1], int(signs[0] == ">")), INFINITY)
        else:
            if not self.indices:
                sides = [side for side in condition.args if side.op == "sym"]
                sides = sides or [side for side in first.args[:1] if side.op == "sym"]
                free = [side for side in sides if side.value not in self.below.bound]
                if len(free) == 2 and free[1].value not in "nNK":
                    self.add(free[0])
                    self.add(free[1], MAYBE)
                elif free:
                    self.add(free[0])
            self.conditions.append(condition)

    def mentions(self, condition: Term) -> bool:
        return any(index.variable.free <= condition.free for index in self.waiting)

    def bounds_of(self, member: Term) -> tuple[Term, Term]:
        where = member.args[1] if member.op == "in" else ZERO
        if where.op == "range":
            return where.args[0], where.args[1]
        if where.op in ("naturals", "integers"):
            return ZERO if where.op == "naturals" else -INFINITY, INFINITY
        values = [_integer(element) for element in where.args]
        if where.op != "set" or None in values:
            raise self.below.error("only a range of integers can be summed over", self.below.span)
        listed = sorted({value for value in values if value is not None})
        if listed[-1] - listed[0] >= len(listed):
            self.conditions += [
                apply("or", *(apply("eq", variable, v) for v in listed))
                for variable in [*(index.variable for index in self.waiting), member.args[0]]
            ]
        return num(listed[0]), num(listed[-1])

    def chain(self, links: tuple[Term, ...]) -> None:
        r"""`1 \le i < j \le n`."""
        high = _shifted(links[-1].args[1], -(links[-1].op == "lt"))
        for link in links[:-1]:
            self.bind(link.args[1], _shifted(link.args[0], int(link.op == "lt")), high)


def _integer(term: Term) -> int | None:
    if term.op == "neg":
        size = _integer(term.args[0])
        return None if size is None else -size
    return int(term.value) if term.op == "num" and term.value.denominator == 1 else None


def _shifted(bound: Term, step: int) -> Term:
    if not step or bound == INFINITY:
        return bound
    if (value := _integer(bound)) is not None:
        return num(value + step)
    return bound + ONE if step > 0 else bound - ONE


def reaching_operator(p: Parser, term: Term) -> Term | None:
    """The operator that ends a term, if no bracket ends its body."""
    while term.op in ("neg", "mul") and not (term.op == "mul" and is_enclosed(term)):
        term = term.args[-1]
    return term if term is p.last_operator else None


def widen(p: Parser, terms: list[Term], operator: Term) -> None:
    r"""`\sum_i a_i + b_i` may mean to sum b too."""
    name, term = operator.args[1].value, terms[-1]
    if term is DOTS or name not in term.free or name in p.bound:
        return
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


def limit(p: Parser, start: int) -> Term:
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


def at_differential(p: Parser) -> bool:
    if p.next.text not in DIFFERENTIALS or p.peek(1).kind != NAME or word_of(p.peek(1).text):
        return False
    return p.peek(2).text != "^"


def _differential(p: Parser) -> Term:
    p.take()
    end = p.position + 1
    while p.peek(end - p.position).text in ("'", "_"):
        end = end + 1 if p.tokens[end].text == "'" else group_end(p.tokens, end + 1) or end + 1
    variable = p.part(p.position, end).whole()
    p.move_to(end)
    if p.next.text == "(" and p.next.start == p.end:
        raise p.error("integrals against a measure are not supported", variable.span)
    return variable


def numerator(p: Parser, above: Parser) -> Term:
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


def _has_own_differential(p: Parser) -> bool:
    r"""Whether enough differentials are still to come, as in `\int \frac{d x}{2} \, dx`."""
    count = 0
    for k in range(p.position, len(p.tokens) - 1):
        text = p.tokens[k].text
        if text == r"\int" or text in RELATION_SIGNS:
            break
        count += text in DIFFERENTIALS and p.tokens[k + 1].kind == NAME
    return count >= p.integrals


def integral(p: Parser) -> Term:
    sign = p.take()
    below, above = p.scripts()
    if below and above:
        bounds = [below.split("=")[-1].whole(), above.whole()]
    else:
        bounds = _domain(p, below, above, sign)
    p.integrals += 1
    leading = _differential(p) if at_differential(p) else None
    p.integrals -= bool(leading)
    if leading:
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
    return p.node("integral", (body, variable, *bounds), sign.start)


def _domain(p: Parser, below: Parser | None, above: Parser | None, sign: Token) -> list[Term]:
    if not (below or above):
        return [UNKNOWN, UNKNOWN]
    if below:
        where = relations.membership(below, sym("x"))
        below.finish()
        if where.op == "and" and where.args[1] in (apply(op, sym("x"), 0) for op in ("gt", "ge")):
            if where.args[0].args[1] == Term("reals"):
                return [ZERO, INFINITY]
        elif where.op == "in" and where.args[1] == Term("reals"):
            return [-INFINITY, INFINITY]
        elif where.op == "in" and where.args[1].op == "interval":
            return list(where.args[1].args)
    raise p.error("cannot read the bounds of this integral", (sign.start, p.end))
