"""A name with its scripts, and whether the bracket after it is an argument or a factor."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from ...core import Term, num, sym
from ...core.latex import BESSEL_LETTERS
from ..names import LETTERS
from . import derivatives, operators, relations
from .brackets import split_at_bar, with_power
from .cursor import group_end
from .dots import DOTS
from .spellings import BARE_WORDS, RELATION_SIGNS
from .survey import ITERATE, may_follow_function
from .tokens import DIGIT, NAME, WORD, Token, upright, word_of

if TYPE_CHECKING:
    from .parser import Parser

_ONES = (r"\mathbb{1}", r"\mathbf{1}")
_INDICATORS = (*_ONES, r"\mathbb{I}", r"\mathbf{I}", "I", r"\chi", upright("I"))
_LIKELY_FUNCTIONS = frozenset("fghFGHLpqu") | {
    r"\phi",
    r"\varphi",
    r"\sigma",
    r"\ell",
    r"\mathcal{L}",
}
_SPECIAL = {
    (r"\Gamma", 1): "gamma", (r"\Gamma", 2): "gamma_upper", (r"\gamma", 2): "gamma_lower",
    (r"\psi", 1): "digamma", (r"\zeta", 1): "zeta", (upright("B"), 2): "beta", ("B", 2): "beta",
    (upright("Beta"), 2): "beta", (r"\Phi", 1): "normal_cdf", ("O", 1): "big_o",
    (r"\mathcal{O}", 1): "big_o", (upright("O"), 1): "big_o", ("o", 1): "little_o",
}  # fmt: skip
_BESSEL = {letter: op for op, letter in BESSEL_LETTERS.items()}
_UNSUPPORTED = frozenset(
    {
        r"\Theta",
        r"\Omega",
        r"\tilde{O}",
        r"\tilde{\mathcal{O}}",
        "O_",
        "o_",
        r"\zeta",
        r"\Gamma",
        upright("B"),
        upright("B") + "_",
    }
)
_LABEL_SIGNS = frozenset({"*", "+", "-", r"\infty", r"\perp", r"\|", r"\pm", r"\top"})
_DOTS = (r"\cdot", ".")
_ENDS = (upright("min"), upright("max"))
_LINKS = ("|", r"\to")


def indicator(p: Parser, start: int) -> Term | None:
    """The condition after an indicator's sign, in brackets or as a subscript, if there is one."""
    back = p.position
    if p.next.text == "_":
        inside = p.script()
        if inside.tokens and group_end(inside.tokens, 0) == len(inside.tokens) > 1:
            inside = inside.group(any_closing=True)
    elif p.next.text in ("(", "[", r"\{"):
        inside = p.group()
    else:
        return None
    if inside.holds(relations.CONDITION_SIGNS):
        return p.node("indicator", (relations.event(inside),), start)
    after = p.position
    p.move_to(back)
    is_interval = p.peek(1).text == "{" and p.peek(2).text in ("(", "[") and inside.holds(",")
    if p.next.text == "_" and is_interval and p.peek(after - back).text == "(":
        where = p.script()
        member = relations.membership(where, p.group().whole())
        where.finish()
        return p.node("indicator", (member,), start)
    return None


def symbol(p: Parser) -> Term:
    token = p.take()
    name, start, letters = token.text, token.start, p.reading.letters
    if name in _INDICATORS and (found := indicator(p, start)):
        return found
    if len(name) > 1 or name in "EPVDHN":
        p.reading.consulted |= name[1:] not in LETTERS
        key = name + "_" * (p.next.text == "_")
        if key == "D_" and key not in letters.assumed and derivatives.at_euler_operator(p):
            p.move_to(p.position - 1)
            return derivatives.gradient(p)
        if key not in letters.functions and (found := operators.operator(p, token)):
            return found
        if name == r"\delta" and _is_variation(p):
            name += " " + p.take().text
        if name == r"\Delta" and p.next.kind == NAME and not word_of(p.next.text):
            p.reading.consulted = True
            name += "" if name in letters.values else " " + p.take().text
    if p.next.text not in ("_", "^", "'", "(", "["):
        return _plain(p, name, start)
    return _Scripted(p, name, start).term()


