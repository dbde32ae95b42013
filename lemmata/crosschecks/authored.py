"""What the checks that run an author's Python have in common."""

from __future__ import annotations

import dis
import os
import re
import traceback
import zlib
from collections.abc import Sequence

from ..core import Header, Settings
from ..elaborate.python.inputs import as_conditions

_LONGEST_VALUE = 2000
_TEXT_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}


def seed_for(header: Header, settings: Settings) -> int:
    """A seed that differs between checks and is the same in every process."""
    return zlib.crc32(header.id.encode()) + (settings.seed % 2**64 << 32)


def conditions_as_latex(conditions: Sequence[object]) -> tuple[str, ...]:
    return tuple(c if isinstance(c, str) else _sympy_as_latex(c) for c in as_conditions(conditions))


def _sympy_as_latex(condition: object) -> str:
    import sympy

    return str(sympy.latex(condition))


def words(text: str) -> str:
    """Plain words as LaTeX."""
    line = " ".join(text.split())
    escaped = re.sub(r"[\\^~{}_#$%&]", lambda m: _TEXT_ESCAPES.get(m[0], "\\" + m[0]), line)
    return rf"\text{{{escaped}}}"


def name_of(function: object) -> str:
    """For a lambda, the names that it calls or reads, which say more than "lambda" does."""
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", None)
    if name is None or not name.endswith("<lambda>"):
        return str(name or type(function).__name__).rpartition("<locals>.")[2]
    names: list[str] = []
    follows_name = False
    for step in dis.get_instructions(function):  # type: ignore[arg-type]
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            names.append(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and follows_name:
            names[-1] += f".{step.argval}"
            continue
        follows_name = step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")
    return f"a lambda of {', '.join(dict.fromkeys(names))}" if names else "a lambda"


def show(value: object) -> str:
    """A value on one line, without the addresses that would change a report between runs."""
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", re.sub(r"\s*\n\s*", " ", repr(value)))
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


def describe_error(error: BaseException) -> str:
    """The exception on one line; for a bare `assert`, the assertion and its place."""
    message = " ".join(str(error).split())[:_LONGEST_VALUE]
    if not message and (frames := traceback.extract_tb(error.__traceback__)):
        last = frames[-1]
        message = f"{last.line} ({os.path.basename(last.filename)}:{last.lineno})"
    return f"{type(error).__name__}: {message}"
