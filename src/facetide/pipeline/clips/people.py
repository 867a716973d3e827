"""The people of a clip who are to be changed: choosing them, and learning them from their best frames."""

from collections.abc import Iterator
from functools import cache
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
from facetide.tracking.descriptor import sine_of_yaw
from facetide.tracking.follow import follow
from facetide.tracking.track import Person, Track, colour_distance

_VIEWS = 3
"""The frames from which a person's age and sex are estimated."""
_SPANS = 12, 50, 300
"""They come from so many of the person's first frames: the fewest that will do, since those are decoded once more."""
_PROFILE_COST = 0.3
"""A frame costs its colour distance from the person's usual, plus this much if it shows a full profile."""
_NEARLY_AS_GOOD = 0.03
"""How much more the frames that come soon may cost, and still be taken."""


def chosen(people: list[Person], face: FaceChoice) -> list[Person]:
    """The people to change: one by number, all, or else whoever fills most of the clip."""
    if (number := face_number(face)) is not None:
        return people[number - 1 : number]
    if face is not None or not people:
        return people
    return [max(people, key=_screen_time)]


def _screen_time(person: Person) -> float:
    """Square pixels times frames."""
    return len(person.frames) * float(np.mean([window_around(person.points(at)).side ** 2 for at in person.sample()]))


def reference_frames(person: Person, track: Track) -> list[int]:
    """The frames to learn a person from: any that was first corrected, then the best in each third of a span."""
    corrected = [fix.frame for fix in track.corrections if nearest(track.people, fix) is person][:1]
    usual = person.median_colours()

    @cache
    def cost(index: int) -> float:
        turn = abs(float(sine_of_yaw(person.points(index))))
        return colour_distance(person.colours(index), usual) + _PROFILE_COST * turn

    def best_within(span: int) -> list[int]:
        parts = np.array_split(person.sample(span), _VIEWS)
        return sorted((min(part, key=cost) for part in parts if len(part)), key=cost)

    choices = [best_within(span) for span in _SPANS]
    best = next(one for one in choices if cost(one[0]) < cost(choices[-1][0]) + _NEARLY_AS_GOOD)
    return list(dict.fromkeys([*corrected, *person.frames[best].tolist()]))


class ReferenceFrames:
    """The frames that some people are learned from. They are read once, and kept only until they are asked for."""

    def __init__(self, model: Model, track: Track, people: list[Person], frames: Iterator[Frame]) -> None:
        self._model, self._track, self._frames = model, track, frames
        self._wanted = {person: reference_frames(person, track) for person in people}
        self._read: dict[int, Frame] = {}

    def observe(self, person: Person) -> list[FaceObservation]:
        """A person's face in each of their frames, the best first. Ask once for each person."""
        last = max(self._wanted[person])
        due = {number for numbers in self._wanted.values() for number in numbers if number <= last}
        self._read |= frames_at(self._frames, due - set(self._read))
        observations = [self._observation(person, self._read[number]) for number in self._wanted.pop(person)]
        self._read = {at: frame for at, frame in self._read.items() if any(at in own for own in self._wanted.values())}
        return observations

    def _observation(self, person: Person, frame: Frame) -> FaceObservation:
        track = self._track
        tracked = {face: landmarks_at(points) for face, points in track.faces_in(frame.number).items()}
        if all(fix.frame != frame.number for fix in track.corrections):
            tracked[person] = locate(frame.pixels, tracked[person].window)
        which = f", face {track.people.index(person) + 1}" if len(track.people) > 1 else ""
        name = f"{frame.clip.path} at {frame.time:.1f} s{which}"
        return FaceObservation(self._model, read_photo(frame.pixels), tracked[person], list(tracked.values()), name)


def first_seen(model: Model, path: AnyPath, face: FaceChoice) -> list[list[FaceObservation]]:
    """The reference frames of the chosen people, among those whom the clip's beginning shows."""
    clip = read_clip(path)
    track = follow(islice(clip.frames(), _SPANS[-1]))
    if not (people := chosen(track.people, face)):
        raise NoFaceError(
            f"{path}: the face was not found in the first {_SPANS[-1]} frames. Cut the clip to where it shows."
        )
    return [*map(ReferenceFrames(model, track, people, clip.frames()).observe, people)]


def subject_of(observations: list[FaceObservation], request: Request) -> Subject:
    """One person, fitted in the first of their observations. The others only help to estimate their age and sex."""
    return Subject(observations[:1], [observations[0].age_and_sex_by(request.settings, observations[1:])])
