"""Each use of a letter in a formula, and what the text round the formula says of the letter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import Literal

from ...core import BINDERS, Settings, Term
from ...core.recall import asked
from ...core.records import record
from ...elaborate.documents.statements import Statement
from ...syntax.documents.prose import Sentence
from ...syntax.formulas.nodes import MAYBE, MOMENTS, bound_names
from ...syntax.formulas.survey import ITERATE
from ...syntax.formulas.trees import parse
from ..algebra.setting import APPLIED, head_of, is_word
from .flag import Change, Flag, renaming

Role = Literal["index", "argument", "function", "range", "value"]
VAGUE = ("unread", "dots", "elided", "words", "phrase")
"""A formula with one of these may use a letter without showing it."""
NEAR, FAR = 2, 12
"""How many sentences on either side are searched for a letter."""
_DISPLAYS_AROUND = 60


@record
class Use:
    node: Term
    role: Role
    """ "range" is for what stands below or above an operator's sign."""
    holder: Term
    """For an index, the name that carries it; otherwise the letter with its own indices."""
    binders: tuple[Term, ...]
    """The operators round it, outermost first."""

    @property
    def name(self) -> str:
        return letter_of(self.node) or ""

    @property
    def is_free(self) -> bool:
        return not any(self.name in variables_of(binder) for binder in self.binders)


def letter_of(tree: Term) -> str | None:
    """That of `x`, `x_i`, `x^{(t)}` and `x(t)`."""
    head = head_of(tree)
    return head and head.removesuffix(ITERATE)


def variables_of(binder: Term) -> frozenset[str]:
    """Also the g of an operator that ranges over `g(x)` or `g_t`."""
    written: tuple[Term, ...] = ()
    if binder.op in BINDERS:
        written = binder.args[1:2]
    elif binder.op == "ranged" and not binder.value.endswith("int"):
        written = binder.args[1].args
    elif binder.op == "ranged":
        written = tuple(v for v in binder.args[1].args if v.op not in APPLIED)
    elif binder.op == "optimum":
        written = binder.args[1:]
        while written[0].op in ("and", "in", "relation") and written[0].args:
            written = written[0].args[:1]
        written = written[0].args if written[0].op == "tuple" else written
        written = tuple(w.args[0] if w.op == "in" else w for w in written)
    elif binder.op in MOMENTS:
        below = binder.args[binder.value or 1 :]
        written = tuple(a.args[0] if a.op == "sim" else a for a in below)
        # Below the sign, a density such as q(z | x) binds what it is a density of.
        densities = [n for a in below for n in a.walk() if n.op in APPLIED and a.op != "sim"]
        written += tuple(a for n in densities for a in n.args[1 : 2 + _commas(n)])
    return bound_names(binder).union(filter(None, map(letter_of, written)))


def _commas(call: Term) -> int:
    """How many commas come before any other separator."""
    signs = call.value if call.op == "application" else [","] * (len(call.args) - 2)
    return len(list(takewhile(",".__eq__, signs)))


def is_binder(node: Term) -> bool:
    has_range = node.op in MOMENTS and len(node.args) > (node.value or 1)
    return node.op in BINDERS or node.op in ("ranged", "optimum", "builder") or has_range


def uses_in(
    tree: Term, role: Role = "value", holder: Term | None = None, binders: tuple[Term, ...] = ()
) -> Iterator[Use]:
    op, args = tree.op, tree.args
    if op == "sym":
        yield Use(tree, role, holder or tree, binders)
    elif op in ("sub", "scripted", "index"):
        yield from uses_in(args[0], role, holder or tree, binders)
        for part in () if op == "sub" and is_word(tree) else args[1:]:
            yield from uses_in(part, "range" if role == "range" else "index", tree, binders)
    elif role in ("index", "range") and not is_binder(tree):
        for part in args:
            yield from uses_in(part, role, holder, binders)
    elif op in APPLIED or op == "density":
        for k, part in enumerate(args):
            is_head = op != "density" and not k
            yield from uses_in(part, "function" if is_head else "argument", None, binders)
    elif is_binder(tree):
        count = tree.value or 1 if op in MOMENTS else 1
        for k, part in enumerate(args):
            yield from uses_in(part, "value" if k < count else "range", None, (*binders, tree))
    else:
        is_kept = op in ("given", "tuple") or (op in ("pow", "marked") and role == "function")
        for part in args[:1] if op == "marked" and tree.value != "t" else args:
            yield from uses_in(part, role if is_kept else "value", None, binders)


