"""What a symbol or a subscripted symbol stands for."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...core import IMAGINARY, ONE, PI, E, Term, apply, sym
from ...core.latex import to_latex
from ...core.vocabulary import leaves_the_reals
from ...syntax.formulas.survey import ITERATE
from .. import conventions
from . import calculus, customary_letters, probability
from .facts import Definition, base_of, labelled
from .subscripts import Usage, Use, split

if TYPE_CHECKING:
    from .resolve import Resolver

CONSTANTS = {"e": E, "i": IMAGINARY, r"\pi": PI}
_MARKED = re.compile(
    r"\\bar\{(?P<barred>.*)\}|(?P<plain>.*?)(?:(?:\^|_(?=\{[+-]))\{(?P<mark>[*+-])\}|')"
)


def symbol(r: Resolver, raw: Term) -> Term:
    name, frame, facts = raw.value, r.frame, r.facts
    if name in frame.values:
        value = frame.values[name]
        return value if frame.expanding else value.at(raw.span)
    if name in CONSTANTS and frame.formula.text and _is_constant(r, name):
        return CONSTANTS[name].at(r.span(raw))
    if (
        name in customary_letters.LETTERS
        and frame.formula.text
        and (found := customary_letters.constant(r, raw))
    ):
        return found
    if name in facts.definitions and name not in frame.held:
        return _defined(r, raw, facts.definitions[name])
    if frame.formula.text:
        if name in conventions.IDENTITY and _is_identity(r, name):
            return r.made("identity", (), raw)
        if name in facts.functions:
            if found := calculus.at_own_arguments(r, raw, name):
                return found
            raise r.error(f"the function {name} needs its argument", raw)
        if len(name) > 1 and (found := _undeclared(r, raw, name)):
            return found
    if frame.entry and (name in r.shapes.arrays or name in facts.naming.sequences):
        return apply("index", sym(name), frame.entry)
    if frame.expanding:
        r.leaked.append(name)
        return sym(name)
    return raw


def _is_constant(r: Resolver, name: str) -> bool:
    usage = r.frame.formula.usage
    as_index = name in usage.subscripts or name in usage.counters or name in usage.sizes
    if r.frame.entry and name in r.facts.naming.sequences:
        return False  # as in KL(\pi \| q)
    return not (name in r.facts.declared or name in usage.moving or (name == "i" and as_index))


def _is_identity(r: Resolver, name: str) -> bool:
    if name in r.facts.declared or name + "_" in r.facts.declared:
        return False
    among_matrices = r.shapes.arrays or r.shapes.entries or name != "I"
    return bool(among_matrices) or r.frame.formula.term.has(
        "matrix", "trace", "det", "norm", "law", "ones"
    )


def _defined(r: Resolver, raw: Term, definitions: list[Definition]) -> Term:
    for definition in reversed(definitions):
        if not (definition.indices or definition.parameters):
            return r.expand(definition, (), raw)
        if r.frame.entry and len(definition.indices) == 1 and not definition.parameters:
            return r.expand(definition, (r.frame.entry,), raw)
    if found := calculus.at_own_arguments(r, raw, raw.value):
        return found
    if definitions[-1].parameters:
        raise r.error(f"the function {raw.value} needs its argument", raw)
    if raw.value in r.shapes.arrays:
        raise r.error(f"{raw.value} is defined entry by entry: write its entries here too", raw)
    return sym(raw.value).at(r.span(raw))


def _undeclared(r: Resolver, raw: Term, name: str) -> Term | None:
    r"""`\bar{z}`, `z^*`, `A'` and `x^+` are operations, unless declared as symbols of their own."""
    facts = r.facts
    if name in facts.declared or name + "_" in facts.declared or name in r.frame.held:
        return None
    if found := _operation(r, raw, name):
        return found
    plain = conventions.undecorated(name)
    if plain == name or raw.op != "sym" or name.startswith(r"\bar"):  # a mean is a number
        return None
    if plain in r.shapes.arrays or plain in r.shapes.entries:
        size = r.shapes.arrays.get(plain) or r.shapes.entries[plain]
        advice = to_latex(apply("in", sym(name), apply("reals", *size)))
        raise r.error(f"{name} is not declared, though {plain} is", raw, advice)
    order = name.count("'") + name.startswith(r"\dot") + 2 * name.startswith(r"\ddot")
    if order and (found := calculus.at_own_arguments(r, raw, plain, order=order)):
        return found
    changing = plain in facts.definitions or (facts.usage.moving and plain in facts.stated)
    if changing and (name.endswith("'") or name.startswith((r"\dot", r"\ddot"))):
        raise r.error(
            rf"write this derivative with its variable, as in \frac{{d {plain}}}{{dt}}", raw
        )
    return None


def _operation(r: Resolver, raw: Term, name: str) -> Term | None:
    match = _MARKED.fullmatch(name)
    if not match:
        return None
    facts, plain = r.facts, match["barred"] or match["plain"]
    mark = r"\bar" if match["barred"] else match["mark"] or "'"
    inner = sym(plain) if raw.op == "sym" else Term("sub", (sym(plain), *raw.args[1:]), raw.value)
    known = labelled(inner)
    defined = plain in facts.definitions or plain in r.frame.values or known in facts.definitions
    shaped = {plain, known} & {*r.shapes.arrays, *r.shapes.entries}
    unbarred = plain.removeprefix(r"\bar{").removesuffix("}")
    if mark in "+-":
        applies = not shaped and customary_letters.is_signed_part(r, plain, name)
    elif not (defined or shaped or known == "i" or {plain, known, unbarred} & facts.complexes):
        if mark != "'" and customary_letters.may_be_conjugate(r, plain, name):
            return r.term(inner).at(r.span(raw))
        applies = False
    elif mark == "'":
        applies = r.shapes.of(r.term(inner)) is not None
    else:
        applies = is_complex(r, r.term(inner))
    if applies:
        return r.term(Term("marked", (inner,), mark, raw.span))
    return _mean(r, raw, plain) if mark == r"\bar" and raw.op == "sym" else None


def is_complex(r: Resolver, term: Term) -> bool:
    return bool(term.free & r.facts.complexes) or leaves_the_reals(term)


def _mean(r: Resolver, raw: Term, name: str) -> Term | None:
    extent = r.facts.usage.extents.get((name, 0))
    if r.facts.naming.ranks.get(name) != 1 or name in r.shapes.entries:
        return None
    low, high = extent or (ONE, *r.shapes.arrays.get(name, (sym("n"),)))
    k = sym("i" if "i" not in high.free else "k")
    count = high if low.value == 1 else high - low + 1
    mean = apply("sum", apply("sub", sym(name), k, value=(k.value, True)), k, low, high) / count
    advice = rf"{raw.value} := {to_latex(r.elsewhere(mean))}"
    if r.reading.other_way(f"{raw.value} may be the mean of {name}, or any number", advice):
        return None
    return r.elsewhere(mean).at(r.span(raw))


def subscripted(r: Resolver, raw: Term) -> Term:
    base, facts, frame = raw.args[0], r.facts, r.frame
    if base.op != "sym":
        return _entry_of(r, raw, r.value(base))
    name, use = base.value, Use.of(raw, frame.indices)
    own = labelled(raw)
    if own in frame.values or (own in facts.definitions and not use.bound):
        return symbol(r, Term("sym", (), own, raw.span))
    known = facts.definitions.get(name, ())
    is_function = name in facts.functions or any(d.parameters and not d.indices for d in known)
    if is_function and use.letters and not use.bound and conventions.AXIS.covers(use.letters):
        if found := calculus.at_own_arguments(r, raw, name, use.letters):
            return found
        raise r.error(rf"{name} is a function: write a partial derivative with \partial", raw)
    if found := _special(r, raw, name, use) or _defined_entry(r, raw, name, use):
        return found
    if len(name) > 1 and (found := _undeclared(r, raw, name)):
        return found
    array = _array_behind(r, raw, name)
    if array is not None:
        return _entry_of(r, raw, array)
    indices = facts.naming.indices(name, raw, frame.indices | _passed(r, use))
    if indices is None or _is_own_array(r, raw, name, use):
        if set(use.letters) & facts.usage.moving & {"t", "s", r"\tau"} and use.length == 1:
            raise r.error(f"write a function of time as {name}({use.label})", raw)
        return symbol(r, Term("sym", (), own, raw.span))
    if frame.expanding:
        r.leaked.append(name)
    resolved = tuple(map(r.value, indices))
    if len(resolved) != len(r.shapes.arrays.get(name, resolved)) and name not in r.shapes.entries:
        raise r.error(f"{name} has {len(r.shapes.arrays[name])} index(es)", raw)
    return r.made("index", (base.at(r.span(base)), *resolved), raw)


def _passed(r: Resolver, use: Use) -> frozenset[str]:
    """A function's parameter is an index if that is all it does, as in `g(c) := a_c`."""
    if not r.frame.expanding or use.length != 1:
        return frozenset()
    return frozenset(use.letters) & frozenset(r.frame.values)


