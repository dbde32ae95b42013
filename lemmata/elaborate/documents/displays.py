"""Decides what each relation of one display is: a definition, a premise or a step to check."""

from __future__ import annotations

import re
from collections import UserList
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from ...core import Header, Result
from ...core.recall import stored
from ...syntax.documents import lint, shapes
from ...syntax.documents.chains import Chain
from ...syntax.documents.layout import Layout
from ...syntax.documents.marks import Relation
from ...syntax.documents.pieces import Directive, Display, Inline
from ...syntax.formulas.nodes import bound_names, free_symbols
from ...syntax.formulas.trees import parse
from . import cues, densities, learning
from .advice import is_readable_definition
from .arrows import antecedents_of, earlier_lines, feeds_implication, relations_of
from .cases import leaves_domain, restrictions
from .facts import NOTHING_ELSE, Fact, Knowledge
from .roles import DECLARING, EQUALS
from .statements import Statement
from .steps import Implementation, Stated, Step

PREMISES_KEPT = 30
"""How many earlier equations can spare a step."""

Entry = Step | Stated | Result


@dataclass
class DisplayReader:
    knowledge: Knowledge
    display: Display | Inline
    header: Header
    comment: str
    last: Chain | None
    """The end of the display before, which this one may continue."""
    statements: dict[int, list[Statement]]
    """Those of each chain, by its identity."""
    bounds: tuple[Fact, ...] = ()
    """What its own sentence says of its letters, as in "for $x > 0$"."""
    local: tuple[Directive, ...] = ()
    """The `assume` and `skip` directives that are about this display or one row of it."""
    is_covered: bool = False
    """Whether a `claim-all` asserts it."""
    _premises: UserList[str] = field(default_factory=UserList)
    _nearby: UserList[str] = field(default_factory=UserList)
    """No plain lists, so that a cached step depends on their texts only if it looks at them."""

    def implementation(self, chains: list[Chain], target: str) -> Implementation | Result:
        chain = chains[0]
        header = self._header(chain.line)
        self._learn_conditions(chains)
        explained = all(
            c.relations and self._define(c, c.relations[0], "named") for c in chains[1:]
        )
        if (
            not explained
            or not chain.relations
            or any(r.sign not in EQUALS for r in chain.relations)
        ):
            reason = "`code` needs a display of the form name = formula."
            return Result(header, "open", "code", chain.text, reason=reason)
        step = replace(self.step(chain, len(chain.relations) - 1), left=chain.sides[0])
        return Implementation(replace(step, sign="="), target)

    def premises(self, chains: list[Chain]) -> list[Entry]:
        """The results of a display marked `given`, which later claims may rest on."""
        self._learn_conditions(chains)
        results: list[Entry] = []
        for position, chain in enumerate(chains):
            cases = [c.text for c in chain.conditions if c.is_case]
            antecedents = (*antecedents_of(chains, position, self.last), *cases)
            if feeds_implication(chains, position) and not chain.arrow:
                continue  # it is only supposed
            if antecedents:
                results.append(self._given_implication(chain, antecedents))
                continue
            whole = [(Relation("", chain.line), (chain.text, ""))]
            for k, (relation, sides) in enumerate(
                [*zip(chain.relations, pairwise(chain.sides), strict=True)] or whole
            ):
                text = f" {relation.sign} ".join(sides).strip()
                place = self.display.place.below(relation.line)
                fact = self._define(chain, relation, "given", k) if relation.sign else None
                if fact:
                    fault = fact.fault
                elif k and densities.has_density(text, self.knowledge.about(text)):
                    fault = None  # a consequence; random tables would never be shown to meet it
                else:
                    fault = learning.assume(self.knowledge, text, place, self._local(chain))
                results.append(self._premise(relation, text, fault))
                self.statements[id(chain)][k].role = "definition" if fact else "assumption"
        return self._numbered(results)

    def _given_implication(self, chain: Chain, antecedents: tuple[str, ...]) -> Result:
        sides = [r" \land ".join(side) for side in (antecedents, relations_of(chain))]
        texts = [r" \implies ".join(sides)]
        if chain.arrow and chain.arrow.sign == "\\iff":
            texts.append(r" \implies ".join(reversed(sides)))
        place = self.display.place.below(chain.line)
        others = tuple(text for text in self._local(chain) if text not in antecedents)
        faults = [learning.assume(self.knowledge, text, place, others) for text in texts]
        return self._premise(Relation("", chain.line), texts[0], faults[0] or faults[-1])

    def _premise(self, relation: Relation, text: str, fault: str | None) -> Result:
        given = self._given(relation, text, fault or "It is a premise.")
        return replace(given, verdict="open", details={"lint": [fault]}) if fault else given

    def steps(self, chains: list[Chain], layout: Layout) -> list[Entry]:
        self._learn_conditions(chains)
        cases, self.knowledge.cases = self.knowledge.cases, []
        recent = self.knowledge.equations[-PREMISES_KEPT:] + cases
        self._premises = UserList(recent[-PREMISES_KEPT:])
        self._nearby = self._premises + [chain.text for chain in chains]
        for chain in chains[1:]:  # `..., \quad y := x^2` explains what comes before it
            if chain.relations and chain.relations[0].sign == ":=":
                self._define(chain, chain.relations[0], "stated")
        items = [
            self._unless_skipped(i) for k in range(len(chains)) for i in self._chain(chains, k)
        ]
        for chain in chains:
            relations = relations_of(chain)
            self.knowledge.equations += relations
            self.knowledge.mention(shapes.mentioned(chain.text))
            self._premises += relations[-PREMISES_KEPT:] if len(chains) > 1 else []
        if self.header.expected and not any(isinstance(item, Step) for item in items):
            reason = "It only defines or declares, so there is nothing to check."
            statement = r", \quad ".join(chain.text for chain in chains)
            return [
                Result(self._header(chains[0].line), "open", statement=statement, reason=reason)
            ]
        for token in layout.unbalanced[:1]:
            line = self.display.place.line + token.line
            k = max((k for k, item in enumerate(items) if _header_of(item).line <= line), default=0)
            items[k] = _with_lint(items[k], lint.bracket_remark(token.text, line))
        return self._numbered(items)

    def inline_steps(self, chains: list[Chain]) -> Iterator[Step]:
        """A formula within a sentence teaches nothing here, so its relations are only steps."""
        self._premises = self._nearby = UserList(self.knowledge.equations[-PREMISES_KEPT:])
        for position, chain in enumerate(chains):
            previous, antecedents = None, antecedents_of(chains, position, self.last)
            for k, statement in enumerate(self.statements[id(chain)]):
                statement.antecedents = antecedents
                if feeds_implication(chains, position) and not chain.arrow:
                    statement.role = "hypothesis"
                elif _is_worth_checking(statement):
                    step = statement.step = self.step(chain, k, antecedents, previous)
                    previous = step if step.sign == "=" else None
                    yield step

    def _chain(self, chains: list[Chain], position: int) -> Iterator[Entry]:
        chain = chains[position]
        antecedents = antecedents_of(chains, position, self.last)
        is_antecedent = feeds_implication(chains, position)
        for statement in self.statements[id(chain)]:
            statement.antecedents = antecedents
            statement.role = "hypothesis" if is_antecedent and not chain.arrow else statement.role
        if not chain.relations:
            if not is_antecedent or chain.arrow:
                yield self._formula(chain, antecedents)
            return
        if is_antecedent and not chain.arrow and len(chain.relations) == 1:
            return  # it is shown in the implication
        previous: Step | None = None
        earlier = earlier_lines(chains, position, self.last)
        for k, relation in enumerate(chain.relations):
            step = self.step(chain, k, antecedents, previous, earlier)
            if is_antecedent and not chain.arrow:
                step = replace(
                    step, header=replace(step.header, expected=None), excuse="It is a hypothesis."
                )
            elif k == 0 and not antecedents and cues.supposes(self.display.spot.before):
                step = replace(step, excuse=step.excuse or "The text gives it as a hypothesis.")
            item = self._declaration(chain, relation, step) or (
                step if antecedents else self._classified(chain, k, step)
            )
            previous = item if isinstance(item, Step) and item.sign == "=" else None
            step.statement.step = step
            yield Stated(step, item) if isinstance(item, Result) else item
        if chain.arrow and chain.arrow.sign == "\\iff" and self.header.expected:
            for text in antecedents:
                yield replace(
                    self.step(chain, 0, tuple(relations_of(chain))),
                    header=self._header(chain.arrow.line),
                    left=text,
                    sign="",
                    right="",
                    facts=step.facts,
                )

    def _declaration(self, chain: Chain, relation: Relation, step: Step) -> Result | None:
        """A law, a membership or a named hypothesis, unless the author asserts it."""
        if self.header.expected:
            return None
        if shapes.has_caption(chain.sides[0]):
            return self._given(relation, step.text, "It names a hypothesis, model or function.")
        if relation.sign not in DECLARING:
            return None
        # In `Y \mid X = x \sim P` the law is not that of x.
        if not step.antecedents and not re.search(r"\||\\mid|\\vert", chain.sides[0]):
            place = self.display.place.below(relation.line)
            learning.declare(self.knowledge, step.text, place, "display", fixed=False)
        return self._given(relation, step.stating(step.text), "It is a declaration or a rule.")

    def _classified(self, chain: Chain, k: int, step: Step) -> Step | Result:
        """A definition is recorded. What restates a definition is checked too."""
        relation, is_asserted = chain.relations[k], self.header.expected is not None
        if relation.sign in (":=", "=:"):
            fact = self._define(chain, relation, "stated", k)
            return self._definition(relation, step, fact)
        head = shapes.head(step.left)
        if k or relation.sign not in EQUALS or not head:
            return step
        name = shapes.identity(head[0])
        is_new = all(f.slot != ("definition", name) or not f.body for f in step.facts)
        if is_asserted:
            # In `L = a = b`, a name that nothing else mentions only labels the chain.
            used = any(
                name in shapes.mentioned(text)
                for text in (
                    *chain.sides[1:],
                    *(f.text for f in step.facts if f.slot[0] != "densities"),
                )
            )
            if len(chain.relations) == 1 or used:
                return step
        if not is_asserted and self._is_only_claimed(step.statement, name):
            learning.claim(self.knowledge, step.left, step.statement.place)
            reason = "The text only claims it, so it defines nothing."
            return self._given(relation, step.text, reason) if is_new else step
        named = cues.names(self.display.spot.before) or relation.sign == "\\equiv" or is_asserted
        lead = self.display.spot.before
        is_case = cues.is_case(lead) or (cues.exemplifies(lead) and shapes.is_number(step.right))
        is_case = (is_case or step.statement.role == "conclusion") and not is_asserted
        fact = self._define(chain, relation, "case" if is_case else "named" if named else "plain")
        is_settled = fact and is_new and not learning.has_standard_meaning(step.left)
        return self._definition(relation, step, fact) if is_settled else step

    def _is_only_claimed(self, statement: Statement, name: str) -> bool:
        """A theorem's display may also introduce a name: "The function ... is convex"."""
        is_about_it = cues.concludes(statement.before) or self.knowledge.was_mentioned(name)
        is_claimed = statement.role == "claimed" or (statement.role == "conclusion" and is_about_it)
        return is_claimed and not learning.has_standard_meaning(statement.left)

    def _define(
        self, chain: Chain, relation: Relation, strength: learning.Strength, k: int = 0
    ) -> Fact | None:
        if relation.sign not in EQUALS or (k and relation.sign in ("=", "\\equiv")):
            return None
        if relation.sign in (":=", "=:"):
            strength = "stated"
        name, body = chain.sides[k : k + 2][:: -1 if relation.sign == "=:" else 1]
        if k and relation.sign == ":=" and not shapes.head(name):
            name, body = body, name  # `... \triangleq S` at the end of a chain
        place = self.display.place.below(relation.line)
        fact = learning.define(self.knowledge, name, body, place, "display", strength)
        if fact and any(condition.is_case for condition in chain.conditions):
            fault = (
                f"the definition at {place} covers only one case; write it with \\begin{{cases}}"
            )
            self.knowledge.learn(fact := replace(fact, fault=fault))
        elif fact and (
            bounds := [c.text for c in chain.conditions if learning.local_bound(c.text, place)]
        ):
            self.knowledge.learn(fact := _restricted(fact, name, body, bounds))
        return fact

    def _definition(self, relation: Relation, step: Step, fact: Fact | None) -> Result:
        if step.statement.role == "step" and not (fact and fact.doubt):
            step.statement.role = "definition"
        text = f"{step.left} = {step.right}"
        claim = step.claim(text) if "\\sum" in text and _frees_a_bound_letter(text) else None
        remarks = lint.remarks((step.left, step.right), claim)
        details: dict[str, Any] = {"lint": remarks} if remarks else {}
        if fact and not fact.fault:
            return self._given(relation, step.text, "It is a definition.", **details)
        cause = f": {fact.fault.partition(': ')[2] or fact.fault}" if fact and fact.fault else "."
        reason = f"It is a definition that later steps cannot use{cause}"
        if not is_readable_definition(replace(step, sign="=")):
            details["unread"] = True
        return self._given(relation, step.text, reason, **details)

    def _formula(self, chain: Chain, antecedents: tuple[str, ...]) -> Step | Result:
        relation = Relation("", chain.line)
        if not self.header.expected and shapes.declaration(chain.text):
            return self._given(relation, chain.text, "It is a declaration.")
        if self.header.expected or shapes.may_relate(shapes.outside_brackets(chain.text)):
            step = self.step(chain, 0, antecedents)
            step.statement.step = step
            return step
        return self._given(relation, chain.text, "It states no relation.")

    def _learn_conditions(self, chains: list[Chain]) -> None:
        for chain in chains:
            for condition in list(chain.conditions):
                place = self.display.place.below(chain.line)
                name, sign, body = condition.text.replace(":=", "=").partition(" = ")
                if (
                    sign
                    and (condition.defines or ":=" in condition.text)
                    and not shapes.is_range(condition.text)
                ):
                    if learning.define(self.knowledge, name, body, place, "display", "named"):
                        chain.conditions.remove(condition)
                elif not condition.is_case:
                    learning.declare(self.knowledge, condition.text, place, "display", fixed=False)

    def _local(self, chain: Chain, statement: Statement | None = None) -> tuple[str, ...]:
        """Its conditions, without a bare "for all x", which is what a claim means anyway."""
        texts = (condition.text for condition in chain.conditions)
        written = (t for t in texts if "\\text" in t or not shapes.is_list_of_names(t))
        assumed = (d.argument for d in self._marks("assume", statement))
        return (*written, *(text for text in assumed if text != NOTHING_ELSE))

    def _marks(self, name: str, statement: Statement | None) -> list[Directive]:
        return [
            mark
            for mark in self.local
            if mark.name == name
            and (not statement or mark.row is None or mark.row in statement.rows)
        ]

    def _unless_skipped(self, item: Entry) -> Entry:
        if isinstance(item, Step) and (marks := self._marks("skip", item.statement)):
            return skipped(replace(item.header, expected=None), item.text, marks[0])
        return item

    def step(
        self,
        chain: Chain,
        k: int,
        antecedents: tuple[str, ...] = (),
        previous: Step | None = None,
        earlier: tuple[tuple[str, ...], ...] = (),
    ) -> Step:
        statement = self.statements[id(chain)][k]
        relation = chain.relations[k] if chain.relations else Relation("", chain.line)
        left, right, conditions = statement.left, statement.right, self._local(chain, statement)
        texts = (left, right, *conditions, *antecedents, *(t for line in earlier for t in line))
        slots = {bound.slot for bound in self.bounds}
        facts = [fact for fact in self.knowledge.about(*texts) if fact.slot not in slots]
        facts = [self._within_domain(fact, statement) if fact.domain else fact for fact in facts]
        premises = self._premises
        doubted = [fact for fact in facts if fact.doubt and learning.is_supposition(fact)]
        if doubted and not (self.header.expected or self.is_covered):
            # What may have been given up proves no unmarked step, though it spares it.
            facts = [replace(f, is_understood=False) if f in doubted else f for f in facts]
            premises = premises + [fact.text.replace(":=", "=") for fact in doubted]
        note = relation.note or (chain.arrow and chain.arrow.note)
        return Step(
            self._header(relation.line),
            left,
            relation.sign,
            right,
            (*facts, *self.bounds),
            conditions,
            antecedents,
            previous,
            premises,
            self._nearby,
            "It cites a reason that is not checked." if note else None,
            earlier=earlier,
            cases=tuple(c.text for c in chain.conditions if c.is_case),
            comment=self.comment,
            is_closed=self.knowledge.get((NOTHING_ELSE, "")) is not None
            or any(mark.argument == NOTHING_ELSE for mark in self._marks("assume", statement)),
            statement=statement,
        )

    def _within_domain(self, fact: Fact, statement: Statement) -> Fact:
        if fact.rival and (self.header.expected or self.is_covered):
            return fact  # it is checked with the partial definition too
        ours = restrictions(statement.spot, statement.conditions)
        if not leaves_domain(fact, statement.tree, ours):
            return fact
        return replace(fact, fault=f"the definition at {fact.place} covers only some values")

    def _header(self, line: int) -> Header:
        return replace(self.header, line=self.display.place.line + line)

    def _given(self, relation: Relation, statement: str, reason: str, **details: Any) -> Result:
        header = replace(self._header(relation.line), expected=None)
        return Result(header, "given", statement=statement, reason=reason, details=details)

    def _numbered(self, items: list[Entry]) -> list[Entry]:
        if len(items) == 1:
            return items
        return [_renamed(item, f"{self.header.id}/{k}") for k, item in enumerate(items, 1)]


