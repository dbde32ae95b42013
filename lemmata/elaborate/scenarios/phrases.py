"""Assumptions in words, as rules, traits and sources of chance."""

from __future__ import annotations

from ...core import ZERO, Term, apply, num, sym
from ...core.scenario import POINT, UNIQUE, WHOLE, OutOfScope, Rule, Trait, squared
from ...core.tree import base_name
from . import templates
from .hypotheses import Formulas, constants_in
from .terms import head_name, mean, refusal


class Hypotheses(Formulas):
    def say(self, phrase: str, subjects: list[Term], formulas: list[Term]) -> None:
        if phrase in ("independent", "iid", "independent given"):
            self.independent(subjects, list(self.reader.known(tuple(formulas))) if formulas else [])
            first = self.reader.term(subjects[0]) if phrase == "iid" else None
            for subject in subjects if first else ():
                x = self.reader.term(subject)
                law = self.sources[self.draw(x, is_alike=True)].law
                self.draw(x, law=law or Term("like", (), first and base_name(first)))
            return None
        if phrase == "with":
            return self.formula(formulas[0])
        if phrase == "norm":
            if formulas[0].value not in ("2", None) or formulas[0].op != "norm":
                raise OutOfScope("a class of functions is defined by another norm")
            return None
        names = self.reader.names
        for subject in subjects:
            head = subject.args[0] if subject.op in ("gradient", "apply") else subject
            head = head.args[0] if head.op == "apply" else head
            name = names.complexes if head.op == "complexes" else head_name(head)
            if phrase in ("projection", "conjugate", "bregman"):
                x = self.reader.point()
                meaning = self.reader.called(head, [x, x][: 1 + (phrase == "bregman")], 0)
                if meaning.op == "call":
                    raise OutOfScope(f"write the {phrase} in its usual notation")
                continue
            if phrase == "filtration":
                continue
            if name in names.fields:
                if phrase != "field":
                    raise refusal(subject)
                outer = [f for f in formulas if f.value != r"\sigma"]
                self.coarser += [(name, f.value) for f in outer if subject.op == "sym"]
            elif name in names.sets:
                self._of_set(phrase, Term("region", (), name), formulas)
            elif name in names.functions or head.op in ("add", "neg"):
                order = subject.value if subject.op == "gradient" else 0
                self._of_function(phrase, head, order, list(map(self.reader.term, formulas)))
            else:
                self._of_value(phrase, subject, formulas)
        return None

    def _of_set(self, phrase: str, region: Term, formulas: list[Term]) -> None:
        if phrase == "diameter":
            self.add(apply("le", apply("diameter", region), self.reader.term(formulas[0])))
        elif phrase == "within" and formulas[0].op == "pow":
            self.declare(region.value, formulas[0].args[1:])
        elif phrase not in ("set", "convex", "bounded"):
            raise OutOfScope(f'"{phrase}" is not said of a set')

    def _of_function(self, phrase: str, head: Term, order: int, constants: list[Term]) -> None:
        f, y = self.reader.called(head, [POINT], 0), self.reader.point()
        c = constants[0] if constants else ZERO
        value, slope = self.reader.called(head, [y], 0), apply("slope", f, y, value=1)
        orders = {"lipschitz": order, "smooth": 1, "hessian": 2}
        lower = {"convex": ZERO, "strongly convex": c, "weakly convex": -c}
        below = {
            "lower bound": (c, value), "nonnegative": (ZERO, value), "increasing": (ZERO, slope),
            "decreasing": (slope, ZERO), "positive": (ZERO, value),
        }  # fmt: skip
        if phrase == "within":
            raise OutOfScope("a class of functions on part of the space is not modelled")
        if phrase in orders:
            self.describe(templates.lipschitz(f, orders[phrase], c))
        elif order:
            raise OutOfScope(f'"{phrase}" is not said of a gradient')
        elif phrase == "strictly convex":
            self.describe([Trait("lower", f, ZERO), Trait("strict", f)])
        elif phrase in lower:
            self.describe([Trait("lower", f, lower[phrase])])
        elif phrase in ("concave", "strongly concave"):
            self.describe([Trait("upper", f, -c if constants else ZERO)])
        elif phrase == "differentiable":
            self.traits.append(Trait("differentiable", f))
        elif phrase in below:
            relation = apply("lt" if phrase == "positive" else "le", *below[phrase])
            self.add(apply("everywhere", relation, y, WHOLE))
        elif phrase in ("pl", "bounded below"):
            z = self.reader.point()
            least = apply("inf", self.reader.called(head, [z], 0), z, WHOLE)
            self.positive += constants_in(c)
            dominance = apply("le", 2 * c * (value - least), squared(slope))
            self.add(
                apply("everywhere", dominance, y, WHOLE) if constants else apply("le", least, least)
            )
        elif phrase == "bounded":
            self.bounded.add(head_name(head))
        elif phrase not in ("function", "integrable"):
            raise OutOfScope(f'"{phrase}" is not said of a function')

    def _of_value(self, phrase: str, subject: Term, formulas: list[Term]) -> None:
        reader = self.reader
        x = reader.event(subject) if phrase == "event" else reader.term(subject)
        name = str(base_name(x))
        if phrase in ("minimiser", "stationary"):
            least = reader.optimum("argmin", formulas[0], formulas[1:])
            slope = reader.called(formulas[0], [x], 1) if phrase == "stationary" else None
            self.add(apply("eq", slope, 0) if slope else apply("eq", x, least))
        elif phrase == "unique":
            last = self.rules[-1].term if self.rules else x
            if last.op == "eq" and last.args[1].op == "argmin":
                only = Term("argmin", last.args[1].args, UNIQUE)
                self.rules[-1] = Rule(apply("eq", x, only))
        elif phrase == "subgradient":
            call = Term("apply", tuple(formulas), (0,))
            self.add(apply("eq", x, self.subgradient(call, name)))
        elif phrase in ("vector", "matrix"):
            self.ranks.setdefault(name, 1 + (phrase == "matrix"))
        elif phrase == "within":
            where = formulas[0]
            is_interval = where.op == "tuple" and len(where.args) == 2 and where.value
            ends = "".join(where.value) if is_interval else ""
            self._member(subject, Term("interval", where.args, ends) if is_interval else where)
        elif phrase in ("positive", "nonnegative"):
            self.add(apply("lt" if phrase == "positive" else "le", 0, x))
        elif phrase == "integer":
            self.integers.add(name)
        elif phrase == "constant" and x.op == "index" and x.args[1].op == "num":
            self.constants.add(label := f"{name}{{{x.args[1]}}}")
            self.add(apply("eq", x, sym(label)))
        elif phrase == "constant":
            self.constants.add(name)
        elif phrase == "independent of":
            for other in formulas:
                self.independent([subject, other], [])
        elif phrase == "copy":
            self.say("iid", [formulas[0], subject], [])
        elif phrase not in ("bounded", "integrable", "event"):
            self._of_variable(phrase, x, formulas)

    def _of_variable(self, phrase: str, x: Term, formulas: list[Term]) -> None:
        reader, name = self.reader, self.draw(x)
        if phrase in ("adapted", "predictable", "differences") or phrase.endswith("martingale"):
            if x.op != "index":
                raise OutOfScope(f'"{phrase}" is said of a sequence')
            now = x.args[-1]
            self.lags[name] = -1 if phrase == "predictable" else 0
            if formulas and phrase == "adapted":
                self._lag(x, next(reader.known(tuple(formulas))))
            following = mean(x.with_args((*x.args[:-1], now + 1)), [apply("past", now)])
            if phrase == "differences":
                self.add(apply("eq", mean(x, [apply("past", now - 1)]), 0))
            elif phrase.endswith("martingale"):
                sides = (x, following) if phrase == "submartingale" else (following, x)
                self.add(apply("eq" if phrase == "martingale" else "le", *sides))
        elif phrase == "measurable":
            known = tuple(reader.known(tuple(formulas)))
            self._lag(x, known[0]) if known[0].op == "past" else self.draw(x, known=known)
        elif phrase in ("sub-gaussian", "proxy"):
            size = reader.term(formulas[0])
            is_proxy = phrase == "proxy" or (size.op == "pow" and size.args[1] == num(2))
            self.positive += constants_in(size)
            known = tuple(reader.known(tuple(formulas[1:]))) if formulas[1:] else ()
            self.sub_gaussian(x, known, size if is_proxy else size**2)
        elif phrase == "conditionally" and x.op == "index":
            self.add(apply("eq", mean(x, [apply("past", x.args[-1] - 1)]), 0))
        elif phrase in ("centred", "mean", "unbiased"):
            known = tuple(reader.known(tuple(formulas[1:]))) if formulas[1:] else ()
            target = reader.term(formulas[0]) if formulas else ZERO
            self.add(apply("eq", mean(x, list(known)), target))
        elif phrase in ("variance", "covariance"):
            spread = mean(apply("outer", *[x - mean(x, [])] * 2), [])
            self.add(apply("eq", spread, reader.term(formulas[0])))
        elif phrase == "rademacher":
            self.draw(x, law=Term("rademacher"))
        elif phrase == "uniform":
            self.uniform(x, formulas[0])
        elif phrase == "fresh":
            self.draw(x, is_fresh=True)
        elif phrase != "random":
            raise OutOfScope(f'"{phrase}" is not said of a number or a vector')
