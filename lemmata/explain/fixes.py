"""The likeliest repair of a refuted claim. Each one offered has been decided like any claim."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from flint import ctx

from ..core import RELATIONS, ZERO, Claim, Counterexample, Fix, Result, Settings, Term
from ..core.latex import to_latex
from ..elaborate.sequents import context_of
from ..provers.decide import decide
from ..search.hunt import MIN_POINTS, Search
from . import edits, writing
from .conditions import scalar_conditions, structural_conditions
from .edits import Edit, Site
from .evidence import Evidence
from .residuals import Residuals
from .screen import PRECISION
from .splice import changed_spans, quotations, spliced

_MAX_DECISIONS = 8
_MAX_ASYMPTOTIC_EDITS = 80
_MAX_SCALAR = 3
_MAX_STRUCTURAL = 10
_MAX_ADDED = 16
"""New nodes in an edit that is still small."""


def find_fixes(
    claim: Claim, settings: Settings, example: Counterexample | None = None
) -> tuple[Fix, ...]:
    """The first repair found; with more effort, up to three. Each is tried at the example too."""
    if claim.statement.op not in RELATIONS:
        return ()
    with ctx.workprec(PRECISION):
        replay = {claim.header.id: example.at} if example else {}
        repairs = _Repairs(claim, replace(settings, replay=replay))
        return tuple(islice(repairs.checked(), 1 if settings.effort < 2 else 3))


def find_slips(
    claim: Claim, settings: Settings, allowed: Callable[[Edit], bool] = bool
) -> tuple[Fix, ...]:
    """A repair of an equation by one sign, factor of two, constant off by one, or power."""
    if claim.statement.op != "eq" or claim.statement.has("big_o", "little_o", "limit"):
        return ()
    with ctx.workprec(PRECISION):
        return tuple(islice(_Repairs(claim, replace(settings, replay={})).slips(allowed), 1))


class _Repairs:
    def __init__(self, claim: Claim, settings: Settings) -> None:
        self.claim, self.settings = claim, settings
        self.context = context_of(claim)
        self.sites = edits.sites(claim.statement, written=claim.text is not None)
        self.decisions = 0
        self.tried: set[Term] = set()

    def checked(self) -> Iterator[Fix]:
        if self.claim.statement.has("big_o", "little_o", "limit"):
            yield from self._asymptotic()
            return
        evidence = Evidence(self.claim, self.context, self.settings.seed)
        if not evidence.failing:
            evidence.learn(self.settings.replay.get(self.claim.header.id, {}))
        groups = [self.sites]
        if self.claim.text is None:  # in Python the left is as a rule derived, the right printed
            groups = [[site for site in self.sites if site.path[0] == side] for side in (1, 0)]
        edited = (fix for sites in groups for fix in self._edited(evidence, sites))
        steps = [edited, self._assumed(evidence)]
        # A claim that holds on part of its domain more likely lacks a condition than has a slip.
        is_sign = self.claim.statement.op != "eq" and ZERO in self.claim.statement.args
        if evidence.holds_in_part or is_sign:
            steps.reverse()
        for edit in edits.relation_edits(self.claim.statement):
            if evidence.allows(edit.new.op):
                yield from self._check_edit(edit)
        yield from chain(*steps)

    def slips(self, allowed: Callable[[Edit], bool]) -> Iterator[Fix]:
        evidence = Evidence(self.claim, self.context, self.settings.seed)
        small = _each(
            self.sites,
            edits.sign_edits,
            edits.constant_edits,
            edits.factor_edits,
            edits.power_edits,
        )
        for edit in evidence.passing(filter(allowed, small)):
            yield from self._check_edit(edit)

    def _stages(self, sites: list[Site], solved: Residuals | None) -> Iterator[Iterable[Edit]]:
        """Groups of edits, the likeliest first."""
        yield _each(sites, edits.sign_edits, edits.constant_edits, edits.factor_edits)
        yield _each(sites, partial(edits.order_edits, context=self.context), edits.power_edits)
        yield solved.constants() if solved else ()
        yield _each(sites, partial(edits.structure_edits, context=self.context))
        letters, sequences = edits.letters_of(self.context)
        yield _each(sites, partial(edits.letter_edits, letters=letters, sequences=sequences))
        # Where the missing piece can be solved for, there is no need to guess at it.
        unsolved = [s for s in sites if not (solved and solved.is_pointwise(s))]
        yield _each(
            [s for s in unsolved if not s.is_in_derivative],
            partial(edits.insertions, letters=letters),
        )
        yield _each(sites, partial(edits.complement_edits, statement=self.claim.statement))
        yield solved.pieces() if solved else ()
        yield _each(
            [s for s in unsolved if s.is_in_derivative], partial(edits.insertions, letters=letters)
        )
        yield _each(
            [s for s in sites if s.node.op != "neg" and len(s.path) <= 3], edits.repeated_edits
        )

    def _edited(self, evidence: Evidence, sites: list[Site]) -> Iterator[Fix]:
        is_equation = self.claim.statement.op == "eq"
        solved = Residuals(evidence, sites) if is_equation and evidence.failing else None
        # An edit inside an integral costs a quadrature, so those come last.
        cheap, dear = ([s for s in sites if s.is_in_integral == k] for k in (False, True))
        for stage in chain(self._stages(cheap, solved), self._stages(dear, None)):
            for edit in evidence.passing(stage) if is_equation else evidence.tightest(stage):
                if evidence.keeps_the_domain(edit):
                    yield from self._check_edit(edit)

    def _assumed(self, evidence: Evidence) -> Iterator[Fix]:
        for condition in islice(evidence.separating(scalar_conditions(self.context)), _MAX_SCALAR):
            yield from self._check_assumption(condition, evidence)
        for condition in islice(
            dict.fromkeys(structural_conditions(self.context)), _MAX_STRUCTURAL
        ):
            yield from self._check_assumption(condition, None)

    def _asymptotic(self) -> Iterator[Fix]:
        from ..provers.asymptotics import plausible

        # Weakening the remainder would repair anything, so it comes last and by one order only.
        inside, outside = ([s for s in self.sites if s.is_in_remainder == k] for k in (True, False))
        terms = islice(chain(*self._stages(outside, None)), _MAX_ASYMPTOTIC_EDITS)
        orders = (
            Edit(s, writing.shifted(s.node, k))
            for s in inside
            if s.node.op == "num"
            for k in (-1, 1)
        )
        for edit in chain(terms, orders):
            edited = replace(self.claim, statement=edit.applied(self.claim.statement))
            if self.decisions < _MAX_DECISIONS and plausible(
                edited, context_of(edited), self.settings
            ):
                yield from self._check_edit(edit)

    def _check_edit(self, edit: Edit) -> Iterator[Fix]:
        statement = edit.applied(self.claim.statement)
        if (
            statement in self.tried
            or self.decisions >= _MAX_DECISIONS
            or _is_empty(edit, statement, is_derived=self.claim.text is None)
        ):
            return
        self.tried.add(statement)
        edited = self._as_written(edit, statement)
        if edited is not None:
            self.decisions += 1
            result = decide(edited, self.settings, has_points=True)
            if _holds_widely(edited, result):
                span, new_span = changed_spans(self.claim, edit, result.statement)
                yield Fix(
                    edit.describe(quotations(self.claim)),
                    result.statement,
                    result.verdict,
                    kind="term" if edit.site else "relation",
                    span=span,
                    new_span=new_span,
                )

    def _as_written(self, edit: Edit, statement: Term) -> Claim | None:
        """The edited claim; if it came from text, read back from the text that will be shown."""
        if self.claim.text is None:
            return replace(self.claim, statement=statement, readings=(), trivial=False)
        if self.claim.scope is None:  # its tree was rewritten after reading
            return replace(
                self.claim, statement=statement, text=next(spliced(self.claim, edit)), readings=()
            )
        from ..elaborate.formulas import read_claims

        for text in spliced(self.claim, edit):
            claims = read_claims(text, self.claim.scope, self.claim.header)
            edited = claims[0] if len(claims) == 1 else None
            if isinstance(edited, Claim) and _flat(edited.statement) == _flat(statement):
                return edited
        return None

    def _check_assumption(self, condition: Term, evidence: Evidence | None) -> Iterator[Fix]:
        narrowed = replace(self.claim, assumptions=(*self.claim.assumptions, condition))
        if condition in self.claim.assumptions or self.decisions >= 2 * _MAX_DECISIONS:
            return
        search = Search(narrowed.header, context_of(narrowed), self.settings.seed)
        if search.fails_at_a_glance():
            return
        self.decisions += 1
        result = decide(narrowed, self.settings)
        if evidence and result.counterexample:
            evidence.learn(result.counterexample.at)
        if _holds_widely(narrowed, result):
            text = to_latex(condition)
            yield Fix(f"assume ${text}$", result.statement, result.verdict, (text,), "assumption")


def _holds_widely(claim: Claim, result: Result) -> bool:
    """Among hundreds of candidates, some pass at a handful of points by luck."""
    if result.verdict != "tested":
        return result.verdict == "proved"
    statement = claim.statement
    fixed = {a.args[0].value for a in claim.assumptions if a.op == "sim" and not a.args[1].free}
    has_one_point = statement.free <= fixed or statement.has("big_o", "little_o", "limit")
    return has_one_point or result.points >= MIN_POINTS


def _each(sites: list[Site], *families: Callable[[Site], Iterable[Edit]]) -> Iterator[Edit]:
    return (edit for family in families for site in sites for edit in family(site))


def _is_empty(edit: Edit, statement: Term, is_derived: bool) -> bool:
    """An edit that copies in the other side, or cancels what it edits, repairs nothing."""
    left, right = map(_flat, statement.args)
    # A derived result and the printed form are meant to come out the same, letter by letter.
    may_coincide = is_derived and edit.site and edit.site.path[0] == 1 < len(edit.site.path)
    if edit.site and not is_derived and len(edit.site.path) > 1:  # and so is a closed form
        beside = statement.args[1 - edit.site.path[0]]
        may_coincide = any(node.args and not node.span for node in beside.walk())
    if not edit.site or (left == right and not may_coincide):
        return left == right
    old, other = edit.site.node, edit.site.ancestors[0].args[1 - edit.site.path[0]]
    added = Counter(_parts(edit.new)) - Counter(_parts(old))
    large = {part for part in added if len(list(_parts(part))) > _MAX_ADDED // 3}
    sides = [large.intersection(side.walk()) for side in edit.site.ancestors[0].args]
    return (
        len(list(_parts(edit.new))) > len(list(_parts(old))) + _MAX_ADDED
        or any(added[part] and part.args for part in (other, old))
        or bool(sides[0] - sides[1] and sides[1] - sides[0])
    )


def _parts(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.args:
        yield from _parts(argument)


def _flat(term: Term) -> object:
    """The same for two trees that differ only in grouping, or in where a product's sign stands."""
    is_negative, body = _signed(term)
    return ("neg", body) if is_negative else body


def _signed(term: Term) -> tuple[bool, object]:
    if term.op == "neg":
        is_negative, body = _signed(term.args[0])
        return not is_negative, body
    if (value := writing.literal(term)) is not None:
        return value < 0, abs(value)
    if term.op in ("mul", "div"):
        signs, parts = zip(*map(_signed, term.args), strict=True)
        return sum(signs) % 2 == 1, (term.op, *_merged(term.op, parts))
    return False, (term.op, term.value, *_merged(term.op, map(_flat, term.args)))


def _merged(op: str, parts: Iterable[object]) -> Iterator[object]:
    for part in parts:
        if op in ("add", "mul") and isinstance(part, tuple) and part[0] == op:
            yield from part[1 if op == "mul" else 2 :]
        else:
            yield part
