"""What is exact for every N: the constraint on V, Lemma 4, the split of q_k and its projector."""

import sympy as sp

from lemmata import claim, derive

N, s, d = sp.symbols("N s d", integer=True, positive=True)
V = sp.MatrixSymbol("V", N, N)
v = sp.MatrixSymbol("v", N, 1)
A, B = sp.MatrixSymbol("A", N, s), sp.MatrixSymbol("B", N, s)
ORTHOGONAL = sp.Eq(V.T * V, sp.Identity(N))

q = V.T * v
isometry = claim(
    "vamp-isometry",
    q.T * q,
    v.T * v,
    assume=[ORTHOGONAL],
    source="the notes on VAMP, last chain, (b)",
)

# The columns P_k = V U_k are (91) itself. The columns V_(k-1) come through Q = V^T V_(k-1).
constraint = [
    claim(
        "vamp-constraint", V * (V.T * A), A, assume=[ORTHOGONAL], source="the notes on VAMP, (107)"
    ),
    claim(
        "vamp-constraint/gram",
        (V * B).T * (V * B),
        B.T * B,
        assume=[ORTHOGONAL],
        source="the notes on VAMP, (107)",
    ),
]

# U and T are the bases of the complements of A and B, and F is the fresh Haar matrix.
U, T, F = sp.MatrixSymbol("U", N, d), sp.MatrixSymbol("T", N, d), sp.MatrixSymbol("F", d, d)
gram_inverse = (A.T * A).inv()
conditioned = A * gram_inverse * B.T + U * F * T.T
determined = B * gram_inverse * A.T * v
random = T * F.T * U.T * v

split = derive(
    "vamp-split", conditioned.T * v, assume=[s <= N], source="the notes on VAMP, (109) to (111)"
)
split.conclude(determined + random, "transpose (108); A needs full column rank")

projection = A * gram_inverse * A.T
# Every matrix whose columns are orthogonal to those of U is of this form.
beside = (sp.Identity(N) - U * U.T) * B
projector = claim(
    "vamp-projector",
    U * U.T,
    sp.Identity(N) - projection.xreplace({A: beside}),
    assume=[sp.Eq(N, s + d), sp.Eq(U.T * U, sp.Identity(d))],
    source="the notes on VAMP, proof of Lemma 7",
    note="A is written as (I - U U^T) B, and has full column rank.",
)
