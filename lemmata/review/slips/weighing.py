"""Which of the edits that were found undoes a slip, and on which side of the step."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ...core import FUNCTIONS, Term
from ...elaborate import conventions
from ...elaborate.documents.statements import Statement
from ..algebra.premises import EQUALS, Fact, is_name
from ..algebra.setting import APPLIED, Setting, head_of, is_word
from . import memory
from .edits import Edit, occurrences, size
from .repairs import Candidates, Slip, Trial
from .twins import differences

_LEAST_SUPPORT = {"sign": 6, "number": 8, "power": 8, "index": 10, "symbol": 8}
_EVIDENCE = ("follows", "neighbours", "cancels", "twins")
_KINDS = ("sign", "number", "power", "index", "symbol", "factor")
_NEAR = 15
_ONE_CASE = re.compile(r"\b(if|either|or|case|otherwise)\b", re.IGNORECASE)
_UNIT_VECTOR = re.compile(r"\\hat.*(\\vec|bold|bf)")
_COUNTERPART = re.compile(r"\\(bar|overline)\{[A-Z]\}|[_^]\{[+-]\}")
"""The complement of an event, or a positive or negative part."""
_SKEW = re.compile(r"\^\{? *\\(vee|wedge)")
_MOMENTS = ("expect", "variance", "covariance")
_CALCULUS = ("integral", "ranged", "diff", "gradient")
_ELEMENTARY = ("exp", "log", "sqrt", "abs", "root")


def rows_beside(setting: Setting) -> tuple[Term | None, Term | None]:
    """The row above the left side, and the row below the right."""
    chain = setting.statement.chain
    position = chain.index(setting.statement)
    above = chain[position - 1].left if position else ""
    below = chain[position + 1].right if chain[position + 1 :] else ""
    return setting.tree(above) if above else None, setting.tree(below) if below else None


def confirmation(setting: Setting, side: int, edit: Edit) -> int:
    """The size of the largest part round the edit that the row beyond has only as edited."""
    beyond = rows_beside(setting)[side]
    if beyond is None:
        return 0
    parts, tree = Counter(occurrences(beyond)), (setting.left, setting.right)[side]
    own = Counter(occurrences(tree))
    return max(
        (
            size(new)
            for old, new in edit.ancestors(tree)
            if parts[new] > own[new] and own[old] > parts[old]
        ),
        default=0,
    )


def twins(setting: Setting, candidates: Candidates, trial: Trial | None) -> Iterator[Slip]:
    """Small differences in what the step carries along, where it is otherwise unexplained."""
    is_equation = setting.statement.sign in EQUALS
    found = list(differences(setting.left, setting.right))
    for difference in found if is_equation else ():
        edit = difference.edits[1]
        if (
            difference.support >= _LEAST_SUPPORT[edit.kind]
            and (not trial or trial.is_no_worse(1, edit))
            and (edit.kind != "symbol" or _is_stray(setting, difference.edits))
        ):
            for side in (1, 0):
                own = difference.edits[side]
                yield Slip(side, own, "twins", candidates.twin(side, own))
    for side, edit in candidates.edits:
        twin = (
            candidates.twin(side, edit) if edit.kind != "factor" and (side or is_equation) else None
        )
        if twin is None:
            continue
        if min(size(twin), confirmation(setting, side, edit)) >= _least(edit):
            slip = Slip(side, edit, "neighbours", twin)
        elif side and _is_miscopied(setting, edit, twin, is_equation):
            slip = Slip(side, edit, "twins", twin)
        else:
            continue
        if not trial or trial.is_no_worse(side, edit):
            yield slip


def _is_miscopied(setting: Setting, edit: Edit, twin: Term, is_equation: bool) -> bool:
    """Whether a part that moved is written in a way that nothing else near it is."""
    around = edit.ancestors(setting.right)
    old = next(old for old, new in around if new is twin or new == twin)
    if edit.kind == "symbol" and is_equation:
        name = _name_at(setting.right, edit)
        is_named = name is not None and size(twin) >= size(name)
        return bool(is_named and name and _is_new(setting, name) and size(name) >= 3)
    if not is_equation or old is edit.old or edit.kind == "index":
        return False
    is_inside = around[1][0].op == "add" if edit.kind == "sign" else around[1][0].op != "sub"
    is_typed = edit.is_plain or (edit.kind == "power" and size(twin) >= size(edit.new) + 3)
    if not (is_inside and is_typed and size(twin) >= (5 if edit.kind == "sign" else 8)):
        return False
    near = (
        setting.tree(side)
        for s in setting.scope[:_NEAR]
        for side in (s.left, s.right)
        if s.chain is not setting.statement.chain
    )
    return not any(old in occurrences(tree) for tree in (setting.left, *near))


def _name_at(side: Term, edit: Edit) -> Term | None:
    """The whole name, with its scripts and arguments, whose letter the edit changes."""
    around = (old for old, _ in reversed(edit.ancestors(side)))
    return next(
        (old for old in around if old.op in ("sub", *APPLIED) and _leads(old, edit.old)), None
    )


def _least(edit: Edit) -> int:
    return 3 if edit.kind == "symbol" else 5


def _is_stray(setting: Setting, edits: tuple[Edit, Edit]) -> bool:
    """A name that the section lacks, or a letter for another while both are carried on."""
    sides = (setting.left, setting.right)
    letters = {edit.old.value for edit in edits}
    if all(letters <= side.free for side in sides):
        return True
    names = (_name_at(side, edit) for side, edit in zip(sides, edits, strict=True))
    return any(name is not None and _is_new(setting, name) for name in names)


def _is_new(setting: Setting, name: Term) -> bool:
    return memory.is_stray(setting.statement.outline, name)


def _leads(name: Term, letter: Term) -> bool:
    while name.args and name is not letter:
        name = name.args[0]
    return name is letter


def best(setting: Setting, slips: list[Slip]) -> list[Slip]:
    """Those that stand up, the likeliest first. The later row is blamed, unless a third says no."""
    if any(_leaves_nothing(setting, slip) for slip in slips):
        # Nobody writes a step that changes nothing, so the difference is meant.
        slips = [slip for slip in slips if confirmation(setting, slip.side, slip.edit) >= 3]
    sound = [slip for slip in slips if _stands(setting, slip)]

    def rank(slip: Slip) -> tuple[object, ...]:
        confirmed = confirmation(setting, slip.side, slip.edit) >= 3
        twin = size(slip.twin) if slip.twin else 0
        return (
            _EVIDENCE.index(slip.evidence),
            not confirmed,
            -slip.side,
            len(slip.facts) > 0,
            not slip.edit.is_plain,
            -twin,
            _KINDS.index(slip.edit.kind),
            len(slip.edit.path),
        )

    return sorted(sound, key=rank)


def _stands(setting: Setting, slip: Slip) -> bool:
    statement, edit = setting.statement, slip.edit
    sides = [setting.left, setting.right]
    around = [old for old, _ in edit.ancestors(sides[slip.side])]
    if edit.kind != "symbol" and any(
        node.op in FUNCTIONS and node.op not in _ELEMENTARY for node in around[1:]
    ):
        return False  # it may be even, odd or periodic
    is_confirmed = confirmation(setting, slip.side, edit) >= 3
    if _is_meant(setting, slip, around, is_confirmed):
        return False
    sides[slip.side] = edit.applied(sides[slip.side])
    is_derived = len(statement.chain) > 1 or bool(slip.facts and statement.cites)
    if not is_derived and (slip.evidence != "follows" or edit.kind in ("symbol", "index")):
        return False
    if not is_derived and (statement.reason or any(map(_is_lone, (setting.left, setting.right)))):
        return False
    is_inside_name = any(node.op in ("sub", *APPLIED) for node in around[1:])
    if not is_derived and (is_inside_name or not any(side.has("add") for side in sides)):
        return False
    if edit.kind in ("symbol", "index") and any(map(_is_void, edit.ancestors(around[-1]))):
        return False
    if edit.kind == "index" and slip.facts and around[1].op in ("sum", "prod"):
        return False
    if edit.kind == "sign" and not around[2:] and sides[0].has("bars") != sides[1].has("bars"):
        return False  # what stands in the bars may be negative
    if edit.old.op == "num" and around[1:] and around[1].op in ("sub", *APPLIED):
        return is_confirmed  # p(0) and p(1) are two quantities
    is_argument = any(node.op in APPLIED and not _leads(node, edit.old) for node in around[1:2])
    if edit.kind == "symbol" and is_argument and edit.old.value not in conventions.GREEK:
        return is_confirmed and slip.evidence != "twins"  # as in p(y | x, z) = p(y | z)
    is_inverted = edit.kind == "power" and edit.new.op == "pow" and edit.new.args[1].op == "neg"
    if is_inverted and not _is_known(setting, slip):
        return False
    if edit.kind == "symbol" and slip.evidence == "follows" and not is_confirmed:
        return not _are_related(setting, edit) and _is_attested(setting, slip)
    return True


def _is_meant(setting: Setting, slip: Slip, around: list[Term], is_confirmed: bool) -> bool:
    """Ways of writing in which a small difference is the point."""
    statement, edit = setting.statement, slip.edit
    holder = around[1] if around[1:] else None
    is_base = holder is not None and holder.op == "pow" and holder.args[0] is edit.old
    letter = edit.old.value if edit.old.op == "sym" else ""
    if (
        (setting.left.op == "tuple") != (setting.right.op == "tuple")  # a = b, c = d
        or (is_base and edit.old.op == "neg" and not edit.old.free)  # (-1)^n
        or (edit.kind == "power" and _UNIT_VECTOR.match(letter))
        or (edit.kind == "factor" and any(map(_is_deviation, around[1:])))
        or (slip.evidence != "follows" and _may_move_exponent(setting, around))
        or (slip.evidence != "follows" and _multiplies_out(setting))
        or any(map(_is_fixed_point, slip.facts))
        or (holder is not None and holder.op == "sub" and edit.path[-1] > 0 and is_word(holder))
        or (edit.kind == "sign" and not slip.twin and _SKEW.search(statement.text))
        or (edit.kind == "symbol" and _is_another_letter(setting, slip, holder, is_confirmed))
    ):
        return True
    is_averaged = any(side.has(*_MOMENTS) for f in slip.facts for side in (f.left, f.right))
    if is_averaged and edit.kind != "sign" and not is_confirmed and size(slip.twin or edit.new) < 5:
        return True  # a mean that is taken for a value gives E[X^2] wrongly
    premises = (link for fact in slip.facts if not fact.is_cited for link in fact.links)
    passing = (link for link in premises if link.role in ("step", "mention", "value"))
    return not is_confirmed and any(
        _ONE_CASE.search(link.before) for link in passing if link not in statement.display
    )


def _may_move_exponent(setting: Setting, around: list[Term]) -> bool:
    """The step carries out an integral or a derivative, or raises a power to a power."""
    sides = (setting.left, setting.right)
    is_exponent = any(a.op == "pow" and a.args[1] is b for b, a in pairwise(around))
    counts = {sum(n.op in _CALCULUS for n in side.walk()) for side in sides}
    if is_exponent and len(counts) > 1:
        return True
    is_exponent |= any(node.op == "exp" for node in around[1:])
    is_raised = {
        side.op in ("pow", "hadamard") and side.args[0].has("exp", "pow") for side in sides
    }
    return is_exponent and len(is_raised) > 1


def _multiplies_out(setting: Setting) -> bool:
    """Matrices that are written entry by entry become fewer, or more."""
    sides = (setting.left, setting.right)
    return len({sum(node.op == "matrix" for node in side.walk()) for side in sides}) > 1


def _is_fixed_point(fact: Fact) -> bool:
    """x = x P, which for numbers would make P equal to 1."""
    pairs = ((fact.left, fact.right), (fact.right, fact.left))
    return any(b.op == "mul" and a in b.args for a, b in pairs)


def _is_deviation(tree: Term) -> bool:
    """X - E[X], which is 0 in the reading where nothing is random."""
    means = (n for part in tree.args for n in part.walk() if n.op == "expect")
    return tree.op == "add" and any(mean.args[0] in tree.args for mean in means)


def _is_another_letter(
    setting: Setting, slip: Slip, holder: Term | None, is_confirmed: bool
) -> bool:
    old, new = slip.edit.old.value, slip.edit.new.value
    is_greek = old in conventions.GREEK
    if setting.statement.sign not in EQUALS:  # c|x|_a <= |x|_b <= C|x|_a
        return not is_greek or len(setting.statement.chain) == 2
    plain = [conventions.undecorated(letter) for letter in (old, new)]
    if plain[0] == plain[1] and _COUNTERPART.search(old + new):
        return True
    if plain[0] != plain[1] and (plain[0] == old) != (plain[1] == new) and "{" in old + new:
        return not is_confirmed  # both the letter and its accent would be wrong
    if is_confirmed or is_greek:
        return False
    if slip.evidence == "twins":  # the last row gives a name to the whole
        return 2 * size(setting.right) < size(setting.left)
    is_script = holder and holder.op in ("sub", "pow") and holder.args[0] is not slip.edit.old
    return bool(slip.facts and (is_script or not slip.side))


def _is_void(pair: tuple[Term, Term]) -> bool:
    """x - x, or x / x."""
    new = pair[1]
    is_difference = new.op == "add" and len(new.args) == 2 and new.args[1] == -new.args[0]
    return is_difference or (new.op == "div" and new.args[0] == new.args[1])


def _is_attested(setting: Setting, slip: Slip) -> bool:
    """Whether the name that the edit makes is written somewhere in the chain or its premises."""
    around = [new for _, new in slip.edit.ancestors((setting.left, setting.right)[slip.side])]
    names = list(takewhile(lambda node: node.op in ("sym", "sub", *APPLIED), around))
    trees = (*setting.rows, *(tree for fact in slip.facts for tree in (fact.left, fact.right)))
    if not slip.facts or not names[1:]:
        return True
    return any(names[-1] in occurrences(tree) for tree in trees) or (
        _leads(names[-1], slip.edit.new) and not _is_new(setting, names[-1])
    )


def _leaves_nothing(setting: Setting, slip: Slip) -> bool:
    sides = [setting.left, setting.right]
    sides[slip.side] = slip.edit.applied(sides[slip.side])
    a, b = sides
    return Counter(a.args) == Counter(b.args) if a.op == b.op == "add" else a == b


def _is_lone(side: Term) -> bool:
    return is_name(side) or side.op == "num"


def _is_known(setting: Setting, slip: Slip) -> bool:
    """Whether the step or a premise has an inverse, or a fraction, of what the edit inverts."""
    trees = (setting.left, setting.right, *(t for f in slip.facts for t in (f.left, f.right)))
    return any(
        (node.op == "pow" and node.args[1].op == "neg")
        or (node.op == "div" and slip.edit.old.free & node.args[1].free)
        for tree in trees
        for node in tree.walk()
    )


def _are_related(setting: Setting, edit: Edit) -> bool:
    """Whether the paper says somewhere near that the one is, or bounds, the other."""
    letters = {edit.old.value, edit.new.value}
    if len({conventions.undecorated(letter) for letter in letters}) == 1:
        return True
    short: list[Statement] = [
        s for s in setting.scope if len(s.text) < 60 and s.chain is not setting.statement.chain
    ]
    return any(
        {head_of(setting.tree(s.left)), head_of(setting.tree(s.right))} == letters
        for s in short
        if s.right
    )
