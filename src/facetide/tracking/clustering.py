"""Finding how many people a clip's tracklets show, and what each looks like."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.geometry.surface import unit
from facetide.landmarks.mesh import window_around
from facetide.tracking.descriptor import bundled_describer, sine_of_yaw
from facetide.tracking.parameters import RECOGNITION
from facetide.tracking.track import Person, Track

_BATCH = 256
"""Frames that are described at once."""
_ANCHOR = 5
"""The first frames of a segment, which the later ones must resemble."""


@dataclass(frozen=True, eq=False)
class DescribedTracklet:
    """A face in unbroken frames, with its descriptor in each."""

    face: Person
    descriptors: Floats
    clear: Mask
    """The frames that show it well enough to tell who it is; all of them, if none does."""

    @staticmethod
    def of(face: Person) -> "DescribedTracklet":
        descriptors, turns, count = [], [], len(face.frames)
        for start in range(0, count, _BATCH):
            records = face.records(range(start, min(start + _BATCH, count)))
            descriptors.append(bundled_describer()(records))
            turns.append(abs(sine_of_yaw(records["points"])))
        clear = (face.presence > RECOGNITION.clear_presence) & (np.hstack(turns) < RECOGNITION.clear_turn)
        return DescribedTracklet(face, np.vstack(descriptors), clear | ~clear.any())

    def segments(self) -> list["Segment"]:
        """Its clear frames, split wherever the face stops looking as it did. It may have become another's there."""
        runs: list[list[int]] = []
        for index in np.flatnonzero(self.clear).tolist():
            anchor = unit(self.descriptors[runs[-1][:_ANCHOR]].sum(0)) if runs else None
            if anchor is None or anchor @ self.descriptors[index] < RECOGNITION.steady:
                runs.append([])
            runs[-1].append(index)
        return [Segment(self, np.array(run)) for run in runs]


@dataclass(frozen=True, eq=False)
class Segment:
    """Some frames of a tracklet that surely show one face."""

    tracklet: DescribedTracklet
    indices: Indices


@dataclass(eq=False)
class Cluster:
    """Segments that show one person."""

    segments: list[Segment]
    frames: set[int]
    total: Floats
    """The sum of their descriptors."""
    neighbours: set["Cluster"] = field(default_factory=set)
    """Those that it turns into, or comes from, in the same place."""

    @staticmethod
    def of(segment: Segment) -> "Cluster":
        tracklet, indices = segment.tracklet, segment.indices
        return Cluster([segment], set(tracklet.face.frames[indices].tolist()), tracklet.descriptors[indices].sum(0))

    def absorb(self, other: "Cluster") -> None:
        self.segments += other.segments
        self.frames |= other.frames
        self.total = self.total + other.total
        for neighbour in other.neighbours:
            neighbour.neighbours = neighbour.neighbours - {other} | {self}
        self.neighbours = (self.neighbours | other.neighbours) - {self, other}


def are_beside(frames: set[int], others: set[int]) -> bool:
    """Whether faces in these frames are seen at once, for longer than a dissolve shows somebody twice."""
    return len(frames & others) > min(len(frames) / 2, len(others) / 2, 2 * RECOGNITION.brief)


def was_hidden(track: Track, before: Person, after: Person) -> bool:
    """Whether a face appears soon after one was lost, in the same place and shot."""
    last, first = before.frames[-1], after.frames[0]
    if not 0 < track.times[first] - track.times[last] <= RECOGNITION.hidden_seconds:
        return False
    left, back = window_around(before.points(-1)), window_around(after.points(0))
    is_near = np.hypot(*left.centre - back.centre) < RECOGNITION.hidden_shift * left.side
    return bool(is_near and not ((track.cuts > last) & (track.cuts <= first)).any())


def _is_edited(before: Segment, after: Segment, dissolving: Indices) -> bool:
    """Whether one segment gives way to the next by a dissolve, or by a leap such as a cut that was missed."""
    ends = (before.tracklet, before.indices[-1]), (after.tracklet, after.indices[0])
    (last, first), (old, new) = zip(*((one.face.frames[at], one.descriptors[at]) for one, at in ends), strict=True)
    leaps = first == last + 1 and old @ new < RECOGNITION.same
    return bool(leaps or ((dissolving >= last - RECOGNITION.brief) & (dissolving <= first + RECOGNITION.brief)).any())


def _linked(track: Track, tracklets: list[DescribedTracklet], dissolving: Indices) -> list[Cluster]:
    """A cluster for each segment, which knows its neighbours. The tracklets are in order of their first frames."""
    rows = [[Cluster.of(segment) for segment in tracklet.segments()] for tracklet in tracklets]
    pairs = [pair for row in rows for pair in pairwise(row)]
    starts = track.times[[tracklet.face.frames[0] for tracklet in tracklets]]
    for tracklet, row in zip(tracklets, rows, strict=True):
        end = track.times[tracklet.face.frames[-1]]
        soon = range(*np.searchsorted(starts, [end, end + RECOGNITION.hidden_seconds], "right"))
        pairs += [(row[-1], rows[at][0]) for at in soon if was_hidden(track, tracklet.face, tracklets[at].face)]
    for one, other in pairs:
        if not _is_edited(one.segments[0], other.segments[0], dissolving):
            one.neighbours.add(other)
            other.neighbours.add(one)
    return [cluster for row in rows for cluster in row]


def _merged(clusters: list[Cluster], least_for_neighbours: float) -> list[Cluster]:
    """The clusters after each, from the longest down, has joined the most similar longer one that it can."""
    kept: list[Cluster] = []
    centres = np.zeros((len(clusters), len(clusters[0].total)), np.float32)
    for cluster in sorted(clusters, key=lambda cluster: -len(cluster.frames)):
        similarities = centres[: len(kept)] @ unit(cluster.total)
        for at in np.argsort(-similarities)[: (similarities > least_for_neighbours).sum()]:
            is_alike = similarities[at] > RECOGNITION.same or kept[at] in cluster.neighbours
            if is_alike and not are_beside(kept[at].frames, cluster.frames):
                kept[at].absorb(cluster)
                break
        else:
            at = len(kept)
            kept.append(cluster)
        centres[at] = unit(kept[at].total)
    return kept


def _is_a_glimpse(cluster: Cluster, longer: list[Cluster]) -> bool:
    """Whether a cluster is a brief, poor sight of somebody: faint, a small part of a tracklet, or like another."""
    if (count := len(cluster.frames)) > RECOGNITION.brief or not longer:
        return False
    tracklets, look = {segment.tracklet for segment in cluster.segments}, unit(cluster.total)
    return (
        all(tracklet.face.presence.max() < RECOGNITION.clear_presence for tracklet in tracklets)
        or 2 * count < sum(tracklet.clear.sum() for tracklet in tracklets)
        or any(unit(one.total) @ look > RECOGNITION.rival for one in longer if len(one.frames) > 2 * count)
    )


def clusters_of(track: Track, tracklets: list[DescribedTracklet], dissolving: Indices) -> list[Cluster]:
    """A cluster for each person. A face that the user marked is always in one."""
    clusters = _merged(_linked(track, tracklets, dissolving), RECOGNITION.same)
    while len(fewer := _merged(clusters, RECOGNITION.maybe)) < len(clusters):
        clusters = fewer
    marked = {correction.frame for correction in track.corrections}
    return [one for at, one in enumerate(fewer) if one.frames & marked or not _is_a_glimpse(one, fewer[:at])]
