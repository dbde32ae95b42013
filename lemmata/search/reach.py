"""Claims whose truth turns on something that no instance of the search has."""

from __future__ import annotations

import math

from ..core import INFINITY, LAWS, ZERO, Term
from ..core.context import Context
from .hunt import Search

_MIN_FUNCTIONS = 3
_MIN_SIZE = 4
_OF_DIVISORS = ("EulerPhi", "DivisorCount", "DivisorSum", "MoebiusMu")
_ORDERS = ("lt", "le", "gt", "ge")
_LINEAR = ("add", "neg", "sum", "transpose")


def out_of_reach(search: Search) -> str | None:
    """Why it means too little that the search found no counterexample."""
    context = search.context
    working = [probe.problem for probe in search.probes if probe.valid]
    is_equation = context.statement.op == "eq"
    # Weak dependence breaks an equation, but a bound may need the strongest there is.
    if search.lacks_coupling and not (
        is_equation and any(problem.grounder.randomness.is_tilted for problem in working)
    ):
        return "Not every kind of dependence of these variables can be built. Are they independent?"
    functions = {tuple(problem.instance.functions.values()) for problem in working}
    if any(functions) and len(functions) < _MIN_FUNCTIONS:
        return "Too few of the functions tried could be shown to meet the assumptions."
    if _is_about_a_tail(context):
        return "Whether it is finite turns on a tail, and the search has only short tails."
    if _is_about_divisors(context.statement) and (search.probes[0].unbounded or context.sizes):
        return "Such a claim on divisors can first fail far beyond the integers that were tried."
    if context.statement.op in ("lt", "gt") and _averages_anything(context):
        return "Its sides may be equal for one function or law, which sampling would not meet."
    if _is_about_near_misses(search):
        return "It turns on how close whole numbers can come, and the closest may lie far out."
    if _only_avoids_zero(context):
        return "It fails only where a term is exactly zero, and sampled points would miss that."
    if _has_few_solutions(search):
        return "Few integers were found that meet its equations, and others may lie far out."
    if _needs_more_joint_laws(search):
        return "It turns on more of the joint law than can be searched. Are they independent?"
    if not is_equation and (name := _stuck_size(search)):
        return f"It could be computed only for small {name}, which says little about a bound."
    has_any_law = any(law.value not in LAWS for law in context.laws.values())
    tunable = [p for p in search.probes if p.problem.instance.coupling.free_weights]
    if has_any_law and not is_equation and tunable and not any(p.valid for p in tunable):
        return "No law with a rare large value could be found that meets the assumptions."
    return None


def _is_about_divisors(statement: Term) -> bool:
    """Whether it gives a fixed value to a gcd of powers, or a remainder by a varying number; or
    bounds a function of the divisors, which is extreme only at products of many primes."""
    if statement.op not in ("eq", "approx") and statement.has(*_OF_DIVISORS):
        return True
    if statement.op not in ("eq", "ne") or all(side.free for side in statement.args):
        return False
    return any(
        side.has("pow", "factorial") and side.op in ("gcd", "mod") and side.args[1].free
        for side in statement.args
    )


def _averages_anything(context: Context) -> bool:
    """Whether it has an integral of an arbitrary function, or an arbitrary law."""
    nodes = list(context.statement.walk())
    has_any_law = any(law.value not in LAWS for law in context.laws.values())
    is_of_any = has_any_law or any(node.op == "integral" and node.has("call") for node in nodes)
    return is_of_any and ZERO not in context.statement.args and INFINITY not in nodes


def _is_about_near_misses(search: Search) -> bool:
    """Whether it keeps terms in unbounded integers apart, as `|2^m - 3^n| > 3^n / 10000` does."""
    statement, unbounded = search.context.statement, search.probes[0].unbounded
    if not unbounded or not statement.free <= search.context.integers:
        return False
    if statement.op == "ne":
        return statement.has("floor", "ceil")
    larger = statement.args[statement.op in ("lt", "le")] if statement.op in _ORDERS else ZERO
    return len(unbounded) > 1 and larger.op == "abs" and larger.has("pow", "sqrt", "log", "const")


