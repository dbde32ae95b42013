"""Derivatives in the parameters of a density.

A vector of parameters enters through two directions: a gradient is the derivative along the
first, its transpose that along the second, and a Hessian the mixed one. An equation between
vectors or matrices holds if it does for every pair of directions. The node `along` is a derivative
that the usual reader leaves alone, since it cannot see that a density has parameters.
"""

from __future__ import annotations

from ...core import Term, sym
from .._wording import (
    APPLIED,
    Wording,
    called,
    has_loose_product,
    head_of,
    mapped,
    name_of,
    require,
)
from .sequences import stem_of


class Parameters:
    def __init__(self, wording: Wording, stems: set[str]) -> None:
        self._stems = stems
        trees = (wording.goal, *wording.conditions)
        require(not any(tree.has("gradient", "slope") for tree in trees))
        moving = [n.args[1] for tree in trees for n in tree.walk() if n.op == "diff"]
        require(all(letter.op == "sym" for letter in moving))
        names = {letter.value for letter in moving}
        wording.expand_definitions(
            lambda c: (
                (head := head_of(c.args[0])).op == "sub"
                and stem_of(head) not in stems
                and not names.isdisjoint(head.free)
            )
        )
        spaces = wording.take(
            lambda c: c.op == "in" and c.args[1].op == "reals" and c.args[0].value in names
        )
        self._vectors = {c.args[0].value for c in spaces if c.args[1].args}
        has_matrix = any(n.op == "hessian" or _is_transposed(n) for t in trees for n in t.walk())
        self._vectors |= names if has_matrix else set()
        self.directions = {
            name: (name, _second(name).value) if has_matrix else (name,) for name in sorted(names)
        }
        if self._vectors:
            require(wording.goal.op == "eq")
            require(not any(tree.has("norm", "inner", "trace", "det", "bars") for tree in trees))

    def labelled(self, call: Term) -> Term:
        r"""`p(x \mid \theta)` and `p(x; \theta)` as `p_\theta(x)`."""
        last = call.args[-1]
        if call.op != "application" or last.value not in self.directions or call.args[0].args:
            return call
        head = Term("sub", (call.args[0], last), (last.value, True))
        if set(call.value[:-1]) <= {","}:
            return called(head, *call.args[1:-1])
        return Term("application", (head, *call.args[1:-1]), call.value[:-1])

    def _is_parameter(self, head: Term) -> bool:
        """Whether it names an arbitrary function with the parameter below it, such as an energy."""
        return len(head.args) == 2 and head.args[1].value in self.directions

    def applied(self, tree: Term) -> Term:
        return mapped(tree, self._rule) if self.directions else tree

    def _rule(self, node: Term) -> Term | None:
        if node.op in APPLIED and stem_of(node.args[0]) in self._stems:
            call = self.labelled(node)
            require(all(part.free.isdisjoint(self.directions) for part in call.args[1:]))
            return call
        if node.op == "apply" and node.args[0].op == "sub" and self._is_parameter(node.args[0]):
            require(not any(node.value) and all(part.op == "sym" for part in node.args[1:]))
            return Term("lookup", node.args[1:], name_of(node.args[0]))
        if node.op == "sub":  # only a density is known to depend on its subscript
            require(stem_of(node) in self._stems or node.free.isdisjoint(self.directions))
            return node
        if node.op in APPLIED and name_of(node.args[0]) and not self._vectors.isdisjoint(node.free):
            require(len(node.args) == 2 and node.args[1].op == "sym")
            return node  # a defined function of the parameter, such as a loss
        if node.op == "hessian":
            inner, letter = node.args[0].args
            return Term("along", (self.applied(inner), _second(letter.value)))
        if node.op == "mul":  # a transposed gradient on the left would make an inner product
            turned = [k for k, part in enumerate(node.args) if _has_transpose(part)]
            require(all(not any(p.has("diff") for p in node.args[k + 1 :]) for k in turned))
            require(not self._vectors or sum(p.has("diff") for p in node.args) <= 1 + len(turned))
        if node.op == "pow":
            require(not (self._vectors and node.has("diff")))
        if _is_transposed(node):
            require(node.args[0].op == "diff")
            body, letter = node.args[0].args
            return Term("along", (self.applied(body), _second(letter.value)))
        if node.op == "diff" and has_loose_product(node):
            first, *rest = node.args[0].args  # the gradient of a logarithm ends with it
            moving = [part for part in rest if not part.free.isdisjoint(self.directions)]
            require(first.op == "log" or not moving)
            return self.applied(Term("mul", (node.with_args((first, node.args[1])), *rest)))
        if node.op == "diff":
            body, letter = node.args
            if _has_transpose(body) and not any(part.op == "diff" for part in body.walk()):
                plain = mapped(body, lambda n: n.args[0] if _is_transposed(n) else None)
                return Term("along", (self.applied(plain), _second(letter.value)))
            return Term("along", (self.applied(body), letter))
        require(not (node.op == "sym" and node.value in self._vectors))
        return None


def _second(name: str) -> Term:
    return sym(rf"\check{{{name}}}")


def _is_transposed(node: Term) -> bool:
    return node.op == "marked" and node.value in (r"\top", "T")


def _has_transpose(tree: Term) -> bool:
    return any(map(_is_transposed, tree.walk()))
