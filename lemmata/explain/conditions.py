"""Assumptions that an author may have left out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from ..core import ONE, PI, ZERO, Term, apply, sym
from ..core.context import INDEXED_BINDERS, Context

_RESTRICTING = ("log", "sqrt", "pow", "abs", "gamma", "zeta", "root", "factorial", "digamma", "arg")


def scalar_conditions(context: Context) -> Iterator[Term]:
    """Conditions on the scalar symbols, which a sample of points can judge."""
    statement = context.statement
    sequences = {n.args[0].value for n in statement.walk() if n.op == "index"}
    random = {name for variable in context.laws for name in variable.free}
    other = sequences | random | context.shapes.keys()
    letters = [sym(name) for name in sorted(statement.free - other)][:8]
    inner = [n.args[0] for n in statement.walk() if n.op in _RESTRICTING]
    inner = [u for u in inner if u.free and u.free <= {x.value for x in letters}]
    for x in dict.fromkeys((*letters, *inner[:8])):
        is_complex = not x.free.isdisjoint(context.complexes) or (
            x.has("const") and context.is_complex
        )
        part = apply("re", x) if is_complex else x
        if x.value in context.integers:  # an upper bound would all but pin it
            yield from (apply("ge", x, k) for k in range(6))
            continue
        for op, bound in (("ge", 0), ("gt", 0), ("le", 0), ("ge", 1), ("gt", 1), ("ge", 2)):
            yield apply(op, part, bound)
        yield from (apply("le", apply("abs", x), ONE), apply("lt", apply("abs", x), ONE))
        yield apply("ne", x, ZERO)
        if is_complex:
            height = apply("im", x)
            yield from (apply("gt", height, ZERO), apply("ne", height, ZERO))
            yield from (apply("le", height, PI), apply("gt", height, -PI))
            yield apply("lt", apply("abs", height), PI)
        else:
            yield from (apply("le", x, ONE), apply("gt", x, -ONE), apply("ge", x, ONE / 2))
            yield from (apply("ge", x, k) for k in (3, -ONE / 2))
        yield apply("lt", apply("abs", part), PI / 2)
        if x.op == "sym":
            yield from (apply("in", x, Term(name)) for name in ("integers", "naturals"))
    reals = [x for x in letters if x.value not in context.complexes][:5]
    for x, y in permutations(reals, 2):
        yield from (apply("le", x, y), apply("lt", x, y))
        yield apply("lt", apply("abs", x), apply("abs", y))
    for x, y in combinations(reals, 2):
        yield from (apply("ne", x, y), apply("lt", x * y, ONE), apply("ge", x * y, ZERO))
    complexes = [x for x in letters if x.value in context.complexes]
    for z, x in ((z, x) for z in complexes for x in reals):
        yield apply("lt", apply("abs", z), x)


def structural_conditions(context: Context) -> Iterator[Term]:
    """Conditions that random points do not meet, so that each needs a search of its own."""
    statement = context.statement
    used = {name: shape for name, shape in context.shapes.items() if name in statement.free}
    squares = [
        sym(name) for name, shape in used.items() if len(shape) == 2 and len(set(shape)) == 1
    ]
    yield from (apply("eq", a, apply("transpose", a)) for a in squares)
    yield from (apply("succ", a, ZERO) for a in squares)
    yield from (apply("eq", a * b, b * a) for a, b in combinations(squares, 2))
    for name, shape in used.items():
        if len(shape) == 2:
            yield apply("eq", apply("transpose", sym(name)) * sym(name), Term("identity"))
    variables = [variable for variable in context.laws if variable.op == "sym"]
    yield from (apply("independent", x, y) for x, y in combinations(variables, 2))
    for binder in dict.fromkeys(n for n in statement.walk() if n.op in INDEXED_BINDERS):
        body, k, low, high = binder.args[:4]
        for entry in dict.fromkeys(
            n for n in body.walk() if n.op == "index" and n.args[1:] == (k,)
        ):
            yield apply("ge", entry, ZERO)
            if (low.free | high.free) <= statement.free:
                yield apply("eq", apply("sum", entry, k, low, high), ONE)
