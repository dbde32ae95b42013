"""The equations of the paper that a step may rest on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

from ...core import ONE, ZERO, Term
from ...core.recall import asked
from ...elaborate import conventions
from ...elaborate.documents import cues
from ...elaborate.documents.cases import clash, restrictions
from ...elaborate.documents.standing import particular_in
from ...elaborate.documents.statements import Statement
from ...syntax.formulas.nodes import free_symbols
from .models import has_vague_part
from .setting import APPLIED, Setting, head_of, neighbours

_IN_BRACKETS = re.compile(r"\(((?:[^()]|\([^()]*\))*=(?:[^()]|\([^()]*\))*)\)\W*$")
_IN_DOLLARS = re.compile(r"\$([^$]*)\$")
_BECAUSE = re.compile(r"(?i)\b(?:since|because|us(?:e[sd]?|ing)|the fact that|follows from)\b")
_REASONS_READ = 6
_MAX_NODES = 250
_SAID_AFTER = 10
_VALUE_REACH = 12
_LOOKED_BACK = 150
EQUALS = ("=", ":=", "=:", r"\equiv", r"\triangleq", r"\coloneqq")


@dataclass(frozen=True, eq=False)
class Fact:
    """An equation between two sides of a chain, with the links that lead from one to the other."""

    left: Term
    right: Term
    links: tuple[Statement, ...]
    is_cited: bool = False
    is_derived: bool = False
    """The right side is still to be differentiated."""
    start: int | None = None
    """It is a recurrence, still to be solved from this index on."""

    @cached_property
    def own_letters(self) -> frozenset[str]:
        both = letters_in(Term("tuple", (self.left, self.right)))
        return both - {letter.value for letter in self.general} - {r"\pi", "e", "I"}

    @cached_property
    def general(self) -> list[Term]:
        """The letters that it holds for all values of: indices, and the arguments of a formula."""
        if self.left.has("unread") or self.right.has("unread"):
            return []  # no value can be put into what was not read
        found = []
        for node in Term("tuple", (self.left, self.right)).walk():
            if node.op in ("sub", "pow", "marked", *APPLIED) and head_of(node):
                for part in node.args[1:]:
                    for letter in part.args if part.op == "add" else (part,):
                        name = letter.value if letter.op == "sym" else None
                        is_index = name in conventions.ITERATION and not str(name).isupper()
                        is_label = (
                            node.op == "pow" and len(node.args[0].args) == 0 and part == letter
                        )
                        found += (
                            [letter] if is_index and not (is_label and name in ("n", "m")) else []
                        )
        for side, other in ((self.left, self.right), (self.right, self.left)):
            called = side.args[0] if side.op in ("gradient", "diff") else side
            if called.op in APPLIED and is_name(called):
                head = called.args[0]
                parts = (*called.args[1:], *(head.args[1:] if head.op == "sub" else ()))
                found += [
                    part
                    for part in parts
                    if part.op == "sym" and part.value in other.free
                    if "*" not in part.value and "star" not in part.value
                ]
                break
        is_family = self.left.op == "sub" and self.left.args[-1].value in conventions.GREEK
        if (is_family and is_name(self.left)) or self.left.op == "information":
            parts = self.left.args[is_family:]
            found += [p for p in parts if p.op == "sym" and p.value in self.right.free]
        first = self.links[0]
        single = particular_in(first)
        if single is None and first.sign != ":=" and first.role != "update":
            return []
        particular = (single or set()) | restrictions(first.spot, first.conditions).keys()
        if first.sign == ":=" and self.left.op in APPLIED:  # it defines a function
            particular -= {part.value for part in self.left.args[1:]}
        return [letter for letter in dict.fromkeys(found) if letter.value not in particular]


def letters_in(tree: Term) -> frozenset[str]:
    return free_symbols(tree)


def equations(setting: Setting, is_barred: Callable[[Statement], bool]) -> list[Fact]:
    """Of its own chain a step may use only the link that names the chain."""
    statement = setting.statement
    cited = statement.cited()
    found: dict[tuple[str, str], Fact] = {}
    remarks = list(_remarks(setting))
    reasons = [*remarks, *_reasons(statement)]
    later = [s for s in statement.display if s.position > statement.position and s.chain[0] is s]
    for other in dict.fromkeys((*setting.scope, *later, *reasons, *_definitions(setting))):
        if (
            other is statement
            or other.sign not in EQUALS
            or other.antecedents
            or not other.left
            or not other.right
        ):
            continue
        if other not in cited and _is_out_of_reach(setting, other):
            continue
        position = other.chain.index(other)
        runs = [[other]]
        if other.chain is statement.chain:
            is_named = position == 0 and is_name(setting.tree(other.left))
            runs = runs if is_named and other.position < statement.position else []
        else:
            start, end = position, position + 1
            while start and other.chain[start - 1].sign in EQUALS:
                start -= 1
            while other.chain[end:] and other.chain[end].sign in EQUALS:
                end += 1
            runs += [other.chain[start:end], other.chain[position:end]]
        for run in runs:
            texts, is_cited = (run[0].left, run[-1].right), other in cited or other in reasons
            if any(s.role == "step" and s.text == statement.text for s in run):
                continue  # to say it twice proves nothing
            if (
                texts not in found
                and all(texts)
                and (other in remarks or not any(map(is_barred, run)))
            ):
                both = Term("tuple", tuple(map(setting.tree, texts)))
                nodes = list(islice(both.walk(), _MAX_NODES))
                if len(nodes) < _MAX_NODES and not has_vague_part(both):
                    found[texts] = Fact(*both.args, tuple(run), is_cited)  # type: ignore[call-arg, arg-type]
    facts = list(found.values())
    both = Term("tuple", (setting.left, setting.right))
    sloped = {head_of(node.args[0]) for node in both.walk() if node.op == "gradient"}
    for fact in facts[:] if sloped else ():
        is_formula = fact.left.op == "apply" and fact.left.value == (0,)
        if is_formula and head_of(fact.left) in sloped and fact.left.args[1] in fact.general:
            facts.append(replace(fact, left=Term("gradient", (fact.left,), 1), is_derived=True))
    for fact in facts[:] if both.has("sum") else ():
        is_recurrence = head_of(fact.left) in letters_in(fact.right) and is_name(fact.left)
        if is_recurrence and fact.general and (first := _start(both, fact.left)) is not None:
            facts.insert(0, replace(fact, start=first))
    return facts


def _start(sides: Term, member: Term) -> int | None:
    """The 0 of an x_0 or an x(0) in the step."""
    first = (node for node in sides.walk() if node.args[:-1] == member.args[:-1] and node.args[1:])
    return next((int(n.args[-1].value) for n in first if n.args[-1] in (ZERO, ONE)), None)


@asked
def _reasons(statement: Statement) -> list[Statement]:
    """The equations that the words after its display give as its reason."""
    end = statement.display[-1].position
    after = statement.outline.statements[end + 1 : end + 1 + _REASONS_READ]
    return [
        other
        for other in takewhile(lambda s: s.is_inline and s.block is statement.block, after)
        if other.role not in ("case", "claimed", "example") and _BECAUSE.search(other.before)
    ]


def _remarks(setting: Setting) -> Iterator[Statement]:
    """The equations that the author gives as the reason beside the row."""
    statement = setting.statement
    texts = _IN_BRACKETS.findall(setting.sides[1]) + _IN_DOLLARS.findall(statement.reason or "")
    for text in (text.strip("() ") for text in (*texts, statement.reason or "")):
        left, sign, right = map(str.strip, text.partition("="))
        tree = setting.tree(text) if sign and "$" not in text else ZERO
        is_formula = tree.op == "eq" and not tree.has("words", "phrase")
        if is_formula and tree.args != (setting.left, setting.right):
            remark = replace(statement, left=left, sign=sign, right=right, step=None)
            remark.role, remark.chain = "mention", [remark]
            yield remark


def _is_out_of_reach(setting: Setting, other: Statement) -> bool:
    """A value such as x = 0 holds near where it is said, and a passing remark in its section."""
    statement = setting.statement
    ours, theirs = (restrictions(s.spot, s.conditions) for s in (statement, other))
    if clash(ours, theirs) or _is_superseded(setting, other):
        return True
    if other.role == "hypothesis" and other.block.kind != "theorem":  # it stands before an arrow
        return other.display is not statement.display
    if other.role in ("assumption", "hypothesis"):
        return False
    is_far = abs(statement.position - other.position) > _VALUE_REACH
    if is_far and len(other.right) < 4 and setting.tree(other.right).op == "num":
        return setting.tree(other.left).op == "sym"
    value = setting.tree(other.right)
    is_passing = other.role == "mention" or (value.op in ("matrix", "table") and not value.free)
    return is_passing and other.block.within("section") is not statement.block.within("section")


def _is_superseded(setting: Setting, other: Statement) -> bool:
    """It has been denied since, or a name in it has been introduced or defined afresh."""
    statement, left = setting.statement, setting.tree(other.left)
    heads = {head_of(part) for part in (left.args if left.op == "add" else (left,))}
    if _is_renewed(frozenset(filter(None, heads)), other, statement):
        return True
    denials = (later for later in setting.scope if later.sign in (r"\ne", r"\neq", "<", ">"))
    if any(
        {s.left, s.right} == {other.left, other.right}
        and other.position < s.position <= statement.position
        for s in denials
    ):
        return True
    return left.op == "sym" and any(
        later.left == other.left
        and other.position < later.position < statement.position
        and (later.role == "definition" or cues.renews(later.before))
        and other.role == "definition"
        for later in setting.scope
    )


@asked
def _is_renewed(names: frozenset[str], earlier: Statement, later: Statement) -> bool:
    renewals = (k for name in names for k in later.outline.renewals.get(name, ()))
    return any(earlier.position < k <= later.position for k in renewals)


@asked
def _meant_as_definitions(statement: Statement) -> list[Statement]:
    """The nearest first."""
    near = [s for s in neighbours(statement) if s.position < statement.position + _SAID_AFTER]
    return [
        other
        for other in sorted(near, key=lambda s: abs(s.position - statement.position))[:_LOOKED_BACK]
        if other.role in ("definition", "where", "update")
        or (
            other.role == "hypothesis"
            and any(b.proves is other.block for b in statement.block.lineage)
        )
        or (other.role == "mention" and other.position < statement.position + 4)
        if other.sign in EQUALS and other.chain is not statement.chain
    ]


def _definitions(setting: Setting) -> Iterator[Statement]:
    """For each letter that only one side has, the nearest that the section says it is. A paper
    may say so in an earlier proof, or in the sentence after the step."""
    ours, theirs = letters_in(setting.left), letters_in(setting.right)
    wanted, seen = set(ours ^ theirs), ours | theirs
    meant = _meant_as_definitions(setting.statement) if wanted else []
    told = (other for other in setting.scope if other.role != "step" and other.sign in EQUALS)
    named = [s for s in (*meant, *told) if len(s.left) < 60 and s.right] if wanted else []
    for _ in range(2):  # a definition may need one of its own
        needed: frozenset[str] = frozenset()
        for other in named:
            if wanted and is_name(tree := setting.tree(other.left)) and head_of(tree) in wanted:
                wanted -= {head_of(tree) or ""}
                needed |= letters_in(setting.tree(other.right))
                yield other
        wanted, seen = set(needed - seen), seen | needed


def is_name(tree: Term) -> bool:
    """A symbol with its scripts or arguments; x^2 is none."""
    if tree.op == "pow" and tree.args[1].op in ("num", "neg"):
        return False
    return head_of(tree) is not None
