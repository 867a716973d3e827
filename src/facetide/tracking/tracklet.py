"""Following one face through consecutive frames."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.flow import FrameCrop
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.landmarks.mesh import mesh_in_crop, window_around
from facetide.tracking.parameters import TRACKING
from facetide.tracking.smoothing import LandmarkSmoother
from facetide.tracking.track import Person


@dataclass(frozen=True)
class Measurement:
    """What the mesh network makes of one face in one frame."""

    points: Floats
    presence: float
    crop: FrameCrop

    @cached_property
    def window(self) -> Window:
        """The crop that fits these landmarks."""
        return window_around(self.points)


def _measured(pixels: Pixels, window: Window) -> Measurement:
    crop = FrameCrop.of(pixels, window)
    return Measurement(*mesh_in_crop(crop.pixels, window), crop)


def measure(pixels: Pixels, window: Window, known: Floats | None = None) -> Measurement | None:
    """The face that is about where a window is, or None. `known` points stand in where the network fails."""
    found = _measured(pixels, window if known is None else window_around(known))
    for _ in range(2):
        used, better = found.crop.window, found.window
        if np.hypot(*better.centre - used.centre) + abs(better.side - used.side) / 2 < TRACKING.off_centre * used.side:
            break
        found = _measured(pixels, better)
    if found.presence >= TRACKING.lost:
        return found
    return None if known is None else Measurement(known, TRACKING.lost, FrameCrop.of(pixels, window_around(known)))


def expected(recent: Sequence[Measurement]) -> Window:
    """Where a face will be next, if it keeps up the pace of its last two measurements."""
    last, before = recent[-1].window, recent[max(len(recent) - 2, 0)].window
    step = last.centre - before.centre
    return replace(last, centre=last.centre + step) if np.hypot(*step) > TRACKING.off_centre * last.side else last


class Tracklet:
    """One face in unbroken frames. The executor's one thread smooths a frame while the network sees the next."""

    def __init__(self, marks: Spool, start: int, executor: Executor) -> None:
        self.marks, self.start = marks, start
        self.recent: deque[Measurement] = deque(maxlen=2)
        self._smoother, self._executor = LandmarkSmoother(marks), executor
        self._smoothing: Future[None] | None = None
        self._presence: list[float] = []

    def add(self, found: Measurement) -> None:
        """Take the face in the next frame."""
        self._catch_up()
        self._smoothing = self._executor.submit(self._smoother.add, found.points, found.crop)
        self._presence.append(found.presence)
        self.recent.append(found)

    def finished(self) -> Person:
        """The face's frames so far. Whose they are is not yet known, and may change among them."""
        self._catch_up()
        rows = np.array(self._executor.submit(self._smoother.finished).result())
        return Person(self.start + np.arange(len(rows)), rows, np.array(self._presence, np.float32), self.marks)

    def _catch_up(self) -> None:
        if self._smoothing is not None:
            self._smoothing.result()
