"""Which files an audit reads."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from ..core import UsageError

CASEBOOK = ("lemmata.derivations", "lemmata.properties")
NOT_MODULES = {"__main__.py", "conftest.py", "setup.py"}
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from [\w. ]+ )?import\b *(?:\([^)]*\)|[\w., *]*)")


@dataclass(frozen=True, slots=True)
class Source:
    kind: Literal["python", "document", "formula"]
    name: str
    """A path relative to the working folder, or a formula's LaTeX."""
    family: str = ""
    """Sources that import each other share a family, and one worker loads them if it can."""
    assume: tuple[str, ...] = ()
    """A formula's assumptions."""


def relative(path: str | Path, start: str = ".") -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


@cache
def casebook_folders() -> dict[str, Path]:
    specs = {package: find_spec(package) for package in CASEBOOK}
    return {name: Path(s.origin).parent for name, s in specs.items() if s and s.origin}


def find_sources(paths: Iterable[str], casebook: bool = False) -> list[Source]:
    """Each file once, in the order given. A path is a file, a folder or a module's name."""
    _listing.cache_clear()
    files: list[Path] = []
    if casebook:
        files += [file for folder in casebook_folders().values() for file in _modules(folder)]
    for path in paths:
        files += _files(path)
    distinct: dict[Path, Path] = {}
    for file in files:
        distinct.setdefault(file.resolve(), file)
    return [source_of(file) for file in distinct.values()]


def source_of(file: Path) -> Source:
    name = relative(file)
    if file.suffix != ".py":
        return Source("document", name, name)
    return Source("python", name, _system(file.resolve()) or name)


def _system(file: Path) -> str | None:
    """The casebook's system that the file derives or cross-checks."""
    for folder in casebook_folders().values():
        if file.is_relative_to(folder):
            return re.split(r"[_./]", file.relative_to(folder).as_posix().removeprefix("test_"))[0]
    return None


def _files(name: str) -> list[Path]:
    path = Path(name) if os.path.exists(name) else _installed(name)
    if path.is_dir():
        return sorted([*_claim_modules(path), *_documents(path)])
    if not path.is_file() or not os.access(path, os.R_OK):
        raise UsageError(f"cannot read {name}: it is not a readable file")
    return [path]


def _installed(name: str) -> Path:
    """The file or folder of a module, found without running any of it."""
    top, *rest = name.split(".")
    if all(part.isidentifier() for part in (top, *rest)):
        for package, folder in casebook_folders().items():
            if f"{name}.".startswith(f"{package}."):
                top, rest = str(folder), rest[1:]
        homes = [Path(top)]
        if top.isidentifier() and (spec := find_spec(top)):
            homes += map(Path, spec.submodule_search_locations or [spec.origin or top])
        for path in (home.joinpath(*rest) for home in homes):
            if path.is_dir() and (rest or path.is_absolute()):
                return path
            if path.with_suffix(".py").is_file():
                return path.with_suffix(".py")
    raise UsageError(f"cannot read {name}: no such file, folder or module")


def _documents(folder: Path) -> list[Path]:
    from ..syntax.documents.folders import documents_in

    return [file for file in documents_in(folder) if not is_report(file)]


def is_report(file: Path) -> bool:
    return file.name == "report.md" and file.with_name("report.json").exists()


def _modules(folder: Path) -> list[Path]:
    from ..syntax.documents.folders import files_under

    files = (f for f in files_under(folder) if f.suffix == ".py" and f.name not in NOT_MODULES)
    return sorted(filter(Path.is_file, files))


def _claim_modules(folder: Path) -> list[Path]:
    """The modules that import lemmata, directly or through other modules of the project.

    The other scripts in a folder may train a model or delete files, so they are never run.
    """
    modules = {file.resolve(): file for file in _modules(folder)}
    importers: dict[Path, set[Path]] = defaultdict(set)
    found, seen, unread = set(), set(modules), list(modules)
    while unread:
        file = unread.pop()
        statements = _import_statements(file)
        if _system(file) or any(map(_imports_lemmata, statements)):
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
        raise UsageError(f"cannot read {relative(file)}: {error.strerror}") from error
    statements = (re.findall(r"\w[\w.]*", statement) for statement in _IMPORT.findall(text))
    return [[name for name in names if name not in ("from", "import")] for names in statements]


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
