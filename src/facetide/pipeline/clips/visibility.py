"""In which frames a person is drawn, where, and how firmly."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facetide.arrays import Floats
from facetide.geometry.fields import ramp
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers
from facetide.tracking.clustering import was_hidden
from facetide.tracking.track import Person, Track, colour_distance

_UNSURE, _SURE = 0.0, 10.0
"""Logits of presence between which the effect fades in."""
_FADE, _PULLED = 1, 2
"""Frames on each side over which doubt spreads, and in which whatever hides a face pulls its landmarks aside."""
_OVERLAP, _PASSING = 0.6, 1.0
"""A face that is lost or found within so many crops' sides of another is taken to be behind it for so many seconds."""


@dataclass(frozen=True)
class FaceInFrame:
    """A person's face in one frame."""

    points: Floats
    index: int
    """Among the person's frames: this one, or else the next that shows them."""
    confidence: float
    is_hidden: bool
    """Whether the points only bridge a loss."""


def passing_frames(person: Person, track: Track) -> set[int]:
    """The frames in which somebody whom the tracker does not see is likely to be just behind a person."""
    is_passed = np.zeros(len(track.times), bool)
    shots = np.searchsorted(track.cuts, np.arange(len(track.times)), "right")
    for other in {*track.people, *track.unknown} - {person}:
        for run, end in product(other.runs(track.cuts), (0, -1)):
            frame, index = run.frames[end], person.index_of(run.frames[end])
            theirs = window_around(run.points(end))
            if index is not None and covers(window_around(person.points(index)), theirs, _OVERLAP):
                is_near = (abs(track.times - track.times[frame]) < _PASSING) & (shots == shots[frame])
                is_near[other.frames] = False
                is_passed |= is_near
    return set(np.flatnonzero(is_passed).tolist())


class Visibility:
    """One person's face by frame. If it is briefly hidden, and comes back in the same place, it is carried across."""

    def __init__(self, person: Person, track: Track) -> None:
        self._person, self._first, self._usual = person, int(person.frames[0]), person.median_colours()
        sure = np.zeros(person.frames[-1] + 1 - self._first)
        sure[person.frames - self._first] = ramp(person.presence, _UNSURE, _SURE)
        self._bridges: dict[int, tuple[int, int]] = {}
        """For a frame in which the face is hidden, the indices of the clear ones before and after."""
        is_clear = np.pad(sure == 1, _PULLED, constant_values=True)
        clear = np.flatnonzero(sliding_window_view(is_clear, 2 * _PULLED + 1).min(1)[person.frames - self._first])
        for at in np.flatnonzero(np.diff(person.frames[clear]) > 1):
            before, after = clear[at : at + 2]
            if was_hidden(track, person.part(before[None]), person.part(after[None])):
                hidden = np.arange(person.frames[before] + 1, person.frames[after])
                self._bridges |= dict.fromkeys(hidden.tolist(), (before, after))
                sure[hidden - self._first] = 1
        self._confidence = self._faded(sure, track)

    def _faded(self, sure: Floats, track: Track) -> Floats:
        """The confidence in each frame, which falls gently toward a loss, but not toward a cut."""
        limits = np.append(track.cuts, len(track.times)) - self._first
        starts, parts = [0, *limits[(limits > 0) & (limits < len(sure))]], []
        for start, stop in zip(starts, [*starts[1:], len(sure)], strict=True):
            padded = np.pad(sure[start:stop], 2 * _FADE, constant_values=np.isin([start, stop], limits))
            parts.append(sliding_window_view(sliding_window_view(padded, 2 * _FADE + 1).min(1), 2 * _FADE + 1).mean(1))
        return np.hstack(parts)

    def at(self, frame: int) -> FaceInFrame | None:
        """The face in a frame between the person's first and last, or None if it is not to be drawn."""
        person, confidence = self._person, float(self._confidence[frame - self._first])
        index = int(np.searchsorted(person.frames, frame))
        if not confidence:
            return None
        if frame not in self._bridges:
            return FaceInFrame(person.points(index), index, confidence, is_hidden=False)
        before, after = self._bridges[frame]
        share = float((frame - person.frames[before]) / (person.frames[after] - person.frames[before]))
        points = (1 - share) * person.points(before) + share * person.points(after)
        return FaceInFrame(points, index, confidence, is_hidden=True)

    def occlusion(self, face: FaceInFrame) -> float:
        """The colour distance from their usual face, which a hand raises. It is infinite if they are hidden."""
        return np.inf if face.is_hidden else colour_distance(self._person.colours(face.index), self._usual)
