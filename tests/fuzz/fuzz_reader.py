"""Coverage-guided fuzzing of the LaTeX reader. Not part of the test suite: it needs atheris.

    python tests/fuzz/fuzz_reader.py -max_total_time=1200

The reader may refuse anything, but it must not raise anything else, hang, or give a term that is
outside the vocabulary or cannot be printed.
Keep its findings in tests/elaborate/formulas/test_limits.py.
"""

import sys
from pathlib import Path

import atheris
from splicing import splicer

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


def examples():
    """The formulas of the reader's tests, each with its assumptions."""
    path = Path(__file__).parents[1] / "elaborate/formulas/notation.txt"
    return [block.splitlines()[0] for block in path.read_text(encoding="utf-8").split("\n\n")]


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
    options = [*sys.argv, "-timeout=10", "-max_len=400"]
    atheris.Setup(options, read, custom_mutator=splicer(examples()))
    atheris.Fuzz()
