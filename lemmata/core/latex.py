"""Terms as LaTeX that a mathematician would write, and that reads back as the same term."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from .tree import Term
from .vocabulary import FUNCTIONS, LAWS, MATRIX_OPERATIONS

# How tightly a piece of text holds together. An OPERATOR, such as a sum, reaches to the end of its
# product, so it needs no brackets as the last factor.
IMPLIES, OR, AND, RELATION, SUM, SIGNED, INFIX, OPERATOR, PRODUCT, POWER, ATOM = range(11)
Piece = tuple[str, int]

SIGNS = {
    "eq": "=", "ne": r"\ne", "lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "in": r"\in",
    "approx": r"\approx", "propto": r"\propto", "succ": r"\succ", "succeq": r"\succeq",
    "sim": r"\sim",
}  # fmt: skip
_COMMANDS = frozenset({
    "exp", "log", "gcd", "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan",
    "sinh", "cosh", "tanh", "coth", "arg", "det",
})  # fmt: skip
_HEADS = {
    "max": r"\max", "min": r"\min", "variance": r"\operatorname{Var}",
    "covariance": r"\operatorname{Cov}", "big_o": "O", "little_o": "o",
}  # fmt: skip
_BIG = {"sum": r"\sum", "prod": r"\prod", "bigmax": r"\max", "bigmin": r"\min"}
_INFIX = {"mod": r"\bmod"}
_LOGIC = {"and": (r"\land", AND), "or": (r"\lor", OR), "implies": (r"\implies", IMPLIES)}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor"), "ceil": (r"\lceil ", r"\rceil")}
_SETS = {"reals": "R", "complexes": "C", "integers": "Z", "naturals": "N"}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)(?![a-z])")


def to_latex(term: Term, quoted: Mapping[int, str] | None = None) -> str:
    """Numbers aside (a fraction reads back as a quotient), the reader undoes this exactly.

    `quoted` gives the author's own text for some nodes, by their `id`.
    """
    return Printer(term, quoted or {}).text(term)


def _head(op: str) -> str:
    entry = FUNCTIONS.get(op) or MATRIX_OPERATIONS.get(op)
    word = entry.words.split()[0] if entry and entry.words else op
    return _HEADS.get(op) or ("\\" + word if word in _COMMANDS else rf"\operatorname{{{word}}}")


def fence(text: str, left: str = "(", right: str = ")") -> str:
    if right[-1].isalpha():
        text += " "
    if _TALL.search(text) or ("|" in left and "|" in text):
        return rf"\left{left}{text}\right{right}"
    return f"{left}{text}{right}"


def script(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _decimal(value: Fraction, places: int) -> str:
    top, bottom = value.as_integer_ratio()
    digits = str(abs(top) * 10**places // bottom).rjust(places + 1, "0")
    return "-" * (top < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _places(value: Fraction) -> int | None:
    """How many decimals the number has, if they end."""
    limit = value.denominator.bit_length()
    if 10**limit % value.denominator:
        return None
    return next(k for k in range(limit + 1) if 10**k % value.denominator == 0)


def _may_be_function(term: Term, values: set[Term]) -> bool:
    """Whether a bracket straight after this factor could be taken for its argument."""
    if term.op == "pow":
        return not term.args[1].free and _may_be_function(term.args[0], values)
    named = term.op in ("sym", "sub", "index", "identity", "ones") or term.value == "euler"
    return named and term not in values


def _plain_values(root: Term) -> set[Term]:
    """The symbols that stand somewhere with no bracket after them, which makes them factors."""
    found: set[Term] = set()
    stack, seen = [root], set()
    while stack:
        node = stack.pop()
        if node.op not in ("index", "diff") and node not in seen:
            seen.add(node)
            stack += node.args
            last = node.op == "mul" and node.span
            plain = (
                node.args
                if node.op in ("add", "div", "transpose", *SIGNS)
                else node.args[-1:] * bool(last)
            )
            found.update(a for a in plain if a.op in ("sym", "index"))
    return found


class Printer:
    def __init__(self, root: Term, quoted: Mapping[int, str]) -> None:
        self.quoted = quoted
        self.values = _plain_values(root)
        self.symbols = {node.value for node in root.walk() if node.op == "sym"}

    def text(self, term: Term, level: int = IMPLIES) -> str:
        text, binding = self.piece(term)
        return text if binding >= level else fence(text)

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join(self.text(t) for t in terms)

    def piece(self, term: Term) -> Piece:
        text, binding = self.printed(term)
        own = self.quoted.get(id(term))
        is_bracketed = (
            own and term.op == "add" and own.endswith((")", "]")) and text[-1] not in ")]"
        )
        return own or text, ATOM if is_bracketed else binding

    def printed(self, term: Term) -> Piece:
        op, args = term.op, term.args
        method: Callable[[Term], Piece] | None = getattr(self, "_" + op, None)
        if method:
            return method(term)
        if op in SIGNS:
            return f"{self.text(args[0], SUM)} {SIGNS[op]} {self.text(args[1], SUM)}", RELATION
        if op in _LOGIC:
            sign, level = _LOGIC[op]
            return f" {sign} ".join(self.text(a, level + 1) for a in args), level
        if infix := MATRIX_OPERATIONS[op].infix if op in MATRIX_OPERATIONS else _INFIX.get(op):
            return f" {infix.split()[0]} ".join(self.text(a, POWER) for a in args), INFIX
        if op in MATRIX_OPERATIONS and MATRIX_OPERATIONS[op].symbol:
            return self.filled(MATRIX_OPERATIONS[op].symbol, args)
        if op in _FENCES:
            return fence(self.text(args[0]), *_FENCES[op]), ATOM
        if op in _BIG:
            return self.big_operator(term)
        if op in _SETS:
            size = r" \times ".join(self.text(a, PRODUCT) for a in args)
            return rf"\mathbb{{{_SETS[op]}}}" + (f"^{script(size)}" if args else ""), ATOM
        if op in FUNCTIONS and FUNCTIONS[op].symbol:
            head, subscripted, _ = FUNCTIONS[op].symbol.partition("(")[0].partition("_")
            head += f"_{script(self.text(args[0]))}" if subscripted else ""
            return head + fence(self.listed(args[bool(subscripted) :])), POWER
        if op in ("true", "false"):
            return rf"\text{{{op}}}", ATOM
        return _head(op) + fence(self.listed(args)), POWER

    def filled(self, symbol: str, args: tuple[Term, ...]) -> Piece:
        def part(found: re.Match[str]) -> str:
            term = args[int(found[1]) - 1]
            return self.base(term, found[2]) + found[2] if found[2] else self.text(term)

        return re.sub(r"#(\d)([_^]?)", part, symbol), POWER if "^" in symbol else ATOM

    def base(self, term: Term, sign: str = "^") -> str:
        """The term, ready to take a superscript or a subscript."""
        if term.op == "sym" and (sign in term.value or (sign == "^" and "'" in term.value)):
            return f"{{{term.value}}}"
        if term.op == "index" and sign == "_":
            return fence(self.text(term))
        return self.text(term, ATOM)

    def _num(self, term: Term) -> Piece:
        value: Fraction = term.value
        places = _places(value)
        # A number that was typed with a decimal point keeps it.
        if places == 0 or (places and (term.span or value.denominator >= 100)):
            return _decimal(value, places), SIGNED if value < 0 else ATOM
        text = rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
        return ("-" + text, SIGNED) if value < 0 else (text, POWER)

    def _sym(self, term: Term) -> Piece:
        return term.value, ATOM

    def _const(self, term: Term) -> Piece:
        names = {"pi": r"\pi", "inf": r"\infty", "euler": r"\gamma_{\mathrm{E}}"}
        name = names.get(term.value, term.value)
        return (rf"\mathrm{{{name}}}" if name in self.symbols else name), ATOM

    def operands(self, term: Term) -> list[Term]:
        """Python's `a + b + c` nests to the left, with brackets that no author wrote."""
        rest = list(term.args)
        while rest and rest[0].op == term.op and rest[0].span is None:
            rest[:1] = rest[0].args
        return rest

    def _add(self, term: Term) -> Piece:
        texts = [self.text(a, SIGNED) for a in self.operands(term)] or ["0"]
        later = (f" - {t[1:]}" if t.startswith("-") else f" + {t}" for t in texts[1:])
        return texts[0] + "".join(later), SUM

    def _neg(self, term: Term) -> Piece:
        return "-" + self.text(term.args[0], OPERATOR), SIGNED

    def _mul(self, term: Term) -> Piece:
        factors = self.operands(term)
        text, level = "", PRODUCT
        for k, factor in enumerate(factors):
            piece, binding = self.piece(factor)
            if binding == OPERATOR and k == len(factors) - 1 and factor.op != "mul":
                level = OPERATOR
            elif k == 0 and factor.op == "num" and binding == SIGNED:
                level = SIGNED
            elif binding < POWER:
                piece = fence(piece)
            if k:
                before = factors[k - 1]
                dotted = (
                    piece[0].isdigit()
                    or (before.op == "num" and re.match(r"\\frac\{\d+\}\{\d+\}", piece))
                    or (
                        piece.startswith(("(", r"\left(")) and _may_be_function(before, self.values)
                    )
                )
                text += r" \cdot " if dotted else " "
            text += piece
        return text or "1", SIGNED if text.startswith("-") else level

    def _div(self, term: Term) -> Piece:
        return rf"\frac{{{self.text(term.args[0])}}}{{{self.text(term.args[1])}}}", POWER

    def _pow(self, term: Term) -> Piece:
        base, power = term.args
        exponent = re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", self.text(power))
        named = base.op in FUNCTIONS and _head(base.op)[1:] in _COMMANDS - {"exp"}
        if named and power.op == "num" and exponent.isdigit():
            return f"{_head(base.op)}^{script(exponent)}{fence(self.listed(base.args))}", POWER
        if power.op == "sym" and exponent.startswith(r"\mathrm"):
            exponent = r"\," + exponent  # or it would be a label
        return f"{self.base(base)}^{script(exponent)}", POWER

    def _exp(self, term: Term) -> Piece:
        text = self.text(term.args[0])
        if "e" in self.symbols or len(text) > 24 or _TALL.search(text):
            return r"\exp" + fence(text), POWER
        return f"e^{script(text)}", POWER

    def _sqrt(self, term: Term) -> Piece:
        return rf"\sqrt{{{self.text(term.args[0])}}}", POWER

    def _root(self, term: Term) -> Piece:
        degree = self.text(term.args[1])
        degree = f"{{{degree}}}" if "]" in degree else degree
        return rf"\sqrt[{degree}]{{{self.text(term.args[0])}}}", POWER

    def _conj(self, term: Term) -> Piece:
        return rf"\overline{{{self.text(term.args[0])}}}", ATOM

    def _factorial(self, term: Term) -> Piece:
        return self.text(term.args[0], ATOM) + "!", POWER

    def _binomial(self, term: Term) -> Piece:
        return rf"\binom{{{self.text(term.args[0])}}}{{{self.text(term.args[1])}}}", ATOM

    def _rising(self, term: Term) -> Piece:
        base, count = term.args
        if count.op != "sym" or count.value not in ("k", "m", "n"):
            return r"\operatorname{rf}" + fence(self.listed(term.args)), POWER
        return rf"{self.base(base)}^{{\overline{{{count.value}}}}}", POWER

    def _polygamma(self, term: Term) -> Piece:
        return rf"\psi^{{({self.text(term.args[0])})}}{fence(self.text(term.args[1]))}", POWER

    def _cases(self, term: Term) -> Piece:
        rows = (
            self.text(value)
            + (
                r" & \text{otherwise}"
                if when.op == "true"
                else rf" & \text{{if }} {self.text(when)}"
            )
            for when, value in zip(term.args[::2], term.args[1::2], strict=True)
        )
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", POWER

    def _indicator(self, term: Term) -> Piece:
        return r"\mathbb{1}" + fence(self.text(term.args[0]), "[", "]"), POWER

    def _index(self, term: Term) -> Piece:
        base, *indices = term.args
        texts = [self.text(i) for i in indices]
        if base.op == "sym" and base.value.endswith("^{()}"):  # an iterate, as in x^{(t)}
            below = f"_{script(','.join(texts[1:]))}" if texts[1:] else ""
            return f"{base.value[:-2]}{texts[0]})}}{below}", POWER
        joint = "" if all(t in ("i", "j", "k") for t in texts) else ","
        return f"{self.base(base, '_')}_{script(joint.join(texts))}", ATOM

    def _call(self, term: Term) -> Piece:
        name, orders = term.value
        if len(orders) == 1 and orders[0] <= 3:
            name += "'" * orders[0]
        elif any(orders):
            name += f"^{{({','.join(map(str, orders))})}}"
        return name + fence(self.listed(term.args)), POWER

    def big_operator(self, term: Term) -> Piece:
        body, index, low, high, *condition = term.args
        k, first, last = self.text(index), self.text(low), self.text(high)
        extreme = term.op in ("bigmax", "bigmin")
        below = rf"{first} \le {k} \le {last}" if extreme else f"{k}={first}"
        below += "".join(rf",\, {self.text(c)}" for c in condition)
        above = "" if extreme else f"^{script(last)}"
        return f"{_BIG[term.op]}_{{{below}}}{above} {self.operand(body)}", OPERATOR

    def operand(self, body: Term) -> str:
        """What an operator acts on, in brackets wherever its reach would be in doubt."""
        text, level = self.piece(body)
        doubtful = body.op == "mul" and (level == OPERATOR or text.startswith(("(", r"\left(")))
        return fence(text, "[", "]") if doubtful else text if level >= OPERATOR else fence(text)

    def _integral(self, term: Term) -> Piece:
        body, variable, low, high = term.args
        bounds = f"_{script(self.text(low))}^{script(self.text(high))}"
        d = r"\mathrm{d}" if "d" in self.symbols else "d"
        return rf"\int{bounds} {self.text(body, OPERATOR)} \, {d}{self.text(variable)}", OPERATOR

    def approach(self, variable: Term, point: Term, side: str | None) -> str:
        target = f"{self.base(point)}^{side}" if side else self.text(point)
        return rf"{self.text(variable)} \to {target}"

    def _limit(self, term: Term) -> Piece:
        body, variable, point = term.args
        below = self.approach(variable, point, term.value)
        return rf"\lim_{{{below}}} {self.operand(body)}", OPERATOR

    def _tends(self, term: Term) -> Piece:
        return self.approach(term.args[0], term.args[1], term.value), RELATION

    def _subs(self, term: Term) -> Piece:
        body, variable, point = map(self.text, term.args)
        return rf"\left. {body} \right|_{{{variable} = {point}}}", PRODUCT

    def _forall(self, term: Term) -> Piece:
        names = []
        while term.op == "forall":
            names.append(self.text(term.args[1]))
            term = term.args[0]
        return rf"{self.text(term, OR)} \quad \forall {', '.join(names)}", IMPLIES

    def _diff(self, term: Term) -> Piece:
        body, variable = term.args
        order = 1
        while body.op == "diff" and body.args[1] == variable:
            body, order = body.args[0], order + 1
        power = f"^{script(str(order))}" if order > 1 else ""
        below = self.base(variable) + power if power else self.text(variable)
        operand = fence(self.text(body), "[", "]") if body.op == "mul" else self.operand(body)
        return rf"\frac{{\partial{power}}}{{\partial {below}}} {operand}", OPERATOR

    def _repeated(self, term: Term) -> Piece:
        once, order = term.args[0], f"^{script(self.text(term.args[1]))}"
        if once.op != "diff":
            return _head("repeated") + fence(self.listed(term.args)), POWER
        body = fence(self.text(once.args[0]), "[", "]")
        if term.args[2:]:
            outer, inner = ("" if a.value == 1 else self.text(a, POWER) for a in term.args[2:])
            once_more = rf"{outer} \frac{{\partial}}{{\partial {self.text(once.args[1])}}} {inner}"
            return f"{fence(once_more.strip())}{order} {body}", OPERATOR
        return (
            rf"\frac{{\partial{order}}}{{\partial {self.base(once.args[1])}{order}}} {body}",
            OPERATOR,
        )

    def _transpose(self, term: Term) -> Piece:
        return self.base(term.args[0]) + r"^\top", POWER

    def _adjoint(self, term: Term) -> Piece:
        return self.base(term.args[0]) + r"^{\mathsf{H}}", POWER

    def _inner(self, term: Term) -> Piece:
        return fence(self.listed(term.args), r"\langle ", r"\rangle"), ATOM

    def _norm(self, term: Term) -> Piece:
        kinds = {None: "", "2": "_2", "1": "_1", "inf": r"_\infty", "F": "_F"}
        kind = f"_{script(self.text(term.args[1]))}" if term.args[1:] else kinds[term.value]
        return fence(self.text(term.args[0]), r"\|", r"\|") + kind, ATOM

    def sized(self, name: str, term: Term) -> Piece:
        return name + "".join(f"_{script(self.text(n))}" for n in term.args), ATOM

    def _identity(self, term: Term) -> Piece:
        return self.sized(r"\mathrm{Id}" if "I" in self.symbols else "I", term)

    def _ones(self, term: Term) -> Piece:
        return self.sized(r"\mathbf{1}", term)

    def _matrix(self, term: Term) -> Piece:
        rows, columns = term.value
        cells = [self.text(a) for a in term.args]
        lines = (" & ".join(cells[r * columns : (r + 1) * columns]) for r in range(rows))
        return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}", ATOM

    def _expect(self, term: Term) -> Piece:
        body, *below = term.args  # a syntax tree keeps the subscript
        script = f"_{{{', '.join(map(self.text, below))}}}" if below else ""
        if body.op == "indicator":
            return rf"\Pr{script}" + fence(self.text(body.args[0])), POWER
        return rf"\mathbb{{E}}{script}" + fence(self.text(body), "[", "]"), POWER

    def _named(self, term: Term) -> Piece:
        return term.value[0], POWER

    def _tabulated(self, term: Term) -> Piece:
        entry = term.args[2]
        letters: list[Term] = []
        for _ in range(term.value):
            entry, letters = entry.args[0], [*letters, entry.args[1]]
        return f"{fence(self.text(entry), '[', ']')}_{{{self.listed(letters)}}}", POWER

    def _premise(self, term: Term) -> Piece:
        return self.piece(term.args[0])

    def _not(self, term: Term) -> Piece:
        return r"\neg " + self.text(term.args[0], SUM), RELATION

    def _approx(self, term: Term) -> Piece:
        left, right = (self.text(a, SUM) for a in term.args)
        if term.value is not None and re.fullmatch(r"-?[\d.]+", right):
            right = _decimal(Fraction(right), max(term.value, _places(Fraction(right)) or 0))
        return rf"{left} \approx {right}", RELATION

    def _propto(self, term: Term) -> Piece:
        left, right = (self.text(a, SUM) for a in term.args)
        varying = f"_{{{', '.join(term.value)}}}" if term.value else ""
        return rf"{left} \propto{varying} {right}", RELATION

    def _set(self, term: Term) -> Piece:
        return fence(self.listed(term.args), r"\{", r"\}"), ATOM

    def _range(self, term: Term) -> Piece:
        return rf"\{{{self.text(term.args[0])}, \dots, {self.text(term.args[1])}\}}", ATOM

    def _interval(self, term: Term) -> Piece:
        return fence(self.listed(term.args), *term.value), ATOM

    def _function(self, term: Term) -> Piece:
        name, arity = term.value
        if term.args:
            result, *arguments = map(self.text, term.args)
            return rf"{name} : " + r" \times ".join(arguments) + rf" \to {result}", RELATION
        power = f"^{script(str(arity))}" if arity > 1 else ""
        return rf"{name} : \mathbb{{R}}{power} \to \mathbb{{R}}", RELATION

    def _law(self, term: Term) -> Piece:
        name = LAWS[term.value].symbol if term.value in LAWS else term.value
        return name + (fence(self.listed(term.args)) if term.args else ""), ATOM

    def _independent(self, term: Term) -> Piece:
        if len(term.args) == 2:
            return r" \perp ".join(self.text(a) for a in term.args), RELATION
        return self.listed(term.args) + r" \text{ independent}", RELATION
