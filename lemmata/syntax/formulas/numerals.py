"""Numbers as they are typed, and the 1 that is the sign of an indicator."""

from __future__ import annotations

import re
from fractions import Fraction

from ...core import Term, num
from . import relations, sets
from .cursor import group_end
from .grammar import Grammar
from .limits import MAX_DIGITS
from .tokens import DIGIT, WIDE


def digits(p: Grammar) -> str:
    found = p.take().text
    while p.next.kind == DIGIT and p.next.start == p.end:
        found += p.take().text
    return found


def number(p: Grammar) -> Term:
    start = p.next.start
    typed = digits(p)
    while _at_thousands(p):
        p.move_to(p.position + 3 * (p.next.text == "{"))
        typed += digits(p)
    if p.next.text == "." and p.peek(1).kind == DIGIT and "." not in typed:
        typed += digits(p)
    if repeating := _repeating(p, typed, start):
        return repeating
    if len(typed) > MAX_DIGITS or typed == ".":
        raise p.error(f"a number may have {MAX_DIGITS:,} digits at most", (start, p.end))
    if typed == "1" and (found := indicator(p, start)):
        return found
    value = Fraction(typed) if "." in typed else Fraction(int(typed))
    term = p.node("num", (), start, value)
    is_mixed = p.next.text == r"\frac" and not p.next.gap and _at_proper_fraction(p)
    if is_mixed or (p.next.start == p.end and p.next.text in ("e", "E", r"\frac")):
        return _continued_number(p, term, start, plain="." not in typed and typed != "1")
    return term


def _at_proper_fraction(p: Grammar) -> bool:
    typed = "".join(p.texts[p.position : p.position + 9])
    match = re.match(r"\\frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))", typed)
    return bool(match and int(match[1] or match[2]) < int(match[3] or match[4]))


def _repeating(p: Grammar, typed: str, start: int) -> Term | None:
    r"""The number `0.1\overline{6}`, of which `typed` has been taken."""
    rest = "".join(p.texts[p.position : p.position + 40])
    match = re.match(r"\\bar\{(\d+)\}" if "." in typed else r"\.\\bar\{(\d+)\}", rest)
    if not match or len(typed) > MAX_DIGITS:
        return None
    p.move_to(p.position + len(match[1]) + 3 + ("." not in typed))
    period = Fraction(int(match[1]), 10 ** len(match[1]) - 1)
    value = Fraction(typed) + period / 10 ** len(typed.partition(".")[2])
    return p.node("div", (num(value.numerator), num(value.denominator)), start)


def _at_thousands(p: Grammar) -> bool:
    """Whether a group of three digits follows, as in `1\\,000` and `1{,}000`."""
    comma = p.next.text == "{" and (p.peek(1).text, p.peek(2).text) == (",", "}")
    if not (comma or (p.next.gap and p.next.kind == DIGIT)):
        return False
    group = [p.peek(3 * comma + k) for k in range(4)]
    return [t.kind == DIGIT and not (k and t.gap) for k, t in enumerate(group)] == [1, 1, 1, 0]


def _continued_number(p: Grammar, number: Term, start: int, *, plain: bool) -> Term:
    """`1e-3` and `2\\frac12`, each of which could also be a product."""
    back = p.position
    if p.next.text == r"\frac":
        part = p.primary()
        values = [a.value for a in part.args if a.op == "num"]
        proper = part.op == "div" and len(values) == 2 and values[0] < values[1]
        doubt = "a number before a fraction may be a mixed number: write + or \\cdot"
        if not proper:
            return p.node("mul", (number, p.postfixed(part, start)), start)
        op = "add" if p.reading.other_way(doubt) else "mul"
        return p.node(op, (number, part), start)
    p.take()
    negative = p.next.text == "-"
    if p.next.text in ("+", "-") and p.next.start == p.end:
        p.take()
    if p.next.kind == DIGIT and p.next.start == p.end:
        power = digits(p)
        doubt = r"2e-1 may be 0.2 or 2e - 1: write \times 10^{-1}, or add spaces"
        if len(power) <= 3 and not (plain and p.reading.other_way(doubt)):
            scale = Fraction(10) ** (-int(power) if negative else int(power))
            return p.node("num", (), start, number.value * scale)
    p.move_to(back)
    return number


def indicator(p: Grammar, start: int) -> Term | None:
    """The condition after an indicator's sign, in brackets or as a subscript, if there is one."""
    back = p.position
    if p.next.text == "_":
        inside = p.script()
        if inside.tokens and group_end(inside.tokens, 0) == len(inside.tokens) > 1:
            inside = inside.group(any_closing=True)
    elif p.next.text in ("(", "[", r"\{") and p.next.gap != WIDE:
        inside = p.group()
    else:
        return None
    if inside.holds(relations.CONDITION_SIGNS):
        return p.node("indicator", (relations.event(inside),), start)
    after = p.position
    p.move_to(back)
    is_interval = p.peek(1).text == "{" and p.peek(2).text in ("(", "[") and inside.holds(",")
    if p.next.text == "_" and is_interval and p.peek(after - back).text == "(":
        where = p.script()
        member = sets.membership(where, p.group().whole())
        where.finish()
        return p.node("indicator", (member,), start)
    return None
