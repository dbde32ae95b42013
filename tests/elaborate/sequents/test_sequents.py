import os
import subprocess
import sys

from lemmata.core import sym
from lemmata.core.latex import to_latex
from lemmata.core.types import Family, Function, Random, Scalar, Tensor
from lemmata.elaborate.sequents import Closing

DIGEST = r"""
from lemmata.core import Header
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.elaborate.sequents import Closing
scope = Scope().assume(r"p_i > 0, q_i > 0, X \sim P")
(claim,) = read_claims(r"\sum_{i=1}^n p_i q_k \|A x\| \ge a \mathbb{E}[X]", scope, Header("c"))
print(Closing(claim).sequent.digest)
"""


def test_the_digest_is_the_same_in_every_process():
    runs = [{**os.environ, "PYTHONHASHSEED": seed} for seed in "12"]
    digests = {subprocess.check_output([sys.executable, "-c", DIGEST], env=env) for env in runs}
    assert len(digests) == 1


def test_the_digest_tells_claims_apart_but_not_their_spacing(read):
    def digest(*texts):
        return Closing(read(*texts)).sequent.digest

    assert digest("x^2 > 0", "x > 0") == digest("x^{2}>0", "x>0")
    assert len({digest("x^2 > 0", "x > 0"), digest("x^2 > 0"), digest("x^3 > 0")}) == 3


def test_each_type_has_its_origin(read):
    claim = read(
        r"\sum_{i=1}^n \mathbb{E}[X_i] + \|\nabla f(x)\| \ge c",
        r"X_i \sim P",
        r"x \in \mathbb{R}^d",
    )
    found = {d.name: (d.type, d.origin) for d in Closing(claim).sequent.declarations}
    vector = Tensor((sym("d"),))
    assert found["x"] == (vector, "stated")
    assert found["f"] == (Function((vector,), Scalar()), "use")
    assert found["X"] == (Family(Random(Scalar())), "stated")
    assert found["n"] == (Scalar("integer"), "use")
    assert found["c"] == (Scalar(), "default")


def test_quantifiers_are_written_out(read):
    sequent = Closing(read("p_1 + p_2 > 0", "p_i > 0")).sequent
    assert r"p_i > 0 \quad \forall i" in map(to_latex, sequent.assumptions)
