"""Write out what a claim leaves unsaid: which symbols are integers, their ranges, "for all"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core import FUNCTIONS, INFINITY, LAWS, ONE, ZERO, Claim, Term, apply, rewrite, sym
from ...core.context import INDEXED_BINDERS, OWN_LAW, Context, base_name
from ...core.quantifiers import for_all, scoped_nodes, strip_for_all, subscript_letters
from ...core.sequent import Hypothesis, Sequent, is_typing, unpacked
from ...core.types import Origin
from .. import conventions
from . import integers, limits
from .complexes import implied_complexes
from .quantifiers import Quantifiers

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq"}


def context_of(claim: Claim) -> Context:
    """What may be assumed in the claim's first reading."""
    return Context(Closing(claim).sequent)


def closed(claim: Claim, sequent: Sequent | None = None) -> Claim:
    """The claim with every default among its assumptions, so that it can be taken literally."""
    sequent = sequent or Closing(claim).sequent
    return replace(claim, statement=sequent.goal, assumptions=sequent.assumptions)


class Closing:
    """Where it is in doubt whether a hypothesis is about every value, it is about one, so that a
    proof holds either way. With `strongest` it is about all, so that a refutation does.
    """

    def __init__(self, claim: Claim, *, strongest: bool = False) -> None:
        self.statement = claim.statement
        self.defaults: dict[Term, Hypothesis] = {}
        """What was filled in, by the term that shows it."""
        self.generalised: dict[Term, Term] = {}
        """The assumptions that were taken to hold for all values of a letter, for display."""
        self.doubted: list[Term] = []
        """Those that may have been meant so, each with its quantifier."""
        self._taken = set(claim.assumptions) if claim.declarations else set()
        self.written = written = Context.literally(claim)
        typings = [a for a in written.sequent.assumptions if is_typing(a)]
        self.declared = _declared(claim.assumptions)
        """The names that some membership is stated of."""
        self._continuous = {base_name(t.args[0]) for t in typings if t.args[1].op != "integers"}
        self.integers = {str(base_name(t.args[0])) for t in typings if t.args[1].op == "integers"}
        self.complexes = set(written.complexes)
        self.sizes = written.dimensions.union(
            *(integers.counting_symbols(count) - bound for count, bound in written.counts)
        ).difference(self._continuous)
        self.conditions: list[Term] = []
        self._quantify(claim, strongest)
        self._fill_in_sizes()
        self._fill_in_indices()
        self._fill_in_integers_by_use()
        self._fill_in_complexes()
        self._fill_in_reals()
        self.counters = limits.counters(claim.statement, self._continuous, written.is_complex)
        """The variables of limits that run along the integers."""
        self.sequent = Sequent(claim.statement, tuple(self._hypotheses(claim)))

    def along_the_integers(self, claim: Claim, *, holds: bool) -> Claim | None:
        moving = {name for limit in self.written.limits for name in limit.args[0].free}
        typed = self.declared | self.counters | moving - conventions.WHOLE.among(moving)
        return limits.may_count(claim, typed, self.written.is_complex, holds=holds)

    def inferred(self) -> list[Term]:
        """All that is assumed and that the author did not spell out."""
        unstated = (h.term for h in self.sequent.hypotheses if h.origin != "stated")
        return [*(term for term in unstated if term in self._taken), *self.defaults]

    def _hypotheses(self, claim: Claim) -> Iterator[Hypothesis]:
        inferred = {declaration.name: declaration for declaration in claim.declarations}
        for hypothesis in self.written.sequent.hypotheses:
            term = hypothesis.term
            if term not in self.written.conditions:
                name = base_name(term.args[0]) if term.op == "in" and term.args[1].args else None
                known = inferred.get(term.value[0] if term.op == "function" else name or "")
                term = _with_own_laws(term)
                yield Hypothesis(term, known.origin, known.evidence) if known else Hypothesis(term)
        yield from (filled for term, filled in self.defaults.items() if is_typing(term))
        yield from (self.defaults.get(c) or Hypothesis(c) for c in self.conditions)
        for name in self.counters - self.integers:
            member = apply("in", sym(name), Term("integers"))
            yield Hypothesis(member, "use", "it counts")

    def _quantify(self, claim: Claim, strongest: bool) -> None:
        written = [*map(_with_plain_guards, self.written.conditions)]
        for condition in self._parameter_ranges():
            if condition not in written:
                written.append(condition)
                self._note(condition, "use", "a law's parameter lies in its range")
        if not any(condition.has("index", "call") for condition in written):
            self.conditions = written
            return
        premises = {part for a in claim.assumptions if a.op == "premise" for part in unpacked(a)}
        judge = Quantifiers(self.written, self.sizes, self.declared, written, premises)
        explicit = {_unguarded(term): _with_plain_guards(term) for term in claim.quantified}
        general = []
        for condition in written:
            sure, doubted = judge.letters(condition)
            if condition in explicit:
                stated = strip_for_all(explicit[condition])[0]
                sure, doubted = sorted({*sure, *stated}), [k for k in doubted if k not in stated]
            general.append(sorted(sure + doubted * strongest))
            self.doubted += [for_all(condition, sure + doubted, [])] * bool(doubted)
        dummies = {name for letters in general for name in letters} - self.sizes
        ranges = [c for c in written if c.free & dummies and not c.has("index", "call")]
        alone = (c.free - set(letters) for c, letters in zip(written, general, strict=True))
        named = self.statement.free.union(
            *(free for c, free in zip(written, alone, strict=True) if c not in ranges)
        )
        for condition, letters in zip(written, general, strict=True):
            if letters:
                guards = [c for c in ranges if c.free & dummies <= set(letters)]
                own = strip_for_all(explicit.get(condition, condition))[1]
                if own != condition:  # the author gave its range
                    guards = [
                        g
                        for g in guards
                        if g in own.args[0].args or g.free.isdisjoint(own.args[0].free & dummies)
                    ]
                self.conditions.append(for_all(condition, letters, guards))
                self.generalised[condition] = for_all(condition, letters, [])
            elif condition not in ranges or condition.free & dummies <= named:
                self.conditions.append(condition)

    def _parameter_ranges(self) -> Iterator[Term]:
        for law in self.written.laws.values():
            entry = LAWS.get(law.value)
            if entry is None or len(entry.roles) != len(law.args):
                continue
            self.sizes |= dict(zip(entry.roles, law.args, strict=True)).get("n", ZERO).free
            for condition in entry.needs(*law.args):
                if condition.op == "gt" and condition.args[1] == ZERO:
                    if condition.free.isdisjoint(self.written.shapes):
                        # A multiple of the identity is definite if its factor is positive.
                        condition = rewrite(condition, lambda n: ONE if n.op == "identity" else n)
                    elif not entry.entries:
                        condition = Term("succ", condition.args)
                if condition.free:
                    yield condition

    def _note(self, term: Term, origin: Origin, evidence: str) -> None:
        self.defaults[term] = Hypothesis(term, origin, evidence)

    def _fill_in(self, condition: Term, evidence: str, origin: Origin = "default") -> None:
        if condition not in self.conditions:
            self.conditions.append(condition)
            self._note(condition, origin, evidence)

    def _fill_in_integer(self, name: str, evidence: str) -> None:
        if name not in self.integers:
            self.integers.add(name)
            self._note(apply("in", sym(name), Term("integers")), "use", evidence)

    def _fill_in_sizes(self) -> None:
        for name in sorted(self.sizes):
            stated = name in self.declared or self._has_numeric_floor(name)
            self._fill_in_integer(name, "it is a size")
            if name in self.written.dimensions or not stated:
                self._fill_in(apply("ge", sym(name), ONE), "a size is positive")
        if not self.statement.has(*INDEXED_BINDERS):
            return
        for end in (n.args[3] for n in self.statement.walk() if n.op in INDEXED_BINDERS):
            if end.op == "div" and end.free - self.integers and end.free <= self.statement.free:
                evidence = "a bound such as T / h is a positive integer, although h is real"
                self._fill_in(apply("in", end, Term("integers")), evidence)
                self._fill_in(apply("ge", end, ONE), evidence)

    def _has_numeric_floor(self, name: str) -> bool:
        for condition in self.conditions:
            if condition.op in _MIRRORED and condition.free == {name}:
                op = condition.op if condition.args[0] == sym(name) else _MIRRORED[condition.op]
                if sym(name) in condition.args and op in ("gt", "ge", "eq"):
                    return True
        return False

    def _fill_in_indices(self) -> None:
        """A free index runs over the range that the claim itself gives to its sequence."""
        whole = Term("and", (self.statement, *self.conditions))
        if not whole.has("index", "indicator"):
            return
        compared = {
            name
            for condition in self.conditions
            if condition.op != "ne" and not condition.has("index")
            for name in condition.free
        }
        ranges, stated = self._index_ranges(whole), self.declared | compared
        for name in sorted((subscript_letters(whole) | set(ranges) - stated) - self.sizes):
            self._fill_in_integer(name, "it is an index")
            if name not in stated:
                low, high = ranges.get(name, (ONE, INFINITY))
                evidence = "an index runs over the range of its sequence"
                self._fill_in(apply("ge", sym(name), low), evidence)
                if high != INFINITY:
                    self._fill_in(apply("le", sym(name), high), evidence)

    def _index_ranges(self, whole: Term) -> dict[str, tuple[Term, Term]]:
        slots: dict[object, tuple[Term, Term]] = {
            (name, position): (ONE, size)
            for name, shape in self.written.shapes.items()
            for position, size in enumerate(shape)
        }
        uses: list[tuple[str, object]] = []
        for node, binders in (found for term in whole.args for found in scoped_nodes(term)):
            bound = {b.args[1].value: b for b in binders}
            for slot, letter in _slots(node):
                binder = bound.get(letter)
                if binder is None:
                    uses.append((letter, slot))
                elif binder.op in INDEXED_BINDERS:
                    low, high = binder.args[2:4]
                    if (low.free | high.free).isdisjoint(bound):
                        slots.setdefault(slot, (low, high))
        return {letter: slots[slot] for letter, slot in reversed(uses) if slot in slots}

    def may_be_integers(self) -> set[str]:
        """The plain symbols of the statement that nothing shows to be continuous."""
        written = self.written
        typed = self.declared | self.integers | {base_name(variable) for variable in written.laws}
        names = {name for name in self.statement.free if name not in typed}
        return names - integers.continuous_symbols(self.statement, self.conditions, written.limits)

    def _fill_in_arguments(self) -> None:
        """The degree of a polynomial is a natural number, and the τ of a theta function complex."""
        statement = self.statement
        named = [op for op in statement.ops if op in FUNCTIONS and FUNCTIONS[op].notation]
        for node in (n for n in statement.walk() if n.op in named) if named else ():
            function = FUNCTIONS[node.op]
            for k, (role, part) in enumerate(
                zip(function.parameters.split(), node.args, strict=True)
            ):
                for name in sorted(part.free & statement.free - self.declared):
                    if k in function.integers and name not in self.integers:
                        self._fill_in_integer(name, f"it counts in {function.title}")
                        self._fill_in(apply("ge", sym(name), ZERO), "it counts things", "use")
                    elif role in function.complexes.split() and len(part.free) == 1:
                        self.complexes.add(name)
                        self._note(
                            apply("in", sym(name), Term("complexes")), "use", "it is a period"
                        )

    def _fill_in_integers_by_use(self) -> None:
        self._fill_in_arguments()
        counted = dict(integers.counted(self.statement))
        for name in sorted(counted.keys() & self.may_be_integers()) if counted else ():
            if name in conventions.INTEGER and not _is_sequence(name, self.statement):
                self._fill_in_integer(name, f"it stands in {counted[name]}")
                if name in integers.totals(self.statement):
                    self._fill_in(apply("ge", sym(name), ZERO), "it counts things", "use")

    def _fill_in_complexes(self) -> None:
        if not (
            self.written.is_complex
            or Term("and", (self.statement, *self.conditions)).has("re", "im")
        ):
            return
        written = (self.statement, *(strip_for_all(c)[1] for c in self.conditions))
        reals = {name for name in self._continuous if name} - self.complexes
        for element in implied_complexes(written, self.complexes, reals | self.integers):
            self.complexes.add(str(base_name(element)))
            self._note(apply("in", element, Term("complexes")), "use", "it cannot be real")

    def _fill_in_reals(self) -> None:
        random = {base_name(variable) for variable in self.written.laws}
        typed = self.declared | self.integers | self.complexes | random
        if not (self.written.is_complex or self.complexes):  # there a condition shows as much
            typed |= {name for condition in self.conditions for name in condition.free}
        for name in sorted(self.statement.free - typed):
            entries = (n for n in self.statement.walk() if n.op == "index" and base_name(n) == name)
            element = next(entries, sym(name)) if self.statement.has("index") else sym(name)
            self._note(apply("in", element, Term("reals")), "default", "a symbol is a real number")


