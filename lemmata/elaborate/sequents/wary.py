"""The reading of a claim that takes nothing on trust about symbols with no declared type.

The usual reading takes letters in a row for a product, bars for an absolute value, a superscript
for a power, and each letter for a real number. The wary one does so only where the letters are
those of school algebra, or their use shows it. What holds in both readings rests on no guess.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, groupby

from ...core import (
    BINDERS,
    FUNCTIONS,
    IMAGINARY,
    ONE,
    PI,
    ZERO,
    Claim,
    Term,
    apply,
    fresh,
    rewrite,
    sym,
)
from ...core.context import base_name
from ...core.latex import to_latex
from ...core.quantifiers import strip_for_all
from ...core.sequent import is_typing, unpacked
from ...syntax.formulas.tokens import tokenize
from .. import conventions
from .marks import doubtful_parts
from .undeclared import running_names, stated_assumptions

_ORDERS = ("lt", "le", "gt", "ge")
_MOMENTS = ("expect", "variance", "covariance")
_WORD = {"eq", "ne", "and", "or", "implies", "premise", "add", "mul", "pow", "neg", "sym", "num"}


class Wary:
    def __init__(self, claim: Claim, untyped: set[str]) -> None:
        self.claim = replace(claim, posed=None, guesses=())
        unread = (
            text.replace(r"\subset", r"\in ").partition(r"\in ")
            for text in (claim.posed.unread if claim.posed else ())
        )
        self.members = {t.text for before, sign, _ in unread if sign for t in tokenize(before)}
        """The names that are assumed to be in a set of which nothing is known."""
        self.untyped = untyped
        self.doubts: dict[str, None] = {}
        """What sets this reading apart, in words."""
        self.names: set[str] = set()
        """The symbols whose declaration would settle the doubts."""

    @property
    def nodes(self) -> list[Term]:
        terms = (self.claim.statement, *self.claim.assumptions)
        return [node for term in terms for node in term.walk()]

    def note(self, doubt: str, names: frozenset[str] | set[str]) -> None:
        self.doubts[doubt] = None
        self.names |= self.untyped & names

    def opaque(self, term: Term, doubt: str, typed: str = "") -> Term:
        """A symbol of its own in the term's place."""
        name = typed or to_latex(term)
        self.note(f"{name} may be {doubt}", term.free)
        return sym(f"{{{' '.join(name.split())}}}")

    def rewrite(self, rule: Callable[[Term], Term]) -> None:
        claim = self.claim
        self.claim = replace(
            claim,
            statement=rewrite(claim.statement, rule),
            readings=tuple(rewrite(term, rule) for term in claim.readings),
            assumptions=tuple(rewrite(term, rule) for term in claim.assumptions),
        )

    def assume(self, names: set[str], space: Term) -> None:
        members = (apply("in", sym(name), space) for name in sorted(names))
        self.claim = replace(self.claim, assumptions=(*self.claim.assumptions, *members))


def wary_reading(claim: Claim) -> Wary | None:
    """None if it is the usual reading."""
    untyped = set(claim.statement.free) - _typed(claim)
    wary = Wary(claim, untyped - running_names(claim.statement) if untyped else untyped)
    _with_other_marks(wary)
    if not wary.untyped:
        return wary if wary.doubts else None
    _with_any_bars(wary)
    if not conventions.ANY_NUMBER.covers(untyped):
        _with_labels(wary)
    _with_dependence(wary)
    _with_complex_numbers(wary)
    # Beside vectors and matrices, capitals are matrices in one of the usual readings already.
    if not any(is_typing(a) and a.args[1].args for a in claim.assumptions):
        _with_long_names(wary)
        _with_sets(wary)
        _with_matrices(wary)
    wary.names &= untyped
    return wary if wary.doubts else None


def _typed(claim: Claim) -> set[str | None]:
    """The names with a shape, a range or a law. An equation says nothing of what its terms are."""
    typed: set[str | None] = set()
    for assumption in claim.assumptions:
        for part in unpacked(assumption):
            part = strip_for_all(part)[1]
            if part.op in ("in", "sim", "tends", "succ", "succeq", *_ORDERS):
                typed.update(map(base_name, part.args))
                typed.update(part.args[1].free if part.op in ("in", "sim") else ())
    return typed


def _letter(factor: Term) -> Term:
    """The `V` of `V^2`."""
    return factor.args[0] if factor.op == "pow" else factor


def _runs(product: Term) -> Iterator[list[Term]]:
    """Its factors, with the letters that were typed as one word together."""
    run: list[Term] = []
    for factor in product.args:
        last = run[-1] if run else None
        if last and last.op == "sym" and last.span and factor.span and _spelling([factor]):
            is_prefix = last.value in conventions.INCREMENT
            is_letter = last.value in conventions.PLAIN and last.span[1] - last.span[0] == 1
            if factor.span[0] - last.span[1] in range(is_letter + 2 * is_prefix):
                run.append(factor)
                continue
        yield from [run] if run else []
        run = [factor]
    yield run


