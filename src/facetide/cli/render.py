"""`facetide render`."""

from typing import Any

from click import argument

import facetide
from facetide.cli.options import MODEL_FILE, option, output_option
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb


@verb
@argument("case", metavar="CASE.facetide")
@output_option("FILE", "The picture, clip or mesh.", required=False)
@option("--to", "AGES", "Instead of the case's own age.")
@option("--on", "DATE", "The day to show, if the case has a date of birth.")
@option("--poster", "FILE", "Write the case's poster, as .pdf, .png or .jpg.")
@option("--layers", "FILE.psd", "Write layers for Photoshop.")
@option("--report", "FILE.pdf", "Write a report of how the picture was made.")
@MODEL_FILE
def render(**arguments: Any) -> None:
    """Draw a case from the studio again."""
    with stage_progress() as progress:
        files = facetide.render(**arguments, progress=progress)
    print(*files, sep="\n")
