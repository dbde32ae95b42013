"""A chain of relations as syntax trees, with what is known of its letters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

from ...core import Term, sym
from ...core.recall import asked, kept
from ...core.types import Family, Random, Scalar, Tensor, is_row, outcome_of
from ...elaborate import conventions
from ...elaborate.documents.statements import Block, Outline, Statement
from ...elaborate.inference import Environment
from ...kernel.free.language import Shape, Traits
from ...syntax.formulas.reading import Letters
from ...syntax.formulas.tokens import word_of
from ...syntax.formulas.trees import Parsed, parse, parse_conditions, survey
from .remarks import without_remark

APPLIED = ("apply", "application")
_ARRAY_NOTATION = ("inner", "trace", "det", "hadamard", "kron", "matrix", "gradient", "norm")
_ROWS_AROUND = 2
_NEGATIVE = re.compile(r"^[^-{(]*[^-{(1\s]\s*-|^(?:\\\{|[\[(])?\s*(?:-|\\pm)")
"""A difference other than 1 - x, or a value or a set that starts below 0."""


def is_word(subscript: Term) -> bool:
    """The `in` of `x_{in}` is no pair of indices."""
    letters = [part.value for part in subscript.args[1:] if part.op == "sym"]
    is_together = bool(subscript.value and subscript.value[1]) and len(letters) > 1
    are_indices = all(letter in conventions.SUBSCRIPT for letter in letters)
    return is_together and (not are_indices or "".join(letters) in ("in", "min", "init", "int"))


def head_of(tree: Term) -> str | None:
    """The letter of `x`, `x_t`, `x^k` or `x(t)`."""
    while tree.op in ("sub", "index", "pow", "marked", "scripted", "group", *APPLIED):
        tree = tree.args[0]
    return tree.value if tree.op in ("sym", "space") else None


@lru_cache(maxsize=2)
def sections_of(outline: Outline) -> dict[Block | None, list[Statement]]:
    found: dict[Block | None, list[Statement]] = {}
    for statement in outline.statements:
        found.setdefault(statement.block.within("section"), []).append(statement)
    return found


@asked
def statements_in(outline: Outline, section: Block | None) -> list[Statement]:
    return sections_of(outline)[section]


def neighbours(statement: Statement) -> list[Statement]:
    """All the statements of its section, itself included."""
    return statements_in(statement.outline, statement.block.within("section"))


@kept(lambda outline, section: (outline.title, section and section.titles), size=16)
def _letters(outline: Outline, section: Block | None) -> Letters:
    letters = survey(*(side for s in statements_in(outline, section) for side in (s.left, s.right)))
    return replace(letters, outcomes=frozenset(), iterates=frozenset())


@lru_cache(maxsize=1024)
def _parsed(text: str, letters: Letters, flipped: frozenset[str]) -> Parsed:
    parsed = parse(text, letters, flipped)
    return replace(parsed, tree=without_remark(parsed.tree, text))


def section_tree(statement: Statement, text: str) -> Term:
    """A formula as the section of this statement uses its letters."""
    letters = _letters(statement.outline, statement.block.within("section"))
    return _parsed(text, letters, frozenset()).tree


class Setting:
    """`sides` stand in for the statement's own, if they are given. `doubted` pairs letters with
    what they may not be taken for: "constant", "positive" or "commuting"."""

    def __init__(
        self,
        statement: Statement,
        flipped: frozenset[str] = frozenset(),
        sides: tuple[str, str] | None = None,
        doubted: frozenset[tuple[str, str]] = frozenset(),
    ) -> None:
        self.statement, self.flipped, self.doubted = statement, flipped, doubted
        self.sides = sides or (statement.left, statement.right)
        position = statement.chain.index(statement)
        before = statement.chain[max(position - _ROWS_AROUND, 0) : position]
        after = statement.chain[position + 1 : position + 1 + _ROWS_AROUND]
        texts = (*(s.left for s in before), *self.sides, *(s.right for s in after))
        self.texts = [text for text in texts if text]
        section = statement.block.within("section")
        self._letters = _letters(statement.outline, section)
        both = frozenset(k for k in self._letters.applied & self._letters.values if not word_of(k))
        self._functions = both - survey(*self.texts).values if both else both
        self.left, self.right = map(self.tree, self.sides)
        self.rows = [self.tree(text) for text in self.texts]
        self._traits: dict[tuple[str, str], Traits] = {}
        self._shapes: dict[Term, Shape] = {}

    def parsed(self, text: str) -> Parsed:
        """A letter that the section uses both ways is a function, unless this chain has it bare."""
        named = (key for key in self._functions if key.rstrip("_^}").rpartition("{")[2] in text)
        functions = frozenset(named if "(" in text else ()) - survey(text).values
        letters = replace(self._letters, functions=functions) if functions else self._letters
        return _parsed(text, letters, self.flipped)

    def tree(self, text: str) -> Term:
        return self.parsed(text).tree

    @cached_property
    def scope(self) -> list[Statement]:
        return self.statement.in_scope()

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(d for text in self.sides for d in self.parsed(text).doubts))

    @cached_property
    def nodes(self) -> list[Term]:
        return list(Term("tuple", tuple(self.rows)).walk())

    @cached_property
    def environment(self) -> Environment:
        step = self.statement.step
        environment: Environment = step.types(*self.texts) if step else Environment()
        for left, right in zip(self.rows, self.rows[1:], strict=False):
            environment.observe(Term("eq", (left, right)))
        environment.apply_conventions()
        return environment

    def observe(self, left: Term, right: Term) -> None:
        """The names of a premise get their types from it, if the chain lacks them."""
        if id(left) not in self.environment.seen:
            self.environment.observe(Term("eq", (left, right)))
            self.environment.apply_conventions()

    @cached_property
    def shows_arrays(self) -> bool:
        """By its notation alone."""
        return any(
            node.op in _ARRAY_NOTATION
            or (node.op == "marked" and node.value in (r"\top", "T"))
            or (node.op == "marked" and node.value == "'" and self._letters.primes_transpose)
            or (node.op == "sym" and (node.value in conventions.BOLD or self.is_identity(node)))
            for node in self.nodes
        )

    @cached_property
    def has_arrays(self) -> bool:
        return self.shows_arrays or any(
            isinstance(outcome_of(self.environment.type_of(node)), Tensor)
            for node in self.nodes
            if node.op in ("sym", "sub", *APPLIED)
        )

    def shape(self, tree: Term) -> Shape:
        if tree not in self._shapes:
            self._shapes[tree] = self._shape(tree)
        return self._shapes[tree]

    def _shape(self, tree: Term) -> Shape:
        kind = outcome_of(self.environment.type_of(tree))
        if isinstance(kind, Tensor):
            rank = len(kind.dimensions)
            return "row" if is_row(kind) else "vector" if rank == 1 else "matrix"
        letter = head_of(tree)
        if isinstance(kind, Scalar):
            is_member = tree.op == "sub" and not tree.args[2:] and self._runs(tree.args[1])
            is_bold = (tree.op == "sym" or is_member) and letter in conventions.BOLD
            return "unknown" if is_bold or self._may_be_matrix(tree) else "scalar"
        is_operand = any(n.op in _ARRAY_NOTATION and tree in n.args for n in self.nodes)
        is_usual = letter in conventions.COEFFICIENT and letter not in conventions.BOLD
        is_usual |= (
            bool(letter)
            and letter not in conventions.CAPITAL
            and not self._has_matrices
            and letter not in conventions.BOLD
        )
        return "scalar" if not self.has_arrays or (is_usual and not is_operand) else "unknown"

    @staticmethod
    def _runs(subscript: Term) -> bool:
        """A bold x_{n+1} or x_t is a member of a sequence, where x_i may be an entry."""
        return subscript.op == "add" or subscript.value in ("n", "t")

    @cached_property
    def _has_matrices(self) -> bool:
        kinds = [outcome_of(self.environment.type_of(node)) for node in self.nodes]
        kinds += [known.type for known in self.environment.declarations()]
        return any(isinstance(k, Tensor) and k.dimensions[1:] and not is_row(k) for k in kinds)

    def _may_be_matrix(self, tree: Term) -> bool:
        """Beside a matrix, a letter is no number just because it stands as a factor."""
        letter = head_of(tree) if tree.op == "sym" else None
        if not letter or letter in conventions.COEFFICIENT or not self._has_matrices:
            return False
        known = self.environment.declaration_of(tree)
        places = {n.op for n in self.nodes if tree in n.args}
        is_like_one = any(
            isinstance(other.type, Tensor) and other.name == conventions.undecorated(letter)
            for other in self.environment.declarations()
        )
        is_guessed = bool(known and known.origin in ("use", "default"))
        return is_guessed and (places == {"mul"} or (is_like_one and letter in conventions.CAPITAL))

    def traits(self, letter: str, form: str, tree: Term) -> Traits:
        if (letter, form) not in self._traits:
            shape = self.shape(tree)
            if shape == "scalar" and (letter, "commuting") in self.doubted:
                shape = "unknown"
            is_integer = not form and self.environment.type_of(tree) == Scalar("integer")
            is_positive = shape == "scalar" and self.is_positive(letter, form)
            is_symmetric = shape != "scalar" and letter in self._symmetric
            self._traits[letter, form] = Traits(shape, is_positive, is_integer, is_symmetric)
        return self._traits[letter, form]

    def is_positive(self, letter: str, form: str) -> bool:
        """An ε_i or a σ_i is as often noise or a sign as a size."""
        is_usual = letter in conventions.POSITIVE and (not form or letter in conventions.STEP_SIZE)
        if letter in self._integrated or (letter, "positive") in self.doubted:
            return False
        is_usual = is_usual and letter not in self._signed
        return (letter, bool(form)) in self._positive or (is_usual and "(" not in form)

    @cached_property
    def _signed(self) -> set[str]:
        """The letters that the text shows to be negative at times, whatever is usual."""
        return self.said_random | {
            other.left
            for other in self.scope
            if other.sign == r"\sim"
            or (other.sign in ("<", r"\le", r"\leq") and other.right == "0")
            or (other.sign in ("=", ":=", r"\in") and _NEGATIVE.search(other.right))
        }

    @cached_property
    def said_random(self) -> set[str]:
        said = {known.name for known in self.environment.declarations() if known.origin != "use"}
        return self.random & said

    @cached_property
    def _integrated(self) -> set[str]:
        """What is said of x elsewhere does not hold of the x that an integral runs over."""
        binders = (node for node in self.nodes if node.op in ("integral", "ranged"))
        drawn = (node.args[0] for node in self.nodes if node.op == "sim")
        return {name for part in (*(n.args[1] for n in binders), *drawn) for name in part.free}

    def call_of(self, head: Term, listed: Term) -> Term | None:
        """`T [x, y]` is no product, if the chain applies T to as many arguments elsewhere."""
        calls = (n for n in self.nodes if n.op == "apply" and n.args[0] == head)
        found = (n for n in calls if len(n.args) == len(listed.args) + 1 and not any(n.value))
        return next((n.with_args((head, *listed.args)) for n in found), None)

    def is_covariance(self, name: Term) -> bool:
        r"""\Sigma and \Sigma_t are; \Sigma_{12} and \Sigma_{xy} are blocks that need not be."""
        roots = (
            node.args[0]
            for node in self.nodes
            if node.op == "sqrt" or (node.op == "pow" and node.args[1].has("div"))
        )
        below = name.args[1:] if name.op == "sub" else ()
        is_block = any(n.op == "sub" and n.args[0] == name for n in self.nodes)
        is_plain = (name.op == "sym" and not is_block) or (
            len(below) == 1 and below[0].value in conventions.TIME
        )
        is_named = head_of(name) in conventions.DETERMINED and "_" not in str(head_of(name))
        return (is_plain and is_named) or name in roots

    def may_be_set_or_matrix(self, tree: Term) -> bool:
        """A capital between bars, unless it is a random number under an expectation."""
        letter = head_of(tree)
        if letter not in conventions.CAPITAL:
            return False
        is_averaged = any(n.op == "expect" and tree in n.args[0].walk() for n in self.nodes)
        is_outcome = str(letter)[0] in "XYZ" and is_averaged
        return not is_outcome or self.shape(tree) != "scalar"

    def is_iterated(self, mark: str) -> bool:
        """Whether x^T or x^t is an iterate: the chain has x^{t+1}, or another sign to transpose."""
        is_counted = any(
            n.op == "pow" and n.args[1].op == "add" and mark in n.args[1].free for n in self.nodes
        )
        has_other = any(n.op == "marked" and n.value == r"\top" for n in self.nodes)
        return mark != "'" and (mark == "t" or is_counted or has_other)

    def is_identity(self, tree: Term) -> bool:
        """An I is the identity if it is bold, or is added to or multiplies what may be a matrix."""
        letter = head_of(tree)
        is_sized = tree.op == "sub" and [part.op for part in tree.args[1:]] in (["sym"], ["num"])
        if letter not in conventions.IDENTITY or not (tree.op == "sym" or is_sized):
            return False
        if is_sized and tree.args[1].value in ("i", "j", "t", 1, 2):
            return False
        return letter != "I" or any(
            (node.op == "marked" and node.value in (r"\top", "T"))
            or (node.op == "sym" and node.value != "I" and node.value in conventions.CAPITAL)
            for node in self.nodes
        )

    @cached_property
    def is_complex(self) -> bool:
        indexed = (n for n in self.nodes if n.op in ("sub", "sum", "prod"))
        is_index = any("i" in part.free for node in indexed for part in node.args[1:])
        has_unit = any(n.op == "mul" and sym("i") in n.args for n in self.nodes)
        step = self.statement.step
        return (
            (has_unit and not is_index)
            or any(map(_is_fourier_transform, self.nodes))
            or any(n.op == "inner" and conventions.STATE.among(n.free) for n in self.nodes)
            or any(n.op in ("conj", "re", "im", "adjoint", "complexes") for n in self.nodes)
            or any(c.has("complexes") for f in (step.facts if step else ()) for c in f.conditions)
            or any("complex" in fact.text for fact in (step.properties if step else ()))
        )

    def range_of(self, index: Term) -> tuple[Term, Term] | None:
        """The one range that the chain gives an index elsewhere."""
        found = {
            (node.args[2], node.args[3])
            for node in self.nodes
            if node.op in ("sum", "prod") and node.args[1] == index and not node.value
            if "unknown" not in (node.args[2].op, node.args[3].op)
        }
        return found.pop() if len(found) == 1 else None

    @cached_property
    def random(self) -> set[str]:
        """The letters that are known to be random."""
        kinds = [(known.name, known.type) for known in self.environment.declarations()]
        return {
            name
            for name, kind in kinds
            if isinstance(kind.member if isinstance(kind, Family) else kind, Random)
        }

    def is_outcome(self, variable: Term) -> bool:
        return any(
            node.op in APPLIED
            and head_of(node) in conventions.DENSITY
            and variable in node.args[1:]
            for node in self.nodes
        )

    @cached_property
    def _conditions(self) -> list[Term]:
        step = self.statement.step
        texts = [f.text for f in step.facts if f.slot[0] == "bound" and not f.doubt] if step else []
        texts += self.statement.conditions
        return [condition for text in texts for condition in parse_conditions(text)]

    def is_below(self, tree: Term, limit: int) -> bool:
        """Whether it is a number below the limit, or the conditions in force say that it is."""
        if tree.op == "num":
            return bool(tree.value < limit)
        for node in Term("tuple", tuple(self._conditions)).walk():
            if node.op in ("lt", "gt"):
                small, large = node.args[:: 1 if node.op == "lt" else -1]
                if small == tree and large.op == "num" and large.value <= limit:
                    return True
        return False

    @cached_property
    def _positive(self) -> set[tuple[str, bool]]:
        found: set[tuple[str, bool]] = set()
        for node in Term("tuple", tuple(self._conditions)).walk():
            if node.op in ("lt", "le", "gt", "ge"):
                small, large = node.args[:: 1 if node.op in ("lt", "le") else -1]
                if small.op == "num" and (node.op in ("lt", "gt") or small.value):
                    found.update(_named(large))
        for node in self.nodes:
            if node.op == "sum" and node.args[3].op == "sym":
                found.update(_named(node.args[3]))
            for part in node.args[2].args if node.op == "ranged" else ():
                if part.op == "le" and part.args[0].op == "norm":  # the radius of a ball
                    found.update(_named(part.args[1]))
        return found

    @cached_property
    def _symmetric(self) -> set[str | None]:
        found = set()
        for node in self._conditions:
            words = str(node.value) if node.op == "property" else ""
            if (
                node.op in ("succ", "succeq")
                or "definite" in words
                or words.startswith("symmetric")
            ):
                subjects = node.args[0]
                found |= set(map(head_of, subjects.args if subjects.op == "tuple" else (subjects,)))
        return found


def _is_fourier_transform(tree: Term) -> bool:
    is_hatted = tree.op in APPLIED and str(head_of(tree)).startswith(r"\hat")
    return is_hatted and tree.args[-1].value in conventions.FREQUENCY


def _named(tree: Term) -> Iterator[tuple[str, bool]]:
    for part in tree.args if tree.op == "tuple" else (tree,):
        if part.op in ("sym", "sub") and (letter := head_of(part)):
            yield letter, part.op == "sub"
