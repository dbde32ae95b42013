"""One case of a proof: assumptions in, and the normal form of a scalar term out.

Normalising a term also records that it is defined. So a term that might not be evaluated (a
branch, an alternative, a sum that may be empty) is normalised only if `is_total` vouches for it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ...core import BINDERS, FALSE, FUNCTIONS, RELATIONS, TRUE, Term, rewrite, substitute, sym
from ...core.context import Context, base_name
from ...core.quantifiers import strip_for_all, subscript_letters
from . import derivatives, expectations, matrices, sums
from .algebra import Form, GiveUp, Impossible
from .domains import is_total
from .elementary import exp, indicator
from .functions import RULES, unknown
from .signs import NONNEGATIVE, NULL, OF_RELATION, Facts
from .words import Letter, Word

MAX_INSTANTIATION_DEPTH = 2
_OPAQUE = frozenset({"integral", "bigmax", "bigmin"})


class Case(Facts):
    def __init__(self, context: Context, work: int, room: int) -> None:
        super().__init__(work, room)
        self.context = context
        self.is_complex = context.is_complex
        self.random = frozenset(filter(None, map(base_name, context.laws)))
        self.hypotheses: list[Term] = []
        self.integers = set(context.integers)
        self.ranges: dict[str, tuple[Form, Form]] = {}
        """For each index of a sum. What is learned about one holds all over its range."""
        self.methods: dict[str, None] = {}
        self.provisos: dict[str, None] = {}
        """What the rules used need, and no assumption can state; in LaTeX."""
        self.rewrites: dict[Word, list[tuple[Word, Form]]] = {}
        self.inverses: list[Letter] = []
        self.compares = context.statement.op != "eq"
        """Whether bounds on functions are worth noting."""
        self.by_entries = self.compares or any(
            node.op == "index" and node.args[0].value in context.shapes
            for node in context.statement.walk()
        )
        """Whether traces are written out as sums."""
        self.passes = 0
        self._forms: dict[Term, Form] = {}
        self._universal: list[Term] = []
        self._instantiated: set[Term] = set()
        self._depth = 0

    def restart(self) -> None:
        """Begin another pass over the hypotheses, keeping what has been learned."""
        self.passes += 1
        self._forms, self._instantiated, self.wishes = {}, set(), []
        self.rewrites, self.inverses, self._inferred = {}, [], {}
        self._universal = [h for h in self.hypotheses if h.op == "forall"]
        self._universal += matrices.entry_conditions(self)
        for hypothesis in self.hypotheses:
            with suppress(GiveUp):
                self.assume(hypothesis)

    @contextmanager
    def supposing(self, *hypotheses: Term) -> Iterator[None]:
        methods, provisos = self.methods, self.provisos
        with self.branch():
            self.methods, self.provisos = methods, provisos
            self.hypotheses += hypotheses
            yield

    def assume(self, condition: Term) -> None:
        op, args = condition.op, condition.args
        if op == "and":
            for part in args:
                self.assume(part)
        elif op in ("succ", "succeq") or (op == "eq" and matrices.occur_in(self, condition)):
            matrices.assume(self, condition)
        elif op in RELATIONS:
            self.learn(self.form(args[0]) - self.form(args[1]), OF_RELATION[op])
        elif op == "in" and args[1].op == "set":
            if all(is_total(self, element) for element in args[1].args):
                self._assume_among(self.form(args[0]), [self.form(e) for e in args[1].args])
        elif op == "implies":
            if is_total(self, args[0]) and self.truth(args[0]) == self.one:
                self.assume(args[1])
        elif op != "forall":
            self.learn(self.truth(condition) - 1, NULL)

    def _assume_among(self, value: Form, elements: list[Form]) -> None:
        self.methods["enumeration of finite domains"] = None
        constants = [e.constant for e in elements if e.constant is not None]
        if len(constants) == len(elements) and constants and value.is_real:
            self.learn(value - min(constants), NONNEGATIVE)
            self.learn(max(constants) - value, NONNEGATIVE)
        self.learn(math.prod((value - e for e in elements), start=self.one), NULL)
        for element in elements:
            self.wish(value - element)

    def truth(self, condition: Term) -> Form:
        """The indicator of a condition."""
        op, args = condition.op, condition.args
        if op in ("true", "false"):
            return self.lift(int(op == "true"))
        if op == "not":
            return 1 - self.truth(args[0])
        if op == "in" and args[1].op == "set":
            return self.truth(Term("or", tuple(Term("eq", (args[0], e)) for e in args[1].args)))
        if op == "implies":
            return self.truth(Term("or", (Term("not", args[:1]), args[1])))
        if op in ("and", "or"):
            return self._connective(condition)
        if op not in RELATIONS:
            raise GiveUp
        gap = self.form(args[0]) - self.form(args[1])
        if not gap.is_real and op not in ("eq", "ne"):
            raise GiveUp
        return indicator(self, gap if gap.is_real else gap.norm(), OF_RELATION[op])

    def _connective(self, condition: Term) -> Form:
        """One true alternative makes `or` true, even where the others are undefined."""
        parts, whole = condition.args, Term("indicator", (condition,))
        if len(parts) == 1:
            return self.truth(parts[0])
        for k, part in enumerate(parts):
            if is_total(self, part):
                rest = Term(condition.op, parts[:k] + parts[k + 1 :])
                yes, no = (rest, FALSE) if condition.op == "and" else (TRUE, rest)
                return self._choose(part, yes, no, self.truth, whole)
        return self.opaque(whole)

    def _choose(
        self, test: Term, yes: Term, no: Term, read: Callable[[Term], Form], whole: Term
    ) -> Form:
        weight = self.truth(test)
        if weight.constant is not None:
            return read(yes if weight else no)
        if is_total(self, yes) and is_total(self, no):
            return weight * read(yes) + (1 - weight) * read(no)
        return self.opaque(whole)

    def form(self, term: Term) -> Form:
        form = self._forms.get(term)
        if form is None:
            form = self._forms[term] = self._normalise(term)
        return form

    def _normalise(self, term: Term) -> Form:
        op, args = term.op, term.args
        self.spend(1)
        if op == "num":
            return self.lift(term.value)
        if op == "const" and term.value != "inf":
            return exp(self, self.one) if term.value == "e" else self.leaf(term)
        if op in ("sym", "index") and matrices.is_plain_scalar(self, term):
            return self._variable(term)
        if matrices.is_matrix_operation(self, term):
            return matrices.value(self, term).scalar
        if op in RULES:
            return RULES[op](self, *map(self.form, args))
        if op in FUNCTIONS and (rule := FUNCTIONS[op].normal_form):
            form: Form = rule(self, *map(self.form, args))
            return form
        if op in FUNCTIONS or op == "call":
            result = unknown(self, op, *map(self.form, args), value=term.value)
            self.instantiate(term)
            return result
        if op == "indicator":
            return self.truth(args[0])
        if op == "cases":
            if not args:
                raise Impossible
            return self._choose(args[0], args[1], term.with_args(args[2:]), self.form, term)
        if op in ("sum", "prod"):
            return sums.normalise(self, term)
        if op in ("expect", "variance", "covariance"):
            return expectations.normalise(self, term)
        if op in ("diff", "subs", "guard"):
            return derivatives.normalise(self, term)
        if op in _OPAQUE:
            return self.opaque(term)
        raise GiveUp

    def _variable(self, term: Term) -> Form:
        base = term.args[0] if term.args else term
        subscripts = [self.form(subscript) for subscript in term.args[1:]]
        free = self.dependencies(base).union(*(s.free for s in subscripts))

        def part(name: str | None) -> Form:
            def build(*where: Term) -> Term:
                entry = Term("index", (base, *where)) if where else base
                return Term(name, (entry,)) if name else entry

            whole = base.value in self.integers
            key = (base, name)
            return self.atom("entry", *subscripts, value=key, build=build, free=free, integer=whole)

        is_complex = base.value in self.context.complexes
        result = part("re") + self.i * part("im") if is_complex else part(None)
        self.instantiate(term)
        return self.make(result.top, result.bottom) if subscripts else result

    def dependencies(self, term: Term) -> frozenset[str]:
        """The free symbols, with those that the ranges of indices among them mention."""
        ends = (end for name in term.free for end in self.ranges.get(name, ()))
        return term.free.union(*(end.free for end in ends))

    def opaque(self, term: Term) -> Form:
        """An atom for a term whose inside is not looked at."""
        if term.has("limit", "big_o", "little_o") or matrices.occur_in(self, term):
            raise GiveUp
        term = rewrite(term, _rename_bound)

        def part(whole: Term) -> Form:
            return self.atom("opaque", value=whole, build=lambda: whole, free=free)

        free = self.dependencies(term)
        if self.is_complex:
            return part(Term("re", (term,))) + self.i * part(Term("im", (term,)))
        return part(term)

    def instantiate(self, use: Term) -> None:
        """Assume of one entry, or one value of a function, what is assumed of all."""
        is_covered = use.op == "index" or (use.op == "call" and not self.is_complex)
        if not is_covered or self._depth == MAX_INSTANTIATION_DEPTH:
            return
        self._depth += 1
        try:
            for instance in (i for h in self._universal for i in _instances(h, use)):
                if instance not in self._instantiated:
                    self._instantiated.add(instance)
                    with suppress(GiveUp):
                        if is_total(self, instance):
                            self.assume(instance)
        finally:
            self._depth -= 1


def _instances(hypothesis: Term, use: Term) -> Iterator[Term]:
    letters, condition = strip_for_all(hypothesis)
    if use.op == "call" and subscript_letters(condition) & set(letters):
        return
    for pattern in condition.walk():
        alike = (pattern.op, pattern.value, len(pattern.args)) == (use.op, use.value, len(use.args))
        if alike and (use.op == "call" or pattern.args[0] == use.args[0]):
            pairs = zip(pattern.args, use.args, strict=True)
            values = {p.value: u for p, u in pairs if p.op == "sym" and p.value in letters}
            if len(values) == len(letters):
                yield substitute(condition, values)


def _rename_bound(node: Term) -> Term:
    if node.op not in BINDERS:
        return node
    body, variable, *rest = node.args
    names = {n.args[1].value for part in node.args for n in part.walk() if n.op in BINDERS}
    renamed = {variable.value: sym(f"%{len(names)}")}
    rest[2:] = [substitute(condition, renamed) for condition in rest[2:]]
    return node.with_args((substitute(body, renamed), renamed[variable.value], *rest))
