"""Named operators, and how far an argument without brackets reaches."""

from __future__ import annotations

import re

from ...core import FUNCTIONS, ONE, Term, apply, fresh, sym
from . import binders, lists, probability, relations
from .brackets import BARS, split_at_bar
from .cursor import is_enclosed
from .dots import DOTS, close_dots
from .grammar import Grammar
from .nodes import MOMENTS
from .probability import BRACKETS
from .spellings import ARITIES, BARE_WORDS, OPERATOR_WORDS, STANDARD_DEFINITIONS
from .subscripts import subscripted
from .tokens import DIGIT, Token, upright, word_of

_CIRCULAR = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth"})
_FREQUENCIES = frozenset("abjkmn") | {r"\omega", r"\pi", r"\lambda", r"\Omega"}
_ANGLES = frozenset("txyzu") | {r"\theta", r"\phi", r"\varphi", r"\pi", r"\alpha", r"\omega"}
_FONTS = ("{}", r"\mathbb{{{}}}", r"\mathrm{{{}}}", r"\mathbf{{{}}}")
_LETTER_OPERATORS = {
    font.format(letter): op
    for letter, op in (("E", "expect"), ("P", "probability"), ("V", "variance"), ("H", "entropy"))
    for font in _FONTS
}
_NOUNS = frozenset({"variance", "deviation", "covariance", "correlation", "logsumexp", "kl", "js"})
"""Operators whose names may also be given to values."""


def operator(p: Grammar, token: Token) -> Term | None:
    """What the operator just taken is applied to; None if the name is no operator here."""
    return p.either("application", lambda: _known(p, token), lambda: _as_written(p, token))


def _as_written(p: Grammar, token: Token) -> Term:
    """An operator with scripts or arguments that it is not known to take, or with none."""
    word = word_of(token.text)
    if OPERATOR_WORDS.get(word) in ("max", "min") and p.next.text not in BRACKETS:
        return binders.general(p, word, token.start)
    head = p.node("sym", (), token.start, token.text)
    if p.next.text == "_":
        head = subscripted(p, head, p.script(), token.start)
    head = p.postfixed(head, token.start)
    if p.next.text in BRACKETS:
        return lists.application(p, head, token.start)
    if p.starts_factor():
        return p.node("application", (head, _bare_argument(p, "apply")), token.start, ())
    return head


def _known(p: Grammar, token: Token) -> Term | None:
    name, start = token.text, token.start
    word = word_of(name)
    if word == "arg" and word_of(p.next.text) in ("min", "max"):
        word += word_of(p.take().text) if p.peek(1).text == "_" or p.wants("ranged") else ""
    if word in ("argmin", "argmax") and p.next.text == "_":
        return _optimum(p, word[3:], start)
    if word in ("argmin", "argmax", "limsup", "liminf") and p.wants("ranged"):
        return binders.general(p, word, start)
    op = OPERATOR_WORDS.get(word) or _special(word) or _letter_operator(p, name)
    if word in STANDARD_DEFINITIONS or (not op and _is_unknown_operator(p, token)):
        return _applied(p, "apply", start, sym(name))
    if op == "limit":
        return binders.limit(p, start)
    if op in ("max", "min") and p.next.text == "_":
        return binders.big_operator(p, token, "big" + op)
    if op == "entropy" or (op in ("kl", "js") and p.next.text in BRACKETS):
        return probability.information(p, op, start)
    if op == "probability":
        return probability.probability(p, start)
    if op == "density":
        return probability.normal_density(p, start)
    if op in _NOUNS and word and not (p.starts_factor() or p.next.text in ("_", "^")):
        return None
    return _applied(p, op, start) if op and op not in ("kl", "js") else None


def _special(word: str) -> str | None:
    """A special function under its own name, as LegendreP. A short word loads none of them."""
    return word if len(word) > 3 and word[0].isupper() and word in FUNCTIONS else None


def _optimum(p: Grammar, kind: str, start: int) -> Term:
    """`optimum(objective, below)` reaches to the end of its side."""
    below = p.script().statement()
    return p.node("optimum", (p.expression(), below), start, kind)


def _is_unknown_operator(p: Grammar, token: Token) -> bool:
    r"""`\operatorname{rank} A` is no product."""
    word = word_of(token.text)
    is_operator = word in BARE_WORDS or p.text.startswith(r"\operatorname", token.start)
    is_bare = p.starts_factor() and p.next.text not in BRACKETS
    is_bare |= p.next.text == "^" and word in ("lg", "sinc")
    return bool(word[1:]) and is_operator and is_bare


