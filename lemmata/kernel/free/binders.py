"""Sums, products and suprema. A binder names its variable by how deeply binders nest in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count, permutations
from typing import NamedTuple

from ...core import Term, num, substitute, sym
from .arrays import Arrays
from .language import ABSENT, Budget, Traits, Undefined
from .ring import (
    ONE,
    UNIT,
    Atom,
    Monomial,
    Polynomial,
    Word,
    as_number,
    constant,
    is_scalar,
    minus,
    scaled,
    total,
)

INDEX = Traits(is_integer=True)
_MAX_EXCHANGED = 3
_MAX_PEELED = 8


class Range(NamedTuple):
    name: str
    low: Term
    high: Term
    condition: Term

    @property
    def free(self) -> frozenset[str]:
        return self.low.free | self.high.free | self.condition.free

    @property
    def variable(self) -> Term:
        return Term("variable", (sym(self.name),), INDEX)


def is_sum(term: Term) -> bool:
    return term.op == "bind" and term.value == "sum"


def opened(term: Term, taken: frozenset[str] | set[str]) -> tuple[Range, Term]:
    """The range and the body of a binder, with a new name for its variable."""
    body, variable, low, high, condition = term.args
    name = next(f"@{k}" for k in count() if f"@{k}" not in taken and f"@{k}" not in term.free)
    body, condition = (substitute(part, {variable.value: sym(name)}) for part in (body, condition))
    return Range(name, low, high, condition), body


class Binders(Arrays):
    def __init__(self, budget: Budget, shifts: bool) -> None:
        super().__init__(budget)
        self.shifts = shifts
        """Whether ranges are aligned, by shifting indices and peeling terms off their ends."""
        self._sums: dict[tuple[Range, Monomial], Polynomial] = {}

    def is_steady(self, atom: int, operator: str) -> bool:
        raise NotImplementedError

    def evaluated(self, kind: str, over: Range, monomial: Monomial) -> Polynomial | None:
        """An integral or a limit in closed form, if it has one."""
        raise NotImplementedError

    def free_in(self, monomial: Monomial) -> frozenset[str]:
        atoms = (*(atom for atom, _ in monomial[0]), *monomial[1])
        return frozenset().union(*(self.atoms[atom].term.free for atom in atoms))

    def spread(
        self, p: Polynomial, moves: Callable[[int], bool], close: Callable[[Monomial], Polynomial]
    ) -> Polynomial:
        """A linear operator, which `close` applies to the part of each term that moves."""
        parts = []
        for (powers, word), c in p.items():
            inside = tuple([item for item in powers if moves(item[0])])
            outside = tuple([item for item in powers if item not in inside])
            places = [k for k, letter in enumerate(word) if moves(letter)]
            start, end = (places[0], places[-1] + 1) if places else (0, 0)
            closed = close((inside, word[start:end]))
            parts.append(
                self.product(({(outside, word[:start]): c}, closed, self.letters(word[end:])))
            )
        return total(parts)

    def unsummed(self, monomial: Monomial, taken: frozenset[str]) -> tuple[list[Range], Polynomial]:
        """A product of sums as one multiple sum."""
        names = set(taken | self.free_in(monomial))
        ranges: list[Range] = []

        def body_of(atom: int) -> Polynomial:
            if not is_sum(self.atoms[atom].term):
                return self.of(atom)
            self.spend(15)
            over, body = opened(self.atoms[atom].term, names)
            names.add(over.name)
            ranges.append(over)
            p = self.normal(body)
            if len(p) == 1:
                inner, opened_body = self.unsummed(min(p), frozenset(names))
                names.update(other.name for other in inner)
                ranges.extend(inner)
                return scaled(opened_body, p[min(p)])
            return p

        parts = []
        for atom, exponent in monomial[0]:
            if is_sum(self.atoms[atom].term) and exponent in (1, 2, 3):
                parts += [body_of(atom) for _ in range(int(exponent))]
            else:
                parts.append(self.of(atom, exponent))
        return ranges, self.product([*parts, *map(body_of, monomial[1])])

    def under_sums(
        self, monomial: Monomial, rule: Callable[[Polynomial], Polynomial], taken: frozenset[str]
    ) -> Polynomial | None:
        ranges, body = self.unsummed(monomial, taken)
        if not ranges:
            return None
        body = rule(body)
        for over in reversed(ranges):
            body = self.summed(over, body)
        return body

    def through_sums(
        self,
        word: Word,
        rule: Callable[[Polynomial], Polynomial],
        taken: frozenset[str] = frozenset(),
    ) -> Polynomial | None:
        if not any(is_sum(self.atoms[letter].term) for letter in word):
            return None
        return self.under_sums(((), word), rule, taken)

    def bound(self, term: Term) -> Polynomial:
        over, body = opened(term, frozenset())
        low, high = (self.argument(self.normal(end)) for end in (over.low, over.high))
        over = over._replace(low=low, high=high)
        p = self.normal(body)
        if term.value == "sum":
            return self.summed(over, p)
        if term.value == "prod" and is_scalar(p) and p:
            return self._multiplied(over, p)

        def moves(atom: int) -> bool:
            part = self.atoms[atom].term
            if term.value in ("sup", "argmax") and any(n.value == "expect" for n in part.walk()):
                return True  # its law may be what is being chosen
            return over.name in part.free or not self.is_steady(atom, term.value)

        if term.value in ("int", "lim"):
            return self.spread(p, moves, lambda m: self._integrated(term.value, over, m))
        if term.value == "prod" or not is_scalar(p):
            return self._closed(term.value, over, p)
        moving = {m: c for m, c in p.items() if any(moves(atom) for atom, _ in m[0])}
        steady = {atom for atom, _ in self.common(moving) if not moves(atom)}
        factor, rest = self.positive_content(moving, steady)
        closed = self._closed(term.value, over, rest)
        if term.value == "argmax":
            return closed
        return total((minus(p, moving), self.times(factor, closed))) if moving else p

    def _integrated(self, kind: str, over: Range, monomial: Monomial) -> Polynomial:
        def close(p: Polynomial) -> Polynomial:
            return total(scaled(self._closed(kind, over, {m: 1}), c) for m, c in p.items())

        if monomial == UNIT and kind == "lim":
            return ONE
        ranges, _ = self.unsummed(monomial, over.free | {over.name})
        if kind == "int" and ranges and not any(over.name in other.free for other in ranges):

            def integral(p: Polynomial) -> Polynomial:
                return self.normal(Term("bind", (self.term(p), sym(over.name), *over[1:]), kind))

            return self.under_sums(monomial, integral, over.free | {over.name}) or {}
        value = self.evaluated(kind, over, monomial)
        return close({monomial: 1}) if value is None else value

    def _closed(self, kind: str, over: Range, p: Polynomial) -> Polynomial:
        body = self.term(p)
        both = Term("tuple", (body, over.condition))
        nodes = list(both.walk())
        self.spend(10 + len(nodes))
        depths = [int(n.args[1].value.strip("#'")) for n in nodes if _is_closed(n)]
        name = next(f"#{k}" for k in count(max(depths, default=0) + 1) if f"#{k}" not in both.free)
        p, condition = (
            self.normal(substitute(part, {over.name: sym(name)})) for part in (body, over.condition)
        )
        factor = ONE
        if kind in ("sum", "int", "lim") and len(p) == 1:
            factor, p = constant(p[min(p)]), {min(p): 1}
        parts = (self.argument(p), sym(name), over.low, over.high, self.term(condition))
        shape = "unknown" if kind == "argmax" else self.shape_of(p)
        is_nonnegative = kind in ("sum", "prod", "sup") and self.is_plainly_nonnegative(p)
        return self.times(
            factor, self.single(Atom(Term("bind", parts, kind), shape, is_nonnegative))
        )

    def summed(self, over: Range, p: Polynomial) -> Polynomial:
        def close(monomial: Monomial) -> Polynomial:
            if (over, monomial) not in self._sums:
                self._sums[over, monomial] = self._sum_of(over, monomial)
            return self._sums[over, monomial]

        return self.spread(p, lambda atom: over.name in self.atoms[atom].term.free, close)

    def _sum_of(self, over: Range, monomial: Monomial) -> Polynomial:
        if (picked := self._picked(over, monomial)) is not None:
            return picked
        rest, p, peeled = self._aligned(over, {monomial: 1})
        parts = [scaled(value, sign) for sign, value in peeled]
        ranges = [(1, rest)] if rest else []
        if rest and self.shifts and rest.condition == ABSENT and rest.low.op in ("add", "mul"):
            before = self.term(minus(self.normal(rest.low), ONE))  # both ends count from 1
            if not rest.low.has("infinity") and not rest.low.free and rest.high != ABSENT:
                first = rest._replace(low=num(1))
                ranges = [(1, first), (-1, first._replace(high=before))]
        for sign, part in ranges:
            parts += [scaled(self._least_order(part, m), sign * c) for m, c in p.items()]
        return total(parts)

    def _picked(self, over: Range, monomial: Monomial) -> Polynomial | None:
        """The one term that Kronecker's delta leaves. The other index is taken to be in range."""
        for atom, _ in monomial[0] if self.shifts and over.condition == ABSENT else ():
            term = self.atoms[atom].term
            if term.op == "indicator" and term.args[0].op == "equal":
                zero = self.normal(term.args[0].args[0])
                for m, c in zero.items():
                    index = self.term({m: 1})
                    value = self.term(scaled(minus({m: c}, zero), c))
                    is_alone = abs(c) == 1 and over.name not in value.free
                    if is_alone and index.op == "variable" and index.free == {over.name}:
                        rest = tuple([item for item in monomial[0] if item[0] != atom])
                        body = self.term({(rest, monomial[1]): 1})
                        return self.normal(substitute(body, {over.name: value}))
        return None

    def _least_order(self, over: Range, monomial: Monomial) -> Polynomial:
        """Of the orders in which nested sums may be taken, the one with the least result."""
        inner, body = self.unsummed(monomial, over.free | {over.name})
        if not inner or len(inner) >= _MAX_EXCHANGED + 1:
            return self._nested([over], {monomial: 1})
        orders = (
            order
            for order in permutations([over, *inner])
            if not any(b.name in a.free for k, a in enumerate(order) for b in order[k + 1 :])
        )
        return min((self._nested(list(order), body) for order in orders), key=sorted)

    def _nested(self, ranges: list[Range], p: Polynomial) -> Polynomial:
        for over in reversed(ranges):

            def close(monomial: Monomial, over: Range = over) -> Polynomial:
                if monomial == UNIT and (length := self._length(over)) is not None:
                    return length
                return self._closed("sum", over, {monomial: 1})

            p = self.spread(p, lambda a, name=over.name: name in self.atoms[a].term.free, close)  # type: ignore[misc]
        return p

    def _length(self, over: Range) -> Polynomial | None:
        if over.condition != ABSENT or any(e.has("absent", "infinity") for e in over[1:3]):
            return None
        return total((minus(self.normal(over.high), self.normal(over.low)), ONE))

    def _multiplied(self, over: Range, p: Polynomial) -> Polynomial:
        c, powers = self.split(p)
        steady = tuple([x for x in powers if over.name not in self.atoms[x[0]].term.free])
        factor, length = scaled(self.monomial(steady), c), self._length(over)
        parts = []
        if factor != ONE:
            parts.append(self.power(factor, length or self._closed("sum", over, ONE)))
        for atom, exponent in powers:
            term = self.atoms[atom].term
            if (atom, exponent) in steady:
                continue
            if term.op == "exp":
                parts.append(
                    self.exp(scaled(self.summed(over, self.normal(term.args[0])), exponent))
                )
                continue
            base = term.args[0] if term.op == "pow" else term
            if over.name not in base.free and self.is_plainly_nonnegative(self.normal(base)):
                count = scaled(self.summed(over, self.normal(term.args[1])), exponent)
                parts.append(self.power(self.normal(base), count))
                continue
            whole = exponent if exponent % 1 == 0 or self.atoms[atom].is_nonnegative else 1
            rest, body, peeled = self._aligned(over, self.of(atom, Fraction(exponent) / whole))
            factors = [self.raised(value, sign) for sign, value in peeled]
            factors += [self._closed("prod", rest, body)] if rest else []
            parts.append(self.power(self.product(factors), constant(whole)))
        return self.product(parts)

    def _aligned(
        self, over: Range, p: Polynomial
    ) -> tuple[Range | None, Polynomial, list[tuple[int, Polynomial]]]:
        """A range from 1 to n, with what is left to add (1) or take away (-1) at its ends."""
        if not self.shifts:
            return over, p, []
        body = self.term(p)
        index = over.variable

        def at(value: Term) -> Polynomial:
            return self.normal(substitute(body, {over.name: value}))

        try:
            if over.condition.op == "except" and over.name not in over.condition.free:
                left_out, low = (self.normal(end) for end in (over.condition.args[0], over.low))
                if over.low != ABSENT and as_number(minus(left_out, low)) in (0, 1):
                    after = over._replace(low=self.term(total((left_out, ONE))), condition=ABSENT)
                    rest, shifted, peeled = self._aligned(after, p)
                    return rest, shifted, peeled + [(1, at(over.low))] * (left_out != low)
                whole, shifted, peeled = self._aligned(over._replace(condition=ABSENT), p)
                return whole, shifted, [*peeled, (-1, at(over.condition.args[0]))]
            if over.condition != ABSENT or ABSENT in over[1:3] or over.low.has("infinity"):
                return over, p, []
            if (turned := self._reversed(over, body)) is not None:
                return self._aligned(*turned)
            shift = min(self._offsets(body, index), default=0)
            ends = [total((self.normal(end), constant(shift))) for end in over[1:3]]
            first, last = (end.get(UNIT, 0) for end in ends)
            last = 0 if over.high.has("infinity") else last
            if first % 1 or last % 1 or max(first, -first, last, -last) > _MAX_PEELED:
                return over, p, []
            start, stop = ({m: c for m, c in end.items() if m != UNIT} for end in ends)
            peeled = [
                (sign * side, at(self.term(total((end, constant(k - shift))))))
                for end, offset, side in ((stop, last, 1), (start, first - 1, -1))
                for sign, k in _between(int(offset))
            ]
            rest = Range(over.name, self.term(total((start, ONE))), self.term(stop), ABSENT)
            return None if start == stop else rest, at(Term("add", (index, num(-shift)))), peeled
        except Undefined:
            return over, p, []

    def _reversed(self, over: Range, body: Term) -> tuple[Range, Polynomial] | None:
        """A sum in which every name has the index n - k is taken over that index instead."""
        index = self.normal(over.variable)
        arguments = (a for node in body.walk() if node.op == "name" for a in node.args)
        forms = [self.normal(a) for a in arguments if over.name in a.free]
        mirrors = [self.term(total((form, index))) for form in forms]
        if not forms or over.high.has("infinity") or any(over.name in m.free for m in mirrors):
            return None
        mirror = self.normal(mirrors[0])
        if not any(map(self.is_integer, (mirror, minus(mirror, self.normal(over.high))))):
            return None
        low, high, turned = (
            self.term(minus(mirror, self.normal(term)))
            for term in (over.high, over.low, over.variable)
        )
        return over._replace(low=low, high=high), self.normal(substitute(body, {over.name: turned}))

    def _offsets(self, body: Term, index: Term) -> Iterator[int]:
        """The c of each argument `index + c`."""
        for node in body.walk():
            for argument in node.args if node.op == "name" else node.args[: node.op == "pow"]:
                if argument.free == index.free:
                    offset = as_number(minus(self.normal(argument), self.normal(index)))
                    if offset is not None and offset % 1 == 0:
                        yield int(offset)


def _between(offset: int) -> list[tuple[int, int]]:
    """The terms by which a sum up to n + offset differs from the sum up to n, with their signs."""
    return [(1, k) for k in range(1, offset + 1)] + [(-1, k) for k in range(offset + 1, 1)]


def _is_closed(node: Term) -> bool:
    return node.op == "bind" and node.args[1].value.startswith("#")
