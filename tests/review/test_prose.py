"""A verdict stands only as far as the text round the step was understood."""

import re
from pathlib import Path

import pytest

from lemmata.core.outcome import HOLDS, is_finding

from .test_documents import results_of

TEXT = Path(__file__).with_name("prose.txt").read_text(encoding="utf-8")
ROWS = re.findall(r"(?ms)^== (\S+) (\S+)\n(.*?)(?=^== |\Z)", TEXT)
IS_AS_EXPECTED = {
    "unproved": lambda verdicts: not set(verdicts) & set(HOLDS),
    "last": lambda verdicts: verdicts[-1] not in HOLDS,
    "quiet": lambda verdicts: not set(verdicts) & {"refuted", "suspect"},
    "holds": lambda verdicts: verdicts[-1] in HOLDS,
    "refuted": lambda verdicts: "refuted" in verdicts,
}


def audited(folder, text, is_markdown=False):
    path = folder / ("a.md" if is_markdown else "a.tex")
    claim = "<!-- audit: claim -->" if is_markdown else "% audit: claim"
    path.write_text(text.replace("@claim", claim), encoding="utf-8")
    return results_of(path)


@pytest.mark.parametrize(("name", "expected", "text"), ROWS, ids=[row[0] for row in ROWS])
def test_outcome(name, expected, text, tmp_path):
    results = audited(tmp_path, text, name.endswith(".md"))
    verdicts = [result.verdict for result in results]
    assert verdicts and IS_AS_EXPECTED[expected](verdicts), [r.reason for r in results]


@pytest.mark.parametrize(
    ("words", "display", "settled"),
    [
        ("Each spin $s$ points up or down.", "(s + h)^2 = 1 + 2 s h + h^2", ["refuted"]),
        ("Let $a$ and $b$ be widgets.", "(a + b)^2 = a^2 + 2ab + b^2", HOLDS),
        ("The load $w$ acts on the beam.", r"\int_0^1 w x \, dx = w / 2", HOLDS),
        ("Put $s = 2x$. We then double $s$.", "s + x = 3x", HOLDS),
    ],
)
def test_an_open_claim_quotes_the_words_and_its_line_settles_it(words, display, settled, tmp_path):
    claim = f"@claim\n\\[ {display} \\]"
    result = audited(tmp_path, f"{words}\n{claim}")[-1]
    assert result.verdict == "open" and is_finding(result)
    assert words.split(". ")[-1].rstrip(".") in result.reason
    assert ("fails at" in result.details) == ("refuted" in settled)
    (line,) = result.details["paste"]
    assert audited(tmp_path, f"{words}\n{line}\n{claim}")[-1].verdict in settled


def test_an_erratum_needs_no_understood_prose(tmp_path):
    text = "Our first draft had\n% audit: erratum\n\\[ (a + b)^2 = a^2 + b^2 \\]"
    assert [result.verdict for result in audited(tmp_path, text)] == ["refuted"]


def test_a_long_paper_has_idle_sentences_about_notation(tmp_path):
    filler = "Much has been written on this. " * 70
    step = "\\[ (a + b)^2 = a^2 + 2ab + b^2 \\]"
    for opening, mark, is_proved in [
        ("The operation failed.", "", True),
        ("The operation failed.", "@claim\n", True),
        ("Throughout, addition saturates.", "@claim\n", False),
    ]:
        (result,) = audited(tmp_path, f"{opening} {filler}\n{mark}{step}")
        assert (result.verdict == "proved") == is_proved
