"""`--lemmata-report`: the results of claims and of the user's own `@given` tests, in one report."""

from __future__ import annotations

import base64
import pickle
from collections.abc import Generator
from dataclasses import replace
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any

import pytest

from ..core import Counterexample, Expected, Header, Result, UsageError
from ..crosschecks.authored import describe_error, show, words
from ..crosschecks.properties import could_not_run
from ..kernel import conclude
from ..kernel.evidence import Oracle
from ..report.formats import file_names, write_reports
from ..report.record import Report
from ..run.outputs import require_replaceable
from ..run.source import relative
from .items import ClaimItem, Collection

_METHOD = "Hypothesis property"
_TRIALS = pytest.StashKey["_Trials"]()


class Recorder:
    def __init__(self, config: pytest.Config, collection: Collection) -> None:
        self._collection = collection
        self._folder = config.invocation_params.dir / config.getoption("lemmata_report")
        self._results: dict[str, list[Result]] = {}
        self._message = "lemmata: no claim or @given test ran, so no report was written"

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        handle = getattr(getattr(item, "obj", None), "hypothesis", None)
        if not isinstance(item, pytest.Function) or not hasattr(handle, "inner_test"):
            yield
            return
        assert handle is not None
        test = handle.inner_test
        trials = item.stash[_TRIALS] = _Trials({"self", *item.fixturenames})
        handle.inner_test = test if iscoroutinefunction(test) else trials.watching(test)
        yield
        handle.inner_test = test

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        results = item.results if isinstance(item, ClaimItem) else []
        if call.when == "call" and isinstance(item, pytest.Function) and _TRIALS in item.stash:
            error = call.excinfo.value if call.excinfo else None
            if not isinstance(error, pytest.skip.Exception):
                results = [_given_result(item, report, error, self._collection.options.folder)]
        if call.when == "call" and results:
            # As text, because xdist and other plugins serialise a report's attributes.
            vars(report)["lemmata"] = base64.b64encode(pickle.dumps(results)).decode()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if "lemmata" in vars(report):
            self._results[report.nodeid] = pickle.loads(base64.b64decode(vars(report)["lemmata"]))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if hasattr(session.config, "workerinput") or not self._results:
            return
        if exitstatus == pytest.ExitCode.INTERRUPTED:
            self._message = "lemmata: interrupted, so no report was written"
            return
        results = [result for _, results in sorted(self._results.items()) for result in results]
        results.sort(key=lambda r: (r.header.file, r.header.cell or 0, r.header.line))
        report = Report(self._collection.options.settings.seed, results)
        try:
            formats = self._collection.project["formats"]
            require_replaceable(self._folder, file_names(formats), ())
            write_reports(report, self._folder, formats)
            self._message = f"lemmata: wrote the report to {relative(self._folder)}"
        except UsageError as error:
            self._message = f"lemmata: {error}"
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_line(self._message)


class _Trials:
    """The calls that Hypothesis makes to the body of a test."""

    def __init__(self, fixtures: set[str]) -> None:
        self.fixtures = fixtures
        self.passed = 0
        self.failure: tuple[BaseException, dict[str, str]] | None = None

    def watching(self, test: Any) -> Any:
        @wraps(test)
        def watched(*args: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            try:
                answer = test(*args, **keywords)
            except (Exception, pytest.fail.Exception) as error:
                if not type(error).__module__.startswith("hypothesis"):
                    drawn = {k: show(v) for k, v in keywords.items() if k not in self.fixtures}
                    self.failure = error, drawn
                raise
            self.passed += 1
            return answer

        return watched


def _given_result(
    item: pytest.Function, report: pytest.TestReport, error: BaseException | None, folder: str
) -> Result:
    from hypothesis.errors import Flaky

    marker = item.get_closest_marker("lemmata")
    name = item.nodeid
    if marker and marker.args:
        name = f"{marker.args[0]}{item.name.removeprefix(item.originalname)}"
    expected: Expected = "refuted" if hasattr(report, "wasxfail") else "holds"
    path, line, _ = item.reportinfo()
    header = Header(name, relative(str(path), folder), (line or 0) + 1, expected)
    trials = item.stash[_TRIALS]
    raised = error.exceptions if isinstance(error, BaseExceptionGroup) else (error,)
    if error is None and trials.passed:
        result = Result(header, "tested", method=_METHOD, trusts=("python",))
    elif error and could_not_run(error):
        result = Result(header, "error", method=_METHOD, reason=describe_error(error))
    elif trials.failure and trials.failure[0] in raised and not isinstance(error, Flaky):
        what = describe_error(trials.failure[0])
        example = Counterexample(trials.failure[1], what, "the property holds")
        result = conclude(header, Oracle("python", _METHOD, example))
    else:
        reason = describe_error(error) if error else "no input was seen to be tested"
        result = Result(header, "open", method=_METHOD, reason=reason)
    summary = (item.obj.__doc__ or item.originalname.removeprefix("test_")).strip()
    statement = words(summary.split("\n\n")[0])
    return replace(result, kind="code", statement=statement, points=trials.passed)
