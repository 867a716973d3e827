"""Pictures mixed from several faces: averages, morphs, and a face with its mirror image."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from facetide.arrays import Floats
from facetide.bundle import Model, load_model
from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import Photo, PhotoSource, read_photo
from facetide.landmarks.mesh import Landmarks
from facetide.notes import Progress, silently
from facetide.pipeline.observation import FaceObservation
from facetide.pipeline.progression import OUTPUT_SUFFIXES
from facetide.rendering.blend import Aligned, blend, symmetrical
from facetide.rendering.frame import Alignment, placed_landmarks, placed_view
from facetide.settings.kinds import Amount, number_between
from facetide.stimuli.marked_photos import MarkedPhoto, Photos, inputs_of, marked_photos
from facetide.stimuli.preparation import SIZE, Size, frame_of
from facetide.stimuli.stimuli import Finish, Stimuli, Stimulus, steps_between

_MOST_PIXELS = 800_000_000
"""Over all the faces of an average, which are held in memory until their mean shape is known."""


def _aligned(observation: FaceObservation, frame: Alignment, finish: Finish) -> Aligned:
    place = frame.placing(observation.model.morphable, observation.landmarks)
    pixels = frame.cut(observation.photo, place, finish.ground)
    return Aligned(pixels, placed_landmarks(observation.landmarks, place), placed_view(observation.fit.view, place))


def _photo(pixels: Floats, face: Landmarks) -> tuple[Photo, Landmarks]:
    return read_photo(pixels.clip(0, 255).round().astype(np.uint8)), face


def _blends(
    group: list[MarkedPhoto],
    mixes: dict[str, Sequence[float]],
    how: str,
    texture: Amount,
    frame: Alignment,
    finish: Finish,
    model: Model,
    output: AnyPath | None,
    progress: Progress = silently,
) -> Stimuli:
    """A picture for each named set of weights."""
    kept, inputs = number_between(texture, 0, 1, "the amount of texture"), inputs_of(group)
    if len(group) * frame.width * frame.height > _MOST_PIXELS:
        most = _MOST_PIXELS // (frame.width * frame.height)
        raise UsageError(f"{len(group)} photos are too many at this size. Give at most {most}, or a smaller --size.")
    if output is not None:
        check_output(output, OUTPUT_SUFFIXES, inputs)
    faces = []
    for member in group:
        faces.append(_aligned(member.face(model), frame, finish))
        progress("Fitting", len(faces) / len(group))

    def draw(weights: Sequence[float]) -> tuple[Photo, Landmarks]:
        return _photo(*blend(model.morphable, faces, weights, kept))

    pictures = [Stimulus(name, partial(draw, weights), finish) for name, weights in mixes.items()]
    return Stimuli(pictures, f"{how}, texture {kept:g}, aligned by the {frame.anchor}", model, inputs).saved_as(output)


def average(
    photos: Photos,
    *,
    texture: Amount = 1,
    size: Size = SIZE,
    by: str = "pupils",
    mask: str | None = None,
    background: str | None = None,
    save_points: str | None = None,
    detect: bool = False,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
    progress: Progress = silently,
) -> Stimuli:
    """The average of some faces in shape and colour, with their texture kept.

    Args:
        photos: One or more photos, or folders of them.
        texture: How much of the skin's texture is kept, from 0 to 1.
        size: In pixels, as "768x1024" or (width, height).
        by: "pupils" aligns on the pupils, and "face" on all landmarks.
        mask: "face" or "oval" hides all but that.
        background: The colour behind a mask and beyond the photo, or "transparent".
        save_points: "tem", "pts" or "json" writes the landmarks beside each saved picture.
        detect: Ignore the .tem and .pts files that lie beside the photos.
        model: A `Model` or its file. None is the bundled one.
        output: Saves the result too.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        `Stimuli` of one picture.
    """
    frame, finish, group = (
        frame_of(size, by),
        Finish.checked(mask, background, save_points),
        marked_photos(photos, detect),
    )
    how, mixes = f"Average of {len(group)} faces", {"average": [1.0] * len(group)}
    return _blends(group, dict(mixes), how, texture, frame, finish, load_model(model), output, progress)


def morph(
    first: PhotoSource,
    second: PhotoSource,
    *,
    steps: int | str = 11,
    texture: Amount = 1,
    size: Size = SIZE,
    by: str = "pupils",
    mask: str | None = None,
    background: str | None = None,
    save_points: str | None = None,
    detect: bool = False,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Stimuli:
    """Even steps from one whole picture to another.

    Args:
        first: The photo at 0%.
        second: The photo at 100%.
        steps: How many pictures, with both ends.
        texture: How much of the skin's texture is kept, from 0 to 1.
        size: In pixels, as "768x1024" or (width, height).
        by: "pupils" aligns on the pupils, and "face" on all landmarks.
        mask: "face" or "oval" hides all but that.
        background: The colour behind a mask and beyond the photo, or "transparent".
        save_points: "tem", "pts" or "json" writes the landmarks beside each saved picture.
        detect: Ignore the .tem and .pts files that lie beside the photos.
        model: A `Model` or its file. None is the bundled one.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named by its percentage.
    """
    frame, finish = frame_of(size, by), Finish.checked(mask, background, save_points)
    mixes = {name: (1 - share, share) for name, share in steps_between(0, 1, steps).items()}
    group = marked_photos([first, second], detect)
    if len(group) != 2:
        raise UsageError("a morph runs between two photos. Average each folder first.")
    return _blends(group, dict(mixes), "Morph of two faces", texture, frame, finish, load_model(model), output)


def symmetrise(
    photos: Photos,
    *,
    shape: Amount = 1,
    colour: Amount = 1,
    size: Size = SIZE,
    by: str = "pupils",
    mask: str | None = None,
    background: str | None = None,
    save_points: str | None = None,
    detect: bool = False,
    model: Model | AnyPath | None = None,
    output: AnyPath | None = None,
) -> Stimuli:
    """Each face aligned, and as much like its mirror image as the amounts say.

    Args:
        photos: One or more photos, or folders of them.
        shape: From -3 to 2. 1 is symmetric, and below 0 exaggerates.
        colour: From 0 to 1, which is symmetric.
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
    amounts = number_between(shape, -3, 2, "the amount of shape"), number_between(colour, 0, 1, "the amount of colour")
    group, trained = marked_photos(photos, detect), load_model(model)

    def draw(member: MarkedPhoto) -> tuple[Photo, Landmarks]:
        observation = member.face(trained)
        mattes, window = observation.fit.mattes, frame.window(frame.placing(trained.morphable, observation.landmarks))
        skin = cv2.warpAffine(mattes.skin, mattes.window.onto(window), (frame.width, frame.height))
        return _photo(*symmetrical(trained.morphable, _aligned(observation, frame, finish), skin, *amounts))

    pictures = [Stimulus(member.name, partial(draw, member), finish) for member in group]
    how = "Symmetrised, shape {:g}, colour {:g}".format(*amounts)
    return Stimuli(pictures, how, trained, inputs_of(group)).saved_as(output)
