"""The worked proof of convergence is green, and red with any one slip."""

import re
from pathlib import Path

import pytest

from lemmata.core import Settings
from lemmata.provers.decide import decide
from lemmata.review.documents import document_items

PROOF = (Path(__file__).parents[3] / "examples" / "sgd" / "proof.md").read_text()
FIRST_DISPLAY = PROOF.index("$$")
SLIPS = {
    r"(?<= )\+(?= )": "-",
    r"(?<= )-(?= )": "+",
    r"(?<= )2(?=\\eta|L)": "",
    r"(?<=\\eta)\^2|(?<=\\sigma)\^2": "",
    r"\\le(?!ft)": r"\ge",
    r"(?<=\\frac\{\\mu\}\{)2": "1",
    r"(?<=\\eta)\\mu": " L",
}
PLANTED = [
    PROOF[: found.start()] + new + PROOF[found.end() :]
    for pattern, new in SLIPS.items()
    for found in re.compile(pattern).finditer(PROOF, FIRST_DISPLAY)
]


def test_every_step_is_proved_under_few_directives(project):
    project.write("proof.md", PROOF)
    assert project.lemmata("audit", "proof.md", "--jobs", "1") == 0
    assert list(project.verdicts().values()) == ["proved"] * 9
    assert PROOF.count("audit:") <= 5


def steps(project, text):
    project.write("proof.md", text)
    return {item.step.text: item.step for item in document_items(project.folder / "proof.md")}


@pytest.mark.parametrize("text", PLANTED, ids=range(len(PLANTED)))
def test_a_slip_is_refuted(project, text):
    """Only the steps that it changes are checked again, the equations first."""
    sound = steps(project, PROOF)
    changed = [step for key, step in steps(project, text).items() if key not in sound]
    changed.sort(key=lambda step: step.sign != "=")
    assert any(decide(step.claim(), Settings()).verdict == "refuted" for step in changed)


def test_a_slip_turns_the_gate_red(project):
    project.write("proof.md", PROOF.replace(r"\left(2L", r"\left(L"))
    assert project.lemmata("audit", "proof.md", "--jobs", "1") == 1
