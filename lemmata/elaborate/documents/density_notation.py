r"""Finds the declared densities in a syntax tree, and gives them and their operators nodes.

    bare                        a density's bare name; value: (the name, the parameters in it)
    mass(bare, variable, ...)  p(x, y \mid z); value: how many variables precede the bar
    average(body, weight, variable, ...)
    comparison(p), (p, q)       value: "kl", "js" or "entropy"
    shared(bare,  variable, ...) H(X \mid Y) and I(X; Y \mid Z); value: the sizes of X and Y
    everything                  the upper bound of a sum or an integral over all values

The resolver passes these through, and so expands definitions inside them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ...core import BINDERS, ONE, ZERO, Term
from ...syntax.formulas.nodes import GENERAL, MAYBE, bound_names
from ...syntax.formulas.printer import print_tree
from ...syntax.formulas.reading import Letters
from ...syntax.formulas.subscripts import with_label
from ..formulas import Unreadable
from ..inference.names import label_of

Pattern = tuple[tuple[Term, ...], tuple[Term, ...]]
"""The variables of a density before its bar, and after it."""

EVERYTHING = Term("everything")
_APPLIED = ("apply", "application")
_ENTROPY = ("H", r"\mathcal{H}", r"\mathbb{H}")
_WHOLE_LINE = ("neg(inf)", "inf")


def letters_for(declared: Iterable[str]) -> Letters:
    names = [*declared, *_ENTROPY]
    return Letters(functions=frozenset((*names, *(f"{name}_" for name in names))))


def name_of_table(table: Term) -> str:
    """A parameter of a definition stands in the name as its argument does."""
    name, parameters = table.value
    for parameter, argument in zip(parameters, table.args, strict=True):
        name = name.replace(parameter, print_tree(argument))
    return str(name)


class Notation:
    """One text's trees. `declared` holds the names of the densities; `p` covers `p_\\theta` too."""

    def __init__(self, text: str, trees: Sequence[Term], declared: Sequence[str]) -> None:
        self.text, self.trees, self._declared = text, trees, declared
        self._variables: set[str] = set()
        self._parameters: tuple[str, ...] = ()
        self.patterns: dict[str, set[Pattern]] = defaultdict(set)
        self.has_density = False
        for node in (node for tree in trees for node in tree.walk()):
            self.has_density |= bool(self._name(node)) or self._is_information(node)
            if node.op in _APPLIED and (name := self._name(node.args[0])):
                before, after, fixed = _groups(node)
                if all(map(label_of, (*before, *after))):
                    pattern = tuple(map(_symbol, before)), tuple(map(_symbol, after))
                    self.patterns[_with_fixed(name, fixed)].add(pattern)

    @property
    def variables(self) -> set[str]:
        patterns = (pattern for found in self.patterns.values() for pattern in found)
        return {v.value.rstrip("'") for before, after in patterns for v in (*before, *after)}

    def marked(self, variables: set[str]) -> list[Term]:
        """The trees with the nodes above. `variables` are those of all the densities in scope."""
        self._variables = variables
        return [self._definition(tree) or self._marked(tree) for tree in self.trees]

    def _name(self, node: Term) -> str | None:
        """That of the declared density that the node names."""
        if node.op == "marked" and node.value not in (r"\top", "T"):
            inner = self._name(node.args[0])
            return inner and f"{inner}^{{{node.value}}}"
        name = label_of(node)
        stems = (name, re.split(r"[_^]", name)[0]) if name else ()
        return name if any(stem in self._declared for stem in stems) else None

    def _is_information(self, node: Term) -> bool:
        r"""`H(X \mid Y)` and `I(X; Y)`, which name random variables and no density."""
        return (
            node.op in _APPLIED
            and node.args[0].value in (*_ENTROPY, "I")
            and all(a.op == "sym" and re.fullmatch("[A-Z]", a.value) for a in node.args[1:])
            and not any(map(self._name, node.args[1:]))
        )

    def _error(self, message: str, node: Term) -> Unreadable:
        return Unreadable(message, self.text, node.span)

    def _definition(self, tree: Term) -> Term | None:
        is_defined = tree.op == "define" or (tree.op == "eq" and ":=" in self.text)
        head = tree.args[0] if is_defined else tree
        if not is_defined or head.op not in _APPLIED or self._name(head.args[0]):
            return None
        self._parameters = tuple(a.value for a in head.args[1:] if a.op == "sym")
        body, self._parameters = self._marked(tree.args[1]), ()
        shown = tree.value or " ".join(self.text.split())
        return Term("define", (_as_call(head, head.args), body), shown, tree.span)

    def _marked(self, node: Term) -> Term:
        if name := self._name(node):
            return self._table(name, node)
        if node.op == "sub" and (label_of(node) or "").rstrip("'") in self._variables:
            return _symbol(node).at(node.span)
        if node.op in _APPLIED:
            return self._applied(node)
        if node.op in ("sum", "prod", "integral", "ranged"):
            return self._total(node)
        if node.op == "expect" and any(map(self._has_table, node.args[1:])):
            return self._average(node)
        if node.op == "information" and self._has_table(node):
            return Term("comparison", tuple(map(self._marked, node.args)), node.value, node.span)
        return self._plain(node)

    def _plain(self, node: Term) -> Term:
        if node.op == "unread":
            raise node.value.error
        if node.op in GENERAL:
            raise self._error("this cannot be evaluated beside densities", node)
        return node.with_args(tuple(map(self._marked, node.args)))

    def _has_table(self, tree: Term) -> bool:
        return any(map(self._name, tree.walk()))

    def _table(self, name: str, node: Term) -> Term:
        if name in self._parameters:
            return node
        label = name.partition("_")[2]
        inside = tuple(
            p for p in self._parameters if re.search(rf"(?<![\w\\]){re.escape(p)}\b", label)
        )
        return Term("bare", tuple(Term("sym", (), p) for p in inside), (name, inside), node.span)

    def _applied(self, node: Term) -> Term:
        head, *arguments = node.args
        if name := self._name(head):
            before, after, fixed = _groups(node)
            if node.op == "apply" and any(node.value):
                raise self._error("a table has no derivative", node)
            if not all(map(label_of, (*before, *after))):
                raise self._error("each argument of a density must be a single variable", node)
            variables = map(_symbol, (*before, *after))
            table = self._table(_with_fixed(name, fixed), head)
            return Term("mass", (table, *variables), len(before), node.span)
        if self._is_information(node):
            first, given, second = _groups(node, fixed_is_last=False)
            names = (Term("sym", (), a.value.lower()) for a in (*first, *second, *given))
            table = self._table(self._declared[0], head)
            return Term("shared", (table, *names), (len(first), len(second)), node.span)
        if head.value in _ENTROPY and node.op == "apply" and all(map(self._has_table, arguments)):
            return Term("comparison", tuple(map(self._marked, arguments)), "entropy", node.span)
        if node.op == "application" and not (label_of(head) and {*node.value} <= {",", ";"}):
            raise self._error("this cannot be evaluated beside densities", node)
        return _as_call(node, (head, *map(self._marked, arguments)))

    def _total(self, node: Term) -> Term:
        """A sum or an integral over a density's variable covers all its values, or is refused."""
        bound, variables = set(bound_names(node)), _variables_of(node)
        others = self._variables - set(map(label_of, variables))
        for part in node.args[0].walk():
            if part.op == "sub" and label_of(part) in others and bound & _indices(part):
                raise self._error("a density's variable cannot depend on a sum's index", part)
        names = {(label_of(variable) or "").rstrip("'") for variable in variables}
        kind = "integral" if node.op == "integral" or node.value == "int" else node.op
        if not names or not names <= self._variables or kind not in ("sum", "integral"):
            return self._plain(node)
        if not _is_over_everything(node) or node.args[0].value == MAYBE:
            message = "a table has no regions: sum or integrate over all of a density's variable"
            raise self._error(message, node)
        body = self._marked(node.args[0])
        for variable in reversed(variables):
            low = ONE if kind == "sum" else ZERO
            body = Term(kind, (body, _symbol(variable), low, EVERYTHING), None, node.span)
        return body

    def _average(self, node: Term) -> Term:
        laws: dict[Term, list[Term]] = defaultdict(list)
        for below in node.args[1:]:
            is_drawn = below.op == "sim" and label_of(below.args[0])
            laws[below.args[1] if is_drawn else below] += (
                [_symbol(below.args[0])] if is_drawn else []
            )
        body = self._marked(node.args[0])
        for law, variables in reversed(laws.items()):
            body = Term("average", (body, self._marked(law), *variables), None, node.span)
        return body


