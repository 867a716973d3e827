"""Drawing the inside of a portrait's mouth, where it is open."""

import cv2
import numpy as np

from facetide.appearance.teeth import inside_of_mouth, shaded_by_lips, teeth_shown
from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import pixel_grid, ramp
from facetide.landmarks import marks
from facetide.model.colour import with_colourfulness
from facetide.portrait.canvas import SCALE, spline

_UPPER, _LOWER = marks.MOUTH[:7], [87, *marks.MOUTH[:6:-1], 93]
_TOOTH_WIDTH = (3, 6, 8, 12, 18), (0.8, 0.84, 1.1, 1.05, 1)
"""Ages, and the width of the teeth beside the face: milk teeth are small, and the next ones are at first too large."""
_WHITE = np.array([232, 219, 216], np.float32)
"""The sRGB of young teeth in the portrait's light."""
_YELLOWING = (25, 85), np.array([-0.04, -0.07, -0.13], np.float32)
"""Ages, and the log colour that teeth gain between them."""


def draw_teeth(picture: Pixels, points: Floats, age: float, colourful: bool) -> None:
    """Draw between the lips of a picture that has these marks, at the canvas's scale. The teeth hang from the upper."""
    gap = float(points[marks.LOWER_LIP, 1] - points[marks.UPPER_LIP, 1]) / SCALE
    if gap < 0.3:
        return
    box = Box.around(points[marks.MOUTH], 3, Box.whole(picture))
    corner, middle = np.array([box.left, box.top]), points[marks.UPPER_LIP]
    across, down = cv2.split(((pixel_grid(box.shape) + corner - middle) / SCALE).astype(np.float32))
    top, bottom = (np.interp(across[0], *spline((points[lip] - middle) / SCALE).T) for lip in (_UPPER, _LOWER))
    cover = ramp(down - top, -0.4, 0.5) * ramp(bottom - down, -0.4, 0.5) * ramp(bottom - top, 0, 0.8)
    width, half = float(np.interp(age, *_TOOTH_WIDTH)), float(np.ptp(points[marks.MOUTH_CORNERS, 0])) / SCALE / 2
    inside = inside_of_mouth(across / width, down - teeth_shown(gap), gap, half / width)
    inside *= _WHITE * np.exp(np.interp(age, _YELLOWING[0], (0, 1)) * _YELLOWING[1])
    inside = with_colourfulness(shaded_by_lips(inside, cover.astype(np.float32), SCALE), colourful)
    own = picture[box.slices()]
    own[:] = (own + (inside - own) * cover[..., None]).round().clip(0, 255)
