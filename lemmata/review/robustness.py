"""The failures that stand whatever the text may say of the symbols.

An author who uses a constraint drops terms or factors, or changes powers. An equation that keeps
every term of an identity, and differs from it in one sign or coefficient, could hold only if that
term were 0, and then nobody would have written it. So it is a slip under any restriction.
"""

from __future__ import annotations

from collections import Counter

from ..core import Result, Term
from ..core.outcome import HOLDS
from ..elaborate.documents.steps import Step
from ..elaborate.documents.vocabulary import words
from ..syntax.formulas.trees import parse

_ELEMENTARY = words(
    """eq add neg mul div pow num sym const sub sqrt exp log sin cos tan sinh cosh tanh sum diff
    gradient integral limit norm inner marked trace det apply expect variance covariance"""
)
_CALCULUS = ("diff", "integral", "limit", "sum", "log", "exp", "sin", "cos", "variance", "marked")


def is_plain_slip(step: Step, result: Result, *, in_any_place: bool) -> bool:
    """`in_any_place` also admits a wrong power, index or order of the same letters. That is a slip
    only for symbols that are not special, as those that are 0 or 1 or that commute are."""
    tree = parse(step.text).tree
    if tree.op != "eq" or not tree.ops <= _ELEMENTARY or step.antecedents:
        return False
    laws = (law for f in step.facts if f.slot[0] == "law" for law in f.conditions)
    if any(law.op == "sim" and law.args[1].value != "normal" for law in laws):
        return False  # its parameters may be other than usual
    defined = {fact.slot[1] for fact in step.facts if fact.slot[0] == "definition"}
    if any(n.op == "apply" and n.args[0].value not in defined for n in tree.walk()):
        return False  # an unknown function may be even or periodic
    left, right = map(_letters, tree.args)
    is_bare = not (left and right) or left == right
    if _is_about_order(tree) or (is_bare and not tree.has(*_CALCULUS)):
        return False  # the sign or the number is all that it says, as in ab = -ba and 1 + 1 = 0
    outline = _letters if in_any_place else _outline
    mended = (parse(f.statement).tree for f in result.fixes if f.verdict in HOLDS and not f.assume)
    return any(outline(other) == outline(tree) and len(set(other.args)) > 1 for other in mended)


def _letters(tree: Term) -> Counter[str]:
    return Counter([tree.value]) if tree.op == "sym" else sum(map(_letters, tree.args), Counter())


def _is_about_order(tree: Term) -> bool:
    """Whether it has one product in two orders."""
    products = {tuple(a for a in n.args if a.free) for n in tree.walk() if n.op == "mul"}
    return len({frozenset(factors) for factors in products}) < len(products)


def _outline(tree: Term) -> object:
    """The tree without its signs and coefficients. Powers and subscripts stay."""
    if not tree.free and tree.ops <= {"num", "neg", "div", "mul"}:
        return None
    if tree.op == "neg":
        return _outline(tree.args[0])
    if tree.op in ("pow", "sub") and not (tree.op == "pow" and tree.args[1].free):
        return tree.op, _outline(tree.args[0]), tree.args[1:]
    parts = tuple(map(_outline, tree.args))
    if tree.op == "div" and parts[1] is None:
        return parts[0]
    if tree.op == "mul":
        parts = tuple(part for part in parts if part is not None)
        return parts[0] if len(parts) == 1 else ("mul", parts)
    return tree.op, tree.value if tree.op == "sym" else None, parts
