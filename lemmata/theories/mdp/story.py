"""What the assumptions say of an MDP: its parts, its tables, and the names that they define."""

from __future__ import annotations

import re

from ...core import ONE, ZERO, Term, apply, sym
from ...core.latex import to_latex
from ...core.meanings import Texts
from ...core.records import record
from ..gaussian.forms import bare
from .names import Name, call, is_policy, label, name_of, stem
from .process import Process, distribution
from .tables import Refused, Spaces, Table

_FILLERS = re.compile(
    r"\b(the|any|arbitrary|two|some|fixed|finite|tabular|discounted|infinite horizon|stationary"
    r"|stochastic|randomi[sz]ed|markov(ian)?(?! decision)|probability|differentiable"
    r"|with|over states)\b"
)
_WORDS = {
    "mdp": r"mdp|markov decision process",
    "policy": r"(positive |deterministic |parameteri[sz]ed |behaviou?r |target )*polic(y|ies)",
    "optimal policy": r"(deterministic )?optimal policy",
    "greedy": r"greedy( policy)?",
    "greedy for": r"(greedy (policy )?)?(respect to|for|w\.?r\.?t\.?) #",
    "distribution": r"(positive |initial |start(ing)? |state |target )*"
    r"(distributions?|density)( over #)?",
    "proposal": r"(positive )?proposal( density| distribution| kernel)?",
    "optimality": r"(bellman optimality|optimal bellman|bellman) operator",
    "evaluation": r"(bellman )?((policy )?evaluation |expectation )?operator (of|for) #",
    "standard": r"(optimal )?(state |action |state action )?(value|advantage|q) function( of #)?",
    "occupancy": r"normali[sz]ed (state )?(occupancy( measure)?|visitation( distribution)?)",
}
_ROLES = {
    "P": ("P", "p", "T"), "R": ("r", "R", "c"), "discount": (r"\gamma", r"\beta"),
    "start": (r"\rho", r"\mu", "d", r"\nu"),
}  # fmt: skip


def kind_of(term: Term) -> str | None:
    said = " ".join(_FILLERS.sub("", term.value.replace("-", " ")).split())
    said = re.sub(r"(function|operator|measure)s", r"\1", said)
    return next((kind for kind, words in _WORDS.items() if re.fullmatch(words, said)), None)


def takes(term: Term) -> bool:
    if term.op == "property":
        return bool(kind_of(term))
    if term.op == "in" and term.args[1].value in (r"\mathcal{S}", r"\mathcal{A}"):
        return stem(label(term.args[0]) or "") == stem(term.args[1].value).lower()
    nodes = list(term.walk())
    return any(
        n.op in ("application", "given") or n.value in (r"\mathcal{S}", r"\mathcal{A}")
        for n in nodes
    ) or any(n.op == "pow" and is_policy(n.args[1]) for n in nodes)


def signature_of(term: Term, sets: dict[str, str]) -> tuple[Term, str, Term | None] | None:
    r"""The name, the arguments and the range in `V : S \to R` and `V \in R^{|S|}`."""
    if term.op == "relation" and term.value == ":" and term.args[1].op == "tends":
        domain, image = term.args[1].args
    elif term.op == "in" and term.args[1].op == "reals" and term.args[1].args:
        domain, image = term.args[1], None
    else:
        return None
    leaves = [node for node in domain.walk() if not node.args]
    names = [node.value for node in _leaves(domain)]
    if not all(node.value in sets for node in leaves):
        return None
    return term.args[0], "".join(sets[name] for name in names), image


def _leaves(term: Term) -> list[Term]:
    return [leaf for part in term.args for leaf in _leaves(part)] if term.args else [term]


@record
class Definition:
    name: Name
    operand: Term | None
    """The V of `(TV)(s) := ...`."""
    parameters: tuple[Term, ...]
    body: Term
    stated: tuple[Term, str]


