"""Integration by parts: a term on the boundary is the integral of a derivative over the inside."""

from __future__ import annotations

from ...core import Term, apply, sym
from ...elaborate import conventions
from .setting import Setting, head_of

_NORMAL = ("n", r"\nu")


def has_boundary_terms(setting: Setting) -> bool:
    both = Term("tuple", (setting.left, setting.right))
    return any(_between(node) for node in both.walk()) or bool(domains(setting))


def _between(tree: Term) -> Term | None:
    """`[F]_a^b` as an integral."""
    if tree.op != "add" or [part.op for part in tree.args] != ["subs", "neg"]:
        return None
    high, low = tree.args[0], tree.args[1].args[0]
    if low.op != "subs" or low.args[:2] != high.args[:2] or high.args[1].op != "sym":
        return None
    if high.args[1].value not in high.args[0].free:
        return None
    return apply("integral", apply("diff", *high.args[:2]), high.args[1], low.args[2], high.args[2])


def _domain(tree: Term) -> Term | None:
    is_over_set = (tree.op, tree.value) == ("ranged", "int") and len(tree.args[2].args) == 1
    return tree.args[2].args[0] if is_over_set and not tree.args[3].args else None


def domains(setting: Setting) -> tuple[Term, Term] | None:
    """An integral over the one region of the step, and that region's whole boundary."""
    both = Term("tuple", (setting.left, setting.right))
    found = {domain: node for node in both.walk() if (domain := _domain(node))}
    for region, boundary in (list(found), list(found)[::-1]) if len(found) == 2 else ():
        is_named = (region, boundary) == (sym(r"\Omega"), sym(r"\Gamma"))
        if is_named or boundary == Term("prefix", (region,), r"\partial"):
            return found[region], boundary
    return None


class ByParts:
    """A product with two vectors in it can only mean their dot product, so its factors commute."""

    def __init__(self, setting: Setting) -> None:
        self._domains = domains(setting)
        self.numbers: set[Term] = set()

    def written_out(self, tree: Term) -> Term:
        if integral := _between(tree):
            return integral
        if self._domains and (domain := _domain(tree)):
            inside, boundary = self._domains
            factors = _factors(tree.args[0])
            terms = _flux(factors) if domain == boundary else _in_region(factors)
            if terms is None:
                return tree
            body = Term("add", tuple([Term("mul", tuple(term)) for term in terms]))
            self.numbers.update(body.walk())
            return inside.with_args((body, *inside.args[1:]))
        is_open = tree.op in ("add", "neg", "mul", "div")
        return tree.with_args(tuple(map(self.written_out, tree.args))) if is_open else tree


def _factors(tree: Term) -> list[Term]:
    r"""In `u (b \cdot n)` and `u (\nabla \cdot b)` the brackets hold no argument."""
    if tree.op == "apply" and tree.value == (0,):
        inside = _factors(tree.args[1])
        if inside[0].op == "divergence" or (inside[1:] and _is_normal(inside[-1])):
            return [tree.args[0], *inside]
    is_plain = tree.op == "mul" and all(sign == r"\cdot" for _, sign in tree.value or ())
    return [f for part in tree.args for f in _factors(part)] if is_plain else [tree]


def _is_field(tree: Term) -> bool:
    return (
        bool(head_of(tree))
        and tree.op not in ("pow", "marked")
        and head_of(tree) not in conventions.CAPITAL
    )


def _is_number(tree: Term) -> bool:
    return _is_field(tree) and head_of(tree) not in conventions.BOLD


def _is_vector(tree: Term) -> bool:
    if tree.op == "gradient":
        return tree.value == 1 and _is_number(tree.args[0])
    return _is_field(tree) and not _is_number(tree)


def _is_normal(tree: Term) -> bool:
    return tree.op == "sym" and conventions.plain_letters(tree.value)[-1] in _NORMAL


def _marked(kind: str, field: Term) -> Term:
    """Out of the reach of the rules for gradients."""
    return Term("field", (_as_number(field),), kind)


def _as_number(factor: Term) -> Term:
    return _marked("gradient", factor.args[0]) if factor.op == "gradient" else factor


def _divergence(factors: list[Term]) -> list[list[Term]] | None:
    vectors = [factor for factor in factors if _is_vector(factor)]
    numbers = [factor for factor in factors if _is_number(factor)]
    if len(vectors) != 1 or len(numbers) + 1 != len(factors):
        return None
    slopes = (
        [*numbers[:k], _marked("gradient", number), *numbers[k + 1 :], _as_number(vectors[0])]
        for k, number in enumerate(numbers)
    )
    return [[*numbers, _marked("divergence", vectors[0])], *slopes]


def _flux(factors: list[Term]) -> list[list[Term]] | None:
    for k, factor in enumerate(factors):
        rest = factors[:k] + factors[k + 1 :]
        if _is_normal(factor):
            return _divergence(rest)
        if factor.op == "diff" and _is_normal(factor.args[1]):
            return _divergence([*rest, Term("gradient", factor.args[:1], 1)])
    return None


def _in_region(factors: list[Term]) -> list[list[Term]] | None:
    numbers = [factor for factor in factors if _is_number(factor)]
    rest = [factor for factor in factors if not _is_number(factor)]
    if len(rest) == 2 and all(map(_is_vector, rest)):
        return [[*numbers, *map(_as_number, rest)]]
    if len(rest) != 1 or rest[0].op not in ("divergence", "gradient"):
        return None
    if rest[0].op == "divergence":
        terms = _divergence(_factors(rest[0].args[0]))
    else:
        terms = _divergence([Term("gradient", rest[0].args, 1)]) if rest[0].value == 2 else None
    return terms and [[*numbers, *term] for term in terms]
