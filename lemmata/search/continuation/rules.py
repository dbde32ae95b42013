"""The conditions on sequences that further entries might be unable to meet."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import RELATIONS, TRUE, Term
from ...core.context import Context, base_name
from ...core.quantifiers import strip_for_all, subscript_letters
from ...core.records import record
from ...core.scenario import offset
from ...kernel.build import conjuncts
from ...kernel.problem import Problem

_PARTIAL = ("sqrt", "root", "log", "asin", "acos", "acosh", "atanh", "div")


@record
class Rule:
    letters: tuple[str, ...]
    guard: Term
    body: Term

    @property
    def entries(self) -> list[Term]:
        """Those whose subscripts move with its letters."""
        nodes = (node for node in self.body.walk() if node.op == "index")
        return [n for n in nodes if any(not k.free.isdisjoint(self.letters) for k in n.args[1:])]

    @property
    def bases(self) -> set[str]:
        return {name for entry in self.entries for name in entry.args[0].free}

    @property
    def is_alike(self) -> bool:
        """Whether copies of one entry meet it at every index, if that entry does."""
        return _is_alike(self.body, self.letters)

    def lag(self, entry: Term) -> int | None:
        """The 1 of `x_{k+1}`; None if the subscripts are not of that form."""
        places = {offset(k) for k in entry.args[1:] if not k.free.isdisjoint(self.letters)}
        shifts = {place[1] if place else None for place in places}
        return shifts.pop() if len(shifts) == 1 else None


def _is_alike(term: Term, letters: tuple[str, ...]) -> bool:
    if term.free.isdisjoint(letters):
        return True
    if term.op == "index":
        moving = (k for k in term.args[1:] if not k.free.isdisjoint(letters))
        is_plain = all(
            k.op in ("sym", "index") and (not k.args or _is_alike(k, letters)) for k in moving
        )
        return is_plain and _is_alike(term.args[0], letters)
    if term.op in RELATIONS and all(side.op == "sym" for side in term.args):
        return True  # it compares two indices of a finite family
    return term.op != "sym" and all(_is_alike(part, letters) for part in term.args)


def groups_at_risk(problem: Problem) -> list[list[Rule]]:
    """Those that share sequences stand together."""
    context = problem.context
    in_use = {base for base, _ in problem.grounder.entries.values()} | {*problem.instance.functions}
    limited = {base_name(limit.args[0]) for limit in context.limits}
    groups: list[list[Rule]] = []
    for rule in _binding(list(rules_of(context)), context):
        linked = [group for group in groups if any(rule.bases & other.bases for other in group)]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), rule])

    def is_at_risk(group: list[Rule]) -> bool:
        bases = {base for rule in group for base in rule.bases}
        if in_use.isdisjoint(bases):  # no entry of theirs was looked at
            return any(not in_use.isdisjoint(rule.body.free - {*rule.letters}) for rule in group)
        is_finite = all(not rule.bases.isdisjoint(context.shapes) for rule in group)
        is_alike = all(rule.is_alike for rule in group) and bases.isdisjoint(limited)
        return not is_finite and not is_alike

    return list(filter(is_at_risk, groups))


def rules_of(context: Context) -> Iterator[Rule]:
    for letters, body in map(strip_for_all, context.conditions):
        if letters and subscript_letters(body).issuperset(letters):
            is_guarded = body.op == "implies" and not body.args[0].has("index")
            guard, body = body.args if is_guarded else (TRUE, body)
            yield from (Rule(tuple(letters), guard, part) for part in conjuncts(body))


def _binding(rules: list[Rule], context: Context) -> list[Rule]:
    """Without those that only say what a sequence's next entry is, where nothing depends on it."""
    owners: dict[str, Rule] = {}
    needs: dict[str, set[str]] = {}
    """The sequences whose entry at the same index each of those needs."""
    for rule in sorted(rules, key=lambda rule: rule.body.op != "eq"):
        for base, same_time in _heads(rule):
            for name in (reached := list(same_time)):
                reached += needs.get(name, set()).difference(reached)
            if base not in (*owners, *reached, *context.integers):
                owners[base], needs[base] = rule, same_time
                break
    watched = {base for rule in rules if rule not in owners.values() for base in rule.bases}
    watched |= {str(base_name(limit.args[0])) for limit in context.limits}
    for rule in owners.values():  # an entry may also fail to exist
        for node in rule.body.walk():
            is_partial = node.op == "pow" and not node.args[1].ops <= {"num"}
            if is_partial or node.op in _PARTIAL:
                inside = node.args[node.op == "div"]
                watched |= (inside.free & rule.bases) - _random(context)
    for base in (waiting := sorted(watched)):
        waiting += sorted(owners[base].bases.difference(waiting)) if base in owners else ()
    dropped = [rule for base, rule in owners.items() if base not in waiting]
    kept = [r for r in dropped if r.body.has(*_PARTIAL, "pow") and _is_partial_in(r, waiting)]
    return [rule for rule in rules if rule not in dropped or rule in kept]


def _is_partial_in(rule: Rule, watched: list[str]) -> bool:
    roots = (node for node in rule.body.walk() if node.op in _PARTIAL and node.op != "div")
    return any(node.args[0].free.intersection(watched) for node in roots)


def _random(context: Context) -> set[str]:
    return {str(base_name(variable)) for variable in context.laws}


def _heads(rule: Rule) -> Iterator[tuple[str, set[str]]]:
    """Each sequence whose latest entry stands alone on a side, and the others at that index."""
    sides = rule.body.args if rule.body.op in ("eq", "le", "lt", "ge", "gt") else ()
    for side, other in (sides, sides[::-1]) if sides else ():
        head = side.args[0] if side.op == "expect" else side
        if head not in rule.entries or (lag := rule.lag(head)) is None or not base_name(head):
            continue
        others = Rule(rule.letters, TRUE, other).entries
        lags = [(str(base_name(entry)), rule.lag(entry)) for entry in others]
        if all(own is not None and own <= lag for _, own in lags):
            yield str(base_name(head)), {base for base, own in lags if own == lag}
