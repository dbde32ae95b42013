"""The declarations that would make the unread steps of a section readable.

They form one block, which is tried on every step of the section before it is suggested.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ...core import Claim, Expected, Header, Place, Result, Term
from ...core.recall import asked, kept, stored
from ...core.records import record
from ...core.types import Declaration, Family, Function
from ...syntax.documents import shapes
from ...syntax.documents.prose import Spot
from ...syntax.formulas.nodes import MOMENTS
from ...syntax.formulas.trees import parse
from .. import conventions
from ..inference import Environment
from ..inference.names import label_of
from . import declaring, densities, reliance
from .conditions import said
from .facts import Fact, assumed_in, is_understood
from .statements import Block, Outline, Statement
from .steps import Step
from .usage import inferred, is_random, rank

Texts = tuple[str, ...]
_ROUNDS = 3
_STEPS_IN_BLOCK = 40
"""A longer section gets several blocks, so that the work for one step stays bounded."""


@record
class _Advice:
    densities: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def __or__(self, other: _Advice) -> _Advice:
        """What it says of a name stands."""
        settled = set(map(said, self.conditions)) - {None}
        new = (c for c in other.conditions if c not in self.conditions and said(c) not in settled)
        names = tuple(sorted({*self.densities, *other.densities}))
        return _Advice(names, (*self.conditions, *new))

    @property
    def comments(self) -> list[str]:
        noun = "densities" if self.densities[1:] else "density"
        declared = [f"{', '.join(self.densities)} {noun}"] * bool(self.densities)
        return declared + [", ".join(self.conditions)] * bool(self.conditions)

    def tried_on(self, step: Step) -> Claim | Result:
        """As if its comments stood above the step."""
        place, text = Place(step.header.file, step.header.line), ", ".join(self.conditions)
        facts = [
            Fact(name, place, "comment", ("densities", name), densities.keys(name))
            for name in self.densities
        ]
        facts += [Fact(text, place, "comment", ("condition", text), shapes.keys(text))] * bool(text)
        return replace(step, facts=(*step.facts, *facts)).claim()


def advice(step: Step) -> list[str]:
    """The arguments of the `assume` directives of its section's block, if they make it readable."""
    part = _part(step.statement) if _wants_advice(step) else None
    if part is None:
        return []
    found = _block(step.statement.block, part)
    return found.comments if found.comments and isinstance(found.tried_on(step), Claim) else []


def is_readable_alone(step: Step) -> bool:
    """Whether what stops it is a missing declaration or a fact, and not its own notation."""
    return _lacks_only_facts(replace(step, facts=())) or bool(_density_names(step))


def is_readable_definition(step: Step) -> bool:
    """The same while the document is read, when nothing is known yet of its use of letters."""
    own = (step.left, step.right, step.conditions, step.cases, step.header.expected)
    return _is_readable(*own) or bool(_density_names(step))


@stored
def _is_readable(
    left: str, right: str, conditions: Texts, cases: Texts, expected: Expected
) -> bool:
    outline, header = Outline(), Header("", expected=expected)
    alone = Statement(left, "=", right, Place("", 0), "definition", outline.root, outline, Spot())
    step = Step(header, left, "=", right, (), conditions, cases=cases, statement=alone)
    return _lacks_only_facts(step)


def _lacks_only_facts(step: Step) -> bool:
    claim = step.claim()
    return isinstance(claim, Claim) or bool(claim.details.get("assume"))


@lru_cache(maxsize=8)
def _steps(block: Block) -> list[Step]:
    """Without the definitions, which need not be read."""
    steps = (s.step for s in block.statements if s.step and not s.is_inline)
    return [
        s
        for s in steps
        if s.header.expected or s.statement.role not in ("definition", "declaration")
    ]


@lru_cache(maxsize=8)
def _numbers(block: Block) -> dict[int, int]:
    return {id(step): number for number, step in enumerate(_steps(block))}


@asked
def _part(statement: Statement) -> int | None:
    number = _numbers(statement.block).get(id(statement.step))
    return None if number is None else number // _STEPS_IN_BLOCK


@kept(lambda block, part: (block.hint, part), size=8)
def _block(block: Block, part: int) -> _Advice:
    steps = _steps(block)[part * _STEPS_IN_BLOCK : (part + 1) * _STEPS_IN_BLOCK]
    wanting = list(filter(_wants_advice, steps))
    types, whole, helped = _types(wanting), _Advice(), set[int]()
    for step in wanting:
        if trial := _completed(whole, step, types):
            new = shapes.keys(" ".join({*trial.conditions, *trial.densities} - {*whole.conditions}))
            touched = (other for other in steps if other.statement.symbols & new)
            readable = (s for s in touched if id(s) in helped or isinstance(s.claim(), Claim))
            if trial == whole or all(isinstance(trial.tried_on(s), Claim) for s in readable):
                whole = trial
                helped.add(id(step))
    return whole


def _wants_advice(step: Step) -> bool:
    """Whether it is unread for want of something that can be declared."""
    refusal = step.claim()
    if not isinstance(refusal, Result):
        return False
    remedies = refusal.details.get("assume", ())
    return any(":" not in remedy for remedy in remedies) or bool(_density_names(step))


