"""Following one face through consecutive frames."""

from concurrent.futures import Executor, Future

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.flow import FrameCrop
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.landmarks.mesh import mesh_in_crop, window_around
from facetide.tracking.steadying import Steadier
from facetide.tracking.track import Person

_OFF_CENTRE = 0.025
"""Sides of the crop; a face that has moved further is looked at again, in a crop that fits it."""
_LOST = -2.0
"""The logit below which the face is gone."""


def _seen(pixels: Pixels, window: Window) -> tuple[Floats, float, FrameCrop]:
    glimpse = FrameCrop.of(pixels, window)
    return *mesh_in_crop(glimpse.pixels, window), glimpse


class Run:
    """An unbroken sighting. `aside`, one thread, steadies its landmarks while the network sees the next frame."""

    def __init__(self, marks: Spool, shot: int, start: int, window: Window, aside: Executor) -> None:
        self.marks, self.shot, self.start, self.window = marks, shot, start, window
        self._steadier, self._aside = Steadier(marks), aside
        self._steadying: Future[None] | None = None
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
            points, presence, glimpse = known, _LOST, FrameCrop.of(pixels, window_around(known))
        self._catch_up()
        self._steadying = self._aside.submit(self._steadier.add, points, glimpse)
        self._presence.append(presence)
        self.window = window_around(points)
        return True

    def finished(self) -> Person:
        self._catch_up()
        rows = np.array(self._aside.submit(self._steadier.finished).result())
        frames = self.start + np.arange(len(rows))
        return Person(self.shot, frames, rows, np.array(self._presence, np.float32), self.marks)

    def _catch_up(self) -> None:
        if self._steadying is not None:
            self._steadying.result()
