"""Changing the faces in a clip."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from facetide.arrays import Pixels
from facetide.bundle import Model, load_model
from facetide.cores import one_blas_thread, one_opencv_thread
from facetide.errors import NoFaceError, UsageError
from facetide.io.files import AnyPath
from facetide.io.video.planes import painted
from facetide.io.video.reading import Clip, Frame, read_clip
from facetide.io.video.recording import Edited, check_clip_output, write_clip
from facetide.motion.restyle import Restyle
from facetide.notes import LargestFace, Note, noting, tell
from facetide.pipeline.clips.people import chosen, observe, subject_of
from facetide.pipeline.clips.person_renderer import PersonRenderer
from facetide.pipeline.clips.restyling import RestyledMotion, restyle_of
from facetide.pipeline.clips.track import track_of
from facetide.pipeline.observation import face_number
from facetide.pipeline.progression import CAUTION
from facetide.pipeline.request import Request
from facetide.tracking.track import Person, Track


@dataclass(frozen=True)
class ChangedClip:
    """A clip with its faces changed. Iterate over it for the frames, or `save` it.

    The frames are drawn as they are asked for, so a long clip needs no more memory than a short one.
    """

    clip: Clip
    track: Track
    request: Request
    model: Model
    restyle: Restyle | None
    inputs: list[AnyPath | None]
    saved: list[Path] = field(default_factory=list)
    """The files written so far."""

    @property
    def notes(self) -> list[Note]:
        """What was estimated or chosen. The notes of a shot are added when it is first drawn."""
        return self.request.notes

    @property
    def tempo(self) -> float:
        """How many times as fast as the input it plays."""
        return self.restyle.tempo if self.restyle and self.request.settings.retime else 1.0

    def __iter__(self) -> Iterator[tuple[float, Pixels]]:
        """Each frame's time in seconds, and its upright RGB pixels."""
        return ((frame.time / self.tempo, painted(frame.pixels, edits)) for frame, edits in self._edited())

    def paths(self, path: AnyPath) -> list[Path]:
        """The path that `save` would write to. It raises an error if that cannot be written."""
        return [check_clip_output(path, self.inputs)]

    @one_blas_thread()
    def save(self, path: AnyPath) -> list[Path]:
        """Write an .mp4, .mov or .mkv, or with `{frame}` in the name a .png for each frame. Returns the files."""
        settings = self.request.settings
        details = {
            "from": settings.from_age,
            "to": settings.to and f"{settings.to[0]:g}",
            "groups": settings.groups,
            "level": self.restyle and self.restyle.level,
            "tempo": self.tempo != 1 and f"{self.tempo:.3f}",
        }
        description = f"Changed clip; {self.request.described(self.model, details)}. {CAUTION}"
        self.paths(path)
        edited = self._edited()
        frames = chain([next(edited)], edited)  # the first shot's people are learned while all cores are free
        with one_opencv_thread():
            files = write_clip(self.clip, frames, path, description, tempo=self.tempo, inputs=self.inputs)
        self.saved.extend(files)
        return files

    def _edited(self) -> Iterator[Edited]:
        with closing(self.clip.frames()) as frames, closing(self.clip.frames()) as ahead:
            for shot, people in self.track.shots():
                with noting(self.request.notes):
                    renderers = list(self._renderers(shot, people, ahead))
                for frame in islice(frames, len(shot)):
                    yield frame, [retouch for renderer in renderers if (retouch := renderer.retouch(frame, people))]
                    self.request.progress("Drawing", (frame.number + 1) / len(self.track.times))

    def _renderers(self, shot: range, everyone: list[Person], ahead: Iterator[Frame]) -> Iterator[PersonRenderer]:
        """A renderer for each chosen person of a shot whom the settings change."""
        request, settings, restyle = self.request, self.request.settings, self.restyle
        people = chosen(everyone, settings.face)
        observed = observe(self.model, people, everyone, self.track, ahead)
        for person, observations in zip(people, observed, strict=True):
            if settings.face is None and len(everyone) > 1:
                text = f"{observations[0].name}: took the largest of {len(everyone)} faces. Choose with --face."
                tell(LargestFace(text, everyone.index(person) + 1, len(everyone)))
            subject = subject_of(observations, request)
            change = subject.change_to(settings.to[0] if settings.to else None, request)
            motion = None if restyle is None else RestyledMotion(restyle, settings, person, self.track.times)
            if motion and settings.groups:  # the look of sex comes from the photos, which are many more
                change += motion.identity(self.model.morphable)
            if change or (motion and motion.moves):
                yield PersonRenderer(person, shot, subject, change, motion)


def change_clip(request: Request) -> ChangedClip:
    """Check a request for a clip, and track its faces. Nothing is drawn yet."""
    path, number = str(request.source), face_number(request.settings.face)
    if len(request.settings.to) > 1:
        raise UsageError(f"{path}: a clip is shown at one age. Give one, and run again for each other.")
    if request.settings.points is not None:
        raise UsageError(f"{path}: points correct one frame. Give them to `facetide track`, and its file to --track.")
    inputs, restyle = request.inputs(), restyle_of(request.settings)
    if request.settings.output is not None:
        check_clip_output(request.settings.output, inputs)
    clip, model = read_clip(path), load_model(request.settings.model)
    track = track_of(clip, request.settings.track, request.progress)
    most = max(len(people) for _, people in track.shots())
    if number is not None and number > most:
        raise NoFaceError(f"{path}: there is no face {number}; at most {most} in a shot. Count from the left, from 1.")
    return ChangedClip(clip, track, request, model, restyle, inputs)
