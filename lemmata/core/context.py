"""A view of a sequent, with its hypotheses sorted by kind. It adds nothing and guesses nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .claim import Claim
from .quantifiers import bound_names, scoped_nodes, subscript_letters
from .sequent import Sequent, is_typing
from .tree import ZERO, Term, apply, base_name
from .vocabulary import LAWS, leaves_the_reals

__all__ = ["INDEXED_BINDERS", "OWN_LAW", "Context", "base_name", "covers", "shape_of_call"]

INDEXED_BINDERS = ("sum", "prod", "bigmax", "bigmin")
OWN_LAW = "own"
_SIZED = ("reals", "complexes", "identity", "ones")


class Context:
    """Everything that may be assumed about a sequent's symbols.

    A name in `integers` or `complexes` covers the entries of a sequence or array of that name.
    """

    def __init__(self, sequent: Sequent) -> None:
        self.sequent = sequent
        self.statement = sequent.goal
        self.integers: set[str] = set()
        self.complexes: set[str] = set()
        self.shapes: dict[str, tuple[Term, ...]] = {}
        """The dimensions of each vector and matrix."""
        self.entry_shapes: dict[str, tuple[Term, ...]] = {}
        """The same for sequences whose entries are vectors or matrices."""
        self.functions: dict[str, tuple[tuple[Term, ...], ...]] = {}
        """For a function that takes or gives arrays: the dimensions of its result and arguments."""
        self.laws: dict[Term, Term] = {}
        """By random variable, which is a sym or an index."""
        self.unalike: set[Term] = set()
        """Those sequences among them of which each entry has an arbitrary law of its own."""
        self.independent: list[tuple[Term, ...]] = []
        self.limits: list[Term] = []
        """The `tends` declarations."""
        self.conditions: list[Term] = []
        """Relations, `in` a finite `set`, `succ`, logic of these, and `forall` round them.

        A `forall` runs over the integers if its letter is a subscript, and else over the reals.
        """
        assumptions = sequent.assumptions
        for assumption in assumptions:
            self._record(assumption)
        if self.complexes:
            reals = (a.args[0] for a in assumptions if is_typing(a) and a.args[1].op == "reals")
            narrowed = (element for element in reals if base_name(element) in self.complexes)
            self.conditions += [apply("eq", apply("im", element), ZERO) for element in narrowed]
        whole = Term("and", (self.statement, *assumptions))
        self.dimensions: set[str] = set()
        self.counts: list[tuple[Term, set[str]]] = []
        """Each bound of a sum, power of a matrix and number of trials, with what is bound there."""
        self._find_counts(whole)
        counting = {name for count, bound in self.counts for name in count.free - bound}
        self.sizes = (counting & self.integers) | self.dimensions
        """The free integers in dimensions and in `counts`."""
        self.indices: set[str] = set()
        """The other free symbols in subscripts."""
        if whole.has("index", "indicator"):
            subscripts = subscript_letters(Term("and", (self.statement, *self.conditions)))
            self.indices = (subscripts | set(self._picked()) & self.integers) - self.sizes
        self.integers |= self.dimensions | self.indices
        self.has_complex_symbol = not whole.free.isdisjoint(self.complexes)
        self.is_complex = self.has_complex_symbol or (leaves_the_reals(whole))

    @classmethod
    def literally(cls, claim: Claim) -> Context:
        """That of a claim which is closed already, such as one that a prover sets itself."""
        return cls(Sequent.literally(claim.statement, claim.assumptions))

    def _record(self, assumption: Term) -> None:
        op, args = assumption.op, assumption.args
        if is_typing(assumption):
            (element, where), name = args, str(base_name(args[0]))
            if where.op != "reals":
                (self.integers if where.op == "integers" else self.complexes).add(name)
            if where.args:
                (self.shapes if element.op == "sym" else self.entry_shapes)[name] = where.args
        elif op == "sim":
            self.laws[args[0]] = args[1]
            self.unalike |= {args[0]} if assumption.value == OWN_LAW else set()
        elif op == "independent":
            self.independent.append(args)
        elif op == "tends":
            self.limits.append(assumption)
        elif op != "function":
            self.conditions.append(assumption)
        elif args:
            self.functions[assumption.value[0]] = tuple(space.args for space in args)

    def _find_counts(self, whole: Term) -> None:
        if self.shapes or self.entry_shapes or whole.has(*INDEXED_BINDERS, *_SIZED[2:], "function"):
            for node, binders in scoped_nodes(whole):
                if node.op in _SIZED:
                    self.dimensions |= {name for size in node.args for name in size.free}
                elif node.op in INDEXED_BINDERS:
                    self.counts += [(bound, bound_names(binders)) for bound in node.args[2:4]]
                elif node.op == "pow" and self._ranks(node.args[0]) == {2}:
                    self.counts.append((node.args[1], bound_names(binders)))
        for law in self.laws.values():
            roles = LAWS[law.value].roles if law.value in LAWS else ()
            if trials := dict(zip(roles, law.args, strict=False)).get("n"):
                self.counts.append((trials, set()))

    def _ranks(self, term: Term) -> set[int]:
        """Those of the arrays that are added or multiplied to make the term."""
        if term.op == "sym" and term.value in self.shapes:
            return {len(self.shapes[term.value])}
        is_algebra = term.op in ("add", "mul", "neg", "pow", "transpose", "adjoint")
        return {rank for part in term.args for rank in self._ranks(part)} if is_algebra else set()

    def _picked(self) -> Iterator[str]:
        """The free k of each Kronecker delta that picks the k-th term of a sum."""
        for node, binders in scoped_nodes(self.statement):
            if node.op == "indicator" and node.args[0].ops == {"eq", "sym"}:
                bound = bound_names(binders)
                yield from node.free - bound if node.free & bound else ()

    def shape_of_call(self, call: Term) -> tuple[Term, ...]:
        return shape_of_call(self.functions, call)

    def law_of(self, variable: Term) -> tuple[Term, Term] | None:
        """The declared variable and law that cover a sym, or an entry of a random sequence."""
        if variable in self.laws:
            return variable, self.laws[variable]
        for declared, law in self.laws.items():
            if covers(declared, variable):
                return declared, law
        return None


def shape_of_call(
    functions: Mapping[str, tuple[tuple[Term, ...], ...]], call: Term
) -> tuple[Term, ...]:
    """Each derivative adds its argument's dimensions: a gradient has one, and a Hessian two."""
    name, orders = call.value
    result, *arguments = functions.get(name, ((),))
    return sum((shape * order for shape, order in zip(arguments, orders, strict=False)), result)


def covers(pattern: Term, variable: Term) -> bool:
    """Whether `variable` is `pattern`, or one of the entries that `X_i` stands for."""
    return pattern == variable or (
        pattern.op == variable.op == "index"
        and len(pattern.args) == len(variable.args)
        and pattern.args[0] == variable.args[0]
        and all(p.op == "sym" or p == v for p, v in zip(pattern.args, variable.args, strict=True))
    )
