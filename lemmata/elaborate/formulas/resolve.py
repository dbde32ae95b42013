"""From the parser's raw terms to terms of the vocabulary: names get their meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field, replace

from ...core import BINDERS, MATRIX_OPERATIONS, E, Span, Term
from ...core.records import record
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.limits import MAX_NODES
from ...syntax.formulas.nodes import GENERAL
from ...syntax.formulas.reading import Reading
from ...syntax.formulas.relations import CONDITIONS
from . import (
    arrays,
    binders,
    calculus,
    equations,
    functions,
    matrix_entries,
    probability,
    symbols,
    theories,
)
from .facts import Definition, Facts, Formula

_LOGIC = ("and", "or", "not", "implies", "indicator", "forall")


@record
class Frame:
    """Where in which formula the resolver is."""

    formula: Formula
    values: Mapping[str, Term] = field(default_factory=dict)
    """What each parameter and bound letter stands for."""
    indices: frozenset[str] = frozenset()
    """Those of them that are indices."""
    expanding: tuple[Definition, ...] = ()
    held: frozenset[str] = frozenset()
    """Defined names that stay unexpanded, to be differentiated against."""
    entry: Term | None = None
    """Inside an entropy or divergence, the index that each distribution is read at."""


class Resolver:
    def __init__(self, facts: Facts, reading: Reading) -> None:
        self.facts = facts
        self.shapes = facts.shapes
        self.reading = reading
        self.frame: Frame
        self.used: dict[str, None] = {}
        """The text of each definition that was expanded."""
        self.implied: list[Term] = []
        """Assumptions that the notation itself makes, as in `E_{x \\sim N(0, 1)}`."""
        self.typed: list[Term] = []
        """Shapes and signatures that were not spelt out. Each is assumed if its name is used."""
        self.conditions: list[tuple[Formula, Term]] = []
        """Each assumption that could be read, with its source."""
        self.leaked: list[str] = []
        """The free symbols that expansions have brought in, latest last."""
        self.constants: dict[str, Term | None] = {}
        """What each letter of `customary_letters` was found to mean."""
        self.densities: list[Term] = []
        """The argument of each normal density that was read."""
        self._work = 0

    def formula(self, formula: Formula) -> Term:
        self.frame = Frame(formula)
        return self.term(formula.term)

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    def elsewhere(self, term: Term, formula: Formula | None = None) -> Term:
        """A raw term from another place, which has no span here."""
        with self.within(Frame(formula or self.frame.formula, expanding=self.frame.expanding)):
            return without_spans(self.term(term))

    def error(self, message: str, raw: Term, *assume: str) -> Unreadable:
        return Unreadable(message, self.frame.formula.text, raw.span, assume)

    def span(self, raw: Term) -> Span | None:
        return None if self.frame.expanding else raw.span

    def made(self, op: str, args: tuple[Term, ...], raw: Term, value: object = None) -> Term:
        return Term(op, args, value, self.span(raw))

    def term(self, raw: Term) -> Term:
        self._work += bool(self.frame.expanding)
        if self._work > MAX_NODES:
            raise self.error(f"the formula has over {MAX_NODES:,} parts once expanded", raw)
        if raw.op in theories.notations() and (found := theories.notation(self, raw)):
            return found
        if raw.op in BINDERS:
            return binders.binder(self, raw)
        rule = _RULES.get(raw.op) if self.frame.formula.text or raw.op in _NAMES else None
        return rule(self, raw) if rule else self.plain(raw)

    def value(self, raw: Term) -> Term:
        if raw.op in CONDITIONS:
            raise self.error("a condition cannot stand here", raw)
        return self.term(raw)

    def condition(self, raw: Term) -> Term:
        if raw.op not in CONDITIONS:
            raise self.error("this is not a condition", raw)
        return self.term(raw)

    def values(self, raw: Term) -> tuple[Term, ...]:
        return tuple([self.value(a) for a in raw.args])

    def plain(self, raw: Term) -> Term:
        op = raw.op
        if op in ("define", "defined", "iid", "unknown") or op in GENERAL:
            raise self.error("this cannot stand here", raw)
        if op == "optimum":
            raise self.error("arg min and arg max are read only as one side of an equation", raw)
        if op in _LOGIC:
            args = tuple(map(self.condition, raw.args))
        elif op == "cases":
            args = tuple(
                (self.value if k % 2 else self.condition)(a) for k, a in enumerate(raw.args)
            )
        else:
            args = self.values(raw)
        if op == "pow" and args[0] == E:
            return self.made("exp", args[1:], raw)
        return self.made(op, args, raw, raw.value)

    def expand(self, definition: Definition, values: tuple[Term, ...], raw: Term) -> Term:
        """The body with its indices and parameters set to `values`."""
        frame = self.frame
        if definition.shown and any(definition is other for other in frame.expanding):
            raise self.error(f"{definition.name} is defined in terms of itself", raw)
        names = (*definition.indices, *definition.parameters)
        inner = replace(
            frame,
            formula=definition.body,
            values=dict(zip(names, values, strict=True)),
            indices=frozenset(definition.indices),
            expanding=(*frame.expanding, definition),
        )
        with self.within(inner):
            body = self.value(definition.body.term)
        if definition.shown:
            self.used[definition.shown] = None
        return body.at(self.span(raw))


_NAMES = ("sym", "index", "call")
_RULES: dict[str, Callable[[Resolver, Term], Term]] = {
    **{op: arrays.inner if entry.infix else arrays.of_matrix
       for op, entry in MATRIX_OPERATIONS.common.items()},
    "property": theories.described,
    "group": lambda r, raw: r.value(raw.args[0]),
    "sym": symbols.symbol, "sub": symbols.subscripted, "index": symbols.indexed,
    "apply": functions.applied, "call": functions.called, "function": functions.declared_function,
    "lcm": functions.least_multiple,
    "mul": arrays.multiplied, "marked": arrays.marked, "bars": arrays.bars, "norm": arrays.norm,
    "logdet": arrays.of_matrix, "inner": arrays.inner,
    "softmax": arrays.of_vector, "logsumexp": arrays.of_vector,
    "extreme": arrays.of_vector, "succ": arrays.ordered, "succeq": arrays.ordered,
    "lt": arrays.comparison, "le": arrays.comparison, "gt": arrays.comparison,
    "ge": arrays.comparison, "pow": matrix_entries.power, "commutator": arrays.commutator,
    "matrix": arrays.matrix, "min": arrays.extremum,
    "support": matrix_entries.support,
    "eq": equations.equation, "divergence": calculus.divergence,
    "hessian": calculus.second_gradient,
    "diff": calculus.derivative, "slope": calculus.slope, "gradient": calculus.gradient,
    "expect": probability.moment, "variance": probability.moment, "covariance": probability.moment,
    "correlation": probability.derived, "deviation": probability.derived,
    "information": probability.information, "density": probability.density,
    "independent": probability.independent,
}  # fmt: skip
