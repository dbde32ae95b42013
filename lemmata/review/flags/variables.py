"""An operator that does not use its variable, or whose range cannot be right."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import RELATIONS, Term
from ...elaborate import conventions
from ...syntax.formulas.nodes import MOMENTS, free_symbols
from ...syntax.formulas.printer import print_tree
from ...syntax.formulas.tokens import word_of
from ..algebra.setting import APPLIED
from ..slips.edits import are_confusable
from .flag import Flag
from .uses import (
    FAR,
    NEAR,
    VAGUE,
    Reading,
    Use,
    letter_of,
    letters_in,
    renamed,
    sole_name,
    uses_in,
    variables_of,
)  # fmt: skip

_SUMS = ("sum", "prod")


def _idle_variable(binder: Term) -> str | None:
    """The one variable of an operator, if its body lacks it even as a label or in another font."""
    variables, body = variables_of(binder), binder.args[0]
    if binder.op in (*MOMENTS, "subs", "builder") or len(variables) != 1 or body.has(*VAGUE):
        return None
    (variable,) = variables
    if binder.op == "ranged" and not _is_plainly_bound(binder, variable):
        return None
    is_lower_limit = binder.op in _SUMS and binder.args[2].op == "unknown" != binder.args[3].op
    if is_lower_limit and variable not in conventions.RUNNING:  # as in \sum_m^n
        return None
    letters = {letter for name in letters_in(body) for letter in conventions.plain_letters(name)}
    return None if conventions.plain_letters(variable)[0] in letters else variable


def _is_plainly_bound(binder: Term, variable: str) -> bool:
    """Under an operator, d(a, b) = r is a condition on a or b, and no range of d."""
    below = (node for part in binder.args[2].args for node in part.walk())
    relations = (node for node in below if node.op in RELATIONS)
    return not any(n.args[0].op in APPLIED and letter_of(n.args[0]) == variable for n in relations)


def _stray_indices(reading: Reading, binder: Term, inside: list[Use]) -> list[Use]:
    """The free indices of the body that cannot be meant as fixed."""
    divisors = [node.args[1] for node in reading.tree.walk() if node.op == "div"]
    idle = {id(other) for other in reading.binders if _idle_variable(other)}

    def is_stray(name: str) -> bool:
        if name in conventions.DUMMY_INDEX and (binder.op == "integral" or binder.value == "int"):
            return False  # a component, integrated over a mass dm
        if binder.op == "sum" and (binder.args[3].value == name or binder in divisors):
            return name in conventions.RUNNING  # as in a running total or a softmax
        free = [use for use in reading.uses if use.name == name and use.is_free]
        is_confined = all(idle.intersection(map(id, use.binders)) for use in free)
        return is_confined and name not in reading.beside

    # An s or an r is as often a label, unless some operator runs over it.
    running = {name for other in reading.binders for name in variables_of(other)}
    nodes = (node for node in reading.tree.walk() if node.op == "prefix")
    measured = {letter_of(node.args[0]) for node in nodes}
    indices = [
        use
        for use in inside
        if use.role == "index" and use.name in conventions.SUBSCRIPT and use.name not in measured
        if use.name in running or use.name in conventions.RUNNING or use.name in conventions.INDEX
    ]
    # Outside a subscript, i may be the imaginary unit.
    counters = (
        u
        for u in inside
        if u.name in conventions.DUMMY_INDEX and u.name not in conventions.CONSTANT
    )
    # In a formula for a name, k may be a constant.
    heads = [letter_of(side) for side in reading.sides or ()]
    is_named = not heads or any(head and not word_of(head) for head in heads)
    limits = letters_in(Term("tuple", binder.args[1:]))
    indices = indices or [
        use
        for use in counters
        if use.name not in limits and not (is_named and reading.is_mentioned(use.name, NEAR))
    ]
    return [use for use in indices if use.is_free and is_stray(use.name)]


def _stray_arguments(reading: Reading, binder: Term, variable: str, inside: list[Use]) -> list[Use]:
    """The letters of the body that stand as the variable would, and are not explained."""
    is_function = any(n.op in APPLIED and letter_of(n) == variable for n in binder.args[1].walk())
    nodes = {id(use.node) for use in inside}

    def is_stray(name: str) -> bool:
        if name in conventions.DUMMY_INDEX and (binder.op == "integral" or binder.value == "int"):
            return False  # a component, integrated over a mass dm
        if name in reading.beside or not are_confusable(name, variable):
            return False
        if any(use.name == name and id(use.node) not in nodes for use in reading.uses):
            return False
        are_points = variable in conventions.SPATIAL and name in conventions.SPATIAL
        return (binder.op == "integral" and are_points) or not reading.is_mentioned(name, NEAR)

    role = "function" if is_function else "argument"
    whole = (use for use in inside if use.role == role and use.holder is use.node)
    return [use for use in whole if use.is_free and is_stray(use.name)]


def unused_variable(reading: Reading) -> Iterator[Flag]:
    r"""`\sum_i x_j` and `\min_g E[(y - f(x))^2]`."""
    for binder in reading.binders:
        variable = _idle_variable(binder)
        if not variable or variable in conventions.DENSITY:  # an entropy depends on a law unseen
            continue
        inside = reading.uses_inside(binder)
        if variable in conventions.SUBSCRIPT:
            strays = _stray_indices(reading, binder, inside)
        else:
            strays = _stray_arguments(reading, binder, variable, inside)
        if stray := sole_name(strays):
            reason = (
                f"The operator runs over {variable}, which its body does not use."
                f" The body has {stray} in its place."
            )
            uses = [use for use in inside if use.name == stray and use.is_free]
            # The index is what slipped, if its rival is the letter that the text uses.
            is_bound = any(
                u.name == stray and u not in uses and not u.binders for u in reading.uses
            )
            is_usual = binder.op in _SUMS and not (is_bound or binder.args[4:])
            is_usual = is_usual and stray not in letters_in(Term("tuple", binder.args[1:]))
            changes = renamed(uses, variable)
            if is_usual and binder.args[1].span and reading.is_mentioned(stray, NEAR):
                changes = renamed(uses_in(binder.args[1]), stray)
            flag = reading.flag(binder, "unused variable", reason, changes)
            # An integrand often depends on its variable unseen, as f(z) does on x if z = x + iy.
            yield replace(flag, is_warning=binder.op == "integral" or binder.value == "int")
        elif binder.op in _SUMS and variable in conventions.SUBSCRIPT:
            yield from _lost_index(reading, binder, variable)


def _lost_index(reading: Reading, binder: Term, variable: str) -> Iterator[Flag]:
    r"""`\sum_i \log y` in a chain that otherwise has `y_i`."""
    uses = [use for link in reading.statement.chain for use in uses_in(link.tree)]
    carriers = {
        letter_of(use.holder): use.holder
        for use in uses
        if use.role == "index" and use.name == variable and use.holder.op == "sub"
    }
    bare = [u for u in reading.uses_inside(binder) if u.name in carriers and u.holder is u.node]
    letter = sole_name(bare)
    if letter and not any(u.name == letter and u.holder is u.node and not u.binders for u in uses):
        entry = print_tree(carriers[letter])
        reason = f"Nothing here depends on {variable}: it has {letter} where others have {entry}."
        yield reading.flag(binder, "lost index", reason, renamed(bare, entry))


def unused_element(reading: Reading) -> Iterator[Flag]:
    r"""`\{(u, w) : f(u) \le v\}`: no condition has w, and nothing explains v."""
    for binder in (node for node in reading.binders if node.op == "builder"):
        nodes = {id(node) for part in binder.args[1:] for node in part.walk()}
        uses = [use for use in reading.uses if id(use.node) in nodes]
        idle = variables_of(binder) - {use.name for use in uses}
        phrases = [node for node in binder.walk() if node.op == "phrase"]
        quantified = {part.value for phrase in phrases for part in phrase.args if part.op == "sym"}
        if len(idle) != 1 or binder.has("unread"):
            continue
        (variable,) = idle
        bare = (use for use in uses if use.holder is use.node and use.is_free)
        strays = [
            use
            for use in bare
            if conventions.SPATIAL.covers((use.name, variable))
            if use.name not in quantified and use.name not in reading.beside
            if all(id(other.node) in nodes for other in reading.uses if other.name == use.name)
        ]
        if stray := sole_name(strays):
            reason = f"No condition of this set has its {variable}; one has {stray} in its place."
            yield reading.flag(binder, "unused variable", reason, renamed(strays, variable))


def impossible_range(reading: Reading) -> Iterator[Flag]:
    r"""`\sum_{t=1}^t`, `\sum_{i \ne i}` and `\sum_i \sum_i`."""
    for binder in reading.tree.walk():
        if binder.op not in _SUMS or binder.args[1].op != "sym":
            continue
        inner, variable = binder.args[:2]
        limits = [use for limit in binder.args[2:4] for use in uses_in(limit)]
        if any(use.holder == variable and use.role == "value" for use in limits):
            reason = f"The index {variable.value} stands in its own limit."
            yield reading.flag(binder, "index in its limit", reason)
        for condition in binder.args[4:]:
            if condition.op == "ne" and condition.args[0] == condition.args[1]:
                reason = f"No {variable.value} differs from itself, so this runs over nothing."
                primed, first = variable.value + "'", list(uses_in(condition))[:1]
                changes = renamed(first, primed) if primed in inner.free else ()
                yield reading.flag(condition, "empty range", reason, changes)
        is_twice = inner.op in _SUMS and inner.args[1] == variable
        is_stacked = r"\substack" in reading.statement.text  # two ranges of one index
        if is_twice and not (binder.value or inner.value or is_stacked):
            reason = f"The index {variable.value} is bound twice over."
            yield reading.flag(binder, "index bound twice", reason)


def stray_count(reading: Reading) -> Iterator[Flag]:
    r"""`\frac{1}{N} \sum_{i=1}^n x_i`, where the text has only one of N and n."""
    for node in reading.tree.walk():
        for weight, total in (
            zip(node.args, node.args[1:], strict=False) if node.op == "mul" else ()
        ):
            if (weight.op, total.op) != ("div", "sum") or weight.args[0].free or total.value:
                continue
            counts = [
                use
                for use in reading.uses
                if use.node is weight.args[1] or use.node is total.args[3]
            ]
            names = [use.name for use in counts if use.name in conventions.LENGTH]
            if len(set(names)) != 2 or total.args[0].has("sum"):
                continue
            lone = [u for u in counts if sum(other.name == u.name for other in reading.uses) == 1]
            strays = [use for use in lone if not reading.is_mentioned(use.name, FAR)]
            if stray := sole_name(strays):
                (meant,) = set(names) - {stray}
                reason = (
                    f"This mean has both {stray} and {meant} as its count; the text has {meant}."
                )
                yield reading.flag(node, "stray count", reason, renamed(strays, meant))


def wrong_variable(reading: Reading) -> Iterator[Flag]:
    r"""`p(x) = \int p(x, z) \, dx` integrates out the variable that it keeps."""
    if not reading.definition or reading.definition[0].op not in APPLIED:
        return
    head, body = reading.definition
    for binder in reading.binders:
        variable = binder.args[1]
        is_kept = variable.op == "sym" and variable in head.args[1:]
        if binder.op not in ("integral", "sum") or not is_kept:
            continue
        arguments = (u for u in reading.uses_inside(binder) if u.role == "argument" and u.is_free)
        stray = sole_name([use for use in arguments if use.name not in letters_in(head)])
        if stray and variable.value not in free_symbols(body):
            reason = (
                f"The left side is a function of {variable.value}, but the right side integrates or"
                f" sums {variable.value} out, and depends on {stray}."
            )
            yield reading.flag(binder, "wrong variable", reason, renamed(uses_in(variable), stray))


RULES = (impossible_range, unused_variable, unused_element, stray_count, wrong_variable)
