"""The frames of spectacles, and dark lenses."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facetide.arrays import Floats, Indices
from facetide.geometry.fields import ramp
from facetide.geometry.raster import sample
from facetide.landmarks import topology
from facetide.segmentation.filters import blur, polygon, weighted_mean
from facetide.segmentation.verdicts import verdict

_ANGLES = np.linspace(-np.pi / 2, 3 * np.pi / 2, 40, endpoint=False)
"""Round a lens, starting from its top and going toward the nose."""
_LOWER, _BY_NOSE, _HINGE = slice(12, 29), slice(8, 15), 33
"""Places among those angles."""
_RADII = np.linspace(0.62, 1.6, 24)
_LENS = np.array([0.41, 0.28])
"""Half the width and height of a usual lens, in distances between the eyes."""
_SQUARENESS = 2.6
"""The exponent of a lens as a superellipse."""
_EYES_APART = 0.37
"""Face sizes, seen from the front."""
_NOSE_ROOT, _NOSE_RIDGE, _TEMPLES = 168, 6, [127, 356]


def _grid(across: ArrayLike, down: ArrayLike) -> Floats:
    return np.stack(np.meshgrid(across, down), -1)


def _log_median(strengths: Floats | float) -> float:
    return np.log(np.median(strengths) + 0.005)


def _best_path(gain: Floats) -> Indices:
    """The column in each row of the smooth path that gains most (Viterbi)."""
    columns = np.arange(gain.shape[1])
    bend = 0.024 * np.subtract.outer(columns, columns) ** 2
    total, origins = gain[0], []
    for row in gain[1:]:
        options = total - bend
        origins.append(options.argmax(1))
        total = options[columns, origins[-1]] + row
    path = [total.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def _rims(gain: Floats, fans: list[Floats]) -> tuple[Floats, Floats]:
    """The (2, angles, 2) outlines of the lenses and the gain along them. Each borrows evidence from the other."""
    gains = np.array([sample(gain, fan) for fan in fans])
    paths = [(np.arange(len(_ANGLES)), _best_path(own + gains.mean(0))) for own in gains]
    rims = [fan[path] for fan, path in zip(fans, paths, strict=True)]
    return np.array(rims), np.array([own[path] for own, path in zip(gains, paths, strict=True)])


def find_glasses(light: Floats, points: Floats, size: float) -> tuple[Floats, Floats]:
    """The frames and the dark lenses in an upright picture's log lightness, given the landmarks in its pixels."""
    eyes = np.array([points[eye].mean(0) for eye in (topology.RIGHT_EYE, topology.LEFT_EYE)])
    unit = np.array([eyes[1, 0] - eyes[0, 0], _EYES_APART * size])
    # Lenses stand in front of the eyes, about as far as the ridge of the nose.
    centres = eyes + np.array([0.8 * (points[_NOSE_RIDGE, 0] - eyes[:, 0].mean()), 0.06 * unit[1]])
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    dark = cv2.morphologyEx(light, cv2.MORPH_BLACKHAT, disc)
    across, down = (cv2.Scharr(light, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    edges = cv2.magnitude(across, down)
    lids = blur(polygon(light.shape, points[topology.RIGHT_EYE], points[topology.LEFT_EYE]), 0.02 * size)
    off_eyes = ramp(lids, 0.2, 0.05)
    rays = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    rays *= _LENS * unit / (abs(rays) ** _SQUARENESS).sum(1, keepdims=True) ** (1 / _SQUARENESS)
    spokes = rays[:, None] * _RADII[:, None]
    gain = np.minimum(blur(edges, 0.8) + 0.25 * dark, 0.25) * off_eyes
    rims, gains = _rims(gain, [centres[0] + spokes, centres[1] + spokes * [-1, 1]])

    nose = points[_NOSE_ROOT] + _grid(np.linspace(-0.09, 0.09, 5), np.linspace(-0.3, 0.25, 24)) * unit
    bridge = np.median(abs(sample(down, nose)), 1)
    cheeks = centres[:, None] + _grid([-0.15, 0, 0.15], [0.55, 0.62, 0.7]).reshape(-1, 2) * unit[1]
    # A rim and a bridge are sharp for this face: wrinkles and noise sharpen the eyes and the cheeks as well.
    worn = verdict(
        -0.25,
        (1.75, _log_median(sample(dark, rims[:, _LOWER]))),
        (2.06, _log_median(gains[:, _BY_NOSE])),
        (1.85, _log_median(bridge.max())),
        (-4.13, _log_median(weighted_mean(edges, lids))),
        (-1.44, _log_median(sample(edges, cheeks))),
    )
    under_eyes = centres[:, None] + 0.7 * (rims[:, _LOWER] - centres[:, None])
    dimming = np.median(sample(light, cheeks)) - np.median(sample(light, under_eyes), 1).max()
    tinted = float(ramp(dimming + 0.2 * worn, 0.6, 0.8))

    lines = [
        *np.concatenate([rims, rims[:, :1]], 1),
        nose[bridge.argmax(), 2] + np.array([[-0.15, 0], [0.15, 0]]) * unit,
    ]
    lines += list(np.stack([rims[:, _HINGE], points[_TEMPLES]], 1))
    band = cv2.polylines(np.zeros_like(light), [np.rint(line).astype(np.int32) for line in lines], False, 1, 6)
    thin = np.maximum(dark, 0.6 * cv2.morphologyEx(light, cv2.MORPH_TOPHAT, disc))
    frames = blur(band, 1) * ramp(thin, 0.08, 0.25) * off_eyes
    return max(worn, tinted) * frames, tinted * blur(polygon(light.shape, *rims), 1)
