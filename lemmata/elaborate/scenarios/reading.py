"""A claim and its assumptions, as texts, into one closed scenario."""

from __future__ import annotations

from ...core import Term, apply, rewrite, sym
from ...core.claim import Posed
from ...core.scenario import (
    UNIQUE,
    OutOfScope,
    Rule,
    Scenario,
)  # fmt: skip
from ...syntax.formulas.trees import parse
from .. import conventions
from .chance import without_samples
from .closing import OPTIMAL, Closing, letters_of
from .names import Parsed, parsed
from .phrases import Hypotheses
from .sentences import sentence
from .shapes import Shapes
from .terms import Reader, bare, head_name

_RELATIONS = ("eq", "le", "lt", "ge", "gt")
_STATEMENTS = (*_RELATIONS, "in", "relation", "sim", "define", "property")
_OWN_NODES = ("optimum", "extreme", "given", "gradient", "expect", "variance", "probability", "sim")


def is_assumption(text: str) -> bool:
    """Whether its words are known, or it has notation of these theories and none that is unread."""
    try:
        _, _, (found,) = parsed("0", [sentence(text)])
    except OutOfScope:
        return False
    nodes = [node for tree in found.trees for node in tree.walk()]
    if any(node.op in ("unread", "words", "phrase") for node in nodes):
        return False
    return bool(found.phrases) or sentence(text).is_sure or any(map(_is_own_notation, nodes))


def _is_own_notation(node: Term) -> bool:
    if node.op == "in":
        where = node.args[1]
        return where.op == "prefix" or (where.args[0] if where.op == "sub" else where).op == "sym"
    if node.op == "relation":
        return node.value == ":" or "subset" in node.value
    if node.op in ("apply", "application"):
        return bare(head_name(node.args[0])) in ("prox", "proj", "dist", r"\sigma")
    is_optimum = node.op == "ranged" and node.value.endswith(("min", "max", "inf", "sup"))
    return is_optimum or node.op in _OWN_NODES


class Rereader:
    """Reads edits of a claim quickly, with its names as they were."""

    def __init__(self, scenario: Scenario) -> None:
        posed, self._scenario = scenario.posed, scenario
        self._names, self._letters, _ = parsed(posed.text, list(map(sentence, posed.assumptions)))
        self.tree = parse(posed.text, self._letters).tree
        terms = [
            scenario.goal,
            *(t.constant for t in scenario.traits),
            *(r.term for r in scenario.rules),
        ]
        names = {name for term in terms for name in term.free if not name.startswith("#")}
        names -= {*scenario.ranks, *scenario.lags}
        self.letters = [
            sym(k)
            for k in sorted(names)
            if not k.endswith(("_", *OPTIMAL)) and k not in conventions.RUNNING
        ]
        """The numbers that one may be mistaken for another."""

    def goal(self, tree: Term) -> Term | None:
        """As the models can evaluate it, if its own reading needs no custom."""
        try:
            known = Hypotheses(Reader(self._names))
            goal = without_samples(_goal(tree, known), known)
            shapes = Shapes(dict(self._scenario.ranks))
            shapes.infer([goal])
            return shapes.typed(goal)
        except OutOfScope:
            return None

    def means(self, text: str, goal: Term) -> bool:
        found = self.goal(parse(text, self._letters).tree)
        return found is not None and _flat(found) == _flat(goal)

    def subscripted(self, node: Term, index: Term) -> Term:
        return Term("index", (node.args[0], index))


def _flat(term: Term) -> object:
    """The same for terms that differ only in grouping, or in where a product's sign stands."""
    sign, parts = 1, []
    waiting = [term]
    for node in waiting:
        if node.op in ("neg", "mul") or (node.op == "div" and node.args[0].op == "neg"):
            sign *= -1 if node.op == "neg" else 1
            waiting += [node.args[0], 1 / node.args[1]] if node.op == "div" else node.args
        else:
            args = [b for a in node.args for b in (a.args if a.op == node.op == "add" else (a,))]
            parts.append(repr((node.op, node.value, [_flat(a) for a in args])))
    return sign, sorted(parts)


def read(posed: Posed) -> Scenario:
    names, letters, found = parsed(posed.text, list(map(sentence, posed.assumptions)))
    known = Hypotheses(Reader(names))
    for own in found:
        is_event = any(phrase == "event" for phrase, _ in own.phrases)
        known.reader.events |= {head_name(subject) for subject in own.subjects if is_event}
    for text, own in zip(posed.assumptions, found, strict=True):
        _assume(known, own, text in posed.premises)
    tree = parse(posed.text, letters).tree
    return Closing(_goal(tree, known), known).scenario(posed)


def _goal(tree: Term, known: Hypotheses) -> Term:
    reader = known.reader
    if tree.op == "in" and tree.args[1].op == "prefix" and tree.args[1].value == r"\partial":
        call, z = reader.term(tree.args[1].args[0]), sym("z_{any}")
        if call.op == "call":
            slope = apply("inner", reader.term(tree.args[0]), z - call.args[0])
            return apply("le", call + slope, call.with_args((z, *call.args[1:])))
    if tree.op not in _RELATIONS:
        raise OutOfScope("it is not an equation or an inequality")
    goal = reader.term(tree)
    return rewrite(goal, lambda n: Term("argmin", n.args, UNIQUE) if n.op == "argmin" else n)


def _assume(known: Hypotheses, own: Parsed, is_premise: bool) -> None:
    first = len(known.rules)
    for node in own.formulas:
        if not own.phrases or node.op in _STATEMENTS:
            known.formula(node)
    for phrase, formulas in own.phrases:
        known.say(phrase, own.subjects, list(formulas))
    for guard in own.guards:
        known.formula(guard)
    new = [rule.term for rule in known.rules[first:]]
    running = {name for term in new for name in letters_of(term)}
    guards = [t for t in new if t.free & running and not letters_of(t) and not t.has("index")]
    known.rules[first:] = [
        Rule(term, own, tuple([g for g in guards if g.free & set(own)]))
        for term in new
        if term not in guards
        for own in [() if is_premise else letters_of(term)]
    ]
