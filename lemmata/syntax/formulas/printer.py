"""Syntax trees as LaTeX, whatever kinds of node they hold and whoever built them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ...core import Term
from ...core.latex import (
    AND,
    ATOM,
    IMPLIES,
    INFIX,
    OPERATOR,
    POWER,
    PRODUCT,
    RELATION,
    SIGNED,
    SUM,
    Piece,
    Printer,
    fence,
    script,
)  # fmt: skip
from .derivatives import QUOTIENT
from .dots import UNKNOWN
from .nodes import MAYBE, MEMBER
from .survey import ITERATE

_MOMENTS = {
    "expect": r"\mathbb{E}", "variance": r"\operatorname{Var}", "covariance": r"\operatorname{Cov}",
}  # fmt: skip
_WORDS = {"correlation": "Corr", "deviation": "sd", "kl": "KL", "js": "JS"}
_SEPARATORS = {",": ", ", ";": "; ", "|": r" \mid ", r"\|": r" \,\|\, "}
_BIG = {"bigmax": r"\max", "bigmin": r"\min", "argmin": r"\arg\min", "argmax": r"\arg\max"}
_SIGNS = {"define": ":=", "defined": "=:", "iid": r"\overset{\text{iid}}{\sim}"}
_OPENING = re.compile(r"[(\[]|\\(?:left|[bB]igg?l?)?(?:[(\[]|\\?\{)")
_INTEGRALS = ("int", "iint", "iiint", "oint")


def print_tree(tree: Term, source: tuple[Term, str] | None = None) -> str:
    """`trees.parse` reads the text back as the same formula.

    `source` is a tree with its text. The factors that are taken from it stay as they were typed.
    """
    nodes, text = (source[0].walk(), source[1]) if source else ((), "")
    factors = (node for node in nodes if node.op not in ("add", "neg", "mul"))
    typed = {id(node): text[slice(*node.span)] for node in factors if node.span}
    quoted = {key: own for key, own in typed.items() if own.count("{") == own.count("}")}
    quoted = {key: own for key, own in quoted.items() if not _OPENING.match(own)}
    return _TreePrinter(tree, quoted).text(tree)


def joined(pieces: Iterable[str]) -> str:
    """Pieces side by side, with a space only where a command's name would run on."""
    text = ""
    for piece in pieces:
        text += " " * bool(piece[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-30:])) + piece
    return text


