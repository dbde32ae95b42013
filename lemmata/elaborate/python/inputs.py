"""What a call from Python was given, as terms, and where the call stands."""

from __future__ import annotations

import ast
import linecache
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from ...core import (
    TRUE,
    Expectation,
    Expected,
    Header,
    Highlight,
    Refutes,
    Term,
    UsageError,
    rewrite,
    sym,
)
from ...core.latex import to_latex
from ...core.records import record
from ...syntax.names import symbol_name

_made: ContextVar[list[Header] | None] = ContextVar("made", default=None)
_calls: dict[tuple[str, CodeType], set[int]] = {}
_sites: set[tuple[str, int, int]] = set()
_noting: dict[int, list[Header]] = {}
"""Those of every thread. A thread that the user's code starts inherits no context."""
_EXPECTATIONS: dict[Expectation, tuple[Expected, Refutes | None]] = {
    "holds": ("holds", None),
    "refuted": ("refuted", None),
    "erratum": ("refuted", "erratum"),
    "control": ("refuted", "control"),
    "hypothesis": ("refuted", "hypothesis"),
    None: (None, None),
}


@record
class Inputs:
    terms: tuple[Term, ...]
    assumptions: tuple[Term, ...]
    definitions: tuple[str, ...] = ()


def as_conditions(assume: Any) -> tuple[Any, ...]:
    """One condition or several."""
    several = isinstance(assume, Iterable) and not isinstance(assume, str)
    return tuple(assume) if several else (assume,)


def read_inputs(formulas: Sequence[Any], assume: Any = ()) -> Inputs:
    """Formulas and assumptions, each in SymPy or LaTeX, read together. Raises `UsageError`."""
    conditions = as_conditions(assume)
    if any(condition is True for condition in conditions):
        raise UsageError("an assumption is Python's True: it uses != where SymPy needs Ne")
    given = [*formulas, *conditions]
    texts = [c for c in conditions if isinstance(c, str)]
    objects = [x for x in given if not isinstance(x, str)]
    terms: dict[int, Term] = {}
    known: list[Term] = []
    if objects:
        from .sympy_terms import SympyReader

        reader = SympyReader()
        terms = {id(x): reader.read(x) for x in objects}
        known = [_condition(terms[id(c)]) for c in conditions if not isinstance(c, str)]
        known = [c for c in known if c != TRUE] + reader.facts(list(terms.values()))
    parts = [f if isinstance(f, str) else terms[id(f)] for f in formulas]
    if len(objects) == len(given):
        return Inputs(tuple(terms[id(f)] for f in formulas), tuple(dict.fromkeys(known)))

    from ..formulas import read_together

    names = {name for term in terms.values() for name in term.free}
    read, assumed, definitions = read_together(parts, [_upright(t, names) for t in texts], known)

    def as_named(node: Term) -> Term:
        """`x_t` is an entry of a sequence, unless a SymPy symbol has that name."""
        name = symbol_name(to_latex(node)) if node.op == "index" else None
        return sym(name) if name in names else node

    return Inputs(read, tuple(rewrite(a, as_named) for a in assumed), definitions)


def _upright(text: str, names: set[str]) -> str:
    """A word that names a SymPy symbol is not a product of letters."""

    def whole(word: re.Match[str]) -> str:
        return symbol_name(word[0]) if symbol_name(word[0]) in names else word[0]

    return re.sub(r"(?<![\\{\w])[A-Za-z]{2}\w*", whole, text)


def _condition(term: Term) -> Term:
    if term.op == "false":
        raise UsageError(
            "an assumption is already False: it contradicts a symbol's own assumptions, "
            "or it uses == or != where SymPy needs Eq or Ne"
        )
    if term.op not in STATEMENTS | {"true", "tends", "sim", "independent"}:
        raise UsageError(f"an assumption must be a condition, and {term} is not one")
    return term


STATEMENTS = frozenset({"eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not", "implies", "in"})


def highlight_of(id: str, title: str | None, corrects: str | Iterable[str]) -> Highlight | None:
    errata = as_conditions(corrects)
    if not all(isinstance(text, str) for text in ("" if title is None else title, *errata)):
        raise UsageError(f"{id}: title is a string, and corrects lists the ids of errata")
    if errata and not title:
        raise UsageError(f"{id}: corrects is shown under a title, so give one")
    return Highlight(id, title, corrects=errata) if title else None


def caller_header(
    id: str,
    expected: Expectation = "holds",
    source: str | None = None,
    note: str | None = None,
    highlight: Highlight | None = None,
) -> Header:
    """The header of a check made by whoever called the function that calls this."""
    if not isinstance(id, str) or not id.strip():
        raise UsageError(f"the first argument is the check's id, a string, not {id!r}")
    if expected not in list(_EXPECTATIONS):
        choices = ", ".join(map(repr, _EXPECTATIONS))
        raise UsageError(f"{id}: expected is one of {choices}, not {expected!r}")
    for name, text in (("source", source), ("note", note)):
        if not isinstance(text, str | None):
            raise UsageError(f"{id}: {name} is a string, not {text!r}")
    frame = sys._getframe(2)
    file, line = frame.f_code.co_filename, frame.f_lineno
    is_assertion = linecache.getline(file, line).lstrip().startswith("assert ")
    if is_assertion and isinstance(_syntax(frame), ast.Assert):
        raise UsageError(f"{id}: `assert` checks no claim. Bind it at the top level of a module")
    outcome, refutes = _EXPECTATIONS[expected]
    header = Header(
        id, file, line, outcome, source=source, note=note, refutes=refutes, highlight=highlight
    )
    caller: FrameType | None = frame
    while caller and not caller.f_code.co_filename.startswith("<frozen"):  # up to the `import`
        _calls.setdefault((caller.f_code.co_filename, caller.f_code), set()).add(caller.f_lasti)
        caller = caller.f_back
    own = _made.get()
    for made in list(_noting.values())[-1:] if own is None else [own]:
        made.append(header)
    return header


def reached_sites() -> frozenset[tuple[str, int, int]]:
    """Every call during which a check was made: its file, and the line and column of its end."""
    while _calls:
        (file, code), offsets = _calls.popitem()
        positions = list(code.co_positions())
        _sites.update((file, positions[k // 2][1] or 0, positions[k // 2][3] or 0) for k in offsets)
    return frozenset(_sites)


@contextmanager
def noting_headers() -> Iterator[list[Header]]:
    """The headers made meanwhile, so that a check that its author dropped can be reported."""
    made: list[Header] = []
    token = _made.set(made)
    _noting[id(made)] = made
    try:
        yield made
    finally:
        _made.reset(token)
        del _noting[id(made)]


def caller_syntax() -> ast.Call | None:
    """How the call of the function that calls this is written, if its source can be had."""
    node = _syntax(sys._getframe(2))
    return node if isinstance(node, ast.Call) else None


def _syntax(frame: FrameType) -> ast.AST | None:
    """The call that the frame is making; or the assertion, if that call is all that it asserts."""
    _, line, _, column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    return _calls_by_end(source).get((line, column))


@lru_cache(maxsize=4)
def _calls_by_end(source: str) -> dict[tuple[int | None, int | None], ast.AST]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return {}
    calls = [(node, node) for node in nodes if isinstance(node, ast.Call)]
    asserted = [(node.test, node) for node in nodes if isinstance(node, ast.Assert)]
    return {(call.end_lineno, call.end_col_offset): node for call, node in (*calls, *asserted)}
