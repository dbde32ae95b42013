"""A claim about a decision process, with its assumptions, as formulas about finite tables."""

from __future__ import annotations

from ...core import Term, apply, rewrite, sym
from ...core.meanings import Texts
from ..gaussian.forms import bare
from .formulas import Translator
from .names import as_call, call
from .story import Story, kind_of, signature_of
from .tables import Refused


def translate(formulas: Texts, assumed: Texts) -> tuple[Texts, Texts] | None:
    kinds = {kind_of(term) for term, _ in assumed if term.op == "property"}
    has_states = any(signature_of(t, {r"\mathcal{S}": "s"}) for t, _ in assumed)
    if not (kinds & {"mdp", "proposal"} or has_states):
        return None
    formulas, assumed = (
        [(rewrite(t, as_call), s) for t, s in part] for part in (formulas, assumed)
    )
    try:
        story = Story(formulas, assumed)
        read = Translator(story)
        claims = [(read.claim(term), text) for term, text in formulas]
    except Refused as error:
        return [(Term("refused", (), str(error), term.span), text) for term, text in formulas], []
    facts = []
    for term, text in story.rest:
        try:
            facts += [(read.condition(part), text) for part in _sides(term)]
        except Refused as error:
            about = (sym(name) for name in sorted(term.free))
            facts.append((Term("refused", tuple(about), str(error), term.span), text))
    return claims, [*((bare(term), " ") for term in story.facts), *facts]


def _sides(term: Term) -> list[Term]:
    """The two bounds of `r(s, a) \\in [0, 1]`."""
    if term.op == "forall":
        return [term.with_args((part, term.args[1])) for part in _sides(term.args[0])]
    if term.op != "in" or term.args[1].op != "interval" or not call(term.args[0]):
        return [term]
    element, (low, high) = term.args[0], term.args[1].args
    below, above = ("lt" if mark in "()" else "le" for mark in term.args[1].value)
    return [apply(below, low, element), apply(above, element, high)]
