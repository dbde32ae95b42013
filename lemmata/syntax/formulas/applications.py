"""A name with its scripts, and whether the bracket after it is an argument or a factor."""

from __future__ import annotations

import re
from fractions import Fraction

from ...core import FUNCTIONS, Term, num, sym
from . import lists, operators
from .brackets import split_at_bar, with_power
from .cursor import group_end
from .dots import DOTS
from .grammar import Grammar
from .spellings import BARE_WORDS, RELATION_SIGNS
from .subscripts import subscripted
from .survey import ARRAY_NAME, ITERATE, may_follow_function
from .tokens import DIGIT, NAME, WORD, Token, upright, word_of

ONES = (r"\mathbb{1}", r"\mathbf{1}")
_LIKELY_FUNCTIONS = frozenset("fghFGHLpqu") | {
    r"\phi",
    r"\varphi",
    r"\sigma",
    r"\ell",
    r"\mathcal{L}",
}
_SYMBOLS = {op: f.symbol.partition("(")[0] for op, f in FUNCTIONS.common.items() if f.symbol}
_SPECIAL = {(head, FUNCTIONS[op].arity): op for op, head in _SYMBOLS.items()} | {
    ("B", 2): "beta", (upright("Beta"), 2): "beta", ("O", 1): "big_o",
    (r"\mathcal{O}", 1): "big_o", (upright("O"), 1): "big_o", ("o", 1): "little_o",
}  # fmt: skip
_CONSTANTS = ("e", "i", r"\pi")
_MAPS = frozenset("fgh") | {r"\ell", r"\phi", r"\varphi", r"\psi", r"\mathcal{L}"}
"""Letters that are never factors if they are functions anywhere."""
_BESSEL = {head[0]: op for op, head in _SYMBOLS.items() if "_" in head}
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
_SPECTRAL = ("\\lambda_", "\\sigma_", r"\rho", r"\kappa", "\\kappa_")
_CAPITAL = re.compile(r"(?<![A-Za-z])[A-Z](?![a-z])|\\[A-Z]")
_ENDS = (upright("min"), upright("max"))


def plain_name(p: Grammar, name: str, start: int) -> Term:
    if name == r"\mathbb{1}" and p.reading.as_fallback(r"\mathbb{1} may be ones or the identity"):
        return p.node("identity", (), start)
    if name in ONES:
        return p.node("ones", (), start)
    if name == r"\mathbf{0}":
        return p.node("num", (), start, Fraction(0))
    if name in (upright("e"), upright("i")):
        return p.node("const", (), start, word_of(name))
    if name == upright("d"):
        message = "a differential can only stand in an integral or a derivative"
        p.admit("prefix", message, (start, p.end))
    if re.fullmatch(r"\\mathbb\{[RCZNQ]\}", name):
        p.admit("space", "a set cannot stand here", (start, p.end))
        return p.node("space", (), start, name)
    return p.node("sym", (), start, name)


