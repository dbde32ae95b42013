"""The regression gate: which results are worse than the ones that the project has accepted."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from ..core import Result
from ..core.outcome import HOLDS, counts_as_checked, is_finding
from .sources import relative

_VANISHED = "restore it, or accept its removal with --update-baseline"
_REAL = re.compile(r"[^,]+\\in\\mathbb\{R\}")


@dataclass(frozen=True, slots=True)
class Scope:
    """What this audit looked at. A claim outside it has not vanished."""

    files: set[str] | None = None
    only: Sequence[str] = ()

    def covers(self, result: Result) -> bool:
        header = result.header
        if self.only and not any(f"{header.id}/".startswith(f"{name}/") for name in self.only):
            return False
        return self.files is None or header.file in self.files


def compare(results: Sequence[Result], baseline: Sequence[Result], scope: Scope) -> list[Result]:
    """The results, with known findings and regressions marked, then the claims that vanished."""
    pairs, unmatched = _match(results, baseline, scope)
    judged = [_judge(new, pairs[n]) if n in pairs else new for n, new in enumerate(results)]
    # The claims of a file that did not load are accounted for by its one finding.
    unread = {new.header.file for new in results if is_unloaded(new)}
    gone = [old for old in unmatched if scope.covers(old) and old.header.file not in unread]
    return judged + [_vanished(old) for old in gone if counts_as_checked(old) or is_finding(old)]


def judge_singly(baseline: Sequence[Result]) -> Callable[[Result], Result]:
    """`compare` for results that come one at a time, of which none can be said to have vanished."""
    alike: dict[Hashable, list[Result]] = defaultdict(list)
    for old in baseline:
        for key in {_name(old), _content(old)}:
            alike[key].append(old)
    return lambda new: compare([new], alike[_name(new)] + alike[_content(new)], Scope())[0]


def updated(results: Sequence[Result], baseline: Sequence[Result], scope: Scope) -> list[Result]:
    """The new baseline: these results, cut to what `compare` reads, and the old ones elsewhere."""
    kept = [old for old in _match(results, baseline, scope)[1] if not scope.covers(old)]
    return kept + [
        replace(
            new,
            understood=None,
            method=None,
            trusts=(),
            points=0,
            fixes=(),
            details=_tolerance(new),
        )
        for new in results
    ]


def to_folder(results: Iterable[Result], root: str) -> list[Result]:
    """A baseline's paths start at the project's root, so that it serves in any of its folders."""
    return _moved(results, lambda file: relative(file, root))


def from_folder(results: Iterable[Result], root: str) -> list[Result]:
    """A report may serve as a baseline, without the marks that its own baseline left on it."""
    present = (replace(r, details=_tolerance(r)) for r in results if r.reason != _VANISHED)
    return _moved(present, lambda file: relative(os.path.join(root, file)))


def is_unloaded(result: Result) -> bool:
    """Whether the result stands for a whole file that could not be loaded."""
    return result.header.id == result.header.file and not result.statement


def _moved(results: Iterable[Result], move: Callable[[str], str]) -> list[Result]:
    return [
        replace(r, header=replace(r.header, file=move(r.header.file))) if r.header.file else r
        for r in results
    ]


def _content(result: Result) -> Hashable:
    return (result.kind, _bare(result.statement)) if result.statement else result.header.id


def _bare(latex: str) -> str:
    return "".join(latex.split())


def _name(result: Result) -> Hashable:
    return result.header.id


def _assumptions(result: Result) -> Hashable:
    return frozenset(map(_bare, result.assumptions))


def _file(result: Result) -> Hashable:
    return result.header.file


# Content goes before the id alone: inserting a step or a display renumbers those behind it.
_MATCHES = (
    (_name, _content, _assumptions),
    (_file, _content, _assumptions),
    (_name, _content),
    (_content, _assumptions),
    (_file, _content),
    (_name,),
)


def _match(
    results: Sequence[Result], baseline: Sequence[Result], scope: Scope
) -> tuple[dict[int, Result], list[Result]]:
    """The earlier self of each result, by position, and the earlier results that are left."""
    pairs: dict[int, Result] = {}
    left = dict(enumerate(baseline))
    for keys in _MATCHES:
        candidates = defaultdict(list)
        for number, old in reversed(left.items()):
            if _name in keys or scope.covers(old):
                candidates[tuple(key(old) for key in keys)].append(number)
        for position, new in enumerate(results):
            if position not in pairs and (same := candidates[tuple(key(new) for key in keys)]):
                pairs[position] = left.pop(same.pop())
    return pairs, list(left.values())


def _judge(new: Result, old: Result) -> Result:
    if is_finding(new):
        return _marked(new, known=True) if _is_same_finding(new, old) else new
    if regression := _regression(new, old):
        return _marked(new, regression=regression)
    return new


def _is_same_finding(new: Result, old: Result) -> bool:
    """A claim that was edited and still fails has a new slip, for all we know."""
    better = new.verdict in HOLDS and old.verdict != "proved"
    return (
        is_finding(old)
        and new.verdict != "error"
        and not is_unloaded(new)
        and (new.verdict == old.verdict or better)
        and _content(new) == _content(old)
        and _definitions(new) == _definitions(old)
        and (better or _symptom(new) == _symptom(old))
    )


def _definitions(result: Result) -> set[str]:
    return {_bare(assumption) for assumption in result.assumptions if ":=" in assumption}


def _symptom(result: Result) -> Hashable:
    """What tells two failures apart where the statement cannot: code changes behind its formula."""
    if not result.statement:
        return result.reason
    if result.kind != "code" or not result.counterexample:
        return None
    error = re.match(r"\w+(Error|Exception)\b", result.counterexample.rhs)
    return (result.reason or "").partition(":")[0], error and error[0]


def _tolerance(result: Result) -> dict[str, str]:
    """The one detail that a baseline keeps: a tolerance that the author has set."""
    tolerance = str(result.details.get("tolerance", ""))
    return {"tolerance": tolerance} if "tol " in tolerance else {}


def _regression(new: Result, old: Result) -> str | None:
    if not counts_as_checked(old):
        if is_finding(old) and not counts_as_checked(new):
            return "it was a finding in the baseline, and is no longer checked"
        return None
    if not counts_as_checked(new):
        return f"it was {old.verdict} in the baseline, and is no longer checked"
    if is_finding(old):
        return None  # repaired, perhaps with the assumption that it lacked
    if old.verdict in HOLDS and new.verdict not in ("proved", old.verdict):
        return f"it was {old.verdict} in the baseline"
    if _tolerance(new) not in ({}, _tolerance(old)):
        return f"its tolerance is not that of the baseline: {new.details['tolerance']}"
    before = set(map(_bare, old.assumptions))
    added = [assumption for assumption in new.assumptions if _bare(assumption) not in before]
    if _content(new) != _content(old):  # a new symbol is real by default, which narrows nothing
        added = [assumption for assumption in added if not _REAL.fullmatch(_bare(assumption))]
    if new.verdict in HOLDS and added:
        return f"it assumes more than in the baseline: {', '.join(added)}"
    return None


def _marked(result: Result, **details: object) -> Result:
    return replace(result, details={**details, **result.details})


def _vanished(old: Result) -> Result:
    regression = f"it was {old.verdict} in the baseline, and has vanished"
    return Result(
        old.header,
        "open",
        old.kind,
        old.statement,
        reason=_VANISHED,
        details={"regression": regression},
    )
