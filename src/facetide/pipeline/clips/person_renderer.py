"""One person, drawn in each frame that shows them, as firmly as the tracker is sure of them."""

from dataclasses import replace

import numpy as np

from facetide.fitting.clip import ClipFitter, landmarks_at
from facetide.geometry.fields import ramp
from facetide.io.video.reading import Frame
from facetide.landmarks.mesh import window_around
from facetide.landmarks.search import covers
from facetide.model.change import Change
from facetide.model.coarse import coarse_model
from facetide.pipeline.clips.restyling import RestyledMotion
from facetide.pipeline.clips.visibility import FaceInFrame, Visibility, passing_frames
from facetide.pipeline.subject import Subject
from facetide.rendering.clips.clip import ClipRenderer, Surroundings
from facetide.rendering.clips.edit import FrameEdit
from facetide.rendering.photo import PhotoRenderer
from facetide.tracking.track import Person, Track

_SAME_PLACE = 0.1
"""Sides of its crop within which an unknown face is taken for the hidden person's own."""
_PROFILE = 75.0, 55.0
"""Degrees of yaw between which the effect fades in; the network only guesses at a profile."""


class PersonRenderer:
    """Gives the edit that changes one person in each frame, and fits them where the last edit no longer serves."""

    def __init__(
        self, person: Person, track: Track, subject: Subject, change: Change, motion: RestyledMotion | None
    ) -> None:
        aging, fit = subject.person, subject.observations[0].fit
        self.person, self._track, self._motion = person, track, motion
        self._visibility, self._next = Visibility(person, track), -1
        self._unknown, self._passing, self._facing = set(track.unknown), passing_frames(person, track), 1.0
        self._model, _ = coarse_model(aging.morphable)
        self._fitter = ClipFitter(
            aging.morphable, replace(fit, face=aging.face), subject.observations[0].landmarks.points
        )
        photo = PhotoRenderer(aging.morphable, fit, aging.age, aging.male, aging.seed, usual_hair=subject.usual_hair)
        self._renderer = ClipRenderer(photo, change)

    def edit(self, frame: Frame) -> FrameEdit | None:
        """The edit of a frame, or None to leave it as it is. Call it with each frame in turn."""
        if (face := self._visibility.at(frame.number)) is None:
            return None
        if frame.number != self._next or frame.number in self._track.cuts:
            self._fitter.forget()
            self._renderer.forget()
        self._next = frame.number + 1
        renderer, amount = self._renderer, face.confidence * self._facing
        edit = None if face.is_hidden else renderer.carried(face.points, frame.luma, frame.time, amount)
        if edit and not renderer.has_new_teeth:
            return edit
        posed = self._fitter.fit(frame.pixels, face.points)
        offsets = None if self._motion is None else self._motion.at(self._model, face.index)
        if edit is None:
            self._facing = float(ramp(abs(posed.fit.scene.yaw_and_pitch[0]), *_PROFILE))
            amount, surroundings = face.confidence * self._facing, self._surroundings(frame.number, face)
            edit = renderer.edit(posed, frame.luma, frame.time, amount, surroundings, offsets)
        return edit if face.is_hidden else renderer.with_teeth(edit, posed, offsets)

    def _surroundings(self, frame: int, own: FaceInFrame) -> Surroundings:
        """The other faces of a frame. Of two that overlap, the network is surer of the one in front."""
        others, in_front, window = [], [], window_around(own.points)
        presence = -np.inf if own.is_hidden else self.person.presence[own.index]
        for face, points in self._track.faces_in(frame).items():
            is_own_but_hidden = face in self._unknown and covers(window, window_around(points), _SAME_PLACE)
            if face is not self.person and not is_own_but_hidden:
                others.append(landmarks_at(points))
                in_front += [points] * bool(face.presence[face.index_of(frame)] > presence)
        return Surroundings(others, in_front, self._visibility.occlusion(own), frame in self._passing)
