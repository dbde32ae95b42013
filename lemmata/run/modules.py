"""Which of a folder's Python files hold claims, told from their imports without running any."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from ..core import UsageError

_DYNAMIC_IMPORT = re.compile(r"""(?:import_module|__import__|importorskip)\(\s*["']([\w.]+)""")
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from [\w. ]+ )?import\b *(?:\([^)]*\)|[\w., *]*)")


def claim_modules(
    folder: Path, files: Iterable[Path], is_known: Callable[[Path], bool]
) -> list[Path]:
    """The modules that import lemmata, directly or through other modules of the project.

    The other scripts in a folder may train a model or delete files, so they are never run.
    A module that `is_known` holds claims whatever it imports.
    """
    _listing.cache_clear()
    modules = {file.resolve(): file for file in files}
    importers: dict[Path, set[Path]] = defaultdict(set)
    found, seen, unread = set(), set(modules), list(modules)
    while unread:
        file = unread.pop()
        statements = _import_statements(file)
        if is_known(file) or any(map(_imports_lemmata, statements)):
            found.add(file)
            continue
        for imported in _imported_files(file, statements, folder.resolve()):
            importers[imported].add(file)
            if imported not in seen:
                seen.add(imported)
                unread.append(imported)
    unread = list(found)
    while unread:
        new = importers[unread.pop()] - found
        found |= new
        unread += new
    return [file for real, file in modules.items() if real in found]


def _import_statements(file: Path) -> list[list[str]]:
    """The names in each one. No parser is used: a module with a syntax error must be found too."""
    try:
        text = file.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from error
    statements = (re.findall(r"\w[\w.]*", statement) for statement in _IMPORT.findall(text))
    named = [[name for name in names if name not in ("from", "import")] for names in statements]
    return named + [[name] for name in _DYNAMIC_IMPORT.findall(text)]


def _imports_lemmata(names: list[str]) -> bool:
    dotted = f".{'.'.join(names)}."
    return ".lemmata." in dotted and not dotted.startswith(".lemmata.numerics.")


def _imported_files(file: Path, statements: list[list[str]], folder: Path) -> Iterator[Path]:
    """The project's files that these statements might mean."""
    roots = {file.parent, folder, Path.cwd(), Path.cwd() / "src"}
    roots |= {package.parent for package in file.parents if "__init__.py" in _listing(package)}
    for names in statements:
        homes = list(roots)
        for name in (part for dotted in names for part in dotted.split(".") if part):
            for home in list(homes):
                if f"{name}.py" in _listing(home):
                    yield home / f"{name}.py"
                elif name in _listing(home):
                    homes.append(home / name)
                    if "__init__.py" in _listing(home / name):
                        yield home / name / "__init__.py"


@cache
def _listing(folder: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()
