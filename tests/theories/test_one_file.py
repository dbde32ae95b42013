"""A new function, law or matrix operation is one file, and rare families cost nothing unused."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
CLAIMS = {
    r"\operatorname{versin} 2x = 2\sin^2 x": "proved",
    r"\operatorname{versin} 2x = \sin^2 x": "refuted",
    r"\frac{d}{dx} \operatorname{versin}(x) = \sin x": "proved",
    r"\lim_{x \to 0} \frac{\operatorname{versin}(x)}{x^2} = \frac12": "proved",
    r"\mathbb{E}[X] = \frac{a}{a + 1} ; X \sim \mathrm{Power}(a)": "proved",
    r"\mathbb{E}[X] = a ; X \sim \mathrm{Power}(a)": "refuted",
    rf"\operatorname{{atr}}(A^\top) = \operatorname{{atr}}(A) ; {SQUARE}": "tested",
    rf"\operatorname{{atr}}(AB) = \operatorname{{atr}}(BA) ; {SQUARE}": "refuted",
}
DECIDE = """
import json, sys
from functools import reduce
import lemmata.theories
lemmata.theories.__path__.append(sys.argv[1])
from lemmata.core import Header, Settings
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.provers.decide import decide

results = []
for row in sys.argv[2:]:
    text, *assumptions = row.split(" ; ")
    (claim,) = read_claims(text, reduce(Scope.assume, assumptions, Scope()), Header("claim"))
    results.append(decide(claim, Settings()))
"""
REPORT = r"""
import numpy, lemmata
from lemmata.core import apply, sym
from lemmata.elaborate.python.sympy_export import to_sympy

def code(x):
    return 2 * numpy.sin(x / 2) ** 2

check = lemmata.crosscheck("c", r"\operatorname{versin}(x)", code, assume=["1 < x < 2"])
print(json.dumps({
    "verdicts": [result.verdict for result in results],
    "printed": results[0].understood,
    "replayed": results[1].details["replayed with mpmath"],
    "sympy": str(to_sympy(apply("versine", sym("x")))),
    "code": check.run(Settings(points=30))[0].verdict,
}))
"""


def run(script, *arguments):
    call = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(call, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_stage_follows_from_the_entries(tmp_path):
    shutil.copy(Path(__file__).with_name("newcomer.txt"), tmp_path / "newcomer.py")
    assert json.loads(run(DECIDE + REPORT, tmp_path, *CLAIMS)) == {
        "verdicts": list(CLAIMS.values()),
        "printed": r"\operatorname{versin}(2 x) = 2 \sin^2(x)",
        "replayed": True,
        "sympy": "1 - cos(x)",
        "code": "tested",
    }


def test_a_plain_formula_loads_no_special_function(tmp_path):
    loaded = run(DECIDE + "print(*sys.modules)", tmp_path, r"\sin 2x = 2 \sin x \cos x")
    assert "lemmata.theories.trigonometry" in loaded
    assert "lemmata.theories.special" not in loaded
