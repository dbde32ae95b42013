"""Plants a slip in a module that is already imported, which is far quicker than importing anew."""

from __future__ import annotations

import ast
import gc
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

from slips import Slip, planted


class Patcher:
    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self.functions: dict[str, list[FunctionType]] = defaultdict(list)
        for value in gc.get_objects():
            if type(value) is FunctionType:
                self.functions[value.__code__.co_filename].append(value)

    def lines_of(self, slip: Slip) -> set[tuple[str, int]]:
        """A test can notice the slip only if it runs one of these."""
        path = str(Path(slip.file).resolve())
        if _statement_run_on_import(self.texts[slip.file], slip) is None:
            return {(path, line) for line in range(slip.line, slip.last_line + 1)}
        return {(path, line) for line in range(self.texts[slip.file].count("\n") + 1)}

    def plant(self, slip: Slip) -> None:
        text, path = self.texts[slip.file], str(Path(slip.file).resolve())
        mutant = planted(text, slip)
        statement = _statement_run_on_import(text, slip)
        if statement is not None:
            mutant.body = [mutant.body[statement]]
            _run_again(compile(mutant, path, "exec"), slip.file)
            return
        before, after = (_codes(compile(tree, path, "exec")) for tree in (_parsed(text), mutant))
        replacements = {code: after[place] for place, code in before.items() if place in after}
        for function in self.functions[path]:
            old = function.__code__
            function.__code__ = _with_cells_of(old, replacements.get(old, old))


def _with_cells_of(old: CodeType, new: CodeType) -> CodeType:
    """A live closure cannot take code that has lost a variable; its slip then goes unnoticed."""
    return new if new.co_freevars == old.co_freevars else old


def _run_again(code: CodeType, file: str) -> None:
    """Run a top-level statement, and hand its new values to the modules that imported the old."""
    names = vars(sys.modules[file.removesuffix(".py").replace("/", ".")])
    before = dict(names)
    exec(code, names)
    changed = [name for name in before if names[name] is not before[name]]
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith(("lemmata", "tests")):
            for name in changed:
                if vars(module).get(name) is before[name]:
                    setattr(module, name, names[name])


_parsed = cache(ast.parse)


def _statement_run_on_import(text: str, slip: Slip) -> int | None:
    """Which top-level statement holds the slip; None if the body of a function does."""
    where = (slip.line, slip.column)
    if any(start <= where < end for start, end in _bodies(text)):
        return None
    return next(k for k, node in enumerate(_parsed(text).body) if slip.line <= node.end_lineno)


@cache
def _bodies(text: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    spans = []
    for node in ast.walk(_parsed(text)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = node.body[0] if isinstance(node, ast.FunctionDef) else node.body
            spans.append(((first.lineno, first.col_offset), (node.end_lineno, node.end_col_offset)))
    return spans


def _codes(module: CodeType) -> dict[tuple[str, int, int], CodeType]:
    """Each function's code, by its name, its line, and how many share those two before it."""
    codes, seen, waiting = {}, Counter[tuple[str, int]](), [module]
    while waiting:
        code = waiting.pop()
        place = code.co_qualname, code.co_firstlineno
        codes[*place, seen[place]] = code
        seen[place] += 1
        waiting += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return codes
