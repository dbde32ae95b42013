"""Markov chains, graphs and finite Markov decision processes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core import ONE, TRUE, ZERO, Term, apply, fresh, sym
from ..core.entries import MatrixOperation
from ..core.meanings import Dialect, Notation, Property
from ..kernel.matrices import Lowered, Matrix, matrix, scalar, square
from ._later import later

Meaning = Callable[..., Term]
_LAW_WORDS = ("probability vector", "probability vectors", "stationary distribution of #")


def _size(r: Any, subject: Term) -> Term:
    shape = r.shapes.of(r.value(subject))
    if not shape or shape[0].has("unknown"):
        raise r.error("this needs the size of what it describes", subject)
    size: Term = shape[0]
    return size


def _letters(a: Term, size: Term) -> tuple[Term, Term]:
    return sym(fresh("i", a.free | size.free)), sym(fresh("j", a.free | size.free))


def _stochastic(*lines: str) -> Meaning:
    def meaning(r: Any, subject: Term) -> Term:
        a, rows = r.value(subject), _size(r, subject)
        columns = r.shapes.of(a)[1]
        i, j = _letters(a, rows + columns)
        entry = apply("index", a, i, j)
        ranges = {"rows": (j, ONE, columns), "columns": (i, ONE, rows)}
        sums = (apply("eq", apply("sum", entry, *ranges[line]), ONE) for line in lines)
        return apply("and", apply("ge", entry, ZERO), *sums)

    return meaning


def _distribution(r: Any, subject: Term, size: Term | None = None) -> Term:
    p, size = r.value(subject), size or _size(r, subject)
    i, _ = _letters(p, size)
    entry = apply("index", p, i)
    total = apply("eq", apply("sum", entry, i, ONE, size), ONE)
    return apply("and", apply("ge", entry, ZERO), total)


def _same_size(r: Any, law: Term, chain: Term) -> list[Term]:
    """Sizes that nobody gave have letters of their own."""
    size = _size(r, law)
    return [apply("eq", size, n) for n in dict.fromkeys(r.shapes.of(r.value(chain))) if n != size]


def _stationary(r: Any, subject: Term, chain: Term) -> Term:
    p, step = r.value(subject), r.value(chain)
    is_kept = apply("eq", apply("transpose", step) * p, p)
    return apply("and", *_same_size(r, subject, chain), _distribution(r, subject), is_kept)


def _said_of(r: Any, subject: Term, words: str) -> Term | None:
    said = (c.term for c in r.facts.conditions if c.term.op == "property")
    return next((t for t in said if t.value == words and t.args[0].args == (subject,)), None)


def _reversible(r: Any, chain: Term) -> Term | None:
    """Its law comes in a phrase of its own, since "with" separates two."""
    if not (respect := _said_of(r, chain, "respect to #")):
        return None
    p, step = r.elsewhere(respect.args[1]), r.value(chain)
    i, j = _letters(p + step, _size(r, chain))
    flows = (apply("index", p, a) * apply("index", step, a, b) for a, b in ((i, j), (j, i)))
    return apply("and", *_same_size(r, respect.args[1], chain), apply("eq", *flows))


def _has(*ops: str) -> Meaning:
    return lambda r, subject: apply(
        "and", *(apply("gt", apply(op, r.value(subject)), 0) for op in ops)
    )


def _laplacian(r: Any, subject: Term) -> Term:
    a, size = r.value(subject), _size(r, subject)
    i, j = _letters(a, size)
    entry = apply("index", a, i, j)
    return apply(
        "and",
        apply("eq", a, apply("transpose", a)),
        apply("implies", apply("ne", i, j), apply("le", entry, ZERO)),
        apply("eq", apply("index", a, i, i), -apply("sum", entry, j, ONE, size, apply("ne", j, i))),
    )


def _adjacency(is_weighted: bool) -> Meaning:
    def meaning(r: Any, subject: Term) -> Term:
        a = r.value(subject)
        i, j = _letters(a, _size(r, subject))
        entry = apply("index", a, i, j)
        allowed = apply("ge", entry, 0) if is_weighted else apply("in", entry, apply("set", 0, 1))
        return apply("and", allowed, apply("eq", apply("index", a, i, i), ZERO))

    return meaning


def _undirected(r: Any, subject: Term) -> Term:
    return apply("eq", r.value(subject), apply("transpose", r.value(subject)))


def _connected(r: Any, subject: Term) -> Term:
    return apply("and", _undirected(r, subject), _has("irreducible")(r, subject))


def _from_the_left(r: Any, node: Term) -> Term | None:
    r"""In `\mu P` a distribution is a row, and so is the product. Both are kept as columns."""
    laws = set(r.facts.simplexes)
    for condition in r.facts.conditions if r.shapes.arrays else ():
        if condition.term.op == "property" and condition.term.value in _LAW_WORDS:
            laws |= condition.term.args[0].free
    if not laws:
        return None
    is_law = (a.free and a.free <= laws and a.op in ("sym", "sub", "add") for a in node.args)
    place = next((k for k, found in enumerate(is_law) if found), len(node.args))
    if place >= len(node.args) - 1 or node.value:
        return None
    factors = r.values(node)
    shapes = [r.shapes.of(factor) for factor in factors[place:]]
    if (
        not all(shapes)
        or shapes[0][1] != ONE
        or ONE in shapes[1]
        or any(map(r.shapes.of, factors[:place]))
    ):
        return None
    row = apply("mul", *factors[:place], apply("transpose", factors[place]), *factors[place + 1 :])
    return apply("transpose", row) if r.shapes.of(row) else row


def _of_pattern(op: str) -> Callable[[Lowered], Term]:
    def lower(value: Lowered) -> Term:
        a = square(value, "follow the steps of")
        return Term(op, a.entries, a.rows)

    return lower


def _optimal(steps: Lowered, rewards: Lowered, discount: Lowered) -> Matrix:
    p = matrix(steps)
    node = Term("best_values", (scalar(discount), *matrix(rewards).entries, *p.entries), p.shape)
    return Matrix.of(p.columns, 1, lambda s, _: Term("entry", (node,), s))


def _named(r: Any, node: Term) -> Term:
    """A table that stands for a formula, with equations that it is known to satisfy."""
    name, *_ = node.value
    lemmas = tuple(map(r.elsewhere, node.args[1:]))
    return Term("named", (r.elsewhere(node.args[0]),), (name, *lemmas))


def _refused(r: Any, node: Term) -> Term:
    raise r.error(node.value, node)


_ROWS = _stochastic("rows")
ENTRIES = [
    Dialect(
        "mdp",
        cue=r"MDP|Markov decision|polic|Bellman|value function|proposal|occupancy|visitation"
        r"|\\mathcal\s*\{?[SAT]|\(s[,')_]|\\mid s|\|\s*s\b|[\^_]\{?\\pi|density"
        r"|(state|initial) distribution",
        overrides=r"[\^_]\{?\\pi|(\\mid|\|)(\s|\\[,;])*[sS]_",
        declared=r"\bmdp\b|markov decision",
        takes=later("mdp.story.takes"),
        translate=later("mdp.translation.translate"),
    ),
    Notation("named", "named", _named),
    Notation("tabulated", "tabulated", lambda r, node: node.with_args(r.values(node))),
    Notation("refused", "refused", _refused),
    Notation("distribution as a row", "mul", _from_the_left),
    MatrixOperation("named", shape=lambda a: a, lower=lambda value: value),
    MatrixOperation("tabulated", shape=lambda rows, columns=(ONE,): (rows[0], columns[0])),
    MatrixOperation("optimal_values", shape=lambda p, *_: (p[1], ONE), lower=_optimal),
    MatrixOperation(
        "irreducible", symbol=r"\operatorname{irreducible}(#1)", lower=_of_pattern("reaches")
    ),
    MatrixOperation(
        "aperiodic", symbol=r"\operatorname{aperiodic}(#1)", lower=_of_pattern("mixes")
    ),
    MatrixOperation("best_values", ball=later("mdp.numbers.best_values")),
    MatrixOperation("reaches", ball=later("mdp.numbers.is_irreducible")),
    MatrixOperation("mixes", ball=later("mdp.numbers.is_aperiodic")),
    *(
        Property(words, _ROWS, "matrix")
        for words in (
            "row stochastic",
            "right stochastic",
            "stochastic matrix",
            "stochastic matrices",
        )
    ),
    Property("transition matrix", _ROWS, "matrix"),
    Property("transition matrices", _ROWS, "matrix"),
    Property("column stochastic", _stochastic("columns"), "matrix"),
    Property("doubly stochastic", _stochastic("rows", "columns"), "matrix"),
    Property("probability vector", _distribution, "vector"),
    Property("probability vectors", _distribution, "vector"),
    Property("stationary distribution of #", _stationary, "vector", is_sized_by_parameter=True),
    Property("reversible", _reversible, "matrix"),
    Property("respect to #", lambda r, chain, _: _said_of(r, chain, "reversible") and TRUE),
    Property("irreducible", _has("irreducible"), "matrix"),
    Property("aperiodic", _has("aperiodic"), "matrix"),
    Property("ergodic", _has("irreducible", "aperiodic"), "matrix"),
    Property("graph laplacian", _laplacian, "matrix"),
    Property("laplacian", _laplacian, "matrix"),
    Property("adjacency matrix", _adjacency(is_weighted=False), "matrix"),
    Property("weighted adjacency matrix", _adjacency(is_weighted=True), "matrix"),
    Property("undirected graph", _undirected, "matrix"),
    Property("simple graph", _undirected, "matrix"),
    Property("connected graph", _connected, "matrix"),
    Property("connected undirected graph", _connected, "matrix"),
    Property("markov chain", _ROWS, "matrix"),
]
