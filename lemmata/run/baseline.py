"""The regression gate: pairs each result with the one that the project has accepted."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..core import Result
from ..core.outcome import HOLDS, counts_as_checked, is_finding, is_unloaded
from ..core.records import record
from .audit import audit
from .jobs import Executor
from .regressions import FIRST_RELEASE, Follows, bare, judge, recorded
from .source import Source, relative

Steps = Callable[[str], Sequence[Result]]
"""The results of the chain with this id."""
_VANISHED = "restore it, or accept its removal with --update-baseline"


@record
class Scope:
    """What this audit looked at. A claim outside it has not vanished."""

    files: set[str] | None = None
    """Files and folders."""
    only: Sequence[str] = ()

    def covers(self, result: Result) -> bool:
        header = result.header
        if self.only and not any(f"{header.id}/".startswith(f"{name}/") for name in self.only):
            return False
        if self.files is None or header.file in self.files:
            return True
        return any(folder.as_posix() in self.files for folder in _folders(header.file))


def _folders(file: str) -> Iterable[Path]:
    return (Path(relative(folder)) for folder in Path(os.path.abspath(file)).parents)


def decided_by(executor: Executor) -> Follows:
    """One assumption follows from others if it holds as a claim under them."""

    @cache
    def follows(condition: str, given: tuple[str, ...]) -> bool:
        results = audit([Source("formula", condition, assume=given)], executor)
        return bool(results) and all(r.verdict in HOLDS and not r.domain_gap for r in results)

    return follows


def compare(
    results: Sequence[Result],
    baseline: Sequence[Result],
    scope: Scope,
    follows: Follows = lambda condition, given: False,
) -> list[Result]:
    """The results, with known findings and regressions marked, then the claims that vanished."""
    pairs, unmatched = _match(results, baseline, scope)
    chains: dict[str, list[Result]] = defaultdict(list)
    for new in results:
        chains[_chain(new)].append(new)
    judged = [
        judge(new, old, follows, _is_subdivided(old, chains[_chain(old)]))
        if (old := pairs.get(position))
        else new
        for position, new in enumerate(results)
    ]
    # The claims of a file that did not load are accounted for by its one finding.
    unread = {new.header.file for new in results if is_unloaded(new)}
    return judged + [
        _vanished(old)
        for old in unmatched
        if scope.covers(old)
        and old.header.file not in unread
        and (counts_as_checked(old) or is_finding(old))
        and not _is_subdivided(old, chains[_chain(old)])
    ]


def judge_singly(baseline: Sequence[Result], follows: Follows) -> Callable[[Result, Steps], Result]:
    """`compare` for results that come one at a time, of which none can be said to have vanished."""
    alike: dict[Hashable, list[Result]] = defaultdict(list)
    for old in baseline:
        for key in {_name(old), _content(old)}:
            alike[key].append(old)

    def judged(new: Result, steps: Steps) -> Result:
        pairs, _ = _match([new], alike[_name(new)] + alike[_content(new)], Scope())
        if not pairs:
            return new
        if _content(old := pairs[0]) == _content(new) or _chain(new) == new.header.id:
            return judge(new, old, follows)
        # Only the whole chain shows whether a step was split, renumbered or replaced.
        chain = steps(_chain(new))
        earlier = [old for old in baseline if _chain(old) == _chain(new)]
        judged = compare(chain, earlier, Scope(), follows)
        return next(result for result in judged if result.header.id == new.header.id)

    return judged


def lacks_an_id(baseline: Sequence[Result], ids: set[str]) -> bool:
    """Whether a claim may have vanished, as far as can be told without checking any."""
    checked = (old for old in baseline if counts_as_checked(old) or is_finding(old))
    return any(ids.isdisjoint((old.header.id, _chain(old))) for old in checked)


def has_vanished(result: Result) -> bool:
    return result.reason == _VANISHED


def updated(results: Sequence[Result], baseline: Sequence[Result], scope: Scope) -> list[Result]:
    """The new baseline: these results and the old ones elsewhere, file by file."""
    kept = [old for old in _match(results, baseline, scope)[1] if not scope.covers(old)]
    return sorted([*kept, *map(recorded, results)], key=lambda result: result.header.file)


def to_folder(results: Iterable[Result], root: str) -> list[Result]:
    """A baseline's paths start at the project's root, so that it serves in any of its folders."""
    return _moved(results, lambda file: relative(file, root))


def from_folder(results: Iterable[Result], root: str, is_first_release: bool) -> list[Result]:
    """A report may serve as a baseline, without the marks that its own baseline left on it."""
    mark = {FIRST_RELEASE: True} if is_first_release else {}
    present = (replace(r, details=r.details | mark) for r in results if not has_vanished(r))
    return _moved(map(recorded, present), lambda file: relative(os.path.join(root, file)))


def _moved(results: Iterable[Result], move: Callable[[str], str]) -> list[Result]:
    return [
        replace(r, header=replace(r.header, file=move(r.header.file))) if r.header.file else r
        for r in results
    ]


def _content(result: Result) -> Hashable:
    return (result.kind, bare(result.statement)) if result.statement else result.header.id


def _name(result: Result) -> Hashable:
    return result.header.id


def _assumptions(result: Result) -> Hashable:
    return frozenset(map(bare, result.assumptions))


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


def _chain(result: Result) -> str:
    """The id, without the number of a step."""
    chain, _, number = result.header.id.rpartition("/")
    return chain if number.isdigit() else result.header.id


def _is_subdivided(old: Result, chain: Sequence[Result]) -> bool:
    """Whether the equation `a = c` is now several steps that hold: `a = b`, `b = c`."""
    if old.verdict not in HOLDS or len(chain) < 2:
        return False
    known, held = set(map(bare, old.assumptions)), ("proved", old.verdict)
    steps = [
        bare(step.statement)
        for step in chain
        if step.verdict in held and known >= set(map(bare, {*step.assumptions} - {*step.inferred}))
    ]
    text = bare(old.statement)
    for left, right in ((text[:k], text[k + 1 :]) for k, sign in enumerate(text) if sign == "="):
        reached = {left}
        for step in steps:
            reached |= {step[len(side) + 1 :] for side in reached if step.startswith(f"{side}=")}
        if right in reached:
            return text not in steps  # or it is still there, and another claim has its id
    return False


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
