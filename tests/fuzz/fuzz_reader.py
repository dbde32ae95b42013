"""Coverage-guided fuzzing of the LaTeX reader. Not part of the test suite: it needs atheris.

    python tests/fuzz/fuzz_reader.py -max_total_time=1200

The reader may refuse anything, but it must not raise anything else, hang, or give a term that is
outside the vocabulary or cannot be printed.
Keep its findings in tests/elaborate/formulas/test_limits.py.
"""

import random
import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lemmata.syntax", "lemmata.elaborate", "lemmata.core"]):
    from lemmata.core import Claim, Header
    from lemmata.core.latex import to_latex
    from lemmata.elaborate.formulas import Scope, Unreadable, read_claims

RAW = {
    "sub", "apply", "marked", "group", "unknown", "dots", "bars", "define", "defined", "iid",
    "slope", "gradient", "information", "density", "extreme", "notin", "prec", "preceq",
    "commutator", "support", "hessian", "divergence", "optimum",
}  # fmt: skip
SEPARATOR = ";;"
PIECE = re.compile(r"\\[A-Za-z]+\{[A-Za-z]+\}|\\[A-Za-z]+ ?|;;|:=|\\.|.", re.DOTALL)


def examples():
    """The formulas of the reader's tests, each with its assumptions."""
    path = Path(__file__).parents[1] / "elaborate/formulas/notation.txt"
    return [block.splitlines()[0] for block in path.read_text(encoding="utf-8").split("\n\n")]


EXAMPLES = [PIECE.findall(text) for text in examples()]
PIECES = sorted({piece for example in EXAMPLES for piece in example})


def mutate(data, limit, seed):
    """Bytes changed at random are rarely LaTeX, so whole tokens are spliced as well."""
    choose = random.Random(seed)
    if choose.random() < 0.1:
        return atheris.Mutate(data, limit)
    pieces = PIECE.findall(data.decode(errors="ignore"))
    if len(pieces) < 3 or choose.random() < 0.1:
        pieces = list(choose.choice(EXAMPLES))
    for _ in range(choose.choice((1, 1, 2, 3))):
        other = choose.choice(EXAMPLES)
        start, first = choose.randint(0, len(pieces)), choose.randrange(len(other))
        new = choose.choice(
            ([], [choose.choice(PIECES)], other[first : first + choose.randint(1, 12)])
        )
        pieces[start : start + choose.choice((0, 1, 1, 2, 4))] = new
    return "".join(pieces).encode()[:limit]


def read(data):
    text, *conditions = data.decode(errors="ignore").split(SEPARATOR)
    scope = Scope()
    for condition in conditions:
        try:
            scope = scope.assume(condition)
        except Unreadable as error:
            str(error)
    results = read_claims(text, scope, Header("fuzz"))
    assert results
    for claim in results:
        if isinstance(claim, Claim):
            for term in (claim.statement, *claim.readings, *claim.assumptions):
                to_latex(term)
                assert RAW.isdisjoint(node.op for node in term.walk())
            spans = [node.span for node in claim.statement.walk() if node.span]
            assert all(0 <= start <= end <= len(claim.text) for start, end in spans)


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-timeout=10", "-max_len=400"], read, custom_mutator=mutate)
    atheris.Fuzz()
