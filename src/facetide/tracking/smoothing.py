"""Smoothing one face's landmarks over consecutive frames, without lag."""

from collections import deque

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
_DRIFT = 0.02
"""Sides of the crop. A greater correction is of one sudden change, and says nothing of the frames before."""
_COLOUR_BLUR = 5, 5
"""Pixels of the crop over which a landmark's colour is averaged."""


def smoothed(offsets: Floats, middle: int, side: float) -> Floats:
    """The mean of some frames' (T, 3, 468) offsets from the path of the optical flow, as it is in the middle frame.

    The flow holds the motion and the network only the place, so jitter goes and nothing lags.
    """
    apart = offsets - offsets[middle]
    misses = (apart[:, 0] ** 2 + apart[:, 1] ** 2) / (_AGREEMENT * np.float32(side)) ** 2
    weights = np.exp(-(misses + ((np.arange(len(offsets), dtype=np.float32)[:, None] - middle) / _WIDTH) ** 2) / 2)
    return offsets[middle] + (weights[:, None] * apart).sum(0) / weights.sum(0)


def colours_at(points: Floats, crop: FrameCrop) -> Pixels:
    """The colour round each landmark."""
    return sample(cv2.blur(crop.pixels, _COLOUR_BLUR), crop.window.from_photo(points[:, :2]))


class LandmarkSmoother:
    """Writes each frame's smoothed landmarks to the marks, a few frames behind the last one that it was given."""

    def __init__(self, marks: Spool) -> None:
        self._marks, self._waiting = marks, 0
        self._recent: deque[tuple[Floats, FrameCrop]] = deque(maxlen=_REACH + 1)
        """The flow at each landmark, summed since the tracklet began, and the crop of each frame."""
        self._offsets: deque[Floats] = deque(maxlen=2 * _REACH + 1)
        self._carried = 0
        self._rows: list[int] = []

    def add(self, points: Floats, flow: Floats, crop: FrameCrop, *, is_carried: bool) -> None:
        """Take the next frame. Once the network has seen one, the drift of those that were carried is taken out."""
        path = flow + self._recent[-1][0] if self._recent else flow
        offset = np.ascontiguousarray((points - path).T, np.float32)
        if self._carried and not is_carried:
            drift = offset - self._offsets[-1]
            drift *= np.exp(-(drift[0] ** 2 + drift[1] ** 2) / (_DRIFT * crop.window.side) ** 2 / 2)
            for ago in range(1, min(self._carried, len(self._offsets)) + 1):
                self._offsets[-ago] += drift * (1 - ago / (self._carried + 1))
        self._carried = self._carried + 1 if is_carried else 0
        self._recent.append((path, crop))
        self._offsets.append(offset)
        self._waiting += 1
        self._write(behind=_REACH)

    def finished(self) -> list[int]:
        """Write the last frames, and return each frame's row in the marks."""
        self._write(behind=0)
        return self._rows

    def _write(self, behind: int) -> None:
        while self._waiting > behind:
            path, crop = self._recent[-self._waiting]
            points = path + smoothed(np.array(self._offsets), len(self._offsets) - self._waiting, crop.window.side).T
            self._rows.append(self._marks.append((points, colours_at(points, crop))))
            self._waiting -= 1
