"""The normal laws that assumptions state, as syntax trees, and the shapes that they imply."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core import ONE, ZERO, Term, apply, fresh, rewrite, sym
from ...core.records import record
from .forms import bare

_NORMAL = (r"\mathcal{N}", "N", r"\mathrm{Normal}", r"\mathrm{N}")
_MATRIX = re.compile(r"(\\\w+\{)*([A-Z]|\\[A-Z])")
_SIZES = frozenset("dnmkpDNK")
Dimensions = tuple[Term, ...]


def name_of(term: Term) -> str | None:
    """Of a symbol, with its subscript."""
    if term.op == "sub" and term.args[0].op == "sym":
        return f"{term.args[0].value}_{term.value[0]}"
    return term.value if term.op == "sym" else None


def base_of(term: Term) -> str | None:
    return name_of(term.args[0] if term.op == "sub" else term)


def members(term: Term) -> tuple[Term, ...]:
    """The variables of a stack such as `[x; y]` or `(x, y)`."""
    is_stack = term.op == "tuple" or (term.op == "matrix" and 1 in term.value)
    return term.args if is_stack else (term,)


def parameters(term: Term) -> tuple[Term, ...] | None:
    """The mean and covariance of a normal law, and the point if it is a density."""
    if term.op == "density":
        return (*term.args[1:], term.args[0])
    if term.op == "law" and term.value == "normal":
        return term.args
    is_law = term.op in ("application", "apply") and term.args[0].value in _NORMAL
    return term.args[1:] if is_law and len(term.args) == 3 else None


def arguments(term: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """Those of `p(x, y | z; t)` before the bar or semicolon, and those after it."""
    marks = term.value if term.op == "application" else ()
    cut = next((k + 2 for k, mark in enumerate(marks) if mark != ","), len(term.args))
    return term.args[1:cut], term.args[cut:]


@record
class Stated:
    letter: str | None
    """That of its density, if it was stated as one."""
    variables: tuple[Term, ...]
    parents: tuple[Term, ...]
    means: tuple[Term, ...]
    blocks: tuple[Term, ...]
    """Of the covariance, by row; or the whole of it."""
    text: str

    @classmethod
    def of(
        cls, letter: str | None, left: Term, parents: Sequence[Term], law: Sequence[Term], text: str
    ) -> Stated:
        variables, (mean, covariance) = members(left), law[:2]
        count = len(variables)
        is_split = count > 1 and covariance.op == "matrix" and covariance.value == (count, count)
        means = members(mean) if count > 1 else (mean,)
        means = (ZERO,) * count if _is_zero(mean) else means if len(means) == count else (mean,)
        blocks = covariance.args if is_split else (covariance,)
        return cls(letter, variables, tuple(parents), means, blocks, text)

    @property
    def node(self) -> Term:
        lists = (self.variables, self.parents, self.means, self.blocks)
        return bare(Term("source", tuple(Term("tuple", terms) for terms in lists), self.letter))

    def conditions(self, is_of_numbers: bool) -> Iterator[Term]:
        """A covariance is symmetric and semidefinite."""
        count = len(self.variables)
        whole = Term("matrix", self.blocks, (count, count)) if self.blocks[1:] else self.blocks[0]
        if count == 1 and (is_of_numbers or not _has_matrix(whole)):
            scale = rewrite(whole, lambda node: ONE if _is_identity(node) else node)
            yield from [apply("ge", scale, ZERO)] * bool(scale.free)
        elif whole.op == "pow" and whole.args[1] == -ONE:
            yield apply("succ", whole.args[0], ZERO)
        else:
            yield apply("succeq", whole, ZERO)
        for k, block in enumerate(self.blocks if self.blocks[1:] else ()):
            row, column = divmod(k, count)
            if row >= column and name_of(block):
                mirror = self.blocks[column * count + row]
                yield apply("eq", block, mirror if is_of_numbers else apply("transpose", mirror))


def _is_identity(term: Term) -> bool:
    head = term.args[0] if term.op == "sub" else term
    return head.op == "identity" or head.value in ("I", r"\mathbf{I}") or (head == ONE != term)


def _is_zero(term: Term) -> bool:
    return term == ZERO or term.value in (r"\mathbf{0}", r"\boldsymbol{0}")


def _has_matrix(term: Term) -> bool:
    return term.has("matrix", "diag", "marked") or any(
        _MATRIX.match(name) and name not in ("I", r"\mathbf{I}") for name in term.free
    )


def stated_law(term: Term, text: str) -> Stated | None:
    """From `x | y ~ N(m, S)` or `p(x | y) = N(x; m, S)`."""
    if term.op not in ("sim", "eq", "define") or not (law := parameters(term.args[1])):
        return None
    left = term.args[0]
    if term.op == "sim":
        variable, *parents = left.args if left.op == "given" else (left,)
        found = Stated.of(None, variable, parents, law, text)
    elif left.op in ("application", "apply") and (letter := name_of(left.args[0])):
        variables, given = arguments(left)
        found = Stated.of(
            letter, Term("tuple", variables) if variables[1:] else variables[0], given, law, text
        )
        if law[2:] and members(law[2]) != found.variables:
            return None
    else:
        return None
    return found if all(map(name_of, (*found.variables, *found.parents))) else None


class Sizes:
    """The size of one part of a law is that of the others."""

    def __init__(self, assumed: Sequence[Term]) -> None:
        spaces = (t.args for t in assumed if t.op == "in" and t.args[1].op == "reals")
        self.known: dict[str | None, Dimensions] = {}
        for element, space in spaces:
            if not space.has("unknown"):
                self._record(element, space.args)
        self.numbers = {name for name, sizes in self.known.items() if not sizes}
        self.declared: list[Term] = []

    def _record(self, element: Term, sizes: Dimensions) -> None:
        self.known[name_of(element)] = sizes
        if element.op == "sub" and element.args[1].value in tuple("ijklnt"):
            self.known[f"{base_of(element)}_"] = sizes

    def of(self, term: Term) -> Dimensions:
        op, args = term.op, term.args
        if name := name_of(term):
            if base_of(term) in ("I", r"\mathbf{I}") and op == "sub":
                return (args[1], args[1])
            return self.known.get(name, self.known.get(f"{base_of(term)}_", ()) * (op == "sub"))
        if op == "identity":
            return args * 2
        parts = [
            sizes for sizes in map(self.of, args[:1] if op in ("pow", "div") else args) if sizes
        ]
        if op == "marked" and parts and term.value in ("T", r"\top"):
            return (*parts[0], ONE)[1::-1]
        if op == "diag" and parts:
            return parts[0][:1] * 2
        if op == "mul" and parts:
            first = next(a for a in args if self.of(a) or _has_matrix(a))
            return (parts[0][0], *parts[-1][1:]) if self.of(first) and parts[0][0] != ONE else ()
        return parts[0] if parts and op in ("add", "neg", "div", "pow") else ()

    def _declare(self, term: Term, *sizes: Term) -> None:
        while term.op in ("marked", "pow") and len(sizes) == 2:
            is_flipped = term.op == "marked" and term.value in ("T", r"\top")
            if not is_flipped and term.args[-1] != -ONE:
                return
            term, sizes = term.args[0], sizes[::-1] if is_flipped else sizes
        name = name_of(term)
        is_open = name and name not in self.known and not self.of(term) and not _is_zero(term)
        if is_open and (len(sizes) < 2 or _has_matrix(term)):
            self._record(term, sizes)
            self.declared.append(bare(apply("in", term, apply("reals", *sizes))))

    def _size(self, law: Stated, k: int) -> Term | None:
        count = len(law.variables)
        clues = [law.variables[k], *law.means[k : k + 1] * (len(law.means) == count)]
        is_split = len(law.blocks) == count**2
        clues += law.blocks[k * count : (k + 1) * count] * is_split
        found = [self.of(clue)[0] for clue in clues if self.of(clue)]
        found += [self.of(b)[-1] for b in law.blocks[k::count] * is_split if self.of(b)]
        return next(iter(found), None)

    def spread(self, laws: Sequence[Stated], everything: Term, claims: Term) -> bool:
        """Declare what is undeclared. False if a size is needed, and a letter may already be it."""
        is_of_vectors = everything.has("identity", "trace") or any(
            n.value in (r"\top", r"\Sigma", r"\Lambda") for n in everything.walk()
        )
        is_of_vectors |= any(_is_identity(n) for law in laws for n in law.node.walk())
        for _ in range(2 * sum(len(law.variables) for law in laws)):
            count, missing = len(self.declared), []
            for law in laws:
                sizes = [self._size(law, k) for k in range(len(law.variables))]
                missing += [x for x, n in zip(law.variables, sizes, strict=True) if not n]
                self._fill(law, sizes)
            missing = [x for x in missing if name_of(x) and name_of(x) not in self.numbers]
            if len(self.declared) == count and missing and is_of_vectors:
                used = {name for sizes in self.known.values() for n in sizes for name in n.free}
                if _SIZES & claims.free - used - {name for law in laws for name in law.node.free}:
                    return False
                self._declare(missing[0], sym(fresh("n", everything.free | used)))
        for variable in (x for law in laws for x in law.variables):
            self._declare(variable)
        return True

    def _fill(self, law: Stated, sizes: list[Term | None]) -> None:
        count = len(sizes)
        for k, size in enumerate(sizes):
            means = law.means[k : k + 1] * (len(law.means) == count)
            kin = (p for p in law.parents if base_of(p) == base_of(law.variables[k]))
            for part in (law.variables[k], *means, *kin) if size else ():
                self._declare(part, size or ONE)
            for j, other in enumerate(sizes if len(law.blocks) == count**2 else ()):
                if size and other:
                    self._declare(law.blocks[k * count + j], size, other)
