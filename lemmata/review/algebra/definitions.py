"""Standard notation, written out as what it stands for. Each takes and gives a syntax tree."""

from __future__ import annotations

from ...core import ONE, Term, apply, fresh, rewrite, substitute, sym
from ...elaborate import conventions
from .setting import APPLIED, Setting, head_of

_DUAL = {None: None, "2": "2", "1": "inf", "inf": "1"}


def dual_norm(
    setting: Setting, body: Term, variables: tuple[Term, ...], below: tuple[Term, ...]
) -> Term | None:
    """The supremum of <w, v> over a ball is its radius times the dual norm of v. A
    supremum that the step carries along is left as it is."""
    conditions = [part for part in below if part not in variables]
    if len(variables) != 1 or len(conditions) != 1 or conditions[0].op != "le":
        return None
    (size, radius), name = conditions[0].args, variables[0].value
    if size.op != "norm" or size.args != variables or size.value not in _DUAL or body.op != "inner":
        return None
    others = [part for part in body.args if part != variables[0]]
    if len(others) != 1 or variables[0].op != "sym" or name in others[0].free:
        return None
    if name in (radius.args[0] if radius.op == "sub" else radius).free:
        return None
    if all(conditions[0] in side.walk() for side in (setting.left, setting.right)):
        return None
    if name in conventions.CAPITAL:  # the dual of a norm of matrices is another
        return None
    return Term("mul", (radius, Term("norm", (others[0],), _DUAL[size.value])))


def primitive(setting: Setting, integral: Term) -> Term | None:
    """The integral of dF/dx is F between the limits. F must show how it depends on x: its other
    letters stand outside the integral too."""
    slope, variable, low, high = integral.args[:4]
    if slope.op != "diff" or slope.args[1] != variable or variable.op != "sym":
        return None
    function = slope.args[0]
    if any(end.has("unknown", "const") for end in (low, high)) or function.has("diff", "gradient"):
        return None
    both = Term("tuple", (setting.left, setting.right))
    outside = rewrite(both, lambda node: ONE if node.op == "integral" else node).free
    if function.free - outside != {variable.value}:
        return None
    end, start = (substitute(function, {variable.value: point}) for point in (high, low))
    return end - start


def projection(tree: Term) -> Term | None:
    r"""`\Pi_C(z)` is the point of C that is nearest to z."""
    head = tree.args[0]
    is_onto = head.op == "sub" and head.args[0] == sym(r"\Pi") and len(head.args) == 2
    if tree.op != "apply" or len(tree.args) != 2 or not is_onto:
        return None
    point = sym(fresh("w", tree.free))
    distance = Term("norm", (point - tree.args[1],)) ** 2
    return Term("optimum", (distance, Term("in", (point, head.args[1]))), "min")


def as_sum(setting: Setting, information: Term) -> Term | None:
    """An entropy or a divergence of laws with no argument, over the values that the step sums the
    first law over."""
    laws = information.args
    if information.value not in ("kl", "entropy") or any(law.op != "sym" for law in laws):
        return None
    for node in Term("tuple", (setting.left, setting.right)).walk():
        for mass in node.args[0].walk() if node.op in ("sum", "integral") else ():
            is_mass = mass.op in ("sub", *APPLIED) and head_of(mass) == laws[0].value
            if is_mass and mass.args == (laws[0], node.args[1]) and not node.args[4:]:
                other = mass.with_args((laws[-1], node.args[1]))
                ratio = (mass if information.value == "kl" else ONE) / other
                return node.with_args((mass * apply("log", ratio), *node.args[1:]))
    return None
