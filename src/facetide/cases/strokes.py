"""The mask that a case's brush strokes paint."""

import cv2
import numpy as np

from facetide.arrays import Pixels
from facetide.geometry.box import Box
from facetide.io.documents.case import Stroke

_MASK_SIDE, _FEATHER = 2048, 0.25
"""The most pixels of a painted mask, and its soft edge as a share of the finest brush's radius."""


def painted_mask(strokes: tuple[Stroke, ...], photo: Pixels) -> Pixels:
    """A mask in the photo's proportions, which is 255 under the strokes."""
    grid = Box.whole(photo).with_cells(max(max(photo.shape) / _MASK_SIDE, 1))
    mask, cell = np.zeros(grid.shape, np.uint8), float(grid.cell.mean())
    for stroke in strokes:
        line = np.rint(grid.from_photo(np.array([stroke.points[0], *stroke.points]))).astype(np.int32)
        cv2.polylines(mask, [line], False, 255, max(round(2 * stroke.radius / cell), 1))
    return cv2.GaussianBlur(mask, (0, 0), np.clip(_FEATHER * min(stroke.radius for stroke in strokes) / cell, 0.5, 20))