def _is_variation(p: Parser) -> bool:
    r"""`\delta x^2` is the square of one symbol, or a product."""
    if p.next.kind != NAME or p.next.gap or r"\delta" in p.reading.letters.assumed:
        return False
    if not _is_delta_a_prefix(p.text):
        return False
    return p.reading.other_way(r"\delta x^2 may be (\delta x)^2 or \delta (x^2): add brackets")


@lru_cache(maxsize=8)
def _is_delta_a_prefix(text: str) -> bool:
    """Whether a letter always follows it, and once with a power."""
    after = re.findall(r"\\delta(?![A-Za-z])\s*(\\?[A-Za-z]*)(\^?)", text)
    return all(letter for letter, _ in after) and any(power for _, power in after)


def _plain(p: Parser, name: str, start: int) -> Term:
    if name == r"\mathbb{1}" and p.reading.as_fallback(r"\mathbb{1} may be ones or the identity"):
        return p.node("identity", (), start)
    if name in _ONES:
        return p.node("ones", (), start)
    if name == r"\mathbf{0}":
        return p.node("num", (), start, Fraction(0))
    if name in (upright("e"), upright("i")):
        return p.node("const", (), start, word_of(name))
    if name == upright("d"):
        raise p.error(
            "a differential can only stand in an integral or a derivative", (start, p.end)
        )
    if re.fullmatch(r"\\mathbb\{[RCZNQ]\}", name):
        raise p.error("a set cannot stand here", (start, p.end))
    return p.node("sym", (), start, name)


def with_label(name: str, label: str) -> str:
    """The name of a symbol whose subscript is part of its name."""
    if name.endswith(ITERATE):
        return f"{name.removesuffix(ITERATE)}^{{({label})}}"
    stem, marks = re.fullmatch(r"(.*?)((?:\^\{.*\})?'*)", name).groups()  # type: ignore[union-attr]
    return f"{stem}_{{{label}}}{marks}"


def _label(tokens: Sequence[Token]) -> str:
    label = ""
    for token in tokens:
        text = word_of(token.text) or token.text
        label += " " * bool(text[0].isalpha() and re.search(r"\\[A-Za-z]+$", label)) + text
    return label


def subscripted(p: Parser, base: Term, below: Parser, start: int) -> Term:
    """A subscript that is plainly a label joins the name. Any other is left to `Naming`."""
    if base.op != "sym" and below.texts in (["+"], ["-"]):
        return p.node("marked", (base,), start, below.next.text)
    pieces = below.split(",")
    if base.op == "sym" and below.holds(_LINKS):
        return _linked(p, base, below, start)
    if base.op == "sym" and _has_dots(below):
        return _averaged(p, base, below, start)
    labels = [piece for piece in pieces if _is_label(piece.tokens)]
    if labels and base.op != "sym":
        raise p.error("cannot read this subscript", below.span)
    if labels:
        label = ",".join(_label(piece.tokens) for piece in labels)
        if (base.value, label) == (r"\gamma", "E") and word_of(below.next.text):
            return p.node("const", (), start, "euler")
        base = p.node("sym", (), start, with_label(base.value, label))
        pieces = [piece for piece in pieces if piece not in labels]
        if not pieces:
            return base
    if below.next.text == "(" and group_end(below.tokens, 0) == len(below.tokens):
        raise p.error("order statistics are not supported", below.span)
    label = ",".join(_label(piece.tokens) for piece in pieces)
    together = _run_together(pieces[0]) if len(pieces) == 1 else None
    parts = together or [piece.whole() for piece in pieces]
    return p.node("sub", (base, *parts), start, (label, together is not None))


def _has_dots(below: Parser) -> bool:
    texts = [text for text in below.texts if text != ","]
    plain = all(t.kind == NAME or t.text in (*_DOTS, ",") for t in below.tokens)
    return plain and bool(texts) and (texts[0] in _DOTS or texts[-1] in _DOTS)


