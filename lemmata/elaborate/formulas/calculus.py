"""Bound variables and derivatives, among definitions."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import INFINITY, ONE, ZERO, Term, apply, fresh, sym
from ...core.context import INDEXED_BINDERS, base_name
from ...core.latex import to_latex
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.derivatives import QUOTIENT
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.nodes import MAYBE, MEMBER
from ...syntax.names import LETTERS
from .facts import Definition, base_of, labelled

if TYPE_CHECKING:
    from .resolve import Resolver

COUNTS = frozenset("nNmMKdDT")
_CONSTANT_LETTERS = frozenset("bcCkmn")


def binder(r: Resolver, raw: Term) -> Term:
    raw = _without_fixed_index(r, raw)
    variable, frame = raw.args[1], r.frame
    if variable.op not in ("sym", "sub"):
        raise r.error("this must be a symbol", variable if variable.span else raw)
    name = labelled(variable)
    if variable.op == "sub" and r.facts.naming.indices(
        base_of(variable) or "", variable, frame.indices
    ):
        raise r.error("an entry of a sequence cannot be a bound variable", variable)
    # What the parameters stand for must not be captured.
    incoming = {k for other, value in frame.values.items() if other != name for k in value.free}
    taken = incoming | raw.free | r.facts.usage.variables | r.facts.usage.counters
    own = fresh(name, taken) if name in incoming else name
    mark, densities = len(r.leaked), len(r.densities)
    scoped = _scoped(r, raw, name, own)
    if own in r.leaked[mark:] and not _captures(r, raw, own):
        own = fresh(name, taken | set(r.leaked[mark:]))
        scoped = _scoped(r, raw, name, own)
    r.leaked[mark:] = [k for k in r.leaked[mark:] if k != own]
    bounds = [UNKNOWN if a == UNKNOWN else r.value(a) for a in raw.args[2:4]]
    if raw.value == MEMBER and (_stands_alone(scoped[0], own) or bounds[1].free & r.facts.declared):
        advice = rf"{name} \in \{{1, \dots, n\}}"
        raise r.error(f"the members of this set are not known: write {advice} below the sum", raw)
    if UNKNOWN in bounds and raw.op == "integral":
        # Only a normal density shows that the whole line is meant.
        if sym(own) not in r.densities[densities:] or own in r.frame.formula.usage.variables:
            raise r.error("this integral needs its bounds", raw)
        bounds = [-INFINITY, INFINITY]
    if UNKNOWN in bounds:
        found = _range(r, raw, own, scoped[0], open_above=bounds[1] == UNKNOWN)
        bounds = [default if b is UNKNOWN else b for b, default in zip(bounds, found, strict=True)]
    parts = (scoped[0], r.made("sym", (), variable, own), *bounds, *scoped[1:])
    return r.made(raw.op, parts, raw, None if raw.op in INDEXED_BINDERS else raw.value)


def _scoped(r: Resolver, raw: Term, name: str, own: str) -> list[Term]:
    frame = r.frame
    counts = raw.op in (*INDEXED_BINDERS, "forall") or name in "ijklmn"
    indices = frame.indices | {name} if counts else frame.indices - {name}
    held = frame.held | {name} if raw.op == "subs" else frame.held
    inner = replace(frame, values={**frame.values, name: sym(own)}, indices=indices, held=held)
    with r.within(inner):
        body = r.condition(raw.args[0]) if raw.op == "forall" else r.value(raw.args[0])
        return [body, *map(r.condition, raw.args[4:])]


def _captures(r: Resolver, raw: Term, name: str) -> bool:
    r"""With `y := x^2`, `\int y dx` means the x inside y. Under a sum that is less sure."""
    if raw.op in ("limit", "subs"):
        return True
    if r.frame.expanding or name in r.facts.stated:
        return False
    doubt = (
        f"a definition uses {name}, which is also bound where it is used: make {name} its argument"
    )
    return (raw.op == "integral" and not raw.args[0].has("apply")) or r.reading.other_way(doubt)


def _without_fixed_index(r: Resolver, raw: Term) -> Term:
    r"""`\sum_{j \ne i}` sums over i too, unless i stands elsewhere in the formula."""
    inner = raw.args[0]
    if inner.op != raw.op or inner.value != MAYBE:
        return raw
    name, usage = inner.args[1].value, r.frame.formula.usage
    fixed = name in r.frame.values or name in usage.variables | usage.subscripts | usage.sizes
    if fixed or name not in inner.args[0].free | set("ijkl"):
        return raw.with_args((inner.args[0], *raw.args[1:4], *inner.args[4:]))
    return raw


def _range(r: Resolver, raw: Term, name: str, body: Term, *, open_above: bool) -> tuple[Term, Term]:
    """The bounds of a sum that names none: declared, or those that its sequences have elsewhere."""
    facts, letter = r.facts, raw.args[1].value
    if not isinstance(letter, str):
        raise r.error("name the index and its range below the sign", raw)
    if letter in facts.ranges:
        low, high = r.elsewhere(facts.ranges[letter].term, facts.ranges[letter]).args
        return low, high
    slots = [
        (node.args[0], position)
        for node in body.walk()
        if node.op == "index"
        for position, index in enumerate(node.args[1:])
        if index == sym(name)
    ]
    for array, position in slots:
        if (shape := r.shapes.of(array)) and shape[position % 2] != UNKNOWN:
            return ONE, shape[position % 2]
    keys = [
        *((array.value, position) for array, position in slots),
        *[letter] * (not _stands_alone(body, name)),
    ]
    for key in keys:
        if key in facts.usage.extents:
            low, high = facts.usage.extents[key]
            return r.elsewhere(low), r.elsewhere(high)
    # Any range will do, unless the formula may be speaking of its length or its ends.
    counted = COUNTS & (facts.usage.variables | facts.usage.sizes | facts.usage.subscripts)
    if open_above and (counted or not slots or _stands_alone(body, name) or letter == "n"):
        advice = rf"{letter} \in \{{1, \dots, {min(counted & set('nN') or counted or 'n')}\}}"
        raise r.error(f"the range of {letter} is not given", raw, advice)
    return ONE, sym("n")


def _stands_alone(term: Term, name: str) -> bool:
    if term.op in ("index", "indicator") or name not in term.free:
        return False
    parts = list(term.args) if term.op != "call" else [a for a in term.args if a.op != "sym"]
    if term.op in INDEXED_BINDERS:
        parts = [term.args[0], *term.args[2:4]]
    return term.op == "sym" or any(_stands_alone(a, name) for a in parts)


def derivative(r: Resolver, raw: Term) -> Term:
    top, below = raw.args
    name = labelled(below) if below.op in ("sym", "sub") else ""
    if name in r.facts.definitions and name not in r.frame.held and name not in r.frame.values:
        return _through_definition(r, raw, name)
    variable = r.value(below)
    body = _differentiable(r, top, variable)
    moving = base_name(variable)
    if moving is None:
        return _in_expression(r, raw, body, variable)
    if raw.value == QUOTIENT and top.op in ("sym", "sub") and base_name(body) not in (None, moving):
        advice = rf"{to_latex(body)} := \dots"
        raise r.error(f"say how {to_latex(body)} depends on {to_latex(variable)}", raw, advice)
    entries = [n for n in body.walk() if n.op == "index" and n.args[0] == variable]
    if entries and not r.shapes.of(variable) and not _stands_alone(body, moving):
        raise r.error(f"the entries of {moving} are used", raw, rf"{moving} \in \mathbb{{R}}^n")
    for formula in r.facts.conditions:
        equation = formula.term
        if equation.op != "eq" or equation.args[0].op != "sym":
            continue
        other = equation.args[0].value
        if other != moving and other in body.free and moving in equation.args[1].free:
            raise r.error(f"{other} depends on {moving}: define it with := instead of =", raw)
    if name in r.frame.values and variable.op != "sym":
        raise r.error("cannot differentiate with respect to a parameter that is set", raw)
    if name not in r.frame.held and (hidden := _hidden_dependents(r, top, body, moving)):
        message = f"say how {hidden[-1]} depends on {moving}, or that it is a constant"
        raise r.error(message, raw, rf"{hidden[-1]} := \dots")
    return r.made("diff", (body, variable), raw)


def _hidden_dependents(r: Resolver, top: Term, body: Term, moving: str) -> list[str]:
    """The symbols that the author may well think of as functions of the variable."""
    facts = r.facts
    fixed = facts.constants | facts.random | facts.usage.sizes | facts.usage.subscripts
    names = set(body.free) - fixed - {moving} - set(r.frame.values)
    estimates = sorted(name for name in names if name.startswith(r"\hat") and name[5:-1] in names)
    draws = (term for term in (*(c.term for c in facts.conditions), *r.implied) if term.op == "sim")
    if moving in body.free.union(*(d.free for d in draws if d.args[0].free & body.free)):
        # A chain rule shows in a result that has a symbol which the operand lacks.
        foreign = facts.stated - body.free - set(facts.definitions) - {"e", r"\pi"}
        return estimates if foreign and f"{{{moving}}}" not in "".join(estimates) else []
    if moving != "t":  # anything may depend on time
        names -= {name for name in facts.declared if name[1:] in LETTERS}
        names -= {"w", "x"} if top.op != "sym" and moving in ("a", "b", "w") else set()
    vanishes = ZERO in r.frame.formula.term.args
    if moving == "x":
        # In x, as in a table of integrals, most letters are parameters.
        alone = top.op == "sym" and not vanishes
        functions = "fyzJLUYZ" + "gu" * facts.stated.isdisjoint("abc")
        names = {name for name in names if len(name) > 1 or name in functions or alone}
    names -= _CONSTANT_LETTERS | (facts.unrestricted if vanishes else set())
    return estimates or sorted(names)


def _differentiable(r: Resolver, top: Term, variable: Term) -> Term:
    """In `df/dx`, f may stand without its arguments."""
    name = top.value if top.op == "sym" and top.value not in r.frame.values else ""
    if r.facts.functions.get(name) == 1:
        return r.made("call", (variable.at(None),), top, (name, (0,)))
    for definition in r.facts.definitions.get(name, ())[-1:]:
        if definition.parameters and not definition.indices:
            own = tuple(map(sym, definition.parameters))
            lone = len(own) == 1 and base_name(variable) not in r.facts.usage.variables - {
                variable.value
            }
            known = base_name(variable) in {*definition.parameters, *definition.body.term.free}
            return r.expand(definition, (variable.at(None),) if lone and not known else own, top)
    return r.value(top)


def _through_definition(r: Resolver, raw: Term, name: str) -> Term:
    """With `z := wx + b`, dL/dz keeps z whole, differentiates, and only then sets it."""
    value = r.value(raw.args[1])
    _declare_like(r, name, value)
    with r.within(replace(r.frame, held=r.frame.held | {name})):
        slope = derivative(r, raw)
    if name not in slope.args[0].free:
        raise r.error(f"this is not written in terms of {name}", raw)
    r.leaked[:] = [k for k in r.leaked if k != name]
    return r.made("subs", (slope.at(None), sym(name), value), raw)


def _declare_like(r: Resolver, name: str, value: Term) -> None:
    if (shape := r.shapes.of(value)) and name not in r.shapes.arrays:
        r.shapes.declare(name, shape[:1] if shape[1] == ONE else shape)
        r.implied.append(apply("in", sym(name), apply("reals", *r.shapes.arrays[name])))


def _in_expression(r: Resolver, raw: Term, body: Term, variable: Term) -> Term:
    r"""A derivative in `\sigma^2` or `\log \sigma`, by the chain rule."""
    if len(variable.free) != 1 or r.shapes.of(variable) or variable.has("index"):
        raise r.error("a derivative must be taken with respect to one symbol", raw)
    inner = sym(min(variable.free))
    return r.made("div", (apply("diff", body, inner), apply("diff", variable, inner)), raw)


def derivative_of(
    r: Resolver,
    definition: Definition,
    indices: tuple[Term, ...],
    arguments: tuple[Term, ...],
    raw: Term,
) -> Term:
    """A defined function at its arguments, differentiated as often as `raw.value` says."""
    varied = any(
        n.op == "diff" and n.args[1].free & set(definition.parameters)
        for n in definition.body.term.walk()
    )
    if not (any(raw.value) or varied):
        return r.expand(definition, (*indices, *arguments), raw)
    if direct := _differentiated_in_place(r, definition, indices, arguments, raw):
        return direct
    taken = r.facts.usage.variables.union(
        r.shapes.arrays, *(a.free for a in (*indices, *arguments))
    )
    dummies = []
    for parameter, argument in zip(definition.parameters, arguments, strict=True):
        dummies.append(sym(fresh(parameter, taken)))
        taken.add(dummies[-1].value)
        _declare_like(r, dummies[-1].value, argument)
    term = r.expand(definition, (*indices, *dummies), raw).at(None)
    for dummy, order in zip(dummies, raw.value, strict=True):
        for _ in range(order):
            term = apply("diff", term, dummy)
    for dummy, argument in zip(dummies, arguments, strict=True):
        term = apply("subs", term, dummy, argument)
    return term.at(r.span(raw))


def _differentiated_in_place(
    r: Resolver,
    definition: Definition,
    indices: tuple[Term, ...],
    arguments: tuple[Term, ...],
    raw: Term,
) -> Term | None:
    """No dummy is needed if the arguments are symbols that the definition does not know."""
    names = {a.value for a in arguments if a.op == "sym"}
    if len(names) < len(arguments) or any(index.free & names for index in indices):
        return None
    mark = len(r.leaked)
    term = r.expand(definition, (*indices, *arguments), raw).at(None)
    for argument, order in zip(arguments, raw.value, strict=True):
        for _ in range(order):
            term = apply("diff", term, argument.at(None))
    return term.at(r.span(raw)) if names.isdisjoint(r.leaked[mark:]) else None


def slope(r: Resolver, raw: Term) -> Term:
    r"""`\frac{\partial f}{\partial x}(a, b)`: x names one of f's arguments."""
    head, variables, point = raw.args[0], raw.args[1 : 1 + raw.value], raw.args[1 + raw.value :]
    definitions = [d for d in r.facts.definitions.get(head.value, ()) if d.parameters]
    slots = tuple(map(sym, definitions[-1].parameters)) if definitions else point
    if len(point) == 1 and (
        not definitions or variables[0].free.isdisjoint(definitions[-1].body.term.free)
    ):
        slots = variables[:1]
    if not set(variables) <= set(slots) or len(slots) != len(point):
        if not definitions:
            raise r.error("cannot tell which argument this derivative is taken in", raw)
        term = Term("apply", (head, *point), (0,) * len(point))
        for variable in variables:
            term = Term("diff", (term, variable), None, raw.span)
        return r.term(term)
    orders = tuple(variables.count(slot) for slot in slots)
    return r.term(Term("apply", (head, *point), orders, raw.span))


