"""Syntax trees as the terms of a scenario, before their shapes are known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from ...core import INFINITY, ONE, ZERO, E, Term, apply, sym
from ...core.scenario import POINT, WHOLE, OutOfScope, offset, squared, subscripted
from ...core.tree import base_name, substitute
from ...syntax.formulas.printer import print_tree
from .. import conventions

_PLAIN = frozenset({
    "num", "add", "neg", "div", "sqrt", "exp", "log", "max", "min", "inner", "trace", "indicator",
    "eq", "ne", "le", "lt", "and", "or", "not", "cosh", "sign",
})  # fmt: skip
_REVERSED = {"ge": "le", "gt": "lt"}


def bare(name: str) -> str:
    """The letter or word of a name, in lower case."""
    return conventions.plain_letters(name)[0]


def head_name(head: Term) -> str:
    """As `Letters` has it, but with its marks."""
    return str(head.args[0].value) + "_" if head.op == "sub" else str(head.value)


def refusal(node: Term) -> OutOfScope:
    return OutOfScope(f"${print_tree(node)}$ has no meaning here")


@dataclass
class Names:
    """What the formulas show of their names, before any is read."""

    functions: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    fields: set[str] = field(default_factory=set)
    iterates: set[str] = field(default_factory=set)
    """Their superscripts count steps."""
    compressors: set[str] = field(default_factory=set)
    sizes: set[str] = field(default_factory=set)
    """The letters in the upper bounds of sums."""
    formulas: dict[str, tuple[Term, Term]] = field(default_factory=dict)
    """The head and the body of each function that a formula defines."""
    complexes: str = "C"
    """How the set is spelt that the parser takes for the complex numbers."""


class Reader:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.bound: dict[str, Term] = {}
        self.points = 0
        self.expanding: list[str] = []
        self.filtrations: set[str] = set()
        self.events: set[str] = set()
        self.drawn: list[tuple[Term, Term | None]] = []
        """What stands under an expectation's sign, with its law."""
        self.histories: list[Term] = []
        self.steps: list[Term] = []
        """The step of each proximal map, which is positive."""
        self.has_dual_norm = False
        self.has_operator = False
        """A projection, a proximal map or a stochastic gradient."""
        self.variables: set[str] = set()
        """Those over which an optimum is taken."""

    def term(self, node: Term) -> Term:
        if node.op in _REVERSED:
            return Term(_REVERSED[node.op], tuple(map(self.term, node.args[::-1])))
        if node.op in _PLAIN:
            return node.with_args(tuple(map(self.term, node.args)))
        method = getattr(self, f"_{node.op}", None)
        if method is None:
            raise refusal(node)
        found: Term = method(node)
        return found

    def point(self) -> Term:
        self.points += 1
        return sym(f"#{self.points}")

    def within(self, node: Term, values: dict[str, Term]) -> Term:
        outer, self.bound = self.bound, self.bound | values
        try:
            return self.term(node)
        finally:
            self.bound = outer

    def _const(self, node: Term) -> Term:
        if node.value == "i":
            return self._sym(sym("i"))
        return node

    def _sym(self, node: Term) -> Term:
        name = node.value
        if name in self.bound:
            return self.bound[name]
        if name in self.names.functions | self.names.sets | self.names.fields:
            raise refusal(node)
        return Term("identity") if name in conventions.IDENTITY else sym(name)

    def is_index(self, part: Term) -> bool:
        if part.op == "sub":
            return self.is_index(part.args[0])
        letters = part.free - self.names.sizes - set(self.bound)
        return all(k in conventions.ITERATION for k in letters) and not part.has("slice", "glyph")

    def _sub(self, node: Term) -> Term:
        base, *parts = node.args
        if base.op != "sym" or head_name(node) in self.names.functions | self.names.fields:
            raise refusal(node)
        if not all(map(self.is_index, parts)):
            if any(part.free & set(self.bound) or part.has("slice", "mul") for part in parts):
                raise refusal(node)
            return sym(f"{base.value}_{{{node.value[0]}}}")
        return self.entry(base.value, parts)

    def _index(self, node: Term) -> Term:
        """An edit's spelling of a subscript."""
        return self.entry(node.args[0].value, list(node.args[1:]))

    def entry(self, name: str, parts: list[Term]) -> Term:
        name, last = name.removesuffix("^{()}"), parts[-1]
        if last.op == "add" and last.args[-1] in (ONE / 2, -(ONE / 2)):  # a sequence of its own
            whole = Term("add", last.args[:-1])
            name, parts = name + "^{1/2}", [*parts[:-1], whole - int(last.args[-1].op == "neg")]
        return Term("index", (sym(name + "_"), *map(self.term, parts)))

    def _pow(self, node: Term) -> Term:
        base, exponent = node.args
        if base.op == "sym" and base.value in self.names.iterates:
            return self.entry(base.value, [exponent])
        if base in (sym("e"), E):
            return apply("exp", self.term(exponent))
        if base.op == "apply" and head_name(base.args[0]) not in self.names.functions:
            raise refusal(node)
        if exponent in (ONE / 2, Term("num", (), Fraction(1, 2))):
            return apply("sqrt", self.term(base))
        return self.term(base) ** self.term(exponent)

    def _marked(self, node: Term) -> Term:
        base = node.args[0]
        if node.value == "+":
            return apply("max", self.term(base), 0)
        if node.value in (r"\top", r"\intercal", r"\mathsf{T}", r"\mathrm{T}"):
            return apply("transpose", self.term(base))
        if node.value not in ("T", "t"):
            raise refusal(node)
        raised = self._pow(Term("pow", node.args))
        return Term("marked", raised.args) if raised.op == "pow" and node.value == "T" else raised

    def _group(self, node: Term) -> Term:
        return self.term(node.args[0])

    def _mul(self, node: Term) -> Term:
        head = node.args[0]
        if len(node.args) == 2 and self._is_projection(head):
            return self.called(head, [self.term(node.args[1])], 0)
        return Term("mul", tuple(map(self.term, node.args)), node.value and "dot")

    def _bars(self, node: Term) -> Term:
        return apply("abs", self.term(node.args[0]))

    def _norm(self, node: Term) -> Term:
        if node.args[1:] or node.value == "F":
            raise refusal(node)
        return apply("norm", self.term(node.args[0]), value=node.value or "2")

    def _named_norm(self, node: Term) -> Term:
        if print_tree(node.args[1]) not in ("*", r"\ast", r"\star"):
            raise refusal(node)
        self.has_dual_norm = True
        return apply("norm", self.term(node.args[0]), value="2")

    def _sum(self, node: Term) -> Term:
        body, letter, low, high, *condition = node.args
        if node.value or node.has("unknown") or INFINITY in (low, high):
            raise refusal(node)
        own = {letter.value: letter}
        inside = self.within(body, own)
        if condition:
            if node.op != "sum":
                raise refusal(node)
            inside = apply("indicator", self.within(condition[0], own)) * inside
        return Term(node.op, (inside, letter, self.term(low), self.term(high)))

    _prod = _bigmax = _bigmin = _sum

    # Functions

    def _apply(self, node: Term, order: int = 0) -> Term:
        head, *arguments = node.args
        if node.op == "apply" and node.value[0] and len(arguments) == 1:
            return apply("slope", self.called(head, [POINT], 0), self.term(arguments[0]),
                         value=order + node.value[0])  # fmt: skip
        if head.op == "sym" and bare(head.value) == "dist" and len(arguments) == 2:
            x = self.term(arguments[0])
            return apply("norm", x - self.projection(x, arguments[1]), value="2")
        if head.op == "sym" and bare(head.value) == "diam":
            return apply("diameter", self.region(arguments[0]))
        if order == 1 and len(arguments) == 2 and head_name(head) not in self.names.formulas:
            return self.sample(head, *arguments)
        is_product = head.op in ("sym", "sub") and head_name(head) not in self.names.functions
        if is_product and len(arguments) == 1 and not (order or self._is_projection(head)):
            return self.term(head) * self.term(arguments[0])
        return self.called(head, list(map(self.term, arguments)), order)

    _application = _apply

    def _gradient(self, node: Term) -> Term:
        if node.args[0].op not in ("apply", "application"):
            raise refusal(node)
        return self._apply(node.args[0], node.value)

    def _diff(self, node: Term) -> Term:
        body, variable = node.args
        if body.op not in ("apply", "application") or body.args[1] != variable:
            raise refusal(node)
        return self._apply(body, 1)

    def sample(self, head: Term, point: Term, noise: Term) -> Term:
        r"""`\nabla f(x; \xi)` is a random vector, with the subscripts of its noise."""
        drawn = self.term(noise)
        label = base_name(drawn) or ""
        if head.op != "sym" or label.rstrip("_") not in conventions.SAMPLE:
            raise refusal(noise)
        name = rf"\nabla {head.value}(\cdot; {label.rstrip('_')})" + "_" * bool(drawn.args)
        return Term("sample", (self.term(point), drawn), name)

    def called(self, head: Term, arguments: list[Term], order: int) -> Term:
        if order:
            return apply("slope", self.called(head, [POINT], 0), *arguments, value=order)
        if head.op in ("add", "neg"):
            return head.with_args(tuple([self.called(a, arguments, 0) for a in head.args]))
        if head.op in ("mul", "div", "sum"):
            return self.function_of(head, arguments[0])
        if head.op not in ("sym", "sub"):
            raise refusal(head)
        name, below = head_name(head), head.args[1:]
        if (found := self._by_formula(head, arguments)) is not None:
            return found
        if bare(name) == "prox" and below and len(arguments) == 1:
            return self._proximal(Term("mul", below) if below[1:] else below[0], arguments[0])
        if self._is_projection(head) and len(arguments) == 1:
            return self.projection(arguments[0], below[0])
        is_divergence = name[:-1] in conventions.BREGMAN and len(below) == 1 < len(arguments)
        if is_divergence and below[0].value in self.names.functions:
            (x, y), h = arguments[:2], below[0]
            tangent = apply("inner", self.called(h, [y], 1), x - y)
            return self.called(h, [x], 0) - self.called(h, [y], 0) - tangent
        if name in self.names.compressors and len(arguments) == 1:
            times = {k for _, _, index in subscripted(arguments[0]) for k in index.free}
            label = rf"{name}(\cdot)" + "_" * bool(times)
            noise = Term("index", (sym(label), sym(min(times)))) if times else sym(label)
            return Term("sample", (arguments[0], noise), label)
        if name.endswith("^{*}") and len(arguments) == 1:
            u = self.point()
            body = self.called(sym(name[:-4]), [u], 0) - apply("inner", arguments[0], u)
            return -apply("inf", body, u, WHOLE)
        if len(arguments) != 1 or (len(bare(name).lstrip("\\")) > 1 and name.startswith(r"\math")):
            raise refusal(head)
        if not all(map(self.is_index, below)):
            if name in self.names.formulas or any(
                k in conventions.RANDOM_LETTER for b in below for k in b.free
            ):
                raise refusal(head)  # a generating function, a density or a distribution function
            return Term("call", (arguments[0],), (f"{name}{{{head.value[0]}}}", 0))
        return Term("call", (arguments[0], *map(self.term, below)), (name, 0))

    def _is_projection(self, head: Term) -> bool:
        if head.op != "sub" or len(head.args) != 2 or not self._is_set(head.args[1]):
            return False
        return head.args[0].value in conventions.PROJECTION or bare(head_name(head)) == "proj"

    def _proximal(self, function: Term, x: Term) -> Term:
        y, self.has_operator = self.point(), True
        for node in function.walk():
            if node.op == "sym" and node.value.endswith("^{*}"):  # by Moreau's decomposition
                if function.has("add", "neg", "pow"):
                    raise refusal(function)
                step = self.term(substitute(function, {node.value: ONE}))
                self.steps.append(step)
                body = self.called(sym(node.value[:-4]), [y], 0) / step
                return x - step * apply("argmin", body + squared(y - x / step) / 2, y, WHOLE)
        body = self.function_of(function, y)
        if y.value not in body.free:
            raise refusal(function)
        self.steps += [a for a in body.args if y.value not in a.free and body.op != "call"]
        return apply("argmin", body + squared(y - x) / 2, y, WHOLE)

    def _by_formula(self, head: Term, arguments: list[Term]) -> Term | None:
        name = head_name(head)
        if name not in self.names.formulas:
            return None
        pattern, body = self.names.formulas[name]
        own, *parameters = pattern.args
        pairs = list(zip(own.args[1:], head.args[1:], strict=False))
        fixed = self.names.functions | self.names.sets
        values = {
            a.value: self.term(b)
            for a, b in pairs
            if a.op == "sym" and a.value not in fixed and (self.is_index(a) or a.value in body.free)
        }
        if any(a != b for a, b in pairs if a.value not in values) or len(own.args) != len(
            head.args
        ):
            return None
        self.has_operator |= any(not self.is_index(a) for a, _ in pairs)
        if name in self.expanding or len(arguments) != max(len(parameters), 1):
            raise refusal(head)
        values |= {p.value: a for p, a in zip(parameters, arguments, strict=False)}
        outer, self.bound = self.bound, values
        self.expanding.append(name)
        try:
            return self.term(body) if parameters else self.function_of(body, arguments[0])
        finally:
            self.bound = outer
            self.expanding.pop()

    def function_of(self, node: Term, x: Term) -> Term:
        r"""The value at x of a function written without its argument: `f + g`, `\eta g`."""
        if node.op in ("sym", "sub") and head_name(node) in self.names.functions:
            return self.called(node, [x], 0)
        if node.op == "glyph" and node.value == r"\cdot":
            return x
        if not any(map(self._is_function, node.walk())):
            return self.term(node)
        if node.op == "sum":
            letter = node.args[1]
            outer, self.bound = self.bound, self.bound | {letter.value: letter}
            inside = self.function_of(node.args[0], x)
            self.bound = outer
            return self._sum(node.with_args((ONE, *node.args[1:]))).with_args(
                (inside, letter, *map(self.term, node.args[2:4]))
            )
        if node.op not in ("add", "neg", "mul", "div", "norm", "pow"):
            raise refusal(node)
        parts = tuple([self.function_of(a, x) for a in node.args])
        return Term(node.op, parts, (node.value or "2") if node.op == "norm" else None)

    def _is_function(self, node: Term) -> bool:
        is_named = node.op in ("sym", "sub") and head_name(node) in self.names.functions
        return is_named or node.op == "glyph"

    # Sets and optima

    def _is_set(self, node: Term) -> bool:
        return node.op == "sym" and node.value in self.names.sets

    def region(self, node: Term) -> Term:
        if node.op == "reals" or (node.args[0] if node.op == "pow" else node).op == "space":
            return WHOLE
        if node.op == "interval":
            return Term("interval", tuple(map(self.term, node.args)), node.value)
        name = self.names.complexes if node.op == "complexes" else node.value
        if name not in self.names.sets:
            raise refusal(node)
        return Term("region", (), name)

    def projection(self, x: Term, onto: Term) -> Term:
        y, self.has_operator = self.point(), True
        return apply("argmin", squared(y - x) / 2, y, self.region(onto))

    def domain(self, conditions: list[Term]) -> tuple[str, Term]:
        """The variable of an optimum and the set over which it runs."""
        (node,) = conditions if len(conditions) == 1 else (Term("and", tuple(conditions)),)
        first = node.args[0] if node.args else node
        if node.op == "sym":
            return node.value, WHOLE
        if node.op == "in" and first.op == "sym":
            return first.value, self.region(node.args[1])
        if node.op in ("ge", "gt") and first.op == "sym":
            return first.value, apply("interval", self.term(node.args[1]), INFINITY, value="[]")
        if node.op == "le" and first.op == "norm" and first.args[0].op == "sym":
            size = self.term(first).value
            return first.args[0].value, apply("ball", self.term(node.args[1]), value=size)
        raise refusal(node)

    def optimum(self, kind: str, body: Term, below: list[Term]) -> Term:
        y = self.point()
        if below and not (len(below) == 1 and self._is_set(below[0])):
            name, where = self.domain(below)
            if name in conventions.INTEGER:
                raise refusal(body)
            objective = self.within(body, {name: y})
            self.variables |= {name} if where == WHOLE else set()
        elif body.op == "apply" and body.args[1].op == "sym":
            where = self.region(below[0]) if below else WHOLE
            objective = self.within(body, {body.args[1].value: y})
        else:
            where = self.region(below[0]) if below else WHOLE
            objective = self.function_of(body, y)
        if y.value not in objective.free:
            raise refusal(body)
        if kind == "argmin" and objective.op == "norm" and objective.value == "2":
            objective = objective**2 / 2
        is_upper = kind.endswith(("max", "sup"))
        op = "argmin" if kind.startswith("arg") else "inf"
        found = apply(op, -objective if is_upper else objective, y, where)
        return -found if is_upper and op == "inf" else found

    def _optimum(self, node: Term) -> Term:
        return self.optimum("arg" + node.value, node.args[0], list(node.args[1:]))

    def _extreme(self, node: Term) -> Term:
        return self.optimum(node.value, node.args[0], [])

    def _ranged(self, node: Term) -> Term:
        body, _, below, above = node.args
        if node.value not in ("min", "max", "inf", "sup", "argmin", "argmax") or above.args:
            raise refusal(node)
        return self.optimum(node.value, body, list(below.args))

    # Probability

    def _ones(self, node: Term) -> Term:
        if len(node.args) != 1:
            raise refusal(node)
        return self.event(node.args[0])

    def event(self, node: Term) -> Term:
        """Its indicator."""
        if node.op == "infix" and node.value in (r"\cap", r"\cup"):
            return apply("mul" if node.value == r"\cap" else "max", *map(self.event, node.args))
        if node.op == "pow" and node.args[1] == sym("c"):
            return 1 - self.event(node.args[0])
        if node.op == "ranged" and node.value in ("bigcup", "bigcap") and node.args[3].args:
            (start,), (high,) = node.args[2].args, node.args[3].args
            letter, low = start.args
            op = "bigmax" if node.value == "bigcup" else "bigmin"
            return apply(op, self.event(node.args[0]), letter, self.term(low), self.term(high))
        if node.op not in ("sym", "sub"):
            return apply("indicator", self.term(node))
        found = self.term(node)
        if (name := str(base_name(found))).rstrip("_") not in conventions.CAPITAL:
            raise refusal(node)
        self.events.add(name)
        return found

    def known(self, nodes: tuple[Term, ...]) -> Iterator[Term]:
        """What a list of conditions makes known. An event is given as its `occurs`."""
        if any(node.op == "dots" for node in nodes) or nodes[-1].has("slice"):
            last = nodes[-1]
            if last.op != "sub" or len({head_name(n) for n in nodes if n.op != "dots"}) > 1:
                raise refusal(last)
            index = last.args[1].args[1] if last.has("slice") else last.args[1]
            self.histories.append(self.entry(last.args[0].value, [index]))
            yield apply("past", self.term(index))
            return
        for node in nodes:
            if node.op in ("apply", "application") and node.args[0] == sym(r"\sigma"):
                yield from self.known(node.args[1:])
            elif node.op == "sub" and head_name(node) in self.names.fields:
                self.filtrations.add(head_name(node))
                yield apply("past", self.term(node.args[1]))
            elif node.op == "sym" and node.value in self.names.fields:
                yield Term("field", (), node.value)
            elif self._is_event(node):
                yield apply("occurs", self.event(node))
            elif node.op in ("eq", "ne", "and", "in"):
                raise refusal(node)
            else:
                yield self.term(node)

    def _is_event(self, node: Term) -> bool:
        if node.op in ("pow", "infix", "sub"):
            return head_name(node if node.op == "sub" else node.args[0]) in self.events
        is_level = node.op == "eq" and node.args[1] in (ZERO, ONE)
        return is_level or node.op in ("le", "lt", "ge", "gt") or node.value in self.events

    def _moment(self, node: Term) -> tuple[list[Term], list[Term]]:
        """Its arguments, and what is known."""
        count = node.value or 1
        *arguments, last = node.args[:count]
        known = list(self.known(last.args[1:])) if last.op == "given" else []
        arguments.append(last.args[0] if last.op == "given" else last)
        for below in node.args[count:]:
            variable = below.args[0] if below.op == "sim" else below
            if (place := offset(variable)) and place[0] in conventions.TIME:
                known.append(apply("past", self.term(variable)))
                continue
            drawn = self.term(variable)
            if drawn.op not in ("sym", "index"):
                raise refusal(node)
            self.drawn.append((drawn, below.args[1] if below.op == "sim" else None))
            known.append(apply("besides", drawn))
        read = self.event if node.op == "probability" else self.term
        return list(map(read, arguments)), known

    def _expect(self, node: Term) -> Term:
        (body,), known = self._moment(node)
        return mean(body, known)

    _probability = _expect

    def _variance(self, node: Term) -> Term:
        parts, known = self._moment(node)
        first, second = (part - mean(part, known) for part in (parts[0], parts[-1]))
        return mean(apply("outer", first, second), known)

    _covariance = _variance


def mean(body: Term, known: list[Term]) -> Term:
    events = [k.args[0] for k in known if k.op == "occurs"]
    rest = [k for k in known if k.op != "occurs"]
    if not events:
        return apply("expect", body, *rest)
    weight = apply("mul", *events, 1)
    return apply("expect", weight * body, *rest) / apply("expect", weight, *rest)
