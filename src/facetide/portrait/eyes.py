"""Drawing irises. They are added after the warp, so that they are round in an eye of any shape."""

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.fields import blur, pixel_grid, ramp
from facetide.landmarks import marks
from facetide.model.colour import from_log
from facetide.portrait.canvas import spline

_PUPIL = 0.36
"""Of the iris's radius."""
_PROFILE = (0, 0.3, 0.42, 0.6, 0.8, 0.92, 1.0), (0.6, 0.6, 0.85, 1.1, 1.05, 0.62, 0.45)
"""Radii, and the iris's brightness there: darker round the pupil, and in a ring at the rim."""
_LID_SHADOW = 0.55
"""Of the iris's radius: how far below the upper lid its shadow reaches."""
_GLINTS = ((0.0, -0.14), 0.105, 215.0), ((0.02, 0.34), 0.2, 14.0)
"""Place and size in radii, and grey levels: the studio's lamp, and its reflector."""
_BLACK = np.array([16, 14, 14], np.float32)


def _iris(offsets: Floats, colour: Floats, seed: int) -> Floats:
    """sRGB at (H, W, 2) offsets from the centre, in radii."""
    radius, angle = np.hypot(offsets[..., 0], offsets[..., 1]), np.arctan2(offsets[..., 1], offsets[..., 0])
    fibres = np.interp(angle, np.linspace(-np.pi, np.pi, 48), np.random.default_rng(seed).normal(0, 0.09, 48))
    lit = np.interp(radius, *_PROFILE) * (1 + fibres) * (1 + 0.22 * offsets[..., 1])  # light gathers opposite the lamp
    pupil = ramp(radius, _PUPIL + 0.07, _PUPIL - 0.05)[..., None]
    return from_log(colour) * lit[..., None] * (1 - pupil) + _BLACK * pupil


def draw_irises(
    picture: Pixels, points: Floats, radius: float, colour: Floats, light: Floats | float = 1.0, softness: float = 0.5
) -> None:
    """Draw into the eyes of a picture that has these marks.

    `radius` and `softness` are in pixels, `colour` is a log colour, and `light` is a gain beside the studio's.
    """
    across = (points[1] - points[0]) / np.linalg.norm(points[1] - points[0])
    upright = np.array([across, across[::-1] * (-1, 1)]).T / radius
    for number, eye in enumerate((marks.RIGHT_EYE, marks.LEFT_EYE)):
        lids = (points[eye] - points[number]) @ upright
        box = Box.around(points[eye], 3, Box.whole(picture))
        offsets = (pixel_grid(box.shape) + np.array([box.left, box.top]) - points[number]) @ upright
        top, bottom = (np.interp(offsets[..., 0], *spline(lids[lid]).T) for lid in ([0, 1, 2, 3, 4], [0, 7, 6, 5, 4]))
        under_lid = offsets[..., 1] - top
        opening = ramp(under_lid, -0.2, -0.02) * ramp(bottom - offsets[..., 1], 0, 0.13) * ramp(bottom - top, 0, 0.3)
        drawn = _iris(offsets, colour, number) * (0.4 + 0.6 * ramp(under_lid, 0, _LID_SHADOW))[..., None]
        for place, size, level in _GLINTS:
            glint = np.exp(-((((offsets - place) ** 2).sum(2) / size**2) ** 1.5))
            drawn += (level * glint * ramp(under_lid, 0, 0.2))[..., None]
        cover = blur(opening * ramp(np.hypot(offsets[..., 0], offsets[..., 1]), 1.1, 0.92), softness)[..., None]
        own = picture[box.slices()]
        own[:] = (own + (blur(drawn * light, softness) - own) * cover).round().clip(0, 255)
