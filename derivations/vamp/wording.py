"""Slips of notation. Each has an evident repair, and no computation can settle it."""

from lemmata import external

slips = [
    external(
        "vamp-arg-names",
        "Notation: w^p has N blocks, not n, and the functions of the q side take gamma_2 and "
        "alpha_2. As printed, (104) has symbols on its right side that its left does not bind.",
        source="the notes on VAMP, (92), condition 3 and (104)",
    ),
    external(
        "vamp-se-gamma-bar",
        "Notation: the left side needs a bar, since the unbarred gamma is random. "
        "The start, tau_10 = E[U_0^2], is missing too.",
        source="the notes on VAMP, (96), last line",
    ),
    external(
        "vamp-init-alpha",
        "Notation: the index k should be 0, the only case established at this point.",
        source="the notes on VAMP, base case",
    ),
    external(
        "vamp-induction-label",
        "Wording: the step that is left out as similar leads from H(k, k) to H(k + 1, k).",
        source="the notes on VAMP, induction, first line",
    ),
    external(
        "vamp-gamma-point",
        "Notation: the point of continuity is (gamma, alpha), not (gamma, gamma). "
        "For VAMP, alpha must be neither 0 nor 1 there.",
        source="the notes on VAMP, induction",
    ),
    external(
        "vamp-lemma7-symbol",
        "Notation: s_k and its moments are never defined. The results under this id read v_k.",
        source="the notes on VAMP, (120)",
    ),
    external(
        "vamp-variance-symbols",
        "Notation: P_l and p stand for P_k, w^p for W^p, and the last tau_k for tau_2k. "
        "vamp-variance checks the chain with these repairs.",
        source="the notes on VAMP, last chain",
    ),
]
