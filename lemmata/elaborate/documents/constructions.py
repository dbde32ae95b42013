"""The ways in which a sentence asserts a formula. One that is built in any other way does not.

English has few function words and few shapes of clause, so those that assert can be listed. Nouns
are free wherever they can only name a thing or a reason.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from ...core.recall import stored
from ...syntax.documents.prose import DISPLAY, Sentence, Spot
from .vocabulary import INFERRING, unread_words, words, words_of

Force = Literal["asserted", "described", "reported", "qualified", "withheld"]
"""It holds; a noun is said to be it; it follows a verb that is not known to assert; it holds in
some setting that was not understood; or it is not put forward as true."""

Opener = Literal["heading", "condition", "setting"]

_SENTENCES_BACK = 8
_WITHHOLDING = words(
    """not no never nor neither cannot either whether would might could were had hope hopes wish
    want wants false wrong wrongly incorrect incorrectly erroneous erroneously mistake mistaken
    mistakenly tempting tempted conjecture conjectured conjectures guess approximately roughly"""
)
_SCOPING = words(
    """if when whenever while whereas until unless except provided assuming supposing once near
    under within inside outside during beyond before only sometimes often usually typically
    eventually locally asymptotically case cases example instance e.g say otherwise else or whp some
    exists exist induction inductively setting evaluating"""
)
_CONTRASTING = words(
    """instead otherwise else whereas unlike contrast general generally longer remaining opposite
    conversely elsewhere reality afterwards"""
)
_FAINTLY_CONTRASTING = words(
    "other others another but however yet different arbitrary actual actually really subsequently"
)
_TAKING_BACK = words("withdrawn retracted should fails untrue")
_OPENING = words(
    """consider considering suppose begin begins start starts warm first case example special
    simplest toy temporarily turn turning move switch pass return returning restrict specialise
    specialize imagine pretend focus treat"""
)
_ADVERBS = (
    r"(?:(?:and|so|then|thus|hence|therefore|now|next|also|first|finally|further(?:more)?|moreover"
    r"|here|again|indeed|recall|similarly|likewise|firstly|secondly|lastly|fortunately|formally"
    r"|intuitively"
    r"|specifically|concretely|precisely|more"
    r"|clearly|simply|just|consequently|equivalently|additionally|respectively|explicitly|i\.e\.?"
    r"|namely|throughout|henceforth|as usual|as before|that is|in particular|in addition|can|will"
    r"|shall|must|may|immediately|easily|directly|already|wlog|without loss of generality|in turn"
    r"|in (?:this|the) (?:paper|section|chapter|work|sequel|following|note)|in what follows"
    r"|in other words|in fact|in our case|for simplicity|for (?:\w+ )?(?:convenience|conciseness"
    r"|brevity|short|clarity|ease of \w+))\b\W*)*"
)
_OUR_VERBS = (
    r"(?:have|get|got|obtain|find|see|know|deduce|conclude|note|notice|observe|recall|remember"
    r"|compute|calculate|derive|arrive|write|re-?write|express|expand|decompose|bound|apply|combine"
    r"|substitute|define|denote|let|set|put|introduce|abbreviate|call|assume|suppose|fix|take"
    r"|choose"
    r"|pick|consider|model|update|minimi[sz]e|maximi[sz]e|use the|uses the|can show|showed|shown"
    r"|proved|simplify|verify|check|given)(?:e?d|s)?"
)
_ITS_VERBS = (
    r"(?:is|are|be|equals?|satisf(?:y|ies)|obeys?|gives?|yields?|impl(?:y|ies)|becomes?|reads?"
    r"|iterates?|updates?|evolves?|follows?|holds?|shows?|tells? us|means?|leads? to|results? in"
    r"|reduces? to|simplif(?:y|ies) to|ha(?:s|ve)|takes? the form|ensures?|guarantees?|denotes?)"
)
_REASON = re.compile(
    rf"{_ADVERBS}(?:by|using|from|since|because|as(?! \$ (?!is|are|has))|due to|thanks to"
    r"|according to (?=(?:the )?(?:lemma|theorem|def|eq|prop|,|$))|owing to|after (?:some|a )"
    r"|in view of|in light of|via|to|in order to|where|with(?= \$| th[ie]|\W*$)|which|such that"
    r"|so that|together"
    r"|(?!according|letting|assuming|supposing|neglecting|ignoring|dropping|keeping|truncating"
    r"|setting"
    r"|working"
    r"|lineari[sz]ing|approximating|restricting|speciali[sz]ing|considering|during|following"
    r"|evaluating|discarding|omitting|retaining|pretending|treating)\w+ing)\b"
)
_CLAUSE = re.compile(rf"{_ADVERBS}(?:(?:we|one|you|let us|let's) {_ADVERBS})?{_OUR_VERBS}\b")
_PREDICATION = re.compile(
    rf"{_ADVERBS}(?!(?:in|on|at|for|near|with)\b)(?P<subject>.*?)\b{_ITS_VERBS}\b(?P<rest>.*)"
)
_NARROWING = re.compile(r"\b(?:in|on|at|for|near|along)\b(?! (?:all |any |every |each )?\$)(.*)")
_ASIDE = re.compile(r"\([^()]*\)|(?:^|,) ?(?:which|who|(?:al|even )?though|while|as|to)\b[^,]*,")
_ALTERING = re.compile(
    r"(?:modulo|mod|plus|minus|times|up to|except|in the \w+ paramet"
    r"|(?!(?:defin|call|denot|obtain|us|introduc|deriv|comput|describ|discuss|stat|mention|fix|need"
    r"|index|provid|observ|estimat|generat|sampl|prov|relat|associat|follow|bas|inde|requir|present"
    r"|parametri[sz]|parameteri[sz]|evaluat|appli|combin|measur|express|consider)ed)\w+ed)\b"
)
_KNOWN = re.compile(
    r"\b(?:known|easy|easily|clear|obvious|true|immediate|straightforward|standard|classical|fact"
    r"|evident|apparent|shown|proved|proven|seen|assumed|case|not(?:e|ed|ing)|see|show|check|verify"
    r"|recall|follows?|given|such|so)\b"
)
"""What makes "it is ... that" an assertion."""
_IDLE = re.compile(
    r"\bsetting(?= \$)|\b(?:the first\b|first(?=,))(?! (?:case|example|model))"
    r"|\bsome (?:\w+ )?(?:algebra|calculations?|constant)"
    r"|\bprobability (?:density|distribution|path|measure)|\(or [^()]*\)|\bin turn\b"
)
_CHINESE = re.compile("[\u4e00-\u9fff]")
_CHINESE_HEDGE = re.compile("[若当不或]|如果|假如|近似|例如|情[形况]")
_TRAILING = re.compile(r"§[\s,，]*(?:[a-z]|其中|这里|$)")
_APPOSED = re.compile(
    rf"\W*(?:$|{_ADVERBS}(?:where|which|with|be|denotes?|is|are|as|since|because|by|such that|so"
    r"|then|we|let|and|\$|for (?:all|any|every|each)|to be|gives|yields|implies|leads)(?!\w))"
)


def lead_of(spot: Spot) -> str:
    """Its sentence so far, over the displays that interrupt it. A "where" starts afresh."""
    sentence, lead = spot.sentence, spot.sentence.text[: spot.offset]
    for _ in range(_SENTENCES_BACK):
        is_list = re.match(r"§[\s,]*(?:and|or|as well as)?[\s,]*$", lead)
        if not (is_list and sentence.preceding and _TRAILING.match(lead)):
            break
        sentence = sentence.preceding
        lead = f"{sentence.text} {lead[1:]}"
    return lead


def trail_of(spot: Spot) -> str:
    """The rest of its sentence."""
    if not spot.sequel:
        return spot.after
    return spot.after if _TRAILING.match(spot.sequel.text) else ""


@lru_cache(maxsize=4096)
def force_of(spot: Spot) -> Force:
    if spot.is_aside or spot.sentence.is_question:
        return "withheld"
    return _force(lead_of(spot), trail_of(spot), bool(spot.sequel and spot.sequel.is_question))


@stored
def _force(lead: str, trail: str, ends_as_question: bool) -> Force:
    lead, trail = _plain(lead), _plain(trail)
    near = re.split(r"\b(?:where|so|then|since|because|and|we|which (?!is|does))\b", trail)[0]
    own = re.split(r"\b(?:but|so|instead|since|because|where|then|thus|hence)\b", lead)[-1]
    own = _ASIDE.sub(" ", own)
    is_quoted = lead.count("``") + lead.count("“") > lead.count("''") + lead.count("”")
    is_quoted |= lead.count('"') % 2 + lead.count("~~") % 2 > 0 or "[^" in lead
    if (ends_as_question and trail) or is_quoted or near.startswith("or"):
        return "withheld"
    if (held := re.search(r"\bit (?:is|was) (.*) that\W*$", own)) and not _KNOWN.search(held[1]):
        return "withheld"
    if _is_withheld(own) or (_is_withheld(near) and not near.startswith(("be ", "for "))):
        return "withheld"
    is_scoped = _has_condition(near) or _NARROWING.match(near)
    is_trailed = unread_words(near) and (is_scoped or not _APPOSED.match(near))
    if (is_scoped and is_trailed) or _is_scoped(lead):
        return "qualified"
    if not _asserts(lead) or is_trailed:
        return "reported"
    is_ours = _CHINESE.search(lead) or all(map(_is_ours, _chunks(lead)))
    return "asserted" if is_ours else "described"


def is_altered(spot: Spot) -> bool:
    """Whether the words after it change the formula itself, as "clipped at one" does."""
    return _ALTERING.match(_plain(trail_of(spot))) is not None


def _is_scoped(lead: str) -> bool:
    """It has a word of condition, or starts with a phrase that is neither a reason nor a clause."""
    if _CHINESE.search(lead):
        return bool(_CHINESE_HEDGE.search(lead))
    return _has_condition(lead) or _has_adjunct(lead)


def _has_condition(text: str) -> bool:
    is_likely = re.search(r"\bwith (?:\w+ )?probability|\bin (?:the limit|distribution|law)", text)
    return bool(is_likely) or not _SCOPING.isdisjoint(words_of(_IDLE.sub(" ", text)))


def _has_adjunct(text: str) -> bool:
    chunks = _chunks(text)
    first = re.sub(_ADVERBS, "", chunks[0], count=1) if chunks else ""
    is_set_off = (
        "," in text and len(first.split()) < 7 and first.isascii() and not _is_asserting(first)
    )
    is_fronted = re.match(r"(?:in|on|at|for|near|under|with|without)\b|\w+ly\b", first)
    return bool(unread_words(first) and (is_set_off or is_fronted) and not _REASON.match(first))


def _asserts(lead: str) -> bool:
    return bool(_CHINESE.search(lead)) or all(map(_is_asserting, _chunks(lead)))


@stored
def comments(text: str) -> bool:
    """Whether it goes on about what was just said."""
    pattern = (
        rf"{_ADVERBS}(?:this(?! time| section)|it|these|that|which|where|note|notice|observe"
        r"|equation|each term)\b|这|其|因此"
    )
    return re.match(pattern, _plain(text)) is not None


@stored
def runs_on(text: str) -> bool:
    """Whether the argument goes on through these words, in whatever setting it was."""
    text = _plain(text)
    found = set(words_of(text))
    if found & (_SCOPING | _OPENING) or contrasts(text, faintly=True) or _is_withheld(text):
        return False
    return all(map(_is_ours, _chunks(text)))


def _is_ours(chunk: str) -> bool:
    """It gives a reason, or says what the author does or finds."""
    is_about_symbol = re.match(rf"{_ADVERBS}(?:$|\$|this\b|it\b)", chunk)
    return bool(
        not unread_words(chunk) or _REASON.match(chunk) or _CLAUSE.match(chunk) or is_about_symbol
    )


def infers(text: str) -> bool:
    return not INFERRING.isdisjoint(words_of(text)) or bool(
        re.search("[则故得]|因此|所以|然后", text)
    )


def opens(sentence: Sentence, end: int | None = None) -> Opener | None:
    """Whether it may start a setting of its own: a case, an example, another model."""
    if sentence.is_heading or _is_set_as_heading(sentence.text):
        return "heading"
    return _opener(sentence.text[:end])


@stored
def _is_set_as_heading(text: str) -> bool:
    return bool(re.match(r"\W*?(?<!\S)[-*] |[^*$]{0,40}[.:]\*\*|\W*?\*\*", text.lstrip("§.")))


@stored
def _opener(text: str) -> Opener | None:
    text = _plain(text)
    if re.match(r"\(?(?:[a-h]|[iv]+)\) ", text):
        return "heading"
    if comments(text):
        return None
    found = set(words_of(text))
    if (
        re.match(
            rf"{_ADVERBS}(?:if|when|suppose|for (?!all|any|every|each)(?:\w+ )?\$)"
            r"|\W*(?:若|如果|当)",
            text,
        )
        or "case" in found
    ):
        return "condition"
    if re.match(r"first,? (?:we |let us )?(?:assume|let|take)|assume first", text):
        return "setting"
    return "setting" if unread_words(text) and (announces(text) or _has_adjunct(text)) else None


@stored
def announces(text: str) -> bool:
    """Whether it starts as "consider" and "let us begin with" do."""
    return not _OPENING.isdisjoint(words_of(_IDLE.sub(" ", _plain(text)))[:8])


def contrasts(text: str, *, faintly: bool = False) -> bool:
    known = _CONTRASTING | _FAINTLY_CONTRASTING if faintly else _CONTRASTING
    is_later = re.search(r"(?i)\bafter (?:\S+ )?(?:update|step|iteration|round)", text)
    return (
        bool(is_later) or not known.isdisjoint(words_of(text)) or "否则" in text or "一般" in text
    )


@stored
def speaks_of_premises(text: str) -> bool:
    """Whether it says something of an assumption, other than that it is used."""
    chunks = (chunk for chunk in _chunks(_plain(text)) if not _REASON.match(chunk))
    named = (
        r"\b(?:this|that|these|the|such|our) (?:\w+ )?(?:assumption|restriction|hypothes[ie]s"
        r"|constraint|requirement|convention|choice)s?\b"
    )
    return any(
        re.search(named, chunk) and unread_words(re.sub(named, "", chunk)) for chunk in chunks
    )


@stored
def retracts(text: str) -> bool:
    """Whether the sentence after a formula may take it back."""
    text = _plain(text)
    is_about_it = re.match(r"(?:\w+, |but )?(?:this|that|it|these|which)\b", text)
    is_doubting = _is_withheld(text) or not _TAKING_BACK.isdisjoint(words_of(text))
    return bool(is_about_it and is_doubting)


def _plain(text: str) -> str:
    """Without asides in brackets, which cite a reason, and without the marks of emphasis."""
    text = re.sub(r"\((?:ref|by|see|cf|since|using|recall|this)\b[^()]*\)", " ", text.lower())
    return " ".join(re.sub(r"[*_]", " ", text).split()).lstrip(f"{DISPLAY}-,.> ")


def _chunks(text: str) -> list[str]:
    return [chunk for part in re.split(r"[,:;()]", text) if (chunk := part.strip())]


def _is_withheld(text: str) -> bool:
    found = words_of(text)
    is_choice = re.search(r"(?i)\b(?:one|some) of the (?:following|two)|n't\b", text)
    return not _WITHHOLDING.isdisjoint(found) or bool(is_choice)


def _is_asserting(chunk: str) -> bool:
    if not unread_words(chunk) or re.fullmatch(_ADVERBS, chunk):
        return True
    if _REASON.match(chunk) or re.match(rf"{_ADVERBS}(?:(?:the|an?) [\w\s-]+)?\$", chunk):
        return True
    match = _PREDICATION.match(chunk)
    if not (match or _CLAUSE.match(chunk)):
        return False
    narrowed = _NARROWING.search(chunk)
    is_reported = match and not _CLAUSE.match(chunk) and re.search(r"\w+ that$", match["rest"])
    return not (narrowed and unread_words(narrowed[1])) and not is_reported
