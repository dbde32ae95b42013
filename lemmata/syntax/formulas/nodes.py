r"""Every kind of node in a syntax tree. A tree is a raw `Term`: op, args, value and span.

Equal text under equal `Letters` gives equal nodes, whatever the spacing and the spans. Brackets
that only group leave no node; they widen the span (see `is_enclosed`).

Kinds that `core/vocabulary.py` has too, with the same arguments: num, sym, const, add, neg, div,
pow, sqrt, root, binomial, factorial, the named functions (log, exp, trace, max, ...), inner,
hadamard, kron, mod, matrix, cases, indicator, identity, ones, subs, limit, integral, sum, prod,
bigmax, bigmin, set, range, interval, reals, ..., law, the relations (eq, le, in, sim, ...), and,
or, not, implies. A chain `a = b \le c` is and(eq(a, b), le(b, c)). `pow` is any superscript that is
no mark: x^k may be an iterate. A `sym` keeps its labels and accents: `\hat{x}^{*}`, `x_{max}`.

Kinds whose meaning depends on declarations:

    mul(a, ...)                  value: the (position, sign) of each explicit multiplication sign
    sub(base, part, ...)         a subscript; value: (its text, whether the parts are run together).
                                 x^{(t)} is sub(sym "x^{()}", t)
    apply(head, a, ...)          f(a, b) or f_i(a); value: the orders of its derivative
    marked(a), marked(a, power)  value: a mark such as T, *, ' or +, which may be an operation
    group(a)                     a symbol in brackets, before a subscript
    bars(a)                      |a|: an absolute value, a determinant, a length or a count
    norm(a), norm(a, p)          value: "1", "2", "inf", "F" or None; p is an exponent or a weight
    support(a)                   \|a\|_0
    expect, variance, covariance (a, ..., below...); value: how many arguments come before what
                                 is written below the sign. P(X > 0) is expect(indicator(X > 0))
    correlation, deviation, logdet, softmax, logsumexp, lcm, commutator, extreme (\max of one thing)
    information(p), (p, q)       value: "entropy", "kl" or "js"
    density(x, mean, variance)   the normal density
    diff(a, x)                   also \nabla_x a and \partial_x a; value: QUOTIENT for da/dx
    slope(f, x..., point...)     \frac{\partial f}{\partial x}(a, b); value: how many variables
    gradient(a)                  \nabla a; value: the order.   hessian(diff), divergence(a)
    optimum(objective, below)    arg min or arg max; value: "min" or "max"
    define(head, body), defined, iid, function(f)
    unknown                      a bound that was left out

`GENERAL` lists the remaining kinds: notation that is read without being understood. A `Reading`
names those that its caller has a meaning for, and the parser refuses the others.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field

from ...core import BINDERS, Term
from ...core.records import record
from .errors import Unreadable

MAYBE = "maybe"
r"""Marks the binder of the j in `\sum_{i \ne j}`, which is dropped if j is fixed elsewhere."""
MEMBER = "member"
"""Marks the binder of a sum over a set of which nothing is known."""
MOMENTS = ("expect", "variance", "covariance")
GENERAL = {
    "unread": "(readable part, ...) what cannot be read; value: an `Unread`",
    "application": r"""(head, a, ...) any other head before its arguments: p(x \mid y; \theta),
        D_f(P \| Q), V^\pi(s), f^{-1}(y), (f \circ g)(x), f(x_1, \dots, x_n).
        value: the separators between the arguments, each "," ";" "|" or "\|" """,
    "given": r"(a, condition, ...) a \mid b, c as the argument of a moment or a probability",
    "probability": r"(event, below...) \Pr(A), where the event is no plain condition",
    "ranged": r"""(body, tuple of variables, tuple of what is below, tuple of what is above) an
        operator over a set, a condition or nothing. The variables are bound in the body and below;
        there are none if the text does not show them. An integral's are what follows each d.
        value: "sum" "prod" "int" "oint" "max" "min" "sup" "inf" "argmin" "argmax" "lim" "limsup"
        "liminf" "bigcup" "bigcap" "bigoplus" "bigotimes" ..., "family" for
        \{x_i\}_{i=1}^n, and "at" for a bar of evaluation that names no variable""",
    "named_norm": r"(a, subscript) \|a\|_*, \|a\|_{\mathrm{TV}}",
    "tuple": "(a, ...) a list; value: its two brackets, or None",
    "dots": r"\dots among the members of a list",
    "elided": r"""(a, dots, ...) a_1 + \dots + b where no pattern fits; value: "add", "mul",
        "max" or "min" """,
    "table": """(cell, ...) an array that is no plain matrix or list of cases; value: "pmatrix" or
        "cases", then the length of each row""",
    "slice": "(low, high) 1:T in a subscript; an end that is left out is `unknown`",
    "builder": r"(element, condition, ...) \{x : x > 0\}",
    "space": r"""value: the name of a set of numbers where a value could stand, as \mathbb{R}.
        Wanting this kind also gives in(a, expression) for any set that is not known""",
    "infix": r"(a, b) value: a sign with no node of its own, as \cup, \setminus or \circ",
    "relation": r"(a, b) value: a sign with no node of its own, as \lesssim, \subset or \gets",
    "prefix": r"""(a) value: an operator with no node of its own, as \Delta, \partial, \mathrm{d}
        or \#. a \pm b is add(a, prefix(b)), and x_{<i} has the index prefix(i)""",
    "accent": r"(a) value: an accent over more than a letter, as \hat or \dot",
    "scripted": r"""(base, script) a script that is no index and no power, as in {}_2F_1 or
        x_{(1)}; value: "_" or "^", or "{}_" or "{}^" before the base""",
    "bra": r"(a) \langle a |",
    "ket": r"(a) | a \rangle; \langle a | H | b \rangle is mul(bra, H, ket)",
    "glyph": r"value: a sign that stands as a name, as \cdot in f(\cdot) or \emptyset",
    "words": r"value: the words of a \text",
    "phrase": "(a, ...) words and formulas in a row",
    "property": r"""(tuple of subjects, parameter, ...) f \text{ is } L\text{-smooth};
        value: the words, with # for each parameter: "# smooth" """,
}


