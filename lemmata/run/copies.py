"""Old copies of audited files, which editors and builds leave behind. They assert nothing new."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..syntax.documents.folders import is_aside
from .strays import Mention, mentions

_MADE_BY_TOOLS = {".ipynb_checkpoints", ".history", ".jupyter_cache", ".quarto", "_build"}
_BACKUP = re.compile(r"(?:~|#|\.(?:bak|orig|rej|sw[op]|diff|patch|log))$")
_SUFFIX_OF_COPY = re.compile(r"-checkpoint$|_\d{14}$")


def is_old_copy(name: Path, found: Sequence[Mention], audited: Iterable[Path]) -> bool:
    """Whether an audited file of the same name has each of these claims. `name` starts at the
    audited folder.

    Anyone may write in a folder named `dist`, so there a claim needs its id or its very text.
    """
    is_tools = bool(_BACKUP.search(name.name)) or not _MADE_BY_TOOLS.isdisjoint(name.parts)
    if not is_tools and not is_aside(name):
        return False

    def keys(some: Iterable[Mention]) -> Counter[tuple[str, str]]:
        return Counter((m.text, "" if is_tools or _has_id(m) else m.sequel) for m in some)

    originals = (file for file in audited if _stem(file) == _stem(name))
    return any(keys(found) <= keys(mentions(file)) for file in originals)


def _has_id(mention: Mention) -> bool:
    return bool(mention.text) and (mention.kind == "python" or len(mention.text.split()) > 2)


def _stem(file: Path) -> str:
    return _SUFFIX_OF_COPY.sub("", file.name.strip(".#").partition(".")[0])
