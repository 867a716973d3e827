"""The Gaussian model of how the first guess of the marks errs."""

from collections.abc import Sequence

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks import marks
from facetide.landmarks.refinement import MeanFace, matern
from facetide.training.refiner.examples import ProbeExample

_SMOOTH_SHARE, _REACH = 0.6, 16.0
"""A few dozen people show only some ways to err, so smooth errors of this variance and width in mm are added."""
_LOOSE_SHARE = 0.06
"""And each mark may err by itself."""


def learn_covariance(mean: MeanFace, examples: Sequence[ProbeExample]) -> Floats:
    errors = np.array([example.truth - example.guess for example in examples])
    errors = np.concatenate([errors, errors[:, marks.TWINS] * (-1, 1)])
    errors[:, marks.IRISES] *= 0.3  # their own network places them better than their neighbours could
    measured = np.einsum("nma,npb->mapb", errors, errors, optimize=True) / len(errors)
    places = (mean.landmarks[marks.ANCHORS] + mean.offsets)[:, :2]
    alike = _SMOOTH_SHARE * matern(places, places, _REACH) + _LOOSE_SHARE * np.eye(marks.COUNT)
    deviations = np.sqrt((errors**2).mean(0))
    added = np.einsum("ma,mp,pb,ab->mapb", deviations, alike, deviations, np.eye(2))
    return (measured + added).astype(np.float32)
