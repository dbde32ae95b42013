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
_CASE_OPENING = re.compile(
    r"\b(?:first\b.*\b(?:assume|suppose|consider)|(?:assume|suppose|consider) first|case"
    r"|for now|for the moment|temporarily|contradiction|contrary|conversely"
    r"|otherwise|on the other hand|to begin|to start|for simplicity)\b|首先|情形|情况"
    r"|^\s*[-*]\s+(?:assume|suppose)",
    re.IGNORECASE,
)
_CASE_ENDING = re.compile(
    r"\b(?:remaining|otherwise|conversely|contradiction|contradicts?|on the other hand|instead"
    r"|(?:other|second|third|last|next|opposite|negative|both|all) (?:cases?|values|direction)"
    r"|case \(?(?:[2-9]|ii+|b)|negative \$|no longer)(?!\w)|否则|反之|矛盾",
    re.IGNORECASE,
)
_GENERALISING = re.compile(
    r"\b(?:in general|more generally|general case|(?:every|any|all|arbitrary) real"
    r"|(?:drop|remove|without|lift)\w* (?:\w+ ){0,2}(?:assumption|restriction|hypothesis))|一般",
    re.IGNORECASE,
)
_MOVING_ON = re.compile(
    r"\b(?:now|next|finally|second|secondly|similarly|turn)\b|其次|^\s*-\s", re.I
)
_CONDITIONAL = re.compile(
    r"\b(?:if|when|whenever|unless|for|since|because|provided|exists?|any|every|each)\b"
    r"(?:(?!\b(?:then|let|where|assume|suppose)\b).)*$",
    re.IGNORECASE | re.DOTALL,
)
_DISOWNING = re.compile(
    r"\b(?:but|whereas|while|however)\b.*\b(?:not|no|never)\b"
    r"|\A[\s,]*(?:or|fails?|(?:is|does|do|were) (?:not|false)|for (?:some|at least)"
    r"|with (?:high )?prob|unless|except|infinitely often|somewhere|sometimes)",
    re.IGNORECASE | re.DOTALL,
)
_BRANCHING = re.compile(
    r"\W*(?:(?:now|first|but|and)\W+)?(?:if|when|in the (?:case|limit)|on the (?:boundary|event)"
    r"|under the null|near the|locally)\b|\s*-\s+(?:for|with|under) the\b",
    re.IGNORECASE,
)
_NUMBERED_CASE = re.compile(
    r"\W*(?:(?:sub)?case\b|base case|first,? (?:assume|suppose)|(?:assume|suppose) first)", re.I
)
_OTHER_CASE = re.compile(
    r"\W*(?:otherwise|else|conversely|if (?:not|instead|on the other hand)"
    r"|on the other hand,? (?:if|when|suppose)|(?:sub)?case \(?(?:[2-9]|ii+|b)\b"
    r"|(?:in|for) the (?:other|second|remaining|opposite) case|induct\w+ step|否则"
    r"|in the interior|elsewhere|on the complement|under the alternative|(?:at|for) finite"
    r"|far from|away from|globally)",
    re.IGNORECASE,
)
_REJECTING = re.compile(
    r"\bif we (?:had|knew)\b[^$,]{0,20}$|"
    r"\b(?:not (?:\w+ )?(?:true|the case|hold|have|imply|follow|assume)|false that|tempt(?:ed|ing)"
    r"|(?:wrong|incorrect|erroneous|naive)(?:ly)? (?:to|write|conclude|assume|claim|expect)\w*"
    r"|(?:might|may|would) (?:hope|expect|like|guess)|would (?:have|get)|whether|either"
    r"|(?:can ?not|can't) (?:say|write|conclude|expect)"
    r"|to (?:first|second|leading|lowest) order|approximately|neglecting"
    r"|up to (?:an? )?\w* ?constant"
    r"|(?:want|wish|need|remains|suffices|enough) (?:is |that|to (?:have|get|check|obtain)))"
    r"(?:(?!\b(?:but|so|instead|rather|only|since|because|then|we)\b)[^$]){0,40}$",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    r"[\s,]*(?:(?:which|but this|this)\s+)?"
    r"(?:(?:is|are) (?:\w+ )?(?:false|wrong|not true|incorrect)"
    r"|(?:does|do|need|may) not (?:\w+ )?hold|(?:may |can )?fails?\b)",
    re.IGNORECASE,
)
_SINGLING_OUT = re.compile(
    r"\b(?:exists?|there is|some|choose|pick|unique|first|last|smallest|largest)\b[\w\s-]{0,30}$"
    r"|\b(?:even|odd|prime|large|small)(?: enough| integers?| values of)?\s*$",
    re.IGNORECASE,
)
_SINGLED_OUT = r"\s*(?:(?:be|is|denotes?) the|(?:is |be )?(?:even|odd|prime|large|small))\b"
_PINNING = re.compile(
    r"\b(?:at (?:the|an?|any|this|that) (?:\w+ )?(?:optimum|minimum|maximum|solution|equilibrium)"
    r"|at (?:optimality|convergence)|to zero|fixed.point|stationary|critical point|minimi[sz]er"
    r"|(?:first.order|optimality|kkt) conditions?|induct"
    r"|at the (?:final|last|initial|first|terminal))",
    re.IGNORECASE,
)
_RENEWING = re.compile(r"\b(?:arbitrary|any|another|new|different|redefine\w*)\b", re.IGNORECASE)
_QUOTING = re.compile(r"(?:(?<!\S)(?:\"|~~)|``|“)\w[^\"”~']*$|\[\^\w+\]:")
_INTRODUCING = re.compile(r"\b(?:let|for|given|consider|fix|take)\b[^$]*$", re.IGNORECASE)


