"""The formula as the function sees it: parameters in, numbers or arrays out."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from inspect import isfunction
from itertools import permutations
from typing import Any

from ...core import Claim, Term, UsageError, apply, rewrite, substitute, sym
from ...core.context import Context, base_name
from ...core.latex import to_latex
from ...core.quantifiers import subscript_letters
from ...core.records import record
from ...elaborate.sequents import context_of, lengths_of
from .naming import arguments, letters, subscripts
from .parameters import attributes, complete, match, settle_subscripts
from .reading import Equation, reduction
from .signatures import parameters_of

_ANSWER = "#answer"


@record
class Output:
    """An expression that a part of the answer must equal."""

    line: int
    name: str
    body: Term
    indices: tuple[str, ...] = ()
    """The free indices on the left, which make the answer an array."""


def connected(
    terms: list[Term], names: Iterable[str], names_of: Callable[[Term], frozenset[str]]
) -> list[Term]:
    """The terms that share a name with `names`, directly or through other terms."""
    reached, count = set(names), -1
    while count != len(reached):
        count = len(reached)
        reached.update(*(names_of(t) for t in terms if not reached.isdisjoint(names_of(t))))
    return [term for term in terms if not reached.isdisjoint(names_of(term))]


def _subjects(assumption: Term) -> frozenset[str]:
    return assumption.free - subscript_letters(assumption)


def formulas_of(
    equations: Sequence[Equation], function: Callable[..., Any], in_any_reading: bool
) -> list[Formula]:
    """As it is written, and then with its letters taken for standard functions.

    A formula with several readings is refused, unless it may hold `in_any_reading`.
    """
    *above, last = equations
    options = [last.claims]
    for k, claim in enumerate(last.claims):
        others = [guess.claim for guess in claim.guesses]
        if in_any_reading and claim.readings:
            readings = (claim.statement, *claim.readings)
            others[:0] = [replace(claim, statement=one, readings=()) for one in readings]
        options += [(*last.claims[:k], other, *last.claims[k + 1 :]) for other in others]
    formulas, misfits = [], []
    for claims in options:
        try:
            formulas.append(formula_of([*above, replace(last, claims=claims)], function))
        except UsageError as error:
            misfits.append(error)
    if not formulas:
        raise misfits[0]
    return formulas


def formula_of(equations: Sequence[Equation], function: Callable[..., Any]) -> Formula:
    """The reading that fits the function. Raises `UsageError`.

    A side of a chain that does not fit it, such as `f(x)` in `y = f(x) = 2x`, is only a name.
    """
    claims = [claim for equation in equations for claim in equation.claims]
    assumptions = dict.fromkeys(a for claim in claims for a in claim.assumptions)
    whole = replace(claims[-1], assumptions=tuple(assumptions))
    if len(equations) > 1:
        outputs = [
            Output(line, equation.name, _one_reading(equation.claims[-1], _is_defined))
            for line, equation in enumerate(equations)
        ]
        formula = Formula(whole, outputs, function)
        passed_over = [claim for equation in equations for claim in equation.claims[:-1]]
    else:
        name, outputs, passed_over, misfit = equations[0].name, [], [], None

        @cache
        def fitted(*bodies: Term) -> Formula:
            return Formula(whole, [Output(0, name, body) for body in bodies], function)

        for claim in claims:
            try:
                outputs.append(Output(0, name, _one_reading(claim, fitted)))
            except UsageError as error:
                passed_over, misfit = [*passed_over, claim], error
        if misfit and not outputs:
            raise misfit
        formula = fitted(*(output.body for output in outputs))
    formula.guessed = [n for claim in claims if claim not in passed_over for n in claim.guessed]
    formula.passed_over = [to_latex(claim.statement.args[-1]) for claim in passed_over]
    formula.passed_over += [side for equation in equations for side in equation.unread]
    return formula


def _one_reading(claim: Claim, require: Callable[[Term], object]) -> Term:
    if claim.statement.op != "eq":
        raise UsageError("code is checked against an expression, or against name = expression")
    fitting, misfits = [], []
    for body in dict.fromkeys(s.args[1] for s in (claim.statement, *claim.readings)):
        try:
            require(body)
            fitting.append(body)
        except UsageError as error:
            misfits.append(error)
    if not fitting:
        raise misfits[0]
    if len(fitting) > 1:
        raise UsageError(claim.ambiguity or "the formula can be read in several ways")
    return fitting[0]


def _is_defined(body: Term) -> None:
    for node in body.walk():
        if node.op == "call" and not reduction(node):
            raise UsageError(f"the function {node.value[0]} in the formula is not defined")


class Formula:
    def __init__(
        self, claim: Claim, outputs: Sequence[Output], function: Callable[..., Any]
    ) -> None:
        """Of the claim, only the assumptions are used."""
        self.parameters = parameters_of(function)
        self.passed_over: list[str] = []
        """The sides of a chain that are not compared, in LaTeX."""
        self.guessed: list[str] = []
        """The standard functions that undefined letters were taken for."""
        name, named_indices = outputs[-1].name, [k for o in outputs for k in subscripts(o.name)]
        body, *assumptions = (
            settle_subscripts(term, self.parameters, named_indices)
            for term in (Term("list", tuple(o.body for o in outputs)), *claim.assumptions)
        )
        _is_defined(body)
        self.constants = attributes(
            function, body.free - {*match(self.parameters, body.free).values()}
        )
        """The symbols that are attributes of the callable object, with their values."""
        body, *assumptions = (substitute(term, self.constants) for term in (body, *assumptions))

        self.assumptions = assumptions = connected(assumptions, body.free, _subjects)
        mentioned = body.free.union(*(term.free for term in assumptions))
        matched = match(self.parameters, mentioned)
        # In f(x, y) = x, the y that the formula does not use is an input all the same.
        unmatched = [p for p in self.parameters if p.name not in matched and p.default is p.empty]
        matched |= match(unmatched, set(letters(name)[1:]) - mentioned)
        self.outputs = [
            replace(o, body=b, indices=tuple(k for k in subscripts(o.name) if k in free))
            for o, b in zip(outputs, body.args, strict=True)
            for free in [b.free - set(matched.values())]
        ]
        context = self._context(claim, assumptions)
        dimensions = {n for shape in context.shapes.values() for size in shape for n in size.free}
        lengths = lengths_of(context)
        # The optional n of np.diff(a, n=1) is not the length of a.
        for parameter in self.parameters:
            optional = parameter.default is not parameter.empty
            if optional and matched.get(parameter.name) not in body.free - dimensions:
                matched.pop(parameter.name, None)
        # With no array in sight, the n of H_n(x) is an input.
        is_scalar = not (context.shapes or body.has("index")) and len(unmatched) > 0
        self.outputs = [
            _with_subscripts(o, context.shapes, () if is_scalar else set(o.indices) - lengths)
            for o in self.outputs
        ]
        self.indices = {index for output in self.outputs for index in output.indices}
        self.body = body = Term("list", tuple(output.body for output in self.outputs))
        self.context = context = self._context(claim, assumptions)

        self.sequences = {base_name(n) for n in body.walk() if n.op == "index"}
        self.sequences |= context.shapes.keys() & body.free
        # A size that is no parameter has to show in the length of an array.
        implied = context.sizes if self.sequences else set()
        random = {base_name(variable) for variable in context.laws}
        needed = set(body.free)
        needed |= {n for variable, law in context.laws.items() for n in law.free - variable.free}
        needed -= {*implied, *random, *self.indices}
        in_order = [n.value for n in body.walk() if n.op == "sym" and n.value in needed]
        self.symbols, self.unordered = complete(
            self.parameters,
            matched,
            [*in_order, *sorted(needed)],
            arguments(name),
            isfunction(function),
        )
        """The symbol of each parameter, and the parameters for which that is only a guess."""

        self.positions = context.indices & set(self.symbols.values())
        """Parameters that pick an entry, as y does in p_y."""
        self.pickers = {
            str(base_name(subscript))
            for node in body.walk()
            for subscript in (node.args[1:] if node.op == "index" else ())
            if subscript.op == "index"
        }
        """Arrays whose entries pick an entry, as y does in x_{n, y_n}."""
        self.positions -= self.pickers
        ranges = [c for c in context.conditions if not c.free.isdisjoint(self.indices)]
        limits = {name for c in ranges if not c.has("index") for name in c.free}
        sizes = (context.sizes | limits) - self.indices - self.pickers
        self.sizes = sorted(sizes | self.positions)

    def _context(self, claim: Claim, assumptions: list[Term]) -> Context:
        equations = [
            apply("eq", apply("index", sym(f"{_ANSWER}{k}"), *map(sym, o.indices)), o.body)
            if o.indices
            else apply("eq", sym(f"{_ANSWER}{k}"), o.body)
            for k, o in enumerate(self.outputs)
        ]
        statement = apply("and", *equations) if len(equations) > 1 else equations[0]
        return context_of(replace(claim, statement=statement, assumptions=tuple(assumptions)))

    @property
    def defaults(self) -> list[Term]:
        filled = (h.term for h in self.context.sequent.hypotheses if h.origin != "stated")
        return [t for t in filled if not any(_ANSWER in name for name in t.free)]

    def bindings(self) -> Iterator[Formula]:
        """The formula under each way to give its symbols to the parameters without a name."""
        for order in permutations([self.symbols[name] for name in self.unordered]):
            other = copy.copy(self)
            other.symbols = self.symbols | dict(zip(self.unordered, order, strict=True))
            yield other


def _with_subscripts(
    output: Output, shapes: dict[str, tuple[Term, ...]], kept: Iterable[str]
) -> Output:
    """Tensors of three or more axes that have no subscripts go entry by entry, and broadcast."""
    output = replace(output, indices=tuple(k for k in output.indices if k in kept))
    subscripted = {base_name(node) for node in output.body.walk() if node.op == "index"}
    whole = {name: shapes[name] for name in output.body.free & shapes.keys() - subscripted}
    rank = max(map(len, whole.values()), default=0)
    mixes_entries = output.body.has("call", "norm", "transpose", "inner", "trace", "det")
    if rank < 3 or output.indices or mixes_entries:
        return output
    indices = tuple(f"i_{{{k + 1}}}" for k in range(rank))
    entries = {n: apply("index", sym(n), *map(sym, indices[-len(s) :])) for n, s in whole.items()}
    body = rewrite(output.body, lambda n: Term("mul", n.args) if n.op == "hadamard" else n)
    return replace(output, body=substitute(body, entries), indices=indices)
