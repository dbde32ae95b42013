"""Syntax trees as terms of the free algebra. What has no rule here is an arbitrary function."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ...core import Term, num, sym
from ...core.records import record
from ...elaborate import conventions
from ...kernel.free.binders import INDEX
from ...kernel.free.language import (
    Name,
    Shape,
    Traits,
)
from .hazards import hidden_variables
from .setting import APPLIED, Setting, head_of

Bound = tuple[tuple[str, Traits], ...]
POSITIVE = Traits(is_positive=True)
_TRANSPOSES = ("T", r"\top", "t", "'", r"\intercal")
_NUMBERS = (
    *("det", "logdet", "binomial", "factorial", "probability", "information", "variance", "bars"),
    *("density", "support", "gamma", "floor", "ceil", "const", "divergence"),
)


@record
class Customs:
    """One way to read notation that has several."""

    superscripts: str = "by letter"
    """Whether x^k is an "iterate" or a "power"; or the one or the other "by letter"."""
    bayes: bool = False
    """Densities of one name belong to one joint law, and expectations are integrals over them."""
    shifts: bool = False
    gaussians: bool = False
    """The normal density is written out."""
    roots: bool = False
    """Each factor under a root is positive."""
    priors: bool = False
    """A density that leaves out a condition which all the others have does not depend on it."""
    scales: bool = False
    """The variable of an integral is scaled, so that its limits have no positive factor."""
    entries: bool = False
    """Products of arrays are written out as sums over their entries."""
    boundaries: bool = False
    """What is taken on the boundary of a range is an integral of a derivative over the range."""
    independence: bool = False
    """The members of a family that the text calls independent are so."""
    covariances: bool = False
    """A matrix that is named as a covariance is, or that has a root, is symmetric."""
    is_lax: bool = False
    """Every array is 1 by 1 and every letter positive. This finds slips, and proves nothing."""
    dropped: tuple[str, ...] = ()
    """The operators that are taken to change nothing, as if each ran over one point."""


def product(*factors: Term) -> Term:
    return Term("mul", factors)


def negated(term: Term) -> Term:
    return product(num(-1), term)


def difference(a: Term, b: Term) -> Term:
    return Term("add", (a, negated(b)))


def inverse(term: Term) -> Term:
    return Term("pow", (term, num(-1)))


Rule = Callable[["Lowering", Term, Bound], "Term | None"]
RULES: dict[str, Rule] = {}
"""By kind of node. A rule gives None if the node is not of the form that it knows."""


def rule(*kinds: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(kinds, function))
        return function

    return register


class Lowering:
    def __init__(self, setting: Setting, customs: Customs) -> None:
        self.setting, self.customs = setting, customs
        self._done: dict[tuple[Term, Bound], Term] = {}
        self.numbers: set[Term] = set()
        """The trees that were made as entries of arrays."""
        self._hidden = {} if customs.is_lax else hidden_variables(setting)

    def __call__(self, tree: Term, bound: Bound = ()) -> Term:
        term = self._done.get((tree, bound))
        if term is None:
            known = RULES.get(tree.op)
            term = (known and known(self, tree, bound)) or self.arbitrary(tree, bound)
            self._done[tree, bound] = term
        return term

    def each(self, tree: Term, bound: Bound) -> tuple[Term, ...]:
        return tuple([self(part, bound) for part in tree.args])

    def shape(self, tree: Term) -> Shape:
        is_flat = self.customs.is_lax or tree in self.numbers
        return "scalar" if is_flat else self.setting.shape(tree)

    def arbitrary(self, tree: Term, bound: Bound, traits: Traits | None = None) -> Term:
        if self.customs.is_lax:
            traits = POSITIVE
        traits = traits or Traits("scalar" if tree.op in _NUMBERS else self.shape(tree))
        is_hidden = tree.op in ("unread", "words")
        value = tree.value if tree.op != "sub" else None
        form = f"{tree.op} {tree.value.text if tree.op == 'unread' else value}"
        return Term("name", self.each(tree, bound), Name(form * is_hidden, form, traits))

    def variable(self, tree: Term) -> tuple[str, Traits]:
        shape = self.shape(tree)
        is_index = shape == "scalar" and tree.value in conventions.ITERATION
        return tree.value, INDEX if is_index or self.customs.is_lax else Traits(shape)

    def is_transpose(self, tree: Term) -> bool:
        base, mark = tree.args[0], tree.value
        if mark in (r"\top", r"\intercal", r"\mathsf{T}", r"\mathrm{T}"):
            return True
        if mark not in _TRANSPOSES or (head_of(base) and self.setting.is_iterated(mark)):
            return False
        if not self.customs.is_lax:
            return self.shape(base) != "scalar" or self.looks_like_array(base)
        is_rate = head_of(base) in conventions.RATE or base == sym("e") or base.op == "num"
        is_rate |= base.op == "div" or (base.op == "add" and any(a.op == "num" for a in base.args))
        return mark != "t" and not is_rate and (mark == "T" or self.looks_like_array(base))

    def looks_like_array(self, tree: Term) -> bool:
        return any(letter in conventions.BOLD for letter in tree.free)

    def is_iterate(self, tree: Term) -> bool:
        """Whether the superscript of a name is an index."""
        base, above = tree.args[0], tree.args[-1]
        letter = head_of(base)
        if not letter or base.op not in ("sym", "sub") or letter == "e":
            return False
        if above.op == "num":
            return above.value in (0, 1)
        if above.op == "sym" and above.value not in conventions.ITERATION:
            return above.value in (r"\pi", r"\theta", r"\phi", r"\star", r"\mu")
        parts = [p.args[0] if p.op == "neg" else p for p in above.args] if above.op == "add" else []
        parts = parts or [above]
        is_count = all(p.op == "num" or p.value in conventions.ITERATION for p in parts)
        if not is_count or self.customs.superscripts == "power":
            return False
        is_rate = letter in conventions.RATE or letter in conventions.INTEGER
        return self.customs.superscripts == "iterate" or not is_rate

    def named(self, tree: Term, bound: Bound) -> tuple[str, str, list[Term], Term] | None:
        """The letter of a name, where its arguments stand, the arguments, and the typed part."""
        if tree.op in ("sym", "space") and not tree.args:
            return tree.value, "", [], tree
        is_above = tree.op in ("pow", "marked") and len(tree.args) == 2
        if tree.op not in ("sub", "index", "scripted", "group", "pow", "marked", *APPLIED):
            return None
        if not (inner := self.named(tree.args[0], bound)):
            return None
        letter, form, arguments, typed = inner
        own = [self(part, bound) for part in tree.args[1:]]
        if tree.op == "group":
            return inner
        if tree.op in ("sub", "index"):
            if form == "^":  # x^k_i is x_i^k
                return letter, f"_{len(own)}^", [*own, *arguments], tree
            return letter, f"{form}_{len(own)}", [*arguments, *own], tree
        if tree.op in APPLIED:
            marks = tree.value if tree.op == "application" else [","] * (len(own) - 1)
            orders = tree.value if tree.op == "apply" and own[1:] and any(tree.value) else ""
            return letter, f"{form}({''.join(marks)}){orders}", [*arguments, *own], tree
        if tree.op == "marked" and tree.value not in conventions.ITERATION:
            return letter, f"{form}^{tree.value}", arguments, tree
        return (
            letter,
            form + "^" * is_above + str(tree.op == "scripted" or ""),
            arguments + own,
            typed,
        )

    def name(self, tree: Term, bound: Bound) -> Term | None:
        if not (found := self.named(tree, bound)):
            return None
        letter, form, arguments, typed = found
        variables: Mapping[str, Traits] = dict(bound)
        if letter in variables and not form:
            return Term("variable", (sym(letter),), variables[letter])
        traits = POSITIVE if self.customs.is_lax else self.setting.traits(letter, form, typed)
        if self.customs.is_lax and not form and letter in conventions.INTEGER:
            traits = Traits("scalar", True, True)
        if tree in self.numbers:
            traits = traits._replace(shape="scalar")
        if self.customs.covariances and traits.shape in ("matrix", "unknown"):
            is_covariance = self.setting.is_covariance(tree)
            traits = traits._replace(is_symmetric=traits.is_symmetric or is_covariance)
        order = tree.value[0] if tree.op == "apply" and len(tree.args) == 2 else None
        if letter in variables:
            own = Term("variable", (sym(letter),), variables[letter])
            return Term("name", (own, *arguments), Name("", form, traits, order))
        is_entry = tree.op == "sub" and tree in self.numbers
        hidden = [sym(k) for k in self._hidden.get(letter, ()) if k not in tree.free]
        if hidden and not is_entry:
            arguments, form = [*arguments, *(self(k, bound) for k in hidden)], f"{form}_hidden"
        return Term("name", tuple(arguments), Name(letter, form, traits, order))
