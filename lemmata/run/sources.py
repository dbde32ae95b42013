"""Which files an audit reads."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import chdir
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from zlib import crc32

from ..core import Expected, Header, Result, UsageError
from .modules import claim_modules
from .source import Source, relative
from .strays import is_report, mentions

CASEBOOK = ("lemmata.derivations", "lemmata.properties")
ARCHIVES = (".zip", ".gz", ".tgz", ".tar")
NOT_MODULES = {"__main__.py", "setup.py"}
_NOT_RUN = "its claims were not run, since nothing asked for Python to run: add --run-code"
_NEVER_RUN = "its Python claims are never run: move them to a module of their own"
_NOT_READ = "it has an `audit:` directive, but this type of file is not read"
_NOT_UNPACKED = "a document in this archive asserts something: name the archive to audit it"
_LEFT_OUT = "it holds claims, but its folder is hidden or named like a build product: name it"
_NOT_IMPORTED = "a docstring asserts a formula: name the module in `docstrings` to check it"
_NOT_FOLLOWED = "this link leads out of the folder, and is not followed: name it to audit it"
_REASONS = {
    "directive": _NOT_READ,
    "python": _NEVER_RUN,
    "packed": _NOT_UNPACKED,
    "docstring": _NOT_IMPORTED,
}
_MOST_LISTED = 10_000


@cache
def casebook_folders() -> dict[str, Path]:
    specs = {package: find_spec(package) for package in CASEBOOK}
    return {name: Path(s.origin).parent for name, s in specs.items() if s and s.origin}


def find_sources(
    paths: Iterable[str],
    casebook: bool = False,
    run_code: bool = False,
    scratch: Callable[[], str] | None = None,
    docstrings: Sequence[str] = (),
) -> list[Source]:
    """Each file once, in the order given. A path is a file, a folder or a module's name.

    Without `run_code`, the Python beside a folder's documents is not run: the folder may be a
    download. `scratch` makes a folder in which to unpack an archive. `docstrings` names the
    modules whose docstrings this audit checks.
    """
    from ..syntax.documents.folders import files_under

    sources: list[Source] = []
    inputs: set[Path] = set()
    for folder in casebook_folders().values() if casebook else ():
        sources += map(source_of, _modules(files_under(folder)))
    for name in paths:
        is_module = not os.path.exists(name)
        path = _installed(name) if is_module else Path(name)
        if path.is_dir():
            sources += _folder(path, run_code or is_module, inputs)
        elif not path.is_file() or not os.access(path, os.R_OK):
            raise UsageError(f"cannot read {name}: it is not a readable file")
        elif path.suffix.lower() not in ARCHIVES:
            sources += (
                source_of(path),
                *_unaccounted(path, is_read=path.suffix != ".py", is_run=path.suffix == ".py"),
            )
        elif scratch is None:
            raise UsageError(f"{name}: only `lemmata audit` on one machine unpacks an archive")
        else:
            sources += _archive(path, scratch())
            inputs.add(path.resolve())
    read = inputs | {_real(source) for source in sources if source.kind != "unread"}
    distinct: dict[object, Source] = {}
    for source in sources:
        if source.kind != "unread":
            distinct.setdefault(_real(source), source)
        elif source.result and source.result.reason == _NOT_IMPORTED:
            if not any(_is_part_of(_real(source), module) for module in docstrings):
                distinct.setdefault((_real(source), _NOT_IMPORTED), source)
        elif _real(source) not in read or not _is_settled_by_reading(source):
            distinct.setdefault((_real(source), source.result and source.result.reason), source)
    return list(distinct.values())


def docstring_sources(modules: Iterable[str]) -> list[Source]:
    """They have no family, so that every worker takes a share of a large module."""
    return [Source("docstrings", name) for name in dict.fromkeys(modules)]


def _is_part_of(file: Path, module: str) -> bool:
    """`module` is a file, or a dotted name that may go on to an object."""
    if module.endswith(".py"):
        return file == Path(module).resolve()
    path = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
    return f".{module}." in f"{path}." or path.endswith(f".{module.rpartition('.')[0]}")


def _real(source: Source) -> Path:
    return Path(source.unpacked_in or "", source.name).resolve()


def _is_settled_by_reading(source: Source) -> bool:
    """Another path may name the file. But a notebook's code is never run, nor a comment read."""
    reason = source.result and source.result.reason
    return (reason, source.name.endswith(".py")) not in ((_NEVER_RUN, False), (_NOT_READ, True))


def source_of(file: Path) -> Source:
    name = relative(file)
    if file.suffix != ".py":
        return Source("document", name, name)
    return Source("python", name, _system(file.resolve()) or name)


def _system(file: Path) -> str | None:
    """The casebook's system that the file derives or cross-checks."""
    for folder in casebook_folders().values():
        if file.is_relative_to(folder):
            return re.split(r"[_./]", file.relative_to(folder).as_posix().removeprefix("test_"))[0]
    return None


