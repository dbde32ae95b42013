"""`lemmata audit`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core import Result, UsageError
from ..core.outcome import counts_as_checked, is_unloaded
from ..report import json_format, terminal
from ..report.formats import file_names, write_atomically, write_reports
from ..report.record import Report
from ..run import audit as running
from ..run import baseline
from ..run.config import options_from, read_config, with_arguments
from ..run.jobs import Executor, Options
from ..run.outputs import require_inside, require_replaceable
from ..run.pool import Pool, all_cores
from ..run.source import Source, relative
from ..run.sources import docstring_sources, find_sources
from .output import show


def run(arguments: Namespace) -> int:
    if not arguments.watch:
        return _audit(arguments)
    if arguments.update_baseline:
        raise UsageError("--watch with --update-baseline would accept every slip as it is made")
    from .watching import watch

    def paths() -> list[str]:
        project = read_config(Path())
        own = [os.path.join(project["root"], "pyproject.toml")] if project else []
        baselines = [arguments.baseline or project.get("baseline")]
        return [*(arguments.paths or project.get("paths", [])), *own, *filter(None, baselines)]

    watch(lambda: _audit(arguments), paths)


def _audit(arguments: Namespace) -> int:
    project = read_config(Path())
    config = with_arguments(project, vars(arguments))
    whole_project = not (arguments.paths or arguments.casebook or arguments.docstrings)
    modules = project.get("docstrings", []) if whole_project else arguments.docstrings or []
    if whole_project:
        paths, casebook = project.get("paths", []), project.get("casebook", False)
        if not (paths or casebook or modules):
            raise UsageError(
                "nothing to audit: give a path, or list `paths` under [tool.lemmata] in "
                "pyproject.toml (`lemmata init` writes an example)"
            )
    else:
        paths, casebook = arguments.paths, arguments.casebook
    with ExitStack() as stack:

        def scratch() -> str:
            from tempfile import TemporaryDirectory

            return os.path.realpath(stack.enter_context(TemporaryDirectory(prefix="lemmata-")))

        pool = stack.enter_context(closing(Pool(Options(), config.get("jobs") or all_cores())))
        if not (arguments.scheduler or casebook) and any(p[-3:] != ".py" for p in paths):
            pool.expect_documents()
        may_run = whole_project or arguments.run_code
        unpack_in = None if arguments.scheduler else scratch
        sources = find_sources(paths, casebook, may_run, unpack_in, modules)
        sources += docstring_sources(modules)
        if not whole_project and not _runs_the_projects_python(sources, config):
            config.pop("run-code", None)  # the configuration may have come with a download
        out = _out(config, arguments, sources)
        earlier = _baseline(config, out, arguments.update_baseline)
        options = options_from(config, arguments.run_code, earlier or ())
        executor: Executor = pool
        if arguments.scheduler:
            from ..run.cluster import Cluster

            executor = stack.enter_context(closing(Cluster(options, arguments.scheduler)))
        else:
            pool.configure(replace(options, cache=None if arguments.no_cache else _cache_folder()))
        with closing(terminal.Progress(sys.stderr)) as progress:
            results = running.audit(sources, executor, arguments.only, progress.update)
        if earlier is not None:
            # A baseline named with the paths is about them; the project's is about all of it.
            everything = whole_project or arguments.baseline is not None
            files = {*map(relative, paths), *(source.name for source in sources)}
            files |= {r.header.file for r in results if not r.header.file.endswith(".py")}
            scope = baseline.Scope(None if everything else files, arguments.only)
            if arguments.update_baseline:
                earlier = _update(config, results, earlier, scope)
            results = baseline.compare(results, earlier, scope, baseline.decided_by(executor))
    report = Report(options.settings.seed, results)
    try:
        write_reports(report, out, config["formats"])
    finally:
        show(terminal.render(report, terminal.wants_colour(sys.stdout)))
    if arguments.github:
        _tell_github(report)
    return running.exit_code(results)


def _runs_the_projects_python(sources: list[Source], config: dict[str, Any]) -> bool:
    modules = (Path(source.name).resolve() for source in sources if source.kind == "python")
    return "root" in config and any(file.is_relative_to(config["root"]) for file in modules)


def _out(config: dict[str, Any], arguments: Namespace, sources: list[Source]) -> Path:
    """The folder for the reports, once it is sure that nothing written will do harm."""
    out = Path(config.get("out", "audit_reports"))
    if arguments.out is None:
        require_inside(out, _anchor(config), "--out")
    if arguments.update_baseline and arguments.baseline is None and "baseline" in config:
        require_inside(Path(config["baseline"]), _anchor(config), "--baseline")
    require_replaceable(out, file_names(config["formats"]), sources)
    return out


def _cache_folder() -> str:
    if chosen := os.environ.get("LEMMATA_CACHE"):
        return os.path.abspath(chosen)
    from platformdirs import user_cache_dir

    return user_cache_dir("lemmata", appauthor=False)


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
    saved = json_format.load(file)
    return baseline.from_folder(saved.results, _anchor(config), saved.is_first_release)


def _anchor(config: dict[str, Any]) -> str:
    return str(config.get("root", "."))


def _update(
    config: dict[str, Any], results: list[Result], earlier: list[Result], scope: baseline.Scope
) -> list[Result]:
    if errors := [r for r in results if r.verdict == "error" or is_unloaded(r)]:
        first = errors[0]
        raise UsageError(f"the baseline is unchanged: {first.header.id}: {first.reason}")
    if not any(map(counts_as_checked, results)):
        raise UsageError("the baseline is unchanged: nothing was checked")
    accepted = baseline.updated(results, earlier, scope)
    file, saved = Path(config["baseline"]), baseline.to_folder(accepted, _anchor(config))
    write_atomically(file, json_format.render_baseline(saved))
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
