"""Which statements of the casebook each check runs, and what the check costs."""

from __future__ import annotations

import ast
import builtins
import pickle
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import casebook
from forking import in_child

from lemmata.core import Claim, Result, Settings
from lemmata.core.outcome import is_finding

Place = tuple[str, int]
_reached: set[Place] = set()


@dataclass(frozen=True)
class Reach:
    file: str
    id: str
    seconds: float
    places: frozenset[Place]


def survey(cache: Path) -> tuple[list[Reach], set[Place]]:
    """The checks, cheapest first, and the statements that run on import."""
    checks, on_import = in_child(lambda _: _survey(cache))
    return sorted(checks, key=lambda check: check.seconds), on_import


def place_of(file: str, line: int) -> Place:
    """The innermost statement round a line."""
    nodes = ast.walk(ast.parse(casebook.TEXTS[file]))
    spans = [(_first_line(node), node.end_lineno) for node in nodes if isinstance(node, ast.stmt)]
    return file, max(first for first, last in spans if first <= line <= last)


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


def _survey(cache: Path) -> tuple[list[Reach], set[Place]]:
    builtins._reach = _reached.add
    for file in casebook.TEXTS:
        casebook.edited[file] = _with_probes(file)
        casebook.forget(file)
    checks = []
    for file in casebook.AUDITED:
        items, saved = casebook.items_of(file), cache / f"reach-{casebook.digest(file)}"
        if not saved.exists():
            runnable = [item for item in items.values() if not isinstance(item, Claim | Result)]
            # Each in its own process, lest one check's cached values hide lines from the next.
            found = [in_child(partial(_follow, file, item)) for item in runnable]
            saved.write_bytes(pickle.dumps([check for check in found if check]))
        checks += pickle.loads(saved.read_bytes())
    return checks, _reached


def _follow(file: str, check: Any, _: object) -> Reach | None:
    _reached.clear()
    start = time.process_time()
    if any(map(is_finding, check.run(Settings()))):
        print(f"left out, since it fails with no slip: {check.header.id}", file=sys.stderr)
        return None
    return Reach(file, check.header.id, time.process_time() - start, frozenset(_reached))


def _with_probes(file: str) -> ast.Module:
    class Probe(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            self.generic_visit(node)
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not isinstance(node, ast.stmt) or is_docstring or isinstance(node, ast.ImportFrom):
                return node
            place = ast.Constant((file, _first_line(node)))
            probe = ast.Expr(ast.Call(ast.Name("_reach", ast.Load()), [place], []))
            return [ast.copy_location(probe, node), node]

    return ast.fix_missing_locations(Probe().visit(ast.parse(casebook.TEXTS[file])))
