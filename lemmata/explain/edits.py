"""The small changes that undo common slips."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from ..core import BINDERS, INFINITY, ONE, Term, apply, rewrite, sym
from ..core.context import INDEXED_BINDERS, Context
from ..core.latex import to_latex
from ..core.records import record
from .writing import literal, negated, number, over, plus, scaled, shifted, times, written_op

Path = tuple[int, ...]

_REVERSED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_LOOSENED = {"lt": "le", "gt": "ge"}
_CONFUSED = (
    ("sin", "cos"), ("sinh", "cosh"), ("sin", "sinh"), ("cos", "cosh"), ("tan", "cot"),
    ("tan", "tanh"), ("sec", "csc"), ("asin", "acos"), ("atan", "atanh"), ("erf", "erfc"),
    ("erf", "erfi"), ("floor", "ceil"), ("max", "min"), ("bigmax", "bigmin"), ("sum", "prod"),
    ("re", "im"), ("trace", "det"), ("gamma", "factorial"), ("exp", "log"), ("big_o", "little_o"),
    ("variance", "expect"), ("besselj", "besseli"), ("row", "column"),
    ("largest_eigenvalue", "smallest_eigenvalue"),
    ("largest_singular_value", "smallest_singular_value"),
)  # fmt: skip
_WRAPPERS = ("log", "exp", "sqrt", "abs", "transpose", "conj", "factorial")
_INFINITIES = (INFINITY, -INFINITY)
_NOT_VALUES = frozenset({"true", "false", "and", "or", "not", "in", "set", "range", "interval"})


@record
class Site:
    """A node of the statement, with its ancestors from the root down."""

    node: Term
    path: Path
    ancestors: tuple[Term, ...]
    is_repeated: bool = False
    """An argument of a definition stands once in the text, but perhaps often in the tree."""

    @property
    def parent(self) -> Term:
        return self.ancestors[-1]

    @property
    def role(self) -> str:
        """How the node is used: as a `bound`, `subscript`, `exponent`, or plain `value`."""
        op, position = self.parent.op, self.path[-1]
        if op in (*INDEXED_BINDERS, "integral") and position in (2, 3):
            return "bound"
        is_side_condition = 4 in self.path and any(
            node.op in INDEXED_BINDERS and k == 4
            for node, k in zip(self.ancestors, self.path, strict=True)
        )
        if is_side_condition or (op == "index" and position > 0):
            return "subscript"
        return "exponent" if op == "pow" and position == 1 else "value"

    @property
    def is_in_integral(self) -> bool:
        return any(node.op == "integral" or INFINITY in node.args for node in self.ancestors)

    @property
    def is_in_derivative(self) -> bool:
        return any(node.op == "diff" for node in self.ancestors)

    @property
    def is_in_remainder(self) -> bool:
        return any(node.op in ("big_o", "little_o") for node in self.ancestors)

    @property
    def bound_symbols(self) -> list[Term]:
        steps = zip(self.ancestors, self.path, strict=True)
        return [node.args[1] for node, k in steps if node.op in BINDERS and k == 0]


@record
class Edit:
    site: Site | None
    """None for the relation itself."""
    new: Term
    wording: str = "write {new} for {old}"

    def applied(self, statement: Term) -> Term:
        return replaced(statement, self.site, self.new) if self.site else self.new

    def describe(self, quoted: Mapping[int, str]) -> str:
        if not self.site:
            return self.wording
        old, new = (to_latex(term, quoted) for term in (self.site.node, self.new))
        is_side = len(self.site.path) == 1
        if is_side and self.new.args and self.new == plus(self.site.node, self.new.args[-1]):
            side = ("left", "right")[self.site.path[0]]
            return f"add ${to_latex(self.new.args[-1], quoted)}$ to the {side} side"
        return self.wording.format(old=f"${old}$", new=f"${new}$")


def replaced(statement: Term, site: Site, new: Term) -> Term:
    if site.is_repeated:
        old = site.node
        return rewrite(
            statement, lambda node: new if node.span == old.span and node == old else node
        )
    for parent, k in zip(reversed(site.ancestors), reversed(site.path), strict=True):
        new = parent.with_args((*parent.args[:k], new, *parent.args[k + 1 :]))
    return new


def sites(statement: Term, written: bool) -> list[Site]:
    """The nodes that stand for values: right side first, outermost first.

    In a `written` claim only those that the author typed, and not the insides of definitions.
    """
    found, seen = [], set()
    queue = [
        Site(side, (k,), (statement,)) for k, side in reversed(list(enumerate(statement.args)))
    ]
    for site in queue:
        node = site.node
        is_value = node.op not in _NOT_VALUES and node.op not in (*_REVERSED, "eq", "ne")
        if (
            is_value
            and (node.free or node not in _INFINITIES)
            and (not written or (node.span and (node.span, node.op) not in seen))
        ):
            seen.add((node.span, node.op))
            found.append(site)
        for k, child in enumerate(node.args):
            is_name = (k == 1 and node.op in (*BINDERS, "diff")) or (k == 0 and node.op == "index")
            if not is_name:
                queue.append(Site(child, (*site.path, k), (*site.ancestors, node)))
    times = Counter((site.node.span, site.node.op) for site in queue)
    found.sort(key=lambda site: -site.path[0])
    return [
        replace(site, is_repeated=True)
        if written and times[site.node.span, site.node.op] > 1
        else site
        for site in found
    ]


def relation_edits(statement: Term) -> Iterator[Edit]:
    if statement.op in _LOOSENED:
        yield Edit(None, Term(_LOOSENED[statement.op], statement.args), "allow equality")
    if statement.op in _REVERSED:
        yield Edit(None, Term(_REVERSED[statement.op], statement.args), "reverse the inequality")


def sign_edits(site: Site) -> Iterator[Edit]:
    node, parent = site.node, site.parent
    is_factor = parent.op in ("mul", "div", "neg")  # its sign is the whole product's
    is_label = site.role in ("subscript", "bound") or (
        parent.op in ("eq", "ne") and len(site.path) > 1
    )
    if (not is_factor or node.op == "neg") and literal(node) != 0 and not is_label:
        yield Edit(site, negated(node), "change the sign of {old}")


def constant_edits(site: Site) -> Iterator[Edit]:
    """A constant off by one or by a factor of two, and an exponent off by one."""
    node, value = site.node, literal(site.node)
    news = []
    if value is not None and site.parent.op != "neg":
        news = [number(v) for v in (value * 2, value / 2, value + 1, value - 1) if v != value]
        if site.parent.op in ("add", "mul"):  # a term or factor that goes is dropped, not zeroed
            news = [new for new in news if literal(new) != 0]
    elif site.role != "value":
        news = [shifted(node, 1), shifted(node, -1)]
    for new in news:
        is_divisor = site.parent.op == "div" and site.path[-1] == 1
        if (site.role == "exponent" or is_divisor) and new == ONE:
            whole = Site(site.parent, site.path[:-1], site.ancestors[:-1], site.is_repeated)
            yield Edit(whole, site.parent.args[0])
        elif site.parent.op == "mul" and new == ONE:
            continue  # the factor is dropped instead
        elif (
            site.role == "value"
            or literal(new) is None
            or "div" not in (new.op, node.op)
            or site.role == "exponent"
        ):
            yield Edit(site, new)


def factor_edits(site: Site) -> Iterator[Edit]:
    node = site.node
    is_whole = site.parent.op not in ("mul", "div", "neg")
    is_exact = not node.has("big_o", "little_o")
    if is_whole and is_exact and literal(node) is None and site.role != "subscript":
        yield from (Edit(site, scaled(node, factor)) for factor in (Fraction(2), Fraction(1, 2)))


def power_edits(site: Site) -> Iterator[Edit]:
    """A lost square, and an argument off by one."""
    node = site.node
    if literal(node) is not None or site.role == "subscript":
        return
    if node.op not in ("pow", "neg"):
        yield Edit(site, node**2)
    if site.role == "value" and site.parent.op not in ("add", "neg"):
        yield from (Edit(site, shifted(node, amount)) for amount in (1, -1))


def order_edits(site: Site, context: Context) -> Iterator[Edit]:
    """A confused function or operator, exchanged operands, and a term or factor too many."""
    if written_op(site.node) == site.node.op:
        yield from (Edit(site, new) for new in _reordered(site.node, context))


def structure_edits(site: Site, context: Context) -> Iterator[Edit]:
    """A misplaced bracket, and a lost or stray function."""
    if written_op(site.node) == site.node.op:
        yield from (Edit(site, new) for new in _rebracketed(site.node))
    yield from (Edit(site, new) for new in _rewrapped(site, context))


def _reordered(node: Term, context: Context) -> Iterator[Term]:
    args = node.args
    for one, other in _CONFUSED:
        if node.op in (one, other):
            yield Term(other if node.op == one else one, args, node.value)
    if node.op in ("norm", "nuclear_norm") and len(args) == 1:
        is_of_matrix = any(len(context.shapes.get(name, ())) == 2 for name in node.free)
        yield from (Term("norm", args, kind) for kind in ("2", *"F" * is_of_matrix, "1", "inf"))
        yield from [Term("nuclear_norm", args)] * is_of_matrix
    if node.op == "kron":
        yield node.with_args(args[::-1])
    if len(args) == 2 and node.op in ("div", "pow", "binomial", "atan2"):
        yield node.with_args(args[::-1])
    if node.op == "index" and len(args) == 3:
        yield node.with_args((args[0], args[2], args[1]))
    if node.op == "indicator" and args[0].op in _REVERSED:
        strictness = _LOOSENED | {loose: strict for strict, loose in _LOOSENED.items()}
        for table in (strictness, _REVERSED):
            yield apply("indicator", Term(table[args[0].op], args[0].args))
    if node.op in ("add", "mul"):
        for k in range(len(args)):
            rest = args[:k] + args[k + 1 :]
            yield rest[0] if len(rest) == 1 else Term(node.op, rest)
        if len(args) == 2:
            yield Term("add" if node.op == "mul" else "mul", args)
    if node.op == "div":
        yield from (args[0], args[0] * args[1])
    if node.op in INDEXED_BINDERS and len(args) > 4:
        yield Term(node.op, args[:4])
    if node.op == "mul" and not node.free.isdisjoint(context.shapes):
        yield Term("mul", args[::-1])
        for k in range(len(args) - 1):
            yield Term("mul", (*args[:k], args[k + 1], args[k], *args[k + 2 :]))
        vectors = [sym(k) for k in sorted(node.free) if len(context.shapes.get(k, ())) == 1]
        yield from (_exchanged(node, {u: v, v: u}) for u, v in combinations(vectors[:3], 2))


def _rebracketed(node: Term) -> Iterator[Term]:
    """A bracket that closes one term too early or too late."""
    args = node.args
    if node.op == "add":
        for k in range(len(args) - 1):
            for merged in _extended(args[k], args[k + 1]):
                rest = (*args[:k], merged, *args[k + 2 :])
                yield rest[0] if len(rest) == 1 else Term("add", rest)
    for position, inner in enumerate(args):
        if inner.op == "add" and node.op not in ("add", "index") and position in (0, len(args) - 1):
            head = inner.args[0] if len(inner.args) == 2 else Term("add", inner.args[:-1])
            if node.op not in BINDERS or position == 0:
                yield plus(
                    node.with_args((*args[:position], head, *args[position + 1 :])), inner.args[-1]
                )
    if node.op == "div" and args[0].op == "div":
        yield args[0].args[0] / (args[0].args[1] / args[1])
    if node.op == "div" and args[1].op == "div":
        yield args[0] / args[1].args[0] / args[1].args[1]
    if node.op == "pow" and args[0].op == "mul":
        yield Term("mul", (*args[0].args[:-1], args[0].args[-1] ** args[1]))
    if node.op == "mul" and args[-1].op == "pow":
        yield Term("mul", (*args[:-1], args[-1].args[0])) ** args[-1].args[1]


def _extended(left: Term, right: Term) -> Iterator[Term]:
    """`left + right`, with `right` drawn into the last bracket, factor or argument of `left`."""
    if not left.args or left.op in ("index", "add"):
        return
    for k in range(1, len(left.args) - 1) if left.op == "mul" else ():
        yield Term("mul", (*left.args[:k], plus(Term("mul", left.args[k:]), right)))
    position = 0 if left.op in (*BINDERS, "diff") else len(left.args) - 1
    inner = left.args[position]
    for new in (plus(inner, right), *_extended(inner, right)):
        yield left.with_args((*left.args[:position], new, *left.args[position + 1 :]))


def _rewrapped(site: Site, context: Context) -> Iterator[Term]:
    node = site.node
    if site.role in ("bound", "subscript") or node.op in ("neg", "big_o", "little_o"):
        return
    if node.op in _WRAPPERS:
        yield node.args[0]
    if not node.free.isdisjoint(context.shapes) and node.op != "index":
        yield from (apply("transpose", node), node ** number(Fraction(-1)), apply("trace", node))
    if literal(node) is None:
        yield from (apply(op, node) for op in ("log", "exp", "sqrt", "abs"))
        yield 1 / node
        is_complement = node.op == "add" and len(node.args) == 2 and node.args[0] == ONE
        yield negated(node.args[1]) if is_complement else 1 - node
        if context.is_complex:
            yield apply("conj", node)
        if node.free <= context.integers:
            yield apply("factorial", node)


def repeated_edits(site: Site) -> Iterator[Edit]:
    """The same slip at every place where a letter, an entry or an exponent stands."""
    entries = dict.fromkeys(n for n in site.node.walk() if n.op in ("index", "sym") and n.span)
    powers = dict.fromkeys(n.args[1] for n in site.node.walk() if n.op == "pow" and n.args[1].free)
    changes = [{a: b, b: a} for a, b in combinations(list(entries)[:6], 2) if a.op == b.op]
    for change in changes + [{p: 1 / p} for p in powers]:
        yield Edit(site, _exchanged(site.node, change))


def _exchanged(term: Term, change: Mapping[Term, Term]) -> Term:
    if term in change and term.span:
        return change[term]
    args = tuple(_exchanged(argument, change) for argument in term.args)
    return term if args == term.args else Term(term.op, args, term.value)


def letters_of(context: Context) -> tuple[list[Term], list[Term]]:
    """The claim's scalar symbols, those of its laws and shapes included, and its sequences."""
    statement = context.statement
    sequences = {n.args[0] for n in statement.walk() if n.op == "index" and n.args[0].op == "sym"}
    declared = (*context.laws.values(), *(n for shape in context.shapes.values() for n in shape))
    names = statement.free.union(*(term.free for term in declared))
    plain = [sym(name) for name in sorted(names) if sym(name) not in sequences]
    return plain[:8], sorted(sequences, key=repr)