def gradient(r: Resolver, raw: Term) -> Term:
    r"""`\nabla f(x)` is taken in f's argument, and `\nabla (...)` in its only vector."""
    term = _gradient(r, raw)
    is_hessian = raw.value == 2 and r.shapes.of(term)
    return r.made("trace", (term.at(None),), raw) if is_hessian and _is_laplacian(r) else term


def _is_laplacian(r: Resolver) -> bool:
    return r.reading.as_fallback(r"\nabla^2 may be the Hessian or the Laplacian")


def second_gradient(r: Resolver, raw: Term) -> Term:
    r"""`\nabla_x^2`."""
    term = r.value(raw.args[0])
    return (
        r.made("trace", (term.at(None),), raw) if r.shapes.of(term) and _is_laplacian(r) else term
    )


def divergence(r: Resolver, raw: Term) -> Term:
    (field,) = r.values(raw)
    vectors = [sym(name) for name in field.free if r.shapes.is_vector(sym(name))]
    if len(vectors) != 1 or vectors[0].value.strip("}")[-1] not in "xr":
        raise r.error("a divergence needs a field in one declared vector, x or r", raw)
    return r.made("trace", (apply("diff", field, *vectors),), raw)


def _gradient(r: Resolver, raw: Term) -> Term:
    (body,) = raw.args
    if body.op == "apply" and body.value == (0,):
        return r.term(Term("apply", body.args, (raw.value,), raw.span))
    definitions = r.facts.definitions.get(body.value, ()) if body.op == "sym" else ()
    if definitions and len(definitions[-1].parameters) == 1:
        point = sym(definitions[-1].parameters[0])
        return r.term(Term("apply", (body, point), (raw.value,), raw.span))
    term = r.value(body)
    candidates = term.free & set(r.shapes.arrays) or term.free
    axes = [sym(name) for name in "xyz" if name in candidates - set(r.shapes.arrays)]
    if raw.value == 2 and len(axes) > 1 and not r.frame.formula.term.has("matrix"):
        bends = (apply("diff", apply("diff", without_spans(term), x), x) for x in axes)
        return r.made("add", tuple(bends), raw)
    is_radial = candidates - set(r.shapes.arrays) in ({"r"}, {r"\rho"})
    if len(candidates) != 1 or term.op == "sym" or is_radial:
        raise r.error(r"name the variable, as in \nabla_x", raw)
    for _ in range(raw.value):
        term = apply("diff", term, sym(min(candidates)))
    return term.at(r.span(raw))


