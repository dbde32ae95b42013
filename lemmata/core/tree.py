"""The immutable tree that every formula, condition and declaration is made of."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import chain
from operator import is_
from typing import Any

from .caching import shared

Span = tuple[int, int]

# A binder's first argument is its body and its second the bound symbol. The symbol is in scope in
# the body and in a side condition (the fifth argument), but not in the bounds.
BINDERS = frozenset(
    {"sum", "prod", "bigmax", "bigmin", "integral", "limit", "subs", "forall", "bind"}
)
_SCOPED_POSITIONS = (0, 1, 4)
_NO_NAMES: frozenset[str] = frozenset()


class Term:
    """One node. `vocabulary.py` lists the operations. Equality and hashing ignore the span."""

    __slots__ = ("_free", "_hash", "_inner", "_ops", "args", "op", "span", "value")

    op: str
    args: tuple[Term, ...]
    value: Any
    span: Span | None

    def __init__(
        self, op: str, args: tuple[Term, ...] = (), value: Hashable = None, span: Span | None = None
    ) -> None:
        self.op = op
        self.args = args
        self.value = value
        self.span = span
        # A fraction's own hash is slow.
        self._hash = hash(
            value.as_integer_ratio() if type(value) is Fraction else (op, args, value)
        )
        self._free: frozenset[str] | None = None
        self._ops: frozenset[str] | None = None
        self._inner: list[Term] | None = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Term)
            and self._hash == other._hash
            and self.op == other.op
            and self.value == other.value
            and self.args == other.args
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # String hashes differ between processes, so the cached hash must not travel.
        return Term, (self.op, self.args, self.value, self.span)

    def __repr__(self) -> str:
        if self.op in ("num", "sym", "const"):
            return str(self.value)
        label = self.op if self.value is None else f"{self.op}[{self.value}]"
        return f"{label}({', '.join(map(repr, self.args))})"

    @property
    def free(self) -> frozenset[str]:
        """The names of the free symbols. Names of arbitrary functions are not among them."""
        if self._free is None:
            if self.op == "sym":
                self._free = shared(frozenset((self.value,)))
            elif self.op in BINDERS:
                bound = self.args[1].free
                self._free = frozenset().union(
                    *(a.free - bound if is_scoped(k) else a.free for k, a in enumerate(self.args))
                )
            else:
                names = _NO_NAMES
                for argument in self.args:  # most nodes can share the set of one argument
                    more = argument.free
                    names = names if more <= names else more if names <= more else names | more
                self._free = names
        return self._free

    def with_args(self, args: tuple[Term, ...]) -> Term:
        return Term(self.op, args, self.value, self.span)

    def at(self, span: Span | None) -> Term:
        return Term(self.op, self.args, self.value, span)

    def walk(self) -> Iterator[Term]:
        """Every node, parents first and left to right; a shared node comes once."""
        if self._inner is None:  # without the term itself, which would make a cycle
            found: dict[int, Term] = {}
            stack = [*self.args[::-1]]
            while stack:
                node = stack.pop()
                if id(node) not in found:
                    found[id(node)] = node
                    stack += node.args[::-1]
            self._inner = list(found.values())
        return chain((self,), self._inner)

    @property
    def ops(self) -> frozenset[str]:
        """The operations that occur in the term."""
        if self._ops is None and self.op == "and":  # its parts have mostly been asked already
            self._ops = frozenset((self.op,)).union(*[part.ops for part in self.args])
        elif self._ops is None:
            self._ops = shared(frozenset([node.op for node in self.walk()]))
        return self._ops

    def has(self, *ops: str) -> bool:
        return not self.ops.isdisjoint(ops)

    # Arithmetic builds the node as written: nothing is simplified, so no domain is lost.
    def __add__(self, other: Operand) -> Term:
        return apply("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return apply("add", self, apply("neg", other))

    def __rsub__(self, other: Operand) -> Term:
        return apply("add", other, -self)

    def __mul__(self, other: Operand) -> Term:
        return apply("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return apply("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return apply("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return apply("pow", self, other)

    def __rpow__(self, other: Operand) -> Term:
        return apply("pow", other, self)

    def __neg__(self) -> Term:
        return Term("neg", (self,))


Operand = Term | int | Fraction


def is_scoped(position: int) -> bool:
    """Whether a binder's symbol is in scope in its argument at this position."""
    return position in _SCOPED_POSITIONS


def num(value: int | Fraction) -> Term:
    return Term("num", (), Fraction(value))


def sym(name: str) -> Term:
    return Term("sym", (), name)


def apply(op: str, *args: Operand, value: Hashable = None) -> Term:
    return Term(op, tuple([a if isinstance(a, Term) else num(a) for a in args]), value)


ZERO, ONE = num(0), num(1)
PI, E, IMAGINARY, INFINITY = (Term("const", (), name) for name in ("pi", "e", "i", "inf"))
TRUE, FALSE = Term("true"), Term("false")


def base_name(term: Term) -> str | None:
    """`x` for both `x` and `x_i`; None for any other expression."""
    base = term.args[0] if term.op == "index" else term
    return base.value if base.op == "sym" else None


def fresh(name: str, taken: frozenset[str] | set[str]) -> str:
    """`name`, with primes added until it is not taken."""
    while name in taken:
        name += "'"
    return name


def rewrite(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply `rule` to every node, leaves first. It does not know about binders."""
    return _rewritten(term, rule, {})


def _rewritten(node: Term, rule: Callable[[Term], Term], done: dict[int, Term]) -> Term:
    new = done.get(id(node))
    if new is None:
        new = node
        if node.args:
            args = tuple([_rewritten(a, rule, done) for a in node.args])
            new = node if all(map(is_, args, node.args)) else node.with_args(args)
        new = done[id(node)] = rule(new)
    return new


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace free symbols, all at once, renaming bound ones that would capture."""
    if not values or term.free.isdisjoint(values):
        return term
    done: dict[int, Term] = {}

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(values):
            return node
        if id(node) not in done:
            done[id(node)] = replace(node)
        return done[id(node)]

    def replace(node: Term) -> Term:
        if node.op == "sym":
            return values[node.value]
        if node.op == "diff":
            return _substitute_in_derivative(node, values)
        if node.op not in BINDERS:
            return node.with_args(tuple([visit(a) for a in node.args]))
        name = node.args[1].value
        inner = {k: v for k, v in values.items() if k != name and k in node.free}
        incoming = frozenset().union(*(v.free for v in inner.values()))
        if name in incoming:
            inner[name] = sym(fresh(name, incoming.union(*(a.free for a in node.args))))
        return node.with_args(
            tuple(
                substitute(a, inner) if is_scoped(k) else visit(a) for k, a in enumerate(node.args)
            )
        )

    return visit(term)


def _substitute_in_derivative(node: Term, values: Mapping[str, Term]) -> Term:
    """Differentiate first and substitute afterwards wherever the two do not commute."""
    body, variable = node.args
    name = (variable.args[0] if variable.op == "index" else variable).value
    used = {k: v for k, v in values.items() if k in node.free}
    incoming = frozenset().union(*(v.free for v in used.values()))
    if variable.op != "sym" or (name not in used and name not in incoming):
        return node.with_args((substitute(body, used), substitute(variable, used)))
    dummy = sym(fresh(name, incoming | node.free))
    inner = Term("diff", (substitute(body, {**used, name: dummy}), dummy))
    return Term("subs", (inner, dummy, used.get(name, variable)), None, node.span)
