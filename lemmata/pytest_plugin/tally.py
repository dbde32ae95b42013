"""Counts the claims that a run of pytest checked."""

from __future__ import annotations

import pytest

from .signs import TABLE, shows_sign

CLAIM = "lemmata claim"
"""The keyword of every test that is a claim."""


class Tally:
    """A run that skipped every claim is not green, unless it was about other tests."""

    def __init__(self) -> None:
        self.outcomes: set[tuple[bool, bool]] = set()
        """Whether each test was a claim, and whether it ran."""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or report.skipped:
            has_run = not report.skipped or hasattr(report, "wasxfail")
            self.outcomes.add((CLAIM in report.keywords, has_run))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = session.config
        if (
            session.exitstatus
            or (True, False) not in self.outcomes
            or hasattr(config, "workerinput")
        ):
            return
        is_gate = shows_sign(config.rootpath / "pyproject.toml", *TABLE) and not (
            config.getoption("file_or_dir") or config.getoption("keyword")
        )
        if not any(has_run and (is_claim or not is_gate) for is_claim, has_run in self.outcomes):
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
            config.get_terminal_writer().line("\nlemmata: no claim was checked", red=True)
