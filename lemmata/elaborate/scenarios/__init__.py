"""Claims about classes of functions, methods and conditioning, read as scenarios.

The usual reader (`formulas`) has no meaning for their assumptions. It keeps those as text, and
`Claim.posed` brings the texts here.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from ...core.claim import Posed

if TYPE_CHECKING:
    from ...core.scenario import OutOfScope, Scenario

_SIGNS = re.compile(
    r"\\(?:nabla|partial|mid|arg|sup|inf|min|max|Pi|Pr|perp|sim|subset|langle|lVert|forall)|∇|\\\|"
    r"|arg|prox|proj|dist|Var|Cov|E\s*[}\[(_]|\{P\}|[_^]\{\(?[a-z]\s*[+-]\s*1|\\text|\\mathcal"
    r"|\\in\s*\\?[A-Z]"
)


def may_concern(*texts: str) -> bool:
    """A quick look, so that plain algebra never loads these theories."""
    return any(_SIGNS.search(text) for text in texts)


@lru_cache(maxsize=256)
def scenario_of(posed: Posed) -> Scenario | OutOfScope:
    from ...core.scenario import OutOfScope
    from .reading import read

    try:
        return read(posed)
    except OutOfScope as error:
        return error


@lru_cache(maxsize=1024)
def can_assume(text: str) -> bool:
    if not may_concern(text):
        return False
    from .reading import is_assumption

    return is_assumption(text)


def names_a_class(text: str) -> bool:
    """Whether an assumption that can be read puts a function or a process in a class."""
    from .sentences import CLASSES, sentence

    return any(phrase in CLASSES for phrase, _ in sentence(text).phrases)
