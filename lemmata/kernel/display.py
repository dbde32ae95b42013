"""Points and values as text."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from flint import acb, arb, ctx, fmpq

from ..core import Term, rewrite, substitute, sym
from ..core.context import base_name
from ..core.latex import to_latex
from .couplings import TILT
from .instance import COLUMN, ROW, argument
from .matrices import Matrix
from .numbers import NoValue, Value, ball, settle
from .problem import Point, Problem

_DIGITS = 12
_MAX_DIGITS = 60
_SHORT_BITS = 40
_HOW_SHARED = {
    ("extreme", -1): ", and one falls as the other rises",
    ("mirrored", 1): ", up to a random sign",
    ("rotated", 1): ", each taking the value after the other's",
    ("rotated", -1): ", each taking the value before the other's",
}

_PLACES = {ROW.value: "r", COLUMN.value: "c", "#i": "i", "#j": "j"}


def show_value(value: Value, digits: int = _DIGITS) -> str:
    value = settle(value)
    if type(value) is fmpq and value.height_bits() <= _SHORT_BITS:
        return str(value)
    if type(value) is acb:
        real, imaginary = (show_value(part, digits) for part in (value.real, value.imag))
        factor = f"({imaginary.lstrip('-')})" if "/" in imaginary else imaginary.lstrip("-")
        text = "i" if factor == "1" else f"{factor}i"
        if real == "0":
            return f"-{text}" if imaginary[0] == "-" else text
        return f"{real} {'-' if imaginary[0] == '-' else '+'} {text}"
    with ctx.workprec(4 * digits + 16):
        value = ball(value)
        if value.contains(0):
            return f"0 ± {arb(abs(value).upper()).str(2, radius=False)}"
        mantissa, mark, exponent = str(value.str(digits, radius=False)).partition("e")
    return f"{mantissa}...{mark}{exponent}"


def show_exactly(value: Value) -> str:
    """A coordinate of a point, which a reader must be able to type back in."""
    return str(value) if type(value) is fmpq else show_value(value, 30)


def show_side(values: Sequence[Value], others: Sequence[Value], shape: Matrix, bits: int) -> str:
    """One side of a failed claim, with enough digits to tell it from the other."""
    texts = []
    for value, other in zip(values, others, strict=True):
        digits, differ = _DIGITS, bool(value - other != 0)
        while differ and digits < _MAX_DIGITS and _looks_equal(value, other, digits):
            digits += _DIGITS
        texts.append(show_value(value, digits))
        if differ and _looks_equal(value, other, digits):
            with ctx.workprec(bits):
                texts[-1] += f" (the other side + {show_value(value - other, 4)})"
    return texts[0] if len(texts) == 1 else _array(texts, shape.columns)


def _looks_equal(one: Value, other: Value, digits: int) -> bool:
    with ctx.workprec(4 * digits + 16):
        return bool(abs(ball(one - other)) < abs(ball(one)) * arb(10) ** (2 - digits))


def _array(texts: Sequence[str], columns: int) -> str:
    if columns == 1:
        return f"[{', '.join(texts)}]"
    return _array([_array(texts[k : k + columns], 1) for k in range(0, len(texts), columns)], 1)


def show_point(problem: Problem, point: Point, omitted: Collection[str] = ()) -> dict[str, str]:
    """The point in the claim's own symbols; an array is shown whole if every entry is in use."""
    values = {name: fmpq(k) for name, k in problem.grounder.fixed.items()} | point.values
    for name, term in problem.solved.items():
        with suppress(NoValue):
            values[name] = problem.value(term, point.values)
    groups: dict[str, dict[tuple[int, ...], str]] = {}
    for name, value in values.items():
        if name in omitted:
            continue
        base, subscripts = problem.grounder.entries.get(name, (name, ()))
        groups.setdefault(base, {})[subscripts] = show_exactly(value)
    shown: dict[str, str] = {}
    for base, entries in groups.items():
        if base.startswith("~chance "):
            continue
        if base.startswith("~"):
            shown |= _show_arbitrary(problem, point, base, entries)
        else:
            shown |= _show_entries(base, entries)
    for base, k in problem.instance.steady_from.items():
        shown[f"{base}_{{>{k}}}"] = groups.get(base, {}).get((k,), "any")
    for name, body in problem.instance.functions.items():
        letters = {argument(k).value: sym(letter) for k, letter in enumerate("tuvw")}
        used = ", ".join(v.value for k, v in letters.items() if k in body.free) or "t"
        entry = "".join(_PLACES[k.value] for k in (ROW, COLUMN) if k.value in body.free)
        plain = rewrite(substitute(body, letters), _with_plain_index)
        shown[f"{name}({used})" + f"_{{{entry}}}" * bool(entry)] = to_latex(plain)
    return shown | _show_dependence(problem)


