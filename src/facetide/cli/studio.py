"""`facetide studio`."""

from pathlib import Path

import click

from facetide.cli.options import MODEL_FILE, option
from facetide.cli.verb import verb


@verb
@option("--port", "N", "The port to listen on. Default a free one.", type=click.IntRange(0, 65535))
@option("--cases", "DIR", "Where cases are saved. Default ~/facetide-cases.")
@click.option("--browser/--no-browser", default=True, help="Whether to open the page.")
@MODEL_FILE
def studio(browser: bool, port: int = 0, cases: str = "~/facetide-cases", model: str | None = None) -> None:
    """Work on a case in the browser. Nothing leaves this computer."""
    from facetide.studio.server import serve

    serve(Path(cases).expanduser(), port, model, browser=browser)
