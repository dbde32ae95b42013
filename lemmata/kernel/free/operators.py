"""Expectations, integrals, densities and derivatives: linear operators that rename nothing."""

from __future__ import annotations

from ...core import Term, num
from .binders import Binders, is_sum
from .language import NABLA, Budget, Steady
from .ring import ONE, UNIT, Atom, Monomial, Polynomial, as_number, is_scalar, minus, scaled, total

Tags = tuple[Term, ...]


def _variables(tags: Tags) -> list[Term]:
    return [tag.args[0] for tag in tags if tag.op == "along"]


class Operators(Binders):
    def __init__(self, budget: Budget, shifts: bool, steady: frozenset[Steady]) -> None:
        super().__init__(budget, shifts)
        self._declared = steady
        self._steady: set[Steady] | None = None
        self._leaves: dict[Term, list[Term]] = {}

    def over_everything(self, tags: Tags, monomial: Monomial) -> Polynomial | None:
        """An integral in closed form, if it has one."""
        raise NotImplementedError

    def moment(self, variable: Term, law: Term, monomial: Monomial, kind: str) -> Polynomial | None:
        """The mean under a law, if it is known."""
        raise NotImplementedError

    def leaves(self, term: Term) -> list[Term]:
        """The names and variables in a term, but for those that an integral in it runs over."""
        if term not in self._leaves:
            found = [leaf for part in term.args for leaf in self.leaves(part)]
            if term.op == "variable" or (term.op == "name" and term.value.base):
                found.append(term)
            elif term.op == "linear" and term.value == "int":
                bound = _variables(term.args[1:])
                limits = [x for tag in term.args[1:] for a in tag.args[1:] for x in self.leaves(a)]
                found = [leaf for leaf in found if leaf not in bound] + limits
            self._leaves[term] = list(dict.fromkeys(found))
        return self._leaves[term]

    def is_steady(self, atom: int, operator: str) -> bool:
        if self._steady is None:
            self._steady = set()
            self._steady = {
                Steady(kind, what if isinstance(what, str) else self.term(self.normal(what)))
                for kind, what in self._declared
            }
        term = self.atoms[atom].term
        if term.op == "joint" and operator == "int":
            return True
        return all(
            leaf.op == "variable"
            or (operator, leaf.value.base) in self._steady
            or (operator, leaf) in self._steady
            for leaf in self.leaves(term)
        )

    def mentions(self, term: Term, variable: Term) -> bool:
        return any(self._may_overlap(leaf, variable) for leaf in self.leaves(term))

    def _may_overlap(self, leaf: Term, variable: Term) -> bool:
        """z_t may be part of z or of z_{1:T}, but it is not z_{t+1}."""
        if variable.op not in ("name", "variable"):
            return leaf in self.leaves(variable)
        if "variable" in (leaf.op, variable.op):
            return leaf == variable
        if leaf.value.base != variable.value.base:
            return False
        pairs = zip(leaf.args, variable.args, strict=False)
        return leaf.value != variable.value or not any(
            as_number(minus(self.normal(a), self.normal(b))) for a, b in pairs
        )

    def ordered(self, terms: list[Term]) -> Tags:
        positions = {term: self.intern(Atom(Term("tuple", (term,)))) for term in terms}
        return tuple(sorted(positions, key=positions.__getitem__))

    def operated(self, kind: str, tags: Tags, p: Polynomial) -> Polynomial:
        variables = _variables(tags)
        taken = Term("tuple", tags).free

        def moves(atom: int) -> bool:
            term = self.atoms[atom].term
            is_mean = kind == "expect" and (term.op, term.value) == ("linear", kind)
            if is_mean and term.args[1:] == tags:
                return False
            if self.atoms[atom].body is not None:
                return any(moves(a) for m in self.atoms[atom].body or () for a, _ in m[0])
            if term.op in ("log", "exp") and kind != "diff":
                return any(moves(a) for m in self.normal(term.args[0]) for a in _atoms(m))
            return any(self.mentions(term, v) for v in variables) or not self.is_steady(atom, kind)

        def close(monomial: Monomial) -> Polynomial:
            if monomial == UNIT and kind in ("expect", "diff"):
                return ONE if kind == "expect" else {}
            ranges, _ = self.unsummed(monomial, taken)
            ends = Term("tuple", tuple([end for over in ranges for end in over[1:]]))
            is_whole = kind != "diff" or len(_atoms(monomial)) == 1 == sum(
                e for _, e in monomial[0]
            ) + len(monomial[1])
            if ranges and is_whole and not any(self.mentions(ends, v) for v in variables):
                return (
                    self.under_sums(monomial, lambda q: self.operated(kind, tags, q), taken) or {}
                )
            if kind == "diff":
                return self._derivative(tags, monomial)
            powers, word = monomial
            if not word and len(powers) == 1 and powers[0][1] == 1:
                term = self.atoms[powers[0][0]].term
                if term.op == "trace" and len(inside := self.normal(term.args[0])) <= 1:
                    letters = min(self._word_of(term))[1]
                    for k in range(len(letters)):
                        turned = letters[k:] + letters[:k]
                        flags = [moves(letter) for letter in turned]
                        if flags == sorted(flags) and not flags[0] and inside:
                            cut = flags.count(False)
                            mean = self.operated(kind, tags, self.letters(turned[cut:]))
                            return self.trace(self.times(self.letters(turned[:cut]), mean))
            return (
                self._integral(tags, monomial)
                if kind == "int"
                else self._mean(kind, tags, monomial)
            )

        return self.spread(p, moves, close)

    def _word_of(self, trace: Term) -> Polynomial:
        """The letters under a trace, which a product would turn into a number again."""
        factors = trace.args[0].args if trace.args[0].op == "mul" else trace.args
        parts = [self.normal(factor) for factor in factors]
        if not all(list(p.values()) == [1] and not min(p)[0] for p in parts):
            return ONE
        return {((), tuple([letter for p in parts for letter in min(p)[1]])): 1}

    def _atom(self, kind: str, tags: Tags, monomial: Monomial) -> Polynomial:
        p: Polynomial = {monomial: 1}
        is_nonnegative = kind == "expect" and self.is_plainly_nonnegative(p)
        term = Term("linear", (self.term(p), *tags), kind)
        return self.single(Atom(term, self.shape_of(p), is_nonnegative))

    def _mean(self, kind: str, tags: Tags, monomial: Monomial) -> Polynomial:
        """Two expectations in a row are one, and one over everything absorbs one over a part."""
        atoms = _atoms(monomial)
        if kind == "expect" and len(tags) == 1 and tags[0].value == "law" and tags[0].args[1:]:
            value = self.moment(tags[0].args[0], tags[0].args[1], monomial, kind)
            if value is not None:
                return value
        if kind == "expect" and tags and all(t.op == "under" and not t.value for t in tags):
            averaged = {t.args[0].value.base for t in tags if _is_letter(t.args[0])}
            names = [self.atoms[atom].term for atom in atoms]
            if all(
                name.op == "name" and name.value.base in averaged and "(" not in name.value.form
                for name in names
            ):
                return self._atom(kind, (), monomial)  # nothing else is left to average over
        if kind == "expect" and len(atoms) == 1 and self.of(atoms[0]) == {monomial: 1}:
            term = self.atoms[atoms[0]].term
            kinds = {tag.value for tag in (*tags, *term.args[1:])}
            if (term.op, term.value) == ("linear", kind) and not (tags and "given" in kinds):
                laws = Term("tuple", tuple([law for tag in tags for law in tag.args[1:]]))
                if any(self.mentions(laws, v) for v in _variables(term.args[1:])):
                    return self._atom(kind, tags, monomial)  # the inner one binds it anew
                both = self.ordered([*tags, *term.args[1:]]) if tags else ()
                if tags or "law" not in kinds:
                    return self.operated(kind, both, self.normal(term.args[0]))
        return self._atom(kind, tags, monomial)

    def _integral(self, tags: Tags, monomial: Monomial) -> Polynomial:
        """Nested integrals become one, and a variable that only a density has is integrated out."""
        powers, word = monomial
        for atom, exponent in powers:
            term = self.atoms[atom].term
            rest: Polynomial = {(tuple([x for x in powers if x[0] != atom]), word): 1}
            if exponent != 1:
                continue
            if (term.op, term.value) == ("linear", "int"):
                around = Term("tuple", (self.term(rest), *tags))
                is_plain = not any(
                    tag.args[1:] and self.leaves(tag.args[1]) for tag in term.args[1:]
                )
                if is_plain and not any(
                    self.mentions(around, v) for v in _variables(term.args[1:])
                ):
                    body = self.times(rest, self.normal(term.args[0]))
                    return self.operated("int", self.ordered([*tags, *term.args[1:]]), body)
            for tag in tags if term.op == "joint" else ():
                kept = tuple([part for part in term.args if part != tag.args[0]])
                others = tuple([other for other in tags if other != tag])
                around = Term("tuple", (self.term(rest), *kept, *others))
                is_whole = tag.op == "along" and not tag.args[1:] and kept != term.args
                if is_whole and not self.mentions(around, tag.args[0]):
                    body = self.times(rest, self.normal(term.with_args(kept)))
                    return self.operated("int", others, body) if others else body
        value = self.over_everything(tags, monomial)
        return self._atom("int", tags, monomial) if value is None else value

    def _derivative(self, tags: Tags, monomial: Monomial) -> Polynomial:
        powers, word = monomial
        is_plain = bool(tags) and self.is_along_scalars(Term("linear", (num(0), *tags)))
        self.spend(10)
        if word and not is_plain:
            return self._unknown_derivative(tags, monomial, is_plain)
        parts = []
        for atom, exponent in powers:
            slope = self._slope(tags, atom, is_plain)
            rest = self.monomial(powers, ((atom, -1),), word)
            parts.append(scaled(self.times(rest, slope), exponent))
        for k, letter in enumerate(word):
            slope = self._slope(tags, letter, is_plain)
            parts.append(
                self.product(({(powers, word[:k]): 1}, slope, self.letters(word[k + 1 :])))
            )
        return total(parts)

    def _slope(self, tags: Tags, position: int, is_plain: bool) -> Polynomial:
        atom = self.atoms[position]
        term, variables = atom.term, _variables(tags)

        def of(part: Term) -> Polynomial:
            return self.operated("diff", tags, self.normal(part))

        if is_plain and variables == [term] and term.op in ("name", "variable"):
            return ONE
        if atom.body is not None:
            return self.operated("diff", tags, atom.body)
        if atom.size_of is not None:
            inner = self.of(atom.size_of)
            return self.product((self.of(position), self.raised(inner, -1), of(term.args[0])))
        if atom.shape == "scalar" and term.op == "log":
            return self.times(self.raised(self.normal(term.args[0]), -1), of(term.args[0]))
        if atom.shape == "scalar" and term.op in ("exp", "pow"):
            return self.times(self.of(position), of(Term("log", (term,))))
        if term.op == "name" and term.value.order is not None and is_plain:
            moving = [a for a in term.args if any(self.mentions(a, v) for v in variables)]
            if moving == [term.args[-1]] and is_scalar(self.normal(moving[0])):
                derived = term.value._replace(order=term.value.order + 1)
                return self.times(self.normal(Term("name", term.args, derived)), of(moving[0]))
        is_call = term.op == "name" and term.value.order == 0 and atom.shape == "scalar"
        if is_call and tags in ((), (NABLA,)) and [a.op for a in term.args] == ["name"]:
            traits = term.value.traits._replace(shape="scalar" if tags else "vector")
            derived = term.value._replace(order=1, traits=traits)
            return self.normal(Term("name", term.args, derived))
        if term.op == "entrywise":
            return self._unknown_derivative(tags, min(self.of(position)), is_plain)
        if term.op == "transpose" and is_plain:
            return self.transpose(of(term.args[0]))
        if term.op == "pow" and is_plain and term.args[1] == num(-1):
            return scaled(
                self.product((self.of(position), of(term.args[0]), self.of(position))), -1
            )
        if is_sum(term):
            ends = Term("tuple", term.args[2:])
            if (
                not any(self.mentions(ends, v) for v in variables)
                and self.unsummed(min(self.of(position)), term.free)[0]
            ):
                return self.operated("diff", tags, self.of(position))
        if term.op == "linear" and term.value != "diff" and variables:
            details = Term("tuple", term.args[1:])
            if not any(self.mentions(details, v) for v in variables):
                return self.operated(term.value, term.args[1:], of(term.args[0]))
        if term.op == "trace" and (word := min(self._word_of(term))[1]):
            if is_plain:
                return self.trace(self._derivative(tags, ((), word)))
            if len(variables) == 1 and (slope := self._trace_slope(variables[0], word)) is not None:
                return slope
        return self._unknown_derivative(tags, min(self.of(position)), is_plain)

    def _trace_slope(self, variable: Term, word: tuple[int, ...]) -> Polynomial | None:
        """The gradient of tr(X M) is the transpose of M."""
        parts = []
        for k, letter in enumerate(word):
            term = self.atoms[letter].term
            rest = word[k + 1 :] + word[:k]
            if rest and term == variable:
                parts.append(self.transpose(self.letters(rest)))
            elif rest and term == Term("transpose", (variable,)):
                parts.append(self.letters(rest))
            elif self.mentions(term, variable) or not self.is_steady(letter, "diff"):
                return None
        return total(parts)

    def _unknown_derivative(self, tags: Tags, monomial: Monomial, is_plain: bool) -> Polynomial:
        p: Polynomial = {monomial: 1}
        shape = self.shape_of(p)
        if not is_plain:
            like = self.shape_of(self.normal(tags[0].args[0])) if tags else "vector"
            shape = like if is_scalar(p) else "matrix" if like == shape == "vector" else "unknown"
        return self.single(Atom(Term("linear", (self.term(p), *tags), "diff"), shape))


def _is_letter(term: Term) -> bool:
    return term.op == "name" and not term.args


def _atoms(monomial: Monomial) -> list[int]:
    return [*(atom for atom, _ in monomial[0]), *monomial[1]]
