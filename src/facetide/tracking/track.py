"""A clip's track: who is where in each frame."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.io.spool import Spool
from facetide.landmarks import topology
from facetide.model.colour import to_log

MARKS = np.dtype([("points", np.float32, (topology.COUNT, 3)), ("look", np.uint8, (topology.COUNT, 3))])
"""One face in one frame: its landmarks, and the colour at each."""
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
    """One face through a clip, or through a part of it. The arrays have an entry for each frame that shows it."""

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

    def part(self, indices: Indices) -> "Person":
        """The person in only these of their frames."""
        return replace(self, frames=self.frames[indices], rows=self.rows[indices], presence=self.presence[indices])

    def runs(self, cuts: Indices) -> list["Person"]:
        """The person in each stretch of unbroken frames, within one shot."""
        breaks = (np.diff(self.frames) > 1) | np.isin(self.frames[1:], cuts)
        return [self.part(run) for run in np.split(np.arange(len(self.frames)), np.flatnonzero(breaks) + 1)]

    def records(self, indices: Iterable[int]) -> np.ndarray:
        """The MARKS of these frames."""
        return np.fromiter((self.marks[self.rows[index]] for index in indices), MARKS)

    def sample(self, within: float = np.inf) -> list[int]:
        """A few indices, evenly over the person's time, or over this many of their first frames."""
        return np.unique(np.linspace(0, min(len(self.frames), within) - 1, _SAMPLES).round().astype(int)).tolist()

    def median_colours(self) -> Floats:
        return np.median([self.colours(index) for index in self.sample()], 0)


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
    """In the order in which they appear. Those who share their first shot go from left to right."""
    unknown: list[Person]
    """Stretches of faces that could be more than one person's. They are never changed."""
    corrections: list[Correction]

    def faces_in(self, frame: int) -> dict[Person, Floats]:
        """The landmarks of everybody in a frame, known or not."""
        return {face: face.points(index) for face, index in self._shown.get(frame, [])}

    @cached_property
    def _shown(self) -> dict[int, list[tuple[Person, int]]]:
        shown = defaultdict(list)
        for face in (*self.people, *self.unknown):
            for index, frame in enumerate(face.frames.tolist()):
                shown[frame].append((face, index))
        return shown

    def seconds(self, frames: Indices) -> list[tuple[float, float]]:
        """The start and the end of each unbroken stretch among some frames, which are in rising order."""
        ends = np.append(self.times[1:], self.times[-1] + np.diff(self.times[-2:]).sum())
        runs = np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)
        return [(float(self.times[run[0]]), float(ends[run[-1]])) for run in runs if len(run)]

    def stretched(self, factors: Floats, source: str) -> "Track":
        """The track of the same frames, made larger by these factors across and down."""
        scale, marks = np.append(factors, np.ones(1)), Spool(MARKS)
        shift = (scale - 1) / 2

        def larger(person: Person) -> Person:
            records = (person.marks[row] for row in person.rows)
            rows = [marks.append((record["points"] * scale + shift, record["look"])) for record in records]
            return replace(person, rows=np.array(rows), marks=marks)

        corrections = [replace(one, points=one.points * scale + shift) for one in self.corrections]
        people, unknown = [*map(larger, self.people)], [*map(larger, self.unknown)]
        return Track(source, self.times, self.cuts, people, unknown, corrections)
