"""What the assumptions and a claim, taken together, say about each name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...core import IMAGINARY, LAWS, ONE, Term
from ...core.quantifiers import strip_for_all
from ...core.records import record
from ...core.types import Declaration
from ...syntax.formulas.conditions import parameters
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.subscripts import with_label
from .. import conventions
from .assumptions import LOOSE, SHARED
from .scope import quantified_in
from .shapes import Shapes
from .subscripts import Naming, Usage

ORDERS = ("lt", "le", "gt", "ge")


@record
class Formula:
    """A raw term, and the text that its spans point into. Without a text it is ready-made."""

    term: Term
    text: str
    usage: Usage


@record
class Definition:
    name: str
    indices: tuple[str, ...]
    parameters: tuple[str, ...]
    body: Formula
    shown: str
    head: Term


def base_of(term: Term) -> str | None:
    """`x` for `x` and for `x` with any subscript."""
    while term.op in ("sub", "index"):
        term = term.args[0]
    return term.value if term.op == "sym" else None


def labelled(term: Term) -> str:
    """The name that a raw symbol has if its subscript is part of it."""
    return (
        with_label(labelled(term.args[0]), term.value[0]) if term.op == "sub" else str(term.value)
    )


class Facts:
    def __init__(
        self, claims: Sequence[Formula], assumed: Sequence[tuple[Term, str]], hint: Usage | None
    ) -> None:
        self.usage = Usage()
        for usage in (*(claim.usage for claim in claims), *([hint] if hint else [])):
            self.usage.update(usage)
        self.stated = frozenset(self.usage.variables)
        """The free symbols of the claim itself."""
        self.definitions: dict[str, list[Definition]] = {}
        self.conditions: list[Formula] = []
        self.premises: set[Term] = set()
        """The raw conditions that stand left of an implication."""
        self.claims = claims
        self.unsized: list[tuple[Term, Term]] = []
        """Each vector or matrix of which a size is not given, with its set."""
        for term, text in _with_implied_definitions(self._spelt_out(assumed), self.usage):
            self._record(term, text)
        self.mentioned = {name for c in self.conditions for name in c.term.free}
        self.declared = {
            name + "_" * bool(definition.indices)
            for name, definitions in self.definitions.items()
            for definition in definitions
            if not definition.parameters
        }
        """Names that an assumption is about, so that `e`, `I` or `\\delta_{ij}` is no constant."""
        self.ranges: dict[str, Formula] = {}
        self.simplexes: dict[str, Formula] = {}
        """The sum that is 1, for each probability vector."""
        self.functions: dict[str, int] = {}
        self.signatures: dict[str, tuple[Term, ...]] = {}
        """The sets of the result and the arguments of each function of arrays."""
        self.untyped: set[str] = set()
        """Functions that are only called so, whatever they take and give."""
        self.inferred: dict[str, Declaration] = {}
        """The shapes that were taken from use."""
        self.numbers: set[str] = set()
        """Those names that use shows no shape for."""
        self.families: set[str] = set()
        """The f of each declared `f_i`."""
        self.own_arrays: set[str] = set()
        """Subscripted symbols with a shape of their own."""
        self.random: set[str] = set()
        self.complexes: set[str] = set()
        self.reals: set[str] = set()
        self.unrestricted: set[str] = set()
        """Declared to be any real or complex number, vector or matrix."""
        self.constants: set[str] = set()
        """Called so in words."""
        self.shapes = Shapes()
        integers: set[str] = set()
        ranks: dict[str, int] = {}
        for formula in (*self.conditions, *(claim for claim in claims if not claim.text)):
            self._declare(formula, integers, ranks)
        for element, space in self.unsized:
            self.complexes |= {base_of(element) or ""} if space.op == "complexes" else set()
            ranks |= {element.value: len(space.args)} if element.op == "sym" else {}
            self.usage.update(Usage.of(element))
        for _, text in assumed:  # the k of `a_k \le 1/k \quad \forall k` is an index
            integers |= conventions.INDEX.among(quantified_in(text) & self.usage.subscripts)
        self.naming = Naming(self.usage, integers, ranks)
        self._demote_entries()

    def _spelt_out(self, assumed: Sequence[tuple[Term, str]]) -> list[tuple[Term, str]]:
        """Without what words imply of a symbol whose law or shape is also given in full."""
        loose = [term for term, _ in assumed if term.value == LOOSE]
        if not loose:
            return list(assumed)
        given = {
            (t.op, base_of(t.args[0]), bool(t.args[0].args))
            for t, _ in assumed
            if t.value != LOOSE and (t.op == "sim" or (t.op == "in" and t.args[1].args[:1]))
            if t.op == "sim" or t.args[1].op in ("reals", "complexes")
        }
        # One law for each variable: that which it shares with others, if there is one.
        laws = sorted(
            (t for t in loose if t.op == "sim"), key=lambda t: t.args[1].value.startswith(SHARED)
        )
        chosen = {law.args[0]: law for law in laws}
        kept = []
        for term, text in assumed:
            if term.value != LOOSE:
                kept.append((term, text))
            elif (term.op, base_of(term.args[0]), bool(term.args[0].args)) in given:
                continue
            elif UNKNOWN in term.args[1].args:
                self.unsized.append((term.args[0], term.args[1]))
            elif term.op != "sim" or term is chosen[term.args[0]]:
                kept.append((Term(term.op, term.args), text))
        return kept

    def _record(self, term: Term, text: str) -> None:
        if term.op == "define":
            head, body = term.args
            symbol = head.args[0] if head.op == "apply" else head
            indices = self._index_parameters(symbol, body)
            recursive = indices and any(
                n.op == "sub" and n.args[0] == symbol.args[0] for n in body.walk()
            )
            plain = all(n.op in ("sym", "num", "sub") for n in symbol.walk()) and base_of(symbol)
            if plain and not recursive:
                dummies = frozenset(parameters(head))
                usage = Usage.of(body, frozenset(indices), dummies)
                self.usage.update(usage)
                self.usage.update(Usage.of(symbol, frozenset(indices)) if indices else Usage())
                name = labelled(symbol.args[0] if indices else symbol)
                shown, formula = term.value, Formula(body, text, usage)
                made = Definition(name, indices, tuple(parameters(head)), formula, shown, symbol)
                self.definitions.setdefault(name, []).append(made)
                return
            term = Term("eq", term.args, None, term.span)
        self.conditions.append(Formula(term, text, Usage.of(term)))
        self.usage.update(self.conditions[-1].usage)

    def _index_parameters(self, head: Term, body: Term) -> tuple[str, ...]:
        """The letters of `p_k := ...` that stand for any index; none for a name like `s_{xy}`."""
        letters = [part.value for part in head.args[1:] if part.op == "sym"]
        if head.op != "sub" and head.args:
            return ()
        if len(set(letters)) != len(head.args[1:]) or not conventions.SMALL.covers(letters):
            return ()
        used = Usage.of(body)
        plain = used.variables | used.sizes
        if set(letters) <= plain | (
            used.subscripts - (self.stated - conventions.POSITION.among(self.stated))
        ):
            return tuple(letters)
        return (
            tuple(letters) if conventions.POSITION.covers(letters) and head.value[0] != "in" else ()
        )

    def _declare(self, formula: Formula, integers: set[str], ranks: dict[str, int]) -> None:
        term = strip_for_all(formula.term)[1]
        if not formula.text:
            self.declared |= term.free
            self.mentioned |= term.free
        self.declared.update(_subjects(term))
        if term.op == "function":
            is_raw = not isinstance(term.value, tuple)
            name, arity = (labelled(term.args[0]), term.value) if is_raw else term.value
            is_loose = term.span is None and not term.args[is_raw:]
            if is_loose and name in self.functions:
                return
            self.functions[name] = arity
            self.untyped = self.untyped | {name} if is_loose else self.untyped - {name}
            if spaces := term.args[is_raw:]:
                self.signatures[name] = spaces
            if (
                is_raw
                and term.args[0].op == "sub"
                and term.args[0].value[0] in conventions.POSITION
            ):
                self.families.add(labelled(term.args[0].args[0]))
        elif term.op == "sim" and (base := base_of(term.args[0])):
            self.random |= {base, labelled(term.args[0])} if formula.text else {base}
            law = term.args[1]
            if law.value in LAWS and LAWS[law.value].entries:
                ranks |= {
                    part.value: 1 for part in (term.args[0], law.args[-1]) if part.op == "sym"
                }
        elif term.op == "eq" and ONE in term.args:
            total = term.args[term.args[0] == ONE]
            is_entry = total.op == "sum" and total.args[0].args[1:] == total.args[1:2]
            if (
                is_entry
                and total.args[0].op in ("sub", "index")
                and (base := base_of(total.args[0]))
            ):
                self.simplexes[base] = Formula(total, formula.text, formula.usage)
        elif term.op == "in" and (base := base_of(term.args[0])):
            element, where = term.args
            names = {base, labelled(element)} if element.op == "sub" else {base}
            self.complexes |= names if where.op == "complexes" else set()
            self.reals |= names if where.op != "complexes" else set()
            self.unrestricted |= names if where.op in ("reals", "complexes") else set()
            self.constants |= names if term.value == "constant" else set()
            if element.op == "sym" and where.op in ("reals", "complexes") and where.args:
                ranks[base] = len(where.args)
            if element.op == "sub" and where.op in ("reals", "complexes") and where.args:
                self.own_arrays.add(labelled(element))
            if element.op == "sym" and where.op in ("integers", "naturals", "range"):
                integers.add(base)
            if element.op == "sym" and where.op == "range":
                self.ranges[base] = Formula(where, formula.text, formula.usage)

    def _demote_entries(self) -> None:
        """`a_0 := 1` is a fact about the sequence a, if there is one, and must hold inside sums."""
        for name, definitions in list(self.definitions.items()):
            head, body = definitions[-1].head, definitions[-1].body
            base = base_of(head) or ""
            is_entry = head.op == "sub" and not (
                definitions[-1].indices or definitions[-1].parameters
            )
            if not is_entry or base in self.definitions:
                continue
            is_own_vector = base in self.naming.declared and head.value[0] == "0"
            if not is_own_vector and self.naming.indices(base, head, frozenset()):
                del self.definitions[name]
                equation = Term("eq", (head, body.term))
                self.conditions.append(Formula(equation, body.text, body.usage))


def _with_implied_definitions(
    assumed: Sequence[tuple[Term, str]], usage: Usage
) -> Iterator[tuple[Term, str]]:
    """`Z = m + sX` defines an undeclared Z if X is random or an array, or if dZ/dX is taken."""
    declarations = [term for term, _ in assumed if term.op in ("in", "sim", "define")]
    typed = {base_of(term.args[0]) for term in declarations} | {"I", r"\mathbf{I}", None}
    special = {
        base_of(term.args[0])
        for term in declarations
        if term.op == "sim" or (term.args[1].op in ("reals", "complexes") and term.args[1].args)
    }
    for term, text in assumed:
        if term.op in ("eq", "define") and text:
            (head, body), name = term.args, base_of(term.args[0])
            shown = " ".join(text[slice(*term.span)].split()) if term.span else ""
            is_number = body.op in ("expect", "variance", "trace", "det", "norm", "sum")
            is_special = body.free & special and not is_number
            is_estimate = str(name).startswith(r"\hat") and body.free & usage.moving
            varies = (
                head.op == "sym" and (name in usage.differentiated or is_estimate) and body.free
            )
            if unit := _imaginary_unit(head, body):
                term = Term("define", (unit, IMAGINARY), shown, term.span)
            elif term.op == "eq" and name not in typed | body.free and (varies or is_special):
                term = Term("define", (head, body), shown, term.span)
                typed.add(name)
            special |= {name} if term.op == "define" and body.free & special else set()
        yield term, text


def _imaginary_unit(left: Term, right: Term) -> Term | None:
    r"""The j of `j^2 = -1` and `j = \sqrt{-1}`."""
    if left.op == "pow" and left.args[1].value == 2 and right == -ONE:
        return left.args[0] if left.args[0].value in ("i", "j") else None
    return left if left.op == "sym" and right.op == "sqrt" and right.args[0] == -ONE else None


def _subjects(term: Term) -> Iterator[str]:
    """The x of `x > 0`, `0 < x` and `x \\in S`; not the e of `x > e` or the I of `V^T V = I`."""
    if not term.args or term.op in ("independent", "and", "or", "not", "implies"):
        return
    left, right = term.args[0], term.args[-1]
    for side, other in ((left, right), (right, left)):
        if side.op not in ("sym", "sub") or not (base := base_of(side)):
            continue
        if side.op == "sub":
            if side is left or not other.free:
                yield from (base + "_", labelled(side))
        elif term.op in ("in", "sim", "function", "tends"):
            yield from (base,) * (side is left and term.op != "function")
        elif base == "i":
            yield from (base,) * (
                term.op in ORDERS
                or (term.op == "eq" and bool(other.free))
                or other.value in ("j", "k", "l")
            )
        elif not other.free - {"e", r"\pi"} or (side is left and term.op == "eq" and base != "I"):
            yield from (base,) * (base not in ("e", r"\pi") or term.op == "eq" or not other.free)
