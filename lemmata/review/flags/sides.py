"""A parameter, an index or a condition that only one side of an equation has."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import Term
from ...elaborate import conventions
from ...syntax.formulas.nodes import MOMENTS, free_symbols
from ...syntax.formulas.printer import print_tree
from ..algebra.setting import APPLIED
from ..slips.edits import are_confusable
from .flag import Flag, renaming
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

_HIDING = (*APPLIED, *MOMENTS, "diff", "integral", "ranged", "sum", "prod")
"""With these, a formula may depend on a letter that it does not show."""
_FEW = 3
"""With more letters than these, a formula's argument may only name a model that they belong to."""


def _lacks(tree: Term, letter: str) -> bool:
    shown = {plain for name in letters_in(tree) for plain in conventions.plain_letters(name)}
    return conventions.plain_letters(letter)[0] not in shown


def _are_tied(reading: Reading, first: str, second: str) -> bool:
    """Whether an equation nearby gives one of two letters in terms of the other."""
    equations = [tree for tree in reading.around(FAR) if tree.op in ("eq", "define")]
    pairs = [(letter_of(tree.args[0]), letters_in(tree)) for tree in equations]
    return any(name in (first, second) and {first, second} <= others for name, others in pairs)


def unused_parameter(reading: Reading) -> Iterator[Flag]:
    """`b(c) = 2 R(s)`: a formula for a function that has another letter for its argument."""
    if not reading.definition or reading.definition[0].op not in APPLIED:
        return
    head, body = reading.definition
    written = [part for part in head.args[1:] if part.op in ("sym", "sub")]
    unused = [part for part in written if _lacks(body, letter_of(part) or "")]
    if len(unused) != 1 or unused[0].op != "sym" or letter_of(body) or body.op == "density":
        return
    parameter, is_alone = unused[0].value, len(head.args) == 2
    others = [u for u in uses_in(body) if u.is_free and u.holder is u.node and _lacks(head, u.name)]
    is_explicit = is_alone and not (
        body.has(*_HIDING) or head.op == "application" or any(head.value)
    )
    is_explicit &= len({use.name for use in others}) <= _FEW
    points = [use for use in others if use.name in conventions.SPATIAL and use.role == "value"]
    strays = points if is_explicit else [use for use in others if use.role == "argument"]
    strays = [use for use in strays if is_explicit or are_confusable(use.name, parameter)]
    # With two new letters, the argument may be the point whose coordinates they are.
    is_composed = len({use.name for use in others if use.name in conventions.VARIABLE}) > 1
    is_composed |= body.has("matrix")
    stray = None if body.has(*MOMENTS) or is_composed else sole_name(strays)
    if not stray:
        if is_alone and body.op == "cases" and parameter in conventions.VARIABLE:
            reason = f"These cases define a function of {parameter}, which none of them has."
            yield reading.flag(body, "unused parameter", reason)
        return
    reason = (
        f"The left side is a function of {parameter}, which the right side does not have."
        f" That has {stray} instead, which the left side does not have."
    )
    if not reading.is_mentioned(parameter, FAR):
        yield reading.flag(body, "unused parameter", reason, renamed(uses_in(unused[0]), stray))
    elif not reading.is_mentioned(stray, FAR) or (
        is_explicit and stray not in reading.beside and not _are_tied(reading, parameter, stray)
    ):
        uses = [use for use in uses_in(body) if use.name == stray]
        yield reading.flag(body, "unused parameter", reason, renamed(uses, parameter))


def density_point(reading: Reading) -> Iterator[Flag]:
    r"""`p(x \mid z) = \mathcal{N}(z; \mu(z), \Sigma)`."""
    if not reading.definition or reading.definition[1].op != "density":
        return
    head, body = reading.definition
    is_single = head.op == "apply" and len(head.args) == 2
    is_single |= head.op == "application" and head.value[:1] in (("|",), (";",))
    if not is_single or letter_of(head) not in conventions.LAW:
        return
    variable, point = head.args[1], body.args[0]
    inner = [node for part in body.args[1:] for node in part.walk() if node == variable]
    if variable == point and inner and variable.op == "sym":
        given = [c for c in _conditions(head) if c.op == "sym"]
        reason = (
            f"The mean or the variance of this density of {point.value} depends on {point.value}."
        )
        changes = renaming(inner, given[0].value) if len(given) == 1 else ()
        yield reading.flag(body, "density's point", reason, changes)
    if {variable.op, point.op} <= {"sym", "sub"} and variable not in body.walk() and point.span:
        reason = (
            f"This is a density of {print_tree(variable)}, but the right side is a density of"
            f" {print_tree(point)} and does not have {print_tree(variable)}."
        )
        yield reading.flag(body, "density's point", reason, ((point.span, print_tree(variable)),))


def _conditions(density: Term) -> set[Term]:
    if density.op == "probability" and density.args[0].op == "given":
        return set(density.args[0].args[1:])
    is_conditional = density.op == "application" and "|" in density.value
    return set(density.args[2 + density.value.index("|") :]) if is_conditional else set()


