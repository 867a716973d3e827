"""An iris is full grown in infancy, so it narrows within an eye that grows. The lids set its height."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, pixel_grid, ramp, warped
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks

_REACH = 2.2
"""Radii of the iris, from its centre, at which the white of the eye no longer moves with it."""


def resize_irises(difference: Floats, pixels: Pixels, landmarks: Landmarks, growth: float) -> None:
    """Keep the irises' width while the head grows by this log factor, by editing `difference` in place."""
    for lids, (x, y, radius) in zip((topology.RIGHT_EYE, topology.LEFT_EYE), landmarks.irises, strict=True):
        eye = Box.around(landmarks.points[lids, :2], radius, Box.whole(pixels))
        opening = np.zeros(eye.shape, np.float32)
        cv2.fillPoly(opening, [np.rint(eye.from_photo(landmarks.points[lids, :2])).astype(np.int32)], 1)
        along = np.array([np.cos(landmarks.window.angle), np.sin(landmarks.window.angle)], np.float32)
        across = (pixel_grid(eye.shape) - eye.from_photo(np.array([[x, y]]))) @ along
        shift = np.expm1(growth) * across * ramp(np.abs(across), _REACH * radius, radius)
        flow, part = (shift * blur(opening, 0.1 * radius + 0.3))[..., None] * along, eye.slices()
        difference[part] = warped(pixels[part] + difference[part], flow.astype(np.float32)) - pixels[part]
