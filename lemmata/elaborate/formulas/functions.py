"""What a function's name stands for: a definition, a standard function, or any function."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from ...core import ONE, TRUE, ZERO, Term, apply, substitute, sym
from ...core.context import shape_of_call
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.parser import Parser
from ...syntax.formulas.reading import Letters, Reading
from ...syntax.formulas.spellings import STANDARD_DEFINITIONS
from ...syntax.formulas.tokens import tokenize, word_of
from .. import conventions
from . import calculus, customary_letters, implicit, probability
from .facts import Definition, Formula, base_of, labelled
from .subscripts import Usage, Use, split
from .symbols import CONSTANTS

if TYPE_CHECKING:
    from .resolve import Resolver

_NORMAL_DENSITY = r"\frac{e^{-t^2/2}}{\sqrt{2\pi}}"


def called(r: Resolver, raw: Term) -> Term:
    name, orders = raw.value
    if name not in r.facts.definitions:
        return r.plain(raw)
    return applied(r, Term("apply", (sym(name), *raw.args), orders))


def declared_function(r: Resolver, raw: Term) -> Term:
    head = raw.args[0]
    extra = _head_arguments(r, head)
    name = labelled(head.args[0] if extra else head)
    # The sets of a function of arrays are assumed where it is used.
    is_of_numbers = all(_is_tuple(space) or not space.args for space in raw.args[2:])
    if raw.args[1:] and (raw.args[1].args or not is_of_numbers):
        return TRUE
    return Term("function", (), (name, raw.value + len(extra)))


def _is_tuple(space: Term) -> bool:
    r"""A function on `\mathbb{R}^2` may be given two numbers, or one vector."""
    return len(space.args) == 1 and space.args[0].value in range(1, 10)


def _head_arguments(r: Resolver, head: Term) -> tuple[Term, ...]:
    r"""The i of `f_i(x)` and the θ of `f_\theta(x)` are arguments; the X of `f_X(x)` is not."""
    if head.op != "sub":
        return ()
    usage, use = r.facts.usage, Use.of(head, r.frame.indices)
    varying = usage.counters | usage.moving | usage.variables
    letters = {k for k in use.letters if k in varying or k in conventions.DUMMY_INDEX}
    letters -= conventions.RANDOM.among(letters)
    family = labelled(head.args[0]) in r.facts.families
    if use.computed or use.bound or (letters and use.length == 1) or (family and not use.letters):
        return head.args[1:]
    return ()


def applied(r: Resolver, raw: Term) -> Term:
    head, facts = raw.args[0], r.facts
    arguments = tuple(map(r.value, raw.args[1:]))
    if r.facts.mentioned or r.implied:
        probability.refuse_density(r, raw)
    if found := customary_letters.function(r, raw, arguments):
        return found
    definition, indices = find_function(r, head, len(arguments))
    if definition:
        if len(arguments) != len(definition.parameters):
            raise r.error(f"{definition.name} takes {len(definition.parameters)} argument(s)", raw)
        return calculus.derivative_of(r, definition, indices, arguments, raw)
    extra = _head_arguments(r, head)
    name = labelled(head.args[0] if extra else head)
    if name in r.frame.values:
        raise r.error("a function cannot be a parameter", raw)
    if any(name == table for table, _ in facts.usage.tables):
        raise r.error(f"give the bounds of the sum over the argument of {name}", raw)
    if labelled(head) not in facts.functions and name not in facts.families | set(facts.functions):
        _refuse_unknown(r, raw, name, arguments)
    elif head.op == "sub" and name in facts.functions:
        raise r.error(r"write a partial derivative with \partial", raw)
    spaces = facts.signatures.get(labelled(head)) or facts.signatures.get(name)
    spaces = spaces or next(
        (s for k, s in facts.signatures.items() if extra and k.startswith(name + "_")), None
    )
    if spaces and len(spaces) != 1 + len(arguments):
        spaces = (spaces[0], *[UNKNOWN] * len(arguments)) if spaces[0].args else None
    arity = facts.functions.get(labelled(head), len(arguments))
    if arity != len(arguments) and not spaces:
        raise r.error(f"{name} takes {arity} argument(s)", raw)
    everything = (*map(r.value, extra), *arguments)
    if spaces:
        _record_shapes(r, raw, name, (spaces[0], *[UNKNOWN] * len(extra), *spaces[1:]), everything)
    elif any(map(r.shapes.of, everything)):
        advice = rf"{name} : \mathbb{{R}}^n \to \mathbb{{R}}"
        raise r.error(f"say what {name} takes and gives", raw, advice)
    call = r.made("call", everything, raw, (name, (0,) * len(extra) + raw.value))
    if len(shape_of_call(r.shapes.functions, call)) > 2:
        raise r.error("this derivative has more than two dimensions", raw)
    is_gradient = spaces and not spaces[0].args and r.shapes.is_vector(call) and raw.span
    may_be_row = is_gradient and implicit.sign_of(r, raw) != r"\nabla"
    if may_be_row and r.reading.as_fallback(calculus.LAYOUT):
        return r.made("transpose", (call.at(None),), raw)
    return call


def _record_shapes(
    r: Resolver, raw: Term, name: str, spaces: tuple[Term, ...], arguments: tuple[Term, ...]
) -> None:
    """A function of arrays takes the same shapes wherever it stands."""
    if any(UNKNOWN in space.args for space in spaces) or spaces[0] == UNKNOWN:
        raise r.error(f"the sizes that {name} takes and gives are not known", raw)
    shapes = [tuple(map(r.elsewhere, spaces[0].args))]
    for space, argument in zip(spaces[1:], arguments, strict=True):
        shape = r.shapes.of(argument) or ()
        given = shape[:1] if shape[1:] == (ONE,) else shape
        wanted = given if space == UNKNOWN else tuple(map(r.elsewhere, space.args))
        if len(wanted) != len(given) and argument != ZERO:
            raise r.error(f"this is not of the shape that {name} takes", raw)
        shapes.append(wanted)
    if r.shapes.functions.setdefault(name, tuple(shapes)) != tuple(shapes):
        raise r.error(f"{name} is given arguments of different shapes", raw)
    sets = tuple(apply("reals", *shape) for shape in shapes)
    if (declared := Term("function", sets, (name, len(arguments)))) not in r.typed:
        r.typed.append(declared)


def _refuse_unknown(r: Resolver, raw: Term, name: str, arguments: tuple[Term, ...]) -> None:
    """These are names of particular things, so an arbitrary function would misread them."""
    random = any(a.free & r.facts.random for a in arguments) and name in ("H", "I", "h", "D")
    if word_of(base_of(raw.args[0]) or name)[1:] or word_of(name)[1:] or random:
        raise r.error(f"{name} is not known", raw, f"{name}(x) := \\dots")
    if raw.args[0].op == "sub" and base_of(raw.args[0]) in r.facts.functions:
        raise r.error(r"write a partial derivative with \partial", raw)


def find_function(
    r: Resolver, head: Term, count: int
) -> tuple[Definition | None, tuple[Term, ...]]:
    """The definition of the function with this name, and the indices that the name carries."""
    name, definitions = labelled(head), r.facts.definitions
    for definition in reversed(definitions.get(name, ())):
        if definition.parameters and not definition.indices:
            return definition, ()
    family = definitions.get(labelled(head.args[0]), []) if head.op == "sub" else []
    for definition in reversed([d for d in family if d.head.value == head.value] or family):
        parts = split(head, len(definition.indices))
        if definition.parameters and len(parts) == len(definition.indices):
            return definition, tuple(map(r.value, parts))
    if name in r.facts.functions or name in r.facts.mentioned or count != 1:
        return None, ()
    if word_of(name) in STANDARD_DEFINITIONS:
        return _standard(STANDARD_DEFINITIONS[word_of(name)]), ()
    if name in (r"\phi", r"\varphi") and r.frame.formula.term.has("normal_cdf"):
        return _standard(_NORMAL_DENSITY), ()
    logistic = STANDARD_DEFINITIONS["sigmoid"]
    if name == r"\sigma" and r.reading.other_way(
        r"\sigma may be the logistic function", rf"\sigma(t) := {logistic}"
    ):
        return _standard(logistic), ()
    return None, ()


@cache
def _standard(text: str) -> Definition:
    body = Parser(text, tokenize(text), Reading(Letters())).whole()
    for name, constant in CONSTANTS.items():
        body = substitute(body, {name: constant})
    return Definition("the function", (), ("t",), Formula(body, text, Usage()), "", body)


def least_multiple(r: Resolver, raw: Term) -> Term:
    a, b = r.values(raw)
    return r.made("div", (apply("abs", a * b), apply("gcd", a, b)), raw)
