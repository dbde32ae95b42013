"""How eigenvalues, matrix norms, rows and pseudo-inverses are written, and matrices in words."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..core import IMAGINARY, MATRIX_OPERATIONS, ONE, ZERO, Term, apply, fresh, sym
from ..core.latex import to_latex
from ..core.meanings import Dialect, Notation, Property
from ._later import later

_OF_MATRIX = {
    r"\lambda_{max}": "largest_eigenvalue", r"\lambda_{min}": "smallest_eigenvalue",
    r"\sigma_{max}": "largest_singular_value", r"\sigma_{min}": "smallest_singular_value",
    "s_{max}": "largest_singular_value", "s_{min}": "smallest_singular_value",
    r"\rho": "spectral_radius", r"\kappa": "condition_number", r"\kappa_2": "condition_number",
    r"\mathrm{cond}": "condition_number", r"\mathrm{vec}": "vec", r"\mathrm{rank}": "rank",
    r"\mathrm{Rank}": "rank", r"\mathrm{rk}": "rank",
}  # fmt: skip
_NUMBERED = {r"\lambda": "eigenvalue", r"\sigma": "singular_value"}
_SAME_NORM = {
    r"2\to2": "2", r"1\to1": "1", r"\infty\to\infty": "inf", "spec": "2", "sp": "2", "Op": "2",
    "S2": "F", r"S\infty": "2", "sup": "inf",
}  # fmt: skip
_NUCLEAR = ("*", r"\ast", r"\star", "nuc", "tr", "Tr", "S1")
_LISTS = r"(eigenvalues|singular values) of|\\(lambda|sigma)_\{?1\}?\(.*dots"
_ORDER = re.compile(
    r"\\lambda_\{?([1i])\}?(?:\([^()]*\))?\\([gl])e(?:q|qslant)?\\(?:lambda_\{?(?:2|i\+1)|[lc]?dots)"
)


def _matrix_shape(r: Any, term: Term) -> tuple[Term, Term] | None:
    shape = r.shapes.of(term)
    return shape if shape and ONE not in shape else None


def _is_known(size: Term | None) -> bool:
    return size is not None and not size.has("unknown")


def _of_matrix(r: Any, node: Term) -> Term | None:
    head, *arguments = node.args
    base = head.args[0].value if head.op == "sub" else None
    name = f"{base}_{head.value[0]}" if base else head.value
    op = _OF_MATRIX.get(name) or (base and _NUMBERED.get(base))
    facts = r.facts
    if not op or len(arguments) != 1 or any(node.value):
        return None
    if {name, base} & {*facts.definitions, *facts.functions}:
        return None
    a = r.value(arguments[0])
    if not (shape := _matrix_shape(r, a)):
        capitals = [k for k in sorted(a.free) if k.lstrip("\\")[0].isupper()]
        if op in ("vec", "rank") and r.shapes.of(a):
            return apply(op, a)
        is_firm = name.endswith(("max}", "min}")) or op in ("vec", "rank")
        if is_firm and capitals and not r.shapes.of(a):
            advice = (rf"{k} \in \mathbb{{R}}^{{n \times n}}" for k in capitals)
            raise r.error("this needs the shape of what it acts on", node, *advice)
        return None
    if op in _NUMBERED.values():
        op = _in_order(r) if op == "eigenvalue" else op
        return _at(r, op, a, head.args[1] if len(head.args) == 2 else Term("mul", head.args[1:]))
    doubt = r"\sigma_{\min} of a wide matrix may count the zeros of A^\top A, or not"
    if op == "smallest_singular_value" and shape[0] != shape[1] and r.reading.other_way(doubt):
        is_wide = apply("lt", *shape)
        return apply("cases", is_wide, ZERO, Term("true"), apply(op, a))
    return apply(op, a)


def _in_order(r: Any) -> str:
    """Authors count eigenvalues from either end, so both are tried unless one is stated."""
    said = "".join("".join(c.text.split()) for c in r.facts.conditions)
    if found := _ORDER.search(said):
        is_rising = found[2] == "l"
    elif found := re.search("(non-?)?(decreas|descend|increas|ascend)ing", said):
        is_rising = (found[2] in ("increas", "ascend")) != bool(found[1])
    else:
        doubt = "eigenvalues may be counted from the largest or from the smallest"
        is_rising = r.reading.other_way(doubt, r"\lambda_i(A) \text{ are in decreasing order}")
    return "rising_eigenvalue" if is_rising else "eigenvalue"


def _at(r: Any, op: str, a: Term, written: Term) -> Term:
    """A position that no sum binds is any that the matrix has. Its i is not imaginary."""
    with r.within(replace(r.frame, values={"i": sym("i"), **r.frame.values})):
        position = r.value(written)
    extent = MATRIX_OPERATIONS[op].extent
    last = extent(r.shapes.of(a)) if extent else None
    bound = {name for value in r.frame.values.values() for name in value.free}
    if position.free.isdisjoint(bound) and last and _is_known(last):
        plain = _unplaced(position)
        r.implied += [apply("in", sym(k), Term("integers")) for k in sorted(position.free)]
        if plain != last:
            r.implied += [apply("ge", plain, ONE)] * bool(plain.free)
            r.implied += [apply("le", plain, last)] * (plain != ONE)
    return apply(op, a, position)


def _unplaced(term: Term) -> Term:
    return Term(term.op, tuple(map(_unplaced, term.args)), term.value)


def _over(r: Any, op: str, size: Term, node: Term, body: Callable[[Term], Term]) -> Term:
    if not _is_known(size):
        raise r.error("this needs the size of the matrix", node)
    taken = body(ONE).free | size.free
    k = sym(fresh("k", taken | {n.value for n in body(ONE).walk() if n.op == "sym"}))
    return apply(op, body(k), k, ONE, size)


def _norm(r: Any, node: Term) -> Term | None:
    if len(node.args) != 2 or not node.args[1].span:
        return None
    typed = r.frame.formula.text[slice(*node.args[1].span)].replace("rightarrow", "to")
    label = re.sub(r"\\(?:math\w\w|text\w*|operatorname|rm|ell)|[{}_\s]", "", typed)
    label = label.replace(r"\max", "max")
    is_mixed = bool(re.fullmatch(r"(1|2|\\infty)(,|\\to)(1|2|\\infty)", label))
    if not (is_mixed or label in (*_SAME_NORM, *_NUCLEAR, "max", "TV")):
        return None
    a = r.value(node.args[0])
    shape = _matrix_shape(r, a)
    if label == "TV" and r.shapes.of(a) and not shape:
        return apply("norm", a, value="1") / 2
    if label == "TV" or (not shape and (node.op == "norm" or r.shapes.of(a))):
        return None
    if not shape:
        advice = (rf"{k} \in \mathbb{{R}}^{{m \times n}}" for k in sorted(a.free))
        raise r.error("this norm needs the shape of what it acts on", node, *advice)
    if label in _SAME_NORM:
        return apply("norm", a, value=_SAME_NORM[label])
    if label in _NUCLEAR:
        return apply("nuclear_norm", a)

    def by_lines(line: str, inner: str, outer: str) -> Term:
        size = shape[line == "column"]
        return _over(r, outer, size, node, lambda k: apply("norm", apply(line, a, k), value=inner))

    if label in ("max", r"1\to\infty", r"\infty,\infty"):
        return by_lines("column", "inf", "bigmax")
    if label in (r"2\to\infty", r"1\to2"):
        return by_lines("row" if label[0] == "2" else "column", "2", "bigmax")
    if label in ("2,1", r"2,\infty", "1,1"):
        doubt = f"the norm with the subscript {label} may run over rows or over columns"
        line = "column" if label == "1,1" or r.reading.other_way(doubt) else "row"
        return by_lines(line, label[0], "sum" if label[-1] == "1" else "bigmax")
    raise r.error("this norm is not supported", node)


def _is_all(part: Term) -> bool:
    return part.op == "slice" and all(end.op == "unknown" for end in part.args)


def _line(r: Any, node: Term) -> Term | None:
    """`W_{i,:}` and `W_{:,j}`."""
    base, *parts = node.args
    if len(parts) != 2 or sum(map(_is_all, parts)) != 1:
        return None
    a = r.value(base)
    if not _matrix_shape(r, a):
        advice = rf"{to_latex(a)} \in \mathbb{{R}}^{{m \times n}}"
        raise r.error("a row or a column needs a declared matrix", node, advice)
    is_row = _is_all(parts[1])
    return _at(r, "row" if is_row else "column", a, parts[not is_row])


def _is_real_matrix(r: Any, a: Term) -> bool:
    guessed = r.facts.inferred.keys() & a.free
    is_complex = a.free & r.facts.complexes or IMAGINARY in a.walk()
    return bool(_matrix_shape(r, a)) and not (guessed or is_complex)


def _pseudo_inverse(r: Any, node: Term) -> Term | None:
    r"""`A^\dagger` and `A^+`, on a matrix that is declared real."""
    if node.op == "sym":
        name = node.value.removesuffix("^{+}")
        if name == node.value or {node.value} & {*r.facts.declared, *r.frame.values}:
            return None
        base = sym(name)
        if name not in r.shapes.arrays and name not in r.facts.definitions:
            return None
    elif node.value in (r"\dagger", "+") and r.shapes.arrays:
        base = node.args[0]
    else:
        return None
    a = r.value(base)
    return apply("pseudo_inverse", a) if _is_real_matrix(r, a) else None


def _diagonal_power(r: Any, node: Term) -> Term | None:
    r"""The square in `\operatorname{diag}(\sigma^2)` is taken entry by entry."""
    power = node.args[0]
    if len(node.args) > 1 or power.op != "pow" or power.args[0].op not in ("sym", "sub"):
        return None
    vector, exponent = r.values(power)
    return apply("diag", vector) ** exponent if r.shapes.is_vector(vector) else None


def _entries(r: Any, subject: Term, rule: Callable[[Term, Term, Term], Term]) -> Term:
    """A condition on the entry at i and j, for all i and j."""
    a = r.value(subject)
    i = sym(fresh("i", a.free))
    j = sym(fresh("j", a.free))
    return rule(apply("index", a, i, j), i, j)


def _has_eigenvalue(r: Any, value: Term, subject: Term) -> Term:
    shifted = r.value(subject) - r.value(value) * Term("identity")
    return apply("eq", apply("det", shifted), ZERO)


def _projects(r: Any, subject: Term) -> Term:
    a = r.value(subject)
    return apply("and", apply("eq", a * a, a), apply("eq", a, apply("transpose", a)))


def _is_normal(r: Any, subject: Term) -> Term:
    a = r.value(subject)
    return apply("eq", apply("adjoint", a) * a, a * apply("adjoint", a))


def _triangular(order: str) -> Callable[[Any, Term], Term]:
    def rule(entry: Term, i: Term, j: Term) -> Term:
        return apply("implies", apply(order, i, j), apply("eq", entry, ZERO))

    return lambda r, subject: _entries(r, subject, rule)


def _has_rank(r: Any, subject: Term, rank: Term = ONE) -> Term:
    return apply("eq", apply("rank", r.value(subject)), r.value(rank))


def _has_full_rank(r: Any, subject: Term) -> Term:
    a = r.value(subject)
    return apply("eq", apply("rank", a), apply("min", *(r.shapes.of(a) or (ONE,))))


def _negative(order: str) -> Callable[[Any, Term], Term]:
    return lambda r, subject: apply(order, -r.value(subject), ZERO)


def _orthonormal(is_of_rows: bool) -> Callable[[Any, Term], Term]:
    def meaning(r: Any, subject: Term) -> Term:
        pair = (apply("transpose", r.value(subject)), r.value(subject))
        return apply("eq", apply("mul", *(pair[::-1] if is_of_rows else pair)), Term("identity"))

    return meaning


_ORDERS = ["decreasing", "descending", "increasing", "ascending", "nonincreasing", "nondecreasing"]
_ORDERS += ["non increasing", "non decreasing"]

ENTRIES = [
    Dialect(
        "listed spectra",
        cue=_LISTS,
        overrides=_LISTS,
        takes=later("_listed_spectra.takes"),
        translate=later("_listed_spectra.translate"),
    ),
    Notation("powers on a diagonal", "diag", _diagonal_power),
    Notation("of a matrix", "apply", _of_matrix),
    Notation("named matrix norm", "named_norm", _norm, admits="glyph tuple"),
    Notation("induced norm", "norm", _norm),
    Notation("row or column", "sub", _line, admits="slice"),
    Notation("pseudo-inverse", "marked", _pseudo_inverse),
    Notation("pseudo-inverse of a letter", "sym", _pseudo_inverse),
    *(Property(f"in {order} order", lambda r, subject: Term("true")) for order in _ORDERS),
    Property("eigenvalue of #", _has_eigenvalue),
    Property("orthogonal projection", _projects, "matrix"),
    Property("orthogonal projector", _projects, "matrix"),
    Property("normal matrix", _is_normal, "matrix"),
    Property("upper triangular", _triangular("gt"), "matrix"),
    Property("lower triangular", _triangular("lt"), "matrix"),
    Property("rank #", _has_rank, "matrix"),
    Property("rank one", _has_rank, "matrix"),
    Property("full rank", _has_full_rank, "matrix"),
    Property("negative definite", _negative("succ"), "matrix"),
    Property("negative semidefinite", _negative("succeq"), "matrix"),
    Property("orthonormal columns", _orthonormal(is_of_rows=False), "matrix"),
    Property("orthonormal rows", _orthonormal(is_of_rows=True), "matrix"),
]
