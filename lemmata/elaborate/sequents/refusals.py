"""Claims on which a default would give a verdict about something that the author did not mean."""

from __future__ import annotations

from itertools import product

from ...core import INFINITY, ZERO, Claim, Term
from ...core.context import base_name
from ...core.quantifiers import subscript_letters
from ...kernel.build import conjuncts
from ...kernel.numbers import Unsupported
from .. import conventions
from .closing import Closing
from .complexes import may_be_complex
from .customary_names import operands

_MOVING = ("integral", "limit", "diff")


def refuse_doubtful_defaults(claim: Claim, closing: Closing) -> None:
    """Raises `Unsupported`, with what to declare."""
    _refuse_hidden_dependence(claim)
    _refuse_real_index(claim, closing)
    _refuse_real_beside_complex(claim, closing)
    _refuse_operator(claim)
    _refuse_norm_of_chance(claim, closing)
    _refuse_independence_without_law(claim)
    _refuse_two_arities(claim)
    _refuse_marked_dependence(claim, closing)
    _refuse_entry_without_law(claim)
    _refuse_unusual_sets(claim)


def _refuse_unusual_sets(claim: Claim) -> None:
    r"""Of a named set nothing is known, and `x + 1 > x` fails at the end of `[0, \infty]`."""
    for member in (a for a in claim.assumptions if a.op == "in"):
        element, where = member.args
        if where.op == "sym":
            raise Unsupported(f"nothing says what the set {where.value} is")
        is_closed = where.op == "interval" and where.value[1] == "]" and where.args[1] == INFINITY
        if (
            is_closed
            and claim.statement.op in ("lt", "gt", "ne")
            and element.free <= claim.statement.free
        ):
            raise Unsupported("infinity is no value here; leave the interval open at that end")


def _refuse_hidden_dependence(claim: Claim) -> None:
    """`y = x^2` beside an integral in x means a function of x, which only `:=` can say."""
    if not claim.statement.has("integral", "limit", "sum", "prod"):
        return
    equations = [a for a in claim.assumptions if a.op == "eq" and not a.has("call")]
    for binder, equation in product(claim.statement.walk(), equations):
        if binder.op in ("integral", "limit", "sum", "prod"):
            dummy, left = binder.args[1].value, equation.args[0]
            # `y = x_i^2` names a term; `\mu = E[X_i]` and `p = p_i` say that all are alike.
            is_term = left.op == "sym" and equation.args[1].op in ("add", "mul", "div", "pow")
            is_term &= not equation.has("expect", "variance", "covariance")
            indices = set() if is_term else subscript_letters(equation)
            if dummy not in equation.free - indices - claim.statement.free:
                continue
            tied = equation.free & binder.args[0].free - {dummy}
            if binder.op == "limit" or dummy not in left.free:  # a limit follows other ties itself
                tied &= left.free if left.op == "sym" or binder.op != "limit" else set()
            for name in sorted(tied):
                raise Unsupported(f"{name} depends on the bound symbol {dummy}; define it with :=")


def _refuse_real_index(claim: Claim, closing: Closing) -> None:
    """Taking the t of `x_t` for an integer would shrink `t \\in [0, 1]` to its two ends."""
    stated = [part for assumption in claim.assumptions for part in conjuncts(assumption)]
    ranged = {a.args[0] for a in stated if _is_real_range(a)}
    for default in closing.defaults if ranged else ():
        if default.op == "in" and default.args[1].op == "integers" and default.args[0] in ranged:
            name = default.args[0].value
            raise Unsupported(f"{name} has a real range, but stands where an integer is needed")


def _is_real_range(condition: Term) -> bool:
    if condition.op == "in":
        return (
            condition.args[1].op == "interval" and condition.args[0].value not in conventions.INDEX
        )
    top = condition.args[1] if condition.op in ("lt", "le") else ZERO
    return top.op == "num" and bool(0 < top.value <= 1)


