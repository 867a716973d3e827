"""A pair of glasses with thin metal rims."""

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import blur, fill, ramp, resize
from facetide.portrait import outlines
from facetide.portrait.canvas import SCALE, millimetre_grid, region, spline, to_pixels
from facetide.portrait.layers import Layer
from facetide.training.wardrobe.drawing import layer_of
from facetide.training.wardrobe.lighting import LAMPS
from facetide.training.wardrobe.mannequin import unit

_BOX = slice(430, 620), slice(270, 754)
_FINE = 4
_LENS = (
    (-34, -12), (-51, -10.8), (-59.5, -5.5), (-59.5, 7), (-52, 18.5), (-35, 22), (-19, 18.5), (-10.5, 5), (-9.5, -5.5),
    (-17, -10.5),
)  # fmt: skip
_PARTS = (
    ([(-9.5, -3.5), (-5, -5.6), (0, -6.2)], 0.85),
    ([(-60.5, -3.5), (-64, -3.7), (-67, -3.4)], 1.3),
    ([(-67, -3.4), (-70, -0.5), (-73, 3.5)], 1.0),
    ([(-10.5, 4), (-8.3, 5), (-8.2, 9)], 0.4),
)
"""The bridge, a hinge, an arm and a nose pad's wire, with their radii. In millimetres."""
_RIM, _SHADOW_DROP = 0.6, 4.5


def _wire(curve: Floats, radius: float) -> Floats:
    """The height of a round wire along this curve and along its mirror image."""
    rows, columns = _BOX
    blank = np.ones(((rows.stop - rows.start) * _FINE, (columns.stop - columns.start) * _FINE), np.uint8)
    for side in curve, outlines.mirrored(curve):
        places = (to_pixels(side) - (columns.start, rows.start) + 0.5) * _FINE
        cv2.polylines(blank, [places.astype(np.int32)], False, 0)
    distance = blur(cv2.distanceTransform(blank, cv2.DIST_L2, 5), 1) / (SCALE * _FINE)
    return np.sqrt(np.maximum(radius**2 - distance**2, 0))


def glasses() -> Layer:
    x, y = (axis[_BOX] for axis in millimetre_grid())
    lens = spline(np.array([_LENS[-1], *_LENS, *_LENS[:2]]), 12)[12:-12]
    wires = [_wire(lens, _RIM), *(_wire(spline(np.array(curve), 8), radius) for curve, radius in _PARTS)]
    height = np.maximum.reduce(wires)
    slope_y, slope_x = np.gradient(height, 1 / (SCALE * _FINE))
    normals, solid = unit(np.dstack([-slope_x, -slope_y, np.ones_like(height)])), (height > 0).astype(np.float32)
    gleam = sum(lamp.specular * (normals @ unit(lamp.direction + np.array([0, 0, 1]))) ** 14 for lamp in LAMPS)
    rims = blur(resize(solid, x.shape), 0.45)
    shade, sheen = (
        fill(
            resize((plane * solid).astype(np.float32), x.shape) / (resize(solid, x.shape) + 1e-3), ramp(rims, 0.2, 0.6)
        )
        for plane in (1 - 0.7 * normals[..., 1], gleam)
    )
    sheen *= 0.8 * (0.55 + 0.45 * np.sin(x / 7 + y / 9)) ** 2
    lenses = region([lens, outlines.mirrored(lens)])[_BOX]
    reflection = 0.045 * lenses * (0.4 + ramp(y + 0.25 * x, 8, -18))
    cover = rims + (1 - rims) * reflection
    sheen += (0.9 - sheen) * (1 - rims / np.maximum(cover, 1e-3)) ** 4
    dropped = np.roll(rims, round(_SHADOW_DROP * SCALE), 0) * ramp(abs(x), 68, 60)
    shadow = 0.7 * blur(dropped, 1.3 * SCALE) + 0.3 * blur(rims, 0.7 * SCALE) * ramp(abs(x), 72, 68) + 0.05 * lenses
    return layer_of(_BOX, cover, shade, sheen, 0 * x, shadow)
