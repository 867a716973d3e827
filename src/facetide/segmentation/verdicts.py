"""Yes-or-no questions about a whole head, answered from a few measured cues."""

import numpy as np

from facetide.geometry.fields import ramp


def verdict(bias: float, *cues: tuple[float, float]) -> float:
    """0 for no and 1 for yes, with a narrow band of doubt, from (weight, cue) pairs.

    The weights are logistic regressions on 960 model-labelled photos of APPA-REAL's training set, and each bias is
    moved to suit the cost of a wrong answer.
    """
    weights, values = np.transpose(cues)
    return float(ramp(bias + weights @ values, -0.5, 0.5))
