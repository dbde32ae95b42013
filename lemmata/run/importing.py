"""Imports the user's Python, and notices every claim that its top level makes.

A claim is a plain value. One that is never bound to a name, or whose name is bound again in a
loop, would go unchecked without a word, so the project's modules are compiled with each top-level
value passed through `_Keeper`.
"""

from __future__ import annotations

import ast
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..core import Claim, Header, Result
from ..elaborate.python.inputs import noting_headers
from .sources import casebook_folders
from .unmade import drained, is_lazy, unmade_claims

_KEEPER = "__lemmata_keep__"
_LOST = "it was made but kept nowhere, so it was not checked: bind it at the module's top level"
_SKIPPED_LATE = "it skips itself after making claims, which drops them: put the skip above them"
_ENGINE = Path(__file__).resolve().parent.parent
_MAY_HOLD_CLAIMS = ast.Call | ast.List | ast.Tuple | ast.ListComp | ast.GeneratorExp | ast.IfExp
_makers: dict[int, tuple[Any, str]] = {}


def values_of(path: Path) -> list[Any]:
    """The claims, checks and groups at the top level of a module, each once."""
    file = path.resolve()
    root, name = _root_and_name(file)
    _project.enter(root, file)
    spec = _spec(name)
    module = None
    if spec and spec.origin and Path(spec.origin).resolve() == file:
        module = import_module(name)
    if module is None or _KEEPER not in vars(module):
        module = _execute(file)
    keeper: _Keeper = vars(module)[_KEEPER]
    return list(keeper.values.values())


def maker(value: object) -> str | None:
    """The file of the module that first held the value, as opposed to those that import it."""
    return _makers[id(value)][1] if id(value) in _makers else None


def is_group(value: object) -> bool:
    # `isinstance(value, Group)` would also take every mapping, series and data frame.
    return (
        callable(getattr(type(value), "items", None))
        and not hasattr(type(value), "__getitem__")
        and not hasattr(type(value), "keys")
    )


def _is_check(value: object) -> bool:
    return callable(getattr(type(value), "run", None)) and isinstance(
        getattr(value, "header", None), Header
    )


def _claims_in(value: object, seen: set[int]) -> Iterator[Any]:
    if isinstance(value, list | tuple | dict):
        if id(value) not in seen:
            seen.add(id(value))
            for member in value.values() if isinstance(value, dict) else value:
                if not isinstance(member, int | float | str):
                    yield from _claims_in(member, seen)
    elif isinstance(value, Claim | Result) or _is_check(value) or is_group(value) or is_lazy(value):
        yield value


class _Keeper:
    def __init__(self, file: str) -> None:
        self.file = file
        self.values: dict[int, Any] = {}
        self.iterators: list[Iterator[Any]] = []
        """Those that make claims. They are run out once the module is done with them."""

    def __call__(self, value: Any) -> Any:
        for found in _claims_in(value, set()):
            if isinstance(found, Iterator):
                self.iterators.append(found)
                continue
            self.values.setdefault(id(found), found)
            _makers.setdefault(id(found), (found, self.file))
        return value


class _KeepValues(ast.NodeTransformer):
    """Visits the statements that run at a module's top level, in loops and branches too."""

    def visit_Expr(self, node: ast.Expr | ast.Assign | ast.AnnAssign) -> ast.stmt:
        if isinstance(node.value, ast.Attribute):  # derive(...).step(...).result
            node.value.value = _kept(node.value.value)
        elif isinstance(node.value, _MAY_HOLD_CLAIMS):
            node.value = _kept(node.value)
        return node

    visit_Assign = visit_AnnAssign = visit_Expr

    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.stmt]:
        name = ast.copy_location(ast.Name(node.name, ast.Load()), node)
        return [node, ast.copy_location(ast.Expr(_kept(name)), node)]

    def visit_ClassDef(self, node: ast.ClassDef | ast.AsyncFunctionDef) -> ast.stmt:
        return node

    visit_AsyncFunctionDef = visit_ClassDef


