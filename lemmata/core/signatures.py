"""What kinds of thing each operation takes and gives. A theory's entries state their own."""

from __future__ import annotations

from .records import record

KINDS = ("scalar", "vector", "matrix", "set", "proposition")


@record
class Signature:
    """Each entry is one of `KINDS`, "any", or "same" for all the places that have one type."""

    arguments: tuple[str, ...]
    """The last stands for any further ones too."""
    result: str


SIGNATURES: dict[str, Signature] = {}


def signature(operations: str, written: str) -> None:
    """As in `signature("trace det", "matrix -> scalar")` or `("prox", "any same -> same")`."""
    arguments, _, result = written.partition("->")
    made = Signature(tuple(arguments.split()) or ("any",), result.strip())
    if unknown := {*made.arguments, made.result} - {*KINDS, "any", "same"}:
        raise ValueError(f"a signature cannot name {min(unknown)!r}")
    SIGNATURES.update(dict.fromkeys(operations.split(), made))


signature("const", "-> scalar")
signature("neg group conj re im accent", "same -> same")
signature("commutator", "same -> same")
signature("logdet", "matrix -> scalar")
signature("softmax", "vector -> vector")
signature("logsumexp extreme support divergence", "vector -> scalar")
signature("bars indicator information density correlation probability", "any -> scalar")
signature("lcm", "scalar -> scalar")
signature("reals complexes integers naturals range interval", "scalar -> set")
signature("set", "same -> set")
signature("space builder", "any -> set")
signature("and or not implies true false premise independent", "any -> proposition")
signature("propto tends property", "any -> proposition")
