"""Expectations: linearity, independence, the moments of named laws, and Stein's lemma."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from ...core import BINDERS, LAWS, Term, apply, rewrite, substitute, sym
from ...core.context import base_name, covers
from ..calculus import derivative
from .algebra import Form, GiveUp
from .domains import free_index, is_total
from .elementary import exp
from .signs import is_definite
from .sums import separate

if TYPE_CHECKING:
    from .case import Case

MAX_MOMENT = 24
_SMOOTH = frozenset(
    {"sym", "add", "mul", "neg", "div", "pow", "call", "exp", "sin", "cos", "erf", "atan"}
)
_POINT = sym("@point")
_EXISTS = r"\text{every expectation that linearity separates is finite}"
_STEIN = (
    r"\text{Stein's lemma: the function } g \text{ is differentiable and } \mathbb{E}|g'| < \infty"
)


def normalise(case: Case, term: Term) -> Form:
    case.methods["linearity of expectation"] = case.provisos[_EXISTS] = None
    left, right = case.form(term.args[0]), case.form(term.args[-1]).conjugate()
    if term.op == "expect":
        return _mean(case, left)
    return _mean(case, left * right) - _mean(case, left) * _mean(case, right)


def _mean(case: Case, body: Form) -> Form:
    parts = separate(case, body, case.random).items()
    means = (w * (_of_monomial(case, u) if u.free & case.random else u) for u, w in parts)
    return sum(means, case.zero)


def _variables(case: Case, term: Term) -> list[Term]:
    """The random variables in a term, in a fixed order."""
    if term.free.isdisjoint(case.random):
        return []
    if term.op in ("sym", "index") or term.op in BINDERS:
        return [term]
    return list(dict.fromkeys(v for part in term.args for v in _variables(case, part)))


def _is_simple(case: Case, variable: Term) -> bool:
    subscripts = variable.args[1:]
    named = variable.op in ("sym", "index") and base_name(variable) in case.random
    return named and all(k.free.isdisjoint(case.random) for k in subscripts)


def _of_monomial(case: Case, unit: Form) -> Form:
    for atom in unit.atoms:
        if atom.op == "sum" and atom.free & case.random and unit.degree(atom) > 0:
            return _under_sum(case, unit.split(atom)[0], atom.args[0], atom.value)
    variables = _variables(case, unit.term)
    if all(_is_simple(case, v) for v in variables):
        for rule in (_by_independence, _by_law):
            if (value := rule(case, unit, variables)) is not None:
                return value
    result = case.atom("expect", unit, free=unit.free - case.random)
    if is_definite(signs := case.sign(unit)):
        case.learn(result, signs)
    return result


def _under_sum(case: Case, factor: Form, body: Form, names: tuple[str, ...]) -> Form:
    if any(end.free & case.random for name in names for end in case.ranges[name]):
        raise GiveUp
    indices = {name: free_index(case) for name in names}
    term = apply("expect", factor.term * substitute(body.term, indices))
    for name, index in indices.items():
        term = apply("sum", term, index, *(end.term for end in case.ranges[name]))
    return case.form(term)


def _are_independent(case: Case, variables: list[Term]) -> bool:
    """Mutually, as long as entries of one sequence are different entries."""
    for declared in case.context.independent:
        whole_sequence = len(declared) == 1
        if all(
            covers(declared[0], v) if whole_sequence else _listed(case, v, declared)
            for v in variables
        ):
            return True
    return False


def _listed(case: Case, variable: Term, declared: tuple[Term, ...]) -> bool:
    return any(case.form(variable) == case.form(member) for member in declared)


def _same_entry(case: Case, left: Term, right: Term) -> Form:
    if left.args[:1] != right.args[:1] or len(left.args) != len(right.args) or not left.args:
        return case.zero
    pairs = zip(left.args[1:], right.args[1:], strict=True)
    return math.prod((case.truth(Term("eq", pair)) for pair in pairs), start=case.one)


def _by_independence(case: Case, unit: Form, variables: list[Term]) -> Form | None:
    if len(variables) < 2 or not _are_independent(case, variables):
        return None
    constant, factors = case.factors(unit)
    for variable in variables:
        own = [(f, k) for f, k in factors if variable in _variables(case, f.term)]
        if any(_variables(case, f.term) != [variable] for f, _ in own):
            continue
        part = math.prod((f**k for f, k in own), start=case.one)
        rest = math.prod((f**k for f, k in factors if (f, k) not in own), start=case.lift(constant))
        clashes = [
            (v, w) for v in variables if v != variable if (w := _same_entry(case, variable, v))
        ]
        case.methods["independence"] = None
        if not clashes:
            return _mean(case, part) * _mean(case, rest)
        (other, same), *_ = clashes
        merged = _replace(part.term, variable, other)
        if len(variables) == 2 and is_total(case, merged):
            together = _mean(case, case.form(merged) * rest)
            return same * together + (1 - same) * _mean(case, part) * _mean(case, rest)
    return None


def _replace(term: Term, old: Term, new: Term) -> Term:
    return rewrite(term, lambda node: new if node == old else node)


def _law(case: Case, variable: Term) -> tuple[str, list[Term]]:
    """The name and parameters of a law that is given outright, or an empty name."""
    declared = [d for d in case.context.laws if base_name(d) == base_name(variable)]
    exact = [d for d in declared if not d.free - case.random and _listed(case, variable, (d,))]
    if not exact and not (len(declared) == 1 and covers(declared[0], variable)):
        return "", []
    pattern = (exact or declared)[0]
    law = case.context.laws[pattern]
    if law.value not in LAWS or law.free & case.random:
        return "", []
    pairs = zip(pattern.args[1:], variable.args[1:], strict=True)
    letters = {letter.value: value for letter, value in pairs if letter.op == "sym"}
    return law.value, [substitute(parameter, letters) for parameter in law.args]


def _by_law(case: Case, unit: Form, variables: list[Term]) -> Form | None:
    if unit.term.has("expect") or (len(variables) > 1 and not _are_independent(case, variables)):
        return None
    for variable in variables:
        name, parameters = _law(case, variable)
        atom = case.form(variable).atom
        clash = any(_same_entry(case, variable, v) for v in variables if v != variable)
        if not name or atom is None or clash:
            continue
        degree = unit.degree(atom)
        if degree <= MAX_MOMENT and unit == atom.form**degree:
            case.methods["moments of the law"] = None
            return case.form(LAWS[name].moment(degree, *parameters))
        body = _replace((unit.split(atom)[0] if degree else unit).term, variable, _POINT)
        if name in ("bernoulli", "rademacher"):
            whole = _replace(unit.term, variable, _POINT)
            average = LAWS[name].average(partial(_at, whole), _POINT, *parameters)
            if is_total(case, average):
                return _mean(case, case.form(average))
        elif name == "poisson" and degree:
            shifted = parameters[0] * _at(body, variable + 1)
            if is_total(case, shifted):
                case.methods["the Chen-Stein identity"] = None
                return _mean(case, case.form(shifted))
        elif name == "normal":
            value = _stein if degree else _generating_function
            if (result := value(case, body, variable, *parameters)) is not None:
                return result
    return None


def _at(body: Term, point: Term) -> Term:
    return substitute(body, {_POINT.value: point})


def _is_smooth(case: Case, body: Term) -> bool:
    """At every real point: what is known of the variable itself holds only almost surely."""
    moving = [node for node in body.walk() if _POINT.value in node.free]
    exponents = (node.args[1] for node in moving if node.op == "pow")
    is_analytic = all(node.op in _SMOOTH for node in moving) and is_total(case, body)
    return is_analytic and all(k.op == "num" and k.value.denominator == 1 for k in exponents)


def _stein(case: Case, body: Term, variable: Term, mean: Term, variance: Term) -> Form | None:
    """E[X g(X)] = mean E[g(X)] + variance E[g'(X)], where that lowers the degree in X."""
    if not _is_smooth(case, body):
        return None
    value, slope = (case.form(_at(g, variable)) for g in (body, derivative(body, _POINT.value)))
    (atom,) = case.form(variable).atoms
    if slope.degree(atom) > value.degree(atom):
        return None
    case.methods["Stein's lemma"] = case.provisos[_STEIN] = None
    return _mean(case, case.form(mean) * value + case.form(variance) * slope)


def _generating_function(
    case: Case, body: Term, variable: Term, mean: Term, variance: Term
) -> Form | None:
    """E[exp(a X + b)] = exp(a mean + a^2 variance / 2 + b)."""
    unit, (atom,) = case.form(_at(body, variable)), case.form(variable).atoms
    constant, factors = case.factors(unit)
    exponents = [f.atom.args[0] * k for f, k in factors if f.atom and f.atom.op == "exp"]
    rate, rest = sum(exponents, case.zero).split(atom)
    if len(exponents) < len(factors) or (rate.free | rest.free) & case.random:
        return None
    case.methods["moments of the law"] = None
    return (
        exp(case, rate * case.form(mean) + rate * rate * case.form(variance) / 2 + rest) * constant
    )
