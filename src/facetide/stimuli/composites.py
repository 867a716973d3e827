"""Pictures mixed from several faces: averages, morphs, and a face with its mirror image."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from facetide.errors import UsageError
from facetide.io.files import AnyPath, check_output
from facetide.io.images.photo import PhotoSource
from facetide.landmarks.delineation import check_one_template, combined, mean_of
from facetide.notes import Progress, silently
from facetide.pipeline.progression import OUTPUT_SUFFIXES
from facetide.rendering.blend import blend, symmetrical
from facetide.rendering.frame import Delineated
from facetide.settings.kinds import Amount, number_between
from facetide.settings.options import taking
from facetide.settings.stimuli import ALIGNING
from facetide.stimuli.marked_photos import MarkedPhoto, Photos, delineated, inputs_of, marked_photos
from facetide.stimuli.stimuli import Stimuli, Stimulus, StimulusOptions, steps_between


def _delineated(
    group: list[MarkedPhoto], setup: StimulusOptions, output: AnyPath | None, progress: Progress = silently
) -> list[Delineated]:
    """The photos with their points, which must correspond. A bad output is refused first."""
    if output is not None:
        check_output(output, OUTPUT_SUFFIXES, inputs_of(group))
    faces = []
    for face in delineated(group, setup.model):
        faces.append(face)
        progress("Marking", len(faces) / len(group))
    check_one_template([face.shape for face in faces])
    return faces


def averaged(
    faces: Sequence[Delineated], setup: StimulusOptions, texture: float, progress: Progress = silently
) -> Delineated:
    """The average of some faces in a frame."""
    members = [(setup.framed(face), 1 / len(faces)) for face in faces]
    return blend(members, mean_of([member.shape for member, _ in members]), texture, progress)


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
    setup, kept = StimulusOptions.checked(**options), number_between(texture, 0, 1, "the amount of texture")
    group = marked_photos(photos, setup.detect)
    result = averaged(_delineated(group, setup, output, progress), setup, kept, progress)
    how = f"Average of {len(group)} faces, texture {kept:g}, aligned by the {setup.frame.anchor}"
    picture = Stimulus("average", lambda: result, setup.finish)
    return Stimuli([picture], how, setup.model, inputs_of(group)).saved_as(output)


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
    setup, kept = StimulusOptions.checked(**options), number_between(texture, 0, 1, "the amount of texture")
    shares = steps_between(0, 1, steps)
    group = marked_photos([first, second], setup.detect)
    if len(group) != 2:
        raise UsageError("a morph runs between two photos. Average each folder first.")
    ends = [setup.framed(replace(face, source=face.photo)) for face in _delineated(group, setup, output)]

    def draw(share: float) -> Delineated:
        shape = combined([end.shape for end in ends], (1 - share, share))
        return blend([pair for pair in zip(ends, (1 - share, share), strict=True) if pair[1]], shape, kept)

    pictures = [Stimulus(name, partial(draw, share), setup.finish) for name, share in shares.items()]
    how = f"Morph of two faces, texture {kept:g}, aligned by the {setup.frame.anchor}"
    return Stimuli(pictures, how, setup.model, inputs_of(group)).saved_as(output)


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
    setup = StimulusOptions.checked(**options)
    amounts = number_between(shape, -3, 2, "the amount of shape"), number_between(colour, 0, 1, "the amount of colour")
    group, finish, model = marked_photos(photos, setup.detect), setup.finish, setup.model

    def draw(member: MarkedPhoto) -> Delineated:
        return symmetrical(setup.aligned(member.delineated(model)), model.morphable.template.mirror, *amounts)

    pictures = [Stimulus(member.name, partial(draw, member), finish) for member in group]
    how = "Symmetrised, shape {:g}, colour {:g}".format(*amounts)
    return Stimuli(pictures, how, model, inputs_of(group)).saved_as(output)
