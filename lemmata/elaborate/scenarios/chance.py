"""Which names are random, and at what time each entry of a sequence is known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import ONE, ZERO, Term, apply, rewrite, sym
from ...core.scenario import OutOfScope, Rule, Source, depends_on, entries, offset, shifted
from ...core.tree import base_name, substitute
from .. import conventions
from .phrases import Hypotheses


def without_samples(goal: Term, known: Hypotheses) -> Term:
    r"""Each `\nabla f(x; \xi)` as one random vector, which needs all to be taken at one point."""
    updates = [r.term for r in known.rules if r.term.op == "eq" and base_name(r.term.args[0])]
    anchor = next((n for t in (*updates, goal) for n in t.walk() if n.op == "sample"), None)
    if anchor is None:
        known.rules = [rule for rule in known.rules if not rule.term.has("sample")]
        return goal
    (point, noise), known.reader.has_operator = anchor.args, True
    drawn = Term("index", (sym(anchor.value), *noise.args[1:])) if noise.args else sym(anchor.value)
    earlier = known.sources.pop(str(base_name(noise)), Source())
    known.draw(drawn, is_fresh=earlier.is_fresh and point.op == "sym")
    known.ranks[anchor.value] = 1

    def replaced(node: Term) -> Term:
        if node.op == "besides" and base_name(node.args[0]) == base_name(noise):
            return node.with_args((drawn,))
        if node.op != "sample":
            return node
        moved = [(a.value, b) for a, b in zip(noise.args[1:], node.args[1].args[1:], strict=False)]
        if node.value != anchor.value or substitute(point, dict(moved)) != node.args[0]:
            raise OutOfScope("stochastic gradients at two points are not modelled")
        return substitute(drawn, dict(moved))

    for k, rule in enumerate(known.rules):
        term = rule.term
        if own := next((n for n in term.walk() if n.op == "sample"), None):
            general = {a.value: b for a, b in zip(own.args, anchor.args, strict=True) if not a.args}
            term = rewrite(
                term, lambda n: Term("sample", n.args, anchor.value) if n.op == "sample" else n
            )
            term = rewrite(substitute(term, general), replaced)
        if noise != drawn and base_name(noise) in term.free and term.op != "independent":
            raise OutOfScope("the noise of a stochastic gradient is used on its own")
        known.rules[k] = replace(rule, term=term)
    known.rules = [
        rule for rule in known.rules if noise == drawn or base_name(noise) not in rule.term.free
    ]
    known.reader.drawn.clear()
    return rewrite(goal, replaced)


def _outside(term: Term) -> Iterator[Term]:
    """The symbols and entries that stand under no expectation."""
    if term.op in ("sym", "index"):
        yield term
    elif term.op != "expect":
        for part in term.args:
            yield from _outside(part)


class Chance:
    def __init__(
        self, goal: Term, rules: list[Rule], known: Hypotheses, integers: set[str]
    ) -> None:
        self.goal, self.rules, self.known, self.integers = goal, rules, known, integers
        self.definitions = [rule for rule in rules if rule.term.op == "define"]
        self.defined = {str(base_name(r.term.args[0])) for r in self.definitions if r.letters}
        self.defined |= {r.term.args[0].value for r in self.definitions if not r.term.args[0].args}
        self.sources = {n: s for n, s in known.sources.items() if n not in self.defined}
        self.inferred: list[str] = []
        self.lags: dict[str, int | None] = {}
        self._find_sources()
        self._find_lags()
        self._condition_on_the_past()
        self._fix_starts()

    @property
    def moments(self) -> list[Term]:
        terms = (self.goal, *(rule.term for rule in self.rules))
        return [node for term in terms for node in term.walk() if node.op == "expect"]

    def roots(self, term: Term) -> set[str]:
        """The undefined names on which it depends."""
        return (depends_on(self.definitions, *term.free) | term.free) - self.defined

    def _guess(self, name: str | None) -> None:
        is_fixed = name in self.known.constants or str(name).startswith("#")
        if name and name not in self.sources and name not in self.defined and not is_fixed:
            self.sources[name] = Source()
            self.inferred.append(rf"{name.rstrip('_')} \text{{ is random}}")

    def _find_sources(self) -> None:
        terms = (self.goal, *(rule.term for rule in self.rules))
        outside = {str(base_name(entry)) for term in terms for entry in _outside(term)}
        for name in self.known.reader.events:
            self.sources[name] = replace(self.sources.get(name, Source()), law=Term("event"))
        for moment in self.moments:
            for part in moment.args[1:]:
                self._guess(base_name(part))
            self._guess(base_name(moment.args[0]))
            for name in sorted(moment.args[0].free - outside):
                self._guess(
                    name if name in conventions.NOISE and not moment.has("indicator") else None
                )
            for name in sorted(self.roots(moment.args[0])):
                if (
                    name.rstrip("_") in conventions.RANDOM_LETTER
                    and self.known.ranks.get(name) != 2
                ):
                    self._guess(name)
        for moment in self.moments:
            names = sorted(self.roots(moment.args[0]) - self.integers)
            if self.sources.keys().isdisjoint(self.roots(moment.args[0])):
                free = [
                    n for n in names if n.rstrip("_") not in conventions.PARAMETER and "*" not in n
                ]
                noise = [n for n in names if n.rstrip("_") in conventions.NOISE and n[-1] == "_"]
                for name in free or noise:
                    self._guess(name)
        if self.moments and not self.sources:
            raise OutOfScope("nothing under its expectations is known to be random")

    def _find_lags(self) -> None:
        stated = dict(self.known.lags)
        for entry in self.known.reader.histories:
            stated.setdefault(str(base_name(entry)), 0)
        clocks: dict[str, int] = {}
        for rule in self.rules:
            for side, other in (rule.term.args[:2], rule.term.args[1::-1]):
                if side.op == "expect" and side.args[1:] and rule.term.op in ("eq", "le"):
                    self._lags_of_mean(side, other, stated, clocks)
        for rule in self.definitions:
            head, body = rule.term.args
            name = str(base_name(head))
            if rule.letters and head.args and (place := offset(head.args[1])):
                loop = {name} | {n for n in self.defined if name in depends_on(self.definitions, n)}
                if name in depends_on(self.definitions, name):
                    for entry in (e for n in loop for e in self._used_by(n)):
                        self._driving(entry, place, stated, clocks)
        has_past = any(m.has("past") for m in self.moments)
        for name, source in self.sources.items():
            if name in stated or (has_past and name.endswith("_")):
                self.sources[name] = replace(
                    source, lag=stated.get(name, 0), clock=clocks.get(name, 0)
                )
        self.lags = {name: source.lag for name, source in self.sources.items()}
        random = [n for n in self.defined if not self.sources.keys().isdisjoint(self.roots(sym(n)))]
        self.lags |= dict.fromkeys(random, -_FAR)
        for _ in range(len(random) + 2):
            for rule in self.definitions:
                head, body = rule.term.args
                if (name := str(base_name(head))) in random and (rule.letters or not head.args):
                    self.lags[name] = self._lag_of(head, body)
        for rule in self.definitions:
            head, body = rule.term.args
            if (
                head.args
                and not rule.letters
                and not self.sources.keys().isdisjoint(self.roots(body))
            ):
                raise OutOfScope("a sequence starts from a random entry")
        for name in self.defined & self.known.lags.keys():
            if (
                self.lags.get(name, -_FAR) is None
                or (self.lags.get(name) or 0) > self.known.lags[name]
            ) and (self.lags.get(name) is not None or not self._is_partial_sum(name)):
                raise OutOfScope(f"{name.rstrip('_')} may not be known as early as is assumed")

    def _is_partial_sum(self, name: str) -> bool:
        return all(self.sources[n].lag == 0 for n in self.roots(sym(name)) & self.sources.keys())

    def _used_by(self, name: str) -> Iterator[Term]:
        for rule in self.definitions:
            if base_name(rule.term.args[0]) == name:
                yield from entries(rule.term.args[1])

    def _driving(
        self, entry: Term, place: tuple[str, int], lags: dict[str, int], clocks: dict[str, int]
    ) -> None:
        """What drives a recursion is known once the next iterate is."""
        for k, index in enumerate(entry.args[1:]):
            own = offset(index)
            if own and own[0] == place[0] and (name := str(base_name(entry))) in self.sources:
                lags.setdefault(name, place[1] - own[1])
                clocks.setdefault(name, k)

    def _lags_of_mean(
        self, mean: Term, other: Term, lags: dict[str, int], clocks: dict[str, int]
    ) -> None:
        """In `E[g_t | F_t] = h(x_t)`, x_t is known at time t, and g_t one step later."""
        given = mean.args[1]
        level = offset(given.args[-1]) if given.op in ("past", "index") else None
        if not level or not level[0]:
            return
        early = [e for e in (*entries(other), *mean.args[1:]) if e.op == "index"]
        for entry in early if mean.args[0].op == "index" else ():
            name, own = str(base_name(entry)), offset(entry.args[-1])
            is_state = self.known.ranks.get(name) or name in self.sources
            if own and own[0] == level[0] and is_state and name not in self.defined:
                self._guess(name)
                lags.setdefault(name, level[1] - own[1])
        for entry in entries(mean.args[0]):
            self._driving(entry, (level[0], level[1] + 1), lags, clocks)

    def _lag_of(self, head: Term, body: Term) -> int | None:
        place = offset(head.args[1]) if head.args else None
        levels = (
            [self._level(e, place[0]) for e in entries(body) if base_name(e) in self.lags]
            if place
            else [None]
        )
        known = [level for level in levels if level is not None]
        return max(known, default=-_FAR) - place[1] if place and len(known) == len(levels) else None

    def _level(self, entry: Term, letter: str) -> int | None:
        """When it is known, counted from the time `letter`."""
        name = str(base_name(entry))
        lag = self.lags[name]
        clock = self.sources[name].clock if name in self.sources else 0
        own = offset(entry.args[1 + clock]) if entry.args else None
        return own[1] + lag if own and own[0] == letter and lag is not None else None

    def _condition_on_the_past(self) -> None:
        """Beside a random iterate, as in `E g_t = h(x_t)`, an expectation is one given the past."""
        self.goal = rewrite(self.goal, self._averaged)
        self.rules = [replace(rule, term=rewrite(rule.term, self._averaged)) for rule in self.rules]
        terms = [self.goal, *(rule.term for rule in self.rules if rule.term.op != "define")]
        if not any(self._now(term) and _has_plain_mean(term) for term in terms):
            return
        if now := self._now(self.goal):
            self.goal = self._given(self.goal, now)
        for k, rule in enumerate(self.rules):
            noise = [e for e in entries(rule.term) if self.lags.get(str(base_name(e))) is not None]
            noise = [e for e in noise if base_name(e) in self.sources or self._is_estimate(e)]
            place = noise and offset(noise[0].args[1])
            if place and rule.term.op != "define":
                level = self._level(noise[0], place[0])
                if level is not None:
                    self.rules[k] = replace(
                        rule, term=self._given(rule.term, (place[0], level - 1))
                    )
        self.inferred.append(r"\text{an expectation beside an iterate is given the past}")

    def _fix_starts(self) -> None:
        """In a bound on `E V_T` by `V_0`, the process starts from a fixed value."""
        heads = [rule.term.args[0] for rule in self.definitions]
        for entry in dict.fromkeys(_outside(self.goal)) if _has_plain_mean(self.goal) else ():
            name = str(base_name(entry))
            is_start = entry.args[1:] in ((ZERO,), (ONE,)) and entry not in heads
            if is_start and name in self.sources:
                label = f"{name}{{{entry.args[1]}}}"
                self.rules.append(Rule(apply("define", entry, sym(label))))
                self.known.ranks[label] = self.known.ranks.get(name, 0)
                self.inferred.append(rf"{label} \text{{ is not random}}")

    def _is_estimate(self, entry: Term) -> bool:
        """Whether it is defined from this step's noise, like `g_t = h(x_t) + e_t`."""
        name = str(base_name(entry))
        return name not in {base_name(e) for e in self._used_by(name)}

    def _now(self, term: Term) -> tuple[str, int] | None:
        """The latest time of the iterates that stand outside every expectation."""
        levels = [
            (place[0], level)
            for entry in _outside(term)
            if (name := str(base_name(entry))) in self.lags
            and name in depends_on(self.definitions, name)
            if (place := offset(entry.args[1])) and place[0]
            if (level := self._level(entry, place[0])) is not None
        ]
        return max(levels, default=None)

    def _given(self, term: Term, now: tuple[str, int]) -> Term:
        if term.op != "expect":
            return term.with_args(tuple([self._given(part, now) for part in term.args]))
        levels = (self._level(e, now[0]) for e in entries(term) if base_name(e) in self.lags)
        if term.args[1:] or not any(level is not None and level > now[1] for level in levels):
            return term
        return apply("expect", term.args[0], apply("past", shifted(*now)))

    def _averaged(self, node: Term) -> Term:
        """An expectation over one variable is one given the past, or a plain one."""
        over = [part.args[0] for part in node.args if part.op == "besides"]
        if not over:
            return node
        rest = [part for part in node.args if part.op != "besides"]
        lag = self.lags.get(str(base_name(over[0])))
        if lag is not None and len(over) == 1:
            return apply("expect", *rest, apply("past", over[0].args[1] + (lag - 1)))
        if self.roots(node.args[0]) & self.sources.keys() <= {base_name(part) for part in over}:
            return apply("expect", *rest)
        raise OutOfScope(
            "an expectation over some of the variables is not read; condition on the rest"
        )


_FAR = 100
"""Earlier than any lag."""


def _has_plain_mean(term: Term) -> bool:
    return not term.args[1:] if term.op == "expect" else any(map(_has_plain_mean, term.args))
