"""What a case's main input shows: a photo, a frame of a clip or a front view of a scan, with the faces on it."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from facetide.bundle import Model
from facetide.errors import FacetideError, NoFaceError
from facetide.fitting.clip import landmarks_at
from facetide.io.images.photo import Photo, read_photo
from facetide.io.video.reading import frames_at, read_clip
from facetide.landmarks.mesh import Landmarks
from facetide.notes import Note
from facetide.pipeline.clips.people import chosen
from facetide.pipeline.observation import FaceObservation, find
from facetide.pipeline.progression import upright
from facetide.tracking.track import Track


@dataclass(frozen=True)
class SourceView:
    """The picture on which a case's face is chosen and corrected."""

    photo: Photo
    faces: dict[int, Landmarks]
    """The faces in it, by the number that chooses each."""
    observation: FaceObservation | None
    """The chosen face; None until one has been marked, if none was found."""
    frames: int = 1
    notes: tuple[Note, ...] = ()
    """The notes that reading the input gave."""


def named_photo(path: Path, turns: int = 0) -> Photo:
    """The photo in a file, turned by right angles. It has its name alone, since its folder is a temporary one."""
    photo = read_photo(path)
    own = photo.raster
    alpha = None if own.alpha is None else upright(own.alpha, turns)
    dpi = own.dpi[::-1] if own.dpi and turns % 2 else own.dpi
    return Photo(path.name, path, replace(own, colour=upright(own.colour, turns), alpha=alpha, dpi=dpi))


def photo_view(model: Model, photo: Photo, face: int | None, points: Path | None) -> SourceView:
    """A photo with its faces."""
    try:
        (observation,) = find(model, photo, None if points else face, points)
    except NoFaceError:
        if points or face:
            raise
        return SourceView(photo, {}, None)
    return SourceView(photo, dict(enumerate(observation.everyone, 1)), observation)


def scan_view(model: Model, path: Path) -> SourceView:
    """The front view of a scan."""
    from facetide.pipeline.scans.scan import find_on_scans  # it needs SciPy, which a photo does not

    observation = find_on_scans(model, [path])
    return SourceView(observation.photo, {1: observation.landmarks}, observation)


def frame_view(model: Model, path: Path, face: int | None, number: int, track: Track | None) -> SourceView:
    """A frame with its faces where the track has them, so that mistakes show. No track means that none was found."""
    clip = read_clip(path)
    with closing(clip.frames()) as frames:
        if (frame := frames_at(frames, {number}).get(number)) is None:
            raise FacetideError(f"{path}: there is no frame {number}. Choose an earlier one.")
    photo = read_photo(frame.pixels)
    if track is None:
        return SourceView(photo, {}, None, max(int(clip.seconds * clip.rate), 1))
    people = track.people
    shown = {one: landmarks_at(one.points(index)) for one in people if (index := one.index_of(number)) is not None}
    name = f"{path.name}, frame {number}"
    observations = (
        FaceObservation(model, photo, shown[one], [*shown.values()], name)
        for one in chosen(people, face)
        if one in shown
    )
    faces = {people.index(one) + 1: landmarks for one, landmarks in shown.items()}
    return SourceView(photo, faces, next(observations, None), len(track.times))
