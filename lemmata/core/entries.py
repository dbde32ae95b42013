"""What a theory says about a function, a law or a matrix operation: all of it, in one entry.

A rule that needs a library takes the module as its first argument, so that no entry imports one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from .tree import Term, apply

Rule = Callable[..., Any]
Foreign = str | Rule | None
"""A name in another library, or a rule (the library, *arguments) that composes it there."""
Shape = tuple[Term | None, Term | None]
"""Rows and columns; None for a size that is not known. A scalar is 1 by 1."""


class Interval(NamedTuple):
    """Of real numbers. An end that is None is infinite."""

    low: int | None = None
    high: int | None = None
    is_closed: bool = False

    def conditions(self, x: Term) -> list[Term]:
        relations = ("ge", "le") if self.is_closed else ("gt", "lt")
        ends = zip(relations, (self.low, self.high), strict=True)
        return [apply(relation, x, end) for relation, end in ends if end is not None]


REAL_LINE, POSITIVE_AXIS = Interval(), Interval(0)


def in_library(library: Any, foreign: str | Rule) -> Rule:
    found: Rule = (
        getattr(library, foreign) if isinstance(foreign, str) else partial(foreign, library)
    )
    return found


def _no_rule(*_: Any) -> Term:
    raise NotImplementedError("a law of vectors has rules for its entries only")


def always(*_: Any) -> bool:
    return True


@dataclass(slots=True, eq=False)
class Function:
    """A function of numbers. On a vector it acts entry by entry."""

    name: str
    parameters: str = "x"
    """Their names, in the order of the term's arguments."""
    title: str = ""
    """What it is, with its convention, as a result and `docs/functions.md` name it."""
    words: str = ""
    """Operator names that always mean it, the printed one first."""
    symbol: str = ""
    r"""How it is printed and read if not by a word, as `\Gamma(#1)` or `J_{#1}(#2)`."""
    notation: tuple[str, ...] = ()
    """Customary forms, which an author may also use otherwise: `syntax/formulas/standard.py`."""
    integers: tuple[int, ...] = ()
    """The positions of the arguments that are natural numbers."""
    main: str = ""
    """The parameter that a prime differentiates in, if that is not the last."""
    complexes: str = ""
    """The parameters that make no sense as real numbers."""
    signature: str = ""
    """For `signatures.signature`, if its arguments can only be numbers."""

    # Values. The result must enclose the function on the whole of its arguments' balls.
    ball: Rule | None = None
    """On real balls inside the real domain, and on complex balls with the principal branch."""
    exact: Rule | None = None
    """Tried first, on rationals and balls; it gives None where it does not apply."""
    domain: Callable[..., bool] = always
    """Over the complex numbers."""
    interval: Interval | None = None
    """The real domain of a function of one argument. An open end is a singularity."""
    real_domain: Callable[..., bool] = always
    """Where real arguments give a real value, if that is no `interval`."""
    holomorphic: Callable[..., bool] | None = always
    """Whether complex balls are certainly clear of the branch cuts. None: it never is."""
    is_complex: bool = False
    """Its values are complex at real arguments too, so a claim with it is read as one with i."""
    oscillates: bool = False
    """Far out it waves as the sine of its last argument does, which a quadrature must know."""
    cost: int = 0
    """Of one value, in products of two balls, if that is many."""

    # Symbolic rules. All but `normal_form` take and give terms.
    partials: Callable[..., tuple[Term | None, ...]] | None = None
    """The derivative in each argument, where `holomorphic`; None where there is no formula."""
    is_total: bool = False
    """It is defined for all complex arguments."""
    regular_on: Interval | None = None
    """Where it is certainly real and analytic in its last argument."""
    is_symmetric: bool = False
    """It is meromorphic and real on the real axis, so it commutes with conjugation."""
    normal_form: Rule | None = None
    """(case, *forms) to a form: see `kernel/proof/algebra.py`. Without one it is an atom."""
    in_terms_of: Callable[..., Term] | None = None
    """The same function, written with others whose series are known."""
    as_series: Callable[..., Term | None] | None = None
    """(index, *arguments) to its series, for arguments at which Arb has no enclosure."""
    at_infinity: Callable[..., Term | None] | None = None
    """(length, *arguments) to so many terms and a remainder, as the last argument grows."""
    reflection: Callable[..., Term] | None = None
    """Its value in terms of that at minus the argument."""
    recurrence: Callable[..., Term] | None = None
    """Its value in terms of that one step to the right, for an argument among the poles."""
    at_zero: Callable[..., Term] | None = None
    """(length, order, x) to so many terms and a remainder, for an order above -1."""

    # Other libraries.
    sympy: Foreign = None
    mpmath: Foreign = None
    """The independent second opinion: it must not compute with Arb."""
    array: str | None = None
    """Its name in NumPy or, failing that, in `scipy.special`."""
    spread: Rule | None = None
    """(numpy, argument, its error, value) to a bound on the error that the value inherits."""

    @property
    def arity(self) -> int:
        return len(self.parameters.split())

    @property
    def variable(self) -> int:
        """The position of the argument that a prime differentiates in."""
        names = self.parameters.split()
        return names.index(self.main) if self.main else len(names) - 1

    @property
    def is_partial(self) -> bool:
        """Whether it is undefined on a whole part of the real line."""
        return self.real_domain is not always or self.interval not in (None, REAL_LINE)

    @property
    def has_branch_cut(self) -> bool:
        return self.holomorphic not in (always, None)


