"""`facetide age`."""

from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import (
    Face,
    From,
    Hair,
    Method,
    ModelFile,
    Points,
    Seed,
    Sex,
    Text,
    Texts,
    TrackFile,
    given,
    option,
)
from facetide.cli.progress import stage_progress


def age(
    photo: Annotated[str, Argument(metavar="INPUT")],
    output: Annotated[
        str, option("FILE", "A picture, .gif or .mp4. {age} in the name writes one each.", "--output", "-o")
    ],
    to: Annotated[Text, option("AGES", "One age (17), several (8,12,17) or a sweep (3..85).")] = None,
    from_age: From = None,
    sex: Sex = None,
    born: Annotated[Text, option("DATE", "Date of birth, as 2015-03-28. Without --to, the age is today's.")] = None,
    taken: Annotated[Text, option("DATE", "When the photo was taken, instead of --from.")] = None,
    on: Annotated[Text, option("DATE", "The day to show, instead of --to.")] = None,
    face: Face = None,
    points: Points = None,
    into: Annotated[Texts, option("PHOTO", "Draw the face into this photo. Repeat for a sheet of hairstyles.")] = None,
    also: Annotated[Texts, option("PHOTO[@AGE]", "Another photo of the same person. Can be repeated.")] = None,
    relative: Annotated[Texts, option("PHOTO[@AGE]", "A parent or sibling to resemble. Can be repeated.")] = None,
    relative_amount: Annotated[Text, option("0..1", "How far toward the relative. Default 0.3.")] = None,
    relative_region: Annotated[Texts, option("NAMES", "Only these: eyes, nose, mouth, jaw.")] = None,
    turn: Annotated[Text, option("DEGREES", "Show the head alone, turned to its left (or right, if negative).")] = None,
    protect: Annotated[Text, option("MASK", "A picture, white where skin and hair are to stay as they are.")] = None,
    hair: Hair = None,
    seed: Seed = None,
    method: Method = None,
    track: TrackFile = None,
    model: ModelFile = None,
) -> None:
    """Show the face in a photo or a clip at other ages."""
    arguments = given(locals())
    with stage_progress() as progress:
        result = facetide.age(**arguments, progress=progress)
    print(*result.saved, sep="\n")
