"""Claims that a module spells out, but that importing it does not make."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import getattr_static, iscoroutinefunction, isgeneratorfunction
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any

from ..core import Header, Result, UsageError
from ..crosschecks.reach import digest, is_users, reachable
from ..elaborate.python.inputs import reached_sites
from .jobs import AWAITS

_MOST_DRAINED = 100_000
_NEVER_MADE = "this call is never reached, so nothing is checked: make it at the module's top level"
_NOT_TAKEN = (
    "this call is in a branch that was not taken, so nothing is checked: if it is optional, "
    "call `external` with its id in the other branch"
)
_CUT_SHORT = (
    "an exception or an empty loop kept this call from being reached, so nothing is checked: "
    "if it is optional, call `external` with its id instead"
)
_BRANCHES = (ast.If, ast.IfExp, ast.BoolOp, ast.Match, ast.ExceptHandler)
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def is_lazy(value: object) -> bool:
    """Whether it is a generator, a `map` or the like that makes claims.

    Other iterators are left alone: they may be endless, or be what a check draws from.
    """
    if not isinstance(value, Iterator):
        return False
    apis = [sys.modules["lemmata"], sys.modules.get("lemmata.crosschecks.statistics", Header)]
    return any(
        part is Header or _is_maker(part) or any(part is api for api in apis)
        for part in reachable(value)
    )


def drained(iterator: Iterator[Any], file: str) -> list[Any]:
    """It runs in a frame of the module's, where `map(claim, ...)` finds its place."""
    items: list[Any] = eval(
        compile("[*rest]", file, "eval"), {"rest": islice(iterator, _MOST_DRAINED)}
    )
    if len(items) == _MOST_DRAINED:
        raise UsageError(f"an iterator of claims has not ended after {_MOST_DRAINED:,} items")
    return items


def _is_maker(value: object) -> bool:
    """Every function of the API that makes a check asks where its caller stands."""
    return isinstance(value, FunctionType) and "caller_header" in value.__code__.co_names


def _makes_claims(value: object, depth: int = 3) -> bool:
    """Whether a call of it makes a claim there and then: a maker, or a helper that calls one."""
    if isinstance(value, partial | MethodType):
        return _makes_claims(value.func if isinstance(value, partial) else value.__func__, depth)
    if not isinstance(value, FunctionType) or not is_users(value.__code__.co_filename):
        return _is_maker(value)
    if not depth or isgeneratorfunction(value) or iscoroutinefunction(value):
        return False
    spaces = [value.__globals__]
    named = [spaces[0].get(name) for name in value.__code__.co_names]
    spaces += (vars(module) for module in named if isinstance(module, ModuleType))
    spaces += [_api()] * any(module is sys.modules["lemmata"] for module in named)
    callees = (space.get(name) for space in spaces for name in value.__code__.co_names)
    return any(_makes_claims(callee, depth - 1) for callee in callees)


def _api() -> dict[str, object]:
    api = sys.modules["lemmata"]
    return {name: getattr(api, name) for name in api.__all__}


@dataclass(frozen=True, eq=False)
class _Reference:
    node: ast.expr
    """The call; or the name, if it is handed on."""
    arguments: list[ast.expr]
    function: _Function | None
    guard: str
    """What could have held it back: a `branch`, a `script`, or at the `top` only an accident."""

    @property
    def id(self) -> str:
        """How its id is written."""
        return ast.unparse(self.arguments[0]) if self.arguments else ""

    @property
    def is_template(self) -> bool:
        """Whether all that it would claim comes from its function's parameters."""
        if self.function is None:
            return False
        own = self.function.args
        required = [*own.posonlyargs, *own.args][: -len(own.defaults) or None]
        required += (a for a, d in zip(own.kwonlyargs, own.kw_defaults, strict=True) if not d)
        parameters = {a.arg for a in (*required, own.vararg, own.kwarg) if a} - {"self", "cls"}
        named = ({getattr(n, "id", None) for n in ast.walk(a)} for a in self.arguments[:2])
        return bool(parameters) and all(parameters & names for names in named)


