"""Named operators, and how far an argument without brackets reaches."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...core import FUNCTIONS, ONE, Term, apply, fresh, sym
from . import binders, relations
from .brackets import BARS, split_at_bar
from .dots import DOTS, close_dots
from .spellings import BARE_WORDS, OPERATOR_WORDS, STANDARD_DEFINITIONS
from .tokens import DIGIT, Token, upright, word_of

if TYPE_CHECKING:
    from .parser import Parser

_BRACKETS = ("(", "[", r"\{")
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
_ARITIES = {op: f.arity for op, f in FUNCTIONS.items()} | {"correlation": 2, "lcm": 2}


def operator(p: Parser, token: Token) -> Term | None:
    """What the operator just taken is applied to; None if the name is no operator here."""
    name, start = token.text, token.start
    word = word_of(name)
    if word == "arg" and word_of(p.next.text) in ("min", "max") and p.peek(1).text == "_":
        word += word_of(p.take().text)
    if word in ("argmin", "argmax") and p.next.text == "_":
        return _optimum(p, word[3:], start)
    op = OPERATOR_WORDS.get(word) or _letter_operator(p, name)
    if word in STANDARD_DEFINITIONS or (not op and _is_unknown_operator(p, token)):
        return _applied(p, "apply", start, sym(name))
    if op == "limit":
        return binders.limit(p, start)
    if op in ("max", "min") and p.next.text == "_":
        return binders.big_operator(p, token, "big" + op)
    if op == "entropy" or (op in ("kl", "js") and p.next.text in _BRACKETS):
        return _information(p, op, start)
    if op == "probability":
        return _probability(p, start)
    if op == "density":
        return _normal_density(p, start)
    if op in _NOUNS and word and not (p.starts_factor() or p.next.text in ("_", "^")):
        return None
    return _applied(p, op, start) if op and op not in ("kl", "js") else None


def _optimum(p: Parser, kind: str, start: int) -> Term:
    """`optimum(objective, below)` reaches to the end of its side."""
    below = p.script().statement()
    return p.node("optimum", (p.expression(), below), start, kind)


def _is_unknown_operator(p: Parser, token: Token) -> bool:
    r"""`\operatorname{rank} A` is no product."""
    word = word_of(token.text)
    is_operator = word in BARE_WORDS or p.text.startswith(r"\operatorname", token.start)
    is_bare = p.starts_factor() and p.next.text not in _BRACKETS
    is_bare |= p.next.text == "^" and word in ("lg", "sinc")
    return bool(word[1:]) and is_operator and is_bare


def _letter_operator(p: Parser, name: str) -> str | None:
    """E, P, V, H, D and N are operators only where they cannot be symbols."""
    op, letters = _LETTER_OPERATORS.get(name), p.reading.letters
    if not (op or name in ("D", upright("D"), r"\mathcal{D}", r"\mathbb{D}", r"\mathcal{N}", "N")):
        return None
    if name.startswith(r"\mathbb") and op:
        return op
    back = p.position
    below, _ = p.scripts()
    label = "".join(word_of(text) or text for text in below.texts) if below else ""
    inside = p.inside() if p.next.text in _BRACKETS else None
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
        return op if free or among_laws else None
    return "kl" if free and not below and len(split_at_bar(inside)) == 2 else None


def _applied(p: Parser, op: str, start: int, *head: Term) -> Term:
    primes = 0
    while p.accept("'"):
        primes += 1
    below, above = p.scripts()
    if below and op == "softmax" and not above:
        whole = p.node(op, _arguments(p, op), start)
        if len(whole.args) == 1 and len(below.tokens) == 1:
            return p.node("sub", (whole, below.whole()), start, (below.next.text, True))
    if below and op not in ("log", "expect", "variance", "covariance"):
        raise p.error("cannot read this subscript", below.span)
    if above and above.texts == ["-", "1"]:
        if op not in _CIRCULAR or "a" + op not in FUNCTIONS:
            raise p.error("this may be an inverse or a reciprocal: write it out", above.span)
        op, above = "a" + op, None
    if op in ("expect", "variance", "covariance"):
        term = _moment(p, op, below, start)
    else:
        arguments = _arguments(p, op)
        if op in ("max", "min"):
            term = close_dots(p, op, arguments, start)
        elif (len(arguments) != _ARITIES.get(op, 1) and op != "diag") or DOTS in arguments:
            raise p.error(f"expected {_ARITIES.get(op, 1)} argument(s)", (start, p.end))
        else:
            term = p.node(op, (*head, *arguments), start, (0,) if head else None)
    if primes:
        term = derivative_at(p, term, primes)
    if below and op == "log":
        term = p.node("div", (term.at(None), apply("log", below.whole())), start)
    return p.node("pow", (term.at(None), above.whole()), start) if above else term


def derivative_at(p: Parser, call: Term, order: int) -> Term:
    """`\\Gamma'(a)` from `\\Gamma(a)`: the derivative in the last argument."""
    if order > 20:
        raise p.error("the order of a derivative must be a number up to 20", call.span)
    dummy = sym(fresh("u", call.free))
    term = Term(call.op, (*call.args[:-1], dummy), call.value)
    for _ in range(order):
        term = apply("diff", term, dummy)
    return Term("subs", (term, dummy, call.args[-1]), None, call.span)


def _arguments(p: Parser, op: str) -> list[Term]:
    start, back = p.next.start, p.position
    if p.next.text == "{" and op in ("max", "min", "gcd") and p.peek(1).text in _BRACKETS:
        inside = p.group()
        arguments = inside.group().listed()
        inside.finish()
        return arguments
    if p.next.text not in _BRACKETS:
        if op in ("max", "min"):
            raise p.error("put the arguments in brackets, or the range below")
        return [_bare_argument(p, op)]
    inside = p.group()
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


def _goes_on(p: Parser, op: str, bracket: Term, start: int) -> bool:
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


def _is_one_argument(p: Parser, op: str, first: Term, *, numeral: bool) -> bool:
    r"""Convention settles `\sin 2x`, `\cos \omega_0 t`, `\sin \pi(x + 1)` and `\ln xy`."""
    if op in ("trace", "expect", "variance"):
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


def _bare_argument(p: Parser, op: str) -> Term:
    start, braced = p.next.start, p.next.text == "{"
    numeral = p.next.kind == DIGIT
    term = p.signed_factor()
    if braced:
        return term
    if p.starts_factor() and not p.at_operator():
        joined = not p.next.gap and p.next.text not in _BRACKETS
        settled = _is_one_argument(p, op, term, numeral=numeral)
        doubt = r"\log a b may be \log(a b) or (\log a) b: add brackets"
        if settled or p.reading.other_way(doubt) != joined:
            term = p.run(term, until_operator=True)
    return _with_divisor(p, op, term, start)


def _with_divisor(p: Parser, op: str, term: Term, start: int) -> Term:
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


def _is_plain_letter(p: Parser) -> bool:
    return p.next.kind == "name" and not (p.next.text == "e" and p.peek(1).text == "^")


def _moment(p: Parser, op: str, below: Parser | None, start: int) -> Term:
    """`value` counts the leading arguments; the others are the variables named below the sign."""
    over = [] if below is None else _random_variables(below)
    first, given = p.next, None
    if first.text not in _BRACKETS:
        arguments = [_bare_argument(p, op)]
    else:
        body, *condition = split_at_bar(p.group())
        arguments = body.listed()
        given = _given(condition[0]) if condition else None
        if op == "expect" and len(arguments) == 1 and _continues(p, first, arguments[0]):
            inner = p.postfixed(arguments[0].at((first.start, p.end)), first.start)
            arguments = [p.run(inner, until_operator=True)]
    op = "variance" if op == "covariance" and len(arguments) == 1 else op
    if len(arguments) != 1 + (op == "covariance") or (given and op != "expect"):
        raise p.error("cannot read the arguments of this operator", (start, p.end))
    if given:
        weight = apply("indicator", given)
        parts = apply(op, arguments[0] * weight, *over, value=1), apply(op, weight, *over, value=1)
        return p.node("div", parts, start)
    if over and op == arguments[0].op == "expect" and arguments[0].args[1:]:
        arguments, over = [arguments[0].args[0]], [*over, *arguments[0].args[1:]]
    return p.node(op, (*arguments, *over), start, len(arguments))


def _continues(p: Parser, opening: Token, body: Term) -> bool:
    r"""Whether an expectation reaches past its bracket, as in `E(X - \mu)^2`."""
    squared = p.next.text == "^" and p.peek(1).text not in (r"\top", "T")
    if body.op in ("sym", "sub") or not (squared or p.next.text == "(" or p.next.text == "^"):
        return False
    if opening.text == "(" and body.op == "add" and squared:
        return True
    if opening.text != "(" and not (body.op == "add" and squared):
        return False
    return p.reading.other_way("an expectation may end at its bracket or not: add square brackets")


def _random_variables(below: Parser) -> list[Term]:
    variables: list[Term] = []
    waiting = 0
    for part in below.split(","):
        name, *law = part.split(r"\sim", r"\iid")
        variables.append(name.whole())
        if law:
            drawn = relations.law(law[0])
            law[0].finish()
            variables[waiting:] = [apply("sim", v, drawn) for v in variables[waiting:]]
            waiting = len(variables)
    return variables


def _given(condition: Parser) -> Term:
    if not condition.holds(relations.CONDITION_SIGNS):
        raise condition.error("conditioning on a random variable is not supported", condition.span)
    return relations.event(condition)


def _probability(p: Parser, start: int) -> Term:
    below, _ = p.scripts() if p.next.text == "_" else (None, None)
    over = [] if below is None else _random_variables(below)
    if p.next.text not in _BRACKETS:
        raise p.error("put the event in brackets")
    inside = p.group()
    if not inside.holds(relations.CONDITION_SIGNS):
        raise p.error(
            "an event must be a condition on random variables, such as X > 0", inside.span
        )
    event, *condition = split_at_bar(inside)

    def chance(happens: Term) -> Term:
        return apply("expect", apply("indicator", happens), *over, value=1)

    if not condition:
        return chance(relations.event(event)).at((start, p.end))
    given = _given(condition[0])
    both = apply("and", relations.event(event), given)
    return p.node("div", (chance(both), chance(given)), start)


def _information(p: Parser, op: str, start: int) -> Term:
    if p.next.text not in _BRACKETS:
        raise p.error("put the distributions in brackets")
    inside = p.group()
    parts = split_at_bar(inside)
    if op == "entropy" and len(parts) > 1:
        raise p.error("conditional entropy is not supported: write it as a sum", inside.span)
    parts = parts if len(parts) > 1 else inside.split(",", ";")
    if len(parts) != 2 and not (op == "entropy" and len(parts) == 1):
        raise p.error("expected two distributions", inside.span)
    return p.node("information", [_distribution(part) for part in parts], start, op)


def _distribution(part: Parser) -> Term:
    named = part.next.text in (r"\mathcal{N}", "N") or word_of(part.next.text)[1:]
    if not (named and part.peek(1).text == "("):
        return part.whole()
    law = relations.law(part)
    part.finish()
    return law


def _normal_density(p: Parser, start: int) -> Term:
    inside = p.group()
    parts = [part for side in split_at_bar(inside) for part in side.split(";", ",")]
    if len(parts) != 3:
        raise p.error(
            r"a law cannot stand here; its density is \mathcal{N}(x; m, v)", (start, p.end)
        )
    return p.node("density", [part.whole() for part in parts], start)
