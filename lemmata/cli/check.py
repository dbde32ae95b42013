"""`lemmata check`. It is the command that people wait for, so it imports only what it uses."""

from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import closing

from ..core import Result, UsageError
from ..core.outcome import is_finding
from ..report import terminal
from ..run import audit as running
from ..run.config import options_from, with_arguments
from ..run.pool import Pool
from ..run.source import Source
from .output import show


def run(arguments: Namespace) -> int:
    assume = tuple(assumption.strip() for assumption in arguments.assume)
    source = Source("formula", arguments.formula.strip(), assume=assume)
    if not source.name:
        raise UsageError("the formula is empty")
    with closing(Pool(options_from(with_arguments({}, vars(arguments))), 1)) as pool:
        results = running.audit([source], pool)
    if not results:
        raise UsageError("there is no relation to check")
    if arguments.json:
        from ..report.json_format import render_result

        show(render_result(min(results, key=_strength)))
    else:
        colour = terminal.wants_colour(sys.stdout)
        show("\n".join(terminal.render_result(result, colour) for result in results))
    return running.exit_code(results)


def _strength(result: Result) -> tuple[bool, ...]:
    """A chain is as good as its weakest step."""
    verdict = result.verdict
    return verdict != "refuted", not is_finding(result), verdict == "given", verdict == "proved"
