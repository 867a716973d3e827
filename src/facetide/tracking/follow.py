"""Tracking every face through a clip."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.cores import one_ahead
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.io.video.reading import Frame
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers, find_faces
from facetide.tracking.corrections import corrected, nearest
from facetide.tracking.cuts import CutDetector
from facetide.tracking.parameters import TRACKING
from facetide.tracking.people import joined
from facetide.tracking.track import MARKS, Correction, Person, Track
from facetide.tracking.tracklet import Tracklet


def _turned(window: Window, shape: tuple[int, ...], quarters: int) -> Window:
    """A window of a picture of this shape, once `np.rot90` has turned the picture so many times."""
    (height, width), (x, y) = shape[:2], window.centre
    for _ in range(quarters % 4):
        x, y, height, width = y, width - 1 - x, width, height
    return replace(window, centre=np.array([x, y]), angle=window.angle - quarters * np.pi / 2)


def _search_turned(pixels: Pixels, known: list[Window], quarters: int, *, quick: bool) -> list[Window]:
    """The windows of new faces that stand upright once the picture is turned."""
    turned = np.ascontiguousarray(np.rot90(pixels, quarters))
    faces = find_faces(turned, [_turned(window, pixels.shape, quarters) for window in known], quick=quick)
    return [_turned(face.window, turned.shape, -quarters) for face in faces]


class _Tracker:
    """The tracklets that are open in the current shot, and those that have ended."""

    def __init__(self, executor: Executor) -> None:
        self.marks, self.shot, self.executor = Spool(MARKS), -1, executor
        self.open: list[Tracklet] = []
        self.finished: list[Person] = []
        self.last_search = self.last_full_search = -np.inf
        self.quarters = 0
        """The quarter turns at which a face was last seen. In a clip filmed upside down, the next is likely so too."""

    def start_shot(self) -> None:
        """End every tracklet, since nobody is followed across a cut."""
        self.finished += [tracklet.finished() for tracklet in self.open]
        self.open, self.shot, self.last_search, self.last_full_search = [], self.shot + 1, -np.inf, -np.inf

    def advance(self, frame: Frame, marked: list[Floats]) -> None:
        """Follow the faces into the next frame, and look for new ones. `marked` are those that the user corrected."""
        tracklets, self.open = self.open, []
        for tracklet in tracklets:
            known = next((points for points in marked if covers(tracklet.window, window_around(points))), None)
            if not self._taken(tracklet.window) and tracklet.advance(frame.pixels, known):
                self.open.append(tracklet)
            else:
                self.finished.append(tracklet.finished())
        for points in marked:
            self._start(frame, window_around(points), points)
        thorough = frame.time - self.last_full_search >= TRACKING.full_search
        interval = TRACKING.quick_search if self.open else TRACKING.empty_search
        if thorough or len(self.open) < len(tracklets) or frame.time - self.last_search >= interval:
            self.last_search, self.last_full_search = frame.time, frame.time if thorough else self.last_full_search
            for quarters in sorted({0, self.quarters}):
                known_windows = [tracklet.window for tracklet in self.open]
                for window in _search_turned(frame.pixels, known_windows, quarters, quick=not thorough):
                    self._start(frame, window)
        if self.open:
            self.quarters = round(self.open[0].window.angle / (np.pi / 2)) % 4

    def _taken(self, window: Window) -> bool:
        return any(covers(tracklet.window, window) for tracklet in self.open)

    def _start(self, frame: Frame, window: Window, known: Floats | None = None) -> None:
        tracklet = Tracklet(self.marks, self.shot, frame.number, window, self.executor)
        if not self._taken(window) and tracklet.advance(frame.pixels, known):
            self.open.append(tracklet)


def follow(frames: Iterable[Frame], corrections: Sequence[Correction] = ()) -> Track:
    """The track of every face in one or more consecutive frames."""
    with ThreadPoolExecutor(1) as executor:
        tracker, cuts, starts, times = _Tracker(executor), CutDetector(), [], []
        for frame, is_cut in one_ahead((frame, cuts.starts_shot(frame.pixels)) for frame in frames):
            if is_cut:
                tracker.start_shot()
                starts.append(frame.number)
            tracker.advance(frame, [fix.points for fix in corrections if fix.frame == frame.number])
            times.append(frame.time)
        tracker.start_shot()
    shots = groupby(tracker.finished, lambda tracklet: tracklet.shot)
    people = [person for _, tracklets in shots for person in joined(list(tracklets))]
    owners = [(nearest(people, correction), correction) for correction in corrections]
    people = [corrected(person, [correction for owner, correction in owners if owner is person]) for person in people]
    return Track(frame.clip.fingerprint, np.array(times), np.array(starts), people, list(corrections))
