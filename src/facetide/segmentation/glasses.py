"""The frames of spectacles, and dark lenses."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facetide.arrays import Floats, Indices, Span
from facetide.geometry.fields import ramp
from facetide.geometry.polygons import polygon
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.segmentation.filters import blur

_ANGLES = np.linspace(-np.pi / 2, 3 * np.pi / 2, 40, endpoint=False)
"""Round a lens, starting from its top and going toward the nose."""
_LOWER, _HINGE = slice(12, 29), 33
"""Places among those angles."""
_RADII = np.linspace(0.62, 1.6, 24)


@dataclass(frozen=True)
class _Glasses:
    """The shape and look of spectacles. Lengths are distances between the eyes, and contrasts are in log lightness."""

    lens: tuple[float, float] = 0.41, 0.28  # half its usual width and height
    squareness: float = 2.6  # its exponent as a superellipse
    eyes_apart: float = 0.37  # face sizes, seen from the front
    standoff: float = 0.8  # in front of the eyes, as a share of the ridge of the nose
    drop: float = 0.06  # of a lens's centre below the eye
    stiffness: float = 0.024  # the cost of a rim's squared step between radii
    strongest_edge: float = 0.25  # so that a brow does not outweigh a whole rim
    worn: Span = 0.35, 0.6  # the chance of glasses
    tinted: Span = 0.6, 0.8  # by how much a lens is darker than the cheeks
    frame: Span = 0.08, 0.25  # the contrast of a thin line


_TUNED = _Glasses()
_NOSE_ROOT, _NOSE_RIDGE, _TEMPLES = 168, 6, [127, 356]
EYE_BAND = [156, 105, 9, 334, 383, 346, 329, 197, 100, 117]
"""The outline of the part of a face that glasses cover."""


def _grid(across: ArrayLike, down: ArrayLike) -> Floats:
    return np.stack(np.meshgrid(across, down), -1)


def _best_path(gain: Floats) -> Indices:
    """The column in each row of the smooth path that gains most (Viterbi)."""
    columns = np.arange(gain.shape[1])
    bend = _TUNED.stiffness * np.subtract.outer(columns, columns) ** 2
    total, origins = gain[0], []
    for row in gain[1:]:
        options = total - bend
        origins.append(options.argmax(1))
        total = options[columns, origins[-1]] + row
    path = [total.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def _rims(gain: Floats, fans: list[Floats]) -> Floats:
    """The (2, angles, 2) outlines of the lenses. Each borrows evidence from the other."""
    gains = np.array([sample(gain, fan) for fan in fans])
    paths = [(np.arange(len(_ANGLES)), _best_path(own + gains.mean(0))) for own in gains]
    return np.array([fan[path] for fan, path in zip(fans, paths, strict=True)])


@dataclass(frozen=True)
class GlassesOutline:
    """The likeliest spectacles on a face, whether or not it wears any."""

    dimming: float
    """By how much the lenses are darker than the cheeks."""
    frames: Floats
    lenses: Floats

    def mattes(self, chance: float) -> tuple[Floats, Floats]:
        """The frames and the dark lenses, given the chance that glasses are worn."""
        worn = float(ramp(chance, *_TUNED.worn))
        tinted = float(ramp(self.dimming + 0.2 * worn, *_TUNED.tinted))
        return max(worn, tinted) * self.frames, tinted * self.lenses


def trace_glasses(light: Floats, points: Floats, size: float) -> GlassesOutline:
    """The spectacles in an upright picture's log lightness, given the landmarks in its pixels."""
    eyes = np.array([points[eye].mean(0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)])
    unit = np.array([eyes[1, 0] - eyes[0, 0], _TUNED.eyes_apart * size])
    # Lenses stand in front of the eyes, about as far as the ridge of the nose.
    centres = eyes + np.array([_TUNED.standoff * (points[_NOSE_RIDGE, 0] - eyes[:, 0].mean()), _TUNED.drop * unit[1]])
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    dark = cv2.morphologyEx(light, cv2.MORPH_BLACKHAT, disc)
    across, down = (cv2.Scharr(light, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    edges = cv2.magnitude(across, down)
    lids = blur(polygon(light.shape, points[topology.RIGHT_EYE], points[topology.LEFT_EYE]), 0.02 * size)
    off_eyes = ramp(lids, 0.2, 0.05)
    rays = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    rays *= _TUNED.lens * unit / (abs(rays) ** _TUNED.squareness).sum(1, keepdims=True) ** (1 / _TUNED.squareness)
    spokes = rays[:, None] * _RADII[:, None]
    gain = np.minimum(blur(edges, 0.8) + 0.25 * dark, _TUNED.strongest_edge) * off_eyes
    rims = _rims(gain, [centres[0] + spokes, centres[1] + spokes * [-1, 1]])

    nose = points[_NOSE_ROOT] + _grid(np.linspace(-0.09, 0.09, 5), np.linspace(-0.3, 0.25, 24)) * unit
    bridge = np.median(abs(sample(down, nose)), 1)
    cheeks = centres[:, None] + _grid([-0.15, 0, 0.15], [0.55, 0.62, 0.7]).reshape(-1, 2) * unit[1]
    under_eyes = centres[:, None] + 0.7 * (rims[:, _LOWER] - centres[:, None])
    dimming = np.median(sample(light, cheeks)) - np.median(sample(light, under_eyes), 1).max()

    crossbar = nose[bridge.argmax(), 2] + np.array([[-0.15, 0], [0.15, 0]]) * unit
    lines = [*np.concatenate([rims, rims[:, :1]], 1), crossbar, *np.stack([rims[:, _HINGE], points[_TEMPLES]], 1)]
    band = cv2.polylines(np.zeros_like(light), [np.rint(line).astype(np.int32) for line in lines], False, 1, 6)
    thin = np.maximum(dark, 0.6 * cv2.morphologyEx(light, cv2.MORPH_TOPHAT, disc))
    frames = blur(band, 1) * ramp(thin, *_TUNED.frame) * off_eyes
    return GlassesOutline(float(dimming), frames, blur(polygon(light.shape, *rims), 1))
