"""The joint law of normal variables, each with a law of its own or given some of the others.

Conditional laws are read as a Bayesian network: what is left of a variable, once the variables
after its bar are known, is independent of all that does not depend on it.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from ...core import ONE, ZERO, Term, apply, fresh, num, rewrite, substitute, sym
from ...core.latex import to_latex
from ...core.records import record
from .forms import Affine, Arrays, Forms, NoClosedForm, factors_of

_LONGEST_CHAIN = 8
Place = tuple[str, str | None, int]
"""A member of a sequence: its name, the letter in its index, and the number added to that."""


@record
class Source:
    """One stated law."""

    variables: tuple[Term, ...]
    parents: tuple[Term, ...]
    means: tuple[Term, ...]
    covariances: tuple[Term, ...]
    """The blocks, by row."""

    def mapped(self, values: dict[str, Term]) -> Source:
        fields = (self.variables, self.parents, self.means, self.covariances)
        return Source(*(tuple(_tidy(substitute(t, values)) for t in field) for field in fields))


def _linear(index: Term) -> tuple[str | None, int] | None:
    if index.op in ("sym", "num"):
        return (index.value, 0) if index.op == "sym" else (None, int(index.value))
    parts = [part for part in map(_linear, index.args) if part]
    letters = [letter for letter, _ in parts if letter]
    total = sum(offset for _, offset in parts)
    if len(parts) == len(index.args) and len(letters) <= (index.op == "add"):
        return {"add": (next(iter(letters), None), total), "neg": (None, -total)}.get(index.op)
    return None


def _place(variable: Term) -> Place | None:
    found = (
        _linear(variable.args[1]) if variable.op == "index" and variable.args[2:] == () else None
    )
    return (variable.args[0].value, *found) if found and variable.args[0].op == "sym" else None


def _index(letter: str | None, offset: int) -> Term:
    if not letter:
        return num(offset)
    return sym(letter) + offset if offset > 0 else sym(letter) - -offset if offset else sym(letter)


def _tidy(term: Term) -> Term:
    """With `x_{t-1+1}` as `x_t`, so that equal members are equal terms."""

    def rule(node: Term) -> Term:
        place = _place(node)
        return node.with_args((node.args[0], _index(*place[1:]))) if place else node

    return rewrite(term, rule)


class Law:
    """The means and covariances of affine forms."""

    def __init__(self, arrays: Arrays) -> None:
        self.a = arrays

    def mean(self, form: Affine) -> Term:
        return form.constant

    def covariance(self, left: Affine, right: Affine) -> Term:
        pairs: list[tuple[Any, Any]] = [(u, v) for u in left.parts for v in right.parts]
        blocks = (
            (left.parts[u], u[0].covariances[u[1] * len(u[0].means) + v[1]], right.parts[v])
            for u, v in pairs
            if u[0] == v[0]
        )
        return self.a.plus(*(self.a.times(m, s, self.a.flipped(n)) for m, s, n in blocks))


class Observed(Law):
    """A law, given that one form has a value."""

    def __init__(self, prior: Law, seen: Affine, value: Term) -> None:
        super().__init__(prior.a)
        self.prior, self.seen = prior, seen
        self.surprise = self.a.minus(value, prior.mean(seen))
        self.precision = self.a.inverse(prior.covariance(seen, seen))

    def _gain(self, form: Affine, then: Term) -> Term:
        return self.a.times(self.prior.covariance(form, self.seen), self.precision, then)

    def mean(self, form: Affine) -> Term:
        return self.a.plus(self.prior.mean(form), self._gain(form, self.surprise))

    def covariance(self, left: Affine, right: Affine) -> Term:
        explained = self._gain(left, self.prior.covariance(self.seen, right))
        return self.a.minus(self.prior.covariance(left, right), explained)


class Model(Forms):
    """The joint law of some terms, given the values of others."""

    def __init__(
        self,
        reader: Any,
        sources: Sequence[Source],
        independent: Sequence[tuple[Term, ...]],
        targets: Sequence[Term],
        given: dict[Term, Term],
    ) -> None:
        super().__init__(reader.shapes, self._leaf)
        self.reader, self.sources, self.independent = reader, sources, independent
        self.given = {_tidy(variable): value for variable, value in given.items()}
        everything = apply("add", *map(_tidy, targets), *self.given)
        self.named = [node for node in everything.walk() if node.op in ("sym", "index")]
        self._chosen: dict[Term, Source | None] = {}
        self._rivals: list[tuple[Term, Source]] = []
        self._depth = 0
        self.law = self._conditioned(targets)
        for variable, rival in list(self._rivals):
            self._require_agreement(variable, rival)

    def at_values(self, term: Term) -> Term:
        known = {x: value for x, value in self.given.items() if x.op in ("sym", "index")}
        return rewrite(
            term, lambda node: known.get(node, node) if known.get(node) != node else node
        )

    def source_of(self, variable: Term) -> Source | None:
        if variable not in self._chosen:
            self._chosen[variable] = self._choose(variable)
        return self._chosen[variable]

    def _laws_of(self, variable: Term) -> list[Source]:
        place = _place(variable)
        found = [source for source in self.sources if variable in source.variables]
        is_own = bool(found and place and not place[1])
        for source in self.sources if place and not is_own else ():
            pattern = _place(source.variables[0])
            if place and pattern and pattern[0] == place[0] and pattern[1] and source not in found:
                is_start = any(variable in other.parents for other in self.sources)
                if place[1] or not (is_start or (source.parents and place[2] < 1)):
                    found.append(
                        source.mapped({pattern[1]: _index(place[1], place[2] - pattern[2])})
                    )
        return found

    def _choose(self, variable: Term) -> Source | None:
        """Of a step and a law from the start, the step if the question names what it steps from."""
        laws, place = self._laws_of(variable), _place(variable)
        if not place or not any(self._step(law) for law in laws):
            direct = [law for law in laws if set(law.parents) <= set(self.named)] or laws
            if len(direct) > 1:
                raise NoClosedForm(f"{to_latex(variable)} has several laws")
            return direct[0] if direct else None
        step = next(law for law in laws if self._step(law))
        others = [law for law in laws if law is not step]
        kin = [p for p in map(_place, self.named) if p and p[0] == place[0]]
        if not place[1] or any(p[1] == place[1] and p[2] < place[2] for p in kin):
            self._rivals += [(variable, law) for law in others]
            return step
        if others:
            return others[0]
        own = (_place(v) for source in self.sources for v in source.variables)
        starts = [p[2] for p in (*kin, *own) if p and p[0] == place[0] and not p[1]]
        return self._from_start(step, place, max(starts)) if starts else step

    def _step(self, law: Source) -> bool:
        own, parents = _place(law.variables[0]), list(map(_place, law.parents))
        return bool(own and len(law.variables) == 1 and (*own[:2], own[2] - 1) in parents)

    def _from_start(self, step: Source, place: Place, start: int) -> Source:
        """Any number of steps that each scale the variable and add noise."""
        name, letter, offset = place
        last, first = _index(letter, offset), apply("index", sym(name), start)
        factors = factors_of(step.means[0])
        scale = self.times(*(f for f in factors if f not in step.parents))
        everything = apply("add", scale, *step.covariances)
        if len(step.parents) > 1 or name in everything.free or self.shape(scale):
            raise NoClosedForm("many steps have a closed form only if each scales by a number")
        if factors.count(step.parents[0]) != 1:
            raise NoClosedForm("many steps have a closed form only if each scales by a number")
        taken = {node.value for node in everything.walk() if node.op == "sym"} | last.free
        s = fresh("s", taken)
        u = fresh("u", taken)

        def at(term: Term, k: str) -> Term:
            return _tidy(substitute(term, {str(letter): _index(k, -offset)}))

        mean = apply("prod", at(scale, s), sym(s), start + 1, last) * first
        later = apply("prod", at(scale, u) ** 2, sym(u), sym(s) + 1, last)
        spread = apply("sum", later * at(step.covariances[0], s), sym(s), start + 1, last)
        return replace(step, parents=(first,), means=(mean,), covariances=(spread,))

    def _leaf(self, variable: Term) -> Affine | None:
        variable = _tidy(variable)
        return None if variable in self.given else self._drawn(variable)

    def _drawn(self, variable: Term) -> Affine | None:
        if not (source := self.source_of(variable)):
            return None
        if self._depth > _LONGEST_CHAIN:
            raise NoClosedForm(f"the law of {to_latex(variable)} goes back to no first variable")
        k = source.variables.index(variable)
        self._depth += 1
        if any(map(self.is_random, source.covariances)):
            raise NoClosedForm("a covariance that is random gives no normal law")
        mean = self.affine(source.means[k])
        self._depth -= 1
        names = {v.args[0] for v in source.variables if v.op == "index"}
        for parent in source.parents:
            is_kin = parent.op == "index" and parent.args[0] in names
            if is_kin and parent not in self.given and not self.source_of(parent):
                raise NoClosedForm(f"{to_latex(parent)} has no law, and is not given")
        if source.parents and (place := _place(variable)) and place[1]:
            lowest = min((p[2] for p in map(_place, source.parents) if p and p[1]), default=None)
            least = 1 - place[2] if lowest is None else -lowest
            self.reader.implied.append(apply("ge", sym(place[1]), least))
        noise: dict[Hashable, Term] = {(source, k): self.unit(self.size(variable))}
        return self.summed(mean, Affine(ZERO, noise))

    def _reach(self, term: Term, depth: int = 0) -> set[Source]:
        """The laws behind a term, as far as they are not cut off by what is given."""
        found: set[Source] = set()
        for node in _tidy(term).walk() if depth < _LONGEST_CHAIN else ():
            if node.op in ("sym", "index") and node not in self.given:
                found |= self._behind(node, depth)
        return found

    def _behind(self, variable: Term, depth: int = 0) -> set[Source]:
        if not (source := self.source_of(variable)):
            return set()
        return {source} | self._reach(apply("add", *source.means, *source.covariances), depth + 1)

    def _counters(self) -> set[str]:
        places = (_place(variable) for variable in self.named)
        return {place[1] for place in places if place and place[1]}

    def _conditioned(self, targets: Sequence[Term]) -> Law:
        """Only what shares some noise with the targets tells anything about them."""
        reach = {
            x: self._behind(x) if x.op in ("sym", "index") else self._reach(x) for x in self.given
        }
        stated = apply(
            "add", *(t for s in self.sources for t in (*s.parents, *s.means, *s.covariances))
        )
        for variable in self.given:
            if not reach[variable] and variable.free.isdisjoint(stated.free - self._counters()):
                raise NoClosedForm(f"say how {to_latex(variable)} is tied to the normal variables")
        linked = self._reach(apply("add", *targets))
        self._require_independence(linked.union(*reach.values()))
        for _ in reach:
            linked = linked.union(*(own for own in reach.values() if own & linked))
        law = Law(self)
        for variable, value in self.given.items():
            if reach[variable] & linked:
                is_plain = variable.op in ("sym", "index")
                seen = self._drawn(variable) if is_plain else self.affine(variable)
                law = Observed(law, seen, variable if is_plain else value) if seen else law
        return law

    def _require_independence(self, sources: set[Source]) -> None:
        roots = sorted((s.variables for s in sources if not s.parents), key=repr)
        for one, other in combinations(roots, 2):
            if not all(self._are_independent(a, b) for a in one for b in other):
                names = f"{to_latex(one[0])} and {to_latex(other[0])}"
                raise NoClosedForm(f"say whether {names} are independent, or give their joint law")

    def _are_independent(self, a: Term, b: Term) -> bool:
        def names(stated: Term, variable: Term) -> bool:
            own, general = _place(variable), _place(stated)
            return stated == variable or bool(
                own and general and general[1] and own[0] == general[0]
            )

        here, there = _place(a), _place(b)
        if here and there and here[0] == there[0]:
            is_family = any(len(g) == 1 and names(g[0], a) for g in self.independent)
            stated = any({a, b} <= set(group) for group in self.independent)
            return stated or (is_family and here[1] == there[1])
        return any(
            any(names(x, a) for x in group) and any(names(x, b) for x in group)
            for group in self.independent
        )

    def _require_agreement(self, variable: Term, rival: Source) -> None:
        """Two laws of one variable are both assumed, so each point must make them agree."""
        if not set(rival.parents) <= self.given.keys() or not any(
            self.source_of(p)
            for p in (self._chosen[variable] or rival).parents
            if p not in self.given
        ):
            return
        given, self.given = self.given, {parent: parent for parent in rival.parents}
        form = self.affine(variable)
        self.given = given
        pairs = [(Law(self).covariance(form, form), rival.covariances[0])]
        (own, root), (other, its_root) = map(self._under_root, (form.constant, rival.means[0]))
        pairs += [(root, its_root)] if own == other else [(form.constant, rival.means[0])]
        for gap in (derived - stated for derived, stated in pairs):
            # As a rule it is 0 everywhere, so it must not be solved for a variable.
            size = apply("norm", gap, value="1") if self.shape(gap) else apply("abs", gap)
            self.reader.implied.append(apply("premise", apply("le", size, ZERO)))

    def _under_root(self, term: Term) -> tuple[list[Term], Term]:
        """The other factors, and what is under the square roots: balls never show an equation."""
        factors = factors_of(term)
        roots = (f.args[0] for f in factors if f.op == "sqrt" and not self.shape(f))
        return [f for f in factors if f.op != "sqrt" or self.shape(f)], self.times(ONE, *roots)
