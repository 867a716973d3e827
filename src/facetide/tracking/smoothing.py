"""Smoothing one face's landmarks over consecutive frames, without lag."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.flow import FrameCrop
from facetide.geometry.raster import sample
from facetide.io.spool import Spool
from facetide.landmarks import topology

_REACH, _WIDTH = 7, 3.5
"""Frames on each side that are averaged with a frame, and the standard deviation of their weights."""
_AGREEMENT = np.full(topology.COUNT, 0.012, np.float32)
_AGREEMENT[topology.RIGHT_EYE + topology.LEFT_EYE + topology.INNER_LIPS + topology.OUTER_LIPS] = 0.005
"""Sides of the crop within which another frame's landmark counts. Flow misses blinks and lips that part."""
_COLOUR_BLUR = 1.5
"""Pixels of the crop over which a landmark's colour is averaged."""


@dataclass(frozen=True)
class LandmarkSample:
    """What one frame gives to the smoothing."""

    points: Floats
    """(468, 3) as the network found them."""
    path: Floats
    """(468, 3) the optical flow at each, summed since the tracklet began."""
    crop: FrameCrop


def smoothed(samples: list[LandmarkSample], middle: int) -> Floats:
    """The mean of the frames' landmarks, each carried to the middle frame along the optical flow.

    The flow holds the motion and the network only the place, so jitter goes and nothing lags.
    """
    own = samples[middle]
    offsets = np.array([sample.points - sample.path for sample in samples]) - (own.points - own.path)
    misses = (offsets[..., 0] ** 2 + offsets[..., 1] ** 2) / (_AGREEMENT * own.crop.window.side) ** 2
    weights = np.exp(-(misses + ((np.arange(len(samples))[:, None] - middle) / _WIDTH) ** 2) / 2)
    return own.points + np.einsum("tl,tlc->lc", weights / weights.sum(0), offsets)


def colours_at(points: Floats, crop: FrameCrop) -> Pixels:
    """The colour round each landmark."""
    return sample(cv2.GaussianBlur(crop.pixels, (0, 0), _COLOUR_BLUR), crop.window.from_photo(points[:, :2]))


class LandmarkSmoother:
    """Writes each frame's smoothed landmarks to the marks, a few frames behind the last one that it was given."""

    def __init__(self, marks: Spool) -> None:
        self._marks, self._waiting = marks, 0
        self._recent: deque[LandmarkSample] = deque(maxlen=2 * _REACH + 1)
        self._rows: list[int] = []

    def add(self, points: Floats, crop: FrameCrop) -> None:
        path = np.zeros_like(points)
        if self._recent:
            last = self._recent[-1]
            path = last.path.copy()
            path[:, :2] += last.crop.follow(last.points[:, :2], crop) - last.points[:, :2]
        self._recent.append(LandmarkSample(points, path, crop))
        self._waiting += 1
        self._write(behind=_REACH)

    def finished(self) -> list[int]:
        """Write the last frames, and return each frame's row in the marks."""
        self._write(behind=0)
        return self._rows

    def _write(self, behind: int) -> None:
        while self._waiting > behind:
            middle = len(self._recent) - self._waiting
            points, crop = smoothed(list(self._recent), middle), self._recent[middle].crop
            self._rows.append(self._marks.append((points, colours_at(points, crop))))
            self._waiting -= 1
