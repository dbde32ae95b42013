"""Near misses of every claim in the tables of true ones: none that is proved has a counterexample.

A near miss lacks an assumption, has a weaker one, or has one token changed. Some are still true,
so the judge is the search, which evaluates and shares no rule with the provers. The provers are
called directly, since `decide` would find most counterexamples before it asked them.

Each row gives one seeded near miss, or all of them if LEMMATA_THOROUGH is set.
"""

import os
import re
from pathlib import Path
from random import Random

import pytest

import lemmata
from lemmata.core import Claim, UsageError
from lemmata.core.scenario import Scenario
from lemmata.elaborate.scenarios import scenario_of
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.numbers import Unsupported
from lemmata.kernel.proof import prove
from lemmata.provers import lemmas
from lemmata.provers.scenarios import verdict
from lemmata.search.hunt import Search
from lemmata.search.scenarios.hunt import Hunt

TESTS = Path(__file__).parents[1]
SAMPLE = None if os.environ.get("LEMMATA_THOROUGH") else 1
ORDERS = {
    r"\\le(?![a-z])": [r"\ge", "<"],
    r"\\ge(?![a-z])": [r"\le", ">"],
    r"<": [r"\le ", ">"],
    r">": [r"\ge ", "<"],
    r"\\succ(?![a-z])": [r"\succeq"],
    r"\\(?:succeq|preceq)": [r"\succeq", r"\preceq"],
}
NUMBERS = {
    r"(?<![\d.])0(?![\d.])": ["1", "{-1}"],
    r"(?<![\d.])[1-9](?![\d.])": ["0", "1", "2", "3"],
}
WEAKER = {
    **ORDERS,
    **NUMBERS,
    r"\\ne(?![a-z])|(?<!:)=": [r"\ge ", r"\le "],
    r"\\mathbb\{[NZ]\}": [r"\mathbb{Z}", r"\mathbb{R}"],
    r"\\mathbb\{R\}": [r"\mathbb{C}"],
    r"_\{\+\+\}": ["_{+}", ""],
    r"\\implies": [r"\lor"],
    r"\\land": [r"\lor"],
    r"(?:symmetric|convex|independent|orthogonal)(?: and)?|(?:strongly|strictly) ": [""],
    r"positive definite": ["positive semidefinite", "symmetric"],
    r"(?<=[,{ ])[a-zA-Z], ": [""],
}
CHANGED = {
    **ORDERS,
    **NUMBERS,
    r"(?<= )=(?= )": [r"\le", r"\ge"],
    r"\+": ["-"],
    r"-": ["+"],
    r"\^(?:2|\\top|\{-1\})": [""],
    r"(?<![\\a-z])\|([^|]+)\|": [r"(\1)"],
    r"\\(?:max|min)": [r"\max", r"\min"],
    r"\\(?:sin|cos)": [r"\sin", r"\cos"],
    r"\\lfloor([^\\]*)\\rfloor": [r"\\lceil\1\\rceil"],
    r"(?<![\\A-Za-z{])([A-Za-z]) ([A-Za-z])(?![A-Za-z(_^])": [r"\2 \1"],
    r"(?<=_)[ik](?![a-z])": ["j", "1"],
    r"\\eta": [r"\mu"],
    r"\\mu": [" L "],
}


def edited(text, edits):
    for pattern, replacements in edits.items():
        for found in re.finditer(pattern, text):
            for new in replacements:
                new = found.expand(new) if found.groups() else new
                yield text[: found.start()] + new + text[found.end() :]


def near_misses(text, *assumed):
    found = [(new, *assumed) for new in edited(text, CHANGED)]
    for k, assumption in enumerate(assumed):
        for new in ([], *([weaker] for weaker in edited(assumption, WEAKER))):
            found.append((text, *assumed[:k], *new, *assumed[k + 1 :]))
    return [row for row in dict.fromkeys(found) if row != (text, *assumed)]


def plain_outcome(claim):
    """None if it is not proved, and else whether it is refuted too."""
    context = context_of(claim)
    if not (prove(claim, context) or lemmas.prove(claim, context)):
        return None
    search = Search(claim.header, context, 0)
    return bool(search.glance() or search.finish())


def scenario_outcome(claim):
    scenario = claim.posed and scenario_of(claim.posed)
    if not (isinstance(scenario, Scenario) and verdict.prove(claim, scenario)):
        return None
    hunt = Hunt(scenario, 0)
    return bool(hunt.glance() or hunt.finish())


def outcome(judge, text, *assumed):
    try:
        claim = lemmata.claim("row", text, assume=assumed)
        return judge(claim) if isinstance(claim, Claim) else None
    except (UsageError, Unsupported):
        return None


def lines(name):
    text = (TESTS / name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def rows():
    for name in ("true_claims", "rules"):
        yield from (
            (plain_outcome, line.split(" ; ")) for line in lines(f"kernel/proof/{name}.txt")
        )
    for name in ("spectra", "gaussians", "markov"):
        shared = []
        for wanted, _, rest in (line.partition(" ") for line in lines(f"theories/{name}.txt")):
            parts = rest.split(" ;; ") if rest else []
            shared = parts if wanted == "given" else shared
            if wanted in ("proved", "holds"):
                yield plain_outcome, [parts[0], *shared, *parts[1:]]
    for name in ("optimisation", "conditioning"):
        for line in lines(f"provers/scenarios/{name}.txt"):
            if line.startswith("P "):
                text, _, *assumed = line[2:].split(" ;; ")
                yield scenario_outcome, [text, *assumed]


@pytest.mark.parametrize(("judge", "row"), list(rows()))
def test_no_near_miss_is_both_proved_and_refuted(judge, row):
    misses = near_misses(*row)
    Random(row[0]).shuffle(misses)
    assert [miss for miss in misses[:SAMPLE] if outcome(judge, *miss)] == []


def test_a_long_recurrence_is_searched_without_deep_recursion():
    rule = r"t_{k+1} = \frac{1 + \sqrt{1 + 4 t_k^2}}{2}"
    assert outcome(scenario_outcome, "t_{k+1}^2 - t_{k+1} = t_k^2", rule, "t_1 = 2") is False


def test_a_prover_that_accepts_everything_is_caught(monkeypatch):
    monkeypatch.setitem(globals(), "prove", lambda *_: True)
    row = r"\sqrt{x^2} = x", r"x \ge 0"
    assert outcome(plain_outcome, *row) is False
    assert (row[0],) in [miss for miss in near_misses(*row) if outcome(plain_outcome, *miss)]
