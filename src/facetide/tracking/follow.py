"""Tracking every face through a clip."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.geometry.box import Box
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.io.video.reading import Frame, read_ahead
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers, find_faces
from facetide.tracking.corrections import corrected, nearest
from facetide.tracking.cuts import CutDetector
from facetide.tracking.parameters import TRACKING
from facetide.tracking.people import recognised
from facetide.tracking.track import MARKS, Correction, Person, Track
from facetide.tracking.tracklet import Measurement, Tracklet, expected, measure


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

    def __init__(self) -> None:
        self.marks, self.number = Spool(MARKS), 0
        self.open: list[Tracklet] = []
        self.finished: list[Person] = []
        self.seen: deque[tuple[Pixels, list[Window]]] = deque(maxlen=TRACKING.look_back + 1)
        """The shot's last frames, up to the current one, each with the windows of its tracked faces."""
        self.last_search = self.last_full_search = -np.inf
        self.searched = np.zeros(0, np.float32)
        """The thumbnail of the frame that was last searched."""
        self.quarters = 0
        """The quarter turns at which a face was last seen. In a clip filmed upside down, the next is likely so too."""

    def end_shot(self) -> None:
        """End every tracklet, since nobody is followed across a cut. Whoever has only just come is looked for first."""
        if self.seen:
            self._search(thorough=False)
        self.finished += [tracklet.finished() for tracklet in self.open]
        self.open, self.last_search, self.last_full_search = [], -np.inf, -np.inf
        self.seen.clear()

    def advance(self, frame: Frame, thumbnail: Floats, marked: list[Floats]) -> None:
        """Follow the faces into the next frame, and look for new ones. `marked` are those that the user corrected."""
        # The tracklet of a face that goes behind another slides onto that one, so the surer claims its face first.
        tracklets = sorted(self.open, key=lambda tracklet: -tracklet.recent[-1].presence)
        self.open, self.number, is_lost = [], frame.number, False
        self.seen.append((frame.pixels, []))
        for tracklet in tracklets:
            window = expected(tracklet.recent)
            known = next((points for points in marked if covers(window, window_around(points))), None)
            pixels = frame.pixels
            found = tracklet.followed(pixels, frame.time) if known is None else measure(pixels, window, known)
            if found and self._claims(found):
                tracklet.add(found)
                self.open.append(tracklet)
            else:
                self.finished.append(tracklet.finished())
                is_lost |= found is None  # or else it is behind another, where a search would find only a part of it
        for points in marked:
            self._start(window_around(points), points)
        thorough = frame.time - self.last_full_search >= TRACKING.full_search
        interval = TRACKING.quick_search if self.open else TRACKING.empty_search
        if thorough or is_lost or frame.time - self.last_search >= interval:
            self.last_search, self.last_full_search = frame.time, frame.time if thorough else self.last_full_search
            if thorough or is_lost or self._has_stirred(thumbnail):
                self.searched = thumbnail
                self._search(thorough)
        if self.open:
            self.quarters = round(self.open[0].recent[-1].window.angle / (np.pi / 2)) % 4

    def _has_stirred(self, thumbnail: Floats) -> bool:
        """Whether anything has changed since the last search, but for the faces that are tracked."""
        (pixels, taken), change = self.seen[-1], cv2.absdiff(thumbnail, self.searched).max(2)
        grid = replace(Box.whole(pixels), shape=change.shape)
        for window in taken:
            middle, radii = grid.from_photo(window.centre[None])[0], window.side / 2 / grid.cell
            cv2.ellipse(change, (middle.tolist(), (2 * radii).tolist(), 0), 0, cv2.FILLED)
        return bool(change.max() > TRACKING.stirred)

    def _search(self, thorough: bool) -> None:
        pixels, taken = self.seen[-1]
        for quarters in sorted({0, self.quarters}):
            for window in _search_turned(pixels, taken, quarters, quick=not thorough):
                self._start(window)

    def _claims(self, found: Measurement, ago: int = 0) -> bool:
        """Take a face in the frame of so long ago, unless it is tracked already."""
        taken = self.seen[-1 - ago][1]
        if is_new := not any(covers(other, found.window) for other in taken):
            taken.append(found.window)
        return is_new

    def _start(self, window: Window, known: Floats | None = None) -> None:
        """Open a tracklet for a face in the current frame, from as far back as it can be followed."""
        backward: list[Measurement] = []
        for ago, (pixels, _) in enumerate(reversed(self.seen)):
            if not (found := measure(pixels, window, known)) or not self._claims(found, ago):
                break
            backward.append(found)
            window, known = expected(backward), None
        if backward:
            self.open.append(Tracklet(self.marks, self.number + 1 - len(backward), backward.pop()))
            for found in reversed(backward):
                self.open[-1].add(found)


def follow(frames: Iterable[Frame], corrections: Sequence[Correction] = ()) -> Track:
    """The track of every face in one or more consecutive frames."""
    tracker, detector, starts, times = _Tracker(), CutDetector(), [], []
    for frame, thumbnail, is_cut in read_ahead((frame, *detector.add(frame.pixels)) for frame in frames):
        if is_cut:
            tracker.end_shot()
            starts.append(frame.number)
        tracker.advance(frame, thumbnail, [fix.points for fix in corrections if fix.frame == frame.number])
        times.append(frame.time)
    tracker.end_shot()
    track = Track(frame.clip.fingerprint, np.array(times), np.array(starts), [], tracker.finished, list(corrections))
    track = recognised(track, detector.dissolving)
    owners = [(nearest(track.people, fix), fix) for fix in corrections]
    people = [corrected(person, [fix for owner, fix in owners if owner is person]) for person in track.people]
    return replace(track, people=people)
