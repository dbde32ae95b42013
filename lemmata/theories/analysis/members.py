"""Explicit functions that stand in for an arbitrary one, each with the properties that it has."""

from __future__ import annotations

from ...core import ONE, Term, num
from ...core.records import record
from .._wording import Wording, called, head_of, name_of, require, signature_of

Choice = tuple[tuple[str, ...], tuple[tuple[str, str], ...]]
"""Definitions to assume, and the same as a counterexample shows them."""

_CONVEX = (r"v \log v", r"-\log v", "(v - 1)^2", "|v - 1|")
"""On the positive numbers. Each vanishes at 1."""
_SMOOTH = (
    (r"(1 + v) e^{-v^2}", "bounded decaying"),
    (r"e^{-(v - 1)^2 / 2}", "bounded decaying positive"),
    (r"\sin(2 v + 1)", "bounded"),
    (r"3 (1 + v^2) e^{-2 v^2}", "bounded decaying positive"),
    (r"2 + \cos(v)", "bounded positive"),
    (r"\frac{1}{5} e^{-(v + 1)^2 / 3}", "bounded decaying positive"),
)
"""All derivatives of each are bounded. Those of a decaying one fall faster than any power."""
_BENIGN = (
    "function real valued continuous continuously differentiable twice infinitely smooth "
    "sufficiently measurable it derivative first second has have lipschitz"
)
_DECAYING = "schwartz|integrable|decay|rapidly|vanish"
_MOST = 3


@record
class Members:
    names: tuple[str, ...]
    choices: tuple[Choice, ...]
    enough: int | None


def _members(names: list[str], bodies: list[str], enough: int) -> Members:
    if not names:
        return Members((), (((), ()),), None)
    choices = []
    for k in range(len(bodies)):
        at = tuple((f"{n}(v)", bodies[(k + j) % len(bodies)]) for j, n in enumerate(names))
        choices.append((tuple(f"{head} := {body}" for head, body in at), at))
    return Members(tuple(names), tuple(choices), min(enough, len(bodies)))


def take_convex(wording: Wording) -> Members:
    """For the generator of an f-divergence: convex on the positive numbers, with f(1) = 0."""
    names = [name_of(head_of(f)) or "" for f in wording.subjects("convex", "function")]
    for name in names:
        normalised = Term("eq", (called(name, ONE), num(0)))
        require(wording.take(normalised.__eq__))
        for declared in wording.take(lambda c, name=name: _declares(c, name)):  # type: ignore[misc]
            require(declared.args[1].args[1].op == "space")
    return _members(names, list(_CONVEX), len(_CONVEX) - 1)


def _declares(condition: Term, name: str) -> bool:
    found = signature_of(condition)
    return bool(found and name_of(found[0]) == name)


class Smooth:
    """What the assumptions say of arbitrary functions of one real variable."""

    def __init__(self, wording: Wording) -> None:
        self.needs: set[str] = set()
        self.names: list[str] = []
        self.is_compact = False
        for cue, need in (
            ("compact|test", "compact"),
            (_DECAYING, "decaying"),
            ("positive|non-?negative", "positive"),
            ("bounded|smooth|differentiable|continuous|function|measurable", "bounded"),
        ):
            words = f"{_BENIGN} bounded support supported at infinity decaying decreasing"
            applied = {n.args[0] for n in wording.goal.walk() if n.op == "apply"}
            rest = [c for c in wording.conditions if c.op == "property" and c.args[0].args]
            aside = [
                c for c in rest if need == "positive" and head_of(c.args[0].args[0]) not in applied
            ]
            wording.take(aside.__contains__)
            self._note(wording.subjects(cue, words.removesuffix(" decreasing")), need)
            wording.conditions += aside
        for condition in wording.take(_is_in_a_function_space):
            space = repr(condition.args[1])
            is_compact = "sub[('c'" in space
            self._note(condition.args[:1], "compact" if is_compact else "decaying")
        for condition in wording.take(_is_on_the_line):
            is_positive = condition.args[1].args[1].op != "space"
            self._note(condition.args[:1], "positive" if is_positive else "bounded")

    def _note(self, subjects: list[Term] | tuple[Term, ...], need: str) -> None:
        for subject in subjects:
            name = (name_of(head_of(subject)) or "").rstrip("'")
            self.names += [name] * (name not in self.names)
            self.is_compact |= need == "compact"
            self.needs.add("decaying" if need == "compact" else need)

    def members(self, *needs: str) -> Members:
        bodies = [body for body, has in _SMOOTH if {*self.needs, *needs} <= {*has.split()}]
        return _members(self.names, bodies[:_MOST], _MOST - 1)


def _is_in_a_function_space(condition: Term) -> bool:
    """Such as C^2(R), L^1(R) and the Schwartz space."""
    if condition.op != "in" or not name_of(condition.args[0]):
        return False
    space = condition.args[1]
    while space.args and space.op != "sym":
        space = space.args[0]
    is_named = space.value in ("C", "L", r"\mathcal{S}", r"\mathcal{C}")
    return is_named and space is not condition.args[1] and not condition.args[1].free & {"d", "n"}


def _is_on_the_line(condition: Term) -> bool:
    found = signature_of(condition)
    if not found:
        return False

    def is_line(where: Term) -> bool:
        is_ray = len(where.args) == 2 and where.args[0] == num(0) and where.args[1].value == "inf"
        return is_ray or (where.op == "space" and where.value in (r"\mathbb{R}", r"\mathbb{C}"))

    return is_line(found[1]) and is_line(found[2])
