"""An inequality in a chain, against the paper's inequalities and the standard moves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, islice

from ..core import Term, num
from ..core.records import record
from ..elaborate import conventions
from ..elaborate.documents.statements import Statement
from ..kernel.free.binders import INDEX
from ..kernel.free.language import Budget, GiveUp
from ..kernel.free.order import Move, Order
from ..kernel.free.ring import Polynomial, scaled
from .algebra.lowering import Customs
from .algebra.models import Model, is_vague
from .algebra.premises import Fact, letters_in
from .algebra.search import Search
from .algebra.setting import Setting

AT_MOST = (r"\le", r"\leq", r"\leqslant", "≤")
AT_LEAST = (r"\ge", r"\geq", r"\geqslant", "≥")
_WORK = 6_000
_MAX_FACTS = 6
_MAX_FACT_LENGTH = 400


@record
class Bound:
    model: Model
    goal: Term
    """le(small, large)"""
    moves: tuple[Move, ...]
    facts: tuple[Fact, ...]
    is_reversed: bool = False
    """The opposite inequality holds, and the two sides are not equal."""


def bound(setting: Setting, is_barred: Callable[[Statement], bool] | None) -> Bound | None:
    sign, both = setting.statement.sign, Term("tuple", (setting.left, setting.right))
    if sign not in (*AT_MOST, *AT_LEAST) or setting.is_complex or any(map(is_vague, both.walk())):
        return None
    ours, theirs = letters_in(setting.left), letters_in(setting.right)
    facts = list(islice(_inequalities(setting, is_barred), _MAX_FACTS)) if is_barred else []
    known = frozenset().union(*(fact.own_letters for fact in facts))
    if ours - theirs - known and theirs - ours - known:
        return None
    with suppress(GiveUp):
        model = Model(setting, Customs(), Budget(_WORK))
        goal = Term("le", (model.left, model.right)[:: 1 if sign in AT_MOST else -1])
        search = Search(model, facts)
        premises = {Term("le", search.premise(fact).args): fact for fact in facts}
        order = Order(model.algebra, premises, lambda p: _moves(search, premises, goal, p))
        gap = model.algebra.difference(goal.args[1], goal.args[0])
        if (moves := order.reasons(gap)) is not None:
            used = tuple(premises[move.terms[0]] for move in moves if move.kind == "premise")
            return Bound(model, goal, tuple(moves), used)
        is_generic = any(letter in conventions.GENERIC for letter in ours | theirs)
        if not is_generic and model.algebra.is_plainly_nonnegative(scaled(gap, -1)):
            return Bound(model, goal, (), (), is_reversed=True)
    return None


def _inequalities(setting: Setting, is_barred: Callable[[Statement], bool]) -> Iterator[Fact]:
    """Those in scope that have no letter which the step lacks, each with its smaller side first."""
    statement, letters = setting.statement, letters_in(Term("tuple", (setting.left, setting.right)))
    for other in setting.scope:
        is_below = other.sign in (*AT_MOST, "<")
        if not (is_below or other.sign in (*AT_LEAST, ">")) or other.chain is statement.chain:
            continue
        if (
            other.antecedents
            or not (other.left and other.right)
            or len(other.text) > _MAX_FACT_LENGTH
        ):
            continue
        sides = [setting.tree(other.left), setting.tree(other.right)][:: 1 if is_below else -1]
        fact = Fact(sides[0], sides[1], (other,))
        is_plain = not any(is_vague(node) or node.op == "tuple" for s in sides for node in s.walk())
        is_local = other.role in ("mention", "step") and other.block is not statement.block
        is_apt = frozenset() < fact.own_letters <= letters and not (is_local and other.is_inline)
        is_likely = "with probability" in other.spot.sentence.text.lower()
        if is_likely and (setting.left.has("expect") or setting.right.has("expect")):
            continue  # it bounds no mean
        if is_plain and is_apt and not is_barred(other):
            yield fact


def _moves(search: Search, premises: dict[Term, Fact], goal: Term, p: Polynomial) -> Iterator[Move]:
    algebra = search.algebra
    leaves = algebra.leaves(algebra.term(p))
    names = [leaf for leaf in leaves if leaf.op == "name"]
    for premise in premises:
        for values in islice(search.values(premise, names, frozenset()), 3):
            yield Move("premise", (premise,), values)
    indices = [leaf for leaf in leaves if leaf.op == "variable" and leaf.value == INDEX]
    index = next((leaf for leaf in indices if leaf.free <= algebra.term(p).free), None)

    def move(kind: str, *terms: Term) -> Move:
        """Under a sum, the index as written is the one that the algebra has opened."""
        free = sorted(Term("tuple", terms).free) if index else []
        return Move(kind, terms, tuple([(name, index) for name in free]))  # type: ignore[arg-type, misc]

    small, large = ([n for n in side.walk() if n.op in ("norm", "abs")] for side in goal.args)
    for norm in small[:3]:
        if norm.args[0].op == "add":
            yield move("triangle", norm, *norm.args[0].args)
        for a, b in islice(combinations(large, 2), 3):
            for sign in (1, -1):
                yield move("triangle", norm, a.args[0], Term("mul", (num(sign), b.args[0])))
    for a, b in islice(combinations((*small, *large), 2), 4):
        yield move("Cauchy-Schwarz", a.args[0], b.args[0])
    means = [n for n in goal.walk() if (n.op, n.value) == ("linear", "expect")]
    for mean in means[:3]:
        yield move("Jensen", mean)
