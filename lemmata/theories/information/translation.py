"""Claims about densities and entropies, brought to the notation that finite tables read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from ...core import INFINITY, Term, apply, num, sym
from ...core.translation import Case, Densities, Translation, Untranslatable
from ...kernel.build import COMPARE
from .._wording import (
    APPLIED,
    ORDERED,
    Wording,
    called,
    head_of,
    mapped,
    mentions,
    name_of,
    require,
    signature_of,
    swapped,
)
from ..analysis import members
from . import divergences, independence
from .densities import density, groups, names_of, symbols
from .factorisations import Factorisations
from .independence import Independence, Names
from .parameters import Parameters
from .sequences import Sequences, stem_of

FUNCTIONS = ("H", "I", "h", r"\mathcal{H}")
_MOST_VARIABLES = 5
_BINDING = (*APPLIED, "expect", "variance", "covariance")
_LAW = r"densit|distribution|mass function|pmf|probability measure"
_HARMLESS = (
    "positive strictly probability joint conditional marginal finite set space alphabet discrete "
    "continuous smooth differentiable full support common same over variational prior posterior "
    "approximate proposal target function fixed data random variable valued taking value jointly "
    "parameter parameterised parameterized by twice"
)


def respelt(text: str) -> str:
    r"""In `\log \frac{1}{K} \sum_k`, the logarithm is that of the whole mean."""
    mean = r"\\log\s*(\\[dt]?frac\s*\{?1\}?\s*\{?\w\}?)\s*(\\sum_(?:\w|\{[^{}]*\})(?:\^\{?\w\}?)?)"
    return re.sub(mean, r"\\log \2 \1 ", text)


def translate(wording: Wording) -> list[Translation]:
    if any(divergences.is_simplex(c) for c in wording.conditions):
        return [divergences.of_vectors(wording)]
    require(not any(tree.has("law", "density") for tree in (wording.goal, *wording.conditions)))
    require(wording.goal.op in (*ORDERED, "propto"))
    return [_Reader(wording).translation()]


class _Reader:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        said = " ".join(c.value for c in wording.conditions if c.op == "property")
        has_integral = wording.goal.has("integral") or "int" in {
            n.value for n in wording.goal.walk()
        }
        is_discrete = re.search("discrete|finite|pmf|mass", said)
        self.is_continuous = not is_discrete and (has_integral or "continuous" in said)
        self.declared = wording.subjects(_LAW, _HARMLESS)
        wording.said("smooth function|differentiable function", "finite set")
        random = wording.subjects("random variable|discrete|continuous$|finite", _HARMLESS)
        draws = wording.take(lambda c: c.op == "sim")
        drawn = [draw.args[1] for draw in draws]
        random += [draw.args[0] for draw in draws]
        self.declared[:0] = drawn
        self.declared += [
            c.args[0]
            for c in wording.conditions
            if c.op == "eq" and c.args[0].op in APPLIED and c.args[1].has("application")
            if re.fullmatch("[pq]", stem_of(head_of(c.args[0])))
        ]
        self.stems = list(dict.fromkeys(stem_of(head_of(law)) for law in self.declared))
        for condition in wording.conditions:  # a density may be defined from others
            head = stem_of(head_of(condition.args[0])) if condition.op == "define" else None
            if head and head not in self.stems and self._is_used_as_a_law(head):
                self.stems.append(head)
        self.entropies = [n for n in wording.goal.walk() if self._is_entropy(n)]
        self.is_continuous |= "densit" in said and not (is_discrete or self.entropies)
        require(all(self.stems) and len(set(map(head_of, drawn))) <= 1)
        self.joint = self._joint(drawn)
        require(self.entropies or mentions(wording.goal, {*self.stems}) or self._is_defined())
        self.random = {name_of(part) for subject in random for part in subject.walk()}
        self.random |= {name_of(a) for node in self.entropies for a in node.args[1:]}
        self.random = {name for name in self.random if name and name[0].isupper()}
        self.doubts: list[str] = []
        self.provisos = [r"\text{the densities are positive, and all sums and integrals converge}"]

    def _is_defined(self) -> bool:
        definitions = [c for c in self.wording.conditions if c.op == "define"]
        return any(mentions(definition, {*self.stems}) for definition in definitions)

    def _is_used_as_a_law(self, stem: str) -> bool:
        nodes = self.wording.goal.walk()
        laws = [
            a
            for n in nodes
            if n.op in ("information", "expect")
            for a in n.args[n.op == "expect" :]
        ]
        return any(stem_of(head_of(a.args[1] if a.op == "sim" else a)) == stem for a in laws)

    def _is_entropy(self, node: Term) -> bool:
        arguments = [a for a in node.args[1:] if a.op != "dots"]
        return (
            node.op in APPLIED
            and node.args[0].value in FUNCTIONS
            and all(re.fullmatch("[A-Z]", stem_of(a)) or a.op == "tuple" for a in arguments)
            and not any(stem_of(a) in self.stems for a in arguments)
        )

    def _joint(self, drawn: list[Term]) -> Term:
        """The law of the random variables in an entropy."""
        joints = [d for d in self.declared if d.op != "application" or "|" not in d.value]
        heads = list(dict.fromkeys(map(head_of, drawn or joints)))
        require(len(heads) <= 1 or not self.entropies)
        if not heads:
            require("p" not in self.stems or not self.entropies)
            self.stems.append("p")
        return heads[0] if heads else sym("p")

    def is_density(self, node: Term) -> bool:
        return node.op in APPLIED and stem_of(node.args[0]) in self.stems

    def translation(self) -> Translation:
        wording = self.wording
        wording.said("constant|fixed|baseline", "real")
        wording.said("smooth|differentiable", "twice")
        convex = members.take_convex(wording)
        functions = self._take_functions() - set(convex.names)
        divergences.rename(wording, set(self.stems))
        parameters = Parameters(wording, set(self.stems))
        sequences = Sequences([wording.goal, *wording.conditions], {*self.stems, *FUNCTIONS})
        bounds = wording.take(lambda c: c.op in COMPARE and c.free and c.free <= sequences.letters)
        wording.take(lambda c: c.op == "in" and c.free <= sequences.letters and not c.args[1].args)
        loose = mapped(wording.goal, lambda n: num(0) if n.args[1:] and n.op in _BINDING else None)
        require(not mentions(loose, self.random))
        for condition in wording.conditions:  # such as Y = g(X), which no table meets
            is_about_independence = condition.op in ("tends", "independent", "property")
            plain = mapped(condition, lambda n: num(0) if self._is_entropy(n) else None)
            require(is_about_independence or not mentions(plain, self.random))
        cases = list(self._cases(sequences, bounds, parameters, functions))
        require(cases)
        if not self.is_continuous and wording.goal.op != "eq":
            self.provisos.append(r"\text{the variables are discrete}")
        if parameters.directions:
            self.provisos.append(r"\text{derivatives pass through sums and integrals}")
        models = [
            replace(case, assumptions=(*more, *case.assumptions), at=(*at, *case.at))
            for case in cases
            for more, at in convex.choices
        ]
        names = dict.fromkeys((name_of(self.joint) or "", *self.stems))
        declared = [d for d in self.declared if d.op in APPLIED]
        return Translation(
            "finite joint tables",
            (),
            general=() if sequences.letters or convex.names else tuple(cases[:1]) * self.is_general,
            models=tuple(models),
            # Laws with more independences than were assumed can refute, but are no test.
            enough=convex.enough if self.is_general else len(models) + 1,
            doubt=next(iter(self.doubts), None),
            provisos=tuple(dict.fromkeys(self.provisos)),
            densities=Densities(
                tuple(names),
                tuple(parameters.labelled(d) for d in declared if not d.has("slice", "glyph")),
                tuple(parameters.directions.items()),
                self.is_continuous or any(n.args[0].value == "h" for n in self.entropies),
            ),
        )

    def _take_functions(self) -> set[str | None]:
        """The arbitrary functions of a density's variables, which become tables of values."""
        wording = self.wording

        def is_free(condition: Term) -> bool:
            found = signature_of(condition)
            return bool(found and found[2].op == "space" and found[2].value == r"\mathbb{R}")

        named = [c.args[0] for c in wording.take(is_free)]
        for condition in wording.take(signature_of):
            name, _, values = signature_of(condition) or (condition,) * 3
            calls = [n for n in wording.goal.walk() if n.op == "apply" and n.args[0] == name]
            require(values.op in ("interval", "tuple") and len(values.args) == 2)
            ends = zip(("ge", "le"), values.args, values.value, strict=True)
            wording.conditions += [
                Term(sign if bracket in "[]" else sign[0] + "t", (call, end))
                for sign, end, bracket in ends
                for call in calls[:1]
                if INFINITY not in end.walk()
            ]
            named.append(name)
        named += wording.subjects("function|bounded", "measurable real valued test integrable")
        return {name_of(head_of(name)) for name in named}

    def _cases(
        self,
        sequences: Sequences,
        bounds: list[Term],
        parameters: Parameters,
        functions: set[str | None],
    ) -> Iterator[Case]:
        wording, count = self.wording, 0
        self.is_general = True
        for values in sequences.horizons(bounds):
            try:
                goal, *conditions = (
                    self._plain(parameters.applied(sequences.unrolled(tree, values)))
                    for tree in (wording.goal, *wording.conditions)
                )
                found = list(self._modelled(goal, conditions, functions))
            except Untranslatable:
                continue
            at = tuple((letter, str(value)) for letter, value in values.items())
            yield from (replace(case, at=at) for case in found)
            if (count := count + 1) == 1 + len(values):
                return

    def _plain(self, tree: Term) -> Term:
        """Without variances, placeholders, repeated draws or random variables in brackets."""

        def rule(node: Term) -> Term | None:
            if node.op in ("variance", "covariance") and node.args[node.value :]:
                first, last, below = (
                    node.args[0],
                    node.args[node.value - 1],
                    node.args[node.value :],
                )
                means = [Term("expect", (a, *below), 1) for a in (first * last, first, last)]
                return mapped(means[0] - means[1] * means[2], rule)
            if node.op == "expect":
                require(node.args[1:] and node.args[0].op != "given")
                return self._average(mapped(node.args[0], rule), node.args[1:])
            if node.op == "sym" and node.value in self.random:
                return symbols(names_of([node]))[0]
            if self._is_entropy(node):
                found = {key: names_of(parts) for key, parts in groups(node).items()}
                return self._entropy(found[""], found[";"], found["|"])
            if node.op == "bars" and (
                letter := re.fullmatch(r"\\mathcal\{(\w)\}", name_of(node.args[0]) or "")
            ):
                return apply("cardinality", sym(letter[1].lower()))
            if self.is_density(node) and node.has("glyph"):
                return self._with_variables(node, ())
            require(node.op != "log" or len(node.args) == 1)
            return None

        return mapped(tree, rule)

    def _entropy(self, first: Names, second: Names, given: Names) -> Term:
        def joint(names: Names) -> Term:
            if not names:
                return num(0)
            return Term("information", (density(self.joint, symbols(names)),), "entropy")

        left = joint(first | given) - joint(given)
        return left - joint(first | second | given) + joint(second | given) if second else left

    def _with_variables(self, law: Term, variables: Sequence[Term]) -> Term:
        """A law in full, from a bare name or from one with a dot for its variable."""
        trees = (*self.declared, self.wording.goal)
        uses = [n for t in trees for n in t.walk() if self.is_density(n) and not n.has("glyph")]
        uses = [use for use in uses if use.args[0] == head_of(law)]
        if law.op in APPLIED:
            parts = groups(law)
            if parts[""][0].op != "glyph":
                return law
            alike = [use for use in uses if groups(use)["|"] == parts["|"]]
            before = variables or (groups(alike[0])[""] if alike else [sym("u")])
            return law.with_args((law.args[0], *before, *law.args[2:])) if len(before) == 1 else law
        return law

    def _average(self, body: Term, below: Sequence[Term]) -> Term:
        laws: list[Term] = []
        for part in below:
            if part.op != "sim":
                laws.append(part)
                continue
            drawn = part.args[0].args if part.args[0].op == "tuple" else part.args[:1]
            law = part.args[1]
            copies = [re.fullmatch(r"(.+)_\{([1-4])\}", name_of(d) or "") for d in drawn]
            own = groups(law)[""] if self.is_density(law) else []
            is_copied = all(copies) and ((len(own) == 1 and own[0] not in drawn) or not own)
            if not is_copied:
                named = self._with_variables(law, drawn)
                laws += [Term("sim", (variable, named)) for variable in drawn]
                continue
            for variable, copy in zip(drawn, filter(None, copies), strict=True):
                # Independent draws of one variable differ in their primes.
                primed = sym(copy[1] + "'" * int(copy[2]))
                body = swapped(body, {variable: primed})
                if not own:
                    fitting = [d for d in self.declared if d.op in APPLIED and d.args[0] == law]
                    require(all(len(groups(d)[""]) == 1 for d in fitting) and not fitting[1:])
                full = law if own else fitting[0] if fitting else called(law, primed)
                laws.append(
                    Term("sim", (primed, full.with_args((full.args[0], primed, *full.args[2:]))))
                )
        return Term("expect", (body, *laws), 1)

    def _modelled(
        self, goal: Term, conditions: list[Term], functions: set[str | None]
    ) -> Iterator[Case]:
        factorisations = Factorisations(
            self.joint, self.is_density, bool(self.entropies) or len(self.stems) == 1
        )
        known: dict[Term, list[Independence]] = {}
        stated: dict[Term, list[Term]] = {}
        kept: list[Term] = []
        links = [c for c in conditions if c.op == "tends"]
        if links:
            require(all(a.args[1] == b.args[0] for a, b in pairwise(links)))
            chain = [names_of(links[0].args[:1]), *(names_of(link.args[1:]) for link in links)]
            known[self.joint] = independence.of_chain(chain)
        for condition in conditions:
            if condition.op == "tends" or self._is_harmless(condition, bool(links)):
                continue
            if found := factorisations.independences(condition):
                known.setdefault(found[0], []).extend(found[1])
                stated.setdefault(found[0], []).extend([condition] * (condition.op == "eq"))
            else:
                about = {*self.stems, *self.random, *((k or "").lower() for k in self.random)}
                require(condition.op != "property" or not mentions(condition, about))
                is_law = (
                    condition.op == "define" and stem_of(head_of(condition.args[0])) in self.stems
                )
                kept.append(Term("eq", condition.args) if is_law else condition)
        goal, *kept = self._merged([goal, *kept], set(known))
        calls = [n for tree in (goal, *kept) for n in tree.walk() if self.is_density(n)]
        used = frozenset[str]().union(*(names_of(call.args[1:]) for call in calls))
        used = used.union(*(names for found in known.values() for i in found for names in i))
        require(len({name.rstrip("'") for name in used}) <= _MOST_VARIABLES)
        for head in {call.args[0] for call in calls}:  # pi(x) beside pi(y) is one function
            uses = [names_of(call.args[1:]) for call in calls if call.args[0] == head]
            stems = {name.rstrip("'") for use in uses for name in use}
            require(
                len(stems) < 2
                or any(len(use) > 1 for use in uses)
                or head in known
                or self.entropies
            )
        self._doubt_conditionals(calls, kept)
        averaged = (n.args[0].free for n in goal.walk() if n.op == "expect")
        for name in set[str]().union(*averaged) - used - {*self.stems}:
            if name.lower() in used:
                self.doubts.append(
                    f"{name} may be the random variable whose value is {name.lower()}."
                )
        require(len(known) <= 2)
        choices: list[list[Term]] = [[]]
        for head, own in known.items():
            products = list(factorisations.products(head, own, stated.get(head, [])))
            choices = [[*chosen, one] for chosen in choices for one in products]
        self.is_general &= factorisations.is_exact
        goal, *kept = (divergences.tabulated(tree, functions) for tree in (goal, *kept))
        yield from (Case(goal, (*chosen, *kept)) for chosen in choices[:2])

    def _is_harmless(self, condition: Term, has_chain: bool) -> bool:
        if condition.op == "forall":
            return self._is_harmless(condition.args[0], has_chain)
        if condition.op == "property":
            return has_chain and bool(re.fullmatch(r"(forms? )?(a )?markov chain", condition.value))
        return (
            condition.op == "gt"
            and condition.args[1] == num(0)
            and self.is_density(condition.args[0])
        )

    def _merged(self, trees: list[Term], constrained: set[Term]) -> list[Term]:
        r"""Beside `p_\theta(x \mid z)` and no `p_\theta(z)`, a prior `p(z)` is that marginal."""
        calls = [n for tree in trees for n in tree.walk() if self.is_density(n)]
        defined = {head_of(tree.args[0]) for tree in trees[1:] if tree.op == "eq"}
        heads = list(dict.fromkeys(call.args[0] for call in calls))
        for pair in combinations(heads, 2):
            bare, full = sorted(pair, key=lambda head: head.op == "sub")
            if full.op != "sub" or full.args[0] != bare or {bare, full} & (defined | constrained):
                continue
            own, others = ({c.args[1:] for c in calls if c.args[0] == h} for h in (bare, full))
            if own.isdisjoint(others) and any(len(arguments) > 1 for arguments in others):
                if trees[0].has("along"):
                    self.doubts.append(f"{bare} may be a marginal of {name_of(full)}: say which.")
                    continue
                self.provisos.append(rf"{bare} \text{{ is a marginal of }} {name_of(full)}")
                return [_renamed(tree, bare, full) for tree in trees]
        return trees

    def _doubt_conditionals(self, calls: list[Term], kept: list[Term]) -> None:
        r"""If only `q(z \mid x)` is declared, `q(z)` is as a rule an average over another law."""
        defined = {head_of(tree.args[0]) for tree in kept if tree.op == "eq"}
        for head in {call.args[0] for call in calls} - defined:
            own = [groups(d) for d in self.declared if d.op in APPLIED and d.args[0] == head]
            if own and all(parts["|"] and parts[""][0].op != "glyph" for parts in own):
                given = frozenset.intersection(*(names_of(parts["|"]) for parts in own))
                uses = [groups(call)["|"] for call in calls if call.args[0] == head]
                stems = [{name.rstrip("'") for name in names_of(use)} for use in uses]
                if not all(given <= found or any("_" in g for g in given) for found in stems):
                    self.doubts.append(f"Only a conditional of {name_of(head)} is declared.")


def _renamed(tree: Term, bare: Term, full: Term) -> Term:
    return mapped(tree, lambda node: node if node.op == "sub" else full if node == bare else None)
