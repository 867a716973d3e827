"""Preparing photos for an experiment: landmarks, alignment and masks."""

import re
from functools import partial
from pathlib import Path
from typing import get_args

from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import Photo, read_photo
from facetide.io.images.points import POINT_SUFFIXES, write_points
from facetide.landmarks.export import points_for
from facetide.landmarks.mesh import Landmarks
from facetide.rendering.frame import Alignment, Anchor, placed_landmarks
from facetide.settings.kinds import number_between, one_of
from facetide.stimuli.marked_photos import MarkedPhoto, Photos, inputs_of, marked_photos
from facetide.stimuli.stimuli import Finish, Stimuli, Stimulus, file_names

Size = str | tuple[int, int]
SIZE = "768x1024"
_SIDES = 64, 4096


def frame_of(size: Size, by: str) -> Alignment:
    """The checked size and anchor of an alignment."""
    sides = re.split(r"[xX\N{MULTIPLICATION SIGN},]", size) if isinstance(size, str) else size
    if not isinstance(sides, list | tuple) or len(sides) != 2:
        raise UsageError(f"{size!r} is not a size. Write the width and the height, like {SIZE}.")
    width, height = (round(number_between(side, *_SIDES, "a side of the picture")) for side in sides)
    return Alignment(width, height, one_of(by, get_args(Anchor), "the alignment"))


def delineate(
    photos: Photos, output: AnyPath, *, detect: bool = False, model: Model | AnyPath | None = None
) -> list[Path]:
    """Write the landmarks of each photo, for WebMorph and other programs.

    Args:
        photos: One or more photos, or folders of them.
        output: A .tem, .pts or .json. `{name}` stands for each photo's own name.
        detect: Ignore the .tem and .pts files that lie beside the photos.
        model: A `Model` or its file. None is the bundled one.

    Returns:
        The files.
    """
    group, trained = marked_photos(photos, detect), load_model(model)
    names, inputs = file_names(output, [member.name for member in group]), inputs_of(group)
    files = [check_output(name, POINT_SUFFIXES, inputs) for name in names]
    found = [member.face(trained).landmarks for member in group]
    for face, file in zip(found, files, strict=True):
        write_points(file, points_for(face, file.suffix))
    return files


def align(
    photos: Photos,
    *,
    size: Size = SIZE,
    by: str = "pupils",
    mask: str | None = None,
    background: str | None = None,
    save_points: str | None = None,
    detect: bool = False,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Stimuli:
    """Each face upright, at one size and place.

    Args:
        photos: One or more photos, or folders of them.
        size: In pixels, as "768x1024" or (width, height).
        by: "pupils" aligns on the pupils, and "face" on all landmarks.
        mask: "face" or "oval" hides all but that.
        background: The colour behind a mask and beyond the photo, or "transparent".
        save_points: "tem", "pts" or "json" writes the landmarks beside each saved picture.
        detect: Ignore the .tem and .pts files that lie beside the photos.
        model: A `Model` or its file. None is the bundled one.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named after its photo.
    """
    frame, finish = frame_of(size, by), Finish.checked(mask, background, save_points)
    group, trained = marked_photos(photos, detect), load_model(model)

    def draw(member: MarkedPhoto, face: Landmarks) -> tuple[Photo, Landmarks]:
        place = frame.placing(trained.morphable, face)
        return read_photo(frame.cut(read_photo(member.source), place, finish.ground)), placed_landmarks(face, place)

    pictures = [Stimulus(one.name, partial(draw, one, one.face(trained).landmarks), finish) for one in group]
    return Stimuli(pictures, f"Aligned by the {frame.anchor}", trained, inputs_of(group)).saved_as(output)


def mask(
    photos: Photos,
    *,
    mask: str = "face",
    background: str | None = None,
    save_points: str | None = None,
    detect: bool = False,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Stimuli:
    """Each face where it is, with all round it hidden.

    Args:
        photos: One or more photos, or folders of them.
        mask: "face" or "oval" hides all but that.
        background: The colour behind a mask and beyond the photo, or "transparent".
        save_points: "tem", "pts" or "json" writes the landmarks beside each saved picture.
        detect: Ignore the .tem and .pts files that lie beside the photos.
        model: A `Model` or its file. None is the bundled one.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named after its photo.
    """
    finish, group, trained = (
        Finish.checked(mask, background, save_points),
        marked_photos(photos, detect),
        load_model(model),
    )

    def draw(member: MarkedPhoto, face: Landmarks) -> tuple[Photo, Landmarks]:
        return read_photo(member.source), face

    pictures = [Stimulus(one.name, partial(draw, one, one.face(trained).landmarks), finish) for one in group]
    return Stimuli(pictures, "Masked", trained, inputs_of(group)).saved_as(output)
