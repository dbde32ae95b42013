"""`lemmata init`, and the example that it writes."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from ..core import UsageError
from ..run.config import read_config
from ..run.source import relative
from .output import show

_CONFIGURATION = """\
[tool.lemmata]
paths = ["claims"]
run-code = true
"""

_CLAIMS = '''\
"""Ridge regression on one observation: the best weight is derived, and its code is checked."""

import sympy as sp
from ridge_code import shrink

from lemmata import crosscheck, derive

w, y = sp.symbols("w y", real=True)
penalty = sp.Symbol("penalty", positive=True)
loss = (y - w) ** 2 + penalty * w**2

best = derive("ridge-weight", sp.Derivative(loss, w))
best.step(lambda slope: slope.doit(), "differentiate the loss")
best.solve(lambda slope: sp.Eq(slope, 0), w, "the slope is zero at the minimum")
best.conclude(y / (1 + penalty))

code = crosscheck("ridge-weight/code", best.result, shrink)
'''

_CODE = '''\
def shrink(y, penalty):
    """The weight w that minimises (y - w)^2 + penalty * w^2."""
    return y / (1 + penalty)
'''

_FILES = {
    "claims/ridge_claims.py": _CLAIMS,
    "claims/ridge_code.py": _CODE,
    "pyproject.toml": _CONFIGURATION,
}


def run(arguments: Namespace) -> int:
    show(_write_starter(Path(arguments.folder)))
    return 0


def _write_starter(folder: Path) -> str:
    """Write the files that do not exist yet, and say what to do next."""
    lines = [_create(folder / name, text) for name, text in _FILES.items()]
    claims = relative(folder / "claims")
    config = read_config(folder)
    if not config:
        lines += ["", "Add this to pyproject.toml:", "", _CONFIGURATION.rstrip()]
    elif claims not in config.get("paths", []):
        lines += ["", 'Add "claims" to `paths` under [tool.lemmata] in pyproject.toml.']
    lines += [
        "",
        "Run `lemmata audit` or `pytest`. Then change a sign in claims/ and run it again.",
    ]
    return "\n".join(lines) + "\n"


def _create(path: Path, text: str) -> str:
    if os.path.lexists(path):
        return f"kept    {path}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    return f"created {path}"
