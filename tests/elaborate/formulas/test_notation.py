"""Each block of notation.txt is "formula ;; assumptions", then how it must be understood."""

from pathlib import Path

import pytest

from lemmata.core import Claim
from lemmata.core.latex import to_latex

BLOCKS = Path(__file__).with_name("notation.txt").read_text(encoding="utf-8").strip().split("\n\n")


def described(results):
    for result in results:
        if isinstance(result, Claim):
            yield f"reads   {to_latex(result.statement)}"
            yield from (f"or      {to_latex(reading)}" for reading in result.readings)
            if result.assumptions:
                yield f"assumes {' ;; '.join(map(to_latex, result.assumptions))}"
        else:
            yield f"{result.verdict:8}{(result.reason or '').partition(chr(10))[0]}".rstrip()


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_notation(read, block):
    written, *expected = (line.strip() for line in block.splitlines())
    assert list(described(read(written))) == expected
