"""Relations, logic, sets and laws."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from ...core import INFINITY, LAWS, ONE, ZERO, Term, apply, num
from .cursor import is_enclosed
from .dots import DOTS
from .spellings import LAW_WORDS, RELATION_SIGNS
from .tokens import NAME, Token

if TYPE_CHECKING:
    from .parser import Parser

CONDITION_SIGNS = frozenset(RELATION_SIGNS) | {
    "even",
    "odd",
    r"\neg",
    r"\land",
    r"\lor",
    "or",
    "and",
}
CONDITIONS = frozenset({
    "eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not", "implies", "in", "true", "false",
    "succ", "succeq", "approx", "propto", "sim", "tends", "independent", "forall", "function",
})  # fmt: skip
_ROUNDED = re.compile(
    r"[-+−]?(?P<whole>\d*)(?:\.(?P<decimals>\d+))?"
    r"(?:(?:[eE]|(?:\\times|\\cdot|[×·])10\^)(?P<power>[-+]?\d{1,3}))?(?P<percent>\\%)?"
)
_SIGN_SETS = (r"\{-1,1\}", r"\{-1,+1\}", r"\{\pm1\}")
_SCRIPT_LAWS = {r"\mathcal{E}": "exponential", r"\mathcal{P}": "poisson"}
_NUMBERS = {"R": "reals", "C": "complexes", "Z": "integers", "N": "naturals"}
_SIGN_MARKS = {
    "+": "gt", "++": "gt", ">0": "gt", r"\ge0": "ge", "-": "lt", "--": "lt", "<0": "lt",
    r"\le0": "le", "*": "ne", r"\ne0": "ne", "0+": "ge", "+0": "ge", "*+": "gt", "+*": "gt",
}  # fmt: skip


def _joined(p: Parser, op: str, signs: tuple[str, ...], operand: Callable[[Parser], Term]) -> Term:
    start = p.next.start
    parts = [operand(p)]
    while p.accept(*signs):
        parts.append(operand(p))
    if len(parts) == 1:
        return parts[0]
    if op == "implies" and len(parts) > 2:
        raise p.error("put brackets round one of the implications", (start, p.end))
    return p.node(op, parts, start)


def implication(p: Parser) -> Term:
    return _joined(p, "implies", (r"\implies",), _disjunction)


def _disjunction(p: Parser) -> Term:
    return _joined(p, "or", (r"\lor", "or"), _conjunction)


def _conjunction(p: Parser) -> Term:
    return _joined(p, "and", (r"\land", "and"), _chain)


def side(p: Parser) -> Term:
    r"""Where no second relation could be joined, `a \land b` is a minimum and `\lor` a maximum."""
    start = p.next.start
    term = p.expression()
    sign = p.next.text
    if (
        sign not in (r"\land", r"\lor")
        or term.op in CONDITIONS
        or len(p.split(*RELATION_SIGNS)) > 2
    ):
        return term
    parts = [term]
    while p.accept(sign):
        parts.append(p.expression())
    if any(part.op in CONDITIONS or (part.op == "add" and not is_enclosed(part)) for part in parts):
        raise p.error("put brackets round this minimum or maximum", (start, p.end))
    return p.node("min" if sign == r"\land" else "max", parts, start)


def _varying(p: Parser, left: Term) -> tuple[str, ...] | None:
    r"""In `p(x \mid y) \propto ...` the constant may depend on anything but x."""
    if left.op not in ("apply", "density", "sub") or not left.span:
        return None
    arguments = left.args[left.op != "density" :]
    if left.op == "density" or re.search(r"[|;]|\\mid|\\vert", p.text[slice(*left.span)]):
        arguments = arguments[:1]
    plain = all(argument.op == "sym" for argument in arguments)
    is_label = left.op == "sub" and not {a.value for a in arguments} <= set("ijk")
    return tuple(argument.value for argument in arguments) if plain and not is_label else None


def event(p: Parser) -> Term:
    """All the tokens as a condition, in which a comma means "and"."""
    parts = [part.statement() for part in p.split(",")]
    return parts[0] if len(parts) == 1 else Term("and", tuple(parts), None, p.span)


def _chain(p: Parser) -> Term:
    start = p.next.start
    if p.accept(r"\neg", "not"):
        p.deepen()
        negated = p.node("not", (_chain(p),), start)
        p.depth -= 1
        return negated
    left, links = side(p), []
    p.accept("is")
    if p.next.text in ("even", "odd"):
        return p.node("eq", (apply("mod", left, 2), num(p.take().text == "odd")), start)
    while p.next.text in RELATION_SIGNS:
        link, left = relate(p, left, p.take())
        links.append(link)
    return left if not links else links[0] if len(links) == 1 else p.node("and", links, start)


def relate(p: Parser, left: Term, sign: Token) -> tuple[Term, Term]:
    """Read what follows a relation sign. Returns the relation and its right side."""
    op, start = RELATION_SIGNS[sign.text], left.span[0] if left.span else sign.start
    if op == "in" and p.next.text in ("O", "o", r"\mathcal{O}") and not p.reading.in_assumption:
        op = "eq"
    if op in ("in", "notin"):
        member = membership(p, left).at((start, p.end))
        return (member if op == "in" else p.node("not", (member,), start)), left
    if op == "tends" and p.next.text == "_":
        note, right = p.script().statement(), p.expression()
        if note.op != "tends" or note.args[0].op != "sym":
            raise p.error("cannot read the note on this arrow", note.span)
        return p.node(
            "eq", (apply("limit", left, *note.args, value=note.value), right), start
        ), right
    if op == "tends":
        point, approach = target(p, sign)
        return p.node(op, (left, point), start, approach), point
    varying = _varying(p, left) if op == "propto" else None
    if op == "propto" and p.next.text == "_":
        varying = tuple(token.text for token in p.script().tokens if token.kind == NAME)
    if op in ("eq", "ne") and p.accept(r"\pm"):
        right = p.product()
        member = p.node("in", (left, apply("set", -right, right)), start)
        return (member if op == "eq" else apply("not", member)), right
    if op == "eq" and (roots := _with_either_sign(p)):
        return p.node("in", (left, apply("set", *roots)), start), roots[0]
    first = p.next.start
    texts = p.texts[p.position :] if p.tokens[-1].text == r"\dots" else []
    if op in ("eq", "approx") and re.fullmatch(r"-?\d*\.\d+", "".join(texts[:-1])):
        right = p.part(p.position, -1).whole()  # 3.14159...
        decimals = "".join(texts[:-1]).partition(".")[2]
        p.move_to(len(p.tokens))
        return p.node("approx", (left, right), start, len(decimals)), right
    right = side(p)
    if op == "approx":
        places = _places(p, p.text[first : p.end], is_closed=left.free <= {"e", r"\pi"})
        return p.node(op, (left, right), start, places), right
    modulus = p.argument().whole() if op in ("eq", "ne") and p.accept(r"\pmod") else None
    if sign.text == r"\equiv" and right.op == "mod" and not modulus:
        right, modulus = right.args
    if modulus:
        difference = left if right == ZERO else left - right
        return p.node(op, (apply("mod", difference, modulus), ZERO), start), right
    if op in ("prec", "preceq"):
        return p.node(op.replace("prec", "succ"), (right, left), start), right
    return p.node(op, (left, right), start, varying), right


def _with_either_sign(p: Parser) -> list[Term]:
    r"""The two values of `\frac{-b \pm \sqrt{d}}{2}`. `3.1 \pm 0.1` is an error bar instead."""
    rest = p.part(p.position)
    is_algebra = any(token.kind == NAME or token.text == r"\sqrt" for token in rest.tokens)
    if re.search(r"(?:[_^]\{?|=|\\\{)\\(?:pm|mp)", "".join(rest.texts)):  # a label, or a range
        return []
    if r"\pm" not in rest.texts or not is_algebra or rest.holds((*RELATION_SIGNS, ",")):
        return []
    values = [
        p.over([t._replace(text=signs.get(t.text, t.text)) for t in rest.tokens]).whole()
        for signs in ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})
    ]
    p.move_to(len(p.tokens))
    return values


def _places(p: Parser, typed: str, *, is_closed: bool) -> int | None:
    """The decimal place of the last digit printed; None if this is no rounded number."""
    match = _ROUNDED.fullmatch(re.sub(r"\s|\\,|[{},]", "", typed))
    if not match or not (match["decimals"] or (is_closed and match["whole"])):
        return None
    places = len(match["decimals"] or "") - int(match["power"] or 0) + 2 * bool(match["percent"])
    zeros = 0 if match["decimals"] else len(match["whole"]) - len(match["whole"].rstrip("0") or "0")
    doubt = r"the last zeros of a rounded number may count or not: write it as 2.2 \times 10^4"
    return places - zeros if zeros and p.reading.other_way(doubt) else places


def target(p: Parser, arrow: Token) -> tuple[Term, str | None]:
    """The point after an arrow, and the side from which it is approached."""
    approach = {r"\downarrow": "+", r"\uparrow": "-"}.get(arrow.text)
    ending = re.search(r"(?:\^|_)?([+-])$|[\^_]\{([+-])\}$", "".join(p.texts[p.position :]))
    if ending:
        point, approach = p.part(p.position, -len(ending[0])).whole(), ending[1] or ending[2]
        p.move_to(len(p.tokens))
    else:
        point = p.expression()
    return point, None if point in (INFINITY, -INFINITY) else approach


def membership(p: Parser, element: Term) -> Term:
    """The condition that `element` is in the set that begins here."""
    facts = _set(p, element)
    if p.accept(r"\setminus"):
        excluded = _set(p, element)
        if len(excluded) == 1 and excluded[0].args[1].op == "set":
            facts += [apply("ne", element, value) for value in excluded[0].args[1].args]
        else:
            facts.append(apply("not", _all(excluded)))
    if p.accept(r"\cup"):
        other = _all(_set(p, element))
        if other == apply("in", element, apply("set", 0)) and facts[0].args[1].op == "naturals":
            return facts[0]
        return apply("or", _all(facts), other)
    return _all(facts)


def _all(facts: list[Term]) -> Term:
    return facts[0] if len(facts) == 1 else apply("and", *facts)


def _set(p: Parser, element: Term) -> list[Term]:
    if p.next.text in ("(", "[", r"\{"):
        where = _bracketed_set(p)
        if p.next.text != "^":
            return [apply("in", element, where)]
        sizes = _sizes(p.script())
        entry = _entry(element, len(sizes))
        return [apply("in", element, apply("reals", *sizes)), apply("in", entry, where)]
    token = p.take()
    letter = re.fullmatch(r"\\math(?:bb|bf|cal|rm)\{(\w+)\}|([RCZNS])", token.text)
    name = (letter[1] or letter[2]) if letter else token.text
    name = "R" if name == "Re" else name
    name += p.take().text if (name, p.next.text) in (("S", "O"), ("G", "L")) else ""
    below, above = p.scripts()
    if name in ("M", "GL", "Mat") and (below or p.next.text == "(") and not above:
        return _matrices(p, element, below, invertible=name == "GL")
    if name == r"\Delta" and (size := below or above):
        return _simplex(element, size.whole())
    gram = apply("marked", element, value=r"\top") * element
    if name in ("O", "SO") and p.next.text == "(":
        n = p.group().whole()
        facts = [apply("in", element, apply("reals", n, n)), apply("eq", gram, Term("identity"))]
        return facts + [apply("gt", apply("det", element), ZERO)] * (name == "SO")
    is_small = re.search(
        r"(?<![A-Za-z])(\\[a-z]+|[a-z])\}*$", str((element.args or (element,))[0].value)
    )
    if name == "S" and is_small and above and not below and above.texts[-2:] == ["-", "1"]:
        return [
            apply("in", element, apply("reals", above.part(0, -2).whole())),
            apply("eq", gram, 1),
        ]
    if name not in _NUMBERS and name != "S":
        raise p.error("cannot read this set", (token.start, token.end))
    mark, sizes = "", []
    for script in filter(None, (below, above)):
        typed = "".join(script.texts)
        if script is below or typed in _SIGN_MARKS:
            mark += typed
        else:
            sizes = _sizes(script)
    if name == "S":
        is_vector = is_small and not mark  # on a sphere, whose size is in doubt
        if len(sizes) != 1 or mark not in ("", "+", "++") or is_vector:
            raise p.error("cannot read this set", (token.start, p.end))
        facts = [apply("in", element, apply("reals", *sizes * 2))]
        if mark:
            return [*facts, apply("succ" if mark == "++" else "succeq", element, ZERO)]
        return [*facts, apply("eq", element, apply("marked", element, value=r"\top"))]
    entry = _entry(element, len(sizes))
    if sizes and name in "ZN":
        facts = [
            apply("in", element, apply("reals", *sizes)),
            apply("in", entry, Term(_NUMBERS[name])),
        ]
    else:
        facts = [apply("in", element, apply(_NUMBERS[name], *sizes))]
    if name == "R" and below and mark in ("+", "-"):
        facts.append(apply("ge" if mark == "+" else "le", entry, ZERO))  # strict is ++ or ^+
    elif mark in _SIGN_MARKS:
        facts.append(apply(_SIGN_MARKS[mark], entry, ZERO))
    elif below and below.next.text in (r"\ge", ">"):
        facts.append(apply(RELATION_SIGNS[below.next.text], entry, below.part(1).whole()))
    elif (name, mark) == ("N", "1"):
        facts.append(apply("ge", entry, ONE))
    elif mark and (name, mark) != ("N", "0"):
        raise p.error("cannot read this set", (token.start, p.end))
    return facts


def _matrices(p: Parser, element: Term, below: Parser | None, *, invertible: bool) -> list[Term]:
    r"""`M_n(\mathbb{R})`, `M_{m,n}(\mathbb{C})` and `GL(n, \mathbb{R})`."""
    parts = below.split(",", r"\times") if below else []
    parts += p.group().split(",") if p.next.text == "(" else []
    field = re.fullmatch(r"\\math(?:bb|bf)\{([RC])\}", "".join(parts[-1].texts))
    sizes = [part.whole() for part in (parts[:-1] if field else parts)]
    if len(sizes) not in (1, 2):
        raise p.error("cannot read this set", parts[0].span)
    where = apply(_NUMBERS[field[1] if field else "R"], sizes[0], sizes[-1])
    return [apply("in", element, where)] + [apply("ne", apply("det", element), ZERO)] * invertible


def _sizes(script: Parser) -> list[Term]:
    sizes = [part.whole() for part in script.split(r"\times")]
    if len(sizes) > 2:
        raise script.error("arrays of more than two dimensions are not supported", script.span)
    return sizes


def _entry(array: Term, dimensions: int) -> Term:
    letters = [k for k in "ijklab" if k not in array.free][:dimensions]
    return apply("index", array, *(Term("sym", (), k) for k in letters)) if letters else array


def _simplex(element: Term, size: Term) -> list[Term]:
    if size.op == "add" and size.args[1:] == (-ONE,):
        size = size.args[0]  # the simplex of n probabilities has n - 1 dimensions
    entry = _entry(element, 1)
    total = apply("sum", entry, entry.args[1], ONE, size)
    shape = apply("in", element, apply("reals", size))
    return [shape, apply("ge", entry, ZERO), apply("eq", total, ONE)]


def _bracketed_set(p: Parser) -> Term:
    opening = p.next
    inside = p.group(any_closing=opening.text != r"\{")
    ends = opening.text + p.tokens[p.position - 1].text
    if opening.text == r"\{":
        if inside.accept(r"\pm"):
            size = inside.whole()
            return apply("set", -size, size)
        return enumerated(inside, inside.listed()).at((opening.start, p.end))
    bounds = inside.listed()
    if ends == "[]" and len(bounds) == 1:
        return p.node("range", (ONE, *bounds), opening.start)
    if len(bounds) != 2 or ends[1:] not in (")", "]") or DOTS in bounds:
        raise p.error("cannot read this interval", (opening.start, p.end))
    return p.node("interval", bounds, opening.start, ends)


def enumerated(p: Parser, elements: list[Term]) -> Term:
    """A finite set, or the range that `1, 2, \\dots, n` stands for."""
    if DOTS not in elements:
        return apply("set", *elements)
    cut = elements.index(DOTS)
    head, tail = elements[:cut], elements[cut + 1 :]
    numbers = [
        -a.args[0].value if a.op == "neg" else a.value for a in head if a.ops <= {"neg", "num"}
    ]
    if (
        head[1:]
        and not tail
        and numbers in ([-k - first for k in range(len(head))] for first in (0, 1))
    ):
        return apply("range", -INFINITY, head[0])
    steady = all(
        b == a + ONE or (a.op == b.op == "num" and b.value == a.value + 1) or (a, b) == (-ONE, ZERO)
        for a, b in pairwise(head)
    )
    fractional = any(a.op == "num" and a.value.denominator != 1 for a in head)
    if not head or not steady or fractional or DOTS in tail:
        raise p.error("only consecutive integers can be listed with dots", p.span)
    return apply("range", head[0], tail[-1] if tail else INFINITY)


def law(p: Parser) -> Term:
    """A named law with its parameters, or a bare name for any law."""
    token = p.next
    if token.kind != NAME:
        raise p.unexpected()
    p.take()
    word = re.sub(r"\\math\w+|[^A-Za-z]", "", token.text)
    name = LAW_WORDS.get(word.lower()) if word[1:] or word.isupper() else None
    below, above = p.scripts()
    parameters = [below.whole()] if name == "chi2" and below else []
    if name == "uniform" and p.next.text == "[":
        parameters = p.group(any_closing=True).listed()
    elif p.next.text == "(":
        inside = p.group()
        boxed = name == "uniform" and inside.next.text == "[" and not inside.holds(",")
        halves = inside.split("|", ";")
        if name and len(halves) == 2 and len(halves[1].split(",")) == len(LAWS[name]):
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
    if name == "chi2" and not (above and above.texts == ["2"]):
        name = None
    if name and (parameters or not LAWS[name] or word[1:]):
        if len(parameters) != len(LAWS[name]):
            needed = ", ".join(LAWS[name]) or "nothing"
            raise p.error(f"the {name} law takes: {needed}", (token.start, p.end))
        return p.node("law", parameters, token.start, name)
    if parameters or (word[1:] and token.text.startswith(r"\mathrm")) or (below and word == "t"):
        raise p.error(f"unknown law; the named ones are {', '.join(LAWS)}", (token.start, p.end))
    label = f"_{{{''.join(below.texts)}}}" if below else ""
    return p.node("law", (), token.start, token.text + label)