class Story:
    def __init__(self, formulas: Texts, assumed: Texts) -> None:
        self.everything = apply("and", *(term for term, _ in (*formulas, *assumed)))
        self.facts: list[Term] = []
        """The shapes of the tables in use, and what they are known to satisfy."""
        self.rest: Texts = []
        self.sorts: dict[str, str] = {}
        """The arguments of each declared table."""
        self.members: dict[str, str] = {}
        """The letters that are declared to be states or actions."""
        self.laws: dict[str, bool] = {}
        """The tables that are distributions, and whether they are positive."""
        self.policies: set[str] = set()
        self.words: dict[str, tuple[str, Term | None]] = {}
        """What words say a name is, with their parameter."""
        self.definitions: dict[object, list[Definition]] = {}
        self.roles = {"P": "P", "R": "r", "discount": r"\gamma"}
        self.directions: set[Term] = set()
        """The parameters of policies that have no formula."""
        sets = [r"\mathcal{S}", r"\mathcal{A}"]
        tuples = {
            t.args[0]: t.args[1] for t, _ in assumed if t.op == "eq" and t.args[1].op == "tuple"
        }
        declared = [t for t, _ in assumed if t.op == "property" and kind_of(t) == "mdp"]
        self.is_process = bool(declared)
        for subject in (term.args[0].args[0] for term in declared):
            if parts := [label(part) or "" for part in tuples.get(subject, subject).args]:
                sets = parts[:2]
                self._assign(parts[2:])
        self.spaces = Spaces(*sets)
        self._made: dict[str, Table] = {}
        others = [
            (t, text) for t, text in assumed if not (t in declared or tuples.get((*t.args, t)[0]))
        ]
        others = [(term, text) for term, text in others if not self._declares(term, text)]
        self.rest += [(term, text) for term, text in others if not self._defines(term, text)]
        self._open_cycles()
        discount = sym(self.roles["discount"])
        self.facts += [apply("ge", discount, ZERO), apply("lt", discount, ONE)] * self.is_process
        steps = Table("sas", lambda *k: self.table(self.roles["P"], "sas", is_law=True).at(*k))
        self.process = Process(self.spaces, steps, Table("sa", self._reward), discount)

    def _assign(self, names: list[str]) -> None:
        for name in names:
            role = next((role for role, stems in _ROLES.items() if stem(name) in stems), None)
            if role is None:
                raise Refused(f"only a discounted MDP is read, and {name} is no part of one")
            self.roles[role] = name
            if role == "start":
                self.sorts[name], self.laws[name] = "s", False

    def _reward(self, s: Term, a: Term) -> Term:
        name = self.roles["R"]
        calls = filter(None, map(call, self.everything.walk()))
        counts = {len(arguments) for head, arguments in calls if head == sym(name)}
        sorts = self.sorts.get(name) or {1: "s", 3: "sas"}.get(max(counts, default=2), "sa")
        table = self.table(name, sorts)
        if sorts == "sas":
            return self.spaces.total(
                "s", lambda t: self.process.steps.at(s, a, t) * table.at(s, a, t)
            )
        return table.at(*(s, a)[: len(sorts)])

    def table(self, name: str, sorts: str, is_law: bool = False) -> Table:
        """Any table at all, or any distribution. It is declared when it is first used."""
        if name not in self._made:
            own = sym(name)
            table = self._made[name] = Table(sorts, lambda *k: apply("index", own, *k), name)
            sizes = (self.spaces.sizes[sort] for sort in sorts)
            self.facts.append(apply("in", own, apply("reals", *sizes)))
            if is_law or name in self.laws:
                self.facts += distribution(self.spaces, table, self.laws.get(name, False))
        if self._made[name].sorts != sorts:
            raise Refused(f"{name} is used with different arguments")
        return self._made[name]

    def sort_of(self, term: Term) -> str | None:
        """Whether a symbol is a state or an action."""
        name = label(term.args[0] if term.op == "sub" else term)
        if not name or (term.op == "sym" and name in self.spaces.sets):
            return None
        letter = stem(name).lower() if term.op == "sub" and name in ("S", "A") else stem(name)
        usual = {stem(space).lower(): sort for space, sort in self.spaces.sets.items()}
        return self.members.get(name) or (usual if self.is_process else self.members).get(letter)

    def timed(self, term: Term) -> str | None:
        """The sort of `s_t` and `a_t`. A reward is `r_t`, or `R_{t+1}` one step later."""
        if term.op != "sub" or len(term.args) != 2 or term.args[0].op != "sym":
            return None
        is_time = term.args[1].ops <= {"sym", "num", "add", "neg"} and not self.is_script(
            term.args[1]
        )
        name = term.args[0].value
        return (self.sort_of(term) or (name if name in ("r", "R") else None)) if is_time else None

    def is_script(self, term: Term) -> bool:
        name = label(term) or ""
        return is_policy(term) or name in self.policies or name in self.laws

    def name_of(self, term: Term) -> Name | None:
        return name_of(term, self.is_script)

    def _declares(self, term: Term, text: str) -> bool:
        if term.op == "property" and (kind := kind_of(term)):
            for subject in term.args[0].args:
                self._describe(subject, kind, term)
            return True
        if found := signature_of(term, self.spaces.sets):
            subject, sorts, image = found
            if image and image.op == "apply" and image.args[0].value == r"\Delta":
                sorts += self.spaces.sets.get(image.args[1].value, "")
                self.laws[label(subject) or ""] = False
            elif image and image.op in ("tuple", "interval") and len(image.args) == 2:
                low, high = (bare(end) for end in image.args)
                opened = [mark in "()" for mark in image.value]
                self.rest.append((apply("lt" if opened[0] else "le", low, subject), text))
                self.rest.append((apply("lt" if opened[1] else "le", subject, high), text))
            elif image and image.value != r"\mathbb{R}":
                raise Refused(f"cannot read the range of {to_latex(subject)}")
            self.sorts[label(subject) or ""] = sorts
            return True
        if term.op != "in" or not (name := label((call(term.args[0]) or term.args)[0])):
            return False
        where = term.args[1]
        if where.op == "sym" and where.value in self.spaces.sets:
            self.members[
                label(term.args[0].args[0]) or "" if term.args[0].op == "sub" else name
            ] = self.spaces.sets[where.value]
            return True
        is_simplex = where.op in ("apply", "sub", "mul") and where.args[0].value == r"\Delta"
        over = "".join(self.spaces.sets.get(n.value, "?") for n in _leaves(where)[1:])
        if is_simplex and over in ("s", "a"):
            self.laws[name] = False
            is_conditional = term.args[0].op == "application"
            self.sorts.setdefault(name, "sa" if over == "a" else "sas" if is_conditional else "s")
            self.policies |= {name} if over == "a" else set()
            return True
        return False

    def _describe(self, subject: Term, kind: str, said: Term) -> None:
        head, arguments = call(subject) or (subject, ())
        name = label(head) or ""
        if kind in ("policy", "greedy", "greedy for", "optimal policy"):
            self.policies.add(name)
        if kind in ("policy", "distribution", "proposal"):
            self.sorts[name] = {"policy": "sa", "proposal": "ss"}.get(
                kind, "s" * max(len(arguments), 1)
            )
            self.laws[name] = "positive" in said.value
        if kind == "proposal":
            letters = (n.value for n in self.everything.walk() if n.op == "sym")
            self.members |= {k: "s" for k in letters if stem(k) in ("x", "y", "z", r"\theta")}
        if kind == "policy" and "deterministic" in said.value:
            kind = "deterministic"
        if kind not in ("policy", "distribution", "proposal") and (found := self.name_of(head)):
            key = found.letter + "*" * found.is_optimal
            if kind != "greedy" or key not in self.words:
                self.words[key] = kind, bare(said.args[1]) if said.args[1:] else None

    def _defines(self, term: Term, text: str) -> bool:
        stated = term, text
        while term.op == "forall":
            term = term.args[0]
        if term.op not in ("eq", "define"):
            return False
        head, parameters = call(term.args[0]) or (term.args[0], ())
        if head.op == "mul" and not parameters and self.sort_of(head.args[-1]):
            head, parameters = head.with_args(head.args[:-1]), head.args[-1:]
            head = head.args[0] if len(head.args) == 1 else head
        if head.op == "mul" and len(head.args) == 2 and (inner := call(head.args[1])):
            head, parameters = head.with_args((head.args[0], inner[0])), inner[1]
        operand = None
        if len(head.args) == 2 and head.op in ("mul", "apply", "application"):
            head, operand = head.args
        elif len(parameters) == 1 and stem(label(parameters[0]) or "") in ("V", "Q", "v", "q", "f"):
            operand, parameters = parameters[0], ()
        name = self.name_of(head)
        is_stated = term.op == "define" or ":=" in text or "coloneq" in text or "triangleq" in text
        if not name or not all(map(label, parameters)) or len(set(parameters)) < len(parameters):
            return False
        if operand and (
            operand.op != "sym" or "*" in operand.value or not (is_stated or parameters)
        ):
            return False
        is_scalar = not (parameters or operand or name.scripts or label(head) in self.sorts)
        if is_scalar and (head.op == "sub" or not is_stated) and stem(name.letter) not in "VQ":
            return False
        own = Definition(name, operand, parameters, bare(term.args[1]), stated)
        self.definitions.setdefault(name.key, []).append(own)
        return True

    def _open_cycles(self) -> None:
        """An equation that leads back to its own name is a condition, and no definition."""

        def used(key: object) -> set[object]:
            found: set[object] = set()
            for definition in self.definitions.get(key, ()):
                is_overloaded = not all(map(self.sort_of, definition.parameters))
                stack = [] if is_overloaded else [definition.body]
                while stack:
                    node = stack.pop()
                    name = self.name_of(node)
                    found |= {name.key} if name and node != definition.operand else set()
                    stack += name.scripts if name else node.args
            return found

        cyclic = []
        for key in self.definitions:
            reached = used(key)
            for _ in self.definitions:
                reached = reached.union(*map(used, reached))
            cyclic += [key] * (key in reached)
        for key in cyclic:
            self.rest += [definition.stated for definition in self.definitions.pop(key)]
