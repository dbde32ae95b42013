"""A cold `lemmata check` is mostly imports, so what it loads is counted."""

import subprocess
import sys

import pytest

PARENT = """
from lemmata.cli import main
from lemmata.run import pool

pool._UNWATCHED_SECONDS = 1e9  # or a busy machine would load psutil
main(["check", sys.argv[1]])
"""
WORKER = """
from lemmata.core import Settings
from lemmata.explain import audit_claim
from lemmata.run import worker
from lemmata.run.source import Source

(claim,) = worker.load(Source("formula", sys.argv[1]), None).items
print(audit_claim(claim, Settings()).verdict)
"""
NEVER = [
    "numpy", "sympy", "scipy", "z3", "hashlib", "tomllib", "json", "traceback",
    "lemmata.review", "lemmata.crosschecks", "lemmata.core.scenario", "lemmata.theories.special",
    "lemmata.syntax.documents", "lemmata.elaborate.documents", "lemmata.elaborate.inference",
]  # fmt: skip


def loaded(program, formula):
    """The first word printed, and the modules that the program adds."""
    code = f"import sys; before = {{*sys.modules}}\n{program}\nprint(*sys.modules.keys() - before)"
    output = subprocess.check_output([sys.executable, "-c", code, formula], text=True)
    return output.split()[0], set(output.splitlines()[-1].split())


def ours(modules):
    return [name for name in modules if name.startswith("lemmata")]


@pytest.mark.parametrize(
    ("formula", "verdict", "most", "unused"),
    [
        ("(a+b)^2 = a^2 + 2ab + b^2", "proved", 205, ["mpmath", "lemmata.search.adversaries"]),
        ("(a+b)^2 = a^2 + ab + b^2", "refuted", 215, ["lemmata.search.adversaries"]),
        (
            r"2 \arctan \frac{x}{1 + x^2} = \arctan \frac{2x + 2x^3}{1 + x^2 + x^4}",
            "tested",
            225,
            ["mpmath", "lemmata.explain.fixes"],
        ),
    ],
)
def test_a_worker_loads_what_the_claim_needs(formula, verdict, most, unused):
    found, modules = loaded(WORKER, formula)
    assert found == verdict
    assert modules.intersection(NEVER + unused) == set()
    assert len(ours(modules)) <= most


def test_the_parent_loads_no_mathematics():
    found, modules = loaded(PARENT, "x + x = 2x")
    assert found == "proved"
    unused = {*NEVER, "flint", "lemmata.core.vocabulary"}
    assert modules & unused == set()
    assert len(ours(modules)) <= 25
