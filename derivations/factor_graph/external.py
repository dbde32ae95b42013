"""Rows that are matters of wording, or that our copy of the paper cannot settle."""

from lemmata import external

from .model import PAPER

rows = [
    external(
        "fg-descent",
        "Wording: the step that maximises the likelihood is gradient ascent, not descent.",
        source=PAPER + "(14)",
    ),
    external(
        "fg-noise-rate",
        "Ambiguous: 2% of DBLP's pairs of nodes are a thousand times its edges, so a share of "
        "the edges may be meant. add_noise offers both.",
        source=PAPER + "section 4.3",
    ),
    external(
        "fg-gain",
        "The gains of 6.34%, 16.36% and 12.13% over the spin glass cannot be checked: our copy "
        "has lost the figures and the shares of priors, and our factors are reconstructed.",
        source=PAPER + "abstract and section 4.4",
    ),
]
