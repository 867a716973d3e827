"""The people of one shot who are to be changed: choosing them, and learning them from their best frames."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from facetide.bundle import Model
from facetide.errors import NoFaceError
from facetide.fitting.clip import landmarks_at
from facetide.io.files import AnyPath
from facetide.io.images.photo import read_photo
from facetide.io.video.reading import Frame, frames_at, read_clip
from facetide.landmarks.mesh import locate, window_around
from facetide.pipeline.observation import FaceChoice, FaceObservation, face_number
from facetide.pipeline.request import Request
from facetide.pipeline.subject import Subject
from facetide.tracking.corrections import nearest
from facetide.tracking.follow import follow
from facetide.tracking.track import Person, Track, colour_distance

_VIEWS, _MOST_CORRECTED = 3, 5
"""The frames that a person's identity is learned from, and the most corrected ones that join them."""
_SOON, _LOOK_AHEAD = 50, 300
"""The first frames of a person, among which those are chosen. They are decoded once more for it."""
_PROFILE_COST = 0.3
"""A frame costs its colour distance from the person's usual, plus this much if it shows a full profile."""
_FACE_SIDES = [234, 454]
_NEARLY_AS_GOOD = 0.03
"""How much more the frames that come soon may cost, and still be taken."""


def chosen(people: list[Person], face: FaceChoice) -> list[Person]:
    """The people to change: one by number from the left, all, or else whoever fills most of the shot."""
    if (number := face_number(face)) is not None:
        return people[number - 1 : number]
    if face is not None or not people:
        return people
    return [max(people, key=lambda person: window_around(person.median_points()).side ** 2 * len(person.frames))]


def _reference_frames(person: Person, track: Track) -> list[int]:
    """The frames to learn a person from: corrected ones, then the best in each third of the look-ahead."""
    corrected = [fix.frame for fix in track.corrections if nearest(track.people, fix) is person][:_MOST_CORRECTED]
    usual = person.median_colours()

    def cost(index: int) -> float:
        right, left = person.points(index)[_FACE_SIDES]
        sine_of_yaw = abs(left[2] - right[2]) / np.linalg.norm(left - right)
        return colour_distance(person.colours(index), usual) + _PROFILE_COST * sine_of_yaw

    def best_within(span: int) -> list[int]:
        parts = np.array_split(person.sample(span), _VIEWS)
        return sorted((min(part, key=cost) for part in parts if len(part)), key=cost)

    soon, far = best_within(_SOON), best_within(_LOOK_AHEAD)
    best = soon if np.mean([*map(cost, soon)]) < np.mean([*map(cost, far)]) + _NEARLY_AS_GOOD else far
    return list(dict.fromkeys([*corrected, *person.frames[best].tolist()]))


def observe(
    model: Model, people: list[Person], shot: list[Person], track: Track, ahead: Iterator[Frame]
) -> list[list[FaceObservation]]:
    """Each person's face in their reference frames, which are read on from `ahead`."""
    wanted = [_reference_frames(person, track) for person in people]
    frames = frames_at(ahead, {number for numbers in wanted for number in numbers})

    def observation(person: Person, frame: Frame) -> FaceObservation:
        tracked = {
            other: landmarks_at(other.points(i)) for other in shot if (i := other.index_of(frame.number)) is not None
        }
        if all(fix.frame != frame.number for fix in track.corrections):
            tracked[person] = locate(frame.pixels, tracked[person].window)
        which = f", face {shot.index(person) + 1}" if len(shot) > 1 else ""
        name = f"{frame.clip.path} at {frame.time:.1f} s{which}"
        return FaceObservation(model, read_photo(frame.pixels), tracked[person], list(tracked.values()), name)

    return [
        [observation(person, frames[number]) for number in numbers]
        for person, numbers in zip(people, wanted, strict=True)
    ]


def first_seen(model: Model, path: AnyPath, face: FaceChoice) -> list[list[FaceObservation]]:
    """The reference frames of the chosen people, in the first shot that shows them."""
    clip = read_clip(path)
    track = follow(islice(clip.frames(), _LOOK_AHEAD))
    for _, shot in track.shots():
        if people := chosen(shot, face):
            return observe(model, people, shot, track, clip.frames())
    raise NoFaceError(
        f"{path}: the face was not found in the first {_LOOK_AHEAD} frames. Cut the clip to where it shows."
    )


def subject_of(observations: list[FaceObservation], request: Request) -> Subject:
    """One person, as all their observations show them."""
    first = observations[0].aging_by(request.settings, observations[1:])
    agings = [first, *(replace(first, face=observation.fit.face) for observation in observations[1:])]
    return Subject(observations, agings)
