"""Equal parts make equal wholes."""

from __future__ import annotations

from ..core import BINDERS, Claim, Result, Term
from ..core.context import INDEXED_BINDERS, Context
from ..core.tree import is_scoped
from .evidence import Certificate


class Congruence(Certificate):
    """The two sides of an equation differ only in parts that have been proved equal."""

    def __init__(self, *parts: tuple[Claim, Result]) -> None:
        self.parts = [claim for claim, _ in parts]
        self.lemmas = tuple(result for _, result in parts)
        self.method = ", ".join(["congruence", *(str(lemma.method) for lemma in self.lemmas)])

    def proves(self, sequent: Claim) -> bool:
        context = Context.literally(sequent)

        def agree(left: Term, right: Term, binders: tuple[Term, ...]) -> bool:
            if left == right or any(
                part.statement in (Term("eq", (left, right)), Term("eq", (right, left)))
                and _applies(Context.literally(part), context, binders)
                for part in self.parts
            ):
                return True
            if (left.op, left.value, len(left.args)) != (right.op, right.value, len(right.args)):
                return False
            binds = left.op in BINDERS or left.op == "diff"
            return all(
                a == b
                if binds and k == 1
                else agree(a, b, (*binders, left) if binds and is_scoped(k) else binders)
                for k, (a, b) in enumerate(zip(left.args, right.args, strict=True))
            )

        left, right = sequent.statement.args if sequent.statement.op == "eq" else (None, None)
        return left is not None and right is not None and agree(left, right, ())


def _applies(part: Context, whole: Context, binders: tuple[Term, ...]) -> bool:
    """Whether all that the part's proof could assume is known at this place in the whole."""
    known, integers = list(whole.conditions), set(whole.integers)
    for binder in binders:
        variable = binder.args[1]
        if binder.op != "diff":  # a derivative's variable keeps its name, but still moves
            integers -= variable.free
        known = [c for c in known if c.free.isdisjoint(variable.free)]
        if binder.op in INDEXED_BINDERS:
            integers |= variable.free
            known += [
                Term("ge", (variable, binder.args[2])),
                Term("le", (variable, binder.args[3])),
            ]
    names = part.statement.free.union(*(condition.free for condition in part.conditions))
    return (
        all(condition in known for condition in part.conditions)
        and part.integers & names <= integers
        and whole.complexes & names <= part.complexes
        and all(whole.shapes.get(name) == part.shapes.get(name) for name in names)
        and all(whole.entry_shapes.get(name) == part.entry_shapes.get(name) for name in names)
        and part.laws.items() <= whole.laws.items()
        and set(part.independent) <= set(whole.independent)
        and not part.limits
        and not any(variable.free & names for variable in whole.laws.keys() - part.laws.keys())
    )
