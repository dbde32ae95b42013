"""The code of paper.tex."""

import numpy as np
from numpy.typing import NDArray


def softplus(t: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.logaddexp(0.0, t)