def opens_case(lead: str) -> bool:
    """ "First assume", "for contradiction": what is supposed holds only for a while."""
    return _CASE_OPENING.search(lead) is not None


def ends_case(sentence: str) -> bool:
    return _CASE_ENDING.search(sentence) is not None


def branches(sentence: str) -> bool:
    """It opens with "if" or "when"."""
    return _BRANCHING.match(sentence) is not None


def numbers_case(sentence: str) -> bool:
    return _NUMBERED_CASE.match(sentence) is not None


def turns_to_other_case(sentence: str) -> bool:
    """It opens with "otherwise" or "Case 2"."""
    return _OTHER_CASE.match(sentence) is not None


def rejects(lead: str, after: str) -> bool:
    """ "It is not true that", "one might hope": the author does not assert the formula."""
    return bool(_REJECTING.search(lead) or _REJECTED.match(after))


def singles_out(lead: str, after: str) -> bool:
    """ "There exists", "let ... be the": the letter is one value, or one kind, and not any."""
    return bool(_SINGLING_OUT.search(lead) or re.match(_SINGLED_OUT, after))


def pins(sentence: str) -> bool:
    """ "At the optimum", "by induction": an equation holds at its own point or index alone."""
    return _PINNING.search(sentence) is not None


def renews(sentence: str) -> bool:
    """ "Let ... be arbitrary", "redefine": what was said of the letter is over."""
    return _RENEWING.search(sentence) is not None


def generalises(sentence: str) -> bool:
    return _GENERALISING.search(sentence) is not None


def moves_on(sentence: str) -> bool:
    """ "Now", "next": a case may be over."""
    return _MOVING_ON.search(sentence) is not None


def disowns(after: str) -> bool:
    """ "... or ...", "... for some i", "..., but we do not": it is not assumed as it stands."""
    return _DISOWNING.search(after) is not None


def quotes(lead: str) -> bool:
    """Whether a quotation, struck text or a footnote of Markdown is open."""
    return _QUOTING.search(lead) is not None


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