def _declared(assumptions: tuple[Term, ...]) -> set[str]:
    names: set[str] = set()
    for assumption in assumptions:
        inner = strip_for_all(assumption)[1]
        if inner.op in ("and", "premise"):
            names |= _declared(inner.args)
        elif inner.op == "in" and (name := base_name(inner.args[0])):
            names.add(name)
    return names


def _is_sequence(name: str, statement: Term) -> bool:
    return any(node.op == "index" and base_name(node) == name for node in statement.walk())


def _with_own_laws(term: Term) -> Term:
    r"""`X_i \sim P_i` gives each member a law of its own."""
    if term.op != "sim" or term.args[1].value in LAWS:
        return term
    below = re.split("[{},]", str(term.args[1].value).partition("_")[2])
    is_own = any(k.op == "sym" and k.value in below for k in term.args[0].args[1:])
    return Term("sim", term.args, OWN_LAW) if is_own else term


def _unguarded(condition: Term) -> Term:
    inner = strip_for_all(condition)[1]
    return inner.args[1] if inner.op == "implies" else inner


def _with_plain_guards(condition: Term) -> Term:
    """Ranges under a quantifier as inequalities, which the provers can use."""
    letters, inner = strip_for_all(condition)
    if not letters or inner.op != "implies" or not inner.args[0].has("in"):
        return condition
    whole = {apply("in", sym(k), Term("integers")) for k in subscript_letters(inner.args[1])}
    guards = [guard for guard in unpacked(inner.args[0]) if guard not in whole]
    parts = [*unpacked(inner.args[1])] if inner.args[1].op == "in" else [inner.args[1]]
    return for_all(parts[0] if len(parts) == 1 else apply("and", *parts), letters, guards)


def _slots(node: Term) -> Iterator[tuple[object, str]]:
    """The places in a node where a plain letter serves as an index."""
    if node.op == "index":
        for position, subscript in enumerate(node.args[1:]):
            if subscript.op == "sym":
                yield (base_name(node), position), subscript.value
    elif node.op == "indicator" and node.args[0].ops == {"eq", "sym"}:
        yield from ((node, side.value) for side in node.args[0].args)
