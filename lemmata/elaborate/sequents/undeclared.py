"""Whether a failing claim was meant for all values of the symbols that its author did not declare.

Most formulas are no identities: `E = mc^2`, `p + q = 1` and `\\phi^2 = \\phi + 1` say something of
particular quantities. So the question is answered yes only for the forms that are listed here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from ...core import BINDERS, FUNCTIONS, ONE, RELATIONS, ZERO, Claim, Term
from ...core.context import INDEXED_BINDERS, base_name
from ...core.quantifiers import subscript_letters
from ...core.sequent import is_typing
from .. import conventions

_COMPUTING = (*BINDERS, "diff", "expect", "variance", "covariance")
_PRODUCTS = ("mul", "div", "pow", "sqrt")
_NODES_PER_EDIT = 4
"""A repair is small if it changes at most one in so many of a formula's nodes."""
_FEWEST_NODES = 10
"""A shorter formula is one edit away from a true one by chance."""


def stated_assumptions(claim: Claim) -> list[Term]:
    """All but the types that were inferred from use or from a letter."""
    inferred = {d.name for d in claim.declarations if d.origin in ("use", "default")}
    return [
        a for a in claim.assumptions if a.op not in ("in", "function") or not _names(a) & inferred
    ]


def running_names(statement: Term) -> set[str]:
    """What use shows to take any value: indices, lengths of sums, variables of derivatives."""
    names = subscript_letters(statement) if statement.has("index") else set()
    for node in statement.walk():
        if node.op == "diff":
            names |= node.args[1].free
        elif node.op in INDEXED_BINDERS:
            names |= node.args[2].free | node.args[3].free
    return names


def undeclared(claim: Claim) -> list[str]:
    """The symbols and functions of the statement of which no assumption speaks."""
    names = _names(claim.statement).difference(*map(_names, stated_assumptions(claim)))
    return sorted(names - running_names(claim.statement)) if names else []


def is_plainly_an_identity(claim: Claim, names: list[str]) -> bool:
    """Whether its form shows that these names stand for anything, even if no repair is found."""
    statement = claim.statement
    if _differ_in_case(statement, names) or _is_worked_out(claim, names):
        return True
    calls = [n for n in statement.walk() if n.op == "call" and n.value[0] in names]
    if any(call.args[1:] or call.value[0] not in conventions.ANY_MAP for call in calls):
        return False
    lonely = _one_sided(statement, names)
    letters = set(names) - {call.value[0] for call in calls}
    is_about_one = len({call.value[0] for call in calls}) == 1 and len(statement.free) < 2
    if is_about_one or _has_only_a_named_function(statement, names):
        return False  # as in f'(x) = f(x), it says which function it is
    if not (calls or letters & _arrays(claim)) and _is_rearranged(statement, names):
        return True
    if conventions.ANY_NUMBER.covers(letters):
        is_variable = len(names) == 1 and names[0] in conventions.UNKNOWN
        is_alone = "/" not in claim.header.id  # another relation beside it may be its premise
        if (
            (is_variable or conventions.PLANE.covers(names))
            and is_alone
            and not statement.has("index")
        ):
            return not calls or not lonely
        is_moved = not (calls or all(side.free for side in statement.args))  # `... - 2ab = 0`
        counts = _occurrences(statement)
        return all(is_moved and counts[name] > 1 for name in lonely)
    if lonely or calls or statement.op not in RELATIONS:
        return False
    arrays = _arrays(claim)
    if letters & arrays:  # `A^T = A` says what A is, and `(AB)^T = A^T B^T` does not
        are_bare = all(conventions.undecorated(name) == name for name in letters)
        matrices = conventions.CAPITAL.among(arrays & statement.free)
        is_any = len(matrices) > 1 or conventions.ANY_MATRIX.covers(matrices)
        return are_bare and is_any and len(statement.free) > 1 and statement.op == "eq"
    is_calculation = conventions.QUANTITY.covers(letters) and _is_calculation(statement, names)
    return is_calculation or _is_expansion(statement, names)


def within_ranges(claim: Claim, names: list[str]) -> Claim:
    """With those names between 0 and 1, where a rate, a scale and a probability may all be."""
    members = (a for a in declarations_for(claim, names) if a.op == "in" and not a.args[1].args)
    numbers = [a.args[0] for a in members if base_name(a.args[0]) not in conventions.ANY_NUMBER]
    bounds = [Term("lt", pair) for x in numbers for pair in ((ZERO, x), (x, ONE))]
    return replace(claim, assumptions=(*claim.assumptions, *bounds), posed=None)


def are_any_numbers(names: list[str]) -> bool:
    return conventions.ANY_NUMBER.covers(names)


