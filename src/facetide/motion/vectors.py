"""A tracked frame as one vector of shape and appearance.

Place, size and roll in the picture are taken out. Head turn and expression stay in: they are the paper's "pose".
"""

import numpy as np

from facetide.arrays import Floats
from facetide.landmarks import topology
from facetide.tracking.track import Person

_RIGID = [33, 133, 362, 263, 168, 6, 197, 195, 5, 4, 127, 356, 234, 454, 10]
"""Landmarks that speech does not move."""
_RIGID_RADIUS = 50.0
"""Millimetres; their root mean square distance from their centre, on an adult."""
_COLOUR_WEIGHT = 8.0
"""Millimetres that count as much as one unit of log colour, so that both vary about equally within a clip."""
SHAPE_SIZE = 2 * topology.COUNT


def frame_vector(points: Floats, colours: Floats) -> Floats:
    """The vector of (468, 3) landmarks and their log colours."""
    points = points - points[_RIGID].mean(0)
    across, down = points[topology.LEFT_EYE_OUTER, :2] - points[topology.RIGHT_EYE_OUTER, :2]
    upright = np.array([[across, -down], [down, across]]) / np.hypot(across, down)
    shape = points[:, :2] @ upright * (_RIGID_RADIUS / np.sqrt((points[_RIGID] ** 2).sum(1).mean()))
    return np.append(shape, _COLOUR_WEIGHT * (colours - colours.mean(0))).astype(np.float32)


def vector_of(person: Person, index: int) -> Floats:
    return frame_vector(person.points(index), person.colours(index))


def shape_and_colour(vector: Floats) -> tuple[Floats, Floats]:
    """A vector's two parts: (468, 2) millimetres, y down, and (468, 3) log colour."""
    return vector[:SHAPE_SIZE].reshape(-1, 2), vector[SHAPE_SIZE:].reshape(-1, 3) / _COLOUR_WEIGHT
