"""The verbs for making stimuli."""

from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import Colour, Detect, Face, ModelFile, Points, Shape, Text, Texture, given, option
from facetide.cli.progress import stage_progress

Photos = Annotated[list[str], Argument(metavar="PHOTO...", help="Photos, or folders of them.")]
Output = Annotated[
    str, option("FILE", "A picture, .gif or .mp4. {name} or {n} in the name writes one each.", "--output", "-o")
]
Size = Annotated[Text, option("WxH", "In pixels. Default 768x1024.")]
By = Annotated[Text, option("pupils|face", "Align on the pupils, or on all landmarks. Default pupils.")]
Mask = Annotated[Text, option("face|oval", "Hide all but this.", "--mask")]
Background = Annotated[Text, option("COLOUR", "Behind a mask and beyond the photo: white, #808080, transparent.")]
SavePoints = Annotated[Text, option("tem|pts|json", "Write each result's landmarks beside it.")]
Kept = Annotated[Text, option("0..1", "How much skin texture is kept; 0 is the plain mean. Default 1.")]
Steps = Annotated[Text, option("N", "How many pictures, with both ends. Default 11.")]


def average(
    photos: Photos,
    output: Annotated[str, option("FILE", "A picture.", "--output", "-o")],
    texture: Kept = None,
    size: Size = None,
    by: By = None,
    mask: Mask = None,
    background: Background = None,
    save_points: SavePoints = None,
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Average faces in shape and colour, keeping their texture."""
    arguments = given(locals())
    with stage_progress() as progress:
        result = facetide.average(**arguments, progress=progress)
    print(*result.saved, sep="\n")


def morph(
    first: Annotated[str, Argument(metavar="FIRST")],
    second: Annotated[str, Argument(metavar="SECOND")],
    output: Output,
    steps: Steps = None,
    texture: Kept = None,
    size: Size = None,
    by: By = None,
    mask: Mask = None,
    background: Background = None,
    save_points: SavePoints = None,
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Make even steps from one photo to another."""
    print(*facetide.morph(**given(locals())).saved, sep="\n")


def continuum(
    photo: Annotated[str, Argument(metavar="PHOTO")],
    output: Output,
    away_from: Annotated[list[str], option("PHOTO|DIR", "Where the difference starts. Repeat for a group.")],
    toward: Annotated[list[str], option("PHOTO|DIR", "Where it ends. Repeat for a group.")],
    amounts: Annotated[Text, option("LOW..HIGH", "1 is the whole difference. Default -1..1.")] = None,
    steps: Steps = None,
    shape: Shape = None,
    colour: Colour = None,
    texture: Texture = None,
    face: Face = None,
    points: Points = None,
    mask: Mask = None,
    background: Background = None,
    save_points: SavePoints = None,
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Move a face in even steps along the difference of two others."""
    print(*facetide.continuum(**given(locals())).saved, sep="\n")


def symmetrise(
    photos: Photos,
    output: Output,
    shape: Annotated[Text, option("-3..2", "1 is symmetric; below 0 is less so than the photo. Default 1.")] = None,
    colour: Annotated[Text, option("0..1", "1 is symmetric. Default 1.")] = None,
    size: Size = None,
    by: By = None,
    mask: Mask = None,
    background: Background = None,
    save_points: SavePoints = None,
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Make faces symmetric in shape, colour or both."""
    print(*facetide.symmetrise(**given(locals())).saved, sep="\n")


def align(
    photos: Photos,
    output: Output,
    size: Size = None,
    by: By = None,
    mask: Mask = None,
    background: Background = None,
    save_points: SavePoints = None,
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Set faces upright, at one size and place."""
    print(*facetide.align(**given(locals())).saved, sep="\n")


def mask(
    photos: Photos,
    output: Output,
    mask: Annotated[Text, option("face|oval", "What to keep. Default face.", "--mask")] = None,
    background: Background = None,
    save_points: SavePoints = None,
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Hide hair, clothes and background."""
    print(*facetide.mask(**given(locals())).saved, sep="\n")


def delineate(
    photos: Photos,
    output: Annotated[str, option("FILE", ".tem, .pts or .json. {name} is each photo's own.", "--output", "-o")],
    detect: Detect = False,
    model: ModelFile = None,
) -> None:
    """Write the landmarks of faces, for WebMorph and other programs."""
    print(*facetide.delineate(**given(locals())), sep="\n")


VERBS = average, morph, continuum, symmetrise, align, mask, delineate