def may_have_ranges(claim: Claim, names: list[str]) -> bool:
    r"""Whether a reader would take a range for granted, as for `\sigma` or a probability `p`."""
    numbers = set(names) & claim.statement.free - _arrays(claim)
    return not (conventions.ANY_NUMBER.covers(numbers) or _is_worked_out(claim, names))


def is_near_miss(statement: Term, repaired: Term, names: list[str]) -> bool:
    """Whether a repair that holds shows that the statement was meant as an identity.

    A large one does not, since anything can be solved for. Nor does one that only defines a name,
    as `q` to `1 - p` does, or makes it idle, as `\\omega^3 = 1` to `\\omega^0 = 1` does.
    """
    old, new = (Counter((n.op, n.value) for n in _parts(term)) for term in (statement, repaired))
    changed = max((new - old).total(), (old - new).total())
    is_lost_part = (new < old or old < new) and statement.op == "eq"
    is_long = min(old.total(), new.total()) >= 2 * max(changed, _FEWEST_NODES)
    shared = statement.args[0].free & statement.args[-1].free
    if is_lost_part and is_long and len(shared) > 2:  # the rest would not cancel by chance
        return True
    if old.total() < max(_NODES_PER_EDIT * changed, _FEWEST_NODES):
        return False
    lonely = _one_sided(statement, names)
    if not lonely:
        left, right = map(_occurrences, repaired.args)
        return left != right or _operations(repaired.args[0]) != _operations(repaired.args[1])
    if statement.op != "eq" or repaired.op != "eq":
        return False
    if _divisions(repaired, lonely) > _divisions(statement, lonely):  # which cancel them
        return False
    if lost := lonely - _names(repaired):
        is_mistyped = len([*_parts(repaired)]) == len([*_parts(statement)])
        return is_mistyped and len(lost) == 1 and not any(map(base_name, statement.args))
    before, after = _occurrences(statement), _occurrences(repaired)
    least = 1 if statement.has(*_COMPUTING) and ZERO not in statement.args else 2
    return all(least <= after[name] <= before[name] for name in lonely)


def _arrays(claim: Claim) -> set[str]:
    shapes = (a for a in claim.assumptions if is_typing(a) and a.args[1].args)
    return {str(base_name(shape.args[0])) for shape in shapes}


def _has_only_a_named_function(statement: Term, names: list[str]) -> bool:
    r"""Nothing else in `\psi(-x) = -\psi(x)` suggests the digamma function."""
    functions = [FUNCTIONS[op] for op in statement.ops if op in FUNCTIONS]
    letters = {(function.symbol or "").partition("(")[0] for function in functions}
    is_only = len(letters) == 1 and conventions.OWN_OR_SPECIAL.covers(letters)
    return is_only and statement.free.issubset(names) and not statement.has(*BINDERS, "diff")


def _is_worked_out(claim: Claim, names: list[str]) -> bool:
    """A formula from a table of derivatives or of complex functions, with its parameters."""
    statement = claim.statement
    if not (conventions.QUANTITY.covers(names) and statement.free.issuperset(names)):
        return False
    for side, other in permutations(statement.args) if statement.op == "eq" else ():
        if side.op == "diff" and side.args[1].free <= other.free and not other.has("diff"):
            return conventions.PLAIN.covers(names) and not statement.has("index")
    functions = (n for n in statement.walk() if n.op in FUNCTIONS)
    is_complex = any(a.op == "in" and a.args[1].op == "complexes" for a in claim.assumptions)
    return (
        is_complex
        and len(names) == 1
        and any(names[0] in n.free and n.free - {*names} for n in functions)
    )


def _names(term: Term) -> set[str]:
    functions = (n.value[0] for n in term.walk() if n.op in ("call", "function"))
    return {*term.free, *functions}


def _parts(term: Term) -> Iterator[Term]:
    """Unlike `walk`, a shared node comes as often as it is written."""
    yield term
    for argument in term.args:
        yield from _parts(argument)


def _occurrences(term: Term) -> Counter[str]:
    named = (node for node in _parts(term) if node.op in ("sym", "call"))
    return Counter(node.value if node.op == "sym" else node.value[0] for node in named)


def _divisions(term: Term, names: set[str]) -> int:
    """How often it divides by one of the names."""
    divisors = (
        node.args[node.op == "div"]
        for node in _parts(term)
        if node.op == "div" or (node.op == "pow" and node.args[1].has("neg"))
    )
    return sum(not names.isdisjoint(divisor.free) for divisor in divisors)


def _operations(term: Term) -> set[str]:
    return set(term.ops - {"num", "mul", "neg", "pow"})


