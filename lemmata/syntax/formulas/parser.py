"""The grammar of expressions, by precedence climbing. `nodes.py` lists what it builds."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Self

from ...core import FUNCTIONS, INFINITY, PI, ZERO, Term, apply, fresh, num, sym
from . import (
    binders,
    brackets,
    derivatives,
    integrals,
    lists,
    numerals,
    prefixes,
    recovery,
    relations,
    subscripts,
    symbols,
)
from .cursor import group_end, is_enclosed, without_spans
from .dots import DOTS, close_dots
from .errors import Unreadable
from .grammar import Grammar
from .spellings import (
    CLOSING,
    INFIX_SIGNS,
    OPERATOR_WORDS,
    OTHER_BIG,
    OTHER_INFIX,
    RELATION_SIGNS,
    STANDARD_DEFINITIONS,
)
from .tokens import DIGIT, NAME, WIDE, WORD, Token, spelled, word_of

TIMES = (r"\cdot", r"\times", "*")
_INFIX = {
    **INFIX_SIGNS,
    r"\bmod": "mod",
    "mod": "mod",
}
_BIG = (r"\sum", r"\prod", *integrals.SIGNS, *OTHER_BIG)
_MARKS = {
    r"\top": r"\top", r"\mathrm{T}": r"\top", "T": "T", "t": "t", "H": "H",
    r"\mathrm{H}": r"\mathrm{H}", "*": "*", r"\dagger": r"\dagger", r"\prime": "'",
    "+": "+", "-": "-",
}  # fmt: skip
_LOOSE = re.compile(r"(?<![A-Za-z\\])[A-Za-z0-9]*\s|\s\\")
"""A space that is not merely the end of a command's name."""
_OVER_PI = ((1, 2, r"\pi"), (1, 4, r"\pi"))


def _is_open_modulus(term: Term) -> bool:
    """A remainder with no brackets round it."""
    return term.op == "mod" and not is_enclosed(term)


