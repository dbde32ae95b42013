"""What is known at a point of a document: assumptions, declarations and definitions, by scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Literal

from ...core import Place, Term, UsageError
from ...core.recall import stored
from ...core.records import record
from ...core.types import Declaration
from ...syntax.documents.prose import Spot
from ...syntax.documents.shapes import keys
from ...syntax.formulas.trees import parse, parse_conditions
from ..formulas import Scope
from ..scenarios import names_a_class

MAX_FACTS = 300
"""How many facts one step may depend on."""

EVERY_STEP = ""
"""The subject of a limit, which bears on every remainder, even on one without its variable."""

NOTHING_ELSE = "nothing else"
"""After `assume`: the words that were not understood have no bearing on the steps."""

Origin = Literal["comment", "display", "prose"]


@record
class Fact:
    text: str
    """LaTeX as `assume` takes it."""
    place: Place = field(hash=False)
    origin: Origin
    slot: tuple[str, str]
    """A kind and a name. A later fact in the same slot replaces this one."""
    subjects: frozenset[str]
    """The keys of the symbols that it says something about."""
    fault: str | None = None
    """Why it cannot be used. Nothing that depends on it may then be refuted."""
    doubt: str | None = None
    """Why it may not hold as it stands, and how to settle that."""
    rival: Fact | None = None
    """What holds in its place if it does not."""
    order: int = field(default=0, hash=False)
    declaration: Declaration | None = None
    """The type that words give a name, as in "a matrix $A$". Such a fact has no text."""
    is_understood: bool = True
    """False for a property in words, such as "compact", that has no meaning here, and for a
    doubtful bound beside an unmarked step."""

    domain: tuple[tuple[str, frozenset[Term]], ...] = ()
    """The conditions on the arguments and indices of a definition, by letter."""
    spot: Spot | None = field(default=None, compare=False, repr=False)
    """Where the text says it, unless a directive does."""

    name: str = ""
    """Of a definition, its left side."""
    body: str = ""
    """Of a definition, its right side; empty if the text only claims a formula for the name."""
    is_stated: bool = False
    """Of a definition, whether it is written with `:=`."""
    sources: frozenset[str] = frozenset()
    """Of a dependence, the symbols that its subject depends on."""

    @property
    def conditions(self) -> tuple[Term, ...]:
        """Its syntax trees, one for each condition that it lists."""
        return parse_conditions(self.text) if self.text else ()

    @property
    def head(self) -> Term:
        """The syntax tree of the name that it defines."""
        return parse(self.name).tree

    @property
    def is_assumed(self) -> bool:
        """Whether its text is among the assumptions of a step."""
        return self.is_understood and not self.fault and self.slot[0] not in ("densities", "kind")

    @property
    def any_fault(self) -> str | None:
        """Its own or its rival's. A failure counts only if neither has one."""
        return self.fault or (self.rival.fault if self.rival else None)


@dataclass(slots=True)
class _Frame:
    level: int | None
    """A section's level; None for a proof."""
    replaced: list[tuple[Fact | None, Fact | None]] = field(default_factory=list)
    mentioned: set[str] = field(default_factory=set)
    first_equation: int = 0


