"""Drawing the inside of a mouth that is open."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import pixel_grid, ramp
from facetide.geometry.raster import sample
from facetide.landmarks import marks
from facetide.model.colour import from_log
from facetide.portrait.canvas import SCALE, SKIN_BOX, spline, to_pixels
from facetide.portrait.model import PortraitModel

_UPPER, _LOWER = marks.MOUTH[:7], [87, *marks.MOUTH[:6:-1], 93]
_TOOTH_WIDTH = (3, 6, 8, 12, 18), (0.8, 0.84, 1.1, 1.05, 1)
"""Ages, and the width of the teeth beside the face: milk teeth are small, and the next ones are at first too large."""
_YELLOWING = (25, 85), np.array([-0.04, -0.07, -0.13], np.float32)
_THROAT = np.array([46, 22, 22], np.float32)


def _edges(points: Floats, columns: Floats) -> tuple[Floats, Floats]:
    top, bottom = (np.interp(columns, *spline(points[lip]).T) for lip in (_UPPER, _LOWER))
    return top, bottom


def draw_teeth(picture: Pixels, points: Floats, model: PortraitModel, age: float, colourful: bool) -> None:
    """Draw between the lips of a picture that has these marks, at the canvas's scale. The teeth hang from the upper."""
    if points[marks.LOWER_LIP, 1] - points[marks.UPPER_LIP, 1] < 0.3 * SCALE:
        return
    box = Box.around(points[marks.MOUTH], 3, Box.whole(picture))
    across, down = cv2.split(pixel_grid(box.shape) + np.array([box.left, box.top], np.float32))
    smile = SKIN_BOX.from_photo(to_pixels(model.canvas.shape + model.studio.smile))
    middle, half, their_half = (
        points[marks.UPPER_LIP, 0],
        np.ptp(points[marks.MOUTH_CORNERS, 0]) / 2,
        np.ptp(smile[marks.MOUTH_CORNERS, 0]) / 2,
    )
    # The front teeth keep their width however wide the mouth is, and the corners meet.
    share, zoom = (across[0] - middle) / half, half / their_half / np.interp(age, *_TOOTH_WIDTH)
    columns = smile[marks.UPPER_LIP, 0] + their_half * share * (zoom + (1 - zoom) * share**2)
    (top, bottom), (their_top, their_bottom) = _edges(points, across[0]), _edges(smile, columns)
    below = (down - top) * np.maximum((their_bottom - their_top) / (bottom - top + SCALE), 0.85)
    places = np.stack([np.broadcast_to(columns, down.shape), np.minimum(their_top + below, their_bottom + 2)], -1)
    logs = sample(model.studio.teeth.logs(), places) + np.interp(age, _YELLOWING[0], (0, 1)) * _YELLOWING[1]
    inside = from_log(logs)
    beyond_teeth = ramp(their_top + below - their_bottom, 0, 2 * SCALE) * (bottom - down > SCALE)
    inside += (_THROAT - inside) * beyond_teeth[..., None]
    inside = inside if colourful else np.repeat(inside.mean(2, keepdims=True), 3, 2)
    cover = ramp(down - top, -0.6 * SCALE, 0.2 * SCALE) * ramp(bottom - down, -0.6 * SCALE, 0.2 * SCALE)
    cover *= ramp(bottom - top, 0, 0.8 * SCALE)
    own = picture[box.slices()]
    own[:] = (own + (inside - own) * cover[..., None]).round().clip(0, 255)
