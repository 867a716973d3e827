"""`facetide render`."""

from typing import Any

from click import argument

import facetide
from facetide.cli.options import option, settings
from facetide.cli.progress import stage_progress
from facetide.cli.verb import verb


@verb
@argument("case", metavar="CASE.facetide")
@settings("output")
@option("--to", "AGES", "The ages to show, instead of the case's own.")
@settings("on", "poster", "layers", "report", "retouched", "language", "layout", "model")
def render(**arguments: Any) -> None:
    """Draw a case from the studio again."""
    with stage_progress() as progress:
        files = facetide.render(**arguments, progress=progress)
    print(*files, sep="\n")
