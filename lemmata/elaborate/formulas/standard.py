"""Claims in which a letter names a standard function: by declaration, or as a guess."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...core import FUNCTIONS, Claim
from ...core.claim import Guess
from ...core.vocabulary import standard_declaration
from ...syntax.formulas import standard
from ...syntax.formulas.customary import Tokens
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.reading import Letters
from .scope import Scope


def with_standard_functions(
    read: Callable[[Tokens], Claim], tokens: Tokens, scope: Scope, letters: Letters
) -> Claim:
    """The claim as written, with its guesses. If only a guess can be read, the likeliest guess."""
    taken = scope.own_letters()
    declared = standard.as_declared(tokens, scope.standard, taken)

    def claim_of(spelling: standard.Spelling) -> Claim:
        claim = read(spelling.tokens)
        names = dict.fromkeys((*declared.names, *spelling.names))
        return replace(claim, definitions=(*claim.definitions, *map(standard_declaration, names)))

    guessed = []
    for spelling in standard.guesses(declared.tokens, taken, letters.values):
        with suppress(Unreadable):
            claim = replace(claim_of(spelling), guessed=spelling.names)
            guessed += [(claim, spelling.is_faint)] if _is_of_numbers(claim) else []
    try:
        claim = claim_of(declared)
    except Unreadable:
        if all(is_faint for _, is_faint in guessed):
            raise
        claim = guessed.pop(0)[0]
    stated = (claim.statement, claim.assumptions)
    return replace(
        claim,
        guesses=tuple(
            Guess(stated, guess, is_faint and _is_on_both_sides(guess))
            for guess, is_faint in guessed
        ),
    )


def _is_on_both_sides(claim: Claim) -> bool:
    """A rule for any F has F on both sides. With F on one only, it is about a particular F."""
    functions = (name for name in claim.guessed if FUNCTIONS[name].arity)
    return all(side.has(name) for name in functions for side in claim.statement.args)


def _is_of_numbers(claim: Claim) -> bool:
    """Nobody takes a special function of a vector: `(Ax)_k` is then an entry."""
    shaped = (
        a.args[0]
        for a in claim.assumptions
        if a.op == "in" and a.args[1].op in ("reals", "complexes") and a.args[1].args
    )
    arrays = {name for element in shaped for name in element.free}
    calls = (node for node in claim.statement.walk() if node.op in claim.guessed)
    return all(arrays.isdisjoint(node.free) for node in calls)
