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
from facetide.io.video.reading import Clip, read_clip
from facetide.io.video.recording import Edited, check_clip_output, write_clip
from facetide.motion.restyle import Restyle
from facetide.notes import LargestFace, Note, noting, tell
from facetide.pipeline.clips.cast import spoken
from facetide.pipeline.clips.people import ReferenceFrames, chosen, subject_of
from facetide.pipeline.clips.person_renderer import PersonRenderer
from facetide.pipeline.clips.restyling import RestyledMotion, restyle_of
from facetide.pipeline.clips.track import track_of
from facetide.pipeline.observation import FaceChoice, face_number
from facetide.pipeline.progression import CAUTION
from facetide.pipeline.request import Request
from facetide.tracking.people import doubtful_frames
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
        """What was estimated or chosen. A person's notes are added when they are first drawn."""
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
        frames = chain([next(edited)], edited)  # the first frame's people are learned while all cores are free
        with one_opencv_thread():
            files = write_clip(self.clip, frames, path, description, tempo=self.tempo, inputs=self.inputs)
        self.saved.extend(files)
        return files

    def _edited(self) -> Iterator[Edited]:
        people = chosen(self.track.people, self.request.settings.face)
        coming, renderers = sorted(people, key=lambda person: -person.frames[0]), list[PersonRenderer]()
        with closing(self.clip.frames()) as frames, closing(self.clip.frames()) as ahead:
            references = ReferenceFrames(self.model, self.track, people, ahead)
            for frame in islice(frames, len(self.track.times)):
                while coming and coming[-1].frames[0] <= frame.number:
                    with noting(self.request.notes):
                        renderers += self._renderer(coming.pop(), references)
                renderers = [renderer for renderer in renderers if renderer.person.frames[-1] >= frame.number]
                yield frame, [edit for renderer in renderers if (edit := renderer.edit(frame))]
                self.request.progress("Drawing", (frame.number + 1) / len(self.track.times))

    def _renderer(self, person: Person, references: ReferenceFrames) -> list[PersonRenderer]:
        """A person's renderer, which serves the whole clip; or none, if the settings leave them as they are."""
        request, settings, restyle = self.request, self.request.settings, self.restyle
        subject = subject_of(references.observe(person), request)
        change = subject.change_to(settings.to[0] if settings.to else None, request)
        motion = None if restyle is None else RestyledMotion(restyle, settings, person, self.track.times)
        if motion and settings.groups:  # the look of sex comes from the photos, which are many more
            change += motion.identity(self.model.morphable)
        is_changed = change or (motion and motion.moves)
        return [PersonRenderer(person, self.track, subject, change, motion)] if is_changed else []


def _tell_who(path: str, track: Track, face: FaceChoice) -> None:
    """Tell the user who was taken if they chose nobody, and where a face that may be that person's is left alone."""
    people, count = chosen(track.people, face), len(track.people)
    if face is None and count > 1:
        number = track.people.index(people[0]) + 1
        advice = "Choose with --face; `facetide track` shows who is who."
        tell(LargestFace(f"{path}: took the largest of {count} faces, number {number}. {advice}", number, count))
    if len(doubtful := doubtful_frames(track, people)):
        seconds = spoken(track.seconds(doubtful))
        tell("%s: not sure whose face is shown from %s, so it is left unchanged there.", path, seconds)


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
    if number is not None and number > len(track.people):
        raise NoFaceError(
            f"{path}: there is no face {number}; {len(track.people)} found. `facetide track` shows who is who."
        )
    _tell_who(path, track, request.settings.face)
    return ChangedClip(clip, track, request, model, restyle, inputs)
