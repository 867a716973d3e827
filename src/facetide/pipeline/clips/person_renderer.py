"""One person, drawn in each frame of their shot, as firmly as the tracker is sure of them."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facetide.arrays import Floats
from facetide.fitting.clip import ClipFitter, landmarks_at
from facetide.geometry.fields import ramp
from facetide.io.video.reading import Frame
from facetide.model.change import Change
from facetide.model.coarse import coarse_model
from facetide.pipeline.clips.restyling import RestyledMotion
from facetide.pipeline.subject import Subject
from facetide.rendering.clips.clip import ClipRenderer
from facetide.rendering.clips.retouch import Retouch
from facetide.rendering.photo import PhotoRenderer
from facetide.tracking.track import Person

_UNSURE, _SURE = 0.0, 10.0
"""Logits of presence between which the effect fades in."""
_PROFILE = 75.0, 55.0
"""Degrees of yaw between which it does; the network only guesses at a profile."""
_FADE = 2
"""Frames on each side over which doubt spreads."""


def _confidence(person: Person, shot: range) -> Floats:
    """From 0 to 1 for each of the person's frames. It falls gently toward any frame in which they are lost."""
    sure = np.zeros(len(shot))
    sure[person.frames - shot.start] = ramp(person.presence, _UNSURE, _SURE)
    least = sliding_window_view(np.pad(sure, 2 * _FADE, "edge"), 2 * _FADE + 1).min(1)
    return sliding_window_view(least, 2 * _FADE + 1).mean(1)[person.frames - shot.start]


class PersonRenderer:
    """Fits one person in each frame, and gives the edit that changes them there."""

    def __init__(
        self, person: Person, shot: range, subject: Subject, change: Change, motion: RestyledMotion | None
    ) -> None:
        aging, fit = subject.person, subject.observations[0].fit
        self.person, self._motion, self._confidence = person, motion, _confidence(person, shot)
        self._model, _ = coarse_model(aging.morphable)
        self._fitter = ClipFitter(self._model, replace(fit, face=aging.face), subject.observations[0].landmarks.points)
        self._renderer = ClipRenderer(PhotoRenderer(aging.morphable, fit, aging.age, aging.male, aging.seed), change)

    def retouch(self, frame: Frame, shot: list[Person]) -> Retouch | None:
        """The edit of a frame, or None to leave it as it is. Call it with each frame in turn."""
        index = self.person.index_of(frame.number)
        if index is None or self._confidence[index] == 0:
            self._fitter.forget()
            self._renderer.forget()
            return None
        posed = self._fitter.fit(frame.pixels, self.person.points(index))
        amount = float(self._confidence[index] * ramp(abs(posed.fit.scene.yaw_and_pitch[0]), *_PROFILE))
        shown = ((other, other.index_of(frame.number)) for other in shot if other is not self.person)
        others = [landmarks_at(other.points(at)) for other, at in shown if at is not None]
        offsets = None if self._motion is None else self._motion.at(self._model, index)
        return self._renderer.retouch(posed, frame.time, amount, others, offsets)
