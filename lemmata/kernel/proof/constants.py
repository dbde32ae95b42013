"""The sign of a real constant: by balls, and by a root bound if it is an algebraic zero."""

from __future__ import annotations

import math
from fractions import Fraction

from ...core import BINDERS, Term, apply
from .. import numbers
from ..evaluate import Program
from .algebra import Form

PRECISION = 1024
MAX_ALGEBRAIC_DEGREE = 128


def closed_sign(polynomial: Form) -> int | None:
    term = polynomial.term
    if term.has("call", "expect", *BINDERS):
        return None
    polynomial.ring.spend(10)
    if (sign := _enclosed_sign(term)) is not None:
        return sign
    radius = _isolation_radius(polynomial)
    return 0 if radius and _enclosed_sign(radius - apply("abs", term)) == 1 else None


def _enclosed_sign(term: Term) -> int | None:
    try:
        return numbers.sign(Program([term]).run({}, PRECISION)[0])
    except (numbers.NoValue, numbers.Unsupported):
        return None


def _isolation_radius(polynomial: Form) -> Fraction | None:
    """A number that a sum of nested radicals exceeds in size, unless it is zero."""
    ring, atoms = polynomial.ring, sorted(polynomial.reachable(), key=lambda a: -a.position)
    if any(atom.op != "radical" for atom in atoms):
        return None
    if math.prod(atom.value for atom in atoms) > MAX_ALGEBRAIC_DEGREE:
        return None
    # The value is real, so the generator of the imaginary unit is free to stand for it.
    vanishing = ring.i.top - polynomial.top
    for atom in atoms:
        ring.spend(len(vanishing) * atom.value)
        relation = atom.form.top**atom.value - atom.args[0].top
        vanishing = vanishing.resultant(relation, atom.position)
    sizes = [abs(c) for c, _ in Form(ring, vanishing).monomials]
    return sizes[-1] / (sizes[-1] + max(sizes))  # Cauchy's bound on the roots other than 0