def _folder(folder: Path, run_code: bool, inputs: set[Path]) -> list[Source]:
    """Its documents and modules, and a finding for each other file that asserts anything.

    Adds the fragments to `inputs`.
    """
    from ..syntax.documents.folders import SUFFIXES, fragments_of, is_aside

    files, outside = _listing(folder)
    aside = {file for file in files if is_aside(file.relative_to(folder))}
    visible = [file for file in files if file not in aside]
    documents = {file for file in visible if file.suffix.lower() in SUFFIXES}
    inputs |= (fragments := fragments_of(documents))
    modules = claim_modules(folder, _modules(visible), lambda file: bool(_system(file)))
    sources = [source_of(file) for file in documents if file.resolve() not in fragments]
    sources += (
        source_of(f) if run_code or not documents else _unread(f, _NOT_RUN) for f in modules
    )
    sources += (_unread(link, _NOT_FOLLOWED, expected=_is_missed(link)) for link in outside)
    audited = {*documents, *modules}
    for file in files:
        is_read = file in documents or (bool(fragments) and file.resolve() in fragments)
        if found := _unaccounted(file, is_read, file in audited and file.suffix == ".py"):
            from .copies import is_old_copy

            if file in audited or not is_old_copy(
                file.relative_to(folder), mentions(file), audited
            ):
                line = found[0].result.header.line if found[0].result else 1
                sources += [_unread(file, _LEFT_OUT, line)] if file in aside else found
    return sorted(sources, key=lambda source: Path(source.name))


def _listing(folder: Path) -> tuple[list[Path], list[Path]]:
    """Every file but our own reports, and the links that lead out of the folder."""
    from ..syntax.documents.folders import SUFFIXES, files_under, is_aside

    files, outside, real = [], [], folder.resolve()
    for file in files_under(folder, aside=True):
        is_optional = is_aside(file.relative_to(folder))
        if not file.is_symlink() or Path(os.path.realpath(file)).is_relative_to(real):
            if file.is_file() and (not is_optional or os.access(file, os.R_OK)):
                files += [] if is_report(file) else [file]
        elif not is_optional and (file.is_dir() or file.suffix.lower() in (*SUFFIXES, ".py")):
            outside.append(file)
    return files, outside


def _is_missed(link: Path) -> Expected:
    """A linked folder is mostly data, so it is a finding only if it lists a document or a module.

    None of its files is opened: the link may have come with a download.
    """
    from ..syntax.documents.folders import SUFFIXES, files_under

    files = islice(files_under(link, strict=False), _MOST_LISTED) if link.is_dir() else [link]
    suffixes = {f.suffix.lower() for f in files if f is link or f.stem.lower() != "readme"}
    return None if suffixes.isdisjoint((*SUFFIXES, ".py")) else "holds"


def _unaccounted(file: Path, is_read: bool, is_run: bool) -> list[Source]:
    """A finding for each kind of assertion in the file that no reader and no import answers for."""
    answered = {"directive": is_read, "python": is_run}
    lines = {m.kind: m.line for m in reversed(mentions(file)) if not answered.get(m.kind)}
    return [_unread(file, _REASONS[kind], line) for kind, line in lines.items()]


def _unread(file: Path, reason: str, line: int = 1, expected: Expected = "holds") -> Source:
    """A baseline can accept such a finding, unless the file's own name is its id."""
    name = relative(file)
    header = Header(name if reason == _NOT_RUN else f"{name}:unread", name, line, expected)
    details: dict[str, object] = {} if expected else {"lint": [reason]}
    if reason != _NOT_FOLLOWED:  # what a baseline accepted does not cover a claim added later
        claims = ascii([(mention.text, mention.sequel) for mention in mentions(file)])
        details["fingerprint"] = f"{crc32(claims.encode()):08x}"
    return Source("unread", name, result=Result(header, "open", reason=reason, details=details))


def _archive(archive: Path, scratch: str) -> list[Source]:
    """Its roots, named as if the archive were a folder. Its Python is never run."""
    from ..syntax.documents.folders import is_root
    from .archives import unpack

    name = Path(relative(archive))
    name = Path(name.name) if name.is_absolute() or ".." in name.parts else name
    unpack(archive, scratch / name)
    with chdir(scratch):
        sources = _folder(name, False, set())
        documents = [source for source in sources if source.kind == "document"]
        if not documents:
            raise UsageError(f"{archive} holds no document")
        # Beside a paper lie drafts and templates that are no part of it.
        roots = [source for source in documents if is_root(Path(source.name))] or documents
        loose = [s for s in documents if s not in roots and not mentions(Path(s.name))]
    return [_unpacked(source, scratch) for source in sources if source not in loose]


def _unpacked(source: Source, scratch: str) -> Source:
    if source.result and source.result.reason == _NOT_RUN:
        reason = "nothing in an archive is run: unpack it, and add --run-code"
        source = replace(source, result=replace(source.result, reason=reason))
    return replace(source, unpacked_in=scratch)


def _installed(name: str) -> Path:
    """The file or folder of a module, found without running any of it."""
    from ..syntax.documents.folders import SUFFIXES

    top, *rest = name.split(".")
    if all(part.isidentifier() for part in (top, *rest)) and Path(name).suffix not in SUFFIXES:
        for package, folder in casebook_folders().items():
            if f"{name}.".startswith(f"{package}."):
                top, rest = str(folder), rest[1:]
        homes = [Path(top)]
        if top.isidentifier() and (spec := find_spec(top)):
            homes += map(Path, spec.submodule_search_locations or [spec.origin or top])
        for path in (home.joinpath(*rest) for home in homes):
            if path.is_dir() and (rest or path.is_absolute()):
                return path
            if path.with_suffix(".py").is_file():
                return path.with_suffix(".py")
    raise UsageError(f"cannot read {name}: no such file, folder or module")


def _modules(files: Iterable[Path]) -> list[Path]:
    return sorted(f for f in files if f.suffix == ".py" and f.name not in NOT_MODULES)
