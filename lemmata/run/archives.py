"""Unpacks a paper as arXiv or Overleaf sends it. Nothing lands outside the folder given."""

from __future__ import annotations

import gzip
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import Any

from ..core import UsageError
from ..core.records import record

MAX_MEGABYTES = 500
MAX_FILES = 20_000
_PEEKED_BYTES = 50_000_000
_FIGURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".gif")
# A password is a RuntimeError, and a link that leads nowhere a KeyError.
_DAMAGE = OSError, EOFError, ValueError, KeyError, RuntimeError, zlib.error


@record
class _Member:
    name: str
    size: int
    open: Callable[[], Any] | None
    """None for a folder or a device."""
    link: str | None = None
    """Where it leads, from the top of the archive."""


def unpack(archive: Path, folder: Path) -> None:
    """Without its figures. A link is unpacked as a copy."""
    left = MAX_MEGABYTES * 1_000_000
    folder.mkdir(parents=True)
    try:
        for count, member in enumerate(_members(archive), 1):
            if any(map(_escapes, filter(None, (member.name, member.link)))):
                raise UsageError(f"{archive} is refused: {member.name} leads out of its folder")
            if count > MAX_FILES:
                raise UsageError(f"{archive} is refused: it has more than {MAX_FILES:,} files")
            is_wanted = member.size <= left and not member.name.lower().endswith(_FIGURES)
            stream = member.open() if member.open and is_wanted else None
            left -= _copy(stream, folder / member.name, left) if stream else member.size
            if left < 0:
                raise UsageError(f"{archive} is refused: it unpacks to over {MAX_MEGABYTES} MB")
    except (*_DAMAGE, tarfile.TarError, zipfile.BadZipFile) as error:
        raise UsageError(f"cannot unpack {archive}: {error}") from error


def documents_in(archive: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Their texts, as far as the archive can be read. A large one is taken to hold data."""
    left = _PEEKED_BYTES
    with suppress(*_DAMAGE, tarfile.TarError, zipfile.BadZipFile):
        for member in islice(_members(archive), MAX_FILES):
            if (left := left - member.size) < 0:
                return
            if member.open and not member.link and member.name.lower().endswith(suffixes):
                with member.open() as stream:
                    yield stream.read(min(left, _PEEKED_BYTES // 10)).decode(errors="replace")


def _escapes(name: str) -> bool:
    path = PureWindowsPath(name)  # it knows both separators, and drives
    return bool(path.anchor) or ".." in path.parts


def _copy(stream: Any, file: Path, limit: int) -> int:
    """The bytes written. It stops soon after the limit, whatever size the archive declares."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with stream, file.open("wb") as copy:
        while copy.tell() <= limit and (chunk := stream.read(1 << 20)):
            copy.write(chunk)
        return copy.tell()


def _members(archive: Path) -> Iterator[_Member]:
    if archive.suffix.lower() == ".zip":
        return _zip_members(archive)
    if tarfile.is_tarfile(archive):
        return _tar_members(archive)
    return iter([_Member("main.tex", 0, partial(gzip.open, archive))])  # arXiv's form for one file


def _tar_members(archive: Path) -> Iterator[_Member]:
    with tarfile.open(archive) as tar:
        for entry in tar:
            link = _target(entry.name, entry.linkname) if entry.issym() else entry.linkname
            has_content = entry.isfile() or entry.issym() or entry.islnk()
            read = partial(tar.extractfile, entry) if has_content else None
            yield _Member(entry.name, entry.size, read, link)


def _zip_members(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as zipped:
        for entry in zipped.infolist():
            if entry.CRC != zipped.getinfo(entry.filename).CRC:
                raise ValueError(f"it has two different files named {entry.filename}")
            link = None
            if stat.S_ISLNK(entry.external_attr >> 16):
                with zipped.open(entry) as stream:
                    link = _target(entry.filename, stream.read(4096).decode())
            read = None if entry.is_dir() else partial(zipped.open, link or entry)
            yield _Member(entry.filename, entry.file_size, read, link)


def _target(name: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), link))
