"""The claims and checks of one source. Runs in a worker."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..core import Check, Claim, Header, Result, Settings
from ..core.records import record
from .jobs import AWAITS, Options, Task
from .source import Source, relative

Item = Claim | Check | Result


@record
class Loaded:
    source: Source
    items: Sequence[Item]
    makers: Sequence[str]
    digest: str

    def tasks(self, settings: Settings) -> list[Task]:
        tasks = []
        for index, (item, maker) in enumerate(zip(self.items, self.makers, strict=True)):
            fields: dict[str, Any] = {"maker": maker, "digest": self.digest}
            if isinstance(item, Result):
                if AWAITS in item.details:
                    fields["awaits"] = (os.path.realpath(item.header.file), *item.details[AWAITS])
                    item = replace(item, details={})
                fields |= {"kind": item.kind, "ready": placed(item)}
            elif not isinstance(item, Claim):
                parts = item.parts(settings) if hasattr(item, "run_part") else 1  # type: ignore[attr-defined]
                fields |= {"kind": getattr(item, "kind", "code"), "parts": parts}
            elif self.source.kind == "python":
                fields["claim"] = _pickled(item)
            tasks.append(Task(self.source, index, placed_header(item.header), **fields))
        if tasks and self.source.kind == "python":
            from ..elaborate.python.inputs import reached_sites

            real = cache(os.path.realpath)
            reached = frozenset(
                (real(file), line, column) for file, line, column in reached_sites()
            )
            own = (k for k, maker in enumerate(self.makers) if maker == self.source.name)
            first = next(own, 0)  # one that another module made may be dropped here
            tasks[first] = replace(tasks[first], reached=reached)
        return tasks


def load(source: Source, options: Options) -> Loaded:
    items: Sequence[Item]
    if source.kind in ("formula", "docstrings"):
        items = _formula(source) if source.kind == "formula" else _docstrings(source)
        return Loaded(source, items, [""] * len(items), "")
    from hashlib import sha256

    path = Path(source.name)
    if source.kind == "python":
        pairs = _module(path, options.folder)
        items, makers = [item for item, _ in pairs], [maker for _, maker in pairs]
    else:
        from ..review.documents import document_items
        from ..syntax.documents.folders import is_root

        trusted = options.trusted
        run_code = trusted is not None and (not trusted or path.resolve().is_relative_to(trusted))
        items = document_items(path, run_code=run_code and not source.unpacked_in)
        makers = [str(path.resolve()) if is_root(path) else source.unpacked_in or ""] * len(items)
    return Loaded(source, items, makers, sha256(path.read_bytes()).hexdigest())


def placed(result: Result) -> Result:
    header = placed_header(result.header)
    return result if header is result.header else replace(result, header=header)


def placed_header(header: Header) -> Header:
    """With its path relative to the working folder."""
    return (
        replace(header, file=relative(header.file)) if Path(header.file).is_absolute() else header
    )


def _formula(source: Source) -> Sequence[Item]:
    from ..elaborate.asserted import asserted_claims

    return asserted_claims(source.name, source.assume, Header("claim"))


def _docstrings(source: Source) -> Sequence[Item]:
    from ..review.docstrings import docstring_items

    return docstring_items(source.name)


def _module(path: Path, folder: str) -> list[tuple[Item, str]]:
    from .importing import is_group, maker, values_of

    def leaves(value: Any, made_by: str) -> Iterator[tuple[Item, str]]:
        made_by = maker(value) or made_by
        if is_group(value):
            for member in value.items():
                yield from leaves(member, made_by)
        elif isinstance(getattr(value, "header", None), Header):
            yield value, relative(made_by)

    values = values_of(path)
    os.chdir(folder)  # the module may have left it
    found = [leaf for value in values for leaf in leaves(value, str(path))]
    return list({id(item): (item, made_by) for item, made_by in found}.values())


def _pickled(claim: Claim) -> bytes | None:
    try:
        return pickle.dumps(claim)
    except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
        return None  # it runs where its module is loaded
