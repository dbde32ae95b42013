"""The casebook as the audit loads it, but from text held in memory, so that it can be edited."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from lemmata.run import importing

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = {
    "derivations": "lemmata.derivations",
    "numerics": "lemmata.numerics",
    "tests/properties": "lemmata.properties",
}
TEXTS = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for folder in PACKAGES
    for path in sorted((ROOT / folder).rglob("*.py"))
}
AUDITED = [file for file in TEXTS if not file.startswith("numerics") and "__init__" not in file]
edited: dict[str, ast.Module] = {}
"""What the next import of each of these files runs instead of its text."""


def name_of(file: str) -> str:
    folder = next(folder for folder in PACKAGES if file.startswith(folder))
    rest = file.removeprefix(folder).removesuffix(".py").removesuffix("/__init__")
    return PACKAGES[folder] + rest.replace("/", ".")


_FILES = {name_of(file): file for file in TEXTS}


@cache
def needs(file: str) -> frozenset[str]:
    """The file, and all of the casebook that it imports, directly or not."""
    package = name_of(f"{Path(file).parent.as_posix()}/__init__.py")
    found = {file}
    for node in ast.walk(ast.parse(TEXTS[file])):
        if isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                other = _FILES.get(f"{home}.{alias.name}") or _FILES.get(home)
                found |= needs(other) if other else set()
    return frozenset(found)


def digest(file: str) -> str:
    return sha256("".join(TEXTS[other] for other in sorted(needs(file))).encode()).hexdigest()[:16]


def install() -> None:
    """Have the audit's own loader take the casebook's code from here."""
    from_disk = importing._Loader.get_code

    def get_code(loader: Any, name: str) -> Any:
        if name not in _FILES:
            return from_disk(loader, name)
        tree = edited.get(_FILES[name]) or ast.parse(TEXTS[_FILES[name]])
        return compile(importing._KeepValues().visit(tree), loader.path, "exec", dont_inherit=True)

    importing._Loader.get_code = get_code


def forget(file: str) -> list[str]:
    """Unload the file and whatever imports it. Returns those files, importers last."""
    stale = sorted((other for other in TEXTS if file in needs(other)), key=lambda f: len(needs(f)))
    for name in map(name_of, stale):
        sys.modules.pop(name, None)
        package, _, last = name.rpartition(".")
        if package in sys.modules:
            vars(sys.modules[package]).pop(last, None)
    return stale


def items_of(file: str) -> dict[str, Any]:
    """The claims and checks that the file makes, by id."""

    def leaves(value: Any) -> Iterator[Any]:
        if (importing.maker(value) or str(ROOT / file)) != str(ROOT / file):
            return
        if importing.is_group(value):
            for member in value.items():
                yield from leaves(member)
        else:
            yield value

    values = importing.values_of(ROOT / file)
    return {item.header.id: item for value in values for item in leaves(value)}
