"""`facetide render`."""

from typing import Annotated

from typer import Argument

import facetide
from facetide.cli.options import ModelFile, Text, given, option
from facetide.cli.progress import stage_progress


def render(
    case: Annotated[str, Argument(metavar="CASE.facetide")],
    output: Annotated[Text, option("FILE", "The picture, clip or mesh.", "--output", "-o")] = None,
    to: Annotated[Text, option("AGES", "Instead of the case's own age.")] = None,
    on: Annotated[Text, option("DATE", "The day to show, if the case has a date of birth.")] = None,
    poster: Annotated[Text, option("FILE", "Write the case's poster, as .pdf, .png or .jpg.")] = None,
    layers: Annotated[Text, option("FILE.psd", "Write layers for Photoshop.")] = None,
    report: Annotated[Text, option("FILE.pdf", "Write a report of how the picture was made.")] = None,
    model: ModelFile = None,
) -> None:
    """Draw a case from the studio again."""
    arguments = given(locals())
    with stage_progress() as progress:
        files = facetide.render(**arguments, progress=progress)
    print(*files, sep="\n")
