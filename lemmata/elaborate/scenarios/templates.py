"""The inequalities about two points that define a class of functions."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import ONE, ZERO, Term, apply, num
from ...core.scenario import POINT, Trait
from ...core.tree import substitute


def traits_of(relation: Term, x: Term, y: Term) -> list[Trait]:
    """What an inequality for all x and y says of a function; nothing if it is not recognised."""
    if relation.op != "le":
        return []
    parts = list(_summands(relation.args[1] - relation.args[0], {x.value, y.value}))
    bodies = [n.args[0] for n in relation.walk() if n.op == "slope"]
    bodies += [n.with_args((POINT, *n.args[1:])) for n in relation.walk() if n.op == "call"]
    if not bodies:
        return []
    return _matched(parts, bodies[0], x, y) or _matched(parts, bodies[0], y, x)


def _matched(parts: list[tuple[int, Term, Term]], f: Term, x: Term, y: Term) -> list[Trait]:
    def value(point: Term, order: int = 0) -> Term:
        if order:
            return apply("slope", f, point, value=order)
        return f.with_args((point, *f.args[1:])) if f.op == "call" else ZERO

    names = {x: "x", y: "y"} | {value(p, k): f"{n}{k}" for p, n in ((x, "x"), (y, "y"))
                                for k in range(3)}  # fmt: skip
    found: dict[str, tuple[int, Term]] = {}
    for sign, size, core in parts:
        turn, shape = _shape(core, names)
        if shape in found:
            return []
        found[shape] = sign * turn, size
    signs = {shape: sign for shape, (sign, _) in found.items()}
    sizes = {shape: size for shape, (_, size) in found.items()}
    for order in range(3):
        for power in ("", "^2"):
            change, step = f"|x{order}-y{order}|{power}", f"|x-y|{power}"
            if signs == {change: -1, step: 1} and sizes[change] == ONE:
                constant = sizes[step]
                if power:
                    is_square = constant.op == "pow" and constant.args[1] == num(2)
                    constant = constant.args[0] if is_square else apply("sqrt", constant)
                return lipschitz(f, order, constant)
    if signs == {"<x-y,x1-y1>": 1, "|x1-y1|^2": -1} and sizes["<x-y,x1-y1>"] == ONE:
        size = sizes["|x1-y1|^2"]
        inverse = size.args[1] if size.op == "div" and size.args[0] == ONE else 1 / size
        return [Trait("lower", f, ZERO), *lipschitz(f, 1, inverse)]
    sign, size = found.pop("|x-y|^2", (0, ZERO))
    signs.pop("|x-y|^2", None)
    if any(factor != ONE for _, factor in found.values()):
        return []
    for side in (1, -1):
        constant = size if sign != side else -size
        if signs == {"y0": side, "x0": -side, "<x-y,x1>": side}:
            constant = 2 * constant if sign else ZERO
        elif signs != {"<x-y,x1-y1>": side}:
            continue
        return [Trait("lower" if side > 0 else "upper", f, constant), _differentiable(f)]
    return []


def proxy_of(relation: Term, rate: str) -> tuple[Term, tuple[Term, ...], Term] | None:
    """From `E[exp(λ X) | F] <= exp(λ^2 v / 2)` for all λ: X, what is given, and v."""
    mean, bound = relation.args[:2]
    if mean.op == "log":
        mean, bound = mean.args[0], apply("exp", bound)
    if (relation.op, mean.op, bound.op) != ("le", "expect", "exp") or mean.args[0].op != "exp":
        return None
    exponent, growth = mean.args[0].args[0], bound.args[0]
    if (_degree(exponent, rate), _degree(growth, rate)) != (1, 2) or exponent.op != "mul":
        return None
    rest = [factor for factor in exponent.args if factor.value != rate]
    if len(rest) != 1 or rate in rest[0].free:
        return None
    return rest[0], mean.args[1:], 2 * substitute(growth, {rate: ONE})


def _degree(term: Term, name: str) -> int | None:
    """Of a monomial in the symbol."""
    if name not in term.free or term.op == "sym":
        return int(name in term.free)
    parts = [degree for part in term.args if (degree := _degree(part, name)) is not None]
    if len(parts) < len(term.args):
        return None
    if term.op == "pow" and term.args[1] == num(2):
        return 2 * parts[0]
    return sum(parts) if term.op == "mul" else parts[0] - parts[1] if term.op == "div" else None


def _differentiable(f: Term) -> Trait:
    return Trait("differentiable", f)


def lipschitz(f: Term, order: int, constant: Term) -> list[Trait]:
    """The derivative of this order is Lipschitz."""
    if order == 1:
        return [Trait("upper", f, constant), Trait("lower", f, -constant), _differentiable(f)]
    if order == 2:
        return [Trait("hessian", f, constant), _differentiable(f)]
    return [Trait("lipschitz", f, constant)]


def _summands(term: Term, points: set[str]) -> Iterator[tuple[int, Term, Term]]:
    """The sign, the constant factor and the rest of each."""
    if term.op in ("add", "neg"):
        turn = 1 if term.op == "add" else -1
        yield from ((turn * s, k, c) for a in term.args for s, k, c in _summands(a, points))
        return
    fixed = [a for a in term.args if a.free.isdisjoint(points)]
    moving = [a for a in term.args if a not in fixed]
    if term.op == "mul" and fixed and moving:
        factor = fixed[0] if len(fixed) == 1 else apply("mul", *fixed)
        for sign, size, core in _summands(
            apply("mul", *moving) if moving[1:] else moving[0], points
        ):
            yield sign, factor if size == ONE else factor * size, core
    elif term != ZERO:
        yield 1, ONE, term


def _shape(core: Term, names: dict[Term, str]) -> tuple[int, str]:
    """A name such as "<x-y,x1>", and the sign by which the term differs from it."""

    def vector(term: Term) -> tuple[int, str]:
        if term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg":
            a, b = names.get(term.args[0], "?"), names.get(term.args[1].args[0], "?")
            return (1, f"{a}-{b}") if a < b else (-1, f"{b}-{a}")
        return 1, names.get(term, "?")

    if core.op == "pow" and core.args[1] == num(2):
        return 1, _shape(core.args[0], names)[1] + "^2"
    if core.op == "abs" or (core.op == "norm" and core.value == "2"):
        return 1, f"|{vector(core.args[0])[1]}|"
    if core.op in ("inner", "mul") and len(core.args) == 2:
        plain = (a.args[0] if a.op in ("transpose", "marked") else a for a in core.args)
        (s, a), (t, b) = map(vector, plain)
        return s * t, f"<{min(a, b)},{max(a, b)}>"
    return vector(core)
