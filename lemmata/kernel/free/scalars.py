"""Roots, powers, logarithms, absolute values, maxima and events. All scalars are real."""

from __future__ import annotations

from fractions import Fraction

from ...core import Term
from .language import Budget, Undefined
from .ring import (
    ONE,
    UNIT,
    Atom,
    Number,
    Polynomial,
    Powers,
    Ring,
    as_number,
    constant,
    is_scalar,
    primitive,
    scaled,
    total,
)


class Scalars(Ring):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.radicands: set[int] = set()
        """Atoms that stand alone under a root or a logarithm, and so are not negative."""

    def normal(self, term: Term) -> Polynomial:
        raise NotImplementedError

    def of(self, atom: int, exponent: Number = 1) -> Polynomial:
        if self.atoms[atom].shape != "scalar":
            return {((), (atom,)): 1}
        return self.monomial(((atom, exponent),)) if exponent else ONE

    def argument(self, p: Polynomial) -> Term:
        return self.term(self.reduced(p))

    def _size(self, atom: int, *, is_written: bool = False) -> int:
        if self.atoms[atom].is_nonnegative or (atom in self.radicands and not is_written):
            return atom
        return self.intern(
            Atom(Term("abs", (self.atoms[atom].term,)), "scalar", True, size_of=atom)
        )

    def absolute(self, p: Polynomial) -> Polynomial:
        if not p:
            return p
        c, powers = self.split(p)
        sizes = (
            self.of(a if e.denominator > 1 else self._size(a, is_written=True), e)
            for a, e in powers
        )
        return scaled(self.product(sizes), max(c, -c))

    def _nonnegative_factors(self, p: Polynomial) -> list[tuple[int, Number]]:
        """`p` is not negative. Factors whose signs are open stay together."""
        c, powers = self.split(p)
        found = list(self.primes(max(c, -c)))
        rest = []
        for atom, exponent in powers:
            if self.atoms[atom].is_nonnegative or atom in self.radicands or exponent % 1:
                found.append((atom, exponent))
            elif exponent % 2 == 0:
                found.append((self._size(atom), exponent))
            else:
                rest.append((atom, exponent))
        if len(rest) == 1:
            atom, exponent = rest[0]
            atom = atom if c > 0 else self.group(scaled(self.of(atom), -1))
            self.radicands.add(atom)
            found.append((atom, exponent))
        elif rest:
            signs = scaled(self.monomial(tuple([(a, 1) for a, _ in rest])), 1 if c > 0 else -1)
            found += [(self.group(signs), 1), *((self._size(a), e - 1) for a, e in rest)]
        elif c < 0:
            raise Undefined
        return found

    def power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        number = as_number(exponent)
        if number is not None and number.denominator == 1:
            return self.raised(base, int(number))
        if number is not None and not base and number > 0:
            return base
        is_odd_root = number is not None and number.denominator % 2 == 1
        if number is not None and not is_odd_root:
            return self.product(self.of(a, e * number) for a, e in self._nonnegative_factors(base))
        if not base and len(exponent) == 1 and self._is_positive(exponent):
            return base
        if not base:
            return self.single(Atom(Term("pow", (self.term(base), self.argument(exponent)))))
        c, powers = self.split(base)
        is_whole = self.is_integer(exponent)
        apart = [
            (a, e)
            for a, e in powers
            if is_whole or self.atoms[a].is_nonnegative or a in self.radicands
        ]
        rest = scaled(
            self.monomial(tuple([x for x in powers if x not in apart])), 1 if c > 0 else -1
        )
        parts = [
            self._power_of(a, scaled(exponent, e)) for a, e in (*self.primes(max(c, -c)), *apart)
        ]
        if rest != ONE:
            whole = exponent.get(UNIT, 0) // 1
            parts.append(self.raised(rest, whole))
            left = total((exponent, constant(-whole)))
            parts += [self._signed_power(rest, {m: 1}, d) for m, d in left.items()]
        return self.product(parts)

    def _is_positive(self, p: Polynomial) -> bool:
        return all(c > 0 and all(self.atoms[a].is_positive for a, _ in m[0]) for m, c in p.items())

    def _signed_power(self, base: Polynomial, exponent: Polynomial, times: Number) -> Polynomial:
        """A base of either sign gives up only whole factors of its exponent."""
        exponent = scaled(exponent, Fraction(1, times.denominator))
        count = times.numerator
        if as_number(base) == -1 and self.is_integer(exponent):
            count %= 2
        atom = Atom(Term("pow", (self.term(base), self.argument(exponent))))
        return self.of(self.intern(atom), count)

    def _power_of(self, position: int, exponent: Polynomial) -> Polynomial:
        atom = self.atoms[position]
        if atom.term.op == "exp":
            return self.exp(self.times(self.normal(atom.term.args[0]), exponent))
        if atom.term.op == "pow" and atom.is_nonnegative and atom.body is None:
            base, inner = map(self.normal, atom.term.args)
            return self.power(base, self.times(inner, exponent))
        parts = []
        for monomial, c in self.divided_out(exponent).items():
            if monomial == UNIT:
                parts.append(self.of(position, c))
            elif atom.is_nonnegative or position in self.radicands:
                term = Term("pow", (atom.term, self.term({monomial: 1})))
                parts.append(self.of(self.intern(Atom(term, "scalar", True, atom.is_positive)), c))
            else:
                parts.append(self._signed_power(self.of(position), {monomial: 1}, c))
        return self.product(parts)

    def is_integer(self, p: Polynomial) -> bool:
        def is_whole(term: Term) -> bool:
            traits = term.value.traits if term.op == "name" else term.value
            return term.op in ("name", "variable") and bool(traits.is_integer)

        return all(
            c % 1 == 0
            and all(e > 0 and e % 1 == 0 and is_whole(self.atoms[a].term) for a, e in m[0])
            for m, c in p.items()
        )

    def exp(self, p: Polynomial) -> Polynomial:
        parts = []
        for (powers, _), c in self.divided_out(p).items():
            logs = [a for a, e in powers if e == 1 and self.atoms[a].term.op == "log"]
            if len(logs) == 1:
                rest: Powers = tuple([item for item in powers if item[0] != logs[0]])
                number, factors = self.split(self.normal(self.atoms[logs[0]].term.args[0]))
                for atom, e in (*self.primes(max(number, -number)), *factors):
                    parts.append(self._power_of(self._size(atom), {(rest, ()): c * e}))
            else:
                atom_term = Term("exp", (self.term({(powers, ()): 1}),))
                parts.append(self.of(self.intern(Atom(atom_term, is_positive=True)), c))
        return self.product(parts)

    def log(self, p: Polynomial) -> Polynomial:
        """The logarithm of the absolute value, which agrees wherever the other is defined."""
        c, powers = self.split(p)
        return total(scaled(self._log_of(a), e) for a, e in (*self.primes(max(c, -c)), *powers))

    def _log_of(self, position: int) -> Polynomial:
        atom = self.atoms[position]
        term = atom.term
        if atom.size_of is not None:
            return self._log_of(atom.size_of)
        if atom.body is not None and as_number(atom.body) is None:
            c, powers = self.split(atom.body)
            if (c, powers) != (1, ((position, 1),)):
                return self.log(atom.body)
        elif term.op == "exp":
            return self.normal(term.args[0])
        elif term.op == "pow":
            return self.times(self.normal(term.args[1]), self.log(self.normal(term.args[0])))
        elif term.op == "bind" and term.value == "prod":
            return self.normal(Term("bind", (Term("log", term.args[:1]), *term.args[1:]), "sum"))
        return self.single(Atom(Term("log", (term,))))

    def positive_content(self, p: Polynomial, atoms: set[int]) -> tuple[Polynomial, Polynomial]:
        """A positive factor made of these atoms, and what it multiplies."""
        common = tuple(
            [x for x in self.common(p) if x[0] in atoms and self.atoms[x[0]].is_positive]
        )
        rest = self.times(self.monomial(tuple([(a, -e) for a, e in common])), p)
        c = abs(Fraction(primitive(rest)[0]))
        return scaled(self.monomial(common), c), scaled(rest, 1 / Fraction(c))

    def maximum(self, parts: list[Polynomial]) -> Polynomial:
        """The mean of the parts is taken out, so that max(a + c, b + c) is max(a, b) + c."""
        mean = scaled(total(parts), Fraction(1, len(parts)))
        parts = [total((part, scaled(mean, -1))) for part in parts]
        if len(parts) == 2:
            return total((mean, self.absolute(parts[0])))
        arguments = sorted({self.intern(Atom(Term("tuple", (self.argument(p),)))) for p in parts})
        term = Term("max", tuple([self.atoms[a].term.args[0] for a in arguments]))
        return total((mean, self.single(Atom(term, is_nonnegative=True))))

    def event(self, term: Term) -> Polynomial:
        """Positive factors change neither `a > 0` nor `a = 0`."""
        p = self.normal(term.args[0])
        if is_scalar(p) and self.cleared(p)[0]:
            c, powers = self.split(p)
            kept = tuple([x for x in powers if not self.atoms[x[0]].is_positive])
            p = scaled(self.monomial(kept), 1 if c > 0 else -1)
        p = primitive(p)[1] if term.op == "equal" else p
        return self.single(Atom(Term(term.op, (self.term(p),), term.value)))
