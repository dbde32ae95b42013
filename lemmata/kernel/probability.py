"""One concrete joint law for a claim's random variables, and expectations under it.

Each variable becomes a term in sources of randomness. A source is independent of the later ones,
and its law may depend on the earlier ones, so an expectation removes them last to first.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations

from ..core import LAWS, ONE, ZERO, Term, apply, num, substitute, sym
from ..core.context import Context, covers
from . import build
from .averages import average
from .matrices import Identity, Lowered, Matrix, aligned, matrix, scalar
from .numbers import Unsupported

_SCALE_FAMILIES = {
    "uniform": lambda a, b: (a, b - a),
    "exponential": lambda rate: (ZERO, 1 / rate),
    "laplace": lambda mean, scale: (mean, scale),
}


@dataclass(frozen=True, slots=True)
class Coupling:
    """The choices that the assumptions leave open."""

    weights: tuple[Fraction, ...] = (Fraction(1, 3), Fraction(2, 3))
    """An arbitrary law has this many values, which are variables of the point."""
    dependence: int = 0
    """Variables that may depend on each other move together (1), oppositely (-1), or do not."""


@dataclass(slots=True)
class _Source:
    law: str | None
    parameters: tuple[Term, ...] = ()
    outcomes: dict[str, list[Term]] = field(default_factory=dict)
    """For arbitrary laws: each symbol's value at every outcome."""
    variables: list[Term] = field(default_factory=list)
    """The declared variables that draw on it."""


class Randomness:
    def __init__(self, context: Context, coupling: Coupling) -> None:
        self.context = context
        self.coupling = coupling
        self.sources: dict[str, _Source] = {}
        self.symbols: set[str] = set()
        """The ground symbols that are random."""
        self.could_not_couple = False
        """Two variables that may be dependent were made independent for want of a joint law."""

    def arbitrary(self, variable: Term, name: str, values: list[Lowered]) -> Lowered:
        """A variable whose law takes the given values with the coupling's weights."""
        source = self._partner(variable, None) or self.sources.setdefault(name, _Source(None))
        source.variables.append(variable)
        outcomes = [matrix(value) for value in values]
        weights = self.coupling.weights
        if (
            self.coupling.dependence < 0
            and len(source.variables) % 2 == 0
            and weights == weights[::-1]
        ):
            outcomes.reverse()
        names = [f"{name}~{k}" for k in range(len(outcomes[0].entries))]
        for k, entry in enumerate(names):
            source.outcomes[entry] = [outcome.entries[k] for outcome in outcomes]
        self.symbols.update(names)
        result = Matrix(*outcomes[0].shape, tuple(map(sym, names)))
        return result if isinstance(values[0], Matrix) else result.entries[0]

    def named(self, variable: Term, name: str, law: str, parameters: list[Lowered]) -> Lowered:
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
        return self._new(variable, name, law, values)

    def _new(self, variable: Term, name: str, law: str, parameters: tuple[Term, ...]) -> Term:
        self.sources[name] = _Source(law, parameters, variables=[variable])
        self.symbols.add(name)
        return sym(name)

    def _partner(self, variable: Term, law: str | None) -> _Source | None:
        """An earlier source of the same family that the variable is free to share."""
        if not self.coupling.dependence:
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

    def _are_independent(self, one: Term, other: Term) -> bool:
        def mentions(term: Term, variable: Term) -> bool:
            base = variable.args[0] if variable.op == "index" else variable
            return covers(term, variable) or (term.op != "index" and base.value in term.free)

        return any(
            mentions(a, one) and mentions(b, other)
            for group in self.context.independent
            for a, b in (permutations(group, 2) if len(group) > 1 else [group * 2])
        )

    def _coupled(
        self, variable: Term, name: str, partner: _Source, own: tuple[Term, ...]
    ) -> Term | None:
        """A variable with the partner's kind of law and its own parameters, tied to the partner."""
        first = sym(next(key for key, source in self.sources.items() if source is partner))
        way = self.coupling.dependence
        if own == partner.parameters and (way > 0 or partner.law not in ("normal", "bernoulli")):
            return first
        if partner.law == "normal":
            standard = (first - partner.parameters[0]) / apply("sqrt", partner.parameters[1])
            noise = self._new(variable, name, "normal", (ZERO, ONE))
            return own[0] + apply("sqrt", own[1]) * (4 * way * standard + 3 * noise) / 5
        if partner.law == "bernoulli":
            (p,), (q,) = partner.parameters, own
            both = apply("min", p, q) if way > 0 else apply("max", p + q - 1, ZERO)
            chance = first * both / p + (1 - first) * (q - both) / (1 - p)
            return self._new(variable, name, "bernoulli", (chance,))
        if partner.law in _SCALE_FAMILIES:
            place: Callable[..., tuple[Term, Term]] = _SCALE_FAMILIES[partner.law]  # type: ignore[assignment]
            (start, scale), (own_start, own_scale) = place(*partner.parameters), place(*own)
            return own_start + own_scale * (first - start) / scale
        return None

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
        for name, source in reversed(self.sources.items()):
            if source.law is None:
                cases = self._outcomes(term, source)
                if len(cases) > 1:
                    weighted = zip(map(num, self.coupling.weights), cases, strict=True)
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
        for name, source in self.sources.items():
            if source.law and name in free:
                if self._is_random(source.parameters):
                    raise Unsupported("a variable with a random parameter stands outside any mean")
                conditions += LAWS[source.law].support(sym(name), *source.parameters)
        return conditions
