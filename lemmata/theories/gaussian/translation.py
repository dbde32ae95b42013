"""Set the normal laws aside as one model, and mark each question that a formula asks of it.

The variables are then plain symbols, since everything that averages over them has a closed form.
"""

from __future__ import annotations

import re
from dataclasses import replace

from ...core import ZERO, Term, apply, num, rewrite
from ...core.latex import to_latex
from ...core.meanings import Texts
from .forms import bare
from .laws import Sizes, Stated, arguments, base_of, members, name_of, parameters, stated_law

_DENSITY_OF = re.compile(r"(the )?(probability )?densit(y|ies)( functions?)? of #")
_ENTROPIES = ("H", "h", r"\mathcal{H}", r"\mathbb{H}", r"\mathrm{H}")
_MOMENTS = ("expect", "variance", "covariance")


def _is_named_law(term: Term) -> bool:
    """`q = N(m, S)`."""
    is_named = term.op in ("eq", "define") and name_of(term.args[0])
    return bool(is_named) and len(parameters(term.args[1]) or ()) == 2


def _names_density(term: Term) -> bool:
    return term.op == "property" and bool(_DENSITY_OF.fullmatch(term.value))


def takes(term: Term) -> bool:
    law = stated_law(term, "")
    return (
        bool(law and (law.parents or law.variables[1:]))
        or _is_named_law(term)
        or _names_density(term)
    )


def translate(formulas: Texts, assumed: Texts) -> tuple[Texts, Texts] | None:
    formulas, assumed = _with_one_step(formulas, assumed)
    story = _Story(formulas, assumed)
    claims = [(story.claim(term), text) for term, text in formulas]
    kept = [(story.marked(term), text) for term, text in story.rest]
    has_question = any(term.has("gaussian") for term, _ in (*claims, *kept))
    if not has_question and all(len(s.variables) == 1 and not s.parents for s in story.laws):
        return None
    said = apply("and", *(term for term, _ in formulas))
    everything = apply("and", said, *(term for term, _ in assumed))
    sizes = Sizes([term for term, _ in kept])
    if not sizes.spread([*story.laws, *story.unnamed], everything, said):
        story.refusal = r"give the size of these vectors, as in x \in \mathbb{R}^d"
    if story.refusal:
        refused = ("refused", story.refusal)
        return [(Term("gaussian", (), refused, term.span), text) for term, text in formulas], []
    facts = [(term, " ") for term in sizes.declared]
    for law in story.laws:
        is_of_numbers = not any(map(sizes.of, law.variables))
        facts += [(bare(term), law.text) for term in law.conditions(is_of_numbers)]
    shown = tuple(" ".join(t.split()) for t in story.set_aside)
    model = Term("gaussian_model", (*(law.node for law in story.laws), *story.independent), shown)
    return claims, [*facts, *kept, (model, " ")]


def _with_one_step(formulas: Texts, assumed: Texts) -> tuple[Texts, Texts]:
    """Beside a law of `x_k`, `x_{k+1} = F x_k + w_k` defines one further variable."""
    drawn = {term.args[0] for term, _ in assumed if term.op == "sim"}
    said = [node for term, _ in formulas for node in term.walk() if node.op == "sub"]
    names = {}
    for step in (term for term, _ in assumed if term.op in ("eq", "define")):
        head = step.args[0]
        kin = {n for n in step.args[1].walk() if n.op == "sub" and n.args[:1] == head.args[:1]}
        asked = {n for n in said if n.args[:1] == head.args[:1]}
        is_start = {n for n in kin if not n.args[1].free}
        if (
            head.op == "sub"
            and kin
            and kin <= (drawn | is_start) - {head}
            and asked <= {head, *kin}
        ):
            names[head] = f"{base_of(head)}_{{{head.value[0]}}}"

    def renamed(texts: Texts) -> Texts:
        def rule(node: Term) -> Term:
            return Term("sym", (), names[node], node.span) if node in names else node

        return [(rewrite(term, rule), text) for term, text in texts]

    return renamed(formulas), renamed(assumed)


def _question(kind: str, *args: Term, at: Term, letter: str | None = None) -> Term:
    return Term("gaussian", args, (kind, letter, at.op), at.span)


def _listed(*lists: tuple[Term, ...]) -> list[Term]:
    return [Term("tuple", terms) for terms in lists]


