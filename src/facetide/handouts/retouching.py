"""A prediction that an artist has finished, brought back in place of the one that was drawn."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from facetide.errors import UsageError
from facetide.geometry.box import Box
from facetide.io.documents.psd import is_layered, read_flattened
from facetide.io.images.photo import Photo, PhotoSource, file_of, read_photo
from facetide.landmarks.search import find_faces
from facetide.pipeline.observation import FaceObservation, head_box
from facetide.pipeline.progression import Picture, Progression

_MARKED_AGE = re.compile(rb"Age progression from [\d.]+(?: \(estimated\))? to (\d+)(?:\.\d+)?;")
"""In the mark of a file that facetide wrote, which most editors keep."""


@dataclass(frozen=True)
class Retouched(Picture):
    """A prediction that was finished by hand."""


def with_retouched(progression: Progression, source: PhotoSource | None) -> Progression:
    """The progression with this picture or PSD as its one prediction. With None, it stays as it is."""
    if source is None:
        return progression
    if len(progression) > 1:
        raise UsageError("a retouched picture stands for one prediction. Give one age, and one host or hairstyle.")
    drawn, file = progression[0], file_of(source)
    photo = read_flattened(file) if file and is_layered(file) else read_photo(source)
    if photo.path:
        _check_age(photo.path, drawn.age)
    picture = Retouched(drawn.age, drawn.host, lambda: photo, *_head_in(photo, drawn, progression.observation))
    return replace(
        progression,
        pictures=[picture],
        poster_pictures=[picture],
        made_with=progression.made_with + ", retouched by hand" * (not isinstance(drawn, Retouched)),
        inputs=[*progression.inputs, file],
    )


def _check_age(path: Path, age: float) -> None:
    """Refuse a picture that was drawn for another age, which a poster would label wrongly."""
    if (mark := _MARKED_AGE.search(path.read_bytes())) and int(mark[1]) != int(age):
        cause = f"this picture shows the age {int(mark[1])}, not {int(age)}"
        raise UsageError(f"{path}: {cause}. Make that the age to show, or retouch a new prediction.")


def _head_in(photo: Photo, drawn: Picture, face: FaceObservation) -> tuple[Box | None, int]:
    """Where the head lies in a retouched picture, and the right angles that set it upright."""
    if drawn.head is None:
        return None, 0
    height, width = drawn.to_array().shape[:2]
    if photo.pixels.shape[:2] == (height, width):
        return drawn.head, drawn.quarter_turns
    faces = find_faces(photo.pyramid)
    if len(faces) != 1:
        cause = f"this picture has another size than the prediction, and shows {len(faces)} faces"
        raise UsageError(f"{photo.name}: {cause}. Keep it {width} x {height} pixels, or crop it to the one face.")
    found = FaceObservation(face.model, photo, faces[0], faces, photo.name)
    return head_box([found]), found.quarter_turns
