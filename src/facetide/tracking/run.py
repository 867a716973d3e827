"""Following one face through consecutive frames, and steadying its landmarks without lag."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.flow import Glimpse
from facetide.geometry.frames import Window
from facetide.geometry.raster import sample
from facetide.io.spool import Spool
from facetide.landmarks import topology
from facetide.landmarks.mesh import mesh_in_crop, window_around
from facetide.tracking.track import Person

_REACH, _WIDTH = 7, 3.5
"""Frames on each side that steady a frame, and the standard deviation of their weights."""
_AGREEMENT = np.full(topology.COUNT, 0.012, np.float32)
_AGREEMENT[topology.RIGHT_EYE + topology.LEFT_EYE + topology.INNER_LIPS + topology.OUTER_LIPS] = 0.005
"""Sides of the crop within which another frame's landmark counts. Flow misses blinks and lips that part."""
_OFF_CENTRE = 0.025
"""Sides of the crop; a face that has moved further is looked at again, in a crop that fits it."""
_LOST = -2.0
"""The logit below which the face is gone."""
_LOOK_BLUR = 1.5
"""Pixels of the crop."""


@dataclass(frozen=True)
class Sample:
    points: Floats
    """(468, 3) as the network found them."""
    path: Floats
    """(468, 3) the optical flow at each, summed since the run began."""
    glimpse: Glimpse


def steadied(samples: list[Sample], middle: int) -> Floats:
    """The mean of the frames' landmarks, each carried to the middle frame along the optical flow.

    The flow holds the motion and the network only the place, so jitter goes and nothing lags.
    """
    own = samples[middle]
    offsets = np.array([sample.points - sample.path for sample in samples]) - (own.points - own.path)
    misses = (offsets[..., 0] ** 2 + offsets[..., 1] ** 2) / (_AGREEMENT * own.glimpse.window.side) ** 2
    weights = np.exp(-(misses + ((np.arange(len(samples))[:, None] - middle) / _WIDTH) ** 2) / 2)
    return own.points + np.einsum("tl,tlc->lc", weights / weights.sum(0), offsets)


def _seen(pixels: Pixels, window: Window) -> tuple[Floats, float, Glimpse]:
    glimpse = Glimpse.of(pixels, window)
    return *mesh_in_crop(glimpse.pixels, window), glimpse


class Run:
    """An unbroken sighting. Its marks are written a few frames behind the last one that it saw."""

    def __init__(self, marks: Spool, shot: int, start: int, window: Window) -> None:
        self.marks, self.shot, self.start, self.window = marks, shot, start, window
        self._recent: deque[Sample] = deque(maxlen=2 * _REACH + 1)
        self._rows: list[int] = []
        self._presence: list[float] = []

    def advance(self, pixels: Pixels, known: Floats | None = None) -> bool:
        """Find the face in the next frame; False if it is gone. `known` points stand in where the network fails."""
        window = self.window if known is None else window_around(known)
        points, presence, glimpse = _seen(pixels, window)
        for _ in range(2):
            better = window_around(points)
            if (
                np.hypot(*better.centre - window.centre) + abs(better.side - window.side) / 2
                < _OFF_CENTRE * window.side
            ):
                break
            window = better
            points, presence, glimpse = _seen(pixels, window)
        if presence < _LOST:
            if known is None:
                return False
            points, presence, glimpse = known, _LOST, Glimpse.of(pixels, window_around(known))
        path = np.zeros_like(points)
        if self._recent:
            last = self._recent[-1]
            path = last.path.copy()
            path[:, :2] += last.glimpse.follow(last.points[:, :2], glimpse) - last.points[:, :2]
        self._recent.append(Sample(points, path, glimpse))
        self._presence.append(presence)
        self.window = window_around(points)
        self._write(behind=_REACH)
        return True

    def _write(self, behind: int) -> None:
        while (waiting := len(self._presence) - len(self._rows)) > behind:
            middle = len(self._recent) - waiting
            points, glimpse = steadied(list(self._recent), middle), self._recent[middle].glimpse
            look = sample(
                cv2.GaussianBlur(glimpse.pixels, (0, 0), _LOOK_BLUR), glimpse.window.from_photo(points[:, :2])
            )
            self._rows.append(self.marks.append((points, look)))

    def finished(self) -> Person:
        self._write(behind=0)
        frames = self.start + np.arange(len(self._rows))
        return Person(self.shot, frames, np.array(self._rows), np.array(self._presence, np.float32), self.marks)
