"""The formula at concrete sizes: scalar variables, conditions on them, and scalar outputs."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from ...core import (
    BINDERS,
    FALSE,
    IMAGINARY,
    INFINITY,
    TRUE,
    ZERO,
    Term,
    UsageError,
    num,
    substitute,
    sym,
)
from ...core.records import record
from ...core.tree import apply, rewrite
from ...kernel.assumptions import ground_conditions
from ...kernel.evaluate import Program
from ...kernel.ground import Grounder, TooLarge
from ...kernel.instance import Instance, NeedsInteger
from ...kernel.loops import UNDEFINED
from ...kernel.matrices import matrix, scalar
from ...kernel.numbers import NoValue, Unsupported
from .arrays import ArrayGrounder, split_infinity
from .formula import Formula, Output, connected

_LENGTHS = (0, 1, 2, 3, 4, 5, 8, 12, 17, 32, 64, 130)
_COUNTS = (*range(26), 32, 40, 50, 63, 100, 171)
_FEWEST_LAYOUTS, _MOST_LAYOUTS = 3, 16
_SHORT = 5
_MOST_TERMS = 4000
_MOST_VARIABLES = 300
_LARGEST_MATRIX = 8
"""For a determinant or an inverse, which exact arithmetic makes slow."""
_LARGEST_INDEX = 1100
_TERMS_IN_AN_ENTRY = 12
"""A long vector is tried only with a formula of at most this many terms for each entry."""


@record
class Argument:
    parameter: str | None
    """None for a symbol that only the assumptions mention."""
    symbol: str
    shape: tuple[int, ...]
    rows: range
    """Its variables, by row. A complex entry has two: the real part, then the imaginary."""
    kind: type
    fixed: int | None = None
    """The value of a size or a position, which has no variable."""
    is_position: bool = False


@record
class Block:
    """The outputs of one expression."""

    name: str
    shape: tuple[int, ...]
    slot: int
    """Which part of the answer it is compared with."""


@record
class Layout:
    sizes: dict[str, int]
    arguments: tuple[Argument, ...]
    variables: tuple[str, ...]
    conditions: tuple[Term, ...]
    outputs: tuple[Term, ...]
    results: tuple[Block, ...]
    solves: bool
    """Whether the formula has a determinant, an inverse or the like."""
    infinities: tuple[Term, ...] = ()
    """If a branch is infinite: for each output, which is then 0, the sign of infinity or 0."""
    work: int = 0
    """What it took to write the formula out."""
    is_long: bool = False

    @property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.variables)}

    def place(self, entry: int) -> tuple[Block, int]:
        """The block of an output, and its position there."""
        for block in self.results:
            if entry < math.prod(block.shape):
                break
            entry -= math.prod(block.shape)
        return block, entry

    def only(self, slots: Sequence[int]) -> Layout:
        """With just the blocks in these slots, which are numbered anew in the order given."""
        kept = [k for k in range(len(self.outputs)) if self.place(k)[0].slot in slots]
        return replace(
            self,
            outputs=tuple(self.outputs[k] for k in kept),
            infinities=tuple(self.infinities[k] for k in kept) if self.infinities else (),
            results=tuple(
                replace(b, slot=slots.index(b.slot)) for b in self.results if b.slot in slots
            ),
        )

    @property
    def integer_rows(self) -> list[int]:
        return [row for a in self.arguments if a.kind is int for row in a.rows]

    @property
    def has_loops(self) -> bool:
        """Whether it has an integral, or a sum too long to write out."""
        return Term("list", self.outputs).has(*BINDERS)


def layouts_of(formula: Formula, only_short: bool) -> list[Layout]:
    """Square and non-square, short and long, the smallest first. Raises `UsageError`."""
    layouts: list[Layout] = []
    too_large: list[dict[str, int]] = []
    without_value: list[dict[str, int]] = []  # since the last with every subscript in range
    for sizes in _choices(formula):
        if only_short and len(layouts) >= _FEWEST_LAYOUTS and max(sizes.values()) > _SHORT:
            continue
        if any(all(sizes[name] >= size for name, size in big.items()) for big in too_large):
            continue
        try:
            layouts.append(_Builder(formula, sizes, _MOST_TERMS if layouts else None).layout())
            without_value.clear()
        except TooLarge as error:
            if not layouts:
                raise UsageError(f"the formula is too large: {error}") from error
            too_large.append(sizes)
        except NoValue:
            without_value.append(sizes)
        except NeedsInteger as error:
            if error.name in formula.symbols.values():  # such as the order of a derivative
                formula.sizes = [*formula.sizes, error.name]
                return layouts_of(formula, only_short)
            raise UsageError(
                f"{error.name} is an array's entry, and cannot serve as a subscript or a bound"
            ) from error
    # If the code gives numbers even so, it does not follow the formula.
    for sizes in [s for s in without_value if min(s.values(), default=2) > 1][:1]:
        with suppress(NoValue, TooLarge, UsageError):
            layouts.append(_Builder(formula, sizes, _MOST_TERMS, may_be_out=True).layout())
    if not layouts:
        raise UsageError(
            "no sizes were found that meet the assumptions and keep every subscript in range "
            "(declared vectors count from 1)"
        )
    _require_visible_sizes(layouts)
    solves = any(layout.solves for layout in layouts)  # at size 1 an inverse is a quotient
    return [replace(layout, solves=solves) for layout in layouts]


def layout_at(formula: Formula, sizes: dict[str, int]) -> Layout:
    return _Builder(formula, sizes, None).layout()


def long_layout(formula: Formula, layouts: list[Layout], length: int) -> Layout | None:
    """One with the longest axis made much longer, if the formula grows no faster than that."""
    longest = max(layouts, key=lambda layout: max(layout.sizes.values(), default=0))
    if not (formula.sequences and longest.sizes) or longest.solves or longest.has_loops:
        return None
    name = max(longest.sizes, key=longest.sizes.__getitem__)
    sizes = next((a.sizes for a in layouts if min(a.sizes.values()) > 1), layouts[0].sizes)
    sizes = sizes | {name: length}
    is_linear = longest.work <= _TERMS_IN_AN_ENTRY * longest.sizes[name]
    if name in formula.positions or not (is_linear and _admits(formula, sizes)):
        return None
    try:
        return _Builder(formula, sizes, _TERMS_IN_AN_ENTRY * length).layout(is_long=True)
    except (TooLarge, NoValue):
        return None


def _require_visible_sizes(layouts: list[Layout]) -> None:
    """Two layouts that look the same to the function must ask the same of it."""
    seen: dict[object, Layout] = {}
    for layout in layouts:
        twin = seen.setdefault(tuple((a.shape, a.fixed) for a in layout.arguments), layout)
        if twin.outputs != layout.outputs:
            names = [name for name, size in layout.sizes.items() if twin.sizes[name] != size]
            raise UsageError(f"the function has no parameter for {', '.join(names) or 'a length'}")


def _is_integer(term: Term) -> bool:
    literal = term.args[0] if term.op == "neg" else term
    return bool(literal.op == "num" and literal.value.denominator == 1)


def _is_false(condition: Term) -> bool:
    if condition.free:
        return False
    try:
        return condition != TRUE and (condition == FALSE or not Program([condition]).run({})[0])
    except NoValue:
        return True


def _is_out(term: Term, known: dict[int, bool]) -> bool:
    """Whether the term has a subscript out of range. `known` remembers shared parts."""
    if id(term) not in known:
        known[id(term)] = term == UNDEFINED or any(_is_out(part, known) for part in term.args)
    return known[id(term)]


def _admits(formula: Formula, values: dict[str, int]) -> bool:
    """Whether the conditions on these integers alone hold."""
    grounder = Grounder(formula.context, Instance(values))
    return not any(
        _is_false(scalar(grounder.lower(condition)))
        for condition in formula.context.conditions
        if condition.free and condition.free <= values.keys()
    )


def _choices(formula: Formula) -> list[dict[str, int]]:
    names = formula.sizes or (["#length"] if formula.indices and not formula.context.shapes else [])
    options = [_candidates(formula, name) for name in names]
    if not all(options):
        return []
    rng = random.Random(0)
    small = islice(product(*(values[:3] for values in options)), 300)
    equal = (tuple(values[min(k, len(values) - 1)] for values in options) for k in range(40))
    mixed = (tuple(map(rng.choice, options)) for _ in range(300 if len(names) > 1 else 0))
    chosen: dict[tuple[int, ...], dict[str, int]] = {}
    most = _MOST_LAYOUTS if formula.sequences else 3 * _MOST_LAYOUTS
    for source, room in ((small, 9), (equal, most), (mixed, most + 4)):
        for values in source:
            sizes = dict(zip(names, values, strict=True))
            if len(chosen) < room and values not in chosen and _admits(formula, sizes):
                chosen[values] = sizes
    return [chosen[values] for values in sorted(chosen, key=lambda v: (sum(map(abs, v)), v))]


def _candidates(formula: Formula, name: str) -> list[int]:
    values = set(_LENGTHS if formula.sequences else _COUNTS)
    for condition in formula.context.conditions:
        if condition.free == {name}:
            for node in condition.walk():
                if node.op == "num" and abs(node.value) <= _LARGEST_INDEX:
                    values |= {math.floor(node.value) + step for step in (-1, 0, 1)}
    if name == "#length":
        values.remove(0)
    return sorted((v for v in values if _admits(formula, {name: v})), key=abs)


class _Builder:
    def __init__(
        self, formula: Formula, sizes: dict[str, int], budget: int | None, may_be_out: bool = False
    ) -> None:
        """The first layout has no budget: without it, nothing could be checked."""
        self.formula, self.context, self.sizes = formula, formula.context, sizes
        self.may_be_out = may_be_out
        self.is_first = budget is None
        limit = {"budget": budget} if budget else {}
        self.grounder = ArrayGrounder(self.context, Instance(sizes), **limit)
        self.arguments: list[Argument] = []
        self.variables: list[str] = []
        self.names: set[str] = set()
        self.complexes: dict[str, Term] = {}

    def layout(self, is_long: bool = False) -> Layout:
        entries, shapes = zip(*map(self._outputs, self.formula.outputs), strict=True)
        outputs = tuple(entry for block in entries for entry in block)
        infinities: tuple[Term, ...] = ()
        if INFINITY in self.formula.body.walk():
            outputs, infinities = zip(*map(split_infinity, outputs), strict=True)
        infinities = infinities if any(sign != ZERO for sign in infinities) else ()
        work = self.grounder.work
        for parameter, symbol in self.formula.symbols.items():
            if symbol in self.sizes:
                fixed, is_position = self.sizes[symbol], symbol in self.formula.positions
                self.arguments += [
                    Argument(parameter, symbol, (), range(0), int, fixed, is_position)
                ]
            else:
                self._add(parameter, symbol, symbol, self._axes(symbol))
        if unknown := Term("list", outputs).free - self.names:
            raise UsageError(f"no parameter gives {min(unknown)}")
        conditions = self._conditions(self.names)
        # With 0 < a < x, the a that is no input is drawn too, so that x is positive.
        for name in sorted(Term("list", tuple(conditions)).free - self.names):
            self._add(None, name, self.grounder.entries[name][0], [])
        layout = Layout(
            {name: size for name, size in self.sizes.items() if name != "#length"},
            tuple(self.arguments),
            tuple(self.variables),
            self._in_reals(conditions),
            self._in_reals(outputs),
            tuple(
                Block(output.name, shape, output.line)
                for output, shape in zip(self.formula.outputs, shapes, strict=True)
            ),
            Term("list", outputs).has("det", "entry", "spectral_norm"),
            self._in_reals(infinities),
            work,
            is_long,
        )
        longest = max((size for a in self.arguments for size in a.shape), default=0)
        if not (self.is_first or is_long) and (
            len(self.variables) > _MOST_VARIABLES or (layout.solves and longest > _LARGEST_MATRIX)
        ):
            raise TooLarge
        return layout

    def _in_reals(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(substitute(term, self.complexes) for term in terms)

    def _add(self, parameter: str | None, symbol: str, base: str, axes: list[range]) -> None:
        start = len(self.variables)
        kind: type = (
            int if base in self.context.integers or self._is_listed_integer(base) else float
        )
        picks = base in self.formula.pickers
        kind = int if picks else complex if base in self.context.complexes else kind
        for subscripts in product(*axes):
            name = f"{symbol}{list(subscripts)}" if subscripts else symbol
            self.grounder.entries.setdefault(name, (symbol, subscripts))
            self.names.add(name)
            self.variables += [f"re {name}", f"im {name}"] if kind is complex else [name]
            if kind is complex:
                self.complexes[name] = sym(self.variables[-2]) + IMAGINARY * sym(self.variables[-1])
        rows = range(start, len(self.variables))
        self.arguments.append(
            Argument(parameter, symbol, tuple(map(len, axes)), rows, kind, None, picks)
        )

    def _is_listed_integer(self, name: str) -> bool:
        """As k is in `k \\in \\{1, 2, 3\\}`: the code may well count with it."""
        return any(
            all(_is_integer(value) for value in condition.args[1].args)
            for condition in self.context.conditions
            if condition.op == "in"
            and condition.args[0] == sym(name)
            and condition.args[1].op == "set"
        )

    def _outputs(self, output: Output) -> tuple[tuple[Term, ...], tuple[int, ...]]:
        indices = output.indices
        axes = [self._range_of(index) for index in indices]
        values = {
            place: self.grounder.lower(
                output.body, dict(zip(indices, map(num, place), strict=True))
            )
            for place in product(*axes)
        }
        # In d_i = x_{i+1} - x_i, the last i has no value.
        known: dict[int, bool] = {}
        defined = [p for p, v in values.items() if not _is_out(matrix(v).entries[0], known)]
        if not defined and (not self.may_be_out or self._counts_from_zero(output, values)):
            raise NoValue
        axes = [sorted(set(axis)) for axis in zip(*(defined or values), strict=True)]
        blocks = [matrix(values[place]) for place in product(*axes)]
        inner = tuple(size for size in blocks[0].shape if size > 1)
        return tuple(e for block in blocks for e in block.entries), (*map(len, axes), *inner)

    def _counts_from_zero(self, output: Output, places: Iterable[tuple[int, ...]]) -> bool:
        """Whether its subscripts would all be in range for an author who counts so."""

        def shifted(node: Term) -> Term:
            is_entry = node.op == "index" and node.args[0].value in self.context.shapes
            return (
                apply("index", node.args[0], *(k + 1 for k in node.args[1:])) if is_entry else node
            )

        body, grounder = (
            rewrite(output.body, shifted),
            ArrayGrounder(self.context, Instance(self.sizes)),
        )
        scopes = (dict(zip(output.indices, map(num, place), strict=True)) for place in places)
        return any(not _is_out(matrix(grounder.lower(body, s)).entries[0], {}) for s in scopes)

    def _range_of(self, index: str) -> list[int]:
        conditions = [c for c in self.context.conditions if index in c.free <= {index, *self.sizes}]

        def admits(k: int) -> bool:
            scope = {index: num(k)}
            return not any(_is_false(scalar(ranges.lower(c, scope))) for c in conditions)

        ranges = Grounder(self.context, Instance(self.sizes))

        shapes = self.context.shapes.values()
        longest = max(
            [*self.sizes.values(), *(self.grounder.integer(n) for s in shapes for n in s)]
        )
        if not admits(far := _LARGEST_INDEX + longest):
            longest = next(k for k in range(longest, far + 1) if not admits(k) and k > 1)
        elif not self.formula.sequences:
            raise UsageError(f"the range of {index} is not known: assume, say, 1 <= {index} <= n")
        return [k for k in range(longest + 1) if admits(k)]

    def _axes(self, symbol: str) -> list[range]:
        """The subscripts of a parameter: those declared, or else those that the formula uses."""
        if symbol in self.context.shapes:
            axes = [range(1, self.grounder.integer(n) + 1) for n in self.context.shapes[symbol]]
        else:
            used = [where for base, where in self.grounder.entries.values() if base == symbol]
            if len(set(map(len, used))) > 1:
                raise Unsupported(f"{symbol} is used with different numbers of subscripts")
            axes = [range(min(1, *axis), max(axis) + 1) for axis in zip(*used, strict=True)]
            if not used and symbol in self.formula.sequences:
                raise NoValue
        if not all(axes):
            raise NoValue
        return axes

    def _conditions(self, names: set[str]) -> list[Term]:
        """The assumptions that bear on these variables, directly or through others."""
        conditions = ground_conditions(self.grounder)[0]
        if any(map(_is_false, conditions)):
            raise NoValue
        return connected(conditions, names, lambda condition: condition.free)