class Parser(Grammar):
    def statement(self) -> Term:
        return self.all_of(relations.implication)

    def whole(self) -> Term:
        if len(self.tokens) == 1 and self.next.kind in (NAME, DIGIT):  # as most scripts are
            return self.all_of(lambda p: p.factor())
        if len(self.tokens) > 2 and self.holds((r"\over", r"\choose")):
            parts = self.split(r"\over", r"\choose")
            if len(parts) == 2:
                op = "div" if self.holds((r"\over",)) else "binomial"
                return Term(op, tuple(part.whole() for part in parts), None, self.span)
        return self.all_of(relations.implication if self.is_total else relations.side)

    def all_of(self, rule: Callable[[Grammar], Term]) -> Term:
        state = self.state()
        try:
            if self.reading.general and not self.position and (term := lists.loose(self)):
                self.move_to(len(self.tokens))
                return term
            term = rule(self)
            self.finish()
        except Unreadable as error:
            self.restore(state)
            if not (self.is_total and self.is_within_limits):
                raise
            self.move_to(len(self.tokens))
            return recovery.unread(self.part(state[0]), error)
        return term

    def listed(self) -> list[Term]:
        return [DOTS if p.texts == [r"\dots"] else p.whole() for p in self.split(",", ";")]

    def expression(self) -> Term:
        start = self.next.start
        terms = [self.addend()]
        while self.at_sign() and self.differential is None:
            reaching = self.last_operator and binders.reaching_operator(self, terms[-1])
            terms.append(self.addend(terms))
            if reaching:
                binders.widen(self, terms, reaching)
        if len(terms) == 1 and terms[0] is not DOTS:
            return terms[0]
        last = terms[-1].args[0] if terms[-1].op == "neg" else terms[-1]
        is_reduced = _is_open_modulus(last) and not any(term.has("mod") for term in terms[:-1])
        if is_reduced and self.reading.other_way("a + b mod n may reduce b or all: add brackets"):
            terms[-1] = -last.args[0] if terms[-1].op == "neg" else last.args[0]
            return self.node("mod", (close_dots(self, "add", terms, start), last.args[1]), start)
        return close_dots(self, "add", terms, start)

    def at_sign(self) -> bool:
        text = self.next.text
        return text in ("+", "-") or (text in (r"\pm", r"\mp") and self.wants("prefix"))

    def addend(self, earlier: list[Term] | None = None) -> Term:
        start = self.next.start
        signs: list[Token] = []
        while self.at_sign() and len(signs) < 2:
            signs.append(self.take())
        if self.next.text == r"\dots" and signs:
            self.take()
            return DOTS
        term = self.product()
        while brackets.at_evaluation_bar(self):
            term = self.product(brackets.evaluated(self, term, earlier or []))
        if [sign.text for sign in signs] == ["-"] and not earlier and _is_open_modulus(term):
            return self.node("mod", (-term.args[0], term.args[1]), start)
        for sign in reversed(signs):
            if sign.text == "-":
                term = self.node("neg", (term,), sign.start)
            elif sign.text != "+":
                term = self.node("prefix", (term,), sign.start, sign.text)
        return term if earlier or not signs else term.at((start, self.end))

    def product(self, first: Term | None = None, until: Callable[[], bool] | None = None) -> Term:
        start = first.span[0] if first and first.span else self.next.start
        factors = [first or self.factor()]
        signs: list[tuple[int, str]] = []
        while not (until and until()):
            text = self.next.text
            if text in TIMES:
                signs.append((len(factors), self.take().text))
                factors.append(DOTS if self.accept(r"\dots") else self.signed_factor())
            elif text == r"\dots":
                self.take()
                factors.append(DOTS)
            elif self.at_infix():
                left = self.multiplied(factors, start, signs)
                self.take()
                label = f"_{{{spelled(self.script().tokens)}}}" if self.next.text == "_" else ""
                right = self.product(until=self.at_infix) if text != r"\circ" else self.run()
                factors, signs = [self.node("infix", (left, right), start, text + label)], []
            elif text == "/" or text in _INFIX:
                left = self.multiplied(factors, start, signs)
                self.take()
                right = self.divisor(left) if text == "/" else self.run()
                factors, signs = [self.node(_INFIX.get(text, "div"), (left, right), start)], []
            elif self.starts_factor():
                if self.next.gap == WIDE and not self.is_total:
                    self.refuse_condition()
                if self.next.kind == DIGIT and self.tokens[self.position - 1].kind == DIGIT:
                    self.refuse_second_number(factors[-1])
                factors.append(self.factor())
            else:
                break
        return self.multiplied(factors, start, signs)

    def at_infix(self) -> bool:
        text = self.next.text
        return (text in OTHER_INFIX and self.wants("infix")) or (text == r"\circ" and self.is_total)

    def refuse_condition(self) -> None:
        r"""What follows a wide space in `x \quad [x = 1]` is no factor."""
        is_bracketed = self.next.text in ("(", "[")
        ahead = self.inside().tokens if is_bracketed else (self.peek(1),)
        signs = RELATION_SIGNS if is_bracketed else ()
        if any(token.kind == WORD or token.text in signs for token in ahead):
            raise self.error("this may be a condition: write a comma before it")

    def refuse_second_number(self, first: Term) -> None:
        if first.op == "num":
            raise self.error("two numbers in a row: join them, or put a sign between them")

    def multiplied(
        self, factors: list[Term], start: int, signs: list[tuple[int, str]] | None = None
    ) -> Term:
        if len(factors) == 1:
            return factors[0]
        if any(factor is DOTS for factor in factors):
            return close_dots(self, "mul", factors, start)
        return self.node("mul", factors, start, tuple(signs) if signs else None)

    def run(self, first: Term | None = None, *, until_operator: bool = False) -> Term:
        start = first.span[0] if first and first.span else self.next.start
        factors = [first or self.signed_factor()]
        while self.starts_factor() and not (until_operator and self.at_operator()):
            factors.append(self.factor())
        return self.multiplied(factors, start)

    def divisor(self, numerator: Term) -> Term:
        first = self.signed_factor()
        if not self.starts_factor() or self.next.text in _BIG:
            return first
        apart = self.next.gap > 0 or self.next.start > self.end
        if self.is_one_divisor(numerator, first):
            return self.run(first)
        other = self.reading.other_way("a/bc may be a/(bc) or (a/b)c: add brackets")
        return self.run(first) if apart == other else first

    def is_one_divisor(self, numerator: Term, first: Term) -> bool:
        r"""Convention settles `x^2/2\sigma^2`, `e^{-E/kT}` and `1/2\pi`, but not `1/2 m v^2`."""
        back, typed = self.position, self.tokens[self.position - 1].start
        later = self.run()
        tokens = self.tokens[back : self.position]
        spaced = _LOOSE.search(self.text[typed : self.end]) or any(t.gap for t in tokens)
        self.move_to(back)
        factors = later.args if later.op == "mul" and not is_enclosed(later) else (later,)
        bases = [f.args[0] if f.op in ("pow", "sqrt") else f for f in factors]
        if any(b.op not in ("sym", "sub") or b.value == "e" for b in bases):
            return False
        if numerator.op == first.op == "num":
            over_pi = (numerator.value, first.value, bases[0].value) in _OVER_PI
            return over_pi and not spaced and later.free.isdisjoint("rRd")
        if self.is_exponent and (first.op == "sub" or bases[0].value == r"\sigma"):
            return not tokens[0].gap
        return not spaced and (self.is_exponent or first.op == "num")

    def signed_factor(self) -> Term:
        start = self.next.start
        return self.node("neg", (self.factor(),), start) if self.accept("-") else self.factor()

    def starts_factor(self) -> bool:
        token = self.next
        if token.kind == NAME:
            return not (self.integrals and integrals.at_differential(self))
        if token.text in brackets.BARS:
            return brackets.bar_opens(self)
        if token.text in prefixes.RULES:
            return self.wants(prefixes.RULES[token.text][0])
        return token.kind == DIGIT or token.text in _PRIMARIES or token.text.startswith(r"\begin")

    def at_operator(self) -> bool:
        word = word_of(self.next.text)
        named = word in OPERATOR_WORDS or word in STANDARD_DEFINITIONS
        named = named or (len(word) > 3 and word in FUNCTIONS)
        return named or self.next.text in (*_BIG, r"\mathbb{E}") or derivatives.at_derivative(self)

    def factor(self) -> Term:
        self.deepen()
        start, state = self.next.start, self.state()
        try:
            term = self.primary()
            if self.next.text in ("^", "_", "'", "!", r"\%"):
                term = self.postfixed(term, start)
            if self.next.text == "(" and self.wants("application") and self.is_head(term):
                term = self.postfixed(lists.application(self, term, start), start)
        except Unreadable as error:
            self.restore(state)
            if not (self.is_total and self.is_within_limits):
                raise
            term = recovery.unread_factor(self, state[0], error)
        self.depth -= 1
        return term

    def is_head(self, term: Term) -> bool:
        r"""Whether the bracket after a compound holds its arguments, as in `(f \circ g)(x)`."""
        inside = self.inside()
        is_scripted = self.peek(len(inside.tokens) + 2).text in ("^", "_")
        if is_scripted or not term.free or term.op in ("sym", "sub", "apply", "application"):
            return False
        letters = self.reading.letters
        is_map = term.op in ("infix", "diff", "gradient", "accent", "scripted") or any(
            name in letters.functions or name in letters.applied or name.startswith(r"\mathcal")
            for name in term.free
        )
        return lists.has_separators(inside) or (is_map and lists.is_lone(inside))

    def primary(self) -> Term:
        token = self.next
        if token.kind == NAME:
            slashed = token.text in derivatives.D and derivatives.at_derivative(self)
            return derivatives.slashed(self) if slashed else symbols.symbol(self)
        if token.kind == DIGIT or (token.text == "." and self.peek(1).kind == DIGIT):
            return numerals.number(self)
        if token.text in _PRIMARIES:
            return _PRIMARIES[token.text](self)
        if token.text in brackets.BARS:
            return brackets.barred(self)
        if token.text.startswith(r"\begin"):
            return brackets.environment(self)
        if token.text in prefixes.RULES and self.wants(prefixes.RULES[token.text][0]):
            return prefixes.RULES[token.text][1](self)
        if token.kind == WORD and self.wants("words"):
            return lists.words(self)
        if token.text == r"\dots" and self.wants("elided"):
            self.take()
            return DOTS
        raise self.unexpected()

    def postfixed(self, term: Term, start: int) -> Term:
        while True:
            if self.next.text in ("^", "_"):
                below, above = self.scripts()
                if below and below.holds(("=", r"\in", r"\ge")) and self.wants("ranged"):
                    term = binders.family(self, term, below, above, start)
                    continue
                if below:
                    whole = Term("group", (term,)) if term.op == "sym" else term
                    term = subscripts.subscripted(self, whole, below, start)
                if above:
                    term = self.raised(term, above, start)
                if self.next.text == "^":
                    raise self.error("a second superscript needs braces round the first")
            elif self.accept("'"):
                is_of_name = term.op == "pow" and term.args[0].op == "sym" and not self.is_total
                if (
                    is_of_name
                    and next((t.text for t in self.tokens[self.position :] if t.text != "'"), "")
                    == "("
                ):
                    raise self.error("write this derivative of a power of a function with brackets")
                term = self.node("marked", (term,), start, "'")
            elif self.accept("!"):
                twice = self.accept("!")
                if self.next.text == "!":
                    raise self.error("write this factorial as a product")
                term = _double_factorial(term) if twice else apply("factorial", term)
                term = term.at((start, self.end))
            elif self.accept(r"\%"):
                if self.next.kind == DIGIT:
                    raise self.error(r"write a remainder with \bmod, or a product with \cdot")
                term = self.node("div", (term, num(100)), start)
            else:
                return term

    def raised(self, base: Term, above: Self, start: int) -> Term:
        texts, above.is_exponent = above.texts, True
        if len(texts) == 1 and texts[0] in _MARKS:
            return self.node("marked", (base, above.marker()), start, _MARKS[texts[0]])
        if len(texts) > 1 and _MARKS.get(texts[-1]) == r"\top":
            power = -num(1) if texts[:-1] == ["-"] else above.part(0, -1).whole()
            return self.node("marked", (base**power,), start, r"\top")
        if texts == ["-", "T"]:
            return self.node("marked", (base, above.whole()), start, "-T")
        if texts == [r"\circ"]:
            return self.node("mul", (base, PI / 180), start)
        if texts[:1] in ([r"\odot"], [r"\circ"]) and texts[1:] == ["2"]:
            return self.node("hadamard", (base, base), start)
        if order := _factorial_order(above):
            rising = texts[0].startswith(r"\bar")
            return self.node("rising", (base if rising else base - order + 1, order), start)
        return self.node("pow", (base, above.whole()), start)

    def marker(self) -> Term:
        """A mark as the exponent that it may also be."""
        return self.whole() if self.texts[0] in ("T", "t", "H") else ZERO


