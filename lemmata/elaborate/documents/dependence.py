"""What the prose says that a symbol depends on, although its formulas do not show it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...core import Claim, Place, Term, sym
from ...core.context import base_name
from ...syntax.documents import shapes
from ...syntax.documents.prose import INLINE, Spot
from ...syntax.formulas.nodes import free_symbols
from ...syntax.formulas.trees import parse
from .. import conventions
from .descriptions import subjects_of
from .facts import Fact

MOMENTS = ("expect", "variance", "covariance")
_BINDERS = ("sum", "prod", "integral", "limit", "diff", "bigmax", "bigmin")
_DEPENDS = re.compile(
    r"(?:\s*(?:,|,?\s*and)\s*\$)*[\s,]*(?:(?:which|that|also|may|can|now|itself|is allowed to)\s+)*"
    r"(?:depend(?:s|ing)? on|var(?:y|ies) with|(?:is|are) (?:computed from|determined by)"
    r"|(?:is|are|be) (?:an? )?(?:\w+ )?functions? of)"
    r"(?P<sources>[\w\s-]{0,30}\$(?:\s*(?:,|,?\s*and)[\w\s-]{0,20}\$)*)"
)


def dependences(formula: str, spot: Spot, place: Place) -> Iterator[Fact]:
    """From "$r$ depends on $t$", "$r$ is a function of $t$" and `r = r(t)`."""
    sources: list[str] = []
    if match := _DEPENDS.match(spot.after):
        offsets = (k for k in range(*match.span("sources")) if spot.after[k] == INLINE)
        texts = (spot.sentence.formulas.get(spot.offset + 1 + k, "") for k in offsets)
        sources = [source.name for text in texts for source in subjects_of(text)]
    elif own := re.fullmatch(r"\s*(\S+?)\s*=\s*\1\s*(?:\\left)?\((.+?)(?:\\right)?\)\s*", formula):
        sources = [name for name in sorted(parse(own[2]).tree.free) if name != own[1]]
    elif re.match(r"\s*\\?[A-Za-z]+\s*=.*_\{?[ijkt]\b", formula):
        sources = _indices(parse(formula).tree)
    for subject in subjects_of(formula) if sources else ():
        slot, keys = ("dependence", subject.name), shapes.main_key(subject.text)
        yield Fact(
            ", ".join(sources),
            place,
            "prose",
            slot,
            keys,
            is_understood=False,
            sources=frozenset(sources),
        )


def _indices(equation: Term) -> list[str]:
    """The i of `r = y_i - x_i`. An equation with a mean says that all members are alike."""
    if equation.op != "eq" or equation.args[1].op == "sub" or equation.has(*MOMENTS, "unread"):
        return []
    return sorted(conventions.RUNNING.among(free_symbols(equation.args[1])))


def hidden_in(facts: Iterable[Fact]) -> dict[str, set[str]]:
    """The sources of each such symbol. A comment about it outranks the prose."""
    facts = list(facts)
    stated = [fact.subjects for fact in facts if fact.origin == "comment"]
    return {
        fact.slot[1]: set(fact.sources)
        for fact in facts
        if fact.slot[0] == "dependence" and fact.subjects not in stated
    }


def doubt_of(claim: Claim, facts: Iterable[Fact]) -> str | None:
    """The claim takes such a symbol for a constant, which matters where its source moves."""
    for name, sources in hidden_in(facts).items():
        for node in claim.statement.walk():
            if node.op in _BINDERS and (variable := base_name(node.args[1])) in sources:
                is_hidden = _hides(node.args[0], name, variable)
            else:
                is_hidden = node.op in MOMENTS and name in node.free and bool(sources & node.free)
            if is_hidden:
                return (
                    f"The text says that ${name}$ depends on ${', '.join(sorted(sources))}$; "
                    "write that out, or assume that it is constant."
                )
    return None


def _hides(term: Term, name: str, variable: str) -> bool:
    if term == sym(name) or (term.op == "index" and base_name(term) == name):
        return variable not in term.free
    return any(_hides(part, name, variable) for part in term.args if name in part.free)