def _averaged(p: Parser, base: Term, below: Parser, start: int) -> Term:
    r"""The dot of `\bar{y}_{i \cdot}` is part of the name."""
    if p.reading.letters.dimensions:
        raise p.error("rows and columns of a matrix are not supported: write entries", below.span)
    tokens = [token for token in below.tokens if token.text != ","]
    label = "".join(r"\ast" if token.kind == NAME else r"\cdot" for token in tokens)
    own = p.node("sym", (), start, with_label(base.value, label))
    indices = [token for token in tokens if token.kind == NAME]
    p.reading.consulted = True
    return subscripted(p, own, p.over(indices), start) if indices else own


def _linked(p: Parser, base: Term, below: Parser, start: int) -> Term:
    r"""`P_{k|k-1}` and `m_{i \to j}` have two indices, and are not `P_{k,k-1}` or `m_{ij}`."""
    parts = below.split(*_LINKS)
    if len(parts) != 2:
        raise p.error("cannot read this subscript", below.span)
    if any(token.kind == NAME and token.text not in tuple("ijklmntNT") for token in below.tokens):
        return p.node("sym", (), start, with_label(base.value, _label(below.tokens)))
    link = "|" if below.holds("|") else r"\to"
    indices = [part.whole() for part in parts]
    own = sym(f"{base.value}^{{{link}}}")
    return p.node("sub", (own, *indices), start, (_label(below.tokens), False))


def _is_label(tokens: Sequence[Token]) -> bool:
    if any(token.text in ("(", "+", "-", "_") for token in tokens[1:]):
        return False
    worded = any(t.kind == WORD or word_of(t.text) for t in tokens)
    return worded or (len(tokens) == 1 and tokens[0].text in _LABEL_SIGNS)


def _run_together(piece: Parser) -> list[Term] | None:
    """The letters and numbers of a subscript that has nothing else, such as `ij`, `i1` or `kk'`."""
    if not piece.tokens or any(t.kind not in (NAME, DIGIT) and t.text != "'" for t in piece.tokens):
        return None
    parts = []
    while piece.next.text:
        start = piece.next.start
        if piece.next.kind == DIGIT:
            digits = piece.digits()
            if len(digits) > 18:
                raise piece.error("this subscript is too long", piece.span)
            parts.append(piece.node("num", (), start, Fraction(digits)))
        elif piece.next.kind == NAME:
            name = piece.take().text
            while piece.accept("'"):
                name += "'"
            parts.append(piece.node("sym", (), start, name))
        else:
            raise piece.unexpected()
    return parts


