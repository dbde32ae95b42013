"""A claim about unknown functions of a class, the iterates of a method, or conditioning.

Its terms are typed. Besides arithmetic, relations, binders over integers and `indicator`, they have

    call(x, i...)          value: (name, order). f_i(x), its gradient or its Hessian
    subgradient(x, i...)   value: (name, label). Some member of the subdifferential
    inner(u, v), norm(u)   value: "2", "1" or "inf"
    matmul(A, B), transpose(A), trace(A), identity
    inf(body, y, set), argmin(body, y, set)   value of argmin: UNIQUE if it must be the only one
    expect(a, known...)    what is known is a random term, field (value: its name) or past(k)
    whole, region (value: the name of a closed convex set), ball(r) (value: the norm),
    interval(low, high)    the sets; diameter(region) is a number
    proxy(X)               the least variance proxy of a sub-Gaussian variable

A bound point has a name that starts with "#" and is used nowhere else. The name of a sequence ends
in "_", so that `x` and `x_t` are different things.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from .claim import Posed, UsageError
from .records import record
from .tree import ONE, Term, apply, base_name, num, substitute, sym

POINT = sym("#")
"""The argument in the body of a function."""
WHOLE = Term("whole")
UNIQUE = "unique"
STATIONARY = "stationary"
"""As the value of argmin: any point at which the gradient vanishes."""
NULL = Term("null")
"""The zero vector."""
ADDITIVE = ("add", "neg")


class OutOfScope(UsageError):
    """The claim needs something that these theories do not have."""


@record
class Rule:
    """A hypothesis: a relation, define(head, body), member(x, set), everywhere(relation, y, set),
    or independent(a, b, given...)."""

    term: Term
    letters: tuple[str, ...] = ()
    """It holds for all integer values of these that meet the guards."""
    guards: tuple[Term, ...] = ()


@record
class Trait:
    """`lower` and `upper` bound the curvature: f - lower |x|^2 / 2 is convex, and so on."""

    kind: Literal["lower", "upper", "lipschitz", "hessian", "differentiable", "strict"]
    body: Term
    """The function, in `POINT`."""
    constant: Term = ONE
    letters: tuple[str, ...] = ()


@record
class Source:
    """A random variable, or a sequence of them, that no formula defines."""

    lag: int | None = None
    """For a sequence in time: entry t is known at time t + lag."""
    clock: int = 0
    """Which subscript is the time."""
    is_fresh: bool = False
    """Its entries are independent of each other and of the past."""
    is_alike: bool = False
    law: Term | None = None
    """rademacher, bernoulli(p), uniform(low, high) on integers, or event."""
    known: tuple[Term, ...] = ()
    """It is measurable with respect to these."""


@dataclass(frozen=True, eq=False)
class Scenario:
    posed: Posed
    goal: Term
    """eq, le or lt."""
    rules: tuple[Rule, ...]
    traits: tuple[Trait, ...]
    ranks: Mapping[str, int]
    """1 for a vector and 2 for a matrix; other names are numbers."""
    integers: frozenset[str]
    sources: Mapping[str, Source]
    lags: Mapping[str, int | None]
    """Every random name, with the lag of a sequence in time."""
    start: int = 0
    """The first index of a sequence."""
    dimension: Term | None = None
    coarser: tuple[tuple[str, str], ...] = ()
    """Pairs of sigma-algebras of which the first is contained in the second."""
    inferred: tuple[str, ...] = ()
    """What was taken from custom, in LaTeX."""
    doubt: str | None = None
    """Why a model may not be what the author means, so that it cannot refute."""
    narrowness: str | None = None
    """Why the models cover only a special case, so that passing them is no test."""
    is_special_case: bool = False
    """Even its terms say less than the claim, so that a proof of them is none of the claim."""
    is_particular: bool = False
    """It has notation or assumptions of these theories. If not, they are no better judge of it."""
    has_operator: bool = False
    """It has a map, such as a projection, that the usual reader would take for any function."""

    @property
    def definitions(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.term.op == "define"]

    def first_entry(self, rule: Rule) -> int | None:
        """The first index at which a definition for all t gives its entry; None if at all of them.

        A recursion starts after the entry that is given, or after the first of the sequence.
        """
        head, body = rule.term.args
        name, definitions = str(base_name(head)), self.definitions
        heads = (r.term.args[0] for r in definitions if not r.letters)
        places = (offset(h.args[1]) for h in heads if h.args and base_name(h) == name)
        given = [k for letter, k in filter(None, places) if not letter]
        if given:
            return max(given) + 1
        if not rule.letters or name not in depends_on(definitions, name):
            return None
        own = offset(head.args[1]) or ("", 0)
        looping = (e for e in entries(body) if name in depends_on(definitions, str(base_name(e))))
        earlier = [(offset(e.args[1]) or own)[1] < own[1] for e in looping if e.args]
        return self.start + (name in body.free or all(earlier))

    @property
    def consequences(self) -> list[Rule]:
        """A lower bound on a function's curvature is at most an upper one."""
        return [
            Rule(apply("le", low.constant, high.constant), low.letters)
            for low in self.traits
            for high in self.traits
            if (low.kind, high.kind, low.body) == ("lower", "upper", high.body)
            and low.constant != -high.constant
        ]


