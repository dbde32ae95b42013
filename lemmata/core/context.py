"""A claim's assumptions, sorted by kind, with every default filled in."""

from __future__ import annotations

from collections.abc import Iterator

from .claim import Claim
from .complexes import implied_complexes
from .quantifiers import (
    bound_names,
    for_all,
    general_letters,
    scoped_nodes,
    strip_for_all,
    subscript_letters,
)
from .tree import IMAGINARY, INFINITY, ONE, ZERO, Term, apply, base_name, rewrite, sym
from .vocabulary import LAWS

__all__ = ["INDEXED_BINDERS", "Context", "base_name", "covers"]

INDEXED_BINDERS = ("sum", "prod", "bigmax", "bigmin")
_COUNTING_LETTERS = frozenset("ijklmnKLMN")
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq"}


class Context:
    """Everything that may be assumed about a claim's symbols.

    A name in `integers` or `complexes` covers the entries of a sequence or array of that name.
    """

    def __init__(self, claim: Claim) -> None:
        self.statement = claim.statement
        self.integers: set[str] = set()
        self.complexes: set[str] = set()
        self.shapes: dict[str, tuple[Term, ...]] = {}
        """The dimensions of each vector and matrix."""
        self.entry_shapes: dict[str, tuple[Term, ...]] = {}
        """The same for sequences whose entries are vectors or matrices."""
        self.laws: dict[Term, Term] = {}
        """By random variable, which is a sym or an index."""
        self.independent: list[tuple[Term, ...]] = []
        self.limits: list[Term] = []
        """The `tends` declarations."""
        self.conditions: list[Term] = []
        """Relations, `in` a finite `set`, `succ`, logic of these, and `forall` round them.

        A `forall` runs over the integers if its letter is a subscript, and else over the reals.
        """
        self.defaults: list[Term] = []
        """What was filled in, for display. It is part of the fields above."""

        self.generalised: dict[Term, Term] = {}
        """The assumptions that were taken to hold for all values of a letter, for display."""

        self._declared: set[str] = set()
        self._reals: set[str] = set()
        self._real_elements: list[Term] = []
        self._premises: set[Term] = set()
        self._written: list[Term] = []
        for assumption in claim.assumptions:
            self._record(assumption)
        narrowed = (e for e in self._real_elements if base_name(e) in self.complexes)
        self._written += [apply("eq", apply("im", element), ZERO) for element in narrowed]
        self._terms = (claim.statement, *claim.assumptions)
        self.dimensions: set[str] = set()
        self.sizes = self._find_sizes()
        """Free symbols in dimensions, in the bounds of sums and in the exponents of matrices."""
        self.indices = subscript_letters(claim.statement) - self.sizes
        """The other free symbols in the statement's subscripts."""
        for law in self.laws.values():
            self._require_parameters(law)
        self._quantify()
        self._fill_in_sizes()
        self._fill_in_steps()
        self._fill_in_indices()
        self._fill_in_complexes()
        self.has_complex_symbol = any(term.free & self.complexes for term in self._terms)
        self.is_complex = self.has_complex_symbol or any(
            node == IMAGINARY for term in self._terms for node in term.walk()
        )
        self._fill_in_reals()

    def _record(self, assumption: Term) -> None:
        letters, inner = strip_for_all(assumption)
        if inner.op == "and":
            for part in inner.args:
                self._record(for_all(part, [k for k in letters if k in part.free], []))
        elif inner.op == "premise":
            start = len(self._written)
            self._record(inner.args[0])
            self._premises.update(self._written[start:])
        elif inner.op == "in":
            self._written += [for_all(c, letters, []) for c in self._membership(*inner.args)]
        elif inner.op == "sim":
            self.laws[inner.args[0]] = inner.args[1]
        elif inner.op == "independent":
            self.independent.append(inner.args)
        elif inner.op == "tends":
            self.limits.append(inner)
        elif inner.op not in ("function", "true"):
            self._written.append(assumption)

    def _membership(self, element: Term, where: Term) -> Iterator[Term]:
        name = base_name(element)
        if where.op in ("integers", "naturals", "range"):
            if name and all(subscript.free for subscript in element.args[1:]):
                self.integers.add(name)
            else:
                yield apply("in", element, Term("integers"))
        if name:
            self._declared.add(name)
        if where.op == "naturals":
            yield apply("ge", element, ZERO)
        elif where.op in ("range", "interval"):
            (low, high), (opening, closing) = where.args, where.value or "[]"
            if low != -INFINITY:
                yield apply("ge" if opening == "[" else "gt", element, low)
            if high != INFINITY:
                yield apply("le" if closing == "]" else "lt", element, high)
        elif where.op in ("reals", "complexes") and name:
            (self.complexes if where.op == "complexes" else self._reals).add(name)
            self._real_elements += [element] if where.op == "reals" else []
            if where.args:
                (self.shapes if element.op == "sym" else self.entry_shapes)[name] = where.args
        elif where.op not in ("integers", "complexes"):
            yield apply("in", element, where)

    def _find_sizes(self) -> set[str]:
        sizes: set[str] = set()
        for term in self._terms:
            for node, binders in scoped_nodes(term):
                if node.op in ("reals", "complexes", "identity", "ones"):
                    self.dimensions |= {name for size in node.args for name in size.free}
                elif node.op in INDEXED_BINDERS:
                    for bound in node.args[2:4]:
                        sizes |= _counting_symbols(bound) - bound_names(binders)
                elif node.op == "pow" and self._ranks(node.args[0]) == {2}:
                    sizes |= _counting_symbols(node.args[1]) - bound_names(binders)
        return (sizes | self.dimensions) - self._reals - self.complexes

    def _ranks(self, term: Term) -> set[int]:
        """Those of the arrays that are added or multiplied to make the term."""
        if term.op == "sym" and term.value in self.shapes:
            return {len(self.shapes[term.value])}
        is_algebra = term.op in ("add", "mul", "neg", "pow", "transpose", "adjoint")
        return {rank for part in term.args for rank in self._ranks(part)} if is_algebra else set()

    def _require_parameters(self, law: Term) -> None:
        entry = LAWS.get(law.value)
        if entry is None or len(entry.roles) != len(law.args):
            return
        self.sizes |= dict(zip(entry.roles, law.args, strict=True)).get("n", ZERO).free
        needed = []
        for condition in entry.needs(*law.args):
            if condition.op == "gt" and condition.args[1] == ZERO:
                if condition.free.isdisjoint(self.shapes):
                    # A multiple of the identity is definite if its factor is positive.
                    condition = rewrite(condition, lambda n: ONE if n.op == "identity" else n)
                elif not entry.entries:
                    condition = Term("succ", condition.args)
            needed.append(condition)
        for condition in needed:
            if condition.free and condition not in self._written:
                self._written.append(condition)
                self.defaults.append(condition)

    def _quantify(self) -> None:
        general = [general_letters(c, self.statement, self.sizes) for c in self._written]
        general = [
            [k for k in letters if not self._is_particular(k, c)]
            for c, letters in zip(self._written, general, strict=True)
        ]
        dummies = {name for letters in general for name in letters} - self.sizes
        ranges = [c for c in self._written if c.free & dummies and not c.has("index", "call")]
        for condition, letters in zip(self._written, general, strict=True):
            if letters:
                guards = [c for c in ranges if c.free & dummies <= set(letters)]
                self.conditions.append(for_all(condition, letters, guards))
                self.generalised[condition] = for_all(condition, letters, [])
            elif condition not in ranges or condition.free & dummies <= self.statement.free:
                self.conditions.append(condition)
        for condition in self.conditions:
            self.indices |= subscript_letters(condition) - self.sizes

    def _is_particular(self, letter: str, condition: Term) -> bool:
        """Where n is x's length, x_n is its last entry. A premise follows its conclusion."""
        if any(sym(letter) in self.shapes.get(name, ()) for name in condition.free):
            return True
        is_one_entry = letter in subscript_letters(condition) and bool(self.indices)
        return condition in self._premises and (letter in self.statement.free or is_one_entry)

    def _fill_in(self, condition: Term) -> None:
        if condition not in self.conditions:
            self.conditions.append(condition)
            self.defaults.append(condition)

    def _fill_in_integer(self, name: str) -> None:
        if name not in self.integers:
            self.integers.add(name)
            self.defaults.append(apply("in", sym(name), Term("integers")))

    def _fill_in_sizes(self) -> None:
        for name in sorted(self.sizes):
            stated = name in self._declared or self._has_numeric_floor(name)
            self._fill_in_integer(name)
            if name in self.dimensions or not stated:
                self._fill_in(apply("ge", sym(name), ONE))

    def _fill_in_steps(self) -> None:
        """A bound such as T / h is a positive integer, although h is real."""
        ends = (n.args[3] for n in self.statement.walk() if n.op in INDEXED_BINDERS)
        for end in ends if self.statement.has(*INDEXED_BINDERS) else ():
            if end.op == "div" and end.free - self.integers and end.free <= self.statement.free:
                self._fill_in(apply("in", end, Term("integers")))
                self._fill_in(apply("ge", end, ONE))

    def _has_numeric_floor(self, name: str) -> bool:
        for condition in self.conditions:
            if condition.op in _MIRRORED and condition.free == {name}:
                op = condition.op if condition.args[0] == sym(name) else _MIRRORED[condition.op]
                if sym(name) in condition.args and op in ("gt", "ge", "eq"):
                    return True
        return False

    def _fill_in_indices(self) -> None:
        """A free index runs over the range that the claim itself gives to its sequence."""
        compared = {
            name
            for condition in self.conditions
            if condition.op != "ne" and not condition.has("index")
            for name in condition.free
        }
        ranges = self._index_ranges()
        for name in sorted(self.indices | set(ranges) - self._declared - compared - self.sizes):
            self.indices.add(name)
            stated = name in self._declared or name in compared
            self._fill_in_integer(name)
            if not stated:
                low, high = ranges.get(name, (ONE, INFINITY))
                self._fill_in(apply("ge", sym(name), low))
                if high != INFINITY:
                    self._fill_in(apply("le", sym(name), high))

    def _index_ranges(self) -> dict[str, tuple[Term, Term]]:
        slots: dict[object, tuple[Term, Term]] = {
            (name, position): (ONE, size)
            for name, shape in self.shapes.items()
            for position, size in enumerate(shape)
        }
        uses: list[tuple[str, object]] = []
        for term in (self.statement, *self.conditions):
            for node, binders in scoped_nodes(term):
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

    def _fill_in_complexes(self) -> None:
        written = (self.statement, *(strip_for_all(c)[1] for c in self.conditions))
        for element in implied_complexes(written, self.complexes, self._reals | self.integers):
            self.complexes.add(str(base_name(element)))
            self.defaults.append(apply("in", element, Term("complexes")))

    def _fill_in_reals(self) -> None:
        random = {base_name(variable) for variable in self.laws}
        typed = self._declared | self.integers | self.complexes | random
        if not self.is_complex:  # there a condition shows as much
            typed |= {name for condition in self.conditions for name in condition.free}
        for name in sorted(self.statement.free - typed):
            entries = (n for n in self.statement.walk() if n.op == "index" and base_name(n) == name)
            self.defaults.append(apply("in", next(entries, sym(name)), Term("reals")))

    def law_of(self, variable: Term) -> tuple[Term, Term] | None:
        """The declared variable and law that cover a sym, or an entry of a random sequence."""
        if variable in self.laws:
            return variable, self.laws[variable]
        for declared, law in self.laws.items():
            if covers(declared, variable):
                return declared, law
        return None