class _TreePrinter(Printer):
    def printed(self, term: Term) -> Piece:
        if term.op in _SIGNS:
            return f" {_SIGNS[term.op]} ".join(self.text(a, SUM) for a in term.args), RELATION
        if term.op in _WORDS:
            return rf"\operatorname{{{_WORDS[term.op]}}}{fence(self.listed(term.args))}", POWER
        if term.op in _MOMENTS:
            return self.moment(term)
        return super().printed(term)

    def below(self, terms: Sequence[Term], sign: str = "_") -> str:
        return sign + script(self.listed(terms)) if terms else ""

    def base(self, term: Term, sign: str = "^") -> str:
        if term.op == "apply" and sign == "^":
            return self.text(term)
        if term.op in ("sub", "scripted") and sign == "_":
            return f"{{{self.text(term)}}}" if term.op == "scripted" else fence(self.text(term))
        if term.op == "sub" and "^" in self.text(term.args[0]) and sign == "^":
            return fence(self.text(term))
        return super().base(term, sign)

    def _unread(self, term: Term) -> Piece:
        outside = re.sub(r"[({\[].*[)}\]]", "", term.value.text)
        is_one_thing = not re.search(r"[-+=<>,]|.\\", outside)
        return term.value.text or "{}", POWER if is_one_thing else SUM

    def _unknown(self, term: Term) -> Piece:
        return "", ATOM

    def _dots(self, term: Term) -> Piece:
        return r"\dots", ATOM

    def _glyph(self, term: Term) -> Piece:
        return term.value, ATOM

    _space = _glyph

    def _words(self, term: Term) -> Piece:
        return re.sub(
            r"(\\forall|\\exists)|((?:(?!\\forall|\\exists).)+)",
            lambda m: m[1] or rf"\text{{ {m[2]} }}",
            term.value,
        ), ATOM

    def _phrase(self, term: Term) -> Piece:
        return " ".join(map(self.text, term.args)), IMPLIES

    def _property(self, term: Term) -> Piece:
        subjects, *parameters = term.args
        said = ("are " if subjects.args[1:] else "is " * bool(subjects.args)) + term.value
        words = [rf"\text{{ {part.strip()} }}" if part.strip() else "" for part in said.split("#")]
        texts = [self.listed(subjects.args), *map(self.text, parameters)]
        return " ".join(f"{a} {b}" for a, b in zip(texts, words, strict=True)).strip(), IMPLIES

    def _group(self, term: Term) -> Piece:
        return fence(self.text(term.args[0])), ATOM

    def _sub(self, term: Term) -> Piece:
        base, *parts = term.args
        texts = [self.text(part) for part in parts]
        name = base.value if base.op == "sym" else ""
        if name.endswith(ITERATE):
            return f"{name.removesuffix(ITERATE)}^{{({', '.join(texts)})}}", ATOM
        if link := re.fullmatch(r"(.*)\^\{(\||\\to)\}", name):
            return f"{link[1]}_{{{f' {link[2]} '.join(texts)}}}", ATOM
        together = term.value and term.value[1] and all(not part.args for part in parts)
        numbers = sum(part.op == "num" for part in parts)
        index = joined(texts) if together and numbers < 2 else ",".join(texts)
        if labelled := re.fullmatch(r"(.+?)_\{([^{}]*)\}(.*)", name):
            label = labelled[2] if "\\" in labelled[2] else rf"\mathrm{{{labelled[2]}}}"
            return f"{labelled[1]}_{{{label},{index}}}{labelled[3]}", ATOM
        is_iterate = base.op == "sub" and str(base.args[0].value).endswith(ITERATE)
        return f"{self.text(base) if is_iterate else self.base(base, '_')}_{script(index)}", ATOM

    def _sym(self, term: Term) -> Piece:
        return re.sub(r"([_^])\{([A-Za-z]{2,})\}", r"\1{\\mathrm{\2}}", term.value), ATOM

    def _slice(self, term: Term) -> Piece:
        return ":".join(map(self.text, term.args)), RELATION

    def _scripted(self, term: Term) -> Piece:
        base, mark = term.args[0], script(self.text(term.args[1]))
        if term.value.startswith("{}"):
            return f"{term.value}{mark} {self.text(base, POWER)}", POWER
        return f"{self.base(base, term.value)}{term.value}{mark}", ATOM

    def _marked(self, term: Term) -> Piece:
        base = term.args[0]
        if term.value == r"\bar":
            return self._conj(term)
        if term.value in ("+", "-") and not term.args[1:]:
            return f"{self._group(term)[0]}_{term.value}", ATOM
        return self.base(base) + ("'" if term.value == "'" else f"^{script(term.value)}"), POWER

    def _accent(self, term: Term) -> Piece:
        wide = {r"\hat": r"\widehat", r"\tilde": r"\widetilde"}.get(term.value, term.value)
        return f"{wide}{{{self.text(term.args[0])}}}", ATOM

    def _apply(self, term: Term) -> Piece:
        head, *arguments = term.args
        orders = list(term.value or ())
        name = self.text(head)
        if len(orders) == 1 and orders[0] <= 3:
            name += "'" * orders[0]
        elif any(orders):
            name += f"^{{({','.join(map(str, orders))})}}"
        return name + fence(self.listed(arguments)), POWER

    def _application(self, term: Term) -> Piece:
        head, *arguments = term.args
        signs = ["", *(_SEPARATORS[sign] for sign in term.value)]
        inside = "".join(s + self.text(a) for s, a in zip(signs, arguments, strict=True))
        return self.text(head, POWER) + fence(inside), POWER

    def _given(self, term: Term) -> Piece:
        return rf"{self.text(term.args[0])} \mid {self.listed(term.args[1:])}", IMPLIES

    def _tuple(self, term: Term) -> Piece:
        text = self.listed(term.args)
        return (fence(text, *_spaced(term.value)), ATOM) if term.value else (text, IMPLIES)

    def _builder(self, term: Term) -> Piece:
        return fence(
            f"{self.text(term.args[0])} : {self.listed(term.args[1:])}", r"\{", r"\}"
        ), ATOM

    def _elided(self, term: Term) -> Piece:
        if term.value in ("max", "min"):
            return f"\\{term.value}{fence(self.listed(term.args))}", POWER
        return self.printed(Term(term.value, term.args))

    def _table(self, term: Term) -> Piece:
        (name, *lengths), cells = term.value, iter(term.args)
        rows = (" & ".join(self.text(next(cells)) for _ in range(count)) for count in lengths)
        return rf"\begin{{{name}}} " + r" \\ ".join(rows) + rf" \end{{{name}}}", ATOM

    def _infix(self, term: Term) -> Piece:
        left, right = term.args
        is_same = (left.op, left.value) == (term.op, term.value)
        first = self.text(left, INFIX if is_same else PRODUCT)
        return f"{first} {term.value} {self.text(right, PRODUCT)}", INFIX

    def _relation(self, term: Term) -> Piece:
        is_loose = term.value in (":", r"\iff", r"\implies")
        sign = r"\overset{d}{=}" if term.value == r"\overset" else term.value
        text = f" {sign} ".join(self.text(a, IMPLIES if is_loose else SUM) for a in term.args)
        return text, IMPLIES if is_loose else RELATION

    def _prefix(self, term: Term) -> Piece:
        if term.value in (r"\pm", r"\mp"):
            return f"{term.value} {self.text(term.args[0], OPERATOR)}", SIGNED
        level = OPERATOR if term.value.startswith(r"\frac") else POWER
        return f"{term.value} {self.text(term.args[0], POWER)}", level

    def _add(self, term: Term) -> Piece:
        text, level = super()._add(term)
        return re.sub(r" \+ (?=\\(pm|mp) )", " ", text), level

    def _mul(self, term: Term) -> Piece:
        r"""A `\cdot`, `\times` or `*` that was typed stays, since it may be no plain product."""
        cuts = [(k, sign) for k, sign in term.value or () if k < len(term.args)]
        if not cuts:
            return super()._mul(term)
        places = [0, *(k for k, _ in cuts), len(term.args)]
        text = ""
        for k, (_, sign) in enumerate([(0, ""), *cuts]):
            run = term.args[places[k] : places[k + 1]]
            part = Term("mul", run) if run[1:] else run[0]
            level = OPERATOR if k == len(cuts) else PRODUCT if run[1:] else POWER
            text += f" {sign} " * bool(sign) + self.text(part, level)
        return text, OPERATOR if self.piece(term.args[-1])[1] == OPERATOR else PRODUCT

    def _bars(self, term: Term) -> Piece:
        return fence(self.text(term.args[0]), "|", "|"), ATOM

    def _named_norm(self, term: Term) -> Piece:
        return self._norm(term)

    def _support(self, term: Term) -> Piece:
        return self._norm(term)[0] + "_0", ATOM

    def _bra(self, term: Term) -> Piece:
        return rf"\langle {self.text(term.args[0])} |", POWER

    def _ket(self, term: Term) -> Piece:
        return rf"| {self.text(term.args[0])} \rangle", POWER

    def _commutator(self, term: Term) -> Piece:
        return fence(self.listed(term.args), "[", "]"), ATOM

    def _extreme(self, term: Term) -> Piece:
        return f"\\{term.value}{fence(self.listed(term.args))}", POWER

    def scripts_of(self, over: Sequence[Term]) -> str:
        above = [a.args[0] for a in over if (a.op, a.value) == ("prefix", "^")]
        return self.below(over[: len(over) - len(above)]) + self.below(above, "^")

    def moment(self, term: Term) -> Piece:
        count = term.value or len(term.args)
        arguments, scripts = term.args[:count], self.scripts_of(term.args[count:])
        first = arguments[0]
        event = first.args[0] if first.op == "given" else first
        if term.op == "expect" and event.op == "indicator":
            asked = first.with_args((*event.args, *first.args[1:])) if first is not event else None
            return rf"\Pr{scripts}{fence(self.text(asked or event.args[0]))}", POWER
        ends = "[]" if term.op == "expect" else "()"
        return _MOMENTS[term.op] + scripts + fence(self.listed(arguments), ends[0], ends[1]), POWER

    def _probability(self, term: Term) -> Piece:
        return rf"\Pr{self.scripts_of(term.args[1:])}{fence(self.text(term.args[0]))}", POWER

    def _information(self, term: Term) -> Piece:
        name = (
            r"\mathbb{H}" if term.value == "entropy" else rf"\operatorname{{{_WORDS[term.value]}}}"
        )
        return name + fence(_SEPARATORS[r"\|"].join(map(self.text, term.args))), POWER

    def _density(self, term: Term) -> Piece:
        point, *parameters = term.args
        return r"\mathcal{N}" + fence(f"{self.text(point)}; {self.listed(parameters)}"), POWER

    def _gradient(self, term: Term) -> Piece:
        power = f"^{script(str(term.value))}" if (term.value or 1) > 1 else ""
        body = term.args[0]
        level = POWER if body.op in ("apply", "application", "log") else ATOM
        return rf"\nabla{power} {self.text(body, level)}", POWER

    def _divergence(self, term: Term) -> Piece:
        return rf"\nabla \cdot {self.text(term.args[0], POWER)}", PRODUCT

    def _hessian(self, term: Term) -> Piece:
        body, variable = term.args[0].args[0].args
        return rf"\nabla^2{self.below([variable])} {self.operand(body)}", OPERATOR

    def _diff(self, term: Term) -> Piece:
        body, variable = term.args
        if term.value != QUOTIENT:
            return super()._diff(term)
        return (
            rf"\frac{{\partial {self.text(body, POWER)}}}{{\partial {self.text(variable)}}}",
            POWER,
        )

    def _slope(self, term: Term) -> Piece:
        function, *rest = term.args
        below = " ".join(rf"\partial {self.text(variable)}" for variable in rest[: term.value])
        above = rf"\partial{f'^{term.value}' * (term.value > 1)} {self.text(function)}"
        return rf"\frac{{{above}}}{{{below}}}{fence(self.listed(rest[term.value :]))}", POWER

    def _optimum(self, term: Term) -> Piece:
        return (
            rf"\arg\{term.value}{self.below(term.args[1:])} {self.operand(term.args[0])}",
            OPERATOR,
        )

    def big_operator(self, term: Term) -> Piece:
        body, index, low, high, *conditions = term.args
        if UNKNOWN not in (low, high) and term.value != MEMBER:
            return super().big_operator(term)
        below = [self.text(index)]
        conditions = [a for c in conditions for a in (c.args if c.op == "and" else (c,))]
        if term.value == MEMBER:
            below, high = [rf"{below[0]} \in {self.text(high)}"], UNKNOWN
        elif low != UNKNOWN:
            below = [f"{below[0]}={self.text(low)}"]
        elif not conditions and body.op == term.op and body.value == MAYBE and body.args[4:]:
            body, conditions, below = body.args[0], list(body.args[4:]), []
        elif conditions and conditions[0].args[:1] == (index,):
            below = []
        above = self.below([high] * (high != UNKNOWN), "^")
        range_ = script(", ".join([*below, *map(self.text, conditions)]))
        sign = _BIG.get(term.op, "\\" + term.op)
        return f"{sign}_{range_}{above} {self.operand(body)}", OPERATOR

    def _integral(self, term: Term) -> Piece:
        body, variable, *ends = term.args
        if UNKNOWN not in ends:
            return super()._integral(term)
        return rf"\int {self.text(body, OPERATOR)} \, \mathrm{{d}}{self.text(variable)}", OPERATOR

    def _ranged(self, term: Term) -> Piece:
        body, variables, below, above = term.args
        scripts = self.below(below.args) + self.below(above.args, "^")
        if term.value == "family":
            return fence(self.text(body), r"\{", r"\}") + scripts, ATOM
        if term.value == "at":
            return rf"\left. {self.text(body)} \right|{scripts}", PRODUCT
        sign = _BIG.get(term.value, "\\" + term.value)
        if term.value not in _INTEGRALS:
            return f"{sign}{scripts} {self.operand(body)}", OPERATOR
        differentials = "".join(rf" \, \mathrm{{d}}{self.text(v)}" for v in variables.args)
        return f"{sign}{scripts} {self.text(body, OPERATOR)}{differentials}", OPERATOR

    def _function(self, term: Term) -> Piece:
        return super()._function(
            Term("function", term.args[1:], (self.text(term.args[0]), term.value))
        )

    def _and(self, term: Term) -> Piece:
        """A chain is printed as one."""
        links = term.args
        is_chain = len(links) > 1 and all(self.piece(link)[1] == RELATION for link in links)
        if not (is_chain and all(a.args[1:] == b.args[:1] for a, b in pairwise(links))):
            return r" \land ".join(self.text(link, RELATION) for link in links), AND
        rest = (self.text(link).removeprefix(self.text(link.args[0], SUM)) for link in links[1:])
        return self.text(links[0]) + "".join(rest), AND


def _spaced(brackets: tuple[str, str]) -> tuple[str, str]:
    return brackets[0] + " " * brackets[0][-1].isalpha(), brackets[1]