def _letter_operator(p: Grammar, name: str) -> str | None:
    """E, P, V, H, D and N are operators only where they cannot be symbols."""
    op, letters = _LETTER_OPERATORS.get(name), p.reading.letters
    if not (op or name in ("D", upright("D"), r"\mathcal{D}", r"\mathbb{D}", r"\mathcal{N}", "N")):
        return None
    if name.startswith(r"\mathbb") and op:
        return op
    back = p.position
    below, _ = p.scripts()
    label = "".join(word_of(text) or text for text in below.texts) if below else ""
    inside = p.inside() if p.next.text in BRACKETS else None
    square = p.next.text == "["
    if inside and not op and label in ("KL", "JS"):
        return label.lower()
    p.move_to(back)
    free = name + "_" * bool(below) not in letters.values
    among_laws = letters.has_distributions and name + "_" * bool(below) not in letters.assumed
    if inside is None:
        before_variable = p.next.text.isupper() or p.next.text in BARS
        is_operator = name == upright("E") or (op == "expect" and among_laws and before_variable)
        return op if is_operator and p.starts_factor() else None
    if name == r"\mathcal{N}":
        return "density"
    if name == "N":
        return "density" if inside.holds(",") and inside.holds((";", "|")) else None
    if op == "probability":
        return op if inside.holds(relations.CONDITION_SIGNS) else None
    if op == "entropy":
        return op if free and letters.has_distributions and not below else None
    if op == "variance":
        return op if free and (square or letters.has_distributions) and not below else None
    if op == "expect":
        return op if free or among_laws or (square and p.is_total) else None
    return "kl" if free and not below and len(split_at_bar(inside)) == 2 else None


def _applied(p: Grammar, op: str, start: int, *head: Term) -> Term:
    primes = 0
    while p.accept("'"):
        primes += 1
    below, above = p.scripts()
    if below and op == "softmax" and not above:
        whole = p.node(op, _arguments(p, op), start)
        if len(whole.args) == 1 and len(below.tokens) == 1:
            return p.node("sub", (whole, below.whole()), start, (below.next.text, True))
    if below and op != "log" and op not in MOMENTS:
        raise p.error("cannot read this subscript", below.span)
    if above and above.texts == ["-", "1"]:
        if op not in _CIRCULAR or "a" + op not in FUNCTIONS:
            raise p.error("this may be an inverse or a reciprocal: write it out", above.span)
        op, above = "a" + op, None
    if above and op in ("log", "exp") and above.next.text == "(":
        raise p.error("this may be a power, a derivative or an iterate: write it out", above.span)
    if op in MOMENTS:
        over = probability.random_variables(below)
        if above and not re.fullmatch(r"\d+|[kmnpr]", "".join(above.texts)):
            p.admit("prefix", "cannot read this superscript", above.span)
            over, above = [*over, Term("prefix", (above.whole(),), "^", above.span)], None
        term = probability.moment(p, op, over, start, lambda: _bare_argument(p, op))
    else:
        arguments = _arguments(p, op)
        arity = FUNCTIONS[op].arity if op in FUNCTIONS else ARITIES.get(op, 1)
        if op in ("max", "min"):
            term = close_dots(p, op, arguments, start)
        elif (len(arguments) != arity and op != "diag") or DOTS in arguments:
            raise p.error(f"expected {arity} argument(s)", (start, p.end))
        else:
            term = p.node(op, (*head, *arguments), start, (0,) if head else None)
    if primes:
        term = derivative_at(p, term, primes)
    if below and op == "log":
        term = p.node("div", (term.at(None), apply("log", below.whole())), start)
    return p.node("pow", (term.at(None), above.whole()), start) if above else term


def derivative_at(p: Grammar, call: Term, order: int) -> Term:
    """`\\Gamma'(a)` from `\\Gamma(a)`: the derivative in its variable, as a rule the last."""
    if order > 20:
        raise p.error("the order of a derivative must be a number up to 20", call.span)
    dummy = sym(fresh("u", call.free))
    k = FUNCTIONS[call.op].variable if call.op in FUNCTIONS else len(call.args) - 1
    term = Term(call.op, (*call.args[:k], dummy, *call.args[k + 1 :]), call.value)
    for _ in range(order):
        term = apply("diff", term, dummy)
    return Term("subs", (term, dummy, call.args[k]), None, call.span)


def _arguments(p: Grammar, op: str) -> list[Term]:
    start, back = p.next.start, p.position
    if p.next.text == "{" and op in ("max", "min", "gcd") and p.peek(1).text in BRACKETS:
        inside = p.group()
        arguments = inside.group().listed()
        inside.finish()
        return arguments
    if p.next.text not in BRACKETS:
        if op in ("max", "min"):
            raise p.error("put the arguments in brackets, or the range below")
        return [_bare_argument(p, op)]
    inside = p.group()
    if p.tokens[back].text == r"\{" and (parts := lists.builder(inside)):
        return [p.node("builder", parts, start)]
    inside.is_exponent = op == "exp"
    arguments = inside.listed()
    compound = arguments[0].op not in ("sym", "sub", "num")
    if op in ("trace", "det") and len(arguments) == 2 and p.tokens[back].text == "[":
        return [p.node("commutator", arguments, start)]
    if len(arguments) == 1 and arguments[0].op == "add" and _goes_on(p, op, arguments[0], start):
        whole = p.run(arguments[0].at((start, p.end)), until_operator=True)
        return [_with_divisor(p, op, whole, start)]
    if op == "log" and len(arguments) == 1 and p.next.text in ("^", "!") and compound:
        doubt = r"\log(a+b)^2 may be the square of a logarithm, or the logarithm of a square"
        if p.next.text == "!" or p.reading.other_way(doubt + ": add brackets"):
            return [p.postfixed(arguments[0].at((start, p.end)), start)]
    if op == "trace" and p.next.text == "^" and p.tokens[back].text == "(" and compound:
        doubt = r"\operatorname{tr}(AB)^2 may raise the trace or the matrix: add brackets"
        if p.reading.other_way(doubt):
            return [p.postfixed(arguments[0].at((start, p.end)), start)]
    return arguments