def _with_long_names(wary: Wary) -> None:
    r"""`TP`, `MS_B`, `dx` and `\delta u` are names if one of their letters never stands alone."""
    nodes = wary.nodes
    runs = [run for n in nodes if n.op == "mul" for run in _runs(n) if run[1:]]
    words = [run for run in runs if _spelling(run) in conventions.LONG_NAME]
    if not words:
        return
    joined = {id(leaf) for run in words for factor in run for leaf in factor.walk()}
    alone = {n.value for n in nodes if n.op == "sym" and id(n) not in joined}
    moving = running_names(wary.claim.statement)
    moving.update(*(n.args[1].free for n in nodes if n.op in BINDERS))

    def named(run: list[Term]) -> list[Term]:
        word = apply("mul", *run[:-1], _letter(run[-1]))
        if not run[1:] or _spelling(run) not in conventions.LONG_NAME:
            return run
        if word.free & moving or not word.free & wary.untyped - alone:
            return run
        name = wary.opaque(word, "one name")
        return [name ** run[-1].args[1] if run[-1].op == "pow" else name]

    def rule(node: Term) -> Term:
        factors = [f for run in _runs(node) for f in named(run)] if node.op == "mul" else []
        if len(factors) in (0, len(node.args)):
            return node
        return apply("mul", *factors) if factors[1:] else factors[0]

    wary.rewrite(rule)


def _spelling(run: list[Term]) -> str:
    names = (to_latex(k) if k.op == "const" else base_name(k) or "" for k in map(_letter, run))
    return "".join(map(conventions.undecorated, names))


def _with_labels(wary: Wary) -> None:
    r"""The superscripts of `T^{ab}`, `x^\mu`, `V^\pi` and `A^c` may be indices or labels."""
    free = wary.claim.statement.free - running_names(wary.claim.statement)
    powers = [n for n in wary.nodes if n.op == "pow" and base_name(n.args[0]) in wary.untyped]

    def is_label(base: Term, above: Term) -> bool:
        letters = above.args if above.op == "mul" else (above,)
        if above in (PI, ZERO, ONE):  # nobody writes the powers 0 and 1
            return above == PI or base_name(base) not in conventions.ANY_NUMBER
        if not all(k.value in free if k.op == "sym" else k == IMAGINARY for k in letters):
            return False
        names = [letter.value for letter in letters]
        are_indices = bool(names[1:]) and conventions.INDEX.covers(names)
        is_marked = base_name(base) not in conventions.QUANTITY
        return is_marked or are_indices or conventions.SPACETIME.covers(names)

    plain = {base_name(power.args[0]) for power in powers if not is_label(*power.args)}
    below = "".join(name.partition("_")[2] for name in free)
    labels = {
        power: wary.opaque(power, "no power")
        for power in powers
        if is_label(*power.args) and power.free <= wary.claim.statement.free
        if base_name(power.args[0]) not in plain
        or power.args[1] == PI
        or any(name in below for name in conventions.SPACETIME.among(power.args[1].free))
    }
    if labels:
        wary.untyped.update(label.value for label in labels.values())
        wary.rewrite(lambda node: labels.get(node, node))


def _with_other_marks(wary: Wary) -> None:
    doubts = {id(part): doubt for part, doubt in doubtful_parts(wary.claim, wary.untyped)}

    def replaced(term: Term) -> Term:
        if id(term) in doubts:
            typed = (wary.claim.text or "")[slice(*term.span)] if term.span else ""
            return wary.opaque(term, doubts[id(term)], typed)
        return term.with_args(tuple(map(replaced, term.args))) if term.args else term

    if doubts:
        wary.claim = replace(wary.claim, statement=replaced(wary.claim.statement), readings=())


def _with_any_bars(wary: Wary) -> None:
    """Round capitals, bars may give a length, a determinant or the size of a set."""

    def rule(node: Term) -> Term:
        is_untyped = node.op == "abs" and node.free and node.free <= wary.untyped
        if is_untyped and not conventions.QUANTITY.among(node.free - wary.members):
            return wary.opaque(node, "no absolute value")
        return node

    if wary.claim.statement.has("abs"):
        wary.rewrite(rule)


def _with_dependence(wary: Wary) -> None:
    r"""Nobody sums or integrates a constant as in `\int_0^T v \, dt`, and an estimate or a capital
    under a limit or an expectation is hardly one either."""
    statement = wary.claim.statement

    def rule(node: Term) -> Term:
        names = wary.untyped & node.args[0].free if node.op in (*BINDERS, *_MOMENTS) else set()
        moving = conventions.ESTIMATE.among(names) if node.op in ("limit", *_MOMENTS) else set()
        is_bare = node.op in BINDERS and node.args[0].ops <= {*_WORD, "div"}
        if is_bare and node.args[1].free.isdisjoint(node.args[0].free):
            moving |= names - conventions.UNCHANGING.among(names)
        if node.op in _MOMENTS:
            sums = (part for part in node.walk() if part.op == "add")
            moving |= (
                conventions.DISTURBANCE.among(base_name(a) for s in sums for a in s.args) & names
            )
        if not moving:
            return node
        wary.note(f"{', '.join(sorted(moving))} may not be constant", moving)
        return sym(f"{{{to_latex(node)}}}")

    if statement.has(*BINDERS, *_MOMENTS):
        wary.claim = replace(wary.claim, statement=rewrite(statement, rule))


