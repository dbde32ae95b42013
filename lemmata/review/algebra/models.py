"""One reading of a step, with the algebra in which its two sides are compared."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ...core import Term, num
from ...elaborate import conventions
from ...kernel.free.algebra import Algebra
from ...kernel.free.language import Budget, Steady
from ...syntax.formulas.printer import print_tree
from . import arithmetic, probability  # noqa: F401  (each adds its rules to the lowering)
from .boundaries import ByParts, domains, has_boundary_terms
from .entries import Entries, shows_entries
from .hazards import not_given, random_by_dependence
from .independence import Independent, independent_families
from .lowering import Customs, Lowering
from .setting import APPLIED, Setting, head_of

_OPERATORS = ("expect", "int", "sum", "diff", "sup", "argmax", "lim")


def is_vague(tree: Term) -> bool:
    r"""Each O(x), each "const" and each \dots stands for a quantity of its own."""
    is_order = tree.op in APPLIED and head_of(tree) in conventions.ORDER
    return is_order or tree.op in ("big_o", "little_o", "words", "dots")


def has_vague_part(tree: Term) -> bool:
    """The dots of a list of arguments are not vague."""
    return any(
        node.op == "elided" or (is_vague(node) and node.op != "dots") for node in tree.walk()
    )


def numbered(tree: Term) -> Term:
    """The tree with equal vague terms told apart, so that they cannot cancel."""
    seen: list[Term] = []

    def visit(node: Term) -> Term:
        if is_vague(node):
            seen.append(node)
            count = seen.count(node)
            return node if count == 1 else Term("vague", (node, num(count)))
        is_summed = node.op in ("add", "neg", "mul", "div", "pow")
        return node.with_args(tuple(map(visit, node.args))) if is_summed else node

    return visit(tree) if any(map(is_vague, tree.walk())) else tree


class Model:
    def __init__(self, setting: Setting, customs: Customs, budget: Budget) -> None:
        self.setting, self.customs = setting, customs
        self.lowering = Lowering(setting, customs)
        self.left, self.right = self.lowered(setting.left), self.lowered(setting.right)
        self.algebra = Algebra(self.steady, shifts=customs.shifts, budget=budget)
        self.assumed = list(_radicands(setting)) if customs.roots else []
        """The parts that are taken to be positive."""
        roots = [Term("log", (self.lowering(part),)) for part in self.assumed]
        self.algebra.learn_domain(*roots, self.left, self.right)

    def lowered(self, tree: Term) -> Term:
        customs = self.customs
        kind = Entries if customs.entries else ByParts if customs.boundaries else None
        if kind:
            writer = kind(self.setting)
            tree = writer.written_out(tree)
            self.lowering.numbers |= writer.numbers
        if customs.independence:
            tree = Independent(self.setting).written_out(tree)
        return self.lowering(numbered(tree))

    def is_idle(self, operator: Term) -> bool:
        """Whether it is an expectation in which this step takes nothing to be random. A premise
        that has one is about other quantities, which only have the same letters."""
        if (operator.op, operator.value) != ("linear", "expect") or not self.steady:
            return False
        names = _names(operator.args[0])
        variables = [tag.args[0] for tag in operator.args[1:] if tag.op == "along"]
        return not variables and all(
            ("expect", name.value.base) in self.steady or ("expect", name) in self.steady
            for name in names
        )

    @cached_property
    def steady(self) -> frozenset[Steady]:
        """What the chain writes outside an operator is taken to be constant under it."""
        written = (
            (self.setting.left, self.setting.right) if self.customs.entries else self.setting.rows
        )
        rows = Term("tuple", tuple(map(self.lowered, written)))
        kinds = {node.value for node in rows.walk() if node.op in ("linear", "bind")}
        is_total = all(
            n.op != "linear" or not n.args[1:] or n.value != "expect" for n in rows.walk()
        )
        is_asked = is_total and "expect" in kinds and not self.customs.is_lax
        random = self.setting.random | random_by_dependence(self.setting) if is_asked else set()
        random = random | not_given(self.setting) if not self.customs.is_lax else random
        return frozenset(
            Steady(kind, what)
            for kind in _OPERATORS
            if kind in kinds
            for what in _steady(rows, kind)
            for letter in [what if isinstance(what, str) else what.value.base]
            if (letter, "constant") not in self.setting.doubted
            if kind != "expect" or letter not in random
        )


def assumed_by(model: Model) -> Iterator[str]:
    """What its customs take for granted, in LaTeX."""
    customs, setting = model.customs, model.setting
    yield from (rf"{print_tree(part)} > 0" for part in model.assumed)
    if customs.bayes:
        yield r"\text{densities of one name belong to one joint law}"
    if customs.shifts:
        yield r"\text{no sum runs backwards}"
    if customs.entries:
        yield r"\text{subscripts pick entries, and the sums run over all of them}"
    if customs.boundaries and (found := domains(setting)):
        region, boundary = print_tree(found[0].args[2].args[0]), print_tree(found[1])
        yield rf"{boundary} \text{{ bounds }} {region} \text{{, and its normal points outwards}}"
    for letter in independent_families(setting) if customs.independence else ():
        yield rf"{letter}_i \text{{ are independent}}"
    for prior, conditions in probability.left_out(setting).items() if customs.priors else ():
        listed = ", ".join(map(print_tree, conditions))
        yield rf"{print_tree(prior)} \text{{ does not depend on }} {listed}"
    for node in setting.nodes if customs.covariances else ():
        if node.op in ("sym", "sub") and setting.is_covariance(node):
            yield rf"{print_tree(node)} \text{{ is symmetric}}"


def _radicands(setting: Setting) -> Iterator[Term]:
    """The factors of what stands under a root, or under a power that may not be whole."""
    both = Term("tuple", (setting.left, setting.right))
    stack = [n.args[0] for n in both.walk() if n.op == "sqrt" or _is_general_power(n)]
    seen = set()
    while stack:
        node = stack.pop()
        if node.op in ("mul", "div"):
            stack += node.args
        elif node.op not in ("num", "pow", "neg", "norm", "bars", "exp") and node not in seen:
            seen.add(node)
            yield node


def _is_general_power(node: Term) -> bool:
    return node.op == "pow" and bool(node.args[1].free or node.args[1].has("div"))


def _is_operator(node: Term, kind: str) -> bool:
    return node.value == kind and (node.op == "linear" or (node.op == "bind" and kind != "sum"))


def _may_be_integral(node: Term) -> bool:
    """A pairing (u, v) of two functions does not show them to be constant."""
    return (node.op == "name" and node.value.form.startswith("tuple")) or node.op == "inner"


def _names(term: Term) -> list[Term]:
    return [node for node in term.walk() if node.op == "name" and node.value.base]


def _pattern(name: Term) -> object:
    """The same for x_i and x_j if both indices are bound, and for f(x) and f(y)."""
    if name.op == "variable":
        return None
    is_call = name.op == "name" and "(" in name.value.form
    return name.op, name.value, () if is_call else tuple(map(_pattern, name.args))


def _steady(rows: Term, kind: str) -> Iterator[str | Term]:
    outside: list[Term] = []
    operators: list[Term] = []
    stack, seen = [rows], set()
    while stack:
        node = stack.pop()
        if _is_operator(node, kind):
            operators += [n for n in node.walk() if _is_operator(n, kind)]
        elif kind == "int" and _may_be_integral(node):
            continue
        elif id(node) not in seen:
            seen.add(id(node))
            outside += [node] if node.op == "name" and node.value.base else []
            stack += node.args
    moving = set()
    letters = {name.value.base for name in outside}
    for node in operators:
        inside = _names(node.args[0])
        variables = [tag.args[0] for tag in node.args[1:] if tag.op == "along"]
        is_shown = any(v in _operands(node.args[0]) for v in variables)
        is_shown |= node.op == "bind" and node.args[1].value in node.args[0].free
        moving |= {v.value.base for v in variables if v.op == "name" and not v.args}
        if is_shown and kind != "expect":
            outside += [name for name in inside if not name.args or _depends(name, node)]
        elif kind == "diff" and node.args[0].op == "name":
            moving.add(node.args[0].value.base)
        elif node.op == "linear" and all(name.value.base in letters for name in inside):
            # An operator is written because something under it moves.
            moving |= {n.value.base for n in inside if not _is_parameter(n, inside)}
    patterns = {_pattern(name) for name in outside}
    inner = [name for node in operators for name in _names(node.args[0])]
    mixed = {name.value.base for name in inner if _pattern(name) not in patterns}
    for name in outside:
        if name.value.base not in moving:
            yield name if name.value.base in mixed else name.value.base
    yield from (n.value.base for n in inner if n.value.traits.is_integer and not n.args)


def _operands(term: Term) -> Iterator[Term]:
    yield term
    for part in term.args[:1] if term.op == "linear" else term.args:
        yield from _operands(part)


def _depends(name: Term, operator: Term) -> bool:
    """Beside an operator's own variable, a name shows what it depends on."""
    return "(" not in name.value.form or operator.op == "bind" or operator.value == "int"


