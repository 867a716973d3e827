"""What puberty does to a face, beyond what the average faces of a model show."""

import numpy as np

from facetide.appearance.pulls import Pull

_AGES = 13, 23
MALE_BONES = (
    Pull((80, 206), (28, 32), (2.6, -1.6, 0)),  # the angle of the jaw
    Pull((27, 226), (16, 16), (1.5, -1.5, 1)),  # the corner of the chin
    Pull((85, 272), (50, 42), (6, 0, 0)),  # the neck
    Pull((19, 151), (13, 11), (0.6, 0, 0)),  # the wing of the nose
    Pull((30, 89), (26, 5), (0, 0.7, 1)),  # the top of the brow, which stays while its lower edge sinks
    Pull((50, 99), (16, 4), (0, -0.6, 0.6)),
)
"""What the average fits lack of the difference between the marks of the London Set's men and women."""
ADULT_NECK = (Pull((85, 272), (50, 42), (3.5, 0, 0)),)
"""What the average fits lack of a neck's growth, since photos seldom show a child's. Set by eye."""
BABY_FAT = (
    Pull((78, 190), (30, 32), (3.2, -0.5, 1)),  # low in the cheek
    Pull((0, 238), (55, 15), (0, -1.5, 1)),  # under the chin
)
"""What of an infant's fat the fits take for bone. Set by eye."""


def past_puberty(age: float) -> float:
    """The share of a man's beard, and of anybody's adult skin and bones, that has come by an age."""
    return float(np.interp(age, _AGES, (0, 1)))