def _with_sets(wary: Wary) -> None:
    """Sums of sets do not cancel, and `A + A` is not `2A`: each use of a name is one of its own."""
    statement = wary.claim.statement
    if not statement.ops <= {"eq", "add", "neg", "mul", "sym", "num"}:
        return
    products = (node for node in statement.walk() if node.op == "mul")
    sets = conventions.SET.among(wary.untyped)
    if not sets or any(f.free & sets for product in products for f in product.args[:-1]):
        return

    def apart(term: Term, seen: set[str]) -> Term:
        if term.op == "sym" and term.value in sets:
            seen.add(name := fresh(term.value, seen))
            if name != term.value:
                wary.note(f"{term.value} may be a set", sets)
            return sym(name)
        return term.with_args(tuple(apart(part, seen) for part in term.args))

    sides = tuple(apart(side, set()) for side in statement.args)
    wary.claim = replace(wary.claim, statement=statement.with_args(sides))


def _with_matrices(wary: Wary) -> None:
    """Symbols need not commute if they are written like operators, or if the claim only
    rearranges a product, which nobody would state of numbers."""
    statement = wary.claim.statement
    untyped = wary.untyped & statement.free
    is_repeated = any(_repeats_a_factor(node) for node in statement.walk() if node.op == "mul")
    if conventions.ANY_NUMBER.covers(untyped) and not (is_repeated or wary.members):
        return
    untyped -= _numbers_by_use(statement)
    equations = [a for a in stated_assumptions(wary.claim) if a.free & untyped]
    whole = apply("and", statement, *equations)
    products = [node for node in whole.walk() if node.op in ("mul", "pow")]
    is_word = whole.ops <= _WORD and not any(node.has("add") for node in products)
    capitals = conventions.CAPITAL.among(untyped)
    suspects = conventions.NONCOMMUTING.among(untyped) | untyped & wary.members
    is_power_law = any(node.op == "pow" and node.args[0].op == "mul" for node in products)
    if is_power_law and conventions.QUANTITY.covers(untyped) and not is_repeated:
        is_word &= bool(conventions.GROUP_ELEMENT.among(untyped))
    if is_word:
        suspects = untyped
    elif whole.has("exp") or any(node.op == "pow" and node.args[1] == -ONE for node in products):
        suspects |= capitals
    has_zero_divisors = equations and capitals and whole.free <= capitals and is_word
    if has_zero_divisors or _order_matters(whole, suspects):
        wary.note(f"{', '.join(sorted(suspects))} may be matrices or operators", suspects)
        size = sym(fresh("n", whole.free))
        wary.assume(suspects, apply("reals", size, size))


def _repeats_a_factor(product: Term) -> bool:
    """As `aba^{-1}` does. A product of numbers has each letter in one place."""
    letters = [letter for letter, _ in groupby(map(_letter, product.args))]
    return len(set(letters)) < len(letters) and all(letter.op == "sym" for letter in letters)


def _numbers_by_use(statement: Term) -> set[str]:
    """What divides, is an exponent, is compared, or is the argument of a function of numbers."""
    places: list[Term] = []
    for node in statement.walk():
        if node.op in ("div", "pow"):
            places.append(node.args[1])
        elif node.op in (*_ORDERS, "index") or (node.op in FUNCTIONS and node.op != "exp"):
            places.append(node)
    return {name for place in places for name in place.free}


def _order_matters(whole: Term, suspects: set[str]) -> bool:
    """Whether two of them are multiplied in both orders, as they are in a power of their sum."""
    pairs: set[tuple[str, str]] = set()
    for node in whole.walk() if len(suspects) > 1 else ():
        factors = node.args[:1] * 2 if node.op in ("pow", "exp") else node.args
        for left, right in combinations(factors, 2) if node.op in ("mul", "pow", "exp") else ():
            pairs |= {(a, b) for a in left.free & suspects for b in right.free & suspects}
    return any(a != b and (b, a) in pairs for a, b in pairs)


def _with_complex_numbers(wary: Wary) -> None:
    r"""Between bars, `z` and `\psi` may be complex, unless z is the third of x, y and z."""
    statement = wary.claim.statement
    moduli = (node for node in statement.walk() if node.op == "abs")
    names = conventions.COMPLEX.among(wary.untyped & {k for node in moduli for k in node.free})
    if names and not conventions.AXIS.among(statement.free - names):
        wary.note(f"{', '.join(sorted(names))} may be complex", names)
        wary.assume(names, Term("complexes"))
