"""`facetide age`."""

from typing import Any

from click import argument

import facetide
from facetide.cli.options import (
    FACE,
    FROM,
    HAIR,
    METHOD,
    MODEL_FILE,
    POINTS,
    SEED,
    SEX,
    TRACK_FILE,
    option,
    output_option,
)
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb


@verb
@argument("photo", metavar="INPUT")
@output_option("FILE", "A picture, .gif or .mp4. {age} in a picture's name writes one each.", required=False)
@option("--to", "AGES", "One age (17), several (8,12,17) or a sweep (3..85).")
@FROM
@SEX
@option("--born", "DATE", "Date of birth, as 2015-03-28. Without --to, the age is today's.")
@option("--taken", "DATE", "When the photo was taken, instead of --from.")
@option("--on", "DATE", "The day to show, instead of --to.")
@FACE
@POINTS
@option("--into", "PHOTO", "Draw the face into this photo. Repeat for a sheet of hairstyles.", multiple=True)
@option("--also", "PHOTO[@AGE]", "Another photo of the same person. Can be repeated.", multiple=True)
@option("--relative", "PHOTO[@AGE]", "A parent or sibling to resemble. Can be repeated.", multiple=True)
@option("--relative-amount", "0..1", "How far toward the relative. Default 0.3.")
@option("--relative-region", "NAMES", "Only these: eyes, nose, mouth, jaw.", multiple=True)
@option("--turn", "DEGREES", "Show the head alone, turned to its left (or right, if negative).")
@option("--protect", "MASK", "A picture, white where skin and hair are to stay as they are.")
@HAIR
@SEED
@METHOD
@TRACK_FILE
@MODEL_FILE
@option("--poster", "FILE", "Write a poster, as .pdf, .png or .jpg.")
@option("--layers", "FILE.psd", "Write layers for Photoshop.")
@option("--report", "FILE.pdf", "Write a report of how the picture was made.")
@option("--name", "TEXT", "Poster: the person's name, in any script.")
@option("--missing-since", "DATE", "Poster: the day they were last seen.")
@option("--case-number", "TEXT", "Poster: the case's number.")
@option("--contact", "TEXT", "Poster: whom to tell, and how.")
@option("--heading", "TEXT", "Poster: the banner. Default MISSING.")
@option("--paper", "a4|letter", "Of the poster and the report. Default a4.")
@option("--font", "NAME|FILE", "For the poster and the report; found by itself if left out.")
def age(**arguments: Any) -> None:
    """Show the face in a photo, a clip or a scan at other ages."""
    if not arguments.keys() & {"output", "poster", "layers", "report"}:
        raise facetide.UsageError("nothing would be written. Add --output FILE (-o), or --poster FILE.")
    with stage_progress() as progress:
        result = facetide.age(**arguments, progress=progress)
    print(*result.saved, sep="\n")
