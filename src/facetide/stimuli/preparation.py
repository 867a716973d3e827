"""Preparing photos for an experiment: landmarks, alignment and masks."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from facetide.bundle import Model, load_model
from facetide.io.files import AnyPath, check_output
from facetide.io.images.points import POINT_SUFFIXES
from facetide.landmarks.export import write_delineation
from facetide.settings.options import taking
from facetide.settings.stimuli import ALIGNING, FINISHING
from facetide.stimuli.marked_photos import Photos, delineated, inputs_of, marked_photos
from facetide.stimuli.stimuli import Stimuli, Stimulus, StimulusOptions, file_names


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
    shapes = [face.shape for face in delineated(group, trained)]
    for shape, file in zip(shapes, files, strict=True):
        write_delineation(file, shape)
    return files


@taking(ALIGNING)
def align(photos: Photos, *, output: AnyPath | None = None, **options: Any) -> Stimuli:
    """Each face upright, at one size and place.

    Args:
        photos: One or more photos, or folders of them.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named after its photo.
    """
    setup = StimulusOptions.checked(**options)
    group, frame, finish, trained = marked_photos(photos, setup.detect), setup.frame, setup.finish, setup.model
    faces = zip(group, delineated(group, trained), strict=True)
    pictures = [Stimulus(one.name, partial(setup.aligned, face), finish) for one, face in faces]
    return Stimuli(pictures, f"Aligned by the {frame.anchor}", trained, inputs_of(group)).saved_as(output)


@taking(FINISHING)
def mask(photos: Photos, *, output: AnyPath | None = None, **options: Any) -> Stimuli:
    """Each face where it is, with all round it hidden. `mask` is "skin" unless another is given.

    Args:
        photos: One or more photos, or folders of them.
        output: Saves the result too.

    Returns:
        `Stimuli`, each named after its photo.
    """
    setup = StimulusOptions.checked(mask=options.pop("mask", "skin"), **options)
    group, finish, trained = marked_photos(photos, setup.detect), setup.finish, setup.model
    faces = zip(group, delineated(group, trained), strict=True)
    pictures = [Stimulus(one.name, partial(replace, face), finish) for one, face in faces]
    return Stimuli(pictures, "Masked", trained, inputs_of(group)).saved_as(output)
