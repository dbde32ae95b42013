"""Einstein sums and vector calculus, written out component by component."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from itertools import product as choices

from ...core import ONE, Term, apply, num, sym
from ...core.translation import Case, Translation
from ...kernel import build
from .._wording import (
    APPLIED,
    Wording,
    called,
    has_loose_product,
    head_of,
    name_of,
    product,
    require,
    signature_of,
    total,
    whole,
)

Value = Term | list[Term]
"""A number, or the components of a vector."""
Indices = Mapping[str, int]
_SIZES = (2, 3, 1)
_MOST_CASES = 81
_ZERO = num(0)


def translate(wording: Wording) -> list[Translation]:
    require(wording.goal.op == "eq")
    is_summed = bool(
        wording.said(
            "einstein|repeated|summation", "convention indices index summed over notation used"
        )
    )
    wording.said("laplacian", "denotes operator")
    is_defined = {
        c.args[0].args[0] for c in wording.conditions if c.op == "define" and c.args[0].args
    }
    kinds = _Kinds(wording)
    is_calculus = wording.goal.has("divergence") or any(
        n.op == "prefix" for n in wording.goal.walk()
    )
    require(is_summed or kinds.alternating or (is_calculus and kinds.fields))
    require(is_defined or not wording.goal.has("expect"))
    nodes = list(wording.goal.walk())
    operators = (n for n in nodes if n.op in ("diff", "gradient", "divergence", "prefix"))
    require(not any(map(has_loose_product, operators)))
    require(not is_summed or all(n.args[1].op != "sym" for n in nodes if n.op == "pow"))
    has_square = any(n.op == "gradient" and n.value == 2 for n in nodes)  # it may be a Hessian
    require(
        not (
            has_square
            and (
                wording.goal.has("marked", "inner", "trace") or kinds.arrays.keys() - {kinds.point}
            )
        )
    )
    wording.expand_definitions()
    has_cross = any(_is_cross(n) or n.value == r"\nabla \times" for n in wording.goal.walk())
    sizes = kinds.sizes or ({num(3)} if kinds.alternating or has_cross or is_summed else set())
    require(len(sizes) <= 1)
    require(
        kinds.sizes or not any(n.op == "sym" and n.value in "ndND" for n in _values(wording.goal))
    )
    size = next(iter(sizes), sym("#"))
    kept = wording.without({*kinds.fields, *kinds.arrays, *kinds.ranged, size.value})
    require(size.op == "sym" or 0 < whole(size) <= 4)
    cases = tuple(
        case
        for count in (_SIZES if size.op == "sym" else (whole(size),))
        for case in _Components(kinds, size, count, is_summed).cases(wording.goal)
    )
    require(len(cases) <= _MOST_CASES)
    provisos: tuple[str, ...] = (r"\text{the fields are smooth}",) if kinds.fields else ()
    provisos += (r"\text{there are three dimensions}",) if sizes and not kinds.sizes else ()
    return [Translation("components", kept, cases * (size.op == "num"), cases, provisos=provisos)]


def _values(tree: Term) -> Iterator[Term]:
    """Every node outside subscripts."""
    yield tree
    for part in () if tree.op == "sub" else tree.args[:1] if tree.op == "diff" else tree.args:
        yield from _values(part)


def _is_cross(node: Term) -> bool:
    return node.op == "mul" and any(sign == r"\times" for _, sign in node.value or ())


class _Kinds:
    """What each name is."""

    def __init__(self, wording: Wording) -> None:
        self.alternating = {
            name_of(head_of(_base(s))) for s in wording.subjects("levi|civita", "symbol tensor")
        }
        wording.said("kronecker", "delta symbol")
        self.fields: dict[str | None, int] = {}
        self.arrays: dict[str | None, int] = {}
        self.sizes: set[Term] = set()
        self.ranged: set[str | None] = set()
        self.symmetries: dict[str | None, int] = {}
        for cue, sign in (("anti-?symmetric|skew", -1), ("symmetric", 1)):
            for subject in wording.subjects(cue, "symmetric tensor matrix"):
                self.symmetries[name_of(_base(subject))] = sign
        for cue, rank in (("vector field", 1), ("scalar field|scalar function", 0)):
            found = wording.subjects(cue, "smooth twice differentiable continuously")
            self.fields |= {name_of(head_of(subject)): rank for subject in found}
        self.arrays |= {name_of(v): 1 for v in wording.subjects("vector", "constant")}
        for condition in wording.take(signature_of):
            name, domain, values = signature_of(condition) or (condition,) * 3
            require(domain.op == "pow" and (values.op == "space" or values == domain))
            self.sizes.add(domain.args[1])
            self.fields[name_of(name)] = int(values == domain)
        wording.said("smooth|differentiable", "twice continuously function")
        for condition in wording.take(
            lambda c: c.op == "in" and c.args[1].op == "reals" and c.args[1].args
        ):
            self.sizes.update(condition.args[1].args)
            self.arrays[name_of(condition.args[0])] = len(condition.args[1].args)
        for condition in wording.take(lambda c: c.op == "in" and c.args[1].op in ("set", "range")):
            where = condition.args[1]
            last = where.args[-1]
            listed = tuple(map(num, range(1, len(where.args) + 1)))
            require(where.args[0] == ONE and (where.op == "range" or where.args == listed))
            self.sizes.add(last)
            self.ranged.add(name_of(condition.args[0]))
        calls = [
            n for n in wording.goal.walk() if n.op == "apply" and n.args[0].value in self.fields
        ]
        calls += [
            c.args[0] for c in wording.conditions if c.op == "define" and c.args[0].op == "apply"
        ]
        points = {name_of(call.args[1]) for call in calls}
        require(len(points) <= 1 and None not in points)
        self.point = next(iter(points), None) or "x"
        self.arrays.setdefault(self.point, 1)
        self.has_time = any(n.op == "diff" and n.args[1] == sym("t") for n in wording.goal.walk())


def _base(tree: Term) -> Term:
    return tree.args[0] if tree.op == "sub" else tree


class _Components:
    def __init__(self, kinds: _Kinds, size: Term, count: int, is_summed: bool) -> None:
        self.kinds, self.size, self.count, self.is_summed = kinds, size, count, is_summed
        self.axes = range(1, count + 1)
        self.coordinates = [sym(f"{kinds.point}_{{{k}}}") for k in self.axes]

    def cases(self, goal: Term) -> Iterator[Case]:
        free = sorted({k for side in goal.args for k in self._free(side)})
        require(len(free) <= 6)
        seen: set[Term] = set()
        for numbers in choices(self.axes, repeat=len(free)):
            indices = dict(zip(free, numbers, strict=True))
            left, right = (self.value(side, indices) for side in goal.args)
            if isinstance(left, list) != isinstance(right, list):
                require(_ZERO in (left, right))
            pairs = zip(
                *(s if isinstance(s, list) else [s] * self.count for s in (left, right)),
                strict=True,
            )
            for k, pair in enumerate(pairs, 1):
                equation = Term("eq", pair)
                if equation not in seen and (pair[0] != pair[1] or not seen):
                    seen.add(equation)
                    at = {"dimension": self.count, **indices}
                    at |= {"component": k} if isinstance(left, list) else {}
                    yield Case(equation, at=tuple((name, str(v)) for name, v in at.items()))

    def _own(self, node: Term) -> list[str]:
        """The index letters that the node itself carries."""
        if node.op == "diff":
            below = node.args[1]
            parts = below.args[1:] if below.op == "sub" else (below,) * (below != sym("t"))
        else:
            parts = node.args[1:] if node.op == "sub" else ()
        require(all(part.op in ("sym", "num") for part in parts))
        return [part.value for part in parts if part.op == "sym" and part.value != self.kinds.point]

    def _counts(self, node: Term) -> Counter[str]:
        if node.op == "add":
            return Counter({k for part in node.args for k in self._free(part)})
        if node.op == "sum":
            return Counter(set(self._free(node.args[0])) - node.args[1].free)
        parts = node.args[:1] if node.op in ("sub", "diff") else node.args
        found = Counter(self._own(node))
        for part in parts:
            found.update(self._free(part))
        require(not (self.is_summed and node.op == "pow" and found))
        return found

    def _free(self, node: Term) -> list[str]:
        counts = self._counts(node)
        require(not self.is_summed or max(counts.values(), default=0) <= 2)
        return [k for k, count in counts.items() if count == 1 or not self.is_summed]

    def value(self, node: Term, indices: Indices) -> Value:
        repeated = [k for k, count in self._counts(node).items() if count == 2 and self.is_summed]
        repeated = [k for k in repeated if k not in indices]
        if not repeated:
            return self._once(node, indices)
        runs = choices(self.axes, repeat=len(repeated))
        return self._added(
            [self._once(node, {**indices, **dict(zip(repeated, run, strict=True))}) for run in runs]
        )

    def _added(self, parts: list[Value]) -> Value:
        vectors = [part for part in parts if isinstance(part, list)]
        if not vectors:
            return build.add(part for part in parts if isinstance(part, Term))
        require(len(vectors) == len(parts))
        return [total(column) for column in zip(*vectors, strict=True)]

    def number(self, node: Term, indices: Indices) -> Term:
        found = self.value(node, indices)
        require(isinstance(found, Term))
        return found if isinstance(found, Term) else _ZERO

    def vector(self, node: Term, indices: Indices) -> list[Term]:
        found = self.value(node, indices)
        require(isinstance(found, list))
        return found if isinstance(found, list) else []

    def _slope(self, value: Value, variable: Term) -> Value:
        if isinstance(value, list):
            return [Term("diff", (part, variable)) for part in value]
        return Term("diff", (value, variable))

    def _entry(self, name: str, numbers: list[int], is_field: bool) -> Term:
        sign = self.kinds.symmetries.get(name)
        if sign and len(numbers) == 2 and numbers[0] >= numbers[1]:
            if numbers[0] > numbers[1]:
                return product([num(sign), self._entry(name, numbers[::-1], is_field)])
            if sign < 0:
                return _ZERO
        entry = sym(f"{name}_{{{''.join(map(str, numbers))}}}" if numbers else name)
        time = [sym("t")] * self.kinds.has_time
        return called(entry, *self.coordinates, *time) if is_field else entry

    def _once(self, node: Term, indices: Indices) -> Value:
        op, args, kinds = node.op, node.args, self.kinds
        name = name_of(head_of(node)) if op != "sub" else None
        if node == self.size:
            return num(self.count)
        if name in kinds.fields or (op == "sym" and name in kinds.arrays):
            require(
                op == "sym" or (args[1].value == kinds.point and len(args) <= 2 + kinds.has_time)
            )
            rank = kinds.fields.get(name, kinds.arrays.get(name, 0))
            require(rank < 2)
            entries = [self._entry(name or "", [k] * rank, name in kinds.fields) for k in self.axes]
            return entries if rank else entries[0]
        if op == "sub":
            return self._subscripted(node, indices)
        if op in ("add", "neg"):
            parts = [self.value(part, indices) for part in args]
            return self._added(parts) if op == "add" else _times(num(-1), parts[0])
        if op == "mul":
            return self._product(node, indices)
        if op == "div":
            return _times(1 / self.number(args[1], indices), self.value(args[0], indices))
        if op == "sum":
            require(
                args[2].op == "unknown"
                or (args[2] == ONE and args[3] in (self.size, num(self.count)))
            )
            return self._added(
                [self.value(args[0], {**indices, args[1].value: k}) for k in self.axes]
            )
        if op in ("norm", "bars", "inner"):
            require(node.value in (None, "2") and len(args) == 1 + (op == "inner"))
            if op == "bars" and isinstance(inner := self.value(args[0], indices), Term):
                return apply("abs", inner)
            square = _dot(self.vector(args[0], indices), self.vector(args[-1], indices))
            return square if op == "inner" else apply("sqrt", square)
        if op == "pow" and args[0].op in ("norm", "bars") and args[1] == num(2):
            root = self.number(args[0], indices)
            return root.args[0] if root.op == "sqrt" else root**2
        if op in ("gradient", "divergence", "prefix", "diff"):
            return self._derivative(node, indices)
        require(
            op not in (*APPLIED, "marked", "integral", "ranged", "tuple") and name not in indices
        )
        return node.with_args(tuple(self.number(part, indices) for part in args))

    def _subscripted(self, node: Term, indices: Indices) -> Term:
        base, kinds = node.args[0], self.kinds
        numbers = [whole(part, indices) for part in node.args[1:]]
        require(all(k in self.axes for k in numbers))
        if base.value in kinds.alternating:
            require(len(numbers) == self.count)
            steps = [(b > a) - (b < a) for a, b in combinations(numbers, 2)]
            return build.mul(map(num, steps))
        if base.value == r"\delta" and len(numbers) == 2:
            return num(int(numbers[0] == numbers[1]))
        if base.op != "sym":
            require(len(numbers) == 1)
            return self.vector(base, indices)[numbers[0] - 1]
        require(base.value not in (r"\epsilon", r"\varepsilon", r"\sigma", r"\gamma"))
        require(
            len(numbers) == kinds.fields.get(base.value, kinds.arrays.get(base.value, len(numbers)))
        )
        is_field = base.value in kinds.fields
        return self._entry(base.value, numbers, is_field)

    def _derivative(self, node: Term, indices: Indices) -> Value:
        body, coordinates = node.args[0], self.coordinates
        known = {*self.kinds.fields, *self.kinds.arrays, *self.kinds.alternating, r"\delta"}
        require(
            all(
                n.args[0].value in known
                for n in body.walk()
                if n.op == "sub" and not n.args[0].args
            )
        )
        require(not body.free.isdisjoint({*self.kinds.fields, self.kinds.point}))
        if node.op == "diff" and node.args[1] == sym("t"):
            return self._slope(self.value(body, indices), sym("t"))
        if node.op == "diff" and node.args[1].value != self.kinds.point:
            below = node.args[1]
            require(below.op == "sym" or below.args[0].value == self.kinds.point)
            axis = whole(below.args[1] if below.args else below, indices)
            return self._slope(self.value(body, indices), coordinates[axis - 1])
        if node.op == "divergence":
            return total(
                Term("diff", pair)
                for pair in zip(self.vector(body, indices), coordinates, strict=True)
            )
        if node.op == "prefix" and node.value == r"\nabla \times":
            require(self.count == 3)
            parts = self.vector(body, indices)
            pairs = [((k + 1) % 3, (k + 2) % 3) for k in range(3)]
            return [
                Term("diff", (parts[j], coordinates[i])) - Term("diff", (parts[i], coordinates[j]))
                for i, j in pairs
            ]
        if node.value in (r"\Delta", 2):  # beside div and curl, a squared nabla is the Laplacian
            value = self.value(body, indices)
            return self._added([self._slope(self._slope(value, x), x) for x in coordinates])
        require(node.op != "prefix")
        return [Term("diff", (self.number(body, indices), x)) for x in coordinates]

    def _product(self, node: Term, indices: Indices) -> Value:
        signs = dict(node.value or ())
        found: Value = ONE
        sign, is_turned = None, False
        for position, part in enumerate(node.args):
            sign = signs.get(position, sign)
            turns = part.op == "marked" and part.value in (r"\top", "T")
            value = self.value(part.args[0] if turns else part, indices)
            if isinstance(found, Term) or isinstance(value, Term):
                found = _times(found, value) if isinstance(found, Term) else _times(value, found)  # type: ignore[arg-type]
            elif sign == r"\times":
                require(self.count == 3 and sum(s == sign for s in signs.values()) == 1)
                found = [
                    found[i] * value[j] - found[j] * value[i] for i, j in ((1, 2), (2, 0), (0, 1))
                ]
            else:
                require(
                    (sign == r"\cdot" or is_turned)
                    and not turns
                    and r"\times" not in signs.values()
                )
                found = _dot(found, value)
            if isinstance(value, list):
                sign, is_turned = None, turns
        require(not is_turned)
        return found


def _times(factor: Term, value: Value) -> Value:
    def times(entry: Term) -> Term:
        return _ZERO if _ZERO in (factor, entry) else build.mul((factor, entry))

    return [times(entry) for entry in value] if isinstance(value, list) else times(value)


def _dot(first: list[Term], second: list[Term]) -> Term:
    return total(a * b for a, b in zip(first, second, strict=True))
