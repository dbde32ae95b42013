"""Finds the function that a `code` directive names."""

from __future__ import annotations

import os
import sys
import zlib
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any


def load(home: str, name: str) -> Callable[..., Any]:
    """`home` is a file that ends in .py, or a module."""
    module = module_in(Path(home).resolve()) if home.endswith(".py") else import_module(home)
    function: Callable[..., Any] = reduce(getattr, name.split("."), module)  # type: ignore[assignment]
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    return function


def module_in(file: Path) -> ModuleType:
    source = file.read_bytes()
    root = file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    if str(root) not in sys.path:
        sys.path.append(str(root))  # for the modules that it imports from beside it
    if root != file.parent:
        module = import_module(".".join(file.with_suffix("").relative_to(root).parts))
        if Path(module.__file__ or "").resolve() == file:
            return module
    # Two folders may each have a functions.py, so the name comes from the path and the text.
    name = f"_lemmata_code_{zlib.crc32(os.fsencode(file) + source):x}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, file)
        assert spec is not None
        module = sys.modules[name] = module_from_spec(spec)
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
