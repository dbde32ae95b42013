r"""What follows `\in`, as the conditions that it puts on the element."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import pairwise

from ...core import INFINITY, ONE, ZERO, Term, apply
from .dots import DOTS, fingerprint
from .grammar import Grammar
from .spellings import RELATION_SIGNS

_NUMBERS = {"R": "reals", "C": "complexes", "Z": "integers", "N": "naturals"}
_SIGN_MARKS = {
    "+": "gt", "++": "gt", ">0": "gt", r"\ge0": "ge", "-": "lt", "--": "lt", "<0": "lt",
    r"\le0": "le", "*": "ne", r"\ne0": "ne", "0+": "ge", "+0": "ge", "*+": "gt", "+*": "gt",
}  # fmt: skip


def membership(p: Grammar, element: Term) -> Term:
    """The condition that `element` is in the set that begins here."""
    facts = _set(p, element)
    if p.accept(r"\setminus"):
        excluded = _set(p, element)
        if len(excluded) == 1 and excluded[0].args[1].op == "set":
            facts += [apply("ne", element, value) for value in excluded[0].args[1].args]
        else:
            facts.append(apply("not", _all(excluded)))
    if p.accept(r"\cup"):
        other = _all(_set(p, element))
        if other == apply("in", element, apply("set", 0)) and facts[0].args[1].op == "naturals":
            return facts[0]
        return apply("or", _all(facts), other)
    return _all(facts)


def _all(facts: list[Term]) -> Term:
    return facts[0] if len(facts) == 1 else apply("and", *facts)


def _set(p: Grammar, element: Term) -> list[Term]:
    if p.next.text in ("(", "[", r"\{"):
        where = _bracketed_set(p)
        if p.next.text != "^":
            return [apply("in", element, where)]
        sizes = _sizes(p.script())
        entry = _entry(element, len(sizes))
        return [apply("in", element, apply("reals", *sizes)), apply("in", entry, where)]
    token = p.take()
    letter = re.fullmatch(r"\\math(?:bb|bf|cal|rm)\{(\w+)\}|([RCZNS])", token.text)
    name = (letter[1] or letter[2]) if letter else token.text
    name = "R" if name == "Re" else name
    name += p.take().text if (name, p.next.text) in (("S", "O"), ("G", "L")) else ""
    below, above = p.scripts()
    if name in ("M", "GL", "Mat") and (below or p.next.text == "(") and not above:
        return _matrices(p, element, below, invertible=name == "GL")
    if name == r"\Delta" and (size := below or above):
        return _simplex(element, size.whole())
    gram = apply("marked", element, value=r"\top") * element
    if name in ("O", "SO") and p.next.text == "(":
        n = p.group().whole()
        facts = [apply("in", element, apply("reals", n, n)), apply("eq", gram, Term("identity"))]
        return facts + [apply("gt", apply("det", element), ZERO)] * (name == "SO")
    is_small = re.search(
        r"(?<![A-Za-z])(\\[a-z]+|[a-z])\}*$", str((element.args or (element,))[0].value)
    )
    if name == "S" and is_small and above and not below and above.texts[-2:] == ["-", "1"]:
        return [
            apply("in", element, apply("reals", above.part(0, -2).whole())),
            apply("eq", gram, 1),
        ]
    if name not in _NUMBERS and name != "S":
        raise p.error("cannot read this set", (token.start, token.end))
    mark, sizes = "", []
    for script in filter(None, (below, above)):
        typed = "".join(script.texts)
        if script is below or typed in _SIGN_MARKS:
            mark += typed
        else:
            sizes = _sizes(script)
    if name == "S":
        is_vector = is_small and not mark  # on a sphere, whose size is in doubt
        if len(sizes) != 1 or mark not in ("", "+", "++") or is_vector:
            raise p.error("cannot read this set", (token.start, p.end))
        facts = [apply("in", element, apply("reals", *sizes * 2))]
        if mark:
            return [*facts, apply("succ" if mark == "++" else "succeq", element, ZERO)]
        return [*facts, apply("eq", element, apply("marked", element, value=r"\top"))]
    entry = _entry(element, len(sizes))
    if sizes and name in "ZN":
        facts = [
            apply("in", element, apply("reals", *sizes)),
            apply("in", entry, Term(_NUMBERS[name])),
        ]
    else:
        facts = [apply("in", element, apply(_NUMBERS[name], *sizes))]
    if name == "R" and below and mark in ("+", "-"):
        facts.append(apply("ge" if mark == "+" else "le", entry, ZERO))  # strict is ++ or ^+
    elif mark in _SIGN_MARKS:
        facts.append(apply(_SIGN_MARKS[mark], entry, ZERO))
    elif below and below.next.text in (r"\ge", ">"):
        facts.append(apply(RELATION_SIGNS[below.next.text], entry, below.part(1).whole()))
    elif (name, mark) == ("N", "1"):
        facts.append(apply("ge", entry, ONE))
    elif mark and (name, mark) != ("N", "0"):
        raise p.error("cannot read this set", (token.start, p.end))
    return facts


def _matrices(p: Grammar, element: Term, below: Grammar | None, *, invertible: bool) -> list[Term]:
    r"""`M_n(\mathbb{R})`, `M_{m,n}(\mathbb{C})` and `GL(n, \mathbb{R})`."""
    parts = below.split(",", r"\times") if below else []
    parts += p.group().split(",") if p.next.text == "(" else []
    field = re.fullmatch(r"\\math(?:bb|bf)\{([RC])\}", "".join(parts[-1].texts))
    sizes = [part.whole() for part in (parts[:-1] if field else parts)]
    if len(sizes) not in (1, 2):
        raise p.error("cannot read this set", parts[0].span)
    where = apply(_NUMBERS[field[1] if field else "R"], sizes[0], sizes[-1])
    return [apply("in", element, where)] + [apply("ne", apply("det", element), ZERO)] * invertible


def _sizes(script: Grammar) -> list[Term]:
    return [part.whole() for part in script.split(r"\times")]


def _entry(array: Term, dimensions: int) -> Term:
    letters = [k for k in "ijklab" if k not in array.free][:dimensions]
    return apply("index", array, *(Term("sym", (), k) for k in letters)) if letters else array


def _simplex(element: Term, size: Term) -> list[Term]:
    if size.op == "add" and size.args[1:] == (-ONE,):
        size = size.args[0]  # the simplex of n probabilities has n - 1 dimensions
    entry = _entry(element, 1)
    total = apply("sum", entry, entry.args[1], ONE, size)
    shape = apply("in", element, apply("reals", size))
    return [shape, apply("ge", entry, ZERO), apply("eq", total, ONE)]


def _bracketed_set(p: Grammar) -> Term:
    opening = p.next
    inside = p.group(any_closing=opening.text != r"\{")
    ends = opening.text + p.tokens[p.position - 1].text
    if opening.text == r"\{":
        if inside.accept(r"\pm"):
            size = inside.whole()
            return apply("set", -size, size)
        return enumerated(inside, inside.listed()).at((opening.start, p.end))
    bounds = inside.listed()
    if ends == "[]" and len(bounds) == 1:
        return p.node("range", (ONE, *bounds), opening.start)
    if len(bounds) != 2 or ends[1:] not in (")", "]") or DOTS in bounds:
        raise p.error("cannot read this interval", (opening.start, p.end))
    return p.node("interval", bounds, opening.start, ends)


def _step(first: Term, second: Term) -> Fraction | None:
    """By how much the second exceeds the first, as from `m - 1` to `m - 2`."""
    before, after = (fingerprint(term, {}) for term in (first, second))
    return None if before is None or after is None or before.denominator > 1 else after - before


def enumerated(p: Grammar, elements: list[Term]) -> Term:
    """A finite set, or the range that `1, 2, \\dots, n` stands for."""
    if DOTS not in elements:
        return apply("set", *elements)
    cut = elements.index(DOTS)
    head, tail = elements[:cut], elements[cut + 1 :]
    if head[1:] and not tail and all(_step(a, b) == -1 for a, b in pairwise(head)):
        return apply("range", -INFINITY, head[0])
    steady = all(
        b == a + ONE or (a.op == b.op == "num" and b.value == a.value + 1) or (a, b) == (-ONE, ZERO)
        for a, b in pairwise(head)
    )
    fractional = any(a.op == "num" and a.value.denominator != 1 for a in head)
    if not head or not steady or fractional or DOTS in tail:
        raise p.error("only consecutive integers can be listed with dots", p.span)
    return apply("range", head[0], tail[-1] if tail else INFINITY)
