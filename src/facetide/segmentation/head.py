"""Where the parts of a head are likely to be, from its landmarks alone. Lengths are in face sizes."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Window
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.filters import blur, polygon, signed_distance

_RIGHT_EAR, _LEFT_EAR = 234, 454
_RIGHT_JAW, _LEFT_JAW = 172, 397
_BROW_MIDDLE = 9


@dataclass(frozen=True)
class Head:
    """Maps over an upright window."""

    size: float
    """Of the face, in the window's pixels."""
    outside: Floats
    """Distance from the face's outline, negative inside."""
    below_brows: Floats
    below_ears: Floats
    below_chin: Floats
    from_skull: Floats
    """Distance from the middle of the cranium, whose radius is about 0.5."""
    face: Floats
    cheeks: Floats
    """With the nose: skin that neither a fringe nor a beard is likely to cover."""
    upper: Floats
    """Above the middle of the ears."""
    crown: Floats
    """Round the upper face, where anyone who has hair shows it."""
    ears: Floats
    neck: Floats
    torso: Floats
    features: Floats
    """The eyes, brows and lips, with a margin."""


def lay_out(landmarks: Landmarks, window: Window) -> Head:
    size, shape = landmarks.size / window.step, (window.size, window.size)
    flat = window.from_photo(landmarks.points[:, :2])
    points = np.column_stack([flat, landmarks.points[:, 2] / window.step]) / size
    across = points[_LEFT_EAR] - points[_RIGHT_EAR]
    down = points[topology.CHIN] - points[topology.FOREHEAD]
    across, down = across / np.linalg.norm(across), down / np.linalg.norm(down)
    back = np.cross(across, down)
    y, x = np.indices(shape, np.float32) / np.float32(size)

    def distance(centre: Floats, stretch: float = 1) -> Floats:
        return cv2.magnitude(x - float(centre[0]), (y - float(centre[1])) / stretch)

    outside = signed_distance(polygon(shape, cv2.convexHull(flat.astype(np.float32))[:, 0])) / np.float32(size)
    between_ears = points[[_RIGHT_EAR, _LEFT_EAR]].mean(0)
    ears = np.minimum(
        distance(points[_RIGHT_EAR] - 0.05 * across + 0.12 * back + 0.03 * down, 1.6),
        distance(points[_LEFT_EAR] + 0.05 * across + 0.12 * back + 0.03 * down, 1.6),
    )
    throat = points[[_RIGHT_JAW, _LEFT_JAW]].mean(0) + 0.12 * back
    below_ears = y - float(between_ears[1])
    below_chin = y - float(points[topology.CHIN, 1])
    neck = ramp(abs(x - float(throat[0])) - 0.3 * np.maximum(below_chin, 0), 0.45, 0.25) * ramp(below_ears, 0.05, 0.2)
    parts = topology.RIGHT_EYE + topology.RIGHT_BROW, topology.LEFT_EYE + topology.LEFT_BROW, topology.OUTER_LIPS
    features = polygon(shape, *(cv2.convexHull(flat[part].astype(np.float32))[:, 0] for part in parts))
    features, ears = ramp(blur(features, 0.02 * size), 0.1, 0.5), ramp(ears, 0.14, 0.07) * ramp(outside, -0.02, 0.01)
    below_brows, upper = y - float(points[_BROW_MIDDLE, 1]), ramp(below_ears, 0.15, -0.15)
    from_skull = distance(between_ears + 0.08 * back - 0.2 * down)
    middle = ramp(below_brows, 0.08, 0.2) * ramp(below_chin, -0.3, -0.42)
    return Head(
        size=size,
        outside=outside,
        below_brows=below_brows,
        below_ears=below_ears,
        below_chin=below_chin,
        from_skull=from_skull,
        face=ramp(outside, 0.02, -0.04),
        cheeks=ramp(outside, -0.02, -0.08) * middle * (1 - features),
        upper=upper,
        crown=upper * ramp(from_skull, 1.0, 0.7) * ramp(outside, 0.0, 0.1) * (1 - ears),
        ears=ears,
        neck=neck,
        torso=ramp(below_chin, -0.2, 0.2) * ramp(outside, 0.03, 0.1),
        features=features,
    )
