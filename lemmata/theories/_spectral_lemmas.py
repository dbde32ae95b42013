"""Standard facts on spectra, by which a claim becomes one on numbers and plain matrices.

Each eigenvalue or norm becomes a new symbol, with the inequalities that tie it to the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from ..core import ONE, ZERO, Term, apply, rewrite, sym
from .gaussian.forms import factors_of

Shape = Callable[[Term], tuple[Term, Term] | None]
_TOP, _BOTTOM = "largest_eigenvalue", "smallest_eigenvalue"
_NORM, _LEAST = "largest_singular_value", "smallest_singular_value"
_NUMBERS = (_TOP, _BOTTOM, _NORM, _LEAST, "nuclear_norm", "spectral_radius", "rank")


def _is_inverse(term: Term) -> bool:
    return term.op == "pow" and term.args[1] == -ONE


def _length(vector: Term) -> Term:
    return apply("norm", vector, value="2")


def _constant(term: Term) -> float | None:
    if term.op == "div" and term.ops == {"div", "num"} and term.args[1].value:
        return float(term.args[0].value / term.args[1].value)
    return float(term.value) if term.op == "num" else None


class Lemmas:
    """`holds` says whether the kernel proves a condition from the assumptions."""

    def __init__(self, conditions: Sequence[Term], shape: Shape, holds: Callable[[Term], bool]):
        self.conditions, self.shape, self.holds = conditions, shape, holds
        self.symbols: dict[Term, Term] = {}

    def _is_matrix(self, term: Term) -> bool:
        shape = self.shape(term)
        return bool(shape and ONE not in shape)

    def _is_square(self, term: Term) -> bool:
        shape = self.shape(term)
        return bool(shape and shape[0] == shape[1] and not shape[0].has("unknown"))

    def _is_symmetric(self, a: Term) -> bool:
        return self._is_square(a) and self.holds(apply("eq", a, apply("transpose", a)))

    def _is_definite(self, a: Term, orders: tuple[str, ...] = ("succ",)) -> bool:
        if a.op == "add" and (parts := [p for p in a.args if p.op != "identity"]) != list(a.args):
            return all(self._is_definite(p, ("succ", "succeq")) for p in parts)
        return any(apply(order, a, ZERO) in self.conditions for order in orders)

    def _affine(self, term: Term) -> tuple[Term, Term, Term] | None:
        """The a, b and A of aI + bA, if that is more than A."""
        shifts, scaled = [], []
        for part in term.args if term.op == "add" else (term,):
            factors = [-ONE, *factors_of(part.args[0])] if part.op == "neg" else factors_of(part)
            arrays = [f for f in factors if self.shape(f)]
            number = apply("mul", ONE, *(f for f in factors if not self.shape(f)))
            if len(arrays) == 1 and arrays[0].op == "identity":
                shifts.append(number)
            elif arrays:
                scaled.append((number, arrays[0] if len(arrays) == 1 else apply("mul", *arrays)))
            else:
                return None
        if len(scaled) != 1 or scaled[0][1] == term or not self._is_square(scaled[0][1]):
            return None
        return apply("add", ZERO, *shifts), *scaled[0]

    def _gram_root(self, term: Term) -> Term | None:
        """The A of A^T A or A A^T."""
        for a, b in permutations(term.args) if term.op == "mul" and len(term.args) == 2 else ():
            if a == apply("transpose", b) and self._is_matrix(b):
                return b
        return None

    def _of(self, op: str, a: Term) -> Term:
        """The number, in terms of those of simpler matrices."""
        if a.op == "transpose":
            return self._of(op, a.args[0])
        if op in (_TOP, _BOTTOM):
            root = self._gram_root(a)
            if root and (op == _TOP or self._is_square(root)):
                return self._of(_NORM if op == _TOP else _LEAST, root) ** 2
            if _is_inverse(a) and self._is_definite(a.args[0]):
                return 1 / self._of(_BOTTOM if op == _TOP else _TOP, a.args[0])
            if (found := self._affine(a)) and self._is_symmetric(found[2]):
                shift, scale, inner = found
                ends = (scale * self._of(end, inner) for end in (_TOP, _BOTTOM))
                return shift + apply("max" if op == _TOP else "min", *ends)
        elif op in (_NORM, _LEAST) and _is_inverse(a):
            return 1 / self._of(_LEAST if op == _NORM else _NORM, a.args[0])
        elif op in (_NORM, _LEAST) and self._is_definite(a, ("succ", "succeq")):
            return self._of(_TOP if op == _NORM else _BOTTOM, a)
        elif op in (_NORM, "spectral_radius") and self._is_symmetric(a):
            return apply("max", self._of(_TOP, a), -self._of(_BOTTOM, a))
        return self.symbols.setdefault(apply(op, a), sym(f"%spectral{len(self.symbols)}"))

    def _rule(self, node: Term) -> Term:
        op, args = node.op, node.args
        if op == "norm" and node.value == "2" and self._is_matrix(args[0]):
            return self._of(_NORM, args[0])
        if op == "condition_number":
            return self._of(_NORM, args[0]) / self._of(_LEAST, args[0])
        if op in _NUMBERS and self._is_matrix(args[0]):
            return self._of(op, args[0])
        if op in ("trace", "det") and args[0].args and self._is_square(inner := args[0].args[0]):
            if (op, args[0].op) == ("trace", "log") and self._is_definite(inner):
                return apply("log", apply("det", inner))
            if (op, args[0].op) == ("det", "exp"):
                return apply("exp", apply("trace", inner))
        if op == "mul" and [a.op for a in args] == ["kron", "vec"]:
            (b, a), x = args[0].args, args[1].args[0]
            shapes = list(filter(None, map(self.shape, (a, x, b))))
            if len(shapes) == 3 and (shapes[0][1], shapes[2][1]) == shapes[1]:
                return apply("vec", apply("mul", a, x, apply("transpose", b)))
        if op == "eq" and [a.op for a in args] == ["vec", "vec"]:
            return apply("eq", *(a.args[0] for a in args))
        return node

    def rewritten(self, term: Term) -> Term:
        return rewrite(term, self._rule)

    def goal(self, statement: Term) -> Term:
        """A statement that implies this one."""
        if statement.op not in ("succ", "succeq"):
            return self.rewritten(statement)
        if statement.op == "succeq" and self._is_monotone(*statement.args):
            return apply("eq", ZERO, ZERO)
        larger, smaller = map(self.rewritten, statement.args)
        parts = [-a for a in (smaller.args if smaller.op == "add" else (smaller,)) if a != ZERO]
        gap = apply("add", *(larger.args if larger.op == "add" else (larger,)), *parts)
        if not ((found := self._affine(gap)) and self._is_symmetric(found[2])):
            return statement
        return apply("gt" if statement.op == "succ" else "ge", self._of(_BOTTOM, gap), ZERO)

    def _is_monotone(self, larger: Term, smaller: Term) -> bool:
        """By the Löwner-Heinz theorem: powers up to 1, the logarithm, and minus the inverse."""
        if larger.op != smaller.op or not larger.args or larger.args[1:] != smaller.args[1:]:
            return False
        a, b = larger.args[0], smaller.args[0]
        if _is_inverse(larger):
            a, b = b, a
        power = _constant(larger.args[1]) if larger.op == "pow" else None
        is_monotone = larger.op in ("log", "sqrt") or _is_inverse(larger) or 0 < (power or 0) <= 1
        is_ordered = any(apply(order, a, b) in self.conditions for order in ("succ", "succeq"))
        return is_monotone and is_ordered and self._is_definite(b)

    def facts(self, statement: Term) -> list[Term]:
        """What ties the symbols so far to each other, and to the parts of the statement."""
        nodes = list(dict.fromkeys(statement.walk()))
        matrices = list(dict.fromkeys(number.args[0] for number in self.symbols))
        ops = {number.op for number in self.symbols}
        found: list[Term] = []
        for a in matrices:
            vectors = [n.args[-1] for n in nodes if n.op == "mul" and n.args[-2:-1] == (a,)]
            vectors = [v for v in vectors if (shape := self.shape(v)) and shape[1] == ONE]
            if ops & {_TOP, _BOTTOM} and self._is_symmetric(a):
                found += self._of_symmetric(a, vectors, nodes)
            if ops & {_NORM, _LEAST, "nuclear_norm", "spectral_radius"}:
                found += self._of_any(a, vectors, nodes, ops)
        if "nuclear_norm" in ops:
            for a, b in permutations(matrices, 2):
                if self.shape(a) == self.shape(b):
                    product = apply("trace", apply("transpose", a) * b)
                    bound = self._of(_NORM, a) * self._of("nuclear_norm", b)
                    found += [apply("le", product, bound), apply("le", -product, bound)]
        return found

    def _of_symmetric(self, a: Term, vectors: list[Term], nodes: list[Term]) -> Iterator[Term]:
        top, bottom = self._of(_TOP, a), self._of(_BOTTOM, a)
        yield apply("le", bottom, top)
        if self._is_definite(a, ("succ", "succeq")):
            yield apply("gt" if self._is_definite(a) else "ge", bottom, ZERO)
        pairs = [(apply("inner", v, a * v), apply("inner", v, v)) for v in vectors]
        if apply("trace", a) in nodes and (shape := self.shape(a)):
            pairs.append((apply("trace", a), shape[0]))
        for node in nodes:
            factors = node.args[0].args if node.op == "trace" and node.args[0].op == "mul" else ()
            for b in factors if len(factors) == 2 and a in factors else ():
                if b != a and self._is_definite(b, ("succ", "succeq")):
                    pairs.append((node, apply("trace", b)))
        for form, weight in pairs:
            yield from (apply("le", bottom * weight, form), apply("le", form, top * weight))
        if a.op == "add" and all(map(self._is_symmetric, a.args)):  # Weyl
            yield apply("le", top, apply("add", *(self._of(_TOP, part) for part in a.args)))
            yield apply("ge", bottom, apply("add", *(self._of(_BOTTOM, part) for part in a.args)))

    def _of_any(
        self, a: Term, vectors: list[Term], nodes: list[Term], ops: set[str]
    ) -> Iterator[Term]:
        norm, entries = self._of(_NORM, a), apply("norm", a, value="F")
        yield apply("ge", norm, ZERO)
        yield from (apply("le", _length(a * v), norm * _length(v)) for v in vectors)
        if entries in nodes:
            yield apply("le", norm, entries)
        if "nuclear_norm" in ops:
            yield apply("le", entries if entries in nodes else norm, self._of("nuclear_norm", a))
        if "spectral_radius" in ops and self._is_square(a):
            yield apply("le", self._of("spectral_radius", a), norm)
        if _LEAST in ops:
            least = self._of(_LEAST, a)
            yield from (apply("ge", least, ZERO), apply("le", least, norm))
            for v in vectors if self._is_square(a) else ():
                yield apply("le", least * _length(v), _length(a * v))
        if a.op in ("add", "mul") and all(map(self._is_matrix, a.args)):
            parts = (part.args[0] if part.op == "neg" else part for part in a.args)
            yield apply("le", norm, Term(a.op, tuple(self._of(_NORM, part) for part in parts)))
