"""The file of a track."""

from dataclasses import dataclass

import numpy as np

from facetide.arrays import Floats, Indices
from facetide.errors import FacetideError
from facetide.io.archive import read_archive, write_archive
from facetide.io.files import AnyPath
from facetide.io.spool import Spool
from facetide.tracking.people import recognised
from facetide.tracking.track import MARKS, Correction, Person, Track

_LABEL, _VERSION = "facetide track", 2


@dataclass(frozen=True)
class _Saved:
    """A track as its file holds it."""

    source: str
    times: Floats
    cuts: Indices
    table: Indices
    """(N, 3): shot, face and frame."""
    presence: Floats
    marks: np.ndarray
    corrected_frames: Indices
    corrected_points: Floats
    people: int = 0
    """How many of the faces, from the first, are people of the whole clip. Version 1 knew of none."""


def write_track(track: Track, path: AnyPath) -> None:
    faces, corrections = [*track.people, *track.unknown], track.corrections
    numbers, frames = np.array([(number, frame) for number, face in enumerate(faces) for frame in face.frames]).T
    saved = _Saved(
        track.source,
        track.times,
        track.cuts,
        np.column_stack([np.searchsorted(track.cuts, frames, "right") - 1, numbers, frames]),
        np.concatenate([face.presence for face in faces]),
        np.fromiter((face.marks[row] for face in faces for row in face.rows), MARKS),
        np.array([correction.frame for correction in corrections], int),
        np.array([correction.points for correction in corrections], np.float32),
        len(track.people),
    )
    write_archive(saved, path, _LABEL, _VERSION)


def read_track(path: AnyPath) -> Track:
    """The track in a file. The people of a version 1 track are recognised now."""
    saved, marks = read_archive(_Saved, path, _LABEL, _VERSION), Spool(MARKS)
    if saved.marks.dtype != MARKS or saved.table.shape != (len(saved.marks), 3):
        raise FacetideError(f"{path}: this {_LABEL} is damaged. Make it again.")
    for record in saved.marks:
        marks.append(record.item())
    _, numbers, frames = saved.table.T
    groups = np.split(np.arange(len(marks)), np.flatnonzero(np.diff(numbers)) + 1)
    faces = [Person(frames[rows], rows, saved.presence[rows], marks) for rows in groups]
    corrections = [Correction(int(f), p) for f, p in zip(saved.corrected_frames, saved.corrected_points, strict=True)]
    track = Track(saved.source, saved.times, saved.cuts, faces[: saved.people], faces[saved.people :], corrections)
    return track if track.people else recognised(track)
