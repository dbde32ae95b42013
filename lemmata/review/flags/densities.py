"""A formula for a density whose total is 1 on none of the sets that it could be meant on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core import ONE, Claim, Counterexample, Header, Result, Term, num, rewrite, sym
from ...core.outcome import HOLDS
from ...elaborate import conventions
from ...elaborate.formulas import Scope, read_claims
from ...provers.decide import decide
from ...syntax.formulas.printer import print_tree
from ..algebra.setting import APPLIED
from .flag import Flag
from .uses import Reading, letter_of

_SAYS_DENSITY = re.compile(r"densit|distribut|pdf|pmf|gaussian|normal\b|likelihood|prior", re.I)
_SAYS_OTHERWISE = re.compile(r"unnormal|un-normal|up to|cumulative|cdf|distribution function", re.I)
_PLAIN = frozenset(
    {"num", "sym", "sub", "add", "neg", "mul", "div", "pow", "sqrt", "exp", "log", "gamma"}
    | {"factorial", "bars"}
)
_OF_ONE_BY_ONE = ("det", "trace", "group")
_LINE, _HALF_LINE, _COUNTS = r"\int_{-\infty}^{\infty}", r"\int_0^{\infty}", r"\sum_{k=0}^{\infty}"
_SETS = {_LINE: "the line", _HALF_LINE: "the positive numbers", _COUNTS: "the counts"}
_LETTERS = (r"\alpha", r"\beta", r"\kappa", r"\lambda", r"\mu", r"\nu", r"\sigma", r"\tau")


def _in_one_dimension(tree: Term) -> Term:
    """A formula for vectors, when they have one entry."""

    def scalar(node: Term) -> Term:
        if node.op in _OF_ONE_BY_ONE or (node.op == "marked" and node.value in (r"\top", "T")):
            return node.args[0]
        if node.op == "norm" and not node.args[1:]:
            return Term("bars", node.args)
        if node.op == "sym" and node.value in conventions.DIMENSION:
            return ONE
        return node.at(None)

    return rewrite(tree, scalar)


def _is_exponential(node: Term, variable: Term) -> bool:
    is_power = node.op == "exp" or (node.op == "pow" and node.args[0].value == "e")
    return is_power and variable in node.args[-1].walk()


def _is_counted(body: Term, variable: Term) -> bool:
    return any(node.op == "factorial" and node.args[0] == variable for node in body.walk())


def _factors(tree: Term) -> list[Term]:
    is_split = tree.op in ("mul", "div")
    return [f for part in tree.args for f in _factors(part)] if is_split else [tree]


def _formula(reading: Reading) -> tuple[Term, Term] | None:
    """The variable and the formula, if this spells out a density with its constant."""
    statement = reading.statement
    if reading.tree.op not in ("eq", "define") or statement.chain[0] is not statement:
        return None
    head, body = reading.tree.args
    words = statement.before
    is_named = letter_of(head) in conventions.LAW and _SAYS_DENSITY.search(words)
    if head.op not in (*APPLIED, "density") or not (is_named or head.op == "density"):
        return None
    is_joint = head.op != "density" and (head.value or (0,))[:1] == (",",)
    is_joint |= head.op == "apply" and (len(head.args) > 2 or any(head.value))
    variable = head.args[head.op != "density"]
    if (
        is_joint
        or variable.op not in ("sym", "sub")
        or _SAYS_OTHERWISE.search(words + statement.after)
    ):
        return None
    if body.op == "cases" and len(body.args) == 4 and num(0) in body.args[1::2]:
        is_half = all(c.op == "true" or set(c.args) == {variable, num(0)} for c in body.args[::2])
        body = next(value for value in body.args[1::2] if value != num(0)) if is_half else body
    has_decay = any(_is_exponential(factor, variable) for factor in _factors(body))
    is_poisson_like = _is_counted(body, variable) and not any(
        node.op == "factorial" and node.args[0] != variable for node in body.walk()
    )
    return (variable, body) if has_decay or is_poisson_like else None


def _total(reading: Reading, sign: str, body: Term, variable: Term) -> Result | None:
    """The verdict on its being 1. The parameters are positive, and get plain letters."""
    names = dict.fromkeys(n for n in _names(body) if n.value not in conventions.CONSTANT)
    parameters = dict(zip([n for n in names if n != variable], _LETTERS, strict=False))
    plain = {name: sym(letter) for name, letter in parameters.items()}
    formula = print_tree(_renamed(body, plain | {variable: sym("k" if sign == _COUNTS else "x")}))
    differential = "" if sign == _COUNTS else r"\, dx"
    scope = Scope()
    for letter in parameters.values():
        scope = scope.assume(f"{letter} > 0")
    (claim,) = read_claims(f"{sign} {formula} {differential} = 1", scope, Header("density"))
    result = decide(claim, reading.settings) if isinstance(claim, Claim) else None
    if result is None or result.counterexample is None:
        return result
    typed = {letter: print_tree(name) for name, letter in parameters.items()}
    at = {typed.get(letter, letter): value for letter, value in result.counterexample.at.items()}
    return replace(result, counterexample=replace(result.counterexample, at=at))


def _names(tree: Term) -> Iterator[Term]:
    if tree.op in ("sym", "sub"):
        yield tree
    else:
        yield from (name for part in tree.args for name in _names(part))


def _renamed(tree: Term, names: dict[Term, Term]) -> Term:
    return names.get(tree) or tree.with_args(tuple(_renamed(part, names) for part in tree.args))


def unnormalised(reading: Reading) -> Iterator[Flag]:
    if not (found := _formula(reading)):
        return
    variable, written = found
    is_multivariate = written.has("marked", "det", "norm")
    body = _in_one_dimension(written) if is_multivariate else written
    varying = [factor for factor in _factors(body) if variable in factor.walk()]
    shaping = {name for factor in varying for name in _names(factor)}
    constants = [name for name in _names(body) if name not in shaping]
    has_free_constant = any(name.value not in conventions.CONSTANT for name in constants)
    if has_free_constant or len(varying) == len(_factors(body)) or not body.ops <= _PLAIN:
        return
    signs = [_COUNTS] if _is_counted(body, variable) else [_LINE, _HALF_LINE]
    examples: dict[str, Counterexample] = {}
    for sign in signs:
        result = _total(reading, sign, body, variable)
        if result is None or result.verdict in HOLDS:
            return
        examples |= {sign: result.counterexample} if result.counterexample else {}
    finite = [sign for sign, example in examples.items() if example.lhs[:1].isdigit()]
    if finite and signs[-1] in examples:
        example = examples[finite[0]]
        at = ", ".join(f"{name} = {value}" for name, value in example.at.items())
        reason = (
            f"Over {_SETS[finite[0]]}{' in one dimension' * is_multivariate}, this density has the"
            f" total {example.lhs}, not 1{f', at {at}' * bool(at)}."
        )
        yield reading.flag(written, "density's total", reason)


RULES = (unnormalised,)
