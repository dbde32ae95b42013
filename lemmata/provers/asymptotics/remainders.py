"""What a statement with O or o says: that one difference stays within some bounds.

The remainders on the left may be any functions of their size; those on the right are then chosen
to fit. With remainders on one side only, that side is the right.
"""

from __future__ import annotations

from typing import NamedTuple

from ...core import ONE, ZERO, Term, apply, sym
from ...core.records import record
from ...kernel.problem import is_provable
from .coefficients import NoExpansion

REMAINDERS = ("big_o", "little_o")
UNITY = sym("#one")
"""Equal to 1, but counted as moving, so that no division or logarithm goes unexamined."""
_DIRECTIONS = {"eq": 0, "approx": 0, "le": 1, "lt": 1, "ge": -1, "gt": -1}
_MAX_POWER = 6


@record
class Goal:
    left: Term
    """The side as written. Where it is undefined, nothing is claimed."""
    difference: Term
    bounds: tuple[Term, ...]
    """The difference must be a sum of these remainders."""
    direction: int
    """1 if only a positive excess breaks the claim, -1 if only a negative one, and 0 if both do."""
    nonnegative: tuple[Term, ...] = ()
    """The rearrangement is an equivalence only where these are not negative."""
    rearranged: bool = False


class _Linear(NamedTuple):
    centre: Term | None
    bounds: tuple[Term, ...]


def goal_of(statement: Term) -> Goal:
    if statement.op not in _DIRECTIONS:
        raise NoExpansion("O and o are read only in a single equation or inequality")
    (left, right), direction = statement.args, _DIRECTIONS[statement.op]
    is_flipped = not right.has(*REMAINDERS)
    if is_flipped:
        left, right, direction = right, left, -direction
    if any(n.op in REMAINDERS and n.args[0].has(*REMAINDERS) for n in right.walk()):
        raise NoExpansion("a remainder stands inside another")
    solved, nonnegative = left, []
    while (linear := _linear(right)) is None:
        if direction:
            raise NoExpansion("an inequality has a remainder inside a function")
        solved, right, needed = _undo(UNITY * solved, right)
        nonnegative += needed
    difference = solved if linear.centre is None else solved - linear.centre
    if is_flipped and is_provable(apply("eq", difference, ZERO)):
        raise NoExpansion("the remainder on the left is dropped on the right")
    return Goal(left, difference, linear.bounds, direction, tuple(nonnegative), solved is not left)


def _linear(term: Term) -> _Linear | None:
    """The term as a centre plus remainders, if it is made by sums and products alone."""
    op, args = term.op, term.args
    if op in REMAINDERS:
        return _Linear(None, (term,))
    if not term.has(*REMAINDERS):
        return _Linear(term, ())
    if op == "div" and not args[1].has(*REMAINDERS):
        op, args = "mul", (args[0], ONE / args[1])
    elif op == "pow" and args[1].op == "num" and args[1].value in range(1, _MAX_POWER + 1):
        op, args = "mul", args[:1] * int(args[1].value)
    elif op == "neg":
        op, args = "mul", (-ONE, args[0])
    elif op not in ("add", "mul"):
        return None
    parts = [part for part in map(_linear, args) if part is not None]
    if len(parts) < len(args):
        return None
    if op == "add":
        centres = [part.centre for part in parts if part.centre is not None]
        bounds = tuple(bound for part in parts for bound in part.bounds)
        return _Linear(apply("add", *centres) if centres[1:] else next(iter(centres), None), bounds)
    result = parts[0]
    for part in parts[1:]:
        result = _product(result, part)
    return result


def _product(a: _Linear, b: _Linear) -> _Linear:
    bounds = [
        apply("little_o" if "little_o" in (f.op, g.op) else "big_o", f.args[0] * g.args[0])
        for f in a.bounds
        for g in b.bounds
    ]
    if a.centre is not None:
        bounds += [apply(g.op, a.centre * g.args[0]) for g in b.bounds]
    if b.centre is not None:
        bounds += [apply(f.op, f.args[0] * b.centre) for f in a.bounds]
    centre = None if a.centre is None or b.centre is None else a.centre * b.centre
    return _Linear(centre, tuple(dict.fromkeys(bounds)))


def _undo(left: Term, right: Term) -> tuple[Term, Term, list[Term]]:
    """Take the outermost operation of the right side over to the left."""
    inner = [a for a in right.args if a.has(*REMAINDERS)]
    others = [a for a in right.args if not a.has(*REMAINDERS)]
    if len(inner) > 1:
        raise NoExpansion("several remainders stand inside functions")
    rest, first = inner[0], right.args[0] == inner[0]
    match right.op:
        case "add":
            return left - apply("add", ZERO, *others), rest, []
        case "neg":
            return -left, rest, []
        case "mul":
            return left / apply("mul", ONE, *others), rest, []
        case "div":
            return (left * others[0] if first else others[0] / left), rest, []
        case "exp":
            return apply("log", left), rest, []
        case "log":
            return apply("exp", left), rest, []
        case "sqrt":
            return left**2, rest, [left]
        case "pow" if not first:
            return apply("log", left) / apply("log", UNITY * others[0]), rest, []
        case "pow" if (base := _linear(rest)) is not None:
            return left ** (UNITY / others[0]), rest, [left, base.centre or ZERO]
    raise NoExpansion(f"a remainder stands inside '{right.op}'")
