"""Quick signs that a file may hold claims."""

from __future__ import annotations

import re
from pathlib import Path

# A word to look for quickly, and the pattern that confirms it.
_IMPORT = (
    b"lemmata",
    rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:from +|import +(?:[\w. ]+, *)*)lemmata\b(?!\.numerics)",
)
_DIRECTIVE = b"audit", rb"(?i)(?:%|<!--|\.\.)\s*audit\s*:"
TABLE = b"lemmata", rb"tool\.lemmata"
SIGNS = {".py": _IMPORT} | dict.fromkeys(
    (".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".rst"), _DIRECTIVE
)


def shows_sign(file: Path, word: bytes, pattern: bytes) -> bool:
    try:
        text = file.read_bytes()
    except OSError:
        return False
    return word in text.lower() and re.search(pattern, text) is not None
