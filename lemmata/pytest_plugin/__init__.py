"""The pytest plugin's hooks. Until a file shows a sign of claims, nothing else is imported."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .signs import SIGNS, TABLE, shows_sign
from .tally import Tally

if TYPE_CHECKING:
    from .items import Collection

_COLLECTION = pytest.StashKey["Collection"]()
_HOLDERS = pytest.StashKey[dict[Path, None]]()
_VISITED = pytest.StashKey[set[Path]]()
_UNCHECKED = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("lemmata").addoption
    option("--lemmata-report", metavar="DIR", help="write the audit report, with @given tests")
    option("--lemmata-baseline", metavar="FILE", help="expect the findings that this file has")
    option("--lemmata-seed", type=int, metavar="N", help="the seed of every random choice")
    option("--lemmata-points", type=int, metavar="N", help="points for each cross-check of code")
    option("--lemmata-strict", action="store_true", default=None, help="fail on lost accuracy")
    option("--lemmata-docstrings", metavar="MODULE", action="append", help="check its docstrings")
    option("--lemmata-run-code", action="store_true", help="run what `code` directives name")
    parser.addini(
        "lemmata_discover",
        "also collect claims outside the paths of [tool.lemmata] (default: true)",
        type="bool",
        default=True,
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "lemmata(id): a claim; on a @given test, its id in reports")
    config.pluginmanager.register(Tally())
    if config.getoption("lemmata_report"):
        from .recording import Recorder

        config.pluginmanager.register(Recorder(config, _collection(config)))
    elif shows_sign(config.rootpath / "pyproject.toml", *TABLE):
        _collection(config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    config.stash.setdefault(_VISITED, set()).add(file_path)
    sign = SIGNS.get(file_path.suffix.lower())
    marked = bool(sign and config.getini("lemmata_discover") and shows_sign(file_path, *sign))
    if marked or _COLLECTION in config.stash:
        return _collection(config).collector(file_path, parent, marked)
    return None


def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> None:
    """A test module may get its claims from a helper, and never name lemmata."""
    first = obj[0] if type(obj) in (list, tuple) and obj else obj  # type: ignore[index]
    home = str(type(first).__module__)
    if home.startswith("lemmata.") and not home.startswith("lemmata.numerics"):
        collector.config.stash.setdefault(_HOLDERS, {})[collector.path] = None


@pytest.hookimpl(tryfirst=True)  # before -k and -m select
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    """What is configured but lies under no test path joins a run of all the tests."""
    config = session.config
    modules = config.getoption("lemmata_docstrings") or []
    is_whole_run = not config.getoption("file_or_dir")  # pytest 7.0 has no `args_source`
    if not modules and _COLLECTION in config.stash and is_whole_run:
        modules = _collection(config).project.get("docstrings", [])
    for module in dict.fromkeys(modules):
        items += session.genitems(_collection(config).docstrings(module, session))
    if config.getini("lemmata_discover") and not any("::" in name for name in config.args):
        for path in config.stash.get(_HOLDERS, {}):
            collection = _collection(config)
            if not collection.has_loaded(path) and (
                file := collection.collector(path, session, True)
            ):
                items += session.genitems(file)
    if _COLLECTION in config.stash and all(map(os.path.exists, config.args)):
        folders = [Path(os.path.abspath(name)) for name in config.args if os.path.isdir(name)]
        is_everything = is_whole_run and config.invocation_params.dir == config.rootpath
        visited = config.stash.get(_VISITED, set())
        for file in _collection(config).uncollected(folders, visited, is_everything, session):
            items += session.genitems(file)
        items += _collection(config).missing(session, is_whole_run)


@pytest.hookimpl(hookwrapper=True)  # `wrapper` would break every pytest run under pluggy 1.0
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    yield from _noting_claims(item)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, Any, None]:
    yield from _noting_claims(item)


def _noting_claims(item: pytest.Item) -> Generator[None, Any, None]:
    """A test or a fixture that only makes a claim would pass, with nothing checked."""
    inputs = sys.modules.get("lemmata.elaborate.python.inputs")
    if not (
        inputs and isinstance(item, pytest.Function) and item.config.getini("lemmata_discover")
    ):
        yield
        return
    with inputs.noting_headers() as made:
        outcome = yield
    if outcome.excinfo is None:
        own = (h for h in made if Path(h.file) == item.path or h.file.endswith("conftest.py"))
        item.stash.setdefault(_UNCHECKED, []).extend(header.id for header in own)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    if call.when == "call" and (ids := item.stash.get(_UNCHECKED, [])):
        reason = f"{ids[0]} was not checked: a claim belongs at the module's top level"
        failing = pytest.CallInfo.from_call(lambda: pytest.fail(reason, False), "call")
        call.excinfo = failing.excinfo


def _collection(config: pytest.Config) -> Collection:
    if _COLLECTION not in config.stash:
        from .items import Collection

        config.stash[_COLLECTION] = Collection(config)
    return config.stash[_COLLECTION]
