"""Whether a subscript is an index, as in `x_i`, or part of a name, as in `\\sigma_x`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ...core import BINDERS, RELATIONS, Term, num
from ...core.tree import is_scoped
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.nodes import MAYBE
from .. import conventions

_WORDS = frozenset({
    "in", "out", "min", "max", "int", "ext", "net", "tot", "kin", "lin", "init", "old", "new",
    "ref", "opt", "eff", "avg", "mix", "lim", "sim", "th", "eq", "lo", "hi", "KL", "JS", "ML",
})  # fmt: skip
_COUNTING = ("sum", "prod", "bigmax", "bigmin")
_VALUE, _SUBSCRIPT, _SIZE = range(3)


class Use(NamedTuple):
    """One subscript on a letter."""

    label: str
    together: bool
    letters: tuple[str, ...]
    length: int
    computed: bool
    bound: frozenset[str]
    """Those of its letters that a sum or a definition runs over."""

    @classmethod
    def of(cls, node: Term, bound: frozenset[str]) -> Use:
        parts = node.args[1:]
        letters = tuple([part.value for part in parts if part.op == "sym"])
        computed = any(part.op not in ("sym", "num") for part in parts)
        label, together = node.value
        return cls(label, together, letters, len(parts), computed, bound.intersection(letters))


@dataclass(slots=True)
class Usage:
    """How formulas use their letters."""

    variables: set[str] = field(default_factory=set)
    """Free, and standing as values."""
    subscripts: set[str] = field(default_factory=set)
    """Free, and standing in subscripts."""
    sizes: set[str] = field(default_factory=set)
    counters: set[str] = field(default_factory=set)
    """Bound by a sum or the like."""
    moving: set[str] = field(default_factory=set)
    """The variables of derivatives and integrals."""
    differentiated: set[str] = field(default_factory=set)
    """The y of `dy/dx`."""
    uses: set[tuple[str, Use]] = field(default_factory=set)
    labelled: set[tuple[str, str]] = field(default_factory=set)
    """Letters with subscripts that can only be names: sizes, and the variables of binders."""
    sequences: set[str] = field(default_factory=set)
    """Known to be such, from ready-made terms."""
    tables: set[tuple[str, str]] = field(default_factory=set)
    """Each function of outcomes, such as `p(x)`, with the letters that it is written with."""
    extents: dict[object, tuple[Term, Term]] = field(default_factory=dict)
    """The bounds that sums give to a letter, and to each (sequence, position)."""

    def update(self, other: Usage) -> None:
        self.variables |= other.variables
        self.subscripts |= other.subscripts
        self.sizes |= other.sizes
        self.counters |= other.counters
        self.moving |= other.moving
        self.differentiated |= other.differentiated
        self.uses |= other.uses
        self.labelled |= other.labelled
        self.sequences |= other.sequences
        self.tables |= other.tables
        self.extents = other.extents | self.extents

    @classmethod
    def of(
        cls,
        term: Term,
        indices: frozenset[str] = frozenset(),
        dummies: frozenset[str] = frozenset(),
    ) -> Usage:
        usage = cls()
        usage._visit(term, dict.fromkeys(indices), dummies, _VALUE)
        return usage

    def _visit(
        self, term: Term, indices: dict[str, Term | None], dummies: frozenset[str], role: int
    ) -> None:
        op, args = term.op, term.args
        if op == "sym":
            if term.value not in indices and term.value not in dummies:
                (self.variables, self.subscripts, self.sizes)[role].add(term.value)
        elif op in ("sub", "index"):
            self._subscripted(term, indices, dummies, role)
        elif op in BINDERS:
            self._binder(term, indices, dummies, role)
        else:
            if op == "diff":
                self.moving |= args[1].free if args[1].op == "sym" else set()
                self.differentiated |= args[0].free if args[0].op == "sym" else set()
            if op in ("reals", "complexes", "ones", "range"):
                role = _SIZE
            elif op in RELATIONS and all(side.op == "sym" for side in args):
                # The y of `1[k = y]` is an index like the k that it is compared with.
                if not term.free.isdisjoint(indices) or conventions.DUMMY_INDEX.covers(term.free):
                    role = _SUBSCRIPT
            elif op == "marked":
                args = args[:1]
            for child in args[op in ("apply", "function") :]:
                self._visit(child, indices, dummies, role)

    def _subscripted(
        self, term: Term, indices: dict[str, Term | None], dummies: frozenset[str], role: int
    ) -> None:
        base, *parts = term.args
        if base.op != "sym":
            self._visit(base, indices, dummies, role)
        elif term.op == "index":
            self.sequences.add(base.value)
            self.tables |= {(base.value, term.value)} if term.value else set()
        else:
            use = Use.of(term, frozenset(indices))
            self.uses.add((base.value, use))
            if role == _SIZE and not (use.bound or use.computed):
                self.labelled.add((base.value, use.label))
                return
            spelled = (
                use.together and use.letters[2:] and not conventions.POSITION.covers(use.letters)
            )
            if not use.bound and (spelled or use.label in _WORDS):
                return
        for position, part in enumerate(parts):
            self._visit(part, indices, dummies, _SUBSCRIPT)
            binder = indices.get(part.value) if part.op == "sym" else None
            if binder and base.op == "sym" and _has_own_range(binder, indices):
                self.extents.setdefault((base.value, position), (binder.args[2], binder.args[3]))

    def _binder(
        self, term: Term, indices: dict[str, Term | None], dummies: frozenset[str], role: int
    ) -> None:
        variable, counting = term.args[1], term.op in _COUNTING
        inner, hidden = indices, dummies
        if variable.op == "sub" and variable.args[0].op == "sym":
            if term.op != "subs":
                self.labelled.add((variable.args[0].value, variable.value[0]))
        elif counting:
            inner = {**indices, variable.value: term}
            self.counters |= {variable.value} if term.value != MAYBE else set()
            if _has_own_range(term, indices):
                self.extents.setdefault(variable.value, (term.args[2], term.args[3]))
        elif term.op == "forall" or variable.value in conventions.INDEX:
            inner = {**indices, variable.value: None}
        else:
            hidden = dummies | {variable.value}
            self.moving |= {variable.value} if term.op == "integral" else set()
        for position, child in enumerate(term.args):
            if not is_scoped(position):
                self._visit(child, indices, dummies, _SIZE if counting else role)
            elif position != 1:
                self._visit(child, inner, hidden, role)


def _has_own_range(binder: Term, indices: dict[str, Term | None]) -> bool:
    low, high = binder.args[2:4]
    return UNKNOWN not in (low, high) and (low.free | high.free).isdisjoint(indices)


class Naming:
    def __init__(self, usage: Usage, integers: set[str], ranks: dict[str, int]) -> None:
        """`ranks` has the number of indices of each declared vector and matrix."""
        self._usage = usage
        self._integers = integers | usage.counters | usage.sizes
        self.declared = ranks
        self.ranks = dict(ranks)
        self.sequences = usage.sequences | set(ranks)
        by_base: dict[str, list[Use]] = {}
        for base, use in usage.uses:
            if not self.is_word(base, use):
                by_base.setdefault(base, []).append(use)
        for base, uses in by_base.items():
            if self._is_sequence(base, uses):
                self.sequences.add(base)
                plain = [
                    use.length for use in uses if not use.together or len(use.letters) == use.length
                ]
                self.ranks.setdefault(base, max(plain, default=0))

    def _is_index_letter(self, letter: str) -> bool:
        return letter in conventions.POSITION or (
            letter in self._integers and letter in conventions.SMALL
        )

    def is_word(self, base: str, use: Use) -> bool:
        if not use.together or len(use.letters) < 2:
            return False
        if use.label in _WORDS:
            return self.declared.get(base) != use.length
        likely = [letter in use.bound or self._is_index_letter(letter) for letter in use.letters]
        if len(use.letters) == 2:
            return not (use.bound or all(likely))
        return not (2 * len(use.bound) > len(use.letters) or conventions.INDEX.covers(use.letters))

    def _is_sequence(self, base: str, uses: list[Use]) -> bool:
        if any(use.bound or use.computed for use in uses):
            return True
        usage = self._usage
        letters = {letter for use in uses for letter in use.letters}
        indices = {letter for letter in letters if self._is_index_letter(letter)}
        is_label = any((base, use.label) in usage.labelled for use in uses)
        if not indices or is_label or not conventions.POSSIBLE_POSITION.covers(letters - indices):
            return False
        # An index is an integer, so a lone `x_t` must not make one of a t that is also a value.
        return len({use.label for use in uses}) > 1 or bool(
            indices - (usage.variables - self._integers)
        )

    def indices(self, base: str, node: Term, bound: frozenset[str]) -> tuple[Term, ...] | None:
        """The indices that the subscript of `node` stands for; None if it is part of a name."""
        use = Use.of(node, bound)
        if base not in self.sequences or self.is_word(base, use):
            return None
        if not (use.bound or use.computed):
            is_size = (base, use.label) in self._usage.labelled and use.letters
            if is_size or any(map(self._is_label_letter, use.letters)):
                return None
        return split(node, self.ranks.get(base, 0))

    def _is_label_letter(self, letter: str) -> bool:
        if letter in self._integers or letter in conventions.POSSIBLE_POSITION:
            return False
        return letter in self._usage.variables or not (
            len(letter) == 1 and letter in conventions.SMALL
        )


def split(node: Term, rank: int) -> tuple[Term, ...]:
    """`A_{12}` and `A_{2k}` have two indices if A has, and `x_{12}` and `x_{2k}` one."""
    (label, together), parts = node.value, node.args[1:]
    if together and len(parts) == 1 and label.isdigit() and len(label) == rank > 1:
        return tuple(num(int(digit)) for digit in label)
    scaled = together and len(parts) > 1 and parts[0].op == "num" and parts[0].value > 1
    if scaled and rank < 2:
        first, last = parts[0].span, parts[-1].span
        return (Term("mul", parts, None, (first[0], last[1]) if first and last else None),)
    return parts
