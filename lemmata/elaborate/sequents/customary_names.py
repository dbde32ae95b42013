"""Declared names and known functions that a field reads in a way of its own."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ...core import FUNCTIONS, IMAGINARY, PI, Claim, Term, sym
from ...core.context import base_name
from .. import conventions
from .closing import Closing


def particular_meanings(claim: Claim, closing: Closing) -> Iterator[str]:
    """Why a counterexample may not be about what is meant, with what to do about it."""
    statement, arrays = claim.statement, set(closing.written.shapes)
    if any(node.op in FUNCTIONS and _is_turned(node) for node in statement.walk()):
        yield r"A factor such as e^{i\pi} may lead off the principal branch."
    if statement.op != "eq":
        return
    left, right = (side.free for side in statement.args)
    assumed = [a.free for a in claim.assumptions if a.op != "in"]
    for ours, theirs in product(sorted(left - right), sorted(right - left)) if arrays else ():
        is_alike = conventions.plain_letters(ours) == conventions.plain_letters(theirs)
        is_array = not arrays.isdisjoint((ours, theirs))
        is_plain = all(conventions.undecorated(name) == name for name in (ours, theirs))
        if is_alike and is_array and is_plain and not any({ours, theirs} & own for own in assumed):
            yield f"{ours} and {theirs} may be an array and its rows or its length; say how."
    entries = (n for n in statement.walk() if n.op == "index" and base_name(n) in arrays)
    axes = conventions.AXIS.among(k for entry in entries for k in entry.free & (left ^ right))
    if len(axes - arrays) > 1:
        yield f"{', '.join(sorted(axes))} may be coordinates; write the entries with numbers."
    for equation in (a for a in claim.assumptions if a.op == "eq"):
        for op in sorted(equation.ops & statement.ops & FUNCTIONS.common.keys()):
            letter = (FUNCTIONS[op].symbol or "").partition("(")[0]
            is_general = conventions.VARIABLE.covers(equation.free)
            if letter in conventions.SPECIAL_FUNCTION and is_general:
                yield f"{letter} may be a function of your own; if so, declare it."


def _is_turned(call: Term) -> bool:
    """Books write K(z e^{i pi}) for the continuation of K round its branch point."""
    function = FUNCTIONS[call.op]
    if not (function.cost and function.has_branch_cut):
        return False
    argument = call.args[function.variable]
    turns = (part for part in argument.args if argument.op == "mul" and part.op == "exp")
    return any({PI, IMAGINARY} <= set(turn.walk()) for turn in turns)


def operands(name: str, statement: Term) -> list[Term]:
    """What follows the letter, if every term of an equation has it before something else."""
    if statement.op != "eq" or not all(name in side.free for side in statement.args):
        return []
    found: list[Term] = []
    waiting = list(statement.args)
    while waiting:
        term = waiting.pop()
        if term.op in ("add", "neg"):
            waiting += term.args
        elif term.op == "div" and name not in term.args[1].free:
            waiting.append(term.args[0])
        elif term.op == "mul" and sym(name) in term.args[:-1] and term.args.count(sym(name)) == 1:
            found.append(term.args[term.args.index(sym(name)) + 1])
        elif term.op == "mul" and sum(name in factor.free for factor in term.args) == 1:
            waiting += [factor for factor in term.args if name in factor.free]
        else:
            return []
    return found if any(operand.op not in ("sym", "add", "index") for operand in found) else []
