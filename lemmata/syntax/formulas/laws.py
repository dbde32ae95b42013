"""The name of a probability law, with its parameters."""

from __future__ import annotations

import re

from ...core import LAWS, ZERO, Term
from .grammar import Grammar
from .spellings import LAW_WORDS
from .tokens import NAME

_SIGN_SETS = (r"\{-1,1\}", r"\{-1,+1\}", r"\{\pm1\}")
_SHAPES = ("a", r"\alpha")
_SCRIPT_LAWS = {r"\mathcal{E}": "exponential", r"\mathcal{P}": "poisson"}


def law(p: Grammar) -> Term:
    """A named law with its parameters, or a bare name for any law."""
    token = p.next
    if token.kind != NAME:
        raise p.unexpected()
    p.take()
    word = re.sub(r"\\math\w+|[^A-Za-z]", "", token.text)
    name = LAW_WORDS.get(word.lower()) if word[1:] or word.isupper() else None
    below, above = p.scripts()
    if word == "t" and (below or p.next.text == "("):
        name = LAW_WORDS[word]
    elif word == "T":  # too often a kernel of transitions
        name = None
    # Degrees of freedom may stand below, but F_i is any law.
    takes_below = name in ("chi2", "student") or (name == "fisher" and below and below.holds(","))
    parameters = below.listed() if below and takes_below else []
    if name == "uniform" and p.next.text == "[":
        parameters = p.group(any_closing=True).listed()
    elif p.next.text == "(":
        inside = p.group()
        boxed = name == "uniform" and inside.next.text == "[" and not inside.holds(",")
        halves = inside.split("|", ";")
        if name and len(halves) == 2 and len(halves[1].split(",")) == len(LAWS[name].roles):
            inside = halves[1]  # after the variable's own name
        parameters = (inside.group() if boxed else inside).listed()
    elif name == "uniform" and "".join(p.texts[p.position :]) in _SIGN_SETS:
        name = "rademacher"
        p.group()
    if name == "binomial" and len(parameters) == 1 and word == "B":
        name = "bernoulli"
    elif name == "laplace" and len(parameters) == 1:
        parameters.insert(0, ZERO)
    elif token.text in _SCRIPT_LAWS and len(parameters) == 1 and parameters[0].value != r"\theta":
        name = _SCRIPT_LAWS[token.text]
    if name and LAWS[name].entries and len(parameters) > (count := len(LAWS[name].roles)):
        listed = tuple(parameters[count - 1 :])  # the entries of its vector, written out
        parameters[count - 1 :] = [Term("matrix", listed, (len(listed), 1))]
    if name == "fisher" and word == "F" and len(parameters) != 2:
        name = None
    if name == "chi2" and not (above and above.texts == ["2"]):
        name = None
    is_cut = below and not takes_below and below.next.text in ("[", "(", "+", ">", r"\ge")
    is_changed = above and above.next.text in ("+", "-", "*")
    if name and parameters and (is_cut or is_changed):
        raise p.error("a law that is cut off or changed is not supported", (token.start, p.end))
    if word == "B" and name == "binomial" and parameters[:1] and parameters[0].value in _SHAPES:
        raise p.error(r"write \mathrm{Bin} or \mathrm{Beta}", (token.start, p.end))
    if name and (parameters or not LAWS[name].roles or word[1:]):
        if len(parameters) != len(LAWS[name].roles):
            needed = ", ".join(LAWS[name].roles) or "nothing"
            raise p.error(f"the {name} law takes: {needed}", (token.start, p.end))
        return p.node("law", parameters, token.start, name)
    if parameters or (word[1:] and token.text.startswith(r"\mathrm")):
        raise p.error(f"unknown law; the named ones are {', '.join(LAWS)}", (token.start, p.end))
    label = f"_{{{''.join(below.texts)}}}" if below else ""
    return p.node("law", (), token.start, token.text + label)


def drawn_from(p: Grammar) -> Term:
    r"""All that follows `\sim`: a law or, if that is wanted, any expression."""

    def named() -> Term:
        found = law(p)
        p.finish()
        if p.wants("application") and found.value not in LAWS and (p.is_total or "^" in p.texts):
            raise p.error("this law has no name of its own", found.span)
        return found

    return p.either("application", named, lambda: p.part(p.position).whole())