def _is_parameter(name: Term, inside: list[Term]) -> bool:
    is_index = any(
        name in argument.walk()
        for other in inside
        for argument in other.args
        if "(" not in other.value.form
    )
    is_number = name.value.base in conventions.COEFFICIENT and not name.args
    return is_index or (
        is_number and any(n.value.base not in conventions.COEFFICIENT for n in inside)
    )


def readings(setting: Setting, *, is_lax: bool) -> list[Customs]:
    """The customs that can matter to this step, the likeliest first."""
    both = Term("tuple", (setting.left, setting.right))
    nodes = list(both.walk())
    ranges = {node.args[2:] for node in nodes if node.op in ("sum", "prod")}
    limits = {node.args[2:] for node in nodes if node.op == "integral"}
    ranges |= limits if len(limits) > 2 else set()
    has_mean = both.has("expect", "variance", "covariance")
    plain = Customs(is_lax=is_lax, dropped=("expect",) if is_lax and has_mean else ())
    found = [plain]
    if is_lax and has_mean:
        found.append(replace(plain, dropped=()))
    if ranges:
        found.append(replace(plain, shifts=True))
    if (
        both.has("probability")
        or any(map(probability.density_parts, nodes))
        or (both.has("given", "sum", "and") and both.has("indicator") and has_mean)
    ):
        found.append(replace(plain, bayes=True, dropped=()))
        if ranges:
            found.append(replace(plain, bayes=True, shifts=True, dropped=()))
    if is_lax and found[-1].bayes:
        given = {
            g for node in nodes if (parts := probability.density_parts(node)) for g in parts[1]
        }
        if given - probability.drawn(setting):
            found.append(replace(plain, bayes=True, dropped=("parameters",)))
    if found[-1].bayes and probability.left_out(setting):
        found.append(replace(plain, bayes=True, priors=True, dropped=()))
    if len(limits) == 2:
        found.append(replace(plain, scales=True))
    if both.has("integral", "ranged") and has_boundary_terms(setting):
        found.append(replace(plain, boundaries=True))
    if has_mean and ranges and independent_families(setting):
        found.append(replace(plain, independence=True, dropped=()))
    if shows_entries(setting):
        found.append(replace(plain, entries=True))
    if not is_lax and any(
        setting.is_covariance(n) for n in setting.nodes if n.op in ("sym", "sub")
    ):
        found.append(replace(plain, covariances=True))
    if both.has("density") or any(
        head_of(node) in probability.GAUSSIAN for node in nodes if node.op in APPLIED
    ):
        found += [replace(plain, gaussians=True)] if both.has("exp", "log", "sqrt") else []
    if (not is_lax and both.has("sqrt")) or (any(map(_is_general_power, nodes)) and not is_lax):
        found.append(replace(plain, roots=True))
    above = [n for n in nodes if n.op in ("pow", "marked") and n.args[1:]]
    for way in ("power", "iterate") if above else ():
        usual, other = (Lowering(setting, c) for c in (plain, replace(plain, superscripts=way)))
        if any(usual.is_iterate(node) != other.is_iterate(node) for node in above):
            found.append(replace(plain, superscripts=way))
            found += [replace(plain, superscripts=way, shifts=True)] if ranges else []
    return found