def _goes_on(p: Grammar, op: str, bracket: Term, start: int) -> bool:
    r"""Whether the bracket is only the first factor, as in `\sin(n+1)x` and `tr(A+B)C`."""
    if op in ("trace", "det") and p.starts_factor() and not p.at_operator():
        return p.reading.as_fallback("a trace or determinant may end at its bracket: add brackets")
    angle = p.peek(1 + (p.peek(1).text == "{")) if p.next.text == r"\frac" else p.next
    if op not in _CIRCULAR or angle.text not in _ANGLES or p.next.gap or not bracket.free:
        return False
    if not bracket.free <= _FREQUENCIES | set("jlNpq") | {r"\alpha", r"\beta"} - {angle.text}:
        return False
    touching = p.next.start == p.end
    if touching and bracket.free <= set("jklmnN") | {r"\omega", r"\Omega"}:
        return True
    is_typeset = not touching and p.text.startswith(r"\left", start)
    doubt = r"\sin(a+b)x may be \sin((a+b)x) or x\sin(a+b): add brackets"
    return not is_typeset and p.reading.other_way(doubt)


def _is_one_argument(p: Grammar, op: str, first: Term, *, numeral: bool) -> bool:
    r"""Convention settles `\sin 2x`, `\cos \omega_0 t`, `\sin \pi(x + 1)` and `\ln xy`."""
    if op in ("trace", "variance"):
        return True
    if p.next.gap:
        return False
    letter = (first.args[0] if first.op == "sub" else first).value
    if op == "det" and first.op == "sym" and re.fullmatch(r"\\?[a-z]+", letter):
        return True  # a scalar factor
    if op in ("sinh", "cosh", "tanh") and letter == r"\beta":
        return True
    if op in _CIRCULAR and not first.free - {r"\pi"} and first.op in ("num", "sym", "div"):
        is_angle = first.op == "div" and first.free  # \cos\frac{\pi}{3} has a value worth writing
        return not is_angle and (p.next.text == "(" or _is_plain_letter(p))
    if not _is_plain_letter(p):
        return False
    if op == "log" and first.op in ("sym", "sqrt") and p.next.start == p.end:
        return True
    return (numeral and first.op == "num") or (op in _CIRCULAR and letter in _FREQUENCIES)


def _bare_argument(p: Grammar, op: str) -> Term:
    start, braced = p.next.start, p.next.text == "{"
    doubt = r"\log{a+b} prints as \log a + b: add brackets"
    if braced and p.inside().part(1).holds(("+", "-")) and p.reading.other_way(doubt):
        braced = False
        p.drop_brackets()
    numeral = p.next.kind == DIGIT
    term = p.signed_factor()
    if braced:
        return term
    if op == "expect":  # it reaches over sums and functions, up to the next expectation
        while p.starts_factor() and not _at_moment(p):
            factors = term.args if term.op == "mul" and not is_enclosed(term) else (term,)
            term = p.node("mul", (*factors, p.factor()), start)
    elif p.starts_factor() and not p.at_operator() and not _at_braced_operator(p):
        joined = not p.next.gap and p.next.text not in BRACKETS
        settled = _is_one_argument(p, op, term, numeral=numeral)
        doubt = r"\log a b may be \log(a b) or (\log a) b: add brackets"
        if settled or p.reading.other_way(doubt) != joined:
            term = p.run(term, until_operator=True)
    return _with_divisor(p, op, term, start)


def _at_braced_operator(p: Grammar) -> bool:
    return p.next.text == "{" and p.peek(1).text in (r"\int", r"\sum")


def _at_moment(p: Grammar) -> bool:
    op = OPERATOR_WORDS.get(word_of(p.next.text)) or _LETTER_OPERATORS.get(p.next.text)
    return op in (*MOMENTS, "probability") and p.next.text not in ("P", "V")


def _with_divisor(p: Grammar, op: str, term: Term, start: int) -> Term:
    r"""Nobody takes the logarithm of 1 or the sine of a multiple of π, and then divides."""
    back = p.position
    if p.accept("/") and not p.at_operator() and (divisor := p.signed_factor()) != term:
        factors = term.args if term.op == "mul" else (term,)
        settled = term == ONE if op == "log" else op in _CIRCULAR and factors[-1].value == r"\pi"
        doubt = r"\log a/b may be \log(a/b) or (\log a)/b: add brackets"
        if settled or p.reading.other_way(doubt):
            return p.node("div", (term, divisor), start)
    p.move_to(back)
    return term


def _is_plain_letter(p: Grammar) -> bool:
    return p.next.kind == "name" and not (p.next.text == "e" and p.peek(1).text == "^")
