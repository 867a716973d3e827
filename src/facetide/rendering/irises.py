"""An iris is full grown in infancy, so it keeps its size while the eye round it grows, or its lids close over it."""

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, fill, pixel_grid, ramp, warped
from facetide.geometry.polygons import hard_polygon
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.model.change import Change

_REACH = 2.2
"""Radii of the iris, from its centre, at which the white of the eye no longer moves with it."""
_IRIS_RADIUS = 5.9
"""Millimetres."""
_STRETCHES = 0.7, 1.45
"""The least and the most stretching of an eye that is undone."""


def _stretch(lids: list[int], vertices: Floats, change: Change) -> Floats:
    """The factors by which a change makes an eye wider and higher."""
    before, after = (np.ptp(points[lids, :2], axis=0) for points in (vertices, vertices + change.displacement))
    return np.clip(np.exp(change.growth) * after / (before + 1e-6), *_STRETCHES)


def _whole_ball(eye: Floats, opening: Floats, radii: Floats) -> Floats:
    """The eye with its iris and its white continued under the lids. `radii` is the distance from the iris's centre."""
    seen, iris = ramp(blur(opening, 0.02 * eye.shape[1]), 0.7, 0.95), ramp(radii, 1.1, 0.92)
    coloured = fill(eye, seen * iris * ramp(radii, 0.4, 0.7) + np.float32(1e-6))
    white = fill(eye, seen * ramp(radii, 1.1, 1.3) + np.float32(1e-6))
    hidden = white + (coloured - white) * iris[..., None]
    return (hidden + (eye - hidden) * seen[..., None]).astype(np.float32)


def keep_irises(difference: Floats, pixels: Pixels, landmarks: Landmarks, vertices: Floats, change: Change) -> None:
    """Undo in advance what the change's warp will do to the irises, by editing `difference` in place."""
    cos, sin = np.cos(landmarks.window.angle), np.sin(landmarks.window.angle)
    axes = np.array([[cos, sin], [-sin, cos]], np.float32)
    for lids, (x, y, radius) in zip((topology.RIGHT_EYE, topology.LEFT_EYE), landmarks.irises, strict=True):
        eye = Box.around(landmarks.points[lids, :2], radius, Box.whole(pixels))
        opening = hard_polygon(eye.shape, np.rint(eye.from_photo(landmarks.points[lids, :2]))).astype(np.float32)
        places = (pixel_grid(eye.shape) - eye.from_photo(np.array([[x, y]]))) @ axes.T
        excess, part = _stretch(lids, vertices, change) - 1, eye.slices()
        inside = ramp(blur(opening, 0.12 * radius + 0.3), 0.35, 0.95)[..., None]
        moves = change.displacement[lids, 1]  # the middles of the lids move against the corners, and the iris must not
        rise = (moves[[4, 12]].mean() - moves[[0, 8]].mean()) * radius / _IRIS_RADIUS
        flow = ((places * excess - (0, rise)) * ramp(np.abs(places[..., :1]), _REACH * radius, radius)) @ axes
        own = pixels[part] + difference[part]
        ball = _whole_ball(own, opening, np.linalg.norm(places, axis=2) / radius) if excess[1] > 0 else own
        own = warped(own, (flow * inside).astype(np.float32))
        own += (warped(ball, flow.astype(np.float32)) - own) * inside * ramp(excess[1], 0, 0.1)
        difference[part] = own - pixels[part]