def at_own_arguments(
    r: Resolver, raw: Term, name: str, along: tuple[str, ...] = (), order: int = 0
) -> Term | None:
    r"""In a differential equation, a function `u(x, t)` is written `u`, `u_{xx}` or `\ddot{u}`."""
    formula, names = r.frame.formula, _own_arguments(r, name)
    along = names * order if len(names) == 1 and order else along
    marked = any(other.endswith("'") or "dot{" in other for other in formula.usage.variables)
    subscripted = any(base == name for base, _ in formula.usage.uses)
    if not (marked or subscripted or formula.term.has("diff")) or r.frame.entry:
        return None
    if not names or (order and not along) or not set(along) <= set(names):
        return None
    orders = tuple(map(along.count, names))
    return r.term(Term("apply", (sym(name), *map(sym, names)), orders, raw.span))


def _own_arguments(r: Resolver, name: str) -> tuple[str, ...]:
    for definition in r.facts.definitions.get(name, ())[-1:]:
        return () if definition.indices else definition.parameters
    if r.facts.functions.get(name) != 1 or r.frame.formula.term.has("apply"):
        return ()
    usage = r.frame.formula.usage
    variables = usage.moving or usage.variables & {"x", "t"} or {"x"}
    return tuple(variables) if len(variables) == 1 else ()
