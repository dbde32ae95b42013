"""The closed form of each moment, density and divergence that `translation` marked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core import ONE, PI, ZERO, Term, apply, fresh, num, sym
from ...core.records import record
from . import moments
from .forms import Arrays, NoClosedForm, bare
from .model import Model, Source


@record
class Normal:
    mean: Term
    covariance: Term
    size: Term | None
    """None for a number."""
    point: Term | None = None
    """Where its density is taken."""


def answer(reader: Any, node: Term) -> Term:
    if node.value[0] == "refused":
        raise reader.error(node.value[1], node)
    try:
        found: Term = getattr(_Queries(reader), node.value[0])(node)
        return found
    except NoClosedForm as error:
        raise reader.error(str(error), node) from None


class _Queries(Arrays):
    """A node's value is the kind of question, and the letter of the density that it asks."""

    def __init__(self, reader: Any) -> None:
        super().__init__(reader.shapes)
        self.r = reader
        self.stated = next(c.term for c in reader.facts.conditions if c.term.op == "gaussian_model")
        reader.used |= dict.fromkeys(self.stated.value)

    def _source(self, stated: Term) -> Source:
        variables, parents, means, blocks = (
            tuple(map(self.r.elsewhere, t.args)) for t in stated.args
        )
        sizes, count = list(map(self.size, variables)), len(variables)
        if len(means) < count:
            means = tuple(self.times(self._selector(sizes, k), means[0]) for k in range(count))
        if len(blocks) < count**2:
            picks = [self._selector(sizes, k) for k in range(count)]
            blocks = tuple(self.times(a, blocks[0], self.flipped(b)) for a in picks for b in picks)
        blocks = tuple(self.covariance(s, sizes[k // count]) for k, s in enumerate(blocks))
        return Source(variables, parents, means, blocks)

    def _selector(self, sizes: list[Term | None], k: int) -> Term:
        """The matrix that takes the k-th variable out of them all."""

        def ones(size: Term | None) -> Term:
            return apply("ones", size) if size else ONE

        zeros = (apply("mul", ZERO, ones(sizes[k]), self.flipped(ones(size))) for size in sizes)
        blocks = (self.unit(sizes[k]) if j == k else zero for j, zero in enumerate(zeros))
        return apply("matrix", *blocks, value=(1, len(sizes)))

    def _model(self, letter: str | None, targets: Sequence[Term], given: Sequence[Term]) -> Model:
        r = self.r
        laws = [s for s in self.stated.args if s.op == "source"]
        letters = {s.value for s in laws if s.value and not s.value.startswith("#")}
        if letter is None and len(letters) > 1:
            raise NoClosedForm(f"say which of {', '.join(sorted(letters))} this refers to")
        letter = letter or next(iter(letters), None)
        own = [s for s in laws if s.value == letter]
        covered = {v for s in own for v in s.args[0].args}
        if not (letter or "").startswith("#"):
            own += [s for s in laws if not s.value and covered.isdisjoint(s.args[0].args)]
        groups = [g for g in self.stated.args if g.op == "group"]
        independent = [tuple(map(r.elsewhere, group.args)) for group in groups]
        pairs = (g.args if g.op == "eq" else (g, g) for g in given)
        values = {r.elsewhere(variable): r.value(value) for variable, value in pairs}
        if apply("add", *targets, *values).free & r.facts.random:
            raise NoClosedForm("not all of these variables are normal")
        return Model(r, list(map(self._source, own)), independent, targets, values)

    def moment(self, node: Term) -> Term:
        op, letter = node.value[2], node.value[1]
        bodies = [self.r.value(body) for body in node.args[0].args]
        model = self._model(letter, bodies, node.args[1].args)
        if op == "expect":
            return model.at_values(moments.expectation(model, model.law, bodies[0]))
        forms = [model.affine(body) for body in bodies]
        return model.at_values(model.law.covariance(forms[0], forms[-1]))

    def _laws(self, node: Term) -> list[Normal]:
        """Of each variable given the earlier ones: their densities multiply to the joint one."""
        if node.value[0] == "law":
            mean, covariance, *point = self.r.values(node)
            size = self.size(self.plus(*point, mean)) or self.size(covariance)
            return [Normal(mean, self.covariance(covariance, size), size, *point)]
        variables, given, points = (part.args for part in node.args)
        found = []
        for k, (variable, point) in enumerate(zip(variables, points, strict=True)):
            earlier = [apply("eq", *pair) for pair in zip(variables[:k], points, strict=False)]
            target = self.r.elsewhere(variable)
            model = self._model(node.value[1], [target], [*given, *earlier])
            form = model.affine(target)
            if not form.parts:
                raise NoClosedForm("this has no law, or is known from what is given")
            law = model.law.mean(form), model.law.covariance(form, form)
            mean, covariance = map(model.at_values, law)
            found.append(Normal(mean, covariance, self.size(target), self.r.value(point)))
        return found

    def _pair(self, node: Term) -> tuple[Normal, Normal]:
        laws = [law for part in node.args for law in self._laws(part)]
        if len(laws) != len(node.args):
            raise NoClosedForm("compare the laws of one variable at a time")
        sizes = [law.size for law in laws if law.size and not law.size.has("unknown")]
        size = next(iter(sizes), laws[0].size)
        if size and size.has("unknown"):
            raise NoClosedForm("the size of these vectors is not given")
        p, *q = (Normal(n.mean, self.covariance(n.covariance, size), size, n.point) for n in laws)
        for part, law in zip(node.args, (p, *q), strict=True):
            is_open = law.covariance.free - (size.free if size else set())
            if part.value[0] == "law" and node.value[0] != "same" and is_open:
                self.r.implied.append(apply("succ" if size else "gt", bare(law.covariance), ZERO))
        return p, (q or [p])[0]

    def law(self, node: Term) -> Term:
        if len(node.args) < 3:
            raise NoClosedForm(r"a law cannot stand here; its density is \mathcal{N}(x; m, v)")
        return self.marginal(node)

    def marginal(self, node: Term) -> Term:
        laws = self._laws(node)
        return self.times(*(self.density(n.point or ZERO, n.mean, n.covariance) for n in laws))

    def _log_volume(self, law: Normal) -> Term:
        return apply("log", self.of_matrix("det", law.covariance))

    def _entropy(self, law: Normal) -> Term:
        return ((law.size or ONE) * (1 + apply("log", 2 * PI)) + self._log_volume(law)) / 2

    def entropy(self, node: Term) -> Term:
        if node.args[0].value[0] == "marginal" and len(node.args) == 1:
            return self.plus(*map(self._entropy, self._laws(node.args[0])))
        p, q = self._pair(node)
        return self._entropy(p) + self._divergence(p, q) if node.args[1:] else self._entropy(p)

    def _divergence(self, p: Normal, q: Normal) -> Term:
        gap, precision = self.minus(p.mean, q.mean), self.inverse(q.covariance)
        ratio = self.of_matrix("trace", self.times(precision, p.covariance))
        distance = self.times(self.flipped(gap), precision, gap)
        logs = self._log_volume(q) - self._log_volume(p)
        return self.plus(ratio, distance, -(p.size or ONE), logs) / 2

    def kl(self, node: Term) -> Term:
        return self._divergence(*self._pair(node))

    def mutual(self, node: Term) -> Term:
        before, after = ([self._log_volume(n) for n in self._laws(part)] for part in node.args)
        return (self.plus(*before) - self.plus(*after)) / 2

    def wasserstein(self, node: Term) -> Term:
        """The square of the distance of order 2."""
        p, q = self._pair(node)
        half, gap = num(1) / 2, self.minus(p.mean, q.mean)
        overlap = apply("mul", p.covariance**half, q.covariance, p.covariance**half) ** half
        spread = self.of_matrix("trace", p.covariance + q.covariance - 2 * overlap)
        return self.plus(self.times(self.flipped(gap), gap), spread)

    def same(self, node: Term) -> Term:
        """Two normal laws are equal if u^T mean + u^T covariance v is, for all u and v."""
        p, q = self._pair(node)
        if None not in (p.point, q.point) and p.point != q.point:
            return apply("eq", *map(self.marginal, node.args))
        everything = apply("add", p.mean, q.mean, p.covariance, q.covariance, *self.stated.args)
        u, v = (sym(fresh(name, everything.free | self.r.facts.mentioned)) for name in "uv")
        if p.size:
            for probe in (u, v):
                self.r.shapes.declare(probe.value, (p.size,))
                self.r.implied.append(apply("in", probe, apply("reals", p.size)))

        def probed(law: Normal) -> Term:
            moved = self.plus(law.mean, self.times(law.covariance, v))
            return self.times(self.flipped(u), moved) if p.size else moved

        return apply("eq", probed(p), probed(q))

    def integral(self, node: Term) -> Term:
        parts: tuple[Term, ...] = self.r.values(node)
        body, *variables = parts
        for x in variables:
            if x.op not in ("sym", "index"):
                raise NoClosedForm("an integral must run over a variable")
            body = moments.integral(self.r.shapes, body, x)
        return body
