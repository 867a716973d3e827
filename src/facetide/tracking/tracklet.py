"""Following one face through consecutive frames."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.flow import FrameCrop
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.landmarks.mesh import mesh_in_crop, window_around
from facetide.tracking.carrying import Carrier
from facetide.tracking.parameters import TRACKING
from facetide.tracking.smoothing import LandmarkSmoother
from facetide.tracking.track import Person


@dataclass(frozen=True)
class Measurement:
    """One face in one frame."""

    points: Floats
    presence: float
    crop: FrameCrop
    flow: Floats | None = None
    """The (468, 3) moves that the optical flow gave the last frame's points, if it has been asked."""
    is_carried: bool = False
    """Whether the points come from that flow alone, and not from the mesh network."""

    @cached_property
    def window(self) -> Window:
        """The crop that fits these landmarks."""
        return window_around(self.points)


def _measured(crop: FrameCrop) -> Measurement:
    return Measurement(*mesh_in_crop(crop.pixels, crop.window), crop)


def measure(pixels: Pixels, window: Window, known: Floats | None = None) -> Measurement | None:
    """The face that is about where a window is, or None. `known` points stand in where the network fails."""
    return _centred(pixels, FrameCrop.of(pixels, window if known is None else window_around(known)), known)


def _centred(pixels: Pixels, crop: FrameCrop, known: Floats | None = None) -> Measurement | None:
    found = _measured(crop)
    for _ in range(2):
        used, better = found.crop.window, found.window
        if np.hypot(*better.centre - used.centre) + abs(better.side - used.side) / 2 < TRACKING.off_centre * used.side:
            break
        found = _measured(FrameCrop.of(pixels, better))
    if found.presence >= TRACKING.lost:
        return found
    return None if known is None else Measurement(known, TRACKING.lost, FrameCrop.of(pixels, window_around(known)))


def expected(recent: Sequence[Measurement]) -> Window:
    """Where a face will be next, if it keeps up the pace of its last two measurements."""
    last, before = recent[-1].window, recent[max(len(recent) - 2, 0)].window
    step = last.centre - before.centre
    return replace(last, centre=last.centre + step) if np.hypot(*step) > TRACKING.off_centre * last.side else last


class Tracklet:
    """One face in unbroken frames."""

    def __init__(self, marks: Spool, start: int, first: Measurement) -> None:
        self.marks, self.start = marks, start
        self.recent = deque([first], maxlen=2)
        self._smoother, self._carrier = LandmarkSmoother(marks), Carrier(first.points)
        self._presence: list[float] = []
        self._measured_at = -np.inf
        self.add(replace(first, flow=np.zeros_like(first.points)))

    def followed(self, pixels: Pixels, time: float) -> Measurement | None:
        """The face in the next frame, or None. The network only looks if flow cannot explain it, or has long had to."""
        last, crop = self.recent[-1], FrameCrop.of(pixels, expected(self.recent))
        flow, mismatch = self._carrier.flow(last.points, last.crop, crop)
        is_plain = mismatch < TRACKING.carried_mismatch and last.presence > TRACKING.carried_presence
        if is_plain and time - self._measured_at < TRACKING.carried:
            return Measurement(last.points + flow, last.presence, crop, flow, is_carried=True)
        self._measured_at, found = time, _centred(pixels, crop)
        return found and replace(found, flow=flow if found.crop is crop else None)

    def add(self, found: Measurement) -> None:
        """Take the face in the next frame."""
        last = self.recent[-1]
        flow = self._carrier.flow(last.points, last.crop, found.crop)[0] if found.flow is None else found.flow
        self._smoother.add(found.points, flow, found.crop, is_carried=found.is_carried)
        self._presence.append(found.presence)
        self.recent.append(found)

    def finished(self) -> Person:
        """The face's frames so far. Whose they are is not yet known, and may change among them."""
        rows = np.array(self._smoother.finished())
        return Person(self.start + np.arange(len(rows)), rows, np.array(self._presence, np.float32), self.marks)