def letter_edits(site: Site, letters: list[Term], sequences: list[Term]) -> Iterator[Edit]:
    node = site.node
    if node.op in ("sym", "num"):
        yield from (Edit(site, new) for new in (*site.bound_symbols, *letters) if new != node)
    if node.op == "sym" and site.role == "value" and site.parent.op == "mul":
        yield from (Edit(site, node**letter) for letter in letters if letter != node)
    for name in sequences if node.op == "index" else ():
        if name != node.args[0]:
            yield Edit(site, node.with_args((name, *node.args[1:])))


def complement_edits(site: Site, statement: Term) -> Iterator[Edit]:
    """A lost factor or divisor such as 1 - p, which stands elsewhere, perhaps in a definition."""
    if site.role == "value" and site.parent.op not in ("mul", "div", "neg"):
        sums = (n for n in statement.walk() if n.op == "add" and len(n.args) == 2)
        letters = {
            n.args[1].args[0].value
            for n in sums
            if n.args[0] == ONE and n.args[1].ops == {"neg", "sym"}
        }
        for factor in (ONE - sym(letter) for letter in sorted(letters)):
            yield from (Edit(site, times(factor, site.node)), Edit(site, over(site.node, factor)))


def insertions(site: Site, letters: list[Term]) -> Iterator[Edit]:
    """A lost factor, divisor or term that is a single letter."""
    node = site.node
    if site.role in ("value", "exponent") and node.op != "neg":
        for letter in (*site.bound_symbols, *letters):
            if site.parent.op not in ("mul", "div", "neg") or node.op == "num":
                yield from (Edit(site, times(letter, node)), Edit(site, over(node, letter)))
            if site.parent.op not in ("add", "neg"):
                yield from (Edit(site, plus(node, letter)), Edit(site, plus(node, -letter)))