def _is_own_array(r: Resolver, raw: Term, name: str, use: Use) -> bool:
    """Beside a vector x, `x_0` is another vector, and so is any `x_1` that is declared one."""
    if name not in r.facts.naming.declared or use.bound or use.computed:
        return False
    return use.label == "0" or (labelled(raw) in r.facts.own_arrays and not use.letters)


def _special(r: Resolver, raw: Term, name: str, use: Use) -> Term | None:
    if name + "_" in r.facts.declared or name in r.frame.values:
        return None
    if name == r"\delta" and name not in r.shapes.arrays and use.label not in ("in", "th", "eq"):
        parts = split(raw, 2)
        if len(parts) == 2:
            return r.made("indicator", (apply("eq", *map(r.value, parts)),), raw)
    if name in conventions.IDENTITY and _is_identity(r, name):
        size = raw.args[1]
        if len(raw.args) == 2 and size.op == "mul" and size.value:  # I_{n \times n}
            return r.made("identity", (r.value(size.args[0]),), raw)
        if len(raw.args) == 2:
            return r.made("identity", (r.value(size),), raw)
        return r.made("indicator", (apply("eq", *map(r.value, raw.args[1:3])),), raw)
    return None


def _defined_entry(r: Resolver, raw: Term, name: str, use: Use) -> Term | None:
    general = [d for d in r.facts.definitions.get(name, ()) if d.indices and not d.parameters]
    same = [d for d in general if d.head.value == raw.value]
    if name in r.frame.held and general:
        raise r.error(f"cannot differentiate with respect to the defined {name}", raw)
    for definition in reversed(same or general):
        parts = split(raw, len(definition.indices))
        if len(parts) == len(definition.indices) and (
            same or not r.facts.naming.is_word(name, use)
        ):
            indices = tuple(map(r.value, parts))
            return _with_exceptions(r, raw, indices, r.expand(definition, indices, raw))
    return None


