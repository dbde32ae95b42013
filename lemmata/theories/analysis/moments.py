"""Means of Brownian motion, of linear equations and of stochastic integrals.

Each value of such a process is a function of Wiener integrals, which are jointly normal. So a
polynomial in them, times an exponential, has a closed mean (Isserlis).
"""

from __future__ import annotations

from ...core import ONE, Term, apply, num, sym
from ...core.records import record
from .._wording import (
    Wording,
    affine,
    exponent_of,
    factors_of,
    mapped,
    mentions,
    product,
    require,
    split,
    swapped,
    total,
    whole,
)
from .processes import TIME, Processes

_ZERO = num(0)
_CLOCK = sym(r"\mathrm{clock}")
_MAX_TERMS = 200


@record
class _Wiener:
    """The integral of a function of the clock against a noise, from 0 to the end."""

    noise: str
    integrand: Term
    end: Term
    rate: Term | None = None
    """If the integrand is its value at 0 times exp(rate clock)."""


@record
class _Product:
    weight: Term
    factors: tuple[_Wiener, ...] = ()
    exponent: tuple[tuple[Term, _Wiener], ...] = ()

    def __mul__(self, other: _Product) -> _Product:
        weight = product([self.weight, other.weight])
        return _Product(weight, self.factors + other.factors, self.exponent + other.exponent)


