"""How sharp and how contrasty a photo is, so that what is added to it looks as if it had been there."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.box import Box
from facetide.geometry.fields import blur

_PROBES = 0.4, 1.6
"""Millimetres of blur at which the edges of the eyes and lips are compared."""
_SHARP_BLUR = 0.6
"""Millimetres, by this same measure, of a sharp photo."""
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


def measure_quality(brightness: Floats, skin: Floats, features: Floats, cells_per_millimetre: float) -> Quality:
    """The quality of a picture of log brightness, given masks of the plain skin and of the eyes and lips."""
    on_features = features > 0.5
    if on_features.sum() < 10:
        return Quality(0.0, 1.0, 1.0)

    left, top, width, height = cv2.boundingRect(on_features.view(np.uint8))
    corners = np.array([[left, top], [left + width, top + height]])
    near = Box.around(corners, 4 * _PROBES[1] * cells_per_millimetre, Box.whole(brightness)).slices()

    def steepest(millimetres: float) -> float:
        smooth = blur(brightness[near], millimetres * cells_per_millimetre)
        slopes = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1))
        return float(np.quantile(slopes[on_features[near]], 0.95)) + 1e-6

    # An edge's slope falls as one over its total blur, so two known blurs give away the photo's own.
    fine, coarse = _PROBES
    ratio = max(steepest(fine) / steepest(coarse), 1.05) ** 2
    own = (coarse**2 - ratio * fine**2) / (ratio - 1)
    level = float(np.vdot(brightness, skin) / (skin.sum() + 1e-6))
    contrast = np.clip((level - np.quantile(brightness[on_features], 0.03)) / _USUAL_CONTRAST, 0.6, 1)
    relief = np.clip(np.exp(0.5 * (_USUAL_BRIGHTNESS - level)), 0.9, 1.45)
    return Quality(float(np.sqrt(np.clip(own - _SHARP_BLUR**2, 0, 2.5))), float(contrast), float(relief))