def _refuse_real_beside_complex(claim: Claim, closing: Closing) -> None:
    """Were H real, `(1 + i w) H = 1` would say that w is 0."""
    equations = (a for a in claim.assumptions if a.op == "eq")
    tangled = [a for a in equations if all(side.op not in ("sym", "index") for side in a.args)]
    for equation in tangled if closing.written.is_complex or closing.complexes else ():
        filled = (d.args[0] for d in closing.defaults if d.op == "in" and d.args[1].op == "reals")
        names = sorted({name for element in filled for name in element.free} & equation.free)
        if names and may_be_complex(equation, closing.complexes):
            raise Unsupported(f"declare whether {', '.join(names)} is real or complex")


def _refuse_operator(claim: Claim) -> None:
    """Nobody brackets a product after a factor, so the d of `d(xy)` is none."""
    for name in (name for name in claim.statement.free if name in conventions.OPERATOR):
        is_bracketed = any(part.op == "mul" for part in operands(name, claim.statement))
        if is_bracketed and not any(name in a.free for a in claim.assumptions):
            raise Unsupported(rf"{name} may be an operator; for a factor, write {name} \cdot")


def _refuse_norm_of_chance(claim: Claim, closing: Closing) -> None:
    """Outside an expectation, the norm of a random variable may be a moment."""
    if claim.declarations and closing.written.laws:
        random = {name for variable in closing.written.laws for name in variable.free}
        guessed = random & {d.name for d in claim.declarations if d.origin != "prose"}
        if guessed and claim.statement.has("norm") and not claim.statement.has("expect"):
            raise Unsupported(f"the norm of {min(guessed)} may be a moment; declare its shape")


def _refuse_independence_without_law(claim: Claim) -> None:
    """Beside `X_i`, a bare X is a symbol of its own, and its independence would say nothing."""
    groups = [a for a in claim.assumptions if a.op == "independent"]
    drawn = {name for a in claim.assumptions if a.op == "sim" for name in a.args[0].free}
    for member in (member for group in groups for member in group.args if member.op == "sym"):
        if member.value not in drawn and f"{{{member.value}}}" in drawn:
            name = member.value
            raise Unsupported(f"{name} has no law; for the entries of a sequence write {name}_i")


def _refuse_two_arities(claim: Claim) -> None:
    terms = (term for term in (claim.statement, *claim.assumptions) if term.has("call"))
    arities: dict[str, int] = {}
    for call in (node for term in terms for node in term.walk() if node.op == "call"):
        if arities.setdefault(call.value[0], len(call.args)) != len(call.args):
            raise Unsupported(f"{call.value[0]} is used with different numbers of arguments")


def _refuse_entry_without_law(claim: Claim) -> None:
    """If x_0 is random, x_t is no constant."""
    drawn = [a.args[0] for a in claim.assumptions if a.op == "sim"]
    moments = (n for n in claim.statement.walk() if n.op in ("expect", "variance", "covariance"))
    for entry in (n for moment in moments for n in moment.walk() if n.op == "index"):
        own = [x for x in drawn if base_name(x) == base_name(entry)]
        is_any = not entry.args[1].free.isdisjoint(claim.statement.free)
        if own and is_any and all(x.args and not x.args[1].free for x in own):
            raise Unsupported(f"only some entries of {base_name(entry)} have a law")


def _refuse_marked_dependence(claim: Claim, closing: Closing) -> None:
    r"""The label of `u_\epsilon`, and the dot of `\dot{x}`, show a variable that it moves with."""
    if not claim.statement.has(*_MOVING):
        return
    for binder in (node for node in claim.statement.walk() if node.op in _MOVING):
        variable = base_name(binder.args[1]) or ""
        for name in sorted(binder.args[0].free - closing.declared - {variable}):
            plain = conventions.undecorated(name)
            is_field = plain in conventions.FIELD
            is_labelled = f"_{{{variable}}}" in name and (
                is_field or variable not in conventions.SPATIAL
            )
            is_rate = variable == "t" and name.startswith((r"\dot{", r"\ddot{"))
            is_slope = variable in ("x", "t") and is_field and name.endswith("'")
            if is_labelled or is_rate or is_slope or variable == f"{name}_{{t}}":
                raise Unsupported(f"{name} may depend on {variable}; define it, or declare it")
