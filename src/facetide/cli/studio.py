"""`facetide studio`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from facetide.cli.options import ModelFile


def studio(
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 0,
    cases: Annotated[str, Option(metavar="DIR", help="Where cases are saved.")] = "~/facetide-cases",
    browser: Annotated[bool, Option(help="Whether to open the page.")] = True,
    model: ModelFile = None,
) -> None:
    """Work on a case in the browser. Nothing leaves this computer."""
    from facetide.studio.server import serve

    serve(Path(cases).expanduser(), port, model, browser=browser)