def _kept(value: ast.expr) -> ast.expr:
    keeper = ast.copy_location(ast.Name(_KEEPER, ast.Load()), value)
    return ast.copy_location(ast.Call(keeper, [value], []), value)


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self.get_data(self.path), self.path)
        return compile(_KeepValues().visit(tree), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        keeper = vars(module)[_KEEPER] = _Keeper(os.path.realpath(self.path))
        with noting_headers() as made:
            try:
                super().exec_module(module)
            except BaseException as error:
                if type(error).__name__ == "Skipped" and any(h.file == self.path for h in made):
                    raise RuntimeError(_SKIPPED_LATE) from error
                raise
            keeper([value for name, value in vars(module).items() if not name.startswith("__")])
            while keeper.iterators:
                keeper(drained(keeper.iterators.pop(0), self.path))
        lost = _lost(made, keeper.values.values(), self.path)
        lost = [replace(h, file=self.path) if h.file[0] == "<" else h for h in lost]  # by `exec`
        keeper([Result(header, "error", reason=_LOST) for header in lost])
        keeper(list(unmade_claims(self.get_data(self.path), module, made)))


def _lost(made: list[Header], values: Collection[Any], file: str) -> Iterable[Header]:
    """Those whose id nothing kept has, or only what another call in this file made.

    A helper may well make a claim only to build another from it, under the same id.
    """
    ids = Counter(name for value in values for name in _ids(value))
    times = Counter(made)
    checks = {value.header for value in values if not is_group(value)}
    taken = {h.id for h in made if h.file == file and h in checks}
    own = (h for h in reversed(made) if h.file == file or not h.file.startswith(str(_ENGINE)))
    return {
        h.id: h
        for h in own
        if ids[h.id] < times[h] or (h.file == file and h not in checks and h.id in taken)
    }.values()


def _ids(value: Any) -> Iterator[str]:
    """Those of a check or of a group's members, with what they are steps of."""
    if is_group(value):
        for member in value.items():
            yield from _ids(member)
        yield from islice(_ids(next(iter(value.items()), None)), 2)  # the group was made too
    elif isinstance(getattr(value, "header", None), Header):
        yield from (value.header.id, value.header.id.rpartition("/")[0])


class _Project:
    """The import system as one source sees it, whatever this worker loaded before.

    Two folders may each have a `helpers.py`, so the modules of a folder are put aside while
    another folder's are in use.
    """

    def __init__(self) -> None:
        self.folders: list[Path] = []
        self.file: Path | None = None
        self.path: list[str] | None = None
        self.aside: dict[Path, dict[str, ModuleType]] = {}
        self.homes: dict[str, Path] = {}

    def enter(self, root: Path | None, file: Path) -> None:
        self.file = file
        if self.path is None:
            self.path = list(sys.path)
            sys.meta_path.insert(0, self)
        folders = list(dict.fromkeys([root or Path.cwd(), Path.cwd()]))
        if folders == self.folders:
            return
        self.folders = folders
        # After the standard library, so that a user's `statistics.py` breaks no library.
        standard = [entry for entry in self.path if _is_standard(entry)]
        sys.path[:] = dict.fromkeys([*standard, *map(str, folders), *self.path])
        for top, home in list(self.homes.items()):
            if home != self._home(top):
                names = [name for name in sys.modules if name.partition(".")[0] == top]
                self.aside.setdefault(home, {}).update({n: sys.modules.pop(n) for n in names})
                del self.homes[top]
        for folder in folders:
            modules = self.aside.get(folder, {})
            for name in [n for n in modules if self._home(n.partition(".")[0]) == folder]:
                sys.modules[name] = modules.pop(name)
                self.homes[name.partition(".")[0]] = folder

    def _home(self, top: str) -> Path | None:
        for folder in self.folders:
            if (folder / f"{top}.py").is_file() or (folder / top).is_dir():
                return folder
        return None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec is None:
            return None
        if path is None and (home := self._home(name)):
            places = spec.submodule_search_locations or [spec.origin or ""]
            if any(Path(place).parent == home for place in places):
                self.homes[name] = home
        if isinstance(spec.loader, SourceFileLoader) and self._owns(spec.loader.path):
            spec.loader = _Loader(name, spec.loader.path)
        return spec

    def _owns(self, origin: str) -> bool:
        if "site-packages" in origin and "lemmata" not in origin and origin != str(self.file):
            return False
        file = Path(origin).resolve()
        if file == self.file or any(map(file.is_relative_to, casebook_folders().values())):
            return True
        if file.is_relative_to(_ENGINE) or "site-packages" in origin or _is_standard(origin):
            return False
        return any(map(file.is_relative_to, self.folders))


_project = _Project()


def _is_standard(path: str) -> bool:
    return path.startswith(os.path.dirname(os.__file__)) and "site-packages" not in path


def enter(path: Path) -> None:
    """Make the source's own modules the ones that an `import` inside a function finds."""
    file = path.resolve()
    if file != _project.file:
        _project.enter(_root_and_name(file)[0], file)


def _root_and_name(file: Path) -> tuple[Path | None, str]:
    stem = file.parent if file.stem == "__init__" else file.with_suffix("")
    for package, folder in casebook_folders().items():
        if file.is_relative_to(folder):
            return None, ".".join([package, *stem.relative_to(folder).parts])
    root = file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    return root, ".".join(stem.relative_to(root).parts)


def _spec(name: str) -> ModuleSpec | None:
    try:
        return find_spec(name)
    except (ModuleNotFoundError, ValueError) as error:
        if isinstance(error, ValueError) or name.startswith(error.name or name):
            return None
        raise


def _execute(file: Path) -> ModuleType:
    """Run a file whose name another module has taken."""
    name = f"_lemmata_{file.stem.replace('.', '_')}_{len(sys.modules)}"
    loader = _Loader(name, str(file))
    spec = spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module