def _with_plain_index(node: Term) -> Term:
    return sym(_PLACES[node.value]) if node.op == "sym" and node.value in _PLACES else node


def _show_entries(base: str, entries: dict[tuple[int, ...], str]) -> dict[str, str]:
    places = sorted(entries)
    last = places[-1]
    is_whole = len(last) in (1, 2) and places[0] == (1,) * len(last) and len(places) > 1
    if is_whole and len(places) == last[0] * (last[1] if len(last) == 2 else 1):
        texts = [entries[place] for place in places]
        if len(last) == 2 and last[1] == 1:
            texts = [f"[{text}]" for text in texts]
        return {base: _array(texts, last[1] if len(last) == 2 else 1)}
    return {
        f"{base}_{{{','.join(map(str, place))}}}" if place else base: entries[place]
        for place in places
    }


def _show_arbitrary(
    problem: Problem, point: Point, base: str, entries: dict[tuple[int, ...], str]
) -> dict[str, str]:
    if not any(base[1:].split("[")[0] == law.value for law in problem.context.laws.values()):
        return {base[1:]: entries[min(entries)]}  # a named variable outside every expectation
    randomness = problem.grounder.randomness
    # Dependence refers to the values by their place, so equal ones then stay apart.
    is_joint = randomness.is_tilted or any(
        len(s.variables) > 1 for s in randomness.sources.values()
    )
    chances: dict[tuple[str, int], Value] = {}
    for k, weight in enumerate(randomness.weights, 1):
        texts = [text for place, text in sorted(entries.items()) if place[0] == k] or ["any value"]
        key = texts[0] if len(texts) == 1 else _array(texts, 1), k * is_joint
        chances[key] = chances.get(key, 0) + problem.value(problem.resolve(weight), point.values)
    outcomes = (f"{text} with chance {show_exactly(p)}" for (text, _), p in chances.items())
    return {base[1:]: ", ".join(outcomes)}


def _show_dependence(problem: Problem) -> dict[str, str]:
    randomness, coupling = problem.grounder.randomness, problem.instance.coupling
    sources = randomness.sources.values()
    if randomness.is_tilted:
        kind = "independent in pairs only: " if len(coupling.scores) > 2 else ""
        weight = f"1 {'+' if coupling.dependence > 0 else '-'} {TILT}"
        scores = " and ".join(member.shown for member in randomness.tilted)
        return {
            "dependence": f"{kind}the independent law, weighted by {weight} times the product of "
            f"{scores}, each less its mean m and divided by max(m, 1 - m)"
        }
    if len({variable for source in sources for variable in source.variables}) < 2:
        return {}
    tied = [
        f"{', '.join(map(to_latex, source.variables))} share one source of randomness"
        + (
            ", with the correlation -1/2"
            if coupling.style == "rotated" and source.law == "normal"
            else _HOW_SHARED.get((coupling.style, coupling.dependence), "")
        )
        for source in sources
        if len(source.variables) > 1
    ]
    drawn = {base_name(variable) for variable in problem.context.laws}
    is_assumed = any(drawn <= set(map(base_name, group)) for group in problem.context.independent)
    return (
        {} if is_assumed and not tied else {"dependence": "; ".join(dict.fromkeys(tied)) or "none"}
    )