def _types(steps: Sequence[Step]) -> Environment:
    """One environment for them all, so that a size has one letter throughout."""
    known = (d for step in steps for d in step.types().declarations() if rank(d.type) is not None)
    environment = inferred(known)
    for step in steps:
        environment.observe(step.statement.tree)
    environment.apply_conventions()
    environment.name_sizes(key[0] for key in environment.names)
    return environment


def _completed(known: _Advice, step: Step, types: Environment) -> _Advice | None:
    """With what else this step needs, if anything makes it readable."""
    own = [d for d in step.types().declarations() if d.origin == "use"]
    settled = {(d.name, type(d.type) is Family): d for d in types.declarations()}
    found = (settled.get((d.name, type(d.type) is Family)) for d in own)
    has_bold = any(known.name in conventions.BOLD for known in own)
    credible = (
        d for d in found if d and _is_credible(d) and (d.name in conventions.BOLD or not has_bold)
    )
    shaped = map(declaring.shape_in_words, credible)
    arrays = tuple(filter(is_understood, filter(None, shaped)))
    names = tuple(_density_names(step))
    for first in dict.fromkeys((_Advice(names), _Advice(names, arrays))):
        trial = known | first
        for _ in range(_ROUNDS):
            outcome = trial.tried_on(step)
            if isinstance(outcome, Claim):
                return trial
            asked_for = outcome.details.get("assume", ())
            remedies = filter(None, (_fitting(text, step, types) for text in asked_for))
            if (extended := trial | _Advice((), tuple(remedies))) == trial:
                break
            trial = extended
    return None


def _is_credible(known: Declaration) -> bool:
    """A function's type is found again from use. A step size or a count is no array."""
    kind = known.type.member if isinstance(known.type, Family) else known.type
    is_number = known.name in conventions.POSITIVE or known.name in conventions.INTEGER
    is_entry = isinstance(known.type, Family) and known.type.indices > 1
    is_guess = known.origin == "default" and known.name not in conventions.BOLD
    is_guess |= known.name in conventions.DERIVED  # it has the shape of the plain letter
    return not (isinstance(kind, Function) or is_entry or is_guess or is_number)


def _fitting(remedy: str, step: Step, types: Environment) -> str | None:
    """A definition or a law is the author's to write, and a shape must be one that was inferred."""
    tree = parse(remedy).tree
    if tree.op == "sim" and tree.args[0].span:
        subject = remedy[slice(*tree.args[0].span)]
        return rf"{subject} \text{{ is random}}" if _is_random(tree.args[0], step) else None
    if tree.op == "tends":
        return None  # only the author knows what tends where
    if tree.op == "in" and tree.args[0].free & tree.args[1].free:
        return None  # an index is not its own limit
    members = {node.args[0].value for node in tree.walk() if node.op == "sub"}
    if members & _numbers_in(step.statement.tree):
        return None
    if ":" in remedy or (tree.op == "in" and tree.args[1].op == "reals" and tree.args[1].args):
        return None
    is_array = tree.op == "in" and rank(types.type_of(tree.args[0]))
    return remedy if is_understood(remedy) and not is_array else None


def _is_random(subject: Term, step: Step) -> bool:
    """By the text, by its letter, or because a moment has nothing else in it."""
    name = min(reliance.values(subject), default="")
    known = (d for d in step.types().declarations() if d.origin in ("stated", "prose"))
    moments = (n.args[0] for n in step.statement.tree.walk() if n.op in MOMENTS and not n.args[1:])
    return (
        any(d.name == name and is_random(d.type) for d in known)
        or name in conventions.RANDOM_LETTER
        or any(reliance.values(body) == {name} for body in moments)
    )


def _density_names(step: Step) -> list[str]:
    """The letters that are used as only a density is: with a bar, or to average over."""
    if any(fact.slot[0] == "densities" for fact in step.facts):
        return []
    return _densities_in((step.stating(step.text), *assumed_in(step.facts)))


@stored
def _densities_in(texts: Texts) -> list[str]:
    nodes = [node for text in texts for node in parse(text).tree.walk()]
    is_averaged = any(node.op in ("integral", "sum", "ranged", "expect") for node in nodes)
    sure = {name for node in nodes for name in _surely_densities(node)}
    applied = {_letter(node.args[0]) for node in nodes if node.op == "apply"} & {"p", "q"}
    numbers = {name for text in texts for name in _numbers_in(parse(text).tree)}
    return sorted((sure | applied) - numbers if sure or is_averaged else ())


def _numbers_in(tree: Term) -> set[str]:
    """The bare letters that are added or subtracted, as the p of 1 - p is."""
    sums = (node for node in tree.walk() if node.op in ("add", "neg"))
    return {part.value for node in sums for part in node.args if part.op == "sym"}


def _surely_densities(node: Term) -> Iterator[str]:
    heads: Sequence[Term] = ()
    if node.op == "application" and "|" in node.value:
        heads = node.args[:1]
    elif node.op == "information":
        heads = node.args
    elif node.op == "expect":
        heads = [below.args[1] if below.op == "sim" else below for below in node.args[1:]]
    for head in heads:
        letter = _letter(head.args[0] if head.op in ("apply", "application") else head)
        if letter in conventions.LAW:
            yield letter


def _letter(name: Term) -> str:
    return (label_of(name) or "").partition("_")[0].partition("^")[0]
