"""The brows in a closeup of a head."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.geometry.polygons import polygon
from facetide.landmarks import topology
from facetide.segmentation.filters import blur

BROW_ORIGIN = 197
"""The landmark away from which their hairs run."""
_HEIGHT, _DARK = 0.06, (0.1, 0.8)
"""The most face sizes from a brow's middle to its edge, and its contrast in log lightness with the skin there."""


def brow_zone(shape: tuple[int, ...], points: Floats, size: float) -> Floats:
    """Where the brows lie."""
    return ramp(blur(polygon(shape, points[topology.RIGHT_BROW], points[topology.LEFT_BROW]), 0.015 * size), 0.1, 0.6)


def find_brows(light: Floats, zone: Floats, size: float) -> Floats:
    """How densely the brows cover each pixel of their zone, from the log lightness."""
    bare = cv2.morphologyEx(light, cv2.MORPH_CLOSE, np.ones((2 * round(_HEIGHT * size) + 1, 1), np.uint8))
    return zone * ramp(bare - light, *_DARK)
