"""Yes-or-no questions about a whole head, answered from a few measured cues."""

import numpy as np

from facetide.geometry.fields import ramp


def classify(bias: float, *cues: tuple[float, float]) -> float:
    """A logistic regression on (weight, cue) pairs: 0 for no and 1 for yes, with a narrow band of doubt.

    The weights are logistic regressions that were fitted once, as docs/hair.md tells.
    """
    weights, values = np.transpose(cues)
    return float(ramp(bias + weights @ values, -0.5, 0.5))
