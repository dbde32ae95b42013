"""Derivatives in Leibniz's notation, and gradients.

`diff` has the value QUOTIENT where the differentiated thing stands on top, as in dy/dx, and
`slope(f, variable..., point...)` is `\\frac{\\partial f}{\\partial x}(a, b)`; its value counts
the variables. `gradient(apply)` is taken in the function's argument, and `hessian(diff)` marks
`\\nabla_x^2`, which may also be the Laplacian.
"""

from __future__ import annotations

from ...core import ONE, Term
from .cursor import group_end, outermost
from .grammar import Grammar
from .spellings import DIFFERENTIALS
from .tokens import DIGIT, NAME, spelled

QUOTIENT = "quotient"
D = (*DIFFERENTIALS, r"\partial")
_HIGHEST_ORDER = 20


def is_quotient(above: Grammar, below: Grammar) -> bool:
    if above.next.text not in D or below.next.text not in D or len(below.tokens) < 2:
        return False
    plain = above.next.text == below.next.text == "d"
    return not plain or (
        (below.peek(1).kind == NAME or below.peek(1).text in ("(", "{"))
        and not (below.holds("+-") or above.holds("+-"))
        and (below.peek(1).text != "(" or len(below.tokens) == group_end(below.tokens, 1))
        and not (below.peek(1).text == "(" and below.part(1).inside().holds("+-"))
    )


def is_variation(above: Grammar, below: Grammar) -> bool:
    r"""`\frac{\delta F}{\delta u}`, in which nobody means a factor that cancels."""
    if above.next.text != r"\delta" or below.next.text != r"\delta" or not above.tokens[1:]:
        return False
    above.reading.consulted = True
    is_number = r"\delta" in above.reading.letters.assumed
    has_operands = above.part(1).starts_factor() and below.peek(1).kind == NAME
    return has_operands and not (is_number or above.holds("+-") or below.holds("+-"))


def at_derivative(p: Grammar) -> bool:
    text = p.next.text
    if text == r"\frac":
        after = group_end(p.tokens, p.position + 1)
        below = p.peek(after - p.position + 1).text if after else ""
        return p.peek(1).text == "{" and p.peek(2).text in D and below in D
    if text in DIFFERENTIALS:
        slash = 1 if p.peek(1).text == "/" else 2
        named = p.peek(slash + 2).kind == NAME and (slash == 1 or p.peek(1).kind == NAME)
        return named and (p.peek(slash).text, p.peek(slash + 1).text) == ("/", text)
    return text in (r"\partial", r"\nabla")


def _order(p: Grammar) -> int:
    if p.next.text != "^":
        return 1
    above = p.script()
    typed = "".join(above.texts)
    if not all(t.kind == DIGIT for t in above.tokens) or typed not in map(str, range(1, 21)):
        raise p.error(
            f"the order of a derivative must be a number up to {_HIGHEST_ORDER}", above.span
        )
    return int(typed)


def _variables(below: Grammar, order: int) -> list[Term]:
    signs = (r"\partial",) if below.next.text == r"\partial" else D  # there d may be a variable
    variables = [part.whole() for part in below.split(*signs)[1:]]
    if len(variables) == order:
        return variables  # so the 2 of `\partial \sigma^2` is no order in a first derivative
    repeated = []
    for variable in variables:
        counted = variable.op == "pow" and variable.args[1].value in range(1, _HIGHEST_ORDER + 1)
        repeated += [variable.args[0]] * int(variable.args[1].value) if counted else [variable]
    if len(repeated) != order:
        raise below.error(f"the orders above and below do not agree: {order} above", below.span)
    return repeated


def _differentiated(
    p: Grammar, body: Term, variables: list[Term], start: int, mark: str = ""
) -> Term:
    for k, variable in enumerate(reversed(variables)):
        body = Term("diff", (body, variable), mark if mark and not k else None)
    return body.at((start, p.end))


