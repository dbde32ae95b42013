"""`[tool.lemmata]` in pyproject.toml, and the options that override it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..core import Result, Settings, UsageError
from .jobs import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Options
from .source import relative

_KEYS: dict[str, tuple[type, ...]] = {
    "paths": (list,),
    "docstrings": (list,),
    "casebook": (bool,),
    "out": (str,),
    "baseline": (str,),
    "formats": (list,),
    "run-code": (bool,),
    "seed": (int,),
    "points": (int,),
    "strict": (bool,),
    "effort": (int,),
    "jobs": (int,),
    "time-limit": (int, float),
    "memory-limit": (int,),
}
_WANTED = {list: "a list of strings", bool: "true or false", str: "a string", int: "an integer"}
_POSITIVE = ("points", "effort", "jobs", "time-limit", "memory-limit")


def read_config(start: Path) -> dict[str, Any]:
    """The table of the nearest pyproject.toml. Paths become relative to the working folder."""
    start = start.resolve()
    candidates = (folder / "pyproject.toml" for folder in (start, *start.parents))
    file = next(filter(os.path.isfile, candidates), None)
    if file is None:
        return {}
    import tomllib

    name = relative(file)
    try:
        table = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}).get("lemmata", {})
        config = {key.replace("_", "-"): value for key, value in table.items()}
    except (OSError, ValueError, AttributeError) as error:
        raise UsageError(f"cannot read {name}: {error}") from error
    for key, value in config.items():
        if problem := _problem(key, value):
            raise UsageError(f"{name}: [tool.lemmata] {problem}")
    if config:
        config.setdefault("out", "audit_reports")
        config["root"] = str(file.parent)
    for key in config.keys() & {"out", "baseline"}:
        config[key] = relative(file.parent / config[key])
    if "paths" in config:
        config["paths"] = [_anchored(path, file.parent) for path in config["paths"]]
    for k, module in enumerate(config.get("docstrings", [])):
        if module.endswith(".py"):
            config["docstrings"][k] = _anchored(module, file.parent)
    return config


def _anchored(path: str, root: Path) -> str:
    """What is not there is left as it is: it may be a module's name."""
    return relative(root / path) if (root / path).exists() else path


def _problem(key: str, value: Any) -> str | None:
    if key not in _KEYS:
        return f"has no key {key!r}; its keys are {', '.join(_KEYS)}"
    if type(value) not in _KEYS[key] or (
        isinstance(value, list) and not all(isinstance(item, str) for item in value)
    ):
        return f"{key} must be {_WANTED[_KEYS[key][0]]}, not {value!r}"
    if key in _POSITIVE and not value > 0:
        return f"{key} must be positive, not {value}"
    if key == "seed" and value < 0:
        return f"seed must not be negative, but is {value}"
    return None


def with_arguments(config: Mapping[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The configuration, with the values that the command line gives instead."""
    named = {name.replace("_", "-"): value for name, value in arguments.items()}
    given = {key: named[key] for key in _KEYS if named.get(key) is not None}
    for key, value in given.items():
        if problem := _problem(key, value):
            raise UsageError(f"--{problem}")
    given.pop("run-code", None)  # the flag and the key differ in reach: see `options_from`
    formats = [*config.get("formats", []), *given.get("formats", [])]
    return {**config, **given, "formats": formats}


def options_from(
    config: Mapping[str, Any], run_code: bool = False, baseline: Iterable[Result] = ()
) -> Options:
    """A project's `run-code` speaks for its own documents, never for one from elsewhere."""
    trusted = "" if run_code else config["root"] if config.get("run-code") else None
    replay = {r.header.id: r.counterexample.at for r in baseline if r.counterexample}
    return Options(
        Settings(
            config.get("seed", 0),
            config.get("points"),
            config.get("effort", 1),
            replay,
            config.get("strict", False),
        ),
        trusted,
        config.get("time-limit", DEFAULT_SECONDS),
        config.get("memory-limit", DEFAULT_MEGABYTES),
    )
