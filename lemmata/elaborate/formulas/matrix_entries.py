"""Notation that speaks of a vector or matrix through its entries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core import ONE, ZERO, Term, apply, fresh, sym
from ...syntax.formulas.cursor import is_enclosed, without_spans
from ...syntax.formulas.dots import UNKNOWN
from .. import conventions
from . import customary_letters

if TYPE_CHECKING:
    from .resolve import Resolver


def _is_matrix_entry(term: Term, r: Resolver) -> bool:
    return term.op == "index" and len(term.args) == 3 and r.shapes.of(term.args[0]) is not None


def transposed(r: Resolver, raw: Term) -> Term | None:
    """`A^T_{ij}` is an entry of the transpose, since a number has none worth writing."""
    mark, base = raw.value, raw.args[0]
    if base.op != "sub" or mark not in (r"\top", "T", "H", r"\mathrm{H}", r"\dagger"):
        return None
    entry, usage = r.value(base), r.facts.usage
    if not _is_matrix_entry(entry, r) or mark in usage.variables | usage.sizes | usage.counters:
        return None
    array, row, column = entry.args
    mirrored = r.made("index", (array, column, row), raw)
    if mark in (r"\top", "T"):
        return mirrored
    return r.made("conj", (mirrored.at(None),), raw) if array.free & r.facts.complexes else None


def power(r: Resolver, raw: Term) -> Term:
    """`A^{-1}_{ij}` is an entry of the inverse and `A_{ij}^2` a square; the rest is in doubt."""
    term, base = r.plain(raw), raw.args[0]
    if base.op == "sub" and (coefficient := customary_letters.binomial(r, raw)):
        return coefficient
    if base.op != "sub" or term.op != "pow" or not _is_matrix_entry(term.args[0], r):
        return term
    (array, row, column), exponent = term.args[0].args, term.args[1]
    shape, raised_first = r.shapes.of(array), base.span is None
    if (
        not shape
        or shape[0] != shape[1]
        or is_enclosed(base)
        or base.args[0].value not in conventions.CAPITAL
    ):
        return term
    inverts = exponent == -ONE
    whole_number = exponent.op == "num" and exponent.value.denominator == 1
    counts = (
        bool(exponent.free)
        and conventions.MATRIX_POWER.covers(exponent.free)
        and not exponent.has("div")
    )
    summed = row != column and {row.value, column.value} <= r.frame.indices
    if not (inverts or counts or (whole_number and raised_first and not summed)):
        return term
    doubt = "A_{ij}^k may be a power of an entry or an entry of a power: add brackets"
    if (inverts and raised_first and row != column) or r.reading.other_way(doubt):
        return r.made("index", (array**exponent, row, column), raw)
    return term


def support(r: Resolver, raw: Term) -> Term:
    r"""`\|x\|_0` counts the entries that are not 0."""
    (vector,) = r.values(raw)
    shape = r.shapes.of(vector)
    if not shape or shape[1] != ONE or shape[0] == UNKNOWN:
        raise r.error("this norm needs a declared vector", raw)
    k = sym(fresh("k", vector.free | shape[0].free))
    nonzero = apply("indicator", apply("ne", apply("index", vector, k), ZERO))
    return r.made("sum", (nonzero, k, ONE, shape[0]), raw)


def cross_product(left: Term, right: Term) -> Term:
    def product(i: int, j: int) -> Term:
        return without_spans(apply("index", left, i) * apply("index", right, j))

    rows = (product(i, j) - product(j, i) for i, j in ((2, 3), (3, 1), (1, 2)))
    return apply("matrix", *rows, value=(3, 1))
