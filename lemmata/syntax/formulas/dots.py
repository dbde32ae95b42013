"""`1 + 2 + \\dots + n` as a sum. A pattern is accepted only if every one that fits agrees."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from ...core import INFINITY, ONE, Term, apply, num, sym
from .grammar import Grammar

DOTS, UNKNOWN = Term("dots"), Term("unknown")
_BINDERS = {"add": "sum", "mul": "prod", "max": "bigmax", "min": "bigmin"}
_MOST_PLACES, _MOST_NODES, _MOST_SHOWN = 4, 40, 8
Path = tuple[int, ...]


class _Pattern(NamedTuple):
    general: Term
    low: Term
    high: Term
    shown: int
    """How many of the terms before the dots it covers."""


def close_dots(p: Grammar, op: str, terms: list[Term], start: int) -> Term:
    """The sum, product, maximum or minimum of the terms, with any dots made into a binder."""
    if not any(term is DOTS for term in terms):
        return _closed(p, op, terms, start)
    return p.either(
        "elided", lambda: _closed(p, op, terms, start), lambda: p.node("elided", terms, start, op)
    )


def _closed(p: Grammar, op: str, terms: list[Term], start: int) -> Term:
    if terms.count(DOTS) > _MOST_SHOWN:
        raise p.error(r"there are too many dots here: write \sum or \prod", (start, p.end))
    while any(term is DOTS for term in terms):
        cut = terms.index(DOTS)
        head, tail = terms[:cut], terms[cut + 1 :]
        taken = {name for term in terms for name in term.free} | set(p.bound)
        k = next((sym(letter) for letter in "kjlmrs" if letter not in taken), sym("k''"))
        found = _only(_patterns(head, tail, k, op), k) if head else None
        if found is None and head and tail and tail[-1] is not DOTS and op != "max":
            # A falling pattern, such as n + (n - 1) + ... + 1, has its general term first.
            backward = _only(_patterns(tail[::-1], head[:1], k, op), k)
            whole = backward and backward.shown == len(tail) and _fits_down(backward, head, k)
            if backward and whole and (op != "mul" or not backward.general.has("sub")):
                found, tail = backward._replace(shown=len(head)), tail[-1:]
        if found is None:
            raise p.error(
                r"cannot tell what the dots stand for: write \sum or \prod", (start, p.end)
            )
        endless = tail[1:2] == [DOTS] and len(tail) == 2
        binder = apply(
            _BINDERS[op], found.general, k, found.low, INFINITY if endless else found.high
        )
        terms = [*head[: cut - found.shown], binder, *tail[1 + endless :]]
    if len(terms) == 1 and op in ("max", "min") and terms[0].op != _BINDERS[op]:
        return p.node("extreme", terms, start, op)
    return terms[0].at((start, p.end)) if len(terms) == 1 else p.node(op, terms, start)


def _fits_down(pattern: _Pattern, head: list[Term], k: Term) -> bool:
    top = fingerprint(pattern.high, {})
    return top is not None and all(
        fingerprint(term, {}) == fingerprint(pattern.general, {k.value: top - j})
        for j, term in enumerate(head)
    )


def _patterns(head: list[Term], tail: list[Term], k: Term, op: str) -> Iterator[_Pattern]:
    shown = head[-_MOST_SHOWN:]
    model = tail[0] if tail else shown[-1]
    if any(term is DOTS or len(_places(term)) > _MOST_NODES for term in (*shown, model)):
        return
    values = [fingerprint(term, {}) for term in shown]
    for general, last, high in _finite(model, shown[-1], k) if tail else _endless(model, k, op):
        position, count = fingerprint(last, {}), 0
        while position is not None and count < len(values):
            value = fingerprint(general, {k.value: position - count})
            if value is None or value != values[-1 - count]:
                break
            count += 1
        # One term fixes a pattern only if it is a subscript that moves, or nothing else is shown.
        enough = 3 if not tail else 1 if len(head) == 1 or _moves_subscript(general, k) else 2
        if count >= enough and position is not None:
            first = position - count + 1
            typed = (node for _, node in _places(shown[-count]) if fingerprint(node, {}) == first)
            low = next(typed, last - (count - 1)) if last.free else num(first)
            yield _Pattern(general, low.at(None), high, count)


def _moves_subscript(general: Term, k: Term) -> bool:
    return any(node.op == "sub" and k.value in node.free for node in general.walk())


def _finite(last: Term, previous: Term, k: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each general term that `last` may be a case of, with k at `previous` and at `last`."""
    places = [(path, node) for path, node in _places(last) if _is_linear(node)]
    earlier = [node for _, node in _places(previous) if _is_linear(node)]
    starts = dict.fromkeys([*map(num, range(_MOST_SHOWN)), *earlier])
    for high in dict.fromkeys(node for _, node in places if node.op != "num" or node.value > 2):
        paths = [path for path, node in places if node == high][:_MOST_PLACES]
        for size in range(len(paths), 0, -1):
            for chosen in combinations(paths, size):
                general = _replaced(last, dict.fromkeys(chosen, k))
                yield from ((general, start, high) for start in starts if start != high)


