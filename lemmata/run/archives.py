"""Unpacks a paper as arXiv or Overleaf sends it. Nothing lands outside the folder given."""

from __future__ import annotations

import bz2
import gzip
import lzma
import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from ..core import UsageError
from ..core.records import record

MAX_MEGABYTES = 500
MAX_FILES = 20_000
_PEEKED_BYTES = 50_000_000
_FIGURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".gif")
_PACKED = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz")
_OPENERS: dict[bytes, Callable[..., Any]] = {b"BZ": bz2.open, b"\xfd7": lzma.open}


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
    source = archive.open("rb")
    try:
        # arXiv sends a paper of one file as that file, compressed.
        for count, member in enumerate(_members(source, "main.tex"), 1):
            if any(map(_escapes, filter(None, (member.name, member.link)))):
                raise UsageError(f"{archive} is refused: {member.name} leads out of its folder")
            if count > MAX_FILES:
                raise UsageError(f"{archive} is refused: it has more than {MAX_FILES:,} files")
            is_wanted = member.size <= left and not member.name.lower().endswith(_FIGURES)
            stream = member.open() if member.open and is_wanted else None
            left -= _copy(stream, folder / member.name, left) if stream else member.size
            if left < 0:
                raise UsageError(f"{archive} is refused: it unpacks to over {MAX_MEGABYTES} MB")
    except UsageError:
        raise
    except Exception as error:  # each format and each compression has errors of its own
        raise UsageError(f"cannot unpack {archive}: {error}") from error
    finally:
        source.close()


def contents(stream: IO[bytes], name: str) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each file, as far as the archive can be read. Figures and large files
    are taken to hold data."""
    left = MAX_MEGABYTES * 1_000_000
    with suppress(Exception):
        for member in islice(_members(stream, name.rpartition(".")[0]), MAX_FILES):
            if (left := left - member.size) < 0:
                return
            if member.open and not member.link and not member.name.lower().endswith(_FIGURES):
                with member.open() as inner:
                    start = inner.read(1024)
                    is_data = b"\0" in start and not member.name.lower().endswith(_PACKED)
                    yield member.name, start + inner.read(0 if is_data else _PEEKED_BYTES)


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


def _members(stream: IO[bytes], single: str) -> Iterator[_Member]:
    """`single` names the content of a file that is only compressed."""
    stream.seek(0)
    start = stream.read(2)
    stream.seek(0)
    if start == b"PK":
        return _zip_members(stream)
    if tarfile.is_tarfile(stream):
        return _tar_members(stream)
    stream.seek(0)
    return iter([_Member(single, 0, partial(_OPENERS.get(start, gzip.open), stream))])


def _tar_members(archive: IO[bytes]) -> Iterator[_Member]:
    with tarfile.open(fileobj=archive) as tar:
        for entry in tar:
            link = _target(entry.name, entry.linkname) if entry.issym() else entry.linkname
            has_content = entry.isfile() or entry.issym() or entry.islnk()
            read = partial(tar.extractfile, entry) if has_content else None
            yield _Member(entry.name, entry.size, read, link)


def _zip_members(archive: IO[bytes]) -> Iterator[_Member]:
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
