"""What stands below a sum or a maximum: the variables, with their bounds or conditions."""

from __future__ import annotations

from dataclasses import dataclass

from ...core import INFINITY, ONE, ZERO, Term, apply, num
from . import lists, relations, sets
from .brackets import split_at_bar
from .cursor import group_end
from .dots import DOTS, UNKNOWN
from .grammar import Grammar
from .nodes import GENERAL, MAYBE, MEMBER
from .spellings import RELATION_SIGNS, SET_NAME

_RISING = ("<", r"\le")


@dataclass(slots=True)
class Index:
    variable: Term
    low: Term = UNKNOWN
    high: Term = UNKNOWN
    mark: str | None = None


class Range:
    """What stands below a sum: indices with their bounds, and side conditions."""

    def __init__(self, below: Grammar) -> None:
        self.below = unstacked(below)
        self.indices: list[Index] = []
        self.conditions: list[Term] = []
        self.waiting: list[Index] = []

    def read(self) -> tuple[list[Index], list[Term]]:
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
                self.bind(name.whole(), *sets.enumerated(self.below, values).args)
                del parts[:count]
            elif part.holds(relations.CONDITION_SIGNS):
                self.relation(part)
            elif len(sides := split_at_bar(part)) == 2:
                divisor, number = (side.whole() for side in sides)
                self.bind(divisor, ONE, number)
                self.conditions.append(apply("eq", apply("mod", number, divisor), ZERO))
            elif self.conditions and self.conditions[-1].op == "ne":  # k \ne i, j
                self.conditions.append(apply("ne", self.conditions[-1].args[0], part.whole()))
            else:
                term = part.whole()
                for variable in term.args if term.op == "mul" else (term,):
                    self.waiting.append(self.add(variable))
        if len([c for c in self.conditions if c.op == "ne"]) > 1:  # the others are left out
            self.indices = [index for index in self.indices if index.mark != MAYBE]
        if not self.indices:
            raise self.below.error("cannot tell which letter is the index", self.below.span)
        return self.indices, self.conditions

    def shared_bounds(self, parts: list[Grammar]) -> list[Grammar]:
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

    def add(self, variable: Term, mark: str | None = None) -> Index:
        if variable.op not in ("sym", "sub") or len(self.indices) > 8:
            raise self.below.error("an index must be a letter", variable.span or self.below.span)
        self.indices.append(Index(variable, mark=mark))
        return self.indices[-1]

    def bind(self, variable: Term, low: Term, high: Term) -> None:
        """Bounds also apply to the letters listed just before, as in `i, j = 1`."""
        if any(index.variable == variable for index in self.indices):
            raise self.below.error("this index has two ranges", self.below.span)
        for index in [*self.waiting, self.add(variable)]:
            index.low, index.high = low, high
        self.waiting = []

    def is_new(self, term: Term) -> bool:
        return term.op in ("sym", "sub") and all(term != index.variable for index in self.indices)

    def relation(self, part: Grammar) -> None:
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
        if condition.has(*GENERAL):
            raise self.below.error("only a range of integers can be summed over", self.below.span)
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


def unstacked(below: Grammar) -> Grammar:
    below = below.part(0)
    if below.next.text == r"\substack" or below.next.text.startswith(r"\begin"):
        below.accept(r"\substack")
        return below.group()
    is_braced = below.next.text == "{" and group_end(below.tokens, 0) == len(below.tokens)
    return unstacked(below.group()) if is_braced else below


def general_range(below: Grammar) -> tuple[list[Term], list[Term]]:
    """The variables, as far as they show, and the parts as they are written."""
    named, *conditions = unstacked(below).split(":", "st")
    parts = [lists.item(part) for part in named.split(",", ";", "\\\\", r"\atop") if part.tokens]
    variables: list[Term] = []
    is_value = False  # as the n of `i = 1, \dots, n`
    for part in parts:
        if part.op in (*relations.CONDITIONS, "iid", "relation", "given") and part.args:
            variables += _subjects(part, is_first=not variables)
            is_value = part.op == "eq"
        elif not is_value:
            variables += _names(part)
    parts += [lists.item(part) for side in conditions for part in side.split(",") if part.tokens]
    return list(dict.fromkeys(variables)), parts


def _names(term: Term) -> list[Term]:
    parts = term.args if term.op in ("tuple", "mul") else (term,)
    return [part for part in parts if part.op in ("sym", "sub", "scripted")]


def _subjects(condition: Term, *, is_first: bool) -> list[Term]:
    """The variables that a relation introduces."""
    if condition.op == "and":  # 1 \le i < j \le n, or the facts that a set stands for
        inner = [link.args[0] for link in condition.args[1:] if link.args]
        first = condition.args[0]
        return _names(first.args[0]) if first.op == "in" else [n for a in inner for n in _names(a)]
    left = condition.args[0]
    if condition.op in ("in", "sim", "iid", "tends") or (is_first and _names(left)):
        return _names(left)
    inside = [node for node in condition.walk() if node.op in ("sym", "sub")]
    return inside[:1] if is_first else []
