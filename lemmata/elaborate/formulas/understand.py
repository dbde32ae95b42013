"""Formulas and a scope, read together in every way that is open."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations

from ...core import FUNCTIONS, TRUE, Term, apply, rewrite, sym
from ...core.context import base_name
from ...core.latex import to_latex
from ...core.quantifiers import for_all, subscript_letters
from ...core.records import record
from ...core.types import Declaration
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.limits import MAX_AMBIGUITIES, MAX_DEPTH, MAX_NODES
from ...syntax.formulas.reading import Letters, Reading
from . import binders, dialects
from .arrays import square_order
from .assumptions import conditions_in
from .compound_names import with_compound_names
from .facts import ORDERS, Facts, Formula
from .implied_shapes import is_shape, learn_shapes, without_sizes
from .resolve import Resolver
from .scope import Scope, names_in, quantified_in, subjects_of
from .subscripts import Usage
from .theories import general_kinds

Parse = Callable[[Reading], Sequence[tuple[Term, str]]]
"""Gives the raw terms of the formulas under one reading, each with its text."""


@record
class Understood:
    terms: tuple[Term, ...]
    assumptions: tuple[Term, ...]
    definitions: tuple[str, ...]
    fits: bool = True
    """Whether the shapes can agree; only looked at where there is a doubt."""
    others: tuple[tuple[Term, ...], ...] = ()
    """The terms under each other reading."""
    doubt: Unreadable | None = None
    """What would settle between them."""
    declarations: tuple[Declaration, ...] = ()
    quantified: tuple[Term, ...] = ()


def understand(
    parse: Parse, scope: Scope, letters: Letters, *, keep_all: bool = False
) -> Understood:
    """Only the assumptions that bear on the formulas are returned, unless `keep_all`."""
    letters |= scope.all_letters()
    base, by_use, first_read = _first_reading(parse, scope, letters, keep_all)
    doubts, read = base.doubts, {base.flipped: first_read}
    while untried := _untried(base, read):
        for flipped in untried:
            reading = Reading(letters, flipped, doubts, base.fallbacks, general=base.general)
            try:
                read[flipped] = _read(parse, scope, reading, keep_all, by_use)
            except Unreadable:
                raise _doubt(doubts, set(flipped)) from None
    # Nobody means a reading whose shapes cannot agree, if there is one whose shapes can.
    first, *rest = [flipped for flipped in read if read[flipped].fits] or [
        flipped for flipped in read if flipped.isdisjoint(base.fallbacks)
    ]
    others: dict[tuple[Term, ...], None] = {}
    telling: set[str] = set()
    # One reading may need the shape of a symbol that another does not have.
    assumptions = dict.fromkeys(read[first].assumptions)
    stated = {k for term in read[first].terms for k in term.free} if rest else set()
    for flipped in rest:
        other = read[flipped]
        differing = _essential(other.assumptions) ^ _essential(read[first].assumptions)
        shared = {k for term in other.terms for k in term.free} & stated
        if not all(is_shape(a) and shared.isdisjoint(a.args[0].free) for a in differing):
            raise _doubt(doubts, set(flipped ^ first))
        assumptions |= dict.fromkeys(
            a for a in other.assumptions if a in differing or (a.op == "function" and a.args)
        )
        if other.terms != read[first].terms and other.terms not in others:
            others[other.terms] = None
            telling |= flipped ^ first
    if not others:
        return read[first]
    doubt = _doubt(doubts, telling)
    return replace(read[first], assumptions=tuple(assumptions), others=tuple(others), doubt=doubt)


def _first_reading(
    parse: Parse, scope: Scope, letters: Letters, keep_all: bool
) -> tuple[Reading, bool, Understood]:
    """Shapes from use, and notation that only a theory knows, are tried where they are needed."""

    def first(*choices: frozenset[str]) -> tuple[Reading, bool, Understood]:
        errors: list[Unreadable] = []
        for general in dict.fromkeys(choices):
            if errors and _parse_alike(parse, letters, choices[0], general):
                continue
            for by_use in (False, True):
                reading = Reading(letters, general=general)
                try:
                    return reading, by_use, _read(parse, scope, reading, keep_all, by_use)
                except Unreadable as error:
                    errors.append(error)
                    # No shape would help.
                    if isinstance(error, dialects.NoDialect) or not (error.assume or scope.entries):
                        break
        raise errors[0]

    if dialects.is_called_for((entry.term, entry.text) for entry in scope.entries):
        with suppress(dialects.NoDialect):
            return first(dialects.EVERYTHING)
    try:
        usual = first(frozenset(), general_kinds())
    except dialects.Undeclared:
        raise
    except Unreadable as error:
        with suppress(Unreadable if error.assume else dialects.NoDialect):
            return first(dialects.EVERYTHING)
        raise
    if dialects.improve((*usual[2].terms, *usual[2].assumptions)):
        with suppress(Unreadable):
            return first(dialects.EVERYTHING)
    return usual


def _parse_alike(parse: Parse, letters: Letters, *choices: frozenset[str]) -> bool:
    """Whether it makes no difference which of these kinds of notation are admitted."""
    outcomes = []
    for general in choices:
        reading = Reading(letters, general=general)
        try:
            outcomes.append((tuple(parse(reading)), tuple(reading.doubts)))
        except Unreadable:
            outcomes.append(((), ()))
    return len(set(outcomes)) == 1


def _untried(base: Reading, read: dict[frozenset[str], Understood]) -> list[frozenset[str]]:
    needless = base.fallbacks if read[base.flipped].fits else set()
    doubts = [doubt for doubt in base.doubts if doubt not in needless]
    if len(doubts) > MAX_AMBIGUITIES:
        raise _doubt(base.doubts, set(doubts))
    choices = (combinations(doubts, size + 1) for size in range(len(doubts)))
    return [flipped for flipped in map(frozenset, chain(*choices)) if flipped not in read]


def _essential(assumptions: tuple[Term, ...]) -> set[Term]:
    return {a for a in assumptions if a.op != "function"}


def _doubt(doubts: dict[str, tuple[str, ...]], chosen: set[str]) -> Unreadable:
    said = [doubt for doubt in doubts if doubt in chosen]
    return Unreadable("; ".join(said), assume=tuple(a for doubt in said for a in doubts[doubt]))


def _assumed(scope: Scope, reading: Reading) -> list[tuple[Term, str]]:
    """Each entry's raw term, parsed again if what is now known of the letters could change it."""
    found: list[tuple[Term, str]] = []
    again = replace(reading, in_assumption=True, work=Counter())
    parsed: dict[int, list[Term]] = {}
    for entry in scope.entries:
        term = entry.term
        if entry.tokens:
            if id(entry.tokens) not in parsed:
                parsed[id(entry.tokens)] = conditions_in(entry.text, entry.tokens, again)
            terms = parsed[id(entry.tokens)]
            term = terms[entry.position] if entry.position < len(terms) else term
        found.append((term, entry.text))
    return found


