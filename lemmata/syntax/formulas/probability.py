"""Expectations, probabilities, entropies and the normal density."""

from __future__ import annotations

from collections.abc import Callable

from ...core import Term, apply
from . import laws, lists, relations
from .brackets import split_at_bar
from .dots import DOTS
from .grammar import Grammar
from .ranges import unstacked
from .tokens import Token, word_of

BRACKETS = ("(", "[", r"\{")


def moment(p: Grammar, op: str, over: list[Term], start: int, bare: Callable[[], Term]) -> Term:
    """`over` is what the scripts of the sign say, and `bare` reads an argument without brackets."""
    first, given = p.next, None
    if first.text not in BRACKETS:
        arguments = [bare()]
    else:
        body, *condition = split_at_bar(p.group())
        arguments = body.listed()
        if condition and _stays_given(condition[0], op):
            arguments[-1] = lists.given(arguments[-1], condition[0])
        elif condition:
            given = _given(condition[0])
        if (
            op == "expect"
            and not condition
            and len(arguments) == 1
            and _continues(p, first, arguments[0])
        ):
            inner = p.postfixed(arguments[0].at((first.start, p.end)), first.start)
            arguments = [p.run(inner, until_operator=True)]
    op = "variance" if op == "covariance" and len(arguments) == 1 else op
    if len(arguments) != 1 + (op == "covariance") or (given and op != "expect"):
        raise p.error("cannot read the arguments of this operator", (start, p.end))
    if given:
        weight = apply("indicator", given)
        parts = apply(op, arguments[0] * weight, *over, value=1), apply(op, weight, *over, value=1)
        return p.node("div", parts, start)
    if over and op == arguments[0].op == "expect" and arguments[0].args[1:] and not p.is_total:
        arguments, over = [arguments[0].args[0]], [*over, *arguments[0].args[1:]]
    return p.node(op, (*arguments, *over), start, len(arguments))


def _continues(p: Grammar, opening: Token, body: Term) -> bool:
    r"""Whether an expectation reaches past its bracket, as in `E(X - \mu)^2`."""
    squared = p.next.text == "^" and p.peek(1).text not in (r"\top", "T")
    if body.op in ("sym", "sub") or not (squared or p.next.text == "(" or p.next.text == "^"):
        return False
    if opening.text == "(" and body.op == "add" and squared:
        return True
    if opening.text != "(" and not (body.op == "add" and squared):
        return False
    return p.reading.other_way("an expectation may end at its bracket or not: add square brackets")


def random_variables(below: Grammar | None) -> list[Term]:
    """What stands below the sign: variables, each perhaps with its law, or a law alone."""
    variables: list[Term] = []
    waiting = 0
    parts = unstacked(below).split(",", "\\\\") if below else []
    for part in [part for part in parts if part.tokens or len(parts) == 1]:
        name, *law = part.split(r"\sim", r"\iid")
        variables.append(lists.item(name) if part.wants("dots") else name.whole())
        if law:
            drawn = laws.drawn_from(law[0])
            variables[waiting:] = [
                v if v is DOTS else apply("sim", v, drawn) for v in variables[waiting:]
            ]
            waiting = len(variables)
    return variables


def _stays_given(condition: Grammar, op: str) -> bool:
    """To be decided, an expectation given an event is written as a quotient instead."""
    is_event = all(part.holds(relations.CONDITION_SIGNS) for part in condition.split(","))
    return condition.wants("given") and (condition.is_total or op != "expect" or not is_event)


def _given(condition: Grammar) -> Term:
    if not condition.holds(relations.CONDITION_SIGNS):
        raise condition.error("conditioning on a random variable is not supported", condition.span)
    return relations.event(condition)


def probability(p: Grammar, start: int) -> Term:
    below, _ = p.scripts() if p.next.text == "_" else (None, None)
    over = random_variables(below)
    if p.next.text not in BRACKETS:
        raise p.error("put the event in brackets")
    inside = p.group()
    event, *condition = split_at_bar(inside)
    plain = event.split(",") if p.wants("probability") else [inside]
    if not all(part.holds(relations.CONDITION_SIGNS) for part in plain):
        message = "an event must be a condition on random variables, such as X > 0"
        p.admit("probability", message, inside.span)
        body = lists.given(event.statement(), condition[0]) if condition else event.statement()
        return p.node("probability", (body, *over), start)

    def chance(happens: Term) -> Term:
        return apply("expect", apply("indicator", happens), *over, value=1)

    if not condition:
        return chance(relations.event(event)).at((start, p.end))
    if _stays_given(condition[0], "expect"):
        body = lists.given(
            Term("indicator", (relations.event(event),), None, event.span), condition[0]
        )
        return p.node("expect", (body, *over), start, 1)
    given = _given(condition[0])
    both = apply("and", relations.event(event), given)
    return p.node("div", (chance(both), chance(given)), start)


def information(p: Grammar, op: str, start: int) -> Term:
    if p.next.text not in BRACKETS:
        raise p.error("put the distributions in brackets")
    inside = p.group()
    parts = split_at_bar(inside)
    if op == "entropy" and len(parts) > 1:
        raise p.error("conditional entropy is not supported: write it as a sum", inside.span)
    parts = parts if len(parts) > 1 else inside.split(",", ";")
    if len(parts) != 2 and not (op == "entropy" and len(parts) == 1):
        raise p.error("expected two distributions", inside.span)
    return p.node("information", [_distribution(part) for part in parts], start, op)


def _distribution(part: Grammar) -> Term:
    named = part.next.text in (r"\mathcal{N}", "N") or word_of(part.next.text)[1:]
    return laws.drawn_from(part) if named and part.peek(1).text == "(" else part.whole()


def normal_density(p: Grammar, start: int) -> Term:
    inside = p.group()
    parts = [part for side in split_at_bar(inside) for part in side.split(";", ",")]
    if len(parts) != 3:
        raise p.error(
            r"a law cannot stand here; its density is \mathcal{N}(x; m, v)", (start, p.end)
        )
    return p.node("density", [part.whole() for part in parts], start)
