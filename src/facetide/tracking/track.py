"""A clip's track, and its file."""

from dataclasses import dataclass, replace

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError
from facetide.io.archive import read_archive, write_archive
from facetide.io.files import AnyPath
from facetide.io.spool import Spool
from facetide.landmarks import topology
from facetide.model.colour import to_log

MARKS = np.dtype([("points", np.float32, (topology.COUNT, 3)), ("look", np.uint8, (topology.COUNT, 3))])
"""One face in one frame: its landmarks, and the colour at each."""
_LABEL, _VERSION = "facetide track", 1
_SAMPLES = 25
"""The frames that stand for all of a person's."""
_EXPOSURE_DISCOUNT = 3
"""A change of exposure counts for so many times less than another change of colour."""


def colour_distance(first: Floats, second: Floats) -> float:
    """The root mean square difference between two faces' (468, 3) log colours, with exposure discounted."""
    difference = first - second
    return float(np.sqrt(difference.var() + difference.mean() ** 2 / _EXPOSURE_DISCOUNT**2))


@dataclass(frozen=True, eq=False)
class Person:
    """One person in one shot. The arrays have an entry for each frame that shows them."""

    shot: int
    frames: Indices
    """The numbers of those frames, in rising order."""
    rows: Indices
    """The row of `marks` that holds each."""
    presence: Floats
    """The mesh network's logit that this is a face."""
    marks: Spool

    def points(self, index: int) -> Floats:
        """(468, 3) landmarks in the person's frame of this index, in pixels of the upright picture."""
        return self.marks[self.rows[index]]["points"]

    def colours(self, index: int) -> Floats:
        """(468, 3) log colour at each of those landmarks."""
        return to_log(self.marks[self.rows[index]]["look"])

    def index_of(self, frame: int) -> int | None:
        """The index of a frame's number among the person's frames, or None if it does not show them."""
        index = int(np.searchsorted(self.frames, frame))
        return index if index < len(self.frames) and self.frames[index] == frame else None

    def sample(self, within: float = np.inf) -> list[int]:
        """A few indices, evenly over the person's time, or over this many of their first frames."""
        return np.unique(np.linspace(0, min(len(self.frames), within) - 1, _SAMPLES).round().astype(int)).tolist()

    def median_colours(self) -> Floats:
        return np.median([self.colours(index) for index in self.sample()], 0)

    def median_points(self) -> Floats:
        return np.median([self.points(index) for index in self.sample()], 0)


@dataclass(frozen=True)
class Correction:
    """The (468, 3) landmarks of one face in one frame, after the user moved some."""

    frame: int
    points: Floats


@dataclass(frozen=True)
class Track:
    """Who is where in every frame of a clip. `facetide.track` makes it, and `age` and `transform` take it."""

    source: str
    """The clip's fingerprint."""
    times: Floats
    """The time of every frame, in seconds."""
    cuts: Indices
    """The first frame of each shot."""
    people: list[Person]
    """Sorted by shot, and in a shot from left to right."""
    corrections: list[Correction]

    def shots(self) -> list[tuple[range, list[Person]]]:
        """The frame numbers and the people of each shot."""
        shots: list[tuple[range, list[Person]]] = [
            (range(start, stop), []) for start, stop in zip(self.cuts, [*self.cuts[1:], len(self.times)], strict=True)
        ]
        for person in self.people:
            shots[person.shot][1].append(person)
        return shots

    def stretched(self, factors: Floats, source: str) -> "Track":
        """The track of the same frames, made larger by these factors across and down."""
        scale, marks, people = np.append(factors, 1), Spool(MARKS), []
        shift = (scale - 1) / 2
        for person in self.people:
            records = (person.marks[row] for row in person.rows)
            rows = [marks.append((record["points"] * scale + shift, record["look"])) for record in records]
            people.append(replace(person, rows=np.array(rows), marks=marks))
        corrections = [replace(one, points=one.points * scale + shift) for one in self.corrections]
        return replace(self, source=source, people=people, corrections=corrections)


@dataclass(frozen=True)
class _Saved:
    """A track as its file holds it."""

    source: str
    times: Floats
    cuts: Indices
    table: Indices
    """(N, 3): shot, person and frame."""
    presence: Floats
    marks: np.ndarray
    corrected_frames: Indices
    corrected_points: Floats


def write_track(track: Track, path: AnyPath) -> None:
    people, corrections = track.people, track.corrections
    saved = _Saved(
        track.source,
        track.times,
        track.cuts,
        np.array([(person.shot, number, frame) for number, person in enumerate(people) for frame in person.frames]),
        np.concatenate([person.presence for person in people]),
        np.fromiter((person.marks[row] for person in people for row in person.rows), MARKS),
        np.array([correction.frame for correction in corrections], int),
        np.array([correction.points for correction in corrections], np.float32),
    )
    write_archive(saved, path, _LABEL, _VERSION)


def read_track(path: AnyPath) -> Track:
    saved, marks = read_archive(_Saved, path, _LABEL, _VERSION), Spool(MARKS)
    if saved.marks.dtype != MARKS or saved.table.shape != (len(saved.marks), 3):
        raise FacetideError(f"{path}: this {_LABEL} is damaged. Make it again.")
    for record in saved.marks:
        marks.append(record.item())
    shots, numbers, frames = saved.table.T
    groups = np.split(np.arange(len(marks)), np.flatnonzero(np.diff(numbers)) + 1)
    people = [Person(int(shots[rows[0]]), frames[rows], rows, saved.presence[rows], marks) for rows in groups]
    corrections = [Correction(int(f), p) for f, p in zip(saved.corrected_frames, saved.corrected_points, strict=True)]
    return Track(saved.source, saved.times, saved.cuts, people, corrections)