def _read(parse: Parse, scope: Scope, reading: Reading, keep_all: bool, by_use: bool) -> Understood:
    if reading.general is dialects.EVERYTHING:
        parsed, assumed = dialects.translated(parse, _assumed(scope, reading), reading)
        premises = {entry.term for entry in scope.entries if entry.is_premise}
    else:
        parsed, assumed = with_compound_names(list(parse(reading)), _assumed(scope, reading))
        premises = {t for (t, _), e in zip(assumed, scope.entries, strict=True) if e.is_premise}
    formulas = [Formula(term, text, Usage.of(term)) for term, text in parsed]
    facts = Facts(formulas, assumed, scope.usage)
    facts.premises = premises
    r = Resolver(facts, reading)
    shapes = learn_shapes(r)
    if by_use or facts.unsized:
        from .shapes_by_use import infer_shapes

        r.typed += infer_shapes(r)
    r.used.clear()
    terms = [r.formula(formula) for formula in formulas]
    shown = list(r.used)
    assumptions = _bearing_on(r, terms, shapes, shown, keep_all)
    if r.typed:
        used = set().union(*map(names_in, (*terms, *assumptions)))
        assumptions[:0] = [term for term in r.typed if subjects_of(term) <= used]
        if by_use and not all(map(r.shapes.fits, terms)) and not reading.doubts:
            raise Unreadable("the shapes that use shows cannot agree")
    binders.require_one_set(r, (*facts.claims, *facts.conditions))
    for term, formula in zip(terms, formulas, strict=True):
        if r.used or len(formula.text) > 2 * MAX_DEPTH:  # a level takes two characters
            _require_small(term, formula.text)
    everything = _with_distinct_sequences(r, [*terms, *assumptions])
    count = len(terms)
    fits = not reading.doubts or all(map(r.shapes.fits, terms))
    return Understood(
        tuple(everything[:count]),
        tuple(everything[count:]),
        tuple(dict.fromkeys(shown)),
        fits,
        declarations=tuple(facts.inferred.values()),
        quantified=tuple(_quantified(r, assumptions)),
    )


def _bearing_on(
    r: Resolver, terms: list[Term], shapes: dict[int, list[Term]], shown: list[str], keep_all: bool
) -> list[Term]:
    """The assumptions that are connected to the terms' symbols, in the order given."""
    if not r.facts.conditions:
        return [*r.implied]
    read: list[tuple[list[Term] | Unreadable, set[str], list[str]]] = []
    for position, condition in enumerate(r.facts.conditions):
        before, r.used = r.used, {}
        try:
            facts = shapes.get(position, []) + _as_conditions(r, condition, r.formula(condition))
            r.conditions += [(condition, fact) for fact in facts]
            read.append((facts, {k for fact in facts for k in subjects_of(fact)}, list(r.used)))
        except Unreadable as error:
            read.append((error, subjects_of(condition.term), []))
        r.used = before | r.used
    needed = {name for term in (*terms, *r.implied) for name in term.free}
    for node in apply("and", *terms).walk():
        if node.op == "call":
            needed.add(node.value[0])
        elif node.op in ("limit", "subs"):
            needed |= node.args[1].free
        elif node.op in ("big_o", "little_o", "sim", "tends", "approx"):
            needed.update(
                *(subjects_of(c.term) for c in r.facts.conditions if c.term.op == "tends")
            )
    chosen: dict[int, list[Term]] = {}
    while found := [
        k
        for k, (_, subjects, _) in enumerate(read)
        if k not in chosen and (keep_all or not subjects or subjects & needed)
    ]:
        for k in found:
            outcome = read[k][0]
            if isinstance(outcome, Unreadable):
                raise outcome
            chosen[k] = outcome
            needed.update(*map(names_in, outcome))
            shown += read[k][2]
    return list(dict.fromkeys([*(fact for k in sorted(chosen) for fact in chosen[k]), *r.implied]))