def _of_any_order(p: Grammar, above: Grammar, below: Grammar, start: int) -> Term | None:
    r"""`\frac{d^n}{dx^n} f` is `repeated(diff(f, x), n)`."""
    end = group_end(above.tokens, 2) or 0
    order = above.texts[1:end]
    if (
        above.next.text != "^"
        or below.texts[2:] != order
        or NAME not in (t.kind for t in above.tokens[1:end])
    ):
        return None
    count, variables = above.script().whole(), [below.part(1, 2).whole()]
    if above.next.text:
        once = _differentiated(p, above.part(end).whole(), variables, start, QUOTIENT)
    else:
        once = _prefixed(p, variables, start)
    return p.node("repeated", (once.at(None), count), start)


def operator_power(p: Grammar) -> Term | None:
    r"""`(a \frac{d}{dx} b)^n f` is `repeated(diff(f, x), n, a, b)`: n times, f becomes a (b f)'."""
    end = group_end(p.tokens, p.position) if p.next.text == "(" else None
    if end is None or p.peek(end - p.position).text != "^":
        return None
    inside, start = p.inside(), p.next.start
    texts = inside.texts
    bare = (k for k in range(len(texts) - 7) if texts[k] == r"\frac" and texts[k + 2] in D)
    k = next((k for k in bare if texts[k + 3 : k + 6] == ["}", "{", texts[k + 2]]), None)
    if k is None or texts[k + 7] != "}" or inside.part(1).holds("+-"):
        return None
    if texts[k + 8 :] and (texts[k + 8 :] != texts[k + 6 : k + 7] or not k):
        return None  # as in (d/dx f)^2, which is the square of a derivative
    p.move_to(end)
    count, parts = p.script().whole(), (inside.part(0, k), inside.part(k + 8))
    once = _prefixed(p, [inside.part(k + 6, k + 7).whole()], start)
    signs = {(): ONE, ("-",): -ONE}
    factors = [signs.get(tuple(part.texts)) or part.whole() for part in parts]
    return p.node("repeated", (once.at(None), count, *factors), start)


def quotient(p: Grammar, above: Grammar, below: Grammar, start: int) -> Term:
    def as_written() -> Term:
        r"""`\frac{d^n}{dx^n} f`, of no fixed order."""
        sign = above.part(0)
        sign.take()
        sign.scripts()
        top, body = sign.tokens[: sign.position], sign.part(sign.position)
        operator = rf"\frac{{{spelled(top)}}}{{{spelled(below.tokens)}}}"
        return p.node("prefix", (body.whole() if body.tokens else p.run(),), start, operator)

    return p.either("prefix", lambda: _quotient(p, above.part(0), below.part(0), start), as_written)


def _quotient(p: Grammar, above: Grammar, below: Grammar, start: int) -> Term:
    above.take()
    if not p.is_total and (found := _of_any_order(p, above, below, start)):
        return found
    variables = _variables(below, _order(above))
    if not above.next.text:
        return _prefixed(p, variables, start)
    body = above.part(above.position).whole()
    letters = p.reading.letters
    p.reading.consulted = True
    if body.op == "sym" and p.next.text == "(":
        is_function = body.value in letters.functions or body.value not in letters.values
        doubt = r"a bracket after df/dx may be its argument or a factor (for a factor, write \cdot)"
        if is_function and not (p.inside().holds("+-") and p.reading.other_way(doubt)):
            return p.node("slope", (body, *variables, *p.group().listed()), start, len(variables))
    return _differentiated(p, body, variables, start, QUOTIENT)


def slashed(p: Grammar) -> Term:
    """`dy/dx`, `d/dx` and `\\partial f/\\partial x`."""
    start, rest = p.next.start, p.tokens[p.position :]
    slash = next((k for k, token in outermost(rest) if token.text == "/"), len(rest))
    if p.peek(slash + 1).text not in D or p.peek(slash + 2).kind != NAME:
        raise p.error(r"name the variable, as in \partial_x or \frac{\partial}{\partial x}")
    above, first = p.over(rest[:slash]), p.position + slash + 1
    p.move_to(first + 2)
    p.scripts()
    return quotient(p, above, p.over(p.tokens[first : p.position]), start)