def _factorial_order(above: Parser) -> Term | None:
    r"""The n of the rising and falling powers `x^{\overline{n}}` and `x^{\underline{n}}`."""
    first = above.next
    if not above.text.startswith((r"\overline", r"\underline"), first.start):
        return None
    if first.kind == NAME:
        order = Term("sym", (), first.text.partition("{")[2][:-1]) if not above.tokens[1:] else None
    else:
        alone = group_end(above.tokens, 1) == len(above.tokens)
        order = above.part(1).whole() if alone else None
    return order if order and order.free <= set("jklmnr") else None


def _double_factorial(n: Term) -> Term:
    k = sym(fresh("k", n.free))
    return apply("prod", n - 2 * k + 2, k, 1, apply("ceil", without_spans(n) / 2))


def _fraction(p: Parser) -> Term:
    start = p.take().start
    above, below = p.argument(), p.argument()
    if derivatives.is_quotient(above, below):
        return derivatives.quotient(p, above, below, start)
    if derivatives.is_variation(above, below):
        p.admit("prefix", "functional derivatives are not supported", (start, p.end))
        parts = [Term("prefix", (s.part(1).whole(),), r"\delta", s.span) for s in (above, below)]
        return p.node("div", parts, start)
    numerator = integrals.numerator(p, above) if p.integrals else above.whole()
    return p.node("div", (numerator, below.whole()), start)


