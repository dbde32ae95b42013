"""From a claim as its author wrote it to sequents, in which nothing is left to convention.

`closing` writes out the defaults and the implicit quantifiers. `readings` gives the sequents that
must agree on a verdict, and `objections` those that a refutation must survive.
"""

from .closing import Closing, closed, context_of
from .integers import lengths_of
from .objections import objections
from .readings import Reading, readings_of, reservations

__all__ = [
    "Closing",
    "Reading",
    "closed",
    "context_of",
    "lengths_of",
    "objections",
    "readings_of",
    "reservations",
]
