"""Derivatives, among definitions."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import ONE, ZERO, Term, apply, fresh, sym
from ...core.context import base_name
from ...core.latex import to_latex
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.derivatives import QUOTIENT
from ...syntax.names import LETTERS
from .. import conventions
from . import implicit
from .binders import stands_alone
from .facts import Definition, base_of, labelled

if TYPE_CHECKING:
    from .resolve import Resolver

LAYOUT = "the derivative of a number in a vector may be a column or a row"


def derivative(r: Resolver, raw: Term) -> Term:
    top, below = raw.args
    name = labelled(below) if below.op in ("sym", "sub") else ""
    if name in r.facts.definitions and name not in r.frame.held and name not in r.frame.values:
        return _through_definition(r, raw, name)
    if top.op == "apply" and (at_point := _at_namesake(r, raw)):
        return at_point
    variable = r.value(below)
    body = _differentiable(r, top, variable)
    moving = base_name(variable)
    if top.op == "apply" and moving not in body.free and any(not a.free for a in top.args[1:]):
        raise r.error(r"for a derivative at a point, write \left. ... \right|_{x=0}", raw)
    if moving is None:
        return _in_expression(r, raw, body, variable)
    if total := implicit.total_derivative(r, raw, body, variable):
        return total
    if raw.value == QUOTIENT and top.op in ("sym", "sub") and base_name(body) not in (None, moving):
        advice = rf"{to_latex(body)} := \dots"
        raise r.error(f"say how {to_latex(body)} depends on {to_latex(variable)}", raw, advice)
    entries = [n for n in body.walk() if n.op == "index" and n.args[0] == variable]
    if entries and not r.shapes.of(variable) and not stands_alone(body, moving):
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
    term = r.made("diff", (body, variable), raw)
    may_be_row = r.shapes.is_vector(variable) and not r.shapes.of(body) and raw.span
    if may_be_row and implicit.sign_of(r, raw) != r"\nabla" and r.reading.as_fallback(LAYOUT):
        return r.made("transpose", (term.at(None),), raw)
    return term


def _at_namesake(r: Resolver, raw: Term) -> Term | None:
    r"""`\nabla_x f(x_t)` is the gradient at x_t, though x itself is nowhere in it."""
    call, below = raw.args
    if below.op != "sym" or any(below in a.args[a.op == "sub" :] for a in call.walk()):
        return None
    places = [conventions.undecorated(base_of(a) or "") == below.value for a in call.args[1:]]
    if places.count(True) != 1 or below.value in r.value(call).free & r.shapes.arrays.keys():
        return None
    orders = tuple(order + here for order, here in zip(call.value, places, strict=True))
    return r.term(Term("apply", call.args, orders, raw.span))


def _hidden_dependents(r: Resolver, top: Term, body: Term, moving: str) -> list[str]:
    """The symbols that the author may well think of as functions of the variable."""
    facts = r.facts
    fixed = facts.constants | facts.random | facts.usage.sizes | facts.usage.subscripts
    names = set(body.free) - fixed - {moving} - set(r.frame.values)
    label = f"_{{{moving}}}"
    assumed = {labelled(n) for c in facts.conditions for n in c.term.walk() if n.op == "sub"}
    shown = {k for k in names if k + label in assumed and k not in facts.declared}
    if shown:  # the u beside a u_x
        return sorted(shown)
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
    names -= conventions.FIXED.among(names) | (facts.unrestricted if vanishes else set())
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
    is_in_entries = len(point) == 1 and all(variable.op == "sub" for variable in variables)
    if is_in_entries and r.shapes.is_vector(r.value(point[0])):
        whole = r.term(Term("apply", (head, *point), (len(variables),)))
        return r.made("index", (whole, *(r.value(v.args[1]) for v in variables)), raw)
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
    if len(vectors) != 1 or vectors[0].value not in conventions.PLACE:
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
    axes = [sym(k) for k in sorted(conventions.AXIS.among(candidates) - {"t", *r.shapes.arrays})]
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
