"""Our own reader of LaTeX formulas. It never guesses silently and never drops text.

Text becomes tokens (`tokens`), a display is split into single relations (`steps`), each is parsed
without regard to shapes (`parser`), and its names then get their meaning from the assumptions in
scope (`facts`, `resolve`) and, where shapes are missing, from use (`shapes_by_use`).
Where notation is ambiguous, all this is done once for each reading
(`understand`).
"""

from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.tokens import Token, tokenize
from .claims import read_claims, read_term, read_together
from .scope import Scope

__all__ = ["Scope", "Token", "Unreadable", "read_claims", "read_term", "read_together", "tokenize"]
