"""Reading a table of training clips, and tracking them."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from facetide.arrays import Floats, Pixels
from facetide.errors import NoFaceError
from facetide.io.files import AnyPath
from facetide.io.tables.reading import Row, read_table
from facetide.io.video.reading import frames_at, read_clip
from facetide.landmarks.mesh import window_around
from facetide.motion.dynamics import even_times, resampled
from facetide.motion.vectors import vector_of
from facetide.notes import Progress, tell
from facetide.tracking.follow import follow
from facetide.training.motion.learning import Take
from facetide.workers.calls import Failure
from facetide.workers.spread import Workers

_FEWEST_FRAMES, _MOST_SECONDS = 12, 60
"""The least and the most of a clip that is used. A minute says enough, and all takes are held in memory."""


@dataclass(frozen=True)
class Still:
    """The frame of a take that is nearest to its mean, cut round the face."""

    pixels: Pixels
    points: Floats
    vector: Floats


def _take(row: Row, column: str) -> tuple[Take, Still]:
    """The longest stretch of a row's clip in which one face is never lost."""
    clip = read_clip(str(row.path("file")))
    track = follow(islice(clip.frames(), int(_MOST_SECONDS * clip.rate)))
    runs = [run for person in track.people for run in person.runs(track.cuts)]
    person = max(runs, key=lambda run: len(run.frames), default=None)
    if person is None or len(person.frames) < _FEWEST_FRAMES:
        raise NoFaceError(f"{clip.path}: no face was followed for {_FEWEST_FRAMES} frames.")
    vectors, times = (
        np.array([vector_of(person, index) for index in range(len(person.frames))]),
        track.times[person.frames],
    )
    typical = int(np.linalg.norm(vectors - vectors.mean(0), axis=1).argmin())
    number, points = int(person.frames[typical]), person.points(typical)
    window = window_around(points)
    still = Still(
        window.cut(frames_at(clip.frames(), {number})[number].pixels),
        window.from_photo(points[:, :2]),
        vectors[typical],
    )
    evenly = resampled(vectors, times, even_times(times)).astype(np.float32)
    return Take(str(row.text("person")), str(row.text(column)).lower(), evenly), still


def read_takes(
    tables: list[AnyPath], column: str, workers: Workers, report: Progress
) -> tuple[list[Take], list[Still]]:
    """The takes and stills of the usable rows; the user is told of each row that is skipped."""
    rows = [row for table in tables for row in read_table(table, ("file", "person", column))]
    found = {}
    with closing(workers.map(partial(_take, column=column), enumerate(rows))) as results:
        for done, (index, result) in enumerate(results, 1):
            if isinstance(result, Failure):
                tell("Skipped %s", result.error_of(rows[index]))
            else:
                found[index] = result
            report("Tracking clips", done / len(rows))
    return [found[index][0] for index in sorted(found)], [found[index][1] for index in sorted(found)]
