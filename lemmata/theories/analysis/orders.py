r"""`\lesssim`, `\asymp`, `\Theta`, `\Omega` and absolute constants.

One explicit constant proves such a bound. Only a path along which the ratio diverges refutes it.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product as choices

from ...core import INFINITY, ONE, PI, Term, apply, num, sym
from ...core.translation import Case, Translation, Untranslatable
from .._wording import (
    APPLIED,
    Wording,
    affine,
    called,
    factors_of,
    mapped,
    mentions,
    name_of,
    product,
    require,
    split,
    swapped,
    terms_of,
    total,
    value_of,
)

Bound = tuple[Term, Term]
"""The first is at most a constant times the second."""

ALONG_PATHS = "the ratio along paths"
_CONSTANT = 16
_MOST_LETTERS = 4
_TIME = sym(r"\mathrm{time}")


def translate(wording: Wording) -> list[Translation]:
    constants = {
        name_of(c)
        for c in wording.subjects(
            "constant", "absolute universal numerical positive sufficiently large enough"
        )
    }
    wording.take(lambda c: c.op == "gt" and name_of(c.args[0]) in constants and c.args[1] == num(0))
    wording.expand_definitions(lambda c: name_of(c.args[0]))
    bounds = _bounds(wording.goal, constants)
    # Used anywhere else, the letter is a number or a function of the author's.
    others = (*(side for pair in bounds for side in pair), *wording.conditions)
    letters = {r"\Theta", r"\Omega"} & wording.goal.free
    recurrence = (c for c in wording.conditions if c.args and c.args[0].op == "apply")
    require(not any(letters & tree.free for tree in {*others} - {*recurrence}))
    bounds = _with_moments(wording, bounds)
    bounds, is_exact = _with_recurrence(wording, bounds)
    kept = wording.without(constants)
    signed = (
        bounds if wording.goal.op == "eq" else [(_above_zero(a), _above_zero(b)) for a, b in bounds]
    )
    if any(c.op == "tends" for c in kept):
        cases = tuple(Case(apply("eq", small, apply("big_o", large))) for small, large in signed)
        return [Translation("orders of growth", kept, cases, cases if is_exact else ())]
    require(not any(tree.has("big_o", "little_o") for pair in bounds for tree in pair))
    general = tuple(Case(apply("le", small, _CONSTANT * large), kept) for small, large in bounds)
    ends = (n.args[3] for pair in bounds for side in pair for n in side.walk() if n.op == "sum")
    letters = set[str]().union(*(side.free for pair in bounds for side in pair))
    whole = {k for k in letters if k in wording.counts}.union(*(end.free for end in ends))
    counts = [apply("ge", sym(k), 1) for k in sorted(whole & letters)]
    try:
        models = tuple(case for bound in signed for case in _along_paths(bound, [*kept, *counts]))
    except Untranslatable:
        models = ()
    return [
        Translation(ALONG_PATHS, (), general, models, provisos=tuple(map(wording.show, counts)))
    ]


def _above_zero(side: Term) -> Term:
    """`O` bounds the size, but a negative number is below any multiple of a positive one."""
    may_be_negative = side.has("neg", "log", "sin", "cos")
    return (side + apply("abs", side)) / 2 if may_be_negative else side


def _bounds(goal: Term, constants: set[str | None]) -> list[Bound]:
    require(len(goal.args) == 2)
    left, right = goal.args
    sign = goal.value if goal.op == "relation" else goal.op
    if goal.op == "eq" and right.op in APPLIED and len(right.args) == 2:
        sign, right = right.args[0].value, right.args[1]
    elif goal.op == "eq" and right.op == "mul" and right.args[0].value in (r"\Theta", r"\Omega"):
        require(len(right.args) == 2)
        sign, right = right.args[0].value, right.args[1]
    elif goal.op == "eq" and right.op == "big_o":
        sign, right = r"\lesssim", right.args[0]
    elif goal.op in ("le", "lt", "ge", "gt"):
        own, rest = split(list(factors_of(right)), lambda f: name_of(f) in constants)
        require(len(own) == 1)
        sign, right = r"\lesssim" if goal.op in ("le", "lt") else r"\gtrsim", product(rest)
    require(not mentions(left + right, constants))
    above, below = (left, right), (right, left)
    found = {r"\lesssim": [above], r"\gtrsim": [below], r"\Omega": [below]}
    found |= {r"\asymp": [above, below], r"\Theta": [above, below]}
    require(sign in found)
    return found[sign]


def _with_moments(wording: Wording, bounds: list[Bound]) -> list[Bound]:
    """The absolute moments of a centred normal variable, in closed form."""
    for law in wording.take(lambda c: c.op == "sim" and c.args[1].value == "normal"):
        variable, (mean, variance) = law.args[0], law.args[1].args
        require(mean == num(0))

        def rule(node: Term, variable: Term = variable, variance: Term = variance) -> Term | None:
            inner = node.args[0] if node.op == "expect" and len(node.args) == 1 else node
            if inner is node or inner.op != "pow" or inner.args[0] != apply("bars", variable):
                require(node != variable)
                return None
            order = inner.args[1]
            gamma = apply("gamma", (order + 1) / 2)
            return (2 * variance) ** (order / 2) * gamma / apply("sqrt", PI)

        bounds = [(mapped(small, rule), mapped(large, rule)) for small, large in bounds]
        wording.without({name_of(variable)})
    return bounds


def _with_recurrence(wording: Wording, bounds: list[Bound]) -> tuple[list[Bound], bool]:
    """The master theorem: T(n) = a T(n / b) + n^k log^j n fixes the order of a positive T."""
    found = wording.take(
        lambda c: c.op in ("eq", "le") and c.args[0].op == "apply" and c.args[0].args[1].op == "sym"
        and c.args[0].args[0] in c.args[1].walk()
    )  # fmt: skip
    if not found:
        return bounds, True
    require(len(found) == 1 and len(found[0].args[0].args) == 2)
    (head, size), is_exact = found[0].args[0].args, found[0].op == "eq"
    calls, costs = split(terms_of(found[0].args[1]), lambda term: head in term.walk())
    counts, shares = [], set()
    for term in calls:
        inner, others = split(list(factors_of(term)), lambda f: f.op == "apply")
        require(len(inner) == 1 and inner[0].args[0] == head)
        part = inner[0].args[1]
        share, rest = affine(part.args[0] if part.op in ("floor", "ceil") else part, size)
        require(rest == num(0))
        counts.append(value_of(product(others)) or Fraction(0))
        shares.add(value_of(share) or Fraction(1))
    require(len(shares) == 1 and min(counts) > 0 and sum(counts) >= 1 and 0 < min(shares) < 1)
    require(costs)
    is_exact &= not any(cost.op == "big_o" for cost in costs)
    a, b = sum(counts, Fraction()), 1 / min(shares)
    k, j = max(_growth(cost, size) for cost in costs)
    excess = a**k.denominator - b**k.numerator
    logarithm = apply("log", size)
    critical = next((num(m) for m in range(9) if b**m == a), None)
    power = (critical or apply("log", num(a)) / apply("log", num(b))) if excess > 0 else num(k)
    logs = 0 if excess > 0 else j + (excess == 0)
    order = product([size**power, *[logarithm] * logs])
    for start in wording.take(lambda c: c.op == "eq" and c.args[0].op == "apply"):
        require(start.args[0].args[0] == head and (value_of(start.args[1]) or 0) >= 0)
        require(value_of(start.args[1]) is not None)
    wording.take(lambda c: c.op in ("ge", "gt") and c.args[0] == size and c.args[1].op == "num")
    wording.without({head.value})
    wording.conditions += (
        [] if any(c.op == "tends" for c in wording.conditions) else [apply("tends", size, INFINITY)]
    )
    value = called(head, size)
    require(all(value in pair[: 1 + is_exact] for pair in bounds))
    return [(swapped(s, {value: order}), swapped(t, {value: order})) for s, t in bounds], is_exact


def _growth(cost: Term, size: Term) -> tuple[Fraction, int]:
    """The k and j of a positive multiple of n^k log^j n."""
    if cost.op == "big_o" or (cost.op in APPLIED and cost.args[0].value == r"\Theta"):
        return _growth(cost.args[-1], size)
    k, j = Fraction(0), 0
    for factor in factors_of(cost):
        base, power = factor.args if factor.op == "pow" else (factor, ONE)
        base, power = (base.args[0], power / 2) if base.op == "sqrt" else (base, power)
        exponent = value_of(power) or Fraction(-1)
        require(exponent > 0)
        if base == size:
            k += exponent
        elif base == apply("log", size) and exponent.denominator == 1:
            j += int(exponent)
        else:
            require((value_of(base) or 0) > 0)
    return k, j


def _along_paths(bound: Bound, conditions: list[Term]) -> Iterator[Case]:
    """Each letter rests, or runs to an end of its range at one of two speeds."""
    whole = apply("tuple", *bound)
    require(not whole.has("sub", "apply", "application", "norm", "expect", "marked", "inner"))
    letters = sorted(whole.free - {"e", r"\pi"})
    require(0 < len(letters) <= _MOST_LETTERS)
    ranges = {letter: _range(sym(letter), conditions) for letter in letters}
    orders = [c for c in conditions if len(c.free) > 1]
    require(
        all(c.op in ("le", "lt", "ge", "gt") and {a.op for a in c.args} == {"sym"} for c in orders)
    )
    require(all(c.free <= set(letters) for c in conditions))
    speeds = (1, 2) if 1 < len(letters) < 4 else (1,)
    options = [list(_courses(*ranges[letter], speeds)) for letter in letters]
    for chosen in choices(*options):
        path = dict(zip(letters, chosen, strict=True))
        moving = [speed for _, _, speed in chosen if speed]
        if 1 not in moving or not all(_holds_at_last(c, path) for c in orders):
            continue
        values = {sym(letter): course[0] for letter, course in path.items()}
        small, large = (swapped(side, values) for side in bound)
        at = tuple((letter, course[1]) for letter, course in path.items())
        limit = apply("tends", _TIME, INFINITY)
        yield Case(apply("eq", small, apply("big_o", large)), (limit,), at)


def _range(letter: Term, conditions: list[Term]) -> tuple[Fraction, Fraction | None]:
    """Only letters that are known not to be negative are followed."""
    lows, highs = [], []
    for condition in (c for c in conditions if c.free == letter.free):
        parts = condition.args
        if condition.op == "in" and parts[0] == letter:
            require(parts[1].op in ("interval", "naturals", "integers"))
            ends = [value_of(end) for end in parts[1].args] or [None, None]
            lows.append(Fraction(1) if parts[1].op == "naturals" else ends[0])
            highs.append(ends[1])
            continue
        require(condition.op in ("le", "lt", "ge", "gt") and letter in parts)
        other = value_of(parts[parts[0] == letter])
        require(other is not None)
        (highs if (condition.op[0] == "l") == (parts[0] == letter) else lows).append(other)
    low = max((end for end in lows if end is not None), default=Fraction(-1))
    high = min((end for end in highs if end is not None), default=None)
    is_whole = any(
        c.op == "in" and c.free == letter.free and not c.args[1].args for c in conditions
    )
    require(low >= 0 and (high is None or (low < high and not is_whole)))
    return max(low, Fraction(is_whole)), high


def _courses(
    low: Fraction, high: Fraction | None, speeds: tuple[int, ...]
) -> Iterator[tuple[Term, str, int]]:
    """A value, how it is shown, and its speed. A letter that is at least 1 may be a count."""
    rest = Fraction(int(low) + 2) if high is None else (low + high) / 2
    yield num(rest), str(rest), 0
    for speed in speeds:
        time, shown = (_TIME, "time") if speed == 1 else (_TIME**speed, f"time^{speed}")
        yield (
            (time, shown, speed)
            if high is None
            else (high - 1 / time, f"{high} - 1/{shown}", speed)
        )
        if low < 1:
            yield total([num(low), 1 / time]), f"{low} + 1/{shown}".removeprefix("0 + "), speed


def _holds_at_last(order: Term, path: dict[str, tuple[Term, str, int]]) -> bool:
    """Each course is a number plus or minus a power of the time, so one late time decides."""

    def late(course: Term) -> Fraction:
        plain = mapped(course, lambda n: n.args[0] * n.args[0] if n.op == "pow" else None)
        return value_of(plain, {_TIME.value: 10**40}) or Fraction(0)

    first, second = (late(path[side.value][0]) for side in order.args)
    small, large = (first, second) if order.op[0] == "l" else (second, first)
    return small < large or (small == large and order.op[1] == "e")