def at_euler_operator(p: Grammar) -> bool:
    """After the D of `D_x f`, which may as well be a coefficient."""
    variable, operand = p.peek(1), p.peek(2)
    if variable.text not in ("x", "y", "z", "t") or not (operand.kind == NAME or operand.step > 0):
        return False
    later = [token.text for token in p.tokens[p.position + 2 :]]
    doubt = r"D_x may be a derivative (write \partial_x) or a factor"
    return variable.text in later and p.reading.other_way(doubt)


def partial(p: Grammar) -> Term:
    if p.peek(1).text != "_" and not (p.peek(1).text == "^" and p.peek(3).text == "_"):
        return p.either("prefix", lambda: slashed(p), lambda: _as_written(p))
    return gradient(p)


def _as_written(p: Grammar) -> Term:
    r"""The boundary `\partial \Omega`, or a derivative such as `\nabla^k f` of no fixed order."""
    first, start = p.position, p.take().start
    p.scripts()
    operator = spelled(p.tokens[first : p.position])
    p.accept(r"\times")
    operator += r" \times" * (p.tokens[p.position - 1].text == r"\times")
    return p.node("prefix", (p.factor(),), start, operator)


def gradient(p: Grammar) -> Term:
    return p.either("prefix", lambda: _gradient(p), lambda: _as_written(p))


def _gradient(p: Grammar) -> Term:
    sign = p.take()
    order = _order(p)
    below = p.script() if p.next.text == "_" else None
    order *= _order(p)
    if below is None and order == 1 and p.accept(r"\cdot"):
        return p.node("divergence", (p.factor(),), sign.start)
    if p.next.text == r"\times":
        raise p.unexpected()
    if below is None:
        body = p.primary() if p.next.kind == NAME else p.factor()
        return p.node("gradient", (body,), sign.start, order)
    named = below.whole()
    variables = list(named.args) if named.op in ("mul", "tuple") else [named]
    if len(variables) > 1 and order in (1, len(variables)):
        order = 1
    if len(variables) * order > _HIGHEST_ORDER:
        raise p.error(f"the order of a derivative must be a number up to {_HIGHEST_ORDER}")
    term = _prefixed(p, variables * order, sign.start)
    return p.node("hessian", (term,), sign.start) if sign.text == r"\nabla" and order == 2 else term


def _prefixed(p: Grammar, variables: list[Term], start: int) -> Term:
    """An operator acts on the product after it, up to the next derivative."""
    if p.next.text in ("|", r"\rvert") and p.peek(1).text == "_":  # d/dt |_{t=0} f
        p.take()
        place = p.script().statement()
        if place.op != "eq" or place.args[0] not in variables:
            raise p.error("say where to evaluate, as in |_{t=0}", place.span)
        return p.node("subs", (_prefixed(p, variables, start).at(None), *place.args), start)
    begins_side = not p.bound and _begins_side(p, start)
    first_token = p.next
    first = p.signed_factor()
    goes_on = p.starts_factor() or p.next.text in (r"\cdot", r"\times", "*")
    enclosed = first_token.text in ("(", "[", r"\{") or first.op in ("apply", "log")
    back = p.position

    def at_next_derivative() -> bool:
        if p.next.text not in (r"\cdot", r"\times"):
            return at_derivative(p)
        return at_derivative(p.part(p.position + 1, p.position + 40))

    body = p.product(first, at_next_derivative)
    if goes_on and p.position > back:
        dotted = p.tokens[back].text in (r"\cdot", r"\times") or p.tokens[back].gap > 0
        whole_side = begins_side and p.next.text not in ("+", "-") and not dotted
        doubt = "a derivative may apply to the next factor or to the product: add brackets"
        if (enclosed or dotted) and not whole_side and p.reading.other_way(doubt):
            p.move_to(back)
            body = first
    return _differentiated(p, body, variables, start)


def _begins_side(p: Grammar, start: int) -> bool:
    earlier = (p.tokens[k] for k in reversed(range(p.position)) if p.tokens[k].start < start)
    return next((token.text for token in earlier), "=") == "="
