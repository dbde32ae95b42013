"""Prove what an expansion assumed: at one point for a refutation, and at all points for a proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from flint import fmpq

from ...core import (
    BINDERS,
    FUNCTIONS,
    ZERO,
    Claim,
    Header,
    Term,
    UsageError,
    apply,
    substitute,
    sym,
)
from ...core.context import Context
from ...core.records import record
from ...kernel.numbers import NoValue, Unsupported, Value
from ...kernel.proof import prove
from .coefficients import NoExpansion
from .frames import GeneralFrame, Sample
from .limits import Limits
from .orders import Orders
from .remainders import REMAINDERS

_MAX_SPLITS = 2
_MAX_CONDITIONS = 80
_OPPOSITES = {"ne": ["eq"], "gt": ["eq", "lt"], "lt": ["eq", "gt"]}


def _follows(condition: Term, assumptions: Sequence[Term]) -> bool:
    claim = Claim(Header("condition"), condition, tuple(assumptions))
    result = prove(claim, Context.literally(claim))
    return result is not None and result.verdict == "proved"


def confirm_zeros(conditions: Iterable[Term]) -> tuple[str, ...] | None:
    """Prove that the constants which looked like zero are. Gives the trusts, or None."""
    left = [c.args[0] for c in conditions if c.op == "eq" and not _follows(c, ())]
    if not left:
        return ()
    import sympy

    from ...elaborate.python.sympy_export import to_sympy

    # SymPy's word alone would not do, but Arb has put each of these within 2^-160 of zero.
    try:
        return ("sympy",) if all(sympy.simplify(to_sympy(term)) == 0 for term in left) else None
    except UsageError:
        return None


@record
class Prover:
    question: Orders | Limits
    guide: Sample
    assumptions: tuple[Term, ...]
    values: dict[str, Value]
    doubts: list[list[Term]]
    """Collects the regions in which a sign that the proof needs could not be shown."""

    def covers(self, signs: dict[str, str]) -> bool:
        """Whether the claim holds wherever these parameters have these signs."""
        zeros = frozenset(name for name, relation in signs.items() if relation == "eq")
        size = {name: abs(self.guide.point.values[name]) or fmpq(7, 5) for name in signs}
        steer = {n: size[n] * {"gt": 1, "eq": 0, "lt": -1}[r] for n, r in signs.items()}
        frame = GeneralFrame(self.guide, self.values | steer, zeros)
        known = [*self.assumptions, *(apply(r, sym(name), ZERO) for name, r in signs.items())]
        try:
            if any(self.question.examine(frame)) or len(frame.conditions) > _MAX_CONDITIONS:
                return False
        except (NoExpansion, NoValue, Unsupported):
            return False
        failed = next((c for c in frame.conditions if not _follows(c, known)), None)
        if failed is None:
            return True
        if failed.op in _OPPOSITES and failed.args[1] == ZERO:
            case = known[len(self.assumptions) :]
            self.doubts.extend([*case, apply(op, *failed.args)] for op in _OPPOSITES[failed.op])
        if failed.op == "eq" or len(signs) >= _MAX_SPLITS:
            return False
        # A coefficient that vanishes or changes sign with one parameter: take its signs in turn.
        name = next(self._pivots(failed, frame, signs), None)
        return name is not None and all(
            _follows(apply(excluded, sym(name), ZERO), known)
            or self.covers({**signs, name: relation})
            for relation, excluded in (("eq", "ne"), ("gt", "le"), ("lt", "ge"))
        )

    def _pivots(self, failed: Term, frame: GeneralFrame, signs: dict[str, str]) -> Iterator[str]:
        for name in sorted(failed.free & self.guide.point.values.keys() - signs.keys()):
            try:
                if frame.constant(substitute(failed.args[0], {name: ZERO})).value == 0:
                    yield name
            except (NoExpansion, NoValue):
                continue


def holds_everywhere(
    question: Orders | Limits, samples: Sequence[Sample], doubts: list[list[Term]]
) -> bool:
    """If not, `doubts` gets conditions on the parameters under which to look for a failure."""
    context, generality = question.context, question.generality()
    if (
        generality is None
        or context.shapes
        or context.entry_shapes
        or context.laws
        or context.has_complex_symbol
    ):
        return False
    integers = [apply("in", sym(name), Term("integers")) for name in sorted(context.integers)]
    given = [
        *integers,
        *question.assumptions,
        *domain_conditions(question.statement, question.moving),
    ]
    first = [sample for sample in samples if sample.problem is samples[0].problem]
    guide = max(first, key=_genericity)
    return Prover(question, guide, (*given, *generality[1]), generality[0], doubts).covers({})


def _genericity(sample: Sample) -> tuple[int, int]:
    sizes = {str(abs(value)) for value in sample.point.values.values()} - {"0", "1", "2", "1/2"}
    return len(sizes), min(sample.intricacy, 16 * len(sample.point.values))


def domain_conditions(term: Term, moving: frozenset[str]) -> Iterator[Term]:
    """Conditions on the parameters without which the statement is defined nowhere."""
    if term.op in ("cases", "indicator", "and", "or", "implies", *REMAINDERS) or (
        term.op in BINDERS and term.op != "limit"
    ):
        return
    operand = term.args[-1] if term.args else ZERO
    if operand.free and operand.free.isdisjoint(moving) and not operand.has("limit", *REMAINDERS):
        if term.op == "div":
            yield apply("ne", operand, ZERO)
        elif term.op in FUNCTIONS and (interval := FUNCTIONS[term.op].interval):
            is_real = not any(node.value == "i" for node in operand.walk())
            yield from interval.conditions(operand) if is_real else ()
    for part in term.args:
        yield from domain_conditions(part, moving)
