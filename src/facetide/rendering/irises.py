"""An iris is full grown in infancy, so it keeps its size while the eye round it grows, or its lids close over it."""

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, pixel_grid, ramp, warped
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change

_REACH = 2.2
"""Radii of the iris, from its centre, at which the white of the eye no longer moves with it."""
_STRETCHES = 0.7, 1.3
"""The least and the most stretching of an eye that is undone."""


def _stretch(lids: list[int], vertices: Floats, change: Change) -> Floats:
    """The factors by which a change makes an eye wider and higher."""
    before, after = (np.ptp(points[lids, :2], axis=0) for points in (vertices, vertices + change.displacement))
    return np.clip(np.exp(change.growth) * after / (before + 1e-6), *_STRETCHES)


def keep_irises(difference: Floats, pixels: Pixels, landmarks: Landmarks, vertices: Floats, change: Change) -> None:
    """Undo in advance what the change's warp will do to the irises, by editing `difference` in place."""
    cos, sin = np.cos(landmarks.window.angle), np.sin(landmarks.window.angle)
    axes = np.array([[cos, sin], [-sin, cos]], np.float32)
    for lids, (x, y, radius) in zip((topology.RIGHT_EYE, topology.LEFT_EYE), landmarks.irises, strict=True):
        eye = Box.around(landmarks.points[lids, :2], radius, Box.whole(pixels))
        opening = np.zeros(eye.shape, np.float32)
        cv2.fillPoly(opening, [np.rint(eye.from_photo(landmarks.points[lids, :2])).astype(np.int32)], 1)
        places = (pixel_grid(eye.shape) - eye.from_photo(np.array([[x, y]]))) @ axes.T
        # The photo has nothing to show above and below an iris whose lids open.
        excess = np.minimum(_stretch(lids, vertices, change) - 1, (np.inf, 0))
        inside = ramp(blur(opening, 0.15 * radius + 0.3), 0.3, 1) * ramp(
            np.abs(places[..., 0]), _REACH * radius, radius
        )
        flow, part = (places * excess * inside[..., None]) @ axes, eye.slices()
        difference[part] = warped(pixels[part] + difference[part], flow.astype(np.float32)) - pixels[part]
