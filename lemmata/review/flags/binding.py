"""Letters that are bound or declared and never used, while another stands where they should."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import Term
from ...elaborate import conventions
from ...syntax.formulas.nodes import MOMENTS, free_symbols
from ...syntax.formulas.printer import print_tree
from .flag import Flag, renaming
from .uses import APPLIED, Reading, Use, letter_of, letters_in, uses_in, variables_of

_NEAR, _FAR = 2, 12
"""How many sentences on either side are searched for a letter."""
_VAGUE = ("unread", "dots", "elided", "words", "phrase")
_EQUATIONS = ("eq", "define", "propto", "approx")


def _inside(reading: Reading, binder: Term) -> list[Use]:
    """The uses in the body of an operator."""
    nodes = {id(node) for node in binder.args[0].walk()}
    return [use for use in reading.uses if id(use.node) in nodes]


def _only_in(reading: Reading, letter: str, uses: list[Use]) -> bool:
    nodes = {id(use.node) for use in uses}
    return all(id(u.node) in nodes for u in reading.uses if u.name == letter and u.is_free)


def _sole(uses: list[Use]) -> str | None:
    names = {use.name for use in uses}
    return names.pop() if len(names) == 1 else None


def _nodes(uses: list[Use]) -> list[Term]:
    return [use.node for use in uses]


def _defines(reading: Reading) -> bool:
    """Whether the statement begins a chain of equations, with nothing left to the reader."""
    is_first = reading.statement.chain[0] is reading.statement
    return is_first and reading.tree.op in _EQUATIONS and not reading.tree.has(*_VAGUE)


def _is_a_formula(body: Term) -> bool:
    """`f(x) = f(y)` and `a_i = b_j` compare two things, and define neither."""
    return letter_of(body) is None


def unused_variable(reading: Reading) -> Iterator[Flag]:
    r"""`\sum_i x_j` and `\min_g E[(y - f(x))^2]`."""
    for binder in reading.binders:
        variables = variables_of(binder)
        body = binder.args[0]
        if binder.op in (*MOMENTS, "subs", "builder") or len(variables) != 1 or body.has(*_VAGUE):
            continue
        (variable,) = variables
        if _labels(body, variable):
            continue
        inside = _inside(reading, binder)
        yield from _in_its_place(reading, binder, variable, inside) or _lost_index(
            reading, binder, variable, inside
        )


def _labels(body: Term, variable: str) -> list[str]:
    """The names of the body that are the variable, or hold it as a label or under an accent."""
    return [
        name
        for name in letters_in(body)
        if conventions.plain_letter(name) == conventions.plain_letter(variable)
        or variable in name.partition("_")[2].strip("{}").split(",")
    ]


def _in_its_place(reading: Reading, binder: Term, variable: str, inside: list[Use]) -> list[Flag]:
    is_index = variable in conventions.SUBSCRIPT
    is_function = any(n.op in APPLIED and letter_of(n) == variable for n in binder.args[1].walk())
    role = "index" if is_index else "function" if is_function else "argument"
    strays = [
        use
        for use in inside
        if use.role == role and use.is_free and use.name not in reading.beside
        if (use.name in conventions.SUBSCRIPT) == is_index and _only_in(reading, use.name, inside)
        if is_index or (use.holder is use.node and not reading.is_mentioned(use.name, _NEAR))
        if not is_function or use.name.islower()
    ]
    if not (stray := _sole(strays)):
        return []
    reason = (
        f"The operator runs over {variable}, which its body does not use."
        f" The body has {stray} instead, which nothing here binds or explains."
    )
    nodes = [use.node for use in inside if use.name == stray and use.is_free]
    return [reading.flag(binder, "unused variable", reason, renaming(nodes, variable))]


def _lost_index(reading: Reading, binder: Term, variable: str, inside: list[Use]) -> list[Flag]:
    r"""`\sum_i \log y` in a chain that otherwise has `y_i`."""
    if variable not in conventions.SUBSCRIPT or binder.op not in ("sum", "prod"):
        return []
    uses = [use for link in reading.statement.chain for use in uses_in(link.tree)]
    carriers = {
        letter_of(use.holder): use.holder
        for use in uses
        if use.role == "index" and use.name == variable and use.holder.op == "sub"
    }
    bare = [use for use in inside if use.name in carriers and use.holder is use.node]
    if not (letter := _sole(bare)):
        return []
    if any(u.name == letter and u.holder is u.node and not u.binders for u in uses):
        return []
    entry = print_tree(carriers[letter])
    reason = (
        f"Nothing in this sum depends on {variable}: it has {letter} where the others have {entry}."
    )
    return [reading.flag(binder, "lost index", reason, renaming((u.node for u in bare), entry))]


def unused_parameter(reading: Reading) -> Iterator[Flag]:
    """`b(c) = R(s)`: a formula for a function that has another letter for its argument."""
    if not _defines(reading) or reading.tree.args[0].op not in APPLIED:
        return
    head, body = reading.tree.args
    written = [part for part in head.args[1:] if part.op in ("sym", "sub")]
    used = {conventions.plain_letter(name) for name in letters_in(body)}
    unused = [p for p in written if conventions.plain_letter(letter_of(p) or "") not in used]
    if len(unused) != 1 or unused[0].op != "sym":
        return
    parameter = unused[0]
    if body.op == "cases" and len(head.args) == 2:
        reason = f"These cases define a function of {parameter.value}, which none of them has."
        yield reading.flag(reading.tree, "unused parameter", reason)
        return
    strays = [
        use
        for use in uses_in(body)
        if use.role == "argument" and use.is_free and use.holder is use.node
        if use.name not in letters_in(head)
    ]
    if (
        not (stray := _sole(strays))
        or body.has(*MOMENTS)
        or body.op == "density"
        or not _is_a_formula(body)
    ):
        return
    reason = (
        f"The left side is a function of {parameter.value}, which the right side does not have."
        f" That has {stray} instead, which the left side does not have."
    )
    if not reading.is_mentioned(parameter.value, _FAR):
        yield reading.flag(reading.tree, "unused parameter", reason, renaming([parameter], stray))
    elif not reading.is_mentioned(stray, _FAR):
        changes = renaming(
            (use.node for use in uses_in(body) if use.name == stray), parameter.value
        )
        yield reading.flag(reading.tree, "unused parameter", reason, changes)


def density_point(reading: Reading) -> Iterator[Flag]:
    r"""`p(x \mid z) = \mathcal{N}(z; \mu(z), \Sigma)`."""
    if not reading.sides or reading.tree.op not in _EQUATIONS:
        return
    head, body = reading.sides
    is_single = head.op == "apply" and len(head.args) == 2
    is_single |= head.op == "application" and head.value[:1] in (("|",), (";",))
    if not is_single or body.op != "density" or letter_of(head) not in conventions.LAW:
        return
    variable, point = head.args[1], body.args[0]
    if variable.op not in ("sym", "sub") or point.op not in ("sym", "sub") or point == variable:
        return
    if variable not in body.walk() and not body.has(*_VAGUE):
        reason = (
            f"This is a density of {print_tree(variable)}, but the right side is a density of"
            f" {print_tree(point)} and does not have {print_tree(variable)}."
        )
        yield reading.flag(body, "density's point", reason, renaming([point], print_tree(variable)))


def swapped_index(reading: Reading) -> Iterator[Flag]:
    r"""`b_j = f(x_n)`: each side has an index that the other lacks."""
    if (
        not _defines(reading)
        or reading.tree.args[0].op != "sub"
        or not letter_of(reading.tree.args[0])
    ):
        return
    head, body = reading.tree.args
    uses = [use for use in uses_in(body) if use.is_free]
    own = [u for u in uses_in(head) if u.role == "index" and u.name in conventions.RUNNING]
    unused = [use for use in own if use.name not in letters_in(body)]
    strays = [
        use
        for use in uses
        if use.role == "index" and use.name in conventions.RUNNING
        if use.name not in letters_in(head) and use.name not in reading.beside
        if all(other.role == "index" for other in uses if other.name == use.name)
    ]
    if (index := _sole(unused)) and (stray := _sole(strays)) and _is_a_formula(body):
        reason = (
            f"The left side has the index {index}, which the right side does not have."
            f" That has {stray} instead, which nothing binds."
        )
        others = {u.name for u in uses if u.role == "index" and u.name in conventions.SUBSCRIPT}
        changes = renaming(_nodes(strays), index) if others == {stray} else ()
        yield reading.flag(body, "swapped index", reason, changes)


def unbound_index(reading: Reading) -> Iterator[Flag]:
    r"""`s = \sum_i x_i y_j`, where y has the index i elsewhere in the chain."""
    if not reading.sides or reading.tree.has(*_VAGUE):
        return
    chain = [use for link in reading.statement.chain for use in uses_in(link.tree)]
    for side, other in (reading.sides, reading.sides[::-1]):
        loose = [
            use
            for use in uses_in(side)
            if use.role == "index" and use.is_free and use.name in conventions.RUNNING
            if use.name not in free_symbols(other) and use.name not in reading.beside
        ]
        index = _sole(loose)
        if not index or any(u.name == index and u.is_free and u.role != "index" for u in chain):
            continue
        # The indices that stand in the same place of the same letter, where they are bound.
        places = {_place(use) for use in loose}
        twins = {u.name for u in chain if not u.is_free and _place(u) in places}
        running = [twins & {v for b in use.binders for v in variables_of(b)} for use in loose]
        if len(meant := set.intersection(*running)) == 1 and None not in places:
            reason = f"Nothing binds the index {index}, and the other side does not have it."
            changes = renaming(_nodes(loose), meant.pop())
            yield reading.flag(loose[0].node, "unbound index", reason, changes)


def _place(use: Use) -> tuple[Term, int] | None:
    """The name whose subscript the letter is, and its position there."""
    holder = use.holder
    is_part = use.role == "index" and holder.op == "sub" and use.node in holder.args[1:]
    return (holder.args[0], holder.args.index(use.node)) if is_part else None


def bound_in_its_limit(reading: Reading) -> Iterator[Flag]:
    r"""`\sum_{t=1}^t`, and `\sum_i \sum_i`."""
    for binder in reading.tree.walk():
        variable = binder.args[1] if binder.op in ("sum", "prod") else None
        if not variable or variable.op != "sym":
            continue
        limits = [use for limit in binder.args[2:4] for use in uses_in(limit)]
        if any(use.node == variable and use.role == "value" for use in limits):
            reason = f"The index {variable.value} stands in its own limit."
            yield reading.flag(binder, "index in its limit", reason)
        for condition in binder.args[4:]:
            if condition.op == "ne" and condition.args[0] == condition.args[1]:
                reason = f"No {variable.value} differs from itself, so this runs over nothing."
                primed = variable.value + "'"
                changes = renaming(condition.args[:1], primed) * (primed in binder.args[0].free)
                yield reading.flag(condition, "empty range", reason, changes)
        inner = binder.args[0]
        is_plain = not (binder.value or inner.value)
        if inner.op in ("sum", "prod") and inner.args[1] == variable and is_plain:
            reason = f"The index {variable.value} is bound twice over."
            yield reading.flag(binder, "index bound twice", reason)


def wrong_variable(reading: Reading) -> Iterator[Flag]:
    r"""`p(x) = \int p(x, z) \, dx` integrates out the variable that it keeps."""
    if not _defines(reading) or reading.tree.args[0].op not in APPLIED:
        return
    head, body = reading.tree.args
    for binder in reading.binders:
        variable = binder.args[1]
        if (
            binder.op not in ("integral", "sum")
            or variable not in head.args[1:]
            or variable.op != "sym"
        ):
            continue
        strays = [
            use
            for use in _inside(reading, binder)
            if use.role == "argument" and use.is_free and use.name not in letters_in(head)
        ]
        if variable.value not in free_symbols(body) and (stray := _sole(strays)):
            reason = (
                f"The left side is a function of {variable.value}, but the right side integrates or"
                f" sums {variable.value} out, and depends on {stray}."
            )
            yield reading.flag(binder, "wrong variable", reason, renaming([variable], stray))


RULES = (
    bound_in_its_limit, unused_variable, unused_parameter, density_point, swapped_index,
    unbound_index, wrong_variable,
)  # fmt: skip
