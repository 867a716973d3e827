"""Moving a person from one group to another, where each group is a Gaussian."""

from typing import Literal

import numpy as np

from facetide.arrays import Floats

Mapping = Literal["mean", "covariance"]
_SHRINKAGE = 0.1
"""Of the mean variance, added along every axis: the weak axes of an estimated covariance are mostly noise."""


def _power(matrix: Floats, exponent: float) -> Floats:
    values, axes = np.linalg.eigh(matrix)
    return axes * values**exponent @ axes.T


def covariance_move(deviation: Floats, source: Floats, target: Floats) -> Floats:
    """What to add to a deviation from the group's mean, so that the source covariance becomes the target's.

    Of all linear maps that do so, `S^-1/2 (S^1/2 T S^1/2)^1/2 S^-1/2` moves people least.
    """
    floor = (_SHRINKAGE * np.trace(source + target) / (2 * len(source)) + 1e-9) * np.eye(len(source))
    root, inverse_root = _power(source + floor, 0.5), _power(source + floor, -0.5)
    return inverse_root @ _power(root @ (target + floor) @ root, 0.5) @ inverse_root @ deviation - deviation
