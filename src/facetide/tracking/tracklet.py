"""Following one face through consecutive frames."""

from concurrent.futures import Executor, Future

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.flow import FrameCrop
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.landmarks.mesh import mesh_in_crop, window_around
from facetide.tracking.parameters import TRACKING
from facetide.tracking.smoothing import LandmarkSmoother
from facetide.tracking.track import Person


def _landmarks_in(pixels: Pixels, window: Window) -> tuple[Floats, float, FrameCrop]:
    """The landmarks in a window, the logit that it holds a face, and its pixels."""
    crop = FrameCrop.of(pixels, window)
    return *mesh_in_crop(crop.pixels, window), crop


class Tracklet:
    """One face in unbroken frames. The executor's one thread smooths a frame while the network sees the next."""

    def __init__(self, marks: Spool, shot: int, start: int, window: Window, executor: Executor) -> None:
        self.marks, self.shot, self.start, self.window = marks, shot, start, window
        self._smoother, self._executor = LandmarkSmoother(marks), executor
        self._smoothing: Future[None] | None = None
        self._presence: list[float] = []

    def advance(self, pixels: Pixels, known: Floats | None = None) -> bool:
        """Find the face in the next frame; False if it is gone. `known` points stand in where the network fails."""
        window = self.window if known is None else window_around(known)
        points, presence, crop = _landmarks_in(pixels, window)
        for _ in range(2):
            better = window_around(points)
            shift = np.hypot(*better.centre - window.centre) + abs(better.side - window.side) / 2
            if shift < TRACKING.off_centre * window.side:
                break
            window = better
            points, presence, crop = _landmarks_in(pixels, window)
        if presence < TRACKING.lost:
            if known is None:
                return False
            points, presence, crop = known, TRACKING.lost, FrameCrop.of(pixels, window_around(known))
        self._catch_up()
        self._smoothing = self._executor.submit(self._smoother.add, points, crop)
        self._presence.append(presence)
        self.window = window_around(points)
        return True

    def finished(self) -> Person:
        """The face's frames so far, as a person who may yet be joined to another."""
        self._catch_up()
        rows = np.array(self._executor.submit(self._smoother.finished).result())
        frames = self.start + np.arange(len(rows))
        return Person(self.shot, frames, rows, np.array(self._presence, np.float32), self.marks)

    def _catch_up(self) -> None:
        if self._smoothing is not None:
            self._smoothing.result()