@record
class Unread:
    text: str
    """The tokens in their canonical spelling, which is valid LaTeX."""
    error: Unreadable = field(compare=False, repr=False)


def unread_parts(tree: Term) -> list[Term]:
    return [node for node in tree.walk() if node.op == "unread"]


def ranged(
    operator: str, body: Term, variables: list[Term], below: list[Term], above: list[Term]
) -> Term:
    lists = (Term("tuple", tuple(terms)) for terms in (variables, below, above))
    return Term("ranged", (body, *lists), operator)


def bound_names(node: Term) -> frozenset[str]:
    r"""The letters that a node binds: also the x of `\mathbb{E}_{x \sim p}` and `\{x : ...\}`."""
    variables: Sequence[Term] = ()
    if node.op in BINDERS:
        variables = node.args[1:2]
    elif node.op == "ranged":
        variables = [a.args[-1] if a.op == "application" else a for a in node.args[1].args]
    elif node.op in MOMENTS:
        variables = [a.args[0] for a in node.args[node.value or 1 :] if a.op in ("sim", "iid")]
    elif node.op in ("optimum", "builder"):
        variables = node.args[1:] if node.op == "optimum" else node.args[:1]
        while variables[0].op in ("and", "in", "ge", "gt"):
            variables = variables[0].args[:1]
    names = [a for v in variables for a in (v.args if v.op == "tuple" else (v,))]
    return frozenset(name.value for name in names if name.op == "sym")


def free_symbols(tree: Term) -> frozenset[str]:
    """`tree.free`, less what the binders of syntax trees bind. Heads of functions are included."""
    if not tree.args or not tree.has("ranged", "optimum", "builder", "sim", "iid"):
        return tree.free
    bound = bound_names(tree)
    parts = [free_symbols(part) for part in tree.args]
    outside = (2, 3) if tree.op in BINDERS else (3,) if tree.op == "ranged" else ()
    return frozenset().union(*(a if k in outside else a - bound for k, a in enumerate(parts)))
