"""When and where a head loses its hair."""

import numpy as np

_USUAL = (22, 35, 50, 65, 85), (0, 0.08, 0.22, 0.36, 0.48)
"""Ages, and a man's usual loss at each, set by eye. Half of all men of 50 show at least a receded hairline."""


def usual_hair_loss(age: float, male: float) -> float:
    """The usual hair loss at an age: 0 is none, 0.3 receded temples, 0.6 a thin top, and 1 hair at the sides only."""
    return male * float(np.interp(age, *_USUAL))