def lost_condition(reading: Reading) -> Iterator[Flag]:
    r"""`p(y) = \prod_t p(y_t \mid y_{<t}, c)`: only the right side depends on c."""
    if not reading.sides or reading.tree.op != "eq" or not reading.sides[1].has("sum", "prod"):
        return
    left, right = (
        [
            n
            for n in side.walk()
            if n.op == "probability" or (n.op in APPLIED and letter_of(n) in conventions.LAW)
        ]
        for side in reading.sides
    )
    if len(left) != 1 or not right or {letter_of(node) for node in right} != {letter_of(left[0])}:
        return
    shared = [c for c in set.intersection(*map(_conditions, right)) if c.op == "sym"]
    free = [c.value for c in shared if c.value in free_symbols(reading.sides[1])]
    # A parameter is often left unsaid on one side.
    lost = [
        c for c in free if _lacks(reading.sides[0], c) and conventions.plain_letters(c)[0].isalpha()
    ]
    if len(lost) == 1 and left[0].span:
        text = reading.statement.text[: left[0].span[1]]
        end = len(text[:-1].removesuffix(r"\right").rstrip())
        addition = (", " if _conditions(left[0]) else r" \mid ") + lost[0]
        reason = f"Every factor on the right is conditioned on {lost[0]}, but the left side is not."
        changes = (((end, end), addition),) if text.endswith(")") else ()
        yield reading.flag(reading.sides[1], "lost condition", reason, changes)


def unused_index(reading: Reading) -> Iterator[Flag]:
    r"""`b_j = f(x_i)`, and `y_i = w x` beside `x_i`."""
    if not reading.definition or reading.definition[0].op != "sub":
        return
    head, body = reading.definition
    own = [use for use in uses_in(head) if use.role == "index" and use.name in conventions.RUNNING]
    index = sole_name([use for use in own if _lacks(body, use.name)])
    if not index or letter_of(body) or not letter_of(head):
        return
    said = f"The left side has the index {index}, which the right side does not have."
    free = [use for use in uses_in(body) if use.is_free]
    values = {use.name for use in free if use.role != "index"} | letters_in(head) | reading.beside
    indices = [use for use in free if use.role == "index" and use.name in conventions.SUBSCRIPT]
    strays = [use for use in indices if use.name in conventions.RUNNING and use.name not in values]
    has_labels = any(use.role == "index" and use not in indices for use in free)
    stray = None if has_labels else sole_name(strays)
    if stray and stray not in conventions.TIME and index not in conventions.TIME:
        changes = renamed(strays, index) if sole_name(indices) else ()
        yield reading.flag(body, "swapped index", f"{said} That has {stray} instead.", changes)
        return
    near = [use for tree in reading.around(NEAR) for use in uses_in(tree)]
    entries = {letter_of(u.holder): u.holder for u in near if u.role == "index" and u.name == index}
    wholes = {use.name for use in near if use.holder is use.node}
    bare = [u for u in free if u.holder is u.node and u.name in entries and u.name not in wholes]
    if letter := sole_name(bare):
        entry = print_tree(entries[letter])
        reason = f"{said} It has {letter}, where the text round it has {entry}."
        yield reading.flag(body, "lost index", reason, renamed(bare, entry))


def _place(use: Use) -> tuple[Term, int] | None:
    """The name whose subscript the letter is, and its position there."""
    holder = use.holder
    is_part = use.role == "index" and holder.op == "sub" and use.node in holder.args[1:]
    return (holder.args[0], holder.args.index(use.node)) if is_part else None


def unbound_index(reading: Reading) -> Iterator[Flag]:
    r"""`s = \sum_i x_i y_j`, where y has the index i elsewhere in the chain."""
    if not reading.sides or reading.tree.has(*VAGUE):
        return
    for side, other in (reading.sides, reading.sides[::-1]):
        running = (u for u in uses_in(side) if u.role == "index" and u.name in conventions.RUNNING)
        loose = [
            u for u in running if u.binders and u.is_free and u.name not in free_symbols(other)
        ]
        index = sole_name(loose)
        if not index or index in reading.beside:
            continue
        chain = [use for link in reading.statement.chain for use in uses_in(link.tree)]
        if any(u.name == index and u.is_free and not (u.binders and _place(u)) for u in chain):
            continue
        places = {_place(use) for use in loose}
        meant = {use.name for use in chain if not use.is_free and _place(use) in places}
        for use in loose:
            meant &= {name for binder in use.binders for name in variables_of(binder)}
        if len(meant) == 1:
            reason = f"Nothing binds the index {index}, and the other side does not have it."
            yield reading.flag(loose[0].node, "unbound index", reason, renamed(loose, meant.pop()))


RULES = (unused_parameter, density_point, lost_condition, unused_index, unbound_index)