def _with_exceptions(r: Resolver, raw: Term, indices: tuple[Term, ...], general: Term) -> Term:
    """With `a_0 := 1` beside `a_n := 1/n`, an entry is whichever applies."""
    rows = []
    for *_, definition in r.facts.definitions.values():
        head = definition.head
        if head.op == "sub" and head.args[0] == raw.args[0] and head.value[0].isdigit():
            places = zip(indices, split(head, len(indices)), strict=False)
            when = [apply("eq", index, place.at(None)) for index, place in places]
            rows += [
                apply("and", *when) if when[1:] else when[0],
                r.expand(definition, (), raw).at(None),
            ]
    return r.made("cases", (*rows, Term("true"), general.at(None)), raw) if rows else general


def _array_behind(r: Resolver, raw: Term, name: str) -> Term | None:
    r"""What `x_i` is an entry of, if not of x: a parameter, a definition, `\mathbf{x}`, or `A`."""
    facts, use = r.facts, Use.of(raw, r.frame.indices)
    is_own = labelled(raw) in facts.own_arrays and not use.bound
    if is_own or facts.naming.is_word(name, use) or use.label == "0":
        return None
    plain = [d for d in facts.definitions.get(name, ()) if not (d.indices or d.parameters)]
    if any(d is other for d in plain for other in r.frame.expanding):
        return None  # as in n := \sum_k n_k
    if name in r.frame.values or plain:
        value = symbol(r, raw.args[0])
        is_sequence = value.op == "sym" and name not in Usage.of(r.frame.formula.term).variables
        is_passed = r.frame.expanding and name in r.frame.expanding[-1].parameters and is_sequence
        if is_passed and not r.shapes.of(value) and value.value not in facts.naming.sequences:
            advice = rf"{value.value} \in \mathbb{{R}}^n"
            raise r.error(f"the entries of {value.value} are used", raw, advice)
        return value if r.shapes.of(value) or is_passed else None
    if name in r.shapes.arrays or name in r.shapes.entries or labelled(raw) in r.shapes.arrays:
        return None
    bold = [rf"\mathbf{{{name}}}", rf"\boldsymbol{{{name}}}", rf"\vec{{{name}}}"]
    capitals = [name.upper(), rf"\mathbf{{{name.upper()}}}"] if len(name) == 1 else []
    for other, least in [*((b, 1) for b in bold), *((c, 2) for c in capitals)]:
        rank = len(r.shapes.arrays.get(other, ()))
        if (
            rank >= least
            and len(split(raw, rank)) == rank
            and (use.bound or conventions.INDEX.covers(use.letters))
        ):
            return symbol(r, sym(other))
    return None


def _entry_of(r: Resolver, raw: Term, array: Term) -> Term:
    shape = r.shapes.of(array)
    if array.op == "diff" and not shape and {a.value for a in raw.args[1:]} <= array.free:
        return array.at(r.span(raw))  # thermodynamics names what is held fixed
    rank = 1 if r.shapes.is_vector(array) or (shape and shape[0].value == 1) else 2
    if array.op == "sym":  # a tensor has more axes than its shape as a matrix shows
        rank = max(rank, len(r.shapes.arrays.get(array.value, ())) * (rank > 1))
    indices = tuple(map(r.value, split(raw, rank if shape else 0)))
    if shape and len(indices) != rank:
        raise r.error(f"an entry of this has {rank} index(es)", raw)
    if shape or (array.op == "sym" and (raw.args[0].op == "sym" or ITERATE[:3] in array.value)):
        return r.made("index", (array, *indices), raw)
    if array.op == "index" and (base_of(array) or "").endswith(ITERATE):
        return r.made("index", (*array.args, *indices), raw)
    raise r.error("a subscript here needs a declared vector or matrix", raw)


def indexed(r: Resolver, raw: Term) -> Term:
    """An entry that is known to be one: it came ready-made, or from a set such as `[0,1]^n`."""
    base, indices = raw.args[0], tuple(map(r.value, raw.args[1:]))
    if raw.value:
        probability.require_one_table(r, raw)
        return r.made("index", (base, *indices), raw)
    for definition in r.facts.definitions.get(base.value, ()) if base.op == "sym" else ():
        if len(definition.indices) == len(indices):
            return r.expand(definition, indices, raw)
    return r.made("index", (r.value(base), *indices), raw)
