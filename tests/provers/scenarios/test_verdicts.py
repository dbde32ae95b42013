"""Claims about classes of functions and about conditioning, each true and with a slip."""

import json
import re
from pathlib import Path

import pytest

from lemmata import claim
from lemmata.core import Claim, Settings
from lemmata.explain import audit_claim
from lemmata.provers.decide import decide

HERE = Path(__file__).parent
LINES = [line for path in sorted(HERE.glob("*.txt")) for line in path.read_text().splitlines()]
ROWS = [line for line in LINES if line and not line.startswith("#")]
SMOOTH = r"f \text{ is } L\text{-smooth}"
STEP = r"x_{t+1} = x_t - \eta \nabla f(x_t)"


def verdict(text, *assumptions):
    made = claim("c", text, assume=assumptions)
    return decide(made, Settings()) if isinstance(made, Claim) else made


@pytest.mark.parametrize("row", ROWS, ids=range(len(ROWS)))
def test_it_holds_and_its_slip_is_refuted(row):
    text, slip, *assumptions = (part.strip() for part in row[2:].split(";;"))
    old, new = (part.strip() for part in slip.split("=>"))
    *_, last = re.finditer(re.escape(old) + "(?!ft)", text)
    wanted = ("proved",) if row[0] == "P" else ("proved", "tested")
    assert verdict(text, *assumptions).verdict in wanted
    slipped = text[: last.start()] + new + text[last.end() :]
    assert verdict(slipped, *assumptions).verdict == "refuted"


def test_steps_of_research_appendices():
    lines = (HERE.parents[1] / "corpus" / "research_optimisation.jsonl").read_text().splitlines()
    results = {True: [], False: []}
    for row in map(json.loads, lines):
        made = claim("c", row["claim"], assume=row["assume"])
        results[row["truth"]].append(audit_claim(made, Settings()))
    assert {result.verdict for result in results[True]} <= {"proved", "tested"}
    assert {result.verdict for result in results[False]} == {"refuted"}
    assert sum(result.verdict == "proved" for result in results[True]) >= 14
    assert sum(bool(result.fixes) for result in results[False]) >= 16


@pytest.mark.parametrize(
    "written",
    [
        # No function is both, so nothing may pass.
        r"f(x) \le f(y) ;; f \text{ is } 1\text{-smooth and } 2\text{-strongly convex}",
        # The word says that the estimate is bounded, and the models have no such law.
        r"\mathbb{E}[X \mid Y] = 0 ;; X \sim \mathrm{Cauchy}(0, 1) ;; Y \text{ is bounded}",
        # Only the Euclidean norm is tried, and in it this is true.
        r"\|g\|_* \le \|g\| ;; g \in \partial f(x) ;; x \in \mathbb{R}^d",
        # False, but true of every function that acts on each coordinate alone.
        r"\|\nabla f(x) - \nabla f(y)\|_1 \le L \|x - y\|_1 ;; f \text{ is } L\text{-smooth}",
        r"\|\Pi_C(x) - \Pi_C(y)\|_\infty \le \|x - y\|_\infty ;; C \text{ is a convex set}",
        # False, but only after many steps.
        r"a_k \le 100 ;; a_{k+1} = a_k + 1/k ;; a_1 = 0",
        r"a_k \le 30 ;; a_{k+1} \le 1.01 a_k ;; a_1 = 1",
        # True, but only because the bound holds at every step.
        r"a_1 = 0 ;; a_{k+1} = 2 a_k ;; |a_k| \le 1",
        r"c \le 0 ;; x_{k+1} = x_k + \max(0, k - 50) c ;; x_k \le 1000",
        rf"c \le 0 ;; {SMOOTH} ;; {STEP} ;; \eta = 1/L ;; f(x_t) \ge 0 ;; |\nabla f(x_t)| \ge c",
        r"c \le 0 ;; x_{k+1}^2 = x_k^2 - c",
        # Nothing says of which function it is the minimiser.
        r"f(x^*) + g(x^*) \le f(x) + g(x) ;; f, g \text{ are } L\text{-smooth}",
    ],
)
def test_what_the_models_do_not_cover_is_open(written):
    assert verdict(*written.split(" ;; ")).verdict == "open"


def test_a_fix_is_the_tightest_small_edit():
    text = r"f(x_{t+1}) \le f(x_t) - \frac{1}{L} \|\nabla f(x_t)\|^2"
    made = claim("c", text, assume=[SMOOTH, STEP, r"\eta = 1/L"])
    (fix,) = audit_claim(made, Settings()).fixes
    assert (fix.statement, fix.verdict) == (text.replace("{L}", "{2 L}"), "proved")


def test_what_custom_supplies_is_listed():
    result = verdict(r"\|\nabla f(x)\|^2 \le 2L (f(x) - f^*)", SMOOTH)
    assert result.verdict == "proved"
    assert {r"f^{*} = \inf f", "L > 0"} <= set(result.inferred)


def test_two_sides_may_be_passed_apart():
    made = claim("c", r"\mathbb{E}[\mathbb{E}[X \mid Y]]", r"\mathbb{E}[X]")
    assert decide(made, Settings()).verdict == "proved"


def test_an_unmarked_step_is_proved_from_the_prose(project):
    step = r"f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2"
    project.write("a.md", f"Let $f$ be $L$-smooth. Then\n\n$$\n{step}\n$$\n")
    project.lemmata("audit", "a.md", "--jobs", "1")
    assert list(project.verdicts().values()) == ["proved"]


def test_a_fix_can_rewrite_a_conditional_expectation():
    made = claim("c", r"\mathbb{E}_t[X + Y] = 2\mathbb{E}_t[X] + \mathbb{E}_t[Y]")
    assert audit_claim(made, Settings()).fixes


def test_two_times_of_a_filtration_differ():
    assert verdict(r"\mathbb{E}_t[X] = \mathbb{E}_s[X]").verdict == "refuted"
