"""A derivative or a value of a function that the text has defined, wrong by one edit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ...core import Term
from ...core.recall import asked
from ...elaborate import conventions
from ...elaborate.documents.statements import Statement
from ...kernel.free.language import GiveUp
from ...kernel.free.ring import minus
from ...syntax.formulas.printer import print_tree
from ..algebra.premises import EQUALS
from ..algebra.setting import APPLIED, Setting, neighbours
from .flag import Change, Flag
from .pairs import Pair
from .uses import Reading, letters_in

_LOOKED_BACK = 40


def _peeled(tree: Term) -> tuple[Term, list[Term]]:
    """The function that a side differentiates, with its arguments if any, and the variables."""
    if tree.op in ("diff", "hessian"):
        call, variables = _peeled(tree.args[0])
        return call, [*variables, *tree.args[1:]]
    if tree.op == "slope":
        head, *rest = tree.args
        point = rest[tree.value :]
        return Term("apply", (head, *point), (0,) * len(point)), rest[: tree.value]
    inner = tree.args[0] if tree.op == "gradient" else tree
    if inner.op == "apply" and len(inner.args) == 2:
        order = inner.value[0] + (tree.value if tree.op == "gradient" else 0)
        return Term("apply", inner.args, (0,)), [inner.args[1]] * order
    return tree, []


def _replaced(tree: Term, values: dict[Term, Term]) -> Term:
    if tree in values:
        return values[tree]
    return Term(tree.op, tuple([_replaced(part, values) for part in tree.args]), tree.value)


@asked
def _equations_before(later: Statement) -> list[Statement]:
    """Those of its section that begin a chain, the nearest first."""
    earlier = [s for s in neighbours(later) if s.position < later.chain[0].position]
    recent = reversed(earlier[-_LOOKED_BACK:])
    return [s for s in recent if s.sign in EQUALS and s.chain[0] is s and s.left]


def _definition(setting: Setting, call: Term) -> tuple[Statement, Term, Term] | None:
    """The nearest equation for the function, as its statement, its left side and its formula."""
    later, name = setting.statement, call.args[0] if call.op == "apply" else call
    for other in _equations_before(later):
        head = setting.tree(other.left)
        is_formula = head.op == "apply" and head.args[0] == name and not any(head.value)
        is_general = is_formula and all(part.free for part in head.args[1:])
        if is_general or (head == name and call.op != "apply"):
            links = [link for link in other.chain if link.sign in EQUALS]
            is_whole = links == other.chain and other.role not in ("case", "value", "hypothesis")
            return (other, head, setting.tree(links[-1].right)) if is_whole else None
    return None


def _expected(call: Term, variables: list[Term], head: Term, body: Term) -> Term | None:
    """What the definition makes of the left side."""
    parameters, arguments = (
        head.args[1:] * (head.op == "apply"),
        call.args[1:] * (call.op == "apply"),
    )
    if arguments and len(arguments) != len(parameters):
        return None
    values = {a: b for a, b in zip(parameters, arguments, strict=False) if a != b}
    if any(parameter.op not in ("sym", "sub") for parameter in values) or not (variables or values):
        return None
    if not variables and all(value.op in ("sym", "sub") for value in values.values()):
        return None  # p(x) and p(y) may be two functions
    term = _replaced(body, values)
    for variable in variables:
        # In the derivative of f(b) in a parameter of the same letter, b is that parameter.
        alike = [a for a in arguments if _letters(a) == _letters(variable) and a.op == "sym"]
        variable = alike[0] if alike and variable not in term.walk() else variable
        if variable.op not in ("sym", "sub") or variable not in term.walk():
            return None
        term = Term("diff", (term, variable))
    return term


def _letters(tree: Term) -> set[str]:
    return {conventions.plain_letters(name)[0] for name in letters_in(tree)}


def _lost_term(pair: Pair, expected: Term) -> Term | None:
    """The one term of the formula whose derivative is all that is missing."""
    gap = minus(pair.form(expected), pair.form(pair.new[1]))
    if expected.op != "diff" or expected.args[0].op != "add":
        return None
    terms = expected.args[0].args
    lost = (
        t
        for t in terms
        if pair.model.algebra.vanishes(
            minus(gap, pair.form(expected.with_args((t, expected.args[1]))))
        )
    )
    return next(lost, None)


def _with_slope(later: Statement, term: Term, variable: Term) -> tuple[Change, ...]:
    """The derivative of a term that is a multiple of the variable, added to the right side."""
    sign, body = ("-", term.args[0]) if term.op == "neg" else ("+", term)
    factors = body.args if body.op == "mul" else (body,)
    rest = tuple(factor for factor in factors if factor != variable)
    if len(rest) != len(factors) - 1 or any(variable in factor.walk() for factor in rest):
        return ()
    end = len(later.text)
    return (((end, end), f" {sign} {print_tree(Term('mul', rest)) if rest else 1}"),)


def instance(reading: Reading) -> Iterator[Flag]:
    later = reading.statement
    if not reading.sides or later.sign != "=" or later.role in ("case", "hypothesis", "assumption"):
        return
    call, variables = _peeled(reading.sides[0])
    if call.op not in ("apply", "sym", "sub") or (call.op != "apply" and not variables):
        return
    setting = Setting(later)
    call, variables = _peeled(setting.left)
    found = _definition(setting, call)
    expected = found and _expected(call, variables, *found[1:])
    if not (found and expected and setting.right.free and setting.right.free <= expected.free):
        return
    if setting.right.has("diff") and found[2].has(*APPLIED):
        return  # a chain rule, through letters that may move with the variable
    pair = Pair([found[0]], [later], print_tree(expected))
    expected = pair.new[0]
    with suppress(GiveUp):
        if not pair.is_plain or pair.are_equal(expected, pair.new[1]):
            return
        what = "the derivative" if variables else "a value"
        said = f"It is not {what} of {' '.join(found[0].text.split())} ({found[0].place})"
        for side, edit, new in pair.edited(1, keeping_letters=False):
            if pair.are_equal(expected, new[1]):
                yield pair.flag("definition", f"{said}, but one edit makes it so.", side, edit)
                return
        if lost := _lost_term(pair, expected):
            reason = f"{said}: the derivative of its term {print_tree(lost)} is missing."
            changes = _with_slope(later, lost, expected.args[1])
            yield Flag(later, Term("tuple"), "definition", reason, changes, found[0])


RULES = (instance,)
