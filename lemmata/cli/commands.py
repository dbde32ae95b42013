"""What each command does."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core import Result, UsageError
from ..core.outcome import counts_as_checked, is_finding
from ..report import json_format, terminal
from ..report.formats import FORMATS, write_atomically, write_reports
from ..report.record import Report
from ..run import audit as running
from ..run import baseline
from ..run.config import options_from, read_config, with_arguments
from ..run.jobs import Executor, Options
from ..run.pool import Pool, all_cores
from ..run.sources import Source, find_sources
from .output import show


def audit(arguments: Namespace) -> int:
    project = read_config(Path())
    config = with_arguments(project, vars(arguments))
    whole_project = not arguments.paths and not arguments.casebook
    if whole_project:
        paths, casebook = project.get("paths", []), project.get("casebook", False)
        if not paths and not casebook:
            raise UsageError(
                "nothing to audit: give a path, or list `paths` under [tool.lemmata] in "
                "pyproject.toml (`lemmata init` writes an example)"
            )
    else:
        paths, casebook = arguments.paths, arguments.casebook
    sources = find_sources(paths, casebook)
    out, formats = Path(config.get("out", "audit_reports")), config.get("formats", [])
    if unknown := [name for name in formats if name not in FORMATS]:
        raise UsageError(f"there is no format {unknown[0]!r}; there are {', '.join(FORMATS)}")
    earlier = _baseline(config, out, arguments.update_baseline)
    options = options_from(config, arguments.run_code, earlier or ())
    with (
        closing(_executor(options, config, arguments.scheduler)) as executor,
        closing(terminal.Progress(sys.stderr)) as progress,
    ):
        results = running.audit(sources, executor, arguments.only, progress.update)
    if earlier is not None:
        # A baseline named with the paths is about those paths; the project's is about all of it.
        everything = whole_project or arguments.baseline is not None
        scope = baseline.Scope(None if everything else {s.name for s in sources}, arguments.only)
        if arguments.update_baseline:
            earlier = _update(Path(config["baseline"]), results, earlier, scope, options)
        results = baseline.compare(results, earlier, scope)
    report = Report(options.settings.seed, results)
    try:
        write_reports(report, out, formats)
    finally:
        show(terminal.render(report, terminal.wants_colour(sys.stdout)))
    if arguments.github:
        _tell_github(report)
    return running.exit_code(results)


def _executor(options: Options, config: dict[str, Any], scheduler: str | None) -> Executor:
    if scheduler is None:
        return Pool(options, config.get("jobs") or all_cores())
    from ..run.cluster import Cluster

    return Cluster(options, scheduler)


def _baseline(config: dict[str, Any], out: Path, update: bool) -> list[Result] | None:
    if "baseline" not in config:
        if update:
            raise UsageError("--update-baseline needs a file: add --baseline FILE")
        return None
    file = Path(config["baseline"])
    if file.resolve() == (out / "report.json").resolve():
        raise UsageError(f"{file} cannot be the baseline: every audit replaces it. Copy it first")
    if not os.path.exists(file):
        if update:
            return []
        raise UsageError(f"the baseline {file} does not exist; --update-baseline creates it")
    return baseline.from_folder(json_format.load(file).results, _anchor(config))


def _anchor(config: dict[str, Any]) -> str:
    return str(config.get("root", "."))


def _update(
    file: Path,
    results: list[Result],
    earlier: list[Result],
    scope: baseline.Scope,
    options: Options,
) -> list[Result]:
    if errors := [r for r in results if r.verdict == "error" or baseline.is_unloaded(r)]:
        first = errors[0]
        raise UsageError(f"the baseline is unchanged: {first.header.id}: {first.reason}")
    if not any(map(counts_as_checked, results)):
        raise UsageError("the baseline is unchanged: nothing was checked")
    accepted = baseline.updated(results, earlier, scope)
    saved = baseline.to_folder(accepted, _anchor(read_config(Path())))
    write_atomically(file, json_format.render(Report(options.settings.seed, saved)))
    show(f"wrote the baseline {file}\n")
    return accepted


def _tell_github(report: Report) -> None:
    from ..report.github import annotations
    from ..report.markdown import render_summary

    show(annotations(report))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(summary, "a", encoding="utf-8") as file:
                file.write(render_summary(report))
        except OSError as error:
            raise UsageError(f"cannot write {summary}: {error.strerror}") from error


def check(arguments: Namespace) -> int:
    assume = tuple(assumption.strip() for assumption in arguments.assume)
    source = Source("formula", arguments.formula.strip(), assume=assume)
    if not source.name:
        raise UsageError("the formula is empty")
    with closing(Pool(options_from(with_arguments({}, vars(arguments))), 1)) as pool:
        results = running.audit([source], pool)
    if not results:
        raise UsageError("there is no relation to check")
    if arguments.json:
        show(json_format.render_result(min(results, key=_strength)))
    else:
        colour = terminal.wants_colour(sys.stdout)
        show("\n".join(terminal.render_result(result, colour) for result in results))
    return running.exit_code(results)


def _strength(result: Result) -> tuple[bool, ...]:
    """A chain is as good as its weakest step."""
    verdict = result.verdict
    return verdict != "refuted", not is_finding(result), verdict == "given", verdict == "proved"


def init(arguments: Namespace) -> int:
    from .starter import write_starter

    show(write_starter(Path(arguments.folder)))
    return 0
