"""Which names are vectors and matrices, and terms rewritten for those shapes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from ...core import ZERO, Term, apply
from ...core.scenario import NULL, POINT, OutOfScope, at, gradient, rank_of
from ...core.tree import base_name
from .. import conventions

_ALIKE = ("add", "neg", "eq", "define")
_THROUGH = ("div", "sum", "expect", "sign")


class Shapes:
    """A function's name has the rank of its argument."""

    def __init__(self, declared: dict[str, int]) -> None:
        self.ranks = dict(declared)
        self.is_guessing = False
        """Whether the last factor of a product may be taken for its vector."""

    def infer(self, terms: Iterable[Term]) -> None:
        nodes = [node for term in terms for node in term.walk()]
        for is_guessing in (False, True):
            count = -1
            while count < len(self.ranks):
                count = len(self.ranks)
                self.is_guessing = is_guessing
                for node in nodes:
                    self._learn(node)

    def is_vector(self, term: Term) -> bool:
        op, args = term.op, term.args
        if op in ("sym", "index"):
            return self.ranks.get(str(base_name(term))) == 1
        if op in ("slope", "argmin", "sample", "subgradient"):
            order = term.value if op == "slope" else 1
            return order == 1 and self.is_vector(args[op in ("slope", "argmin")])
        if op == "mul":
            rows = [
                a for a in args if a.op in ("transpose", "marked") and self.is_vector(a.args[0])
            ]
            return sum(map(self.is_vector, args)) - len(rows) == 1
        if op in _ALIKE:
            return any(map(self.is_vector, args))
        return op in _THROUGH and self.is_vector(args[0])

    def _want(self, term: Term) -> None:
        """The term is a vector."""
        op, args = term.op, term.args
        if op in ("sym", "index"):
            self.ranks.setdefault(str(base_name(term)), 1)
        elif op in ("slope", "argmin"):
            self._want(args[1])
        elif op in _ALIKE:
            for part in args:
                self._want(part)
        elif op in (*_THROUGH, "sample", "subgradient"):
            self._want(args[0])
        elif op == "mul" and self.is_guessing and not any(map(self.is_vector, args)):
            self._want(args[-1])

    def _learn(self, node: Term) -> None:
        op, args = node.op, node.args
        if op in ("inner", "norm", "transpose") or (op in _ALIKE and self.is_vector(node)):
            for part in args:
                self._want(part)
        elif op == "mul":
            for k, part in enumerate(args[:-1]):
                if part.op == "transpose" or (part.op == "marked" and self.is_vector(part.args[0])):
                    middle = args[k + 1]
                    if args[k + 2 :] and middle.op == "sym" and middle.value in conventions.CAPITAL:
                        self.ranks.setdefault(middle.value, 2)
                    self._want(args[-1])
        elif op in ("call", "subgradient") and args[0] != POINT:
            self._tie(node.value[0], args[0])
        elif op == "slope":
            for call in args[0].walk():
                if call.op == "call" and POINT.value in call.args[0].free:
                    self._tie(call.value[0], args[1])
            if any(a.op in ("norm", "inner") for a in args[0].walk()):
                self._want(args[1])
        elif op == "member" and args[1].op == "region":
            self._tie(args[1].value, args[0])
        elif op in ("argmin", "inf", "everywhere") and args[2].op == "region":
            self._tie(args[2].value, args[1])

    def _tie(self, name: str, argument: Term) -> None:
        if self.is_vector(argument):
            self.ranks.setdefault(name, 1)
        elif self.ranks.get(name):
            self._want(argument)

    def typed(self, term: Term, point: int = 0) -> Term:
        """Raises `OutOfScope` if the shapes do not fit. `point` is the rank of `POINT`."""
        self.ranks[POINT.value] = point
        return self._typed(term)

    def rank(self, term: Term) -> int:
        return rank_of(term, self.ranks)

    def _typed(self, term: Term) -> Term:
        op = term.op
        if op == "slope":
            return self._slope(term)
        if op == "mul":
            return self._product(list(term.args), term.value)
        args = [self._typed(part) for part in term.args]
        ranks = [self.rank(part) for part in args]
        if op == "marked":
            op = "transpose" if ranks[0] else "pow"
            args = args[:1] if ranks[0] else args
        if op in ("add", "eq", "define"):
            if max(ranks) == 1:
                args = [NULL if part == ZERO else part for part in args]
            fits = len({self.rank(part) for part in args if part != ZERO}) <= 1
        elif op == "outer":
            if ranks == [1, 1]:
                return apply("matmul", args[0], apply("transpose", args[1]))
            op, fits = "mul", not any(ranks)
        elif op in ("inner", "norm"):
            if not any(ranks):
                return apply("mul" if op == "inner" else "abs", *args)
            fits = set(ranks) == {1}
        elif op in ("transpose", "trace"):
            if not ranks[0]:
                return args[0]
            fits = ranks[0] == 2
        elif op in ("call", "subgradient"):
            fits = ranks[0] == self.ranks.get(term.value[0], 0)
        elif op in ("inf", "argmin", "everywhere"):
            fits = not ranks[0] and not (ranks[1] and args[2].op == "interval")
        elif op == "member":
            fits = ranks[0] == self.ranks.get(args[1].value, 0)
        elif op in ("div", "sum"):
            fits = not any(ranks[1:])
        else:
            fits = op in ("neg", "sign", "expect", "index", "independent", "besides") or not any(
                ranks
            )
        if not fits:
            raise OutOfScope("numbers, vectors and matrices do not fit together here")
        return Term(op, tuple(args), term.value if op == term.op else None)

    def _slope(self, term: Term) -> Term:
        point, outer = self._typed(term.args[1]), self.ranks.get(POINT.value, 0)
        rank = self.rank(point)
        body = self.typed(term.args[0], rank)
        self.ranks[POINT.value] = outer
        if body.op == "call" and body.args[0] == POINT and term.value <= 2:
            return Term("call", (point, *body.args[1:]), (body.value[0], term.value))
        if term.value > 1:
            raise OutOfScope("this Hessian is not known")
        return at(gradient(body, POINT, not rank), point)

    def _product(self, factors: list[Term], sign: str | None) -> Term:
        """The numbers first, then one vector or matrix at most."""
        numbers: list[Term] = []
        chain: list[Term] = []
        row: Term | None = None
        for factor in _flat(factors):
            inside = self._typed(factor.args[0]) if factor.op in ("transpose", "marked") else None
            if inside is not None and self.rank(inside) == 1:
                if chain and self.rank(chain[-1]) == 1:
                    chain.append(apply("transpose", inside))
                elif row or chain:
                    raise OutOfScope("this product of vectors and matrices is not read")
                else:
                    row = inside
                continue
            part = self._typed(factor)
            rank = self.rank(part)
            if rank == 1 and sign and chain and self.rank(chain[-1]) == 1:
                row = chain.pop()
            if rank and chain and self.rank(chain[-1]) == 1:
                raise OutOfScope("two vectors are multiplied")
            (chain if rank else numbers).append(part)
            if rank == 1 and row:
                numbers.append(apply("inner", row, _chained(chain)))
                row, chain = None, []
        if row:
            raise OutOfScope("a row vector stands alone")
        parts = [*numbers, *([_chained(chain)] if chain else [])]
        return parts[0] if len(parts) == 1 else apply("mul", *parts)


def _flat(factors: list[Term]) -> list[Term]:
    return [b for a in factors for b in (_flat(list(a.args)) if _is_plain_product(a) else [a])]


def _is_plain_product(term: Term) -> bool:
    return term.op == "mul" and not term.value


def _chained(arrays: list[Term]) -> Term:
    return reduce(lambda right, left: apply("matmul", left, right), reversed(arrays))
