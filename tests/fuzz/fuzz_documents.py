"""Coverage-guided fuzzing of the document readers. Not part of the test suite: it needs atheris.

    python tests/fuzz/fuzz_documents.py rst -max_total_time=1200

The first argument is the kind of file: tex, md or rst. A reader may refuse a document with a
`UsageError`, but it must not raise anything else or hang.
"""

import ast
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris
from splicing import splicer

with atheris.instrument_imports(include=["lemmata.syntax", "lemmata.elaborate"]):
    import lemmata.syntax.documents.markdown
    import lemmata.syntax.documents.rst  # noqa: F401
    from lemmata.core import UsageError
    from lemmata.elaborate.documents.reading import read_document

TESTS = Path(__file__).resolve().parents[1]


def examples(kind):
    """The documents of the readers' tests."""
    for row in (TESTS / "elaborate/documents/traps.jsonl").read_text("utf-8").splitlines():
        yield from (text for name, text in json.loads(row)["files"].items() if name.endswith(kind))
    module = "test_rst.py" if kind == "rst" else "test_pieces.py"
    for node in ast.walk(ast.parse((TESTS / "syntax/documents" / module).read_text("utf-8"))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "\n" in node.value:
            yield node.value


def main():
    kind = sys.argv.pop(1)
    path = Path(f"document.{kind}")

    def read(data):
        path.write_bytes(data)
        with suppress(UsageError):
            read_document(path)

    options = [*sys.argv, "-timeout=10", "-max_len=1500", f"-artifact_prefix={Path.cwd()}/"]
    atheris.Setup(options, read, custom_mutator=splicer(examples(kind)))
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
