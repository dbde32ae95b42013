"""Terms that are written out one by one, of which one breaks the pattern of the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from ...core import Term, num
from ...syntax.formulas.printer import print_tree
from .flag import Flag, renaming
from .uses import Reading, letter_of

Linear = tuple[frozenset[tuple[Term, int]], int]
"""A whole number plus whole multiples of letters."""
_LISTS = ("add", "elided", "tuple", "application", "apply", "set", "matrix")
_SHORTEST = 4
"""In a shorter list, a repeated number breaks no pattern."""


def _linear(term: Term, sign: int = 1) -> tuple[Counter[Term], int] | None:
    if term.op == "num":
        return (Counter(), sign * int(term.value)) if term.value.denominator == 1 else None
    if term.op == "sym":
        return Counter({term: sign}), 0
    if term.op == "neg":
        return _linear(term.args[0], -sign)
    parts = [_linear(part, sign) for part in term.args] if term.op == "add" else [None]
    letters: Counter[Term] = Counter()
    for part in filter(None, parts):
        letters.update(part[0])
    return (letters, sum(part[1] for part in filter(None, parts))) if all(parts) else None


def _gap(first: Term, second: Term) -> Linear | None:
    found = _linear(Term("add", (second, -first)))
    return found and (frozenset(item for item in found[0].items() if item[1]), found[1])


def _slots(terms: tuple[Term, ...]) -> Iterator[tuple[Term, ...] | None]:
    """The places in which terms of one form differ; None if they are not of one form."""
    first = terms[0]
    if all(term == first for term in terms):
        return
    if all(map(_linear, terms)):
        yield terms
    elif all((t.op, len(t.args)) == (first.op, len(first.args)) for t in terms) and first.args:
        for parts in zip(*(term.args for term in terms), strict=True):
            yield from _slots(parts)
    else:
        yield None


def broken_dots(reading: Reading) -> Iterator[Flag]:
    r"""In `a_0 x^1 + a_1 x^2 + \dots + a_n x^n`, the index and the power count differently."""
    for node in reading.tree.walk():
        cut = node.args.index(Term("dots")) if Term("dots") in node.args else 0
        if cut < 2 or not node.args[cut + 1 :]:
            continue
        terms = (*node.args[cut - 2 : cut], node.args[cut + 1])
        found = list(_slots(tuple(t.args[0] if t.op == "neg" else t for t in terms)))
        slots = [slot for slot in found if slot]
        counts = [_steps_to_end(*slot) for slot in slots]
        known = [count for count in counts if count]
        if len(known) < max(len(found), 2) or len({letters for letters, _ in known}) != 1:
            continue
        if len({count for _, count in known}) == 2:
            first = slots[0]
            odd = next(slot for slot, count in zip(slots, known, strict=True) if count != known[0])
            runs = [
                f"{print_tree(a)}, {print_tree(b)}, ..., {print_tree(c)}"
                for a, b, c in (first, odd)
            ]
            reason = f"The dots fit no pattern: {runs[0]} and {runs[1]} are of different lengths."
            yield reading.flag(node, "broken pattern", reason)


def _steps_to_end(first: Term, second: Term, last: Term) -> Linear | None:
    step, rest = _gap(first, second), _gap(second, last)
    if not step or not rest or step[0] or abs(step[1]) != 1:
        return None
    return frozenset((letter, c * step[1]) for letter, c in rest[0]), rest[1] * step[1]


def _numbered(term: Term) -> dict[str, list[Term]]:
    """The numbers that are the subscripts of each letter."""
    found: dict[str, list[Term]] = {}
    for node in term.walk():
        if node.op == "sub" and len(node.args) == 2 and node.args[1].op == "num":
            found.setdefault(letter_of(node) or "", []).append(node.args[1])
    return found


def repeated_number(reading: Reading) -> Iterator[Flag]:
    r"""`b_0 + b_2 x + b_2 z + b_3 w`."""
    everywhere = _numbered(reading.tree)
    for node in reading.tree.walk() if everywhere else ():
        members = [m for m in map(_numbered, node.args if node.op in _LISTS else ()) if m]
        for letter in members[0] if members else ():
            numbers = [m[letter][0] for m in members if len(m.get(letter, ())) == 1]
            values = [number.value for number in numbers]
            if len(numbers) < max(_SHORTEST, sum(letter in member for member in members)):
                continue
            start, _ = Counter(value - k for k, value in enumerate(values)).most_common(1)[0]
            odd = [k for k, value in enumerate(values) if value != start + k]
            wanted = num(Fraction(start + odd[0])) if len(odd) == 1 else None
            is_missing = wanted and wanted.value >= 0 and wanted not in everywhere[letter]
            is_restart = odd == [len(values) - 1] and values[-1] == values[0]
            if wanted and is_missing and values.count(values[odd[0]]) == 2 and not is_restart:
                reason = (
                    f"The subscripts of {letter} run {', '.join(map(str, values))}:"
                    f" {values[odd[0]]} comes twice, and {wanted.value} is left out."
                )
                changes = renaming([numbers[odd[0]]], print_tree(wanted))
                yield reading.flag(node, "repeated subscript", reason, changes)


def twin_terms(reading: Reading) -> Iterator[Flag]:
    """`d_2 + d_2`, in a formula that has d_1 too and does not go on to collect the two."""
    for node in reading.tree.walk():
        if node.op != "add" or len(node.args) != 2 or node.args[0] != node.args[1]:
            continue
        twin = node.args[0]
        name = twin.args[0] if twin.op == "apply" else twin
        if name.op != "sub" or name.args[1].op != "num" or reading.statement.chain[1:]:
            continue
        siblings = {
            other.args[1]
            for other in reading.tree.walk()
            if other.op == "sub" and other.args[1].op == "num" and other != name
            if (other.args[0], other.args[2:]) == (name.args[0], name.args[2:])
        }
        if len(siblings) == 1:
            (number,) = siblings
            edited = node.args[number.value > name.args[1].value]
            place = (edited.args[0] if edited.op == "apply" else edited).args[1]
            reason = f"{print_tree(twin)} is added to itself, beside a like term numbered {number}."
            yield reading.flag(node, "twin terms", reason, renaming([place], str(number)))


RULES = (broken_dots, repeated_number, twin_terms)