def covers(pattern: Term, variable: Term) -> bool:
    """Whether `variable` is `pattern`, or one of the entries that `X_i` stands for."""
    return pattern == variable or (
        pattern.op == variable.op == "index"
        and len(pattern.args) == len(variable.args)
        and pattern.args[0] == variable.args[0]
        and all(p.op == "sym" or p == v for p, v in zip(pattern.args, variable.args, strict=True))
    )


def _counting_symbols(bound: Term) -> set[str]:
    """The symbols of a bound that must be integers. The x of `\\lfloor x \\rfloor` need not be."""
    if bound.op == "sym":
        return {bound.value}
    if bound.op == "div":  # the step h of T / h is real
        below = {k for k in _counting_symbols(bound.args[1]) if k != "h" and k[0] != "\\"}
        return _counting_symbols(bound.args[0]) | below
    if bound.op in ("add", "neg", "mul", "pow", "min", "max", "index"):
        return {name for part in bound.args for name in _counting_symbols(part)}
    is_of_one_symbol = all(part.op == "sym" for part in bound.args)
    counting = set(bound.free & _COUNTING_LETTERS)
    # Beside a real symbol, as in L / epsilon, a capital is more likely a constant.
    likely = counting if counting == bound.free else {k for k in counting if k.islower()}
    return set() if is_of_one_symbol else likely


def _slots(node: Term) -> Iterator[tuple[object, str]]:
    """The places in a node where a plain letter serves as an index."""
    if node.op == "index":
        for position, subscript in enumerate(node.args[1:]):
            if subscript.op == "sym":
                yield (base_name(node), position), subscript.value
    elif node.op == "indicator" and node.args[0].ops == {"eq", "sym"}:
        yield from ((node, side.value) for side in node.args[0].args)
