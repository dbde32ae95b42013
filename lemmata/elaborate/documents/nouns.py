"""Nouns that are known to name numbers or arrays. Of any other thing, no law is known."""

from __future__ import annotations

from .. import conventions
from .vocabulary import words

CONSTANTS = words(
    """constant coefficient parameter hyperparameter rate size stepsize factor scalar number count
    dimension horizon threshold tolerance bound budget radius margin integer index exponent order
    degree rank length width depth precision accuracy bandwidth modulus period strength penalty
    multiplier limit level diameter mean variance deviation expectation total prior smoothness"""
)
"""Numbers that stay as they are under a sum, an integral or a mean, unless more is said."""
STEADY = CONSTANTS | words("matrix vector")
QUANTITIES = CONSTANTS | words(
    """value quantity variable real amount weight bias loss cost risk error residual regret reward
    return score logit label target output input response outcome prediction estimate estimator
    observation measurement sample datum data noise signal feature covariate regressor treatment
    effect slope intercept offset scale gain asset liability efficiency payment fee fare dose salary
    rent debt loan deposit balance premium dividend yield spread load stress strain torque tension
    gradient altitude elevation latitude longitude lifetime delay latency throughput rating grade
    mark vote odds chance total average count tally resistor base eccentricity gravity ratio
    fraction proportion share percentage probability likelihood posterior density entropy divergence
    information odds frequency average median quantile statistic moment correlation maximum minimum
    supremum infimum optimum gap difference increment decrement change distance norm angle phase
    height area volume side edge perimeter time duration age epoch iteration round step speed
    velocity acceleration mass charge energy work power force pressure temperature heat current
    voltage resistance capacitance inductance conductivity viscosity stiffness friction damping
    concentration flux intensity wavelength momentum position displacement coordinate entry
    component price wage income profit revenue demand supply utility consumption capital wealth
    payoff bet stake interest discount tax population unknown root solution endpoint digit numerator
    denominator remainder quotient prime divisor argument function objective activation potential
    decay confidence significance magnitude amplitude eigenvalue trace determinant logarithm
    polynomial sequence series process martingale walk rv r.v schedule scheduler copy advantage
    performance complexity capacity"""
)
ARRAYS = words(
    """vector matrix point iterate state action direction gradient subgradient minimizer minimiser
    maximizer maximiser embedding representation example instance image column row eigenvector
    update perturbation initialization initialisation distribution policy model hypothesis predictor
    classifier network layer dataset arm agent player node vertex class individual event"""
)
"""Things that are vectors or indices if they are computed with at all; use shows their shape."""
COMPLEX = words("eigenvalue root amplitude solution coefficient signal impedance pole zero")
"""Numbers that are often not real."""
MODIFIERS = words(
    """real complex positive negative nonnegative non nonzero natural whole rational random fixed
    arbitrary given small large finite even odd independent dependent standard normal gaussian
    uniform bernoulli binary discrete continuous universal absolute known unknown suitable
    sufficiently enough distinct other another new latent hidden i.i.d bounded sub valued"""
)


USUAL = (
    (
        conventions.CONSTANT,
        words("constant number base euler imaginary index counter vector exponential"),
    ),
    (conventions.ENTROPY, words("entropy")),
    (conventions.INFORMATION, words("information identity indicator")),
    (conventions.NAMED_FUNCTION, words("delta kronecker dirac heaviside indicator")),
    (
        conventions.DENSITY,
        words(
            """density distribution pdf pmf probability posterior prior likelihood marginal joint
            conditional law measure policy model approximation proposal kernel path function
            parameter encoder decoder family mixture gaussian"""
        ),
    ),
)
"""Letters that the provers have rules for, with the words for that meaning."""


def singular(noun: str) -> str:
    for plural, ending in (("matrices", "matrix"), ("ices", "ex"), ("ies", "y"), ("sses", "ss")):
        if noun.endswith(plural) and noun not in ("series", "prices", "choices"):
            return noun.removesuffix(plural) + ending
    return noun if noun.endswith(("ss", "us", "is", "bias", "series")) else noun.removesuffix("s")
