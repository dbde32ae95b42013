"""Rows that are matters of wording, or that need a data set which is not shipped."""

from lemmata import external

from .model import PAPER

DATA = "It needs the real graphs: tests/numerics/test_factor_graph.py checks it, given them."

rows = [
    external(
        "fg-descent",
        "Wording: the step that maximises the likelihood is gradient ascent, not descent.",
        source=PAPER + "(14)",
    ),
    external(
        "fg-errors-5b",
        "Doubtful: all neighbours of the dolphins 47 and 54, which are said to be misplaced, lie "
        f"in their own group. {DATA}",
        source=PAPER + "Fig. 5b",
    ),
    external(
        "fg-priors",
        f"The added edges are new, and the constraints agree with the known groups. {DATA}",
        source=PAPER + "section 4.3",
    ),
    external(
        "fg-sizes",
        f"The numbers of nodes, edges and communities are right. {DATA}",
        source=PAPER + "section 4.1",
    ),
    external(
        "fg-dblp-partition",
        f"DBLP's 13,477 communities are no partition: they overlap, and miss nodes. {DATA}",
        source=PAPER + "section 4.1",
    ),
    external(
        "fg-noise-rate",
        "Ambiguous: 2% of DBLP's pairs of nodes are a thousand times its edges, so a share of "
        "the edges may be meant. add_noise offers both.",
        source=PAPER + "section 4.3",
    ),
    external(
        "fg-robust",
        "That priors beat greedy modularity under noise is an experiment, and ours is with "
        f"reconstructed factors. {DATA}",
        source=PAPER + "Fig. 6",
    ),
    external(
        "fg-gain",
        "The gains of 6.34%, 16.36% and 12.13% over the spin glass cannot be checked: our copy "
        "has lost the figures and the shares of priors, and our factors are reconstructed.",
        source=PAPER + "abstract and section 4.4",
    ),
]
