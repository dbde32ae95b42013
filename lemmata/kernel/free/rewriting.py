"""Equations used as premises: one term of an instance is replaced by what the rest makes it."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from ...core import Term, num, substitute
from .algebra import Algebra
from .language import GiveUp
from .ring import Monomial, Polynomial, constant, minus, scaled, total


class Rewrite(NamedTuple):
    premise: Term
    """eq(left, right), which holds for all values of its variables."""
    values: tuple[tuple[str, Term], ...]
    old: Term
    """A term of the instance, less any positive factors."""
    is_transposed: bool = False


def instance(algebra: Algebra, premise: Term, values: tuple[tuple[str, Term], ...]) -> Polynomial:
    return algebra.difference(*substitute(premise, dict(values)).args)


def rewriter(algebra: Algebra, rewrite: Rewrite) -> Callable[[Polynomial], Polynomial]:
    """It takes a polynomial to an equal one."""
    zero = instance(algebra, rewrite.premise, rewrite.values)
    zero = algebra.transpose(zero) if rewrite.is_transposed else zero
    old, new = _solved(algebra, zero, algebra.normal(rewrite.old))
    powers = [(algebra.atoms[atom].term, exponent) for atom, exponent in old[0]]
    word = tuple([algebra.atoms[letter].term for letter in old[1]])
    target, replacement = algebra.term({old: 1}), algebra.term(new)
    if not word and len(powers) == 1 and powers[0][1] != 1:
        exponent = powers[0][1]
        if exponent == -1 or exponent % 1 or algebra.atoms[old[0][0][0]].is_nonnegative:
            target = powers[0][0]
            replacement = algebra.term(algebra.power(new, constant(1 / Fraction(exponent))))
    done: dict[Term, Term] = {}

    first = powers[0][0] if powers else word[0]

    def visit(node: Term) -> Term:
        if first not in algebra.parts(node):
            return node
        if node not in done:
            algebra.spend(1)
            done[node] = replaced(node)
        return done[node]

    def replaced(node: Term) -> Term:
        if node == target:
            return replacement
        if node.op == "linear" and any(_is_bound(algebra, rewrite, t, node) for t in node.args[1:]):
            return node
        factors = list(node.args) if node.op == "mul" else [node]
        if (powers[1:] or word[1:] or target.op in ("pow", "mul")) and _has_powers(factors, powers):
            places = range(len(factors) + 1 - len(word))
            start = next((k for k in places if tuple(factors[k : k + len(word)]) == word), None)
            if start is not None and target == algebra.term({old: 1}):
                inverse = [Term("pow", (atom, num(-exponent))) for atom, exponent in powers]
                rest = factors[start + len(word) :]
                return Term("mul", (*inverse, *factors[:start], replacement, *rest))
        return node.with_args(tuple(map(visit, node.args))) if node.args else node

    def rewritten(p: Polynomial) -> Polynomial:
        parts = []
        for monomial, c in p.items():
            term = algebra.term({monomial: 1})
            changed = visit(term)
            parts.append({monomial: c} if changed is term else scaled(algebra.normal(changed), c))
        return total(parts)

    return rewritten


def _solved(algebra: Algebra, zero: Polynomial, old: Polynomial) -> tuple[Monomial, Polynomial]:
    """The monomial `old`, and what it equals."""
    if list(old.values()) == [1] and any(min(old)):
        powers, word = min(old)
        with_old = {m: c for m, c in zero.items() if m[1] == word and set(powers) <= set(m[0])}
        if len(with_old) > 1:
            factor: Polynomial = {
                (tuple([x for x in m[0] if x not in powers]), ()): c for m, c in with_old.items()
            }
            if algebra.is_nonzero(factor):
                return min(old), algebra.times(algebra.raised(factor, -1), minus(with_old, zero))
        for monomial, c in zero.items():
            others = tuple([item for item in monomial[0] if item not in powers])
            is_nonzero = all(e < 0 or algebra.atoms[a].is_positive for a, e in others)
            if monomial[1] == word and set(powers) <= set(monomial[0]) and is_nonzero:
                rest = scaled({m: d for m, d in zero.items() if m != monomial}, -1 / Fraction(c))
                inverse = algebra.monomial(tuple([(atom, -e) for atom, e in others]))
                return min(old), algebra.times(inverse, rest)
    raise GiveUp


def _has_powers(factors: list[Term], powers: list[tuple[Term, int | Fraction]]) -> bool:
    present = {
        f.args[0] if is_power else f: f.args[1].value if is_power else 1
        for f in factors
        for is_power in [f.op == "pow" and f.args[1].op == "num"]
    }
    return all(present.get(atom, 0) / exponent >= 1 for atom, exponent in powers)


def _is_bound(algebra: Algebra, rewrite: Rewrite, tag: Term, operator: Term) -> bool:
    """What is said of one value of x says nothing under an integral or a derivative in x."""
    if tag.op != "along":
        return False
    is_measure = operator.value == "int" and rewrite.old in tag.args[0].args  # the x of dm(x)
    if tag.args[0] == rewrite.old or is_measure:
        return True
    is_about_point = operator.value != "expect" and algebra.mentions(rewrite.old, tag.args[0])
    return is_about_point and algebra.mentions(rewrite.premise, tag.args[0])
