"""The layout of a head, from its landmarks alone. Lengths are in face sizes."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.geometry.frames import Window
from facetide.geometry.polygons import polygon
from facetide.landmarks import topology
from facetide.landmarks.mesh import Landmarks
from facetide.segmentation.filters import blur, signed_distance

_EARS, _BROW_MIDDLE = [234, 454], 9


@dataclass(frozen=True)
class HeadLayout:
    """Signed distances from places on the head, and a mask of the cheeks, over an upright window."""

    outside: Floats
    below_brows: Floats
    below_ears: Floats
    below_chin: Floats
    cheeks: Floats
    """With the nose: skin that neither a fringe nor a beard is likely to cover."""


def _hulls(window: Window, *groups: Floats) -> Floats:
    outlines = (cv2.convexHull(window.from_photo(points[:, :2]).astype(np.float32))[:, 0] for points in groups)
    return polygon((window.size, window.size), *outlines)


def outside_face(landmarks: Landmarks, window: Window) -> Floats:
    """Distance from the face's outline, negative inside."""
    return signed_distance(_hulls(window, landmarks.points)) * np.float32(window.step / landmarks.size)


def features(landmarks: Landmarks, window: Window) -> Floats:
    """A mask of the eyes, brows and lips, with a margin."""
    parts = topology.RIGHT_EYE + topology.RIGHT_BROW, topology.LEFT_EYE + topology.LEFT_BROW, topology.OUTER_LIPS
    hulls = _hulls(window, *(landmarks.points[part] for part in parts))
    return ramp(blur(hulls, 0.02 * landmarks.size / window.step), 0.1, 0.5)


def lay_out(landmarks: Landmarks, window: Window) -> HeadLayout:
    """The layout of the head with these landmarks."""
    size, points, outside = landmarks.size / window.step, landmarks.points, outside_face(landmarks, window)
    rows, heights = np.indices(outside.shape, np.float32)[0], window.from_photo(points[:, :2])[:, 1]
    below_brows, below_ears, below_chin = (
        (rows - float(heights[place].mean())) / float(size) for place in (_BROW_MIDDLE, _EARS, topology.CHIN)
    )
    middle = ramp(below_brows, 0.08, 0.2) * ramp(below_chin, -0.3, -0.42)
    cheeks = ramp(outside, -0.02, -0.08) * middle * (1 - features(landmarks, window))
    return HeadLayout(outside, below_brows, below_ears, below_chin, cheeks)
