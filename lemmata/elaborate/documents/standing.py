"""Whether a formula of the text may serve as a premise at another place.

| how the text puts it forward              | it holds                                       |
|---|---|
| denied, asked, quoted, as one of two      | nowhere                                        |
| with words that were not understood       | while the argument runs on from it             |
| plainly, after words that open a setting  | until the text may turn to another             |
| plainly                                   | in its section, until its name is used afresh  |
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ...core import Premise, Term
from ...core.recall import asked, stored
from ...syntax.documents import shapes
from ...syntax.documents.prose import DISPLAY, Spot
from ...syntax.formulas.trees import parse
from . import constructions as grammar
from .cases import leaves_domain
from .facts import Fact
from .mentions import mentions_of
from .passages import Passage, Text, text_of
from .roles import EQUALS
from .statements import Block, Outline, Statement
from .vocabulary import unread_words, words, words_of

_SETTING_REACH = 12
"""How many sentences before a premise may open its setting."""
_FAR = 6
"""In sentences."""
_SETUP = words(
    """notation notations preliminaries background setup setting definitions introduction problem
    formulation assumptions conventions model method methods algorithm framework results"""
)
_SEQUEL = words("proof proofs appendix analysis derivation derivations details convergence")
_FOR_ALL = re.compile(r"(?i)\b(?:all|any|every|each|arbitrary)\b[\w\s-]{0,25}(?:\$\W*(?:and )?)*$")
_SINGLING = re.compile(
    r"(?i)\b(?:let|exists?|there is|some|choose|pick|as|at|for|since|if|when"
    r"|suppose)\b[\w\s-]{0,30}\0"
    r"|\0 (?:be|is|denotes?)\b"
)
_AFRESH = re.compile(
    r"\b(?:let(?:ting)?|any|every|each|arbitrary|picks?|chooses?|takes?|treats?|new|another|with"
    r"|has|redefine\w*|reuse\w*)\b(?:(?!\b(?:of|to)\b)[\w\s-]){0,20}$"
)


class _Premise(NamedTuple):
    spot: Spot
    name: str
    """What it defines or bounds, or else its left side."""
    kind: Literal["naming", "value", "bound", "relation"]
    """`:=` or "define"; another formula for a name; a bound or a property; anything else."""
    is_cited: bool
    is_concluded: bool = False


@asked
def source_of(premise: Premise, step: Statement) -> Statement | None:
    stated = (s for s in step.outline.statements if s.place.line == premise.place.line)
    return next((s for s in stated if Premise(s.place, s.text) == premise), None)


@asked
def doubt_of_statement(premise: Statement, step: Statement) -> str | None:
    """Why it may not hold at the step."""
    if premise.is_given or premise.chain is step.chain:
        return None
    first = premise.chain[0]
    is_value = first.sign in EQUALS and shapes.is_lone(first.left)
    is_naming = first.sign == ":=" or (is_value and _names(first.spot, first.left))
    kind: Any = "naming" if is_naming else "value" if is_value else "relation"
    return _doubt(
        _Premise(first.spot, first.left, kind, premise in step.cited(), first.role == "conclusion"),
        step,
    )


@asked
def doubt_of_fact(fact: Fact, step: Statement) -> str | None:
    if not fact.spot:
        return None
    if _is_one_point(fact, fact.spot, step):
        return "it may hold only at its own point or index"
    is_cited = any(other.spot == fact.spot for other in step.cited())
    is_naming = fact.is_stated or fact.slot[0] == "law" or _names(fact.spot, fact.name)
    kind: Any = "bound" if fact.slot[0] == "bound" else "naming" if is_naming else "value"
    return _doubt(
        _Premise(fact.spot, fact.name or fact.slot[1].partition(":")[0], kind, is_cited), step
    )


def _is_one_point(fact: Fact, spot: Spot, step: Statement) -> bool:
    """Whether the step uses a definition at other arguments than those that it may be about."""
    if not (fact.name and fact.head.args) or _names(spot, fact.name):
        return False
    single = _particular(spot, step.outline)
    is_pinned = single is None or not single.isdisjoint(Term("tuple", fact.head.args[1:]).free)
    return is_pinned and leaves_domain(fact, step.tree, {})


@asked
@lru_cache(maxsize=1024)
def particular_in(premise: Statement) -> frozenset[str] | None:
    """The letters that may be one value in it, and not any; None if all of them may be."""
    return _particular(premise.spot, premise.outline)


def _particular(premise: Spot, outline: Outline) -> frozenset[str] | None:
    opening = grammar.lead_of(premise).partition(",")[0]
    if grammar.force_of(premise) == "qualified" and unread_words(opening):
        return None
    text = text_of(outline)
    own = text.of(premise)
    near = text.passages[max(own.number - 1, 0) : own.number + 1] if own else []
    return frozenset(
        name
        for passage in near
        for formula, spot in (passage.spots if passage.unread else ())
        for name in _subject(formula)
        if _singles_out(spot.before, spot.after)
    )


@stored
def _singles_out(before: str, after: str) -> bool:
    return not _FOR_ALL.search(before) and _SINGLING.search(f"{before}\0{after}") is not None


@stored
def _subject(formula: str) -> list[str]:
    tree = parse(formula).tree
    is_member = tree.op == "in" or (tree.op in ("eq", "define") and "arg" in formula)
    subject = tree.args[0] if is_member else tree
    return [subject.value] if subject.op == "sym" else []


def _names(spot: Spot, name: str) -> bool:
    """A verb says so, or the name is too particular to be used again for something else."""
    is_particular = re.search(r"\\(?:wide)?(?:hat|bar|tilde)|\\text|\\mathrm\{\w\w|\\mathcal", name)
    return bool(
        is_particular or re.search(r"(?i)\b(?:define|denote|where)|定义|其中|记", spot.before)
    )


def _doubt(premise: _Premise, step: Statement) -> str | None:
    text = text_of(step.outline)
    source, target = text.of(premise.spot), text.of(step.spot)
    if premise.spot == step.spot or not (source and target):
        return None
    force = grammar.force_of(premise.spot)
    if force == "withheld" or grammar.is_altered(premise.spot):
        return "the text does not put it forward as true as it stands"
    after = text.passages[source.number + 1 : source.number + 2 + bool(premise.spot.sequel)]
    is_stipulated = premise.kind == "naming"  # a name cannot be wrong
    if not is_stipulated and (back := next((p for p in after if _retracts(p, target)), None)):
        return f"{back.shown} may take it back"
    if premise.is_cited or _is_hypothesis(source.block, step.block):
        return None
    if not _reaches(source.block, step.block, premise):
        return "it belongs to another part of the document"
    if source.number > target.number:
        is_explaining = source.number == target.number + 1 or force in ("asserted", "described")
        return None if is_explaining else "it is said later, in another setting"
    passages = text.passages[source.number : target.number + 1]
    between = list(_between(premise.spot, step.spot, passages))
    is_loose = force == "reported" or (force == "described" and premise.kind == "relation")
    is_case = force == "qualified" and (
        premise.kind in ("bound", "relation") or grammar.opens(source.sentence) == "condition"
    )
    is_loose |= force == "qualified"
    if len(between) > _FAR and not (is_case and grammar.opens(source.sentence) == "condition"):
        return _from_afar(premise, between, text)
    if is_case or (is_loose and premise.kind in ("relation", "bound")):
        return _while_it_runs_on(source, between, is_strict=premise.kind == "relation")
    is_formula = premise.kind == "naming" or not _is_one_letter(premise.name)
    if is_loose and not is_formula and not _is_drawn_on(between):
        return f"{source.shown} may only report it"
    setting = source if is_loose else _setting_of(source, premise.spot, text)
    return _until_a_turn(premise, setting, between, text)


def _from_afar(premise: _Premise, between: list[tuple[Passage, str]], text: Text) -> str | None:
    """Any long stretch of a paper has words that might be a turn, so only plain ones count: a new
    heading after that of the premise, and a contrast where the step is."""
    source = between[0][0]
    setting = _setting_of(source, premise.spot, text)
    is_headed = setting is not None and setting.sentence.is_heading
    is_narrowed = setting is not None and _is_a_case(setting)
    for k, (passage, said) in enumerate(between[1:], 2):
        is_last = k >= len(between) - 1
        is_turn = is_narrowed and is_last and grammar.contrasts(said)
        is_lifted = premise.kind == "bound" and is_last and grammar.speaks_of_premises(said)
        if is_turn or is_lifted or (is_headed and passage.sentence.is_heading):
            return f"its setting may end at {passage.shown}"
        if _is_renewed(passage, len(said), premise.name, text):
            return f"{passage.shown} may use its name afresh"
    return None


def _until_a_turn(
    premise: _Premise, setting: Passage | None, between: list[tuple[Passage, str]], text: Text
) -> str | None:
    source, target = between[0][0], between[-1][0]
    for passage, said in between[1:]:
        if _ends(passage, said, source, setting, premise):
            return f"its setting may end at {passage.shown}"
        if _is_renewed(passage, len(said), premise.name, text):
            return f"{passage.shown} may use its name afresh"
    if setting and source.block.section != target.block.section and _is_a_case(setting):
        return f"it may hold only in the setting of {setting.shown}"
    return None


def _is_drawn_on(between: list[tuple[Passage, str]]) -> bool:
    """Whether the step is in its sentence, or words such as "hence" lead from it to the step."""
    last = between[-1][1]
    is_same = len(between) == 1 or (len(between) == 2 and _trails(last) and not unread_words(last))
    return is_same or any(grammar.infers(said) for _, said in between)


def _is_one_letter(name: str) -> bool:
    """It is sooner used again than a function or the members of a sequence are."""
    return not re.search("[(_^]", name)


def _is_a_case(setting: Passage) -> bool:
    is_announced = not setting.sentence.formulas and grammar.announces(setting.sentence.text)
    return is_announced or grammar.opens(setting.sentence) == "condition"


def _retracts(passage: Passage, target: Passage) -> bool:
    return passage.number <= target.number and grammar.retracts(passage.sentence.text)


def _is_hypothesis(source: Block, target: Block) -> bool:
    """Of the theorem that the step is in or proves, or of the whole document."""
    is_own = source.kind == "theorem" and any(source in (b, b.proves) for b in target.lineage)
    return is_own or source.kind == "assumption"


def _reaches(source: Block, target: Block, premise: _Premise) -> bool:
    """An example, a remark and a proof keep what they say; so does a section on another matter."""
    lineage = [b for block in target.lineage for b in (block, *_lineage(block.proves))]
    if (own := source.within("example", "exercise", "remark")) and own not in lineage:
        return False
    if (own := source.within("proof")) and own not in lineage and not target.within("proof"):
        return False
    own = source.within("theorem")
    if (
        own
        and own.proofs
        and own not in lineage
        and not (premise.is_concluded or premise.kind == "naming")
    ):
        return False
    section = source.within("section")
    if premise.kind == "bound" and section and section.parent and unread_words(section.title):
        below = lineage[: lineage.index(section)] if section in lineage else []
        if any(b.kind == "section" and not b.proves and unread_words(b.title) for b in below):
            return False
    is_particular = premise.kind == "naming" and re.search(r"[_{(]", premise.name)
    if section is None or section in lineage or is_particular:
        return True
    if source.within("proof"):
        return False
    ours = {word for block in target.lineage for word in words_of(block.title)}
    is_argument = target.within("theorem", "proof") or ours & _SEQUEL
    return bool(is_argument or sets_up(source) or source.kind in ("definition", "algorithm"))


def sets_up(block: Block) -> bool:
    """Whether a title above it says that it fixes notation for the rest."""
    return any(_SETUP.intersection(words_of(each.title)) for each in block.lineage[:-1])


def _lineage(block: Block | None) -> list[Block]:
    return block.lineage if block else []


def _between(start: Spot, end: Spot, passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    """Each with those of its words that stand between the two formulas."""
    for passage in passages:
        sentence = passage.sentence
        first = start.offset + 1 if sentence is start.sentence else 0
        yield passage, sentence.text[first : end.offset if sentence is end.sentence else None]


def _while_it_runs_on(
    source: Passage, between: list[tuple[Passage, str]], *, is_strict: bool
) -> str | None:
    for passage, said in between:
        is_own = passage is source or (passage.number == source.number + 1 and _trails(said))
        is_elsewhere = not is_own and (
            passage.block not in (*source.block.lineage, *source.block.proofs)
            or (passage.sentence.paragraph != source.sentence.paragraph and unread_words(said))
            or grammar.opens(passage.sentence, len(said))
            or _is_remark(passage, said)
            or (is_strict and not passage.sentence.formulas and not grammar.runs_on(said))
        )
        if is_elsewhere or grammar.contrasts(said, faintly=True):
            return f"it is said with a reservation, and {passage.shown} may leave its setting"
    if _is_drawn_on(between):
        return None
    return f"{source.shown} says it with a reservation that was not understood"


def _trails(said: str) -> bool:
    return re.match(r"§[\s,]*[a-z]", said) is not None


def _setting_of(source: Passage, premise: Spot, text: Text) -> Passage | None:
    """The last sentence up to it that may open a setting, in its paragraph or as a heading."""
    for passage in reversed(
        text.passages[max(source.number - _SETTING_REACH, 0) : source.number + 1]
    ):
        sentence = passage.sentence
        if passage.block.section != source.block.section and sentence.formulas:
            break
        is_near = sentence.paragraph == source.sentence.paragraph or sentence.is_heading
        is_near |= not sentence.formulas and sentence.paragraph + 1 == source.sentence.paragraph
        end = premise.offset if passage is source else None
        opener = grammar.opens(sentence, end) if is_near else None
        if opener and (opener != "condition" or not passage.is_consumed):
            return passage
    return None


def _is_item(passage: Passage) -> bool:
    return grammar.opens(passage.sentence) == "heading"


def _ends(
    passage: Passage, said: str, source: Passage, setting: Passage | None, premise: _Premise
) -> bool:
    is_item = _is_item(passage)
    if not unread_words(said) and not (is_item and setting):
        return False
    if re.search(r"\b(?:letters|symbols|notation|rename\w*|relabel\w*)\b", said):
        return re.search(r"(?i)\b(?:same|keep|re-?us|renam|relabel|abus)", said) is not None
    if premise.kind in ("bound", "relation") and grammar.speaks_of_premises(said):
        return True
    if (
        premise.kind == "relation"
        and _is_remark(passage, said)
        and passage.number < source.number + 3
    ):
        return True
    if not setting:
        is_general = {"general", "generally", "instead", "otherwise", "longer"} & {
            *words_of(said)
        } or (said.lstrip().lower().startswith("after") and grammar.contrasts(said))
        return bool(is_general) and passage.sentence.paragraph <= source.sentence.paragraph + 1
    ours, theirs = grammar.opens(setting.sentence), grammar.opens(passage.sentence, len(said))
    is_next_item = theirs == "heading" and (ours == theirs or premise.kind == "bound")
    if is_next_item or passage.sentence.is_heading or grammar.contrasts(said):
        return True
    if (
        premise.kind == "naming"
        and ours != "heading"
        and setting.sentence.formulas
        and setting is not source
    ):
        return False  # a name outlives the step of the argument that it was made for
    if ours == "condition":
        is_alike = passage.keys & setting.keys or not (passage.keys and setting.keys)
        return theirs == ours and bool(is_alike)
    is_narrative = premise.kind == "bound" or (
        setting is source
        and _is_one_letter(premise.name)
        and (premise.kind == "naming" or grammar.force_of(premise.spot) == "reported")
    )
    is_narrative |= premise.kind != "naming" and ours == "heading"
    is_turn = theirs == "setting" and (
        setting is source or not setting.sentence.formulas or premise.kind != "value"
    )
    return is_turn or (is_narrative and _is_remark(passage, said))


def _is_remark(passage: Passage, said: str) -> bool:
    """A sentence without a formula that neither explains the last one nor leads to the next."""
    following = passage.sentence.following
    is_lead = following and following.text.startswith(DISPLAY)
    if passage.sentence.formulas or is_lead or not unread_words(said):
        return False
    return not (grammar.comments(said) or grammar.runs_on(said))


def _is_renewed(passage: Passage, end: int, name: str, text: Text) -> bool:
    """Words that were not understood introduce the bare name, or say what it now is."""
    bare = shapes.compact((shapes.head(name) or (name,))[0])
    mentions = mentions_of(text).get(bare, ())
    if any(m.passage is passage and m.spot.offset < end and m.is_changed for m in mentions):
        return True
    return bool(passage.unread) and any(
        _AFRESH.search(spot.before.lower()) or re.match(r"\s*(?:is |will )?now\b", spot.after)
        for formula, spot in passage.spots
        if spot.offset < end and bare in shapes.listed(shapes.compact(formula))
    )
