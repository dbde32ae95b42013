"""Bytes changed at random are rarely LaTeX, so whole tokens of examples are spliced as well."""

import random
import re

import atheris

PIECE = re.compile(r"\\[A-Za-z]+\{[A-Za-z*]+\}|\\[A-Za-z]+ ?|[A-Za-z]{3,} ?|;;|:=|\\.|.", re.DOTALL)


def splicer(texts):
    """A custom mutator for atheris."""
    examples = [PIECE.findall(text) for text in texts if text]
    everything = sorted({piece for example in examples for piece in example})

    def mutate(data, limit, seed):
        choose = random.Random(seed)
        if choose.random() < 0.1:
            return atheris.Mutate(data, limit)
        pieces = PIECE.findall(data.decode(errors="ignore"))
        if len(pieces) < 3 or choose.random() < 0.1:
            pieces = list(choose.choice(examples))
        for _ in range(choose.choice((1, 1, 2, 3))):
            other = choose.choice(examples)
            start, first = choose.randint(0, len(pieces)), choose.randrange(len(other))
            new = choose.choice(
                ([], [choose.choice(everything)], other[first : first + choose.randint(1, 12)])
            )
            pieces[start : start + choose.choice((0, 1, 1, 2, 4))] = new
        return "".join(pieces).encode()[:limit]

    return mutate
