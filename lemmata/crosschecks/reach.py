"""The user's code that a value can call, found without running any of it."""

from __future__ import annotations

import ast
import dis
import gc
import inspect
import os
from collections.abc import Iterator
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, GeneratorType, MethodType, ModuleType

_LIBRARIES = ("<", str(Path(__file__).parent.parent) + os.sep, os.path.dirname(os.__file__))
_MOST_VALUES = 10_000


def is_users(file: str) -> bool:
    return not file.startswith(_LIBRARIES) and "site-packages" not in file


def reachable(start: object) -> list[object]:
    """The value, and all that it names or holds. The inside of a library is not entered."""
    found, seen = [start], {id(start)}
    for value in found:
        for part in _parts(value):
            if id(part) not in seen and len(found) < _MOST_VALUES:
                seen.add(id(part))
                found.append(part)
    return found


def fingerprint(function: object) -> str:
    """Changes with the function, the user's functions that it calls, and their constants.

    Comments, docstrings and layout do not count.
    """
    texts = []
    for value in reachable(function):
        if isinstance(value, FunctionType) and is_users(value.__code__.co_filename):
            texts.append(_source(value.__code__))
        elif isinstance(value, int | float):
            texts.append(f"{value:.9g}" if isinstance(value, float) else f"{value:x}")
    return sha256(ascii(texts).encode()).hexdigest()[:12]


def own_fingerprint(function: object) -> str:
    """Changes with the function's own text and the numbers it names, not with what it calls."""
    inner = inspect.unwrap(function) if callable(function) else None
    if not isinstance(inner, FunctionType):
        return ""
    # Every module that it names counts, so that it is alike wherever that module is installed.
    names, own = list(dict.fromkeys(_names(inner.__code__))), inner.__globals__
    modules = [vars(own[name]) for name in names if isinstance(own.get(name), ModuleType)]
    named = (space.get(name) for space in (own, *modules) for name in names)
    return digest([_source(inner.__code__), *(x for x in named if isinstance(x, int | float))])


def digest(value: object) -> str:
    """Of plain data, alike on every machine. Of any other object only the type counts."""

    def plain(x: object) -> str:
        if isinstance(x, list | tuple):
            return f"[{','.join(map(plain, x))}]"
        if isinstance(x, int | float):
            return f"{x:.9g}" if isinstance(x, float) else f"{x:x}"
        if callable(x):  # a library changes the type of its functions between versions
            return "callable"
        return ascii(x) if type(x) in (str, range) else type(x).__name__

    return sha256(plain(value).encode()).hexdigest()[:12]


def _parts(value: object) -> Iterator[object]:
    if isinstance(value, FunctionType):
        if is_users(value.__code__.co_filename):
            yield from _named(value.__code__, value.__globals__)
            yield from (value.__defaults__, value.__kwdefaults__)
        yield from gc.get_referents(*value.__closure__ or ())  # a decorator holds the user's code
    elif isinstance(value, GeneratorType):
        if value.gi_frame is not None:
            yield from _named(value.gi_code, value.gi_frame.f_globals)
            yield from value.gi_frame.f_locals.values()
    elif isinstance(value, tuple):
        yield from value
    elif isinstance(value, dict | list):  # its numbers may be a cache, which changes as it runs
        members = value.values() if isinstance(value, dict) else value
        yield from (m for m in members if callable(m) or isinstance(m, Iterator))
    elif isinstance(value, partial | MethodType | staticmethod | classmethod | Iterator):
        yield from gc.get_referents(value)
    elif isinstance(value, type):
        if _is_users_class(value):
            yield from (part for name, part in vars(value).items() if name != "__firstlineno__")
            yield from value.__bases__
    elif not isinstance(value, ModuleType):
        attributes = inspect.getattr_static(value, "__dict__", None) and vars(value)
        if _is_users_class(type(value)):
            yield from (type(value), attributes)
        elif attributes and "__wrapped__" in attributes:
            yield attributes["__wrapped__"]


def _is_users_class(kind: type) -> bool:
    methods = (part for part in vars(kind).values() if isinstance(part, FunctionType))
    return any(is_users(method.__code__.co_filename) for method in methods)


def _named(code: CodeType, namespace: dict[str, object]) -> Iterator[object]:
    """The globals that the code mentions, and the attributes of modules among them."""
    names = list(dict.fromkeys(_names(code)))
    spaces = [namespace]
    for space in spaces:
        for value in (space[name] for name in names if name in space):
            yield value
            if isinstance(value, ModuleType) and is_users(vars(value).get("__file__") or "<"):
                spaces += [] if any(vars(value) is known for known in spaces) else [vars(value)]


def _names(code: CodeType) -> Iterator[str]:
    changing = {op.argval for op in dis.get_instructions(code) if op.opname == "STORE_GLOBAL"}
    yield from (name for name in code.co_names if name not in changing)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@lru_cache(maxsize=256)
def _functions_in(text: str) -> list[ast.AST]:
    """A library under test has hundreds of functions in each file, which is parsed once."""
    return [n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Lambda | ast.FunctionDef)]


def _source(code: CodeType) -> str:
    """Of a function's parameters and body. Bytecode would differ between versions of Python."""
    try:
        nodes = _functions_in("".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        return code.co_name
    texts = []
    for node in nodes:
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            texts.append(ast.unparse(node))
        elif isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            body = node.body[ast.get_docstring(node) is not None :]
            texts += map(ast.unparse, (node.args, *body)) if first == code.co_firstlineno else ()
    return "\n".join(texts)
