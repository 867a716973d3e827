"""Deciding whose each tracked face is, frame by frame, and where that cannot be told."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetide.arrays import Floats, Indices, Mask
from facetide.geometry.surface import unit
from facetide.tracking.clustering import Cluster, DescribedTracklet, are_beside, clusters_of, was_hidden
from facetide.tracking.descriptor import bundled_describer
from facetide.tracking.parameters import RECOGNITION
from facetide.tracking.track import Person, Track

_NOBODY = -1


def _around(known: Mask) -> tuple[Indices, Indices]:
    """For each frame, the last known one up to it and the first from it on. Near an end, both are the same."""
    indices, frames = np.flatnonzero(known), np.arange(len(known))
    before, after = np.searchsorted(indices, frames, "right") - 1, np.searchsorted(indices, frames)
    return indices[before.clip(0)], indices[after.clip(max=len(indices) - 1)]


def _owners(
    tracklet: DescribedTracklet, labels: Indices, clusters: list[Cluster], centres: Floats, dissolving: Sequence[int]
) -> Indices:
    """The cluster of each frame of a tracklet, or nobody. `labels` holds those of its segments."""
    if (labels == _NOBODY).all():
        return labels
    similarities, frames = tracklet.descriptors @ centres.T, np.arange(len(labels))
    earlier, later = (labels[side] for side in _around(labels != _NOBODY))
    owners = np.where(similarities[frames, earlier] > similarities[frames, later], earlier, later)
    own = similarities[frames, owners]
    gaps = 1 - centres[owners] @ centres.T
    rivals = (own[:, None] - similarities < RECOGNITION.lead * gaps.clip(1 - RECOGNITION.twins)) & (
        similarities > RECOGNITION.rival
    )
    rivals[frames, owners] = False
    start = tracklet.face.frames[tracklet.clear][0]
    is_first = {owner: min(clusters[owner].frames) == start for owner in np.unique(owners[rivals.any(1)])}
    for frame, rival in np.argwhere(rivals):  # twins are told apart by their places, until they are first lost
        is_elsewhere = tracklet.face.frames[frame] in clusters[rival].frames and labels[frame] != rival
        rivals[frame, rival] = not (is_first[owners[frame]] and is_elsewhere)
    # Where one face turns into another, there is a dissolve too small to be seen in the whole picture.
    turns = np.flatnonzero(np.diff(owners)) + 0.5
    blended = np.isin(tracklet.face.frames, dissolving) | (abs(frames[:, None] - turns) < RECOGNITION.turning).any(1)
    # A face that looks like nobody is still its person's if it is turned or covered, or is theirs before and after.
    least = np.where(blended, RECOGNITION.dissolving, RECOGNITION.rival)
    alike = own >= np.minimum(least, np.median(own[labels != _NOBODY]))
    before, after = _around(alike)
    between = (before <= frames) & (frames <= after) & (owners[before] == owners) & (owners[after] == owners)
    unchanged = (owners[before] == owners[after]) & ~tracklet.clear
    return np.where((between | unchanged) & ~rivals.any(1), owners, _NOBODY)


def _joined(parts: list[tuple[Person, Floats]]) -> Person:
    """One person from parts of tracklets, with their similarities. Of two faces in a frame, the more similar stays."""
    faces, similarities = zip(*parts, strict=True)
    arrays = {name: np.hstack([getattr(face, name) for face in faces]) for name in ("frames", "rows", "presence")}
    whole = replace(faces[0], **arrays)
    order = np.argsort(-np.hstack(similarities), kind="stable")
    return whole.part(order[np.unique(whole.frames[order], return_index=True)[1]])


def _numbered(track: Track, people: list[Person]) -> list[Person]:
    """The people in the order in which they appear. Those who share their first shot go from left to right."""
    groups: list[list[Person]] = []
    for person in sorted(people, key=lambda person: person.frames[0]):
        last = groups[-1] if groups else []
        is_same_shot = last and not ((track.cuts > last[0].frames[0]) & (track.cuts <= person.frames[0])).any()
        if not (is_same_shot and any(are_beside({*person.frames}, {*other.frames}) for other in last)):
            groups.append([])
        groups[-1].append(person)
    return [person for group in groups for person in sorted(group, key=lambda one: one.points(0)[:, 0].mean())]


def recognised(track: Track, dissolving: Sequence[int] = ()) -> Track:
    """A track that has only unknown faces, with those sorted into people. `dissolving` frames blend two shots."""
    faces = sorted((run for face in track.unknown for run in face.runs(track.cuts)), key=lambda face: face.frames[0])
    if not faces:
        return track
    tracklets = [DescribedTracklet.of(face) for face in faces]
    clusters = clusters_of(track, tracklets, np.array(dissolving))
    marked = [correction.frame for correction in track.corrections]
    centres = unit(np.array([cluster.total for cluster in clusters]))
    labels = {tracklet: np.full(len(tracklet.clear), _NOBODY) for tracklet in tracklets}
    for number, cluster in enumerate(clusters):
        for segment in cluster.segments:
            labels[segment.tracklet][segment.indices] = number
    parts: dict[int, list[tuple[Person, Floats]]] = defaultdict(list)
    for tracklet, own in labels.items():
        owners = _owners(tracklet, own, clusters, centres, dissolving)
        owners = np.where(np.isin(tracklet.face.frames, marked) & (own != _NOBODY), own, owners)
        for owner in np.unique(owners[owners != _NOBODY]):
            indices = np.flatnonzero(owners == owner)
            parts[owner].append((tracklet.face.part(indices), tracklet.descriptors[indices] @ centres[owner]))
    people = _numbered(track, [*map(_joined, parts.values())])
    owned = np.zeros(len(faces[0].marks), bool)
    for person in people:
        owned[person.rows] = True
    unknown = [face.part(np.flatnonzero(~owned[face.rows])) for face in faces if not owned[face.rows].all()]
    return replace(track, people=people, unknown=unknown)


def _look(face: Person) -> Floats:
    """The descriptor of a face's usual look."""
    return unit(bundled_describer()(face.records(face.sample())).sum(0))


def _replaces(track: Track, other: Person, runs: list[Person]) -> bool:
    """Whether somebody first appears just where one of these runs ends, and the runs go on afterwards."""
    return runs[-1].frames[0] > other.frames[0] and any(was_hidden(track, run, other) for run in runs)


def doubtful_frames(track: Track, people: list[Person]) -> Indices:
    """The frames in which one of these people was not found, but a face was that may be theirs."""
    others, doubtful = {other: _look(other) for other in track.people if other not in people}, []
    for person in people:
        own, runs = _look(person), person.runs(track.cuts)
        alike = (one for one, look in others.items() if look @ own > RECOGNITION.hint or _replaces(track, one, runs))
        apart = [other for other in alike if not are_beside({*other.frames}, {*person.frames})]
        doubtful.append(
            np.setdiff1d(np.hstack([face.frames for face in (person, *track.unknown, *apart)]), person.frames)
        )
    return np.unique(np.hstack(doubtful))
