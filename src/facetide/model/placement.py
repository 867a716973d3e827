"""Where a head roughly lies in a photo, before it has been fitted."""

from facetide.arrays import Floats
from facetide.geometry.frames import similarity
from facetide.model.morphable import MorphableModel

_EVERY = 7
"""One vertex in so many is enough to show a head's extent."""


def mean_head_on(model: MorphableModel, landmarks: Floats) -> tuple[Floats, float]:
    """Some (N, 2) points of the mean head, laid on (468, 3) landmarks, and the pixels to its millimetre."""
    pose = similarity(model.landmark_geometry.mean, landmarks * (1, -1, -1))
    return pose(model.geometry.mean[::_EVERY])[:, :2] * (1, -1), pose.scale
