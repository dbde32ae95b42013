"""An inequality in a chain, against the paper's inequalities and the standard moves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations

from ..core import Term, num
from ..core.records import record
from ..elaborate import conventions
from ..elaborate.documents.statements import Statement
from ..kernel.free.language import OPERATOR_NORMS, Budget, GiveUp
from ..kernel.free.moves import Kind, Move
from ..kernel.free.order import Order, said_nonnegative
from ..kernel.free.rewriting import Rewrite
from ..kernel.free.ring import Polynomial, minus
from .algebra.hazards import is_misread, may_telescope_for_ever
from .algebra.lowering import Customs
from .algebra.models import Model, has_vague_part
from .algebra.premises import Fact, equations, is_name, letters_in
from .algebra.search import Search
from .algebra.setting import Setting, head_of

AT_MOST = (r"\le", r"\leq", r"\leqslant", "≤")
AT_LEAST = (r"\ge", r"\geq", r"\geqslant", "≥")
_WORK = 6_000
_MAX_FACTS = 6
_MAX_REWRITES = 4
_MAX_STANDARD = 30
_MAX_FACT_LENGTH = 400


@record
class Bound:
    model: Model
    goal: Term
    """le(small, large)"""
    moves: tuple[Move, ...]
    facts: tuple[Fact, ...]
    rewrites: tuple[Rewrite, ...] = ()
    is_reversed: bool = False
    """The opposite inequality holds, and the two sides are not equal."""


def bound(setting: Setting, is_barred: Callable[[Statement], bool] | None) -> Bound | None:
    sign, both = setting.statement.sign, Term("tuple", (setting.left, setting.right))
    if sign not in (*AT_MOST, *AT_LEAST) or setting.is_complex or has_vague_part(both):
        return None
    if is_misread(setting):
        return None
    ours, theirs = letters_in(setting.left), letters_in(setting.right)
    facts = list(islice(_inequalities(setting, is_barred), _MAX_FACTS)) if is_barred else []
    known = frozenset().union(*(fact.own_letters for fact in facts))
    unknown = (ours ^ theirs) - known
    formulas = equations(setting, is_barred) if is_barred and unknown else []
    formulas = [f for f in formulas if head_of(f.left) in unknown or f.own_letters <= ours | theirs]
    formulas = [fact for fact in formulas if is_name(fact.left)]
    known |= frozenset().union(*(fact.own_letters for fact in formulas))
    if ours - theirs - known and theirs - ours - known:
        return None
    with suppress(GiveUp):
        shifts = len({node.args[2:] for node in both.walk() if node.op == "sum"}) > 1
        shifts = shifts and not may_telescope_for_ever(setting)
        model = Model(setting, Customs(shifts=shifts), Budget(_WORK))
        goal = Term("le", (model.left, model.right)[:: 1 if sign in AT_MOST else -1])
        search = Search(model, formulas)
        premises = {Term("le", search.premise(fact).args): fact for fact in facts}
        standard = list(islice(_standard_moves(goal), _MAX_STANDARD))
        signs = [
            p for p in premises if (n := said_nonnegative(p)) and not n.value.traits.is_positive
        ]
        order = Order(model.algebra, premises, lambda p: _moves(search, premises, standard, p))
        states = search.states(goal.args[0], goal.args[1], _MAX_REWRITES)
        start = next(state for state in states if not state.rewrites)
        for state in dict.fromkeys((start, states[0])):
            model.algebra.budget.left = _WORK
            with suppress(GiveUp):
                if (moves := order.reasons(minus(state.right, state.left))) is not None:
                    moves += [Move("premise", (premise,)) for premise in signs]
                    used = [premises[move.terms[0]] for move in moves if move.kind == "premise"]
                    return Bound(model, goal, tuple(moves), (*state.facts, *used), state.rewrites)
        is_generic = any(letter in conventions.GENERIC for letter in ours | theirs)
        if not (is_generic or signs) and model.algebra.is_plainly_nonnegative(
            minus(start.left, start.right)
        ):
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
        is_plain = not any(has_vague_part(side) or side.op == "tuple" for side in sides)
        is_local = other.role in ("mention", "step") and other.block is not statement.block
        is_apt = frozenset() < fact.own_letters <= letters and not (is_local and other.is_inline)
        is_likely = "with probability" in other.spot.sentence.text.lower()
        if is_likely and (setting.left.has("expect") or setting.right.has("expect")):
            continue  # it bounds no mean
        if is_plain and is_apt and not is_barred(other):
            yield fact


def _moves(
    search: Search, premises: dict[Term, Fact], standard: list[Move], p: Polynomial
) -> Iterator[Move]:
    algebra = search.algebra
    term = algebra.term(p)
    leaves = algebra.leaves(term)
    names = [leaf for leaf in leaves if leaf.op == "name"]
    for premise in premises:
        for values in islice(search.values(premise, names, frozenset()), 3):
            yield Move("premise", (premise,), values)
    opened = [leaf for leaf in leaves if leaf.op == "variable" and leaf.free <= term.free]
    letters = {name.value.base for name in names}
    for move in standard:
        parts = Term("tuple", move.terms)
        if any(n.op == "name" and n.value.base not in letters for n in algebra.leaves(parts)):
            continue
        free = sorted(parts.free)  # under a sum, its index has been opened under another name
        for chosen in islice(permutations(opened, len(free)), 2):
            yield move._replace(values=tuple(zip(free, chosen, strict=True)))


def _standard_moves(goal: Term) -> Iterator[Move]:
    """Those that the notation of the two sides suggests."""

    def move(kind: Kind, *terms: Term) -> Move:
        return Move(kind, terms)

    small, large = (
        list(dict.fromkeys(n for n in side.walk() if n.op in ("norm", "abs"))) for side in goal.args
    )
    changed = [
        node for node in dict.fromkeys(goal.walk()) if not all(node in s.walk() for s in goal.args)
    ]
    for norm in [node for node in small if node in changed][:3]:
        yield move("triangle", norm, *(norm.args[0].args if norm.args[0].op == "add" else ()))
        for a, b in islice(combinations(large, 2), 3):
            for sign in (1, -1):
                yield move("triangle", norm, a.args[0], Term("mul", (num(sign), b.args[0])))
    for a, b in islice(combinations(dict.fromkeys((*large, *small)), 2), 4):
        a, b = (b, a) if b.value in ("1", *OPERATOR_NORMS) else (a, b)
        if (a.value, b.value) == ("1", "inf"):
            yield move("Hölder", a.args[0], b.args[0])
        elif a.value is b.value is None:
            yield move("Cauchy-Schwarz", a.args[0], b.args[0])
        if b.value is None and a.op == "norm":
            yield move("operator norm", a, b.args[0])
    for node in changed:
        if (node.op, node.value) == ("linear", "expect"):
            yield move("Jensen", node)
        elif node.op in ("exp", "log", "abs"):
            yield move("tangent", node)
        elif node.op == "pow" and node.args[1] == num(2) and node.has("add", "bind"):
            yield move("sign", node)
