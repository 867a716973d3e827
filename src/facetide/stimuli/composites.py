"""Pictures mixed from several faces: averages, morphs, and a face with its mirror image."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np

from facetide.arrays import Floats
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
from facetide.settings.options import taking
from facetide.settings.stimuli import ALIGNING
from facetide.stimuli.marked_photos import MarkedPhoto, Photos, inputs_of, marked_photos
from facetide.stimuli.stimuli import Finish, Setup, Stimuli, Stimulus, steps_between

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
    setup: Setup,
    output: AnyPath | None,
    progress: Progress = silently,
) -> Stimuli:
    """A picture for each named set of weights."""
    frame, finish, model = setup.frame, setup.finish, setup.model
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


@taking(ALIGNING)
def average(
    photos: Photos, *, texture: Amount = 1, output: AnyPath | None = None, progress: Progress = silently, **options: Any
) -> Stimuli:
    """The average of some faces in shape and colour, with their texture kept.

    Args:
        photos: One or more photos, or folders of them.
        texture: How much of the skin's texture is kept, from 0 to 1.
        output: Saves the result too.
        progress: A function that is told a stage's name, and the share of it that is done.

    Returns:
        `Stimuli` of one picture.
    """
    setup = Setup.checked(**options)
    group = marked_photos(photos, setup.detect)
    how, mixes = f"Average of {len(group)} faces", {"average": [1.0] * len(group)}
    return _blends(group, dict(mixes), how, texture, setup, output, progress)


@taking(ALIGNING)
def morph(
    first: PhotoSource,
    second: PhotoSource,
    *,
    steps: int | str = 11,
    texture: Amount = 1,
    output: AnyPath | None = None,
    **options: Any,
) -> Stimuli:
    """Even steps from one whole picture to another.

    Args:
        first: The photo at 0%.
        second: The photo at 100%.
        steps: How many pictures, with both ends.
        texture: How much of the skin's texture is kept, from 0 to 1.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named by its percentage.
    """
    setup = Setup.checked(**options)
    mixes = {name: (1 - share, share) for name, share in steps_between(0, 1, steps).items()}
    group = marked_photos([first, second], setup.detect)
    if len(group) != 2:
        raise UsageError("a morph runs between two photos. Average each folder first.")
    return _blends(group, dict(mixes), "Morph of two faces", texture, setup, output)


@taking(ALIGNING)
def symmetrise(
    photos: Photos, *, shape: Amount = 1, colour: Amount = 1, output: AnyPath | None = None, **options: Any
) -> Stimuli:
    """Each face aligned, and as much like its mirror image as the amounts say.

    Args:
        photos: One or more photos, or folders of them.
        shape: From -3 to 2. 1 is symmetric, and below 0 exaggerates.
        colour: From 0 to 1, which is symmetric.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named after its photo.
    """
    setup = Setup.checked(**options)
    amounts = number_between(shape, -3, 2, "the amount of shape"), number_between(colour, 0, 1, "the amount of colour")
    group, frame, finish, model = marked_photos(photos, setup.detect), setup.frame, setup.finish, setup.model

    def draw(member: MarkedPhoto) -> tuple[Photo, Landmarks]:
        observation = member.face(model)
        mattes, window = observation.fit.mattes, frame.window(frame.placing(model.morphable, observation.landmarks))
        skin = cv2.warpAffine(mattes.skin, mattes.window.onto(window), (frame.width, frame.height))
        return _photo(*symmetrical(model.morphable, _aligned(observation, frame, finish), skin, *amounts))

    pictures = [Stimulus(member.name, partial(draw, member), finish) for member in group]
    how = "Symmetrised, shape {:g}, colour {:g}".format(*amounts)
    return Stimuli(pictures, how, model, inputs_of(group)).saved_as(output)
