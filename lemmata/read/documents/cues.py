"""What the words before a formula say about it, in English or Chinese."""

from __future__ import annotations

import re

_FEW_WORDS = r"(?:(?!\b(?:then|that|get|have|obtain|gives|yields|if|when|for|at)\b)[^，]){0,70}$"
_NAMING = re.compile(
    rf"(?:\b(?:let(?! us|'s)|letting|define[sd]?|defining|denote[sd]?|denoting|set|put"
    rf"|consider|take|where|with|introduce)\b|设|令|记|定义|其中){_FEW_WORDS}",
    re.IGNORECASE,
)
_FIXING = re.compile(
    r"(?:\b(?:let|assume|suppose|fix|where|given|throughout)\b|设|令|给定|其中)"
    r"(?:(?!\b(?:then|if|when|unless|for|or|case|either|otherwise)\b)[^，]){0,90}$",
    re.IGNORECASE,
)
_HYPOTHESIS = re.compile(
    r"(?:\b(?:solv(?:e|es|ing)|suppose|assume|assuming|if|iff|satisf(?:y|ies|ying)|such that"
    r"|requires?|impose|equat(?:e|ing)|setting|subject to|constraints?|conditions?"
    r"|solutions? (?:of|to)|consider the equation)\b|求解|假设|满足|方程|约束)"
    r"(?:(?!\b(?:then|we (?:get|have|obtain|find)|gives|yields)\b).){0,70}$",
    re.IGNORECASE | re.DOTALL,
)
_DENIAL = re.compile(r"\b(?:not|never|without|no longer|contrary|contradiction)\b|n't|不", re.I)
_TRAILING = re.compile(r"§[\s,，]*(?:[a-z]|其中|这里)[^§]*$")


def names(lead: str) -> bool:
    """ "Let", "define", "where": an equation that follows is a definition."""
    return _NAMING.search(lead) is not None and not _DENIAL.search(lead)


def fixes(lead: str) -> bool:
    """ "Let", "assume": a bound that follows holds from here on, not just in one case."""
    return _FIXING.search(lead) is not None and not _DENIAL.search(lead)


def supposes(lead: str) -> bool:
    """ "Solve", "such that": an equation that follows is not meant as an identity."""
    return _HYPOTHESIS.search(lead) is not None


def explains_display(lead: str) -> bool:
    """Whether the sentence runs on from a display, as in "where ..."."""
    return _TRAILING.match(lead) is not None