def _endless(last: Term, k: Term, op: str) -> Iterator[tuple[Term, Term, Term]]:
    """The same without a last term: each number in the latest one grows by a step or stays."""
    size = last.args[0] if last.op == "neg" else last
    numbers = [(path, int(n.value)) for path, n in _places(size) if n.op == "num" and _is_linear(n)]
    at = _MOST_SHOWN
    for steps in product((0, 1, 2), repeat=len(numbers)) if len(numbers) <= _MOST_PLACES else ():
        moving = [(path, n, step) for (path, n), step in zip(numbers, steps, strict=True) if step]
        if moving:
            at = moving[0][1] // moving[0][2]
            general = _replaced(size, {path: _line(s, n - s * at, k) for path, n, s in moving})
            yield (-general if last.op == "neg" else general), num(at), INFINITY
            if op == "add":
                sign = (-ONE) ** _line(1, (at + (last.op == "neg")) % 2, k)
                yield sign * general, num(at), INFINITY


def _line(slope: int, offset: int, k: Term) -> Term:
    term = k if slope == 1 else slope * k
    return term + offset if offset > 0 else term - (-offset) if offset else term


def _only(patterns: Iterator[_Pattern], k: Term) -> _Pattern | None:
    """The pattern that explains the most terms, unless another such one goes on differently."""
    found = [pattern for pattern in patterns if _continuation(pattern, k)]
    most = max((pattern.shown for pattern in found), default=0)
    best = [pattern for pattern in found if pattern.shown == most]
    if len({_continuation(pattern, k) for pattern in best}) != 1:
        return None
    return min(best, key=lambda pattern: (pattern.high.op != "sym", len(_places(pattern.general))))


def _continuation(pattern: _Pattern, k: Term) -> tuple[Fraction | None, ...]:
    low, high = fingerprint(pattern.low, {}), fingerprint(pattern.high, {})
    if low is None or high is None:
        return ()
    if not (pattern.low.free or pattern.high.free) and pattern.high != INFINITY and high <= low:
        return ()
    values = [fingerprint(pattern.general, {k.value: low + j}) for j in range(pattern.shown + 3)]
    return (None if pattern.high == INFINITY else high - low, *values)


def _is_linear(term: Term) -> bool:
    if term.op == "num":
        return bool(term.value.denominator == 1)
    scaled = term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num"
    return term.op == "sym" or (
        (scaled or term.op in ("add", "neg")) and all(map(_is_linear, term.args))
    )


def _places(term: Term, path: Path = ()) -> list[tuple[Path, Term]]:
    """Every node with the way to it. The name of a sequence or function is no place for k."""
    found = [(path, term)]
    for position, child in enumerate(term.args):
        if position or term.op not in ("sub", "apply"):
            found += _places(child, (*path, position))
    return found


def _replaced(term: Term, values: Mapping[Path, Term], path: Path = ()) -> Term:
    if path in values:
        return values[path]
    args = tuple(_replaced(a, values, (*path, k)) for k, a in enumerate(term.args))
    return Term(term.op, args, term.value)


def fingerprint(term: Term, at: Mapping[str, Fraction]) -> Fraction | None:
    """A fingerprint that respects arithmetic: letters and other operations get any value."""
    if term.op == "num":
        return Fraction(term.value)
    if term.op == "sym":
        return (
            at[term.value]
            if term.value in at
            else Fraction(23 + zlib.crc32(term.value.encode()) % 211)
        )
    found = [fingerprint(a, at) for a in term.args]
    values = [value for value in found if value is not None]
    if len(values) < len(found) or any(v.numerator.bit_length() > 20_000 for v in values):
        return None
    small = all(v.denominator == 1 and abs(v) < 1000 for v in values[term.op == "pow" :])
    match term.op, values:
        case "add", _:
            return sum(values, Fraction(0))
        case "mul", _:
            return math.prod(values, start=Fraction(1))
        case "neg", [a]:
            return -a
        case "div", [a, b]:
            return a / b if b else None
        case "pow", [a, b] if small and max(a.numerator, a.denominator).bit_length() < 200:
            return a ** int(b) if a or b >= 0 else None
        case "factorial", [a] if small:
            return Fraction(math.factorial(int(a))) if a >= 0 else None
        case "binomial", [a, b] if small and min(a, b) >= 0:
            return Fraction(math.comb(int(a), int(b)))
    label = "" if term.op in ("sub", "mul") else term.value
    return Fraction(zlib.crc32(f"{term.op}{label}{list(map(hash, values))}".encode()) + 1000)
