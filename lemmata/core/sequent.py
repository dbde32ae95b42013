"""What the engine is asked: a goal under hypotheses, with nothing left to convention."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .caching import cached_property
from .quantifiers import for_all, strip_for_all
from .records import record
from .tree import INFINITY, ZERO, Term, apply, base_name
from .types import Declaration, Family, Field, Function, Origin, Random, Scalar, Tensor, Type

FIELDS: dict[str, Field] = {"integers": "integer", "reals": "real", "complexes": "complex"}


@record
class Hypothesis:
    term: Term
    """One of the pieces that `unpacked` gives. It is about every value only under a `forall`."""
    origin: Origin = "stated"
    evidence: str = field(default="", compare=False)
    """The use or the convention that it was taken from."""


@dataclass(frozen=True)
class Sequent:
    """A symbol of which no hypothesis speaks is a real number, whatever its letter."""

    goal: Term
    hypotheses: tuple[Hypothesis, ...] = ()

    @classmethod
    def literally(cls, goal: Term, assumptions: Iterable[Term] = ()) -> Sequent:
        """For terms that are closed already. What an author wrote goes through `elaborate`."""
        return cls(goal, tuple([Hypothesis(part) for a in assumptions for part in unpacked(a)]))

    @property
    def assumptions(self) -> tuple[Term, ...]:
        return tuple([hypothesis.term for hypothesis in self.hypotheses])

    @cached_property
    def declarations(self) -> tuple[Declaration, ...]:
        """The type that the hypotheses give each name."""
        random = {base_name(h.term.args[0]) for h in self.hypotheses if h.term.op == "sim"}
        found: dict[tuple[str, type], Declaration] = {}
        for hypothesis in self.hypotheses:
            if named := _typed(hypothesis.term, random):
                name, kind = named
                role = type(kind) if isinstance(kind, Family | Function) else Scalar
                if (name, role) not in found or hypothesis.term.op != "sim":
                    origin, evidence = hypothesis.origin, hypothesis.evidence
                    found[name, role] = Declaration(name, kind, origin, None, evidence)
        return tuple(found.values())

    @cached_property
    def digest(self) -> str:
        """The same in every process and on every machine. Origins do not enter it."""
        from hashlib import sha256

        known: dict[int, str] = {}

        def of(term: Term) -> str:
            if id(term) not in known:
                text = f"{term.op}|{term.value!r}|{','.join(map(of, term.args))}"
                known[id(term)] = sha256(text.encode()).hexdigest()
            return known[id(term)]

        return of(Term("sequent", (self.goal, *self.assumptions)))


def is_typing(term: Term) -> bool:
    """Whether it gives a whole name its field and shape. `x_1 \\in \\mathbb{Z}` is a condition."""
    if term.op != "in" or term.args[1].op not in FIELDS or not base_name(term.args[0]):
        return False
    return term.args[1].op != "integers" or all(k.free for k in term.args[0].args[1:])


def type_in(space: Term) -> Type:
    return Tensor(space.args, FIELDS[space.op]) if space.args else Scalar(FIELDS[space.op])


def _typed(term: Term, random: set[str | None]) -> tuple[str, Type] | None:
    if term.op == "function":
        name, arity = term.value
        result, *arguments = map(type_in, term.args or (Term("reals"),) * (1 + arity))
        return name, Function(tuple(arguments), result)
    if not (term.op == "sim" or is_typing(term)):
        return None
    element, name = term.args[0], str(base_name(term.args[0]))
    kind = Scalar() if term.op == "sim" else type_in(term.args[1])
    kind = Random(kind) if name in random else kind
    return name, Family(kind, len(element.args) - 1) if element.args else kind


def unpacked(assumption: Term) -> Iterator[Term]:
    """Its conjuncts, with each interval or range as its type and its inequalities."""
    letters, inner = strip_for_all(assumption)
    if inner.op == "and":
        for part in inner.args:
            yield from unpacked(for_all(part, [k for k in letters if k in part.free], []))
    elif inner.op == "premise":
        for part in unpacked(inner.args[0]):
            entry = part.args[0] if is_typing(part) and part.args[1].op == "integers" else ZERO
            yield apply("eq", apply("floor", entry), entry) if entry.args else part
    elif inner.op == "in":
        for part in _membership(*inner.args):
            yield part if is_typing(part) else for_all(part, letters, [])
    elif inner.op in ("sim", "independent", "tends", "function"):
        yield inner
    elif inner.op != "true":
        yield assumption


def _membership(element: Term, where: Term) -> Iterator[Term]:
    if where.op in ("integers", "naturals", "range"):
        yield apply("in", element, Term("integers"))
    if where.op == "naturals":
        yield apply("ge", element, ZERO)
    elif where.op in ("range", "interval"):
        (low, high), (opening, closing) = where.args, where.value or "[]"
        if low != -INFINITY:
            yield apply("ge" if opening == "[" else "gt", element, low)
        if high != INFINITY:
            yield apply("le" if closing == "]" else "lt", element, high)
    elif where.op != "integers" and (where.op != "complexes" or base_name(element)):
        yield apply("in", element, where)