def _binomial(p: Parser) -> Term:
    start = p.take().start
    total, parts = p.argument().whole(), p.argument().listed()
    if len(parts) == 1:
        return p.node("binomial", (total, *parts), start)
    if any(part is DOTS for part in parts):
        raise p.error("write this multinomial coefficient with factorials", (start, p.end))
    orders = apply("mul", *(apply("factorial", part) for part in parts))
    return p.node("div", (apply("factorial", total), orders), start)


def _root(p: Parser) -> Term:
    start = p.take().start
    degree = p.group().whole() if p.next.text == "[" else None
    typed_in_unicode = p.text[start] != "\\"
    body = numerals.number(p) if typed_in_unicode and p.next.kind == DIGIT else p.argument().whole()
    return p.node("root", (body, degree), start) if degree else p.node("sqrt", (body,), start)


def _conjugate(p: Parser) -> Term:
    start = p.take().start
    return p.node("marked", (p.argument().whole(),), start, r"\bar")


def _infinity(p: Parser) -> Term:
    token = p.take()
    return INFINITY.at((token.start, token.end))


_PRIMARIES: dict[str, Callable[[Parser], Term]] = {
    r"\frac": _fraction, r"\binom": _binomial, r"\sqrt": _root, r"\bar": _conjugate,
    r"\infty": _infinity, r"\sum": binders.big_operator, r"\prod": binders.big_operator,
    r"\partial": derivatives.partial, r"\nabla": derivatives.gradient,
    r"\left.": brackets.invisible,
}  # fmt: skip
_PRIMARIES |= dict.fromkeys(CLOSING, brackets.bracketed)
_PRIMARIES |= dict.fromkeys(integrals.SIGNS, integrals.integral)
_PRIMARIES |= dict.fromkeys(OTHER_BIG, binders.big_operator)
