"""Tracking every face through a clip."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import groupby

import numpy as np

from facetide.arrays import Floats
from facetide.cores import one_ahead
from facetide.geometry.frames import Window
from facetide.io.spool import Spool
from facetide.io.video.reading import Frame
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers, find_faces
from facetide.tracking.corrections import corrected, nearest
from facetide.tracking.cuts import Cuts
from facetide.tracking.people import joined
from facetide.tracking.run import Run
from facetide.tracking.track import MARKS, Correction, Person, Track

_GLANCE, _SEARCH = 0.4, 4.0
"""Seconds between quick looks for faces that have come, and between searches for small and sideways ones."""


class _Follower:
    def __init__(self, aside: Executor) -> None:
        self.marks, self.shot, self.aside = Spool(MARKS), -1, aside
        self.runs: list[Run] = []
        self.finished: list[Person] = []
        self.glanced = self.searched = -np.inf

    def cut(self) -> None:
        self.finished += [run.finished() for run in self.runs]
        self.runs, self.shot, self.glanced, self.searched = [], self.shot + 1, -np.inf, -np.inf

    def advance(self, frame: Frame, marked: list[Floats]) -> None:
        """`marked` are the points of the faces that the user has corrected in this frame."""
        runs, self.runs = self.runs, []
        for run in runs:
            known = next((points for points in marked if covers(run.window, window_around(points))), None)
            if not self._taken(run.window) and run.advance(frame.pixels, known):
                self.runs.append(run)
            else:
                self.finished.append(run.finished())
        for points in marked:
            self._start(frame, window_around(points), points)
        thorough = frame.time - self.searched >= _SEARCH
        if thorough or len(self.runs) < len(runs) or frame.time - self.glanced >= _GLANCE * (1 if self.runs else 0.15):
            self.glanced, self.searched = frame.time, frame.time if thorough else self.searched
            for face in find_faces(frame.pixels, [run.window for run in self.runs], quick=not thorough):
                self._start(frame, face.window)

    def _taken(self, window: Window) -> bool:
        return any(covers(run.window, window) for run in self.runs)

    def _start(self, frame: Frame, window: Window, known: Floats | None = None) -> None:
        run = Run(self.marks, self.shot, frame.number, window, self.aside)
        if not self._taken(window) and run.advance(frame.pixels, known):
            self.runs.append(run)


def follow(frames: Iterable[Frame], corrections: Sequence[Correction] = ()) -> Track:
    with ThreadPoolExecutor(1) as aside:
        follower, cuts, starts, times = _Follower(aside), Cuts(), [], []
        for frame, is_cut in one_ahead((frame, cuts.starts_shot(frame.pixels)) for frame in frames):
            if is_cut:
                follower.cut()
                starts.append(frame.number)
            follower.advance(frame, [fix.points for fix in corrections if fix.frame == frame.number])
            times.append(frame.time)
        follower.cut()
    people = [person for _, runs in groupby(follower.finished, lambda run: run.shot) for person in joined(list(runs))]
    owners = [(nearest(people, correction), correction) for correction in corrections]
    people = [corrected(person, [correction for owner, correction in owners if owner is person]) for person in people]
    return Track(frame.clip.fingerprint, np.array(times), np.array(starts), people, list(corrections))