class Moments:
    def __init__(self, processes: Processes, wording: Wording) -> None:
        self._processes, self._names = processes, processes.names
        self._orders = [c for c in wording.conditions if c.op in ("le", "lt", "ge", "gt")]
        self._earlier = {c.args if c.op[0] == "l" else c.args[::-1] for c in self._orders}
        require(not any(c.op in ("sim", "iid", "property") for c in wording.conditions))
        self._times: set[Term] = set()
        self._bound: set[Term] = set()

    def conditions(self) -> tuple[Term, ...]:
        times = [time for time in self._times if time.free.isdisjoint(b.value for b in self._bound)]
        return tuple(apply("ge", time, 0) for time in sorted(times, key=repr) if time.free)

    def evaluated(self, tree: Term) -> Term:
        def rule(node: Term) -> Term | None:
            if node.op in ("expect", "variance", "covariance"):
                require(len(node.args) == node.value)
                first, last = node.args[0], node.args[-1]
                # The mean of a first value alone shows that the author takes it to be random.
                for part in (p for p in node.args if p.op != "given" and not self._is_random(p)):
                    named = part.free & self._names
                    require(part.has("expect") or named <= set(self._processes.starts))
                if first.op == "given":
                    require(node.op == "expect")
                    return self._given(*first.args)
                if node.op == "expect":
                    return self.mean(first)
                return self.mean(first * last) - self.mean(first) * self.mean(last)
            if node.op == "integral" and node.args[1].op == "sym":
                self._bound.add(node.args[1])
            if self._processes.is_value(node):
                return self._known(node)
            return None

        return mapped(tree, rule)

    def _known(self, value: Term) -> Term:
        """A value outside every mean is a free number, if there is only one of its process."""
        name, time = value.args[0].value, value.args[1]
        if time == _ZERO:
            return self._processes.start(name)
        self._seen = getattr(self, "_seen", value)
        require(self._seen == value and time.op == "sym")
        return sym(f"{name}_{{{time.value}}}")

    def _given(self, body: Term, *known: Term) -> Term:
        """The present values restart the equations, which must not depend on the time."""
        processes = self._processes
        require(len(known) == 1 and known[0].op == "sub" and not body.has("integral"))
        now = known[0].args[1]
        values = [
            node for node in body.walk() if processes.is_value(node) and node.args[1] != _ZERO
        ]
        require(len({value.args[0] for value in values}) == 1)
        name = values[0].args[0].value
        require(known[0].args[0].value in (r"\mathcal{F}", name))
        require(all(v.args[1] == now or (now, v.args[1]) in self._earlier for v in values))
        require(not any(TIME.value in c.free for c in processes.equations.get(name, {}).values()))
        present = self._known(Term("sub", (values[0].args[0], now), (now.value, True)))

        def restarted(node: Term) -> Term | None:
            if not processes.is_value(node):
                return None
            if node.args[1] in (_ZERO, now):
                return present if node.args[1] == now else processes.start(name)
            later = node.with_args((node.args[0], node.args[1] - now))
            return present + later if name in processes.noises else later

        body, before = mapped(body, restarted), processes.starts
        processes.starts = before if name in processes.noises else before | {name: present}
        mean, processes.starts = self.mean(body), before
        self._times.add(now)
        return mean

    def mean(self, tree: Term) -> Term:
        if not self._is_random(tree):
            return self.evaluated(tree)
        if any(map(self._has_random_integrand, tree.walk())):
            return self._of_integrals(tree)
        return total(self._of_a_product(term) for term in self._expansion(tree))

    def _is_random(self, tree: Term) -> bool:
        if tree.op in ("expect", "variance", "covariance"):
            require(not tree.has("given"))
            return False
        if tree.op == "sub":
            require(self._processes.is_value(tree) or tree.args[1].op == "num")
            return self._processes.is_value(tree) and tree.args[1] != _ZERO
        return sum(map(self._is_random, tree.args)) > 0  # every part is looked at

    def _has_random_integrand(self, node: Term) -> bool:
        return node.op == "integral" and self._is_random(node.args[0])

    def _of_integrals(self, tree: Term) -> Term:
        """Fubini's theorem, and Ito's isometry."""
        if tree.op == "add":
            return total(map(self.mean, tree.args))
        squares = (
            f.args[:1] * 2 if f.op == "pow" and f.args[1] == num(2) else (f,)
            for f in factors_of(tree)
        )
        moving, fixed = split([f for pair in squares for f in pair], self._is_random)
        require(
            0 < len(moving) < 3 and all(f.op == "integral" and f.args[2] == _ZERO for f in moving)
        )
        require(len({(f.args[1].args[:1], f.args[3]) for f in moving}) == 1)
        against, end = moving[0].args[1], moving[0].args[3]
        clocks = [f.args[1].args[1] if against.args else f.args[1] for f in moving]
        # An integrand that looks ahead is no part of Ito's calculus.
        for integral, clock in zip(moving, clocks, strict=True):
            values = filter(self._processes.is_value, integral.args[0].walk())
            require(all(value.args[1] in (clock, _ZERO) for value in values))
        own = [sym(rf"\mathrm{{time{k}}}") for k in ((1, 1) if against.args else (1, 2))]
        self._bound.update(own)
        self._times.add(end)
        self._earlier.add((own[1], own[0]))
        bodies = (
            self._processes.at(f.args[0], c, o)
            for f, c, o in zip(moving, clocks, own, strict=False)
        )
        if against.args:
            require(against.args[0].value in self._processes.noises)
            value = (
                apply("integral", self.mean(product(bodies)), own[0], 0, end)
                if moving[1:]
                else _ZERO
            )
        elif moving[1:]:
            require(moving[0] == moving[1])
            inner = apply("integral", self.mean(product(bodies)), own[1], 0, own[0])
            value = 2 * apply("integral", inner, own[0], 0, end)
        else:
            value = apply("integral", self.mean(product(bodies)), own[0], 0, end)
        return product([*map(self.evaluated, fixed), value])

    def _expansion(self, tree: Term) -> list[_Product]:
        op, args = tree.op, tree.args
        if not self._is_random(tree):
            return [_Product(self.evaluated(tree))]
        if op == "sub":
            return self._solution(args[0].value, args[1])
        if op == "add":
            return [term for part in args for term in self._expansion(part)]
        if op == "integral":
            require(args[1].op == "sub" and args[1].args[0].value in self._processes.noises)
            require(args[2] == _ZERO)
            self._times.add(args[3])
            integrand = swapped(args[0], {args[1].args[1]: _CLOCK})
            return [_Product(ONE, (_Wiener(args[1].args[0].value, integrand, args[3]),))]
        if exponent := exponent_of(tree):
            return [self._exponential(self._expansion(exponent))]
        if op == "log":
            (inner,) = self._single(args[0])
            noises = (_Product(weight, (noise,)) for weight, noise in inner.exponent)
            return [_Product(apply("log", inner.weight)), *noises]
        if op == "pow" and args[1].op != "num":
            require(not self._is_random(args[1]))
            (inner,) = self._single(args[0])
            return [
                _Product(
                    inner.weight ** args[1], (), tuple((args[1] * w, n) for w, n in inner.exponent)
                )
            ]
        require(op in ("pow", "mul", "neg") or (op == "div" and not self._is_random(args[1])))
        require(op != "pow" or 0 < whole(args[1]) <= 8)
        terms = [_Product(ONE)]
        for factor in args[:1] * whole(args[1]) if op == "pow" else factors_of(tree):
            terms = [a * b for a in terms for b in self._expansion(factor)]
            require(len(terms) <= _MAX_TERMS)
        return terms

    def _single(self, tree: Term) -> list[_Product]:
        terms = self._expansion(tree)
        require(len(terms) == 1 and not terms[0].factors)
        return terms

    def _exponential(self, terms: list[_Product]) -> _Product:
        require(all(len(term.factors) < 2 and not term.exponent for term in terms))
        constant = total(term.weight for term in terms if not term.factors)
        noises = tuple((term.weight, term.factors[0]) for term in terms if term.factors)
        return _Product(apply("exp", constant), (), noises)

    def _solution(self, name: str, time: Term) -> list[_Product]:
        """Of dX = (a X + b) dt + c(t) dW, and of dX = a X dt + c X dW."""
        processes = self._processes
        self._times.add(time)
        if name in processes.noises:
            return [_Product(ONE, (_Wiener(name, ONE, time, _ZERO),))]
        form, state, start = (
            dict(processes.equations[name]),
            processes.now(name),
            processes.start(name),
        )
        a, b = affine(form.pop(TIME.value, _ZERO), state)
        noises = {noise: affine(value, state) for noise, value in form.items()}
        others = {processes.now(other).value for other in self._names if other}
        parts = [a, b, *(part for pair in noises.values() for part in pair)]
        require(not any(part.free & others for part in parts) and not mentions(start, self._names))
        if any(slope != _ZERO for slope, _ in noises.values()):
            require(b == _ZERO and all(constant == _ZERO for _, constant in noises.values()))
            require(not any(TIME.value in part.free for part in parts))
            drift = a - total(slope**2 for slope, _ in noises.values()) / 2
            exponent = tuple(
                (slope, _Wiener(n, ONE, time, _ZERO)) for n, (slope, _) in noises.items()
            )
            return [_Product(start * apply("exp", drift * time), (), exponent)]
        require(TIME.value not in a.free)
        decay, growth = apply("exp", -(a * _CLOCK)), apply("exp", a * time)

        def kernel(value: Term) -> tuple[Term, Term | None]:
            rate = None if TIME.value in value.free else _ZERO if a == _ZERO else -a
            return swapped(value, {TIME: _CLOCK}) * decay, rate

        terms = [_Product(product([growth, total([start, _integral(*kernel(b), time)])]))]
        for noise, (_, size) in noises.items():
            integrand, rate = kernel(size)
            terms.append(_Product(growth, (_Wiener(noise, integrand, time, rate),)))
        return terms

    def _covariance(self, first: _Wiener, second: _Wiener) -> Term:
        if first.noise != second.noise:
            return _ZERO
        ends = first.end, second.end
        is_ordered = first.end == second.end or ends in self._earlier
        end = (
            first.end
            if is_ordered
            else second.end
            if ends[::-1] in self._earlier
            else apply("min", *ends)
        )
        rate = total([first.rate, second.rate]) if first.rate and second.rate else None
        return _integral(product([first.integrand, second.integrand]), rate, end)

    def _of_a_product(self, term: _Product) -> Term:
        def tilt(factor: _Wiener) -> Term:
            return total(
                product([w, self._covariance(factor, noise)]) for w, noise in term.exponent
            )

        def moment(factors: tuple[_Wiener, ...]) -> Term:
            if not factors:
                return ONE
            first, rest = factors[0], factors[1:]
            pairs = (
                product([self._covariance(first, other), moment(rest[:k] + rest[k + 1 :])])
                for k, other in enumerate(rest)
            )
            return total([product([tilt(first), moment(rest)]) if term.exponent else _ZERO, *pairs])

        require(len(term.factors) <= 8)
        spread = total(product([weight, tilt(noise)]) for weight, noise in term.exponent)
        lift = [apply("exp", spread / 2)] if term.exponent else []
        return product([term.weight, *lift, moment(term.factors)])


def _integral(integrand: Term, rate: Term | None, end: Term) -> Term:
    if rate is None:
        return apply("integral", integrand, _CLOCK, 0, end)
    first = swapped(integrand, {_CLOCK: _ZERO})
    if _ZERO in factors_of(integrand):
        return _ZERO
    return product([first, end if rate == _ZERO else (apply("exp", rate * end) - 1) / rate])
