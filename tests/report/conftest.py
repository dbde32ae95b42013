import math

import pytest

from lemmata.core import Counterexample, Diagram, DomainGap, Fix, Header, Plot, Result, Series
from lemmata.report.record import Report

AWKWARD = '<script>alert("x")</script> </noscript> [a](b) `c` *d* | 100% \x1b[31m\x00\n::error::y'


def step(number, line, verdict, statement, **fields):
    header = Header(f"variance/{number}", "my paper.tex", line, None)
    return Result(header, verdict, statement=statement, **fields)


@pytest.fixture
def report():
    decay = Series("bound", (1, 2, 4, 8, 16), (1, 0.25, 0.06, 0.016, 0.004))
    measured = Series("measured", (1, 2, 4, 8, 16), (0.8, 0.2, math.nan, 0.01, 0.003), "points")
    edges = (("a", "b", "1 | 0.3"), ("b", "a", "0 | 0.4"), ("a", "a", "0 | 0.7"))
    figures = (
        Plot("Error against size", "n", "error", (decay, measured), True, True, (("limit", 6),)),
        Diagram("Automaton", ("a", "b"), edges),
    )
    results = [
        step(1, 10, "given", r"\bar{x} := \frac{1}{n} \sum_{i=1}^n x_i"),
        step(
            2,
            11,
            "proved",
            r"\sum_{i=1}^n (x_i - \mu)^2 = \sum_{i=1}^n \left(x_i^2 - 2 \mu x_i + \mu^2\right)",
            method="linearity of sums",
            assumptions=(r"n \in \mathbb{N}", r"\mu \in \mathbb{R}"),
        ),
        step(
            3,
            12,
            "suspect",
            r"\log \frac{p}{(p+q)/2} = \log p - \log(p+q) - \log 2",
            counterexample=Counterexample({"p": "1/2", "q": "1"}, "-0.405...", "-1.791..."),
            fixes=(
                Fix("flip a sign", r"\log \frac{2p}{p+q} = \log \frac{p}{p+q} + \log 2", "proved"),
            ),
        ),
        step(
            4,
            13,
            "open",
            r"\operatorname{tr}(AB) = \operatorname{tr}(BA)",
            reason="A has no shape",
            details={"paste": [r"% audit: assume A \in \mathbb{R}^{n \times n}"]},
        ),
        step(5, 14, "open", r"\int_0^1 (x", details={"lint": ["( is never closed"]}),
        Result(
            Header("logarithm", "notes.ipynb", 2, cell=3),
            "tested",
            statement=r"\log x^2 = 2 \log x",
            domain_gap=DomainGap({"x": "-1"}, "rhs", "x > 0"),
        ),
        Result(
            Header("old", "claims.py", 5, "refuted", source="the notes, Lemma 1"),
            "refuted",
            statement=r"\sqrt{x^2} = x",
            counterexample=Counterexample({"x": "-1"}, "1", "-1"),
        ),
        Result(
            Header("rate", "claims.py", 9, note="The error falls as the square of the size."),
            "tested",
            "statistical",
            r"\text{The estimate converges}",
            method="t-test",
            trusts=("statistics",),
            points=100000,
            details={"effect": math.inf},
            figures=figures,
        ),
    ]
    return Report(7, results)


@pytest.fixture
def awkward():
    """A report with markup and control characters in every field that a user can write."""
    text = AWKWARD
    series = Series(text, (1.0,), (2.0,))
    result = Result(
        Header(text, text, 1, source=text, note=text),
        "refuted",
        statement=rf"\text{{{text}}} \href{{javascript:f()}}{{x}} {text} ```",
        assumptions=(text,),
        understood=text,
        method=text,
        reason=text + "\udc80",
        counterexample=Counterexample({text: text}, text, text),
        fixes=(Fix(text, text, "proved"),),
        details={text: text, "paste": [text]},
        figures=(
            Plot(text, text, text, (series,), marks=((text, 1.0),)),
            Diagram(text, (text,), ((text, text, text),)),
        ),
    )
    return Report(0, [result])