class _Story:
    """What the assumptions say of normal variables, and the `rest` of them."""

    def __init__(self, formulas: Texts, assumed: Texts) -> None:
        self.laws: list[Stated] = []
        self.unnamed: list[Stated] = []
        """The laws that stand in a formula without a variable, for the sake of their sizes."""
        self.named: dict[str | None, Term] = {}
        self.densities: dict[str | None, Term] = {}
        """The variable of each density that words name."""
        self.independent: list[Term] = []
        self.refusal: str | None = None
        self.said = apply("and", *(term for term, _ in formulas))
        stacks = {t.args[0]: t.args[1] for t, _ in assumed if t.op in ("eq", "define")}
        stacks = {head: bare(body) for head, body in stacks.items() if body.op == "matrix"}
        rest = []
        for term, text in assumed:
            spelt = rewrite(term, lambda node: stacks.get(node, node))
            if law := stated_law(spelt, text):
                self.laws.append(law)
            elif _is_named_law(term):
                self.named[name_of(term.args[0])] = bare(term.args[1])
            elif _names_density(term):
                pairs = zip(map(name_of, term.args[0].args), members(term.args[1]), strict=False)
                self.densities.update(pairs)
            elif term.op == "independent":
                self.independent.append(bare(Term("group", term.args)))
            else:
                rest.append((term, text))
        self.set_aside = [
            text or to_latex(term) for term, text in assumed if (term, text) not in rest
        ]
        self.random = {base_of(x) for law in self.laws for x in law.variables}
        self.laws = [self._with_parents(law) for law in self.laws]
        self.rest = [(new, text) for term, text in rest if (new := self._condition(term, text))]

    def _variables(self, term: Term) -> list[Term]:
        """The normal variables that stand outside any moment."""
        if name_of(term):
            return [term] * (base_of(term) in self.random or name_of(term) in self.random)
        parts = () if term.op in _MOMENTS else term.args[term.op in ("apply", "application") :]
        return [x for part in parts for x in self._variables(part)]

    def _with_parents(self, law: Stated) -> Stated:
        used = self._variables(apply("add", *law.means, *law.blocks))
        return replace(law, parents=tuple(dict.fromkeys((*law.parents, *used))))

    def _condition(self, term: Term, text: str) -> Term | None:
        is_typing = term.op == "function" or (term.op == "in" and term.args[1].op == "reals")
        if term.op == "sim" and term.value and base_of(term.args[0]) in self.random:
            return None  # words only said that it is random
        if is_typing or not self._variables(term):
            return term
        head, body = term.args[0], term.args[-1]
        used = self._variables(body)
        is_recurrence = head.op == "sub" and any(
            n.op == "sub" and n.args[0] == head.args[0] and n.args[1].free for n in body.walk()
        )
        if term.op == "define" and (head.op == "apply" or not self._is_given(head)):
            self.random.add(name_of(head))
            return term
        if term.op not in ("eq", "define") or not name_of(head) or is_recurrence or not used:
            self.refusal = f"{text.strip()} is a condition on a normal variable"
            return None
        self.random.add(name_of(head))
        if not self._is_given(head):
            return Term("define", term.args, " ".join(text.split()), term.span)
        if set(used) <= set(self.said.walk()):
            self.refusal = f"it is not clear what is held fixed in {text.strip()}"
        self.laws.append(Stated(None, (head,), tuple(used), (body,), (ZERO,), text))
        return None

    def _is_given(self, variable: Term) -> bool:
        """Whether it is the argument of a density under a derivative or an integral."""
        under = (n for n in self.said.walk() if n.op in ("diff", "integral", "ranged"))
        calls = (n for node in under for n in node.walk() if n.op in ("apply", "application"))
        return any(variable in call.args[1:] for call in calls)

    def claim(self, term: Term) -> Term:
        if term.op == "given" and term.args[-1].op == "sim":  # x | y ~ N(m, S)
            last, law = term.args[-1].args
            term = Term("sim", (term.with_args((*term.args[:-1], last)), law), None, term.span)
        if term.op == "sim" and parameters(term.args[1]):
            sides = [self._law(term.args[0]), self._law(term.args[1])]
        elif term.op == "eq" and any(map(parameters, term.args)):
            sides = [self._density(side) or self._written(side) for side in term.args]
        else:
            return self.marked(term)
        laws = [side for side in filter(None, sides) if len(members(side.args[0])) == 1]
        return _question("same", *laws, at=term) if len(laws) == 2 else self.marked(term)

    def _written(self, term: Term) -> Term | None:
        found = parameters(self.named.get(name_of(term), term))
        if found:
            variable = found[2] if found[2:] else num(0)
            self.unnamed.append(Stated.of(None, variable, (), found, ""))
        return _question("law", *map(self.marked, found), at=term) if found else None

    def _density(self, term: Term) -> Term | None:
        if term.op not in ("apply", "application") or not (letter := name_of(term.args[0])):
            return None
        head, (points, given) = term.args[0], arguments(term)
        if letter in self.named and len(term.args) == 2:
            found = parameters(self.named[letter]) or ()
            return _question("law", *found, self.marked(points[0]), at=term)
        own = [law for law in self.laws if law.letter == letter]
        below = head.args[1:] if head.op == "sub" else ()
        is_plain = base_of(head) in ("p", "f", "P") or (letter == "q" and bool(given))
        variables = points
        if letter in self.densities:
            variables = (self.densities[letter],)
        elif is_plain and not own and below and all(map(self._variables, below)):
            variables = below
        elif len(own) == 1 and not given and not own[0].parents:
            is_marginal = all(map(name_of, points)) and all(map(self._variables, points))
            variables = points if is_marginal else own[0].variables
        elif not own and (below or not is_plain or letter == "f" or self._has_letters()):
            return None
        if len(variables) != len(points) or not all(map(self._variables, variables)):
            return None
        lists = _listed(variables, given, tuple(map(self.marked, points)))
        return _question("marginal", *lists, at=term, letter=letter if own else None)

    def _has_letters(self) -> bool:
        return any(law.letter and law.letter[0] != "#" for law in self.laws)

    def _law(self, term: Term, given: tuple[Term, ...] = ()) -> Term | None:
        """A law by its parameters, its name, its density or its variable."""
        if found := self._written(term) or self._density(term):
            return found
        own = [law for law in self.laws if law.letter and law.letter == name_of(term)]
        if len(own) == 1:
            lists = _listed(own[0].variables, own[0].parents, own[0].variables)
            return _question("marginal", *map(bare, lists), at=term, letter=own[0].letter)
        if term.op == "given":
            term, given = term.args[0], term.args[1:]
        variables = tuple(map(self.marked, members(term)))
        if not all(map(self._variables, members(term))):
            return None
        return _question("marginal", *_listed(variables, given, variables), at=term)

    def marked(self, term: Term) -> Term:
        op, args = term.op, term.args
        found = None
        if op in _MOMENTS:
            found = self._moment(term)
        elif op == "information" and term.value != "js":
            laws = [law for law in map(self._law, args) if law]
            found = _question(term.value, *laws, at=term) if len(laws) == len(args) else None
        elif op in ("apply", "application"):
            found = self._density(term) or self._functional(term)
        elif op == "density":
            found = self._written(term)
        elif op in ("integral", "ranged"):
            found = self._integral(term)
        elif op == "pow" and args[1].value == 2 and (root := self.marked(args[0])).op == "sqrt":
            found = root.args[0].at(term.span) if root.args[0].op == "gaussian" else None
        elif op == "define":
            return term.with_args((args[0], self.marked(args[1])))
        return found or term.with_args(tuple(map(self.marked, args)))

    def _functional(self, term: Term) -> Term | None:
        """An entropy, a mutual information, or a Wasserstein distance."""
        head, (first, rest) = name_of(term.args[0]), arguments(term)
        if head == "I" and ";" in term.value:
            cut = term.value.index("|") + 2 if "|" in term.value else len(term.args)
            stack = Term("tuple", first)
            laws = [self._law(stack, term.args[cut:]), self._law(stack, rest)]
            kind = "mutual"
        elif head in _ENTROPIES:
            stack = Term("tuple", first)
            are_laws = all(parameters(self.named.get(name_of(a), a)) for a in first)
            laws = (
                [*map(self._law, first)]
                if are_laws
                else [self._law(stack if first[1:] else first[0], rest)]
            )
            kind = "entropy"
        elif head in ("W_2", r"\mathcal{W}_2") and len(first) == 2:
            laws, kind = [*map(self._law, first)], "wasserstein"
        else:
            return None
        if None in laws:
            return None
        found = _question(kind, *filter(None, laws), at=term)
        return Term("sqrt", (found.at(None),), None, term.span) if kind == "wasserstein" else found

    def _moment(self, term: Term) -> Term | None:
        count = term.value or len(term.args)
        *bodies, last = term.args[:count]
        last, *given = last.args if last.op == "given" else (last,)
        if not all(g.op == "eq" or not g.has("lt", "le", "gt", "ge", "in") for g in given):
            return None
        letter = None
        if below := term.args[count:]:
            law = below[0].args[1] if below[0].op == "sim" else below[0]
            written = [
                parameters(self.named.get(name_of(b.args[1]), b.args[1]))
                for b in below
                if b.op == "sim"
            ]
            if len(written) == len(below) and all(written):
                letter = f"#{len(self.laws)}"
                for drawn, found in zip(below, filter(None, written), strict=True):
                    self.laws.append(Stated.of(letter, drawn.args[0], (), found, " "))
                    self.random.add(base_of(drawn.args[0]))
                self.independent.append(bare(Term("group", tuple(b.args[0] for b in below))))
            else:
                is_applied = law.op in ("apply", "application")
                letter = name_of(law.args[0] if is_applied else law)
                given += arguments(law)[1] if is_applied else ()
                if below[1:] or not letter or all(stated.letter != letter for stated in self.laws):
                    return None
        if not self.laws:
            return None
        lists = _listed(tuple(map(self.marked, (*bodies, last))), tuple(given))
        return _question("moment", *lists, at=term, letter=letter)

    def _integral(self, term: Term) -> Term | None:
        """Over the whole space, of something with a normal density in it."""
        if term.op == "integral":
            variables, is_whole = term.args[1:2], all(a.op == "unknown" for a in term.args[2:])
        else:
            variables, below, above = (part.args for part in term.args[1:])
            spaces = (b.args[0] if b.op == "pow" else b for b in below)
            is_whole = (
                term.value == "int" and not above and all(s.value == r"\mathbb{R}" for s in spaces)
            )
        body = self.marked(term.args[0])
        is_normal = body.has("gaussian") and is_whole and variables
        return _question("integral", body, *variables, at=term) if is_normal else None
