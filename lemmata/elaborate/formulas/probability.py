"""Expectations, entropies and divergences."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import INFINITY, LAWS, PI, ZERO, Term, apply, fresh, sym
from ...core.context import base_name
from ...core.latex import to_latex
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.nodes import MOMENTS
from .. import conventions
from .dialects import Undeclared
from .facts import base_of, labelled
from .implied_shapes import without_sizes

if TYPE_CHECKING:
    from .resolve import Resolver

_NO_DENSITY = "an arbitrary law has no density here: use a named law, or write the sum or integral"


def moment(r: Resolver, raw: Term) -> Term:
    count = raw.value or len(raw.args)
    bodies, over = raw.args[:count], raw.args[count:]
    drawn = [o for o in over if o.op == "sim"]
    if (
        raw.op == "expect"
        and len(over) == len(drawn) == 1
        and drawn[0].args[1].value in r.facts.simplexes
    ):
        return _weighted_sum(r, raw, bodies[0], *drawn[0].args)
    values = {labelled(o.args[0]): _drawn(r, o, drawn[:k]) for k, o in enumerate(drawn)}
    with r.within(replace(r.frame, values={**r.frame.values, **values})):
        args = tuple(map(r.value, bodies))
    free = {name for a in args for name in a.free}
    _require_random(r, raw, args, free)
    _refuse_tied_laws(r, raw, free)
    if over:
        named = {v.value for v in values.values()} | {base_of(o) for o in over if o.op != "sim"}
        laws = {c.term.args[1].value for c in r.facts.conditions if c.term.op == "sim"}
        if (free & r.facts.random) - named and not (len(laws) == 1 and named == laws):
            message = "an expectation over only some of the random variables is not supported"
            raise r.error(message, raw)
    if len(values) > 1:
        r.implied.append(apply("independent", *values.values()))
    return r.made(raw.op, args, raw)


def _drawn(r: Resolver, declaration: Term, earlier: list[Term]) -> Term:
    r"""The random variable of `E_{x \sim law}`: one symbol for each letter and law."""
    variable, raw_law = declaration.args
    if variable.op not in ("sym", "sub") or any(raw_law.free & e.args[0].free for e in earlier):
        raise r.error("cannot read this random variable", variable)
    law, name = r.elsewhere(raw_law) if not r.frame.values else r.term(raw_law), labelled(variable)
    if any(law.free & value.free for value in r.frame.values.values() if not r.frame.expanding):
        raise r.error("a law cannot depend on a bound variable", variable)
    for known in r.implied:
        if (
            known.op == "sim"
            and known.args[1] == without_sizes(law)
            and known.args[0].value.rstrip("'") == name
        ):
            return known.args[0]
    own = fresh(name, {k for known in r.implied for k in known.args[0].free} | r.facts.random)
    r.facts.random.add(own)
    if name in r.shapes.arrays and own != name:
        raise r.error(f"{name} is drawn from two laws: rename one", variable)
    sizes = [shape[0] for shape in map(r.shapes.of, law.args) if shape and shape[0] != UNKNOWN]
    if sizes and law.value == "normal" and own not in r.shapes.arrays:
        r.shapes.declare(own, (without_spans(sizes[0]),))
        r.implied.append(apply("in", sym(own), apply("reals", *r.shapes.arrays[own])))
    if law.has("identity") and own not in r.shapes.arrays:
        raise r.error("the size of this is not given", variable, rf"{name} \in \mathbb{{R}}^n")
    r.implied.append(apply("sim", sym(own), without_sizes(law)))
    return sym(own)


def _require_random(r: Resolver, raw: Term, args: tuple[Term, ...], free: set[str]) -> None:
    facts = r.facts
    known = (
        facts.random | facts.mentioned | facts.declared | facts.usage.sizes | facts.usage.counters
    )
    symbols = {
        name: node
        for a in reversed(args)
        for node in reversed(list(a.walk()))
        if (name := base_name(node)) in free and name
    }
    capitals = [
        node for name, node in symbols.items() if name not in known and name in conventions.RANDOM
    ]
    # What an equation ties to a random symbol is random too: see `sequents/chance.py`.
    ties = (c.term for c in facts.conditions if c.term.op == "eq" and not c.term.has(*MOMENTS))
    tied = {name for tie in ties if tie.free & facts.random for name in tie.free}
    if capitals or not free & (facts.random | tied):
        counts = facts.usage.sizes | facts.usage.counters | facts.usage.subscripts
        values = {name: node for name, node in symbols.items() if name not in counts}
        upper = [node for name, node in values.items() if name in conventions.RANDOM]
        likely = (capitals or upper or list(values.values())[-1:] or [sym("X")])[::-1]
        advice = [
            rf"{to_latex(s)} \sim {'PQ'[k] if k < 2 else f'P_{k}'}" for k, s in enumerate(likely)
        ]
        error = r.error("say which symbols are random", raw, *advice)
        if conventions.OUTCOME.among(map(base_name, capitals)):
            raise Undeclared(*error.args)  # a theory would take them for constants
        raise error


def _weighted_sum(r: Resolver, raw: Term, body: Term, index: Term, law: Term) -> Term:
    total = without_spans(r.facts.simplexes[law.value].term)
    weight = apply("index", sym(law.value), index)
    return r.term(Term("sum", (weight * body, index, *total.args[2:4]), None, raw.span))


def derived(r: Resolver, raw: Term) -> Term:
    """The standard deviation and the correlation."""
    spreads = [Term("variance", (a,), 1, raw.span) for a in raw.args]
    if raw.op == "deviation":
        return r.made("sqrt", (moment(r, spreads[0]).at(None),), raw)
    joint = moment(r, Term("covariance", raw.args, 2, raw.span)).at(None)
    scale = apply("sqrt", apply("mul", *(moment(r, s).at(None) for s in spreads)))
    return r.made("div", (joint, scale), raw)


def independent(r: Resolver, raw: Term) -> Term:
    args = r.values(raw)
    random = any(a.free & r.facts.random for a in args)
    if len(args) == 2 and not raw.value and not random and all(map(r.shapes.is_vector, args)):
        return r.made("eq", (apply("inner", *args), ZERO), raw)
    missing = [a for a in args if not a.free & r.facts.random]
    if missing:
        advice = [rf"{to_latex(a)} \sim P" for a in missing]
        raise r.error(
            "say what law these variables have", raw if raw.span else raw.args[0], *advice
        )
    if not all(map(base_name, args)):
        raise r.error("only symbols can be declared independent", raw)
    return r.made("independent", args, raw)


def _normal(x: Term, mean: Term, variance: Term) -> Term:
    exponent = -((x - mean) ** 2 / (2 * variance))
    return apply("exp", exponent) / apply("sqrt", apply("mul", 2, PI, variance))


def density(r: Resolver, raw: Term) -> Term:
    x, mean, variance = r.values(raw)
    shape = r.shapes.of(x - mean)
    if shape is None:
        r.densities.append(x)
        return _normal(x, mean, variance).at(r.span(raw))
    from ...theories.gaussian.forms import Arrays

    return Arrays(r.shapes).density(x, mean, variance).at(r.span(raw))


def _surprise(op: str, *chances: Term, may_vanish: bool = False) -> Term:
    """One term of the sum, or the integrand. An entropy of two distributions is their cross one."""
    p, q = chances[0], chances[-1]
    if op != "js":
        term = p * apply("log", q if op == "entropy" else p / q)
        return apply("cases", apply("eq", p, 0), 0, Term("true"), term) if may_vanish else term
    middle = (p + q) / 2
    first, second = (_surprise("kl", r, middle, may_vanish=may_vanish) for r in (p, q))
    return (first + second) / 2


def _is_positive(r: Resolver, name: str | None) -> bool:
    """Whether the entries are assumed to be above 0. If not, 0 log 0 must count as 0."""
    orders = (n for c in r.facts.conditions for n in c.term.walk() if n.op in ("lt", "gt"))
    return any(
        base_of(order.args[order.op == "lt"]) == name and order.args[order.op == "gt"].value == 0
        for order in orders
    )


def information(r: Resolver, raw: Term) -> Term:
    taken = raw.free.union(*(v.free for v in r.frame.values.values()), r.facts.usage.variables)
    if any(a.op == "law" for a in raw.args):
        total = _between_laws(r, raw, sym(fresh("x", taken)))
    else:
        total = _between_vectors(r, raw, sym(fresh("k", taken | r.facts.usage.sizes)))
    return (-total if raw.value == "entropy" else total).at(r.span(raw))


def _between_laws(r: Resolver, raw: Term, x: Term) -> Term:
    laws = r.values(raw)
    kinds = {law.value for law in laws if law.op == "law" and not any(map(r.shapes.of, law.args))}
    if any(law.op != "law" for law in laws) or kinds not in ({"normal"}, {"bernoulli"}):
        raise r.error(
            "only scalar normal and Bernoulli laws can be compared: write the integral", raw
        )
    if kinds == {"bernoulli"}:
        chances = [law.args[0] for law in laws]
        return _surprise(raw.value, *chances) + _surprise(raw.value, *(1 - p for p in chances))
    densities = (_normal(x, *law.args) for law in laws)
    return apply("integral", _surprise(raw.value, *densities), x, -INFINITY, INFINITY)


def _between_vectors(r: Resolver, raw: Term, k: Term) -> Term:
    with r.within(replace(r.frame, entry=k)):
        entries = [_as_entry(r, r.value(a), k) for a in raw.args]
    facts = r.facts
    for given, entry in zip(raw.args, entries, strict=True):
        if k.value not in entry.free or (
            entry.op == "index" and base_name(entry) not in facts.simplexes
        ):
            name = base_of(given) or "p"
            advice = rf"{name}_i > 0", rf"\sum_{{i=1}}^n {name}_i = 1"
            raise r.error("this must be a probability vector", given, *advice)
    for name in sorted({name for entry in entries for name in entry.free}):
        if name in facts.simplexes:
            total = r.elsewhere(facts.simplexes[name].term, facts.simplexes[name])
            return apply(
                "sum",
                _surprise(
                    raw.value,
                    *entries,
                    may_vanish=not all(_is_positive(r, base_of(a)) for a in raw.args if base_of(a)),
                ),
                k,
                *total.args[2:4],
            )
    raise r.error("these must be probability vectors", raw, r"\sum_{i=1}^n p_i = 1")


def _as_entry(r: Resolver, term: Term, k: Term) -> Term:
    """A parameter of a definition may still be a whole vector."""
    if term.op == "sym" and (r.shapes.of(term) or term.value in r.facts.simplexes):
        return apply("index", term, k)
    if term.op in ("add", "neg", "mul", "div"):
        return term.with_args(tuple(_as_entry(r, a, k) for a in term.args))
    return term


def require_one_table(r: Resolver, raw: Term) -> None:
    """`p(x)`, `p(y)` and `p(x, y)` are three functions, tied in a way that the text leaves out."""
    name = raw.args[0].value
    patterns = {pattern for table, pattern in r.facts.usage.tables if table == name}
    is_density = name in ("p", "q", "P", r"\pi")
    if len(patterns if is_density else {pattern.count(" ") for pattern in patterns}) > 1:
        raise r.error(f"{name} stands for several functions here: give each its own name", raw)
    if is_density and name not in r.facts.mentioned:
        letters = raw.value.replace(" ,", ",")
        entry = f"{name}({letters})"
        advice = f"{entry} > 0", rf"\sum_{{{letters.partition(' |')[0]}}} {entry} = 1"
        raise r.error(f"say whether {name} is a distribution", raw, *advice)


def _unnamed_laws(r: Resolver) -> list[tuple[Term, str]]:
    """Each variable that has an arbitrary law, with the name of that law."""
    stated = (c.term for c in r.facts.conditions)
    draws = (
        term for term in (*stated, *r.implied) if term.op == "sim" and term.args[1].op == "law"
    )
    return [(d.args[0], d.args[1].value) for d in draws if d.args[1].value not in LAWS]


def refuse_density(r: Resolver, raw: Term) -> None:
    r"""`p(x)` beside `X \sim p`, and `f_X(x)`, are tied to X, as no arbitrary function is."""
    head = raw.args[0]
    letters = {law.partition("_")[0] for _, law in _unnamed_laws(r)}
    is_of_variable = head.op == "sub" and head.value[0] in r.facts.random
    if base_of(head) in letters or (is_of_variable and labelled(head) not in r.facts.definitions):
        raise r.error(_NO_DENSITY, raw)


def _refuse_tied_laws(r: Resolver, raw: Term, free: set[str]) -> None:
    facts = r.facts
    for variable, law in _unnamed_laws(r):
        if {base_of(variable), labelled(variable)}.isdisjoint(free):
            continue
        letter, _, label = law.partition("_")
        if {letter, law} & {*facts.simplexes, *facts.functions, *facts.definitions}:
            raise r.error(_NO_DENSITY, raw)
        varying = (facts.usage.moving | set(r.frame.values)) - variable.free
        for name in sorted(varying.intersection(re.findall(r"\\[A-Za-z]+|\w", label))):
            raise r.error(f"say how the law {law} depends on {name}: use a named law", raw)
