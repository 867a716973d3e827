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
        Text, option("FILE", "A picture, .gif or .mp4. {age} in the name writes one each.", "--output", "-o")
    ] = None,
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
    poster: Annotated[Text, option("FILE", "Write a poster, as .pdf, .png or .jpg.")] = None,
    layers: Annotated[Text, option("FILE.psd", "Write layers for Photoshop.")] = None,
    report: Annotated[Text, option("FILE.pdf", "Write a report of how the picture was made.")] = None,
    name: Annotated[Text, option("TEXT", "Poster: the person's name, in any script.")] = None,
    missing_since: Annotated[Text, option("DATE", "Poster: the day they were last seen.")] = None,
    case_number: Annotated[Text, option("TEXT", "Poster: the case's number.")] = None,
    contact: Annotated[Text, option("TEXT", "Poster: whom to tell, and how.")] = None,
    heading: Annotated[Text, option("TEXT", "Poster: the banner. Default MISSING.")] = None,
    paper: Annotated[Text, option("a4|letter", "Of the poster and the report. Default a4.")] = None,
    font: Annotated[Text, option("NAME|FILE", "For the poster and the report; found by itself if left out.")] = None,
) -> None:
    """Show the face in a photo or a clip at other ages."""
    arguments = given(locals())
    if not (output or poster or layers or report):
        raise facetide.UsageError("nothing would be written. Add --output FILE (-o), or --poster FILE.")
    with stage_progress() as progress:
        result = facetide.age(**arguments, progress=progress)
    print(*result.saved, sep="\n")
