"""Which names are functions, sets, sigma-algebras and iterates, and the formulas parsed so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ...core import BINDERS, ONE, Term, sym
from ...core.records import record
from ...core.scenario import OutOfScope, offset
from ...syntax.formulas.reading import Letters
from ...syntax.formulas.trees import parse, parse_conditions, survey
from .. import conventions
from .hypotheses import subjects_in
from .sentences import Sentence
from .terms import Names, bare, head_name

_OF_FUNCTIONS = frozenset({
    "hessian", "smooth", "lipschitz", "strongly convex", "strongly concave", "weakly convex", "pl",
    "differentiable", "strictly convex", "convex", "concave", "function",
})  # fmt: skip
_TAKING_A_FIELD = ("measurable", "adapted", "predictable", "differences", "independent of")
_CALLS = ("apply", "application")
_SCRIPT = re.compile(r"\\math(?:cal|scr|frak)\{.*")


@record
class Parsed:
    formulas: tuple[Term, ...]
    phrases: tuple[tuple[str, tuple[Term, ...]], ...]
    guards: tuple[Term, ...]

    @property
    def subjects(self) -> list[Term]:
        found = [subject for node in self.formulas for subject in subjects_in(node)]
        return list(dict.fromkeys(found))

    @property
    def trees(self) -> list[Term]:
        return [*self.formulas, *(f for _, own in self.phrases for f in own), *self.guards]


def parsed(goal: str, sentences: Sequence[Sentence]) -> tuple[Names, Letters, list[Parsed]]:
    """The first pass finds the functions, so that the second can tell `f(x)` from `a(x - y)`."""
    texts = [goal, *(t for s in sentences for t in (*s.formulas, *s.guards))]
    texts += [text for s in sentences for _, own in s.phrases for text in own]
    if any(r"\mathbb{C}" in text for text in texts):
        raise OutOfScope("its numbers are complex")
    letters = survey(*texts)
    # To be the subject of words is not to be used as a value.
    used = survey(goal, *(text for s in sentences if not s.phrases for text in s.formulas))
    names = Names()
    for _ in range(2):
        found = [_parsed(s, letters) for s in sentences]
        tree = parse(goal, letters).tree
        names = _names(
            tree, found, used, r"\mathcal{C}" if r"\mathcal{C}" in "".join(texts) else "C"
        )
        nodes = [n for t in (tree, *(t for p in found for t in p.trees)) for n in t.walk()]
        everything = {_key(head_name(n)) for n in nodes if _is_name(n)}
        functions = frozenset(map(_key, names.functions))
        values = frozenset(everything - functions - {r"\sigma"} | (letters.values & {r"\sigma"}))
        first, letters = letters, Letters(functions, functions, values, values)
    return names, first, found


def _key(name: str) -> str:
    letter, subscript, _ = name.partition("^")[0].partition("_")
    return letter + (subscript or "_" * name.endswith("_"))


def _is_name(node: Term) -> bool:
    return (node.args[0] if node.op == "sub" else node).op == "sym"


def _parsed(sentence: Sentence, letters: Letters) -> Parsed:
    def conditions(texts: Iterable[str]) -> tuple[Term, ...]:
        return tuple([node for text in texts for node in parse_conditions(text, letters)])

    def subjects(text: str) -> Iterable[Term]:
        found = parse_conditions(text, letters)
        return found if all(n.op != "property" for n in found) else [parse(text, letters).tree]

    said = tuple(
        [(name, tuple([parse(t, letters).tree for t in own])) for name, own in sentence.phrases]
    )
    if any(node.has("unread") for _, own in said for node in own):
        raise OutOfScope("a formula among its words cannot be read")
    if not said:
        return Parsed(conditions(sentence.formulas), (), ())
    formulas = tuple([node for text in sentence.formulas for node in subjects(text)])
    guards = [text for text in sentence.guards if not re.fullmatch(r"[\w\s,]*", text)]
    return Parsed(formulas, said, conditions(guards))


def _names(goal: Term, found: list[Parsed], letters: Letters, complexes: str) -> Names:
    names = Names(complexes=complexes)
    trees = [goal, *(tree for own in found for tree in own.trees)]
    nodes = [node for tree in trees for node in tree.walk()]
    for own in found:
        _from_words(names, own, nodes)
    for node in nodes:
        _from_use(names, node, letters)
    for node in (node for own in found for node in own.formulas):
        _from_definition(names, node)
    inside = [m for n in nodes if n.op in ("norm", "inner") for m in n.args]
    inside += [part for n in inside if n.op == "add" for part in n.args]
    inside += [n.args[0] for n in inside if n.op == "neg"]
    vectors = {_name(names, node) for node in inside if node.op == "apply"}
    names.compressors = {n for n in vectors - names.formulas.keys() if n in conventions.COMPRESSOR}
    names.functions -= names.sets
    return names


def _name(names: Names, node: Term) -> str:
    while node.op in ("gradient", *_CALLS):
        node = node.args[0]
    return names.complexes if node.op == "complexes" else head_name(node) if _is_name(node) else ""


def _from_words(names: Names, own: Parsed, nodes: list[Term]) -> None:
    said = {phrase for phrase, _ in own.phrases}
    subjects = {_name(names, subject) for subject in own.subjects} - {""}
    places = [n.args[1] for n in nodes if n.op in ("in", "sub") and len(n.args) == 2]
    places += [n.args[0] for n in nodes if n.op == "relation" and "subset" in n.value]
    places += [n.args[-1] for n in nodes if n.op in _CALLS and bare(str(n.args[0].value)) == "dist"]
    is_place = not subjects.isdisjoint(_name(names, place) for place in places)
    is_applied = any(n.op in _CALLS and _name(names, n) in subjects for n in nodes)
    is_capital = all(name in conventions.CAPITAL for name in subjects)
    if said & {"field", "filtration"}:
        names.fields |= subjects
    elif "convex" in said and ("set" in said or (is_place and is_capital and not is_applied)):
        names.sets |= subjects
    elif said & _OF_FUNCTIONS:
        names.functions |= subjects
    for phrase, formulas in own.phrases:
        if phrase in ("minimiser", "stationary", "subgradient"):
            names.functions |= {_name(names, formulas[0])} - {""}
        elif phrase in _TAKING_A_FIELD or phrase.endswith("martingale"):
            names.fields |= {n for f in formulas if _SCRIPT.match(n := _name(names, f))}


def _from_use(names: Names, node: Term, letters: Letters) -> None:
    op, args = node.op, node.args
    if op in ("gradient", "prefix") or (op == "relation" and node.value == ":"):
        names.functions |= {_name(names, args[0])} - {""}
    elif op in ("given", "independent"):
        names.fields |= {n for a in args[1:] if _SCRIPT.match(n := _name(names, a))}
    elif op in _CALLS and (name := _name(names, node)):
        is_number = name.rstrip("_") in conventions.COEFFICIENT and not _is_name(args[1])
        is_factor = is_number or (
            _key(name) in letters.values and name not in conventions.OBJECTIVE
        )
        is_operator = bare(name) in ("prox", "proj", r"\pi") and name.endswith("_")
        if name != r"\sigma" and (len(args) > 2 or is_operator or not is_factor):
            names.functions.add(name)
    elif op in ("eq", "define") and args[0].op == "pow" and args[0].args[0].op == "sym":
        letter, shift = offset(args[0].args[1]) or ("", 0)
        powers = (n for n in node.walk() if n.op in ("pow", "marked") and n.args[1:])
        raised = {n.args[0].value for n in powers if letter in n.args[1].free}
        if letter in conventions.RUNNING and shift:
            names.iterates |= {n for n in raised if n and n not in conventions.COEFFICIENT}
    elif op == "in" and args[0].op == "pow" and args[1].op == "reals" and args[1].args:
        names.iterates.add(args[0].args[0].value)
    elif op in BINDERS and len(args) > 3:
        names.sizes |= args[3].free


def _from_definition(names: Names, node: Term) -> None:
    while node.op in ("forall", "implies"):
        node = node.args[node.op == "implies"]
    if node.op not in ("eq", "define"):
        return
    left, right = node.args
    name = _name(names, left)
    if left.op == "sub" and right.op in _CALLS and right.args[0] == sym(r"\sigma"):
        names.fields.add(name)
    elif left.op in _CALLS and name and (left.op != "apply" or not any(left.value)):
        parameters = left.args[1:]
        is_open = all(p.op == "sym" and "*" not in p.value for p in parameters)
        if is_open and all(p.value in right.free for p in parameters) and name not in _heads(right):
            names.formulas.setdefault(name, (left, right))
            names.functions.add(name)
    elif _is_name(left) and _is_of_functions(names, right):
        names.formulas[name] = Term("apply", (left,), ONE), right
        names.functions.add(name)


def _heads(node: Term) -> set[str]:
    r"""With `f_` for f_i, and so without `f`."""
    return {head_name(node)} if _is_name(node) else set().union(*map(_heads, node.args))


def _is_of_functions(names: Names, node: Term) -> bool:
    """Like the `f + g` of `F = f + g`."""
    is_bare = not node.has(*_CALLS, "ranged", "optimum", "extreme")
    return is_bare and not names.functions.isdisjoint(_heads(node))
