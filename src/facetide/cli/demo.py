"""`facetide demo`."""

from typing import Annotated

from typer import Option

import facetide
from facetide.cli.options import ModelFile


def demo(
    output: Annotated[str, Option("--output", "-o", metavar="DIR")] = "facetide-demo", model: ModelFile = None
) -> None:
    """Write an age strip of a made-up child."""
    print(*(path.absolute() for path in facetide.demo(output, model=model)), sep="\n")
