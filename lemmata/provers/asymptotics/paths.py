"""The paths along which variables tend to their limits, as terms in one growing variable."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from fractions import Fraction
from itertools import permutations, product

from ...core import IMAGINARY, ONE, ZERO, Term, apply, num, substitute, sym
from ...core.latex import to_latex
from ...core.records import record
from ...kernel import build
from ...kernel.display import show_value
from .coefficients import Coefficient, infinity_sign
from .series import CONSTANT, Scale

W = sym("#w")
_WEIGHTS = ((2, 1, 3), (1, 1, 1), (1, 3, 2))
_SPEEDS = ((1, 2, 1), (2, 1, 1), (1, 1, 2), (1, 4, 2), (4, 1, 2))
_MAX_SIGN_PATTERNS = 8
_MAX_RATIOS = 8

Speed = int | Term
"""The power of w at which a variable moves, or an exponent: of 2 for an integer, and else of e."""
_Shape = tuple[tuple[int, ...], tuple[Speed, ...]]
"""A factor and a speed for each variable."""
_EXPONENTIAL = (W, W**2, num(2) ** W, num(2) ** num(2) ** num(2) ** W)


@record
class Approach:
    name: str
    point: Term
    side: str | None
    is_integer: bool = False
    is_complex: bool = False

    @property
    def infinite(self) -> int:
        return infinity_sign(self.point)

    def directions(self) -> list[Term]:
        if self.infinite > 0 and self.is_complex:
            return [ONE, num(-1), IMAGINARY, -IMAGINARY]
        if self.infinite or self.side:
            return [num(self.infinite or (1 if self.side == "+" else -1))]
        return [ONE, num(-1), *([IMAGINARY, 1 + IMAGINARY, -IMAGINARY] if self.is_complex else [])]

    def moving(self, direction: Term, speed: Speed = 1) -> Term:
        if isinstance(speed, Term):
            exponent = speed if self.infinite else -speed
            step = num(2) ** exponent if self.is_integer else apply("exp", exponent)
        else:
            step = build.power(W, num(speed if self.infinite else -speed))
        return build.add((ZERO if self.infinite else self.point, build.mul((direction, step))))


@record
class Path:
    values: Mapping[str, Term]
    along_integers: bool
    towards_infinity: bool
    modulus: int = 1
    """Into how many classes of integers the path has been split."""
    notes: Mapping[str, str] = field(default_factory=dict)

    def residues(self, modulus: int) -> Iterator[Path]:
        for residue in range(modulus):
            w = build.add((build.mul((num(modulus), W)), num(residue)))
            values = {name: substitute(v, {W.value: w}) for name, v in self.values.items()}
            yield Path(values, True, self.towards_infinity, self.modulus * modulus, self.notes)

    def noting(self, notes: Mapping[str, str]) -> Path:
        return Path(
            self.values,
            self.along_integers,
            self.towards_infinity,
            self.modulus,
            {**self.notes, **notes},
        )


def paths_of(approaches: Sequence[Approach]) -> Iterator[Path]:
    """Every way in for one real variable; for several, rays and then curves."""
    count = len(approaches)
    even = (1,) * count
    shapes = [(even, even)]
    if count > 1:
        shapes = [(_repeated(weights, count), even) for weights in _WEIGHTS]
        shapes += [(even, _repeated(speeds, count)) for speeds in _SPEEDS]
    return _along(approaches, shapes)


def unusual_paths(approaches: Sequence[Approach], statement: Term) -> Iterator[Path]:
    """For several variables: the curves that the claim's own numbers suggest, rates that differ
    exponentially, and paths that hug a curve on which a denominator may vanish."""
    count = len(approaches)
    if count < 2:
        return
    even = (1,) * count
    numbers = {int(n.value) for n in statement.walk() if n.op == "num" and n.value in range(2, 13)}
    ratios = {Fraction(a, b) for a, b in permutations({1, 2, 3, *numbers}, 2)}
    exponents = {n.args[1].value for n in statement.walk() if n.op == "pow"} | {1}
    pairs = sorted(
        (ratio.as_integer_ratio() for ratio in ratios),
        key=lambda pair: (not exponents.issuperset(pair), sum(pair), pair),
    )
    pairs += [(2 * max(numbers | {3}) + 1, 1), (1, 2 * max(numbers | {3}) + 1)]
    uneven = [_repeated(pair, count) for pair in (*pairs[:_MAX_RATIOS], *pairs[-2:])]
    curves = [(even, even), *((even, s) for s in uneven), *((w, even) for w in uneven)]
    fast: list[_Shape] = [
        (even, (*even[:k], speed, *even[k + 1 :])) for speed in _EXPONENTIAL for k in range(count)
    ]
    yield from _along(approaches, [*curves, *fast])
    if statement.has("div", "log", "big_o", "little_o"):
        last = approaches[-1]
        offset = ONE if last.is_integer else num(2) ** -W
        for path in _along(approaches, curves):
            yield replace(path, values={**path.values, last.name: path.values[last.name] + offset})
    yield from _on_written_curves(approaches, statement)


def _on_written_curves(approaches: Sequence[Approach], statement: Term) -> Iterator[Path]:
    """The curves on which a sum such as y - x - x^2 vanishes, for variables that tend to 0."""
    small = {a.name for a in approaches if a.point == ZERO and not a.is_complex}
    free = {a.name for a in approaches if a.name in small and not (a.side or a.is_integer)}
    even = (1,) * len(approaches)
    for node in dict.fromkeys(node for node in statement.walk() if node.op == "add"):
        for k, part in enumerate(parts := _summands(node)):
            lone = part.args[0] if part.op == "neg" else part
            rest = build.add((*parts[:k], *parts[k + 1 :]))
            if lone.op == "sym" and lone.value in free and _vanishes(rest, small - {lone.value}):
                curve = rest if part.op == "neg" else build.neg(rest)
                for path in _along(approaches, [(even, even)]):
                    on_curve = {lone.value: substitute(curve, dict(path.values))}
                    yield replace(path, values={**path.values, **on_curve})


def _summands(term: Term) -> list[Term]:
    return [part for a in term.args for part in _summands(a)] if term.op == "add" else [term]


def _vanishes(term: Term, small: set[str]) -> bool:
    """Whether it plainly tends to 0 with these variables."""
    if term.op == "pow":
        base, exponent = term.args
        return exponent.op == "num" and exponent.value in range(1, 100) and _vanishes(base, small)
    if term.op in ("add", "neg", "mul", "sin", "tan", "sinh", "tanh", "atan"):
        parts = [a for a in term.args if a.op != "num" or term.op != "mul"]
        return bool(parts) and all(_vanishes(part, small) for part in parts)
    return term.op == "sym" and term.value in small


def _along(approaches: Sequence[Approach], shapes: Sequence[_Shape]) -> Iterator[Path]:
    patterns = list(product(*(a.directions() for a in approaches[:4])))[:_MAX_SIGN_PATTERNS]
    for weights, speeds in dict.fromkeys(shapes):
        for pattern in patterns:
            directions = [*pattern, *(a.directions()[0] for a in approaches[4:])]
            scaled = [build.mul((num(k), d)) for k, d in zip(weights, directions, strict=True)]
            yield path_in(approaches, scaled, speeds)


def path_in(
    approaches: Sequence[Approach], directions: Sequence[Term], speeds: Sequence[Speed]
) -> Path:
    moves = zip(approaches, directions, speeds, strict=True)
    return Path(
        {approach.name: approach.moving(direction, speed) for approach, direction, speed in moves},
        any(approach.is_integer for approach in approaches),
        any(approach.infinite for approach in approaches),
    )


def _repeated(pattern: tuple[int, ...], count: int) -> tuple[int, ...]:
    return (pattern * count)[:count]


def written_name(name: str) -> str:
    """A variable's name without the mark that grounding adds to a bound one."""
    return name.partition("#")[0]


