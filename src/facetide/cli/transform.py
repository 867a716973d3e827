"""`facetide transform`."""

from typing import Annotated

from typer import Argument, Option

import facetide
from facetide.cli.options import (
    Colour,
    Detect,
    Face,
    From,
    Hair,
    Method,
    ModelFile,
    Points,
    Seed,
    Sex,
    Shape,
    Text,
    Texts,
    Texture,
    TrackFile,
    given,
    option,
)
from facetide.cli.progress import stage_progress

_EMOTIONS = "happy, sad, angry, surprised, fearful or disgusted, by -2 to 2. Can be repeated."


def transform(
    source: Annotated[str, Argument(metavar="INPUT")],
    output: Annotated[str, option("FILE", "A picture, a clip or a mesh, as the input is.", "--output", "-o")],
    masculine: Annotated[Text, option("-3..3", "1 is the difference between women and men; below 0 feminises.")] = None,
    emotion: Annotated[Texts, option("NAME[=AMOUNT]", _EMOTIONS)] = None,
    attribute: Annotated[Texts, option("NAME=AMOUNT", "A column that --model has learned. Can be repeated.")] = None,
    to: Annotated[Text, option("AGE", "Change the age too.")] = None,
    away_from: Annotated[Texts, option("PHOTO|DIR", "Where a difference starts. Repeat for a group.")] = None,
    toward: Annotated[Texts, option("PHOTO|DIR", "Where it ends. Repeat for a group.")] = None,
    amount: Annotated[Text, option("-3..3", "How much of that difference to add. Default 1.")] = None,
    detect: Detect = False,
    shape: Shape = None,
    colour: Colour = None,
    texture: Texture = None,
    mapping: Annotated[Text, option("mean|covariance", "What is mapped between groups. Default mean.")] = None,
    from_age: From = None,
    sex: Sex = None,
    face: Face = None,
    points: Points = None,
    hair: Hair = None,
    seed: Seed = None,
    method: Method = None,
    track: TrackFile = None,
    groups: Annotated[Text, option("FROM:TO[=AMOUNT]", "Clips: from one group of the motion model to another.")] = None,
    level: Annotated[Text, option("LEVEL", "Clips: identity, expression or dynamics. Default identity.")] = None,
    retime: Annotated[bool, Option("--retime", help="Clips: play at the other group's speed, with the sound.")] = False,
    motion: Annotated[Text, option("FILE", "Clips: a motion model from `train`, instead of the bundled one.")] = None,
    model: ModelFile = None,
) -> None:
    """Make a face more masculine or feminine, or add an emotion or the difference of two faces."""
    arguments = given(locals())
    with stage_progress() as progress:
        result = facetide.transform(**arguments, progress=progress)
    print(*result.saved, sep="\n")
