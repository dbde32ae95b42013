"""What every result depends on: the settings, the engine's own source and its libraries."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from ..jobs import Options

ENGINE = Path(__file__).parents[2]
LIBRARIES = (
    "clarabel", "docutils", "gmpy2", "markdown_it_py", "mdit_py_plugins", "mpmath", "numpy",
    "python_flint", "scipy", "sympy", "z3_solver",
)  # fmt: skip
"""Those that reading and deciding use; SymPy and mpmath take gmpy2 if it is there."""


def context_of(options: Options) -> bytes:
    limits = (options.seconds, options.megabytes)
    said = (options.settings, limits, sys.version, sys.implementation, sorted(_installed()))
    digest = blake2b(ascii(said).encode(), digest_size=16)
    for name in sorted(_sources()):
        with open(name, "rb") as file:
            source = file.read()
        digest.update(ascii((name.removeprefix(str(ENGINE)), len(source))).encode() + source)
    return digest.digest()


def _sources() -> Iterator[str]:
    for folder, inner, names in os.walk(ENGINE):
        inner[:] = [name for name in inner if name != "__pycache__"]
        yield from (os.path.join(folder, name) for name in names if not name.startswith("."))


def _installed() -> Iterator[str]:
    """Names such as `sympy-1.14.0.dist-info`. To import `importlib.metadata` takes too long."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith("-info") and name.lower().partition("-")[0] in LIBRARIES:
                    yield name