def _symbol(variable: Term) -> Term:
    """Its subscript is part of a variable's name."""
    return Term("sym", (), label_of(variable))


def _indices(member: Term) -> frozenset[str]:
    return frozenset().union(*(index.free for index in member.args[1:]))


def _as_call(node: Term, args: Sequence[Term]) -> Term:
    orders = node.value if node.op == "apply" else (0,) * (len(args) - 1)
    return Term("apply", tuple(args), orders, node.span)


def _groups(node: Term, fixed_is_last: bool = True) -> tuple[list[Term], list[Term], list[Term]]:
    """The arguments before the bar, those after it, and those after a semicolon."""
    groups: dict[str, list[Term]] = {"": [], "|": [], ";": []}
    separators = node.value if node.op == "application" else (",",) * len(node.args)
    current = ""
    for separator, argument in zip(("", *separators), node.args[1:], strict=False):
        if separator != "," and not (current == ";" and fixed_is_last):
            current = "|" if separator == r"\|" else separator
        is_event = argument.op == "eq" and str(argument.args[0]).lower() == str(argument.args[1])
        groups[current].append(argument.args[1] if is_event else argument)  # p(X = x)
    return groups[""], groups["|"], groups[";"]


def _with_fixed(name: str, fixed: list[Term]) -> str:
    r"""`p(x; \theta)` is `p_\theta(x)`."""
    return with_label(name, ",".join(map(print_tree, fixed))) if fixed else name


def _variables_of(node: Term) -> Sequence[Term]:
    if node.op in BINDERS:
        return node.args[1:2]
    return node.args[1].args or [below for below in node.args[2].args if label_of(below)]


def _is_over_everything(node: Term) -> bool:
    r"""With no limits, over the whole line, or over the customary `\mathcal{Z}` of `z`."""
    if node.op == "ranged":
        return not node.args[3].args and all(_is_space(r, node) for r in _regions(node))
    low, high, *condition = node.args[2:]
    is_unbounded = low.op == high.op == "unknown" or (repr(low), repr(high)) == _WHOLE_LINE
    return not condition and (_is_space(high, node) if node.value == "member" else is_unbounded)


def _regions(node: Term) -> Iterator[Term]:
    return (below.args[1] if below.op == "in" else below for below in node.args[2].args)


def _is_space(region: Term, node: Term) -> bool:
    region = region.args[0] if region.op == "pow" else region
    if region in _variables_of(node) or region.op == "reals" or region.value == r"\mathbb{R}":
        return True
    letters = {re.sub(r"\\\w+\{|[{}']|_.*", "", label_of(v) or "") for v in _variables_of(node)}
    customary = {rf"\mathcal{{{letter.upper()}}}" for letter in letters}
    return region.value in customary | {f"\\{k[1:].capitalize()}" for k in letters if k[1:]}
