"""How sharp and how contrasty a photo is, so that what is added to it looks as if it had been there."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, resize
from facetide.geometry.polygons import hard_polygon
from facetide.landmarks import topology
from facetide.model.colour import to_log

FINEST = 0.3
"""Millimetres. A finer photo is measured and painted on a smaller copy, and only the difference is enlarged."""
_PROBES = 0.4, 1.6
"""Millimetres of blur at which the edges of the eyes and lips are compared."""
_SHARP_BLUR = 0.6
"""Millimetres, by this same measure, of a sharp photo."""
_FEATURES = (topology.RIGHT_EYE, 3.2), (topology.LEFT_EYE, 3.2), (topology.INNER_LIPS, 1.6)
"""The outlines in which edges are measured, and the millimetres that they reach beyond."""
_FEWEST = 10
"""Pixels of those, below which nothing is measured."""
_USUAL_CONTRAST, _USUAL_BRIGHTNESS = 1.0, -0.45
"""Log units: from skin to pupil, and from white to skin."""


@dataclass(frozen=True)
class Quality:
    """A photo's sharpness and contrast on the face."""

    softness: float
    """Millimetres of blur beyond that of a sharp photo."""
    contrast: float
    """Below 1 for a faded print."""
    relief: float
    """How strongly a crease shows. Dark skin shows its relief by its sheen, which makes for a larger ratio."""


def measure_softness(pixels: Pixels, landmarks: Floats, scale: float) -> float:
    """The millimetres of blur that a face has beyond a sharp photo's. `scale` is its pixels to the millimetre."""
    fine, coarse = _PROBES
    slopes = []
    for outline, reach in _FEATURES:
        box = Box.around(landmarks[outline, :2], (reach + 3 * coarse) * scale, Box.whole(pixels))
        grid = box.with_cells(max(FINEST * scale, 1))
        step = float(grid.cell[0]) / scale
        inside = hard_polygon(grid.shape, grid.from_photo(landmarks[outline, :2]))
        near = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3) <= reach / step
        brightness = to_log(resize(cv2.cvtColor(pixels[box.slices()], cv2.COLOR_RGB2GRAY), grid.shape))
        slopes.append([_slopes(blur(brightness, width / step))[near] for width in _PROBES])
    if (steepness := np.hstack(slopes)).shape[1] < _FEWEST:
        return 0.0
    # An edge's slope falls as one over its total blur, so two known blurs give away the photo's own.
    sharper, softer = np.quantile(steepness, 0.95, 1) + 1e-6
    ratio = max(sharper / softer, 1.05) ** 2
    own = (coarse**2 - ratio * fine**2) / (ratio - 1)
    return float(np.sqrt(np.clip(own - _SHARP_BLUR**2, 0, 2.5)))


def _slopes(image: Floats) -> Floats:
    return cv2.magnitude(cv2.Sobel(image, -1, 1, 0, ksize=1), cv2.Sobel(image, -1, 0, 1, ksize=1))


def measure_quality(brightness: Floats, skin: Floats, features: Floats, softness: float) -> Quality:
    """The quality of a picture of log brightness, given masks of the plain skin and of the eyes and lips."""
    on_features = features > 0.5
    if np.count_nonzero(on_features) < _FEWEST:
        return Quality(softness, 1.0, 1.0)
    level = float(np.vdot(brightness, skin) / (skin.sum() + 1e-6))
    contrast = np.clip((level - np.quantile(brightness[on_features], 0.03)) / _USUAL_CONTRAST, 0.6, 1)
    relief = np.clip(np.exp(0.5 * (_USUAL_BRIGHTNESS - level)), 0.9, 1.45)
    return Quality(softness, float(contrast), float(relief))