def _quantified(r: Resolver, assumptions: list[Term]) -> Iterator[Term]:
    """Each assumption whose subscripts the author quantified, with their own ranges."""
    for source, term in r.conditions:
        if term in assumptions and (
            letters := sorted(quantified_in(source.text) & subscript_letters(term))
        ):
            ranges = [
                other
                for formula, other in r.conditions
                if formula.text == source.text and not other.has("index", "call")
                if not other.free.isdisjoint(letters)
            ]
            yield for_all(term, letters, ranges)


def _as_conditions(r: Resolver, source: Formula, term: Term) -> list[Term]:
    if term == TRUE:
        return []
    if term.op == "and" and source.term.op == "property":
        return [fact for part in term.args for fact in _as_conditions(r, source, part)]
    if is_shape(term) and not base_name(term.args[0]):
        if source.term.args[0].op in FUNCTIONS and not r.shapes.of(term.args[0]):
            message = "this is a standard function; declare your own with a colon and an arrow"
            raise Unreadable(message, source.text, source.term.args[0].span)
        return []  # a defined symbol has the shape of its definition
    if term.op == "in" and term.value:
        return [] if r.shapes.of(term.args[0]) else [apply("in", *term.args)]  # a constant
    if term.op == "function" and term.value[0] in r.facts.definitions:
        return []
    if term.op == "sim" and not base_name(term.args[0]):
        raise Unreadable("only a symbol can be given a law", source.text, source.term.args[0].span)
    if term.op == "sim" and term.args[1].has("identity") and not r.shapes.of(term.args[0]):
        advice = rf"{to_latex(term.args[0])} \in \mathbb{{R}}^n"
        raise Unreadable(
            "the size of this is not given", source.text, source.term.args[0].span, (advice,)
        )
    if term.op == "sim":
        return [term.with_args((term.args[0], without_sizes(term.args[1])))]
    if term.op in ORDERS and any(map(r.shapes.of, term.args)):
        return [square_order(r, term) or _entry_by_entry(r, term)]
    is_particular = source.term in r.facts.premises and term.has("index", "call")
    return [apply("premise", term) if is_particular and not is_shape(term) else term]


def _entry_by_entry(r: Resolver, order: Term) -> Term:
    rank = 1 if r.shapes.is_vector(apply("add", *order.args)) else 2
    letters = [sym(k) for k in "ijklab" if k not in order.free][:rank]
    return apply(
        order.op, *(apply("index", a, *letters) if r.shapes.of(a) else a for a in order.args)
    )


def _with_distinct_sequences(r: Resolver, terms: list[Term]) -> list[Term]:
    """A number x and a sequence x_i are two things: the sequence becomes `{x}`, alike in print."""
    if not r.facts.naming.sequences:
        return terms
    bases: set[str] = set()
    alone: set[str] = set()
    for term in terms:
        for node in term.walk():
            if node.op == "index" and node.args[0].op == "sym":
                bases.add(node.args[0].value)
            alone.update([a.value for a in node.args[node.op == "index" :] if a.op == "sym"])
    arrays, entries = r.shapes.arrays, r.shapes.entries
    shared = {name for name in bases & alone if name not in arrays or name in entries}
    for name in sorted(shared & set(entries) - set(arrays) - r.facts.declared):
        advice = to_latex(apply("in", sym(name), apply("reals", *entries[name])))
        raise Unreadable(f"{name} is not declared, though its namesakes are", assume=(advice,))

    def rename(node: Term) -> Term:
        if node.op == "index" and node.args[0].op == "sym" and node.args[0].value in shared:
            base = Term("sym", (), f"{{{node.args[0].value}}}", node.args[0].span)
            return node.with_args((base, *node.args[1:]))
        return node

    return [rewrite(term, rename) for term in terms] if shared else terms


def _require_small(term: Term, text: str) -> None:
    measures: dict[int, tuple[int, int]] = {}

    def measure(node: Term) -> tuple[int, int]:
        if id(node) not in measures:
            parts = [measure(a) for a in node.args]
            measures[id(node)] = (
                1 + sum(p[0] for p in parts),
                1 + max((p[1] for p in parts), default=0),
            )
        return measures[id(node)]

    size, depth = measure(term)
    if size > MAX_NODES:
        raise Unreadable(f"the formula has over {MAX_NODES:,} parts once expanded", text, (0, 1))
    if depth > MAX_DEPTH:
        raise Unreadable("the formula is nested too deeply", text, (0, 1))
