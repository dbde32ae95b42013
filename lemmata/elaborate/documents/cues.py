"""What the words before a formula say about it, in English or Chinese."""

from __future__ import annotations

import re

_FEW_WORDS = r"(?:(?!\b(?:then|that|get|have|obtain|gives|yields|if|when|for|at)\b)[^，]){0,70}$"
_NAMING = re.compile(
    rf"(?:\b(?:let(?! us|'s)|letting|define[sd]?|defining|denote[sd]?|denoting|set|put"
    rf"|consider|take|where|with|introduce|units in which)\b|设|令|记|定义|其中){_FEW_WORDS}",
    re.IGNORECASE,
)
_FIXING = re.compile(
    r"(?:\b(?:let|assume|suppose|fix|where|given|throughout|loss of generality|w\.?l\.?o\.?g"
    r"|units in which)\b|设|令|给定|其中)"
    r"(?:(?!\b(?:then|if|when|unless|for|or|case|either|otherwise)\b)[^，]){0,90}$",
    re.IGNORECASE,
)
_HYPOTHESIS = re.compile(
    r"(?:\b(?:solv(?:e|es|ing)|suppose|assume|assuming|if|iff|satisf(?:y|ies|ying)|such that"
    r"|requires?|impose|equat(?:e|ing)|setting|subject to|constraints?|conditions?"
    r"|there (?:is|exists?)|solutions? (?:of|to)|consider the equation)\b|求解|假设|满足|方程|约束)"
    r"(?:(?!\b(?:then|we (?:get|have|obtain|find)|gives|yields)\b).){0,70}$",
    re.IGNORECASE | re.DOTALL,
)
_CASE = re.compile(
    r"(?:\b(?:if|when|whenever|unless|(?:runs?|loops?) while|until"
    r"|case|contradiction|contrary)\b|若|如果|当)"
    r"(?:(?!\b(?:then|we|define[sd]?|let|is)\b)[^，]){0,50}$",
    re.IGNORECASE,
)
_QUANTIFYING = re.compile(r"\b(?:for (?:all|any|every|each)|arbitrary)\b[^$]{0,20}$|任意$", re.I)
_RESTRICTING = re.compile(
    r"(?:\b(?:for(?: all| any| every| each)?|if|when|whenever|since|because|provided(?: that)?)"
    r"|当|若|对于?(?:任意)?)\s*(?:\$[\s,]*(?:and\s*)?)*$",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:otherwise|else|but|while|whereas|or|not|unless|except)\b|否则", re.I)
_DENIAL = re.compile(
    r"\b(?:not|never|without(?! loss)|no longer|contrary|contradiction)\b|n't|不", re.I
)
_TRAILING = re.compile(r"§[\s,，]*(?:[a-z]|其中|这里)[^§]*$")
_CLAIMING = re.compile(
    r"\b(?:claims?|conjectures?|guess|(?:to|will|shall|now|must|we) (?:show|prove|verify|establish)"
    r"|(?:show|prove|verify|check) that|goal is|aim is)\b[^$]{0,60}$|求证|欲证",
    re.IGNORECASE,
)
_EXEMPLIFYING = re.compile(
    r"\b(?:for (?:example|instance|illustration|concreteness)|as an? (?:example|illustration)"
    r"|e\.g|say|in (?:this|our|the) (?:example|experiments?|simulations?))\b|例如",
    re.IGNORECASE,
)
_CONCLUDING = re.compile(
    r"\b(?:then|we (?:have|get|obtain)|it (?:holds|follows)|holds|implies)\b"
    r"(?:(?!\b(?:where|if|provided|when|whenever|for|with|as long as)\b).)*$|则",
    re.IGNORECASE | re.DOTALL,
)
_JUSTIFYING = re.compile(
    r"\b(?:(?:in)?equalit(?:y|ies)|step|line|follows|holds|used?|uses|here|due to)\b", re.I
)
_CONDITIONAL = re.compile(
    r"\b(?:if|when|whenever|unless|for|since|because|provided|exists?|any|every|each)\b"
    r"(?:(?!\b(?:then|let|where|assume|suppose)\b).)*$",
    re.IGNORECASE | re.DOTALL,
)
_RENEWING = re.compile(r"\b(?:arbitrary|any|another|new|different|redefine\w*)\b", re.IGNORECASE)
_INTRODUCING = re.compile(r"\b(?:let|for|given|consider|fix|take)\b[^$]*$", re.IGNORECASE)


def renews(sentence: str) -> bool:
    """ "Let ... be arbitrary", "redefine": what was said of the letter is over."""
    return _RENEWING.search(sentence) is not None


def is_throughout(sentence: str) -> bool:
    return "throughout" in sentence.lower()


def is_conditional(lead: str) -> bool:
    """ "If", "for any": a property that follows holds in its own sentence only."""
    return _CONDITIONAL.search(lead) is not None


def introduces(lead: str) -> bool:
    """ "Let", "for": the letter that is described next starts afresh."""
    return _INTRODUCING.search(lead) is not None


def denies(lead: str) -> bool:
    return _DENIAL.search(lead) is not None


def claims(lead: str) -> bool:
    """ "We claim that", "to show": the formula that follows is not yet established."""
    return _CLAIMING.search(lead) is not None


def exemplifies(words: str) -> bool:
    return _EXEMPLIFYING.search(words) is not None


def concludes(lead: str) -> bool:
    """ "Then": in a theorem, what follows is no hypothesis."""
    return _CONCLUDING.search(lead) is not None


def justifies(sequel: str) -> bool:
    """Whether the sentence after a display gives the reasons for it."""
    return explains_display(sequel) or _JUSTIFYING.search(sequel) is not None


def names(lead: str) -> bool:
    """ "Let", "define", "where": an equation that follows is a definition."""
    return _NAMING.search(lead) is not None and not _DENIAL.search(lead)


def fixes(lead: str) -> bool:
    """ "Let", "assume": a bound that follows holds from here on, not just in one case."""
    return _FIXING.search(lead) is not None and not _DENIAL.search(lead)


def supposes(lead: str) -> bool:
    """ "Solve", "such that": an equation that follows is not meant as an identity."""
    return _HYPOTHESIS.search(lead) is not None


def is_case(lead: str) -> bool:
    """ "If", "for contradiction": an equation that follows may be given up again."""
    return _CASE.search(lead) is not None


def quantifies(lead: str) -> bool:
    """ "For all": the letter that follows starts afresh."""
    return _QUANTIFYING.search(lead) is not None


def restricts(lead: str) -> bool:
    """ "For", "if", "since": a bound that follows holds for a display in the same sentence."""
    return _RESTRICTING.search(lead) is not None and not contrasts(lead)


def contrasts(words: str) -> bool:
    return _CONTRAST.search(words) is not None


def explains_display(lead: str) -> bool:
    """Whether the sentence runs on from a display, as in "where ..."."""
    return _TRAILING.match(lead) is not None
