"""The photos that a researcher names, with the landmark files that lie beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facetide.bundle import Model
from facetide.cores import one_blas_thread, streamed
from facetide.errors import NoFaceError, UsageError
from facetide.io.files import AnyPath, check_input
from facetide.io.images.decoding import READ_SUFFIXES
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.io.images.points import read_points
from facetide.io.video.reading import is_clip
from facetide.landmarks.corrections import landmarks_from_points
from facetide.landmarks.delineation import Delineation
from facetide.landmarks.search import find_faces
from facetide.notes import tell
from facetide.pipeline.observation import FaceObservation, find
from facetide.pipeline.request import files_among
from facetide.rendering.frame import Delineated
from facetide.settings.kinds import several

Photos = PhotoSource | Sequence[PhotoSource]
"""A folder stands for the photos in it."""
_BESIDE = ".tem", ".TEM", ".pts", ".PTS"
_PORTRAIT_SIZE, _SURE = 0.3, 10.0
"""The least share of a photo's longer side that a portrait's face spans, and the least logit that it is a face."""


def plain_face(model: Model, photo: Photo) -> FaceObservation | None:
    """The face of a plain portrait, which needs no search for smaller or turned faces. None for any other photo."""
    match find_faces(photo.pyramid, quick=True):
        case [face] if face.size > _PORTRAIT_SIZE * max(photo.pixels.shape) and face.presence > _SURE:
            return FaceObservation(model, photo, face, [face], photo.name)
    return None


@dataclass(frozen=True)
class MarkedPhoto:
    """A photo, and the file of its landmarks if it has one."""

    source: PhotoSource
    points: AnyPath | None
    name: str

    def face(self, model: Model) -> FaceObservation:
        """The marked face, or else the largest."""
        try:
            return find(model, self.source, None, self.points)[0]
        except NoFaceError as error:
            raise NoFaceError(error.plain, by_option="put its .tem or .pts file beside it") from error

    @one_blas_thread()
    def delineated(self, model: Model) -> Delineated:
        """The photo with the user's points, or else with the marks of its largest face."""
        photo = read_photo(self.source)
        if self.points is None:
            shape = Delineation((plain_face(model, photo) or replace(self, source=photo).face(model)).refined)
        else:
            given = read_points(self.points)
            shape = Delineation(landmarks_from_points(photo.pixels, given), given)
            if shape.face.presence <= 0:
                tell("%s: no face was recognised at the points, so they alone shape it.", photo.name)
        return Delineated(photo.path or (self.source if isinstance(self.source, bytes) else photo), shape)


def delineated(group: Sequence[MarkedPhoto], model: Model) -> Iterator[Delineated]:
    """Each photo with its points, found on several cores."""
    return streamed(lambda member: member.delineated(model), group)


def points_beside(source: PhotoSource) -> Path | None:
    """The landmark file in a photo's folder and under its stem, where WebMorph and Psychomorph keep it."""
    if not isinstance(source, str | Path):
        return None
    return next(filter(Path.is_file, map(check_input(source).with_suffix, _BESIDE)), None)


def _unpacked(photos: Photos) -> Iterator[PhotoSource]:
    for source in several(photos):
        if isinstance(source, str | Path) and str(source) and Path(source).is_dir():
            files = sorted(Path(source).glob("[!.]*"))
            if not (found := [file for file in files if file.suffix.lower() in READ_SUFFIXES and not is_clip(file)]):
                raise UsageError(f"{source}: this folder holds no photos. Name one that does.")
            yield from found
        else:
            yield source


def marked_photos(photos: Photos, detect: bool) -> list[MarkedPhoto]:
    """The photos in some files and folders, of which there must be one. With `detect`, landmark files are ignored."""
    found = []
    for number, source in enumerate(_unpacked(photos), 1):
        name = Path(source).stem if isinstance(source, str | Path) else f"image-{number}"
        found.append(MarkedPhoto(source, None if detect else points_beside(source), name))
    if not found:
        raise UsageError("no photos were given. Name at least one.")
    if marked := [member.points for member in found if member.points]:
        more = f" and {len(marked) - 1} more" if marked[1:] else ""
        tell("Took landmarks from %s%s. Add --detect to ignore such files.", marked[0], more)
    return found


def files_of(group: Sequence[MarkedPhoto]) -> list[AnyPath | None]:
    """The photos and landmark files that are read."""
    return files_among([source for member in group for source in (member.source, member.points)])


def inputs_of(group: Sequence[MarkedPhoto]) -> list[AnyPath | None]:
    """The photos with any landmark files beside them, read or not: those may hold hours of a person's corrections."""
    photos = files_among([member.source for member in group])
    return [*photos, *(Path(photo).with_suffix(suffix) for photo in photos if photo for suffix in _BESIDE)]


def files_read_for(photos: Photos) -> list[Path]:
    """The photos that these files and folders name, and the landmark files that may lie beside them."""
    try:
        return [Path(str(file)) for file in inputs_of([MarkedPhoto(one, None, "") for one in _unpacked(photos)])]
    except (UsageError, OSError, ValueError):  # the job that reads them says what is wrong
        return []
