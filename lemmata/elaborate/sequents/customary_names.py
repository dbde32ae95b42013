"""Undeclared names that may stand for one particular thing, so that no arbitrary one refutes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ...core import FUNCTIONS, IMAGINARY, PI, RELATIONS, ZERO, Claim, Term, sym
from ...core.context import base_name
from .. import conventions
from .closing import Closing


def particular_meanings(claim: Claim, closing: Closing) -> Iterator[str]:
    """Each reason, with what to do about it."""
    statement = claim.statement
    unsaid = (d.name for d in claim.declarations if d.origin != "prose")
    guessed = [name for name in unsaid if name in statement.free]
    stated = (a for a in claim.assumptions if a.op != "in" or base_name(a.args[0]) not in guessed)
    nodes = [node for assumption in stated for node in assumption.walk()]
    spoken = {n.value[0] if n.op in ("call", "function") else base_name(n) for n in nodes}
    for name in (name for name in guessed if name not in spoken):
        plain = conventions.undecorated(name)
        if name in conventions.DERIVED and plain in statement.free:
            yield f"{name} may be computed from {plain}; define it, or declare it."
        elif name in conventions.BASIS:
            yield f"{name} may be a basis vector or a vector of ones; define it, or declare it."
        elif name in closing.written.shapes and _has_numbered_entries(name, statement):
            yield f"The entries of {name} may be all that it has; give its size."
        elif name in conventions.INTEGRABLE and _has_unusual_norm(statement):
            yield f"The norm of {name} may be that of a function; declare it."
    if guessed and statement.op in RELATIONS:
        left, right = (side.free - closing.sizes - spoken for side in statement.args)
        for name in sorted((left ^ right) - closing.written.indices):
            yield f"Nothing says what {name} is, and it stands on one side only; declare it."
    if statement.op != "eq" or ZERO in statement.args:
        for name in sorted(conventions.EXTREME.among(statement.free - spoken)):
            yield f"{name} may be an optimum; say what it is, or declare it."
    if statement.has("index"):
        yield from _sequences(statement, spoken, closing)
    if statement.has("call"):
        yield from _functions(statement, spoken)
    if claim.text:
        yield from _defined_elsewhere(statement, spoken)
    if statement.op == "eq":
        yield from _left_unsaid(claim, spoken, set(closing.written.shapes))
    for name in sorted(statement.free - spoken):
        if name in conventions.KNOWN_CONSTANT:
            yield f"{name} may be a particular constant; define it, or declare it."
        elif name in conventions.UNIT_VECTOR or name in conventions.UNIT:
            yield f"{name} may be a unit, or a unit vector; define it, or declare it."
        elif name in conventions.DIFFERENCE and name.partition(" ")[2] in statement.free:
            yield f"{name} may be a difference; define it, or declare it."
        elif name in conventions.OPERATOR and operands(name, statement):
            yield rf"{name} may be an operator; for a factor, assume {name} \in \mathbb{{R}}."
        elif name in conventions.BOLD and name not in guessed:
            yield f"{name} may be a vector or a matrix; declare it."
        elif name in conventions.PRIME and _is_modulus(name, statement):
            yield f"{name} may be a prime; assume that it is an integer if it need not be."


def _has_axes(name: str, claim: Claim) -> bool:
    return any(node.args == (sym(name), sym("x")) for node in claim.statement.walk())


def _left_unsaid(claim: Claim, spoken: set[str | None], arrays: set[str]) -> Iterator[str]:
    """Equations that hold by a convention of their field."""
    left, right = claim.statement.args
    one_sided = (left.free ^ right.free) - spoken
    if claim.statement.has("expect", "variance", "covariance", "probability", "indicator"):
        for name in sorted(conventions.MOMENT.among(one_sided)):
            yield f"{name} may be a moment or a quantile of the law; define it, or declare it."
    assumed = [a.free for a in claim.assumptions if a.op != "in"]
    for ours, theirs in product(left.free - right.free, right.free - left.free):
        is_alike = conventions.plain_letters(ours) == conventions.plain_letters(theirs)
        is_array = not arrays.isdisjoint((ours, theirs))
        is_plain = all(conventions.undecorated(name) == name for name in (ours, theirs))
        if is_alike and is_array and is_plain and not any({ours, theirs} & own for own in assumed):
            yield f"{ours} and {theirs} may be an array and its rows or its length; say how."
    axes = conventions.AXIS.among(one_sided) - {"t"}
    if len(axes) > 1 and any(
        name in conventions.PLACE or _has_axes(name, claim) for name in arrays
    ):
        yield f"{', '.join(sorted(axes))} may be coordinates; write the entries with numbers."
    for node in (n for n in claim.statement.walk() if n.op == "mul"):
        entries = [f for f in node.args if f.op in ("index", "indicator")]
        for name in sorted(conventions.DUMMY_INDEX.among(one_sided)):
            if sum(name in entry.free for entry in entries) == 2:
                yield f"A sum over the repeated index {name} may be meant; write it out."
        is_lagged = any(n.op == "index" and n.args[1].op == "add" for n in claim.statement.walk())
        for name in sorted(conventions.LAG.among(one_sided & node.free)):
            if is_lagged and node.args[-1].op == "index":
                yield f"{name} may be the lag operator; declare it if it is a number."
    for equation in (a for a in claim.assumptions if a.op == "eq"):
        for op in sorted(equation.ops & claim.statement.ops & FUNCTIONS.common.keys()):
            letter = (FUNCTIONS[op].symbol or "").partition("(")[0]
            if letter in conventions.SPECIAL_FUNCTION and conventions.VARIABLE.covers(
                equation.free
            ):
                yield f"{letter} may be a function of your own; if so, declare it."


def _defined_elsewhere(statement: Term, spoken: set[str | None]) -> Iterator[str]:
    """What the formulas of handbooks and of physics take for known."""
    sides = statement.args if statement.op == "eq" else ()
    for side, other in zip(sides, reversed(sides), strict=True):
        is_new = side.op == "sym" and side.value not in spoken | other.free
        if is_new and side.value in conventions.NAMED_VALUE and other.args:
            yield f"This may be the definition of {side.value}; write := for one."
    is_special = any(op in FUNCTIONS and FUNCTIONS[op].cost >= 60 for op in statement.ops)
    for node in statement.walk():
        if node.op == "call" and (name := node.value[0]) not in spoken:
            is_one_sided = not all(_calls(side, name) for side in statement.args)
            is_named = name not in conventions.ANY_FUNCTION and (is_one_sided or is_special)
            if is_named or name in conventions.TRANSFORM or _is_recurrence(statement, node):
                yield f"{name} may be a particular function; define it, or declare it."
        elif node.op == "matrix" and node.value[1] == 3:
            if any(name in conventions.ANGULAR_MOMENTUM for name in node.free):
                yield "This array may be a 3j, 6j or 9j symbol."
        elif node.op in FUNCTIONS and _is_turned(node):
            yield r"A factor such as e^{i\pi} may lead off the principal branch."


def _is_recurrence(statement: Term, call: Term) -> bool:
    """Whether it ties `g_{n+1}(z)` to `g_n(z)`, which only a particular family can do."""
    index, *rest = call.args
    is_shifted = index.op == "add" and all(name in conventions.INTEGER for name in index.free)
    if not (rest and is_shifted and statement.op == "eq"):
        return False
    return not all(call in side.walk() for side in statement.args) and not statement.has("sum")


def _calls(term: Term, name: str) -> bool:
    return any(node.op == "call" and node.value[0] == name for node in term.walk())


def _is_turned(call: Term) -> bool:
    """Books write K(z e^{i pi}) for the continuation of K round its branch point."""
    function = FUNCTIONS[call.op]
    if not (function.cost and function.has_branch_cut):
        return False
    argument = call.args[function.variable]
    turns = (part for part in argument.args if argument.op == "mul" and part.op == "exp")
    return any({PI, IMAGINARY} <= set(turn.walk()) for turn in turns)


def _has_numbered_entries(name: str, statement: Term) -> bool:
    return any(node.op == "index" and node.free == {name} for node in statement.walk())


def _has_unusual_norm(statement: Term) -> bool:
    return any(n.op == "norm" and n.value not in ("2", "F") for n in statement.walk())


def _is_modulus(name: str, statement: Term) -> bool:
    return any(node.op == "mod" and name in node.args[1].free for node in statement.walk())


def _sequences(statement: Term, spoken: set[str | None], closing: Closing) -> Iterator[str]:
    entries = [node for node in statement.walk() if node.op == "index"]
    are_famous = all(base_name(entry) in conventions.NAMED_SEQUENCE for entry in entries)
    has_matrices = any(len(shape) == 2 for shape in closing.written.shapes.values())
    for entry in entries:
        if (name := base_name(entry)) not in spoken and len(entry.args) == 2:
            if are_famous:
                yield f"{name} may be a well-known sequence; define it, or assume that it is real."
            elif has_matrices and name in conventions.SPECTRUM:
                yield f"{name} may list a matrix's spectrum; assume that it is real if it does not."


def _functions(statement: Term, spoken: set[str | None]) -> Iterator[str]:
    calls = [node for node in statement.walk() if node.op == "call"]
    for call in (call for call in calls if call.value[0] not in spoken):
        name = call.value[0]
        is_of_integers = all(k in conventions.INTEGER or k in conventions.PRIME for k in call.free)
        is_counting = name in conventions.ARITHMETIC_FUNCTION and is_of_integers
        is_typical = name in conventions.TYPICAL_FUNCTION and not _is_algebra(
            statement, call, calls
        )
        if name in conventions.NAMED_FUNCTION or is_counting or is_typical:
            yield f"{name} may be a particular function; define it, or declare it."


def _is_algebra(statement: Term, call: Term, calls: list[Term]) -> bool:
    """Whether the claim only computes with the function's values, whatever they are."""
    if statement.op != "eq" or not call.free:
        return False
    own = {other for other in calls if other.value[0] == call.value[0]}
    if all(own.issubset(side.walk()) for side in statement.args):
        return True
    outside = (n.args[:1] if n.op == "diff" else n.args for n in statement.walk() if n.op != "call")
    if any(part.op == "sym" and part.value in call.free for args in outside for part in args):
        return False
    points = {other.args for other in own}
    are_letters = all(argument.op == "sym" for point in points for argument in point)
    return len(points) == 1 or (are_letters and _are_apart(points))


def _are_apart(points: set[tuple[Term, ...]]) -> bool:
    """Not like the two of `d(x, y) = d(y, x)`."""
    return len({frozenset(point) for point in points}) == len(points)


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