class Knowledge:
    """The facts in scope. Leaving a section or proof undoes what was learnt in it."""

    def __init__(self) -> None:
        self._frames = [_Frame(-1)]
        self._by_slot: dict[tuple[str, str], Fact] = {}
        self._by_key: dict[str, dict[tuple[str, str], Fact]] = defaultdict(dict)
        self._users: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._statement: list[Fact] = []
        self._is_in_statement = False
        self._log: list[Fact] = []
        self.spot: Spot | None = None
        """That of the formula that is being read."""
        self.equations: list[str] = []
        """Unmarked equations in scope. They can only spare a later step from being suspect."""
        self.cases: list[str] = []
        """Values such as `n = 1` that the prose has named since the last display."""

    def enter_section(self, level: int) -> None:
        self.cases.clear()
        while (current := self._frames[-1].level) is not None and current >= level:
            self._leave()
        self._frames.append(_Frame(level, first_equation=len(self.equations)))

    def enter_proof(self) -> None:
        self._frames.append(_Frame(None, first_equation=len(self.equations)))

    def leave_proof(self) -> None:
        if any(frame.level is None for frame in self._frames):
            while self._leave().level is not None:
                pass

    def _leave(self) -> _Frame:
        frame = self._frames.pop()
        for fact, earlier in reversed(frame.replaced):
            self._swap(fact, earlier)
        del self.equations[frame.first_equation :]
        return frame

    def _swap(self, old: Fact | None, new: Fact | None) -> None:
        if old:
            del self._by_slot[old.slot]
            for key in old.subjects:
                del self._by_key[key][old.slot]
            for key in _used_keys(old):
                self._users[key].discard(old.slot)
        if new:
            self._by_slot[new.slot] = new
            for key in new.subjects:
                self._by_key[key][new.slot] = new
            for key in _used_keys(new):
                self._users[key].add(new.slot)

    @property
    def learnt(self) -> int:
        """How many facts have been learnt so far."""
        return len(self._log)

    def since(self, learnt: int) -> list[Fact]:
        return self._log[learnt:]

    def concerning(self, subjects: frozenset[str]) -> list[Fact]:
        return [fact for key in sorted(subjects) for fact in self._by_key.get(key, {}).values()]

    def learn(self, fact: Fact) -> None:
        spot = fact.spot or (None if fact.origin == "comment" or fact.order else self.spot)
        fact, earlier = replace(fact, order=self.learnt + 1, spot=spot), self.get(fact.slot)
        self._log.append(fact)
        self._frames[-1].replaced.append((fact, earlier))
        self._swap(earlier, fact)
        if self._is_in_statement:
            self._statement.append(fact)

    def forget(self, slot: tuple[str, str]) -> None:
        if earlier := self.get(slot):
            self._frames[-1].replaced.append((None, earlier))
            self._swap(earlier, None)

    def leave_statement(self) -> None:
        """What a theorem or an example said of its letters need not hold in the next one."""
        for fact in self._suppositions():
            self.forget(fact.slot)
        for fact in self._statement:
            is_current = self.get(fact.slot) is fact and fact.origin != "comment"
            if is_current and fact.slot[0] in ("definition", "kind"):
                doubt = f"If the definition at {fact.place} holds here too, repeat it in `assume`."
                self.question(fact, doubt)
        self._statement = []
        self._is_in_statement = False

    def enter_statement(self) -> None:
        self.leave_statement()
        self._is_in_statement = True

    def close_statement(self) -> list[Fact]:
        """Returns its facts. They last until the next one, since the text may go on to prove it."""
        self._is_in_statement = False
        return self._statement

    def resume_statement(self, facts: list[Fact]) -> None:
        """In the proof of an earlier theorem, its facts hold, and not those of the latest."""
        if facts is not self._statement:
            for fact in self._suppositions():
                self.forget(fact.slot)
        for fact in facts:
            if self.get(fact.slot) is not fact:
                self.learn(fact)

    def question_statement(self) -> None:
        """Once it is proved, the text may or may not go on under its hypotheses."""
        for fact in self._suppositions():
            doubt = f"If the hypothesis at {fact.place} holds here too, repeat it in `assume`."
            self.question(fact, doubt)

    def _suppositions(self) -> list[Fact]:
        return [
            current
            for fact in self._statement
            if (current := self.get(fact.slot)) and current.order == fact.order
            if fact.origin != "comment" and fact.slot[0] in ("bound", "law")
        ]

    def question(self, fact: Fact, doubt: str, rival: Fact | None = None) -> None:
        questioned = replace(fact, doubt=fact.doubt or doubt, rival=rival or fact.rival)
        self._frames[-1].replaced.append((questioned, fact))
        self._swap(fact, questioned)

    def definitions_using(self, subjects: frozenset[str]) -> list[Fact]:
        users = {slot for key in subjects for slot in self._users.get(key, ())}
        return [fact for slot in sorted(users) if (fact := self.get(slot))]

    def get(self, slot: tuple[str, str]) -> Fact | None:
        return self._by_slot.get(slot)

    def mention(self, names: Iterable[str]) -> None:
        self._frames[-1].mentioned.update(names)

    def was_mentioned(self, name: str) -> bool:
        return any(name in frame.mentioned for frame in self._frames)

    def about(self, *texts: str) -> tuple[Fact, ...]:
        """The facts that the texts depend on, directly or not, in the order they were learnt."""
        waiting = [EVERY_STEP, *sorted(frozenset().union(*map(keys, texts)))]
        seen = set(waiting)
        found: dict[tuple[str, str], Fact] = {}
        for key in waiting:  # grows as facts bring further symbols
            # `a_{ij}` may be an entry of `A`.
            cased = (self._by_key.get(spelling, {}) for spelling in (key, key.upper()))
            for slot, fact in chain.from_iterable(facts.items() for facts in cased):
                if slot not in found:
                    found[slot] = fact
                    further = keys(fact.text) | keys(fact.rival.text if fact.rival else "")
                    waiting += sorted(further - seen)
                    seen |= further
                if len(found) > MAX_FACTS:
                    fault = f"it rests on more than the limit of {MAX_FACTS} facts"
                    return (replace(fact, fault=fault, subjects=frozenset(seen)),)
        return tuple(sorted(found.values(), key=lambda fact: fact.order))


def _used_keys(fact: Fact) -> frozenset[str]:
    is_live = fact.slot[0] == "definition" and not fact.any_fault
    return keys(fact.body) if is_live else frozenset()


def scope_of(facts: Iterable[Fact], shapes: Iterable[str] = ()) -> Scope:
    return scope_under((*shapes, *assumed_in(facts)))


def assumed_in(facts: Iterable[Fact]) -> tuple[str, ...]:
    return tuple(fact.text for fact in facts if fact.is_assumed)


@lru_cache(maxsize=2048)
def scope_under(texts: tuple[str, ...]) -> Scope:
    return scope_under(texts[:-1]).assume(texts[-1]) if texts else Scope()


@lru_cache(maxsize=2048)
@stored
def is_understood(assumption: str) -> bool:
    """Of what prose says. A word as loose as "bounded" is not left for a scenario to read."""
    try:
        return not Scope().assume(assumption).asides or names_a_class(assumption)
    except UsageError:
        return False


@lru_cache(maxsize=2048)
@stored
def is_aside(assumption: str) -> bool:
    """Whether only a scenario can read it."""
    try:
        return bool(Scope().assume(assumption).asides)
    except UsageError:
        return False