def offset(index: Term) -> tuple[str, int] | None:
    """("t", 1) for t + 1, and ("", 3) for 3."""
    if index.op == "sym":
        return index.value, 0
    if index.op == "num":
        return ("", int(index.value)) if index.value.denominator == 1 else None
    parts = [part for a in index.args if (part := offset(a))]
    letters = [letter for letter, _ in parts if letter]
    if len(parts) < len(index.args) or index.op not in ADDITIVE:
        return None
    if len(letters) > (index.op == "add"):
        return None
    return "".join(letters), sum(k for _, k in parts) * (1 if index.op == "add" else -1)


def shifted(letter: str, amount: int) -> Term:
    return num(amount) if not letter else sym(letter) + amount if amount else sym(letter)


def entries(term: Term) -> Iterator[Term]:
    """Each use of a symbol or of an entry of a sequence."""
    if term.op in ("sym", "index"):
        yield term
    for part in term.args[term.op == "index" :]:
        yield from entries(part)


def subscripted(term: Term) -> Iterator[tuple[str, int, Term]]:
    """The name, position and content of each subscript, those of functions included."""
    for node in term.walk():
        if node.op in ("index", "call", "subgradient"):
            name = node.args[0].value if node.op == "index" else node.value[0]
            yield from ((name, k, index) for k, index in enumerate(node.args[1:]))


def depends_on(definitions: list[Rule], *names: str) -> set[str]:
    """The names that the definitions of these use, directly or not."""
    found: set[str] = set()
    waiting = list(names)
    for name in waiting:
        for rule in definitions:
            if base_name(rule.term.args[0]) == name:
                waiting += sorted(rule.term.args[1].free - found)
                found |= rule.term.args[1].free
    return found


def at(body: Term, point: Term) -> Term:
    return substitute(body, {POINT.value: point})


def squared(vector: Term) -> Term:
    return apply("pow", apply("norm", vector, value="2"), 2)


def gradient(term: Term, point: Term, is_scalar: bool = False) -> Term:
    """Of a number, with respect to the symbol `point`."""
    op, args = term.op, term.args
    moving = [k for k, part in enumerate(args) if point.value in part.free]

    def of(part: Term) -> Term:
        return gradient(part, point, is_scalar)

    if not moving:
        return ONE if term == point else num(0) if is_scalar else NULL
    if op in ADDITIVE:
        return Term(op, tuple([of(args[k]) for k in moving]))
    if op == "mul" or (moving == [0] and op in ("div", "sum", "expect")):
        parts = (term.with_args((*args[:k], of(args[k]), *args[k + 1 :])) for k in moving)
        return apply("add", *parts)
    if op == "call" and moving == [0] and (is_scalar or not term.value[1]):
        outer = Term("call", args, (term.value[0], term.value[1] + 1))
        return outer if args[0] == point else _rate(args[0], point) * outer
    if op == "inner":
        return apply("add", *(_rate(args[k], point) * args[1 - k] for k in moving))
    if op == "pow" and args[0].op == "norm" and args[0].value == "2" and args[1] == num(2):
        return 2 * _rate(args[0].args[0], point) * args[0].args[0]
    if op == "pow" and moving == [0]:
        return args[1] * args[0] ** (args[1] - 1) * of(args[0])
    if op == "inf" and moving == [0]:  # Danskin's theorem
        return substitute(of(args[0]), {args[1].value: Term("argmin", args, UNIQUE)})
    raise OutOfScope("this gradient is not known")


def _rate(vector: Term, point: Term) -> Term:
    """The a of a vector that is a * point + b."""
    moving = [k for k, part in enumerate(vector.args) if point.value in part.free]
    if vector == point:
        return ONE
    if vector.op in ADDITIVE:
        return Term(vector.op, tuple([_rate(vector.args[k], point) for k in moving]))
    if vector.op == "mul" and moving == [len(vector.args) - 1]:
        return vector.with_args((*vector.args[:-1], _rate(vector.args[-1], point)))
    if vector.op == "div" and moving == [0]:
        return _rate(vector.args[0], point) / vector.args[1]
    raise OutOfScope("this gradient is not known")


def rank_of(term: Term, ranks: Mapping[str, int]) -> int:
    """Of a typed term. A function's name has the rank of its argument."""
    op, args = term.op, term.args
    if op in ("sym", "index"):
        return ranks.get(str(base_name(term)), 0)
    if op in ("call", "subgradient"):
        return ranks.get(term.value[0], 0) * (term.value[1] if op == "call" else 1)
    if op in ("add", "mul"):
        return max(rank_of(part, ranks) for part in args) if args else 0
    if op in ("neg", "div", "sum", "expect", "sign"):
        return rank_of(args[0], ranks)
    if op in ("argmin", "matmul"):
        return rank_of(args[1], ranks)
    return {"null": 1, "transpose": 2, "identity": 2}.get(op, 0)