def _only_avoids_zero(context: Context) -> bool:
    """Whether it says that a complex number or an array, which has no sign, is never 0."""
    statement = context.statement
    if statement.op not in ("lt", "gt", "ne") or ZERO not in statement.args or not statement.free:
        return False
    side = statement.args[statement.args[0] == ZERO]
    is_size = statement.op == "ne" or side.op in ("abs", "norm")
    is_wide = not side.free.isdisjoint(context.complexes) or (
        side.has("pow", "mul") and side.op == "norm"
    )
    is_exponential = any(part.op == "exp" for part in (side, *side.args))
    return is_size and is_wide and not is_exponential and not side.free <= context.integers


def _has_few_solutions(search: Search) -> bool:
    """As for x^2 - 61 y^2 = 1, whose second solution has ten digits."""
    problem, unbounded = search.probes[0].problem, search.probes[0].unbounded
    equations = [c for c in problem.conditions if c.op == "eq" and c.free <= problem.integers]
    points = {repr(point.values) for probe in search.probes for point, _ in probe.valid}
    return any(len(c.free.intersection(unbounded)) > 1 for c in equations) and len(points) < 12


def _needs_more_joint_laws(search: Search) -> bool:
    """A bound is tried at the extremes of one covariance, of two coins, and of arbitrary laws
    that are wholly free. Any other dependence is only sampled."""
    context = search.context
    if not search.has_free_dependence:
        return False
    is_of_covariances = _order(context.statement, context) <= 2
    models = [probe.problem.grounder.randomness for probe in search.probes if probe.valid]
    if context.statement.op == "eq":
        return not is_of_covariances and not any(model.is_tilted for model in models)
    counts = (len({x for s in model.sources.values() for x in s.variables}) for model in models)
    named = {law.value for law in context.laws.values() if law.value in LAWS}
    if max(counts, default=0) > 2:
        return bool(named or (context.independent and not is_of_covariances))
    return not is_of_covariances and not named <= {"bernoulli", "rademacher"}


def _order(term: Term, context: Context) -> float:
    """The highest order of the moments that the term needs; infinite if it is no polynomial."""
    if not any(term.free & variable.free for variable in context.laws):
        return 0
    if term.op in ("sym", "index"):
        return 1
    parts = [_order(part, context) for part in term.args]
    if not term.has("expect", "variance", "covariance"):
        if term.op == "pow" and term.args[1].op == "num" and term.args[1].value > 0:
            return parts[0] * float(term.args[1].value)
        is_linear = term.op in _LINEAR or (term.op == "div" and not parts[1])
        return sum(parts) if term.op == "mul" else max(parts) if is_linear else math.inf
    return parts[0] + parts[-1] if term.op in ("variance", "covariance") else max(parts)


def _stuck_size(search: Search) -> str | None:
    """A size whose larger values were posed, but gave no point at which the sides were known."""
    for name in sorted(search.context.sizes):
        sizes = [(p.problem.instance.integers.get(name, 0), p) for p in search.probes]
        largest = max((size for size, probe in sizes if probe.valid), default=_MIN_SIZE)
        is_cut_short = any(size > largest and probe.is_analytic for size, probe in sizes)
        if largest < _MIN_SIZE and is_cut_short:
            return name
    return None


def _is_about_a_tail(context: Context) -> bool:
    """Whether it says that a mean, series or integral of something arbitrary is finite."""
    statement = context.statement
    if statement.op not in ("lt", "gt", "ne") or INFINITY not in statement.args:
        return False
    arbitrary = {
        name for x, law in context.laws.items() if law.value not in LAWS for name in x.free
    }

    def has_tail(node: Term) -> bool:
        if node.op in ("expect", "variance", "covariance"):
            return node.has("call") or not node.free.isdisjoint(arbitrary)
        is_endless = node.op in ("sum", "integral") and INFINITY in node.args
        return is_endless and node.has("call", "index")

    return any(map(has_tail, statement.walk()))
