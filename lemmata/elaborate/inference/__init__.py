"""The one pass that works out what every name and every part of a formula is.

`Environment` takes declarations and syntax trees. `rules` says what each piece of notation shows
about its parts, and `cells` unifies what they show.
"""

from .environment import Environment

__all__ = ["Environment"]
