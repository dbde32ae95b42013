"""What the free algebra would misread if it took each name of a step for a plain quantity."""

from __future__ import annotations

import re
from functools import lru_cache

from ...core import Term
from ...elaborate import conventions
from ...elaborate.documents.dependence import MOMENTS, hidden_in
from ...elaborate.formulas.lookalikes import operator_letters
from ...syntax.formulas.nodes import free_symbols
from .setting import APPLIED, Setting, head_of

_BINDERS = ("sum", "prod", "bigmax", "bigmin", "integral", "limit", "diff")
_NAME_LENGTH = 30
_DERIVATIVE = re.compile(r"\\frac\{(?:d|\\partial|\\mathrm\{d\})\}\{.{,16}\}|\\partial_\S+|d/d\w")


def is_misread(setting: Setting) -> bool:
    """An operator stands like a factor before different things, a sum has a random length, or a
    root or logarithm is taken of a letter that the text says is negative."""
    operators = {name for text in setting.sides for name in operator_letters(text)}
    operators |= {other.left for other in setting.scope if _DERIVATIVE.fullmatch(other.right)}
    unsure = setting.said_random | {name for name, what in setting.doubted if what == "constant"}
    operands: dict[Term, tuple[Term, ...]] = {}
    for node in Term("tuple", (setting.left, setting.right)).walk():
        for k, factor in enumerate(node.args[:-1], 1) if node.op == "mul" else ():
            is_named = factor.op == "sym" and factor.value in operators
            is_operator = factor.op == "glyph" or (is_named and setting.shape(factor) != "matrix")
            if is_operator and operands.setdefault(factor, node.args[k:]) != node.args[k:]:
                return True
        if node.op in ("sqrt", "log") and setting.is_below(node.args[0], 0):
            return True
        is_stopped = node.op in ("sum", "prod") and node.args[3].free & unsure
        if is_stopped and any(side.has(*MOMENTS) for side in (setting.left, setting.right)):
            return True
    return False


def may_telescope_for_ever(setting: Setting) -> bool:
    """The series of a_k - a_{k+1} is a_1 only if a_k tends to 0, which a discount ensures."""
    return any(
        node.args[0].has("add")
        and any(part.op == "neg" for part in node.args[0].walk())
        and not any(
            part.op in ("pow", "marked")
            and part.args[1:]
            and node.args[1].value in part.args[1].free
            for part in node.args[0].walk()
        )
        for node in Term("tuple", (setting.left, setting.right)).walk()
        if node.op == "sum" and node.args[3].value == "inf"
    )


def has_no_joint_law(setting: Setting) -> bool:
    """A kernel such as q(x' | x) beside q(x | x'), and an action value, are no conditionals. Nor is
    p(x, y) known to be p(y, x) in a chain that conditions on nothing."""
    calls = [node for node in setting.nodes if node.op in APPLIED and len(node.args) == 3]
    conditions = any(n.op == "application" and "|" in n.value for n in setting.nodes)
    return any(
        (call.args[0].value, *(part.value for part in call.args[1:])) == ("Q", "s", "a")
        or (
            (call.args[1].value == f"{call.args[2].value}'" or not conditions)
            and call.args[1] != call.args[2]
            and any(other.args == (call.args[0], *call.args[:0:-1]) for other in calls)
        )
        for call in calls
    )


def _from_prose(setting: Setting) -> dict[str, set[str]]:
    step = setting.statement.step
    return hidden_in(step.facts) if step else {}


def not_given(setting: Setting) -> set[str]:
    """The X of E[XY | Z]: a random variable that no condition of the chain is about."""
    given = {k for n in setting.nodes if n.op == "given" for part in n.args[1:] for k in part.free}
    if not given or not all(name in conventions.OUTCOME for name in given):
        return set()
    plain = (node for node in setting.nodes if node.op == "sym" and setting.shape(node) == "scalar")
    return conventions.OUTCOME.among(node.value for node in plain) - given


def random_by_dependence(setting: Setting) -> set[str]:
    """The letters that the text computes from something else that is averaged."""
    averaged = {name for node in setting.nodes if node.op in MOMENTS for name in node.free}
    moving = averaged - conventions.COEFFICIENT.among(averaged)
    return {name for name, sources in _from_prose(setting).items() if sources & moving}


@lru_cache(maxsize=8)
def hidden_variables(setting: Setting) -> dict[str, list[str]]:
    """For each letter, the chain's bound variables that it depends on without showing them, as r
    does on i after `r = y_i - x_i`."""
    variables = {name for node in setting.nodes for name in _bound_by(node)}
    if not variables:
        return {}
    sources = _from_prose(setting)
    for other in setting.scope:
        is_formula = other.sign in ("=", ":=") and other.chain[0] is other
        if is_formula and len(other.left) < _NAME_LENGTH and other.role != "step":
            left, right = setting.tree(other.left), setting.tree(other.right)
            if left.op == "sym" and not right.has(*MOMENTS, "unread", "information"):
                sources.setdefault(left.value, set(free_symbols(right)))
    for letter, what in setting.doubted:
        sources.setdefault(letter, set()).update(variables if what == "constant" else ())
    for _ in sources:
        for own in sources.values():
            own.update(*(sources.get(name, ()) for name in own - variables))
    found = {name: sorted(own & variables) for name, own in sources.items()}
    variables |= {  # what a density is of stands for any value, whatever the text draws it from
        part.value
        for node in setting.nodes
        if node.op in APPLIED and head_of(node) in conventions.DENSITY
        for part in node.args[1].args[:1] * (node.args[1].op == "eq") or node.args[1:2]
        if part.op == "sym"
    }
    return {name: own for name, own in found.items() if own and name not in variables}


def _bound_by(node: Term) -> list[str]:
    if node.op == "ranged":
        parts = node.args[1].args
    elif node.op in MOMENTS:
        parts = node.args[node.value or len(node.args) :]
    else:
        parts = node.args[1:2] if node.op in _BINDERS else node.args[:1] * (node.op == "sim")
    return [part.value for part in parts if part.op == "sym"]
