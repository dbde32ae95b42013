"""When a step that fails is not held against its author."""

from __future__ import annotations

import re
from dataclasses import replace

from ..core import Result
from ..core.recall import asked
from ..elaborate.documents import cues
from ..elaborate.documents.statements import Outline
from ..elaborate.documents.steps import Step
from ..syntax.documents.prose import Sentence

_SENTENCES_BACK = 6

# The one table of words that excuse a step.
_WARNING = re.compile(
    r"\b(?:mistakes?|errors? (?:is|would be) to|wrongly|incorrect(?:ly)?|erroneous(?:ly)?|fallac\w+"
    r"|not\W{0,3} (?:true|correct|the case)|tempt(?:ed|ing)|absurd\w*|nonsens\w+|bogus)\b|错误",
    re.IGNORECASE,
)
_REFUTING = re.compile(
    r"^[^.]{0,30}\b(?:is|are) (?:\w+ )?(?:false|wrong|incorrect|absurd|impossible|not true)\b"
    r"|^\W*(?:which is )?a contradiction",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"\b(?:find|determine|for (?:which|what)|true or false|is it true|solve)\b"
    r"(?:(?!\b(?:that|we|gives|yields)\b).)*$",
    re.IGNORECASE | re.DOTALL,
)
_OTHER_ALGEBRA = re.compile(
    r"\b(?:per ?cent(?:age)?|in (?:degrees|binary|octal|hex\w*|base)|modulo|modular|anti-?commut\w+"
    r"|(?:cross|wedge|exterior|vector) product|quaternions?|grassmann|fermionic|pauli|clifford"
    r"|tropical|boolean|(?:integer|floor) division|\d+-bit|floating.point|overflows?|truncates"
    r"|characteristic (?:\d|two)|finite field)\b|\\mathbb\{?[ZF]\}?(?:_|/)|\bGF\(",
    re.IGNORECASE,
)
_VARYING = re.compile(
    r"\b(?:instead|alternativ|similar|likewise|analog|modif|varia[nt]|version|other|another|case"
    r"|whereas|while|contrast|replac|correct|example|(?:new|now|if|when|or|but)\b)",
    re.IGNORECASE,
)
_SKEW = re.compile(r"skew|anti-?symm|cross.product|angular velocit|symplectic|Lie algebra", re.I)
_RECALLING = re.compile(r"\b(?:recall|remember|restat|repeat|as before|once more)|回顾", re.I)
_REARRANGING = re.compile(r"\b(?:rearrang|solving|dividing|multiplying|collecting)|移项", re.I)
_COMPUTING = re.compile(r"\b(?:work|compute|calculate|arithmetic)\w* (?:is )?(?:in|over|mod)", re.I)


def is_variant(lead: str) -> bool:
    """Whether a formula after these words may differ on purpose from an earlier one."""
    return _VARYING.search(lead) is not None


def is_recalling(lead: str) -> bool:
    return _RECALLING.search(lead) is not None


def is_rearranging(lead: str) -> bool:
    """Without these words, a relation that lacks a letter of the last may be another result."""
    return _REARRANGING.search(lead) is not None


@asked
def knows_skew(outline: Outline) -> bool:
    """Whether the document speaks of matrices that a transpose turns into their negatives."""
    own = (statement.spot.sentence for statement in outline.statements)
    near = (s for sentence in own for s in (sentence.preceding, sentence, sentence.following))
    return any(sentence and _SKEW.search(sentence.text) for sentence in near)


def is_deliberate(step: Step) -> bool:
    statement = step.statement
    words = _words_before(statement.spot.sentence, statement.before)
    return bool(_WARNING.search(words) or _REFUTING.search(statement.after))


def excuse(step: Step) -> str | None:
    """Why the author may not mean it as an identity. Words are asked only where no chain tells."""
    statement = step.statement
    is_opening = statement.chain[0] is statement
    words = _words_before(statement.spot.sentence, statement.before)
    if is_deliberate(step):
        return "The text gives it as a mistake."
    if _OTHER_ALGEBRA.search(f"{words} {_paragraph(statement.spot.sentence)}"):
        return "The text has units, or an arithmetic of its own."
    if statement.chain[1:] and not is_opening:
        return None
    if statement.role in ("assumption", "hypothesis", "case") or (
        _ASKING.search(words) and "we find" not in words.lower()
    ):
        return "The text gives it as a hypothesis or a question."
    return step.excuse if step.excuse and not statement.reason else None


def spared(step: Step, result: Result) -> Result:
    if result.verdict != "suspect" or not (reason := excuse(step)):
        return result
    details = {key: value for key, value in result.details.items() if key == "lint"}
    return replace(step.result("open", f"It is no identity. {reason}"), details=details)


def _words_before(sentence: Sentence, lead: str) -> str:
    """Its sentence so far, over the displays that interrupt it."""
    for _ in range(_SENTENCES_BACK):
        if not (cues.explains_display(sentence.text) and sentence.preceding):
            break
        sentence = sentence.preceding
        lead = f"{sentence.text} {lead}"
    return lead


@asked
def _paragraph(sentence: Sentence) -> str:
    """The sentences before it in its paragraph that set how to compute, with their formulas."""
    found, earlier = [], sentence
    for _ in range(_SENTENCES_BACK):
        if cues.is_throughout(earlier.text) or _COMPUTING.search(earlier.text):
            found += [earlier.text, *earlier.formulas.values()]
        if not earlier.preceding:
            break
        earlier = earlier.preceding
    return " ".join(found)