class Wording:
    """A path and its scales as text, in a letter that grows or shrinks with the path."""

    def __init__(self, path: Path, taken: frozenset[str]) -> None:
        self.path = path
        plain = W if path.towards_infinity else build.power(W, num(-1))
        names = {written_name(name): value for name, value in path.values.items()}
        own = [name for name, value in names.items() if value == plain and len(names) == 1]
        self.letter = next(iter(own or [c for c in "tsuv" if c not in taken | names.keys()]), "t'")
        self._values = {name: value for name, value in names.items() if not own}

    def at(self) -> dict[str, str]:
        shown = {name: to_latex(self._in_letter(value)) for name, value in self._values.items()}
        limit = "∞" if self.path.towards_infinity else "0+"
        integers = ", along the integers" if self.path.along_integers else ""
        return {**shown, self.letter: f"→ {limit}{integers}", **self.path.notes}

    def _in_letter(self, term: Term) -> Term:
        letter = sym(self.letter)
        if term.op == "pow" and term.args[0] == W and not self.path.towards_infinity:
            return build.power(letter, build.neg(term.args[1]))
        if term == W:
            return letter if self.path.towards_infinity else 1 / letter
        return term.with_args(tuple(map(self._in_letter, term.args)))

    def monomial(self, scale: Scale, c: Coefficient) -> str:
        number, size = show_value(c.value), self.scale(scale)
        if scale == CONSTANT:
            return number
        return {"1": "", "-1": "-"}.get(
            number, f"({number}) " if " " in number else f"{number} "
        ) + size

    def scale(self, scale: Scale) -> str:
        grows = self.path.towards_infinity
        bases = [self.letter, f"log({self.letter if grows else '1/' + self.letter})"]
        bases += [f"log({bases[1]})", f"log(log({bases[1]}))"]
        powers = [scale.powers[0] if grows else -scale.powers[0], *scale.powers[1:]]
        factors = [
            _raised(base, power) for base, power in zip(bases, powers, strict=False) if power
        ]
        if scale.exponent:
            exponent = " + ".join(self.monomial(*monomial) for monomial in scale.exponent)
            factors.append(f"exp({exponent.replace('+ -', '- ')})")
        return " ".join(factors) or "1"


def _raised(base: str, power: int | Fraction) -> str:
    if power == 1:
        return base
    return f"{base}^{power}" if power.denominator == 1 else f"{base}^({power})"
