"""The command line. Parsing imports nothing heavy; each command has a module of its name."""

from __future__ import annotations

import argparse
import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

_INTERRUPTED = 130
_EXIT_CODES = (
    "exit status: 0 if every result is as expected, 1 on a finding, "
    "2 on a wrong call or if nothing was checked"
)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:
        return _run(list(argv))
    # The process is ours. It makes next to no cycles, and need not look for any as it exits.
    gc.set_threshold(200_000)
    status = _run(sys.argv[1:])
    gc.freeze()
    return status


def _run(words: list[str]) -> int:
    arguments = _parse(words)
    from ..core import UsageError
    from .output import describe

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status: int = import_module(f".{arguments.command}", __name__).run(arguments)
        return status
    except UsageError as error:
        print(describe(error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("lemmata: interrupted", file=sys.stderr)
        return _INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _parse(words: list[str]) -> argparse.Namespace:
    if words[:1] == ["check"]:
        # A formula may start with a minus sign. With a space in it, argparse takes it as a value.
        words = [f" {w}" if w[:1] == "-" and w[:2] != "--" and w != "-h" else w for w in words]
    parser = _parser(_report_options() if "audit" in words else {})
    arguments, rest = parser.parse_known_args(words)
    if arguments.command == "audit" and not any(word.startswith("-") for word in rest):
        arguments.paths += rest  # paths that follow an option
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"lemmata {version('lemmata')}")
        parser.exit()


def _report_options() -> dict[str, str]:
    from ..report.formats import FORMATS

    optional = {name: entry for name, entry in FORMATS.items() if not entry.always}
    return {name: f"also write {e.file_name} ({e.description})" for name, e in optional.items()}


def _parser(report_options: dict[str, str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lemmata",
        description="Audit mathematical derivations and the code that implements them.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, epilog=_EXIT_CODES, allow_abbrev=False
        )

    audit = command("audit", "check the claims in files and folders, and write a report")
    option = audit.add_argument
    option("paths", nargs="*", metavar="PATH", help="a file, folder, archive or module")
    option("--out", metavar="DIR", help="where the reports go (default: audit_reports)")
    option("--only", metavar="ID", action="append", default=[], help="check just this claim")
    option("--docstrings", metavar="MODULE", action="append", help="check its docstrings' formulas")
    option("--casebook", action="store_true", help="audit the installed casebook")
    option("--run-code", action="store_true", help="run a folder's Python and `code` directives")
    option("--watch", action="store_true", help="audit again whenever a file changes")
    option("--no-cache", action="store_true", help="neither use nor keep earlier results")
    option("--points", type=int, metavar="N", help="points for each cross-check of code")
    option("--strict", action="store_true", default=None, help="fail code that loses accuracy")
    option("--baseline", metavar="FILE", help="fail only on what got worse than in this file")
    option("--update-baseline", action="store_true", help="accept these results as the baseline")
    option("--jobs", "-j", type=int, metavar="N", help="worker processes (default: all cores)")
    option("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    for name, text in report_options.items():
        option(f"--{name}", dest="formats", action="append_const", const=name, help=text)
    option("--github", action="store_true", help="print GitHub annotations; add a step summary")

    check = command("check", "check one formula")
    option = check.add_argument
    option("formula", metavar="LATEX", help="a relation, or a chain of them")
    option("--assume", metavar="LATEX", action="append", default=[], help="such as 'x > 0'")
    option("--json", action="store_true", help="print the result as in report.json")

    for option in (audit.add_argument, check.add_argument):
        option("--seed", type=int, metavar="N", help="of every random choice (default: 0)")
        option("--effort", type=int, metavar="N", help="2 adds the slow provers (default: 1)")
        option("--time-limit", type=float, metavar="SECONDS", help="CPU time a claim (default: 60)")
        option("--memory-limit", type=int, metavar="MB", help="for one worker (default: 4096)")

    init = command("init", "write a small working example; never overwrites a file")
    init.add_argument("folder", nargs="?", default=".", metavar="DIR")
    return parser