def unmade_claims(source: bytes, module: ModuleType, made: Sequence[Header]) -> Iterator[Result]:
    """A finding for each reference to a claim-making function that no claim answers for.

    One with the id of another that was made in the same statement or function is the same claim,
    in another branch.
    """
    file, tree = module.__file__ or "", ast.parse(source)
    imported = _imported_anywhere(tree)
    names = {**vars(module), **imported}
    references = {r: r.function or s for s in tree.body for r in _references(s, names, None, "top")}
    reached = {site[1:] for site in reached_sites() if site[0] == file}
    direct = {_end(r.node) for r in references if _is_direct(r.node, imported)}
    met = {(scope, r.id) for r, scope in references.items() if r.id and _end(r.node) in reached}
    ids = {header.id for header in made}
    for reference, scope in references.items():
        node, id = reference.node, _value(next(iter(reference.arguments), tree), names)
        callee = _value(node.func if isinstance(node, ast.Call) else node, names)
        if isinstance(node, ast.Call):  # a helper may hand back what it made before
            is_made = (scope, reference.id) in met or (not _is_maker(callee) and str(id) in ids)
        else:
            is_made = id in ids if isinstance(id, str) else bool(reached - direct)
        is_made |= getattr(callee, "__name__", "") == "external"  # it claims nothing
        if is_made or _end(node) in reached or reference.is_template:
            continue
        name = id if isinstance(id, str) and id.strip() else f"{module.__name__}:unmade"
        header = Header(name, file, node.lineno)
        details = {"fingerprint": digest(ast.unparse(node))}
        if reference.guard == "branch":
            yield Result(header, "open", reason=_NOT_TAKEN, details=details)
        elif reference.function and isinstance(node, ast.Call):
            yield Result(header, "error", reason=_NEVER_MADE, details={AWAITS: _end(node)})
        else:
            is_cut_short = reference.guard == "top" and isinstance(node, ast.Call)
            yield Result(header, "error", reason=_CUT_SHORT if is_cut_short else _NEVER_MADE)


def _is_direct(node: ast.expr, imported: dict[str, object]) -> bool:
    return isinstance(node, ast.Call) and _is_maker(_value(node.func, imported))


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


def _references(
    node: ast.AST, names: dict[str, object], function: _Function | None, guard: str
) -> Iterator[_Reference]:
    if isinstance(node, _Function | _Comprehension):
        names = names | dict.fromkeys(_bound_in(node))
    if isinstance(node, _Function):
        for decorator in getattr(node, "decorator_list", ()):
            yield from _references(decorator, names, function, guard)
        function, guard = node, "script"
    elif isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        guard = "script"
    elif isinstance(node, _BRANCHES) and guard == "top":
        guard = "branch"
    passed = [*getattr(node, "decorator_list", ())] if isinstance(node, _Function) else []
    if isinstance(node, ast.Call):
        arguments = node.args or [k.value for k in node.keywords if k.arg == "id"]
        passed += [node.func] if isinstance(node.func, ast.Name) or _value(node.func, names) else []
        if _makes_claims(_value(node.func, names)):
            yield _Reference(node, arguments, function, guard)
        elif _is_handed_on(node, names):
            passed.append(node.args[0])
            ids = node.args[1:] or [k.value for k in node.keywords if k.arg == "id"]
            yield _Reference(node.args[0], ids, function, guard)
    elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
        yield from [_Reference(node, [], function, guard)] * _is_maker(_value(node, names))
    for child in ast.iter_child_nodes(node):
        is_else = isinstance(node, ast.Try) and child in node.orelse
        if child not in passed:
            yield from _references(
                child, names, function, "branch" if is_else and guard == "top" else guard
            )


def _is_handed_on(call: ast.Call, names: dict[str, object]) -> bool:
    """As in `partial(claim, ...)`, or `partial(helper, "id", ...)`."""
    first, second, *_ = (*(_value(argument, names) for argument in call.args), None, None)
    return _is_maker(first) or (isinstance(second, str) and _makes_claims(first))


def _bound_in(scope: ast.AST) -> Iterator[str]:
    for node in ast.walk(scope):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _imported_anywhere(tree: ast.AST) -> dict[str, object]:
    """What lemmata's names stand for, even if the `import` was not reached either."""
    names = dict[str, object]()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "lemmata":
            home = sys.modules.get(node.module or "")
            for alias in node.names:
                if alias.name == "*" or (value := getattr(home, alias.name, None)) is None:
                    continue
                names[alias.asname or alias.name] = value
        elif isinstance(node, ast.Import):
            for alias in (alias for alias in node.names if alias.name == "lemmata"):
                names[alias.asname or alias.name] = sys.modules["lemmata"]
    return names


def _value(node: ast.AST, names: dict[str, object]) -> object:
    """What a constant or a dotted name stands for, found without running the user's code."""
    match node:
        case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str(name))]):
            node = ast.Attribute(holder, name)
    if isinstance(node, ast.Attribute):
        owner = _value(node.value, names)
        if isinstance(owner, ModuleType) and owner.__name__.startswith("lemmata"):
            return getattr(owner, node.attr, None)
        return None if owner is None else getattr_static(owner, node.attr, None)
    if isinstance(node, ast.Constant):
        return node.value
    return names.get(node.id) if isinstance(node, ast.Name) else None
