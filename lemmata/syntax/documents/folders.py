"""Which files are documents, and which are fragments that are read through their root."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...core import Place, UsageError
from .files import read_text
from .pieces import Piece, Unread
from .tex import TexReader

_TEX = (".tex", ".ltx")
_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
SUFFIXES = (*_TEX, *_MARKDOWN, ".ipynb", ".rst")
_INSTALLED = {"node_modules": "*/package.json", "site-packages": "*.dist-info", ".git": "HEAD"}
"""Folders that are not the project's own, each with what shows that it is not just named so."""
_BUILD_FOLDERS = {"_build", "build", "dist", "__pycache__", *_INSTALLED}
_ENVIRONMENT = {"bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share", "etc"}
_CLASS = re.compile(r"^[^%\n]*\\documentclass(?!.*subfiles)", re.MULTILINE)


def files_under(folder: Path, strict: bool = True, aside: bool = False) -> Iterator[Path]:
    """Without installed packages, caches and version control. A link counts as a file.

    Unless `strict`, a folder that cannot be read is passed over. With `aside`, what is hidden or
    named like a build product is listed too.
    """

    def refuse(error: OSError) -> None:
        if strict and not is_aside(Path(error.filename, "any").relative_to(folder)):
            raise UsageError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        if "CACHEDIR.TAG" in files and os.path.basename(parent).startswith("."):
            folders[:] = files[:] = []
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [
            name
            for name in folders
            if not (name in _INSTALLED and any(Path(parent, name).glob(_INSTALLED[name])))
            and not (is_environment and name in _ENVIRONMENT)
            and (aside or not is_aside(Path(name, "any")))
        ]
        files = [name for name in files if not name.endswith(".pyc")]
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (Path(parent, name) for name in files + links if aside or name[0] != ".")


def is_aside(file: Path) -> bool:
    """Whether it is hidden, or in a folder named like a build product."""
    is_hidden = any(part.startswith(".") for part in file.parts)
    return is_hidden or not _BUILD_FOLDERS.isdisjoint(file.parts[:-1])


def fragments_of(files: Iterable[Path]) -> set[Path]:
    """The real paths of all that the TeX files among these input."""
    fragments: set[Path] = set()
    tex = sorted(file for file in files if file.suffix.lower() in _TEX)
    for file in sorted(tex, key=lambda file: not is_root(file)):
        if file.resolve() not in fragments:
            with suppress(UsageError):  # it is raised again when the file is audited
                fragments |= TexReader(file).spans.keys() - {file.resolve()}
    return fragments


def pieces_of(path: Path) -> tuple[list[Piece], range]:
    """A document's pieces, and the positions of those to audit. The rest are only context."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"cannot read {path}: a document's name ends in {', '.join(SUFFIXES)}")
    if suffix in _TEX:
        reader = _through_root(path) or TexReader(path)
        return reader.pieces, reader.spans[path.resolve()]
    if suffix == ".rst":
        from .rst import rst_pieces

        pieces = rst_pieces(path)
    else:
        from .markdown import markdown_pieces, notebook_pieces

        pieces = markdown_pieces(path) if suffix in _MARKDOWN else notebook_pieces(path)
    return pieces, range(len(pieces))


def is_root(path: Path) -> bool:
    try:
        return _CLASS.search(read_text(path)) is not None
    except UsageError:
        return False


def _through_root(fragment: Path) -> TexReader | None:
    """A fragment's macros and assumptions are in the root that inputs it, beside or above it."""
    if is_root(fragment):
        return None
    above = [p for p in fragment.parents[1:] if p.resolve().is_relative_to(Path.cwd().resolve())]
    for folder in (fragment.parent, *above):
        for root in filter(is_root, filter(Path.is_file, sorted(folder.glob("*.tex")))):
            try:
                reader = TexReader(root)
            except UsageError as error:
                if fragment.stem in read_text(root):
                    reason = f"it is read without the macros and assumptions of {root}: {error}"
                    return TexReader(fragment, Unread(reason, Place(str(fragment), 1)))
            else:
                if fragment.resolve() in reader.spans:
                    return reader
    return None
