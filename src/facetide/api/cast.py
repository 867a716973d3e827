"""The people of one shot who are to be changed: choosing them, learning them, and drawing them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facetide.api.manner import Acting
from facetide.api.request import Request
from facetide.api.sightings import FaceChoice, Sighting, face_number
from facetide.api.subject import Subject
from facetide.arrays import Floats, Pixels
from facetide.bundle import Model
from facetide.fitting.clip import Actor, landmarks_at
from facetide.geometry.fields import ramp
from facetide.io.photo import read_photo
from facetide.io.video import Frame, frames_at
from facetide.landmarks.mesh import locate, window_around
from facetide.model.change import Change
from facetide.model.coarse import coarse_model
from facetide.rendering.clip import ClipRenderer
from facetide.rendering.photo import PhotoRenderer
from facetide.tracking.corrections import nearest
from facetide.tracking.track import Person, Track, look_distance

_VIEWS, _MOST_CORRECTED = 3, 5
"""The frames that a person's identity is learned from, and the most corrected ones that join them."""
_UNSURE, _SURE = 0.0, 10.0
"""Logits of presence between which the effect fades in."""
_PROFILE = 75.0, 55.0
"""Degrees of yaw between which it does; the network only guesses at a profile."""
_FADE = 2
"""Frames on each side over which doubt spreads."""


def chosen(people: list[Person], face: FaceChoice) -> list[Person]:
    """By number from the left, all, or else whoever fills most of the shot."""
    if (number := face_number(face)) is not None:
        return people[number - 1 : number]
    if face is not None or not people:
        return people
    return [max(people, key=lambda person: window_around(person.usual_points()).side ** 2 * len(person.frames))]


def _telling_frames(person: Person, track: Track) -> list[int]:
    """Corrected frames first; then, from each third of the person's time, the most frontal and usual frame."""
    corrected = [fix.frame for fix in track.corrections if nearest(track.people, fix) is person][:_MOST_CORRECTED]
    usual = person.usual_look()

    def oddness(index: int) -> float:
        right, left = person.points(index)[[234, 454]]
        return look_distance(person.look(index), usual) + 0.3 * abs(left[2] - right[2]) / np.linalg.norm(left - right)

    best = sorted(
        (min(part, key=oddness) for part in np.array_split(person.spread(), _VIEWS) if len(part)), key=oddness
    )
    return list(dict.fromkeys([*corrected, *person.frames[best].tolist()]))


def sightings_of(
    model: Model, people: list[Person], shot: list[Person], track: Track, ahead: Iterator[Frame]
) -> list[list[Sighting]]:
    """Each person's most telling frames, read on from `ahead`."""
    wanted = [_telling_frames(person, track) for person in people]
    frames = frames_at(ahead, {number for numbers in wanted for number in numbers})

    def sighting(person: Person, frame: Frame) -> Sighting:
        tracked = {
            other: landmarks_at(other.points(i)) for other in shot if (i := other.index_of(frame.number)) is not None
        }
        if all(fix.frame != frame.number for fix in track.corrections):
            tracked[person] = locate(frame.pixels, tracked[person].window)
        name = f"{frame.clip.path} at {frame.time:.1f} s" + (
            f", face {shot.index(person) + 1}" if len(shot) > 1 else ""
        )
        return Sighting(model, read_photo(frame.pixels), tracked[person], list(tracked.values()), name)

    return [
        [sighting(person, frames[number]) for number in numbers] for person, numbers in zip(people, wanted, strict=True)
    ]


def subject_of(sightings: list[Sighting], request: Request) -> Subject:
    first = sightings[0].aging(request.start, request.male, request.style.seed, sightings[1:])
    agings = [first, *(replace(first, face=sighting.fit.face) for sighting in sightings[1:])]
    return Subject(sightings, agings, request.style, request.edit)


def _confidence(person: Person, shot: range) -> Floats:
    """For each of the person's frames, 0 to 1. It falls gently toward any frame in which they are lost."""
    sure = np.zeros(len(shot))
    sure[person.frames - shot.start] = ramp(person.presence, _UNSURE, _SURE)
    least = sliding_window_view(np.pad(sure, 2 * _FADE, "edge"), 2 * _FADE + 1).min(1)
    return sliding_window_view(least, 2 * _FADE + 1).mean(1)[person.frames - shot.start]


class Role:
    """One person, ready to be drawn in each frame of their shot."""

    def __init__(self, person: Person, shot: range, subject: Subject, change: Change, acting: Acting | None) -> None:
        aging, fit = subject.person, subject.sightings[0].fit
        self.person, self._acting, self._confidence = person, acting, _confidence(person, shot)
        self._model, kept = coarse_model(aging.morphable)
        change = replace(change, displacement=change.displacement[kept])
        self._actor = Actor(self._model, replace(fit, face=aging.face))
        self._renderer = ClipRenderer(PhotoRenderer(self._model, fit, aging.age, aging.male, aging.seed), change)

    def draw(self, pixels: Pixels | None, frame: Frame, shot: list[Person]) -> Pixels | None:
        """`pixels` is the frame as changed so far, or None if it is unchanged; and so is the result."""
        index = self.person.index_of(frame.number)
        if index is None or self._confidence[index] == 0:
            self._actor.forget()
            self._renderer.forget()
            return pixels
        moment = self._actor.moment(frame.pixels, self.person.points(index))
        amount = float(self._confidence[index] * ramp(abs(moment.fit.scene.yaw_and_pitch[0]), *_PROFILE))
        shown = ((other, other.index_of(frame.number)) for other in shot if other is not self.person)
        others = [landmarks_at(other.points(at)) for other, at in shown if at is not None]
        pixels = frame.pixels.copy() if pixels is None else pixels
        self._renderer.draw(
            pixels, moment, frame.time, amount, others, self._acting and self._acting.at(self._model, index)
        )
        return pixels
