"""Renaming a declared or a bound symbol changes no verdict."""

import re
from random import Random

import pytest

from lemmata.core import Claim, Settings
from lemmata.explain import audit_claim

# Every letter that some convention speaks of, and a few that none does.
LETTERS = [*"abcdfghijklmnpqrstuvwxyzABCFHIKLMNPQSTXYZ"]
LETTERS += [
    rf"\{name} "
    for name in ["alpha", "delta", "epsilon", "eta", "lambda", "mu", "pi", "sigma", "theta", "xi"]
]
DRAWS = 8
R = r"\in \mathbb{R}"
ROWS = [
    rf"(#1 + #2)^2 = #1^2 + 2 #1 #2 + #2^2 ;; #1, #2 {R}",
    rf"#1^2 \ge #1 ;; #1 {R}",
    r"#1^2 \ge #1 ;; #1 \in \mathbb{Z}",
    rf"\lfloor #1 / 2 \rfloor + \lceil #1 / 2 \rceil = #1 ;; #1 {R}",
    rf"#1! \ge 1 ;; #1 {R} ;; #1 > 0",
    rf"#1 #2 = #2 #1 ;; #1, #2 {R}^{{2 \times 2}}",
    rf"#1 #2 = #2 #1 ;; #1 {R}^{{2 \times 2}} ;; #2 {R}",
    rf"\|#1 - #3 #2\|^2 = \|#1\|^2 - 2 #3 #1^\top #2 + #3^2 \|#2\|^2 ;; #1, #2 {R}^3 ;; #3 {R}",
    rf"\langle #1 + #2, #1 \rangle = \|#1\|^2 ;; #1, #2 {R}^{{#3}} ;; #3 \in \mathbb{{N}}",
    r"\sum_{#1=1}^{#2} #1 = \frac{#2^2 + #2}{2} ;; #2 \in \mathbb{N}",
    r"\sum_{#1=1}^{#2} #1^2 = \frac{#2^2 + #2}{2} ;; #2 \in \mathbb{N}",
    rf"\int_0^1 #2 #1 \, \mathrm{{d}} #1 = \frac{{#2}}{{2}} ;; #2 {R}",
    rf"\frac{{\partial}}{{\partial #1}} (#1^2 #2) = 2 #1 #2 ;; #1, #2 {R}",
    rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}} #1}} (#1 #2) = #2 ;; #1, #2 {R} ;; #1 #2 = 1",
    rf"#1(0) > 0 ;; #1 : \mathbb{{R}} \to \mathbb{{R}} ;; #1(#2) > 0 ;; #2 {R}",
    rf"#1(#2) > 0 \implies #1(0) > 0 ;; #1 : \mathbb{{R}} \to \mathbb{{R}} ;; #2 {R}",
    rf"#1(#2) = #1(-#2) ;; #1 : \mathbb{{R}} \to \mathbb{{R}} ;; #2 {R}",
    rf"\mathrm{{Var}}(#1 + #2) = \mathrm{{Var}}(#1) ;; #1 \sim \mathrm{{Exp}}(1) ;; #2 {R}",
    rf"\mathbb{{E}}[#1 #2] = #2 ;; #1 \sim \mathrm{{Exp}}(1) ;; #2 {R} ;; #2 - #1 = 1",
    rf"\sum_{{#1=1}}^3 {{#2}}_{{#1}} > 0 ;; #2 {R}^3 ;; #2 > 0",
    r"\lim_{#1 \to 0} \frac{\sin #1}{#1} = 1",
    r"\lim_{#1 \to \infty} \sin(\pi #1) = 0",
    r"\lim_{#1 \to \infty} \cos(\pi #1) = 1",
    r"\lim_{#1 \to \infty} \frac{\tan #1}{#1} = 0",
    r"\lim_{#1 \to \infty} \frac{(-1)^{#1}}{#1} = 0",
    r"\lim_{#1 \to \infty} (#1 - \lfloor #1 \rfloor) = 0",
    r"\lim_{#1 \to \infty} (1 + 1/#1)^{#1} = 2",
    r"\lim_{#1 \to \infty} \sum_{#2=0}^{#1} 2^{-#2} = 2",
    rf"\frac{{#1#2}}{{#1#3}} = \frac{{#2}}{{#3}} ;; #1, #2, #3 {R}",
    rf"#1 = #2 #3^2 ;; #1, #2, #3 {R}",
    rf"|#1 - #2| = |#2 - #1| ;; #1, #2 {R}",
]


def verdict(read, row, letters):
    claim = read(*re.sub(r"#(\d)", lambda found: letters[int(found[1]) - 1], row).split(" ;; "))
    found = (audit_claim(claim, Settings()) if isinstance(claim, Claim) else claim).verdict
    return "holds" if found in ("proved", "tested") else found


@pytest.mark.parametrize("row", ROWS)
def test_any_letters_give_the_same_verdict(read, row, monkeypatch):
    monkeypatch.setattr("lemmata.explain.fixes.find_fixes", lambda *_: ())  # no verdict needs one
    random = Random(row)
    plain = verdict(read, row, "uvw")
    for letters in (random.sample(LETTERS, 3) for _ in range(DRAWS)):
        assert verdict(read, row, letters) == plain, letters