def _one_sided(statement: Term, names: list[str]) -> set[str]:
    """The names that a relation has on one side only. Each entry counts by itself in what reads
    as a recurrence or as the sum of a particular sequence."""
    if statement.op in ("and", "or", "not", "implies"):
        return {name for part in statement.args[-2:] for name in _one_sided(part, names)}
    if statement.op not in (*RELATIONS, "approx", "propto", "succ", "succeq"):
        return set(names)
    left, right = statement.args
    lonely = _names(left) ^ _names(right)
    sums = [[n for n in side.walk() if n.op in INDEXED_BINDERS] for side in (left, right)]
    are_bare = all(node.args[0].op == "index" for own in sums for node in own)
    if statement.has("index") and are_bare and not all(sums):
        ours, theirs = ({n for n in side.walk() if n.op == "index"} for side in (left, right))
        lonely |= {str(base_name(entry)) for entry in ours ^ theirs}
    return lonely.intersection(names)


def _is_rearranged(statement: Term, names: list[str]) -> bool:
    """Brackets are opened or a derivative or integral is worked out, with the same names on both
    sides. With a single name it may be an equation to solve, and with capitals alone, logic."""
    if statement.op != "eq" or _one_sided(statement, names):
        return False
    if statement.has("diff", "integral"):
        return not statement.has("index")
    is_to_solve = len(statement.free) == 1
    is_logic = conventions.CAPITAL.covers(names)
    return _has_brackets(statement) and not (is_to_solve or is_logic)


def _is_calculation(statement: Term, names: list[str]) -> bool:
    """A short algebraic equation ties its symbols together, as `p + q = pq` does. So may any
    equation between three quantities, such as the angles of a triangle."""
    if statement.has(*_COMPUTING):
        return True
    if len(set(names) - conventions.ANY_NUMBER.among(names)) > 2:
        return False
    has_function = any(op in FUNCTIONS for op in statement.ops - {"sqrt"})
    return has_function or (statement.op == "eq" and _has_brackets(statement) and len(names) > 1)


def _has_brackets(statement: Term) -> bool:
    products = (node for node in statement.walk() if node.op in _PRODUCTS)
    return any(f.op == "add" for n in products for f in n.args[: 1 if n.op == "pow" else None])


def _is_expansion(statement: Term, names: list[str]) -> bool:
    """Brackets are multiplied out, and each name keeps its degree. A law would lower one."""
    degrees = ([_degree(side, name) for side in statement.args] for name in names)
    return _has_brackets(statement) and all(a is not None and a == b for a, b in degrees)


def _degree(term: Term, name: str) -> Fraction | None:
    """As the name grows, and if nothing cancels. None unless the term is algebraic in it."""
    if name not in term.free or term.op in ("sym", "index"):
        return Fraction(base_name(term) == name)
    own = [_degree(part, name) for part in term.args]
    known = [degree for degree in own if degree is not None]
    if len(known) < len(own):
        return None
    if term.op == "pow" and term.args[1].op == "num":
        return known[0] * Fraction(term.args[1].value)
    if term.op in ("div", "sqrt"):
        return known[0] - known[1] if term.op == "div" else known[0] / 2
    return (
        max(known)
        if term.op in ("add", "neg")
        else sum(known, Fraction())
        if term.op == "mul"
        else None
    )


def _differ_in_case(statement: Term, names: list[str]) -> bool:
    """In a sum of bare letters, `x` beside `X` is more likely a slip of the hand than a law."""
    is_sum = statement.op == "eq" and statement.ops <= {"eq", "add", "neg", "div", "sym", "num"}
    capitals = conventions.CAPITAL.among(names)
    has_twins = all(name.lower() in names for name in capitals)
    return is_sum and bool(capitals) and has_twins and conventions.PLAIN.covers(names)


def declarations_for(claim: Claim, names: list[str]) -> Iterator[Term]:
    """The assumptions that say that the names stand for anything."""
    stated = stated_assumptions(claim)
    inferred = [a for a in claim.assumptions if a not in stated]
    for name in names:
        own = [a for a in inferred if name in _names(a.args[0] if a.op == "in" else a)]
        uses = [n for n in claim.statement.walk() if n.op in ("call", "index")]
        call = next((n for n in uses if n.op == "call" and n.value[0] == name), None)
        entry = next((n for n in uses if n.op == "index" and base_name(n) == name), None)
        if own:
            yield from own
        elif call:
            yield Term("function", (), (name, len(call.args)))
        else:
            letters = [Term("sym", (), k) for k in "ijkl"[: len(entry.args) - 1]] if entry else []
            element = Term("index", (entry.args[0], *letters)) if entry else Term("sym", (), name)
            yield Term("in", (element, Term("reals")))