def sole_name(uses: list[Use]) -> str | None:
    names = {use.name for use in uses}
    return names.pop() if len(names) == 1 else None


def renamed(uses: Iterable[Use], new: str) -> tuple[Change, ...]:
    return renaming((use.node for use in uses), new)


def letters_in(tree: Term) -> frozenset[str]:
    return frozenset(n.value.removesuffix(ITERATE) for n in tree.walk() if n.op == "sym")


class Reading:
    """A statement as a tree whose spans point into its text."""

    def __init__(
        self, statement: Statement, settings: Settings, failure: str | None = None
    ) -> None:
        self.statement, self.tree, self.settings = statement, statement.tree, settings
        self.failure = failure
        """The point at which it is known to fail, if there is one."""

    def flag(self, part: Term, rule: str, reason: str, changes: tuple[Change, ...] = ()) -> Flag:
        return Flag(self.statement, part, rule, reason, changes)

    @cached_property
    def uses(self) -> list[Use]:
        return list(uses_in(self.tree))

    @cached_property
    def sides(self) -> tuple[Term, Term] | None:
        is_split = self.statement.sign and len(self.tree.args) == 2 and self.tree.op != "and"
        return (self.tree.args[0], self.tree.args[1]) if is_split else None

    @cached_property
    def definition(self) -> tuple[Term, Term] | None:
        """Its sides, if it begins a chain of equations and leaves nothing to the reader."""
        is_first = self.statement.chain[0] is self.statement
        is_equation = self.tree.op in ("eq", "define", "propto", "approx")
        return self.sides if is_first and is_equation and not self.tree.has(*VAGUE) else None

    def uses_inside(self, binder: Term) -> list[Use]:
        nodes = {id(node) for node in binder.args[0].walk()}
        return [use for use in self.uses if id(use.node) in nodes]

    @cached_property
    def binders(self) -> list[Term]:
        return [node for node in self.tree.walk() if is_binder(node) and node.value != MAYBE]

    @cached_property
    def beside(self) -> frozenset[str]:
        """The letters of its conditions, and of the inline formulas of its own sentence."""
        sentence, sequel = self.statement.spot.sentence, self.statement.spot.sequel
        texts = [*self.statement.conditions, *self.statement.antecedents]
        own = self.statement.spot.offset
        texts += [text for offset, text in sentence.formulas.items() if offset != own]
        texts += sequel.formulas.values() if sequel else ()
        return frozenset().union(*(letters_in(parse(text).tree) for text in texts))

    def around(self, reach: int) -> list[Term]:
        """The other formulas within so many sentences, those of its own display among them."""
        return [parse(text).tree for text in _texts_around(self.statement, reach) if text]

    def is_mentioned(self, letter: str, reach: int) -> bool:
        return any(letter in letters_in(tree) for tree in self.around(reach))


@asked
def _texts_around(own: Statement, reach: int) -> list[str]:
    sentences = {*_sentences(own.spot.sentence, "preceding", reach)}
    sentences.update(_sentences(own.spot.sentence, "following", reach))
    texts = [
        text
        for sentence in sentences
        for offset, text in sentence.formulas.items()
        if (sentence, offset) != (own.spot.sentence, own.spot.offset)
    ]
    first = max(own.position - _DISPLAYS_AROUND, 0)
    for other in own.outline.statements[first : own.position + _DISPLAYS_AROUND]:
        if not other.is_inline and other.spot.sentence in sentences:
            sides = (other.left, other.right) if other is not own else ()
            texts += [side for side in sides if side not in (own.left, own.right)]
            texts += other.conditions
    return sorted(set(texts))


def _sentences(sentence: Sentence | None, way: str, count: int) -> Iterator[Sentence]:
    for _ in range(count + 1):
        if sentence:
            yield sentence
            sentence = getattr(sentence, way)