class _Scripted:
    """A name and the scripts after it, until it is known what they mean."""

    def __init__(self, p: Parser, name: str, start: int) -> None:
        self.p, self.name, self.start = p, name, start
        self.bare = (start, p.end)
        self.primes = self.take_primes()
        self.below, self.above = p.scripts()
        self.primes += 0 if self.above else self.take_primes()
        if self.above is None and p.next.text == "^":
            self.above = p.script()
        texts = self.above.texts if self.above else []
        if texts and set(texts) == {r"\prime"}:
            self.primes, self.above = self.primes + len(texts), None
        elif self.above and len(texts) == 1 and name != "e" and _is_decoration(self.above.next):
            self.name += f"^{{{texts[0]}}}"
            self.above = None
        self.key = name + "_" * bool(self.below)

    def take_primes(self) -> int:
        count = 0
        while self.p.accept("'"):
            count += 1
        return count

    def term(self) -> Term:
        p = self.p
        if p.next.text in ("(", "[") and (called := self.called()):
            return called
        name, below, above = self.name + "'" * self.primes, self.below, self.above
        if name == r"\delta" and below and above and {*below.texts, *above.texts} <= set("ijklmn"):
            return p.node("sub", (sym(name), below.whole(), above.whole()), self.start, ("", False))
        term = _plain(p, name, self.start)
        if term.op in ("ones", "identity"):
            term = p.node(term.op, [below.whole()] if below else [], self.start)
            term = p.node("marked", (term,), self.start, "'") if self.primes else term
        elif term.op == "num":
            pass
        elif above and ((bare := self.is_bare_iterate(above)) or self.is_iterate(above)):
            index = above if bare else above.inside()
            term = subscripted(p, sym(name + ITERATE), index, self.start)
            term, above = subscripted(p, term, below, self.start) if below else term, None
        elif below:
            term = subscripted(
                p, term.at(self.bare if name == self.key[:-1] else None), below, self.start
            )
        return with_power(p, term, below, above, self.start)

    def is_bare_iterate(self, above: Parser) -> bool:
        reading = self.p.reading
        reading.consulted |= above.next.kind == NAME
        is_index = self.name in reading.letters.iterates and above.next.text
        return bool(is_index and re.fullmatch(r"\d+|[ijkltK]([-+]\d+)?", "".join(above.texts)))

    def is_iterate(self, above: Parser) -> bool:
        typed = "".join("a" if t.kind == NAME else t.text for t in above.tokens)
        if self.name == "e" or not re.fullmatch(r"\((\d+|a([-+]\d+)?)\)", typed):
            return False
        self.p.reading.consulted = True
        shifted = "+" in typed or "-" in typed
        doubt = f"{self.name}^{{(...)}} may be a power or an iterate: drop the brackets of a power"
        plain = self.name in self.p.reading.letters.values
        return not (shifted and plain and not self.p.reading.other_way(doubt))

    def called(self) -> Term | None:
        """The application, if the bracket holds arguments."""
        p, letters = self.p, self.p.reading.letters
        p.reading.consulted = True
        if self.above and not may_follow_function(self.above.tokens):
            return None
        is_value = self.key in letters.values or self.key in p.bound
        if self.above and self.above.next.text == "(" and self.key not in letters.functions:
            is_value |= self.key + ITERATE in letters.values
        dotted = re.fullmatch(r"\\(d?)dot\{(.*)\}", self.name)
        if dotted and not is_value and dotted[2] not in letters.values:
            self.name, self.primes = dotted[2], self.primes + 1 + len(dotted[1])
            return self.application()
        is_operator = word_of(self.name) in BARE_WORDS and self.key not in letters.assumed
        if (self.key in letters.functions or is_operator) and self.key not in p.bound:
            return self.application()
        if not is_value and (entry := self.table_entry()):
            return entry
        if self.key == "I_" and self.below and letters.dimensions:
            is_identity = set(self.below.texts) <= letters.dimensions
            return None if is_identity or r"\times" in self.below.texts else self.special()
        if is_value or self.key + "'" * self.primes in letters.values:
            return None
        if self.key in ("e", "i", r"\pi", r"\mathbf{I}", upright("e"), upright("i"), *_ONES):
            return None
        if found := self.special():
            return found
        if self.below and self.name in _BESSEL and p.next.text == "(" and not p.inside().holds(","):
            return None  # the Bessel function is its other reading
        if self.name in (r"\lambda", r"\sigma") and self.below and self.below.next.text in _ENDS:
            return self.application()
        if self.key in _UNSUPPORTED or (self.key == r"\delta" and p.integrals):
            raise p.error(f"this use of {self.name} is not supported", (self.start, p.end))
        evident = self.primes or self.key in letters.primed or word_of(self.name)[1:]
        beside_cdf = self.key in (r"\phi", r"\varphi") and re.search(r"\\Phi|Φ", p.text)
        evident = evident or self.is_signal() or self.is_parametrised()
        if evident or beside_cdf or p.inside().holds((",", ";")):
            return self.application()
        shown = self.name + "_{...}" * bool(self.below)
        doubt = (
            f"{shown} before a bracket may be a function or a factor (for a factor, write \\cdot)"
        )
        if p.reading.in_assumption and doubt not in p.reading.doubts:
            return self.application()
        other = p.reading.other_way(doubt, rf"{self.name} : \mathbb{{R}} \to \mathbb{{R}}")
        return self.application() if other != (self.name in _LIKELY_FUNCTIONS) else None

    def is_parametrised(self) -> bool:
        r"""`p_\theta(x)` beside a derivative in its parameter."""
        below = "".join(self.below.texts) if self.below else ""
        sign = r"(\\nabla_|\\partial)[\s{_]*"
        return below[:1] == "\\" and bool(re.search(sign + re.escape(below), self.p.text))

    def is_signal(self) -> bool:
        """`x[n - k]`: square brackets round nothing but indices hold no factor."""
        texts = set(self.p.inside().texts) - set("+-0123456789")
        return self.p.next.text == "[" and texts <= set("ijklmnN") and self.name not in "abcd"

    def table_entry(self) -> Term | None:
        r"""`p(x)` and `\pi(a \mid s)` beside `\sum_x` and `\sum_a`: x and a only label outcomes."""
        p = self.p
        if not p.reading.letters.outcomes or self.primes or self.below or p.next.text != "(":
            return None
        tokens = [t for t in p.inside().tokens if t.text != "'"]
        names, separators = tokens[::2], [t.text for t in tokens[1::2]]
        if (
            any(t.kind != NAME for t in names)
            or not set(separators) <= {",", "|"}
            or p.reading.letters.outcomes.isdisjoint(t.text for t in names)
            or (self.name, len(names)) in _SPECIAL
            or self.name in ("e", r"\delta")
            or word_of(self.name)
        ):
            return None
        indices = [part.whole() for part in p.group().split(",", "|")]
        pattern = " ".join(t.text for t in tokens)
        return self.powered(p.node("index", (sym(self.name), *indices), self.start, pattern))

    def special(self) -> Term | None:
        p, below = self.p, self.below
        count = len(p.inside().split(",", ";"))
        op = _BESSEL.get(self.name) if below and count == 1 else _SPECIAL.get((self.name, count))
        if below and self.name == r"\psi" and count == 1 and below.next.kind == DIGIT:
            op = "polygamma"
        elif not op or (below and op not in BESSEL_LETTERS) or (p.next.text == "[" and below):
            return None
        doubt = f"{self.name} with an index may be a Bessel function or a factor (write \\cdot)"
        if below and below.texts in (["i"], ["j"], ["t"]) and not p.reading.other_way(doubt):
            return None
        arguments = [*([below.whole()] if below else []), *self.arguments()]
        above = self.above
        if op == "digamma" and (self.primes or (above and above.next.text == "(")):
            order = above.whole().at(None) if above and not self.primes else num(self.primes)
            term = p.node("polygamma", (order, *arguments), self.start)
            return term if not (above and self.primes) else self.powered(term)
        if len(arguments) != count + bool(below):
            raise p.error("cannot read these arguments", (self.start, p.end))
        term = p.node(op, arguments, self.start)
        if self.primes:
            term = operators.derivative_at(p, term, self.primes)
        return self.powered(term)

    def arguments(self) -> list[Term]:
        inside = self.p.group()
        sides = split_at_bar(inside)
        known = self.key in self.p.reading.letters.functions
        if (sides[1:] and not known) or inside.holds(RELATION_SIGNS):
            raise self.p.error("densities and conditional laws are not supported", inside.span)
        arguments = [argument for side in sides for argument in side.listed()]
        if DOTS in arguments:
            raise self.p.error("a function needs a fixed number of arguments", inside.span)
        return arguments

    def application(self) -> Term:
        p, above = self.p, self.above
        head = sym(self.name)
        if self.below:
            head = subscripted(p, head, self.below, self.start)
        arguments = self.arguments()
        orders = (self.primes,) * bool(self.primes)
        if above and above.next.text == "(":
            counts = above.inside().listed()
            if self.primes or any(k.op != "num" or k.value not in range(21) for k in counts):
                raise p.error("the order of a derivative must be a number up to 20", above.span)
            orders, self.above = tuple(int(k.value) for k in counts), None
        if orders and len(orders) != len(arguments):
            raise p.error("say which argument the derivative is taken in", (self.start, p.end))
        orders = orders or (0,) * len(arguments)
        return self.powered(p.node("apply", (head, *arguments), self.start, orders))

    def powered(self, term: Term) -> Term:
        if self.above is None:
            return term
        if self.above.texts == ["-", "1"]:
            raise self.p.error("inverse functions are not supported", self.above.span)
        return self.p.node("pow", (term.at(None), self.above.whole()), self.start)


def _is_decoration(token: Token) -> bool:
    """A word is a label, as in `x^{\\text{new}}`, unless a space sets it apart as an exponent."""
    worded = token.kind == WORD or len(word_of(token.text)) > 1
    return token.text in ("*", "+", "-") or (worded and not token.gap)
