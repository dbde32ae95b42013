"""The grammar of expressions, by precedence climbing. `nodes.py` lists what it builds."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from ...core import INFINITY, PI, ZERO, Term, apply, fresh, num, sym
from . import binders, brackets, derivatives, recovery, relations, symbols
from .cursor import Cursor, group_end, is_enclosed, without_spans
from .dots import DOTS, close_dots
from .errors import Unreadable
from .limits import MAX_DIGITS
from .spellings import CLOSING, OPERATOR_WORDS, STANDARD_DEFINITIONS
from .tokens import DIGIT, NAME, Token, word_of

TIMES = (r"\cdot", r"\times", "*")
_INFIX = {
    r"\odot": "hadamard",
    r"\circ": "hadamard",
    r"\otimes": "kron",
    r"\bmod": "mod",
    "mod": "mod",
}
_BIG = (r"\sum", r"\prod", r"\int")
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


class Parser(Cursor):
    open_bar = ""
    """The bar that the next such bar would close."""
    integrals = 0
    """How many integrals are waiting for their differential."""
    differential: Term | None = None
    """The variable of a differential that was found in a numerator."""
    is_exponent = False
    last_operator: Term | None = None
    """The latest sum or limit, whose body no bracket ends."""

    def statement(self) -> Term:
        """All the tokens, as a condition or an expression."""
        return self.all_of(relations.implication)

    def all_of(self, rule: Callable[[Parser], Term]) -> Term:
        first = self.position
        try:
            term = rule(self)
            self.finish()
        except Unreadable as error:
            if not self.can_go_on:
                raise
            self.move_to(len(self.tokens))
            return recovery.unread(self.part(first), error)
        return term

    def whole(self) -> Term:
        """All the tokens, as an expression."""
        if len(self.tokens) > 2 and self.holds((r"\over", r"\choose")):
            parts = self.split(r"\over", r"\choose")
            if len(parts) == 2:
                op = "div" if self.holds((r"\over",)) else "binomial"
                return Term(op, tuple(part.whole() for part in parts), None, self.span)
        return self.all_of(relations.side)

    def listed(self) -> list[Term]:
        return [DOTS if p.texts == [r"\dots"] else p.whole() for p in self.split(",", ";")]

    def expression(self) -> Term:
        start = self.next.start
        terms = [self.addend()]
        while self.next.text in ("+", "-") and self.differential is None:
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

    def addend(self, earlier: list[Term] | None = None) -> Term:
        start = self.next.start
        signs: list[Token] = []
        while self.next.text in ("+", "-") and len(signs) < 2:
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
            term = self.node("neg", (term,), sign.start) if sign.text == "-" else term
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
            elif text == "/" or text in _INFIX:
                left = self.multiplied(factors, start, signs)
                self.take()
                right = self.divisor(left) if text == "/" else self.run()
                factors, signs = [self.node(_INFIX.get(text, "div"), (left, right), start)], []
            elif self.starts_factor():
                if self.next.kind == DIGIT and self.tokens[self.position - 1].kind == DIGIT:
                    self.refuse_second_number(factors[-1])
                factors.append(self.factor())
            else:
                break
        return self.multiplied(factors, start, signs)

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
        """Factors with no sign between them."""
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
            return not (self.integrals and binders.at_differential(self))
        if token.text in brackets.BARS:
            return brackets.bar_opens(self)
        return token.kind == DIGIT or token.text in _PRIMARIES or token.text.startswith(r"\begin")

    def at_operator(self) -> bool:
        """Whether a function, sum or derivative begins here, to end a bracketless argument."""
        word = word_of(self.next.text)
        named = word in OPERATOR_WORDS or word in STANDARD_DEFINITIONS
        return named or self.next.text in (*_BIG, r"\mathbb{E}") or derivatives.at_derivative(self)

    def factor(self) -> Term:
        self.deepen()
        start = self.next.start
        state = self.position, self.depth, self.bound, self.open_bar, self.integrals
        try:
            term = self.primary()
            if self.next.text in ("^", "_", "'", "!", r"\%"):
                term = self.postfixed(term, start)
        except Unreadable as error:
            first, self.depth, self.bound, self.open_bar, self.integrals = state
            if not self.can_go_on:
                raise
            term = recovery.unread_factor(self, first, error)
        self.depth -= 1
        return term

    def primary(self) -> Term:
        token = self.next
        if token.kind == NAME:
            slashed = token.text in derivatives.D and derivatives.at_derivative(self)
            return derivatives.slashed(self) if slashed else symbols.symbol(self)
        if token.kind == DIGIT or (token.text == "." and self.peek(1).kind == DIGIT):
            return self.number()
        if token.text in _PRIMARIES:
            return _PRIMARIES[token.text](self)
        if token.text in brackets.BARS:
            return brackets.barred(self)
        if token.text.startswith(r"\begin"):
            return brackets.environment(self)
        raise self.unexpected()

    def digits(self) -> str:
        found = self.take().text
        while self.next.kind == DIGIT and self.next.start == self.end:
            found += self.take().text
        return found

    def number(self) -> Term:
        start = self.next.start
        typed = self.digits()
        while self.at_thousands():
            self.move_to(self.position + 3 * (self.next.text == "{"))
            typed += self.digits()
        if self.next.text == "." and self.peek(1).kind == DIGIT and "." not in typed:
            typed += self.digits()
        if repeating := self.repeating(typed, start):
            return repeating
        if len(typed) > MAX_DIGITS or typed == ".":
            raise self.error(f"a number may have {MAX_DIGITS:,} digits at most", (start, self.end))
        if typed == "1" and (indicator := symbols.indicator(self, start)):
            return indicator
        value = Fraction(typed) if "." in typed else Fraction(int(typed))
        term = self.node("num", (), start, value)
        if self.next.start == self.end and self.next.text in ("e", "E", r"\frac"):
            return self.continued_number(term, start, plain="." not in typed and typed != "1")
        return term

    def repeating(self, typed: str, start: int) -> Term | None:
        r"""The number `0.1\overline{6}`, of which `typed` has been taken."""
        rest = "".join(self.texts[self.position : self.position + 40])
        match = re.match(r"\\bar\{(\d+)\}" if "." in typed else r"\.\\bar\{(\d+)\}", rest)
        if not match or len(typed) > MAX_DIGITS:
            return None
        self.move_to(self.position + len(match[1]) + 3 + ("." not in typed))
        period = Fraction(int(match[1]), 10 ** len(match[1]) - 1)
        value = Fraction(typed) + period / 10 ** len(typed.partition(".")[2])
        return self.node("div", (num(value.numerator), num(value.denominator)), start)

    def at_thousands(self) -> bool:
        """Whether a group of three digits follows, as in `1\\,000` and `1{,}000`."""
        comma = self.next.text == "{" and (self.peek(1).text, self.peek(2).text) == (",", "}")
        if not (comma or (self.next.gap and self.next.kind == DIGIT)):
            return False
        group = [self.peek(3 * comma + k) for k in range(4)]
        return [t.kind == DIGIT and not (k and t.gap) for k, t in enumerate(group)] == [1, 1, 1, 0]

    def continued_number(self, number: Term, start: int, *, plain: bool) -> Term:
        """`1e-3` and `2\\frac12`, each of which could also be a product."""
        back = self.position
        if self.next.text == r"\frac":
            part = self.primary()
            values = [a.value for a in part.args if a.op == "num"]
            proper = part.op == "div" and len(values) == 2 and values[0] < values[1]
            doubt = "a number before a fraction may be a mixed number: write + or \\cdot"
            if not proper:
                return self.node("mul", (number, self.postfixed(part, start)), start)
            op = "add" if self.reading.other_way(doubt) else "mul"
            return self.node(op, (number, part), start)
        self.take()
        negative = self.next.text == "-"
        if self.next.text in ("+", "-") and self.next.start == self.end:
            self.take()
        if self.next.kind == DIGIT and self.next.start == self.end:
            power = self.digits()
            doubt = r"2e-1 may be 0.2 or 2e - 1: write \times 10^{-1}, or add spaces"
            if len(power) <= 3 and not (plain and self.reading.other_way(doubt)):
                scale = Fraction(10) ** (-int(power) if negative else int(power))
                return self.node("num", (), start, number.value * scale)
        self.move_to(back)
        return number

    def postfixed(self, term: Term, start: int) -> Term:
        while True:
            if self.next.text in ("^", "_"):
                below, above = self.scripts()
                if below:
                    whole = Term("group", (term,)) if term.op == "sym" else term
                    term = symbols.subscripted(self, whole, below, start)
                if above:
                    term = self.raised(term, above, start)
                if self.next.text == "^":
                    raise self.error("a second superscript needs braces round the first")
            elif self.accept("'"):
                term = self.node("marked", (term,), start, "'")
            elif self.accept("!"):
                twice = self.accept("!")
                if self.next.text == "!":
                    raise self.error("write this factorial as a product")
                term = _double_factorial(term) if twice else apply("factorial", term)
                term = term.at((start, self.end))
            elif self.accept(r"\%"):
                term = self.node("div", (term, num(100)), start)
            else:
                return term

    def raised(self, base: Term, above: Parser, start: int) -> Term:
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
    numerator = binders.numerator(p, above) if p.integrals else above.whole()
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
    body = p.number() if typed_in_unicode and p.next.kind == DIGIT else p.argument().whole()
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
    r"\int": binders.integral, r"\partial": derivatives.partial, r"\nabla": derivatives.gradient,
    r"\left.": brackets.invisible,
} | dict.fromkeys(CLOSING, brackets.bracketed)  # fmt: skip