def skipped(header: Header, statement: str, skip: Directive) -> Result:
    reason = f"skipped: {skip.argument}" if skip.argument else "skipped"
    return Result(header, "open", statement=statement, reason=reason, details={"skipped": True})


@stored
def _frees_a_bound_letter(text: str) -> bool:
    """Whether a letter may be used outside its sum. To be sure, the formula must be read."""
    tree = parse(text).tree
    return any(not free_symbols(tree).isdisjoint(bound_names(node)) for node in tree.walk())


def _header_of(item: Entry) -> Header:
    return item.result.header if isinstance(item, Stated) else item.header


def _renamed(item: Entry, id: str) -> Entry:
    if isinstance(item, Stated):
        step = replace(item.step, header=replace(item.step.header, id=id))
        return Stated(step, replace(item.result, header=replace(item.result.header, id=id)))
    return replace(item, header=replace(item.header, id=id))


def _is_worth_checking(statement: Statement) -> bool:
    """A relation in a sentence mostly names a value or a bound, unless it is part of a chain."""
    if statement.role not in ("step", "mention") or statement.sign in DECLARING:
        return False
    sides = (statement.left, statement.right)
    if not all(sides) or any(map(shapes.is_lone, sides)) or all(map(shapes.is_number, sides)):
        return False
    is_arithmetic = not statement.symbols
    return is_arithmetic or len(statement.chain) > 1 or not any(map(shapes.is_number, sides))


def _restricted(fact: Fact, name: str, body: str, bounds: list[str]) -> Fact:
    """A function that is defined on part of the line says nothing about the rest."""
    stem, arguments = shapes.head(name) or ("", [])
    parameters = {*map(shapes.identity, arguments), *learning.indices(stem)}
    fact = replace(fact, text=", ".join((fact.text, *bounds)))
    domain = [bound for bound in bounds if parameters & shapes.mentioned(bound)]
    if fact.doubt or not domain:
        return fact
    partial = rf"{name} := \begin{{cases}} {body} & {', '.join(domain)} \end{{cases}}"
    doubt = f"The definition at {fact.place} holds only for ${', '.join(domain)}$."
    return replace(fact, doubt=doubt, rival=replace(fact, text=", ".join((partial, *bounds))))


def _with_lint(item: Entry, remark: str) -> Entry:
    if isinstance(item, Stated):
        details = item.result.details | {"lint": [remark]}
        return Stated(item.step, replace(item.result, details=details))
    if isinstance(item, Step):
        return replace(item, lint=(remark,))
    return replace(item, details=item.details | {"lint": [remark]})
