"""`facetide demo`."""

from typing import Any

import facetide
from facetide.cli.options import MODEL_FILE, output_option
from facetide.cli.verb import verb


@verb
@output_option("DIR", "The folder to write in. Default facetide-demo.", required=False)
@MODEL_FILE
def demo(**arguments: Any) -> None:
    """Write an age strip of a made-up child."""
    print(*(path.absolute() for path in facetide.demo(**arguments)), sep="\n")
