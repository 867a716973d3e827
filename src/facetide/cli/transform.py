"""`facetide transform`."""

from typing import Any

from click import argument

import facetide
from facetide.cli.options import (
    COLOUR,
    DETECT,
    FACE,
    FROM,
    HAIR,
    METHOD,
    MODEL_FILE,
    POINTS,
    SEED,
    SEX,
    SHAPE,
    TEXTURE,
    TRACK_FILE,
    flag,
    option,
    output_option,
)
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb

_EMOTIONS = "happy, sad, angry, surprised, fearful or disgusted, by -2 to 2. Can be repeated."


@verb
@argument("source", metavar="INPUT")
@output_option("FILE", "A picture, a clip or a mesh, as the input is.")
@option("--masculine", "-3..3", "1 is the difference between women and men; below 0 feminises.")
@option("--emotion", "NAME[=AMOUNT]", _EMOTIONS, multiple=True)
@option("--attribute", "NAME=AMOUNT", "A column that --model has learned. Can be repeated.", multiple=True)
@option("--to", "AGE", "Change the age too.")
@option("--away-from", "PHOTO|DIR", "Where a difference starts. Repeat for a group.", multiple=True)
@option("--toward", "PHOTO|DIR", "Where it ends. Repeat for a group.", multiple=True)
@option("--amount", "-3..3", "How much of that difference to add. Default 1.")
@DETECT
@SHAPE
@COLOUR
@TEXTURE
@option("--mapping", "mean|covariance", "What is mapped between groups. Default mean.")
@FROM
@SEX
@FACE
@POINTS
@HAIR
@SEED
@METHOD
@TRACK_FILE
@option("--groups", "FROM:TO[=AMOUNT]", "Clips: from one group of the motion model to another.")
@option("--level", "LEVEL", "Clips: identity, expression or dynamics. Default identity.")
@flag("--retime", "Clips: play at the other group's speed, with the sound.")
@option("--motion", "FILE", "Clips: a motion model from `train`, instead of the bundled one.")
@MODEL_FILE
def transform(**arguments: Any) -> None:
    """Change perceived sex or emotion. Or add the difference of two faces, or an attribute of your own."""
    with stage_progress() as progress:
        result = facetide.transform(**arguments, progress=progress)
    print(*result.saved, sep="\n")
