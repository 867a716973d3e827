"""One person, drawn in each frame that shows them, as firmly as the tracker is sure of them."""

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
from facetide.tracking.track import Person, Track

_UNSURE, _SURE = 0.0, 10.0
"""Logits of presence between which the effect fades in."""
_PROFILE = 75.0, 55.0
"""Degrees of yaw between which it does; the network only guesses at a profile."""
_FADE = 2
"""Frames on each side over which doubt spreads."""


def _confidence(run: Person, track: Track) -> Floats:
    """From 0 to 1 for each frame of an unbroken run. It falls gently toward a loss, but not toward a cut."""
    ends = np.isin([run.frames[0], run.frames[-1] + 1], [*track.cuts, len(track.times)])
    sure = np.pad(ramp(run.presence, _UNSURE, _SURE), 2 * _FADE, constant_values=ends)
    least = sliding_window_view(sure, 2 * _FADE + 1).min(1)
    return sliding_window_view(least, 2 * _FADE + 1).mean(1)


class PersonRenderer:
    """Fits one person in each frame, and gives the edit that changes them there."""

    def __init__(
        self, person: Person, track: Track, subject: Subject, change: Change, motion: RestyledMotion | None
    ) -> None:
        aging, fit = subject.person, subject.observations[0].fit
        self.person, self._track, self._motion = person, track, motion
        self._confidence = np.hstack([_confidence(run, track) for run in person.runs(track.cuts)])
        self._next = -1
        self._model, _ = coarse_model(aging.morphable)
        self._fitter = ClipFitter(self._model, replace(fit, face=aging.face), subject.observations[0].landmarks.points)
        self._renderer = ClipRenderer(PhotoRenderer(aging.morphable, fit, aging.age, aging.male, aging.seed), change)

    def retouch(self, frame: Frame) -> Retouch | None:
        """The edit of a frame, or None to leave it as it is. Call it with each frame in turn."""
        index = self.person.index_of(frame.number)
        if index is None or self._confidence[index] == 0:
            return None
        if frame.number != self._next or frame.number in self._track.cuts:
            self._fitter.forget()
            self._renderer.forget()
        self._next = frame.number + 1
        posed = self._fitter.fit(frame.pixels, self.person.points(index))
        amount = float(self._confidence[index] * ramp(abs(posed.fit.scene.yaw_and_pitch[0]), *_PROFILE))
        shown = self._track.faces_in(frame.number)
        others = [landmarks_at(points) for face, points in shown.items() if face is not self.person]
        offsets = None if self._motion is None else self._motion.at(self._model, index)
        return self._renderer.retouch(posed, frame.time, amount, others, offsets)
