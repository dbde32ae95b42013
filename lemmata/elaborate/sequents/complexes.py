"""The undeclared symbols that cannot be meant as real, as the z of `z = x + iy` or of `Im z`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...core.tree import IMAGINARY, Term, base_name

_REAL_VALUED = ("abs", "re", "im", "arg", "norm")
_ARITHMETIC = frozenset({"sym", "num", "index", "add", "neg", "mul", "div", "pow"})
_KEEPS_REAL = _ARITHMETIC | {"exp", "sin", "cos", "sinh", "cosh"}


def implied_complexes(terms: Sequence[Term], known: set[str], declared: set[str]) -> list[Term]:
    """`terms` are the statement and then the conditions; `known` are the complex symbols."""
    found: dict[str | None, Term] = {}
    while True:
        names = known | {name for name in found if name}
        new = {base_name(e): e for e in _candidates(terms, names)}
        new = {name: e for name, e in new.items() if name and name not in names | declared}
        if not new:
            return list(found.values())
        found |= new


def _candidates(terms: Sequence[Term], names: set[str]) -> Iterator[Term]:
    for condition in terms[1:]:
        if condition.op in ("eq", "in"):
            for lone, other in (condition.args, condition.args[::-1]):
                if lone.op in ("sym", "index") and may_be_complex(other, names):
                    yield lone
    for node in (node for term in terms if term.has("re", "im") for node in term.walk()):
        is_part = node.op in ("re", "im") and node.args[0].ops <= _KEEPS_REAL
        if is_part and not may_be_complex(node.args[0], names):
            yield from _operands(node.args[0])


def may_be_complex(term: Term, names: set[str]) -> bool:
    if term == IMAGINARY or (term.op == "sym" and term.value in names):
        return True
    return term.op not in _REAL_VALUED and any(may_be_complex(a, names) for a in term.args)


def _operands(term: Term) -> Iterator[Term]:
    if term.op in ("sym", "index"):
        yield term
    else:
        for part in term.args[:1] if term.op == "pow" else term.args:
            yield from _operands(part)
