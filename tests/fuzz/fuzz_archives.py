"""Coverage-guided fuzzing of the archive reader. Not part of the test suite: it needs atheris.

    python tests/fuzz/fuzz_archives.py -max_total_time=1200

It may refuse an archive with a `UsageError`. It must not raise anything else, hang, make a link,
or write outside its folder.
"""

import gzip
import io
import random
import stat
import sys
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["lemmata.run"]):
    from lemmata.core import UsageError
    from lemmata.run.archives import contents, unpack

NAMES = ["main.tex", "a", "a/b.tex", "a/", "./a/../b", "../b", "c.png", "", ".", "é" * 130, "a\\b"]
KINDS = [tarfile.REGTYPE] * 3 + [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.DIRTYPE, tarfile.CHRTYPE]
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
TEXT = rb"\documentclass{article}\begin{document}$a = a$\end{document}"


def some_zip(choose):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in choose.sample([name for name in NAMES if name], choose.randint(0, 3)):
            entry, is_link = zipfile.ZipInfo(name), choose.random() < 0.3
            entry.external_attr = (stat.S_IFLNK if is_link else stat.S_IFREG) << 16
            archive.writestr(
                entry, choose.choice(NAMES) if is_link else TEXT, choose.choice(METHODS)
            )
    return stream.getvalue()


def some_tar(choose):
    stream = io.BytesIO()
    with tarfile.open(
        fileobj=stream, mode=choose.choice(["w", "w:gz", "w:xz", "w:bz2"])
    ) as archive:
        for name in choose.choices(NAMES, k=choose.randint(0, 3)):
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = choose.choice(KINDS), choose.choice(NAMES)
            entry.size = len(TEXT) if entry.isfile() else 0
            archive.addfile(entry, io.BytesIO(TEXT))
    return stream.getvalue()


def mutate(data, limit, seed):
    """Few byte strings are archives, so it often starts again from a well-formed one."""
    choose = random.Random(seed)
    if choose.random() < 0.3:
        data = choose.choice([some_zip, some_tar, lambda _: gzip.compress(TEXT)])(choose)[:limit]
    return atheris.Mutate(data, limit) if choose.random() < 0.8 else data


def read(data):
    with TemporaryDirectory() as name:
        top = Path(name)
        archive = top / ("paper.zip" if data.startswith(b"PK") else "paper.tar.gz")
        archive.write_bytes(data)
        list(contents(io.BytesIO(data), archive.name))
        with suppress(UsageError):
            unpack(archive, top / "outer/inner")
        assert {path.name for path in top.iterdir()} == {archive.name, "outer"}
        assert [path.name for path in (top / "outer").iterdir()] == ["inner"]
        assert not any(path.is_symlink() for path in top.rglob("*"))


if __name__ == "__main__":
    options = [*sys.argv, "-timeout=10", "-max_len=12000", "-len_control=0"]
    atheris.Setup(options, read, custom_mutator=mutate)
    atheris.Fuzz()