class Scripted:
    """A name and the scripts after it, until it is known what they mean."""

    def __init__(self, p: Grammar, name: str, start: int) -> None:
        self.p, self.name, self.start = p, name, start
        self.bare = (start, p.end)
        self.primes = self.take_primes()
        self.below, self.above = p.scripts()
        self.primes += 0 if self.above else self.take_primes()
        if self.above is None and p.next.text == "^":
            self.above = p.script()
        self.outer_power = self.split_superscript()
        texts = self.above.texts if self.above else []
        if texts and set(texts) <= {r"\prime", "'"}:
            self.primes, self.above = self.primes + len(texts), None
        elif self.above and len(texts) == 1 and name != "e" and _is_decoration(self.above.next):
            self.name += f"^{{{texts[0]}}}"
            self.above = None
        self.key = name + "_" * bool(self.below)

    def split_superscript(self) -> Grammar | None:
        r"""The `\top` of `x^{(i)\top}` and the 2 of `x^{*2}`, which apply to the whole name."""
        above = self.above
        if (
            above is None
            or len(above.tokens) < 2
            or above.next.text not in ("(", "*", "'", r"\prime")
        ):
            return None
        cut = group_end(above.tokens, 0) or 0
        rest = above.part(cut)
        rest = rest.script() if rest.next.text == "^" and len(rest.tokens) in (2, 4) else rest
        marks = (r"\top", "T", upright("T"), *("2" if cut == 1 else "+-*"))
        if len(rest.tokens) != 1 or rest.next.text not in marks or self.name == "e":
            return None
        self.above = above.part(0, cut)
        return rest

    def take_primes(self) -> int:
        count = 0
        while self.p.accept("'"):
            count += 1
        return count

    def term(self) -> Term:
        p = self.p
        if self.is_transposed():
            self.primes = 0
            return p.node("marked", (self.uncalled().at(None),), self.start, "'")
        term = None
        if p.next.text in ("(", "[") and not self.outer_power:
            term = p.either("application", self.called, self.general_application)
        term = term or self.uncalled()
        return p.raised(term.at(None), self.outer_power, self.start) if self.outer_power else term

    def is_transposed(self) -> bool:
        """To be decided, `X'` stays a name until the shapes are known."""
        p = self.p
        if not (self.primes == 1 and p.is_total and p.reading.letters.primes_transpose):
            return False
        is_called = p.next.text == "(" and lists.is_lone(p.inside())
        return not (self.above or is_called) and bool(ARRAY_NAME.fullmatch(self.name))

    def general_application(self) -> Term | None:
        self.below, self.above = (s and s.part(0) for s in (self.below, self.above))
        return lists.application(self.p, self.uncalled(), self.start)

    def uncalled(self) -> Term:
        p = self.p
        name, below, above = self.name + "'" * self.primes, self.below, self.above
        if name == r"\delta" and below and above and {*below.texts, *above.texts} <= set("ijklmn"):
            return p.node("sub", (sym(name), below.whole(), above.whole()), self.start, ("", False))
        term = plain_name(p, name, self.start)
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

    def is_bare_iterate(self, above: Grammar) -> bool:
        reading = self.p.reading
        reading.consulted |= above.next.kind == NAME
        is_index = self.name in reading.letters.iterates and above.next.text
        return bool(is_index and re.fullmatch(r"\d+|[ijkltK]([-+]\d+)?", "".join(above.texts)))

    def is_iterate(self, above: Grammar) -> bool:
        typed = "".join("a" if t.kind == NAME else t.text for t in above.tokens)
        if self.name == "e" or not re.fullmatch(r"[(\[](\d+|a([-+]\d+)?)[)\]]", typed):
            return False
        self.p.reading.consulted = True
        shifted = "+" in typed or "-" in typed
        doubt = f"{self.name}^{{(...)}} may be a power or an iterate: drop the brackets of a power"
        plain = self.name in self.p.reading.letters.values
        is_habit = self.name in self.p.reading.letters.indexed_above
        return not (shifted and plain and self.p.reading.other_way(doubt) == is_habit)

    def doubt(self) -> tuple[str, str]:
        shown = self.name + "_{...}" * bool(self.below)
        return (
            f"{shown} before a bracket may be a function or a factor (for a factor, write \\cdot)",
            rf"{self.name} : \mathbb{{R}} \to \mathbb{{R}}",
        )

    def has_arguments(self) -> bool:
        """Whether the bracket cannot well be a factor, even after a name that is also a value."""
        p, letters = self.p, self.p.reading.letters
        inside = p.inside()
        after = p.peek(len(inside.tokens) + 2).text
        if self.key in _CONSTANTS and not self.above and p.next.text == "(":
            return self.key in letters.applied and (after != "^" or lists.is_lone(inside))
        if not p.wants("application") or self.key in (*_CONSTANTS, *ONES):
            return False
        if self.above and self.above.next.text in (r"\top", "T", upright("T")):
            return False
        if lists.separating_bars(inside):
            return True
        if p.next.text == "[":
            return False
        if inside.holds((",", ";")):
            return after != "^" or self.key not in letters.values  # or a row, as in A(1, 0)^T
        is_power = self.above and self.above.next.kind == DIGIT
        if lists.is_lone(inside) and inside.next.text != self.name:
            likely = not is_power or self.key in letters.applied
        elif self.above and not may_follow_function(self.above.tokens):
            likely = self.key + "^" in letters.applied
        elif self.key in letters.applied:
            is_factor = inside.holds(("+", "-")) or after == "^"
            likely = self.key not in letters.values or self.name in _MAPS or not is_factor
        else:
            return False
        return likely and self.is_sure_or_likelier()

    def is_sure_or_likelier(self) -> bool:
        reading = self.p.reading
        is_value = self.key in reading.letters.values and self.key not in reading.letters.functions
        return not (is_value and reading.other_way(*self.doubt()))

    def is_of_matrix(self) -> bool:
        r"""`\lambda_{\max}(A)`, `\sigma_i(AB)` and `\rho(A)`: no factor needs such brackets."""
        p, letters = self.p, self.p.reading.letters
        if self.key not in _SPECTRAL or (self.above and not may_follow_function(self.above.tokens)):
            return False
        inside = p.inside()
        names = [token.text for _, token in inside.outer if token.kind == NAME]
        has_capital = any(_CAPITAL.search(token.text) for token in inside.tokens)
        if self.below and self.below.next.text in _ENDS:
            return has_capital or self.key not in letters.values
        if not (letters.dimensions and names and has_capital) or self.key in letters.values:
            return False
        return bool(_CAPITAL.search(names[0])) and not inside.holds(("+", "-", ",", ";", "|"))

    def called(self) -> Term | None:
        """The application, if the bracket holds arguments."""
        p, letters = self.p, self.p.reading.letters
        p.reading.consulted = True
        if self.is_of_matrix():
            return self.application()
        has_arguments = self.has_arguments()
        if self.above and not may_follow_function(self.above.tokens):
            return self.general_application() if has_arguments else None
        is_value = self.key in letters.values or self.key in p.bound
        if self.above and self.above.next.text == "(" and self.key not in letters.functions:
            is_value |= self.key + ITERATE in letters.values
        is_value &= not has_arguments
        dotted = re.fullmatch(r"\\(d?)dot\{(.*)\}", self.name)
        if (
            dotted
            and not is_value
            and (has_arguments or dotted[2] not in letters.values - letters.functions)
        ):
            self.name, self.primes = dotted[2], self.primes + 1 + len(dotted[1])
            return self.application()
        word = word_of(self.name)
        is_operator = word in BARE_WORDS or (
            bool(word[1:]) and p.text.startswith(r"\operatorname", self.start)
        )
        is_operator &= self.key not in letters.assumed
        if (self.key in letters.functions or is_operator) and self.key not in p.bound:
            return self.application()
        if not is_value and (entry := self.table_entry()):
            return entry
        if self.key == "I_" and self.below and letters.dimensions:
            is_identity = set(self.below.texts) <= letters.dimensions
            return None if is_identity or r"\times" in self.below.texts else self.special()
        is_constant = self.key in (*_CONSTANTS, r"\mathbf{I}", upright("e"), upright("i"), *ONES)
        is_value |= is_constant or self.key + "'" * self.primes in letters.values
        if is_value and not has_arguments:
            return None
        if found := self.special():
            return found
        if self.below and self.name in _BESSEL and p.next.text == "(" and not p.inside().holds(","):
            return self.application() if has_arguments else None  # or the Bessel function
        is_pair = p.inside().holds(",")  # Kronecker's delta takes two, and Dirac's one
        if self.key in _UNSUPPORTED or (self.key == r"\delta" and (p.integrals or not is_pair)):
            raise p.error(f"this use of {self.name} is not supported", (self.start, p.end))
        evident = self.primes or self.key in letters.primed or word_of(self.name)[1:]
        beside_cdf = self.key in (r"\phi", r"\varphi") and re.search(r"\\Phi|Φ", p.text)
        evident = evident or has_arguments or self.is_signal() or self.is_parametrised()
        if evident or beside_cdf or p.inside().holds((",", ";")):
            return self.application()
        doubt, declaration = self.doubt()
        if p.reading.in_assumption and doubt not in p.reading.doubts:
            return self.application()
        other = p.reading.other_way(doubt, declaration)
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
        elif not op or (below and op not in _BESSEL.values()) or (p.next.text == "[" and below):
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
        is_kept = self.p.is_total and (sides[1:] or inside.holds((";",)))
        if (sides[1:] and not known) or inside.holds(RELATION_SIGNS) or is_kept:
            raise self.p.error("densities and conditional laws are not supported", inside.span)
        arguments = [argument for side in sides for argument in side.listed()]
        if DOTS in arguments:
            raise self.p.error("a function needs a fixed number of arguments", inside.span)
        return arguments

    def application(self) -> Term:
        p, above = self.p, self.above
        head = sym(self.name).at(self.bare)
        if self.below:
            head = subscripted(p, head, self.below, self.start)
        arguments = self.arguments()
        orders, is_order = (self.primes,) * bool(self.primes), False
        if above and above.next.text == "(":
            counts = above.inside().listed()
            if self.primes or any(k.op != "num" or k.value not in range(21) for k in counts):
                raise p.error("the order of a derivative must be a number up to 20", above.span)
            orders, is_order = tuple(int(k.value) for k in counts), True
        if orders and len(orders) != len(arguments):
            raise p.error("say which argument the derivative is taken in", (self.start, p.end))
        orders = orders or (0,) * len(arguments)
        term = p.node("apply", (head, *arguments), self.start, orders)
        return term if is_order else self.powered(term)

    def powered(self, term: Term) -> Term:
        if self.above is None:
            return term
        if self.above.texts == ["-", "1"] and self.key not in _SPECTRAL[:2]:
            raise self.p.error("inverse functions are not supported", self.above.span)
        return self.p.node("pow", (term.at(None), self.above.whole()), self.start)


def _is_decoration(token: Token) -> bool:
    """A word is a label, as in `x^{\\text{new}}`, unless a space sets it apart as an exponent."""
    worded = token.kind == WORD or len(word_of(token.text)) > 1
    return token.text in ("*", "+", "-") or (worded and not token.gap)
