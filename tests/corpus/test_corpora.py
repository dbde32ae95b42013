"""Claims as papers and textbooks write them, with known answers.

The labels are model-labelled, each confirmed by high-precision evaluation. In papers.jsonl the
rows whose `source` names an erratum restate that slip in our own notation.
"""

import json
from functools import reduce
from pathlib import Path

import pytest

from lemmata.core import Claim, Header, Settings
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.explain import audit_claim
from lemmata.provers.decide import decide


@pytest.mark.parametrize("name", ["papers", "textbook"])
def test_no_verdict_is_wrong_and_most_slips_are_repaired(name, read):
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))
    results = [audit_claim(read(row["claim"], *row["assume"]), Settings()) for row in rows]
    true = [result for row, result in zip(rows, results, strict=True) if row["truth"]]
    false = [result for row, result in zip(rows, results, strict=True) if not row["truth"]]

    assert [r.statement for r in true if r.verdict not in ("proved", "tested")] == []
    # One claim first fails near 7.8e14, beyond any search.
    assert [r.verdict for r in false if r.verdict != "refuted"] in ([], ["tested"])
    assert sum(r.verdict == "proved" for r in true) >= 0.6 * len(true)
    assert sum(bool(r.fixes) for r in false) >= 0.8 * len(false)


def test_no_trap_gets_an_unsound_verdict():
    """Notation that invites a misreading. Where it has two readings, `open` is right too."""
    lines = Path(__file__).with_name("traps.jsonl").read_text(encoding="utf-8").splitlines()
    unsound = []
    for row in map(json.loads, lines):
        scope = reduce(Scope.assume, row["assume"], Scope())
        for claim in read_claims(row["claim"], scope, Header(row["id"])):
            verdict = (decide(claim, Settings()) if isinstance(claim, Claim) else claim).verdict
            if verdict in (("refuted",) if row["truth"] else ("proved", "tested")):
                unsound.append(row["id"])
    assert unsound == []
