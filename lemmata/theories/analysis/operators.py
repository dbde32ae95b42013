"""Bras, kets and commutators.

Operators with given commutators are brought to normal order, and the coefficients of each word
are compared. Without such relations they are complex matrices, and kets are columns.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from ...core import IMAGINARY, ONE, Term, apply, num, sym
from ...core.translation import Case, Translation
from ...kernel import build
from .._wording import (
    ORDERED,
    Wording,
    mapped,
    mentions,
    name_of,
    require,
    swapped,
    whole,
)

Word = tuple[str, ...]
Sum = dict[Word, Term]
_DAGGER = r"\dagger"
_MAX_STEPS = 3000
_LABEL = r"((?:[^|<>=]){1,16}?)"
_BAR = r"(?:\\left\s*)?(?:\||\\lvert|\\vert|\\mid)"
_OPEN, _CLOSE = r"(?:\\left\s*)?\\langle", r"(?:\\right\s*)?\\rangle"
_ROOT = r"\frac{1}{\sqrt{2}}"
_PAULI = {
    "x": r"\begin{pmatrix} 0 & 1 \\ 1 & 0 \end{pmatrix}",
    "y": r"\begin{pmatrix} 0 & -i \\ i & 0 \end{pmatrix}",
    "z": r"\begin{pmatrix} 1 & 0 \\ 0 & -1 \end{pmatrix}",
}
_WORDS = (
    "linear bounded finite dimensional hilbert space quantum annihilation "
    "creation position momentum ladder"
)


def respelt(text: str) -> str:
    r"""A ket as a column, and a bra as its adjoint. `|01\rangle` is a basis vector of C^4."""

    def column(label: str) -> str:
        label = label.strip()
        if re.fullmatch("[01]{1,3}", label):
            entries = [str(int(k == int(label, 2))) for k in range(2 ** len(label))]
        elif label in ("+", "-"):
            entries = [_ROOT, label.strip("+") + _ROOT]
        else:
            return rf"\vec{{{label}}}" if re.fullmatch(r"\\?[A-Za-z]+", label) else r"\unreadket"
        return r"\begin{pmatrix}" + r" \\ ".join(entries) + r"\end{pmatrix}"

    text = re.sub(r"\\ket\s*\{([^{}]*)\}", r"|\1\\rangle ", text)
    text = re.sub(r"\\bra\s*\{([^{}]*)\}", r"\\langle \1|", text)
    simple = r"\s*(\\?[A-Za-z]+|[01]{1,3}|[+-])\s*"
    text = re.sub(rf"{_OPEN}{simple}{_BAR}{simple}{_CLOSE}", r"\\langle \1| |\2\\rangle ", text)
    text = re.sub(rf"{_BAR}{simple}{_CLOSE}", lambda m: f" {column(m[1])} ", text)
    return re.sub(
        rf"{_OPEN}{simple}(?:\\right\s*)?(?:\||\\rvert|\\vert|\\mid)",
        lambda m: rf" {column(m[1])}^\dagger ",
        text,
    )


def _bracket(node: Term) -> int:
    """-1 for a commutator, 1 for an anticommutator, else 0."""
    if len(node.args) != 2:
        return 0
    is_square = node.op == "commutator" or (node.op == "tuple" and node.value == ("[", "]"))
    is_closed = node.op == "interval" and node.value == "[]"
    return -1 if is_square or is_closed else int(node.op == "set")


def translate(wording: Wording) -> list[Translation]:
    require(wording.goal.op in ORDERED)
    said = " ".join(c.value for c in wording.conditions if c.op == "property")
    hermitian = wording.subjects(
        "hermitian|self.adjoint|observable", f"operator matrix matrices {_WORDS}"
    )
    unitary = wording.subjects("unitary", f"operator matrix matrices {_WORDS}")
    paulis = wording.subjects("pauli", "matrix matrices operator gate")
    named = [*hermitian, *unitary, *wording.subjects("operator", _WORDS)]
    relations = wording.take(lambda c: c.op == "eq" and _bracket(c.args[0]))
    if relations and not paulis:
        require(not unitary)
        return [_in_normal_order(wording, named, hermitian, relations)]
    require(not relations and not re.search("annihilation|creation|position|momentum|ladder", said))
    states = wording.subjects("normali[sz]ed|unit", "state ket vector pure quantum")
    loose = wording.subjects("state|ket", "vector quantum pure")
    trees = (wording.goal, *wording.conditions)
    kets = {n for t in trees for n in t.walk() if n.op == "sym" and n.value.startswith(r"\vec{")}
    require(named or paulis or kets or wording.goal.has("matrix"))
    require(not wording.goal.has("ket", "bra", "expect"))
    is_qubit = paulis or any(t.has("matrix") for t in trees)
    require(not (is_qubit and (named or kets) and wording.goal.has("kron")))
    size, show = "2" if is_qubit else "N", wording.show
    declared = {c.args[0] for c in wording.conditions if c.op in ("in", "define")}
    sizes = {c.args[1].args[0] for c in wording.conditions if c.op == "in" and c.args[1].args}
    size = show(sizes.pop()) if len(sizes) == 1 else size
    facts = [
        rf"{show(a)} \in \mathbb{{C}}^{{{size} \times {size}}}" for a in named if a not in declared
    ]
    facts += [rf"{show(k)} \in \mathbb{{C}}^{{{size}}}" for k in sorted(kets - declared, key=repr)]
    facts += [rf"{show(a)} \text{{ Hermitian}}" for a in hermitian]
    facts += [rf"{show(a)} \text{{ unitary}}" for a in unitary]
    facts += [rf"\|{show(state)}\| = 1" for state in states]
    for pauli in paulis:
        letter = re.search(r"([xyzXYZ123])\}*$", name_of(pauli) or "")
        require(letter)
        axis = (letter[1] if letter else "").lower().translate(str.maketrans("123", "xyz"))
        facts.append(f"{show(pauli)} := {_PAULI[axis]}")

    known = {name_of(a) for a in (*named, *paulis, *declared)}

    def rule(node: Term) -> Term | None:
        if not (sign := _bracket(node)):
            return None
        require(all(mentions(part, known) for part in node.args))
        first, second = (mapped(part, rule) for part in node.args)
        return first * second + second * first if sign > 0 else first * second - second * first

    is_implicit = kets - {*states} and (loose or not wording.conditions)
    cases = (Case(mapped(wording.goal, rule), tuple(facts)),)
    doubt = (
        "A state may be meant to have length 1: say whether it is normalised."
        if is_implicit and wording.goal.op != "eq"
        else None
    )
    labels = {k.value[5:-1] for k in kets}
    if (len(labels) > 1 and all(len(label) == 1 for label in labels)) or labels & wording.goal.free:
        doubt = "The kets may be meant as members of a basis, or as eigenvectors."
    gates = (name_of(n) or "" for n in mapped(wording.goal, _as_one_name).walk())
    if unknown := sorted(
        g for g in gates if re.match(r"[A-HJ-Z]|\\(hat|sigma|math)", g) and g not in known
    ):
        doubt = f"{unknown[0]} may be a standard gate or operator: define it, or declare it."
    return [Translation("complex matrices", tuple(wording.conditions), cases, cases, doubt=doubt)]


def _as_one_name(node: Term) -> Term | None:
    return sym(name) if (name := name_of(node)) else None


def _in_normal_order(
    wording: Wording, named: list[Term], hermitian: list[Term], relations: list[Term]
) -> Translation:
    require(wording.goal.op == "eq" and not wording.goal.has("matrix"))
    wording.expand_definitions()
    related = [
        n
        for r in relations
        for part in r.args[0].args
        for n in (part.args[0] if part.op == "marked" else part,)
    ]
    defined = [a for a in named if a not in related and a not in wording.goal.walk()]
    names = {name_of(a) for a in (*named, *related) if a not in defined}
    require(None not in names)
    algebra = _Algebra({name or "" for name in names}, {name_of(a) for a in hermitian})
    for relation in relations:
        algebra.learn(relation)
    powers = (
        n.args[1] for n in wording.goal.walk() if n.op == "pow" and mentions(n.args[0], names)
    )
    letters = sorted(set[str]().union(*(power.free for power in powers)))
    require(len(letters) <= 1)
    lowest = 1
    for bound in wording.take(lambda c: c.free and c.free <= set(letters)):
        is_count = bound.op == "in" and bound.args[1].op in ("naturals", "integers")
        require(is_count or (bound.op == "ge" and bound.args[0].op == "sym"))
        lowest = lowest if is_count else max(lowest, whole(bound.args[1]))
    cases = []
    for count in range(lowest, lowest + 4) if letters else (0,):
        goal = swapped(wording.goal, {sym(letter): num(count) for letter in letters})
        left, right = (algebra.ordered(algebra.read(side)) for side in goal.args)
        for word in sorted({*left, *right} or {()}):
            at = (("coefficient of", " ".join(word) or "1"), *((k, str(count)) for k in letters))
            cases.append(Case(apply("eq", left.get(word, num(0)), right.get(word, num(0))), at=at))
    general = () if letters else tuple(cases)
    return Translation(
        "normal ordering", wording.without(names), general, tuple(cases), doubt=algebra.doubt()
    )


class _Algebra:
    def __init__(self, names: set[str], hermitian: set[str | None]) -> None:
        self._names, self._hermitian = names, hermitian
        self._rules: dict[tuple[str, str], Sum] = {}
        """What each pair of letters that is out of order equals."""
        self._used: set[str] = set()
        self._odd: set[str] = set()
        self._steps = 0

    def _adjoint(self, letter: str) -> str:
        if letter in self._hermitian:
            return letter
        return (
            letter.removesuffix(f"^{_DAGGER}")
            if letter.endswith(_DAGGER)
            else f"{letter}^{_DAGGER}"
        )

    def learn(self, relation: Term) -> None:
        sign, value = _bracket(relation.args[0]), self.read(relation.args[1])
        sides = [list(self.read(part)) for part in relation.args[0].args]
        require(
            all(len(side) == 1 == len(side[0]) for side in sides) and all(len(w) < 2 for w in value)
        )
        first, second = (side[0][0] for side in sides)
        self._rule(first, second, sign, value)
        self._odd.update((first, second) * (sign > 0))
        mirrored = self._adjoint(second), self._adjoint(first)
        if not {mirrored, mirrored[::-1]} & set(self._rules):
            self._rule(*mirrored, sign, self._conjugate(value))

    def _rule(self, first: str, second: str, sign: int, value: Sum) -> None:
        """From first second + sign second first = value."""
        require(not {(first, second), (second, first)} & set(self._rules) or not value)
        if first == second:
            require(sign > 0)
            self._rules[first, first] = _scaled(value, ONE / 2)
        elif first > second:
            self._rules[first, second] = _added([value, {(second, first): num(-sign)}])
        else:
            self._rules[second, first] = _scaled(
                _added([value, {(first, second): num(-1)}]), num(sign)
            )

    def _conjugate(self, value: Sum) -> Sum:
        return {
            tuple(map(self._adjoint, w[::-1])): c if c.op == "num" else apply("conj", c)
            for w, c in value.items()
        }

    def read(self, node: Term) -> Sum:
        op, args = node.op, node.args
        if name_of(node) in self._names:
            return {(name_of(node) or "",): ONE}
        if not mentions(node, {*self._names}):
            require(not any(part.op == "marked" or _bracket(part) for part in node.walk()))
            is_one = op == "identity" or node.value in ("I", r"\mathbb{1}", r"\hat{I}")
            require(is_one or not any(re.match(r"[A-Z]|\\hat", name) for name in node.free))
            return (
                {(): ONE if is_one else swapped(node, {sym("i"): IMAGINARY})}
                if node != num(0)
                else {}
            )
        if op in ("add", "neg"):
            return _scaled(
                _added([self.read(part) for part in args]), num(1 if op == "add" else -1)
            )
        if op == "mul":
            return reduce(_times, map(self.read, args))
        if op == "div" and not mentions(args[1], {*self._names}):
            return _scaled(self.read(args[0]), 1 / args[1])
        if op == "pow" or (op == "marked" and node.value == _DAGGER):
            base = self.read(args[0]) if op == "pow" else self._conjugate(self.read(args[0]))
            count = whole(args[1]) if op == "pow" or node.args[1] != num(0) else 1
            require(0 <= count <= 8)
            return reduce(_times, [base] * count, {(): ONE})
        require(_bracket(node) and all(mentions(part, {*self._names}) for part in args))
        first, second = map(self.read, args)
        return _added([_times(first, second), _scaled(_times(second, first), num(_bracket(node)))])

    def ordered(self, value: Sum) -> Sum:
        self._used.update(letter for word in value for letter in word)
        return _added([_scaled(self._ordered(word), weight) for word, weight in value.items()])

    def _ordered(self, word: Word, start: int = 0) -> Sum:
        self._steps += 1
        require(self._steps < _MAX_STEPS)
        for k in range(start, len(word) - 1):
            if (rule := self._rules.get((word[k], word[k + 1]))) is not None:
                return self.ordered({(*word[:k], *w, *word[k + 2 :]): c for w, c in rule.items()})
        return {word: ONE}

    def _overlaps(self) -> Iterator[Word]:
        return ((a, b, c) for a, b in self._rules for other, c in self._rules if other == b)

    def doubt(self) -> str | None:
        """Ordered words are independent if every pair has a rule and the rules agree (Bergman)."""
        letters = sorted(self._used)
        for first, second in combinations(letters, 2):
            if (second, first) not in self._rules:
                return f"The commutator of {first} and {second} is not given."
        if loose := [k for k in letters if k in self._odd and (k, k) not in self._rules]:
            return f"The square of {loose[0]} is not given."
        for word in self._overlaps():
            gap = _added([self._ordered(word), _scaled(self._ordered(word, 1), num(-1))])
            if not all(map(_vanishes, gap.values())):
                return "The given commutators may imply further relations."
        return None


def _vanishes(coefficient: Term) -> bool:
    """As a polynomial in its unknown parts."""

    def expansion(term: Term) -> dict[tuple[str, ...], Term]:
        if term.op in ("add", "neg"):
            return _scaled(
                _added([expansion(a) for a in term.args]), num(1 if term.op == "add" else -1)
            )
        if term.op == "mul":
            unsorted = reduce(_times, map(expansion, term.args))
            return _added([{tuple(sorted(word)): weight} for word, weight in unsorted.items()])
        return {(): term} if term.op == "num" else {(repr(term),): ONE}

    return not _added([expansion(coefficient)])


def _added(parts: list[Sum]) -> Sum:
    words = {word: None for part in parts for word in part}
    sums = {word: build.add(part[word] for part in parts if word in part) for word in words}
    return {word: weight for word, weight in sums.items() if weight != num(0)}


def _scaled(value: Sum, factor: Term) -> Sum:
    return {word: build.mul((factor, weight)) for word, weight in value.items()}


def _times(first: Sum, second: Sum) -> Sum:
    require(len(first) * len(second) < _MAX_STEPS)
    return _added([{a + b: build.mul((u, v))} for a, u in first.items() for b, v in second.items()])
