"""One concrete joint law for a claim's random variables, and expectations under it.

Each variable becomes a term in sources of randomness. A source is independent of the later ones,
and its law may depend on the earlier ones, so an expectation removes them last to first.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, permutations

from ..core import LAWS, ONE, ZERO, Term, apply, num, substitute, sym
from ..core.context import Context, base_name, covers
from ..core.latex import to_latex
from ..core.records import record
from . import build
from .averages import average
from .couplings import TILT, Coupling, centred, share_of
from .matrices import Identity, Lowered, Matrix, aligned, matrix, scalar
from .numbers import Unsupported


@dataclass(slots=True)
class _Source:
    law: str | None
    parameters: tuple[Term, ...] = ()
    outcomes: dict[str, list[Term]] = field(default_factory=dict)
    """For arbitrary laws: each symbol's value at every outcome."""
    variables: list[Term] = field(default_factory=list)
    """The declared variables that draw on it."""


@record
class _Member:
    """A variable of the tilt."""

    variable: Term
    source: str
    score: Term
    shown: str
    """The score before it is centred."""


class Randomness:
    def __init__(self, context: Context, coupling: Coupling) -> None:
        self.context = context
        self.coupling = coupling
        self.sources: dict[str, _Source] = {}
        self.symbols: set[str] = set()
        """The ground symbols that are random."""
        self.could_not_couple = False
        """Two variables that may be dependent were made independent for want of a joint law."""
        self.tilted: list[_Member] = []
        self._cuts = [sym(f"~chance {k}") for k in range(1, len(coupling.weights))]
        self.weights = [num(weight) for weight in coupling.weights]
        """The chances of an arbitrary law's values."""
        if coupling.free_weights:  # each takes a share of what the earlier ones leave
            left = [build.mul(1 - c for c in self._cuts[:k]) for k in range(len(self.weights))]
            self.weights = list(map(build.mul, zip(left, (*self._cuts, ONE), strict=True)))

    def arbitrary(self, variable: Term, name: str, values: list[Lowered]) -> Lowered:
        """A variable whose law takes the given values with the coupling's weights."""
        source = self._partner(variable, None) or self.sources.setdefault(name, _Source(None))
        source.variables.append(variable)
        outcomes = [matrix(value) for value in values]
        weights = self.coupling.weights
        is_even = not self.coupling.free_weights and weights == weights[::-1]
        if self.coupling.style == "rotated" and is_even and len(set(weights)) == 1:
            turn = (len(source.variables) - 1) * self.coupling.dependence % len(weights)
            outcomes = outcomes[turn:] + outcomes[:turn]
        elif self.coupling.dependence < 0 and len(source.variables) % 2 == 0 and is_even:
            outcomes.reverse()
        if self._may_join_tilt(variable):
            chosen, flag = self.coupling.scores[len(self.tilted)], f"{name}~flag"
            source.outcomes[flag] = [num(k == chosen) for k in range(len(weights))]
            shown = f"1[{to_latex(variable)} takes its {('first', 'second')[chosen]} value]"
            score = centred(sym(flag), self.weights[chosen])
            self.tilted.append(_Member(variable, name, score, shown))
        names = [f"{name}~{k}" for k in range(len(outcomes[0].entries))]
        for k, entry in enumerate(names):
            source.outcomes[entry] = [outcome.entries[k] for outcome in outcomes]
        self.symbols.update(names)
        result = Matrix(*outcomes[0].shape, tuple(map(sym, names)))
        return result if isinstance(values[0], Matrix) else result.entries[0]

    def named(self, variable: Term, name: str, law: str, parameters: list[Lowered]) -> Lowered:
        if LAWS[law].entries:
            self._partner(variable, "a vector")
            return self._vector(variable, name, law, parameters)
        if law == "normal" and not all(isinstance(p, Term) for p in parameters):
            self._partner(variable, "a normal vector")
            return self._normal_vector(variable, name, *parameters)
        values = tuple(scalar(p, f"the {law} law") for p in parameters)
        if len(values) != len(LAWS[law].roles):
            needed = ", ".join(LAWS[law].roles) or "no parameter"
            raise Unsupported(f"the {law} law takes {needed}")
        partner = None if self._is_random(values) else self._partner(variable, law)
        coupled = partner and self._coupled(variable, name, partner, values)
        if partner and coupled:
            partner.variables.append(variable)
            return coupled
        self.could_not_couple |= partner is not None
        if not self._is_random(values) and self._may_join_tilt(variable):
            level = self.coupling.scores[len(self.tilted)]
            if share := share_of(LAWS[law], name, values, level):
                score = centred(share, average(share, name, LAWS[law], values))
                shown = to_latex(substitute(share, {name: variable}))
                self.tilted.append(_Member(variable, name, score, shown))
        return self._new(variable, name, law, values)

    def _vector(self, variable: Term, name: str, law: str, parameters: list[Lowered]) -> Matrix:
        """Its last parameter is a vector of its own size."""
        *scalars, vector = parameters
        names = (f"{name}~{k}" for k in count())

        def draw(part: str, *values: Term) -> Term:
            return self._new(variable, next(names), part, values)

        rule = LAWS[law].entries
        assert rule
        entries = rule(draw, *map(scalar, scalars), list(matrix(vector).entries))
        return Matrix(len(entries), 1, tuple(entries))

    def _new(self, variable: Term, name: str, law: str, parameters: tuple[Term, ...]) -> Term:
        self.sources[name] = _Source(law, parameters, variables=[variable])
        self.symbols.add(name)
        return sym(name)

    def _partner(self, variable: Term, law: str | None) -> _Source | None:
        """An earlier source of the same family that the variable is free to share."""
        if not self.coupling.dependence or self.coupling.style == "tilted":
            return None
        free = [
            source
            for source in self.sources.values()
            if not any(self._are_independent(variable, other) for other in source.variables)
        ]
        usable = (s for s in free if s.law == law and not self._is_random(s.parameters))
        partner = next(usable, None)
        self.could_not_couple |= bool(free) and partner is None
        return partner

    def _is_random(self, terms: tuple[Term, ...]) -> bool:
        return any(not term.free.isdisjoint(self.symbols) for term in terms)

    def _mentions(self, term: Term, variable: Term) -> bool:
        """Whether the term is the variable, holds it, or has a law that depends on it."""
        if covers(term, variable):
            return True
        names = {base_name(term)} if term.op == "index" else set(term.free)
        inherited: set[str] = set()
        for _ in self.context.laws:
            for declared, law in self.context.laws.items():
                if base_name(declared) in names | inherited:
                    inherited |= law.free
        return base_name(variable) in (inherited if term.op == "index" else names | inherited)

    def _are_independent(self, one: Term, other: Term) -> bool:
        return any(
            self._mentions(a, one) and self._mentions(b, other)
            for group in self.context.independent
            for a, b in (permutations(group, 2) if len(group) > 1 else [group * 2])
        )

    def _coupled(
        self, variable: Term, name: str, partner: _Source, own: tuple[Term, ...]
    ) -> Term | None:
        """A variable with the partner's kind of law and its own parameters, tied to the partner."""
        first = sym(next(key for key, source in self.sources.items() if source is partner))
        way, style, law = self.coupling.dependence, self.coupling.style, partner.law
        is_copy = way > 0 or (style == "shared" and law not in ("normal", "bernoulli"))
        if own == partner.parameters and is_copy and style != "mirrored":
            return first
        if law == "bernoulli":
            (p,), (q,) = partner.parameters, own
            both = apply("min", p, q) if way > 0 else apply("max", p + q - 1, ZERO)
            chance = first * both / p + (1 - first) * (q - both) / (1 - p)
            return self._new(variable, name, "bernoulli", (chance,))
        entry = LAWS[str(law)]
        if entry.place_and_scale is None:
            return None
        start, scale = entry.place_and_scale(*partner.parameters)
        standard = (first - start) / scale
        if style == "mirrored" and entry.opposite is None:
            standard *= self._new(variable, name, "rademacher", ())
        elif style == "extreme" and way < 0:
            standard = entry.opposite(standard) if entry.opposite else -standard
        elif style == "rotated" and law == "normal":
            # Each is a third of a turn on from the last, so that any three in a row add up to 0.
            across = f"{first.value}~across"
            if across not in self.sources:
                self._new(variable, across, "normal", (ZERO, ONE))
            self.sources[across].variables = partner.variables
            sine = apply("sqrt", 3) * sym(across)
            turns = (standard, (sine - standard) / 2, -(sine + standard) / 2)
            standard = turns[len(partner.variables) % 3]
        elif style == "shared" and law == "normal":
            noise = self._new(variable, name, "normal", (ZERO, ONE))
            standard = (4 * way * standard + 3 * noise) / 5
        start, scale = entry.place_and_scale(*own)
        return start + scale * standard

    def _may_join_tilt(self, variable: Term) -> bool:
        """Whether the tilt has room, and would break no independence that is assumed."""
        members = [*(member.variable for member in self.tilted), variable]
        if len(members) != len(self.coupling.scores):
            return len(members) < len(self.coupling.scores)
        if len(members) == 2:
            return not self._are_independent(*members)
        return not any(
            all(any(self._mentions(term, member) for term in group) for member in members)
            for group in self.context.independent
            if not self._is_pairwise(group)
        )

    def _is_pairwise(self, group: tuple[Term, ...]) -> bool:
        """X_i ⊥ X_j says nothing of three entries together."""
        bases = {term.args[0] if term.op == "index" else None for term in group}
        is_plain = all(term.args[1:] and all(k.op == "sym" for k in term.args) for term in group)
        return len(set(group)) == 2 and len(bases) == 1 and None not in bases and is_plain

    @property
    def is_tilted(self) -> bool:
        return 0 < len(self.tilted) == len(self.coupling.scores)

    def _weighted(self, term: Term) -> Term:
        """The term times the tilt's weight, unless that weight averages out."""
        involved = set(term.free)
        for name, source in reversed(self.sources.items()):
            if name in involved:
                involved.update(*(parameter.free for parameter in source.parameters))
            elif not involved.isdisjoint(source.outcomes):
                involved.add(name)
        if not all(member.source in involved for member in self.tilted):
            return term
        scores = (member.score for member in self.tilted)
        return term * (1 + build.mul((num(TILT * self.coupling.dependence), *scores)))

    def _normal_vector(self, variable: Term, name: str, mean: Lowered, spread: Lowered) -> Matrix:
        """Mean plus L times independent parts, where the covariance is L D L^T."""
        size = matrix(mean if isinstance(mean, Matrix) else spread).rows
        centre = aligned([Matrix(size, 1, (ZERO,) * size), mean], "add")[1]
        rest = aligned([Identity().sized(size), spread], "use as mean and covariance")[1]
        result = list(centre.entries)
        for k in range(size):
            pivot, left = rest.at(k, k), rest
            part = self._new(variable, f"{name}~{k}", "normal", (ZERO, pivot))
            slopes = [ZERO if rest.at(i, k) == ZERO else rest.at(i, k) / pivot for i in range(size)]
            for i in range(k, size):
                if i == k or slopes[i] != ZERO:
                    result[i] = result[i] + (part if i == k else slopes[i] * part)
            rest = Matrix(
                size,
                size,
                tuple(
                    left.at(i, j) - slopes[i] * left.at(k, j)
                    if slopes[i] != ZERO
                    else left.at(i, j)
                    for i in range(size)
                    for j in range(size)
                ),
            )
        return Matrix(size, 1, tuple(result))

    def expectation(self, term: Term, spend: Callable[[int], None]) -> Term:
        term = self._weighted(term) if self.is_tilted else term
        for name, source in reversed(self.sources.items()):
            if source.law is None:
                cases = self._outcomes(term, source)
                if len(cases) > 1:
                    weighted = zip(self.weights, cases, strict=True)
                    term = build.add(map(build.mul, weighted))
            elif name in term.free:
                term = average(term, name, LAWS[source.law], source.parameters)
            else:
                continue
            spend(sum(1 for _ in term.walk()))
        return term

    def surely(self, condition: Term) -> Term:
        """That a condition on random variables holds at every outcome."""
        for name, source in reversed(self.sources.items()):
            if source.law is None:
                condition = build.every(self._outcomes(condition, source))
            elif name in condition.free:
                if source.law not in ("bernoulli", "rademacher"):
                    raise Unsupported(f"a condition on the values of a {source.law} variable")
                values = (ONE, ZERO if source.law == "bernoulli" else num(-1))
                condition = build.every(substitute(condition, {name: v}) for v in values)
        return condition

    def _outcomes(self, term: Term, source: _Source) -> list[Term]:
        if term.free.isdisjoint(source.outcomes):
            return [term]
        return [
            substitute(term, {name: values[k] for name, values in source.outcomes.items()})
            for k in range(len(self.coupling.weights))
        ]

    def one_outcome(self, term: Term) -> Term:
        """A term in which random variables stand outside any expectation, at one outcome."""
        for source in self.sources.values():
            if source.law is None:
                term = self._outcomes(term, source)[0]
        return term

    def support(self, *terms: Term) -> list[Term]:
        """That each named variable outside every expectation has a value that its law can take."""
        free = Term("add", terms).free if self.sources else frozenset()
        conditions = []
        if self.coupling.free_weights and any(s.law is None for s in self.sources.values()):
            conditions += [apply(op, c, k) for c in self._cuts for op, k in (("gt", 0), ("lt", 1))]
        for name, source in self.sources.items():
            if source.law and name in free:
                if self._is_random(source.parameters):
                    raise Unsupported("a variable with a random parameter stands outside any mean")
                conditions += LAWS[source.law].support(sym(name), *source.parameters)
        return conditions
