"""What a name stands for in an MDP: its definition, its standard meaning, or any table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import ONE, Term, apply, sym
from .names import Name, is_policy, label, stem
from .story import Definition
from .tables import Linear, Operator, Refused, Table, Value, identity

if TYPE_CHECKING:
    from .formulas import Frame, Translator

_MEANINGFUL = ("V", "Q", "A", "v", "q", "d", "p", "P", "J", "G", r"\rho", r"\mu", r"\nu", r"\pi")
"""Nobody means any table at all by these, unless it is declared or an operator acts on it."""
_PARAMETRISED = re.compile(r"\\pi_\{(\\theta|\\phi|w)\}")


def meaning(read: Translator, term: Term, frame: Frame, sorts: str | None) -> Value | None:
    """None for a plain number. `sorts` are those of the arguments that it is given."""
    story, process = read.story, read.process
    if not (name := story.name_of(term)) or story.sort_of(term):
        return None
    own = [d for d in story.definitions.get(name.key, ()) if all(map(story.sort_of, d.parameters))]
    if operators := [d for d in own if d.operand]:
        return _operator(read, operators, name, frame)
    if own and (found := _defined(read, own, name, frame, sorts)):
        return found
    if term.op == "sub" and not name.scripts:
        _refuse_families(read, term, frame)
    kind, parameter = story.words.get(name.letter + "*" * name.is_optimal, (None, None))
    letter = stem(name.letter).upper() if len(stem(name.letter)) == 1 else ""
    letter = next((k for k in "PR" if name.letter == story.roles[k]), letter)
    is_bare = re.fullmatch(r"(\\math\w+\{)?\w\}?", name.letter)
    if story.is_process and (found := _in_words(read, name, kind, parameter, frame)):
        return found
    if name.scripts or (name.is_optimal and letter in ("V", "Q", "A", "T")):
        policy = read.table(name.scripts[0], frame, "sa") if name.scripts else None
        is_standard = is_bare and letter and len(name.scripts) < 2 and story.is_process
        if not (is_standard and (found := process.standard(letter, policy))):
            raise Refused(f"define {name.letter} of a policy")
        return found
    text = label(term) or ""
    if story.is_process and text == story.roles["P"]:
        return process.steps if sorts else Linear(lambda columns: _only(process.steps, columns))
    if story.is_process and text == story.roles["R"]:
        is_own = sorts not in (None, "sa")
        return story.table(text, sorts) if sorts and is_own else process.rewards
    if story.is_process and letter == "T" and is_bare and not sorts and text not in story.sorts:
        return process.bellman(None) if text != "T" or read.has_operand(term) else None
    if text in ("I", r"\mathbf{I}") or term.op == "identity":
        return Linear(identity)
    if story.is_process and (is_policy(term) or text in story.policies):
        if moving := _PARAMETRISED.fullmatch(text):
            return _smooth_policy(read, text, sym(moving[1]))
        return story.table(text, "sa", is_law=True)
    if text in story.sorts:
        return _declared(read, term, text, story.sorts[text])
    sorts = sorts or read.guessed_sorts(term)
    if sorts and stem(text) in _MEANINGFUL and not read.has_operand(None):
        raise Refused(rf"say what {text} is, as in {text} : \mathcal{{S}} \to \mathbb{{R}}")
    return story.table(text, sorts) if sorts else None


def _declared(read: Translator, term: Term, name: str, sorts: str) -> Table:
    """Beside the optimal values, any V is V^* plus any error, since bounds are sharp near V^*."""
    story, process = read.story, read.process
    letter = {"s": "V", "sa": "Q"}.get(sorts)
    is_compared = story.is_process and sym(f"{letter}^{{*}}") in story.everything.walk()
    if stem(name) != letter or not is_compared or any(term in t.walk() for t, _ in story.rest):
        return story.table(name, sorts)
    best = process.values(None) if letter == "V" else process.backed_up(process.values(None))
    error = story.table(f"({name} - {letter}^*)", sorts)
    return Table(sorts, lambda *k: best.at(*k) + error.at(*k), name)


def _only(steps: Table, columns: str) -> Table:
    if columns != "s":
        raise Refused("the transitions act on a function of the next state")
    return steps


def _refuse_families(read: Translator, term: Term, frame: Frame) -> None:
    """`V_k` and `V_{k+1}` are separate tables, which says too little of a recurrence."""
    base, story = term.args[0], read.story
    if stem(label(base) or "") not in ("V", "Q", "v", "q", r"\pi") or _PARAMETRISED.match(
        label(term) or ""
    ):
        return
    heads = [d.stated[0] for ds in story.definitions.values() for d in ds]
    stated = (*heads, *(t for t, _ in story.rest))
    is_general = (
        any(
            n.args[:1] == (base,) and n.op == "sub" and n.args[1].free - {"V", "Q"}
            for n in t.walk()
        )
        for t in stated
    )
    tying = [
        t
        for t, found in zip(stated, is_general, strict=True)
        if found and t.op in ("eq", "define", "forall")
    ]
    is_stated = any(term in t.walk() for t in tying)
    if any(sym(k) in frame for k in term.args[1].free) or (tying and not is_stated):
        raise Refused(f"{label(term)} may be tied to its namesakes by a recurrence")


def _in_words(
    read: Translator, name: Name, kind: str | None, parameter: Term | None, frame: Frame
) -> Value | None:
    story, process = read.story, read.process
    if kind == "optimal policy" or (name.is_optimal and name.letter == r"\pi"):
        return process.greedy(r"\pi^*", process.backed_up(process.values(None)))
    if kind == "greedy for" and parameter:
        worth = read.table(parameter, frame)
        return process.greedy(
            name.letter, process.backed_up(worth) if worth.sorts == "s" else worth
        )
    if kind == "deterministic":
        return process.greedy(name.letter, story.table(rf"\tilde{{Q}}_{{{name.letter}}}", "sa"))
    if kind in ("optimality", "evaluation") and not name.scripts:
        return process.bellman(read.table(parameter, frame, "sa") if parameter else None)
    if kind == "occupancy" and name.scripts:
        start = name.scripts[1:] or [
            sym(k) for k, s in story.sorts.items() if s == "s" and k in story.laws
        ]
        if len(start) == 1:
            policy, first = (
                read.table(name.scripts[0], frame, "sa"),
                read.table(start[0], frame, "s"),
            )
            visits = process.visits(policy, first, process.discount)
            return Table("s", lambda s: (1 - process.discount) * visits.at(s))
    if kind in ("greedy", "occupancy") or (
        kind == "standard" and not (name.scripts or name.is_optimal)
    ):
        raise Refused(f"define {name.letter} by a formula")
    return None


def _smooth_policy(read: Translator, name: str, parameter: Term) -> Table:
    """One that moves with its parameter, which stands for any one direction among many."""
    story, spaces = read.story, read.spaces
    level, slope = (story.table(rf"\{letter}_{{\pi}}", "sa") for letter in ("chi", "xi"))
    story.directions.add(parameter)

    def weight(s: Term, a: Term) -> Term:
        return ONE / 16 + (level.at(s, a) + parameter * slope.at(s, a)) ** 2

    def chance(s: Term, a: Term) -> Term:
        return weight(s, a) / spaces.total("a", lambda b: weight(s, b))

    return spaces.named(name, "sa", lambda: spaces.array(Table("sa", chance)))


def _scripted(read: Translator, definition: Definition, name: Name, frame: Frame) -> Frame:
    """A definition for one policy is one for all."""
    pairs = zip(definition.name.scripts, name.scripts, strict=True)
    return {own: read.table(given, frame) for own, given in pairs}


def _table(read: Translator, definition: Definition, inner: Frame) -> Value:
    parameters = definition.parameters
    if not parameters:
        return read.value(definition.body, inner)
    sorts = "".join(read.story.sort_of(p) or "" for p in parameters)

    def at(*k: Term) -> Term:
        return read.number(definition.body, {**inner, **dict(zip(parameters, k, strict=True))})

    return Table(sorts, at, definition.name.letter)


def _defined(
    read: Translator, own: Sequence[Definition], name: Name, frame: Frame, sorts: str | None
) -> Value | None:
    values = [_table(read, d, _scripted(read, d, name, frame)) for d in own]
    tables = [v for v in values if isinstance(v, Table)]
    found = next((t for t in tables if t.sorts == sorts), values[0])
    if isinstance(found, Table) and found.sorts == "ss" and not sorts:
        return Linear(lambda columns: _only(found, columns))
    if isinstance(found, Table) and name.letter in read.story.laws and not name.scripts:
        return replace(found, name=name.letter)
    return found


def _operator(read: Translator, own: Sequence[Definition], name: Name, frame: Frame) -> Operator:
    def acts(table: Table) -> Table:
        for definition in own:
            operand = definition.operand or ONE
            is_of_pairs = stem(label(operand) or "").upper() == "Q"
            if len(own) == 1 or is_of_pairs == (table.sorts == "sa"):
                inner = {**_scripted(read, definition, name, frame), operand: table}
                if isinstance(found := _table(read, definition, inner), Table):
                    return found
        raise Refused(f"{name.letter} cannot act on this")

    return Operator(acts)


def of_others(
    read: Translator, head: Term, arguments: Sequence[Term], frame: Frame
) -> Value | None:
    r"""`J(\pi)`, `J(\theta)` and `V^\pi(\rho)`, by their definitions."""
    story, name = read.story, read.story.name_of(head)
    for definition in story.definitions.get(name.key, ()) if name else ():
        parameters = definition.parameters
        if name and len(parameters) == len(arguments) and not any(map(story.sort_of, parameters)):
            inner = dict(_scripted(read, definition, name, frame))
            for own, given in zip(parameters, arguments, strict=True):
                is_inside = any(
                    own.free & n.free for n in definition.body.walk() if is_policy(n) and n != own
                )
                if own != given and is_inside:
                    raise Refused(f"{name.letter} is known only at its own parameter")
                inner |= (
                    {} if own == given and own not in frame else {own: read.value(given, frame)}
                )
            return read.value(definition.body, inner)
    return None


def mean_of(read: Translator, law: Table, table: Table) -> Table:
    rest = table.sorts.removeprefix(law.sorts)

    def at(*k: Term) -> Term:
        return read.spaces.total(law.sorts, lambda *s: apply("mul", law.at(*s), table.at(*s, *k)))

    if not table.sorts.startswith(law.sorts):
        raise Refused("these are functions of different arguments")
    return Table(rest, at)