@dataclass(slots=True, eq=False)
class Law:
    """A named law. Every rule takes and gives terms, and takes the parameters last."""

    name: str
    parameters: str
    symbol: str
    words: str
    """Its names in lower case, in any font."""
    needs: Callable[..., list[Term]]
    """The conditions on the parameters, which are assumed along with the law."""
    scipy: Rule
    """(scipy.stats, *floats) to the same law there, against which the tests check the rules."""
    example: tuple[Any, ...]
    """Parameters for those tests."""
    support: Callable[..., list[Term]] = lambda *_: []
    """(x, ...) to conditions under which the variable can take the value x."""
    moment: Callable[..., Term] = _no_rule
    """(k, ...) to E[X^k], undefined where that does not exist."""
    average: Callable[..., Term] = _no_rule
    """(f, dummy symbol, ...) to E[f(X)], as a sum or an integral."""
    tilt: Callable[..., tuple[Term, tuple[Term, ...]]] | None = None
    """(a, ...) to E[e^{aX}], and the parameters of the law reweighted by e^{aX}."""
    part: Callable[..., Term] | None = None
    """(k, t, above, ...) to the part of E[X^k] from X > t, or else from X < t."""
    extent: Callable[..., tuple[Term, Term]] | None = None
    """(...) to the least and the greatest value, which may be infinity."""
    place_and_scale: Callable[..., tuple[Term, Term]] | None = None
    """(...) to the a and b for which (X - a) / b has the same law at all parameters."""
    opposite: Callable[[Term], Term] | None = None
    """For such a standard variable that is not symmetric: one of its law that falls as it rises."""
    entries: Callable[..., list[Term]] | None = None
    """For a law of vectors, in place of the rules above: (draw, ...) to the vector's entries.
    `draw(law, *parameters)` makes a scalar variable; the last parameter is a vector, as a list."""
    has_all_moments: bool = True

    @property
    def roles(self) -> list[str]:
        return self.parameters.split()


@dataclass(slots=True, eq=False)
class MatrixOperation:
    """An operation on whole vectors or matrices."""

    name: str
    title: str = ""
    words: str = ""
    """Operator names, the printed one first."""
    infix: str = ""
    """Signs between its operands, the printed one first."""
    symbol: str = ""
    r"""How it is printed if not by a word or a sign, as `\lambda_{#2}(#1)`."""
    arity: int = 1
    signature: str = ""
    """For `signatures.signature`."""
    needs_square: bool = False
    shape: Callable[..., Shape] | None = None
    """Of the result, from those of the arguments; None if the result is a scalar."""
    extent: Callable[[Shape], Term | None] | None = None
    """If its second argument is a position in the first: the last one, from the shape."""
    lower: Rule | None = None
    """On matrices of concrete size whose entries are terms: see `kernel/matrices.py`."""
    ball: Rule | None = None
    """For a node that `lower` leaves: (its value, *the values of its arguments) to an enclosure."""
    cost: int = 0
    """Of `ball`, in products of two balls for each argument, if that is many."""
    is_holomorphic: bool = False
    """Whether `ball` may be used off the real axis, as a rigorous integral needs."""
    mpmath: Foreign = None
    """The same on a square matrix of mpmath's."""
    normal_form: Rule | None = None
    """On combinations of words, to a form or another combination: see `kernel/proof/words.py`."""
    is_multilinear: bool = False
    """It is linear in each argument, which gives its derivative."""
    differential: Callable[..., Term | None] | None = None
    """(case, term, the changes of its arguments) to the change of the term."""
    sympy: Foreign = None


Entry = Function | Law | MatrixOperation
