"""Claims with O and o."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import cycle

from flint import fmpq

from ...core import ONE, ZERO, Claim, Counterexample, Term, apply, rewrite, substitute, sym
from ...core.context import Context
from ...core.latex import to_latex
from ...core.records import record
from ...kernel import build
from ...kernel.matrices import matrix, scalar
from ...kernel.numbers import Value
from .coefficients import Doubt, NoExpansion, OutsideDomain, infinity_sign, looks_zero
from .expand import Expander, without_abs
from .frames import Failure, Frame
from .paths import Approach, Path, W, Wording, path_in, paths_of, unusual_paths
from .remainders import REMAINDERS, UNITY, Goal, goal_of
from .series import VANISHING, Scale, TooFewTerms
from .ties import bounded_parameters, untied, with_plain_variables
from .trends import Ratio

_MAX_CHOICES = 4
_CURVES = ((1, 2), (2, 1), (1, 3), (3, 1))


@record
class _Case:
    """A goal in the terms of a frame."""

    left: tuple[Term, ...]
    differences: tuple[Term, ...]
    bounds: tuple[Term, ...]
    nonnegative: tuple[Term, ...]
    conditions: tuple[Term, ...]


class Orders:
    def __init__(self, claim: Claim, context: Context) -> None:
        if not context.limits:
            raise NoExpansion(
                "O and o need a limit: assume one, such as x \\to 0 or n \\to \\infty"
            )
        if claim.statement.has("limit"):
            raise NoExpansion("a limit and a remainder stand in one statement")
        written = {t.args[0].value for t in context.limits if t.args[0].op == "sym"}
        is_plain = all(t.args[0].op == "index" or t.args[0].free <= written for t in context.limits)
        context = with_plain_variables(context)
        context = untied(
            context, {t.args[0].value for t in context.limits if t.args[0].op == "sym"}
        )
        statement, tends, conditions = context.statement, context.limits, context.conditions
        self.goal = goal_of(statement)
        variables = {t.args[0].value: t for t in tends if t.args[0].op == "sym"}
        _check_variables(list(variables.values()), tends, statement, context)
        self._vectors = sorted(variables.keys() & context.shapes.keys())
        self.approaches = [
            Approach(
                f"{name}#", t.args[1], t.value, name in context.integers, name in context.complexes
            )
            for name, t in variables.items()
            if name not in self._vectors
        ]
        self._scope = {a.name[:-1]: sym(a.name) for a in self.approaches}
        self._on_path = [c for c in conditions if not c.free.isdisjoint(variables)]
        self._on_path += [t for t in tends if t.args[0].op != "sym"]
        self.bounded = bounded_parameters(conditions, frozenset(variables))
        self._covers_every_path = is_plain and not self._vectors and not self.bounded
        self.assumptions = [c for c in conditions if c.free.isdisjoint(variables)]
        self.context = copy(context)
        self.context.conditions = self.assumptions
        self.context.sizes = context.sizes - variables.keys()
        self.context.indices = context.indices - variables.keys()
        self.context.laws = {x: substitute(law, self._scope) for x, law in context.laws.items()}
        self.context.statement = self._mention()
        self.statement = substitute(statement, self._scope)
        self.moving = frozenset(a.name for a in self.approaches)
        self._taken = frozenset(statement.free)

    def _mention(self) -> Term:
        """A statement that holds every parameter, for the model to draw them all."""
        goal = self.goal
        sides = [
            side
            for c in self._on_path
            for side in (c.args if c.op == "tends" else [apply("indicator", c)])
        ]
        parts = [
            goal.difference,
            *(b.args[0] for b in goal.bounds),
            *(a.point for a in self.approaches),
        ]
        total = apply("add", *(apply("norm", _plain(part)) for part in (*parts, *sides)))
        for name in (*self._scope, UNITY.value):
            total = apply("limit", total, sym(name), ZERO)
        return apply("eq", total, ZERO)

    def generality(self) -> tuple[dict[str, Value], list[Term]] | None:
        """The further symbols of a proof, with their guide values and what is known of them.

        Several variables are written as a radius times a direction. The directions form a compact
        set, so signs that hold strictly on all of it make the remainders uniform.
        """
        approaches = self.approaches
        if not self._covers_every_path or (
            len(approaches) > 1 and any(a.infinite for a in approaches)
        ):
            return None
        if len(approaches) == 1:
            return {}, []
        guide = {f"#u{k}": fmpq(2 * k + 3, k + 2) for k in range(len(approaches))}
        return guide, [apply("gt", apply("add", *(sym(name) ** 2 for name in guide)), ZERO)]

    def _paths(self, frame: Frame) -> Iterator[Path]:
        count = len(self.approaches)
        approaches = [
            replace(a, point=a.point if a.infinite else scalar(frame.lower(a.point, {})))
            for a in self.approaches
        ]
        if frame.is_general and count > 1:
            yield path_in(approaches, [sym(f"#u{k}") for k in range(count)], [1] * count)
            return
        entries = [e for name in self._vectors for e in matrix(frame.lower(sym(name), {})).entries]
        names = [entry.value for entry in entries if entry.op == "sym"]
        if names and not any(frame.values[name] != 0 for name in names):
            return
        is_unusual = frame.unusual_paths
        paths = list(unusual_paths(approaches, self.statement)) if is_unusual else []
        for speeds in _CURVES if is_unusual and names else ((1,),):
            shrinking = {
                name: build.mul((sym(name), W**-speed)) for name, speed in zip(names, cycle(speeds))
            }
            powers = f", with entries in turn as the powers {speeds}" if speeds[1:] else ""
            moves = f"as the value shown, shrinking to 0{powers}"
            notes = {f"{name} moves": moves for name in self._vectors}
            for path in paths or paths_of(approaches):
                yield replace(path, values={**path.values, **shrinking}, notes=notes)

    @property
    def has_many_paths(self) -> bool:
        return len(self.approaches) > 1 or bool(self._vectors)

    def _case(self, frame: Frame, goal: Goal) -> _Case:
        def entries(term: Term) -> tuple[Term, ...]:
            return matrix(frame.lower(term, self._scope)).entries

        def on_path(condition: Term) -> Term:
            if condition.op == "tends":
                return condition.with_args(tuple(entries(side)[0] for side in condition.args))
            return entries(condition)[0]

        bounds = [
            b.with_args((scalar(frame.lower(b.args[0], self._scope), "a remainder"),))
            for b in goal.bounds
        ]
        return _Case(
            entries(goal.left),
            entries(goal.difference),
            tuple(bounds),
            tuple(entry for term in goal.nonnegative for entry in entries(term)),
            tuple(map(on_path, self._on_path)),
        )

    def examine(self, frame: Frame) -> Iterator[Failure | None]:
        """For each path that meets the assumptions, how the claim fails on it, if it does."""
        try:
            answers = list(self._examine(frame, self.goal, {}))
        except TooFewTerms:
            # The remainders on the left hide the answer; a particular one may show a failure.
            for goal, notes in self._choices() if not frame.is_general else ():
                yield from filter(None, self._examine(frame, goal, notes))
            raise
        yield from answers

    def _examine(self, frame: Frame, goal: Goal, notes: dict[str, str]) -> Iterator[Failure | None]:
        case = self._case(frame, goal)
        for path in self._paths(frame):
            try:
                for answer in frame.follow(path.noting(notes), partial(self._judge, frame, case)):
                    yield answer
                    if answer is not None:
                        return
            except NoExpansion as trouble:
                # Not every function has a series at an exponential rate; the other paths go on.
                if isinstance(trouble, Doubt) or not frame.unusual_paths:
                    raise

    def _choices(self) -> Iterator[tuple[Goal, dict[str, str]]]:
        """The goal with one remainder on the left as large as it may be, and the others zero."""
        remainders = [node for node in self.goal.left.walk() if node.op in REMAINDERS]
        for chosen in remainders[:_MAX_CHOICES]:
            for sign in (1, -1):
                slowing = ONE if chosen.op == "big_o" else apply("log", apply("log", W))
                rule = partial(_choose, chosen, sign * chosen.args[0] / slowing)
                shown = ("" if sign > 0 else "-") + to_latex(chosen.args[0])
                shown += "" if chosen.op == "big_o" else ", over an iterated logarithm"
                left, difference, *nonnegative = (
                    rewrite(term, rule)
                    for term in (self.goal.left, self.goal.difference, *self.goal.nonnegative)
                )
                goal = replace(
                    self.goal, left=left, difference=difference, nonnegative=tuple(nonnegative)
                )
                yield goal, {to_latex(chosen): shown}

    def _admit(self, frame: Frame, case: _Case, expand: Expander) -> None:
        """Leave a path that breaks an assumption, or on which the left side is undefined."""
        conditions = () if frame.is_general and len(self.approaches) > 1 else case.conditions
        if not all(expand.admits(condition, frame.is_general) for condition in conditions):
            raise OutsideDomain
        for entry in case.left:
            expand(entry)

    def _judge(self, frame: Frame, case: _Case, expand: Expander, path: Path) -> Failure | None:
        algebra, ledger, goal = expand.algebra, expand.ledger, self.goal
        self._admit(frame, case, expand)
        try:
            if any(algebra.sign(expand(term)) < 0 for term in case.nonnegative):
                raise NoExpansion("a remainder stands in a power of something negative")
            differences = [expand(term) for term in case.differences]
        except OutsideDomain:
            if goal.rearranged:
                raise Doubt("no value of the remainder seems to make the sides equal") from None
            raise
        sizes = [(b.op, algebra.stripped(expand(without_abs(b.args[0]))).size) for b in case.bounds]
        limits = [
            (op, s, s if op == "big_o" else algebra.times(s, VANISHING)) for op, s in sizes if s
        ]
        bound = algebra.largest(limit for _, _, limit in limits)

        def exceeds(scale: Scale) -> bool:
            return bound is None or algebra.compare(scale, bound) > 0

        for position, series in enumerate(differences):
            for scale, c in series.terms:
                if not exceeds(scale):
                    break
                if frame.is_general and not goal.direction:
                    ledger.conditions[apply("eq", c.term, ZERO)] = None
                elif goal.direction and ledger.sign(c) == -goal.direction:
                    break
                elif not (
                    ledger.is_zero(c) if goal.direction or expand.motion.angles else looks_zero(c)
                ):
                    words = Wording(path, self._taken)
                    allowed = [
                        f"{'O' if op == 'big_o' else 'o'}({words.scale(s)})"
                        for op, s, m in limits
                        if m is bound
                    ]
                    entry = f" in entry {position + 1}" if len(differences) > 1 else ""
                    return _failure(
                        words, words.monomial(scale, c), entry, next(iter(allowed), "0")
                    )
            else:
                if series.error is not None and exceeds(series.error):
                    raise TooFewTerms("the series does not reach the order of the remainder")
        return None

    def ratios(self, frame: Frame) -> Iterator[Ratio]:
        """What must vanish or stay bounded, for when no series can be had."""
        case, kinds = self._case(frame, self.goal), {bound.op for bound in self.goal.bounds}
        if (
            len(kinds) > 1
            or self.goal.direction
            or case.nonnegative
            or self.goal.left.has(*REMAINDERS)
        ):
            return
        scales = [bound.args[0] for bound in case.bounds]
        scale = (
            apply("add", *(apply("abs", s) for s in scales))
            if scales[1:]
            else without_abs(scales[0])
        )

        def admitted(expand: Expander, path: Path) -> bool:
            return all(map(expand.holds, case.conditions))

        for path in self._paths(frame):
            if any(frame.follow(path, admitted)):
                for difference in case.differences:
                    yield Ratio(difference / scale, path, kinds == {"little_o"}, self._taken)


def _failure(words: Wording, leading: str, entry: str, allowed: str) -> Failure:
    reason = f"The remainder{entry} is asymptotic to {leading}, which is not {allowed}."
    return Failure(Counterexample(words.at(), f"remainder ~ {leading}", allowed), reason)


def _choose(chosen: Term, value: Term, node: Term) -> Term:
    return value if node is chosen else ZERO if node.op in REMAINDERS else node


def _plain(term: Term) -> Term:
    return rewrite(term, lambda node: ZERO if infinity_sign(node) and node is term else node)


def _check_variables(own: list[Term], tends: list[Term], statement: Term, context: Context) -> None:
    names = {t.args[0].value for t in own}
    if all(names.isdisjoint(term.free) for term in (statement, *context.laws.values())):
        raise NoExpansion(
            "no symbol of the statement tends to a limit: assume one, such as x \\to 0"
        )
    for t in tends:
        if t.args[0].op == "sym" and t not in own:
            raise NoExpansion(f"{t.args[0].value} is assumed to tend to two limits")
    for t in own:
        name, point = t.args[0].value, t.args[1]
        if not point.free.isdisjoint(names):
            raise NoExpansion(f"the limit of {name} moves too")
        if name in context.integers and not infinity_sign(point):
            raise NoExpansion(f"the integer {name} can tend only to infinity")
        if name in context.shapes and point != ZERO:
            raise NoExpansion(f"the array {name} can tend only to 0")
